/* Identity hashes, intern tables and side tables. */
#include "tests/heap/fixture.h"

#include <stdlib.h>

static int by_value(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

START_TEST(identity_hashes_survive_moves) {
    enum { COUNT = 100000, BUCKETS = 64 };
    static uint64_t hashes[COUNT];
    open_heap("heap_limit=64M,in_place=off");
    struct node **all = new_array(COUNT);
    VLHGC_ROOTS(m, &all);
    for (size_t i = 0; i < COUNT; i++) {
        vlhgc_store(m, &all[i], new_node(i));
        hashes[i] = vlhgc_identity_hash(m, all[i]);
    }
    for (enum way way = 0; way < WAY_COUNT; way++) {
        for (size_t i = way; i < COUNT; i += 100)
            vlhgc_store(m, &all[i], NULL);
        collect_by(way);
        for (size_t i = 0; i < COUNT; i++)
            expect(!all[i] || vlhgc_identity_hash(m, all[i]) == hashes[i]);
    }
    size_t buckets[BUCKETS] = {0};
    qsort(hashes, COUNT, sizeof *hashes, by_value);
    for (size_t i = 0; i < COUNT; i++) {
        expect(hashes[i] > (i ? hashes[i - 1] : 0));
        expect(++buckets[hashes[i] % BUCKETS] < COUNT / BUCKETS * 5 / 4);
    }
}
END_TEST

START_TEST(intern_tables_are_separate_and_keep_the_first_comer) {
    static const uint64_t id = 1, other_id = 2;
    open_heap("heap_limit=4M,verify=on");
    vlhgc_intern_table *one = vlhgc_intern_table_new(heap, node_has_id);
    vlhgc_intern_table *two = vlhgc_intern_table_new(heap, node_has_id);
    struct node *first = new_node(id), *second = NULL;
    VLHGC_ROOTS(m, &first, &second);
    second = new_node(id);
    ck_assert_ptr_null(vlhgc_intern_find(m, one, 0, &id));
    ck_assert_ptr_eq(vlhgc_intern_add(m, one, 0, &id, first), first);
    ck_assert_ptr_eq(vlhgc_intern_add(m, one, 0, &id, second), first);
    ck_assert_ptr_eq(vlhgc_intern_add(m, two, 0, &id, second), second);
    ck_assert_ptr_null(vlhgc_intern_find(m, one, 0, &other_id));
    vlhgc_intern_table_free(heap, one);
    first = NULL;
    collect_every_way();
    ck_assert_ptr_eq(vlhgc_intern_find(m, two, 0, &id), second);
}
END_TEST

/* With one hash for many, their entries run on past the end of an array. */
START_TEST(an_intern_table_loses_nothing_while_it_grows_and_shrinks) {
    const uint64_t count = _i ? 2000 : 450000, hashes = _i ? (uint64_t)_i : count;
    open_heap("heap_limit=64M");
    vlhgc_intern_table *table = vlhgc_intern_table_new(heap, node_has_id);
    struct node **all = new_array(count);
    VLHGC_ROOTS(m, &all);
    for (uint64_t id = 0; id < count; id++) {
        vlhgc_store(m, &all[id], new_node(id));
        expect(vlhgc_intern_add(m, table, id % hashes, &id, all[id]) == all[id]);
        uint64_t earlier = id / 2;
        expect(vlhgc_intern_find(m, table, earlier % hashes, &earlier) == all[earlier]);
        if (id % (count / 7) == 0)
            vlhgc_collect(m, VLHGC_PARTIAL);
    }
    for (uint64_t id = 0; id < count; id++)
        if (id % 100)
            vlhgc_store(m, &all[id], NULL);
    finish_mark();
    finish_mark();
    for (int round = 0; round < 8; round++) {
        vlhgc_collect(m, round < 7 ? VLHGC_PARTIAL : VLHGC_GLOBAL);
        for (uint64_t id = 0; id < count; id += 50)
            expect(vlhgc_intern_find(m, table, id % hashes, &id) == all[id]);
    }
}
END_TEST

/* Members share their hashes in twos, or in dozens, so they die in buckets that have room and in
 * those that others have had to pass. */
START_TEST(the_death_of_a_member_hides_no_other) {
    enum { LIVING = 3000, GENERATIONS = 40 };
    const uint64_t sharing = _i ? 36 : 2;
    open_heap("heap_limit=16M,workers=2");
    vlhgc_intern_table *table = vlhgc_intern_table_new(heap, node_has_id);
    struct node **all = new_array(LIVING);
    VLHGC_ROOTS(m, &all);
    for (uint64_t id = 0; id < (uint64_t)GENERATIONS * LIVING; id++) {
        struct node *node = new_node(id);
        expect(vlhgc_intern_add(m, table, id / sharing, &id, node) == node);
        vlhgc_store(m, &all[mix_bits(id) % LIVING], node);
        if (id % LIVING)
            continue;
        collect_by(id / LIVING % WAY_COUNT);
        for (size_t i = 0; i < LIVING; i++)
            expect(!all[i] ||
                   vlhgc_intern_find(m, table, all[i]->id / sharing, &all[i]->id) == all[i]);
    }
}
END_TEST

static bool is_anything(const void *address, const void *wanted) {
    (void)address, (void)wanted;
    return true;
}

/* Among so many, some pairs agree in any 32 bits that a table might go by. The two halves of the
 * members have hashes of 32 bits or of 64, in every combination. */
START_TEST(an_intern_table_tells_all_hashes_apart) {
    enum { COUNT = 400000 };
    open_heap("heap_limit=64M");
    vlhgc_intern_table *table = vlhgc_intern_table_new(heap, is_anything);
    struct node **all = new_array(COUNT);
    VLHGC_ROOTS(m, &all);
    for (uint64_t id = 0; id < COUNT; id++) {
        bool wide = _i >> (2 * id / COUNT) & 1;
        uint64_t hash = wide ? mix_bits(id) : (uint32_t)(id * 2654435761U);
        vlhgc_store(m, &all[id], new_node(id));
        expect(vlhgc_intern_add(m, table, hash, NULL, all[id]) == all[id]);
        expect(vlhgc_intern_find(m, table, hash, NULL) == all[id]);
        expect(id >= COUNT / 2 || !vlhgc_intern_find(m, table, mix_bits(~id), NULL));
    }
}
END_TEST

static void count_release(void *count) {
    ++*(int *)count;
}

START_TEST(side_data_is_released_once) {
    open_heap("heap_limit=4M,verify=on");
    vlhgc_side_table *table = vlhgc_side_table_new(heap, count_release);
    vlhgc_side_table *silent = vlhgc_side_table_new(heap, NULL);
    int replaced = 0, live = 0, dead = 0, due = 0;
    struct node *node = new_node(1);
    VLHGC_ROOTS(m, &node);
    ck_assert(vlhgc_side_table_set(m, table, node, &replaced));
    ck_assert(vlhgc_side_table_set(m, table, node, &live));
    ck_assert(vlhgc_side_table_set(m, silent, node, &replaced));
    ck_assert(vlhgc_side_table_set(m, table, new_node(2), &dead));
    ck_assert(vlhgc_side_table_set(m, silent, new_node(3), &dead));
    collect_every_way();
    ck_assert_int_eq(dead, 0);
    ck_assert_uint_eq(vlhgc_run_finalizers(m), 1);
    ck_assert_ptr_eq(vlhgc_side_table_get(m, table, node), &live);

    ck_assert(vlhgc_side_table_set(m, table, new_node(4), &due));
    vlhgc_collect(m, VLHGC_GLOBAL);
    vlhgc_side_table_free(heap, table);
    ck_assert(replaced == 0 && live == 1 && dead == 1 && due == 1);
    collect_every_way();
    ck_assert_uint_eq(vlhgc_run_finalizers(m), 0);
    ck_assert_ptr_eq(vlhgc_side_table_get(m, silent, node), &replaced);
}
END_TEST

static bool count_to_three(void *address, void *count) {
    (void)address;
    return ++*(int *)count < 3;
}

START_TEST(listing_tracked_objects_can_stop_early) {
    open_heap("heap_limit=4M");
    for (struct node *node = new_list(10); node; node = node->next)
        ck_assert(vlhgc_track(m, node));
    int count = 0;
    vlhgc_each_tracked(m, count_to_three, &count);
    ck_assert_int_eq(count, 3);
}
END_TEST

START_TEST(what_is_outside_the_heap_has_no_notes) {
    static struct node outside;
    open_heap("heap_limit=4M,verify=on");
    void *weak = vlhgc_reference_new(m, VLHGC_WEAK, &outside, NULL);
    VLHGC_ROOTS(m, &weak);
    vlhgc_pin(m, &outside);
    vlhgc_track(m, &outside);
    vlhgc_touch(m, &outside);
    vlhgc_set_outside_bytes(m, &outside, MIB);
    uint64_t hash = vlhgc_identity_hash(m, &outside);
    collect_every_way();
    ck_assert_ptr_eq(vlhgc_reference_get(m, weak), &outside);
    ck_assert_uint_eq(vlhgc_identity_hash(m, &outside), hash);
    ck_assert_uint_eq(vlhgc_region_of(heap, &outside), SIZE_MAX);
}
END_TEST

void add_table_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "tables");
    tcase_add_test(tests, identity_hashes_survive_moves);
    tcase_add_test(tests, intern_tables_are_separate_and_keep_the_first_comer);
    tcase_add_loop_test(tests, an_intern_table_loses_nothing_while_it_grows_and_shrinks, 0, 6);
    tcase_add_loop_test(tests, the_death_of_a_member_hides_no_other, 0, 2);
    tcase_add_loop_test(tests, an_intern_table_tells_all_hashes_apart, 0, 4);
    tcase_add_test(tests, side_data_is_released_once);
    tcase_add_test(tests, listing_tracked_objects_can_stop_early);
    tcase_add_test(tests, what_is_outside_the_heap_has_no_notes);
}
