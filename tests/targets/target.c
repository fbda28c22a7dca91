/* What must hold on every system. The programs are this build's, or those of a target. */
#include "tests/support/support.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SUBJECT test_program("target-subject")

static void enter_folder(void) {
    ck_assert_int_eq(chdir(test_folder()), 0);
}

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void assert_succeeds(struct test_run run) {
    ck_assert_msg(run.status == 0, "status %d: %.2000s", run.status, run.err);
    test_run_free(&run);
}

/* ---- The same decisions everywhere ---- */

/* Each cycle's "collection_set", on a line of its own. The default limit is the machine's. */
static char *collection_sets_of(const char *lox) {
    assert_succeeds(TEST_RUN("deterministic=on,heap_limit=256M,log=demo.jsonl", NULL, lox,
                             SOURCE_DIR "/examples/lox/samples/demo.lox"));
    char *log = test_read("demo.jsonl"), *end = log;
    for (const char *set = log; (set = strstr(set, "\"collection_set\":["));) {
        size_t bytes = strcspn(set, "]");
        memmove(end, set, bytes);
        end += bytes;
        *end++ = '\n';
        set += bytes + 1;
    }
    *end = '\0';
    return log;
}

START_TEST(the_demo_collects_the_same_regions) {
    char *here = collection_sets_of(BUILD_DIR "/vlhgc-lox");
    char *there = collection_sets_of(test_program("vlhgc-lox"));
    ck_assert_int_gt(count_of(here, "\"nursery\""), 100);
    ck_assert_int_gt(count_of(here, "\"eden\":false"), 10);
    size_t same = 0;
    while (here[same] && here[same] == there[same])
        same++;
    ck_assert_msg(here[same] == there[same], "%d cycles before the end, \"%.300s\" is \"%.300s\"",
                  count_of(here + same, "\n"), here + same, there + same);
    free(here);
    free(there);
}
END_TEST

/* ---- What a system may lack ---- */

static bool system_has(const char *trait) {
    struct test_run run = TEST_RUN(NULL, NULL, SUBJECT, "traits");
    ck_assert_int_eq(run.status, 0);
    bool has = strstr(run.out, trait);
    test_run_free(&run);
    return has;
}

static const struct {
    const char *trait, *options, *errand, *refusal;
} features[] = {
    {"threads", "workers=2", "print", "option workers above 1 cannot be had on "},
    {"stacks", "conservative=on", "print", "option conservative=on cannot be had on "},
    {"fork", NULL, "fork", ", which has no fork"},
};

START_TEST(a_feature_works_or_is_refused) {
    struct test_run run = TEST_RUN(features[_i].options, NULL, SUBJECT, features[_i].errand);
    if (system_has(features[_i].trait)) {
        assert_succeeds(run);
        return;
    }
    assert_contains(run.err, features[_i].refusal);
    ck_assert_int_ne(run.status, 0);
    test_run_free(&run);
}
END_TEST

START_TEST(the_main_stack_may_grow_after_attaching) {
    struct test_run run = TEST_RUN("conservative=on,verify=on", NULL, SUBJECT, "stack");
    assert_contains(run.out, "1125750"); /* 1 + ... + 1500 */
    assert_succeeds(run);
}
END_TEST

START_TEST(stress_stops_a_stale_read) {
    struct test_run run = TEST_RUN("stress=1", NULL, SUBJECT, "stale");
    assert_contains(run.out, "before");
    ck_assert_ptr_null(strstr(run.out, "it read"));
    ck_assert_int_ne(run.status, 0);
    test_run_free(&run);
}
END_TEST

/* ---- Logs beside the standard streams ---- */

static const struct {
    const char *options, *command, *first, *last;
} shared_streams[] = {
    {"log=/dev/stdout", "\"$0\" print >>file", "\"start\"", "\"end\""},
    {"gclog=/dev/stdout", "\"$0\" print >>file", "Version", "Pause Full"},
    {"log=/dev/stderr", "\"$0\" print >>file 2>&1", "\"start\"", "\"end\""},
    {"log=/dev/fd/1", "{ echo earlier; \"$0\" print; } >file", "\"start\"", "\"end\""},
    /* Last, as Windows refuses it. */
    {"log=file", "\"$0\" print >>file", "\"start\"", "\"end\""},
};

START_TEST(a_log_joins_a_stream_and_overwrites_nothing) {
    test_write("file", "earlier\n");
    assert_succeeds(TEST_RUN(shared_streams[_i].options, NULL, "sh", "-c",
                             shared_streams[_i].command, SUBJECT));
    char *text = test_read("file");
    ck_assert_msg(strncmp(text, "earlier\n", strlen("earlier\n")) == 0, "%.100s", text);
    ck_assert_int_eq(count_of(text, "before\n") + count_of(text, "before\r\n"), 1);
    ck_assert_int_eq(count_of(text, "after\n") + count_of(text, "after\r\n"), 1);
    assert_contains(text, shared_streams[_i].first);
    assert_contains(text, shared_streams[_i].last);
    free(text);
}
END_TEST

static const char *const closings[] = {"\"$0\" print >&-", "\"$0\" print <&- >&- 2>&-"};

START_TEST(a_log_does_not_replace_a_closed_stream) {
    assert_succeeds(TEST_RUN("log=log,summary=on", NULL, "sh", "-c", closings[_i], SUBJECT));
    char *log = test_read("log");
    assert_contains(log, "{\"event\":\"end\"");
    ck_assert_int_eq(count_of(log, "\n"), count_of(log, "{\"event\":"));
    free(log);
}
END_TEST

/* Other readers of HotSpot's logs make little of this one, so nothing may promise more. */
START_TEST(the_gclog_is_offered_to_gcviewer_alone) {
    struct test_run run = TEST_RUN("help", NULL, SUBJECT, "print");
    assert_contains(run.err, "HotSpot-style log for GCViewer.");
    assert_succeeds(run);
    char *manual = test_read(SOURCE_DIR "/docs/logs.md");
    assert_contains(manual, "| Lines in HotSpot's style | GCViewer |");
    free(manual);
}
END_TEST

/* ---- The installed programs ---- */

static const char *const programs[] = {"vlhgc-bench", "vlhgc-lox", "vlhgc-scheme", "vlhgc-select",
                                       "vlhgc-view"};

START_TEST(versions_have_one_format) {
    char expected[64];
    snprintf(expected, sizeof expected, "%s " PACKAGE_VERSION "\n", programs[_i]);
    struct test_run run = TEST_RUN(NULL, NULL, test_program(programs[_i]), "--version");
    ck_assert_str_eq(run.out, expected);
    assert_succeeds(run);
}
END_TEST

/* A man page writes each hyphen of an option as \-. */
START_TEST(the_man_page_has_every_option_of_the_help) {
    char path[4096];
    snprintf(path, sizeof path, SOURCE_DIR "/docs/man/%s.1", programs[_i]);
    char *page = test_read(path), *end = page;
    for (const char *at = page; *at; at++)
        if (*at != '\\')
            *end++ = *at;
    *end = '\0';
    assert_contains(page, "--help");
    assert_contains(page, "--version");
    struct test_run run = TEST_RUN(NULL, NULL, test_program(programs[_i]), "--help");
    for (const char *at = run.out; (at = strstr(at, "--")); at += 2) {
        char *option = strndup(at, strspn(at, "-abcdefghijklmnopqrstuvwxyz"));
        assert_contains(page, option);
        free(option);
    }
    assert_succeeds(run);
    free(page);
}
END_TEST

START_TEST(a_log_becomes_the_same_page) {
    const char *log = SOURCE_DIR "/tests/view/format-1.jsonl", *native = BUILD_DIR "/vlhgc-view";
    test_write("there.html", "an older page");
    assert_succeeds(TEST_RUN(NULL, NULL, native, log, "-o", "here.html"));
    assert_succeeds(TEST_RUN(NULL, NULL, test_program("vlhgc-view"), log, "-o", "there.html"));
    assert_succeeds(TEST_RUN(NULL, NULL, "cmp", "here.html", "there.html"));
}
END_TEST

static void assert_cannot_write(const char *program, const char *input, const char *command) {
    struct test_run run = TEST_RUN(NULL, input, "sh", "-c", command, test_program(program));
    ck_assert_msg(run.status > 0 && run.status < 128 && strstr(run.err, " write"),
                  "%s, as %s: status %d: %.1000s", program, command, run.status, run.err);
    test_run_free(&run);
}

START_TEST(lost_help_is_a_failure) {
    assert_cannot_write(programs[_i], NULL, "\"$0\" --version >/dev/full");
    assert_cannot_write(programs[_i], NULL, "\"$0\" --help >/dev/full");
}
END_TEST

static const struct {
    const char *program, *input, *command;
} writers[] = {
    {"vlhgc-bench", NULL, "\"$0\" --list"},
    {"vlhgc-lox", "print 1;", "\"$0\""},
    {"vlhgc-lox", "for (var i = 0; i < 5000; i = i + 1) print i;", "\"$0\""},
    {"vlhgc-scheme", "(display 1)", "\"$0\""},
    {"vlhgc-scheme", "(display 1) (exit)", "\"$0\""},
    {"vlhgc-scheme", "(display (make-string 50000 #\\a))", "\"$0\""},
    {"vlhgc-select", NULL, "\"$0\" <'" SOURCE_DIR "/tests/programs/selection-cases.txt'"},
};

static void assert_writer_fails(int row, const char *redirection) {
    char command[4096];
    snprintf(command, sizeof command, "%s %s", writers[row].command, redirection);
    assert_cannot_write(writers[row].program, writers[row].input, command);
}

START_TEST(output_to_a_full_disk_is_a_failure) {
    assert_writer_fails(_i, ">/dev/full");
}
END_TEST

START_TEST(output_to_a_closed_stream_is_a_failure) {
    assert_writer_fails(_i, ">&-");
}
END_TEST

static TCase *add_case(Suite *suite, const char *name, const char *tags) {
    TCase *tests = test_case(suite, name);
    tcase_add_checked_fixture(tests, enter_folder, NULL);
    tcase_set_tags(tests, tags);
    return tests;
}

Suite *test_suite(void) {
    Suite *suite = suite_create("target");
    tcase_add_test(add_case(suite, "demo", "long"), the_demo_collects_the_same_regions);

    TCase *tests = add_case(suite, "library", "");
    tcase_add_loop_test(tests, a_feature_works_or_is_refused, 0, TEST_COUNT(features));
    tcase_add_test(tests, stress_stops_a_stale_read);
    tcase_add_test(add_case(suite, "stack", "stacks native"),
                   the_main_stack_may_grow_after_attaching);

    tests = add_case(suite, "logs", "");
    const int last = TEST_COUNT(shared_streams) - 1;
    tcase_add_loop_test(tests, a_log_joins_a_stream_and_overwrites_nothing, 0, last);
    tcase_add_test(tests, the_gclog_is_offered_to_gcviewer_alone);
    tests = add_case(suite, "same file", "inodes");
    tcase_add_loop_test(tests, a_log_joins_a_stream_and_overwrites_nothing, last, last + 1);

    tests = add_case(suite, "programs", "");
    tcase_add_loop_test(tests, versions_have_one_format, 0, TEST_COUNT(programs));
    tcase_add_loop_test(tests, the_man_page_has_every_option_of_the_help, 0, TEST_COUNT(programs));
    tcase_add_test(tests, a_log_becomes_the_same_page);
    tcase_add_loop_test(tests, lost_help_is_a_failure, 0, TEST_COUNT(programs));
    tcase_add_loop_test(tests, output_to_a_full_disk_is_a_failure, 0, TEST_COUNT(writers));

    /* Node and Wine take the place of a closed stream themselves. */
    tests = add_case(suite, "closed", "unix");
    tcase_add_loop_test(tests, a_log_does_not_replace_a_closed_stream, 0, TEST_COUNT(closings));
    tcase_add_loop_test(tests, output_to_a_closed_stream_is_a_failure, 0, TEST_COUNT(writers));
    return suite;
}
