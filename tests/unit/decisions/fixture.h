/* What the tests of gc/policy share. They check directions and bounds, and leave the constants free
 * to be tuned. */
#ifndef VLHGC_TESTS_DECISIONS_FIXTURE_H
#define VLHGC_TESTS_DECISIONS_FIXTURE_H

#include "gc/policy/learning.h"
#include "gc/policy/sizing.h"
#include "tests/support/support.h"

#define REGION_BYTES MIB
#define LIMIT_BYTES (1024 * MIB)
#define LIVE_BYTES (200 * MIB)

/* Each test starts with an ordinary program just after a mark: it has LIVE_BYTES in full regions, a
 * tenth of eden survives, and no limit was named. */
extern struct options options;
extern struct outlook outlook;

TCase *decision_case(Suite *suite, const char *name);
void start_again(void);
void set_options(const char *text);

/* Brings the outlook's sizes up to date, and returns them. */
struct sizes resize(void);

/* Old data has come to this size, in full regions. */
void set_old_bytes(uint64_t bytes);

/* The same, and a mark has found it all alive. */
void set_live_bytes(uint64_t bytes);

/* From 0 up to, but without, `end`. The sequence starts from the seed in each test. */
uint64_t random_below(uint64_t end);
double random_share(void);

/* ck_assert for loops: it costs nothing while the condition holds. */
#define expect(condition) ((condition) ? (void)0 : ck_abort_msg("not true: %s", #condition))

/* Within this share of the expected value. */
#define assert_within(actual, expected, share) \
    ck_assert_double_eq_tol((double)(actual), (double)(expected), (share) * (double)(expected))

void add_age_tests(Suite *suite);
void add_cost_tests(Suite *suite);
void add_learning_tests(Suite *suite);
void add_lifetime_tests(Suite *suite);
void add_memory_tests(Suite *suite);
void add_method_tests(Suite *suite);
void add_pacing_tests(Suite *suite);
void add_pretenuring_tests(Suite *suite);
void add_sizing_tests(Suite *suite);
void add_yield_tests(Suite *suite);

#endif
