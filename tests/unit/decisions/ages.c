/* Ticks, the nursery's depth, and the groups that survivors go to. */
#include "tests/unit/decisions/fixture.h"

START_TEST(a_group_is_a_context_and_an_age) {
    set_options("max_age=5");
    for (unsigned group = 0; group < 4 * 6; group++) {
        unsigned context = context_of(&options, group), age = age_of(&options, group);
        ck_assert(context < 4 && age <= 5);
        ck_assert_uint_eq(group_for(&options, context, age), group);
    }
}
END_TEST

START_TEST(survivors_advance_by_one_age_up_to_the_oldest) {
    unsigned eden = group_for(&options, 1, 0), oldest = eden + (unsigned)options.max_age;
    for (unsigned group = eden; group <= oldest; group++)
        ck_assert_uint_eq(vlhgc_next_group(&options, group), group + (group < oldest));
}
END_TEST

/* Collects until so much has been promoted, and returns the number of ticks. */
static unsigned ticks_during(uint64_t promoted_bytes, uint64_t bytes_at_once, uint64_t eden_bytes) {
    unsigned ticks = 0;
    start_again();
    for (uint64_t bytes = 0; bytes < promoted_bytes; bytes += bytes_at_once) {
        struct partial_facts facts = {.before = outlook.census,
                                      .ageing = vlhgc_decide_ageing(&outlook),
                                      .promoted_bytes = bytes_at_once};
        outlook.census.clock_bytes += eden_bytes;
        vlhgc_learn_from_partial(&outlook, &facts);
        ticks += facts.ageing.tick;
    }
    return ticks;
}

START_TEST(ticks_follow_promotion_and_not_the_size_of_eden) {
    uint64_t tick_bytes = vlhgc_tick_bytes(&outlook);
    for (uint64_t part = tick_bytes / 1000; part < tick_bytes; part *= 3) {
        assert_within(ticks_during(100 * tick_bytes, part, part), 100, 0.025);
        assert_within(ticks_during(100 * tick_bytes, part, 20 * part), 100, 0.025);
    }
}
END_TEST

START_TEST(a_lifetime_that_fits_the_heap_ends_before_the_last_age) {
    uint64_t capacity = outlook.sizes.capacity_bytes, max_age = options.max_age;
    unsigned ticks = ticks_during(capacity * 3 / 4, 64 * KIB, MIB);
    ck_assert_uint_lt(ticks + 2, max_age);
    ck_assert_uint_gt(ticks, max_age / 4);
}
END_TEST

START_TEST(a_second_age_is_kept_while_most_die_in_it) {
    outlook.history.second_survival = 0.05;
    ck_assert_uint_eq(vlhgc_decide_ageing(&outlook).nursery_age, 1);
    outlook.history.second_survival = 0.95;
    struct ageing ageing = vlhgc_decide_ageing(&outlook);
    ck_assert(ageing.collected_age == 1 && ageing.nursery_age == 0);
}
END_TEST

/* At any other time, regions that were promoted to the age 1 would fall into it. */
START_TEST(the_nursery_grows_only_at_a_tick) {
    outlook.history.nursery_age = 0;
    outlook.history.second_survival = 0.05;
    ck_assert_uint_eq(vlhgc_decide_ageing(&outlook).nursery_age, 0);
    outlook.history.promoted_bytes = vlhgc_tick_bytes(&outlook);
    struct ageing ageing = vlhgc_decide_ageing(&outlook);
    ck_assert(ageing.tick && ageing.collected_age == 0 && ageing.nursery_age == 1);
}
END_TEST

START_TEST(a_second_age_that_did_not_pay_is_tried_again_but_not_soon) {
    struct history *history = &outlook.history;
    history->nursery_age = 0;
    history->eden_survival = history->second_survival = 0.95;
    history->promoted_bytes = vlhgc_tick_bytes(&outlook);
    history->partials_since_second_age = 3;
    ck_assert_uint_eq(vlhgc_decide_ageing(&outlook).nursery_age, 0);
    history->partials_since_second_age = 10000;
    ck_assert_uint_eq(vlhgc_decide_ageing(&outlook).nursery_age, 1);
}
END_TEST

START_TEST(options_fix_the_nursery_and_stress_always_ticks) {
    set_options("nursery_age=3");
    struct ageing ageing = vlhgc_decide_ageing(&outlook);
    ck_assert(ageing.collected_age == 3 && ageing.nursery_age == 3 && !ageing.tick);
    set_options("max_age=2,stress=1");
    ageing = vlhgc_decide_ageing(&outlook);
    ck_assert(ageing.collected_age == 1 && ageing.nursery_age == 1 && ageing.tick);
}
END_TEST

void add_age_tests(Suite *suite) {
    TCase *tests = decision_case(suite, "ages");
    tcase_add_test(tests, a_group_is_a_context_and_an_age);
    tcase_add_test(tests, survivors_advance_by_one_age_up_to_the_oldest);
    tcase_add_test(tests, ticks_follow_promotion_and_not_the_size_of_eden);
    tcase_add_test(tests, a_lifetime_that_fits_the_heap_ends_before_the_last_age);
    tcase_add_test(tests, a_second_age_is_kept_while_most_die_in_it);
    tcase_add_test(tests, the_nursery_grows_only_at_a_tick);
    tcase_add_test(tests, a_second_age_that_did_not_pay_is_tried_again_but_not_soon);
    tcase_add_test(tests, options_fix_the_nursery_and_stress_always_ticks);
}
