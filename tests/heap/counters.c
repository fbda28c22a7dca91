/* Scenarios whose counts of copy-forward and remembered-set work are known exactly. */
#include "tests/heap/fixture.h"

enum { REGION_BYTES = 4 * KIB, CARD_SLOTS = (1 << VLHGC_CARD_SHIFT_) / sizeof(void *) };
enum { NODES_IN_A_REGION = REGION_BYTES / NODE_BYTES, LIVE = 3, DEAD = 5 };

static void *roots[2 * (LIVE + DEAD)];

/* A partial collection takes eden and nothing else, and only when it is asked for. */
static void open_quiet_heap(void) {
    open_heap("heap_limit=4M,region_size=4K,eden_size=1M,deterministic=on,verify=on,in_place=off,"
              "policy=nursery_only,nursery_age=0,card_lists=all");
    vlhgc_root_slots(heap, "roots", roots, TEST_COUNT(roots));
}

START_TEST(copying) {
    open_quiet_heap();
    roots[0] = new_list(NODES_IN_A_REGION + 1);
    new_list(2 * NODES_IN_A_REGION);
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert(!seen.work.aborted);
    ck_assert_uint_eq(seen.work.copy_objects, NODES_IN_A_REGION + 1);
    ck_assert_uint_eq(seen.work.copy_bytes, REGION_BYTES + NODE_BYTES);
    ck_assert_uint_eq(seen.work.scan_objects + seen.work.scan_bytes, 0);
    ck_assert_uint_eq(seen.work.root_slots, TEST_COUNT(roots));
    ck_assert_uint_eq(seen.work.eden_evacuate_region_count, 4);
    ck_assert_uint_eq(seen.work.non_eden_evacuate_region_count, 0);
    ck_assert_uint_eq(seen.work.non_evacuate_region_count, 0);
    ck_assert_uint_eq(seen.work.survivor_region_count, 2);
    ck_assert_uint_eq(seen.work.workers, 1);
    ck_assert_uint_eq(seen.work.cycle_start_time_us, seen.cycle.start_ns / 1000);

    vlhgc_set_policy(heap, choose_everything, NULL);
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.work.copy_objects, NODES_IN_A_REGION + 1);
    ck_assert_uint_eq(seen.work.eden_evacuate_region_count, 0);
    ck_assert_uint_eq(seen.work.non_eden_evacuate_region_count, 2);
}
END_TEST

START_TEST(marking_in_place) {
    open_quiet_heap();
    roots[0] = new_list(10);
    new_list(10);
    if (_i)
        vlhgc_pin(m, roots[0]);
    collect_by(_i ? BY_COPYING : BY_ABORTING);
    ck_assert_int_eq(seen.work.aborted, !_i);
    ck_assert_uint_eq(seen.work.copy_objects + seen.work.copy_bytes, 0);
    ck_assert_uint_eq(seen.work.scan_objects, 10);
    ck_assert_uint_eq(seen.work.scan_bytes, 10 * NODE_BYTES);
    ck_assert_uint_eq(seen.work.non_evacuate_region_count, _i);
    ck_assert_uint_eq(seen.work.survivor_region_count, 0);
    ck_assert_uint_eq(heap_stats().used_bytes, 10 * NODE_BYTES);

    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(seen.work.scan_objects, 10);
    ck_assert_uint_eq(seen.work.scan_bytes, 10 * NODE_BYTES);
}
END_TEST

/* The last of these does not fit in what the others leave of a region. */
START_TEST(discarded_space) {
    enum { WORDS = 15, BYTES = WORDS * sizeof(void *) };
    open_quiet_heap();
    for (int i = 0; i <= REGION_BYTES / BYTES; i++) {
        void **link = vlhgc_new_slots(m, WORDS - 1, 0);
        *link = roots[0];
        roots[0] = link;
    }
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.work.survivor_region_count, 2);
    ck_assert_uint_eq(seen.work.discard_bytes, REGION_BYTES % BYTES);
}
END_TEST

START_TEST(cards) {
    enum { CARDS = 7 };
    open_quiet_heap();
    struct node **old = roots[0] = new_array(2 * REGION_BYTES / sizeof(void *));
    vlhgc_pin(m, old);
    vlhgc_collect(m, VLHGC_PARTIAL);
    for (size_t card = 0; card < CARDS; card++) {
        vlhgc_store(m, &old[card * 2 * CARD_SLOTS], new_node(card));
        vlhgc_store(m, &old[card * 2 * CARD_SLOTS + 1], new_node(card));
    }
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.work.dirty_cards, CARDS);
    ck_assert_uint_eq(seen.work.remembered_cards, 0);
    ck_assert_uint_eq(seen.work.cards_scanned, CARDS);
    ck_assert_uint_eq(seen.work.copy_objects, 2 * CARDS);
    ck_assert_uint_eq(seen.lists.cards_added, CARDS);

    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.work.dirty_cards + seen.work.cards_scanned, 0);

    vlhgc_set_policy(heap, choose_everything, NULL);
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.work.dirty_cards, 0);
    ck_assert_uint_eq(seen.work.remembered_cards, CARDS);
    ck_assert_uint_eq(seen.work.cards_scanned, CARDS);
    ck_assert_uint_eq(seen.work.copy_objects, 2 * CARDS);
}
END_TEST

/* Of the three cards in the target's list, two lie in a region that is collected. */
START_TEST(clearing_references_from_the_set) {
    open_quiet_heap();
    struct node *target = new_node(1);
    vlhgc_pin(m, target);
    for (unsigned context = 1; context <= 2; context++) {
        vlhgc_use_context(m, context);
        struct node **holder = roots[context] = new_array(2 * CARD_SLOTS);
        for (size_t card = 0; card < context; card++)
            holder[card * CARD_SLOTS] = target;
    }
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(region_holding(target).cards, 3);
    vlhgc_pin(m, roots[1]);
    roots[2] = NULL;
    vlhgc_set_policy(heap, choose_everything, NULL);
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.lists.clear_from_region_references_cards_processed, 3);
    ck_assert_uint_eq(seen.lists.clear_from_region_references_cards_cleared, 2);
    ck_assert_uint_eq(region_holding(target).cards, 1);
}
END_TEST

/* ---- Things with an entry for each object: LIVE of them stay, and DEAD of them go ---- */

enum entry { FINALIZER, TRACKED, INTERNED, MONITOR, WEAK, PHANTOM, SOFT, EPHEMERON, LARGE, KINDS };

static void do_nothing(vlhgc_mutator *mutator, void *address, void *data) {
    (void)mutator, (void)address, (void)data;
}

/* Every second reference has a queue. */
static void add_entries(enum entry kind) {
    static const vlhgc_strength strengths[] = {
        [WEAK] = VLHGC_WEAK, [PHANTOM] = VLHGC_PHANTOM, [SOFT] = VLHGC_SOFT};
    vlhgc_intern_table *interned = vlhgc_intern_table_new(heap, node_has_id);
    vlhgc_side_table *monitors = vlhgc_side_table_new(heap, NULL);
    vlhgc_queue *queue = vlhgc_queue_new(heap);
    for (uint64_t id = 0; id < LIVE + DEAD; id++) {
        void *object = kind == LARGE ? vlhgc_new_bytes(m, id * KIB + REGION_BYTES) : new_node(id);
        void **holder = &roots[LIVE + DEAD + id];
        roots[id] = id < LIVE ? object : NULL;
        if (kind == FINALIZER)
            vlhgc_set_finalizer(m, object, do_nothing, NULL);
        else if (kind == TRACKED)
            vlhgc_track(m, object);
        else if (kind == INTERNED)
            vlhgc_intern_add(m, interned, id, &id, object);
        else if (kind == MONITOR)
            vlhgc_side_table_set(m, monitors, object, roots);
        else if (kind == EPHEMERON)
            *holder = vlhgc_ephemeron_new(m, object, object);
        else if (kind != LARGE)
            *holder = vlhgc_reference_new(m, strengths[kind], object, id % 2 ? queue : NULL);
    }
}

struct counts {
    uint64_t candidates, gone, enqueued;
};

static struct counts of_references(vlhgc_reference_stats stats) {
    return (struct counts){stats.candidates, stats.cleared, stats.enqueued};
}

static struct counts counts_of(enum entry kind) {
    const vlhgc_copy_forward_stats *work = &seen.work;
    const struct counts all[] = {
        [FINALIZER] = {work->unfinalized_candidates, work->unfinalized_enqueued, 0},
        [TRACKED] = {work->ownable_synchronizer_candidates,
                     work->ownable_synchronizer_candidates - work->ownable_synchronizer_survived,
                     0},
        [INTERNED] = {work->string_constants_candidates, work->string_constants_cleared, 0},
        [MONITOR] = {work->monitor_reference_candidates, work->monitor_reference_cleared, 0},
        [LARGE] = {work->double_mapped_arraylets_candidates, work->double_mapped_arraylets_cleared,
                   0},
        [WEAK] = of_references(work->weak_reference_stats),
        [PHANTOM] = of_references(work->phantom_reference_stats),
        [SOFT] = of_references(work->soft_reference_stats),
        [EPHEMERON] = {work->ephemeron_candidates, work->ephemeron_cleared, 0},
    };
    return all[kind];
}

static void check_counts(enum entry kind, struct counts expected) {
    for (enum entry other = 0; other < KINDS; other++) {
        struct counts found = counts_of(other);
        ck_assert_uint_eq(found.candidates, other == kind ? expected.candidates : 0);
        ck_assert_uint_eq(found.gone, other == kind ? expected.gone : 0);
        ck_assert_uint_eq(found.enqueued, other == kind ? expected.enqueued : 0);
    }
}

START_TEST(entries) {
    static const enum way ways[] = {BY_COPYING, BY_ABORTING, BY_COMPACTING};
    enum entry kind = _i % KINDS;
    open_quiet_heap();
    add_entries(kind);
    collect_by(ways[_i / KINDS]);
    check_counts(kind, (struct counts){.candidates = LIVE + DEAD,
                                       .gone = kind == SOFT ? 0 : DEAD,
                                       .enqueued = kind == WEAK || kind == PHANTOM ? 3 : 0});
    ck_assert_int_eq(seen.work.ephemeron_visits >= LIVE + DEAD, kind == EPHEMERON);
}
END_TEST

START_TEST(entries_outside_the_set) {
    open_quiet_heap();
    add_entries(_i);
    vlhgc_collect(m, VLHGC_PARTIAL);
    new_node(0);
    vlhgc_collect(m, VLHGC_PARTIAL);
    check_counts(KINDS, (struct counts){0});
}
END_TEST

static void stop_at_cleared_soft_references(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    if (cycle->copy_forward->soft_reference_stats.cleared) {
        check_counts(SOFT, (struct counts){LIVE + DEAD, DEAD, 3});
        seen.also = NULL;
    }
}

START_TEST(soft_references_in_a_full_heap) {
    open_quiet_heap();
    add_entries(SOFT);
    seen.also = stop_at_cleared_soft_references;
    ck_assert_ptr_null(vlhgc_new_bytes(m, 4 * MIB - 8));
    ck_assert(!seen.also);
}
END_TEST

void add_counter_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "counters");
    tcase_add_test(tests, copying);
    tcase_add_loop_test(tests, marking_in_place, 0, 2);
    tcase_add_test(tests, discarded_space);
    tcase_add_test(tests, cards);
    tcase_add_test(tests, clearing_references_from_the_set);
    tcase_add_loop_test(tests, entries, 0, 3 * KINDS);
    tcase_add_loop_test(tests, entries_outside_the_set, 0, LARGE);
    tcase_add_test(tests, soft_references_in_a_full_heap);
}
