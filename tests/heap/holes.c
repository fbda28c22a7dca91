/* Allocation in the holes of old regions, in states that the model seldom comes by. */
#include "tests/heap/fixture.h"

#include "gc/alloc/holes.h"
#include "gc/heap/heap.h"

static bool counts_as_an_object(const void *address) {
    return bit_test(heap->space.live, bit_of(&heap->space.geometry, address));
}

/* The first death is too small to be swept, and the sweep after the others passes over it. */
START_TEST(reopening_a_region_brings_no_dead_object_back) {
    enum { NODES = 16 * KIB / NODE_BYTES, DEAD = 1 };
    open_heap("heap_limit=4M,region_size=16K,deterministic=on,card_lists=all,policy=nursery_only");
    struct node *nodes[NODES];
    for (size_t i = 0; i < NODES; i++)
        expect(vlhgc_pin(m, nodes[i] = new_node(i)));
    collect_every_way();
    vlhgc_unpin(m, nodes[DEAD]);
    finish_mark();
    for (size_t i = DEAD + 2; i < NODES; i++)
        vlhgc_unpin(m, nodes[i]);
    finish_mark();

    ck_assert_uint_eq(vlhgc_region_of(heap, new_node(NODES)), vlhgc_region_of(heap, nodes[0]));
    vlhgc_verify(m); /* has to find the region's new objects */
    ck_assert(!counts_as_an_object(nodes[DEAD]) || nodes[DEAD]->id == NODES);
}
END_TEST

static size_t chosen_region = SIZE_MAX;

static void choose_one(const vlhgc_snapshot *snapshot, vlhgc_selection *selection, void *data) {
    (void)data;
    if (chosen_region < snapshot->region_count && vlhgc_eligible(snapshot, chosen_region))
        vlhgc_choose(selection, chosen_region, VLHGC_NURSERY);
}

/* A region that is filled during a mark is all black, until it is lent for want of other room. */
START_TEST(a_grey_object_in_a_lent_hole_may_move) {
    enum { LENGTH = 20000, CONTEXT = 1 };
    open_heap(
        "heap_limit=8M,region_size=16K,deterministic=on,card_lists=all,mark_step=1K,verify=on");
    vlhgc_set_policy(heap, choose_one, NULL);
    struct node *list = new_list(LENGTH), *holder = NULL;
    VLHGC_ROOTS(m, &list, &holder);
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    vlhgc_use_context(m, CONTEXT);
    holder = new_node(2);
    vlhgc_collect(m, VLHGC_PARTIAL);

    size_t region = vlhgc_region_of(heap, holder);
    heap->eden.tried[CONTEXT][LENDING] = 0; /* as in a full heap */
    ck_assert(vlhgc_reuse(&heap->eden, CONTEXT, LENDING, NODE_BYTES));
    vlhgc_store(m, &holder->next, new_node(1));
    ck_assert_uint_eq(vlhgc_region_of(heap, holder->next), region);
    vlhgc_collect(m, VLHGC_PARTIAL);
    chosen_region = region;
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_ne(vlhgc_region_of(heap, holder->next), region);
    ck_assert(is_marking(&heap->mark));

    finish_mark();
    ck_assert_uint_eq(heap_stats().used_bytes, (size_t)(LENGTH + 2) * NODE_BYTES);
    check_list(holder, 2);
}
END_TEST

void add_hole_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "holes");
    tcase_add_test(tests, reopening_a_region_brings_no_dead_object_back);
    tcase_add_test(tests, a_grey_object_in_a_lent_hole_may_move);
}
