/* Work that could make a pause of any length comes in pieces. It is judged by counts. */
#include "tests/heap/fixture.h"

#include <time.h>
#include <vlhgc/runtime.h>

#include "lib/atomic.h"

enum { CARD_SLOTS = (1 << VLHGC_CARD_SHIFT_) / sizeof(void *) };

static uint64_t most_cards;

static void watch_cards(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    most_cards = max_of(most_cards, cycle->copy_forward->cards_scanned);
}

/* ---- Stores without allocation ---- */

START_TEST(a_poll_collects_when_stores_have_used_up_the_quota) {
    enum { CARDS = 100000 };
    open_heap("heap_limit=128M,region_size=16K,deterministic=on,pause_target=500us");
    struct node **table = new_array(CARDS * CARD_SLOTS), *node = NULL;
    VLHGC_ROOTS(m, &table, &node);
    vlhgc_collect(m, VLHGC_GLOBAL);
    node = new_node(7);
    seen.also = watch_cards;
    for (size_t card = 0; card < CARDS; card++) {
        vlhgc_store(m, &table[card * CARD_SLOTS], node);
        vlhgc_poll(m);
    }
    ck_assert_uint_gt(seen.causes[VLHGC_CAUSE_DIRTY_CARDS], 0);
    ck_assert_uint_lt(most_cards, CARDS / 2);
    vlhgc_collect(m, VLHGC_PARTIAL);
    for (size_t card = 0; card < CARDS; card++)
        expect(table[card * CARD_SLOTS] == node && node->id == 7);
}
END_TEST

/* ---- A huge new array ---- */

enum { HUGE_SLOTS = 1 << 19, OLD_NODES = 2000, SLOTS_APART = HUGE_SLOTS / OLD_NODES };

/* Arrays of slots of the ordinary kind, of plain and of interior pointers, and with callbacks. */
enum array_kind {
    OF_VALUES,
    OF_POINTERS,
    OF_INTERIORS,
    WITH_A_RANGE,
    WITH_A_CONCURRENT_RANGE,
    ARRAY_KINDS
};
static vlhgc_type array_type;
static size_t array_length;
static uint64_t elements_traced;

static void trace_elements(void *array, size_t first, size_t end, vlhgc_visitor *visitor) {
    elements_traced += end - first;
    vlhgc_visit_range(visitor, (void **)array + first, end - first);
}

/* Some of these elements start in one piece of the reading, and have a slot in the next. */
enum { WIDE_SLOTS = 1 << 8 };

static void trace_wide_elements(void *array, size_t first, size_t end, vlhgc_visitor *visitor) {
    trace_elements(array, first * WIDE_SLOTS, end * WIDE_SLOTS, visitor);
}

static void allow_interior_pointers(void) {
    expect(vlhgc_use_interior_pointers(heap));
}

static void describe_arrays(enum array_kind kind) {
    vlhgc_type_spec spec = {.name = "array", .tail = VLHGC_REFERENCE_TAIL};
    if (kind == OF_POINTERS)
        spec.tail_kind = VLHGC_SLOT_POINTER;
    if (kind == OF_INTERIORS)
        spec.tail_kind = VLHGC_SLOT_INTERIOR;
    if (kind == WITH_A_CONCURRENT_RANGE) {
        spec.tail = WIDE_SLOTS * sizeof(void *);
        spec.trace_range = trace_wide_elements;
        spec.concurrent = true;
    }
    if (kind == WITH_A_RANGE) {
        spec.tail = sizeof(void *);
        spec.trace_range = trace_elements;
    }
    array_type = vlhgc_type_from(heap, &spec, sizeof spec);
    array_length = HUGE_SLOTS / (spec.concurrent ? WIDE_SLOTS : 1);
}

static void open_heap_for_a_huge_array(enum array_kind kind) {
    before_attaching = kind == OF_INTERIORS ? allow_interior_pointers : NULL;
    open_heap("heap_limit=64M,region_size=16K,eden_size=256K,deterministic=on,pause_target=100us,"
              "card_lists=all,verify=on");
    describe_arrays(kind);
}

/* The array is filled without the barrier, and is then all that holds some old nodes. */
static struct node **huge_array_of_nodes_after(vlhgc_cycle_kind collection) {
    struct node *list = new_list(OLD_NODES);
    VLHGC_ROOTS(m, &list);
    vlhgc_collect(m, collection);
    struct node **array = vlhgc_new_array(m, array_type, array_length);
    while (list) {
        struct node *node = list;
        list = node->next;
        vlhgc_store(m, &node->next, NULL);
        array[(node->id - 1) * SLOTS_APART] = node;
    }
    return array;
}

static struct node **huge_array_of_old_nodes(void) {
    return huge_array_of_nodes_after(VLHGC_PARTIAL);
}

static void check_huge_array(struct node *const *array) {
    for (size_t i = 0; i < OLD_NODES; i++)
        expect(array[i * SLOTS_APART]->id == i + 1);
}

START_TEST(what_an_unread_array_refers_to_stays_until_it_is_read) {
    enum { MOST_PARTIALS = 200 };
    open_heap_for_a_huge_array(_i);
    struct node **array = huge_array_of_old_nodes();
    VLHGC_ROOTS(m, &array);
    const struct node *first = array[0];
    vlhgc_set_policy(heap, choose_everything, NULL);
    size_t partials = 0;
    for (; array[0] == first && partials < MOST_PARTIALS; partials++) {
        vlhgc_collect(m, VLHGC_PARTIAL);
        check_huge_array(array);
    }
    /* Each has read what a pause of the target can, a byte in a nanosecond. */
    ck_assert_uint_gt(partials, HUGE_SLOTS * sizeof(void *) / 100000 / 2);
    ck_assert_uint_lt(partials, MOST_PARTIALS);
}
END_TEST

START_TEST(allocation_reads_it_between_pauses) {
    open_heap_for_a_huge_array(_i);
    struct node **array = huge_array_of_old_nodes();
    VLHGC_ROOTS(m, &array);
    const struct node *first = array[0];
    vlhgc_set_policy(heap, choose_everything, NULL);
    uint64_t cycles_before = seen.cycles;
    while (array[0] == first)
        make_garbage(64 * KIB);
    ck_assert_uint_lt(seen.cycles - cycles_before, 20);
    check_huge_array(array);
}
END_TEST

START_TEST(no_mark_ends_before_it_is_read) {
    open_heap_for_a_huge_array(_i);
    struct node **array = huge_array_of_old_nodes();
    VLHGC_ROOTS(m, &array);
    uint64_t cycles_before = seen.cycles;
    finish_mark();
    ck_assert_uint_gt(seen.cycles - cycles_before, HUGE_SLOTS * sizeof(void *) / 100000 / 2);
    make_garbage(4 * MIB);
    check_huge_array(array);
}
END_TEST

/* The mark has begun before the array was made, so only the reading can show it the nodes. */
START_TEST(a_running_mark_waits_for_it_too) {
    open_heap_for_a_huge_array(_i);
    configure("mark_step=1K");
    struct node **array = huge_array_of_nodes_after(VLHGC_MARK_INCREMENT);
    VLHGC_ROOTS(m, &array);
    ck_assert_int_ne(seen.mark.phase, VLHGC_MARK_IDLE);
    configure("mark_step=auto");
    finish_mark();
    ck_assert_uint_ge(seen.mark.marked_bytes, OLD_NODES * NODE_BYTES);
    make_garbage(4 * MIB);
    check_huge_array(array);
}
END_TEST

START_TEST(a_global_collection_needs_no_reading) {
    open_heap_for_a_huge_array(_i);
    struct node **array = huge_array_of_old_nodes();
    VLHGC_ROOTS(m, &array);
    vlhgc_collect(m, VLHGC_PARTIAL);
    vlhgc_collect(m, VLHGC_GLOBAL);
    collect_every_way();
    check_huge_array(array);
}
END_TEST

START_TEST(one_huge_array_after_another_needs_no_global_collection) {
    enum { ARRAYS = 40 };
    before_attaching = _i == OF_INTERIORS ? allow_interior_pointers : NULL;
    open_heap("heap_limit=64M,region_size=16K,deterministic=on,pause_target=100us");
    describe_arrays(_i);
    struct node **array = NULL;
    VLHGC_ROOTS(m, &array);
    for (size_t i = 0; i < ARRAYS; i++) {
        array = huge_array_of_old_nodes();
        make_garbage(64 * KIB);
        check_huge_array(array);
    }
    ck_assert_uint_eq(heap_stats().global_count, 0);
}
END_TEST

static uint64_t all_cards;

static void add_up_cards(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    all_cards += cycle->copy_forward->cards_scanned;
}

START_TEST(only_the_cards_with_references_are_left_for_pauses) {
    open_heap_for_a_huge_array(_i);
    struct node **array = huge_array_of_old_nodes();
    VLHGC_ROOTS(m, &array);
    seen.also = add_up_cards;
    make_garbage(4 * MIB);
    check_huge_array(array);
    ck_assert_uint_gt(all_cards, OLD_NODES / 2);
    ck_assert((all_cards > (uint64_t)4 * OLD_NODES) == (_i == WITH_A_RANGE));
}
END_TEST

START_TEST(cards_that_a_callback_shows_to_be_full_come_in_smaller_portions) {
    uint64_t most[2];
    for (size_t full = 0; full < 2; full++) {
        open_heap_for_a_huge_array(WITH_A_CONCURRENT_RANGE);
        struct node *node = new_node(7), **array = NULL;
        VLHGC_ROOTS(m, &node, &array);
        vlhgc_collect(m, VLHGC_GLOBAL);
        array = vlhgc_new_array(m, array_type, array_length);
        for (size_t i = 0; i < HUGE_SLOTS; i += full ? 1 : CARD_SLOTS)
            array[i] = node;
        most_cards = 0;
        seen.also = watch_cards;
        make_garbage(8 * MIB);
        most[full] = most_cards;
        expect(array[0] == node && node->id == 7);
        close_heap();
    }
    ck_assert_uint_gt(most[1], 0);
    ck_assert_uint_lt(2 * most[1], most[0]);
}
END_TEST

static uint64_t most_elements_traced;

static void watch_elements(const vlhgc_cycle *cycle, void *data) {
    (void)cycle, (void)data;
    most_elements_traced = max_of(most_elements_traced, elements_traced);
    elements_traced = 0;
}

START_TEST(no_pause_traces_much_of_a_huge_array_with_a_callback) {
    open_heap("heap_limit=64M,region_size=16K,deterministic=on,pause_target=100us");
    describe_arrays(WITH_A_RANGE);
    struct node **array = huge_array_of_old_nodes();
    VLHGC_ROOTS(m, &array);
    seen.also = watch_elements;
    make_garbage(32 * MIB);
    ck_assert_uint_gt(most_elements_traced, 0);
    ck_assert_uint_lt(most_elements_traced, HUGE_SLOTS / 4);
    check_huge_array(array);
}
END_TEST

/* ---- The wait for threads ---- */

static uint8_t attached;
enum { DAWDLE_NS = 20000000 };

/* It sees that a pause is waiting, and takes its time. */
static void *dawdle(void *unused) {
    m = vlhgc_attach(heap);
    store_byte(&attached, true);
    while (!load_byte(&m->stop_))
        continue;
    nanosleep(&(struct timespec){.tv_nsec = DAWDLE_NS}, NULL);
    vlhgc_poll(m);
    vlhgc_detach(m);
    return unused;
}

START_TEST(a_pause_includes_the_wait_for_threads) {
    open_heap("heap_limit=16M");
    pthread_t thread = start_thread(dawdle, NULL);
    while (!load_byte(&attached))
        continue;
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_ge(seen.cycle.stop_ns, DAWDLE_NS);
    ck_assert_uint_gt(seen.cycle.pause_ns, seen.cycle.stop_ns);
    join_thread(thread);
}
END_TEST

void add_pause_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "pauses");
    tcase_add_test(tests, a_poll_collects_when_stores_have_used_up_the_quota);
    tcase_add_test(tests, a_pause_includes_the_wait_for_threads);

    tests = heap_case(suite, "huge arrays");
    tcase_set_tags(tests, "serial");
    tcase_add_loop_test(tests, what_an_unread_array_refers_to_stays_until_it_is_read, 0,
                        ARRAY_KINDS);
    tcase_add_loop_test(tests, allocation_reads_it_between_pauses, 0, ARRAY_KINDS);
    tcase_add_loop_test(tests, no_mark_ends_before_it_is_read, 0, ARRAY_KINDS);
    tcase_add_loop_test(tests, a_running_mark_waits_for_it_too, 0, ARRAY_KINDS);
    tcase_add_loop_test(tests, a_global_collection_needs_no_reading, 0, ARRAY_KINDS);
    tcase_add_loop_test(tests, one_huge_array_after_another_needs_no_global_collection, 0,
                        ARRAY_KINDS);
    tcase_add_loop_test(tests, only_the_cards_with_references_are_left_for_pauses, 0, ARRAY_KINDS);
    tcase_add_test(tests, cards_that_a_callback_shows_to_be_full_come_in_smaller_portions);
    tcase_add_test(tests, no_pause_traces_much_of_a_huge_array_with_a_callback);
}
