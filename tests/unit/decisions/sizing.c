/* Capacity and eden. */
#include "tests/unit/decisions/fixture.h"

/* ---- Capacity ---- */

START_TEST(the_capacity_follows_the_live_data_up_to_the_limit) {
    uint64_t previous = 0;
    for (uint64_t live = 0; live <= LIMIT_BYTES; live += 32 * MIB) {
        set_live_bytes(live);
        uint64_t capacity = outlook.sizes.capacity_bytes;
        ck_assert_uint_ge(capacity, max_of(previous, min_of(live * 5 / 4, LIMIT_BYTES)));
        ck_assert_uint_le(capacity, min_of(3 * live + 64 * MIB, LIMIT_BYTES));
        previous = capacity;
    }
}
END_TEST

START_TEST(a_named_limit_a_recent_peak_and_many_roots_each_add_capacity) {
    uint64_t usual = outlook.sizes.capacity_bytes;
    options.limit_is_default = false;
    ck_assert_uint_gt(resize().capacity_bytes, usual);
    start_again();
    outlook.history.peak_live_bytes = 2 * LIVE_BYTES;
    ck_assert_uint_gt(resize().capacity_bytes, usual);
    start_again();
    outlook.history.fixed_ns = 2e7;
    ck_assert_uint_gt(resize().capacity_bytes, usual);
}
END_TEST

static void spend_on_partials(double share) {
    outlook.history.pause_ns = 1e6;
    outlook.history.interval_ns = 1e6 / share - 1e6;
}

START_TEST(cheap_collections_give_up_headroom_and_dear_ones_restore_it) {
    struct history *history = &outlook.history;
    uint64_t generous = outlook.sizes.capacity_bytes;
    spend_on_partials(0.0001);
    ck_assert_double_eq(vlhgc_decide_generosity(&outlook), 1); /* no mark has been timed */
    history->mark_ns = 1000000;
    for (int mark = 0; mark < 100; mark++)
        history->generosity = vlhgc_decide_generosity(&outlook);
    ck_assert_uint_lt(resize().capacity_bytes, generous);
    ck_assert_uint_gt(outlook.sizes.capacity_bytes, LIVE_BYTES * 5 / 4);
    history->mark_ns = (uint64_t)history->interval_ns;
    ck_assert_double_eq(vlhgc_decide_generosity(&outlook), 1);
    history->partials_before_mark = 10000; /* among which that cost is shared */
    ck_assert_double_lt(vlhgc_decide_generosity(&outlook), 1);
}
END_TEST

/* ---- Eden ---- */

/* Survivors are so dear, and memory so plentiful, that only the target bounds eden. */
static void make_eden_dear(void) {
    outlook.history.ns_per_eden_byte = 0.5;
    outlook.history.wanted_eden_bytes = LIMIT_BYTES;
}

START_TEST(eden_fills_much_of_the_pause_target_and_no_more) {
    make_eden_dear();
    outlook.census.marking = _i;
    for (options.pause_target_ns = 5000000; options.pause_target_ns <= 40000000;
         options.pause_target_ns *= 2) {
        uint64_t ns = vlhgc_young_pause_ns(&outlook, resize().eden_bytes);
        ck_assert_uint_le(ns, options.pause_target_ns);
        ck_assert_uint_ge(ns, options.pause_target_ns / 4);
    }
}
END_TEST

START_TEST(a_mark_and_a_new_second_age_each_make_eden_smaller) {
    make_eden_dear();
    uint64_t usual = resize().eden_bytes;
    outlook.census.marking = true;
    ck_assert_uint_lt(resize().eden_bytes, usual);
    outlook.census.marking = false;
    outlook.history.nursery_grew = true;
    ck_assert_uint_lt(resize().eden_bytes, usual);
}
END_TEST

START_TEST(eden_is_bounded_even_if_nothing_has_survived_so_far) {
    make_eden_dear();
    outlook.history.ns_per_eden_byte = 0;
    options.pause_target_ns = 1000000;
    ck_assert_uint_le(resize().eden_bytes, scaled(options.pause_target_ns, SURPRISE_BYTES_PER_NS));
}
END_TEST

START_TEST(a_large_fixed_part_makes_eden_larger) {
    make_eden_dear();
    uint64_t usual = resize().eden_bytes, previous = usual;
    for (uint64_t ns = 100000; ns < 8 * options.pause_target_ns; ns *= 2) {
        outlook.history.fixed_ns = (double)ns;
        ck_assert_uint_ge(resize().eden_bytes, previous);
        previous = outlook.sizes.eden_bytes;
    }
    ck_assert_uint_gt(previous, 2 * usual);
}
END_TEST

START_TEST(the_wanted_eden_grows_while_collecting_is_dear_and_shrinks_while_it_is_cheap) {
    struct history *history = &outlook.history;
    spend_on_partials(0.3);
    ck_assert_uint_gt(vlhgc_decide_wanted_eden(&outlook), history->wanted_eden_bytes);
    spend_on_partials(0.0001);
    ck_assert_uint_lt(vlhgc_decide_wanted_eden(&outlook), history->wanted_eden_bytes);
    for (int partial = 0; partial < 200; partial++)
        history->wanted_eden_bytes = vlhgc_decide_wanted_eden(&outlook);
    ck_assert_uint_eq(history->wanted_eden_bytes, LEAST_EDEN_BYTES);
}
END_TEST

START_TEST(the_wanted_eden_jumps_to_what_the_fixed_part_calls_for) {
    outlook.history.wanted_eden_bytes = LEAST_EDEN_BYTES;
    outlook.history.fixed_ns = 2e7;
    spend_on_partials(0.9);
    ck_assert_uint_gt(vlhgc_decide_wanted_eden(&outlook), 16 * LEAST_EDEN_BYTES);
}
END_TEST

/* Each pause takes the same time, so its share falls as eden grows. */
START_TEST(the_wanted_eden_comes_to_rest) {
    struct history *history = &outlook.history;
    history->pause_ns = 1e5 + 2e5 * random_share();
    history->wanted_eden_bytes = _i ? 60 * MIB : MIB;
    for (int partial = 0; partial < 200; partial++) {
        history->interval_ns = (double)history->wanted_eden_bytes / history->allocation_rate;
        uint64_t wanted = vlhgc_decide_wanted_eden(&outlook);
        expect(partial < 100 || wanted == history->wanted_eden_bytes);
        history->wanted_eden_bytes = wanted;
    }
}
END_TEST

START_TEST(more_survivors_need_more_reserve) {
    outlook.history.wanted_eden_bytes = LIMIT_BYTES;
    set_live_bytes(LIMIT_BYTES - 50 * MIB);
    struct sizes few = outlook.sizes;
    outlook.history.eden_survival = 1;
    struct sizes many = resize();
    ck_assert_uint_gt(few.reserved_bytes, few.eden_bytes);
    ck_assert_uint_lt(many.eden_bytes, few.eden_bytes);
    ck_assert_uint_ge(many.reserved_bytes, 2 * many.eden_bytes);
}
END_TEST

START_TEST(a_fixed_eden_is_kept_and_its_change_is_reported) {
    set_options("eden_size=300M,pause_target=10us");
    uint64_t before = outlook.sizes.eden_bytes;
    ck_assert_uint_eq(resize().eden_bytes, 300 * MIB);
    ck_assert_int_eq(outlook.sizes.eden_region_change, (300 * MIB - before) / REGION_BYTES);
    ck_assert_int_eq(resize().eden_region_change, 0);
    set_options("eden_size=100M");
    ck_assert_int_eq(resize().eden_region_change, -200);
}
END_TEST

START_TEST(a_buffer_follows_what_its_thread_has_allocated) {
    ck_assert_uint_le(vlhgc_buffer_bytes(&options, 0), 4 * KIB);
    ck_assert_uint_eq(vlhgc_buffer_bytes(&options, 100 * MIB), REGION_BYTES);
    uint64_t recent = MIB;
    ck_assert_uint_ge(vlhgc_buffer_bytes(&options, recent), recent / 16);
    ck_assert_uint_le(vlhgc_buffer_bytes(&options, recent), recent / 2);
    for (int collection = 0; collection < 10; collection++)
        recent = vlhgc_faded_allocation(recent);
    ck_assert_uint_eq(vlhgc_buffer_bytes(&options, recent), vlhgc_buffer_bytes(&options, 0));
}
END_TEST

START_TEST(the_holes_of_pinned_regions_are_room_for_eden) {
    outlook.census.held_bytes = LIMIT_BYTES;
    ck_assert_uint_eq(resize().eden_bytes, REGION_BYTES);
    outlook.census.reopenable_bytes = LIMIT_BYTES - LIVE_BYTES;
    ck_assert_uint_eq(resize().eden_bytes, outlook.history.wanted_eden_bytes);
}
END_TEST

START_TEST(what_the_system_denies_is_no_room) {
    outlook.census.denied_bytes = LIMIT_BYTES - LIVE_BYTES - 8 * MIB;
    ck_assert_uint_eq(resize().capacity_bytes, LIVE_BYTES + 8 * MIB);
    ck_assert_uint_le(outlook.sizes.reserved_bytes, 8 * MIB);
}
END_TEST

START_TEST(eden_goes_on_when_old_data_overruns_the_capacity) {
    set_old_bytes(outlook.sizes.capacity_bytes + 10 * MIB);
    ck_assert_uint_eq(outlook.sizes.free_tenure_bytes, 0);
    ck_assert_uint_gt(outlook.sizes.eden_bytes, 2 * REGION_BYTES);
}
END_TEST

START_TEST(the_sizes_of_any_heap_fit_together) {
    for (int round = 0; round < 20000; round++) {
        struct census *census = &outlook.census;
        struct history *history = &outlook.history;
        options.limit_is_default = random_below(2);
        options.pause_target_ns = (uint64_t)10000 << random_below(20);
        census->held_bytes = random_below(LIMIT_BYTES / REGION_BYTES + 1) * REGION_BYTES;
        census->old_bytes = scaled(census->held_bytes, random_share());
        census->hole_bytes = scaled(census->held_bytes - census->old_bytes, random_share());
        history->live_bytes = scaled(census->old_bytes, random_share());
        history->eden_survival = random_share();
        history->usual_survival = random_share();
        history->wanted_eden_bytes = MIB << random_below(12);
        struct sizes sizes = resize();
        uint64_t room = max_of(LIMIT_BYTES - census->held_bytes, REGION_BYTES);
        expect(sizes.eden_bytes && sizes.eden_bytes % REGION_BYTES == 0);
        expect(sizes.eden_bytes <= sizes.reserved_bytes && sizes.reserved_bytes <= room);
        expect(history->live_bytes + sizes.young_floor_bytes <= sizes.capacity_bytes);
        expect(!sizes.free_tenure_bytes ||
               census->old_bytes + sizes.free_tenure_bytes + sizes.young_floor_bytes ==
                   sizes.capacity_bytes);
    }
}
END_TEST

START_TEST(regions_are_short_only_if_holes_could_provide_them) {
    struct census *census = &outlook.census;
    ck_assert_uint_eq(outlook.sizes.shortage_bytes, 0);
    census->held_bytes = outlook.sizes.capacity_bytes;
    ck_assert_uint_eq(resize().shortage_bytes, 0);
    census->hole_bytes = census->held_bytes - census->old_bytes;
    ck_assert_uint_ge(resize().shortage_bytes, outlook.history.wanted_eden_bytes);
    ck_assert_uint_le(outlook.sizes.shortage_bytes, census->hole_bytes);
}
END_TEST

/* ---- Other limits ---- */

START_TEST(outside_bytes_fill_eden_as_heap_bytes_do) {
    set_options("eden_size=100M");
    resize();
    ck_assert(vlhgc_outside_fills_eden(&outlook, 0, 100 * MIB));
    ck_assert(vlhgc_outside_fills_eden(&outlook, 70 * MIB, 30 * MIB));
    ck_assert(!vlhgc_outside_fills_eden(&outlook, 70 * MIB, 29 * MIB));
    ck_assert(!vlhgc_outside_fills_eden(&outlook, 200 * MIB, 0));
}
END_TEST

START_TEST(the_card_quota_can_be_scanned_within_the_target) {
    for (int price = 20; price <= 320; price *= 4) {
        outlook.history.costs.ns[COST_CARDS] = price;
        ck_assert_uint_le(vlhgc_card_quota(&outlook), options.pause_target_ns / price);
        ck_assert_uint_ge(vlhgc_card_quota(&outlook), options.pause_target_ns / price / 4);
    }
    set_options("pause_target=10us");
    ck_assert_uint_ge(vlhgc_card_quota(&outlook), 256);
}
END_TEST

START_TEST(the_card_quota_distrusts_a_low_price_while_a_mark_runs) {
    outlook.history.costs.ns[COST_CARDS] = 10;
    uint64_t idle = vlhgc_card_quota(&outlook);
    outlook.census.marking = true;
    ck_assert_uint_le(vlhgc_card_quota(&outlook), idle / 10);
}
END_TEST

START_TEST(soft_references_last_less_long_as_the_heap_fills) {
    set_live_bytes(0);
    ck_assert_uint_eq(vlhgc_soft_age_limit(&outlook), MAX_SOFT_AGE);
    set_live_bytes(LIMIT_BYTES / 2);
    ck_assert_uint_lt(vlhgc_soft_age_limit(&outlook), MAX_SOFT_AGE);
    ck_assert_uint_gt(vlhgc_soft_age_limit(&outlook), 1);
    set_live_bytes(LIMIT_BYTES);
    ck_assert_uint_eq(vlhgc_soft_age_limit(&outlook), 1);
}
END_TEST

void add_sizing_tests(Suite *suite) {
    TCase *tests = decision_case(suite, "sizing");
    tcase_add_test(tests, the_capacity_follows_the_live_data_up_to_the_limit);
    tcase_add_test(tests, a_named_limit_a_recent_peak_and_many_roots_each_add_capacity);
    tcase_add_test(tests, cheap_collections_give_up_headroom_and_dear_ones_restore_it);
    tcase_add_loop_test(tests, eden_fills_much_of_the_pause_target_and_no_more, 0, 2);
    tcase_add_test(tests, a_mark_and_a_new_second_age_each_make_eden_smaller);
    tcase_add_test(tests, eden_is_bounded_even_if_nothing_has_survived_so_far);
    tcase_add_test(tests, a_large_fixed_part_makes_eden_larger);
    tcase_add_test(tests,
                   the_wanted_eden_grows_while_collecting_is_dear_and_shrinks_while_it_is_cheap);
    tcase_add_test(tests, the_wanted_eden_jumps_to_what_the_fixed_part_calls_for);
    tcase_add_loop_test(tests, the_wanted_eden_comes_to_rest, 0, 2);
    tcase_add_test(tests, more_survivors_need_more_reserve);
    tcase_add_test(tests, a_fixed_eden_is_kept_and_its_change_is_reported);
    tcase_add_test(tests, a_buffer_follows_what_its_thread_has_allocated);
    tcase_add_test(tests, the_holes_of_pinned_regions_are_room_for_eden);
    tcase_add_test(tests, what_the_system_denies_is_no_room);
    tcase_add_test(tests, eden_goes_on_when_old_data_overruns_the_capacity);
    tcase_add_test(tests, the_sizes_of_any_heap_fit_together);
    tcase_add_test(tests, regions_are_short_only_if_holes_could_provide_them);
    tcase_add_test(tests, outside_bytes_fill_eden_as_heap_bytes_do);
    tcase_add_test(tests, the_card_quota_can_be_scanned_within_the_target);
    tcase_add_test(tests, the_card_quota_distrusts_a_low_price_while_a_mark_runs);
    tcase_add_test(tests, soft_references_last_less_long_as_the_heap_fills);
}
