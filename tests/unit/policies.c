/* The built-in policies, without a heap. tests/programs/select.c compares one with OpenJ9's. */
#include "tests/support/support.h"

#include <vlhgc/policy.h>

enum { REGIONS = 200, MAX_AGE = 5, GROUPS = 2 * (MAX_AGE + 1), REGION_BYTES = 1000 };

static vlhgc_region_stats regions[REGIONS];
static vlhgc_group_stats groups[GROUPS];
static vlhgc_choice choices[REGIONS];
static vlhgc_step steps[2 * GROUPS];
static vlhgc_selection selection;
static vlhgc_snapshot snapshot = {
    .size = sizeof snapshot,
    .regions = regions,
    .groups = groups,
    .group_count = GROUPS,
    .region_bytes = REGION_BYTES,
    .max_age = MAX_AGE,
    .nursery_age = 1,
    .copy_forward = true,
    .dynamic = true,
};

static vlhgc_region_stats *add(uint16_t group, uint64_t projected_live_bytes) {
    regions[snapshot.region_count] = (vlhgc_region_stats){
        .kind = VLHGC_REGION_SMALL,
        .eden = group == 0,
        .group = group,
        .used_bytes = REGION_BYTES,
        .projected_live_bytes = projected_live_bytes,
    };
    return &regions[snapshot.region_count++];
}

/* A letter for each region. Fails if one is chosen twice. */
static const char *ask_with_room(vlhgc_policy_fn *policy, size_t room) {
    static char letters[REGIONS + 1];
    selection = (vlhgc_selection){.size = sizeof selection,
                                  .choices = choices,
                                  .choice_capacity = room,
                                  .steps = steps,
                                  .step_capacity = 2 * GROUPS};
    policy(&snapshot, &selection, NULL);
    memset(letters, '.', snapshot.region_count);
    letters[snapshot.region_count] = '\0';
    for (size_t i = 0; i < selection.choice_count; i++) {
        if (letters[choices[i].region] != '.')
            ck_abort_msg("region %u is chosen twice", choices[i].region);
        letters[choices[i].region] = "NRSP"[choices[i].reason];
    }
    return letters;
}

static const char *ask(vlhgc_policy_fn *policy) {
    return ask_with_room(policy, REGIONS);
}

static void assert_step(size_t index, vlhgc_reason pass, uint32_t group, size_t region_count,
                        size_t budget_left, size_t chosen) {
    ck_assert_int_eq(steps[index].pass, pass);
    ck_assert_uint_eq(steps[index].group, group);
    ck_assert_uint_eq(steps[index].region_count, region_count);
    ck_assert_uint_eq(steps[index].budget_left, budget_left);
    ck_assert_uint_eq(steps[index].chosen, chosen);
}

START_TEST(eligibility) {
    add(0, 0)->pinned = true;
    add(1, 0)->pinned = true;
    add(1, 0)->list_state = VLHGC_LIST_REBUILDING;
    add(1, 0)->kind = VLHGC_REGION_SPINE;
    add(1, 0)->kind = VLHGC_REGION_LEAF;
    add(1, 0)->kind = VLHGC_REGION_FREE;
    for (size_t i = 0; i <= snapshot.region_count; i++)
        ck_assert_int_eq(vlhgc_eligible(&snapshot, i), i == 0 || i == 3);
    ck_assert_str_eq(ask(vlhgc_policy_nursery_only), "N..N..");
    snapshot.copy_forward = false;
    ck_assert_str_eq(ask(vlhgc_policy_nursery_only), "NN.N..");
}
END_TEST

START_TEST(a_wild_index_stays_out_of_range) {
    selection = (vlhgc_selection){.choices = choices, .choice_capacity = 1};
    vlhgc_choose(&selection, (size_t)1 << 32, VLHGC_NURSERY);
    vlhgc_choose(&selection, 0, VLHGC_NURSERY);
    ck_assert_uint_eq(selection.choice_count, 1);
    ck_assert_uint_eq(choices[0].region, UINT32_MAX);
}
END_TEST

/* The example of docs/policies.md. */
START_TEST(rate_of_return_explains_itself) {
    static const uint16_t ages[] = {0, 0, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5};
    for (int i = 0; i < TEST_COUNT(ages); i++)
        add(ages[i], 0);
    groups[2].historical_survival_rate = 0.5;
    groups[3].historical_survival_rate = 0.75;
    groups[4].historical_survival_rate = 1;
    snapshot.return_budget.regions = 4;
    snapshot.sample_budget.share = 0.5;
    ck_assert_str_eq(ask(vlhgc_policy_rate_of_return), "NNR.R.S.....");
    ck_assert_uint_eq(selection.step_count, 3);
    assert_step(0, VLHGC_RATE_OF_RETURN, 2, 4, 4, 2);
    assert_step(1, VLHGC_RATE_OF_RETURN, 3, 3, 2, 0);
    assert_step(2, VLHGC_CORE_SAMPLE, 3, 3, 1, 1);
    ck_assert(steps[0].rate_of_return == 0.5 && steps[1].rate_of_return == 0.25);
    ck_assert(selection.nursery_count == 2 && selection.sample_candidates == 5);
    ck_assert(selection.return_budget == 4 && selection.return_budget_left == 2);
    ck_assert(selection.sample_budget == 1 && selection.sample_budget_left == 0);

    ck_assert_str_eq(ask(vlhgc_policy_nursery_only), "NN..........");
    snapshot.dynamic = false;
    ck_assert_str_eq(ask(vlhgc_policy_rate_of_return), "NN..........");
    ck_assert_str_eq(ask(vlhgc_policy_projected_survival), "NN..........");
}
END_TEST

START_TEST(projected_survival_takes_the_most_garbage) {
    add(0, 0);
    add(2, 500);
    add(2, 100);
    add(3, 2000); /* an overestimate must not wrap and come first */
    add(3, 950);  /* not more than 5% */
    add(4, 300);
    add(4, 0)->pinned = true;
    add(MAX_AGE, 0);
    snapshot.return_budget.regions = 1;
    ck_assert_str_eq(ask(vlhgc_policy_projected_survival), "N.P.....");
    snapshot.return_budget.regions = 2;
    ck_assert_str_eq(ask(vlhgc_policy_projected_survival), "N.P..P..");
    snapshot.return_budget.regions = 9;
    snapshot.sample_budget.regions = 1;
    ck_assert_str_eq(ask(vlhgc_policy_projected_survival), "NPPS.P..");
    ck_assert_uint_eq(selection.return_budget_left, 6);
    assert_step(0, VLHGC_PROJECTED_SURVIVAL, 2, 2, 9, 2);
    assert_step(1, VLHGC_PROJECTED_SURVIVAL, 4, 1, 7, 1);
    assert_step(2, VLHGC_CORE_SAMPLE, 3, 2, 1, 1);
    ck_assert_str_eq(ask_with_room(vlhgc_policy_projected_survival, 2), "N.P.....");
}
END_TEST

static void randomize(uint64_t *state) {
    snapshot.region_count = 0;
    for (uint64_t count = test_random(state) % REGIONS; count > 0; count--) {
        uint16_t group = test_random(state) % GROUPS;
        vlhgc_region_stats *region = add(group, test_random(state) % (REGION_BYTES + 100));
        region->kind = test_random(state) % 4;
        region->pinned = test_random(state) % 8 == 0;
        region->list_state = !region->eden && test_random(state) % 8 == 0;
    }
    for (int i = 0; i < GROUPS; i++)
        groups[i].historical_survival_rate = (double)(test_random(state) % 12) / 10;
    snapshot.return_budget.regions = test_random(state) % 16 ? test_random(state) % 30 : SIZE_MAX;
    snapshot.sample_budget.regions = test_random(state) % 16 ? test_random(state) % 30 : SIZE_MAX;
}

START_TEST(choices_are_eligible_and_accounted_for) {
    uint64_t state = test_seed();
    for (int round = 0; round < 500; round++) {
        randomize(&state);
        const char *letters =
            ask(_i ? vlhgc_policy_projected_survival : vlhgc_policy_rate_of_return);
        size_t samples = 0, stepped = 0;
        uint64_t most_live_taken = 0, least_live_left = UINT64_MAX;
        for (size_t i = 0; i < snapshot.region_count; i++) {
            unsigned age = regions[i].group % (MAX_AGE + 1);
            bool open = vlhgc_eligible(&snapshot, i) && age < MAX_AGE;
            if (open ? (letters[i] == 'N') != (age <= 1) : letters[i] != '.')
                ck_abort_msg("region %zu of %s", i, letters);
            samples += letters[i] == 'S';
            uint64_t live = regions[i].projected_live_bytes;
            if (letters[i] == 'P' && live > most_live_taken)
                most_live_taken = live;
            if (open && strchr(".S", letters[i]) && live < least_live_left)
                least_live_left = live;
        }
        for (size_t i = 0; i < selection.step_count; i++)
            stepped += steps[i].chosen;
        ck_assert_uint_le(most_live_taken, least_live_left);
        ck_assert_uint_eq(selection.nursery_count + stepped, selection.choice_count);
        ck_assert_uint_eq(selection.sample_budget - selection.sample_budget_left, samples);
        ck_assert_uint_eq(selection.return_budget - selection.return_budget_left,
                          stepped - samples);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("policies");
    TCase *tests = test_case(suite, "policies");
    tcase_add_test(tests, eligibility);
    tcase_add_test(tests, a_wild_index_stays_out_of_range);
    tcase_add_test(tests, rate_of_return_explains_itself);
    tcase_add_test(tests, projected_survival_takes_the_most_garbage);
    tcase_add_loop_test(tests, choices_are_eligible_and_accounted_for, 0, 2);
    return suite;
}
