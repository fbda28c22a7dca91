# A test program defines test_suite() of tests/support/support.h. Any fragment adds one so:
#
#   check_PROGRAMS += test-thing
#   TESTS += test-thing
#   test_thing_SOURCES = tests/thing.c
#   test_thing_CPPFLAGS = $(TEST_CPPFLAGS)
#   test_thing_LDADD = $(TEST_LDADD)
#
# Run it alone with `make test-thing && ./test-thing`; CK_RUN_CASE=name picks one of its cases.

TEST_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS) \
	-DSOURCE_DIR='"$(abs_srcdir)"' -DBUILD_DIR='"$(abs_builddir)"'
TEST_LDADD = tests/libsupport.a $(LDADD) $(CHECK_LIBS)

check_LIBRARIES += tests/libsupport.a
tests_libsupport_a_SOURCES = \
	tests/support/files.c \
	tests/support/locale.c \
	tests/support/main.c \
	tests/support/run.c \
	tests/support/support.h
tests_libsupport_a_CPPFLAGS = $(TEST_CPPFLAGS)

check_PROGRAMS += test-options
TESTS += test-options
test_options_SOURCES = tests/unit/options.c
test_options_CPPFLAGS = $(TEST_CPPFLAGS)
test_options_LDADD = $(TEST_LDADD)

check_PROGRAMS += test-policies
TESTS += test-policies
test_policies_SOURCES = tests/unit/policies.c
test_policies_CPPFLAGS = $(TEST_CPPFLAGS)
test_policies_LDADD = $(TEST_LDADD)

check_PROGRAMS += test-decisions
TESTS += test-decisions
test_decisions_SOURCES = \
	tests/unit/decisions/ages.c \
	tests/unit/decisions/cost.c \
	tests/unit/decisions/fixture.c \
	tests/unit/decisions/fixture.h \
	tests/unit/decisions/learning.c \
	tests/unit/decisions/lifetimes.c \
	tests/unit/decisions/memory.c \
	tests/unit/decisions/method.c \
	tests/unit/decisions/pacing.c \
	tests/unit/decisions/pretenuring.c \
	tests/unit/decisions/sizing.c \
	tests/unit/decisions/yield.c
test_decisions_CPPFLAGS = $(TEST_CPPFLAGS)
test_decisions_LDADD = $(TEST_LDADD)

check_PROGRAMS += test-survival
TESTS += test-survival
test_survival_SOURCES = tests/unit/survival.c
test_survival_CPPFLAGS = $(TEST_CPPFLAGS)
test_survival_LDADD = $(TEST_LDADD)

check_PROGRAMS += test-system
TESTS += test-system
test_system_SOURCES = tests/unit/system.c
test_system_CPPFLAGS = $(TEST_CPPFLAGS)
test_system_LDADD = $(TEST_LDADD)

check_PROGRAMS += test-select
TESTS += test-select
test_select_SOURCES = tests/programs/select.c
test_select_CPPFLAGS = $(TEST_CPPFLAGS)
test_select_LDADD = $(TEST_LDADD)
EXTRA_DIST += tests/programs/selection-cases.txt

check_PROGRAMS += test-layout
TESTS += test-layout
test_layout_SOURCES = tests/abi/layout.c
test_layout_CPPFLAGS = $(TEST_CPPFLAGS)
test_layout_LDADD = $(TEST_LDADD)

# Automake prints the logs of failed programs; tests/summarize counts the tests inside them all.
AM_MAKEFLAGS = VERBOSE=yes
check-local: check-TESTS
	@$(srcdir)/tests/summarize $(TEST_LOGS)
EXTRA_DIST += tests/summarize

if !HAVE_CHECK
$(tests_libsupport_a_OBJECTS): check-is-missing
check-is-missing:
	@echo "The tests need Check (Debian: check). Install it and run configure again." >&2; exit 1
endif

# Parts of `make check`, for quickstart and tests/fuzz/run.
.PHONY: check-programs built-sources
check-programs: all
	@$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)
built-sources: $(BUILT_SOURCES)
EXTRA_DIST += tests/fuzz
