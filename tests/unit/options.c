/* The option parser, its errors and its documents. */
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

#include "gc/options/options.h"
#include "gc/options/table.h"

static struct options options;
static vlhgc_error error;

static bool parse(const char *text) {
    vlhgc_options_init(&options);
    return vlhgc_options_parse(&options, text, false, &error);
}

#define assert_parses(text) ck_assert_msg(parse(text), "%s", error.message)

START_TEST(has_defaults) {
    assert_parses(NULL);
    ck_assert(options.heap_limit == OPTION_AUTO && options.workers == OPTION_AUTO);
    ck_assert_uint_eq(options.pause_target_ns, 10000000);
    ck_assert_uint_eq(options.max_age, MAX_AGE);
    ck_assert_uint_eq(options.policy, POLICY_RATE_OF_RETURN);
    ck_assert(options.return_share == SHARE_AUTO && options.sample_share == 0.03);
    ck_assert(options.dynamic_selection && !options.verify && !options.stress && !options.log[0]);
}
END_TEST

START_TEST(accepts_every_default_and_bound) {
    for (const struct option_entry *option = vlhgc_option_table; option->name; option++) {
        const char *values[] = {option->initial, option->accepts[0], option->accepts[1]};
        for (int i = 0; i < 3 && values[i]; i++) {
            char text[100];
            snprintf(text, sizeof text, "%s=%s", option->name, values[i]);
            assert_parses(text);
        }
    }
}
END_TEST

static const char *const same_size[] = {
    "heap_limit=1610612736", "heap_limit=1610612736B", "heap_limit=1572864k",
    "heap_limit=1536M",      "heap_limit=1536mb",      "heap_limit=1536MiB",
    "heap_limit=1.5G",       "heap_limit=1.50GIB",     "heap_limit=1M heap_limit='1536M'",
    "heap_limit=1536Mi",     "heap_limit=1.5gi",
};

START_TEST(reads_sizes) {
    assert_parses(same_size[_i]);
    ck_assert_uint_eq(options.heap_limit, 1536u << 20);
}
END_TEST

START_TEST(reads_every_kind) {
    assert_parses(" ,workers=3,, pause_target=2.5ms\tverify=on\r\nin_place=off region_size=4k,"
                  "policy=nursery_only,return_share=.25 log=a=%p.log,gclog=\"my logs/a,b\" ");
    ck_assert(options.workers == 3 && options.pause_target_ns == 2500000);
    ck_assert(options.verify && !options.in_place && options.region_size == 4096);
    ck_assert_str_eq(vlhgc_policy_name(options.policy), "nursery_only");
    ck_assert(options.policy == POLICY_NURSERY_ONLY && options.return_share == 0.25);
    ck_assert_str_eq(options.log, "a=%p.log");
    ck_assert_str_eq(options.gclog, "my logs/a,b");

    ck_assert(vlhgc_options_parse(&options, "workers=auto log= verify=0", false, NULL));
    ck_assert(options.workers == OPTION_AUTO && !options.log[0] && !options.verify);
    ck_assert_uint_eq(options.region_size, 4096);
}
END_TEST

START_TEST(reads_values_in_either_case) {
    assert_parses("summary=ON,in_place=False,pause_target=10MS,policy=Nursery_Only,workers=AUTO");
    ck_assert(options.summary && !options.in_place && options.pause_target_ns == 10000000);
    ck_assert(options.policy == POLICY_NURSERY_ONLY && options.workers == OPTION_AUTO);
}
END_TEST

static const struct {
    const char *text, *path;
} paths[] = {
    {"log=a log=off", ""},  {"log=None", ""},           {"log=./off", "./off"},
    {"log='off'", "off"},   {"log=\"a;b=c\"", "a;b=c"}, {"log=C:\\Logs\\a", "C:\\Logs\\a"},
    {"log=a:n=1", "a:n=1"}, {"log=a:", "a:"},           {"log=offer", "offer"},
    {"log=a;b", "a;b"},
};

START_TEST(tells_paths_from_switches) {
    assert_parses(paths[_i].text);
    ck_assert_str_eq(options.log, paths[_i].path);
}
END_TEST

static const struct {
    const char *text, *names, *explains;
} mistakes[] = {
    {"heap_limt=1M", "'heap_limt'", "nearest is heap_limit, which takes a size from 64K to 256G"},
    {"heap=1M", "'heap'", "nearest is heap_limit"},
    {"verify=on wrokers=2", "'wrokers'", "nearest is workers"},
    {"pause-target=1ms", "'pause-target'", "nearest is pause_target"},
    {"=1", "unknown option", "help"},
    {"a\033[2J=1", "'a?[2J'", "nearest"},
    {"heap_limit", "heap_limit needs", "64K to 256G"},
    {"heap_limit = 1M", "heap_limit needs", "no space"},
    {"heap_limit=", "heap_limit", "64K to 256G, or auto"},
    {"heap_limit=63K", "'63K'", "64K to 256G"},
    {"heap_limit=257G", "'257G'", "64K to 256G"},
    {"heap_limit=18446744073710600192", "heap_limit", "64K to 256G"}, /* 1M, if it wrapped */
    {"heap_limit=-1M", "'-1M'", "a size"},
    {"heap_limit=1Mx", "'1Mx'", "a size"},
    {"heap_limit=1Mibs", "'1Mibs'", "a size"},
    {"HEAP_LIMIT=1M", "'HEAP_LIMIT'", "nearest is heap_limit"},
    {"log=a;summary=on", "'a;summary=on'", "separated by commas or spaces"},
    {"gclog=a:Verify=on", "'a:Verify=on'", "separated by commas or spaces"},
    {"log=a; summary=on", "'a;'", "separated by commas or spaces"},
    {"heap_limit=100000.5", "'100000.5'", "a size"},
    {"copy_limit=.K", "'.K'", "a size"},
    {"region_size=12K", "region_size", "a power of two from 4K to 1G"},
    {"workers=0", "workers", "a whole number from 1 to 64"},
    {"workers=1.5", "workers", "a whole number"},
    {"stress=1K", "stress", "a whole number"},
    {"max_age=auto", "max_age", "from 2 to 24"},
    {"pause_target=5", "pause_target", "(us, ms or s) from 10us to 60s"},
    {"return_share=1.01", "return_share", "from 0 to 1"},
    {"return_share=0,5", "'5'", "unknown option"},
    {"verify=maybe", "verify", "on or off"},
    {"policy=best", "'best'", "rate_of_return, projected_survival or nursery_only"},
    {"log=\"a b", "log", "quote"},
    {"log='a'b", "log", "quote"},
};

START_TEST(explains_mistakes) {
    ck_assert_msg(!parse(mistakes[_i].text), "%s was accepted", mistakes[_i].text);
    assert_contains(error.message, mistakes[_i].names);
    assert_contains(error.message, mistakes[_i].explains);
    ck_assert(!vlhgc_options_parse(&options, mistakes[_i].text, false, NULL));
}
END_TEST

START_TEST(limits_length) {
    static char text[16386];
    memset(text, ' ', 16384);
    assert_parses(text);
    text[16384] = ' ';
    ck_assert(!parse(text));
    assert_contains(error.message, "16384 bytes");

    snprintf(text, sizeof text, "log=%0*d", PATH_BYTES - 1, 0);
    assert_parses(text);
    snprintf(text, sizeof text, "log=%0*d", PATH_BYTES, 0);
    ck_assert(!parse(text));
    assert_contains(error.message, "option log: it takes a path of up to 4095 bytes");

    snprintf(text, sizeof text, "%0*d=1", 10000, 0);
    ck_assert(!parse(text));
    assert_contains(error.message, "the nearest is");
}
END_TEST

START_TEST(a_running_heap_takes_only_adjustable_options) {
    vlhgc_options_init(&options);
    ck_assert(vlhgc_options_parse(&options, "pause_target=1s", true, &error));
    ck_assert_uint_eq(options.pause_target_ns, 1000000000);
    ck_assert(!vlhgc_options_parse(&options, "heap_limit=1G", true, &error));
    assert_contains(error.message, "heap_limit cannot be changed");
}
END_TEST

START_TEST(ignores_a_decimal_comma) {
    test_use_decimal_comma();
    assert_parses("return_share=0.5,pause_target=0.5ms");
    ck_assert(options.return_share == 0.5 && options.pause_target_ns == 500000);
}
END_TEST

START_TEST(a_path_that_looks_like_a_switch_gets_a_warning) {
    const char *path = test_write("warnings", "");
    ck_assert_ptr_nonnull(freopen(path, "w", stderr));
    assert_parses("log=1,gclog='on'");
    fflush(stderr);
    ck_assert_str_eq(options.log, "1");
    char *warnings = test_read(path);
    assert_contains(warnings, "It will write the file ./1\n");
    ck_assert_ptr_null(strstr(warnings, "gclog"));
    free(warnings);
}
END_TEST

START_TEST(help_lists_every_option) {
    const char *path = test_write("help", "");
    ck_assert_ptr_nonnull(freopen(path, "w", stderr));
    assert_parses("help,workers=2");
    fflush(stderr);
    ck_assert_uint_eq(options.workers, 2);
    char *help = test_read(path);
    for (const struct option_entry *option = vlhgc_option_table; option->name; option++) {
        assert_contains(help, option->name);
        assert_contains(help, option->meaning);
    }
    assert_contains(help, "from 10us to 60s. Default: 10ms. Adjustable.\n");
    assert_contains(help, "from 1 to 64, or auto. Default: auto.\n");
    free(help);
}
END_TEST

START_TEST(the_manual_has_a_row_for_every_option) {
    char *manual = test_read(SOURCE_DIR "/docs/options.md");
    for (const struct option_entry *option = vlhgc_option_table; option->name; option++) {
        char row[100];
        snprintf(row, sizeof row, "\n| `%s`%s | %s |", option->name,
                 option->life == ADJUSTABLE ? " †" : "",
                 option->initial[0] ? option->initial : "none");
        ck_assert_msg(strstr(manual, row), "docs/options.md lacks %s", row);
    }
    free(manual);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("options");
    TCase *tests = test_case(suite, "options");
    tcase_add_test(tests, has_defaults);
    tcase_add_test(tests, accepts_every_default_and_bound);
    tcase_add_loop_test(tests, reads_sizes, 0, TEST_COUNT(same_size));
    tcase_add_test(tests, reads_every_kind);
    tcase_add_test(tests, reads_values_in_either_case);
    tcase_add_loop_test(tests, tells_paths_from_switches, 0, TEST_COUNT(paths));
    tcase_add_loop_test(tests, explains_mistakes, 0, TEST_COUNT(mistakes));
    tcase_add_test(tests, limits_length);
    tcase_add_test(tests, a_running_heap_takes_only_adjustable_options);
    tcase_add_test(tests, ignores_a_decimal_comma);
    tcase_add_test(tests, a_path_that_looks_like_a_switch_gets_a_warning);
    tcase_add_test(tests, help_lists_every_option);
    tcase_add_test(tests, the_manual_has_a_row_for_every_option);
    return suite;
}
