/* The pages that explain the code name only what is in it, and give its true size. */
#include "tests/support/support.h"

#include <ctype.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { NAME_BYTES = 256 };

static const char *const pages[] = {SOURCE_DIR "/docs/tour.md", SOURCE_DIR "/docs/policies.md"};
static char *sources;

static void read_sources(void) {
    glob_t paths;
    ck_assert(glob(SOURCE_DIR "/{lib,gc/*,gc/*/*}/*.[ch]", GLOB_BRACE, NULL, &paths) == 0);
    size_t length;
    FILE *all = open_memstream(&sources, &length);
    ck_assert(all);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        char *source = test_read(paths.gl_pathv[i]);
        fprintf(all, "\n%s", source);
        free(source);
    }
    fclose(all);
    globfree(&paths);
}

/* Copies the next text between backquotes, and returns what follows it; NULL if there is none. */
static const char *next_quoted(const char *text, char name[NAME_BYTES]) {
    const char *start = strchr(text, '`');
    if (!start)
        return NULL;
    size_t quotes = strspn(start, "`");
    const char *end = strstr(start + quotes, quotes == 1 ? "`" : "```");
    ck_assert_msg(end, "no end to %.40s", start);
    snprintf(name, NAME_BYTES, "%.*s", quotes == 1 ? (int)(end - start - 1) : 0, start + 1);
    return end + quotes;
}

/* ---- Names ---- */

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool is_made_of(const char *name, const char *signs) {
    while (is_in_word(*name) || (*name && strchr(signs, *name)))
        name++;
    return !*name;
}

static bool is_in_sources(const char *name) {
    for (const char *at = sources; (at = strstr(at, name)); at++)
        if (!is_in_word(at[-1]) && !is_in_word(at[strlen(name)]))
            return true;
    return false;
}

static bool is_path(const char *name) {
    static const char *const folders[] = {"", "gc/", "gc/policy/"};
    for (int i = 0; i < TEST_COUNT(folders); i++) {
        char *path;
        ck_assert(asprintf(&path, SOURCE_DIR "/%s%s", folders[i], name) > 0);
        bool exists = access(path, F_OK) == 0;
        free(path);
        if (exists)
            return true;
    }
    return false;
}

START_TEST(every_name_exists) {
    char *page = test_read(pages[_i]), name[NAME_BYTES];
    int count = 0;
    for (const char *at = page; (at = next_quoted(at, name));) {
        if (!*name || !is_made_of(name, "./"))
            continue;
        ck_assert_msg(is_path(name) || (is_made_of(name, "") && is_in_sources(name)),
                      "%s names %s, which does not exist", pages[_i], name);
        count++;
    }
    ck_assert_int_gt(count, 50);
    free(page);
}
END_TEST

/* ---- Sizes ---- */

static long lines_of_code(const char *name) {
    char *path;
    ck_assert(asprintf(&path, SOURCE_DIR "/gc/%s", name) > 0);
    char *source = test_read(path);
    long lines = 0;
    bool has_code = false;
    for (const char *at = source, *end; *at; at++) {
        if (strncmp(at, "/*", 2) == 0 && (end = strstr(at, "*/"))) {
            at = end + 1;
        } else if (*at == '\n') {
            lines += has_code;
            has_code = false;
        } else {
            has_code |= *at != ' ';
        }
    }
    free(source);
    free(path);
    return lines;
}

/* A row ends with the lines of its files; one without files, with those of all the rows above. */
START_TEST(the_tour_gives_the_size_of_the_core_within_a_tenth) {
    char *page = test_read(pages[0]), name[NAME_BYTES], *rest = strstr(page, "| Lines of code |");
    ck_assert(rest && (rest = strstr(rest, "--:|\n")) && strsep(&rest, "\n"));
    long total = 0;
    for (char *row; (row = strsep(&rest, "\n")) && *row == '|';) {
        long real = 0, stated = 0;
        for (const char *at = row; (at = next_quoted(at, name));)
            real += lines_of_code(name);
        total += real;
        real = real ? real : total;
        for (const char *at = memrchr(row, '|', strlen(row) - 1); *at; at++)
            if (isdigit((unsigned char)*at))
                stated = 10 * stated + (*at - '0');
        ck_assert_msg(labs(stated - real) <= real / 10, "docs/tour.md should have %ld in\n  %s",
                      real, row);
    }
    ck_assert_int_gt(total, 0);
    free(page);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("names");
    TCase *tests = test_case(suite, "names");
    tcase_add_checked_fixture(tests, read_sources, NULL);
    tcase_add_loop_test(tests, every_name_exists, 0, TEST_COUNT(pages));
    tcase_add_test(tests, the_tour_gives_the_size_of_the_core_within_a_tenth);
    return suite;
}
