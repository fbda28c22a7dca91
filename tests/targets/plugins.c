/* A host may close a plug-in whether or not the plug-in has freed its heap. */
#include "tests/support/support.h"

#include <stdlib.h>

/* The first links with the shared library. The second has the collector's objects inside it. */
static const char *const plugins[] = {"target-plugin", "target-plugin-whole"};
static const char *const callers[] = {"main", "thread"};
enum { COMBINATIONS = 4 };

static void assert_host_ends_well(int combination, const char *ending, const char *out) {
    struct test_run run = TEST_RUN("summary=on", NULL, test_program("target-host"),
                                   plugins[combination % 2], ending, callers[combination / 2]);
    ck_assert_msg(run.status == 0, "status %d: %.2000s", run.status, run.err);
    assert_contains(run.out, out);
    assert_contains(run.err, "partial");
    test_run_free(&run);
}

START_TEST(a_heap_outlives_its_plugin) {
    assert_host_ends_well(_i, "keep", "the plug-in");
}
END_TEST

START_TEST(a_trace_callback_keeps_its_plugin) {
    setenv("PLUGIN_TRACES", "1", 1);
    assert_host_ends_well(_i, "keep", "the plug-in stays");
}
END_TEST

START_TEST(a_freed_heap_leaves_no_hook) {
    assert_host_ends_well(_i, "free", "the plug-in");
}
END_TEST

START_TEST(a_freed_heap_lets_its_plugin_go) {
    setenv("PLUGIN_TRACES", "1", 1);
    assert_host_ends_well(_i, "free", "the plug-in has gone");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("plugins");
    TCase *tests = test_case(suite, "closed");
    tcase_set_tags(tests, "plugins");
    tcase_add_loop_test(tests, a_heap_outlives_its_plugin, 0, COMBINATIONS);
    tcase_add_loop_test(tests, a_trace_callback_keeps_its_plugin, 0, COMBINATIONS);
    tcase_add_loop_test(tests, a_freed_heap_leaves_no_hook, 0, COMBINATIONS);

    /* musl unloads nothing, and on Windows the collector's library stays. */
    tests = test_case(suite, "unloaded");
    tcase_set_tags(tests, "plugins unloading");
    tcase_add_loop_test(tests, a_freed_heap_lets_its_plugin_go, 0, COMBINATIONS);
    return suite;
}
