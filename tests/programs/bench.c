/* vlhgc-bench and the other small programs, run as a user would. The checksums are those that the
 * workloads give on Boehm's collector. */
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

static const char bench[] = BUILD_DIR "/vlhgc-bench";

static const struct workload {
    const char *name;
    int live_mib;
    const char *checksum;
} workloads[] = {
    {"trees", 24, "135091550"},         {"gcbench", 12, "116873575"},
    {"lists", 8, "37768979700000"},     {"cache", 111, "8052668146207867"},
    {"splay", 38, "1073995676465257"},  {"graph", 45, "9656514431330"},
    {"fragment", 48, "321703807460"},   {"queue", 41, "28125044999464"},
    {"vectors", 48, "23408287416432"},  {"immutable", 30, "60988526326"},
    {"tables", 27, "325795116098"},     {"strings", 29, "15025484034"},
    {"popular", 39, "28034490181354"},  {"leases", 125, "480267864751"},
    {"batches", 96, "408269051"},       {"recent", 69, "135576115291"},
    {"payloads", 47, "48702751825"},    {"documents", 52, "78088327744"},
    {"accounts", 47, "16839946659286"}, {"quiet", 204, "1125154302800"},
};
enum { YARDSTICK_COUNT = 7 };

static void check_workload(const struct workload *w, int multiple, const char *options) {
    char heap_mib[16], expected[64];
    snprintf(heap_mib, sizeof heap_mib, "%d", w->live_mib * multiple);
    snprintf(expected, sizeof expected, "{\"checksum\": %s, \"wall_ms\": ", w->checksum);
    struct test_run run = TEST_RUN(options, NULL, bench, w->name, heap_mib, "1");
    ck_assert_msg(run.status == 0, "%s %s: status %d: %.2000s", w->name, heap_mib, run.status,
                  run.err);
    assert_contains(run.out, expected);
    test_run_free(&run);
}

START_TEST(each_workload_runs_in_twice_its_live_data_with_four_workers) {
    check_workload(&workloads[_i], 2, "workers=4");
}
END_TEST

START_TEST(the_yardstick_runs_in_four_times_its_live_data_with_one_worker) {
    check_workload(&workloads[_i], 4, "workers=1");
}
END_TEST

START_TEST(a_heap_below_the_live_data_is_status_3) {
    struct test_run run = TEST_RUN(NULL, NULL, bench, "trees", "4", "1");
    ck_assert_int_eq(run.status, 3);
    ck_assert_str_eq(run.out, "");
    assert_contains(run.err, "out of memory");
    test_run_free(&run);
}
END_TEST

static const struct {
    const char *options, *workload, *heap_mib, *scale, *message;
} mistakes[] = {
    {NULL, "tree", "64", "1", "no workload 'tree'"},
    {NULL, "trees", "64M", "1", "HEAP_MIB must be a whole number from 0 to 262144, not '64M'"},
    {NULL, "trees", "-1", "1", "HEAP_MIB must be"},
    {NULL, "trees", "", "1", "HEAP_MIB must be"},
    {NULL, "trees", "64", "0", "SCALE must be a whole number from 1 to 1000, not '0'"},
    {NULL, "trees", "64", "99999999999999999999", "SCALE must be"},
    {NULL, "trees", "64", NULL, "Usage: vlhgc-bench WORKLOAD HEAP_MIB SCALE"},
    {"wrkers=2", "trees", "64", "1", "the nearest is workers"},
};

START_TEST(a_mistake_is_named) {
    struct test_run run = TEST_RUN(mistakes[_i].options, NULL, bench, mistakes[_i].workload,
                                   mistakes[_i].heap_mib, mistakes[_i].scale);
    ck_assert_int_eq(run.status, 2);
    ck_assert_str_eq(run.out, "");
    assert_contains(run.err, mistakes[_i].message);
    test_run_free(&run);
}
END_TEST

START_TEST(the_list_gives_each_size_and_checksum) {
    struct test_run run = TEST_RUN(NULL, NULL, bench, "--list");
    const char *line = strtok(run.out, "\n");
    for (int i = 0; i < TEST_COUNT(workloads); i++, line = strtok(NULL, "\n")) {
        char expected[64];
        ck_assert(line);
        assert_contains(line, workloads[i].name);
        snprintf(expected, sizeof expected, "\"live_mib\": %d,", workloads[i].live_mib);
        assert_contains(line, expected);
        snprintf(expected, sizeof expected, "\"checksum\": %s}", workloads[i].checksum);
        assert_contains(line, expected);
    }
    ck_assert(!line);
    test_run_free(&run);
}
END_TEST

/* A thread sums round + i over 2,000 rounds of 200 cells, and again over every 64th round. */
START_TEST(mutator_threads_share_a_small_heap) {
    long sum = 0;
    for (long round = 0; round < 2000; round++)
        sum += (200 * round + 199 * 200 / 2) * (round % 64 ? 1 : 2);
    char expected[64];
    snprintf(expected, sizeof expected, "{\"checksum\": %ld,", 3 * sum);
    struct test_run run = TEST_RUN("heap_limit=4M,workers=2,verify=on", NULL,
                                   BUILD_DIR "/bench-threads", "3", "2000");
    ck_assert_msg(run.status == 0, "status %d: %.2000s", run.status, run.err);
    assert_contains(run.out, expected);
    test_run_free(&run);
}
END_TEST

/* The tree has a node for every 32 bytes. The lists add a table, with a slot for every 8 nodes. */
START_TEST(the_timed_mark_reaches_the_whole_shape) {
    const long node_bytes = 2 * 1024 * 1024, table_bytes = 8 + node_bytes / 32;
    char expected[64];
    snprintf(expected, sizeof expected, "{\"checksum\": %ld,", node_bytes + _i * table_bytes);
    struct test_run run =
        TEST_RUN("workers=2", NULL, BUILD_DIR "/bench-marks", _i ? "lists" : "tree", "2");
    ck_assert_msg(run.status == 0, "status %d: %.2000s", run.status, run.err);
    assert_contains(run.out, expected);
    test_run_free(&run);
}
END_TEST

static const struct {
    const char *name, *expected;
} note_cases[] = {{"malloc", "0,"},    {"hash", "0,"},          {"outside", "0,"},
                  {"intern", "0,"},    {"finalizer", "20000,"}, {"side", "20000,"},
                  {"buffer", "20000,"}};

START_TEST(each_timed_finalizer_and_release_runs) {
    char expected[64];
    snprintf(expected, sizeof expected, "{\"checksum\": %s", note_cases[_i].expected);
    struct test_run run = TEST_RUN("heap_limit=1M,verify=on", NULL, BUILD_DIR "/bench-notes",
                                   note_cases[_i].name, "20000");
    ck_assert_msg(run.status == 0, "status %d: %.2000s", run.status, run.err);
    assert_contains(run.out, expected);
    test_run_free(&run);
}
END_TEST

START_TEST(hello_keeps_its_list) {
    struct test_run run = TEST_RUN("verify=on", NULL, BUILD_DIR "/hello");
    ck_assert_msg(run.status == 0, "status %d: %.2000s", run.status, run.err);
    ck_assert_str_eq(run.out, "The cells that survived sum to 500500.\n");
    test_run_free(&run);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("bench");
    TCase *programs = test_case(suite, "programs"), *checksums = test_case(suite, "checksums");
    tcase_add_test(programs, a_heap_below_the_live_data_is_status_3);
    tcase_add_loop_test(programs, a_mistake_is_named, 0, TEST_COUNT(mistakes));
    tcase_add_test(programs, the_list_gives_each_size_and_checksum);
    tcase_add_test(programs, mutator_threads_share_a_small_heap);
    tcase_add_loop_test(programs, the_timed_mark_reaches_the_whole_shape, 0, 2);
    tcase_add_loop_test(programs, each_timed_finalizer_and_release_runs, 0, TEST_COUNT(note_cases));
    tcase_add_test(programs, hello_keeps_its_list);
    tcase_set_tags(checksums, "long");
    tcase_add_loop_test(checksums, each_workload_runs_in_twice_its_live_data_with_four_workers, 0,
                        TEST_COUNT(workloads));
    tcase_add_loop_test(checksums, the_yardstick_runs_in_four_times_its_live_data_with_one_worker,
                        0, YARDSTICK_COUNT);
    return suite;
}
