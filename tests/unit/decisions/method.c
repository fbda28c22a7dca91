/* Copying, marking in place, compacting and packing. */
#include "gc/policy/method.h"

#include "tests/unit/decisions/fixture.h"

#define EDEN_BYTES (16 * MIB)

static struct method method_for(double survival, uint64_t room_bytes) {
    outlook.history.eden_survival = survival;
    return vlhgc_decide_method(&outlook, EDEN_BYTES, room_bytes, false);
}

START_TEST(what_nearly_all_survives_stays_in_place) {
    ck_assert(!method_for(0.3, 100 * MIB).eden_in_place);
    ck_assert(method_for(0.99, 100 * MIB).eden_in_place);
    ck_assert(!vlhgc_stays_in_place(&options, REGION_BYTES / 3));
    ck_assert(vlhgc_stays_in_place(&options, REGION_BYTES));
    set_options((const char *[]){"in_place=off", "stress=10", "copy_limit=1M"}[_i]);
    ck_assert(!method_for(0.99, 100 * MIB).eden_in_place);
    ck_assert(!vlhgc_stays_in_place(&options, REGION_BYTES));
}
END_TEST

START_TEST(eden_is_copied_even_so_to_fill_many_holes_or_to_pack) {
    outlook.census.hole_bytes = REGION_BYTES;
    ck_assert(method_for(0.99, 100 * MIB).eden_in_place);
    ck_assert(!vlhgc_decide_method(&outlook, EDEN_BYTES, 100 * MIB, true).eden_in_place);
    outlook.census.hole_bytes = LIVE_BYTES / 2;
    ck_assert(!method_for(0.99, 100 * MIB).eden_in_place);
}
END_TEST

START_TEST(it_compacts_only_without_room_for_the_survivors) {
    ck_assert(!method_for(0.5, EDEN_BYTES / 2).compacting);
    ck_assert(method_for(0.5, EDEN_BYTES / 20).compacting);
    ck_assert(method_for(0, 0).compacting);
    ck_assert(!method_for(0.99, EDEN_BYTES / 20).compacting); /* they stay in place */
    set_options("copy_limit=1M");
    ck_assert(!method_for(0.5, 0).compacting);
}
END_TEST

START_TEST(old_regions_get_the_room_that_eden_does_not_need) {
    uint64_t room = method_for(0.5, 100 * MIB).old_room_bytes;
    ck_assert_uint_le(room, 100 * MIB - EDEN_BYTES / 2);
    ck_assert_uint_ge(room, 100 * MIB - 2 * EDEN_BYTES);
    ck_assert_uint_eq(method_for(0.5, EDEN_BYTES / 2).old_room_bytes, 0);
    ck_assert_uint_eq(method_for(0.5, 0).old_room_bytes, UNLIMITED); /* sliding needs none */
}
END_TEST

START_TEST(the_greater_the_need_the_fuller_the_regions_that_slide) {
    uint64_t partial = vlhgc_slides_below(&options, PARTIAL_COMPACTION);
    uint64_t global = vlhgc_slides_below(&options, GLOBAL_COMPACTION);
    ck_assert(REGION_BYTES / 2 <= partial && partial <= global && global < REGION_BYTES);
    ck_assert_uint_eq(vlhgc_slides_below(&options, LAST_RESORT), REGION_BYTES);
}
END_TEST

START_TEST(only_small_objects_with_a_clear_lead_are_packed) {
    ck_assert(vlhgc_is_worth_packing(32, 10000, 10000));
    ck_assert(!vlhgc_is_worth_packing(4 * CARD_BYTES, 10000, 10000));
    ck_assert(!vlhgc_is_worth_packing(32, 5, 5));
    ck_assert(!vlhgc_is_worth_packing(32, 10000, 100000000));
}
END_TEST

void add_method_tests(Suite *suite) {
    TCase *tests = decision_case(suite, "method");
    tcase_add_loop_test(tests, what_nearly_all_survives_stays_in_place, 0, 3);
    tcase_add_test(tests, eden_is_copied_even_so_to_fill_many_holes_or_to_pack);
    tcase_add_test(tests, it_compacts_only_without_room_for_the_survivors);
    tcase_add_test(tests, old_regions_get_the_room_that_eden_does_not_need);
    tcase_add_test(tests, the_greater_the_need_the_fuller_the_regions_that_slide);
    tcase_add_test(tests, only_small_objects_with_a_clear_lead_are_packed);
}
