/* The survival curve. */
#include "gc/policy/lifetimes.h"

#include "tests/unit/decisions/fixture.h"

static void trace(unsigned group, unsigned examined_age, uint64_t used_bytes, double survival) {
    struct evidence evidence = {0};
    vlhgc_evidence_add(&evidence, &outlook, group, examined_age, used_bytes,
                       scaled(used_bytes, survival));
    vlhgc_learn_lifetimes(&outlook, &evidence);
}

/* Whole ticks' worth of data show the same, again and again. */
static void establish(unsigned group, unsigned examined_age, double survival) {
    for (int round = 0; round < 50; round++)
        trace(group, examined_age, vlhgc_tick_bytes(&outlook), survival);
}

START_TEST(death_at_one_age_says_nothing_of_younger_ones_or_of_other_contexts) {
    establish(6, 2, 0.2);
    assert_within(vlhgc_live_share(&outlook, 6, 2), 0.2, 0.01);
    assert_within(vlhgc_live_share(&outlook, 12, 2), 0.2, 0.01);
    ck_assert_double_eq(vlhgc_live_share(&outlook, 5, 2), 1);
    ck_assert_double_eq(vlhgc_live_share(&outlook, group_for(&options, 1, 6), 2), 1);
}
END_TEST

START_TEST(a_region_is_judged_from_the_age_at_which_it_was_examined) {
    establish(4, 2, 0.5);
    establish(8, 4, 0.5);
    assert_within(vlhgc_live_share(&outlook, 8, 2), 0.25, 0.01);
    assert_within(vlhgc_live_share(&outlook, 8, 4), 0.5, 0.01);
    ck_assert_double_eq(vlhgc_live_share(&outlook, 8, 8), 1);
}
END_TEST

START_TEST(a_straggler_does_not_hide_an_age) {
    establish(6, 2, 0.02);
    for (unsigned age = 6; age < options.max_age; age++) {
        establish(age, age, 1);
        establish(age + 1, age, 1);
    }
    ck_assert_double_lt(vlhgc_live_share(&outlook, 6, 2), 0.05);
    ck_assert_double_lt(vlhgc_live_share(&outlook, 12, 2), 0.05);
}
END_TEST

START_TEST(a_small_sample_moves_the_curve_little) {
    uint64_t sample_bytes = vlhgc_tick_bytes(&outlook) / 100;
    trace(6, 2, sample_bytes, 0);
    ck_assert_double_lt(vlhgc_live_share(&outlook, 6, 2), 1);
    ck_assert_double_gt(vlhgc_live_share(&outlook, 6, 2), 0.9);
    establish(6, 2, 0);
    trace(6, 2, sample_bytes, 1);
    ck_assert_double_lt(vlhgc_live_share(&outlook, 6, 2), 0.1);
}
END_TEST

START_TEST(the_curve_follows_a_program_whose_data_comes_to_live_longer) {
    establish(6, 2, 0);
    establish(10, 2, 1);
    assert_within(vlhgc_live_share(&outlook, 6, 2), 1, 0.01);
    assert_within(vlhgc_live_share(&outlook, 10, 2), 1, 0.01);
    ck_assert_double_lt(vlhgc_live_share(&outlook, 11, 2), 0.05);
}
END_TEST

START_TEST(whatever_is_found_the_curve_never_rises_and_every_share_is_one) {
    unsigned max_age = (unsigned)options.max_age;
    for (int round = 0; round < 5000; round++) {
        unsigned context = (unsigned)random_below(2), age = (unsigned)random_below(max_age + 1);
        trace(group_for(&options, context, age), (unsigned)random_below(age + 1),
              KIB << random_below(16), random_below(2) ? random_share() : (double)random_below(2));
        double previous = 1;
        for (unsigned later = age; later <= max_age; later++) {
            double share = vlhgc_live_share(&outlook, group_for(&options, context, later), age);
            expect(share > 0 && share <= previous);
            previous = share;
        }
    }
}
END_TEST

void add_lifetime_tests(Suite *suite) {
    TCase *tests = decision_case(suite, "lifetimes");
    tcase_add_test(tests, death_at_one_age_says_nothing_of_younger_ones_or_of_other_contexts);
    tcase_add_test(tests, a_region_is_judged_from_the_age_at_which_it_was_examined);
    tcase_add_test(tests, a_straggler_does_not_hide_an_age);
    tcase_add_test(tests, a_small_sample_moves_the_curve_little);
    tcase_add_test(tests, the_curve_follows_a_program_whose_data_comes_to_live_longer);
    tcase_add_test(tests, whatever_is_found_the_curve_never_rises_and_every_share_is_one);
}
