/* Rare situations that each need a guard of their own. */
#include "tests/heap/fixture.h"

#include <unistd.h>

#include "lib/memory.h"

static void reach_a_cancellation_point(const vlhgc_cycle *cycle, void *data) {
    (void)cycle;
    (void)data;
    pthread_testcancel();
}

static void *collect_while_cancelled(void *came_back) {
    m = vlhgc_attach(heap);
    pthread_cancel(pthread_self());
    make_garbage(4 * MIB);
    vlhgc_collect(m, VLHGC_GLOBAL);
    *(bool *)came_back = true;
    pthread_testcancel();
    return NULL;
}

START_TEST(a_thread_is_not_cancelled_in_a_pause) {
    open_heap("heap_limit=2M");
    seen.also = reach_a_cancellation_point;
    struct node *list = new_list(10);
    VLHGC_ROOTS(m, &list);
    bool came_back = false;
    void *result;
    vlhgc_blocking_begin(m);
    ck_assert_int_eq(pthread_join(start_thread(collect_while_cancelled, &came_back), &result), 0);
    ck_assert(came_back && result == PTHREAD_CANCELED);
    vlhgc_blocking_end(m);
    collect_every_way();
    check_list(list, 10);
}
END_TEST

static bool count_and_pin(void *address, void *visits) {
    ((unsigned *)visits)[((struct node *)address)->id]++;
    return vlhgc_pin(m, address) && vlhgc_set_outside_bytes(m, address, 1);
}

START_TEST(tracked_objects_may_be_pinned_as_they_are_visited) {
    enum { COUNT = 1500 };
    static unsigned visits[COUNT];
    open_heap("heap_limit=64M");
    for (uint64_t id = 0; id < COUNT; id++)
        expect(vlhgc_track(m, new_node(id)));
    vlhgc_each_tracked(m, count_and_pin, visits);
    for (size_t id = 0; id < COUNT; id++)
        expect(visits[id] == 1);
}
END_TEST

/* As under `stress` with 64K pages, where a large object's regions come back one by one. */
START_TEST(a_part_of_a_protected_page_can_be_used_again) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *start = vlhgc_memory_reserve(HUGE_PAGE_BYTES, 0), *part = start + page + page / 4;
    ck_assert(vlhgc_memory_protect(start, 4 * page, false));
    ck_assert(vlhgc_memory_protect(part, page / 4, true));
    memset(part, 1, page / 4);
    ck_assert_int_eq(*(volatile char *)part, 1);
    vlhgc_memory_unmap(start, HUGE_PAGE_BYTES);
}
END_TEST

START_TEST(scattered_pins_do_not_fill_the_heap) {
    enum { REGIONS = 32, PINS = 2 * REGIONS };
    struct node *pinned[PINS], *list = NULL;
    open_heap("heap_limit=512K,region_size=16K,verify=on,conservative=%d", _i);
    VLHGC_ROOTS(m, &list);
    for (uint64_t i = 0; i < PINS; i++) {
        expect(vlhgc_pin(m, pinned[i] = new_node(i)));
        struct node *node = new_node(i + 1);
        node->next = list;
        list = node;
        vlhgc_store(m, &pinned[i]->other, new_list(3));
        make_garbage(32 * KIB);
        if (i % 8 == 0)
            collect_by((enum way)(i / 8 % WAY_COUNT));
    }
    for (uint64_t i = 0; i < PINS; i++) {
        check_list(pinned[i]->other, 3);
        expect(pinned[i]->id == i && vlhgc_unpin(m, pinned[i]));
    }
    collect_every_way();
    check_list(list, PINS);
}
END_TEST

static void expect_few_cycles(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    expect(cycle->global->gc_count < 1000);
}

/* The collection that finds the heap full may start a mark, which only another one can end. */
START_TEST(a_large_request_in_a_full_heap_comes_to_an_end) {
    enum { SLOTS = 64 };
    for (size_t bytes = 20 * KIB; bytes < 200 * KIB; bytes += 12 * KIB) {
        open_heap("heap_limit=1M,region_size=16K,deterministic=on");
        seen.also = expect_few_cycles;
        static void *kept[SLOTS];
        memset(kept, 0, sizeof kept);
        vlhgc_root_slots(heap, "kept", kept, SLOTS);
        size_t count = 0;
        while ((kept[count] = vlhgc_new_bytes(m, bytes)))
            expect(++count < SLOTS);
        ck_assert_uint_gt((count + 2) * bytes, MIB / 4 * 3);
        close_heap();
    }
}
END_TEST

void add_regression_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "regressions");
    tcase_add_test(tests, a_thread_is_not_cancelled_in_a_pause);
    tcase_add_test(tests, tracked_objects_may_be_pinned_as_they_are_visited);
    tcase_add_test(tests, a_part_of_a_protected_page_can_be_used_again);
    tcase_add_loop_test(tests, scattered_pins_do_not_fill_the_heap, 0, 2);
    tcase_add_test(tests, a_large_request_in_a_full_heap_comes_to_an_end);
}
