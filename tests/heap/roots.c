/* Pins, root frames, coroutine stacks and conservative roots. */
#include "tests/heap/fixture.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

START_TEST(a_pinned_object_stays_and_its_slots_follow) {
    open_heap("heap_limit=4M,verify=on,in_place=off");
    vlhgc_set_policy(heap, choose_everything, NULL);
    make_garbage(KIB);
    struct node *pinned = new_node(2);
    ck_assert(vlhgc_pin(m, pinned) && vlhgc_pin(m, pinned) && vlhgc_unpin(m, pinned));
    for (int round = 0; round < 2 * WAY_COUNT; round++) {
        vlhgc_use_context(m, 1);
        make_garbage(KIB);
        vlhgc_store(m, &pinned->next, new_node(1));
        const struct node *child = pinned->next;
        enum way way = (_i + round) % WAY_COUNT;
        collect_by(way);
        check_list(pinned, 2);
        ck_assert(way == BY_ABORTING || pinned->next != child);
        ck_assert(region_holding(pinned).pinned);
    }
    ck_assert(vlhgc_unpin(m, pinned));
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(heap_stats().used_bytes, 0);
}
END_TEST

START_TEST(one_unpin_too_many_is_refused) {
    open_heap("heap_limit=1M");
    struct node *node = new_node(1);
    ck_assert(!vlhgc_unpin(m, node));
    ck_assert(vlhgc_pin(m, node) && vlhgc_unpin(m, node));
    ck_assert(!vlhgc_unpin(m, node));
}
END_TEST

static jmp_buf escape;

static void descend(int frames) {
    struct node *inner = new_node(0);
    VLHGC_ROOTS(m, &inner);
    if (frames > 1)
        descend(frames - 1);
    if (frames == 1)
        longjmp(escape, 1);
}

static void jump_across_three_frames(void) {
    vlhgc_root_mark mark = vlhgc_mark_roots(m);
    if (!setjmp(escape))
        descend(3);
    vlhgc_unwind_roots(m, mark);
}

START_TEST(longjmp_leaves_only_the_outer_roots) {
    open_heap("heap_limit=1M,verify=on,in_place=off");
    struct node *outer = new_node(1);
    VLHGC_ROOTS(m, &outer);
    jump_across_three_frames();
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.work.root_slots, 1);
    ck_assert_uint_eq(seen.work.copy_objects, 1);
    check_list(outer, 1);
}
END_TEST

/* AddressSanitizer is the judge of this one. */
START_TEST(a_block_of_roots_may_outlast_its_mutator) {
    open_heap("heap_limit=1M");
    struct node *first = new_node(1), *second = NULL;
    VLHGC_ROOTS(m, &first);
    vlhgc_detach(m);
    m = vlhgc_attach(heap);
    VLHGC_ROOTS(m, &second);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(seen.work.root_slots, 1);
    close_heap();
}
END_TEST

/* ---- Coroutines ---- */

enum { COROUTINES = 1000, STACK_BYTES = 128 * KIB, GUARD_BYTES = 64 * KIB };

static struct coroutine {
    ucontext_t context;
    vlhgc_stack *stack;
} coroutines[COROUTINES], *running;
static ucontext_t scheduler;
static bool declares_roots;
static size_t finished;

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

static void hold_a_list(void) {
    struct node *list = new_list(5);
    if (declares_roots) {
        VLHGC_ROOTS(m, &list);
        switch_to(&running->context, &scheduler, NULL);
    } else {
        switch_to(&running->context, &scheduler, NULL);
    }
    check_list(list, 5);
    if (++finished % 250 == 0)
        vlhgc_collect(m, VLHGC_GLOBAL);
    switch_to(&running->context, &scheduler, NULL);
}

static void resume_each(size_t garbage_bytes) {
    for (running = coroutines; running < coroutines + COROUTINES; running++) {
        switch_to(&scheduler, &running->context, running->stack);
        make_garbage(garbage_bytes);
    }
}

/* The memory that it declares includes the guard page. */
static void prepare(struct coroutine *coroutine, char *lowest) {
    expect(mprotect(lowest + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) == 0);
    getcontext(&coroutine->context);
    coroutine->context.uc_stack = (stack_t){.ss_sp = lowest + GUARD_BYTES, .ss_size = STACK_BYTES};
    makecontext(&coroutine->context, hold_a_list, 0);
    coroutine->stack = vlhgc_stack_new(heap, lowest, GUARD_BYTES + STACK_BYTES);
    expect(coroutine->stack);
}

enum { STRIDE = GUARD_BYTES + STACK_BYTES };

/* Returns their stacks. */
static char *prepare_all(void) {
    char *stacks = mmap(NULL, COROUTINES * STRIDE + GUARD_BYTES, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(stacks != MAP_FAILED);
    for (size_t i = 0; i < COROUTINES; i++)
        prepare(&coroutines[i], stacks + i * STRIDE);
    return stacks;
}

static void finish_all(char *stacks) {
    resume_each(KIB);
    ck_assert_uint_eq(finished, COROUTINES);
    for (size_t i = 0; i < COROUTINES; i++)
        vlhgc_stack_free(heap, coroutines[i].stack);
    munmap(stacks, COROUTINES * STRIDE + GUARD_BYTES);
}

START_TEST(coroutine_stacks_hold_objects) {
    declares_roots = _i;
    open_heap("heap_limit=16M,region_size=4K,conservative=%d", !declares_roots);
    char *stacks = prepare_all();
    struct node *list = new_list(7);
    VLHGC_ROOTS(m, &list);
    collect_every_way();
    resume_each(KIB);
    collect_every_way();
    make_garbage(16 * MIB);
    finish_all(stacks);
    collect_every_way();
    check_list(list, 7);
}
END_TEST

/* A region's worth of garbage lies between the lists of any two. */
START_TEST(conservative_coroutines_do_not_take_a_region_each) {
    open_heap("heap_limit=256M,region_size=64K,eden_size=2M,conservative=on,deterministic=on");
    char *stacks = prepare_all();
    resume_each(64 * KIB);
    ck_assert_uint_lt(heap_stats().committed_bytes, 4 * MIB);
    ck_assert_uint_eq(heap_stats().global_count, 0);
    finish_all(stacks);
}
END_TEST

/* ---- Conservative roots ---- */

static void disturb(enum way first) {
    collect_by(first);
    collect_every_way();
    make_garbage(4 * MIB);
}

/* Alone in its region, so that no neighbour's pin keeps it in place. */
NEVER_INLINE struct node *lonely_list(size_t length) {
    make_garbage(8 * KIB);
    return new_list(length);
}

NEVER_INLINE char *last_byte_of(size_t bytes) {
    make_garbage(8 * KIB);
    char *object = vlhgc_new_bytes(m, bytes);
    memset(object, 'x', bytes);
    return object + bytes - 1;
}

NEVER_INLINE void fill_in(struct node **local) {
    *local = lonely_list(9);
}

/* The compiler keeps the six lists in callee-saved registers, as far as it has them. */
START_TEST(conservative_roots_hold_objects) {
    enum { SMALL = 1000, LARGE = 30000 };
    open_heap("heap_limit=2M,region_size=4K,conservative=on,verify=on");
    vlhgc_set_policy(heap, choose_everything, NULL);
    struct node *in_fake_stack;
    fill_in(&in_fake_stack);
    char *volatile small = last_byte_of(SMALL), *volatile large = last_byte_of(LARGE);
    struct node *a = lonely_list(1), *b = lonely_list(2), *c = lonely_list(3);
    struct node *d = lonely_list(4), *e = lonely_list(5), *f = lonely_list(6);
    scrub_stack();
    disturb(_i);
    check_list(a, 1), check_list(b, 2), check_list(c, 3);
    check_list(d, 4), check_list(e, 5), check_list(f, 6);
    check_list(in_fake_stack, 9);
    for (int i = 0; i < LARGE; i++)
        expect(large[-i] == 'x' && small[-i % SMALL] == 'x');
}
END_TEST

START_TEST(any_word_may_lie_on_a_conservative_stack) {
    enum { WORDS = 512, SPAN = 512 * KIB };
    open_heap("heap_limit=4M,region_size=4K,conservative=on,verify=on");
    uint64_t random = test_seed();
    volatile uintptr_t words[WORDS];
    uintptr_t first = (uintptr_t)new_node(1);
    struct node *list = NULL;
    for (int round = 0; round < 40; round++) {
        check_list(list, round ? 500 : 0);
        list = new_list(500);
        expect(vlhgc_new_slots(m, 1000, 0));
        for (size_t i = 0; i < WORDS; i++)
            words[i] = first - 64 + test_random(&random) % SPAN;
        collect_by(test_random(&random) % WAY_COUNT);
    }
    ck_assert_uint_lt(words[0], first + SPAN);
}
END_TEST

void add_root_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "roots");
    tcase_add_loop_test(tests, a_pinned_object_stays_and_its_slots_follow, 0, WAY_COUNT);
    tcase_add_test(tests, one_unpin_too_many_is_refused);
    tcase_add_test(tests, longjmp_leaves_only_the_outer_roots);
    tcase_add_test(tests, a_block_of_roots_may_outlast_its_mutator);
    tcase_add_loop_test(tests, coroutine_stacks_hold_objects, 0, 2);
    tcase_add_test(tests, conservative_coroutines_do_not_take_a_region_each);
    tcase_add_loop_test(tests, conservative_roots_hold_objects, 0, WAY_COUNT);
    tcase_add_test(tests, any_word_may_lie_on_a_conservative_stack);
}
