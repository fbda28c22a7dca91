/* test-failures: each request to the system fails in turn. The outcome must be a clean error or a
 * slower success. In odd runs of a loop test, all later requests fail as well. */
#include "tests/heap/fixture.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "tests/heap/model/model.h"
#include "tests/heap/refusals.h"

static void fail_each_in_turn(enum request kind, bool lasting, void (*scenario)(void)) {
    uint64_t granted = 0;
    do {
        start_refusing(kind, granted++, lasting ? UINT64_MAX : 1);
        scenario();
    } while (stop_refusing());
    ck_assert_uint_gt(granted, 1);
}

static struct plan plan;

static void run_the_model(void) {
    model_run(&plan);
}

/* The runs come in pairs: a short one for each kind of request, and then a long one. */
START_TEST(the_model_survives_each_refusal) {
    enum request kind = _i / 2 % THREAD;
    plan = (struct plan){.seed = test_seed(),
                         .region_bytes = 4 * KIB,
                         .regions = 32,
                         .live_percent = 30,
                         .threads = 1,
                         .steps = _i < 2 * THREAD ? 600 : 3000,
                         .conservative = kind == MEMORY && test_seed() % 4 == 0,
                         .asks_globals = true,
                         .memory_fails = true};
    snprintf(plan.options, sizeof plan.options, "deterministic=on,eden_size=8K,verify=on,stress=%d",
             kind == MAPPING ? 50 : 0);
    fail_each_in_turn(kind, _i % 2, run_the_model);
}
END_TEST

/* No seed is sure to reach what a test is after, so it tries one after another. */
enum { MOST_RUNS = 20 };

static size_t granted_bytes;

/* A dead object leaves its regions committed. */
static void commit_regions_and_refuse_the_rest(vlhgc_heap *fresh) {
    vlhgc_mutator *mutator = vlhgc_attach(fresh);
    expect(mutator && vlhgc_new_bytes(mutator, granted_bytes));
    vlhgc_detach(mutator);
    start_refusing(MAPPING, 0, UINT64_MAX);
}

/* With this limit the stacks are committed as they grow. So the copier has only its workers' own,
 * the mark has its first part, and there is none to defer to. A fan is too much for each. */
START_TEST(the_model_survives_stacks_that_cannot_grow) {
    plan = (struct plan){.seed = test_seed(),
                         .region_bytes = 16 * KIB,
                         .regions = 2048,
                         .live_percent = 100,
                         .threads = 1 + _i,
                         .steps = 20000,
                         .chooser = CHOOSE_AT_RANDOM,
                         .asks_globals = true,
                         .memory_fails = true,
                         .fan_slots = 12000,
                         .prepare = commit_regions_and_refuse_the_rest};
    snprintf(plan.options, sizeof plan.options, "card_lists=all,mark_step=1M,%s",
             _i ? "workers=3" : "deterministic=on,verify=on");
    granted_bytes = 12 * MIB;
    uint64_t in_copier = 0, in_mark = 0;
    for (int run = 0; run < MOST_RUNS && !(in_copier && in_mark); run++, plan.seed++) {
        struct tally tally = model_run(&plan);
        expect(stop_refusing());
        in_copier += tally.paths[COPIER_OVERFLOWED];
        in_mark += tally.paths[MARK_OVERFLOWED];
    }
    ck_assert(in_copier && in_mark);
}
END_TEST

START_TEST(the_model_survives_regions_that_cannot_be_committed) {
    plan = (struct plan){.seed = test_seed(),
                         .region_bytes = 256 * KIB,
                         .regions = 256,
                         .live_percent = 100,
                         .threads = 1 + _i,
                         .steps = 6000,
                         .memory_fails = true,
                         .prepare = commit_regions_and_refuse_the_rest};
    snprintf(plan.options, sizeof plan.options, _i ? "workers=3" : "deterministic=on,verify=on");
    granted_bytes = 1;
    uint64_t refusals = 0;
    for (int run = 0; run < MOST_RUNS && !refusals; run++, plan.seed++) {
        refusals = model_run(&plan).refusals;
        stop_refusing();
    }
    ck_assert_uint_gt(refusals, 0);
}
END_TEST

static void count_type(unsigned id, const char *name, size_t objects, size_t bytes, void *calls) {
    (void)id, (void)name, (void)objects, (void)bytes;
    ++*(int *)calls;
}

static void count_step(const char *name, void *holder, void *slot, void *address, void *calls) {
    (void)name, (void)holder, (void)slot, (void)address;
    ++*(int *)calls;
}

static void inspect(void) {
    enum { LENGTH = 3000 };
    struct node *list = new_list(LENGTH), *last;
    void *ephemeron = NULL;
    VLHGC_ROOTS(m, &list, &ephemeron);
    ephemeron = vlhgc_ephemeron_new(m, list->next->next, list);
    vlhgc_collect(m, VLHGC_PARTIAL);
    for (last = list; last->next;)
        last = last->next;
    int types = 0, steps = 0;
    expect(vlhgc_census(m, count_type, &types) == (types > 0));
    expect(vlhgc_why_alive(m, last, count_step, &steps) == (steps ? LENGTH : -1));
    char memory[KIB];
    vlhgc_stack *stack = vlhgc_stack_new(heap, memory, sizeof memory);
    if (stack)
        vlhgc_stack_free(heap, stack);
    vlhgc_collect(m, VLHGC_GLOBAL);
    check_list(list, LENGTH);
}

static char options[1000];

static void log_and_inspect(void) {
    vlhgc_error error = {{0}};
    heap = vlhgc_heap_new(options, &error);
    expect(heap || error.message[0]);
    if (heap && (m = vlhgc_attach(heap)) &&
        vlhgc_type_id(node_type = VLHGC_TYPE(heap, struct node, next, other)) &&
        vlhgc_new(m, node_type)) /* it commits enough for all that follow */
        inspect();
    close_heap();
}

START_TEST(logs_and_inspection_survive_each_refusal) {
    snprintf(options, sizeof options, "heap_limit=4M,summary=on,log=%s/log,gclog=%s/gclog",
             test_folder(), test_folder());
    ck_assert(freopen("/dev/null", "w", stderr));
    fail_each_in_turn(_i / 2, _i % 2, log_and_inspect);
}
END_TEST

static void collect_with_four_workers(void) {
    enum { SLOTS = 20000 };
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 16 * MIB);
    vlhgc_collect(m, VLHGC_GLOBAL);
    finish_mark();
    churn(&table, SLOTS, 4 * MIB);
    vlhgc_verify(m);
}

START_TEST(work_goes_on_without_threads) {
    open_heap("heap_limit=32M,workers=4");
    start_refusing(THREAD, _i / 2, _i % 2 ? UINT64_MAX : 1);
    collect_with_four_workers();
    expect(stop_refusing());
}
END_TEST

static void log_to_a_full_disk(void) {
    open_heap("heap_limit=1M,log=%s/log", test_folder());
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit before, small;
    getrlimit(RLIMIT_FSIZE, &before);
    small = (struct rlimit){64 * KIB, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    for (int cycle = 0; cycle < 1000; cycle++)
        vlhgc_collect(m, VLHGC_PARTIAL);
    close_heap();
    setrlimit(RLIMIT_FSIZE, &before);
}

START_TEST(a_log_that_cannot_be_written_warns_once) {
    struct test_run run = run_in_child(log_to_a_full_disk);
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "/log");
    ck_assert_str_eq(strchr(run.err, '\n'), "\n");
    test_run_free(&run);
}
END_TEST

/* ---- Deep and wide graphs ---- */

enum { LIST_NODES = 10000000, FAN = 1000 };

static void *build_and_collect(void *data) {
    m = vlhgc_attach(heap);
    expect(m);
    struct node *list = NULL, ***tree = NULL;
    VLHGC_ROOTS(m, &list, &tree);
    start_refusing(MEMORY, 0, UINT64_MAX);
    list = new_list(LIST_NODES);
    tree = (struct node ***)new_array(FAN);
    for (size_t i = 0; i < FAN; i++) {
        vlhgc_store(m, &tree[i], new_array(FAN));
        for (size_t j = 0; j < FAN; j++)
            vlhgc_store(m, &tree[i][j], new_node(1));
    }
    for (enum way way = 0; way < WAY_COUNT; way++) {
        stop_refusing();
        configure(way == BY_ABORTING ? "copy_limit=0" : "copy_limit=auto");
        start_refusing(MEMORY, 0, UINT64_MAX);
        vlhgc_collect(m, way == BY_COMPACTING ? VLHGC_GLOBAL : VLHGC_PARTIAL);
        if (way == BY_MARKING)
            finish_mark();
    }
    stop_refusing();
    ck_assert_uint_le(seen.traced_objects, 12 * (LIST_NODES + FAN * FAN));
    check_list(list, LIST_NODES);
    for (size_t i = 0; i < FAN * FAN; i++)
        check_list(tree[i / FAN][i % FAN], 1);
    return data;
}

/* The C library and the sanitizers may insist on more, so a guard cuts the stack down. */
static void *on_a_small_stack(void *stack) {
    char *frame = __builtin_frame_address(0);
    expect(mprotect(stack, (frame - 64 * KIB - (char *)stack) / (4 * KIB) * 4 * KIB, PROT_NONE) ==
           0);
    return build_and_collect(NULL);
}

START_TEST(a_long_list_and_a_wide_tree_need_no_stack_and_no_malloc) {
    enum { STACK_BYTES = 4 * MIB };
    open_heap("heap_limit=1G,workers=2");
    void *stack =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    ck_assert_int_eq(pthread_attr_setstack(&attributes, stack, STACK_BYTES), 0);
    pthread_t thread;
    /* The thread soon has malloc fail, which ck_assert needs. */
    expect(pthread_create(&thread, &attributes, on_a_small_stack, stack) == 0);
    join_thread(thread);
    pthread_attr_destroy(&attributes);
    munmap(stack, STACK_BYTES);
}
END_TEST

START_TEST(allocation_fails_before_a_cgroup_is_full) {
    test_write("proc/self/cgroup", _i ? "0::/outer/inner\n" : "4:memory:/outer/inner\n");
    test_write(_i ? "sys/fs/cgroup/outer/inner/memory.max"
                  : "sys/fs/cgroup/memory/outer/inner/memory.limit_in_bytes",
               "1073741824\n");
    test_write(_i ? "sys/fs/cgroup/outer/memory.max"
                  : "sys/fs/cgroup/memory/outer/memory.limit_in_bytes",
               "134217728\n");
    system_root = test_folder();
    open_heap("%s", "");
    struct node *list = NULL;
    VLHGC_ROOTS(m, &list);
    size_t bytes = 0;
    for (struct node *node; (node = vlhgc_new(m, node_type)); list = node) {
        node->next = list;
        expect((bytes += NODE_BYTES) < 128 * MIB);
    }
    ck_assert_uint_gt(bytes, 32 * MIB);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    ck_assert_uint_lt(is_sanitized() ? 0 : usage.ru_maxrss * KIB, 128 * MIB);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("failures");
    TCase *tests = heap_case(suite, "refusals");
    tcase_add_loop_test(tests, the_model_survives_each_refusal, 0, 2 * THREAD);
    tcase_add_loop_test(tests, logs_and_inspection_survive_each_refusal, 0, 2 * THREAD);
    tcase_add_loop_test(tests, work_goes_on_without_threads, 0, 2 * 3);
    tcase_add_test(tests, a_log_that_cannot_be_written_warns_once);

    tests = heap_case(suite, "commitment");
    tcase_add_loop_test(tests, the_model_survives_stacks_that_cannot_grow, 0, 2);
    tcase_add_loop_test(tests, the_model_survives_regions_that_cannot_be_committed, 0, 2);

    tests = long_case(suite, "limits");
    tcase_add_loop_test(tests, the_model_survives_each_refusal, 2 * THREAD, 2 * THREAD + 2);
    tcase_add_test(tests, a_long_list_and_a_wide_tree_need_no_stack_and_no_malloc);
    tcase_add_loop_test(tests, allocation_fails_before_a_cgroup_is_full, 0, 2);
    return suite;
}
