/* The main function of every test program, and its seed. */
#include "tests/support/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/clock.h"

enum { HANG_SECONDS = 120 };

static uint64_t seed;

uint64_t test_seed(void) {
    return seed;
}

/* Steele, Lea and Flood's SplitMix64. */
uint64_t test_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

TCase *test_case(Suite *suite, const char *name) {
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, HANG_SECONDS);
    suite_add_tcase(suite, tests);
    return tests;
}

int main(void) {
    const char *given = getenv("VLHGC_SEED");
    seed = given ? strtoull(given, NULL, 0) : clock_ns();
    printf("VLHGC_SEED=%" PRIu64 "\n", seed);
    fflush(stdout);
    unsetenv("VLHGC_OPTIONS");

    test_folders_create();
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    test_folders_remove();
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
