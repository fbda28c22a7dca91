/* Steering `stress`, and having a fault explained. mistakes.c has the reports of `verify`. */
#include "tests/heap/fixture.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ALLOCATIONS = 2000, INTERVAL = 20 };

/* A digest of the allocations at which collections come. */
static uint64_t moments(void) {
    uint64_t digest = 0;
    for (uint64_t i = 0; i < ALLOCATIONS; i++) {
        uint64_t before = seen.cycles;
        new_node(i);
        digest = seen.cycles == before ? digest : digest * 31 + i;
    }
    return digest;
}

static uint64_t moments_with(int seed) {
    open_heap("heap_limit=4M,stress=%d,stress_seed=%d", INTERVAL, seed);
    uint64_t before = heap_stats().partial_count, digest = moments();
    uint64_t count = heap_stats().partial_count - before;
    ck_assert_uint_ge(count, ALLOCATIONS / INTERVAL * 2 / 3);
    ck_assert_uint_le(count, ALLOCATIONS / INTERVAL * 3 / 2);
    close_heap();
    return digest;
}

START_TEST(a_seed_gives_stress_other_moments_that_repeat) {
    uint64_t first = moments_with(1);
    ck_assert_uint_eq(moments_with(1), first);
    ck_assert_uint_ne(moments_with(2), first);
    ck_assert_uint_ne(moments_with(0), first);
}
END_TEST

START_TEST(stress_can_be_switched_on_and_off) {
    open_heap("heap_limit=16M,verify=on,stress=%d", _i ? 1000000 : 0);
    struct node *list = new_list(100);
    VLHGC_ROOTS(m, &list);
    for (int round = 0; round < 2; round++) {
        uint64_t before = heap_stats().partial_count;
        configure("stress=1");
        for (int i = 0; i < 20; i++)
            new_node(0);
        ck_assert_uint_eq(heap_stats().partial_count, before + 20);
        configure("stress=0");
        new_list(100);
        ck_assert_uint_eq(heap_stats().partial_count, before + 20);
        make_garbage(20 * MIB); /* through the regions that were made inaccessible */
        check_list(list, 100);
    }
}
END_TEST

static void explain_and_exit(int number, siginfo_t *info, void *context) {
    vlhgc_error why;
    (void)context;
    if (vlhgc_explain_fault(heap, info->si_addr, &why) &&
        write(STDERR_FILENO, why.message, strlen(why.message)) < 0)
        _exit(1);
    _exit(number);
}

__attribute__((no_sanitize("address"))) static void read_stale_node(void) {
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = explain_and_exit, .sa_flags = SA_SIGINFO}, NULL);
    open_heap("heap_limit=4M");
    const volatile struct node *unrooted = new_node(1);
    configure("stress=1");
    new_node(2);
    (void)unrooted->id;
}

START_TEST(a_fault_on_a_vacated_region_is_explained) {
    struct test_run run = run_in_child(read_stale_node);
    ck_assert_int_eq(run.status, SIGSEGV);
    ck_assert_msg(strstr(run.err, "is a stale pointer: a collection vacated"), "%s", run.err);
    test_run_free(&run);
}
END_TEST

START_TEST(no_other_fault_is_explained) {
    vlhgc_error why;
    struct sigaction action;
    open_heap("heap_limit=4M,stress=1,verify=on");
    char *object = (char *)new_node(1);
    ck_assert(!vlhgc_explain_fault(heap, object, &why));
    ck_assert(!vlhgc_explain_fault(heap, object + 3 * MIB, &why));
    ck_assert(!vlhgc_explain_fault(heap, NULL, &why) && !vlhgc_explain_fault(heap, &why, &why));
    ck_assert(sigaction(SIGSEGV, NULL, &action) == 0);
    ck_assert(is_sanitized() || action.sa_handler == SIG_DFL);
}
END_TEST

void add_debugging_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "debugging");
    tcase_add_test(tests, a_seed_gives_stress_other_moments_that_repeat);
    tcase_add_loop_test(tests, stress_can_be_switched_on_and_off, 0, 2);
    tcase_add_test(tests, a_fault_on_a_vacated_region_is_explained);
    tcase_add_test(tests, no_other_fault_is_explained);
}
