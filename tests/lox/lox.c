/* vlhgc-lox, run as a user would run it. */
#include "tests/support/support.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#define LOX test_program("vlhgc-lox")
#define STRESS "stress=1,verify=on"

enum { COMPILE_ERROR = 65, RUNTIME_ERROR = 70 };

static void check(struct test_run run, int status, const char *out, const char *err) {
    ck_assert_str_eq(run.err, err);
    ck_assert_str_eq(run.out, out);
    ck_assert_int_eq(run.status, status);
    test_run_free(&run);
}

static void check_failure(struct test_run run, int status, const char *part_of_err) {
    assert_contains(run.err, part_of_err);
    ck_assert_int_eq(run.status, status);
    test_run_free(&run);
}

static struct test_run run_text(const char *options, const char *source) {
    return TEST_RUN(options, NULL, LOX, test_write("test.lox", source));
}

/* ---- Programs that state their own output, each line of it after a "//> " ---- */

static glob_t programs;

static void check_program(const char *options, const char *path) {
    char *source = test_read(path), *wanted = calloc(1, strlen(source) + 1);
    ck_assert(wanted);
    for (const char *at = source; (at = strstr(at, "//> "));) {
        at += strlen("//> ");
        strncat(wanted, at, strcspn(at, "\n") + 1);
    }
    ck_assert_msg(*wanted, "%s states no output", path);
    check(TEST_RUN(options, NULL, LOX, path), 0, wanted, "");
    free(source);
    free(wanted);
}

START_TEST(program) {
    check_program(NULL, programs.gl_pathv[_i]);
}
END_TEST

START_TEST(program_under_stress) {
    check_program(STRESS, programs.gl_pathv[_i]);
}
END_TEST

static const struct {
    const char *path, *out;
} samples[] = {
    {"demo.lox", "Books in the catalogue:\n65535\nBooks lent in the last week:\n42998\n"},
    {"queue.lox", "Two million jobs came out in order:\ntrue\n"},
    {"small.lox", "The parcels on the shelves weigh:\n100100\n"},
    {"streams.lox", "The thousandth prime:\n7919\n"},
    {"trees.lox", "253952\n260096\n261632\n262016\n262112\n262136\n65535\n"},
    {"words.lox", "Palindromes of 11 letters:\n729\nTwo long words agree:\ntrue\n"},
};

START_TEST(sample) {
    char path[4096];
    snprintf(path, sizeof path, "%s/examples/lox/samples/%s", SOURCE_DIR, samples[_i].path);
    check(TEST_RUN(NULL, NULL, LOX, path), 0, samples[_i].out, "");
}
END_TEST

/* ---- Errors ---- */

struct mistake {
    const char *source, *message;
};

/* Each message follows "[line 1] Error". */
static const struct mistake compile_errors[] = {
    {"print 1; @", ": Unexpected character."},
    {"print \"open", ": Unterminated string."},
    {"print;", " at ';': Expect expression."},
    {"print .5;", " at '.': Expect expression."},
    {"print 5.;", " at ';': Expect property name after '.'."},
    {"print 1e5;", " at 'e5': Expect ';' after value."},
    {"1", " at end: Expect ';' after expression."},
    {"(1;", " at ';': Expect ')' after expression."},
    {"f(1;", " at ';': Expect ')' after arguments."},
    {"a + b = 1;", " at '=': Invalid assignment target."},
    {"(a) = 1;", " at '=': Invalid assignment target."},
    {"!a.b = 1;", " at '=': Invalid assignment target."},
    {"var nil;", " at 'nil': Expect variable name."},
    {"var a 1;", " at '1': Expect ';' after variable declaration."},
    {"{ var a; var a; }", " at 'a': Already a variable with this name in this scope."},
    {"fun f(a) { var a; }", " at 'a': Already a variable with this name in this scope."},
    {"{ var a = a; }", " at 'a': Can't read local variable in its own initializer."},
    {"{", " at end: Expect '}' after block."},
    {"if 1) 2;", " at '1': Expect '(' after 'if'."},
    {"if (1) var a;", " at 'var': Expect expression."},
    {"while (1 2;", " at '2': Expect ')' after condition."},
    {"for (;1) 2;", " at ')': Expect ';' after loop condition."},
    {"for (;;1 2;", " at '2': Expect ')' after for clauses."},
    {"fun f(a,) {}", " at ')': Expect parameter name."},
    {"fun f(a {}", " at '{': Expect ')' after parameters."},
    {"fun f() }", " at '}': Expect '{' before function body."},
    {"return;", " at 'return': Can't return from top-level code."},
    {"class A { init() { return 1; } }", " at 'return': Can't return a value from an initializer."},
    {"class A < A {}", " at 'A': A class can't inherit from itself."},
    {"class A < {}", " at '{': Expect superclass name."},
    {"class A {", " at end: Expect '}' after class body."},
    {"fun f() { this; }", " at 'this': Can't use 'this' outside of a class."},
    {"super.m();", " at 'super': Can't use 'super' outside of a class."},
    {"class A { m() { super.m; } }",
     " at 'super': Can't use 'super' in a class with no superclass."},
    {"class A < B { m() { super; } }", " at ';': Expect '.' after 'super'."},
};

START_TEST(compile_error) {
    char err[256];
    snprintf(err, sizeof err, "[line 1] Error%s\n", compile_errors[_i].message);
    check(run_text(NULL, compile_errors[_i].source), COMPILE_ERROR, "", err);
}
END_TEST

START_TEST(each_bad_statement_is_reported) {
    check(run_text(STRESS, "print \"a\nb\";\nvar = 1 +;\nprint 2;\nprint 3\nvar b;"), COMPILE_ERROR,
          "",
          "[line 3] Error at '=': Expect variable name.\n"
          "[line 6] Error at 'var': Expect ';' after value.\n");
}
END_TEST

static const struct mistake runtime_errors[] = {
    {"print a;", "Undefined variable 'a'."},
    {"a = 1;", "Undefined variable 'a'."},
    {"-nil;", "Operand must be a number."},
    {"\"a\" + 1;", "Operands must be two numbers or two strings."},
    {"0 / 0 + \"a\";", "Operands must be two numbers or two strings."},
    {"1 - nil;", "Operands must be numbers."},
    {"true * clock;", "Operands must be numbers."},
    {"\"a\" < \"b\";", "Operands must be numbers."},
    {"if (nil >= 1) {}", "Operands must be numbers."},
    {"\"f\"();", "Can only call functions and classes."},
    {"class A {} var a = A(); a.f = 1; a.f();", "Can only call functions and classes."},
    {"fun f(a, b) {} f(1);", "Expected 2 arguments but got 1."},
    {"class A {} A(1);", "Expected 0 arguments but got 1."},
    {"class A { init(a) {} } class B < A {} B();", "Expected 1 arguments but got 0."},
    {"class A {} A.x;", "Only instances have properties."},
    {"nil.x = 1;", "Only instances have fields."},
    {"clock.m();", "Only instances have methods."},
    {"class A {} A().m();", "Undefined property 'm'."},
    {"class A {} A().x = 1; A().x;", "Undefined property 'x'."},
    {"class A {} A().x = 1; A().x();", "Undefined property 'x'."},
    {"fun A() {} class B < A {}", "Superclass must be a class."},
};

START_TEST(runtime_error) {
    char err[256];
    snprintf(err, sizeof err, "%s\n[line 1] in script\n", runtime_errors[_i].message);
    check(run_text(NULL, runtime_errors[_i].source), RUNTIME_ERROR, "", err);
    check(run_text(STRESS, runtime_errors[_i].source), RUNTIME_ERROR, "", err);
}
END_TEST

START_TEST(an_error_shows_its_calls) {
    check(run_text(STRESS, "class A {}\nclass B < A { m() {\nsuper.m(); } }\n"
                           "fun f() { B().m(); }\nprint 1;\nf();\nprint 2;"),
          RUNTIME_ERROR, "1\n",
          "Undefined property 'm'.\n[line 3] in m()\n[line 4] in f()\n[line 6] in script\n");
}
END_TEST

START_TEST(runaway_recursion) {
    struct test_run run = run_text(NULL, "fun f() { f(); } f();");
    ck_assert_uint_lt(strlen(run.err), 4096);
    check_failure(run, RUNTIME_ERROR, "Stack overflow.\n[line 1] in f()\n");
}
END_TEST

static const char *const hoarders[] = {
    "class A {} var a; while (true) { var b = A(); b.next = a; a = b; }",
    "var s = \"s\"; while (true) s = s + s;",
    "var f; while (true) { var g = f; fun h() { g; } f = h; }",
};

START_TEST(full_heap) {
    check(run_text("heap_limit=2M", hoarders[_i]), RUNTIME_ERROR, "",
          "Out of memory.\n[line 1] in script\n");
}
END_TEST

/* ---- Limits ---- */

/* The source is `start`, `opening` many times, `middle`, `closing` as often, and `end`. A '#'
 * stands for the number of the repeat. */
static const struct limit {
    const char *start, *opening, *middle, *closing, *end;
    int most;
    const char *message;
} limits[] = {
    {"print ", "(", "1", ")", ";", 1998, "Can't nest more than 2000 levels deep."},
    {"print ", "-", "1", "", ";", 1998, "Can't nest more than 2000 levels deep."},
    {"var a; print ", "a = ", "1", "", ";", 1998, "Can't nest more than 2000 levels deep."},
    {"", "{", "print 1;", "}", "", 1998, "Can't nest more than 2000 levels deep."},
    {"print 1;", "fun f() {", "", "}", "", 2000, "Can't nest more than 2000 levels deep."},
    {"fun f(", "p#, ", "p) {}", "", "print 1;", 254, "Can't have more than 255 parameters."},
    {"print 1 or f(", "nil, ", "nil);", "", "", 254, "Can't have more than 255 arguments."},
    {"{", "var v#;", "print 1; }", "", "", 255, "Too many local variables in function."},
    {"fun f() {", "#;", "}", "", "print 1;", 256, "Too many constants in one chunk."},
    {"fun f(a, b, c) { fun g() {", "var v#;", "fun h() { a; b; c;", "v#;", "}}} print 1;", 253,
     "Too many closure variables in function."},
    {"print 1 or ",
     "f(a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,", "a", ")",
     ";", 1638, "Can't have more than 65535 values in use at once."},
    {"while (nil) {", "nil;", "}", "", "print 1;", 32497, "Loop body too large."},
};

static void repeat(FILE *text, const char *piece, int count) {
    for (int i = 0; i < count; i++)
        for (const char *c = piece; *c; c++)
            *c == '#' ? fprintf(text, "%d", i) : fputc(*c, text);
}

static struct test_run run_repeated(const struct limit *limit, int count) {
    char *source;
    size_t length;
    FILE *text = open_memstream(&source, &length);
    ck_assert(text);
    fputs(limit->start, text);
    repeat(text, limit->opening, count);
    fputs(limit->middle, text);
    repeat(text, limit->closing, count);
    fputs(limit->end, text);
    fclose(text);
    struct test_run run = run_text(NULL, source);
    free(source);
    return run;
}

START_TEST(limit) {
    const struct limit *limit = &limits[_i];
    check(run_repeated(limit, limit->most), 0, "1\n", "");
    check_failure(run_repeated(limit, limit->most + 1), COMPILE_ERROR, limit->message);
    check_failure(run_repeated(limit, 50000), COMPILE_ERROR, limit->message);
}
END_TEST

START_TEST(a_long_script_meets_no_limit) {
    struct limit script = {"var sum = 0;", "var v# = #; sum = sum + v# - #;", "print sum", " + 1",
                           .end = ";"};
    check(run_repeated(&script, 70000), 0, "70000\n", "");
}
END_TEST

START_TEST(endless_source) {
    check(TEST_RUN(NULL, NULL, LOX, "/dev/zero"), COMPILE_ERROR, "",
          "Can't compile more than 64 MiB at once.\n");
}
END_TEST

/* ---- The command ---- */

static const char *const saved_forms[] = {
    "// note\nprint \"a\nb\";\nc;\n",
    "// note\nprint \"a\nb\";\nc;",
    "// note\r\nprint \"a\r\nb\";\r\nc;\r\n",
    "// note\rprint \"a\rb\";\rc;\r",
    "\xEF\xBB\xBF// note\r\nprint \"a\r\nb\";\r\nc; // end",
};

START_TEST(saved_form) {
    check(run_text(NULL, saved_forms[_i]), RUNTIME_ERROR, "a\nb\n",
          "Undefined variable 'c'.\n[line 4] in script\n");
}
END_TEST

START_TEST(command_line) {
    check(run_text(NULL, ""), 0, "", "");
    check_failure(TEST_RUN(NULL, NULL, LOX, "missing.lox"), 74, "\"missing.lox\": No such file");
    check_failure(TEST_RUN(NULL, NULL, LOX, test_folder()), 74, test_folder());
    check_failure(TEST_RUN(NULL, NULL, LOX, "a.lox", "b.lox"), 64, "Usage:");
    check_failure(run_text("heap_limt=1M", ""), 64, "heap_limit");
    const char *lox = LOX;
    check_failure(TEST_RUN(NULL, "print 1;", "sh", "-c", "\"$0\" >/dev/full", lox), 74,
                  "Could not write");
    struct test_run help = TEST_RUN(NULL, NULL, LOX, "--help");
    assert_contains(help.out, "Usage: vlhgc-lox [FILE]");
    ck_assert_int_eq(help.status, 0);
    test_run_free(&help);
}
END_TEST

START_TEST(the_repl_goes_on_after_errors) {
    const char *typed = "var get;\n"
                        "fun twice(s) {\n  return s + s;\n}\n"
                        "{ var a; print; }\n"
                        "{ var a = twice(\"(\n\"); fun f() { return a; } get = f; -a; }\n"
                        "print twice(\"x\") + get();";
    check(TEST_RUN(STRESS, typed, LOX), 0, "xx(\n(\n\n",
          "[line 1] Error at ';': Expect expression.\n"
          "Operand must be a number.\n[line 2] in script\n");
}
END_TEST

START_TEST(the_repl_goes_on_after_a_full_heap) {
    char typed[256];
    snprintf(typed, sizeof typed, "{ %s }\nprint \"sti\" + \"ll here\";\n", hoarders[0]);
    check(TEST_RUN("heap_limit=2M", typed, LOX), 0, "still here\n",
          "Out of memory.\n[line 1] in script\n");
}
END_TEST

static long field_of(const char *status, const char *name) {
    assert_contains(status, name);
    return strtol(strstr(status, name) + strlen(name), NULL, 10);
}

/* The REPL is looked at while it waits for a second line. */
START_TEST(one_line_takes_no_thread_and_little_memory) {
    const char *lox = LOX, *script = "cd \"$1\" && mkfifo in out || exit; \"$0\" <in >out & "
                                     "exec 3>in 4<out; echo 'print \"a\" + \"b\";' >&3; "
                                     "read -r answer <&4 && cat /proc/$!/status";
    struct test_run run = TEST_RUN(NULL, NULL, "sh", "-c", script, lox, test_folder());
    ck_assert_int_eq(field_of(run.out, "Threads:"), 1);
    ck_assert_int_lt(field_of(run.out, "RssAnon:"), 2048);
    test_run_free(&run);
}
END_TEST

Suite *test_suite(void) {
    if (glob(SOURCE_DIR "/tests/lox/programs/*.lox", 0, NULL, &programs))
        abort();
    Suite *suite = suite_create("lox");
    TCase *tests = test_case(suite, "programs");
    tcase_add_loop_test(tests, program, 0, (int)programs.gl_pathc);
    tcase_add_loop_test(tests, program_under_stress, 0, (int)programs.gl_pathc);

    tests = test_case(suite, "samples");
    tcase_set_tags(tests, "long");
    tcase_add_loop_test(tests, sample, 0, TEST_COUNT(samples));

    tests = test_case(suite, "errors");
    tcase_add_loop_test(tests, compile_error, 0, TEST_COUNT(compile_errors));
    tcase_add_test(tests, each_bad_statement_is_reported);
    tcase_add_loop_test(tests, runtime_error, 0, TEST_COUNT(runtime_errors));
    tcase_add_test(tests, an_error_shows_its_calls);
    tcase_add_test(tests, runaway_recursion);
    tcase_add_loop_test(tests, full_heap, 0, TEST_COUNT(hoarders));

    tests = test_case(suite, "limits");
    tcase_add_loop_test(tests, limit, 0, TEST_COUNT(limits));
    tcase_add_test(tests, a_long_script_meets_no_limit);
    tcase_add_test(tests, endless_source);

    tests = test_case(suite, "command");
    tcase_add_loop_test(tests, saved_form, 0, TEST_COUNT(saved_forms));
    tcase_add_test(tests, command_line);
    tcase_add_test(tests, the_repl_goes_on_after_errors);
    tcase_add_test(tests, the_repl_goes_on_after_a_full_heap);

    tests = test_case(suite, "footprint");
    tcase_set_tags(tests, "long unix"); /* a sanitizer has memory and threads of its own */
    tcase_add_test(tests, one_line_takes_no_thread_and_little_memory);
    return suite;
}
