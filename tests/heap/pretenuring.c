/* Programs whose objects survive eden, judged by counts. */
#include "tests/heap/fixture.h"

#include <vlhgc/runtime.h>

#include "gc/cycle/collector.h"

enum { SLOTS = 1024, LENGTH = 32, LIVE_BYTES = SLOTS * LENGTH * NODE_BYTES };

static struct node **table;
static uint64_t draws, copied_bytes;

static void count_copies(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    copied_bytes += cycle->copy_forward->copy_bytes;
}

static void open_table(const char *options) {
    open_heap("heap_limit=3M,region_size=16K,eden_size=64K,%s", options);
    ck_assert_ptr_nonnull(vlhgc_root_slots(heap, "table", (void *)&table, 1));
    table = new_array(SLOTS);
    seen.also = count_copies;
}

/* Each list replaces a random one. */
static void replace_lists(size_t bytes) {
    for (size_t done = 0; done < bytes; done += LENGTH * NODE_BYTES) {
        struct node *list = new_list(LENGTH);
        vlhgc_store(m, &table[mix_bits(++draws) % SLOTS], list);
    }
}

static void check_table(void) {
    for (size_t i = 0; i < SLOTS; i++)
        check_list(table[i], LENGTH);
}

static uint64_t pretenured_bytes(void) {
    return heap_stats().pretenured_bytes;
}

START_TEST(a_helper_marks_beside_pretenuring) {
    open_table("workers=2");
    while (pretenured_bytes() < 16 * LIVE_BYTES)
        replace_lists(LIVE_BYTES);
    check_table();
}
END_TEST

START_TEST(what_survives_is_neither_traced_nor_copied) {
    open_table("deterministic=on");
    replace_lists(16 * LIVE_BYTES);
    uint64_t before = pretenured_bytes();
    copied_bytes = 0;
    replace_lists(16 * LIVE_BYTES);
    ck_assert_uint_gt(pretenured_bytes() - before, 12 * LIVE_BYTES);
    ck_assert_uint_lt(copied_bytes, 2 * LIVE_BYTES);
    ck_assert_uint_eq(heap_stats().global_count, 0);
    check_table();
}
END_TEST

START_TEST(the_option_keeps_everything_in_eden) {
    open_table("deterministic=on,pretenure=off");
    replace_lists(16 * LIVE_BYTES);
    ck_assert_uint_eq(pretenured_bytes(), 0);
    ck_assert_uint_gt(copied_bytes, 2 * LIVE_BYTES);
}
END_TEST

START_TEST(eden_comes_back_when_objects_die_young) {
    open_table("deterministic=on");
    replace_lists(16 * LIVE_BYTES);
    uint64_t before = pretenured_bytes();
    ck_assert_uint_gt(before, 0);
    make_garbage(32 * LIVE_BYTES);
    ck_assert_uint_lt(pretenured_bytes() - before, 3 * LIVE_BYTES);
    check_table();
}
END_TEST

START_TEST(what_dies_together_is_not_pretenured) {
    open_table("deterministic=on");
    for (size_t i = 0; i < 16 * SLOTS; i++) {
        struct node *list = new_list(LENGTH);
        vlhgc_store(m, &table[i % SLOTS], list);
    }
    ck_assert_uint_eq(pretenured_bytes(), 0);
}
END_TEST

START_TEST(what_leaves_short_holes_is_not_pretenured) {
    enum { SINGLES = SLOTS * LENGTH };
    open_table("deterministic=on");
    table = new_array(SINGLES);
    for (size_t i = 0; i < (size_t)16 * SINGLES; i++) {
        struct node *node = new_node(i);
        vlhgc_store(m, &table[mix_bits(i) % SINGLES], node);
    }
    ck_assert(heap->collector->steering.outlook.history.tenures[0].scattered);
    ck_assert_uint_lt(pretenured_bytes(), heap_stats().allocated_bytes / 8);
}
END_TEST

static bool is_lent(const void *object) {
    return (flags_at(&heap->space.geometry, object) & (OLD | MIXED)) == (OLD | MIXED);
}

/* A new node in a lent hole, whose `next` was assigned without the barrier. */
static struct node *pretenured_node(struct node **next) {
    for (int attempt = 0; attempt < 10000; attempt++) {
        struct node *node = new_node(1);
        node->next = *next;
        if (is_lent(node))
            return node;
        replace_lists(1);
    }
    ck_abort_msg("nothing was pretenured");
}

/* The second context has no streak, so its objects go to eden. */
START_TEST(a_pretenured_object_keeps_one_in_eden) {
    open_table("deterministic=on");
    replace_lists(16 * LIVE_BYTES);
    struct node *young = NULL, *old = pretenured_node(&young);
    VLHGC_ROOTS(m, &young, &old);
    vlhgc_use_context(m, 1);
    young = new_list(3);
    vlhgc_use_context(m, 0);
    ck_assert(!is_lent(young));
    old = pretenured_node(&young);
    young = NULL;
    collect_every_way();
    check_list(old->next, 3);
}
END_TEST

/* The mark has been through the region's notes by the time that the object is made. */
START_TEST(a_pin_keeps_an_object_that_is_pretenured_during_a_mark) {
    open_table("deterministic=on,mark_step=4K");
    replace_lists(12 * LIVE_BYTES);
    finish_mark();
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    struct node *node = pretenured_node(&(struct node *){NULL});
    ck_assert(is_marking(&heap->mark) && vlhgc_pin(m, node));
    finish_mark();
    ck_assert(bit_test(heap->space.live, bit_of(&heap->space.geometry, (word *)node)));
}
END_TEST

START_TEST(wide_objects_among_small_ones_are_kept_whole) {
    enum { MOST_WORDS = 2400 };
    open_heap("heap_limit=32M,region_size=64K,eden_size=64K,deterministic=on");
    uint64_t **buffers = (uint64_t **)new_array(2 * SLOTS);
    VLHGC_ROOTS(m, &buffers);
    for (uint64_t i = 0; i < 64 * SLOTS; i++) {
        size_t slot = mix_bits(i) % (2 * SLOTS),
               words = 2 + mix_bits(~i) % (i % 2 ? MOST_WORDS : 8);
        const uint64_t *old = buffers[slot];
        expect(!old || old[old[0] - 1] == slot);
        uint64_t *buffer = vlhgc_new_slots(m, 0, words);
        expect(buffer && !buffer[0] && !buffer[words - 1]);
        buffer[0] = words;
        buffer[words - 1] = slot;
        vlhgc_store(m, &buffers[slot], buffer);
    }
    ck_assert_uint_gt(pretenured_bytes(), heap_stats().allocated_bytes / 2);
    ck_assert_uint_eq(heap_stats().global_count, 0);
}
END_TEST

/* Fills the table, and goes on until the next object is pretenured. */
static void start_pretenuring(void) {
    replace_lists(16 * LIVE_BYTES);
    pretenured_node(&(struct node *){NULL});
}

static void expect_nursery_to_have_lists(const vlhgc_cycle *cycle, void *data) {
    (void)cycle, (void)data;
    EACH_REGION (&heap->space, r) {
        const struct region *region = region_at(&heap->space, r);
        expect(age_of(&heap->options, region->group) > heap->options.nursery_age ||
               region->list_state == VLHGC_LIST_ACCURATE);
    }
}

/* A region without a card list cannot be collected, but the nursery is in every collection. */
START_TEST(the_nursery_is_not_lent) {
    open_table("deterministic=on,nursery_age=2");
    seen.also = expect_nursery_to_have_lists;
    start_pretenuring();
    check_table();
}
END_TEST

/* Too little is allocated for idle time to start a mark, whose pauses would close the loan. */
START_TEST(idle_time_takes_back_what_is_lent) {
    open_table("deterministic=on");
    start_pretenuring();
    vlhgc_collect(m, VLHGC_GLOBAL); /* leaves no holes, so free regions will be lent */
    while (vlhgc_idle(m, 1000))
        continue;
    uint64_t committed = committed_bytes(&heap->space);
    ck_assert(is_lent(new_node(1)));
    while (vlhgc_idle(m, 1000))
        continue;
    ck_assert_uint_le(committed_bytes(&heap->space), committed + heap->space.region_bytes);
}
END_TEST

/* Pretenuring keeps few regions free, as it counts on the holes. */
START_TEST(a_section_is_lent_all_the_holes) {
    open_table("deterministic=on");
    start_pretenuring();
    finish_mark();
    uint64_t room_bytes = heap->options.heap_limit - heap->space.used_bytes, bytes = 0;
    vlhgc_no_collect_begin(m);
    while (vlhgc_new(m, node_type))
        bytes += NODE_BYTES;
    vlhgc_no_collect_end(m);
    ck_assert_uint_gt(bytes, room_bytes / 4 * 3);
    collect_every_way();
    check_table();
}
END_TEST

void add_pretenuring_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "pretenuring");
    tcase_add_test(tests, what_survives_is_neither_traced_nor_copied);
    tcase_add_test(tests, a_helper_marks_beside_pretenuring);
    tcase_add_test(tests, the_option_keeps_everything_in_eden);
    tcase_add_test(tests, eden_comes_back_when_objects_die_young);
    tcase_add_test(tests, what_dies_together_is_not_pretenured);
    tcase_add_test(tests, what_leaves_short_holes_is_not_pretenured);
    tcase_add_test(tests, a_pretenured_object_keeps_one_in_eden);
    tcase_add_test(tests, a_pin_keeps_an_object_that_is_pretenured_during_a_mark);
    tcase_add_test(tests, wide_objects_among_small_ones_are_kept_whole);
    tcase_add_test(tests, the_nursery_is_not_lent);
    tcase_add_test(tests, idle_time_takes_back_what_is_lent);
    tcase_add_test(tests, a_section_is_lent_all_the_holes);
}
