/* LeakSanitizer and Valgrind, on a program that links with an ordinary build of the library. They
 * must report the program's mistakes, and nothing else. */
#include "tests/support/support.h"

#define OWNER test_program("target-owner")
#define OWNER_WITH_SANITIZER test_program("target-owner-leaks")
#define VALGRIND "valgrind", "--quiet", "--error-exitcode=9", "--fair-sched=yes"

static const char *const settings[] = {"workers=1", "conservative=on,workers=1",
                                       "conservative=on,workers=2,verify=on"};

static void assert_clean(struct test_run run) {
    ck_assert_msg(run.status == 0 && !*run.err, "status %d: %.3000s", run.status, run.err);
    ck_assert_str_eq(run.out, "200 owners\n");
    test_run_free(&run);
}

static void assert_reports(struct test_run run, const char *report) {
    assert_contains(run.err, report);
    ck_assert_int_ne(run.status, 0);
    test_run_free(&run);
}

START_TEST(what_a_live_object_owns_is_no_leak) {
    assert_clean(TEST_RUN(settings[_i], NULL, OWNER_WITH_SANITIZER));
}
END_TEST

START_TEST(a_real_leak_is_reported) {
    assert_reports(TEST_RUN(NULL, NULL, OWNER_WITH_SANITIZER, "leak"), "in make_mistake");
}
END_TEST

START_TEST(valgrind_has_no_complaint_of_the_collector) {
    assert_clean(TEST_RUN(settings[_i], NULL, VALGRIND, OWNER));
}
END_TEST

START_TEST(valgrind_still_sees_a_real_mistake) {
    assert_reports(TEST_RUN("conservative=on", NULL, VALGRIND, OWNER, "unwritten"), "make_mistake");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("checkers");
    TCase *tests = test_case(suite, "leaks");
    tcase_add_loop_test(tests, what_a_live_object_owns_is_no_leak, 0, TEST_COUNT(settings));
    tcase_add_test(tests, a_real_leak_is_reported);
    tests = test_case(suite, "valgrind");
    tcase_add_loop_test(tests, valgrind_has_no_complaint_of_the_collector, 0, TEST_COUNT(settings));
    tcase_add_test(tests, valgrind_still_sees_a_real_mistake);
    return suite;
}
