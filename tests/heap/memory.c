/* Memory follows the live data, whatever the program looks like. Each test is one kind of program.
 */
#include "tests/heap/fixture.h"

#include <sys/wait.h>
#include <unistd.h>

/* Under a sanitizer, it is enough that the test gets this far. */
static void expect_resident_below(size_t bytes) {
    ck_assert_uint_lt(is_sanitized() ? 0 : resident_bytes(), bytes);
}

/* ---- Medium and large objects ---- */

/* The header tips each of these sizes over a quarter of a region, a half, a whole one, and four. */
START_TEST(round_buffers_are_charged_by_the_page) {
    enum { LIVE_BYTES = 32 * MIB, REGION_BYTES = 256 * KIB, MOST = 4 * LIVE_BYTES / REGION_BYTES };
    static const size_t sizes[] = {REGION_BYTES / 4, REGION_BYTES / 2, REGION_BYTES,
                                   4 * REGION_BYTES};
    static size_t *buffers[MOST];
    size_t bytes = sizes[_i], count = LIVE_BYTES / bytes, last = bytes / sizeof(size_t) - 1;
    uint64_t random = test_seed();
    expect(count > 0);
    open_heap("heap_limit=40M,region_size=256K,deterministic=on");
    vlhgc_root_slots(heap, "buffers", buffers, count);
    for (size_t made = 0; made < 3 * count; made++) {
        size_t slot = made < count ? made : test_random(&random) % count;
        expect(!buffers[slot] || buffers[slot][last] == slot);
        buffers[slot] = NULL;
        buffers[slot] = vlhgc_new_bytes(m, bytes);
        expect(buffers[slot] && !buffers[slot][0] && !buffers[slot][last]);
        buffers[slot][0] = buffers[slot][last] = slot;
        expect(heap_stats().committed_bytes <= 40 * MIB);
    }
}
END_TEST

/* The heap has room for each buffer, but all of it lies in the holes of old regions. */
START_TEST(a_large_request_needs_no_global_collection) {
    enum { LIVE_BYTES = 8 * MIB, SLOTS = LIVE_BYTES / CHURN_BYTES, BUFFERS = 6 };
    open_heap("heap_limit=24M,deterministic=on");
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 12 * LIVE_BYTES);
    for (int i = 0; i < BUFFERS; i++) {
        expect(vlhgc_new_bytes(m, 6 * MIB));
        churn(&table, SLOTS, 2 * LIVE_BYTES);
    }
    ck_assert_uint_eq(heap_stats().global_count, 0);
}
END_TEST

/* ---- Pins ---- */

START_TEST(new_objects_fill_the_regions_of_pinned_ones) {
    enum { PINS = 400, REGION_BYTES = 64 * KIB };
    static struct node *pinned[PINS];
    static bool holds_a_pin[PINS];
    open_heap("heap_limit=256M,region_size=64K,eden_size=1M,deterministic=on");
    size_t regions = 0;
    for (size_t i = 0; i < PINS; i++) {
        make_garbage(REGION_BYTES);
        expect(vlhgc_pin(m, pinned[i] = new_node(i)));
        vlhgc_store(m, &pinned[i]->other, new_list(3));
        size_t region = vlhgc_region_of(heap, pinned[i]);
        expect(region < PINS);
        regions += !holds_a_pin[region];
        holds_a_pin[region] = true;
    }
    ck_assert_uint_le(regions, 2 * MIB / REGION_BYTES);
    ck_assert_uint_lt(heap_stats().committed_bytes, 4 * MIB);
    ck_assert_uint_eq(heap_stats().global_count, 0);
    for (size_t i = 0; i < PINS; i++) {
        expect(pinned[i]->id == i);
        check_list(pinned[i]->other, 3);
    }
}
END_TEST

enum { SPARSE_PINS = 48 };
static struct node *sparse_pins[SPARSE_PINS];

/* Fills so many regions of 512K with a list, and pins a node in each. */
static struct node *new_list_around_pins(void) {
    struct node *list = NULL;
    VLHGC_ROOTS(m, &list);
    for (size_t i = 0; i < SPARSE_PINS; i++) {
        expect(vlhgc_pin(m, sparse_pins[i] = new_node(i)));
        for (size_t made = NODE_BYTES; made < 512 * KIB; made += NODE_BYTES) {
            struct node *node = new_node(0);
            node->next = list;
            list = node;
        }
    }
    return list;
}

static void check_sparse_pins(void) {
    for (size_t i = 0; i < SPARSE_PINS; i++)
        expect(sparse_pins[i]->id == i);
}

/* The pins keep 24 MiB of regions in use. */
START_TEST(free_pages_between_pins_do_not_count_against_the_limit) {
    size_t resident = resident_bytes();
    open_heap("heap_limit=32M,region_size=512K,deterministic=on");
    new_list_around_pins();
    char *large = vlhgc_new_bytes(m, 22 * MIB);
    ck_assert_ptr_nonnull(large);
    memset(large, 1, 22 * MIB);
    ck_assert_uint_le(heap_stats().committed_bytes, 32 * MIB);
    expect_resident_below(resident + 32 * MIB / 10 * 11 + 4 * MIB);
    check_sparse_pins();
}
END_TEST

/* A sparse region has returned pages, and the rest of the limit is full. Once it is unpinned, to
 * pack the heap anew would at times take a page more. */
START_TEST(compacting_a_full_heap_keeps_within_the_limit) {
    enum { LIMIT = 512 * KIB, SMALL = 100, MOST = 2 * SMALL, ROUNDS = 100 };
    static void *kept[MOST];
    uint64_t random = test_seed();
    for (int round = 0; round < ROUNDS; round++) {
        open_heap("heap_limit=512K,region_size=16K,deterministic=on");
        memset(kept, 0, sizeof kept);
        vlhgc_root_slots(heap, "kept", kept, MOST);
        expect(vlhgc_pin(m, kept[0] = vlhgc_new_bytes(m, 4000)));
        size_t count = 1;
        while (count < SMALL)
            expect(kept[count++] = vlhgc_new_bytes(m, 2000 + test_random(&random) % 2000));
        vlhgc_collect(m, VLHGC_GLOBAL);
        for (size_t i = 1; i < count; i++)
            if (vlhgc_region_of(heap, kept[i]) == vlhgc_region_of(heap, kept[0]))
                kept[i] = NULL;
        for (size_t bytes = 40 * KIB; bytes >= 16 * KIB; bytes -= 4 * KIB)
            while ((kept[count] = vlhgc_new_bytes(m, bytes)))
                count++;
        vlhgc_unpin(m, kept[0]);
        expect(!vlhgc_new_bytes(m, 64 * KIB));
        ck_assert_uint_le(heap_stats().committed_bytes, LIMIT);
        close_heap();
    }
}
END_TEST

/* The same where packing would leave each region too dense to give back its last pages. */
START_TEST(compacting_into_dense_regions_keeps_within_the_limit) {
    enum { LIMIT = 24 * MIB, OBJECT_BYTES = 64600, PER_REGION = MIB / OBJECT_BYTES, MOST = 1000 };
    static void *kept[MOST];
    open_heap("heap_limit=24M,region_size=1M,deterministic=on");
    vlhgc_root_slots(heap, "kept", kept, MOST);
    size_t count = 0, small = (size_t)16 * PER_REGION;
    for (; count < small; count++)
        expect((kept[count] = vlhgc_new_bytes(m, OBJECT_BYTES)) && vlhgc_pin(m, kept[count]));
    for (size_t i = PER_REGION - 1; i < small; i += PER_REGION) {
        vlhgc_unpin(m, kept[i]);
        kept[i] = NULL;
    }
    for (size_t bytes = MIB; bytes > 300 * KIB; bytes -= 4 * KIB)
        while ((kept[count] = vlhgc_new_bytes(m, bytes)))
            count++;
    for (size_t i = 0; i < small; i++)
        if (kept[i])
            vlhgc_unpin(m, kept[i]);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_le(heap_stats().committed_bytes, LIMIT);
}
END_TEST

/* ---- Threads ---- */

enum { THREADS = 64 };
static pthread_barrier_t meeting;

static void meet(void) {
    vlhgc_blocking_begin(m);
    pthread_barrier_wait(&meeting);
    vlhgc_blocking_end(m);
}

static void *allocate_once_and_sleep(void *data) {
    m = vlhgc_attach(heap);
    struct node *list = new_list(3);
    VLHGC_ROOTS(m, &list);
    meet();
    meet();
    check_list(list, 3);
    return data;
}

/* Returns the statistics after the same work, beside so many sleepers. */
static vlhgc_global_stats work_beside_sleepers(unsigned count) {
    enum { SLOTS = 4000 };
    pthread_t threads[THREADS];
    open_heap("heap_limit=1G,region_size=1M,deterministic=on");
    pthread_barrier_init(&meeting, NULL, count + 1);
    for (unsigned i = 0; i < count; i++)
        threads[i] = start_thread(allocate_once_and_sleep, NULL);
    meet();
    ck_assert_uint_le(heap_stats().committed_bytes, MIB); /* they share one region */
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 32 * MIB);
    vlhgc_global_stats stats = heap_stats();
    meet();
    for (unsigned i = 0; i < count; i++)
        join_thread(threads[i]);
    pthread_barrier_destroy(&meeting);
    close_heap();
    return stats;
}

START_TEST(sleeping_threads_take_no_eden) {
    vlhgc_global_stats alone = work_beside_sleepers(0), beside = work_beside_sleepers(THREADS);
    ck_assert_uint_le(beside.eden_bytes, alone.eden_bytes + MIB);
    ck_assert_uint_le(beside.committed_bytes, alone.committed_bytes + 2 * MIB);
    ck_assert_uint_le(beside.partial_count, alone.partial_count + 1);
}
END_TEST

enum { CARDS_EACH = 1000, SLOTS_PER_CARD = 16 };
static struct node **shared_table;
static uint64_t most_dirty_cards;

static void watch_dirty_cards(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    most_dirty_cards = max_of(most_dirty_cards, cycle->copy_forward->dirty_cards);
}

static void *dirty_a_few_cards(void *index) {
    m = vlhgc_attach(heap);
    for (size_t card = 0; card < CARDS_EACH; card++) {
        size_t slot = ((size_t)index * CARDS_EACH + card) * SLOTS_PER_CARD;
        vlhgc_store(m, &shared_table[slot], new_node(card));
    }
    meet();
    return NULL;
}

/* No thread comes near the quota by itself. */
START_TEST(the_card_quota_is_for_all_threads_together) {
    pthread_t threads[THREADS];
    open_heap("heap_limit=128M,region_size=16K,eden_size=16M,deterministic=on,pause_target=500us");
    vlhgc_root_slots(heap, "table", &shared_table, 1);
    shared_table = new_array(THREADS * CARDS_EACH * SLOTS_PER_CARD);
    vlhgc_collect(m, VLHGC_GLOBAL);
    seen.also = watch_dirty_cards;
    pthread_barrier_init(&meeting, NULL, THREADS + 1);
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(dirty_a_few_cards, (void *)i);
    meet();
    for (size_t i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    ck_assert_uint_gt(seen.causes[VLHGC_CAUSE_DIRTY_CARDS], 1);
    ck_assert_uint_lt(most_dirty_cards, THREADS * CARDS_EACH / 2);
    for (size_t card = 0; card < THREADS * CARDS_EACH; card++)
        expect(shared_table[card * SLOTS_PER_CARD]->id == card % CARDS_EACH);
}
END_TEST

/* ---- Idle time. With `deterministic=on`, what is offered stands in for the clock. ---- */

enum { MILLISECOND_US = 1000, SECOND_US = 1000 * MILLISECOND_US };

static void idle_until_done(uint64_t microseconds) {
    for (int calls = 0; vlhgc_idle(m, microseconds); calls++)
        expect(calls < 10000);
}

/* As an event loop does that has nothing to do. */
static void idle_for(int seconds) {
    for (int tenth = 0; tenth < 10 * seconds; tenth++)
        vlhgc_idle(m, SECOND_US / 10);
}

START_TEST(an_idle_heap_gives_back_eden_and_its_threads) {
    size_t resident = resident_bytes(), threads = thread_count();
    open_heap("eden_size=16M,%s", _i ? "workers=2" : "deterministic=on");
    struct node *list = new_list(1000);
    VLHGC_ROOTS(m, &list);
    make_garbage(40 * MIB);
    ck_assert_uint_ge(heap_stats().committed_bytes, 16 * MIB);
    idle_until_done(MILLISECOND_US);
    ck_assert_uint_le(heap_stats().committed_bytes, 256 * KIB);
    expect_resident_below(resident + 3 * MIB);
    for (int looks = 0; !is_sanitized() && thread_count() > threads; looks++) {
        expect(looks < 10000);
        usleep(1000); /* the system counts a thread for a moment after it has been joined */
    }
    make_garbage(20 * MIB);
    collect_every_way();
    check_list(list, 1000);
}
END_TEST

/* In the second run the mark frees no region, as each has a pin. */
START_TEST(elapsed_time_finds_what_died_without_allocation) {
    open_heap("heap_limit=64M,region_size=512K,deterministic=on");
    struct node *list = _i ? new_list_around_pins() : new_list(24 * MIB / NODE_BYTES);
    VLHGC_ROOTS(m, &list);
    if (_i) /* the last region's too */
        expect(vlhgc_pin(m, new_node(0)));
    idle_until_done(10 * MILLISECOND_US);
    uint64_t marks = heap_stats().completed_mark_count;
    list = NULL;
    ck_assert(!vlhgc_idle(m, MILLISECOND_US));
    ck_assert_uint_ge(heap_stats().committed_bytes, 24 * MIB);
    idle_for(5);
    ck_assert_uint_gt(heap_stats().completed_mark_count, marks);
    ck_assert_uint_lt(heap_stats().committed_bytes, 24 * MIB / 3);
    if (_i)
        check_sparse_pins();
}
END_TEST

START_TEST(marks_of_a_heap_that_does_not_change_grow_rare) {
    open_heap("heap_limit=8M,deterministic=on");
    struct node *list = new_list(MIB / NODE_BYTES);
    VLHGC_ROOTS(m, &list);
    idle_for(600);
    ck_assert_uint_ge(heap_stats().completed_mark_count, 5);
    ck_assert_uint_le(heap_stats().completed_mark_count, 15);
    check_list(list, MIB / NODE_BYTES);
}
END_TEST

/* The time in which one mark runs must not make the next one due. */
START_TEST(idle_work_ends_however_much_time_is_offered) {
    static const uint64_t offers[] = {1, 600ULL * SECOND_US, UINT64_MAX / 4000, UINT64_MAX};
    open_heap("heap_limit=8M,deterministic=on");
    struct node *list = new_list(64 * KIB / NODE_BYTES);
    VLHGC_ROOTS(m, &list);
    for (int round = 0; round < 5; round++) {
        make_garbage(64 * KIB);
        idle_until_done(offers[_i]);
        ck_assert_uint_le(heap_stats().used_bytes, 64 * KIB);
    }
    check_list(list, 64 * KIB / NODE_BYTES);
}
END_TEST

/* ---- A global collection ---- */

/* A list of pairs leaves one item on a tracer's stack for each pair, in one of the two orders. */
START_TEST(a_global_collection_stays_within_the_promise) {
    enum { LIMIT_BYTES = 48 * MIB, PAIRS = LIMIT_BYTES / 10 * 8 / 40 };
    size_t resident = resident_bytes();
    open_heap("heap_limit=48M,workers=2");
    void **list = NULL, *box = NULL;
    VLHGC_ROOTS(m, &list, &box);
    for (size_t i = 0; i < PAIRS; i++) {
        box = new_array(1);
        void **pair = (void **)new_array(2);
        pair[_i] = list;
        pair[!_i] = box;
        list = pair;
    }
    make_garbage(LIMIT_BYTES / 2);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(heap_stats().used_bytes, PAIRS * 40);
    ck_assert_uint_lt(is_sanitized() ? 0 : peak_resident_bytes(),
                      resident + LIMIT_BYTES / 10 * 11 + 4 * MIB);
}
END_TEST

/* ---- Fork ---- */

enum { SHARED_BYTES = 16 * MIB, SHARED_NODES = SHARED_BYTES / NODE_BYTES };

/* Every page of it has a hole, once a mark has found the junk dead. */
static struct node *new_list_among_junk(void) {
    struct node *list = NULL, *junk = NULL;
    VLHGC_ROOTS(m, &list, &junk);
    for (size_t id = 1; id <= SHARED_NODES; id++) {
        struct node *node = new_node(id);
        node->next = list;
        list = node;
        if (id % 10 == 0) {
            node = new_node(0);
            node->next = junk;
            junk = node;
        }
    }
    vlhgc_collect(m, VLHGC_GLOBAL);
    return list;
}

static size_t shared_after_working(struct node *const *list, bool asks_global) {
    enum { SLOTS = 4000 };
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    for (int round = 0; round < 3; round++) {
        churn(&table, SLOTS, 16 * MIB);
        finish_mark();
    }
    if (asks_global)
        vlhgc_collect(m, VLHGC_GLOBAL);
    check_list(*list, SHARED_NODES);
    return shared_written_bytes();
}

START_TEST(a_forked_worker_keeps_sharing_old_data) {
    open_heap("heap_limit=128M,deterministic=on");
    struct node *list = new_list_among_junk();
    VLHGC_ROOTS(m, &list);
    vlhgc_fork_prepare(m);
    pid_t child = fork();
    if (child == 0) {
        vlhgc_fork_child(m);
        _exit((int)min_of(shared_after_working(&list, _i) / MIB, 100));
    }
    vlhgc_fork_parent(m);
    int status = 0;
    ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    ck_assert_uint_ge(WEXITSTATUS(status) * MIB, SHARED_BYTES);
}
END_TEST

void add_memory_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "memory");
    tcase_add_test(tests, a_large_request_needs_no_global_collection);
    tcase_add_test(tests, new_objects_fill_the_regions_of_pinned_ones);
    tcase_add_test(tests, sleeping_threads_take_no_eden);
    tcase_add_test(tests, the_card_quota_is_for_all_threads_together);
    tcase_add_loop_test(tests, elapsed_time_finds_what_died_without_allocation, 0, 2);
    tcase_add_test(tests, marks_of_a_heap_that_does_not_change_grow_rare);
    tcase_add_loop_test(tests, idle_work_ends_however_much_time_is_offered, 0, 4);

    tests = heap_case(suite, "pages");
    tcase_set_tags(tests, "native");
    tcase_add_loop_test(tests, round_buffers_are_charged_by_the_page, 0, 4);
    tcase_add_test(tests, free_pages_between_pins_do_not_count_against_the_limit);
    tcase_add_test(tests, compacting_into_dense_regions_keeps_within_the_limit);
    tcase_add_test(tests, compacting_a_full_heap_keeps_within_the_limit);
    tcase_add_loop_test(tests, an_idle_heap_gives_back_eden_and_its_threads, 0, 2);
    tcase_add_loop_test(tests, a_global_collection_stays_within_the_promise, 0, 2);
    tcase_add_loop_test(tests, a_forked_worker_keeps_sharing_old_data, 0, 2);
}
