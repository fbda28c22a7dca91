/* What goes back to the system, and which holes the program allocates in. */
#include "gc/policy/memory.h"

#include "gc/policy/emptying.h"
#include "tests/unit/decisions/fixture.h"

START_TEST(a_busy_heap_keeps_its_capacity_and_a_pause_returns_only_a_little) {
    ck_assert_uint_eq(vlhgc_bytes_to_keep(&outlook), outlook.sizes.capacity_bytes);
    set_old_bytes(2 * outlook.sizes.capacity_bytes);
    ck_assert_uint_gt(vlhgc_bytes_to_keep(&outlook), outlook.census.held_bytes);
    ck_assert_uint_gt(vlhgc_returned_in_a_pause(&outlook), 0);
    ck_assert_uint_le(vlhgc_returned_in_a_pause(&outlook),
                      vlhgc_returned_in(options.pause_target_ns / 4));
}
END_TEST

START_TEST(stranded_pages_stay_while_they_are_few_and_young) {
    ck_assert(!vlhgc_has_lasted(&outlook, MIB));
    ck_assert(vlhgc_has_lasted(&outlook, 10 * outlook.sizes.capacity_bytes));
    ck_assert(!vlhgc_much_is_stranded(&outlook));
    outlook.census.held_bytes += LIVE_BYTES / 2;
    ck_assert(vlhgc_much_is_stranded(&outlook));
    outlook.census.hole_bytes = LIVE_BYTES / 2;
    ck_assert(!vlhgc_much_is_stranded(&outlook));
}
END_TEST

START_TEST(room_is_kept_for_the_next_large_request) {
    const uint64_t request = LIVE_BYTES / 2;
    options.heap_limit = outlook.sizes.capacity_bytes;
    outlook.census.held_bytes = outlook.sizes.capacity_bytes - request / 2;
    outlook.census.hole_bytes = outlook.census.held_bytes - LIVE_BYTES;
    ck_assert_uint_eq(resize().shortage_bytes, 0);
    vlhgc_learn_large_request(&outlook.history, request);
    ck_assert_uint_ge(resize().shortage_bytes, request / 2);
    ck_assert_uint_ge(outlook.sizes.young_floor_bytes, request);

    vlhgc_learn_large_request(&outlook.history, LIMIT_BYTES);
    outlook.census.old_bytes = LIVE_BYTES;
    ck_assert_uint_gt(resize().free_tenure_bytes, 0);
}
END_TEST

START_TEST(eden_is_not_given_back_after_every_frame) {
    const uint64_t frame_ns = 16000000;
    ck_assert(!vlhgc_eden_is_worth_giving_back(&outlook, 16 * MIB, frame_ns));
    ck_assert(vlhgc_eden_is_worth_giving_back(&outlook, 64 * KIB, frame_ns));
    ck_assert(vlhgc_eden_is_worth_giving_back(&outlook, 1000 * MIB, 100 * frame_ns));
}
END_TEST

static bool pays_to_reopen(uint64_t live_bytes, uint64_t cards, enum reuse reuse) {
    return vlhgc_pays_to_reopen(vlhgc_prospect_of_emptying(&options, live_bytes, live_bytes, cards),
                                reuse);
}

START_TEST(a_region_is_reopened_while_it_is_cheap_to_trace_again) {
    ck_assert(pays_to_reopen(KIB, 10, CHEAP_REOPENING));
    ck_assert(!pays_to_reopen(KIB, REGION_BYTES / CARD_BYTES, DEAR_REOPENING));
    ck_assert(!pays_to_reopen(REGION_BYTES / 3, 0, CHEAP_REOPENING));
    ck_assert(pays_to_reopen(REGION_BYTES / 3, 0, DEAR_REOPENING));
    ck_assert(!pays_to_reopen(REGION_BYTES * 3 / 4, 0, DEAR_REOPENING));
}
END_TEST

START_TEST(a_few_holes_do_not_keep_a_full_heap_going) {
    ck_assert(!vlhgc_pays_to_lend(&options, LIMIT_BYTES / 100));
    ck_assert(vlhgc_pays_to_lend(&options, LIMIT_BYTES / 4));
}
END_TEST

void add_memory_tests(Suite *suite) {
    TCase *tests = decision_case(suite, "memory");
    tcase_add_test(tests, a_busy_heap_keeps_its_capacity_and_a_pause_returns_only_a_little);
    tcase_add_test(tests, stranded_pages_stay_while_they_are_few_and_young);
    tcase_add_test(tests, room_is_kept_for_the_next_large_request);
    tcase_add_test(tests, eden_is_not_given_back_after_every_frame);
    tcase_add_test(tests, a_region_is_reopened_while_it_is_cheap_to_trace_again);
    tcase_add_test(tests, a_few_holes_do_not_keep_a_full_heap_going);
}
