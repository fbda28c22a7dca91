/* docs/api.md and the public headers name the same things. */
#include "tests/support/support.h"

#include <ctype.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { NAME_BYTES = 128 };

static char *page, *headers;

static void read_all(void) {
    page = test_read(SOURCE_DIR "/docs/api.md");
    glob_t paths;
    ck_assert(glob(SOURCE_DIR "/gc/include/{,vlhgc/}*.h", GLOB_BRACE, NULL, &paths) == 0);
    size_t length;
    FILE *all = open_memstream(&headers, &length);
    ck_assert(all);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        char *header = test_read(paths.gl_pathv[i]);
        fputs(header, all);
        free(header);
    }
    fclose(all);
    globfree(&paths);
}

/* Copies the next public name, and returns what follows it; NULL if there is none. */
static const char *next_name(const char *text, char name[NAME_BYTES]) {
    while ((text = strcasestr(text, "vlhgc_"))) {
        int length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        snprintf(name, NAME_BYTES, "%.*s", length, text);
        text += length;
        if (text[-1] != '_' && strncmp(text - 2, "_H", 2) != 0 && strcmp(name, "VLHGC_API") != 0 &&
            strcmp(name, "VLHGC_OPTIONS") != 0)
            return text;
    }
    return NULL;
}

static void check_all_are_in(const char *from, const char *text, const char *what) {
    char name[NAME_BYTES], other[NAME_BYTES];
    int count = 0;
    for (; (from = next_name(from, name)); count++) {
        const char *at = text;
        while ((at = next_name(at, other)) && strcmp(name, other) != 0)
            continue;
        ck_assert_msg(at, "%s is not in %s", name, what);
    }
    ck_assert_int_gt(count, 100);
}

START_TEST(every_name_is_documented) {
    check_all_are_in(headers, page, "docs/api.md");
}
END_TEST

START_TEST(every_documented_name_exists) {
    check_all_are_in(page, headers, "the headers");
}
END_TEST

/* Writes "(a, b)" for a declaration's "(int a, char *b)". */
static void name_parameters(const char *declaration, FILE *out) {
    const char *end = declaration;
    do {
        fputs(*end == '(' ? "(" : ", ", out);
        const char *start = end += 1 + strcspn(end + 1, ",)");
        while (isalnum((unsigned char)start[-1]) || start[-1] == '_')
            start--;
        if (strncmp(start, "void)", 5) != 0)
            fprintf(out, "%.*s", (int)(end - start), start);
    } while (*end == ',');
    fputs(")`", out);
}

/* Macros and calls are no declarations. */
static bool declares(const char *call) {
    const char *line = memrchr(headers, '\n', (size_t)(call - headers));
    return strncmp(line, "\nVLHGC_API", 10) == 0 || strncmp(line, "\nstatic inline", 14) == 0;
}

START_TEST(every_call_has_its_parameters_and_rules) {
    char name[NAME_BYTES], start[4 * NAME_BYTES], thread[8], moves[4];
    for (const char *at = headers; (at = next_name(at, name));) {
        if (*at != '(' || strstr(name, "_fn"))
            continue;
        FILE *out = fmemopen(start, sizeof start, "w");
        fprintf(out, "\n| `%s", name);
        if (declares(at))
            name_parameters(at, out);
        else
            fputc('(', out);
        fclose(out);
        const char *row = strstr(page, start);
        ck_assert_msg(row && sscanf(row + 2, "%*[^|]| %7s | %3s |", thread, moves) == 2 &&
                          strstr("any own set-up alone pause", thread) && strstr("yes no", moves),
                      "no row gives the thread and whether it moves for:%s", start);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("api");
    TCase *tests = test_case(suite, "names");
    tcase_add_checked_fixture(tests, read_all, NULL);
    tcase_add_test(tests, every_name_is_documented);
    tcase_add_test(tests, every_documented_name_exists);
    tcase_add_test(tests, every_call_has_its_parameters_and_rules);
    return suite;
}
