/* Several threads, several heaps, and fork. */
#include "tests/heap/fixture.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t meeting;
static bool done;

static void meet(void) {
    pthread_barrier_wait(&meeting);
}

static pthread_t start_and_meet(void *(*run)(void *), void *data) {
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_t thread = start_thread(run, data);
    meet();
    return thread;
}

static bool is_done(void) {
    return __atomic_load_n(&done, __ATOMIC_ACQUIRE);
}

static void finish(pthread_t thread) {
    __atomic_store_n(&done, true, __ATOMIC_RELEASE);
    join_thread(thread);
}

START_TEST(attaching_nests) {
    open_heap("heap_limit=1M");
    ck_assert_ptr_eq(vlhgc_attach(heap), m);
    vlhgc_detach(m);
    struct node *list = new_list(10);
    VLHGC_ROOTS(m, &list);
    collect_every_way();
    check_list(list, 10);
}
END_TEST

static void *wait_for_the_mutex(void *mutex) {
    m = vlhgc_attach(heap);
    {
        struct node *list = new_list(10);
        const struct node *before = list;
        VLHGC_ROOTS(m, &list);
        meet();
        vlhgc_blocking_begin(m);
        vlhgc_blocking_begin(m);
        vlhgc_blocking_end(m);
        pthread_mutex_lock(mutex);
        pthread_mutex_unlock(mutex);
        errno = EDOM;
        vlhgc_blocking_end(m);
        expect(errno == EDOM && list != before);
        check_list(list, 10);
    }
    vlhgc_detach(m);
    return NULL;
}

START_TEST(a_blocked_thread_has_its_roots_updated) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    open_heap("heap_limit=4M,stress=1000000");
    pthread_mutex_lock(&mutex);
    pthread_t thread = start_and_meet(wait_for_the_mutex, &mutex);
    collect_every_way();
    pthread_mutex_unlock(&mutex);
    join_thread(thread);
}
END_TEST

static void *poll_with_an_undeclared_list(void *data) {
    m = vlhgc_attach(heap);
    struct node *list = new_list(10);
    meet();
    while (!is_done()) {
        vlhgc_poll(m);
        check_list(list, 10);
    }
    return data;
}

START_TEST(a_polling_thread_stops_and_has_its_stack_scanned) {
    open_heap("heap_limit=1M,conservative=on");
    pthread_t thread = start_and_meet(poll_with_an_undeclared_list, NULL);
    collect_every_way();
    make_garbage(2 * MIB);
    finish(thread);
}
END_TEST

static void *exit_attached(void *result) {
    m = vlhgc_attach(heap);
    vlhgc_attach(heap);
    *(struct node **)result = new_list(10);
    struct node *local = new_list(1000);
    VLHGC_ROOTS(m, &local);
    pthread_exit(NULL);
}

START_TEST(a_thread_may_exit_without_detaching) {
    enum { STACK_BYTES = 4 * MIB };
    static struct node *result;
    open_heap("heap_limit=4M,verify=on,conservative=%d", _i);
    vlhgc_root_slots(heap, "result", &result, 1);
    void *stack =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    ck_assert_int_eq(pthread_attr_setstack(&attributes, stack, STACK_BYTES), 0);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, &attributes, exit_attached, &result), 0);
    pthread_attr_destroy(&attributes);
    join_thread(thread);
    ck_assert_int_eq(mprotect(stack, STACK_BYTES, PROT_NONE), 0);
    collect_every_way();
    check_list(result, 10);
    munmap(stack, STACK_BYTES);
}
END_TEST

static void *sleep_and_read(void *pipe_end) {
    m = vlhgc_attach(heap);
    meet();
    for (ssize_t bytes = 1; bytes > 0;) {
        char byte;
        vlhgc_blocking_begin(m);
        expect(usleep(100) == 0);
        bytes = read(*(int *)pipe_end, &byte, 1);
        vlhgc_blocking_end(m);
        expect(bytes >= 0);
    }
    vlhgc_detach(m);
    return NULL;
}

START_TEST(no_system_call_is_interrupted) {
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    open_heap("heap_limit=4M,conservative=on");
    pthread_t thread = start_and_meet(sleep_and_read, &ends[0]);
    for (int cycle = 0; cycle < 1000; cycle++) {
        make_garbage(KIB);
        vlhgc_collect(m, cycle % (VLHGC_GLOBAL + 1));
        expect(cycle % 10 || write(ends[1], "x", 1) == 1);
    }
    close(ends[1]);
    join_thread(thread);
    ck_assert_uint_ge(seen.cycles, 1000);
}
END_TEST

/* ---- Two heaps ---- */

/* Wide enough to call for every worker. */
static void *new_tree(int depth) {
    void **tree = vlhgc_new_slots(m, 2, 0);
    expect(tree);
    VLHGC_ROOTS(m, &tree);
    for (int side = 0; depth > 0 && side < 2; side++)
        vlhgc_store(m, &tree[side], new_tree(depth - 1));
    return tree;
}

static size_t tree_size(void *const *tree) {
    return tree ? 1 + tree_size(tree[0]) + tree_size(tree[1]) : 0;
}

enum { DEPTH = 16, TREE_SIZE = (2 << DEPTH) - 1 };

static void *use_a_heap_and_free_it(void *object) {
    size_t threads = thread_count();
    vlhgc_heap *other = vlhgc_heap_new("heap_limit=1G,workers=4", NULL);
    expect(other && (m = vlhgc_attach(other)));
    {
        void *tree = new_tree(DEPTH);
        VLHGC_ROOTS(m, &tree);
        vlhgc_collect(m, VLHGC_GLOBAL);
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
        expect(tree_size(tree) == TREE_SIZE && thread_count() > threads);
        *(void **)object = tree;
    }
    size_t mapped = mapped_bytes();
    vlhgc_heap_free(other);
    expect(mapped_bytes() + KIB * MIB <= mapped);
    while (thread_count() > threads) /* a joined thread may be counted a little longer */
        sched_yield();
    return NULL;
}

START_TEST(heaps_know_nothing_of_each_other) {
    open_heap("heap_limit=4M,workers=1");
    struct node *list = new_list(100);
    VLHGC_ROOTS(m, &list);
    void *object = NULL;
    /* This thread declares no blocking section, so a pause that waited for it would hang. */
    pthread_join(start_thread(use_a_heap_and_free_it, &object), NULL);
    ck_assert_uint_eq(seen.cycles, 0);
    void *page = (void *)((uintptr_t)object & -(uintptr_t)sysconf(_SC_PAGESIZE));
    ck_assert(msync(page, 1, MS_ASYNC) == -1 && errno == ENOMEM);
    collect_every_way();
    check_list(list, 100);
}
END_TEST

/* ---- fork ---- */

static void *allocate_until_done(void *data) {
    m = vlhgc_attach(heap);
    meet();
    while (!is_done())
        check_list(new_list(100), 100);
    return data;
}

static void go_on_after_fork(void **tree) {
    for (int round = 0; round < 2; round++) {
        finish_mark();
        vlhgc_store(m, (void **)*tree + round, new_tree(DEPTH - 1));
        collect_every_way();
        expect(tree_size(*tree) == TREE_SIZE);
    }
    vlhgc_verify(m);
}

static size_t logged_cycles(pid_t process) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/log-%d", test_folder(), (int)process);
    char *log = test_read(path);
    size_t count = 0;
    for (const char *at = log; (at = strstr(at, "\"pause_ms\"")); at++)
        count++;
    free(log);
    return count;
}

START_TEST(parent_and_child_go_on_after_fork) {
    open_heap("heap_limit=32M,workers=4,log=%s/log-%%p", test_folder());
    void *tree = new_tree(DEPTH);
    VLHGC_ROOTS(m, &tree);
    vlhgc_collect(m, VLHGC_GLOBAL);
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    ck_assert_int_eq(seen.mark.phase, VLHGC_MARKING);
    pthread_t thread = _i ? start_and_meet(allocate_until_done, NULL) : pthread_self();
    vlhgc_fork_prepare(m);
    pid_t child = fork();
    if (child == 0 && is_thread_sanitized()) /* which cannot start threads in such a child */
        _exit(EXIT_SUCCESS);
    if (child == 0) {
        vlhgc_fork_child(m);
        go_on_after_fork(&tree);
        close_heap();
        _exit(EXIT_SUCCESS);
    }
    vlhgc_fork_parent(m);
    if (_i)
        finish(thread);
    go_on_after_fork(&tree);
    int status;
    ck_assert(waitpid(child, &status, 0) == child);
    ck_assert_int_eq(status, 0);
    close_heap();
    ck_assert_uint_eq(logged_cycles(getpid()), seen.cycles);
    ck_assert(is_thread_sanitized() || logged_cycles(child) >= 2 * WAY_COUNT);
}
END_TEST

void add_thread_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "threads");
    tcase_add_test(tests, attaching_nests);
    tcase_add_test(tests, a_blocked_thread_has_its_roots_updated);
    tcase_add_test(tests, a_polling_thread_stops_and_has_its_stack_scanned);
    tcase_add_loop_test(tests, a_thread_may_exit_without_detaching, 0, 2);
    tcase_add_test(tests, no_system_call_is_interrupted);
    tcase_add_test(tests, heaps_know_nothing_of_each_other);
    tests = heap_case(suite, "fork");
    tcase_set_tags(tests, "native");
    tcase_add_loop_test(tests, parent_and_child_go_on_after_fork, 0, 2);
}
