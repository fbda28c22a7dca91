/* Aborts, overflows, the global mark, and the work that a pause does. */
#include "tests/heap/fixture.h"

#include <math.h>

static void check_estimates(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    for (size_t i = 0; i < cycle->group_count; i++) {
        const vlhgc_group_stats *group = &cycle->groups[i];
        expect(isfinite(group->historical_survival_rate + group->weighted_survival_rate +
                        group->projected_instantaneous_survival_rate +
                        group->projected_instantaneous_survival_rate_per_age_unit +
                        group->projected_instantaneous_survival_rate_this_pgc_per_age_unit));
        expect(group->projected_live_bytes <= cycle->global->limit_bytes);
    }
    expect(cycle->global->eden_bytes && cycle->global->eden_bytes <= cycle->global->limit_bytes);
}

START_TEST(eden_recovers_from_twenty_aborts) {
    enum { SLOTS = 2000 };
    open_heap("heap_limit=16M,deterministic=on,in_place=off");
    seen.also = check_estimates;
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 32 * MIB);
    uint64_t eden_bytes = heap_stats().eden_bytes;
    configure("copy_limit=0");
    while (seen.aborts < 20) {
        uint64_t cycles = seen.cycles;
        churn(&table, SLOTS, 16 * KIB);
        expect(seen.cycles == cycles || !seen.work.copy_bytes);
    }
    vlhgc_verify(m);
    configure("copy_limit=auto");
    churn(&table, SLOTS, 128 * MIB);
    ck_assert_uint_ge(heap_stats().eden_bytes, eden_bytes / 2);
    uint64_t aborts = seen.aborts;
    churn(&table, SLOTS, 16 * MIB);
    ck_assert_uint_eq(seen.aborts, aborts);
}
END_TEST

/* An abort leaves the nursery's regions sparse. Their holes are no room for the next survivors, as
 * those regions are collected too. */
START_TEST(one_abort_does_not_lead_to_the_next) {
    enum { SLOTS = 2000 };
    open_heap("heap_limit=16M,deterministic=on");
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 32 * MIB);
    configure("copy_limit=0");
    while (!seen.aborts)
        churn(&table, SLOTS, 16 * KIB);
    configure("copy_limit=auto");
    churn(&table, SLOTS, 64 * MIB);
    ck_assert_uint_eq(seen.aborts, 1);
}
END_TEST

START_TEST(an_overflowed_region_waits_for_the_global_mark) {
    enum { SLOTS = 4000 };
    open_heap("heap_limit=4M,region_size=4K,deterministic=on,verify=on,in_place=off,"
              "card_lists=all,card_list_limit=16");
    vlhgc_set_policy(heap, choose_everything, NULL);
    struct node **fans = new_array(SLOTS), *popular = NULL;
    VLHGC_ROOTS(m, &fans, &popular);
    vlhgc_pin(m, fans);
    popular = new_node(1);
    vlhgc_collect(m, VLHGC_PARTIAL);
    for (size_t i = 0; i < SLOTS; i++)
        vlhgc_store(m, &fans[i], popular);
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.lists.lists_overflowed, 1);

    const struct node *address = popular;
    popular = NULL;
    for (size_t i = 1; i < SLOTS; i++)
        vlhgc_store(m, &fans[i], NULL);
    for (int cycle = 0; cycle < 5; cycle++) {
        vlhgc_collect(m, VLHGC_PARTIAL);
        ck_assert_ptr_eq(fans[0], address);
        ck_assert_int_eq(region_holding(address).list_state, VLHGC_LIST_OVERFLOWED);
    }
    finish_mark();
    ck_assert_int_eq(region_holding(fans[0]).list_state, VLHGC_LIST_ACCURATE);
    ck_assert_uint_eq(region_holding(fans[0]).cards, 1);
    address = fans[0];
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_int_eq(region_holding(address).kind, VLHGC_REGION_FREE);
    check_list(fans[0], 1);
    ck_assert_uint_eq(heap_stats().global_count, 0);
}
END_TEST

START_TEST(start_up_data_soon_stops_being_copied) {
    enum { NODES = 200 * MIB / NODE_BYTES, SETTLING = 4, WATCHED = 20 };
    open_heap("heap_limit=600M,deterministic=on");
    struct node *list = new_list(NODES);
    VLHGC_ROOTS(m, &list);
    uint64_t start = heap_stats().partial_count, copied_bytes = 0;
    for (uint64_t cycles = 0; cycles < SETTLING + WATCHED;) {
        make_garbage(64 * KIB);
        uint64_t now = heap_stats().partial_count - start;
        if (now > cycles && now > SETTLING)
            copied_bytes += seen.work.copy_bytes;
        cycles = now;
    }
    ck_assert_uint_le(copied_bytes / WATCHED, MIB / 2);
    check_list(list, NODES);
}
END_TEST

static uint64_t work_beside(size_t old_bytes) {
    enum { SLOTS = 500 };
    open_heap("heap_limit=256M,region_size=64K,eden_size=1M,deterministic=on,card_lists=all,"
              "policy=nursery_only");
    struct node *old = new_list(old_bytes / NODE_BYTES), **table = NULL;
    VLHGC_ROOTS(m, &old, &table);
    vlhgc_collect(m, VLHGC_GLOBAL);
    table = new_array(SLOTS);
    churn(&table, SLOTS, 32 * MIB);
    churn(&table, SLOTS, MIB / 2);
    vlhgc_collect(m, VLHGC_PARTIAL);
    churn(&table, SLOTS, MIB / 2);
    vlhgc_collect(m, VLHGC_PARTIAL);
    return seen.work.cards_scanned + seen.work.copy_objects + seen.work.scan_objects +
           seen.lists.clear_from_region_references_cards_processed;
}

START_TEST(quiet_old_data_costs_a_partial_collection_nothing) {
    uint64_t small = work_beside(MIB);
    close_heap();
    ck_assert_uint_le(work_beside(32 * MIB), small * 3 / 2);
}
END_TEST

START_TEST(a_long_run_needs_no_global_collection) {
    enum { SLOTS = 8 * MIB / CHURN_BYTES };
    open_heap("heap_limit=20M,%s", _i ? "workers=2" : "deterministic=on");
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 400 * MIB);
    ck_assert_uint_eq(heap_stats().global_count, 0);
    ck_assert_uint_gt(heap_stats().completed_mark_count, 1);
}
END_TEST

static void count_held_regions(const vlhgc_cycle *cycle, void *count) {
    for (size_t r = 0; r < cycle->region_count; r++)
        *(size_t *)count += cycle->regions[r].kind == VLHGC_REGION_SMALL;
}

/* The first half of the lists keeps one in 64, and the second loses one in four. */
START_TEST(sparse_regions_are_emptied_and_dense_ones_are_left) {
    enum { REGIONS = 128, LISTS = REGIONS * 64, LENGTH = 32 };
    open_heap("heap_limit=14M,region_size=64K,eden_size=64K,deterministic=on,in_place=off");
    struct node **table = new_array(LISTS);
    VLHGC_ROOTS(m, &table);
    for (size_t i = 0; i < LISTS; i++)
        vlhgc_store(m, &table[i], new_list(LENGTH));
    vlhgc_collect(m, VLHGC_GLOBAL);
    for (size_t i = 0; i < LISTS; i++)
        if (i < LISTS / 2 ? i % 64 != 0 : i % 4 == 0)
            vlhgc_store(m, &table[i], NULL);
    uint64_t chosen = seen.reasons[VLHGC_DEFRAGMENT];
    finish_mark();
    make_garbage(MIB);
    size_t held = 0;
    vlhgc_last_cycle(m, count_held_regions, &held);
    ck_assert_uint_eq(seen.mark.defragment_target_count, 0);
    ck_assert_double_eq_tol(seen.reasons[VLHGC_DEFRAGMENT] - chosen, 0.5 * REGIONS, 0.1 * REGIONS);
    ck_assert_double_eq_tol(held, 0.5 * REGIONS, 0.1 * REGIONS);
    for (size_t i = 1; i < LISTS; i++)
        check_list(table[i], (i < LISTS / 2 ? i % 64 == 0 : i % 4 != 0) ? LENGTH : 0);
}
END_TEST

START_TEST(dead_large_objects_need_no_global_collection) {
    static void *recent[8];
    open_heap("heap_limit=32M,deterministic=on");
    vlhgc_root_slots(heap, "recent", recent, TEST_COUNT(recent));
    for (int i = 0; i < 300; i++)
        expect((recent[i % TEST_COUNT(recent)] = vlhgc_new_bytes(m, MIB)));
    ck_assert_uint_eq(heap_stats().global_count, 0);
}
END_TEST

START_TEST(idle_time_finds_old_garbage) {
    open_heap("heap_limit=32M,workers=%d", 1 + _i);
    struct node *list = new_list(8 * MIB / NODE_BYTES), *kept = NULL;
    VLHGC_ROOTS(m, &list, &kept);
    kept = new_list(1000);
    vlhgc_collect(m, VLHGC_GLOBAL);
    list = NULL;
    make_garbage(MIB);
    for (int calls = 0; vlhgc_idle(m, 2000); calls++)
        expect(calls < 100000);
    ck_assert_uint_gt(seen.causes[VLHGC_CAUSE_IDLE], 0);
    ck_assert_uint_lt(heap_stats().used_bytes, MIB);
    uint64_t cycles = seen.cycles;
    ck_assert(!vlhgc_idle(m, 2000));
    ck_assert_uint_eq(seen.cycles, cycles);
    check_list(kept, 1000);
}
END_TEST

START_TEST(stress_goes_through_every_kind_of_cycle) {
    open_heap("heap_limit=4M,stress=3");
    check_list(new_list(300), 300);
    vlhgc_global_stats stats = heap_stats();
    ck_assert_uint_eq(stats.partial_count, 100);
    ck_assert(stats.partial_count && stats.mark_increment_count && stats.global_count);
    ck_assert_uint_eq(seen.causes[VLHGC_CAUSE_STRESS], stats.gc_count);
}
END_TEST

/* The model's heaps are too small to keep several workers busy for long. */
START_TEST(workers_share_a_tangled_graph) {
    enum { NODES = 100000 };
    static uint32_t others[NODES];
    open_heap("heap_limit=32M,region_size=16K,eden_size=8M,workers=4,in_place=%d,copy_limit=%s",
              _i == 1, _i == 2 ? "1M" : "auto");
    vlhgc_set_policy(heap, choose_everything, NULL);
    uint64_t random = test_seed();
    struct node **all = new_array(NODES);
    VLHGC_ROOTS(m, &all);
    for (int round = 0; round < 6; round++) {
        for (size_t i = 0; i < NODES; i++)
            if (!round || test_random(&random) % 2)
                vlhgc_store(m, &all[i], new_node(i));
        for (size_t i = 0; i < NODES; i++) {
            others[i] = test_random(&random) % (i % 2 ? NODES : 64);
            vlhgc_store(m, &all[i]->other, all[others[i]]);
        }
        vlhgc_collect(m, round % (VLHGC_GLOBAL + 1));
        for (size_t i = 0; i < NODES; i++)
            expect(all[i]->id == i && all[i]->other == all[others[i]]);
        vlhgc_verify(m);
    }
    ck_assert_uint_eq(heap_stats().used_bytes, NODES * (NODE_BYTES + sizeof(void *)) + 8);
}
END_TEST

static size_t slid_regions;

static void count_slid(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    slid_regions = 0;
    for (size_t i = 0; i < cycle->collection_set_count; i++)
        slid_regions += cycle->collection_set[i].outcome == VLHGC_COMPACTED;
}

static size_t slid_in_global_collection(void) {
    seen.also = count_slid;
    vlhgc_collect(m, VLHGC_GLOBAL);
    return slid_regions;
}

START_TEST(a_compaction_leaves_a_packed_region_alone_until_something_dies) {
    enum { LENGTH = 100 };
    open_heap("heap_limit=4M,region_size=64K,verify=on");
    struct node *first = new_list(LENGTH), *second = NULL;
    VLHGC_ROOTS(m, &first, &second);
    second = new_list(LENGTH);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(slid_in_global_collection(), 0);
    uintptr_t before = (uintptr_t)second;
    first = NULL;
    ck_assert_uint_eq(slid_in_global_collection(), 1);
    ck_assert_uint_eq(before - (uintptr_t)second, (uintptr_t)LENGTH * NODE_BYTES);
    ck_assert_uint_eq(slid_in_global_collection(), 0);
    check_list(second, LENGTH);
}
END_TEST

void add_cycle_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "cycles");
    tcase_add_test(tests, one_abort_does_not_lead_to_the_next);
    tcase_add_test(tests, an_overflowed_region_waits_for_the_global_mark);
    tcase_add_test(tests, sparse_regions_are_emptied_and_dense_ones_are_left);
    tcase_add_loop_test(tests, idle_time_finds_old_garbage, 0, 2);
    tcase_add_test(tests, stress_goes_through_every_kind_of_cycle);
    tcase_add_loop_test(tests, workers_share_a_tangled_graph, 0, 3);
    tcase_add_test(tests, a_compaction_leaves_a_packed_region_alone_until_something_dies);

    tests = long_case(suite, "long runs");
    tcase_add_test(tests, eden_recovers_from_twenty_aborts);
    tcase_add_test(tests, start_up_data_soon_stops_being_copied);
    tcase_add_test(tests, quiet_old_data_costs_a_partial_collection_nothing);
    tcase_add_loop_test(tests, a_long_run_needs_no_global_collection, 0, 2);
    tcase_add_test(tests, dead_large_objects_need_no_global_collection);
}
