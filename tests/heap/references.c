/* References, ephemerons, weak maps and finalizers. */
#include "tests/heap/fixture.h"

#include <sched.h>

static void *new_reference(vlhgc_strength strength, void *value, vlhgc_queue *queue) {
    void *reference = vlhgc_reference_new(m, strength, value, queue);
    expect(reference);
    return reference;
}

static void count_call(vlhgc_mutator *mutator, void *address, void *count) {
    (void)mutator, (void)address;
    ++*(size_t *)count;
}

START_TEST(weak_goes_before_the_finalizer_and_phantom_after) {
    open_heap("heap_limit=4M,verify=on");
    vlhgc_queue *queue = vlhgc_queue_new(heap);
    void *object = new_node(1), *weak = NULL, *phantom = NULL;
    VLHGC_ROOTS(m, &object, &weak, &phantom);
    weak = new_reference(VLHGC_WEAK, object, queue);
    phantom = new_reference(VLHGC_PHANTOM, object, queue);
    size_t calls = 0;
    vlhgc_set_finalizer(m, object, count_call, &calls);
    collect_every_way();
    ck_assert_ptr_eq(vlhgc_reference_get(m, weak), object);
    ck_assert_ptr_null(vlhgc_reference_get(m, phantom));
    ck_assert_ptr_null(vlhgc_queue_take(m, queue));

    object = NULL;
    collect_every_way();
    ck_assert_ptr_null(vlhgc_reference_get(m, weak));
    ck_assert_ptr_eq(vlhgc_queue_take(m, queue), weak);
    ck_assert_ptr_null(vlhgc_queue_take(m, queue));
    ck_assert_uint_eq(vlhgc_run_finalizers(m), 1);
    collect_every_way();
    ck_assert_ptr_eq(vlhgc_queue_take(m, queue), phantom);
    ck_assert_uint_eq(calls, 1);
}
END_TEST

START_TEST(one_collection_clears_a_weak_reference_and_queues_the_finalizer) {
    open_heap("heap_limit=4M,verify=on");
    void *object = new_node(1), *weak = NULL;
    VLHGC_ROOTS(m, &object, &weak);
    weak = new_reference(VLHGC_WEAK, object, NULL);
    size_t calls = 0;
    vlhgc_set_finalizer(m, object, count_call, &calls);
    object = NULL;
    collect_by(_i);
    ck_assert_ptr_null(vlhgc_reference_get(m, weak));
    ck_assert_uint_eq(vlhgc_run_finalizers(m), 1);
}
END_TEST

START_TEST(references_outlive_their_queue) {
    open_heap("heap_limit=4M,verify=on");
    vlhgc_queue *queue = vlhgc_queue_new(heap);
    void *object = new_node(1), *queued = NULL, *waiting = NULL;
    VLHGC_ROOTS(m, &object, &queued, &waiting);
    queued = new_reference(VLHGC_WEAK, new_node(2), queue);
    waiting = new_reference(VLHGC_WEAK, object, queue);
    vlhgc_collect(m, VLHGC_GLOBAL);
    vlhgc_queue_free(heap, queue);
    collect_every_way();
    ck_assert_ptr_eq(vlhgc_reference_get(m, waiting), object);
    object = queued = NULL;
    collect_every_way();
    ck_assert_ptr_null(vlhgc_reference_get(m, waiting));
    waiting = NULL;
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(heap_stats().used_bytes, 0);
}
END_TEST

START_TEST(soft_references_age_unless_they_are_read) {
    open_heap("heap_limit=4M,deterministic=on");
    void *read = NULL, *unread = NULL;
    VLHGC_ROOTS(m, &read, &unread);
    read = new_reference(VLHGC_SOFT, new_node(1), NULL);
    unread = new_reference(VLHGC_SOFT, new_node(2), NULL);
    int cycles = 0;
    do {
        vlhgc_collect(m, VLHGC_GLOBAL);
        check_list(vlhgc_reference_get(m, read), 1);
        ck_assert_int_lt(++cycles, 1000);
    } while (!seen.work.soft_reference_stats.cleared);
    ck_assert_int_gt(cycles, 2);
    ck_assert_ptr_null(vlhgc_reference_get(m, unread));
}
END_TEST

START_TEST(soft_references_give_way_before_the_heap_is_full) {
    enum { NODES = 3 * MIB / NODE_BYTES };
    open_heap("heap_limit=4M");
    void *soft = new_reference(VLHGC_SOFT, new_list(NODES), NULL);
    VLHGC_ROOTS(m, &soft);
    vlhgc_collect(m, VLHGC_GLOBAL);
    check_list(vlhgc_reference_get(m, soft), NODES);
    ck_assert_ptr_nonnull(vlhgc_new_bytes(m, 3 * MIB));
    ck_assert_ptr_null(vlhgc_reference_get(m, soft));
}
END_TEST

/* ---- Ephemerons ---- */

enum { CHAIN = 100000 };

static size_t link_at(size_t position, int order) {
    return order == 0 ? position : order == 1 ? CHAIN - 1 - position : position * 7919 % CHAIN;
}

/* Whichever way the collector goes through them, one of the orders is its worst. */
START_TEST(a_chain_of_ephemerons_takes_linear_work) {
    open_heap("heap_limit=128M,eden_size=32M");
    struct node **keys = NULL, **links = NULL, *first = NULL;
    VLHGC_ROOTS(m, &keys, &links, &first);
    keys = new_array(CHAIN + 1);
    links = new_array(CHAIN);
    for (size_t i = 0; i <= CHAIN; i++)
        vlhgc_store(m, &keys[i], new_node(i));
    for (size_t i = 0; i < CHAIN; i++) {
        size_t link = link_at(i, _i);
        vlhgc_store(m, &links[i], vlhgc_ephemeron_new(m, keys[link], keys[link + 1]));
    }
    first = keys[0];
    keys = NULL;
    for (enum way way = 0; way < WAY_COUNT; way++) {
        seen.ephemeron_visits = 0;
        collect_by(way);
        ck_assert_uint_le(seen.ephemeron_visits, (way == BY_MARKING ? 20 : 4) * CHAIN);
    }
    for (size_t i = 0; i < CHAIN; i++) {
        const struct node *value = vlhgc_ephemeron_value(m, links[i]);
        expect(value && value->id == link_at(i, _i) + 1);
    }
    first = NULL;
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(seen.work.ephemeron_cleared, CHAIN);
    for (size_t i = 0; i < CHAIN; i++)
        expect(!vlhgc_ephemeron_key(m, links[i]) && !vlhgc_ephemeron_value(m, links[i]));
}
END_TEST

static void *value_for(void *map, void *key) {
    void *value = NULL;
    expect(vlhgc_weak_map_get(m, map, key, &value));
    return value;
}

START_TEST(an_old_key_keeps_a_young_value_that_is_a_key) {
    open_heap("heap_limit=4M,workers=2,verify=on");
    void *map = vlhgc_weak_map_new(m), *old = NULL, *young = NULL, *last = NULL;
    VLHGC_ROOTS(m, &map, &old, &young, &last);
    old = new_node(3);
    ck_assert(vlhgc_weak_map_put(m, map, old, NULL));
    ck_assert(!vlhgc_weak_map_put(m, map, NULL, old));
    vlhgc_collect(m, VLHGC_GLOBAL);
    young = new_node(2);
    last = new_list(10);
    ck_assert(vlhgc_weak_map_put(m, map, young, last) && vlhgc_weak_map_put(m, map, old, young));
    young = last = NULL;
    collect_by(_i);
    collect_every_way();
    check_list(value_for(map, value_for(map, old)), 10);
    ck_assert_uint_eq(vlhgc_weak_map_count(m, map), 2);
    old = NULL;
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(vlhgc_weak_map_count(m, map), 0);
}
END_TEST

START_TEST(a_weak_map_of_passing_keys_stays_small) {
    open_heap("heap_limit=2M");
    void *map = vlhgc_weak_map_new(m);
    VLHGC_ROOTS(m, &map);
    for (size_t i = 0; i < 300000; i++) {
        struct node *key = new_node(i);
        expect(vlhgc_weak_map_put(m, map, key, key));
    }
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(vlhgc_weak_map_count(m, map), 0);
}
END_TEST

/* Each key is the value of the one after it, so keys that share an ephemeron wait for each other.
 */
START_TEST(a_chain_in_a_weak_map_takes_linear_work) {
    open_heap("heap_limit=128M,eden_size=32M");
    void *map = vlhgc_weak_map_new(m);
    struct node *key = NULL, *value = NULL;
    VLHGC_ROOTS(m, &map, &key, &value);
    for (size_t id = 1; id <= CHAIN; id++, value = key) {
        key = new_node(id);
        expect(vlhgc_weak_map_put(m, map, key, value));
    }
    value = NULL;
    collect_by(_i);
    ck_assert_uint_le(seen.ephemeron_visits, 4 * CHAIN);
    for (size_t id = CHAIN; id > CHAIN / 2; id--, key = value_for(map, key))
        expect(key->id == id);
    ck_assert_int_gt(vlhgc_why_alive(m, value_for(map, value_for(map, key)), NULL, NULL), 0);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(vlhgc_weak_map_count(m, map), CHAIN / 2);
}
END_TEST

START_TEST(a_young_key_dies_young_beside_old_ones) {
    open_heap("heap_limit=4M,verify=on,policy=nursery_only");
    void *map = vlhgc_weak_map_new(m);
    struct node *old = NULL;
    VLHGC_ROOTS(m, &map, &old);
    old = new_list(2);
    expect(vlhgc_weak_map_put(m, map, old, NULL) && vlhgc_weak_map_put(m, map, old->next, NULL));
    vlhgc_collect(m, VLHGC_GLOBAL);
    struct node *young = new_node(3);
    expect(vlhgc_weak_map_put(m, map, young, young));
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(vlhgc_weak_map_count(m, map), 2);
}
END_TEST

/* A put can do only as much work as it allocates room for. Half of the keys are numbers. */
START_TEST(a_weak_map_grows_a_little_at_a_time) {
    enum { KEYS = 200000 };
    open_heap("heap_limit=128M,eden_size=64M,region_size=4K");
    void *map = vlhgc_weak_map_new(m);
    struct node **keys = NULL;
    VLHGC_ROOTS(m, &map, &keys);
    keys = new_array(KEYS);
    for (size_t i = 0; i < KEYS; i++)
        vlhgc_store(m, &keys[i], i % 2 ? new_node(i) : (struct node *)(8 * i + 8));
    for (size_t i = 0; i < KEYS; i++) {
        uint64_t before = heap_stats().allocated_bytes;
        expect(vlhgc_weak_map_put(m, map, keys[i], (void *)i));
        expect(heap_stats().allocated_bytes - before <= 64 * KIB);
    }
    for (size_t i = 0; i < KEYS; i += 3)
        expect(vlhgc_weak_map_remove(m, map, keys[i]));
    collect_every_way();
    for (size_t i = 0; i < KEYS; i++)
        expect(i % 3 ? value_for(map, keys[i]) == (void *)i
                     : !vlhgc_weak_map_get(m, map, keys[i], NULL));
    for (size_t i = 0; i < KEYS; i += 3)
        expect(vlhgc_weak_map_put(m, map, keys[i], NULL));
    ck_assert_uint_eq(vlhgc_weak_map_count(m, map), KEYS);
    keys = NULL;
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(vlhgc_weak_map_count(m, map), KEYS / 2);
}
END_TEST

/* ---- Reading during a mark ---- */

/* Each run reads after one more increment, so that some run finds the holder marked already. */
START_TEST(what_is_read_during_a_mark_survives) {
    static const uint64_t id = 20;
    open_heap("heap_limit=8M,verify=on,mark_step=64K,%s",
              _i % 2 ? "workers=2" : "deterministic=on");
    vlhgc_intern_table *table = vlhgc_intern_table_new(heap, node_has_id);
    struct node *holder = new_node(0), *ballast = NULL;
    void *weak = NULL;
    VLHGC_ROOTS(m, &holder, &ballast, &weak);
    ballast = new_list(20000);
    vlhgc_store(m, &holder->next, new_list(10));
    vlhgc_store(m, &holder->other, new_list(id));
    weak = new_reference(VLHGC_WEAK, holder->next, NULL);
    vlhgc_intern_add(m, table, id, &id, holder->other);
    vlhgc_collect(m, VLHGC_GLOBAL);
    configure("policy=nursery_only,nursery_age=0");
    vlhgc_store(m, &holder->next, NULL);
    vlhgc_store(m, &holder->other, NULL);
    for (int increment = 0; increment <= _i / 2; increment++)
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    bool marking = !heap_stats().completed_mark_count;
    ck_assert(marking || _i % 2);
    vlhgc_store(m, &holder->next, vlhgc_reference_get(m, weak));
    vlhgc_store(m, &holder->other, vlhgc_intern_find(m, table, id, &id));
    finish_mark();
    make_garbage(8 * MIB);
    check_list(holder->next, marking ? 10 : 0);
    check_list(holder->other, marking ? id : 0);
    ck_assert_ptr_eq(vlhgc_reference_get(m, weak), holder->next);
    ck_assert_ptr_eq(vlhgc_intern_find(m, table, id, &id), holder->other);
}
END_TEST

/* ---- Finalizers ---- */

enum { FINALIZABLE = 10000 };

static struct node *revived[FINALIZABLE];
static bool draining, finalizing;

static void allocate_and_revive(vlhgc_mutator *mutator, void *address, void *data) {
    (void)data;
    struct node *node = address;
    expect(mutator == m && draining && !finalizing && !revived[node->id]);
    finalizing = true;
    VLHGC_ROOTS(m, &node);
    vlhgc_store(m, &node->next, new_list(2));
    make_garbage(KIB);
    expect(vlhgc_run_finalizers(m) == 0);
    revived[node->id] = node;
    finalizing = false;
}

START_TEST(finalizers_run_once_and_only_when_asked) {
    open_heap("heap_limit=4M");
    vlhgc_root_slots(heap, "revived", revived, FINALIZABLE);
    for (size_t id = 0; id < FINALIZABLE; id++)
        expect(vlhgc_set_finalizer(m, new_node(id), allocate_and_revive, NULL));
    collect_every_way();
    draining = true;
    uint64_t cycles = seen.cycles;
    ck_assert_uint_eq(vlhgc_run_finalizers(m), FINALIZABLE);
    ck_assert_uint_gt(seen.cycles, cycles);
    collect_every_way();
    for (size_t id = 0; id < FINALIZABLE; id++) {
        expect(revived[id]->id == id);
        check_list(revived[id]->next, 2);
        revived[id] = NULL;
    }
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(vlhgc_run_finalizers(m), 0);
    ck_assert_uint_eq(heap_stats().used_bytes, 0);
}
END_TEST

enum { RING = 100 };

static void go_round_the_ring(vlhgc_mutator *mutator, void *address, void *data) {
    (void)mutator, (void)data;
    const struct node *node = address;
    for (int i = 0; i < RING; i++, node = node->next)
        expect(node->next->id == (node->id == 1 ? RING : node->id - 1));
    expect(node == address);
}

START_TEST(a_ring_is_finalized_whole_and_then_freed) {
    open_heap("heap_limit=4M,verify=on");
    struct node *first = new_list(RING), *last = NULL;
    for (struct node *node = first; node; last = node, node = node->next)
        expect(vlhgc_set_finalizer(m, node, go_round_the_ring, NULL));
    expect(last);
    vlhgc_store(m, &last->next, first);
    collect_by(_i);
    make_garbage(4 * MIB);
    ck_assert_uint_eq(vlhgc_run_finalizers(m), RING);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(heap_stats().used_bytes, 0);
}
END_TEST

START_TEST(a_budget_bounds_the_finalizers_of_one_call) {
    enum { COUNT = 1000, BUDGET = 300 };
    open_heap("heap_limit=4M,verify=on");
    size_t calls = 0;
    for (size_t i = 0; i < COUNT; i++)
        expect(vlhgc_set_finalizer(m, new_node(i), count_call, &calls));
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(vlhgc_run_some_finalizers(m, 0), 0);
    for (size_t left = COUNT; left; left = COUNT - calls) {
        ck_assert_uint_eq(vlhgc_run_some_finalizers(m, BUDGET), min_of(left, BUDGET));
        collect_every_way();
    }
    ck_assert_uint_eq(vlhgc_run_some_finalizers(m, BUDGET), 0);
}
END_TEST

static pthread_t collector;
static uint64_t cycles_before_last_call;

static void *collect_once(void *unused) {
    m = vlhgc_attach(heap);
    vlhgc_collect(m, VLHGC_PARTIAL);
    vlhgc_detach(m);
    return unused;
}

/* The first call returns once another thread is waiting to collect. */
static void let_a_thread_wait(vlhgc_mutator *mutator, void *address, void *calls) {
    (void)address;
    cycles_before_last_call = seen.cycles;
    if (++*(size_t *)calls > 1)
        return;
    collector = start_thread(collect_once, NULL);
    while (!vlhgc_byte_(&mutator->stop_, 0))
        sched_yield();
}

START_TEST(only_the_call_with_a_budget_lets_others_collect) {
    open_heap("heap_limit=4M");
    size_t calls = 0;
    for (size_t i = 0; i < 2; i++)
        expect(vlhgc_set_finalizer(m, new_node(i), let_a_thread_wait, &calls));
    vlhgc_collect(m, VLHGC_PARTIAL);
    uint64_t cycles = seen.cycles;
    ck_assert_uint_eq(_i ? vlhgc_run_some_finalizers(m, 2) : vlhgc_run_finalizers(m), 2);
    ck_assert_uint_eq(cycles_before_last_call, cycles + _i);
    join_thread(collector);
}
END_TEST

/* Functions that are never called can be any addresses, and these use up the numbers. */
START_TEST(finalizers_may_have_any_number_of_functions) {
    enum { FUNCTIONS = 5000 };
    open_heap("heap_limit=4M,verify=on");
    struct node *one = new_list(2);
    VLHGC_ROOTS(m, &one);
    size_t calls = 0;
    for (uintptr_t function = 1; function <= FUNCTIONS; function++)
        expect(vlhgc_set_finalizer(m, one, (vlhgc_finalizer_fn *)function, NULL));
    expect(vlhgc_set_finalizer(m, one, count_call, &calls));
    expect(vlhgc_set_finalizer(m, one->next, count_call, &calls));
    expect(vlhgc_set_finalizer(m, one->next, NULL, NULL));
    expect(vlhgc_set_finalizer(m, new_node(3), count_call, &calls));
    collect_every_way();
    one = NULL;
    collect_every_way();
    ck_assert_uint_eq(vlhgc_run_finalizers(m), 2);
    ck_assert_uint_eq(calls, 2);
}
END_TEST

START_TEST(the_global_mark_notices_old_deaths) {
    open_heap("heap_limit=4M,verify=on,policy=nursery_only,nursery_age=0");
    vlhgc_intern_table *table = vlhgc_intern_table_new(heap, node_has_id);
    static const uint64_t id = 1;
    void *object = new_node(id), *doomed = NULL, *weak = NULL, *ephemeron = NULL;
    VLHGC_ROOTS(m, &object, &doomed, &weak, &ephemeron);
    doomed = new_list(5);
    weak = new_reference(VLHGC_WEAK, object, NULL);
    ephemeron = vlhgc_ephemeron_new(m, object, object);
    size_t calls = 0;
    vlhgc_set_finalizer(m, doomed, count_call, &calls);
    vlhgc_intern_add(m, table, id, &id, object);
    vlhgc_collect(m, VLHGC_GLOBAL);
    object = doomed = NULL;
    finish_mark();
    ck_assert_ptr_null(vlhgc_reference_get(m, weak));
    ck_assert_ptr_null(vlhgc_ephemeron_key(m, ephemeron));
    ck_assert_ptr_null(vlhgc_intern_find(m, table, id, &id));
    ck_assert_uint_eq(vlhgc_run_finalizers(m), 1);
}
END_TEST

void add_reference_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "references");
    tcase_add_test(tests, weak_goes_before_the_finalizer_and_phantom_after);
    tcase_add_loop_test(tests, one_collection_clears_a_weak_reference_and_queues_the_finalizer, 0,
                        WAY_COUNT);
    tcase_add_test(tests, references_outlive_their_queue);
    tcase_add_test(tests, soft_references_age_unless_they_are_read);
    tcase_add_test(tests, soft_references_give_way_before_the_heap_is_full);
    tcase_add_loop_test(tests, a_chain_of_ephemerons_takes_linear_work, 0, 3);
    tcase_add_loop_test(tests, an_old_key_keeps_a_young_value_that_is_a_key, 0, WAY_COUNT);
    tcase_add_test(tests, a_weak_map_of_passing_keys_stays_small);
    tcase_add_loop_test(tests, a_chain_in_a_weak_map_takes_linear_work, 0, WAY_COUNT);
    tcase_add_test(tests, a_young_key_dies_young_beside_old_ones);
    tcase_add_test(tests, a_weak_map_grows_a_little_at_a_time);
    tcase_add_loop_test(tests, what_is_read_during_a_mark_survives, 0, 12);
    tcase_add_test(tests, finalizers_run_once_and_only_when_asked);
    tcase_add_loop_test(tests, a_ring_is_finalized_whole_and_then_freed, 0, WAY_COUNT);
    tcase_add_test(tests, a_budget_bounds_the_finalizers_of_one_call);
    tcase_add_loop_test(tests, only_the_call_with_a_budget_lets_others_collect, 0, 2);
    tcase_add_test(tests, finalizers_may_have_any_number_of_functions);
    tcase_add_test(tests, the_global_mark_notices_old_deaths);
}
