/* The cost model, and its fit. */
#include "tests/unit/decisions/fixture.h"

static double total_ns(const struct cost_model *model, const struct amounts *amounts) {
    return vlhgc_cost_ns(model, amounts, 0, COST_PARTS);
}

/* A pause in which about a third of the parts occur, each for up to a millisecond. */
static struct amounts random_amounts(const struct cost_model *model) {
    struct amounts amounts = {0};
    for (unsigned part = 0; part < COST_PARTS; part++)
        if (random_below(3) == 0)
            amounts.of[part] = 1e6 * random_share() / model->ns[part];
    return amounts;
}

START_TEST(a_pause_is_the_sum_of_its_parts) {
    struct cost_model model = {{[COST_PAUSE] = 1000, [COST_ROOT_SLOTS] = 2, [COST_CARDS] = 50}};
    struct amounts amounts = {{[COST_PAUSE] = 1, [COST_ROOT_SLOTS] = 100, [COST_CARDS] = 10}};
    ck_assert_double_eq(vlhgc_cost_ns(&model, &amounts, 0, FIXED_PARTS), 1200);
    ck_assert_double_eq(vlhgc_cost_ns(&model, &amounts, FIXED_PARTS, COST_PARTS), 500);
    ck_assert_double_eq(total_ns(&model, &amounts), 1700);
    ck_assert_uint_eq(work_of(1000, 2), 1000 + 2 * CARD_BYTES);
}
END_TEST

START_TEST(the_fit_converges_to_the_true_prices) {
    struct cost_model model = vlhgc_cost_prior(), truth = model;
    for (unsigned part = 0; part < COST_PARTS; part++)
        truth.ns[part] *= 0.5 + 5 * random_share();
    for (int pause = 0; pause < 2000; pause++) {
        struct amounts amounts = random_amounts(&truth);
        vlhgc_cost_fit(&model, &amounts, total_ns(&truth, &amounts), 0.5);
    }
    for (unsigned part = 0; part < COST_PARTS; part++)
        assert_within(model.ns[part], truth.ns[part], 0.02);
}
END_TEST

START_TEST(the_largest_part_takes_the_blame_and_an_absent_one_none) {
    const struct cost_model prior = vlhgc_cost_prior();
    struct cost_model model = prior;
    struct amounts amounts = {{[COST_ROOT_SLOTS] = 9e6 / prior.ns[COST_ROOT_SLOTS],
                               [COST_BYTES] = 1e6 / prior.ns[COST_BYTES]}};
    vlhgc_cost_fit(&model, &amounts, 2e7, 0.5);
    ck_assert_double_gt(model.ns[COST_ROOT_SLOTS] / prior.ns[COST_ROOT_SLOTS],
                        model.ns[COST_BYTES] / prior.ns[COST_BYTES]);
    ck_assert_double_gt(model.ns[COST_BYTES], prior.ns[COST_BYTES]);
    ck_assert_double_eq(model.ns[COST_CARDS], prior.ns[COST_CARDS]);
    ck_assert_double_le(total_ns(&model, &amounts), 2e7); /* it does not overshoot */
}
END_TEST

START_TEST(one_interrupted_pause_does_little_harm) {
    struct cost_model model = vlhgc_cost_prior();
    struct amounts amounts = {{[COST_BYTES] = 1e6}};
    double usual_ns = total_ns(&model, &amounts);
    vlhgc_cost_fit(&model, &amounts, 10000 * usual_ns, 0.5);
    ck_assert_double_lt(total_ns(&model, &amounts), 5 * usual_ns);
}
END_TEST

START_TEST(a_price_recovers_from_a_long_time_of_costing_nothing) {
    struct cost_model model = vlhgc_cost_prior();
    struct amounts amounts = {{[COST_CARDS] = 1000}};
    double true_ns = total_ns(&model, &amounts);
    vlhgc_cost_fit(&model, &(struct amounts){0}, 1000, 0.5);
    ck_assert_double_eq(total_ns(&model, &amounts), true_ns);
    for (int pause = 0; pause < 1000; pause++)
        vlhgc_cost_fit(&model, &amounts, 0, 0.5);
    for (int pause = 0; pause < 30; pause++)
        vlhgc_cost_fit(&model, &amounts, true_ns, 0.5);
    assert_within(total_ns(&model, &amounts), true_ns, 0.1);
}
END_TEST

void add_cost_tests(Suite *suite) {
    TCase *tests = decision_case(suite, "cost");
    tcase_add_test(tests, a_pause_is_the_sum_of_its_parts);
    tcase_add_test(tests, the_fit_converges_to_the_true_prices);
    tcase_add_test(tests, the_largest_part_takes_the_blame_and_an_absent_one_none);
    tcase_add_test(tests, one_interrupted_pause_does_little_harm);
    tcase_add_test(tests, a_price_recovers_from_a_long_time_of_costing_nothing);
}
