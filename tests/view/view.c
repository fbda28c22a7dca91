/* vlhgc-view as a command. What the page then shows is checked in a browser, by page.test.js. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/support.h"

#define START "{\"event\":\"start\",\"format\":1}\n"
#define CYCLE_WITH(more) "{\"event\":\"cycle\",\"kind\":\"partial\",\"pause_ms\":1.5," more "}\n"
#define CYCLE CYCLE_WITH("\"collection_set\":[{\"region\":3,\"reason\":\"nursery\"}]")

static const char program[] = BUILD_DIR "/vlhgc-view";
static const char stored_log[] = SOURCE_DIR "/tests/view/format-1.jsonl";
static struct test_run run;

static void enter_folder(void) {
    ck_assert_int_eq(chdir(test_folder()), 0);
}

static void convert(const char *path) {
    test_run_free(&run);
    run = TEST_RUN(NULL, NULL, program, path, "-o", "page.html");
}

static char *page_of(const char *log) {
    test_write("log", log);
    convert("log");
    ck_assert_msg(run.status == 0, "%s", run.err);
    return test_read("page.html");
}

static void assert_refused(const char *path, const char *message) {
    test_write("page.html", "earlier");
    convert(path);
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, message);
    char *page = test_read("page.html");
    ck_assert_str_eq(page, "earlier");
    free(page);
}

START_TEST(the_stored_log_of_format_1_opens) {
    convert(stored_log);
    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.err, "");
    char *page = test_read("page.html");
    assert_contains(page, "{\"name\":\"format-1.jsonl\",");
    free(page);
}

START_TEST(a_fresh_log_opens_beside_it) {
    run = TEST_RUN("log=fresh", NULL, BUILD_DIR "/test-view-subject");
    ck_assert_int_eq(run.status, 0);
    test_run_free(&run);
    run = TEST_RUN(NULL, NULL, program, "fresh", stored_log, "--output=page.html");
    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.err, "");
    char *page = test_read("page.html");
    assert_contains(page, "{\"name\":\"fresh\",");
    assert_contains(page, "{\"name\":\"format-1.jsonl\",");
    free(page);
}

static const char *const saved_forms[] = {
    "\xEF\xBB\xBF" START CYCLE,
    "{\"event\":\"start\",\"format\":1}\r\n" CYCLE "\r\n",
    "\n" START " \n\n" CYCLE "\n\n",
    START "{\"event\":\"from_a_later_release\",\"x\":[1,{}]}\n" CYCLE,
};

START_TEST(a_log_as_people_save_it_gives_the_same_page) {
    char *clean = page_of(START CYCLE), *saved = page_of(saved_forms[_i]);
    ck_assert_str_eq(run.err, "");
    ck_assert(strcmp(clean, saved) == 0);
    free(clean);
    free(saved);
}

/* Cuts the last line at every 7th byte, and then just before its newline. */
START_TEST(a_cut_log_opens_up_to_its_last_whole_line) {
    char *shorter = page_of(START CYCLE), *whole = page_of(START CYCLE CYCLE);
    char log[] = START CYCLE CYCLE;
    log[sizeof log - 2] = '\0';
    char *page = page_of(log);
    ck_assert(strcmp(page, whole) == 0);
    for (size_t end = sizeof log - 3; end >= sizeof(START CYCLE); end -= 7) {
        log[end] = '\0';
        free(page);
        page = page_of(log);
        assert_contains(run.err, "log: line 3 is cut off");
        char *cut = strstr(page, "\"cutLine\":3");
        ck_assert_ptr_nonnull(cut);
        cut[strlen("\"cutLine\":")] = '0';
        ck_assert(strcmp(page, shorter) == 0);
    }
    free(page);
    free(shorter);
    free(whole);
}

static const char *const refusals[][2] = {
    {"", "log: line 1: not an event log: the file is empty"},
    {"[0.002s][info][gc,init] Heap Region Size: 1M\n", "log: line 1: not an event log"},
    {"\n\n{\"name\":\"package\"}\n", "log: line 3: not an event log"},
    {"\xFF\xFE{", "log: line 1: not an event log: the line is not JSON in UTF-8"},
    {"{\"event\":\"start\",\"format\":2}\n", "log: line 1: the log's \"format\" is not 1"},
    {START CYCLE "Segmentation fault\n" CYCLE, "log: line 3: the line is not JSON"},
    {START "{\"event\":\"cy\n" CYCLE, "log: line 2: the line breaks off"},
    {START "[1]\n", "log: line 2: the line has no \"event\""},
    {START CYCLE START, "log: line 3: a second log starts here"},
    {START "{\"event\":\"cycle\"}\n", "log: line 2: the cycle lacks its \"kind\""},
    {START CYCLE_WITH("\"collection_set\":7"), "log: line 2: the cycle has no list"},
    {START CYCLE_WITH("\"collection_set\":[{\"region\":-1}]"), "log: line 2: a member of"},
    {START "{\"event\":\"pause\",\"regions\":[[1048576]]}\n", "log: line 2: a row of \"regions\""},
    {START "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[\n", "log: line 2: the line nests deeper than 32"},
};

START_TEST(what_is_no_log_is_refused_with_its_line) {
    test_write("log", refusals[_i][0]);
    assert_refused("log", refusals[_i][1]);
}

START_TEST(files_that_cannot_be_used_are_named) {
    assert_refused("missing", "vlhgc-view: missing: No such file");
    assert_refused(".", "Is a directory");
    assert_refused("/dev/zero", "line 1: the line is longer than 64 MiB");
    test_run_free(&run);
    run = TEST_RUN(NULL, START, program, "/dev/stdin", "-o", "/dev/full");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "/dev/full: No space left");
}

START_TEST(a_log_is_never_overwritten) {
    test_write("log", START);
    test_write("other", "\xEF\xBB\xBF" START CYCLE);
    run = TEST_RUN(NULL, NULL, program, "log", "-o", _i ? "other" : "./log");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "the page would overwrite a log");
}

START_TEST(names_open_no_tag) {
    char *page = page_of(START "{\"event\":\"type\",\"id\":16,\"name\":\"</script><!--<b>\"}\n");
    const char *data = strstr(page, "class=\"log\">");
    ck_assert_ptr_nonnull(data);
    ck_assert_str_eq(strchr(data, '<'), "</script>\n");
    assert_contains(data, "\\u003c/script>\\u003c!--\\u003cb>");
    free(page);
}

START_TEST(a_wrong_call_prints_the_usage) {
    run = _i ? TEST_RUN(NULL, NULL, program, "log") : TEST_RUN(NULL, NULL, program, "-o", "page");
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, _i ? "name the page with -o" : "give one log or two");
    assert_contains(run.err, "Usage: vlhgc-view");
}

Suite *test_suite(void) {
    Suite *suite = suite_create("view");
    TCase *tests = test_case(suite, "command");
    tcase_add_checked_fixture(tests, enter_folder, NULL);
    tcase_add_test(tests, the_stored_log_of_format_1_opens);
    tcase_add_test(tests, a_fresh_log_opens_beside_it);
    tcase_add_loop_test(tests, a_log_as_people_save_it_gives_the_same_page, 0,
                        TEST_COUNT(saved_forms));
    tcase_add_test(tests, a_cut_log_opens_up_to_its_last_whole_line);
    tcase_add_loop_test(tests, what_is_no_log_is_refused_with_its_line, 0, TEST_COUNT(refusals));
    tcase_add_test(tests, files_that_cannot_be_used_are_named);
    tcase_add_loop_test(tests, a_log_is_never_overwritten, 0, 2);
    tcase_add_test(tests, names_open_no_tag);
    tcase_add_loop_test(tests, a_wrong_call_prints_the_usage, 0, 2);
    return suite;
}
