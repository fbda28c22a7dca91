/* When the logs reach their files, and what happens when they cannot. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/report/scene.h"

static void run_pauses(int count) {
    for (int i = 0; i < count; i++)
        scene_end_pause(VLHGC_PARTIAL, 20000 * (uint64_t)i, 100);
}

static void assert_one_warning(const char *path, const char *reason) {
    char expected[200];
    snprintf(expected, sizeof expected, "vlhgc: warning: cannot write the log %s: %s\n", path,
             reason);
    const char *errors = scene_result("errors");
    ck_assert_str_eq(errors, expected);
}

static const struct {
    const char *options, *path, *other;
    int error;
} unwritable[] = {
    {"log=missing/log gclog=other", "missing/log", "Pause Young (Eden Full) ", ENOENT},
    {"gclog=. log=other", ".", "\"cycle\",", EISDIR},
    {"log=/dev/full gclog=other", "/dev/full", "Pause Young (Eden Full) ", ENOSPC},
    {"gclog=/dev/full log=other", "/dev/full", "\"cycle\",", ENOSPC},
};

START_TEST(an_unwritable_log_warns_once_and_spares_the_other) {
    scene_open(unwritable[_i].options);
    run_pauses(20);
    assert_one_warning(unwritable[_i].path, strerror(unwritable[_i].error));
    ck_assert_int_eq(occurrences(scene_result("other"), unwritable[_i].other), 20);
}

START_TEST(a_closed_pipe_does_not_end_the_program) {
    ck_assert_int_eq(chdir(test_folder()), 0);
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    scene_open("log=pipe");
    close(reader);
    run_pauses(5);
    assert_one_warning("pipe", strerror(EPIPE));
}

START_TEST(a_limit_on_file_size_does_not_end_the_program) {
    scene_open("log=log");
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, limit.rlim_max}), 0);
    run_pauses(20);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_one_warning("log", strerror(EFBIG));
}

START_TEST(two_logs_do_not_share_a_file) {
    scene_open("log=log gclog=log");
    run_pauses(2);
    assert_one_warning("log", "another log is being written to it");
    ck_assert_int_eq(occurrences(scene_result("log"), "\n"), 4);
}

START_TEST(an_old_log_is_replaced) {
    test_write("log", "one\ntwo\n");
    scene_open("log=log");
    ck_assert_int_eq(occurrences(scene_result("log"), "\n"), 2);
}

/* The child's three pauses come so close together that only its exit writes the last two. */
START_TEST(a_child_completes_its_own_log_at_exit) {
    scene_open("log=log-%p gclog=shared");
    vlhgc_report_flush(scene.report);
    pid_t child = fork();
    if (child == 0) {
        vlhgc_report_forked(scene.report);
        for (int i = 0; i < 3; i++)
            scene_end_pause(VLHGC_PARTIAL, 0, 1);
        exit(EXIT_SUCCESS);
    }
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    char path[32];
    snprintf(path, sizeof path, "log-%d", (int)child);
    ck_assert_int_eq(occurrences(scene_result(path), "\"cycle\","), 3);
    snprintf(path, sizeof path, "log-%d", (int)getpid());
    ck_assert_int_eq(occurrences(scene_result(path), "\n"), 2);
    ck_assert_int_eq(occurrences(scene_result("shared"), "Pause"), 0);
}

START_TEST(verify_writes_each_cycle_at_once) {
    scene_open(_i ? "log=log verify=on" : "log=log");
    for (int i = 0; i < 3; i++)
        scene_end_pause(VLHGC_PARTIAL, 0, 1);
    char *so_far = test_read("log");
    ck_assert_int_eq(occurrences(so_far, "\"cycle\","), _i ? 3 : 1);
    free(so_far);
    ck_assert_int_eq(occurrences(scene_result("log"), "\"cycle\","), 3);
}

void add_file_tests(Suite *suite) {
    TCase *tests = test_case(suite, "files");
    tcase_add_loop_test(tests, an_unwritable_log_warns_once_and_spares_the_other, 0,
                        TEST_COUNT(unwritable));
    tcase_add_test(tests, a_closed_pipe_does_not_end_the_program);
    tcase_add_test(tests, a_limit_on_file_size_does_not_end_the_program);
    tcase_add_test(tests, two_logs_do_not_share_a_file);
    tcase_add_test(tests, an_old_log_is_replaced);
    tcase_add_test(tests, a_child_completes_its_own_log_at_exit);
    tcase_add_loop_test(tests, verify_writes_each_cycle_at_once, 0, 2);
}
