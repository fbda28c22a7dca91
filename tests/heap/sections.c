/* When collections run: sections without them, the hook before a pause, the heap's outside bytes,
 * and the finalizers at a program's end. */
#include <sched.h>

#include "tests/heap/boxes.h"

/* ---- Sections ---- */

/* Nothing roots the list. */
static struct node *new_unrooted_list(size_t length) {
    struct node *list = NULL;
    for (size_t id = 1; id <= length; id++) {
        struct node *node = new_node(id);
        node->next = list;
        list = node;
    }
    return list;
}

enum { LENGTH = 20000 }; /* many times eden */

START_TEST(a_section_postpones_collections_to_a_poll_or_its_end) {
    bool polls = _i % 2;
    open_heap("heap_limit=16M,region_size=4K,eden_size=32K,verify=on,stress=%d", _i / 2 * 5000);
    vlhgc_no_collect_begin(m);
    vlhgc_no_collect_begin(m);
    ck_assert_ptr_nonnull(vlhgc_new_bytes(m, 100 * KIB));
    vlhgc_no_collect_end(m);
    struct node *list = new_unrooted_list(LENGTH);
    VLHGC_ROOTS(m, &list);
    ck_assert_uint_eq(seen.cycles, 0);
    if (polls) {
        vlhgc_poll(m);
    } else {
        vlhgc_no_collect_end(m);
        make_garbage(2 * KIB);
    }
    uint64_t cycles = seen.cycles;
    ck_assert_uint_gt(cycles, 0);
    vlhgc_poll(m);
    ck_assert_uint_eq(seen.cycles, cycles);
    check_list(list, LENGTH);
}
END_TEST

/* As in an interpreter that collects only between its instructions. */
START_TEST(polls_alone_keep_a_heap_going) {
    enum { SLOTS = 2000, ROUNDS = 100000 };
    open_heap("heap_limit=4M,deterministic=on");
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    vlhgc_no_collect_begin(m);
    for (size_t i = 0; i < ROUNDS; i++) {
        uint64_t cycles = seen.cycles;
        struct node **slot = &table[i % 8 ? 0 : i / 8 % SLOTS];
        check_list(*slot, *slot ? 20 : 0);
        vlhgc_store(m, slot, new_unrooted_list(20));
        expect(seen.cycles == cycles);
        vlhgc_poll(m);
    }
    ck_assert_uint_gt(seen.cycles, 10);
}
END_TEST

START_TEST(a_full_heap_gives_null_in_a_section_and_recovers_at_a_poll) {
    size_t bytes = _i ? 100 * KIB : 100, made = 0;
    open_heap("heap_limit=1M,verify=on");
    vlhgc_no_collect_begin(m);
    while (vlhgc_new_bytes(m, bytes))
        made += bytes;
    ck_assert(seen.cycles == 0 && made > MIB / 2);
    vlhgc_poll(m);
    ck_assert_ptr_nonnull(vlhgc_new_bytes(m, bytes));
}
END_TEST

static void *collect_once(void *data) {
    (void)data;
    m = vlhgc_attach(heap);
    vlhgc_collect(m, VLHGC_GLOBAL);
    vlhgc_detach(m);
    return NULL;
}

START_TEST(another_thread_waits_for_the_poll_of_a_section) {
    open_heap("heap_limit=16M");
    vlhgc_no_collect_begin(m);
    pthread_t other = start_thread(collect_once, NULL);
    while (!__atomic_load_n(&m->stop_, __ATOMIC_RELAXED))
        sched_yield();
    struct node *list = new_unrooted_list(LENGTH);
    VLHGC_ROOTS(m, &list);
    ck_assert_uint_eq(heap_stats().gc_count, 0);
    vlhgc_poll(m);
    ck_assert_uint_eq(heap_stats().global_count, 1);
    join_thread(other);
    check_list(list, LENGTH);
}
END_TEST

static void end_no_section(void) {
    open_heap("heap_limit=1M");
    vlhgc_no_collect_end(m);
}

START_TEST(one_end_too_many_is_a_fault) {
    struct test_run run = run_in_child(end_no_section);
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, "outside a section");
    test_run_free(&run);
}
END_TEST

/* ---- The hook ---- */

/* An interpreter's registers, which it writes back only when it must. */
static struct {
    struct node *for_root, *for_object;
    struct node *root, *object;
    uint64_t calls;
} machine;

static void write_back(vlhgc_mutator *mutator, void *data) {
    expect(mutator == m && data == &machine);
    machine.calls++;
    if (!machine.for_root)
        return;
    machine.root = machine.for_root;
    vlhgc_store(mutator, &machine.object->next, machine.for_object);
    machine.for_root = machine.for_object = NULL;
}

START_TEST(the_hook_runs_before_any_root_is_read) {
    open_heap("heap_limit=4M,verify=on,nursery_age=0,in_place=off");
    vlhgc_root_slots(heap, "machine", &machine.root, 2);
    machine.object = new_node(2);
    vlhgc_collect(m, VLHGC_GLOBAL);
    vlhgc_before_pause(heap, write_back, &machine);
    machine.for_object = new_unrooted_list(1);
    machine.for_root = new_unrooted_list(3);
    collect_by(_i);
    ck_assert_uint_gt(machine.calls, 0);
    vlhgc_before_pause(heap, NULL, NULL);
    machine.calls = 0;
    collect_every_way();
    ck_assert_uint_eq(machine.calls, 0);
    check_list(machine.root, 3);
    check_list(machine.object, 2);
}
END_TEST

static void allocate_in_section(vlhgc_mutator *mutator, void *root) {
    vlhgc_no_collect_begin(mutator);
    *(struct node **)root = new_unrooted_list(3);
    vlhgc_no_collect_end(mutator);
}

START_TEST(the_hook_may_allocate_where_that_does_not_move) {
    open_heap("heap_limit=4M,eden_size=64K,verify=on");
    struct node *list = NULL;
    VLHGC_ROOTS(m, &list);
    vlhgc_before_pause(heap, allocate_in_section, &list);
    collect_every_way();
    make_garbage(MIB);
    check_list(list, 3);
}
END_TEST

/* ---- Outside bytes ---- */

enum { BUFFER_BYTES = 256 * KIB };

static void give_back_buffer(void *address, void *data) {
    (void)address, (void)data;
    vlhgc_add_outside_bytes(heap, -BUFFER_BYTES);
}

/* The objects themselves would not fill eden once. */
START_TEST(outside_bytes_of_the_heap_bring_collections_about) {
    enum { BUFFERS = 10000 };
    bool in_section = _i;
    open_heap("heap_limit=64M,deterministic=on");
    vlhgc_type_spec spec = {.name = "buffer", .destructor = give_back_buffer};
    vlhgc_type type = vlhgc_type_from(heap, &spec, sizeof spec);
    uint64_t most_bytes = 0;
    if (in_section)
        vlhgc_no_collect_begin(m);
    for (int i = 0; i < BUFFERS; i++) {
        expect(vlhgc_new(m, type));
        vlhgc_add_outside_bytes(heap, BUFFER_BYTES);
        most_bytes = max_of(most_bytes, heap_stats().outside_bytes);
        if (in_section)
            vlhgc_poll(m);
    }
    ck_assert_uint_gt(seen.causes[VLHGC_CAUSE_OUTSIDE_MEMORY], 10);
    ck_assert_uint_le(most_bytes, 128 * MIB);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(heap_stats().outside_bytes, 0);
}
END_TEST

/* ---- The end of a program ---- */

static size_t finalized;

static void finalize_list(vlhgc_mutator *mutator, void *address, void *again) {
    check_list(address, 3);
    finalized++;
    expect(!again || vlhgc_set_finalizer(mutator, address, finalize_list, NULL));
    make_garbage(KIB);
}

/* A third of them are dead, and a mark may be at any stage of finding that out. */
START_TEST(all_finalizers_run_once_whether_due_or_not) {
    enum { COUNT = 600 };
    open_heap("heap_limit=4M,region_size=4K,eden_size=128K,verify=on,deterministic=on,"
              "policy=nursery_only,nursery_age=0,mark_step=8K");
    struct node **table = new_array(COUNT);
    VLHGC_ROOTS(m, &table);
    for (size_t i = 0; i < COUNT; i++) {
        vlhgc_store(m, &table[i], new_list(3));
        expect(vlhgc_set_finalizer(m, table[i], finalize_list, i == 1 ? table : NULL));
    }
    vlhgc_collect(m, VLHGC_GLOBAL);
    for (size_t i = 0; i < COUNT; i += 3)
        table[i] = NULL;
    for (int step = 0; step < _i; step++)
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    ck_assert_uint_eq(vlhgc_run_all_finalizers(m), COUNT);
    collect_every_way();
    ck_assert_uint_eq(vlhgc_run_finalizers(m), 0);
    ck_assert_uint_eq(vlhgc_run_all_finalizers(m), 1);
    ck_assert_uint_eq(finalized, COUNT + 1);
}
END_TEST

void add_section_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "sections");
    tcase_add_loop_test(tests, a_section_postpones_collections_to_a_poll_or_its_end, 0, 4);
    tcase_add_test(tests, polls_alone_keep_a_heap_going);
    tcase_add_loop_test(tests, a_full_heap_gives_null_in_a_section_and_recovers_at_a_poll, 0, 2);
    tcase_add_test(tests, another_thread_waits_for_the_poll_of_a_section);
    tcase_add_test(tests, one_end_too_many_is_a_fault);
    tcase_add_loop_test(tests, the_hook_runs_before_any_root_is_read, 0, WAY_COUNT);
    tcase_add_test(tests, the_hook_may_allocate_where_that_does_not_move);
    tcase_add_loop_test(tests, outside_bytes_of_the_heap_bring_collections_about, 0, 2);
    tcase_add_loop_test(tests, all_finalizers_run_once_whether_due_or_not, 0, 16);
}
