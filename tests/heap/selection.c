/* Policies at work in a real heap. */
#include "tests/heap/fixture.h"

/* ---- Two programs, each with half of the heap alive, and half of that settled for good ---- */

enum death { BY_AGE, AT_RANDOM };

/* Short lists that die at random give every old region many cards, so that none is worth taking. */
static void run_program(size_t heap_bytes, enum death death) {
    size_t lifetimes = death == BY_AGE ? 30 : 12, length = death == BY_AGE ? 32 : 4;
    size_t slots = heap_bytes / 4 / (length * NODE_BYTES);
    uint64_t random = 0;
    struct node **table = new_array(slots), *settled = NULL;
    VLHGC_ROOTS(m, &table, &settled);
    settled = new_list(heap_bytes / 4 / NODE_BYTES);
    for (size_t step = 0; step < lifetimes * slots; step++) {
        size_t slot = (death == BY_AGE || step < slots ? step : test_random(&random)) % slots;
        check_list(table[slot], step < slots ? 0 : length);
        vlhgc_store(m, &table[slot], new_list(length));
        make_garbage(length * NODE_BYTES);
    }
    check_list(settled, heap_bytes / 4 / NODE_BYTES);
}

static struct account {
    uint64_t work; /* bytes copied or marked, and the bytes of the cards scanned */
    uint64_t old_garbage, freed_by_passes;
    uint64_t marks;
} account;

static void add_to_account(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    const vlhgc_copy_forward_stats *counts = cycle->copy_forward;
    account.work +=
        counts->copy_bytes + counts->scan_bytes + (counts->cards_scanned << VLHGC_CARD_SHIFT_);
    account.marks = cycle->global->completed_mark_count + cycle->global->global_count;
    if (cycle->kind != VLHGC_PARTIAL) {
        account.old_garbage += cycle->used_before_bytes - cycle->global->used_bytes;
        return;
    }
    for (size_t i = 0; i < cycle->collection_set_count; i++) {
        const vlhgc_collected *member = &cycle->collection_set[i];
        uint64_t garbage = member->used_bytes - member->survived_bytes;
        if (member->reason != VLHGC_NURSERY)
            account.old_garbage += garbage;
        if (member->reason != VLHGC_NURSERY && member->reason != VLHGC_DEFRAGMENT)
            account.freed_by_passes += garbage;
    }
}

static struct account account_of(size_t heap_bytes, enum death death, const char *options) {
    close_heap();
    open_heap("heap_limit=%zu,deterministic=on,%s", heap_bytes, options);
    account = (struct account){0};
    seen.also = add_to_account;
    run_program(heap_bytes, death);
    return account;
}

START_TEST(the_passes_free_what_dies_by_age) {
    enum { HEAP_BYTES = 32 * MIB };
    struct account without = account_of(HEAP_BYTES, BY_AGE, "policy=nursery_only");
    struct account with = account_of(HEAP_BYTES, BY_AGE, "");
    ck_assert_uint_gt(with.old_garbage, HEAP_BYTES);
    ck_assert_double_ge(ratio(with.freed_by_passes, with.old_garbage), 0.8);
    ck_assert_uint_le(with.marks, without.marks / 4);
    ck_assert_uint_lt(with.work, without.work);
    ck_assert(seen.reasons[VLHGC_RATE_OF_RETURN] && seen.reasons[VLHGC_CORE_SAMPLE]);
    ck_assert_uint_eq(seen.reasons[VLHGC_PROJECTED_SURVIVAL], 0);
}
END_TEST

START_TEST(the_passes_cost_little_where_age_says_nothing) {
    enum { HEAP_BYTES = 32 * MIB };
    struct account without = account_of(HEAP_BYTES, AT_RANDOM, "policy=nursery_only");
    struct account with = account_of(HEAP_BYTES, AT_RANDOM, "");
    ck_assert_uint_gt(without.marks, 1);
    ck_assert_double_le(ratio(with.work, without.work), 1.1);
    ck_assert_uint_gt(seen.reasons[VLHGC_CORE_SAMPLE], 0); /* it keeps looking */
}
END_TEST

/* ---- Options ---- */

START_TEST(options_pick_the_policy) {
    static const char *const options[] = {"policy=projected_survival", "policy=nursery_only",
                                          "dynamic_selection=off"};
    open_heap("heap_limit=8M,deterministic=on,%s", options[_i]);
    vlhgc_set_policy(heap, choose_everything, NULL);
    vlhgc_set_policy(heap, NULL, NULL);
    run_program(8 * MIB, BY_AGE);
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
    run_program(8 * MIB, BY_AGE);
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

    tests = long_case(suite, "passes");
    tcase_add_test(tests, the_passes_free_what_dies_by_age);
    tcase_add_test(tests, the_passes_cost_little_where_age_says_nothing);
}
