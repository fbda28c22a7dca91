/* The start and the pace of the global mark. */
#include "gc/policy/pacing.h"

#include "tests/unit/decisions/fixture.h"

/* ---- The start ---- */

/* Lets old data grow until a mark is due, and returns its size then. */
static uint64_t old_bytes_when_due(void) {
    while (!vlhgc_mark_is_due(&outlook)) {
        expect(outlook.census.old_bytes < LIMIT_BYTES);
        outlook.census.clock_bytes += scaled(MIB, 1 / outlook.history.old_growth);
        set_old_bytes(outlook.census.old_bytes + MIB);
    }
    return outlook.census.old_bytes;
}

START_TEST(a_mark_starts_late_but_in_time) {
    uint64_t room = outlook.sizes.free_tenure_bytes;
    uint64_t old_bytes = old_bytes_when_due();
    ck_assert_uint_gt(old_bytes, LIVE_BYTES + room / 2);
    double mark_ns = (double)old_bytes * outlook.history.ns_per_marked_byte;
    ck_assert_double_ge(outlook.sizes.free_tenure_bytes,
                        mark_ns * outlook.history.allocation_rate * outlook.history.old_growth);
}
END_TEST

START_TEST(a_slow_mark_and_fast_promotion_each_start_it_sooner) {
    uint64_t usual = old_bytes_when_due();
    start_again();
    outlook.history.ns_per_marked_byte *= 2;
    ck_assert_uint_lt(old_bytes_when_due(), usual);
    start_again();
    outlook.history.old_growth *= 2;
    ck_assert_uint_lt(old_bytes_when_due(), usual);
}
END_TEST

START_TEST(a_mark_starts_later_if_pauses_leave_its_helper_no_time) {
    outlook.history.pause_ns = 1;
    outlook.history.interval_ns = 1000;
    uint64_t usual = old_bytes_when_due();
    start_again();
    outlook.history.pause_ns = 1000;
    outlook.history.interval_ns = 1;
    ck_assert_uint_gt(old_bytes_when_due(), usual);
}
END_TEST

static uint64_t due_with_a_slow_mark(double recovered_share) {
    start_again();
    outlook.history.ns_per_marked_byte *= 2;
    outlook.history.recent_promoted_bytes = MIB;
    outlook.history.recent_recovered_bytes = recovered_share * MIB;
    return old_bytes_when_due();
}

START_TEST(no_mark_starts_early_once_the_passes_free_most) {
    uint64_t step = due_with_a_slow_mark(0.49) - due_with_a_slow_mark(0.47);
    ck_assert_uint_gt(due_with_a_slow_mark(0.51), due_with_a_slow_mark(0.49) + step + 2 * MIB);
}
END_TEST

START_TEST(what_partial_collections_recover_puts_the_mark_off) {
    ck_assert_uint_gt(due_with_a_slow_mark(0.95), due_with_a_slow_mark(0.55));
    start_again();
    old_bytes_when_due();
    outlook.history.recent_promoted_bytes = 100 * MIB;
    outlook.history.recent_recovered_bytes = 95 * MIB;
    ck_assert(!vlhgc_mark_is_due(&outlook));
}
END_TEST

START_TEST(no_mark_follows_another_before_anything_can_have_died) {
    outlook.history.old_growth = outlook.history.held_growth = 1;
    set_live_bytes(LIMIT_BYTES * 9 / 10);
    ck_assert(!vlhgc_mark_is_due(&outlook));
}
END_TEST

START_TEST(a_mark_is_due_when_free_regions_run_out_before_bytes_do) {
    set_old_bytes(LIVE_BYTES * 3 / 2);
    ck_assert(!vlhgc_mark_is_due(&outlook));
    outlook.census.held_bytes = outlook.sizes.capacity_bytes;
    ck_assert(vlhgc_mark_is_due(&outlook));
}
END_TEST

START_TEST(outside_memory_makes_a_mark_due_only_if_it_has_grown) {
    outlook.census.outside_bytes = 4 * LIMIT_BYTES;
    ck_assert(vlhgc_mark_is_due(&outlook));
    outlook.history.outside_live_bytes = outlook.census.outside_bytes * 9 / 10;
    ck_assert(!vlhgc_mark_is_due(&outlook));
}
END_TEST

START_TEST(a_shortage_calls_for_a_mark_once_no_target_is_left) {
    outlook.census.clock_bytes = 4 * outlook.sizes.capacity_bytes;
    ck_assert(!vlhgc_mark_is_due(&outlook));
    outlook.sizes.shortage_bytes = 10 * MIB;
    ck_assert(vlhgc_mark_is_due(&outlook));
    outlook.census.targets = 1;
    ck_assert(!vlhgc_mark_is_due(&outlook));
}
END_TEST

START_TEST(quiet_old_data_is_marked_in_the_end) {
    outlook.history.old_growth = outlook.history.held_growth = 0;
    outlook.census.clock_bytes = 8 * LIVE_BYTES;
    ck_assert(!vlhgc_mark_is_due(&outlook));
    outlook.census.clock_bytes = 1000 * LIVE_BYTES;
    ck_assert(vlhgc_mark_is_due(&outlook));
}
END_TEST

START_TEST(idle_time_goes_to_a_mark_only_after_some_allocation) {
    ck_assert(!vlhgc_mark_is_worth_idle_time(&outlook, LIVE_BYTES / 1000, 0));
    ck_assert(vlhgc_mark_is_worth_idle_time(&outlook, LIVE_BYTES / 2, 0));
}
END_TEST

/* Lets time pass until a mark is due, and has it find so much. Returns the seconds that it took. */
static double wait_for_mark(uint64_t live_bytes) {
    uint64_t from_ns = outlook.census.time_ns;
    while (!vlhgc_mark_is_worth_idle_time(&outlook, 0, outlook.census.time_ns))
        outlook.census.time_ns += 10000000;
    set_old_bytes(live_bytes);
    vlhgc_learn_live_data(&outlook, &(struct mark_facts){0});
    return (double)(outlook.census.time_ns - from_ns) / 1e9;
}

START_TEST(time_alone_starts_marks_ever_more_rarely_until_one_finds_a_change) {
    double first = wait_for_mark(LIVE_BYTES), last = 0;
    ck_assert_double_gt(first, 10 * LIVE_BYTES * outlook.history.ns_per_marked_byte / 1e9);
    ck_assert_double_lt(first, 10);
    for (int mark = 0; mark < 20; mark++)
        last = wait_for_mark(LIVE_BYTES);
    ck_assert_double_gt(last, 10 * first);
    ck_assert_double_lt(last, 600);
    wait_for_mark(LIVE_BYTES / 2);
    ck_assert_double_le(wait_for_mark(0), first);
    ck_assert(!vlhgc_mark_is_worth_idle_time(&outlook, 0, UINT64_MAX));
}
END_TEST

/* ---- The pace ---- */

START_TEST(the_allowance_shrinks_with_the_room_but_is_an_eden_at_least) {
    uint64_t roomy = vlhgc_mark_allowance(&outlook, false);
    ck_assert_uint_gt(vlhgc_mark_allowance(&outlook, true), roomy);
    set_live_bytes(LIMIT_BYTES - 12 * MIB);
    ck_assert_uint_lt(vlhgc_mark_allowance(&outlook, false), roomy);
    set_live_bytes(LIMIT_BYTES);
    ck_assert_uint_ge(vlhgc_mark_allowance(&outlook, false), outlook.sizes.eden_bytes);
}
END_TEST

static struct progress mark_at(double elapsed, double done, bool aided) {
    return (struct progress){.allocated_bytes = scaled(100 * MIB, elapsed),
                             .allowance_bytes = 100 * MIB,
                             .expected_bytes = LIVE_BYTES,
                             .bytes = scaled(LIVE_BYTES, done),
                             .aided = aided,
                             .helper_has_work = true};
}

static struct increment for_allocation(struct progress progress) {
    return vlhgc_increment_for_allocation(&outlook, &progress);
}

static struct increment after_partial(struct progress progress) {
    return vlhgc_increment_after_partial(&outlook, &progress, options.pause_target_ns / 10);
}

/* In the second run, the helper that was counted on never gets a processor. */
START_TEST(increments_alone_end_a_mark_within_its_allowance) {
    struct progress progress = mark_at(0, 0, _i);
    unsigned increments = 0;
    for (; progress.bytes < progress.expected_bytes; progress.allocated_bytes += 64 * KIB) {
        struct increment increment = for_allocation(progress);
        uint64_t in_time = scaled(increment.ns, 1 / outlook.history.ns_per_marked_byte);
        progress.bytes += increment.due ? min_of(increment.bytes, in_time) : 0;
        increments += increment.due;
        expect(progress.allocated_bytes < progress.allowance_bytes * 11 / 10);
    }
    ck_assert_uint_gt(progress.allocated_bytes, progress.allowance_bytes / 2);
    ck_assert_uint_lt(increments, 200);
}
END_TEST

START_TEST(only_a_mark_that_is_behind_owes_work) {
    ck_assert(for_allocation(mark_at(0.5, 0.3, false)).due);
    ck_assert(!for_allocation(mark_at(0.5, 0.5, false)).due);
    ck_assert_uint_lt(for_allocation(mark_at(0.5, 0, true)).bytes,
                      for_allocation(mark_at(0.5, 0, false)).bytes);
    struct progress dry = mark_at(0.5, 0.3, false);
    dry.ran_dry = true;
    ck_assert(!for_allocation(dry).due);
}
END_TEST

/* The outside memory that takes a mark out of the hands of a helper that is keeping up. */
static uint64_t outside_goal(void) {
    for (; !after_partial(mark_at(0.5, 0.6, true)).due; outlook.census.outside_bytes += MIB)
        expect(outlook.census.outside_bytes < 4 * LIMIT_BYTES);
    return outlook.census.outside_bytes;
}

START_TEST(only_outside_memory_far_past_its_goal_ends_a_mark_at_once) {
    outlook.census.outside_bytes = 10 * outside_goal();
    struct increment increment = after_partial(mark_at(0.5, 0.6, true));
    ck_assert(increment.due && increment.bytes == UNLIMITED && increment.ns == UNLIMITED);
}
END_TEST

START_TEST(no_other_increment_is_unbounded) {
    uint64_t goal = outside_goal();
    for (int round = 0; round < 20000; round++) {
        options.pause_target_ns = (uint64_t)10000 << random_below(16);
        outlook.census.outside_bytes = random_below(goal * 3 / 2);
        struct progress progress = mark_at(3 * random_share(), 2 * random_share(), random_below(2));
        progress.ran_dry = random_below(2);
        progress.helper_has_work = random_below(2);
        uint64_t target = options.pause_target_ns, spent_ns = random_below(2 * target);
        uint64_t alone_ns = for_allocation(progress).ns;
        uint64_t after_ns = vlhgc_increment_after_partial(&outlook, &progress, spent_ns).ns;
        expect(alone_ns > 0 && alone_ns <= target);
        expect(after_ns > 0 && after_ns <= max_of(excess(target, spent_ns), target / 2));
    }
}
END_TEST

START_TEST(a_pause_leaves_the_mark_to_a_helper_that_keeps_up) {
    ck_assert(!after_partial(mark_at(0.5, 0.6, true)).due);
    ck_assert(after_partial(mark_at(1, 0.1, true)).due);
    ck_assert(after_partial(mark_at(0.5, 0.999, false)).due);
    struct progress dry = mark_at(0.5, 0.6, true), idle = dry;
    dry.ran_dry = true;
    idle.helper_has_work = false;
    ck_assert(after_partial(dry).due && after_partial(idle).due);
}
END_TEST

START_TEST(a_mark_that_runs_dry_early_gets_only_a_glance) {
    ck_assert_uint_lt(after_partial(mark_at(0.1, 0.05, true)).ns,
                      after_partial(mark_at(0.1, 0.95, true)).ns);
}
END_TEST

START_TEST(mark_step_holds_until_outside_memory_overruns) {
    set_options("mark_step=4K");
    ck_assert_uint_eq(for_allocation(mark_at(0.5, 0, false)).bytes, 4 * KIB);
    ck_assert_uint_eq(after_partial(mark_at(0.5, 0, false)).bytes, 4 * KIB);
    outlook.census.outside_bytes = 4 * LIMIT_BYTES;
    struct increment increment = after_partial(mark_at(0.5, 0.6, true));
    ck_assert(increment.due && increment.bytes > MIB);
}
END_TEST

void add_pacing_tests(Suite *suite) {
    TCase *tests = decision_case(suite, "pacing");
    tcase_add_test(tests, a_mark_starts_late_but_in_time);
    tcase_add_test(tests, a_slow_mark_and_fast_promotion_each_start_it_sooner);
    tcase_add_test(tests, a_mark_starts_later_if_pauses_leave_its_helper_no_time);
    tcase_add_test(tests, no_mark_starts_early_once_the_passes_free_most);
    tcase_add_test(tests, what_partial_collections_recover_puts_the_mark_off);
    tcase_add_test(tests, no_mark_follows_another_before_anything_can_have_died);
    tcase_add_test(tests, a_mark_is_due_when_free_regions_run_out_before_bytes_do);
    tcase_add_test(tests, outside_memory_makes_a_mark_due_only_if_it_has_grown);
    tcase_add_test(tests, a_shortage_calls_for_a_mark_once_no_target_is_left);
    tcase_add_test(tests, quiet_old_data_is_marked_in_the_end);
    tcase_add_test(tests, idle_time_goes_to_a_mark_only_after_some_allocation);
    tcase_add_test(tests, time_alone_starts_marks_ever_more_rarely_until_one_finds_a_change);
    tcase_add_test(tests, the_allowance_shrinks_with_the_room_but_is_an_eden_at_least);
    tcase_add_loop_test(tests, increments_alone_end_a_mark_within_its_allowance, 0, 2);
    tcase_add_test(tests, only_a_mark_that_is_behind_owes_work);
    tcase_add_test(tests, only_outside_memory_far_past_its_goal_ends_a_mark_at_once);
    tcase_add_test(tests, no_other_increment_is_unbounded);
    tcase_add_test(tests, a_pause_leaves_the_mark_to_a_helper_that_keeps_up);
    tcase_add_test(tests, a_mark_that_runs_dry_early_gets_only_a_glance);
    tcase_add_test(tests, mark_step_holds_until_outside_memory_overruns);
}
