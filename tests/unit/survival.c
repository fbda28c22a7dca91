/* Survival rates and projections, against figures worked out from their formulas. */
#include "tests/support/support.h"

#include "gc/policy/survival.h"

enum { MAX_AGE = 3 };

static vlhgc_group_stats group;

#define assert_near(actual, expected) ck_assert_double_eq_tol(actual, expected, 1e-9)
#define RATE projected_instantaneous_survival_rate_per_age_unit
#define SAMPLE projected_instantaneous_survival_rate_this_pgc_per_age_unit

static void set_up(void) {
    vlhgc_survival_init(&group, 1);
}

static vlhgc_region_stats region_with(uint64_t used_bytes, bool eden) {
    return (vlhgc_region_stats){.kind = VLHGC_REGION_SMALL,
                                .eden = eden,
                                .used_bytes = used_bytes,
                                .projected_live_bytes = used_bytes};
}

/* A cycle that collects one region of the group, beside so many other bytes. */
static void collect(vlhgc_region_stats region, uint64_t other_bytes, uint64_t survived_bytes,
                    double stay_units) {
    vlhgc_survival_clear(&group);
    vlhgc_survival_project(&region, &group);
    group.measured_live_bytes_before_collect_in_group = region.used_bytes + other_bytes;
    group.projected_live_bytes_before_collect_in_group = region.projected_live_bytes + other_bytes;
    vlhgc_survival_collecting(&group, &region);
    vlhgc_survival_survived(&group, survived_bytes, survived_bytes);
    vlhgc_survival_update(&group, stay_units);
}

START_TEST(eden_teaches_its_group) {
    collect(region_with(1000, true), 0, 100, 1);
    assert_near(group.historical_survival_rate, 0.1);
    assert_near(group.SAMPLE, 0.1);
    assert_near(group.RATE, 0.8 * 1 + 0.2 * 0.1);
    assert_near(group.projected_instantaneous_survival_rate, 0.82);
    ck_assert_uint_eq(
        group.projected_live_bytes_after_previous_pgc_in_collected_set_for_eden_fraction, 1000);
    ck_assert(group.stats_have_been_updated_this_cycle);

    vlhgc_survival_clear(&group);
    vlhgc_survival_update(&group, 1);
    ck_assert(!group.stats_have_been_updated_this_cycle);
    ck_assert_uint_eq(group.measured_bytes_copied_from_group_during_copy_forward, 0);
    assert_near(group.SAMPLE, 0.1);
}
END_TEST

START_TEST(a_sample_counts_by_its_share_of_the_group) {
    collect(region_with(1000, false), 3000, 250, 2);
    assert_near(group.historical_survival_rate, 0.75 * 1 + 0.25 * 0.25);
    assert_near(group.SAMPLE, 0.5); /* a quarter survived two units */
    assert_near(group.RATE, 0.95 * 1 + 0.05 * 0.5);
    assert_near(group.projected_instantaneous_survival_rate, 0.975 * 0.975);
    ck_assert_uint_eq(group.measured_live_bytes_before_collect_in_collected_set, 1000);
    ck_assert_uint_eq(group.measured_live_bytes_after_collect_in_group, 3250);
    ck_assert_uint_eq(
        group.projected_live_bytes_after_previous_pgc_in_collected_set_for_non_eden_fraction, 1000);
}
END_TEST

START_TEST(a_projection_falls_with_each_stay_until_it_is_measured) {
    vlhgc_region_stats region = region_with(1600, false);
    group.projected_instantaneous_survival_rate = 0.25;
    vlhgc_survival_project(&region, &group);
    vlhgc_survival_project(&region, &group);
    ck_assert_uint_eq(region.previous_projected_live_bytes, 400);
    ck_assert_uint_eq(region.projected_live_bytes, 100);

    vlhgc_survival_measured(&region, 40);
    ck_assert_int_eq(region.projection_deviation_bytes, -60);
    ck_assert(region.used_bytes == 40 && region.projected_live_bytes == 40);
}
END_TEST

START_TEST(no_allocation_teaches_no_projected_rate) {
    collect(region_with(1000, false), 0, 0, 0);
    ck_assert(group.historical_survival_rate == 0 && group.RATE == 1);
    collect(region_with(1000, false), 0, 0, 1);
    assert_near(group.SAMPLE, 0.01);
}
END_TEST

START_TEST(weighted_rates_look_at_older_groups) {
    static const double rates[] = {0.1, 1, 1, 0.5}, weighted[] = {0.1, 0.755, 0.65, 0.5};
    vlhgc_group_stats groups[MAX_AGE + 1];
    for (int age = 0; age <= MAX_AGE; age++)
        groups[age].historical_survival_rate = rates[age];
    vlhgc_survival_weigh(groups, MAX_AGE);
    for (int age = 0; age <= MAX_AGE; age++)
        assert_near(groups[age].weighted_survival_rate, weighted[age]);
}
END_TEST

START_TEST(copies_average_their_ages) {
    vlhgc_region_stats region = region_with(100, false);
    region.allocation_age_bytes = 1000;
    vlhgc_survival_copied(&group, &region, 100, 3000);
    vlhgc_survival_copied(&group, &region, 0, 9999);
    vlhgc_survival_copied(&group, &region, 300, 7000);
    ck_assert(region.used_bytes == 500 && region.projected_live_bytes == 500);
    ck_assert_uint_eq(region.allocation_age_bytes, 5000);
    ck_assert_uint_eq(group.measured_bytes_copied_to_group_during_copy_forward, 400);
    ck_assert_uint_eq(group.measured_allocation_age_to_group_during_copy_forward, 2400000);
    ck_assert_uint_eq(group.average_allocation_age_to_group, 6000);
    vlhgc_survival_copied(&group, &region, 1 << 30, UINT64_C(1) << 40);
    ck_assert_uint_eq(group.measured_allocation_age_to_group_during_copy_forward, UINT64_MAX);
}
END_TEST

/* Of any magnitude up to 2^38, and often 0. */
static uint64_t any_size(uint64_t *state) {
    uint64_t bits = test_random(state) % 39;
    return test_random(state) % (UINT64_C(1) << bits);
}

static bool is_rate(double rate) {
    return rate >= 0 && rate <= 1;
}

START_TEST(every_estimate_stays_a_rate) {
    uint64_t state = test_seed();
    for (int round = 0; round < 20000; round++) {
        vlhgc_region_stats region = region_with(any_size(&state), test_random(&state) % 2);
        uint64_t other_bytes = any_size(&state), survived_bytes = any_size(&state);
        double stay_bytes = (double)any_size(&state);
        collect(region, other_bytes, survived_bytes, stay_bytes / (double)(1 + any_size(&state)));
        if (!is_rate(group.historical_survival_rate) || !is_rate(group.SAMPLE) ||
            !is_rate(group.RATE) || !is_rate(group.projected_instantaneous_survival_rate))
            ck_abort_msg("round %d", round);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("survival");
    TCase *tests = test_case(suite, "survival");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, eden_teaches_its_group);
    tcase_add_test(tests, a_sample_counts_by_its_share_of_the_group);
    tcase_add_test(tests, a_projection_falls_with_each_stay_until_it_is_measured);
    tcase_add_test(tests, no_allocation_teaches_no_projected_rate);
    tcase_add_test(tests, weighted_rates_look_at_older_groups);
    tcase_add_test(tests, copies_average_their_ages);
    tcase_add_test(tests, every_estimate_stays_a_rate);
    return suite;
}
