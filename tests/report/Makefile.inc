check_PROGRAMS += test-report
TESTS += test-report
test_report_SOURCES = \
	tests/report/events.c \
	tests/report/files.c \
	tests/report/gclog.c \
	tests/report/scene.c \
	tests/report/scene.h \
	tests/report/summary.c
test_report_CPPFLAGS = $(TEST_CPPFLAGS)
test_report_LDADD = $(TEST_LDADD)
