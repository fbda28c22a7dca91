/* vlhgc-select, and through it the default policy. The answers in selection-cases.txt were printed
 * by OpenJ9's CollectionSetDelegate. */
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

#define SELECT BUILD_DIR "/vlhgc-select"
#define SETTINGS "case max_age=3 nursery_age=0 return_budget=2 sample_budget=1"
#define RATES "survival 0.1 0.5 1 1"
#define REGIONS "regions 0e - 1 1 2 2p 3x"

START_TEST(matches_the_reference) {
    char *cases = test_read(SOURCE_DIR "/tests/programs/selection-cases.txt");
    struct test_run run = TEST_RUN(NULL, cases, SELECT);
    ck_assert_int_eq(run.status, 0);
    int count = 0;
    char *answers = run.out;
    for (char *rest = cases, *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, "chosen", 6) != 0)
            continue;
        const char *answer = strsep(&answers, "\n");
        count++;
        ck_assert_msg(answer && strcmp(answer, line) == 0, "case %d: %s, not %s", count, answer,
                      line);
    }
    ck_assert_int_eq(count, 120);
    ck_assert_str_eq(answers, "");
    test_run_free(&run);
    free(cases);
}
END_TEST

static const char *const same_case[] = {
    SETTINGS "\n" RATES "\n" REGIONS "\n",
    SETTINGS "\n" RATES "\n" REGIONS,
    "\xEF\xBB\xBF" SETTINGS "\r\n" RATES "\r\n" REGIONS "\r\n\r\n",
    "# a note\n\t" SETTINGS " \n\n" RATES "\n" REGIONS "\nchosen wrong\n",
};

START_TEST(reads_files_as_people_save_them) {
    struct test_run run = TEST_RUN(NULL, same_case[_i], SELECT);
    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.out, "chosen N.R.S..\n");
    test_run_free(&run);
}
END_TEST

static const struct {
    const char *input, *message;
} bad_cases[] = {
    {RATES, "line 1: expected a 'case' line"},
    {"case max_age", "expected name=value"},
    {"case age=3", "unknown setting 'age'"},
    {"case max_age=2.5", "max_age must be a whole number"},
    {"case return_share=nan", "return_share must be a number"},
    {"case contexts=100", "2500 groups are more than the limit of 1024"},
    {SETTINGS "\nsurvival 1 1", "line 2: 2 survival rates for 4 groups"},
    {SETTINGS "\nsurvival 0,5 1 1 1", "not '0,5'"},
    {SETTINGS "\n" RATES, "ends before the 'regions' line"},
    {SETTINGS "\n" RATES "\nregions 4", "line 3: a group must be a number from 0 to 3"},
    {SETTINGS "\n" RATES "\nregions 1q", "not '1q'"},
};

START_TEST(names_what_is_wrong) {
    struct test_run run = TEST_RUN(NULL, bad_cases[_i].input, SELECT);
    ck_assert_int_eq(run.status, 65);
    ck_assert_str_eq(run.out, "");
    assert_contains(run.err, bad_cases[_i].message);
    test_run_free(&run);
}
END_TEST

START_TEST(explains_itself) {
    struct test_run help = TEST_RUN(NULL, NULL, SELECT, "--help");
    struct test_run version = TEST_RUN(NULL, NULL, SELECT, "--version");
    struct test_run wrong = TEST_RUN(NULL, NULL, SELECT, "cases.txt");
    ck_assert(help.status == 0 && version.status == 0 && wrong.status == 64);
    assert_contains(help.out, "Usage: vlhgc-select");
    assert_contains(version.out, PACKAGE_VERSION);
    assert_contains(wrong.err, "cases.txt");
    test_run_free(&help);
    test_run_free(&version);
    test_run_free(&wrong);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("select");
    TCase *tests = test_case(suite, "select");
    tcase_add_test(tests, matches_the_reference);
    tcase_add_loop_test(tests, reads_files_as_people_save_them, 0, TEST_COUNT(same_case));
    tcase_add_loop_test(tests, names_what_is_wrong, 0, TEST_COUNT(bad_cases));
    tcase_add_test(tests, explains_itself);
    return suite;
}
