/* How much memory a heap takes and gives back. */
#include "tests/heap/fixture.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

START_TEST(a_small_program_has_a_small_heap) {
    size_t resident = resident_bytes(), threads = thread_count();
    open_heap("workers=4");
    check_list(new_list(1000), 1000);
    ck_assert_uint_eq(thread_count(), threads);
    ck_assert(is_sanitized() || resident_bytes() < resident + 2 * MIB);
}
END_TEST

START_TEST(one_worker_starts_no_thread) {
    enum { SLOTS = 10000 };
    size_t threads = thread_count();
    open_heap("heap_limit=16M,%s", _i ? "workers=1" : "workers=4,deterministic=on");
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 16 * MIB);
    collect_every_way();
    ck_assert_uint_eq(thread_count(), threads);
}
END_TEST

START_TEST(dropped_data_goes_back_to_the_system) {
    enum { SLOTS = 512, NODES = MIB / NODE_BYTES };
    open_heap("heap_limit=1G");
    struct node **lists = new_array(SLOTS);
    VLHGC_ROOTS(m, &lists);
    for (size_t i = 0; i < SLOTS; i++)
        vlhgc_store(m, &lists[i], new_list(NODES));
    ck_assert_uint_ge(resident_bytes(), 512 * MIB);
    lists = NULL;
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_lt(heap_stats().committed_bytes, 32 * MIB);
    ck_assert_uint_lt(is_sanitized() ? 0 : resident_bytes(), 32 * MIB);
}
END_TEST

static long page_faults(void) {
    struct rusage usage;
    ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_minflt;
}

static bool system_provides_pages_on_request(void) {
    enum { POPULATE_WRITE = 23 };
    return madvise(NULL, 0, POPULATE_WRITE) == 0;
}

/* The young data has 192 pages of each bitmap to itself, which no cycle has touched. */
START_TEST(pauses_in_a_large_heap_find_their_tables_resident) {
    enum { NODES = 48 * MIB / NODE_BYTES };
    open_heap("heap_limit=256M,region_size=1M,eden_size=64M,deterministic=on");
    struct node *old = new_list(NODES), *young = NULL;
    VLHGC_ROOTS(m, &old, &young);
    vlhgc_collect(m, VLHGC_PARTIAL);
    young = new_list(NODES);
    long faults = page_faults();
    vlhgc_collect(m, VLHGC_PARTIAL);
    ck_assert_uint_eq(seen.work.copy_bytes, 0);
    finish_mark();
    if (!is_sanitized() && system_provides_pages_on_request())
        ck_assert_int_lt(page_faults() - faults, 96);
    check_list(young, NODES);
}
END_TEST

static uint64_t most_committed_bytes;

static void watch_commitment(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    most_committed_bytes = max_of(most_committed_bytes, cycle->global->committed_bytes);
}

START_TEST(the_heap_follows_its_live_data_and_not_its_limit) {
    enum { LIVE_BYTES = 8 * MIB, SLOTS = LIVE_BYTES / CHURN_BYTES };
    open_heap("%s", "");
    seen.also = watch_commitment;
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 400 * MIB);
    ck_assert_uint_lt(most_committed_bytes, 3 * LIVE_BYTES + 32 * MIB);
}
END_TEST

/* In the second run, every mark is too slow to end by itself. */
START_TEST(outside_memory_stays_bounded) {
    enum { OBJECTS = 10000 };
    static struct node *lingering[30];
    open_heap("heap_limit=64M,nursery_age=0,%s", _i ? "deterministic=on,mark_step=1" : "");
    struct node *ballast = new_list(10000);
    VLHGC_ROOTS(m, &ballast);
    vlhgc_root_slots(heap, "lingering", lingering, TEST_COUNT(lingering));
    for (size_t i = 0; i < OBJECTS; i++) {
        struct node *owner = new_node(i);
        expect(vlhgc_set_outside_bytes(m, owner, 2 * MIB) &&
               vlhgc_set_outside_bytes(m, owner, MIB));
        if (i % 5 == 0)
            lingering[i / 5 % TEST_COUNT(lingering)] = owner;
        expect(heap_stats().outside_bytes <= 400 * MIB);
    }
    ck_assert_uint_gt(seen.causes[VLHGC_CAUSE_OUTSIDE_MEMORY], 0);
    ck_assert_uint_lt(seen.cycles, OBJECTS / 8);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(heap_stats().outside_bytes, TEST_COUNT(lingering) * MIB);
}
END_TEST

static size_t limit_address_space(void) {
    size_t room = 400 * MIB;
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur = mapped_bytes() + room;
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &limit), 0);
    return room;
}

START_TEST(the_default_heap_fits_the_address_space) {
    size_t room = limit_address_space();
    open_heap("workers=2");
    size_t limit_bytes = heap_stats().limit_bytes;
    ck_assert(room / 16 < limit_bytes && limit_bytes < room);
    check_list(new_list(limit_bytes / 2 / NODE_BYTES), limit_bytes / 2 / NODE_BYTES);
    void *volatile for_the_program = malloc(room / 8);
    ck_assert_ptr_nonnull(for_the_program);
    free(for_the_program);
}
END_TEST

START_TEST(a_limit_that_cannot_be_had_is_named) {
    limit_address_space();
    vlhgc_error error;
    ck_assert_ptr_null(vlhgc_heap_new("heap_limit=3G", &error));
    assert_contains(error.message, "heap_limit=3G");
    open_heap("heap_limit=128M");
    ck_assert_uint_eq(heap_stats().limit_bytes, 128 * MIB);
}
END_TEST

void add_sizing_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "sizing");
    tcase_add_loop_test(tests, one_worker_starts_no_thread, 0, 2);
    tcase_add_loop_test(tests, outside_memory_stays_bounded, 0, 2);

    tests = heap_case(suite, "process limits");
    tcase_set_tags(tests, "native");
    tcase_add_test(tests, a_small_program_has_a_small_heap);
    tcase_add_test(tests, pauses_in_a_large_heap_find_their_tables_resident);
    tcase_add_test(tests, the_default_heap_fits_the_address_space);
    tcase_add_test(tests, a_limit_that_cannot_be_had_is_named);

    tests = long_case(suite, "growth");
    tcase_add_test(tests, dropped_data_goes_back_to_the_system);
    tcase_add_test(tests, the_heap_follows_its_live_data_and_not_its_limit);
}
