/* Policies at work in a real heap. */
#include "tests/heap/fixture.h"

/* Data of all ages dies in one table, and the rest never does. */
static void run_program(size_t heap_bytes) {
    size_t slots = heap_bytes / 16 / CHURN_BYTES;
    struct node **table = new_array(slots), *lasting = NULL;
    VLHGC_ROOTS(m, &table, &lasting);
    lasting = new_list(heap_bytes / 16 / NODE_BYTES);
    for (int round = 0; round < 6; round++) {
        churn(&table, slots, heap_bytes);
        if (seen.reasons[VLHGC_RATE_OF_RETURN] && seen.reasons[VLHGC_CORE_SAMPLE])
            break;
    }
}

START_TEST(all_three_passes_choose_regions) {
    static const size_t sizes_mib[] = {20, 100, 500};
    open_heap("heap_limit=%zuM,deterministic=on", sizes_mib[_i]);
    run_program(sizes_mib[_i] * MIB);
    ck_assert_uint_gt(seen.reasons[VLHGC_NURSERY], 0);
    ck_assert_uint_gt(seen.reasons[VLHGC_RATE_OF_RETURN], 0);
    ck_assert_uint_gt(seen.reasons[VLHGC_CORE_SAMPLE], 0);
    ck_assert_uint_eq(seen.reasons[VLHGC_PROJECTED_SURVIVAL], 0);
}
END_TEST

START_TEST(options_pick_the_policy) {
    static const char *const options[] = {"policy=projected_survival", "policy=nursery_only",
                                          "dynamic_selection=off"};
    open_heap("heap_limit=8M,deterministic=on,%s", options[_i]);
    vlhgc_set_policy(heap, choose_everything, NULL);
    vlhgc_set_policy(heap, NULL, NULL);
    run_program(8 * MIB);
    ck_assert_uint_gt(seen.reasons[VLHGC_NURSERY], 0);
    ck_assert_uint_eq(seen.reasons[VLHGC_RATE_OF_RETURN], 0);
    ck_assert_int_eq(seen.reasons[VLHGC_PROJECTED_SURVIVAL] > 0, _i == 0);
    ck_assert(_i == 0 || !seen.reasons[VLHGC_CORE_SAMPLE]);
}
END_TEST

static void check_budgets(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    size_t chosen[VLHGC_WHOLE_HEAP + 1] = {0};
    for (size_t i = 0; i < cycle->collection_set_count; i++)
        chosen[cycle->collection_set[i].reason]++;
    expect(chosen[VLHGC_RATE_OF_RETURN] <= 3 && chosen[VLHGC_CORE_SAMPLE] <= 2);
    expect(!cycle->policy_faults);
}

START_TEST(absolute_budgets_hold) {
    open_heap("heap_limit=8M,deterministic=on,card_lists=all,return_budget=3,sample_budget=2");
    seen.also = check_budgets;
    run_program(8 * MIB);
    ck_assert(seen.reasons[VLHGC_RATE_OF_RETURN] && seen.reasons[VLHGC_CORE_SAMPLE]);
}
END_TEST

enum { TWICE, PINNED, LEAF, BEYOND, WRONG_CHOICES };

static void choose_these(const vlhgc_snapshot *snapshot, vlhgc_selection *selection, void *data) {
    (void)snapshot;
    const size_t *regions = data;
    vlhgc_choose(selection, regions[TWICE], VLHGC_CORE_SAMPLE);
    for (int i = 0; i < WRONG_CHOICES; i++)
        vlhgc_choose(selection, regions[i], VLHGC_CORE_SAMPLE);
}

START_TEST(a_faulty_answer_is_put_right) {
    open_heap("heap_limit=4M,region_size=4K,deterministic=on,verify=on,in_place=off");
    struct node *pinned = new_node(1), *old = NULL, *young = NULL;
    struct node **large = NULL;
    VLHGC_ROOTS(m, &old, &young, &large);
    vlhgc_pin(m, pinned);
    large = new_array(700);
    vlhgc_use_context(m, 1);
    old = new_list(2);
    vlhgc_collect(m, VLHGC_PARTIAL);
    size_t regions[] = {[TWICE] = vlhgc_region_of(heap, old),
                        [PINNED] = vlhgc_region_of(heap, pinned),
                        [LEAF] = vlhgc_region_of(heap, large) + 1,
                        [BEYOND] = 1000000};
    vlhgc_set_policy(heap, choose_these, regions);
    young = new_list(3);
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.cycle.policy_faults, WRONG_CHOICES + 1); /* and eden was left out */
    ck_assert_uint_eq(seen.cycle.collection_set_count, 2);
    check_list(pinned, 1), check_list(old, 2), check_list(young, 3);
}
END_TEST

void add_selection_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "selection");
    tcase_add_loop_test(tests, options_pick_the_policy, 0, 3);
    tcase_add_test(tests, absolute_budgets_hold);
    tcase_add_test(tests, a_faulty_answer_is_put_right);
    tcase_add_loop_test(long_case(suite, "passes"), all_three_passes_choose_regions, 0, 3);
}
