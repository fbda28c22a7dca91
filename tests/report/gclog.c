/* The HotSpot-style log, whose readers match whole phrases. */
#include "tests/report/scene.h"

static void set_sizes(void) {
    scene.cycle.used_before_bytes = 24 * MIB;
    scene.global = (vlhgc_global_stats){
        .used_bytes = 11 * MIB, .capacity_bytes = 64 * MIB, .eden_bytes = 16 * MIB};
}

START_TEST(a_young_pause_has_its_region_counts) {
    if (_i)
        test_use_decimal_comma();
    scene_open("gclog=log");
    set_sizes();
    scene.regions[0] = scene.regions[1] =
        (vlhgc_region_stats){.kind = VLHGC_REGION_SMALL, .eden = true};
    scene.regions[2].kind = VLHGC_REGION_SPINE;
    scene.regions[3].kind = VLHGC_REGION_LEAF;
    vlhgc_report_pause(scene.report, scene.regions, SCENE_REGIONS);
    scene.regions[0].kind = VLHGC_REGION_FREE;
    scene.regions[1].eden = false;
    scene.cycle.collection_set_count = 2;
    scene_end_pause(VLHGC_PARTIAL, 100000, 3012);
    const char *log = scene_result("log");
    ck_assert_str_eq(
        log, "[0.000s][info][gc,init] Version: libvlhgc " PACKAGE_VERSION "\n"
             "[0.000s][info][gc,init] Heap Region Size: 1M\n"
             "[0.100s][info][gc,start] GC(0) Pause Young (Eden Full)\n"
             "[0.103s][info][gc,heap] GC(0) Eden regions: 2->0(16)\n"
             "[0.103s][info][gc,heap] GC(0) Old regions: 0->1\n"
             "[0.103s][info][gc,heap] GC(0) Humongous regions: 2->2\n"
             "[0.103s][info][gc] GC(0) Pause Young (Eden Full) 24576K->11264K(65536K) 3.012ms\n");
}

START_TEST(mixed_and_full_pauses_with_small_regions) {
    scene_open("gclog=log region_size=512K");
    set_sizes();
    scene.set[1].reason = VLHGC_DEFRAGMENT;
    scene.cycle.collection_set_count = 2;
    scene.work.aborted = true;
    scene_end_pause(VLHGC_PARTIAL, 1000, 4000);
    scene.work.aborted = false;
    scene.cycle.cause = VLHGC_CAUSE_REQUESTED;
    scene_end_pause(VLHGC_GLOBAL, 61000000, 21500);
    assert_contains(
        scene_result("log"),
        "Heap Region Size: 512K\n"
        "[0.001s][info][gc,start] GC(0) Pause Mixed (Eden Full)\n"
        "[0.005s][info][gc] GC(0) To-space exhausted\n"
        "[0.005s][info][gc] GC(0) Pause Mixed (Eden Full) 24576K->11264K(65536K) 4.000ms\n"
        "[61.000s][info][gc,start] GC(1) Pause Full (System)\n"
        "[61.021s][info][gc] GC(1) Pause Full (System) 24576K->11264K(65536K) 21.500ms\n");
}

static void mark_increment(vlhgc_mark_stats mark, uint64_t start_us, uint64_t pause_us) {
    scene.mark = mark;
    scene.cycle.cause = VLHGC_CAUSE_MARK_DUE;
    scene_end_pause(VLHGC_MARK_INCREMENT, start_us, pause_us);
}

START_TEST(a_global_mark_is_a_concurrent_cycle) {
    scene_open("gclog=log");
    mark_increment((vlhgc_mark_stats){.started = true}, 200000, 100);
    mark_increment((vlhgc_mark_stats){.finished = true}, 240000, 1000);
    mark_increment((vlhgc_mark_stats){.swept = true}, 250000, 50);
    assert_contains(scene_result("log"),
                    "[0.200s][info][gc] GC(0) Concurrent Mark Cycle\n"
                    "[0.200s][info][gc,start] GC(0) Pause Initial Mark (Mark Due)\n"
                    "[0.200s][info][gc] GC(0) Pause Initial Mark (Mark Due) 0K->0K(0K) 0.100ms\n"
                    "[0.240s][info][gc,start] GC(1) Pause Remark (Mark Due)\n"
                    "[0.241s][info][gc] GC(1) Pause Remark (Mark Due) 0K->0K(0K) 1.000ms\n"
                    "[0.241s][info][gc] GC(0) Concurrent Mark Cycle 41.000ms\n"
                    "[0.250s][info][gc,start] GC(2) Pause Cleanup (Mark Due)\n");
}

START_TEST(a_very_short_mark_still_reads_as_ended) {
    scene_open("gclog=log");
    mark_increment((vlhgc_mark_stats){.started = true, .finished = true}, 1000, 2);
    assert_contains(scene_result("log"), "GC(0) Concurrent Mark Cycle 0.010ms\n");
}

START_TEST(a_global_collection_ends_the_mark) {
    scene_open("gclog=log");
    mark_increment((vlhgc_mark_stats){.started = true}, 1000, 100);
    scene.mark.started = false;
    scene_end_pause(VLHGC_GLOBAL, 8000, 100);
    assert_contains(scene_result("log"), "GC(0) Concurrent Mark Cycle 7.000ms\n"
                                         "[0.008s][info][gc,start] GC(1) Pause Full");
}

void add_gclog_tests(Suite *suite) {
    TCase *tests = test_case(suite, "gclog");
    tcase_add_loop_test(tests, a_young_pause_has_its_region_counts, 0, 2);
    tcase_add_test(tests, mixed_and_full_pauses_with_small_regions);
    tcase_add_test(tests, a_global_mark_is_a_concurrent_cycle);
    tcase_add_test(tests, a_very_short_mark_still_reads_as_ended);
    tcase_add_test(tests, a_global_collection_ends_the_mark);
}
