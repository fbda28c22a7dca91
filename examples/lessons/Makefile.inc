# The lessons, and the tests that keep the docs true.

noinst_PROGRAMS += \
	lesson-ageing \
	lesson-barrier \
	lesson-choosing \
	lesson-abort \
	lesson-overflow \
	lesson-marking \
	lesson-mistakes \
	lesson-contest
LESSON = examples/lessons/lesson.c examples/lessons/lesson.h
lesson_ageing_SOURCES = examples/lessons/ageing.c $(LESSON)
lesson_barrier_SOURCES = examples/lessons/barrier.c $(LESSON)
lesson_choosing_SOURCES = examples/lessons/choosing.c $(LESSON)
lesson_abort_SOURCES = examples/lessons/abort.c $(LESSON)
lesson_overflow_SOURCES = examples/lessons/overflow.c $(LESSON)
lesson_marking_SOURCES = examples/lessons/marking.c $(LESSON)
lesson_mistakes_SOURCES = examples/lessons/mistakes.c $(LESSON)
lesson_contest_SOURCES = \
	examples/lessons/contest.c \
	examples/lessons/contest.h \
	examples/lessons/my_policy.c \
	$(LESSON)

check_PROGRAMS += test-api
TESTS += test-api
test_api_SOURCES = tests/docs/api.c
test_api_CPPFLAGS = $(TEST_CPPFLAGS)
test_api_LDADD = $(TEST_LDADD)

check_PROGRAMS += test-names
TESTS += test-names
test_names_SOURCES = tests/docs/names.c
test_names_CPPFLAGS = $(TEST_CPPFLAGS)
test_names_LDADD = $(TEST_LDADD)

check_PROGRAMS += test-pages
TESTS += test-pages
test_pages_SOURCES = tests/docs/pages.c
test_pages_CPPFLAGS = $(TEST_CPPFLAGS) -DCOMPILER='"$(CC) $(CFLAGS) $(LDFLAGS)"'
test_pages_LDADD = $(TEST_LDADD)
EXTRA_DIST += examples/threads.c

.PHONY: refresh-docs
refresh-docs: all test-pages
	VLHGC_REFRESH=1 ./test-pages
