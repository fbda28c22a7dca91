/* A locale with a decimal comma, compiled on the spot: few machines have one installed. */
#include "tests/support/support.h"

#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

void test_use_decimal_comma(void) {
    char charmap[PATH_MAX], compiled[PATH_MAX];
    snprintf(
        charmap, sizeof charmap, "%s",
        test_write("charmap", "<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n"));
    snprintf(compiled, sizeof compiled, "%s/comma", test_folder());
    const char *source =
        test_write("comma.in", "LC_NUMERIC\ndecimal_point \",\"\n"
                               "thousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    /* Its status is not 0: it warns of the categories that are left out. */
    struct test_run run =
        TEST_RUN(NULL, NULL, "localedef", "-c", "-f", charmap, "-i", source, compiled);
    setenv("LOCPATH", test_folder(), 1);
    ck_assert_msg(setlocale(LC_NUMERIC, "comma"), "localedef failed: %.2000s", run.err);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    test_run_free(&run);
}
