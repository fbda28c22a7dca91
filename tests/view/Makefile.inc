check_PROGRAMS += test-view
TESTS += test-view
test_view_SOURCES = tests/view/view.c
test_view_CPPFLAGS = $(TEST_CPPFLAGS)
test_view_LDADD = $(TEST_LDADD)

check_PROGRAMS += test-view-subject
test_view_subject_SOURCES = tests/view/subject.c
EXTRA_DIST += tests/view/format-1.jsonl
