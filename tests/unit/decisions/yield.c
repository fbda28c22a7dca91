/* Gain, slack, budgets, card lists and defragmentation. */
#include "gc/policy/budgets.h"
#include "gc/policy/emptying.h"

#include "tests/unit/decisions/fixture.h"

enum { GROUPS = MAX_AGE + 1, PROMOTED_AGE = 2, DYING_AGE = 6, MOST_REGIONS = 2000 };

static struct prospect region_with(double live_share, double cards) {
    double used = REGION_BYTES;
    return (struct prospect){used, used * live_share, cards, used * (1 - live_share), 0};
}

/* From this age on, the curve is at most so high. */
static void lower_curve(unsigned age, double height) {
    for (; age <= options.max_age; age++)
        outlook.history.survival_curve[age] = fmin(outlook.history.survival_curve[age], height);
}

/* ---- Gain and slack ---- */

START_TEST(garbage_pays_and_survivors_and_cards_cost) {
    ck_assert_double_gt(vlhgc_gain(&outlook, region_with(0.02, 10)), 0);
    ck_assert_double_lt(vlhgc_gain(&outlook, region_with(0.8, 10)), 0);
    ck_assert_double_lt(
        vlhgc_gain(&outlook, region_with(0.02, ratio(4 * REGION_BYTES, CARD_BYTES))), 0);
}
END_TEST

START_TEST(garbage_is_dearer_in_a_full_heap_but_a_live_region_never_pays) {
    double roomy = vlhgc_gain(&outlook, region_with(0.5, 0));
    set_live_bytes(LIMIT_BYTES - MIB);
    ck_assert_double_gt(vlhgc_gain(&outlook, region_with(0.5, 0)), roomy);
    ck_assert_double_lt(vlhgc_gain(&outlook, region_with(0.95, 0)), 0);
}
END_TEST

START_TEST(the_slack_is_what_eden_leaves_of_the_target_and_never_nothing) {
    uint64_t target = options.pause_target_ns;
    outlook.history.ns_per_eden_byte = 0.1;
    for (uint64_t eden = 0; eden <= LIMIT_BYTES; eden += 4 * MIB) {
        double ns = vlhgc_slack(&outlook, eden, 0).work * outlook.history.ns_per_work;
        uint64_t left_ns = excess(target, vlhgc_young_pause_ns(&outlook, eden));
        expect(ns >= (double)target / 20 && ns <= (double)max_of(left_ns, target / 2));
    }
    ck_assert_double_gt(vlhgc_slack(&outlook, 0, 0).work,
                        vlhgc_slack(&outlook, LIMIT_BYTES, 0).work);
}
END_TEST

START_TEST(each_measure_of_the_slack_can_run_out) {
    static const int fitting[] = {2, 3, 6};
    struct slack slack = UNLIMITED_SLACK;
    *(double *[]){&slack.work, &slack.used_bytes, &slack.room_bytes}[_i] = 3 * REGION_BYTES;
    int taken = 0;
    while (taken < 100 &&
           vlhgc_slack_take(&slack, region_with(0.5, ratio(REGION_BYTES, CARD_BYTES))))
        taken++;
    ck_assert_int_eq(taken, fitting[_i]);
}
END_TEST

START_TEST(a_region_waits_while_its_survivors_are_dying_fast) {
    lower_curve(DYING_AGE - 1, 0.3);
    lower_curve(DYING_AGE, 0.01);
    struct prospect early = vlhgc_prospect_of(&outlook, DYING_AGE - 1, PROMOTED_AGE, 1000, 7);
    struct prospect ripe = vlhgc_prospect_of(&outlook, DYING_AGE, PROMOTED_AGE, 1000, 7);
    assert_within(early.live_bytes, 300, 1e-9);
    ck_assert_double_eq(early.freed_bytes, 0);
    assert_within(ripe.freed_bytes, 990, 1e-9);
    ck_assert(ripe.used_bytes == 1000 && ripe.cards == 7);
    ck_assert_double_eq(vlhgc_prospect_of(&outlook, DYING_AGE, DYING_AGE, 1000, 7).freed_bytes, 0);
}
END_TEST

/* The passes never see the oldest age. */
START_TEST(no_region_waits_for_the_oldest_age) {
    lower_curve(MAX_AGE - 1, 0.3);
    lower_curve(MAX_AGE, 0.01);
    ck_assert_double_gt(vlhgc_prospect_of(&outlook, MAX_AGE - 1, 0, 1000, 0).freed_bytes, 0);
}
END_TEST

/* ---- Budgets ---- */

static vlhgc_group_stats groups[GROUPS];
static struct candidates candidates[GROUPS];

static void empty_groups(void) {
    memset(candidates, 0, sizeof candidates);
}

static void set_group(unsigned age, size_t count, double live_share, double historical_rate) {
    groups[age].historical_survival_rate = groups[age].weighted_survival_rate = historical_rate;
    candidates[age] = (struct candidates){.count = count};
    add_prospect(&candidates[age].prospect, region_with(live_share, 10), (double)count);
}

static struct budgets budgets_within(struct slack slack) {
    return vlhgc_decide_budgets(&outlook, groups, candidates, GROUPS, slack);
}

/* Runs the real pass on the candidates. Returns the sum of what it takes. */
static struct prospect taken_with(vlhgc_budget budget) {
    static vlhgc_region_stats regions[MOST_REGIONS];
    static vlhgc_choice choices[MOST_REGIONS];
    size_t count = 0;
    for (unsigned age = 0; age < GROUPS; age++)
        for (size_t i = 0; i < candidates[age].count; i++)
            regions[count++] = (vlhgc_region_stats){
                .kind = VLHGC_REGION_SMALL, .group = (uint16_t)age, .used_bytes = REGION_BYTES};
    vlhgc_snapshot snapshot = {.size = sizeof snapshot,
                               .regions = regions,
                               .region_count = count,
                               .groups = groups,
                               .group_count = GROUPS,
                               .region_bytes = REGION_BYTES,
                               .max_age = MAX_AGE,
                               .nursery_age = PROMOTED_AGE - 1,
                               .copy_forward = true,
                               .dynamic = true,
                               .return_budget = budget};
    vlhgc_selection selection = {
        .size = sizeof selection, .choices = choices, .choice_capacity = MOST_REGIONS};
    vlhgc_policy_rate_of_return(&snapshot, &selection, NULL);
    struct prospect sum = {0};
    for (size_t i = 0; i < selection.choice_count; i++) {
        const struct candidates *group = &candidates[regions[choices[i].region].group];
        add_prospect(&sum, group->prospect, ratio(1, group->count));
    }
    return sum;
}

START_TEST(the_budget_takes_the_dead_age_and_leaves_the_live_ones) {
    for (unsigned age = PROMOTED_AGE; age < DYING_AGE; age++)
        set_group(age, 20, 0.9, 0.9);
    ck_assert_uint_eq(budgets_within(UNLIMITED_SLACK).returns.regions, 0);
    set_group(DYING_AGE, 20, 0.05, 0.05);
    struct prospect taken = taken_with(budgets_within(UNLIMITED_SLACK).returns);
    assert_within(taken.used_bytes, 20 * REGION_BYTES, 0.11);
    ck_assert_double_lt(taken.live_bytes, 2 * REGION_BYTES);
}
END_TEST

/* The one region that may be taken regardless corrects a rate that stands in the way. */
START_TEST(what_the_pass_takes_pays_and_fits_the_slack) {
    int rounds_with_several = 0;
    for (int round = 0; round < 1000; round++) {
        for (unsigned age = PROMOTED_AGE; age < MAX_AGE; age++)
            set_group(age, random_below(2) * random_below(40), random_share(), random_share());
        options.pause_target_ns = (uint64_t)500000 << random_below(8);
        struct slack slack = vlhgc_slack(&outlook, 16 * MIB, random_below(100 * MIB));
        struct prospect taken = taken_with(budgets_within(slack).returns);
        if (taken.used_bytes < 1.5 * REGION_BYTES)
            continue;
        rounds_with_several++;
        expect(vlhgc_gain(&outlook, taken) > 0);
        expect(vlhgc_slack_take(&slack, taken));
    }
    ck_assert_int_gt(rounds_with_several, 20);
}
END_TEST

START_TEST(a_small_group_whose_rate_is_too_hopeful_does_not_stand_in_the_way) {
    set_group(PROMOTED_AGE, 1, 1, 0.01);
    set_group(DYING_AGE, 50, 0.05, 0.05);
    assert_within(taken_with(budgets_within(UNLIMITED_SLACK).returns).used_bytes, 51 * REGION_BYTES,
                  0.01);
}
END_TEST

START_TEST(a_large_one_is_bypassed_only_when_room_runs_short) {
    const vlhgc_group_stats *group = &groups[DYING_AGE];
    set_group(PROMOTED_AGE, 100, 1, 0.01);
    set_group(DYING_AGE, 5, 0.05, 0.05);
    ck_assert_uint_eq(budgets_within(UNLIMITED_SLACK).returns.regions, 0);
    outlook.census.old_bytes = outlook.history.live_bytes;
    ck_assert_uint_eq(vlhgc_overlooked_regions(&outlook, group, &candidates[DYING_AGE], 0), 0);
    outlook.census.old_bytes += outlook.sizes.free_tenure_bytes + 1;
    ck_assert_uint_eq(vlhgc_overlooked_regions(&outlook, group, &candidates[DYING_AGE], 0), 5);
}
END_TEST

START_TEST(an_age_that_its_rate_hides_is_noticed) {
    const vlhgc_group_stats *group = &groups[DYING_AGE];
    set_group(DYING_AGE, 20, 0.05, 0.05);
    ck_assert(!vlhgc_overlooked_regions(&outlook, group, &candidates[DYING_AGE], 1));
    set_group(DYING_AGE, 20, 0.95, 1);
    ck_assert(!vlhgc_overlooked_regions(&outlook, group, &candidates[DYING_AGE], 1));
    set_group(DYING_AGE, 20, 0.05, 1);
    ck_assert_uint_eq(vlhgc_overlooked_regions(&outlook, group, &candidates[DYING_AGE], 1), 5);
    set_options((const char *[]){"policy=nursery_only", "dynamic_selection=off", "return_budget=3",
                                 "return_share=0.1"}[_i]);
    ck_assert(!vlhgc_overlooked_regions(&outlook, group, &candidates[DYING_AGE], 1));
}
END_TEST

START_TEST(after_heavy_losses_no_region_is_taken_for_its_garbage) {
    const vlhgc_group_stats *group = &groups[DYING_AGE];
    set_group(DYING_AGE, 20, 0.05, 0.05);
    outlook.history.losses = REGION_BYTES;
    ck_assert_uint_gt(budgets_within(UNLIMITED_SLACK).returns.regions, 0);
    outlook.history.losses = (double)outlook.sizes.capacity_bytes;
    ck_assert_uint_eq(budgets_within(UNLIMITED_SLACK).returns.regions, 0);
    ck_assert(!vlhgc_overlooked_regions(&outlook, group, &candidates[DYING_AGE], 0));
}
END_TEST

START_TEST(samples_are_bounded_by_their_credit_and_by_the_slack) {
    for (unsigned age = PROMOTED_AGE; age < MAX_AGE; age++)
        set_group(age, 10, 1, 1);
    ck_assert_uint_eq(budgets_within(UNLIMITED_SLACK).samples.regions, 0);
    outlook.history.sample_credit = 5.5 * REGION_BYTES;
    ck_assert_uint_eq(budgets_within(UNLIMITED_SLACK).samples.regions, 5);
    outlook.history.ticks_until_stale = 1;
    ck_assert_uint_eq(budgets_within(UNLIMITED_SLACK).samples.regions, 0);
    outlook.history.ticks_until_stale = 0;
    struct slack slack = UNLIMITED_SLACK;
    slack.work = 2.5 * REGION_BYTES;
    ck_assert_uint_eq(budgets_within(slack).samples.regions, 2);
}
END_TEST

START_TEST(budgets_that_options_name_are_passed_on) {
    set_options("return_budget=7,sample_budget=0,sample_share=0.5");
    struct budgets budgets = budgets_within((struct slack){0});
    ck_assert_uint_eq(budgets.returns.regions, 7);
    ck_assert(budgets.samples.regions == 0 && budgets.samples.share == 0.5);
}
END_TEST

START_TEST(a_share_of_less_than_a_region_adds_up) {
    set_options("return_share=0.01,eden_size=10M");
    resize();
    size_t regions = 0;
    for (; outlook.history.partial_count < 1000; outlook.history.partial_count++)
        regions += budgets_within(UNLIMITED_SLACK).returns.regions;
    assert_within(regions, 100, 0.02);
}
END_TEST

START_TEST(candidates_matter_only_if_one_could_be_chosen) {
    ck_assert(!vlhgc_candidates_matter(&outlook, GROUPS));
    outlook.history.sample_credit = 2 * REGION_BYTES;
    ck_assert(vlhgc_candidates_matter(&outlook, GROUPS));
    outlook.history.sample_credit = 0;
    lower_curve(DYING_AGE, 0.01);
    ck_assert(vlhgc_candidates_matter(&outlook, GROUPS));
    set_options("dynamic_selection=off");
    ck_assert(!vlhgc_candidates_matter(&outlook, GROUPS));
}
END_TEST

START_TEST(regions_that_will_come_back_whole_are_not_refilled) {
    outlook.history.recent_promoted_bytes = outlook.history.recent_recovered_bytes = 100 * MIB;
    ck_assert_uint_eq(vlhgc_first_group_to_refill(&outlook, PROMOTED_AGE), PROMOTED_AGE);
    lower_curve(DYING_AGE, 0.01);
    ck_assert_uint_gt(vlhgc_first_group_to_refill(&outlook, PROMOTED_AGE), DYING_AGE);
    ck_assert_uint_le(vlhgc_first_group_to_refill(&outlook, PROMOTED_AGE), MAX_AGE);
    if (_i)
        set_options("policy=nursery_only");
    else
        outlook.history.recent_recovered_bytes = 0; /* the passes do not deliver */
    ck_assert_uint_eq(vlhgc_first_group_to_refill(&outlook, PROMOTED_AGE), PROMOTED_AGE);
}
END_TEST

/* ---- Card lists ---- */

START_TEST(a_list_may_be_as_long_as_its_regions_garbage_pays_for) {
    uint64_t cheap = vlhgc_list_limit(&outlook, 1), dear = vlhgc_list_limit(&outlook, 0);
    ck_assert_uint_gt(cheap, 0);
    ck_assert_uint_gt(dear, cheap);
    ck_assert_double_ge(vlhgc_gain(&outlook, region_with(0, (double)dear)), 0);
    ck_assert_uint_le(vlhgc_list_limit(&outlook, 0.1), dear);
    set_options("card_lists=all");
    ck_assert_uint_eq(vlhgc_list_limit(&outlook, 1), vlhgc_longest_list(&options));
    set_options("card_lists=selective,card_list_limit=5");
    ck_assert_uint_eq(vlhgc_list_limit(&outlook, 0), 5);
}
END_TEST

START_TEST(only_the_ages_ahead_that_a_pass_sees_promise_garbage) {
    for (unsigned age = 0; age < GROUPS; age++)
        set_group(age, 0, 1, age == DYING_AGE || age == MAX_AGE ? 0.1 : 0.9);
    ck_assert_double_eq(vlhgc_best_survival_ahead(&options, groups, PROMOTED_AGE), 0.1);
    ck_assert_double_eq(vlhgc_best_survival_ahead(&options, groups, DYING_AGE + 1), 0.9);
    ck_assert_double_eq(vlhgc_best_survival_ahead(&options, groups, MAX_AGE), 1);
}
END_TEST

START_TEST(an_object_is_too_long_to_scan_if_it_would_overrun_the_target) {
    ck_assert(!vlhgc_is_too_long_to_scan(&options, 100 * KIB));
    ck_assert(vlhgc_is_too_long_to_scan(&options, 100 * MIB));
    set_options(_i ? "pause_target=10s" : "card_lists=all");
    ck_assert(!vlhgc_is_too_long_to_scan(&options, 100 * MIB));
}
END_TEST

/* ---- Defragmentation ---- */

static bool pays_to_empty(double live_share, uint64_t cards) {
    uint64_t bytes = scaled(REGION_BYTES, live_share);
    return vlhgc_pays_to_empty(vlhgc_prospect_of_emptying(&options, bytes, bytes, cards));
}

START_TEST(a_sparse_region_pays_for_its_holes_alone) {
    ck_assert(pays_to_empty(0.05, 10));
    ck_assert(!pays_to_empty(0.8, 10));
    ck_assert(!pays_to_empty(0.05, 4 * REGION_BYTES / CARD_BYTES));
}
END_TEST

START_TEST(a_shortage_is_made_up_from_the_sparsest_regions) {
    enum { REGIONS = 400, STEP_BYTES = REGION_BYTES / DENSITY_STEPS };
    uint64_t live[REGIONS], shortage = (uint64_t[]){0, 50 * MIB, LIMIT_BYTES}[_i];
    struct densities densities = {0};
    for (size_t r = 0; r < REGIONS; r++)
        vlhgc_densities_add(&densities, &options, live[r] = random_below(REGION_BYTES + 1));
    struct rationing rationing = vlhgc_ration(&densities, shortage);
    uint64_t freed = 0, densest_taken = 0, sparsest_left = REGION_BYTES;
    for (size_t r = 0; r < REGIONS; r++) {
        if (vlhgc_ration_take(&rationing, &options, live[r])) {
            freed += REGION_BYTES - live[r];
            densest_taken = max_of(densest_taken, live[r]);
        } else {
            sparsest_left = min_of(sparsest_left, live[r]);
        }
    }
    ck_assert_uint_ge(freed, min_of(shortage, 100 * MIB));
    ck_assert_uint_le(freed, shortage ? shortage + REGION_BYTES : 0);
    ck_assert_uint_le(densest_taken, sparsest_left + STEP_BYTES);
    ck_assert_uint_lt(densest_taken, REGION_BYTES - STEP_BYTES);
}
END_TEST

static double gain_of_large(uint64_t age_bytes, uint64_t unseen_bytes) {
    return vlhgc_gain(&outlook,
                      vlhgc_prospect_of_large(&options, 4 * MIB, 1, age_bytes, unseen_bytes));
}

START_TEST(a_large_object_is_looked_at_less_often_the_longer_it_has_lasted) {
    ck_assert_double_gt(gain_of_large(10 * MIB, 10 * MIB), 0);
    ck_assert_double_lt(gain_of_large(10 * MIB, 0), 0);
    ck_assert_double_lt(gain_of_large(100000 * MIB, 10 * MIB), 0);
    ck_assert_double_gt(gain_of_large(100000 * MIB, 100000 * MIB), 0);
}
END_TEST

void add_yield_tests(Suite *suite) {
    TCase *tests = decision_case(suite, "yield");
    tcase_add_checked_fixture(tests, empty_groups, NULL);
    tcase_add_test(tests, garbage_pays_and_survivors_and_cards_cost);
    tcase_add_test(tests, garbage_is_dearer_in_a_full_heap_but_a_live_region_never_pays);
    tcase_add_test(tests, the_slack_is_what_eden_leaves_of_the_target_and_never_nothing);
    tcase_add_loop_test(tests, each_measure_of_the_slack_can_run_out, 0, 3);
    tcase_add_test(tests, a_region_waits_while_its_survivors_are_dying_fast);
    tcase_add_test(tests, no_region_waits_for_the_oldest_age);
    tcase_add_test(tests, the_budget_takes_the_dead_age_and_leaves_the_live_ones);
    tcase_add_test(tests, what_the_pass_takes_pays_and_fits_the_slack);
    tcase_add_test(tests, a_small_group_whose_rate_is_too_hopeful_does_not_stand_in_the_way);
    tcase_add_test(tests, a_large_one_is_bypassed_only_when_room_runs_short);
    tcase_add_loop_test(tests, an_age_that_its_rate_hides_is_noticed, 0, 4);
    tcase_add_test(tests, after_heavy_losses_no_region_is_taken_for_its_garbage);
    tcase_add_test(tests, samples_are_bounded_by_their_credit_and_by_the_slack);
    tcase_add_test(tests, budgets_that_options_name_are_passed_on);
    tcase_add_test(tests, a_share_of_less_than_a_region_adds_up);
    tcase_add_test(tests, candidates_matter_only_if_one_could_be_chosen);
    tcase_add_loop_test(tests, regions_that_will_come_back_whole_are_not_refilled, 0, 2);
    tcase_add_test(tests, a_list_may_be_as_long_as_its_regions_garbage_pays_for);
    tcase_add_test(tests, only_the_ages_ahead_that_a_pass_sees_promise_garbage);
    tcase_add_loop_test(tests, an_object_is_too_long_to_scan_if_it_would_overrun_the_target, 0, 2);
    tcase_add_test(tests, a_sparse_region_pays_for_its_holes_alone);
    tcase_add_loop_test(tests, a_shortage_is_made_up_from_the_sparsest_regions, 0, 3);
    tcase_add_test(tests, a_large_object_is_looked_at_less_often_the_longer_it_has_lasted);
}
