/* Survival rates and projections, against figures worked out from their formulas. */
#include "tests/support/support.h"

#include "gc/policy/survival.h"

enum { REGIONS = 16, MAX_AGE = 3, GROUPS = 2 * (MAX_AGE + 1), UNIT = 1000 };

static vlhgc_region_stats regions[REGIONS];
static vlhgc_group_stats groups[GROUPS];
static struct survival survival = {groups, GROUPS, regions, REGIONS, MAX_AGE, UNIT, UNIT};

#define assert_near(actual, expected) ck_assert_double_eq_tol(actual, expected, 1e-9)
#define RATE projected_instantaneous_survival_rate_per_age_unit
#define SAMPLE projected_instantaneous_survival_rate_this_pgc_per_age_unit

static void set_up(void) {
    vlhgc_survival_init(groups, GROUPS);
}

static void fill(size_t index, uint16_t group, uint64_t used_bytes, bool collected) {
    bool eden = group % (MAX_AGE + 1) == 0;
    regions[index] = (vlhgc_region_stats){.kind = VLHGC_REGION_SMALL,
                                          .eden = eden,
                                          .collected = collected,
                                          .group = group,
                                          .used_bytes = used_bytes,
                                          .projected_live_bytes = eden ? 0 : used_bytes};
}

/* A cycle that collects one group's marked regions and finds so much alive. */
static void collect(uint16_t group, uint64_t survived_bytes) {
    vlhgc_survival_begin(&survival);
    vlhgc_survival_before(&survival);
    vlhgc_survival_survived(&groups[group], survived_bytes, survived_bytes);
    vlhgc_survival_after(&survival);
}

START_TEST(eden_teaches_its_group) {
    fill(0, 0, 1000, true);
    collect(0, 100);
    assert_near(groups[0].historical_survival_rate, 0.1);
    assert_near(groups[0].SAMPLE, 0.1);
    assert_near(groups[0].RATE, 0.8 * 1 + 0.2 * 0.1);
    assert_near(groups[0].projected_instantaneous_survival_rate, 0.82);
    ck_assert_uint_eq(
        groups[0].projected_live_bytes_after_previous_pgc_in_collected_set_for_eden_fraction, 1000);
    ck_assert(groups[0].stats_have_been_updated_this_cycle);
    ck_assert(!groups[1].stats_have_been_updated_this_cycle);
    ck_assert(groups[1].historical_survival_rate == 1 && groups[1].RATE == 1);

    vlhgc_survival_begin(&survival);
    ck_assert(!groups[0].stats_have_been_updated_this_cycle);
    ck_assert_uint_eq(groups[0].measured_bytes_copied_from_group_during_copy_forward, 0);
    assert_near(groups[0].SAMPLE, 0.1);
}
END_TEST

START_TEST(a_sample_counts_by_its_share_of_the_group) {
    fill(0, 2, 1000, true);
    fill(1, 2, 3000, false);
    regions[2] = (vlhgc_region_stats){.kind = VLHGC_REGION_LEAF, .group = 2, .used_bytes = 7};
    survival.allocated_bytes = 2 * UNIT;
    collect(2, 250);
    assert_near(groups[2].historical_survival_rate, 0.75 * 1 + 0.25 * 0.25);
    assert_near(groups[2].SAMPLE, 0.5); /* a quarter survived two units */
    assert_near(groups[2].RATE, 0.95 * 1 + 0.05 * 0.5);
    ck_assert_uint_eq(groups[2].measured_live_bytes_before_collect_in_group, 4000);
    ck_assert_uint_eq(groups[2].measured_live_bytes_before_collect_in_collected_set, 1000);
    ck_assert_uint_eq(groups[2].measured_live_bytes_after_collect_in_group, 3250);
    ck_assert_uint_eq(
        groups[2].projected_live_bytes_after_previous_pgc_in_collected_set_for_non_eden_fraction,
        1000);
    ck_assert_uint_eq(groups[2].regions_in_region_collection_set_for_pgc, 1);
    ck_assert_uint_eq(groups[2].region_count, 2);
}
END_TEST

START_TEST(projections_decay_with_allocation) {
    fill(0, 0, 800, false);
    fill(1, 1, 1600, false);
    groups[0].RATE = 0.5;
    groups[1].RATE = 0.25;
    survival.allocated_bytes = 2 * UNIT;
    vlhgc_survival_begin(&survival);
    ck_assert_uint_eq(regions[0].previous_projected_live_bytes, 800);
    ck_assert_uint_eq(regions[0].projected_live_bytes, 200);
    ck_assert_uint_eq(regions[1].projected_live_bytes, 100);

    vlhgc_survival_measured(&regions[1], 40);
    ck_assert_int_eq(regions[1].projection_deviation_bytes, -60);
    ck_assert(regions[1].used_bytes == 40 && regions[1].projected_live_bytes == 40);
    vlhgc_survival_after(&survival);
    ck_assert_uint_eq(groups[1].live_bytes_absolute_deviation, 60);
    ck_assert_uint_eq(groups[1].projected_live_bytes, 40);
}
END_TEST

START_TEST(no_allocation_teaches_no_projected_rate) {
    fill(0, 1, 1000, true);
    survival.allocated_bytes = 0;
    collect(1, 0);
    ck_assert(groups[1].historical_survival_rate == 0 && groups[1].RATE == 1);
    survival.allocated_bytes = UNIT;
    collect(1, 0);
    assert_near(groups[1].SAMPLE, 0.01);
}
END_TEST

START_TEST(weighted_rates_look_at_older_groups_of_one_context) {
    static const double rates[GROUPS] = {0.1, 1, 1, 0.5, 0.2, 1, 1, 1};
    static const double weighted[GROUPS] = {0.1, 0.755, 0.65, 0.5, 0.2, 1, 1, 1};
    for (int i = 0; i < GROUPS; i++)
        groups[i].historical_survival_rate = rates[i];
    collect(0, 0);
    for (int i = 0; i < GROUPS; i++)
        assert_near(groups[i].weighted_survival_rate, weighted[i]);
}
END_TEST

START_TEST(copies_average_their_ages) {
    fill(0, 1, 100, false);
    regions[0].allocation_age_bytes = 1000;
    vlhgc_survival_copied(&survival, 0, 100, 3000);
    vlhgc_survival_copied(&survival, 0, 0, 9999);
    vlhgc_survival_copied(&survival, 0, 300, 7000);
    ck_assert(regions[0].used_bytes == 500 && regions[0].projected_live_bytes == 500);
    ck_assert_uint_eq(regions[0].allocation_age_bytes, 5000);
    ck_assert_uint_eq(groups[1].measured_bytes_copied_to_group_during_copy_forward, 400);
    ck_assert_uint_eq(groups[1].measured_allocation_age_to_group_during_copy_forward, 2400000);
    ck_assert_uint_eq(groups[1].average_allocation_age_to_group, 6000);
    vlhgc_survival_copied(&survival, 0, 1 << 30, UINT64_C(1) << 40);
    ck_assert_uint_eq(groups[1].measured_allocation_age_to_group_during_copy_forward, UINT64_MAX);
}
END_TEST

START_TEST(ageing_stays_within_a_context) {
    for (int i = 0; i < GROUPS; i++)
        fill(i, i, 1, false);
    vlhgc_survival_begin(&survival);
    vlhgc_survival_age(&survival);
    static const uint16_t aged[GROUPS] = {1, 2, 3, 3, 5, 6, 7, 7};
    for (int i = 0; i < GROUPS; i++)
        ck_assert(regions[i].group == aged[i] && regions[i].allocation_age_bytes == UNIT &&
                  !regions[i].eden);
    ck_assert_uint_eq(regions[GROUPS].group, 0);
    ck_assert_uint_eq(groups[5].max_allocation_age, 2 * UNIT);
    ck_assert_uint_eq(groups[MAX_AGE].max_allocation_age, UINT64_MAX);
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
        uint16_t group = test_random(&state) % GROUPS;
        size_t index = test_random(&state) % REGIONS;
        fill(index, group, any_size(&state), test_random(&state) % 2);
        survival.allocated_bytes = any_size(&state);
        survival.age_unit_bytes = 1 + any_size(&state);
        collect(group, any_size(&state));
        vlhgc_survival_age(&survival);
        for (const vlhgc_group_stats *g = groups; g < groups + GROUPS; g++)
            if (!is_rate(g->historical_survival_rate) || !is_rate(g->weighted_survival_rate) ||
                !is_rate(g->SAMPLE) || !is_rate(g->RATE) ||
                g->projected_live_bytes > g->measured_live_bytes_before_collect_in_group)
                ck_abort_msg("group %td in round %d", g - groups, round);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("survival");
    TCase *tests = test_case(suite, "survival");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, eden_teaches_its_group);
    tcase_add_test(tests, a_sample_counts_by_its_share_of_the_group);
    tcase_add_test(tests, projections_decay_with_allocation);
    tcase_add_test(tests, no_allocation_teaches_no_projected_rate);
    tcase_add_test(tests, weighted_rates_look_at_older_groups_of_one_context);
    tcase_add_test(tests, copies_average_their_ages);
    tcase_add_test(tests, ageing_stays_within_a_context);
    tcase_add_test(tests, every_estimate_stays_a_rate);
    return suite;
}
