check_PROGRAMS += test-view
TESTS += test-view
test_view_SOURCES = tests/view/view.c
test_view_CPPFLAGS = $(TEST_CPPFLAGS)
test_view_LDADD = $(TEST_LDADD)

check_PROGRAMS += test-view-subject
test_view_subject_SOURCES = tests/view/subject.c

# The tests in a browser, which .ci/viewer and .ci/playground run.
EXTRA_DIST += \
	tests/view/browser.js \
	tests/view/claims.js \
	tests/view/eslint.config.js \
	tests/view/finding.test.js \
	tests/view/format-1.jsonl \
	tests/view/large.test.js \
	tests/view/layout.test.js \
	tests/view/lessons.js \
	tests/view/lessons.test.js \
	tests/view/logs.js \
	tests/view/package-lock.json \
	tests/view/package.json \
	tests/view/page.test.js \
	tests/view/playground \
	tests/view/truth.test.js \
	tests/view/tsconfig.json \
	tests/view/two.test.js
