/* Heaps on a machine whose pages are large, and in a program that ties its threads to CPUs. */
#include "tests/heap/fixture.h"

#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/heap/model/model.h"

/* ---- Pages of 64 KiB. The linker's --wrap sends the library's question here. ---- */

static size_t page_bytes; /* or 0, for the real size */

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
size_t __real_vlhgc_memory_page_bytes(void);
size_t __wrap_vlhgc_memory_page_bytes(void) {
    return page_bytes ? page_bytes : __real_vlhgc_memory_page_bytes();
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void use_large_pages(void) {
    page_bytes = 64 * KIB;
}

static const struct small_heap {
    const char *options;
    bool regions_fill_pages;
} small_heaps[] =
    {
        {"heap_limit=8M", true},
        {"heap_limit=1M", true},
        {"heap_limit=256K", false},
        {"heap_limit=8M,region_size=4K", false},
},
  *small_heap;

static void use_a_stale_object(void) {
    open_heap("stress=1,%s", small_heap->options);
    const volatile struct node *unrooted = new_node(1);
    new_node(2);
    fputs("before\n", stderr);
    const volatile struct node *next = unrooted->next;
    fputs("read\n", stderr);
    if (next)
        (void)next->id;
    fputs("followed\n", stderr);
}

START_TEST(stress_stops_a_stale_read) {
    small_heap = &small_heaps[_i];
    struct test_run run = run_in_child(use_a_stale_object);
    assert_contains(run.err, "before\n");
    ck_assert_ptr_null(strstr(run.err, small_heap->regions_fill_pages ? "\nread\n" : "followed\n"));
    ck_assert_int_ne(run.status, 0);
    test_run_free(&run);
}
END_TEST

static const char *const model_options[] = {"verify=on", "verify=on,stress=40"};

START_TEST(regions_may_share_a_page) {
    struct plan plan = {.seed = test_seed(),
                        .region_bytes = 4 * KIB,
                        .regions = 96,
                        .live_percent = 30,
                        .threads = 1,
                        .steps = 8000,
                        .asks_globals = true};
    snprintf(plan.options, sizeof plan.options, "%s", model_options[_i]);
    ck_assert_uint_gt(model_run(&plan).compared_objects, 0);
}
END_TEST

/* ---- The helpers' CPUs ---- */

static cpu_set_t all_cpus;

static void tie_to_one_cpu(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    expect(sched_setaffinity(0, sizeof one, &one) == 0);
}

static void assert_helpers_have_all_cpus(void) {
    struct node *list = new_list(8 * MIB / NODE_BYTES);
    VLHGC_ROOTS(m, &list);
    finish_mark();
    glob_t threads;
    int helpers = 0;
    ck_assert_int_eq(glob("/proc/self/task/*/comm", 0, NULL, &threads), 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char name[32] = "";
        FILE *file = fopen(threads.gl_pathv[i], "r");
        if (!file) /* it was dismissed a moment ago */
            continue;
        bool is_helper = fgets(name, sizeof name, file) && strcmp(name, "vlhgc\n") == 0;
        fclose(file);
        pid_t id = (pid_t)strtol(threads.gl_pathv[i] + strlen("/proc/self/task/"), NULL, 10);
        cpu_set_t cpus;
        if (is_helper && sched_getaffinity(id, sizeof cpus, &cpus) == 0) {
            ck_assert(CPU_EQUAL(&cpus, &all_cpus));
            helpers++;
        }
    }
    globfree(&threads);
    ck_assert_int_gt(helpers, 0);
}

static void note_all_cpus(void) {
    ck_assert_int_eq(sched_getaffinity(0, sizeof all_cpus, &all_cpus), 0);
}

/* An idle heap dismisses its helpers, so the same thread starts them a second time. */
START_TEST(helpers_do_not_follow_the_thread_that_needs_them) {
    open_heap("heap_limit=64M,workers=3");
    tie_to_one_cpu();
    assert_helpers_have_all_cpus();
    size_t threads = thread_count();
    for (int offers = 0; thread_count() >= threads; offers++) {
        expect(offers < 1000000);
        vlhgc_idle(m, 1000000);
    }
    assert_helpers_have_all_cpus();
}
END_TEST

static void *open_heap_on_one_cpu(void *unused) {
    tie_to_one_cpu();
    open_heap("heap_limit=64M,workers=3");
    assert_helpers_have_all_cpus();
    return unused;
}

START_TEST(helpers_do_not_follow_a_creator_that_has_one_cpu) {
    ck_assert_int_eq(pthread_join(start_thread(open_heap_on_one_cpu, NULL), NULL), 0);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("machines");
    TCase *tests = heap_case(suite, "large pages");
    tcase_add_checked_fixture(tests, use_large_pages, NULL);
    tcase_add_loop_test(tests, stress_stops_a_stale_read, 0, TEST_COUNT(small_heaps));
    tcase_add_loop_test(tests, regions_may_share_a_page, 0, TEST_COUNT(model_options));

    tests = heap_case(suite, "cpus");
    tcase_add_checked_fixture(tests, note_all_cpus, NULL);
    tcase_add_test(tests, helpers_do_not_follow_the_thread_that_needs_them);
    tcase_add_test(tests, helpers_do_not_follow_a_creator_that_has_one_cpu);
    return suite;
}
