/* Runs the commands that the guides and the lessons quote, and checks the output that they quote.
 *
 * In a page, a block of code that starts with a comment such as "list.c" is saved as that file. In
 * a
 * ```console block, a line that starts with "$ " is a command, and the other lines are its stdout.
 * Commands run in a folder that has `build` and `examples`. Addresses are quoted as 0x....
 *
 * With VLHGC_PAGE, it runs only that page: one whose commands need more than a C compiler.
 * `make refresh-docs` writes today's output into the pages instead. */
#include "tests/support/support.h"

#include <ctype.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef COMPILER
#define COMPILER "cc"
#endif

static const char package[] = "Name: vlhgc\nDescription: as built\nVersion: 0\n"
                              "Cflags: -I" SOURCE_DIR "/gc/include\n"
                              "Libs: -L" BUILD_DIR "/.libs -Wl,-rpath," BUILD_DIR
                              "/.libs -lvlhgc -latomic_ops -lm -pthread\n";

static const char shell[] = "ulimit -c 0; export PKG_CONFIG_PATH=. LC_ALL=C; "
                            "cc() { command " COMPILER " -Wall -Wextra -Werror \"$@\"; }; "
                            "eval \"$0\"";

enum { GUIDES = 2 }; /* the first of the pages */
static glob_t pages;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *next_line(const char *line) {
    const char *end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

static void save_listing(const char *listing) {
    char name[64];
    if (sscanf(listing, "%*[/*#] %63s", name) != 1 || (!strstr(name, ".c") && !strstr(name, ".py")))
        return;
    const char *end = strstr(listing, "\n```");
    ck_assert_msg(end, "%s has no end", name);
    char *text = strndup(listing, (size_t)(end + 1 - listing));
    test_write(name, text);
    free(text);
}

static void quote_output(const char *line, FILE *page) {
    char *command = strndup(line, strcspn(line, "\n"));
    struct test_run run = TEST_RUN(NULL, NULL, "sh", "-c", shell, command);
    ck_assert_msg(run.status == 0, "%s: status %d\n%.2000s", command, run.status, run.err);
    for (const char *at = run.out; *at;) {
        if (starts_with(at, "0x")) {
            fputs("0x...", page);
            for (at += 2; isxdigit((unsigned char)*at);)
                at++;
        } else {
            fputc(*at++, page);
        }
    }
    test_run_free(&run);
    free(command);
}

/* The page with the output that its commands give now. */
static char *refreshed(const char *text) {
    char *result;
    size_t length, commands = 0;
    FILE *page = open_memstream(&result, &length);
    ck_assert(page);
    bool in_console = false;
    for (const char *line = text; *line; line = next_line(line)) {
        bool is_fence = starts_with(line, "```"),
             is_command = in_console && starts_with(line, "$ ");
        if (is_fence || is_command || !in_console)
            fwrite(line, 1, (size_t)(next_line(line) - line), page);
        if (is_fence)
            in_console = starts_with(line, "```console\n");
        if (starts_with(line, "```c\n") || starts_with(line, "```cpp\n") ||
            starts_with(line, "```python\n"))
            save_listing(next_line(line));
        if (is_command)
            quote_output(line + 2, page);
        commands += is_command;
    }
    fclose(page);
    ck_assert_msg(commands, "the page has no command");
    return result;
}

static void compare(const char *path, const char *quoted, const char *real) {
    for (int number = 1; *quoted || *real; number++) {
        int length = (int)strcspn(quoted, "\n");
        ck_assert_msg(strncmp(quoted, real, (size_t)length + 1) == 0,
                      "%s:%d has\n  %.*s\nbut the output is\n  %.*s\n"
                      "If that is right, run `make refresh-docs` and read the page again.",
                      path, number, length, quoted, (int)strcspn(real, "\n"), real);
        quoted = next_line(quoted);
        real = next_line(real);
    }
}

START_TEST(page) {
    const char *path = pages.gl_pathv[_i];
    test_write("vlhgc.pc", package);
    ck_assert(chdir(test_folder()) == 0 && symlink(BUILD_DIR, "build") == 0 &&
              symlink(SOURCE_DIR "/examples", "examples") == 0);
    char *quoted = test_read(path), *real = refreshed(quoted);
    if (getenv("VLHGC_REFRESH")) {
        FILE *file = fopen(path, "w");
        ck_assert(file && fputs(real, file) != EOF && fclose(file) == 0);
    } else {
        compare(path, quoted, real);
    }
    free(quoted);
    free(real);
}
END_TEST

Suite *test_suite(void) {
    if (glob(SOURCE_DIR "/docs/embedding.md", 0, NULL, &pages) ||
        glob(SOURCE_DIR "/docs/porting.md", GLOB_APPEND, NULL, &pages) ||
        glob(SOURCE_DIR "/docs/lessons/[0-9]*.md", GLOB_APPEND, NULL, &pages))
        abort();
    Suite *suite = suite_create("pages");
    if (getenv("VLHGC_PAGE")) {
        pages.gl_pathv[0] = getenv("VLHGC_PAGE");
        tcase_add_test(test_case(suite, "page"), page);
        return suite;
    }
    tcase_add_loop_test(test_case(suite, "guide"), page, 0, GUIDES);
    tcase_add_loop_test(test_case(suite, "lessons"), page, GUIDES, (int)pages.gl_pathc);
    return suite;
}
