/* Several workers on one trace. Whether a helper wakes in time is up to the scheduler, so the tests
 * go on until one has. */
#include "tests/heap/fixture.h"

#include "gc/copy/worker.h"
#include "gc/heap/heap.h"

enum { MOST_TRIES = 200 };

/* ---- The bag ---- */

enum { BAG_THREADS = 4, TREE_DEPTH = 17, FEW_PACKETS = 8 };

static struct bag bag;
static uint64_t nodes_seen, nodes_left_out;

/* An item stands for a whole tree of that many levels. */
static void count_left_out(void *unused, word levels) {
    (void)unused;
    fetch_and_add(&nodes_left_out, ((uint64_t)1 << levels) - 1);
}

static void unfold(struct work *work) {
    uint64_t count = 0;
    while (work->depth || vlhgc_work_take(work, &bag)) {
        word levels = work->stack[--work->depth];
        for (int child = 0; child < 2 && levels > 1; child++)
            work->stack[work->depth++] = levels - 1;
        if (++count % 16 == 0)
            vlhgc_work_spill(work, &bag, work->depth / 2, count_left_out, NULL);
    }
    fetch_and_add(&nodes_seen, count);
    bag_leave(&bag);
}

static void *unfold_until_finished(void *work) {
    while (bag_join(&bag))
        unfold(work);
    return NULL;
}

/* Few packets are used again and again, which is what a chain has to withstand. */
START_TEST(every_item_of_a_bag_is_taken_once) {
    static struct work works[BAG_THREADS];
    static struct packet memory[1 + FEW_PACKETS];
    struct blocks packets = {.memory = {(char *)memory, sizeof memory, sizeof memory},
                             .block_bytes = sizeof *memory,
                             .budget = _i ? FEW_PACKETS : UINT32_MAX};
    bag = (struct bag){.packets = &packets};
    pthread_t threads[BAG_THREADS];
    bag_start(&bag);
    for (size_t i = 1; i < BAG_THREADS; i++)
        threads[i] = start_thread(unfold_until_finished, &works[i]);
    for (uint64_t trees = 1; trees <= MOST_TRIES; trees++)
        count_left_out(NULL, TREE_DEPTH * !vlhgc_bag_put(&bag, &(word){TREE_DEPTH}, 1));
    unfold(works);
    for (size_t i = 1; i < BAG_THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_gt(nodes_seen, 0);
    ck_assert_uint_eq(nodes_seen + nodes_left_out, MOST_TRIES * (((uint64_t)1 << TREE_DEPTH) - 1));
    ck_assert_uint_eq(packets.in_use, 0);
}
END_TEST

/* ---- The mark ---- */

enum { LISTS = 20000, LIST_LENGTH = 4 };

static void trace_node(void *object, vlhgc_visitor *visitor) {
    vlhgc_visit(visitor, &((struct node *)object)->next);
    vlhgc_visit(visitor, &((struct node *)object)->other);
}

/* Lists in a long array, which also point to each other across the regions. */
static struct node **new_web(void) {
    struct node **table = new_array(LISTS);
    VLHGC_ROOTS(m, &table);
    for (size_t i = 0; i < LISTS; i++) {
        struct node *list = new_list(LIST_LENGTH);
        vlhgc_store(m, &table[i], list);
        vlhgc_store(m, &list->other, table[mix_bits(i) % (i + 1)]);
    }
    return table;
}

static uint64_t shared_increments;

static void count_shared_increments(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    shared_increments += cycle->kind == VLHGC_MARK_INCREMENT && cycle->copy_forward->workers > 1;
}

/* `verify` checks that the mark is complete, each region's count, and the lists that it rebuilds.
 */
START_TEST(several_workers_mark_in_a_pause) {
    enum { ENOUGH_TO_RACE = 12 };
    open_heap("heap_limit=32M,region_size=16K,workers=4,verify=on,pause_target=1s");
    if (_i)
        node_type = vlhgc_type_traced(heap, "node", sizeof(struct node), 0, trace_node);
    struct node **table = new_web();
    VLHGC_ROOTS(m, &table);
    seen.also = count_shared_increments;
    for (int tries = 0; tries < MOST_TRIES && shared_increments < ENOUGH_TO_RACE; tries++)
        finish_mark();
    ck_assert_uint_ge(shared_increments, 2);
    ck_assert_uint_ge(seen.mark.marked_bytes, (size_t)LISTS * LIST_LENGTH * NODE_BYTES);
    for (size_t i = 0; i < LISTS; i++)
        check_list(table[i], LIST_LENGTH);
}
END_TEST

/* Waits until every helper that was asked has come. */
static unsigned count_helpers(void) {
    struct pool *pool = &heap->pool;
    for (;; sched_yield()) {
        pthread_mutex_lock(&pool->lock);
        unsigned arrived = pool->arrived, wanted = pool->wanted;
        pthread_mutex_unlock(&pool->lock);
        if (arrived == wanted)
            return arrived;
    }
}

START_TEST(several_helpers_mark_beside_the_program) {
    open_heap("heap_limit=32M,region_size=16K,workers=4,verify=on,mark_step=1K");
    struct node **table = new_web();
    VLHGC_ROOTS(m, &table);
    bool assisted = false;
    for (int tries = 0; tries < MOST_TRIES && !assisted; tries++) {
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
        for (size_t i = 1; i < LISTS; i++) {
            struct node *list = table[i];
            vlhgc_store(m, &table[i], table[i - 1]);
            vlhgc_store(m, &table[i - 1], list);
        }
        assisted = count_helpers() > 1;
    }
    ck_assert(assisted);
    configure("mark_step=auto");
    finish_mark();
    for (size_t i = 0; i < LISTS; i++)
        check_list(table[i], LIST_LENGTH);
}
END_TEST

/* ---- The copy-forward ---- */

START_TEST(several_workers_copy_a_large_eden) {
    open_heap("heap_limit=32M,region_size=16K,eden_size=8M,workers=4");
    for (int tries = 0; tries < MOST_TRIES && seen.work.workers < 2; tries++) {
        struct node **table = new_web();
        VLHGC_ROOTS(m, &table);
        vlhgc_collect(m, VLHGC_PARTIAL);
        for (size_t i = 0; i < LISTS; i++)
            check_list(table[i], LIST_LENGTH);
    }
    ck_assert_uint_gt(seen.work.workers, 1);
}
END_TEST

/* One worker has won an object's header, and is copying it into a hole of an old region. Another
 * reads the new address and shades it. The copy must not turn grey as well as black, or its bytes
 * would count twice. That moment lasts nanoseconds, so the test sets it up by hand. */
START_TEST(a_copy_that_is_being_made_is_not_shaded) {
    open_heap("heap_limit=8M,deterministic=on,mark_step=1K");
    struct node *list = new_list(1000), *last = NULL;
    VLHGC_ROOTS(m, &list);
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    for (last = list; last->next;)
        last = last->next;
    const struct space *space = &heap->space;
    size_t bit = bit_of(&space->geometry, (word *)last);
    ck_assert(is_marking(&heap->mark) && is_white(space, (word *)last));

    struct worker *other = heap->copier.workers;
    other->shared = true;
    for (int finished = false; finished <= true; finished++) {
        bit_assign(space->live, bit, finished);
        other->shaded = (struct buffer){1, {(word)last}};
        vlhgc_worker_flush_shaded(other);
        ck_assert_int_eq(bit_test(space->marked, bit), finished);
    }
    other->shared = false;
    finish_mark();
    check_list(list, 1000);
}
END_TEST

void add_worker_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "workers");
    tcase_add_loop_test(tests, every_item_of_a_bag_is_taken_once, 0, 2);
    tcase_add_loop_test(tests, several_workers_mark_in_a_pause, 0, 2);
    tcase_add_test(tests, several_helpers_mark_beside_the_program);
    tcase_add_test(tests, several_workers_copy_a_large_eden);
    tcase_add_test(tests, a_copy_that_is_being_made_is_not_shaded);
}
