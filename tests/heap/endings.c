/* The stages that end a global mark: each pause does a bounded part, and whenever the program looks
 * in between, it sees the deaths of one moment. */
#include "tests/heap/fixture.h"

enum { STEP_BYTES = 32 * KIB, STEP_NOTES = STEP_BYTES / 16, PIECE_NOTES = 2 * KIB };

/* Only the mark finds old garbage, in steps of a known size. */
static void open_stepping_heap(const char *options) {
    open_heap("heap_limit=64M,deterministic=on,policy=nursery_only,nursery_age=0,mark_step=%d,%s",
              STEP_BYTES, options);
}

/* Tells whether the mark is still at work. */
static bool step(void) {
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    return !seen.mark.finished;
}

static void count_call(vlhgc_mutator *mutator, void *address, void *count) {
    (void)mutator, (void)address;
    ++*(size_t *)count;
}

static void *new_reference(vlhgc_strength strength, void *value, vlhgc_queue *queue) {
    void *reference = vlhgc_reference_new(m, strength, value, queue);
    expect(reference);
    return reference;
}

/* ---- Bounded work ---- */

static struct {
    uint64_t marked_bytes;             /* so far */
    uint64_t most_bytes, most_entries; /* in one increment */
    uint64_t entries;                  /* that the mark has judged */
} work;

static void watch_increment(const vlhgc_cycle *cycle, void *data) {
    const vlhgc_copy_forward_stats *counts = cycle->copy_forward;
    (void)data;
    if (cycle->kind != VLHGC_MARK_INCREMENT)
        return;
    uint64_t entries = counts->weak_reference_stats.candidates + counts->ephemeron_candidates +
                       counts->unfinalized_candidates + counts->string_constants_candidates +
                       counts->monitor_reference_candidates +
                       counts->ownable_synchronizer_candidates;
    work.entries += entries;
    work.most_entries = max_of(work.most_entries, entries);
    work.most_bytes = max_of(work.most_bytes, excess(cycle->mark->marked_bytes, work.marked_bytes));
    work.marked_bytes = cycle->mark->marked_bytes;
}

enum entry_kind { WEAK, EPHEMERON, FINALIZER, INTERNED, SIDE_DATA, TRACKED, ENTRY_KINDS };

START_TEST(dead_entries_are_cleared_a_few_at_a_time) {
    enum { COUNT = 50000 };
    open_stepping_heap("");
    vlhgc_intern_table *interned = vlhgc_intern_table_new(heap, node_has_id);
    vlhgc_side_table *side = vlhgc_side_table_new(heap, NULL);
    struct node **objects = new_array(COUNT), **entries = NULL;
    VLHGC_ROOTS(m, &objects, &entries);
    entries = new_array(COUNT);
    size_t calls = 0;
    for (uint64_t i = 0; i < COUNT; i++) {
        vlhgc_store(m, &objects[i], new_node(i));
        if (_i == WEAK)
            vlhgc_store(m, &entries[i], new_reference(VLHGC_WEAK, objects[i], NULL));
        if (_i == EPHEMERON)
            vlhgc_store(m, &entries[i], vlhgc_ephemeron_new(m, objects[i], objects[i]));
        expect(_i != FINALIZER || vlhgc_set_finalizer(m, objects[i], count_call, &calls));
        expect(_i != INTERNED || vlhgc_intern_add(m, interned, i, &i, objects[i]));
        expect(_i != SIDE_DATA || vlhgc_side_table_set(m, side, objects[i], &calls));
        expect(_i != TRACKED || vlhgc_track(m, objects[i]));
    }
    vlhgc_collect(m, VLHGC_GLOBAL);
    objects = NULL;
    seen.also = watch_increment;
    finish_mark();
    ck_assert_uint_eq(work.entries, COUNT);
    ck_assert_uint_le(work.most_entries, STEP_NOTES + PIECE_NOTES);
    ck_assert_uint_eq(vlhgc_run_finalizers(m), _i == FINALIZER ? COUNT : 0);
}
END_TEST

/* Half of it is a list, and half hangs from one long array. */
static struct node *new_large_graph(size_t nodes) {
    struct node *top = new_list(nodes / 2), **array = NULL;
    VLHGC_ROOTS(m, &top, &array);
    array = new_array(nodes / 2);
    for (size_t i = 0; i < nodes / 2; i++)
        vlhgc_store(m, &array[i], new_node(i));
    vlhgc_store(m, &top->other, (struct node *)array);
    return top;
}

static void check_large_graph(const struct node *top, size_t nodes) {
    expect(top);
    check_list(top, nodes / 2);
    for (size_t i = 0; i < nodes / 2; i++)
        expect(((struct node *const *)top->other)[i]->id == i);
}

static void store_in_root(vlhgc_mutator *mutator, void *address, void *root) {
    (void)mutator;
    *(void **)root = address;
}

START_TEST(what_hangs_from_one_entry_is_traced_in_steps) {
    enum { NODES = 100000 };
    bool by_finalizer = _i;
    open_stepping_heap("");
    struct node *graph = new_large_graph(NODES), *chain = NULL;
    void *ephemeron = NULL;
    VLHGC_ROOTS(m, &graph, &chain, &ephemeron);
    chain = new_list(3);
    if (by_finalizer)
        expect(vlhgc_set_finalizer(m, graph, store_in_root, &graph));
    else
        ephemeron = vlhgc_ephemeron_new(m, chain->next->next, graph);
    vlhgc_collect(m, VLHGC_GLOBAL);
    graph = NULL;
    seen.also = watch_increment;
    finish_mark();
    ck_assert_uint_ge(work.marked_bytes, NODES * NODE_BYTES);
    ck_assert_uint_le(work.most_bytes, 4 * STEP_BYTES);
    make_garbage(16 * MIB);
    ck_assert_uint_eq(vlhgc_run_finalizers(m), by_finalizer);
    check_large_graph(by_finalizer ? graph : vlhgc_ephemeron_value(m, ephemeron), NODES);
}
END_TEST

/* ---- What the program sees in between ---- */

enum { BALLAST = 6000, MOST_STEPS = 24 };

/* Dead objects with finalizers, which make every stage take a few steps. Half of them lie before
 * what a test makes between the two calls. */
static void add_ballast(struct node **root) {
    static size_t calls;
    for (size_t i = 0; i < BALLAST / 2; i++) {
        struct node *node = new_node(0);
        node->next = *root;
        *root = node;
        expect(vlhgc_set_finalizer(m, node, count_call, &calls));
    }
    vlhgc_collect(m, VLHGC_GLOBAL);
}

static void step_until(int steps) {
    while (steps-- > 0 && step())
        continue;
}

static bool store_first(void *address, void *found) {
    *(void **)found = address;
    return false;
}

/* The owner has no finalizer, and none leads to it. So either the program gets it back with its
 * file still open, or not at all. */
START_TEST(no_table_gives_back_the_owner_of_what_is_finalized) {
    static const uint64_t id = 7;
    open_stepping_heap("verify=on");
    vlhgc_intern_table *table = vlhgc_intern_table_new(heap, node_has_id);
    struct node *ballast = NULL, *owner = NULL;
    void *ephemeron = NULL;
    VLHGC_ROOTS(m, &ballast, &owner, &ephemeron);
    size_t closed = 0;
    add_ballast(&ballast);
    owner = new_node(id);
    vlhgc_store(m, &owner->next, new_node(1));
    expect(vlhgc_set_finalizer(m, owner->next, count_call, &closed));
    expect(vlhgc_intern_add(m, table, id, &id, owner) && vlhgc_track(m, owner));
    ephemeron = vlhgc_ephemeron_new(m, owner, NULL);
    add_ballast(&ballast);
    ballast = owner = NULL;

    step_until(_i);
    void *tracked = NULL;
    vlhgc_each_tracked(m, store_first, &tracked);
    owner = vlhgc_intern_find(m, table, id, &id);
    ck_assert_ptr_eq(tracked, owner);
    ck_assert_ptr_eq(vlhgc_ephemeron_key(m, ephemeron), owner);
    ck_assert(_i ? _i < MOST_STEPS - 1 || !owner : owner != NULL);
    finish_mark();
    vlhgc_run_finalizers(m);
    ck_assert_uint_eq(closed, owner ? 0 : 1);
    ck_assert_ptr_eq(vlhgc_intern_find(m, table, id, &id), owner);
}
END_TEST

/* Looking is not keeping. The name is reached through a weak map's entry that only the dead object
 * has, and through one whose key only the dead object has. */
START_TEST(what_a_finalizer_needs_stays_in_its_table_throughout) {
    static const uint64_t id = 7;
    open_stepping_heap("verify=on");
    vlhgc_intern_table *table = vlhgc_intern_table_new(heap, node_has_id);
    vlhgc_queue *queue = vlhgc_queue_new(heap);
    struct node *ballast = NULL, *dead = NULL, *name = NULL, *between = NULL;
    void *outer = NULL, *first = NULL, *last = NULL, *phantom = NULL;
    VLHGC_ROOTS(m, &ballast, &dead, &name, &between, &outer, &first, &last, &phantom);
    name = new_node(id);
    first = new_reference(VLHGC_WEAK, name, NULL);
    add_ballast(&ballast);
    dead = new_list(2);
    between = new_node(3);
    vlhgc_store(m, &dead->other, vlhgc_ephemeron_new(m, between, name));
    outer = vlhgc_ephemeron_new(m, dead->next, between);
    phantom = new_reference(VLHGC_PHANTOM, name, queue);
    expect(vlhgc_set_finalizer(m, dead, store_in_root, &dead));
    expect(vlhgc_intern_add(m, table, id, &id, name));
    add_ballast(&ballast);
    last = new_reference(VLHGC_WEAK, name, NULL);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ballast = dead = name = between = NULL;

    for (bool marking = true; marking;) {
        marking = step();
        ck_assert_ptr_nonnull(vlhgc_intern_find(m, table, id, &id));
        ck_assert_ptr_nonnull(vlhgc_ephemeron_value(m, outer));
        ck_assert_ptr_eq(vlhgc_reference_get(m, first), vlhgc_reference_get(m, last));
        vlhgc_run_finalizers(m);
        ck_assert(!dead || !vlhgc_reference_get(m, first));
    }
    ck_assert_ptr_nonnull(dead);
    make_garbage(16 * MIB);
    ck_assert_ptr_eq(vlhgc_ephemeron_value(m, dead->other), vlhgc_intern_find(m, table, id, &id));
    ck_assert_ptr_null(vlhgc_queue_take(m, queue));
}
END_TEST

/* The program moves a white object into one that has a finalizer, and lets go of both at once. */
START_TEST(a_store_into_a_revived_object_is_not_lost) {
    open_stepping_heap("verify=on");
    struct node *ballast = NULL, *dead = NULL, *gift = NULL;
    void *to_dead = NULL, *to_gift = NULL;
    VLHGC_ROOTS(m, &ballast, &dead, &gift, &to_dead, &to_gift);
    dead = new_node(1);
    expect(vlhgc_set_finalizer(m, dead, store_in_root, &dead));
    to_dead = new_reference(VLHGC_WEAK, dead, NULL);
    add_ballast(&ballast);
    gift = new_list(5);
    to_gift = new_reference(VLHGC_WEAK, gift, NULL);
    add_ballast(&ballast);
    ballast = dead = gift = NULL;

    step_until(_i);
    struct node *holder = vlhgc_reference_get(m, to_dead);
    if (holder)
        vlhgc_store(m, &holder->next, vlhgc_reference_get(m, to_gift));
    finish_mark();
    make_garbage(16 * MIB);
    vlhgc_run_finalizers(m);
    ck_assert_ptr_nonnull(dead);
    check_list(dead->next, holder ? 5 : 0);
}
END_TEST

/* The program holds what it has found, so no new request may be answered by the old verdict. */
START_TEST(a_revived_object_can_be_watched_anew) {
    static const uint64_t id = 7;
    open_stepping_heap("verify=on");
    vlhgc_intern_table *table = vlhgc_intern_table_new(heap, node_has_id);
    struct node *ballast = NULL, *found = NULL;
    void *weak = NULL;
    VLHGC_ROOTS(m, &ballast, &found, &weak);
    add_ballast(&ballast);
    add_ballast(&ballast);
    vlhgc_store(m, &ballast->other, new_node(id));
    expect(vlhgc_intern_add(m, table, id, &id, ballast->other));
    vlhgc_collect(m, VLHGC_GLOBAL);
    ballast = NULL;

    step_until(_i / 2);
    size_t calls = 0;
    found = vlhgc_intern_find(m, table, id, &id);
    if (_i % 2)
        weak = new_reference(VLHGC_WEAK, found, NULL);
    else
        expect(vlhgc_set_finalizer(m, found, count_call, &calls));
    finish_mark();
    vlhgc_run_finalizers(m);
    ck_assert_uint_eq(calls, 0);
    ck_assert(!weak || vlhgc_reference_get(m, weak) == found);
}
END_TEST

/* It gets the object from a weak reference, and does not keep it. */
START_TEST(a_finalizer_that_is_set_during_the_ending_runs) {
    open_stepping_heap("verify=on");
    struct node *ballast = NULL, *object = new_list(5);
    void *weak = NULL;
    VLHGC_ROOTS(m, &ballast, &object, &weak);
    weak = new_reference(VLHGC_WEAK, object, NULL);
    add_ballast(&ballast);
    add_ballast(&ballast);
    ballast = object = NULL;

    step_until(_i);
    void *found = vlhgc_reference_get(m, weak);
    expect(!found || vlhgc_set_finalizer(m, found, store_in_root, &object));
    finish_mark();
    vlhgc_run_finalizers(m);
    check_list(object, found ? 5 : 0);
}
END_TEST

/* The references are young when the verdict falls, and too many for one step. A partial collection
 * may move the others to where the mark has already been, so it must clear them itself. */
START_TEST(a_reference_that_moves_does_not_escape_the_verdict) {
    enum { COUNT = 4 * STEP_NOTES };
    open_stepping_heap("verify=on,nursery_age=1,eden_size=4M");
    vlhgc_queue *queue = vlhgc_queue_new(heap);
    struct node *object = new_node(1), **references = NULL;
    void *witness = NULL;
    VLHGC_ROOTS(m, &object, &references, &witness);
    witness = new_reference(VLHGC_WEAK, object, NULL);
    vlhgc_collect(m, VLHGC_PARTIAL);
    vlhgc_collect(m, VLHGC_PARTIAL);
    object = NULL;
    while ((object = vlhgc_reference_get(m, witness))) {
        references = new_array(COUNT);
        for (size_t i = 0; i < COUNT; i++)
            vlhgc_store(m, &references[i], new_reference(VLHGC_WEAK, object, queue));
        object = NULL;
        ck_assert(step());
    }
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_ge(seen.work.weak_reference_stats.cleared, COUNT - STEP_NOTES - PIECE_NOTES);
    finish_mark();
    for (size_t i = 0; i < COUNT; i++)
        expect(vlhgc_queue_take(m, queue) && !vlhgc_reference_get(m, references[i]));
}
END_TEST

START_TEST(a_global_collection_can_cut_any_stage_short) {
    open_stepping_heap("verify=on");
    struct node *ballast = NULL;
    VLHGC_ROOTS(m, &ballast);
    add_ballast(&ballast);
    add_ballast(&ballast);
    ballast = NULL;
    step_until(_i);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(vlhgc_run_finalizers(m), BALLAST);
    finish_mark();
    ck_assert_uint_eq(heap_stats().used_bytes, 0);
}
END_TEST

void add_ending_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "endings");
    tcase_add_loop_test(tests, dead_entries_are_cleared_a_few_at_a_time, 0, ENTRY_KINDS);
    tcase_add_loop_test(tests, what_hangs_from_one_entry_is_traced_in_steps, 0, 2);
    tcase_add_loop_test(tests, no_table_gives_back_the_owner_of_what_is_finalized, 0, MOST_STEPS);
    tcase_add_test(tests, what_a_finalizer_needs_stays_in_its_table_throughout);
    tcase_add_loop_test(tests, a_store_into_a_revived_object_is_not_lost, 0, MOST_STEPS);
    tcase_add_loop_test(tests, a_revived_object_can_be_watched_anew, 0, 2 * MOST_STEPS);
    tcase_add_loop_test(tests, a_finalizer_that_is_set_during_the_ending_runs, 0, MOST_STEPS);
    tcase_add_test(tests, a_reference_that_moves_does_not_escape_the_verdict);
    tcase_add_loop_test(tests, a_global_collection_can_cut_any_stage_short, 0, MOST_STEPS);
}
