/* What every test program shares. SOURCE_DIR and BUILD_DIR are absolute paths, as string literals.
 * A helper that cannot do its job fails the running test. */
#ifndef VLHGC_TESTS_SUPPORT_H
#define VLHGC_TESTS_SUPPORT_H

#include <check.h>
#include <stdint.h>
#include <string.h>

/* Each test program defines this, and main runs it with $VLHGC_OPTIONS unset. */
Suite *test_suite(void);

/* Adds a case to the suite, with a time limit that only a hang reaches. */
TCase *test_case(Suite *suite, const char *name);

/* $VLHGC_SEED, or a fresh seed. It is the same throughout a run, and main prints it. */
uint64_t test_seed(void);

/* The next number of the sequence that `*state` started as the seed of. */
uint64_t test_random(uint64_t *state);

#define TEST_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#define assert_contains(text, part) \
    ck_assert_msg(strstr(text, part), "\"%s\" is not in \"%.2000s\"", part, text)

/* Gives the running test a locale whose numbers look like 1.234,5. */
void test_use_decimal_comma(void);

/* ---- Files ---- */

/* An empty folder that is the running test's own. It is removed when the program ends. */
const char *test_folder(void);

/* Writes `name` under test_folder(), making its folders. The path lasts until the next call. */
const char *test_write(const char *name, const char *text);

/* A whole file, which the caller frees. */
char *test_read(const char *path);

/* ---- Programs ---- */

/* The path of a program of the build, or of the one in the folder $VLHGC_PROGRAMS, which stands for
 * another target's: see tests/targets/run. It lasts until the next call. */
const char *test_program(const char *name);

struct test_run {
    int status; /* the exit status, or 128 plus the signal */
    char *out, *err;
};

/* Runs `argv`, which ends with NULL, searching $PATH. `options` becomes its $VLHGC_OPTIONS and
 * `input` its standard input; either may be NULL. */
struct test_run test_run(const char *options, const char *input, const char *const *argv);
void test_run_free(struct test_run *run);

/* TEST_RUN("stress=1", NULL, BUILD_DIR "/vlhgc-lox", path) */
#define TEST_RUN(options, input, ...) \
    test_run(options, input, (const char *const[]){__VA_ARGS__, NULL})

/* For main: the folder that holds every test_folder(). */
void test_folders_create(void);
void test_folders_remove(void);

#endif
