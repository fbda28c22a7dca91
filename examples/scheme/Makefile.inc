bin_PROGRAMS += vlhgc-scheme
vlhgc_scheme_SOURCES = \
	examples/scheme/body.c \
	examples/scheme/buffer.c \
	examples/scheme/buffer.h \
	examples/scheme/builtins.c \
	examples/scheme/code.h \
	examples/scheme/data.c \
	examples/scheme/equal.c \
	examples/scheme/error.c \
	examples/scheme/expand.c \
	examples/scheme/generate.c \
	examples/scheme/heap.c \
	examples/scheme/host.c \
	examples/scheme/host.h \
	examples/scheme/inline.c \
	examples/scheme/library.c \
	examples/scheme/macro.c \
	examples/scheme/main.c \
	examples/scheme/numbers.c \
	examples/scheme/numbers.h \
	examples/scheme/numerals.c \
	examples/scheme/port.c \
	examples/scheme/port.h \
	examples/scheme/printer.c \
	examples/scheme/printer.h \
	examples/scheme/program.c \
	examples/scheme/program.h \
	examples/scheme/reader.c \
	examples/scheme/record.c \
	examples/scheme/runtime.h \
	examples/scheme/scope.c \
	examples/scheme/sequences.c \
	examples/scheme/stack.c \
	examples/scheme/stream.c \
	examples/scheme/syntax.c \
	examples/scheme/syntax.h \
	examples/scheme/system.c \
	examples/scheme/text.c \
	examples/scheme/tree.h \
	examples/scheme/value.h \
	examples/scheme/vm.c \
	examples/scheme/vm.h
nodist_vlhgc_scheme_SOURCES = examples/scheme/builtin_source.c
vlhgc_scheme_LDADD = $(LDADD) -lm

scheme_builtin = \
	$(srcdir)/examples/scheme/builtin/control.scm \
	$(srcdir)/examples/scheme/builtin/lists.scm \
	$(srcdir)/examples/scheme/builtin/numbers.scm \
	$(srcdir)/examples/scheme/builtin/syntax.scm \
	$(srcdir)/examples/scheme/builtin/system.scm \
	$(srcdir)/examples/scheme/builtin/text.scm

examples/scheme/builtin_source.c: $(scheme_builtin)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { \
	    echo 'const unsigned char builtin_source[] = {' && \
	    od -An -v -tu1 $(scheme_builtin) | sed 's/[0-9][0-9]*/&,/g' && \
	    echo '0};'; } > $@.new && mv $@.new $@

CLEANFILES += examples/scheme/builtin_source.c
EXTRA_DIST += $(scheme_builtin)
BUILT_SOURCES += examples/scheme/builtin_source.c
EXTRA_DIST += examples/scheme/bench

check_PROGRAMS += test-scheme
TESTS += test-scheme
test_scheme_SOURCES = tests/scheme/scheme.c
test_scheme_CPPFLAGS = $(TEST_CPPFLAGS)
test_scheme_LDADD = $(TEST_LDADD)
EXTRA_DIST += tests/scheme/check.scm tests/scheme/own tests/scheme/standard
