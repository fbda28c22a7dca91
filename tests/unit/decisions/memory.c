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

START_TEST(pages_make_up_a_shortage_only_when_no_target_is_left) {
    ck_assert_uint_eq(vlhgc_shortage_to_return(&outlook), 0);
    outlook.census.held_bytes = outlook.sizes.capacity_bytes;
    outlook.census.hole_bytes = outlook.census.held_bytes - LIVE_BYTES;
    ck_assert_uint_gt(resize().shortage_bytes, 0);
    ck_assert_uint_eq(vlhgc_shortage_to_return(&outlook), outlook.sizes.shortage_bytes);
    outlook.census.targets = 1;
    ck_assert_uint_eq(vlhgc_shortage_to_return(&outlook), 0);
}
END_TEST

START_TEST(pages_behind_a_large_object_stay_while_it_is_young_and_there_is_room) {
    ck_assert(!vlhgc_tail_is_worth_returning(&outlook, MIB));
    ck_assert(vlhgc_tail_is_worth_returning(&outlook, 10 * outlook.sizes.capacity_bytes));
    outlook.census.held_bytes += LIVE_BYTES / 2;
    ck_assert(vlhgc_tail_is_worth_returning(&outlook, MIB));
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
    tcase_add_test(tests, pages_make_up_a_shortage_only_when_no_target_is_left);
    tcase_add_test(tests, pages_behind_a_large_object_stay_while_it_is_young_and_there_is_room);
    tcase_add_test(tests, eden_is_not_given_back_after_every_frame);
    tcase_add_test(tests, a_region_is_reopened_while_it_is_cheap_to_trace_again);
    tcase_add_test(tests, a_few_holes_do_not_keep_a_full_heap_going);
}
