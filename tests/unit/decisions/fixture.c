/* test-decisions: the pure functions of gc/policy, on an outlook that each test changes. */
#include "tests/unit/decisions/fixture.h"

struct options options;
struct outlook outlook;
static uint64_t random_state;

void set_options(const char *text) {
    vlhgc_error error;
    ck_assert_msg(vlhgc_options_parse(&options, text, false, &error), "%s", error.message);
}

struct sizes resize(void) {
    return outlook.sizes = vlhgc_decide_sizes(&outlook);
}

void set_old_bytes(uint64_t bytes) {
    outlook.census.old_bytes = outlook.census.held_bytes = bytes;
    resize();
}

void set_live_bytes(uint64_t bytes) {
    outlook.history.live_bytes = outlook.history.peak_live_bytes = bytes;
    set_old_bytes(bytes);
    outlook.history.at_mark_end = outlook.census;
}

void start_again(void) {
    vlhgc_options_init(&options);
    options.heap_limit = LIMIT_BYTES;
    options.limit_is_default = true;
    options.region_size = REGION_BYTES;
    options.workers = 2;
    vlhgc_outlook_init(&outlook, &options);
    struct history *history = &outlook.history;
    history->fixed_ns = 50000;
    history->ns_per_work = 0.3;
    history->ns_per_marked_byte = 0.4;
    history->allocation_rate = 1;
    history->eden_survival = history->usual_survival = 0.1;
    history->just_ticked = true;
    history->ns_per_eden_byte = history->eden_survival * history->ns_per_work;
    history->old_growth = history->held_growth = 0.1;
    history->wanted_eden_bytes = 16 * MIB;
    history->nursery_grew = false;
    set_live_bytes(LIVE_BYTES);
}

uint64_t random_below(uint64_t end) {
    return test_random(&random_state) % end;
}

double random_share(void) {
    return ratio(random_below(MIB), MIB);
}

static void set_up(void) {
    random_state = test_seed();
    start_again();
}

TCase *decision_case(Suite *suite, const char *name) {
    TCase *tests = test_case(suite, name);
    tcase_add_checked_fixture(tests, set_up, NULL);
    return tests;
}

Suite *test_suite(void) {
    Suite *suite = suite_create("decisions");
    add_cost_tests(suite);
    add_sizing_tests(suite);
    add_pacing_tests(suite);
    add_age_tests(suite);
    add_lifetime_tests(suite);
    add_yield_tests(suite);
    add_memory_tests(suite);
    add_method_tests(suite);
    add_pretenuring_tests(suite);
    add_learning_tests(suite);
    return suite;
}
