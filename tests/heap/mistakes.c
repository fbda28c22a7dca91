/* A program's mistakes, and how `stress` and `verify` report them. */
#include "tests/heap/fixture.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct holder {
    uint64_t raw[5];
    struct node *slot;
};

static struct holder *new_holder(void) {
    return vlhgc_new(m, VLHGC_TYPE(heap, struct holder, slot));
}

static struct node *stale_node(void) {
    struct node *unrooted = new_node(1);
    new_node(2);
    return unrooted;
}

static void read_a_stale_object(void) {
    open_heap("heap_limit=8M,region_size=64K,stress=1");
    const volatile struct node *node = stale_node();
    fputs("before\n", stderr);
    fprintf(stderr, "it read %d\n", (int)node->id);
}

START_TEST(a_stale_pointer_faults_at_once) {
    struct test_run run = run_in_child(read_a_stale_object);
    ck_assert(is_sanitized() ? run.status != 0 : run.status == 128 + SIGSEGV);
    assert_contains(run.err, "before");
    ck_assert_ptr_null(strstr(run.err, "it read"));
    test_run_free(&run);
}
END_TEST

static void store_a_stale_object(void) {
    open_heap("heap_limit=8M,stress=1");
    struct holder *holder = new_holder();
    VLHGC_ROOTS(m, &holder);
    vlhgc_store(m, &holder->slot, stale_node());
    new_node(3);
}

static void initialize_with_a_stale_object(void) {
    open_heap("heap_limit=8M,stress=1");
    struct node *unrooted = new_node(1);
    struct holder *holder = new_holder();
    VLHGC_ROOTS(m, &holder);
    holder->slot = unrooted;
    new_node(3);
}

static void root_a_stale_object(void) {
    open_heap("heap_limit=8M,stress=1");
    struct node *latecomer = stale_node();
    VLHGC_ROOTS(m, &latecomer);
    new_node(3);
}

static void register_a_stale_object(void) {
    open_heap("heap_limit=8M,stress=1");
    struct node *global = stale_node();
    vlhgc_root_slots(heap, "the globals", &global, 1);
    new_node(3);
}

static void skip_the_barrier(void) {
    open_heap("heap_limit=8M,verify=on");
    struct holder *holder = new_holder();
    VLHGC_ROOTS(m, &holder);
    vlhgc_collect(m, VLHGC_GLOBAL);
    struct node *young = new_node(1);
    holder->slot = young;
    vlhgc_collect(m, VLHGC_PARTIAL);
}

static void skip_the_barrier_between_old_objects(void) {
    open_heap("heap_limit=8M,verify=on,card_lists=all");
    struct holder *holder = new_holder();
    struct node *node = NULL;
    VLHGC_ROOTS(m, &holder, &node);
    vlhgc_use_context(m, 1);
    node = new_node(1);
    vlhgc_collect(m, VLHGC_PARTIAL);
    holder->slot = node;
    vlhgc_collect(m, VLHGC_PARTIAL);
}

/* All lie in one region, so no card list is owed anything. The mark has read only the first few. */
static void hide_an_object_from_the_mark(void) {
    open_heap("heap_limit=8M,region_size=256K,verify=on,deterministic=on,mark_step=1K,"
              "policy=nursery_only,nursery_age=0");
    struct node *list = new_list(1000);
    VLHGC_ROOTS(m, &list);
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    struct node *last_but_one = list;
    while (last_but_one->next->next)
        last_but_one = last_but_one->next;
    list->other = last_but_one->next;
    last_but_one->next = NULL;
    finish_mark();
}

static void point_into_an_object(void) {
    open_heap("heap_limit=8M");
    struct holder *holder = new_holder();
    VLHGC_ROOTS(m, &holder);
    vlhgc_store(m, &holder->slot, (struct node *)(void *)&new_node(1)->other);
    vlhgc_verify(m);
}

static void write_past_an_object(void) {
    open_heap("heap_limit=8M");
    char *bytes = vlhgc_new_bytes(m, 16);
    struct node *victim = new_node(1);
    VLHGC_ROOTS(m, &victim);
    memset(bytes, 0x7e, 24);
    vlhgc_verify(m);
}

static void unpin_too_often(void) {
    open_heap("heap_limit=8M,verify=on");
    struct node *node = new_node(1);
    expect(vlhgc_pin(m, node) && vlhgc_unpin(m, node));
    vlhgc_unpin(m, node);
}

static void overwrite_an_old_header(void) {
    open_heap("heap_limit=8M");
    struct node *list = new_list(2);
    VLHGC_ROOTS(m, &list);
    vlhgc_collect(m, VLHGC_GLOBAL);
    memset(list->next + 1, 0x7e, 8);
    vlhgc_verify(m);
}

static struct node *outside_slot;

static void trace_outside_slot(void *object, vlhgc_visitor *visitor) {
    (void)object;
    vlhgc_visit(visitor, &outside_slot);
}

static void forget_to_touch(void) {
    open_heap("heap_limit=8M,verify=on");
    void *owner = vlhgc_new(m, vlhgc_type_traced(heap, "the owner", 8, 0, trace_outside_slot));
    VLHGC_ROOTS(m, &owner);
    vlhgc_collect(m, VLHGC_PARTIAL);
    outside_slot = new_node(1);
    vlhgc_collect(m, VLHGC_PARTIAL);
}

static void pin_a_stale_object(void) {
    open_heap("heap_limit=8M,stress=1");
    vlhgc_pin(m, stale_node());
}

static void collect_while_blocking(void) {
    open_heap("heap_limit=8M");
    vlhgc_blocking_begin(m);
    vlhgc_collect(m, VLHGC_PARTIAL);
}

static void end_blocking_too_often(void) {
    open_heap("heap_limit=8M");
    vlhgc_blocking_end(m);
}

static void announce_a_switch_and_stay(void) {
    static char memory[KIB];
    open_heap("heap_limit=8M,conservative=on");
    vlhgc_stack_switch(m, vlhgc_stack_new(heap, memory, sizeof memory));
    vlhgc_collect(m, VLHGC_PARTIAL);
}

static void root_without_an_ampersand(void) {
    open_heap("heap_limit=8M,verify=on");
    struct node *forgetful = new_node(1);
    VLHGC_ROOTS(m, forgetful);
    vlhgc_collect(m, VLHGC_PARTIAL);
}

static bool collect_now(void *address, void *data) {
    (void)address, (void)data;
    vlhgc_collect(m, VLHGC_PARTIAL);
    return true;
}

static void collect_in_a_walk(void) {
    open_heap("heap_limit=8M");
    new_node(1);
    vlhgc_walk(m, collect_now, NULL);
}

static void store_a_stale_object_in_the_newest(void) {
    open_heap("heap_limit=8M,stress=1");
    struct node *unrooted = new_node(1);
    struct holder *holder = new_holder();
    vlhgc_store(m, &holder->slot, unrooted);
}

static void allocate_a_forgotten_type(void) {
    open_heap("heap_limit=8M,verify=on");
    vlhgc_new(m, (vlhgc_type){0});
}

static jmp_buf handler;

/* In one of AddressSanitizer's fake stacks, a skipped frame would stay whole and do no harm. */
static ON_THE_REAL_STACK void root_and_jump(bool jump) {
    struct node *node = NULL;
    VLHGC_ROOTS(m, &node);
    if (jump)
        longjmp(handler, 1);
    vlhgc_collect(m, VLHGC_PARTIAL);
}

static void forget_to_unwind_and_come_back(void) {
    open_heap("heap_limit=8M,verify=on");
    if (setjmp(handler) == 0)
        root_and_jump(true);
    root_and_jump(false);
}

static void forget_to_unwind_and_go_on(void) {
    open_heap("heap_limit=8M,stress=1");
    if (setjmp(handler) == 0)
        root_and_jump(true);
    scrub_stack();
    new_node(1);
}

static void *collect_with(void *mutator) {
    vlhgc_collect(mutator, VLHGC_PARTIAL);
    return NULL;
}

static void lend_the_mutator(void) {
    open_heap("heap_limit=8M,verify=on");
    pthread_join(start_thread(collect_with, m), NULL);
}

static const struct {
    void (*scenario)(void);
    const char *words[4];
} faults[] = {
    {store_a_stale_object, {"stale", "struct holder", "40"}},
    {initialize_with_a_stale_object, {"stale", "struct holder", "40"}},
    {root_a_stale_object, {"stale", "latecomer", "mistakes.c"}},
    {register_a_stale_object, {"stale", "the globals"}},
    {skip_the_barrier, {"barrier", "struct holder", "40", "struct node"}},
    {skip_the_barrier_between_old_objects, {"barrier", "struct holder", "40", "struct node"}},
    {hide_an_object_from_the_mark, {"mark has missed", "barrier", "struct node"}},
    {point_into_an_object, {"struct holder", "40"}},
    {write_past_an_object, {"header"}},
    {unpin_too_often, {"unpin", "struct node"}},
    {overwrite_an_old_header, {"header", "struct node"}},
    {forget_to_touch, {"vlhgc_touch", "the owner", "struct node"}},
    {pin_a_stale_object, {"stale"}},
    {collect_while_blocking, {"inside a blocking section"}},
    {end_blocking_too_often, {"outside a blocking section"}},
    {announce_a_switch_and_stay, {"vlhgc_stack_switch"}},
    {root_without_an_ampersand, {"forgetful", "&"}},
    {collect_in_a_walk, {"callback", "Moves"}},
    {store_a_stale_object_in_the_newest, {"vlhgc_store", "stale", "struct holder", "40"}},
    {allocate_a_forgotten_type, {"invalid type"}},
    {forget_to_unwind_and_come_back, {"vlhgc_unwind_roots"}},
    {forget_to_unwind_and_go_on, {"vlhgc_unwind_roots"}},
    {lend_the_mutator, {"another thread"}},
};

START_TEST(a_fault_is_named) {
    struct test_run run = run_in_child(faults[_i].scenario);
    ck_assert_msg(run.status == 128 + SIGABRT, "status %d: %.2000s", run.status, run.err);
    assert_contains(run.err, "vlhgc: ");
    for (int i = 0; i < TEST_COUNT(faults[_i].words) && faults[_i].words[i]; i++)
        assert_contains(run.err, faults[_i].words[i]);
    test_run_free(&run);
}
END_TEST

static void leave_a_field_out(void) {
    open_heap("heap_limit=8M");
    struct holder *holder = new_holder();
    struct node *half = vlhgc_new(m, VLHGC_TYPE(heap, struct node, next));
    VLHGC_ROOTS(m, &holder, &half);
    half->next = half;
    half->other = (struct node *)holder;
    vlhgc_verify(m);
    vlhgc_verify(m);
}

static void leave_a_tag_out(void) {
    heap = vlhgc_heap_new("heap_limit=8M", NULL);
    vlhgc_use_low_tags(heap, 1 << 1);
    m = vlhgc_attach(heap);
    void *untagged = vlhgc_weak_map_new(m);
    VLHGC_ROOTS(m, &untagged);
    vlhgc_verify(m);
}

static const struct {
    void (*scenario)(void);
    const char *place, *advice;
} suspicions[] = {{leave_a_field_out, "offset 8 of the 'struct node'", "missing from its type"},
                  {leave_a_tag_out, "&untagged", "lack its tag"}};

START_TEST(an_address_that_is_no_reference_gives_one_warning) {
    struct test_run run = run_in_child(suspicions[_i].scenario);
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, suspicions[_i].place);
    assert_contains(run.err, suspicions[_i].advice);
    ck_assert_ptr_eq(strchr(run.err, '\n'), strrchr(run.err, '\n'));
    test_run_free(&run);
}
END_TEST

static void keep_a_double_and_a_pinned_address(void) {
    open_heap("heap_limit=8M");
    struct node *number = vlhgc_new(m, node_type), *reader = NULL;
    VLHGC_ROOTS(m, &number, &reader);
    reader = vlhgc_new(m, node_type);
    void *buffer = vlhgc_new_bytes(m, 64);
    vlhgc_pin(m, buffer);
    vlhgc_collect(m, VLHGC_GLOBAL);
    reader->id = (uintptr_t)buffer;
    number->id = UINT64_C(0x3ff0) << 48 | (uintptr_t)reader;
    vlhgc_verify(m);
}

START_TEST(a_double_or_a_pinned_address_gives_no_warning) {
    struct test_run run = run_in_child(keep_a_double_and_a_pinned_address);
    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.err, "");
    test_run_free(&run);
}
END_TEST

static pthread_barrier_t attached;

static void *wait_undeclared_for_the_warning(void *data) {
    pthread_setname_np(pthread_self(), "dawdler");
    m = vlhgc_attach(heap);
    pthread_barrier_wait(&attached);
    for (struct stat err; fstat(STDERR_FILENO, &err) == 0 && err.st_size == 0;)
        usleep(10000);
    vlhgc_detach(m);
    return data;
}

static void be_late_for_a_pause(void) {
    open_heap("heap_limit=8M,verify=on");
    pthread_barrier_init(&attached, NULL, 2);
    pthread_t thread = start_thread(wait_undeclared_for_the_warning, NULL);
    pthread_barrier_wait(&attached);
    vlhgc_collect(m, VLHGC_PARTIAL);
    join_thread(thread);
}

START_TEST(a_late_thread_is_named) {
    struct test_run run = run_in_child(be_late_for_a_pause);
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "dawdler");
    assert_contains(run.err, "blocking section");
    test_run_free(&run);
}
END_TEST

void add_mistake_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "mistakes");
    tcase_add_test(tests, a_stale_pointer_faults_at_once);
    tcase_add_loop_test(tests, a_fault_is_named, 0, TEST_COUNT(faults));
    tcase_add_loop_test(tests, an_address_that_is_no_reference_gives_one_warning, 0,
                        TEST_COUNT(suspicions));
    tcase_add_test(tests, a_double_or_a_pinned_address_gives_no_warning);
    tcase_add_test(tests, a_late_thread_is_named);
}
