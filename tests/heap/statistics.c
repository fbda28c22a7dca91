/* The statistics of regions, groups and the heap: that they add up, and that each one is fed. */
#include "tests/heap/fixture.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static void check_nothing_has_happened(const vlhgc_cycle *cycle, void *calls) {
    ++*(int *)calls;
    ck_assert_uint_eq(cycle->size, sizeof *cycle);
    ck_assert_uint_eq(cycle->copy_forward->size, sizeof *cycle->copy_forward);
    ck_assert_uint_eq(cycle->remembered_set->size, sizeof *cycle->remembered_set);
    ck_assert_uint_eq(cycle->global->size, sizeof *cycle->global);
    ck_assert_uint_eq(cycle->mark->size, sizeof *cycle->mark);
    ck_assert_uint_eq(cycle->global->gc_count + cycle->collection_set_count, 0);
}

START_TEST(before_the_first_cycle_all_counts_are_zero) {
    open_heap("heap_limit=4M");
    int calls = 0;
    vlhgc_last_cycle(m, check_nothing_has_happened, &calls);
    ck_assert_int_eq(calls, 1);
}
END_TEST

START_TEST(the_sizing_data_starts_as_the_references_does) {
    open_heap("heap_limit=4M,deterministic=on");
    vlhgc_global_stats stats = heap_stats();
    ck_assert_uint_eq(stats.previous_pgc_per_gmp_count, 1);
    ck_assert_uint_eq(stats.pgc_count_since_gmp_end, 1);
    ck_assert(stats.ready_to_resize_at_global_end);
    vlhgc_collect(m, VLHGC_PARTIAL);
    stats = heap_stats();
    ck_assert_uint_eq(stats.previous_pgc_per_gmp_count, 1);
    ck_assert_uint_eq(stats.pgc_count_since_gmp_end, 2);
    ck_assert(!stats.ready_to_resize_at_global_end);
}
END_TEST

START_TEST(callers_of_other_releases_get_the_size_that_they_know) {
    open_heap("heap_limit=4M");
    vlhgc_collect(m, VLHGC_PARTIAL);
    vlhgc_global_stats older = {.increment_count = 77}, newer[2] = {[1] = {.gc_count = 77}};
    vlhgc_get_stats(heap, &older, offsetof(vlhgc_global_stats, increment_count));
    ck_assert(older.gc_count == 1 && older.increment_count == 77);
    vlhgc_get_stats(heap, newer, sizeof newer);
    ck_assert(newer[0].gc_count == 1 && newer[1].gc_count == 0);
}
END_TEST

START_TEST(cycles_and_bytes_are_counted) {
    open_heap("heap_limit=16M,eden_size=4M,deterministic=on");
    struct node *list = new_list(1000);
    VLHGC_ROOTS(m, &list);
    new_list(500);
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.cycle.used_before_bytes, 1500 * NODE_BYTES);
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    vlhgc_collect(m, VLHGC_GLOBAL);
    vlhgc_global_stats stats = heap_stats();
    ck_assert(stats.partial_count == 2 && stats.mark_increment_count == 1);
    ck_assert(stats.global_count == 1 && stats.increment_count == 3 && stats.gc_count == 4);
    ck_assert_uint_eq(stats.allocated_bytes, 1500 * NODE_BYTES);
    ck_assert_uint_eq(stats.used_bytes, 1000 * NODE_BYTES);
    ck_assert_uint_eq(seen.causes[VLHGC_CAUSE_REQUESTED], 4);
    vlhgc_on_cycle(heap, NULL, NULL);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(seen.cycles, 4);
}
END_TEST

/* ---- Groups ---- */

static vlhgc_group_stats groups[4];

static void keep_groups(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    memcpy(groups, cycle->groups, sizeof groups);
}

START_TEST(survivors_age_one_group_at_a_time) {
    enum { NODES = 1024, BYTES = NODES * NODE_BYTES, MAX_AGE = 3 };
    open_heap(
        "heap_limit=4M,region_size=4K,eden_size=128K,deterministic=on,in_place=off,max_age=%d",
        MAX_AGE);
    vlhgc_set_policy(heap, choose_everything, NULL);
    seen.also = keep_groups;
    struct node *list = new_list(NODES);
    VLHGC_ROOTS(m, &list);
    for (unsigned cycle = 0; cycle < MAX_AGE + 2; cycle++) {
        make_garbage(3 * BYTES);
        vlhgc_collect(m, VLHGC_PARTIAL);
        const vlhgc_group_stats *from = &groups[min_of(cycle, MAX_AGE)];
        ck_assert_uint_eq(from->measured_bytes_copied_from_group_during_copy_forward, BYTES);
        ck_assert_uint_eq(from->measured_live_bytes_before_collect_in_collected_set,
                          cycle ? BYTES : 4 * BYTES);
        ck_assert_uint_eq(region_holding(list).group, min_of(cycle + 1, MAX_AGE));
        ck_assert_uint_eq(region_holding(list).used_bytes, 4 * KIB);
    }
    ck_assert_double_lt(groups[0].historical_survival_rate, 0.5);
    ck_assert_double_gt(groups[MAX_AGE].historical_survival_rate, 0.9);
    ck_assert_uint_eq(groups[MAX_AGE].max_allocation_age, UINT64_MAX);
}
END_TEST

START_TEST(only_a_partial_collection_counts_the_regions_of_its_set) {
    open_heap("heap_limit=4M,region_size=4K,deterministic=on,max_age=3");
    seen.also = keep_groups;
    struct node *list = NULL;
    VLHGC_ROOTS(m, &list);
    for (vlhgc_cycle_kind kind = VLHGC_PARTIAL; kind <= VLHGC_GLOBAL; kind++) {
        list = new_list(5 * 4 * KIB / NODE_BYTES);
        vlhgc_collect(m, kind);
        ck_assert_int_eq(seen.cycle.kind, kind);
        for (int age = 0; age < TEST_COUNT(groups); age++)
            ck_assert_uint_eq(groups[age].regions_in_region_collection_set_for_pgc,
                              kind == VLHGC_PARTIAL && age == 0 ? 5 : 0);
    }
}
END_TEST

START_TEST(leaves_count_with_their_spine) {
    open_heap("heap_limit=4M,region_size=4K,deterministic=on,max_age=3");
    seen.also = keep_groups;
    void *kept = vlhgc_new_bytes(m, 3 * 4 * KIB - 8);
    VLHGC_ROOTS(m, &kept);
    vlhgc_new_bytes(m, 5 * 4 * KIB - 8);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert(seen.cycle.swept);
    ck_assert_uint_eq(groups[0].before_sweep.region_count, 8);
    ck_assert_uint_eq(groups[0].before_sweep.leaf_count, 6);
    ck_assert_uint_eq(groups[0].before_sweep.reclaimable_region_count, 8);
    ck_assert_uint_eq(groups[0].before_sweep.consumed_bytes, 8 * 4 * KIB);
    ck_assert_uint_eq(groups[0].after_sweep.consumed_bytes, 3 * 4 * KIB);
    /* The regions that were freed have left the group. */
    ck_assert_uint_eq(groups[0].after_sweep.region_count, 3);
    ck_assert_uint_eq(groups[0].after_sweep.leaf_count, 2);
    ck_assert_uint_eq(groups[0].after_sweep.reclaimable_region_count, 3);
    ck_assert_uint_eq(groups[0].after_sweep.reclaimable_leaf_count, 2);
    ck_assert_uint_eq(groups[0].after_sweep.free_bytes, 0);
    ck_assert_uint_eq(region_holding(kept).leaves, 2);
}
END_TEST

/* ---- Each field is fed ---- */

/* Every bit that some cycle has set. */
static struct {
    vlhgc_cycle cycle;
    uint64_t phase_ns[VLHGC_PHASE_COUNT];
    vlhgc_remembered_set_stats lists;
    vlhgc_global_stats global;
    vlhgc_mark_stats mark;
    vlhgc_group_stats group;
    vlhgc_region_stats region;
    vlhgc_collected member;
    vlhgc_transfer transfer;
    vlhgc_step step;
    unsigned outcomes, list_states;
} fed;

static void add_bits(void *to, size_t bytes, const void *from, size_t count) {
    for (size_t i = 0; i < bytes * count; i++)
        ((unsigned char *)to)[i % bytes] |= ((const unsigned char *)from)[i];
}

#define GATHER(field, from, count) add_bits(&fed.field, sizeof fed.field, from, count)

static void gather(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    GATHER(cycle, cycle, 1);
    GATHER(phase_ns, cycle->phase_ns, 1);
    GATHER(lists, cycle->remembered_set, 1);
    GATHER(global, cycle->global, 1);
    GATHER(mark, cycle->mark, 1);
    GATHER(group, cycle->groups, cycle->group_count);
    GATHER(region, cycle->regions, cycle->region_count);
    GATHER(member, cycle->collection_set, cycle->collection_set_count);
    GATHER(transfer, cycle->transfers, cycle->transfer_count);
    if (cycle->selection)
        GATHER(step, cycle->selection->steps, cycle->selection->step_count);
    for (size_t i = 0; i < cycle->collection_set_count; i++)
        fed.outcomes |= 1U << cycle->collection_set[i].outcome;
    for (size_t i = 0; i < cycle->region_count; i++)
        fed.list_states |= 1U << cycle->regions[i].list_state;
}

static void check_words(const char *name, const void *fields, size_t from, size_t end) {
    for (size_t offset = from; offset < end; offset += 8)
        ck_assert_msg(memcmp((const char *)fields + offset, &(uint64_t){0}, 8) != 0,
                      "nothing fed the word at offset %zu of %s", offset, name);
}

#define CHECK_FED(field) check_words(#field, &fed.field, 0, sizeof fed.field)
#define CHECK_FED_UP_TO(field, last) \
    check_words(#field, &fed.field, 0, offsetof(__typeof__(fed.field), last))

static void do_a_bit_of_everything(void) {
    enum { SLOTS = 8000 };
    struct node **table = new_array(SLOTS), *pinned = NULL;
    VLHGC_ROOTS(m, &table, &pinned);
    for (int round = 0; round < 12; round++) {
        configure(round % 4 == 1 ? "card_list_limit=4" : "card_list_limit=auto");
        /* Whether the passes would pay depends on the machine's speed. */
        configure(round % 2 ? "return_budget=auto,sample_budget=auto"
                            : "return_budget=4,sample_budget=2");
        churn(&table, SLOTS, 4 * MIB);
        pinned = vlhgc_new_bytes(m, round % 2 ? 40 * KIB : 8);
        for (size_t i = 0; i < SLOTS; i += 100)
            if (table[i])
                vlhgc_store(m, &table[i]->other, pinned);
        vlhgc_pin(m, pinned);
        vlhgc_set_outside_bytes(m, pinned, KIB);
        vlhgc_use_context(m, 1);
        churn(&table, SLOTS, KIB);
        vlhgc_use_context(m, 0);
        collect_by(round % WAY_COUNT);
        vlhgc_unpin(m, pinned);
    }
}

/* Each list replaces a random one, so all of them survive eden, and they die piecemeal. */
static void replace_lists_until_pretenured(void) {
    enum { SLOTS = 1024, LENGTH = 32 };
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    for (uint64_t draw = 1; !fed.global.pretenured_bytes; draw++) {
        struct node *list = new_list(LENGTH);
        vlhgc_store(m, &table[mix_bits(draw) % SLOTS], list);
    }
}

START_TEST(every_statistic_is_fed) {
    open_heap("heap_limit=3M,region_size=16K,eden_size=64K,deterministic=on");
    seen.also = gather;
    replace_lists_until_pretenured();
    close_heap();
    open_heap("heap_limit=8M,region_size=16K,workers=2,max_age=4,mark_step=256K");
    seen.also = gather;
    do_a_bit_of_everything();
    while (!fed.mark.concurrent_us) /* it depends on the scheduler */
        do_a_bit_of_everything();
    CHECK_FED(phase_ns);
    CHECK_FED(lists);
    CHECK_FED(global);
    CHECK_FED(mark);
    CHECK_FED(transfer);
    CHECK_FED(step);
    CHECK_FED_UP_TO(cycle, policy_faults);
    CHECK_FED_UP_TO(group, reserved_);
    CHECK_FED_UP_TO(region, reserved_);
    CHECK_FED_UP_TO(member, reserved_);
    ck_assert(fed.cycle.compacted && fed.cycle.swept && fed.member.eden && fed.member.pinned);
    ck_assert(fed.mark.started && fed.mark.finished && fed.mark.swept);
    ck_assert(fed.region.pinned && fed.region.defragment_target);
    ck_assert(fed.region.group && fed.region.leaves);
    ck_assert_uint_eq(fed.outcomes, (2U << VLHGC_COMPACTED) - 1);
    ck_assert_uint_eq(fed.list_states, (2U << VLHGC_LIST_REBUILDING) - 1);
}
END_TEST

START_TEST(options_and_logs_ignore_a_decimal_comma) {
    test_use_decimal_comma();
    open_heap("heap_limit=1.5M,pause_target=2.5ms,log=%s/log,gclog=%s/gclog", test_folder(),
              test_folder());
    ck_assert_uint_eq(heap_stats().limit_bytes, 3 * MIB / 2);
    collect_every_way();
    close_heap();
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", test_folder(), _i ? "gclog" : "log");
    char *log = test_read(path);
    const char *number = strstr(log, _i ? "\n[" : "\"pause_ms\":");
    expect(number);
    number += strcspn(number, "0123456789");
    ck_assert_int_eq(number[strspn(number, "0123456789")], '.');
    free(log);
}
END_TEST

void add_statistics_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "statistics");
    tcase_add_test(tests, before_the_first_cycle_all_counts_are_zero);
    tcase_add_test(tests, the_sizing_data_starts_as_the_references_does);
    tcase_add_test(tests, callers_of_other_releases_get_the_size_that_they_know);
    tcase_add_test(tests, cycles_and_bytes_are_counted);
    tcase_add_test(tests, survivors_age_one_group_at_a_time);
    tcase_add_test(tests, only_a_partial_collection_counts_the_regions_of_its_set);
    tcase_add_test(tests, leaves_count_with_their_spine);
    tcase_add_test(tests, every_statistic_is_fed);
    tcase_add_loop_test(tests, options_and_logs_ignore_a_decimal_comma, 0, 2);
}
