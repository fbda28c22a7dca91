/* What the history makes of each cycle's facts. */
#include "tests/unit/decisions/fixture.h"

#define EDEN_BYTES (16 * MIB)
enum { SETTLING = 60 }; /* collections, after which any average has caught up */

static struct history *const history = &outlook.history;

/* A full eden, of which so much is promoted at a nanosecond for each byte. */
static struct partial_facts facts_for(double survival) {
    uint64_t survived = scaled(EDEN_BYTES, survival);
    return (struct partial_facts){.until_roots_end = {{[COST_PAUSE] = 1}},
                                  .after_roots = {{[COST_BYTES] = (double)survived}},
                                  .until_roots_end_ns = 50000,
                                  .after_roots_ns = survived,
                                  .interval_ns = 20000000,
                                  .work = survived,
                                  .young_work = survived,
                                  .eden = {EDEN_BYTES, survived},
                                  .promoted_bytes = survived};
}

static void learn(struct partial_facts facts, int times) {
    for (int i = 0; i < times; i++) {
        facts.before = outlook.census;
        outlook.census.clock_bytes += facts.eden.used_bytes;
        outlook.census.old_bytes += facts.promoted_bytes - facts.recovered_bytes;
        vlhgc_learn_from_partial(&outlook, &facts);
    }
}

/* ---- Partial collections ---- */

START_TEST(a_steady_program_is_learnt_exactly) {
    struct partial_facts facts = facts_for(0.25);
    uint64_t pause_ns = facts.until_roots_end_ns + facts.after_roots_ns;
    learn(facts, SETTLING);
    assert_within(vlhgc_young_pause_ns(&outlook, EDEN_BYTES), pause_ns, 0.01);
    assert_within(history->pause_ns, pause_ns, 0.01);
    assert_within(history->interval_ns, facts.interval_ns, 0.01);
    assert_within(history->allocation_rate, ratio(EDEN_BYTES, facts.interval_ns + pause_ns), 0.01);
    assert_within(history->ns_per_work, 1, 0.01);
    assert_within(history->eden_survival, 0.25, 0.01);
    assert_within(history->usual_survival, 0.25, 0.01);
    assert_within(history->old_growth, 0.25, 0.01);
    ck_assert_uint_eq(history->partial_count, SETTLING);
}
END_TEST

START_TEST(slow_roots_are_not_blamed_on_the_survivors) {
    struct partial_facts facts = facts_for(0.25);
    facts.until_roots_end_ns = 30000000; /* in a callback that shows few slots */
    learn(facts, SETTLING);
    assert_within(history->fixed_ns, facts.until_roots_end_ns, 0.01);
    assert_within(history->ns_per_eden_byte, 0.25, 0.01);
    ck_assert_uint_gt(history->wanted_eden_bytes, 2 * EDEN_BYTES);
}
END_TEST

START_TEST(slow_destructors_are_not_blamed_on_trace_callbacks) {
    const uint64_t callbacks_ns = 3000000;
    struct partial_facts facts = facts_for(0);
    facts.after_roots.of[COST_CALLBACK_SLOTS] = 1000000;
    facts.after_roots.of[COST_NOTES] = 100000;
    facts.notes_ns = 30000000;
    facts.after_roots_ns = callbacks_ns + facts.notes_ns;
    learn(facts, SETTLING);
    assert_within(history->fixed_ns, facts.until_roots_end_ns + callbacks_ns, 0.01);
    assert_within(history->ns_per_eden_byte, ratio(facts.notes_ns, EDEN_BYTES), 0.01);
}
END_TEST

/* Callbacks show the same slots in every pause, and eden is as large as is wanted. Either they or
 * the survivors are much slower than the priors say. In the last case the survivors have taken
 * all the blame, and eden is as small as it can be. */
START_TEST(slow_callbacks_and_slow_survivors_are_told_apart) {
    enum { SLOTS = 1000000, EDEN_BYTES_PER_SURVIVOR = 400 };
    const double ns_per_slot = _i ? 30 : 2, ns_per_survivor = _i ? 6 : 200;
    uint64_t longest_ns = 0;
    outlook.sizes.capacity_bytes = 4096 * MIB;
    if (_i == 2) {
        history->costs.ns[COST_CALLBACK_SLOTS] = 1;
        history->costs.ns[COST_OBJECTS] = 29.0 * SLOTS * EDEN_BYTES_PER_SURVIVOR / LEAST_EDEN_BYTES;
        history->wanted_eden_bytes = LEAST_EDEN_BYTES;
    }
    for (int i = 0; i < SETTLING; i++) {
        uint64_t eden_bytes = history->wanted_eden_bytes;
        uint64_t survivors = eden_bytes / EDEN_BYTES_PER_SURVIVOR;
        struct partial_facts facts = facts_for(0);
        outlook.sizes.eden_bytes = facts.eden.used_bytes = facts.interval_ns = eden_bytes;
        facts.after_roots.of[COST_CALLBACK_SLOTS] = SLOTS;
        facts.after_roots.of[COST_OBJECTS] = (double)survivors;
        facts.after_roots_ns = scaled(SLOTS, ns_per_slot) + scaled(survivors, ns_per_survivor);
        longest_ns = max_of(longest_ns, facts.after_roots_ns);
        learn(facts, 1);
    }
    assert_within(history->callback_ns, SLOTS * ns_per_slot, 0.25);
    ck_assert_uint_lt(longest_ns,
                      2 * max_of(scaled(SLOTS, ns_per_slot), target_ns(outlook.options)));
    ck_assert((history->wanted_eden_bytes > 8 * EDEN_BYTES) == (_i > 0));
}
END_TEST

/* Two programs spend a tenth of their time in pauses: one on survivors, and one on destructors. */
START_TEST(eden_grows_for_survivors_but_not_for_destructors) {
    bool destructors = _i;
    struct partial_facts facts = facts_for(destructors ? 0 : 0.25);
    facts.after_roots.of[COST_NOTES] = destructors ? 50000 : 0;
    facts.after_roots_ns = facts.interval_ns / 10;
    history->wanted_eden_bytes = EDEN_BYTES;
    learn(facts, SETTLING);
    ck_assert((history->wanted_eden_bytes > EDEN_BYTES) != destructors);
}
END_TEST

START_TEST(eden_is_not_charged_for_old_regions) {
    struct partial_facts facts = facts_for(0.25);
    facts.young_work = facts.work / 5;
    learn(facts, SETTLING);
    assert_within(history->ns_per_eden_byte, 0.05, 0.01);
}
END_TEST

START_TEST(a_rise_in_cost_is_followed_faster_than_a_fall) {
    learn(facts_for(0.5), SETTLING);
    struct outlook settled = outlook;
    learn(facts_for(0.75), 1);
    double rise = history->ns_per_eden_byte - settled.history.ns_per_eden_byte;
    outlook = settled;
    learn(facts_for(0.25), 1);
    double fall = settled.history.ns_per_eden_byte - history->ns_per_eden_byte;
    ck_assert_double_gt(fall, 0);
    ck_assert_double_gt(rise, 1.1 * fall);
}
END_TEST

START_TEST(a_deterministic_heap_learns_no_price_from_the_clock) {
    set_options("deterministic=on");
    struct history before = *history;
    learn(facts_for(0.25), SETTLING);
    vlhgc_learn_from_mark(&outlook, LIVE_BYTES, 10 * LIVE_BYTES);
    for (unsigned part = 0; part < COST_PARTS; part++)
        ck_assert_double_eq(history->costs.ns[part], before.costs.ns[part]);
    ck_assert_double_eq(history->ns_per_marked_byte, before.ns_per_marked_byte);
}
END_TEST

START_TEST(an_early_collection_teaches_no_cost_unless_cards_forced_it) {
    struct history before = *history;
    struct partial_facts facts = facts_for(0.001);
    facts.eden.used_bytes = facts.eden.survived_bytes;
    learn(facts, 1);
    ck_assert_double_eq(history->eden_survival, before.eden_survival);
    ck_assert_double_eq(history->ns_per_eden_byte, before.ns_per_eden_byte);
    ck_assert_uint_eq(history->wanted_eden_bytes, before.wanted_eden_bytes);
    facts.forced_by_cards = true;
    facts.eden.used_bytes = LEAST_EDEN_BYTES;
    learn(facts, 1);
    ck_assert_double_ne(history->ns_per_eden_byte, before.ns_per_eden_byte);
}
END_TEST

START_TEST(stores_alone_teach_the_price_of_cards_and_nothing_of_eden) {
    struct history before = *history;
    struct partial_facts facts = facts_for(0.25);
    facts.eden = (struct fate){0};
    facts.forced_by_cards = true;
    learn(facts, SETTLING);
    assert_within(history->ns_per_work, 1, 0.01);
    ck_assert_double_eq(history->ns_per_eden_byte, before.ns_per_eden_byte);
    ck_assert_double_eq(history->allocation_rate, before.allocation_rate);
}
END_TEST

START_TEST(a_trial_of_the_second_age_replaces_what_was_known) {
    history->second_survival = 0.9;
    struct partial_facts facts = facts_for(0.25);
    facts.ageing = (struct ageing){.nursery_age = 1, .tick = true};
    facts.nursery_bytes = facts.eden.survived_bytes;
    learn(facts, 1);
    ck_assert_double_eq(second_survival_of(history), 0.25);
    facts.ageing = (struct ageing){.collected_age = 1, .nursery_age = 1};
    facts.second = (struct fate){1000, 100};
    learn(facts, 1);
    assert_within(second_survival_of(history), 0.1, 0.01);
}
END_TEST

START_TEST(what_is_recovered_is_kept_apart_from_promotion_and_fades) {
    struct partial_facts facts = facts_for(0.25);
    facts.recovered_bytes = facts.promoted_bytes;
    facts.ageing.tick = true;
    learn(facts, SETTLING);
    assert_within(history->old_growth, 0.25, 0.01);
    assert_within(history->recent_recovered_bytes, history->recent_promoted_bytes, 0.01);
    facts.recovered_bytes = 0;
    learn(facts, SETTLING);
    ck_assert_double_lt(history->recent_recovered_bytes, history->recent_promoted_bytes / 20);
}
END_TEST

START_TEST(samples_earn_a_share_of_the_work_and_only_barren_ones_spend_it) {
    struct partial_facts facts = facts_for(0.25);
    double earned = options.sample_share * (double)facts.young_work;
    learn(facts, 1);
    assert_within(history->sample_credit, earned, 0.01);
    facts.samples = (struct prospect){.used_bytes = REGION_BYTES, .freed_bytes = REGION_BYTES};
    learn(facts, 1);
    assert_within(history->sample_credit, 2 * earned, 0.01);
    facts.samples = (struct prospect){.used_bytes = REGION_BYTES, .live_bytes = REGION_BYTES};
    learn(facts, 1);
    ck_assert_double_eq_tol(history->sample_credit, 3 * earned - REGION_BYTES, 1);
    learn(facts_for(0.25), 10000);
    ck_assert_double_le(history->sample_credit, 4 * MAX_AGE * REGION_BYTES);
}
END_TEST

START_TEST(losses_add_up_and_are_made_good_by_gains_or_by_other_work) {
    struct partial_facts facts = facts_for(0);
    facts.others = (struct prospect){.used_bytes = MIB, .live_bytes = MIB};
    learn(facts, 10);
    assert_within(history->losses, 10 * MIB, 0.01);
    vlhgc_learn_from_mark(&outlook, 10 * MIB, 0);
    ck_assert(5 * MIB < history->losses && history->losses < 10 * MIB);
    facts.others = (struct prospect){.used_bytes = MIB, .freed_bytes = MIB};
    learn(_i ? facts : facts_for(0.25), 10000);
    ck_assert_double_eq(history->losses, 0);
}
END_TEST

/* ---- Marks ---- */

START_TEST(what_a_mark_did_not_judge_is_not_all_counted_as_alive) {
    options.limit_is_default = _i;
    outlook.census.outside_bytes = 50 * MIB;
    vlhgc_learn_live_data(&outlook, &(struct mark_facts){.unjudged_bytes = 40 * MIB,
                                                         .unjudged_outside_bytes = 10 * MIB});
    ck_assert_uint_lt(history->live_bytes, LIVE_BYTES);
    ck_assert_uint_ge(history->live_bytes, LIVE_BYTES - 40 * MIB);
    ck_assert_uint_eq(history->outside_live_bytes, 40 * MIB);
}
END_TEST

START_TEST(a_peak_outlasts_a_trough_but_fades_or_is_forgotten_on_request) {
    outlook.census.old_bytes = 10 * MIB;
    vlhgc_learn_live_data(&outlook, &(struct mark_facts){0});
    ck_assert_uint_eq(history->live_bytes, 10 * MIB);
    learn(facts_for(0), 10);
    ck_assert_uint_gt(history->peak_live_bytes, LIVE_BYTES / 2);
    if (_i)
        vlhgc_learn_live_data(&outlook, &(struct mark_facts){.forget_peak = true});
    else
        learn(facts_for(0), 10000);
    ck_assert_uint_le(history->peak_live_bytes, 10 * MIB);
}
END_TEST

START_TEST(dead_young_data_in_a_mark_revives_the_second_age) {
    history->nursery_age = 0;
    history->second_survival = 1;
    history->promoted_bytes = vlhgc_tick_bytes(&outlook);
    ck_assert_uint_eq(vlhgc_decide_ageing(&outlook).nursery_age, 0);
    vlhgc_learn_live_data(&outlook, &(struct mark_facts){.youngest = {MIB, KIB}});
    ck_assert_uint_eq(vlhgc_decide_ageing(&outlook).nursery_age, 1);
}
END_TEST

START_TEST(marks_teach_their_speed_and_how_many_partials_share_them) {
    for (int mark = 0; mark < SETTLING; mark++) {
        learn(facts_for(0), 7);
        vlhgc_learn_from_mark(&outlook, LIVE_BYTES, 3 * LIVE_BYTES);
    }
    vlhgc_learn_from_mark(&outlook, 100, 1000000); /* too short to time */
    assert_within(history->ns_per_marked_byte, 3, 0.01);
    learn(facts_for(0), 7);
    vlhgc_learn_from_mark(&outlook, 0, 0);
    learn(facts_for(0), 2);
    ck_assert_uint_eq(partials_per_mark(history), 7);
    learn(facts_for(0), 8);
    ck_assert_uint_eq(partials_per_mark(history), 10);
}
END_TEST

START_TEST(generosity_is_settled_once_after_each_mark) {
    struct partial_facts facts = facts_for(0);
    facts.interval_ns = 1000000000;
    learn(facts, SETTLING);
    vlhgc_learn_live_data(&outlook, &(struct mark_facts){0});
    vlhgc_learn_mark_cost(history, 1000);
    learn(facts, 1);
    double settled = history->generosity;
    ck_assert_double_lt(settled, 1);
    learn(facts, SETTLING);
    ck_assert_double_eq(history->generosity, settled);
}
END_TEST

void add_learning_tests(Suite *suite) {
    TCase *tests = decision_case(suite, "learning");
    tcase_add_test(tests, a_steady_program_is_learnt_exactly);
    tcase_add_test(tests, slow_roots_are_not_blamed_on_the_survivors);
    tcase_add_test(tests, slow_destructors_are_not_blamed_on_trace_callbacks);
    tcase_add_loop_test(tests, slow_callbacks_and_slow_survivors_are_told_apart, 0, 3);
    tcase_add_loop_test(tests, eden_grows_for_survivors_but_not_for_destructors, 0, 2);
    tcase_add_test(tests, eden_is_not_charged_for_old_regions);
    tcase_add_test(tests, a_rise_in_cost_is_followed_faster_than_a_fall);
    tcase_add_test(tests, a_deterministic_heap_learns_no_price_from_the_clock);
    tcase_add_test(tests, an_early_collection_teaches_no_cost_unless_cards_forced_it);
    tcase_add_test(tests, stores_alone_teach_the_price_of_cards_and_nothing_of_eden);
    tcase_add_test(tests, a_trial_of_the_second_age_replaces_what_was_known);
    tcase_add_test(tests, what_is_recovered_is_kept_apart_from_promotion_and_fades);
    tcase_add_test(tests, samples_earn_a_share_of_the_work_and_only_barren_ones_spend_it);
    tcase_add_loop_test(tests, losses_add_up_and_are_made_good_by_gains_or_by_other_work, 0, 2);
    tcase_add_loop_test(tests, what_a_mark_did_not_judge_is_not_all_counted_as_alive, 0, 2);
    tcase_add_loop_test(tests, a_peak_outlasts_a_trough_but_fades_or_is_forgotten_on_request, 0, 2);
    tcase_add_test(tests, dead_young_data_in_a_mark_revives_the_second_age);
    tcase_add_test(tests, marks_teach_their_speed_and_how_many_partials_share_them);
    tcase_add_test(tests, generosity_is_settled_once_after_each_mark);
}
