/* The text of the event log. */
#include <math.h>
#include <stdlib.h>

#include "tests/report/scene.h"

START_TEST(the_first_line_gives_the_format) {
    scene_open("log=log policy=nursery_only pause_target=2500us");
    assert_contains(scene_result("log"),
                    "{\"event\":\"start\",\"format\":1,\"version\":\"" PACKAGE_VERSION "\",");
    assert_contains(scene_result("log"), "\"region_bytes\":1048576,\"limit_bytes\":67108864,");
    assert_contains(scene_result("log"), "\"policy\":\"nursery_only\",\"pause_target_ms\":2.5,"
                                         "\"log_level\":\"cycles\"}\n");
}

START_TEST(only_a_closed_log_has_an_end) {
    scene_open("log=log");
    scene_end_pause(VLHGC_PARTIAL, 0, 1);
    char *so_far = test_read("log");
    assert_contains(so_far, "\"revision\":1,");
    ck_assert_int_eq(occurrences(so_far, "\"end\""), 0);
    ck_assert_str_eq(scene_result("log") + strlen(so_far), "{\"event\":\"end\"}\n");
    free(so_far);
}

START_TEST(a_cycle_is_the_same_in_any_locale) {
    if (_i)
        test_use_decimal_comma();
    scene_open("log=log");
    vlhgc_step step = {VLHGC_CORE_SAMPLE, 2, 9, 0.25, 3, 1, 1};
    scene.cycle.snapshot = &(vlhgc_snapshot){.nursery_age = 1, .return_budget = {0, 0.07}};
    scene.cycle.selection = &(vlhgc_selection){.steps = &step, .step_count = 2, .step_capacity = 1};
    scene.cycle.transfers = &(vlhgc_transfer){2, 5, 4000};
    scene.cycle.transfer_count = scene.cycle.collection_set_count = 1;
    scene.set[0] = (vlhgc_collected){.region = 4,
                                     .group = 2,
                                     .reason = VLHGC_CORE_SAMPLE,
                                     .outcome = VLHGC_ABORTED,
                                     .survived_bytes = 4000};
    scene.phase_ns[VLHGC_PHASE_TRACE] = 1234567;
    scene.work.weak_reference_stats = (vlhgc_reference_stats){3, 2, 1};
    scene.global.eden_region_change = -12;
    scene.groups[2].historical_survival_rate = 0.000125;
    scene.groups[2].weighted_survival_rate = NAN;
    scene.groups[2].max_allocation_age = UINT64_MAX;
    scene_end_pause(VLHGC_PARTIAL, 1500000, 3012);

    static const char *const parts[] = {
        "\n{\"event\":\"cycle\",\"kind\":\"partial\",\"cause\":\"eden_full\",",
        "\"start_ms\":1500.0,\"pause_ms\":3.012,",
        "\"trace\":1234.567,",
        "\"return_share\":0.07,",
        "\"steps\":[[\"core_sample\",2,9,0.25,3,1,1]]}",
        "\"collection_set\":[{\"region\":4,\"group\":2,",
        "\"survived_bytes\":4000,\"reason\":\"core_sample\",\"outcome\":\"aborted\"}]",
        "\"transfers\":[[2,5,4000]]",
        "\"weak_reference_stats\":{\"candidates\":3,\"cleared\":2,\"enqueued\":1}",
        "\"eden_region_change\":-12,",
        "\"groups\":[{\"group\":2,\"historical_survival_rate\":0.000125,",
        "\"weighted_survival_rate\":0.0,",
        "\"max_allocation_age\":18446744073709551615,"};
    const char *log = scene_result("log");
    for (int i = 0; i < TEST_COUNT(parts); i++)
        assert_contains(log, parts[i]);
    ck_assert_int_eq(occurrences(log, "{\"group\":"), 1);
    ck_assert_int_eq(occurrences(log, "\n"), 3);
}

START_TEST(a_custom_policy_is_named_so) {
    scene_open("log=log");
    scene.cycle.snapshot = &(vlhgc_snapshot){0};
    scene.cycle.selection = &(vlhgc_selection){0};
    vlhgc_report_custom_policy(scene.report, _i);
    scene_end_pause(VLHGC_PARTIAL, 0, 1);
    const char *name = _i ? ":{\"policy\":\"custom\"" : ":{\"policy\":\"rate_of_return\"";
    assert_contains(scene_result("log"), name);
}

START_TEST(only_changed_regions_are_written) {
    scene_open("log=log");
    scene.regions[0] = (vlhgc_region_stats){.kind = VLHGC_REGION_SMALL, .eden = true};
    scene.regions[2] = (vlhgc_region_stats){.kind = VLHGC_REGION_SPINE,
                                            .group = 3,
                                            .used_bytes = 1500000,
                                            .projected_live_bytes = 16000,
                                            .pinned = true,
                                            .cards = 7,
                                            .list_state = VLHGC_LIST_STABLE};
    scene.regions[3] = (vlhgc_region_stats){.kind = VLHGC_REGION_LEAF, .spine = 2, .group = 9};
    vlhgc_report_pause(scene.report, scene.regions, SCENE_REGIONS);
    scene.regions[0].kind = VLHGC_REGION_FREE;
    scene.regions[2].projected_live_bytes--;
    scene_end_pause(VLHGC_PARTIAL, 0, 1);
    assert_contains(scene_result("log"), "{\"event\":\"pause\",\"regions\":[[0,1,0,0,0,1],"
                                         "[2,2,3,1500000,16384,2,7,2],[3,3,2]]}\n");
    assert_contains(scene_result("log"), ",\"regions\":[[0]]}\n");
}

static const char *const names[][2] = {
    {"struct \"a\\b\"\n", "\"struct \\u0022a\\u005cb\\u0022\\u000a\"}\n"},
    {"</script>%s%n", "\"</script>%s%n\"}\n"},
    {"gr\xC3\xBC\xE2\x82\xAC\xF0\x9F\x8C\xB1", "\"gr\xC3\xBC\xE2\x82\xAC\xF0\x9F\x8C\xB1\"}\n"},
    {"\xFF-\xC3", "\"\\ufffd-\\ufffd\"}\n"},
    {"\xED\xA0\x80", "\"\\ufffd\\ufffd\\ufffd\"}\n"},
};

START_TEST(type_names_stay_text) {
    scene_open("log=log");
    vlhgc_report_type(scene.report, 16, names[_i][0]);
    assert_contains(scene_result("log"), names[_i][1]);
}

START_TEST(details_need_their_level) {
    scene_open(_i ? "log=log log_level=objects" : "log=log");
    vlhgc_report_detail(scene.report, DETAIL_STORE, 4104, 8, 1);
    vlhgc_report_detail(scene.report, DETAIL_SCAN_CARD, 32, NO_DETAIL, NO_DETAIL);
    ck_assert_int_eq(occurrences(scene_result("log"),
                                 "{\"event\":\"store\",\"slot\":4104,\"target\":8,\"barrier\":1}\n"
                                 "{\"event\":\"scan_card\",\"card\":32}\n"),
                     _i);
}

/* Lines of changing length put the end of the buffer at many places in a line. */
START_TEST(lines_cross_the_end_of_the_buffer) {
    enum { CYCLES = 1000 };
    scene_open("log=log");
    uint64_t random = test_seed();
    for (int i = 0; i < CYCLES; i++) {
        scene.cycle.collection_set_count = test_random(&random) % SCENE_REGIONS;
        scene_end_pause(VLHGC_PARTIAL, 0, 1);
    }
    const char *log = scene_result("log");
    ck_assert_int_eq(occurrences(log, "}\n{\"event\":\"cycle\""), CYCLES);
    ck_assert_int_eq(occurrences(log, ",}") + occurrences(log, ",]"), 0);
    ck_assert_int_eq(occurrences(log, "{"), occurrences(log, "}"));
}

void add_event_tests(Suite *suite) {
    TCase *tests = test_case(suite, "events");
    tcase_add_test(tests, the_first_line_gives_the_format);
    tcase_add_test(tests, only_a_closed_log_has_an_end);
    tcase_add_loop_test(tests, a_cycle_is_the_same_in_any_locale, 0, 2);
    tcase_add_loop_test(tests, a_custom_policy_is_named_so, 0, 2);
    tcase_add_test(tests, only_changed_regions_are_written);
    tcase_add_loop_test(tests, type_names_stay_text, 0, TEST_COUNT(names));
    tcase_add_loop_test(tests, details_need_their_level, 0, 2);
    tcase_add_test(tests, lines_cross_the_end_of_the_buffer);
}
