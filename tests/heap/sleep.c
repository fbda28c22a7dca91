/* Roots and stacks that sleep: what collections skip, and that they lose nothing by it. */
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/heap/boxes.h"

static void open_sleepy_heap(const char *options) {
    open_heap("heap_limit=16M,region_size=4K,verify=on,deterministic=on,in_place=off,"
              "policy=nursery_only,nursery_age=0,card_lists=all,%s",
              options);
}

/* The root slots that a partial collection reads. */
static uint64_t slots_read(void) {
    vlhgc_collect(m, VLHGC_PARTIAL);
    return seen.work.root_slots;
}

static void move_everything(enum way first) {
    vlhgc_set_policy(heap, choose_everything, NULL);
    collect_by(first);
    collect_every_way();
    vlhgc_set_policy(heap, NULL, NULL);
}

/* ---- Ranges ---- */

enum { SEGMENT = 512, DEPTH = 10 * SEGMENT + 100 };
static struct node *values[DEPTH], **top = values;

static void push_until(vlhgc_root *root, size_t depth) {
    while (top < values + depth) {
        *top = new_node((uint64_t)(top - values));
        if (root)
            vlhgc_touch_root(m, root, top);
        top++;
    }
}

static void check_values(void) {
    for (struct node **slot = values; slot < top; slot++)
        expect((*slot)->id == (uint64_t)(slot - values));
}

START_TEST(the_deep_part_of_a_range_sleeps_while_its_top_runs) {
    open_sleepy_heap("");
    vlhgc_root *root = vlhgc_root_stack(heap, "values", values, &top);
    push_until(NULL, DEPTH);
    ck_assert(slots_read() == DEPTH && slots_read() == DEPTH);
    vlhgc_touch_root(m, root, NULL);
    ck_assert_uint_eq(slots_read(), DEPTH);
    ck_assert_uint_eq(slots_read(), 0);
    for (size_t depth = DEPTH - 1; depth > SEGMENT; depth -= SEGMENT + 77) {
        top = values + depth;
        push_until(root, DEPTH);
        ck_assert_uint_eq(slots_read(), DEPTH - depth / SEGMENT * SEGMENT);
        ck_assert_uint_eq(slots_read(), 0);
        ck_assert_uint_eq(slots_read(), 0);
        ck_assert_uint_eq(seen.work.cards_scanned, 0);
    }
    move_everything(_i);
    check_values();
    top = values + SEGMENT + 1; /* a pop needs no touch */
    move_everything(_i);
    check_values();
    ck_assert_uint_lt(heap_stats().used_bytes, 128 * KIB);
    vlhgc_root_remove(heap, root);
    collect_by(_i % 2 ? BY_MARKING : BY_COMPACTING);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(heap_stats().used_bytes, 0);
}
END_TEST

static void touch_last_value(vlhgc_mutator *mutator, void *root) {
    vlhgc_touch_root(mutator, root, top - 1);
}

static bool count_nodes_only(void *object, void *count) {
    expect(vlhgc_type_id_of(object) == vlhgc_type_id(node_type));
    ++*(size_t *)count;
    return true;
}

START_TEST(a_walk_shows_nothing_of_a_sleeping_root_but_its_objects) {
    size_t count = 0;
    open_sleepy_heap("");
    vlhgc_root *root = vlhgc_root_stack(heap, "values", values, &top);
    push_until(root, DEPTH);
    slots_read();
    ck_assert_uint_eq(slots_read(), 0);
    vlhgc_walk(m, count_nodes_only, &count);
    ck_assert_uint_eq(count, DEPTH);
}
END_TEST

START_TEST(the_hook_may_do_the_touching) {
    open_sleepy_heap("");
    vlhgc_root *root = vlhgc_root_stack(heap, "values", values, &top);
    push_until(root, DEPTH);
    collect_every_way();
    vlhgc_before_pause(heap, touch_last_value, root);
    top--;
    push_until(NULL, DEPTH);
    ck_assert_uint_eq(slots_read(), DEPTH % SEGMENT);
    move_everything(_i);
    check_values();
}
END_TEST

/* The program moves leaves between sleeping roots, of which the mark has read some. */
START_TEST(a_mark_misses_nothing_that_moves_between_sleeping_roots) {
    enum { BOXES = 40, SLOTS = 50 };
    struct box *boxes[BOXES];
    open_sleepy_heap("");
    for (size_t b = 0; b < BOXES; b++) {
        boxes[b] = new_box(IN_SLEEPING_ROOT, VLHGC_SLOT_POINTER, SLOTS);
        for (size_t i = 0; i < SLOTS; i++)
            box_fill(&boxes[b], i, i);
    }
    collect_every_way();
    configure("mark_step=1K");
    uint64_t random = test_seed(), marks = heap_stats().completed_mark_count;
    while (heap_stats().completed_mark_count < marks + 2) {
        struct box *a = boxes[test_random(&random) % BOXES],
                   *b = boxes[test_random(&random) % BOXES];
        size_t i = test_random(&random) % SLOTS;
        const void *leaf = box_get(a, i);
        box_set(a, i, box_get(b, i));
        box_set(b, i, leaf);
        ck_assert_uint_le(slots_read(), 2 * SLOTS);
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    }
    make_garbage(MIB);
    for (size_t b = 0; b < BOXES; b++) {
        for (size_t i = 0; i < SLOTS; i++)
            expect(id_of(box_get(boxes[b], i)) == i);
        free_box(boxes[b]);
    }
}
END_TEST

static void forget_to_touch(void) {
    open_sleepy_heap("");
    vlhgc_root *root = vlhgc_root_stack(heap, "values", values, &top);
    push_until(root, 1);
    collect_every_way();
    values[0] = new_node(0);
    vlhgc_collect(m, VLHGC_PARTIAL);
}

START_TEST(verify_names_a_sleeping_root_that_was_written) {
    struct test_run run = run_in_child(forget_to_touch);
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, "the sleeping root 'values'");
    assert_contains(run.err, "vlhgc_touch_root");
    test_run_free(&run);
}
END_TEST

/* ---- Stacks ---- */

enum { FIBERS = 50, STACK_BYTES = 256 * KIB };

static struct fiber {
    ucontext_t context;
    vlhgc_stack *stack;
    struct node **variable; /* on its stack, as an open upvalue would name it */
    size_t length;
} fibers[FIBERS], *running;
static ucontext_t scheduler;
static bool is_conservative;
static void (*at_each_turn)(void);

/* Unlike swapcontext, these two are not intercepted by AddressSanitizer, which warns of it. */
static void switch_to(ucontext_t *from, const ucontext_t *to, vlhgc_stack *stack) {
    volatile bool resumed = false;
    getcontext(from);
    if (resumed)
        return;
    resumed = true;
    vlhgc_stack_switch(m, stack);
    setcontext(to);
}

static void take_turns(struct node **list) {
    for (running->variable = list;;) {
        check_list(*list, running->length);
        if (at_each_turn)
            at_each_turn();
        *list = new_list(++running->length);
        switch_to(&running->context, &scheduler, NULL);
    }
}

static ON_THE_REAL_STACK void run_fiber(void) {
    struct node *list = NULL;
    if (is_conservative)
        take_turns(&list);
    VLHGC_ROOTS(m, &list);
    take_turns(&list);
}

static void resume(struct fiber *fiber) {
    running = fiber;
    switch_to(&scheduler, &fiber->context, fiber->stack);
}

static void prepare(struct fiber *fiber) {
    char *lowest =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    expect(lowest != MAP_FAILED);
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = lowest, .ss_size = STACK_BYTES};
    makecontext(&fiber->context, run_fiber, 0);
    fiber->stack = vlhgc_stack_new(heap, lowest, STACK_BYTES);
    vlhgc_touch_stack(m, fiber->stack);
}

static void resume_all(void) {
    for (size_t i = 0; i < FIBERS; i++) {
        make_garbage(4 * KIB);
        resume(&fibers[i]);
    }
}

static void collect_partially(void) {
    vlhgc_collect(m, VLHGC_PARTIAL);
}

START_TEST(stacks_sleep_until_they_run_or_are_touched) {
    is_conservative = _i / WAY_COUNT;
    open_sleepy_heap(is_conservative ? "conservative=on" : "");
    for (size_t i = 0; i < FIBERS; i++)
        prepare(&fibers[i]);
    resume_all();
    ck_assert_uint_eq(slots_read(), is_conservative ? 0 : FIBERS);
    ck_assert_uint_eq(slots_read(), 0);
    resume(&fibers[0]);
    *fibers[1].variable = new_list(fibers[1].length = 7);
    vlhgc_touch_stack(m, fibers[1].stack);
    ck_assert_uint_eq(slots_read(), is_conservative ? 0 : 2);
    move_everything(_i % WAY_COUNT);
    at_each_turn = collect_partially; /* so each writes after the last stop that saw it run */
    resume_all();
    move_everything(_i % WAY_COUNT);
    resume_all();
    collect_every_way();
    for (size_t i = 0; i < FIBERS; i++)
        vlhgc_stack_free(heap, fibers[i].stack);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_le(heap_stats().used_bytes, is_conservative ? FIBERS * NODE_BYTES : 0);
}
END_TEST

/* To read it would be a fault. */
START_TEST(a_conservative_stack_that_sleeps_is_not_read) {
    is_conservative = true;
    open_sleepy_heap("conservative=on");
    prepare(fibers);
    resume(fibers);
    collect_every_way();
    uintptr_t kept = (uintptr_t)*fibers->variable;
    ck_assert(!mprotect(fibers->context.uc_stack.ss_sp, STACK_BYTES, PROT_NONE));
    move_everything(BY_COPYING);
    ck_assert(!mprotect(fibers->context.uc_stack.ss_sp, STACK_BYTES, PROT_READ | PROT_WRITE));
    ck_assert_uint_eq((uintptr_t)*fibers->variable, kept);
    resume(fibers);
}
END_TEST

/* Every region has a pin, and the heap is full but for their holes, which are then lent. */
static void pin_every_region(void) {
    for (void *object; (object = vlhgc_new_bytes(m, 8));) {
        expect(vlhgc_pin(m, object));
        vlhgc_no_collect_begin(m);
        for (int i = 0; i < 6; i++)
            vlhgc_new_bytes(m, 200);
        vlhgc_no_collect_end(m);
        if (heap_stats().global_count)
            return;
    }
}

/* The fiber runs at one stop, makes its list, and is found untouched at the next. */
START_TEST(a_stack_that_falls_asleep_keeps_objects_in_lent_holes) {
    is_conservative = _i;
    open_heap("heap_limit=256K,region_size=4K,verify=on,deterministic=on,conservative=%d,"
              "card_list_limit=0,stress=1000000000",
              is_conservative);
    prepare(fibers);
    pin_every_region();
    at_each_turn = collect_partially;
    for (int turn = 0; turn < 5; turn++) {
        resume(fibers);
        scrub_stack();
        collect_every_way();
    }
}
END_TEST

void add_sleep_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "sleep");
    tcase_add_loop_test(tests, the_deep_part_of_a_range_sleeps_while_its_top_runs, 0, WAY_COUNT);
    tcase_add_loop_test(tests, the_hook_may_do_the_touching, 0, WAY_COUNT);
    tcase_add_test(tests, a_walk_shows_nothing_of_a_sleeping_root_but_its_objects);
    tcase_add_test(tests, a_mark_misses_nothing_that_moves_between_sleeping_roots);
    tcase_add_test(tests, verify_names_a_sleeping_root_that_was_written);
    tcase_add_loop_test(tests, stacks_sleep_until_they_run_or_are_touched, 0, 2 * WAY_COUNT);
    tcase_add_test(tests, a_conservative_stack_that_sleeps_is_not_read);
    tcase_add_loop_test(tests, a_stack_that_falls_asleep_keeps_objects_in_lent_holes, 0, 2);
}
