/* The summary at exit. */
#include "tests/report/scene.h"

/* The pauses are 0.1 to 20 ms. A percentile is the top of its bucket, up to a 32nd too high. */
START_TEST(pauses_are_ranked_by_kind) {
    if (_i)
        test_use_decimal_comma();
    scene_open("summary=on");
    for (uint64_t i = 0; i < 200; i++)
        scene_end_pause(VLHGC_PARTIAL, 0, 100 * (1 + i * 7 % 200));
    scene_end_pause(VLHGC_GLOBAL, 0, 1500000);
    const char *text = scene_result("errors");
    assert_contains(text, "vlhgc: 201 pauses took 3.5 s of ");
    assert_contains(text,
                    "% of the time)\n"
                    "  pauses           count    median       p90       p99   longest     total\n"
                    "  partial            200   10.2 ms   18.4 ms   19.9 ms   20.0 ms     2.0 s\n"
                    "  mark_increment       0\n"
                    "  global               1     1.5 s     1.5 s     1.5 s     1.5 s     1.5 s\n");
}

START_TEST(work_is_added_up) {
    scene_open("summary=on");
    scene.work = (vlhgc_copy_forward_stats){
        .copy_bytes = 3 * MIB, .scan_bytes = 768, .aborted = true, .workers = 1};
    scene.lists.lists_overflowed = 4;
    scene.set[2].reason = VLHGC_CORE_SAMPLE;
    scene.cycle.collection_set_count = 3;
    scene_end_pause(VLHGC_PARTIAL, 0, 1);
    scene_end_pause(VLHGC_PARTIAL, 0, 1);
    const char *text = scene_result("errors");
    assert_contains(text, "6.0 MiB copied, 1.5 KiB marked in place\n");
    assert_contains(text, "regions chosen 4 nursery, 2 core_sample\n");
    assert_contains(text, "at most 1 of 2 in one pause\n");
    assert_contains(text, "2 aborted copies, 8 card list overflows\n");
    assert_contains(text, "64.0 MiB, in regions of 1.0 MiB\n");
}

START_TEST(a_run_without_pauses_takes_one_line) {
    scene_open("summary=on");
    const char *text = scene_result("errors");
    assert_contains(text, "vlhgc: 0 pauses took 0.0 us of ");
    assert_contains(text, "(0.0% of the time)\n");
    ck_assert_int_eq(occurrences(text, "\n"), 1);
}

START_TEST(nothing_is_printed_unless_asked) {
    scene_open("log=log gclog=gclog");
    scene_end_pause(VLHGC_PARTIAL, 0, 1);
    ck_assert_uint_eq(strlen(scene_result("errors")), 0);
}

void add_summary_tests(Suite *suite) {
    TCase *tests = test_case(suite, "summary");
    tcase_add_loop_test(tests, pauses_are_ranked_by_kind, 0, 2);
    tcase_add_test(tests, work_is_added_up);
    tcase_add_test(tests, a_run_without_pauses_takes_one_line);
    tcase_add_test(tests, nothing_is_printed_unless_asked);
}
