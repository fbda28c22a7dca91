/* What every kind of note has in common: it counts toward the pace of collections, and its memory
 * goes back to the system. */
#include "tests/heap/fixture.h"

enum kind { HASH, FINALIZER, OUTSIDE, SIDE_DATA, INTERNED, WEAK, MAP_ENTRY, KIND_COUNT };

static vlhgc_intern_table *interned;
static vlhgc_side_table *side;
static void *map;

static void open_heap_with_tables(const char *options) {
    open_heap("%s", options);
    interned = vlhgc_intern_table_new(heap, node_has_id);
    side = vlhgc_side_table_new(heap, NULL);
    map = NULL;
    expect(interned && side && vlhgc_root_slots(heap, "map", &map, 1));
    map = vlhgc_weak_map_new(m);
}

static void do_nothing(vlhgc_mutator *mutator, void *address, void *data) {
    (void)mutator, (void)address, (void)data;
}

static struct node *new_noted_node(enum kind kind, uint64_t id) {
    struct node *node = new_node(id);
    VLHGC_ROOTS(m, &node);
    expect(kind != HASH || vlhgc_identity_hash(m, node));
    expect(kind != FINALIZER || vlhgc_set_finalizer(m, node, do_nothing, node));
    expect(kind != OUTSIDE || vlhgc_set_outside_bytes(m, node, 1));
    expect(kind != SIDE_DATA || vlhgc_side_table_set(m, side, node, &side));
    expect(kind != INTERNED || vlhgc_intern_add(m, interned, id, &id, node));
    expect(kind != MAP_ENTRY || vlhgc_weak_map_put(m, map, node, NULL));
    if (kind == WEAK)
        vlhgc_store(m, &node->other, vlhgc_reference_new(m, VLHGC_WEAK, node, NULL));
    return node;
}

/* Eden has grown large on plain objects before the notes begin. */
START_TEST(a_partial_collection_meets_a_bounded_number_of_notes) {
    enum { COUNT = 400000, NS_PER_NOTE = 20, TARGET_NS = 1000000 };
    open_heap_with_tables("heap_limit=256M,region_size=64K,deterministic=on,pause_target=1ms");
    while (heap_stats().eden_bytes < 2 * TARGET_NS / NS_PER_NOTE * NODE_BYTES) {
        struct node *list = new_list(2000);
        VLHGC_ROOTS(m, &list);
        make_garbage(MIB);
        ck_assert_uint_lt(seen.cycles, 1000);
    }
    uint64_t cycles = seen.cycles, since_cycle = 0;
    for (uint64_t id = 0; id < COUNT; id++) {
        new_noted_node(_i, id);
        vlhgc_run_finalizers(m);
        since_cycle = seen.cycles == cycles ? since_cycle + 1 : 0;
        cycles = seen.cycles;
        expect(since_cycle <= TARGET_NS / NS_PER_NOTE);
    }
}
END_TEST

/* The objects alone would leave the heap room to spare. */
START_TEST(old_notes_bring_a_mark_about) {
    enum { SLOTS = 50000, ROUNDS = 12 };
    open_heap_with_tables("heap_limit=1G,deterministic=on,policy=nursery_only,nursery_age=0");
    struct node **all = new_array(SLOTS);
    VLHGC_ROOTS(m, &all);
    for (uint64_t id = 0; id < ROUNDS * SLOTS; id++) {
        struct node *node = _i ? new_noted_node(INTERNED, id) : new_node(id);
        expect(!_i || (vlhgc_identity_hash(m, node) && vlhgc_side_table_set(m, side, node, &side)));
        vlhgc_store(m, &all[id % SLOTS], node);
        if (id % SLOTS == 0)
            make_garbage(8 * MIB);
    }
    ck_assert_int_eq(heap_stats().completed_mark_count > 1, _i);
}
END_TEST

START_TEST(the_memory_of_notes_goes_back) {
    enum { COUNT = 500000 };
    open_heap_with_tables("heap_limit=256M,huge_pages=off");
    struct node *list = NULL;
    VLHGC_ROOTS(m, &list);
    vlhgc_collect(m, VLHGC_GLOBAL);
    size_t before = resident_bytes();
    for (uint64_t id = 0; id < COUNT; id++) {
        struct node *node = new_noted_node(_i, id);
        vlhgc_store(m, &node->next, list);
        list = node;
    }
    list = map = NULL;
    vlhgc_collect(m, VLHGC_GLOBAL);
    vlhgc_run_finalizers(m);
    vlhgc_collect(m, VLHGC_GLOBAL);
    while (vlhgc_idle(m, 1000000))
        continue;
    ck_assert_uint_eq(heap_stats().used_bytes, 0);
    ck_assert(is_sanitized() || resident_bytes() < before + 2 * MIB);
}
END_TEST

START_TEST(a_named_limit_is_for_objects_alone) {
    size_t counts[2] = {0};
    for (int noted = 0; noted < 2; noted++) {
        open_heap_with_tables("heap_limit=4M,deterministic=on");
        static struct node *list;
        list = NULL;
        vlhgc_root_slots(heap, "list", &list, 1);
        for (struct node *node; (node = vlhgc_new(m, node_type)); list = node, counts[noted]++) {
            node->next = list;
            expect(!noted || (vlhgc_identity_hash(m, node) && vlhgc_track(m, node) &&
                              vlhgc_side_table_set(m, side, node, &side)));
        }
        close_heap();
    }
    ck_assert_uint_ge(counts[1], counts[0] * 99 / 100);
}
END_TEST

enum { SHARED_NODES = 20000, TAKERS = 4 };
static struct node *shared[SHARED_NODES];
static uint64_t hashes[TAKERS][SHARED_NODES];

static void *take_notes(void *own_hashes) {
    m = vlhgc_attach(heap);
    for (uint64_t id = 0; id < SHARED_NODES; id++) {
        ((uint64_t *)own_hashes)[id] = vlhgc_identity_hash(m, shared[id]);
        expect(vlhgc_set_finalizer(m, shared[id], do_nothing, NULL));
        struct node *twin = new_node(id);
        struct node *member = vlhgc_intern_add(m, interned, id, &id, twin);
        if (member == twin)
            vlhgc_store(m, &shared[id]->next, twin);
        make_garbage(128);
    }
    vlhgc_detach(m);
    return NULL;
}

START_TEST(threads_take_notes_on_the_same_objects) {
    open_heap_with_tables("heap_limit=16M,eden_size=1M,workers=2");
    vlhgc_root_slots(heap, "shared", shared, SHARED_NODES);
    for (uint64_t id = 0; id < SHARED_NODES; id++)
        shared[id] = new_node(id);
    pthread_t threads[TAKERS];
    for (size_t i = 0; i < TAKERS; i++)
        threads[i] = start_thread(take_notes, hashes[i]);
    for (size_t i = 0; i < TAKERS; i++)
        join_thread(threads[i]);
    for (uint64_t id = 0; id < SHARED_NODES; id++) {
        for (size_t i = 0; i < TAKERS; i++)
            expect(hashes[i][id] == vlhgc_identity_hash(m, shared[id]));
        expect(vlhgc_intern_find(m, interned, id, &id) == shared[id]->next);
        shared[id] = NULL;
    }
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(vlhgc_run_finalizers(m), SHARED_NODES);
}
END_TEST

void add_note_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "notes");
    tcase_add_loop_test(tests, a_partial_collection_meets_a_bounded_number_of_notes, 0, KIND_COUNT);
    tcase_add_loop_test(tests, old_notes_bring_a_mark_about, 0, 2);
    tcase_add_test(tests, a_named_limit_is_for_objects_alone);
    tcase_add_test(tests, threads_take_notes_on_the_same_objects);

    tests = heap_case(suite, "note memory");
    tcase_set_tags(tests, "native");
    tcase_add_loop_test(tests, the_memory_of_notes_goes_back, 0, KIND_COUNT);
}
