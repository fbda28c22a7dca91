/* What makes a collection come sooner or later. With `deterministic=on` the cost model stands in
 * for the clock, so all is judged by counts. */
#include "tests/heap/fixture.h"

#include <stdlib.h>

enum { CARD_SLOTS = (1 << VLHGC_CARD_SHIFT_) / sizeof(void *) };

/* A quarter of what this program allocates survives, so it wants as large an eden as it can get. */
static uint64_t eden_for_target(const char *target) {
    enum { SLOTS = 8 * MIB / CHURN_BYTES };
    close_heap();
    open_heap("heap_limit=256M,region_size=64K,deterministic=on,pause_target=%s", target);
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 48 * MIB);
    return heap_stats().eden_bytes;
}

START_TEST(eden_follows_the_pause_target) {
    uint64_t small = eden_for_target("500us"), large = eden_for_target("2ms");
    ck_assert_uint_ge(large, 2 * small);
    ck_assert_uint_le(large, 8 * small);
    ck_assert_uint_le(heap_stats().avg_pgc_time_us, 2000);
    ck_assert_uint_ge(heap_stats().avg_pgc_time_us, 2000 / 4);
}
END_TEST

static uint64_t most_dirty_cards;

static void watch_dirty_cards(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    most_dirty_cards = max_of(most_dirty_cards, cycle->copy_forward->dirty_cards);
}

/* It dirties a card with each node, and all its nodes together are a fraction of eden. */
START_TEST(many_dirty_cards_cause_a_collection) {
    enum { CARDS = 100000 };
    open_heap("heap_limit=128M,region_size=16K,eden_size=16M,deterministic=on,pause_target=500us");
    struct node **table = new_array(CARDS * CARD_SLOTS);
    VLHGC_ROOTS(m, &table);
    vlhgc_collect(m, VLHGC_GLOBAL);
    seen.also = watch_dirty_cards;
    for (size_t card = 0; card < CARDS; card++)
        vlhgc_store(m, &table[card * CARD_SLOTS], new_node(card));
    ck_assert_uint_eq(seen.causes[VLHGC_CAUSE_EDEN_FULL], 0);
    ck_assert_uint_gt(seen.causes[VLHGC_CAUSE_DIRTY_CARDS], 1);
    ck_assert_uint_lt(seen.causes[VLHGC_CAUSE_DIRTY_CARDS], CARDS / 1000);
    ck_assert_uint_lt(most_dirty_cards, CARDS / 3);
    for (size_t card = 0; card < CARDS; card++)
        expect(table[card * CARD_SLOTS]->id == card);
}
END_TEST

static uint64_t allocated_at_last_cycle, increments_between_partials;

static void count_lone_increments(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    increments_between_partials += cycle->kind == VLHGC_MARK_INCREMENT &&
                                   cycle->global->allocated_bytes > allocated_at_last_cycle;
    allocated_at_last_cycle = cycle->global->allocated_bytes;
}

/* The slack after each of so few partial collections is far too little for the mark. */
START_TEST(allocation_pays_for_a_mark_between_partial_collections) {
    open_heap("heap_limit=64M,region_size=16K,eden_size=4M,deterministic=on,pause_target=100us");
    struct node *list = new_list(8 * MIB / NODE_BYTES);
    VLHGC_ROOTS(m, &list);
    vlhgc_collect(m, VLHGC_GLOBAL);
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    uint64_t marks = heap_stats().completed_mark_count;
    seen.also = count_lone_increments;
    make_garbage(48 * MIB);
    ck_assert_uint_gt(increments_between_partials, 10);
    ck_assert_uint_gt(heap_stats().completed_mark_count, marks);
}
END_TEST

static uint64_t partials_beside_roots(size_t count) {
    close_heap();
    open_heap("heap_limit=256M,deterministic=on,pause_target=2ms");
    void **slots = calloc(count, sizeof *slots);
    expect(slots && vlhgc_root_slots(heap, "many", slots, count));
    make_garbage(128 * MIB);
    uint64_t partials = heap_stats().partial_count;
    close_heap();
    free(slots);
    return partials;
}

/* The many roots alone take longer than the target. */
START_TEST(many_roots_make_eden_larger) {
    uint64_t with_few = partials_beside_roots(1);
    ck_assert_uint_le(partials_beside_roots(2000000), with_few / 3);
}
END_TEST

static uint64_t partials_for_buffers(bool outside) {
    enum { BUFFERS = 4096, BUFFER_BYTES = 64 * KIB };
    close_heap();
    open_heap("heap_limit=128M,region_size=1M,eden_size=32M,deterministic=on");
    for (size_t i = 0; i < BUFFERS; i++)
        expect(outside ? vlhgc_set_outside_bytes(m, new_node(i), BUFFER_BYTES)
                       : vlhgc_new_bytes(m, BUFFER_BYTES - sizeof(void *)) != NULL);
    return heap_stats().partial_count;
}

START_TEST(outside_bytes_count_as_allocation) {
    uint64_t inside = partials_for_buffers(false), outside = partials_for_buffers(true);
    ck_assert_uint_gt(inside, 4);
    ck_assert_uint_ge(outside, inside - 1);
    ck_assert_uint_le(outside, inside + 1);
    ck_assert_uint_eq(seen.causes[VLHGC_CAUSE_OUTSIDE_MEMORY], seen.cycles);
}
END_TEST

static void trace_node(void *object, vlhgc_visitor *visitor) {
    vlhgc_visit_range(visitor, object, 2);
}

/* Trace callbacks run only in pauses, so the increments must do the whole mark. */
START_TEST(traced_objects_need_no_global_collection) {
    enum { SLOTS = 8 * MIB / CHURN_BYTES };
    open_heap("heap_limit=20M,pause_target=1ms,%s", _i ? "workers=2" : "deterministic=on");
    node_type = vlhgc_type_traced(heap, "node", sizeof(struct node), 0, trace_node);
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 160 * MIB);
    ck_assert_uint_gt(heap_stats().completed_mark_count, 1);
    ck_assert_uint_eq(heap_stats().global_count, 0);
    ck_assert_uint_eq(seen.causes[VLHGC_CAUSE_HEAP_FULL], 0);
}
END_TEST

void add_steering_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "steering");
    tcase_add_test(tests, eden_follows_the_pause_target);
    tcase_add_test(tests, many_dirty_cards_cause_a_collection);
    tcase_add_test(tests, allocation_pays_for_a_mark_between_partial_collections);
    tcase_add_test(tests, many_roots_make_eden_larger);
    tcase_add_test(tests, outside_bytes_count_as_allocation);
    tcase_add_loop_test(long_case(suite, "traced"), traced_objects_need_no_global_collection, 0, 2);
}
