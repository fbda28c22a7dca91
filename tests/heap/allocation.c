/* Creating heaps, describing types, allocating, and running out of room. */
#include "tests/heap/fixture.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

struct vector {
    struct node *owner;
    struct node *items[];
};

struct text {
    uint32_t hash;
    uint16_t units[];
};

START_TEST(a_bad_option_is_named) {
    vlhgc_error error;
    ck_assert_ptr_null(vlhgc_heap_new("heap_limt=1M", &error));
    assert_contains(error.message, "heap_limit");
    ck_assert_ptr_null(vlhgc_heap_new("heap_limit=1M,region_size=1M", &error));
    assert_contains(error.message, "region_size");
    ck_assert_ptr_null(vlhgc_heap_new("workers=0", NULL));
    setenv("VLHGC_OPTIONS", "stres=1", 1);
    ck_assert_ptr_null(vlhgc_heap_new(NULL, &error));
    assert_contains(error.message, "stress");
}
END_TEST

START_TEST(the_environment_has_the_last_word) {
    setenv("VLHGC_OPTIONS", "heap_limit=2M", 1);
    open_heap("heap_limit=8M");
    ck_assert_uint_eq(heap_stats().limit_bytes, 2 * MIB);
    ck_assert_ptr_eq(vlhgc_heap_of(m), heap);
    ck_assert_str_eq(vlhgc_version(), PACKAGE_VERSION);
}
END_TEST

START_TEST(a_refused_change_changes_nothing) {
    open_heap("heap_limit=8M,in_place=off");
    vlhgc_error error;
    ck_assert(!vlhgc_configure(heap, "copy_limit=0,region_size=8K", &error));
    assert_contains(error.message, "region_size");
    ck_assert(!vlhgc_configure(heap, "copy_limit=0,nonsense=1", NULL));
    struct node *node = new_node(1);
    VLHGC_ROOTS(m, &node);
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.work.copy_objects, 1);
}
END_TEST

START_TEST(an_impossible_encoding_is_refused) {
    heap = vlhgc_heap_new("heap_limit=1M", NULL);
    ck_assert(!vlhgc_use_low_tags(heap, 0));
    ck_assert(!vlhgc_use_low_tags(heap, 0x100));
    ck_assert(!vlhgc_use_nan_boxing(heap, UINT64_C(1) << 47, 0));
    ck_assert(!vlhgc_use_nan_boxing(heap, UINT64_C(1) << 63, UINT64_C(1) << 62));
    ck_assert(vlhgc_use_low_tags(heap, 2));
    ck_assert_ptr_nonnull(vlhgc_attach(heap));
    ck_assert(!vlhgc_use_low_tags(heap, 2));
    ck_assert(!vlhgc_use_nan_boxing(heap, UINT64_C(1) << 63, 0));
}
END_TEST

START_TEST(an_impossible_type_is_invalid) {
    static const struct {
        size_t fixed_bytes, tail, offsets[2], count;
        const char *cause;
    } layouts[] = {
        {16, VLHGC_NO_TAIL, {4}, 1, "aligned"},
        {16, VLHGC_NO_TAIL, {16}, 1, "outside"},
        {12, VLHGC_NO_TAIL, {8}, 1, "outside"},
        {16, VLHGC_NO_TAIL, {8, 8}, 2, "twice"},
        {0, VLHGC_NO_TAIL, {0}, 1, "outside"},
        {16, VLHGC_NO_TAIL, {SIZE_MAX - 7}, 1, "outside"},
        {4, VLHGC_REFERENCE_TAIL, {0}, 0, "aligned"},
        {SIZE_MAX, VLHGC_NO_TAIL, {0}, 0, "GiB"},
        {8, SIZE_MAX - 1, {0}, 0, "GiB"},
    };
    open_heap("heap_limit=1M");
    new_node(1);
    for (int i = 0; i < TEST_COUNT(layouts); i++) {
        vlhgc_type type = vlhgc_type_new(heap, "bad", layouts[i].fixed_bytes, layouts[i].tail,
                                         layouts[i].offsets, layouts[i].count);
        ck_assert_msg(vlhgc_type_id(type) == 0, "layout %d was accepted", i);
        ck_assert_ptr_null(vlhgc_new(m, type));
        ck_assert_ptr_null(vlhgc_new_array(m, type, 1));
        assert_contains(vlhgc_type_error(type), layouts[i].cause);
    }
    const vlhgc_type forgotten = {0};
    ck_assert_ptr_null(vlhgc_new(m, forgotten));
    assert_contains(vlhgc_type_error(forgotten), "never assigned");
    ck_assert_ptr_null(vlhgc_new_array(m, node_type, 1));
    ck_assert_ptr_null(vlhgc_type_error(node_type));
    ck_assert_uint_eq(seen.cycles, 0);
}
END_TEST

START_TEST(type_ids_run_out_cleanly) {
    open_heap("heap_limit=1M,verify=on");
    vlhgc_type last = node_type;
    for (unsigned id = VLHGC_FIRST_TYPE_ID + 1; id <= UINT16_MAX; id++) {
        last = VLHGC_TYPE(heap, struct node, next, other);
        expect(vlhgc_type_id(last) == id);
    }
    ck_assert_uint_eq(vlhgc_type_id(VLHGC_TYPE(heap, struct node, next)), 0);
    node_type = last;
    struct node *list = new_list(100);
    VLHGC_ROOTS(m, &list);
    collect_every_way();
    check_list(list, 100);
    ck_assert_uint_eq(vlhgc_type_id_of(list), UINT16_MAX);
}
END_TEST

START_TEST(huge_sizes_fail_cleanly) {
    open_heap("heap_limit=1M");
    vlhgc_type vector = VLHGC_ARRAY_TYPE(heap, items, struct vector, owner);
    vlhgc_type text = VLHGC_BYTES_TYPE(heap, units, struct text);
    struct node *list = new_list(10); /* so that the inline path has a buffer to overrun */
    VLHGC_ROOTS(m, &list);
    for (size_t less = 0; less <= 4 * KIB; less++) {
        size_t size = SIZE_MAX - less;
        expect(!vlhgc_new_bytes(m, size));
        expect(!vlhgc_new_slots(m, size, 0) && !vlhgc_new_slots(m, 0, size));
        expect(!vlhgc_new_slots(m, less + 1, size) && !vlhgc_new_slots(m, size / 8, 1));
        expect(!vlhgc_new_array(m, vector, size) && !vlhgc_new_array(m, text, size));
        expect(!vlhgc_new_array(m, vector, size / 8) && !vlhgc_new_array(m, text, size / 2));
        expect(!vlhgc_new_array(m, vector, SIZE_MAX / 8 + 1 + less)); /* the product wraps */
        expect(!vlhgc_new_bytes(m, VLHGC_MAX_OBJECT_BYTES - 2 * KIB + less));
    }
    ck_assert_ptr_null(vlhgc_new_bytes(m, MIB));
    check_list(list, 10);
    check_list(new_list(10), 10);
}
END_TEST

START_TEST(size_zero_gives_distinct_objects) {
    enum { COUNT = 3000 };
    open_heap("heap_limit=1M,region_size=4K,verify=on");
    vlhgc_type empty = vlhgc_type_new(heap, "empty", 0, 1, NULL, 0);
    struct node **all = new_array(COUNT);
    VLHGC_ROOTS(m, &all);
    for (size_t i = 0; i < COUNT; i++)
        vlhgc_store(m, &all[i], i % 2 ? vlhgc_new_bytes(m, 0) : vlhgc_new_array(m, empty, 0));
    collect_every_way();
    for (size_t i = 0; i < COUNT; i++) {
        expect(all[i] && (i % 2 || vlhgc_length(empty, all[i]) == 0));
        for (size_t j = 0; j < i; j++)
            expect(all[i] != all[j]);
    }
}
END_TEST

START_TEST(a_fragmented_heap_takes_a_large_array) {
    enum { REGIONS = 256, REGION_BYTES = 64 * KIB };
    static void *arrays[REGIONS];
    open_heap("heap_limit=16M,region_size=64K");
    vlhgc_root_slots(heap, "arrays", arrays, REGIONS);
    size_t count = 0;
    while (count < REGIONS && (arrays[count] = vlhgc_new_bytes(m, REGION_BYTES - 8)))
        count++;
    ck_assert_uint_ge(count, REGIONS * 9 / 10);
    for (size_t i = 0; i < count; i += 2)
        arrays[i] = NULL;
    char *large = vlhgc_new_bytes(m, 4 * MIB);
    ck_assert_ptr_nonnull(large);
    ck_assert(!large[0] && !memcmp(large, large + 1, 4 * MIB - 1));
}
END_TEST

static jmp_buf out_of_memory;

static void fill_heap(struct node **list, bool jump) {
    struct node *node = NULL;
    VLHGC_ROOTS(m, &node);
    for (uint64_t id = 1;; id++) {
        uint64_t cycles = seen.cycles;
        node = vlhgc_new(m, node_type);
        expect(seen.cycles - cycles <= 6);
        if (!node)
            break;
        *node = (struct node){.next = *list, .id = id};
        *list = node;
    }
    if (jump)
        longjmp(out_of_memory, 1);
}

static void exhaust_heap(struct node **list, bool jump) {
    vlhgc_root_mark mark = vlhgc_mark_roots(m);
    if (setjmp(out_of_memory))
        vlhgc_unwind_roots(m, mark);
    else
        fill_heap(list, jump);
}

START_TEST(a_full_heap_stays_usable) {
    open_heap("heap_limit=512K");
    struct node *list = NULL;
    VLHGC_ROOTS(m, &list);
    for (int round = 0; round < 100; round++) {
        uint64_t cycles = seen.cycles;
        exhaust_heap(&list, round % 3 == 0);
        ck_assert_uint_lt(seen.cycles - cycles, 200);
        ck_assert_int_eq(seen.cycle.kind, VLHGC_GLOBAL);
        ck_assert_int_eq(seen.cycle.cause, VLHGC_CAUSE_HEAP_FULL);
        ck_assert(list);
        ck_assert_uint_ge(list->id * NODE_BYTES, 512 * KIB * 9 / 10);
        check_list(list, list->id);
        list = NULL;
    }
    make_garbage(4 * MIB);
}
END_TEST

START_TEST(contexts_never_share_a_region) {
    enum { COUNT = 2000, CONTEXTS = 3, MAX_AGE = 4 };
    open_heap("heap_limit=4M,region_size=8K,contexts=%d,max_age=%d", CONTEXTS, MAX_AGE);
    ck_assert(!vlhgc_use_context(m, CONTEXTS));
    struct node **all = new_array(COUNT);
    VLHGC_ROOTS(m, &all);
    for (size_t i = 0; i < COUNT; i++) {
        expect(vlhgc_use_context(m, i % CONTEXTS));
        vlhgc_store(m, &all[i], new_node(i));
    }
    for (enum way way = 0; way < WAY_COUNT; way++) {
        collect_by(way);
        for (size_t i = 0; i < COUNT; i++)
            expect(all[i]->id == i && region_holding(all[i]).group / (MAX_AGE + 1) == i % CONTEXTS);
    }
}
END_TEST

START_TEST(a_store_takes_its_slot_after_the_value_has_allocated) {
    open_heap("heap_limit=1M,stress=1,verify=on");
    struct node *holder = new_node(2), *outside = NULL;
    VLHGC_ROOTS(m, &holder, &outside);
    vlhgc_store(m, &holder->next, new_node(1));
    vlhgc_store(m, &outside, new_node(1));
    collect_every_way();
    check_list(holder, 2);
    check_list(outside, 1);
}
END_TEST

void add_allocation_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "allocation");
    tcase_add_test(tests, a_bad_option_is_named);
    tcase_add_test(tests, the_environment_has_the_last_word);
    tcase_add_test(tests, a_refused_change_changes_nothing);
    tcase_add_test(tests, an_impossible_encoding_is_refused);
    tcase_add_test(tests, an_impossible_type_is_invalid);
    tcase_add_test(tests, type_ids_run_out_cleanly);
    tcase_add_test(tests, huge_sizes_fail_cleanly);
    tcase_add_test(tests, size_zero_gives_distinct_objects);
    tcase_add_test(tests, a_fragmented_heap_takes_a_large_array);
    tcase_add_test(tests, a_full_heap_stays_usable);
    tcase_add_test(tests, contexts_never_share_a_region);
    tcase_add_test(tests, a_store_takes_its_slot_after_the_value_has_allocated);
}
