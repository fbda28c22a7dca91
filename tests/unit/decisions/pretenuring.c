/* When new objects skip eden. */
#include "gc/policy/pretenuring.h"

#include "gc/policy/pacing.h"
#include "tests/unit/decisions/fixture.h"

#define SAMPLE_BYTES (4 * MIB)

static void report(unsigned context, struct context_facts facts, bool packing) {
    outlook.history.tenures[context] = vlhgc_next_tenure(&outlook, context, facts, packing);
}

static void sample(unsigned context, double survival) {
    report(context, (struct context_facts){0, SAMPLE_BYTES, scaled(SAMPLE_BYTES, survival), 0},
           false);
}

static void mark_finds(unsigned context, double live_share) {
    struct mark_facts facts = {0};
    vlhgc_garbage_add(&facts.garbage[context], REGION_BYTES, scaled(REGION_BYTES, live_share));
    vlhgc_learn_live_data(&outlook, &facts);
}

static void establish(unsigned context) {
    outlook.history.nursery_age = 0;
    mark_finds(context, 0.5);
    for (uint64_t bytes = 0; bytes < 4 * outlook.sizes.capacity_bytes; bytes += SAMPLE_BYTES)
        sample(context, 1);
    ck_assert(vlhgc_is_pretenuring(&outlook, context));
}

START_TEST(the_less_room_the_more_must_survive) {
    outlook.history.nursery_age = 0;
    outlook.sizes.capacity_bytes = 4 * LIVE_BYTES;
    ck_assert(vlhgc_pretenuring_pays(&outlook, 0.8, 0) &&
              !vlhgc_pretenuring_pays(&outlook, 0.4, 0));
    outlook.sizes.capacity_bytes = LIVE_BYTES + LIVE_BYTES / 10;
    ck_assert(vlhgc_pretenuring_pays(&outlook, 1, 0) && !vlhgc_pretenuring_pays(&outlook, 0.8, 0));
}
END_TEST

START_TEST(short_holes_cost_more_than_eden) {
    outlook.history.nursery_age = 0;
    ck_assert(vlhgc_pretenuring_pays(&outlook, 1, 1.0 / 4096));
    ck_assert(!vlhgc_pretenuring_pays(&outlook, 1, 1.0 / 512));
}
END_TEST

START_TEST(it_does_not_pay_if_partial_collections_free_the_survivors) {
    outlook.history.nursery_age = _i;
    outlook.history.second_survival = 0.1;
    outlook.history.recent_promoted_bytes = 100 * MIB;
    outlook.history.recent_recovered_bytes = _i ? 0 : 90 * MIB;
    ck_assert(!vlhgc_pretenuring_pays(&outlook, 1, 0));
}
END_TEST

START_TEST(it_takes_a_streak_and_scattered_garbage_in_the_same_context) {
    establish(1);
    mark_finds(0, 0.5);
    sample(0, 1);
    ck_assert(!vlhgc_is_pretenuring(&outlook, 0) && !vlhgc_bytes_to_lend(&outlook, 0, 0, 0, true));
    ck_assert_uint_ge(vlhgc_bytes_to_lend(&outlook, 1, 0, 0, true), outlook.sizes.loan_bytes);
    mark_finds(1, 0.02);
    ck_assert(!vlhgc_is_pretenuring(&outlook, 1));
}
END_TEST

START_TEST(a_sample_is_due_when_the_credit_is_used_up) {
    uint64_t lent_bytes = 0;
    establish(0);
    for (; vlhgc_bytes_to_lend(&outlook, 0, 0, 0, true); lent_bytes += MIB)
        report(0, (struct context_facts){.lent_bytes = MIB}, false);
    ck_assert_uint_ge(lent_bytes, 8 * SAMPLE_BYTES);
    ck_assert_uint_le(lent_bytes, 64 * SAMPLE_BYTES);
    sample(0, 1);
    ck_assert_uint_gt(vlhgc_bytes_to_lend(&outlook, 0, 0, 0, true), 0);
}
END_TEST

START_TEST(one_sample_against_suspends_it_and_a_few_end_it) {
    establish(0);
    for (int samples = 0; samples < 3; samples++) {
        ck_assert(vlhgc_is_pretenuring(&outlook, 0));
        report(0, (struct context_facts){0, SAMPLE_BYTES, _i ? SAMPLE_BYTES : 0, 0}, _i);
        ck_assert_uint_eq(vlhgc_bytes_to_lend(&outlook, 0, 0, 0, true), 0);
    }
    ck_assert(!vlhgc_is_pretenuring(&outlook, 0));
}
END_TEST

START_TEST(what_fits_no_hole_is_no_sample) {
    establish(0);
    report(0, (struct context_facts){MIB, SAMPLE_BYTES, 0, 0}, false);
    ck_assert_uint_gt(vlhgc_bytes_to_lend(&outlook, 0, 0, 0, true), 0);
}
END_TEST

START_TEST(useless_holes_are_not_lent_without_end) {
    establish(0);
    ck_assert_uint_gt(vlhgc_bytes_to_lend(&outlook, 0, outlook.sizes.loan_bytes, 0, true), 0);
    ck_assert_uint_eq(vlhgc_bytes_to_lend(&outlook, 0, 10 * outlook.sizes.loan_bytes, 0, true), 0);
    uint64_t many_loans = 10 * outlook.sizes.loan_bytes;
    ck_assert_uint_gt(vlhgc_bytes_to_lend(&outlook, 0, many_loans, many_loans / 2, true), 0);
    ck_assert(vlhgc_may_lend_free_region(&outlook, LIVE_BYTES));
    ck_assert(!vlhgc_may_lend_free_region(&outlook, outlook.sizes.capacity_bytes -
                                                        outlook.sizes.young_floor_bytes));
}
END_TEST

START_TEST(options_rule_it_out) {
    establish(0);
    set_options((const char *[]){"pretenure=off", "in_place=off", "stress=10", "copy_limit=1M",
                                 "card_lists=all"}[_i]);
    ck_assert(!vlhgc_is_pretenuring(&outlook, 0));
}
END_TEST

/* What old data has come to when a mark is due, if it takes all that is allocated. */
static uint64_t old_bytes_at_mark(double allocation_rate) {
    uint64_t bytes = LIVE_BYTES;
    outlook.history.old_growth = outlook.history.lent_share = 1;
    outlook.history.allocation_rate = allocation_rate;
    for (set_old_bytes(bytes); !vlhgc_mark_is_due(&outlook); set_old_bytes(bytes += MIB))
        expect(bytes < LIMIT_BYTES);
    return bytes;
}

START_TEST(a_mark_starts_late_if_its_helper_cannot_keep_up) {
    double helper_rate = 1 / outlook.history.ns_per_marked_byte;
    uint64_t early = old_bytes_at_mark(helper_rate / 4), late = old_bytes_at_mark(helper_rate);
    ck_assert_uint_gt(late, early + LIVE_BYTES / 8);
    ck_assert_uint_lt(late, outlook.sizes.capacity_bytes - outlook.sizes.young_floor_bytes);
}
END_TEST

START_TEST(a_mark_owes_for_what_is_pretenured_meanwhile) {
    struct progress progress = {.allocated_bytes = LIVE_BYTES,
                                .allowance_bytes = LIVE_BYTES,
                                .expected_bytes = LIVE_BYTES,
                                .bytes = LIVE_BYTES};
    ck_assert(!vlhgc_increment_for_allocation(&outlook, &progress).due);
    progress.pretenured_bytes = LIVE_BYTES;
    ck_assert(vlhgc_increment_for_allocation(&outlook, &progress).due);
}
END_TEST

START_TEST(a_sample_waits_while_eden_can_get_no_region) {
    establish(0);
    outlook.history.tenures[0].credit_bytes = 0;
    ck_assert_uint_eq(vlhgc_bytes_to_lend(&outlook, 0, 0, 0, true), 0);
    ck_assert_uint_gt(vlhgc_bytes_to_lend(&outlook, 0, 0, 0, false), 0);
    ck_assert_uint_eq(vlhgc_bytes_to_lend(&outlook, 1, 0, 0, false), 0);
}
END_TEST

void add_pretenuring_tests(Suite *suite) {
    TCase *tests = decision_case(suite, "pretenuring");
    tcase_add_test(tests, the_less_room_the_more_must_survive);
    tcase_add_test(tests, a_mark_owes_for_what_is_pretenured_meanwhile);
    tcase_add_test(tests, a_sample_waits_while_eden_can_get_no_region);
    tcase_add_test(tests, short_holes_cost_more_than_eden);
    tcase_add_loop_test(tests, it_does_not_pay_if_partial_collections_free_the_survivors, 0, 2);
    tcase_add_test(tests, it_takes_a_streak_and_scattered_garbage_in_the_same_context);
    tcase_add_test(tests, a_sample_is_due_when_the_credit_is_used_up);
    tcase_add_loop_test(tests, one_sample_against_suspends_it_and_a_few_end_it, 0, 2);
    tcase_add_test(tests, what_fits_no_hole_is_no_sample);
    tcase_add_test(tests, useless_holes_are_not_lent_without_end);
    tcase_add_loop_test(tests, options_rule_it_out, 0, 5);
    tcase_add_test(tests, a_mark_starts_late_if_its_helper_cannot_keep_up);
}
