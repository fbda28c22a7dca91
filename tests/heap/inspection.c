/* The walk, the census, and paths from the roots. */
#include "tests/heap/fixture.h"

#include <stdio.h>

static char account[1000];

#define ADD_TO_ACCOUNT(...) \
    snprintf(account + strlen(account), sizeof account - strlen(account), __VA_ARGS__)

START_TEST(types_and_sizes_have_names) {
    open_heap("heap_limit=1M");
    ck_assert_str_eq(vlhgc_type_name(heap, vlhgc_type_id(node_type)), "struct node");
    ck_assert_str_eq(vlhgc_type_name(heap, VLHGC_EPHEMERON_TYPE_ID), "ephemeron");
    ck_assert_ptr_null(vlhgc_type_name(heap, VLHGC_FIRST_TYPE_ID - 1));
    ck_assert_ptr_null(vlhgc_type_name(heap, VLHGC_FIRST_TYPE_ID + 1));
    ck_assert_ptr_null(vlhgc_type_name(heap, UINT32_MAX));
    ck_assert_uint_eq(vlhgc_object_bytes(new_node(1)), NODE_BYTES);
    ck_assert_uint_eq(vlhgc_object_bytes(vlhgc_new_bytes(m, 9)), 24);
    ck_assert_str_eq(vlhgc_kind_name(VLHGC_MARK_INCREMENT), "mark_increment");
    ck_assert_str_eq(vlhgc_reason_name(VLHGC_WHOLE_HEAP), "global");
    ck_assert_ptr_null(vlhgc_kind_name(VLHGC_GLOBAL + 1));
    ck_assert_ptr_null(vlhgc_reason_name(VLHGC_WHOLE_HEAP + 1));
}
END_TEST

static bool count_down(void *address, void *left) {
    (void)address;
    return --*(int *)left > 0;
}

START_TEST(the_walk_covers_old_young_and_large_objects) {
    open_heap("heap_limit=4M,region_size=4K,eden_size=1M");
    struct node *old = new_list(300);
    VLHGC_ROOTS(m, &old);
    new_list(50);
    collect_by(BY_ABORTING);
    new_list(200);
    vlhgc_new_bytes(m, 10 * KIB);
    int left = 1000;
    vlhgc_walk(m, count_down, &left);
    ck_assert_int_eq(1000 - left, 300 + 200 + 1);
    for (int wanted = 1; wanted <= 501; wanted += 50) {
        left = wanted;
        vlhgc_walk(m, count_down, &left);
        ck_assert_int_eq(left, 0);
    }
    ck_assert_uint_eq(seen.cycles, 1);
}
END_TEST

static void note_type(unsigned id, const char *name, size_t objects, size_t bytes, void *data) {
    (void)data;
    ADD_TO_ACCOUNT("%u %s: %zu, %zu; ", id, name, objects, bytes);
}

START_TEST(the_census_lists_most_bytes_first) {
    open_heap("heap_limit=4M");
    ck_assert(vlhgc_census(m, note_type, NULL));
    ck_assert_str_eq(account, "");
    new_list(10);
    vlhgc_new_bytes(m, 8);
    vlhgc_new(m, vlhgc_type_new(heap, "big", 992, VLHGC_NO_TAIL, NULL, 0));
    ck_assert(vlhgc_census(m, note_type, NULL));
    ck_assert_str_eq(account, "17 big: 1, 1000; 16 struct node: 10, 320; 0 slots: 1, 16; ");
}
END_TEST

/* ---- Paths ---- */

static void note_step(const char *name, void *holder, void *slot, void *address, void *last) {
    expect(holder == *(void **)last && (!slot || *(void **)slot == address));
    *(void **)last = address;
    ADD_TO_ACCOUNT("%s%s", holder ? " > " : "", name);
}

static ptrdiff_t path_to(void *object) {
    void *last = NULL;
    account[0] = '\0';
    ptrdiff_t steps = vlhgc_why_alive(m, object, note_step, &last);
    expect(last == (steps ? object : NULL));
    return steps;
}

START_TEST(the_shortest_path_is_given) {
    static struct node *global;
    open_heap("heap_limit=4M");
    vlhgc_root_slots(heap, "global", &global, 1);
    global = new_list(10);
    if (_i)
        vlhgc_collect(m, VLHGC_GLOBAL);
    struct node *last = global;
    while (last->next)
        last = last->next;
    vlhgc_store(m, &last->next, global);
    ck_assert_int_eq(path_to(last), 10);
    vlhgc_store(m, &global->next->other, last);
    ck_assert_int_eq(path_to(last), 3);
    ck_assert_str_eq(account, "global > struct node > struct node");
    ck_assert_int_eq(path_to(new_node(0)), 0);
    ck_assert_int_eq(path_to(&global), 0);
    VLHGC_ROOTS(m, &last);
    ck_assert_int_eq(path_to(last), 1);
    assert_contains(account, "last");
    collect_every_way();
    vlhgc_verify(m);
}
END_TEST

static void trace_node(void *object, vlhgc_visitor *visitor) {
    vlhgc_visit(visitor, &((struct node *)object)->next);
}

START_TEST(a_path_may_start_at_a_pin_and_cross_a_traced_object) {
    open_heap("heap_limit=4M");
    struct node *traced =
        vlhgc_new(m, vlhgc_type_traced(heap, "traced", sizeof(struct node), 0, trace_node));
    vlhgc_pin(m, traced);
    vlhgc_store(m, &traced->next, new_node(1));
    ck_assert_int_eq(path_to(traced->next), 2);
    assert_contains(account, "pin");
    assert_contains(account, " > traced");
}
END_TEST

START_TEST(only_soft_references_and_live_keys_lead_on) {
    static void *roots[4];
    open_heap("heap_limit=4M");
    vlhgc_root_slots(heap, "roots", roots, TEST_COUNT(roots));
    struct node *object = new_node(1), *key = new_node(2);
    roots[0] = vlhgc_reference_new(m, VLHGC_WEAK, object, NULL);
    roots[1] = vlhgc_reference_new(m, VLHGC_PHANTOM, object, NULL);
    roots[2] = vlhgc_ephemeron_new(m, key, object);
    ck_assert_int_eq(path_to(object), 0);
    ck_assert_int_eq(path_to(key), 0);
    struct node *way_to_the_key = roots[3] = new_list(3);
    vlhgc_store(m, &way_to_the_key->next->next->other, key);
    ck_assert_int_eq(path_to(object), 2);
    ck_assert_str_eq(account, "roots > ephemeron");
    roots[3] = vlhgc_reference_new(m, VLHGC_SOFT, object, NULL);
    ck_assert_int_eq(path_to(object), 2);
    ck_assert_str_eq(account, "roots > soft reference");
}
END_TEST

START_TEST(a_path_may_start_on_a_conservative_stack) {
    open_heap("heap_limit=4M,conservative=on");
    struct node *volatile local = new_node(1);
    ck_assert_int_eq(path_to(local), 1);
    assert_contains(account, "stack");
}
END_TEST

void add_inspection_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "inspection");
    tcase_add_test(tests, types_and_sizes_have_names);
    tcase_add_test(tests, the_walk_covers_old_young_and_large_objects);
    tcase_add_test(tests, the_census_lists_most_bytes_first);
    tcase_add_loop_test(tests, the_shortest_path_is_given, 0, 2);
    tcase_add_test(tests, a_path_may_start_at_a_pin_and_cross_a_traced_object);
    tcase_add_test(tests, only_soft_references_and_live_keys_lead_on);
    tcase_add_test(tests, a_path_may_start_on_a_conservative_stack);
}
