/* test-model: the model over fresh random plans, and over plans made to reach the rare paths. */
#include "tests/heap/model/model.h"

#include "tests/support/support.h"

enum { FEW_PLANS = 6, MANY_PLANS = 30, MOST_RUNS = 30 };

static struct tally run(struct plan plan) {
    plan.seed += test_seed();
    plan.region_bytes = plan.region_bytes ? plan.region_bytes : 4096;
    plan.regions = plan.regions ? plan.regions : 48;
    plan.live_percent = plan.live_percent ? plan.live_percent : 30;
    plan.threads = plan.threads ? plan.threads : 1;
    plan.steps = 25000;
    struct tally tally = model_run(&plan);
    ck_assert_uint_gt(tally.compared_objects, plan.steps / 10);
    return tally;
}

/* No seed is sure to reach all that a plan aims at, so it is run with one after another. The
 * condition is on `tally`. */
#define RUN_UNTIL(plan, condition)                                       \
    for (;; (plan).seed++) {                                             \
        struct tally tally = run(plan);                                  \
        if (condition)                                                   \
            break;                                                       \
        ck_assert_msg((plan).seed < MOST_RUNS, "never: %s", #condition); \
    }

static uint64_t large_seed(void) {
    return test_seed() % UINT32_MAX * LARGE_PLAN_INTERVAL;
}

/* Whether a helper wakes in time is up to the scheduler, so plans are run until one has. */
START_TEST(a_plan_large_enough_for_several_workers) {
    enum { MOST_PLANS = 20 };
    uint64_t shared_cycles = 0;
    for (uint64_t i = 0; i < MOST_PLANS && !shared_cycles; i++) {
        struct plan plan = plan_from_seed(large_seed() + i * LARGE_PLAN_INTERVAL);
        plan.steps /= 6;
        plan.is_runtime = plan.interior = _i;
        struct tally tally = model_run(&plan);
        ck_assert_uint_gt(tally.compared_objects, 0);
        shared_cycles = tally.shared_cycles;
    }
    ck_assert_uint_gt(shared_cycles, 0);
}
END_TEST

START_TEST(a_random_plan) {
    struct plan plan = plan_from_seed(large_seed() + 1 + _i);
    struct tally tally = model_run(&plan);
    ck_assert_uint_gt(tally.compared_objects, 0);
}
END_TEST

START_TEST(every_encoding) {
    struct plan plan = {.options = "deterministic=on,verify=on,mark_step=8K",
                        .encoding = _i,
                        .chooser = CHOOSE_AT_RANDOM,
                        .asks_globals = true};
    RUN_UNTIL(plan, tally.cycles[VLHGC_PARTIAL] && tally.cycles[VLHGC_MARK_INCREMENT] &&
                        tally.finished_marks && tally.cleared_entries && tally.finalizers &&
                        tally.freed_regions[VLHGC_PARTIAL] && tally.freed_regions[VLHGC_GLOBAL]);
}
END_TEST

START_TEST(aborts_and_overflows) {
    struct plan plan = {.options = "workers=2,verify=on,copy_limit=2K,card_list_limit=8",
                        .chooser = CHOOSE_AT_RANDOM};
    RUN_UNTIL(plan, tally.aborts && tally.overflows && tally.finished_marks);
}
END_TEST

START_TEST(a_heap_that_is_too_small) {
    struct plan plan = {
        .options = "deterministic=on,verify=on", .regions = 16, .live_percent = 150};
    RUN_UNTIL(plan, tally.refusals && tally.compacting_partials);
}
END_TEST

START_TEST(pins_in_every_region) {
    struct plan plan = {
        .options = "verify=on", .hoards_pins = true, .regions = 24, .threads = 1 + _i};
    RUN_UNTIL(plan, tally.cycles[VLHGC_GLOBAL]);
}
END_TEST

START_TEST(threads_beside_a_concurrent_mark) {
    struct plan plan = {.options = "workers=4,mark_step=1K",
                        .threads = MODEL_MAX_THREADS,
                        .conservative = _i,
                        .chooser = CHOOSE_AT_RANDOM};
    RUN_UNTIL(plan, tally.finished_marks);
}
END_TEST

/* Each encoding comes with and without interior pointers. */
START_TEST(every_kind_of_slot_and_object) {
    struct plan plan = {.options = "deterministic=on,verify=on,mark_step=2K",
                        .regions = 96,
                        .encoding = _i % ENCODING_COUNT,
                        .chooser = CHOOSE_AT_RANDOM,
                        .asks_globals = true,
                        .reconfigures = _i % 3 == 0,
                        .is_runtime = true,
                        .interior = _i / ENCODING_COUNT};
    RUN_UNTIL(plan, tally.cycles[VLHGC_PARTIAL] && tally.cycles[VLHGC_GLOBAL] &&
                        tally.cleared_slots && tally.destructors && tally.sections &&
                        tally.paths[ROOT_SLEPT]);
}
END_TEST

/* Without `verify`, whose own visits could repair what a collection has left undone. */
START_TEST(every_kind_beside_a_concurrent_mark) {
    struct plan plan = {.options = "workers=4,mark_step=1K",
                        .regions = 96,
                        .threads = 1 + _i,
                        .encoding = _i % ENCODING_COUNT,
                        .chooser = _i % 2 ? CHOOSE_AT_RANDOM : CHOOSE_BY_OPTIONS,
                        .conservative = _i == 2,
                        .is_runtime = true,
                        .interior = _i != 1};
    RUN_UNTIL(plan, tally.finished_marks && tally.cleared_slots && tally.destructors);
}
END_TEST

#define PATH(name) (1U << (name))
#define ENDING_PATHS                                                                 \
    (PATH(RAN_WHILE_REVIVING) | PATH(RAN_WHILE_CLEARING) | PATH(RAN_WHILE_BURYING) | \
     PATH(RAN_WHILE_BLACKENING))

/* Without card lists, a pinned region can only be lent. Large regions have pages to return. */
static const struct {
    unsigned paths;
    struct plan plan;
} aims[] = {
    {PATH(SHARED_REGION), {.options = "workers=2", .threads = MODEL_MAX_THREADS}},
    {PATH(REOPENED) | PATH(REOPENED_IN_A_MARK),
     {.options = "deterministic=on,verify=on,mark_step=1K", .hoards_pins = true, .regions = 128}},
    {PATH(REOPENED) | PATH(REOPENED_IN_A_MARK) | PATH(SHARED_REGION),
     {.options = "workers=2,mark_step=1K", .hoards_pins = true, .regions = 128, .threads = 3}},
    {PATH(LENT) | PATH(LENT_IN_A_MARK),
     {.options = "deterministic=on,verify=on,mark_step=1K,card_list_limit=0",
      .hoards_pins = true,
      .regions = 24}},
    {PATH(LENT) | PATH(LENT_IN_A_MARK) | PATH(SHARED_REGION),
     {.options = "workers=2,mark_step=1K,card_list_limit=0",
      .hoards_pins = true,
      .regions = 24,
      .threads = 3}},
    {PATH(LENT) | PATH(LENT_IN_A_MARK),
     {.options = "deterministic=on,verify=on,mark_step=1K,eden_size=16K",
      .pretenures = true,
      .regions = 128,
      .chooser = CHOOSE_AT_RANDOM}},
    {PATH(LENT) | PATH(LENT_IN_A_MARK) | PATH(SHARED_REGION),
     {.options = "workers=2,mark_step=1K,eden_size=16K",
      .pretenures = true,
      .regions = 128,
      .threads = 3,
      .is_runtime = true}},
    {PATH(ALLOCATED_IN_RETURNED_PAGES) | PATH(COPIED_INTO_RETURNED_PAGES) |
         PATH(SLID_INTO_RETURNED_PAGES),
     {.options = "deterministic=on,verify=on",
      .region_bytes = 65536,
      .regions = 16,
      .asks_globals = true}},
    {PATH(LEFT_UNREAD) | PATH(LEFT_UNREAD_IN_A_MARK),
     {.options = "deterministic=on,verify=on,pause_target=10us,eden_size=4K",
      .chooser = CHOOSE_AT_RANDOM,
      .regions = 128}},
    {PATH(LEFT_UNREAD) | PATH(LEFT_UNREAD_IN_A_MARK),
     {.options = "workers=2,pause_target=10us,eden_size=4K", .regions = 128, .threads = 2}},
    {ENDING_PATHS,
     {.options = "deterministic=on,verify=on,mark_step=1K,policy=nursery_only", .regions = 128}},
    {ENDING_PATHS,
     {.options = "workers=2,verify=on,mark_step=1K,policy=nursery_only",
      .regions = 128,
      .threads = MODEL_MAX_THREADS}},
    {ENDING_PATHS,
     {.options = "workers=4,mark_step=1K",
      .regions = 128,
      .threads = 3,
      .chooser = CHOOSE_AT_RANDOM}},
    {ENDING_PATHS | PATH(RAN_WHILE_DESTROYING),
     {.options = "deterministic=on,verify=on,mark_step=1K,policy=nursery_only",
      .regions = 128,
      .is_runtime = true,
      .interior = true}},
    {PATH(LENT) | PATH(LENT_IN_A_MARK) | PATH(ROOT_SLEPT),
     {.options = "deterministic=on,verify=on,mark_step=1K,card_list_limit=0",
      .hoards_pins = true,
      .regions = 24,
      .is_runtime = true,
      .interior = true}},
    {PATH(COLLECTED_INHERITED),
     {.options = "deterministic=on,verify=on",
      .chooser = CHOOSE_AT_RANDOM,
      .asks_globals = true,
      .forks = true}},
};

/* Here each path may be reached in another run. */
START_TEST(every_way_to_allocate) {
    unsigned missed = aims[_i].paths;
    for (struct plan plan = aims[_i].plan; missed && plan.seed < MOST_RUNS; plan.seed++) {
        struct tally tally = run(plan);
        missed &= ~tally.barred_paths;
        for (enum path path = 0; path < PATH_COUNT; path++)
            if (tally.paths[path])
                missed &= ~PATH(path);
    }
    ck_assert_uint_eq(missed, 0);
}
END_TEST

START_TEST(a_faulty_policy) {
    struct tally tally =
        run((struct plan){.options = "verify=on,card_list_limit=16", .chooser = CHOOSE_WRONGLY});
    ck_assert_uint_gt(tally.policy_faults, 0);
}
END_TEST

START_TEST(a_deterministic_run_repeats) {
    struct plan plan = {.options = "deterministic=on,pause_target=50us", .reconfigures = true};
    uint64_t digest = run(plan).digest;
    ck_assert_uint_eq(run(plan).digest, digest);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("model");
    TCase *tests = test_case(suite, "aimed");
    tcase_add_loop_test(tests, every_encoding, 0, ENCODING_COUNT);
    tcase_add_test(tests, aborts_and_overflows);
    tcase_add_test(tests, a_heap_that_is_too_small);
    tcase_add_loop_test(tests, threads_beside_a_concurrent_mark, 0, 2);
    tcase_add_loop_test(tests, pins_in_every_region, 0, 2);
    tcase_add_test(tests, a_faulty_policy);
    tcase_add_test(tests, a_deterministic_run_repeats);
    tests = test_case(suite, "runtime");
    tcase_add_loop_test(tests, every_kind_of_slot_and_object, 0, 2 * ENCODING_COUNT);
    tcase_add_loop_test(tests, every_kind_beside_a_concurrent_mark, 0, MODEL_MAX_THREADS);
    tcase_add_loop_test(test_case(suite, "paths"), every_way_to_allocate, 0, TEST_COUNT(aims));
    tests = test_case(suite, "workers");
    tcase_set_tags(tests, "threads");
    tcase_add_loop_test(tests, a_plan_large_enough_for_several_workers, 0, 2);
    tcase_add_loop_test(test_case(suite, "random"), a_random_plan, 0, FEW_PLANS);

    tests = test_case(suite, "more");
    tcase_set_tags(tests, "long");
    tcase_add_loop_test(tests, a_random_plan, FEW_PLANS, MANY_PLANS);
    return suite;
}
