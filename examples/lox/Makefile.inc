bin_PROGRAMS += vlhgc-lox
vlhgc_lox_SOURCES = \
	examples/lox/class.c \
	examples/lox/closure.c \
	examples/lox/code.h \
	examples/lox/compiler.h \
	examples/lox/emit.c \
	examples/lox/expression.c \
	examples/lox/interpreter.c \
	examples/lox/main.c \
	examples/lox/object.h \
	examples/lox/parser.c \
	examples/lox/scanner.c \
	examples/lox/scanner.h \
	examples/lox/scope.c \
	examples/lox/statement.c \
	examples/lox/string.c \
	examples/lox/value.h \
	examples/lox/vm.c \
	examples/lox/vm.h
EXTRA_DIST += examples/lox/samples

check_PROGRAMS += test-lox
TESTS += test-lox
test_lox_SOURCES = tests/lox/lox.c
test_lox_CPPFLAGS = $(TEST_CPPFLAGS)
test_lox_LDADD = $(TEST_LDADD)
EXTRA_DIST += tests/lox/programs
