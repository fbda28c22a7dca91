/* vlhgc-scheme. The programs in standard/ and own/ check their own results: see check.scm. */
#include "tests/support/support.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define SCHEME test_program("vlhgc-scheme")
#define HERE SOURCE_DIR "/tests/scheme/"

static const char *const programs[] = {
    HERE "standard/control.scm", HERE "standard/data.scm",    HERE "own/libraries.scm",
    HERE "standard/macros.scm",  HERE "standard/numbers.scm", HERE "standard/ports.scm",
    HERE "standard/syntax.scm",  HERE "own/choices.scm",
};

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Each check prints one line, so a program that stops early is noticed too. */
static void check_program(const char *path, const char *options) {
    struct test_run run = TEST_RUN(options, NULL, SCHEME, path, test_write("scratch", ""));
    char *source = test_read(path);
    ck_assert_msg(run.status == 0 && !*run.err, "status %d: %.1000s", run.status, run.err);
    ck_assert_int_eq(count_of(run.out, "\n"), count_of(source, "\n(check"));
    free(source);
    test_run_free(&run);
}

START_TEST(programs_pass) {
    check_program(programs[_i], NULL);
}
END_TEST

START_TEST(programs_pass_under_light_stress) {
    check_program(programs[_i], "stress=23,verify=on");
}
END_TEST

START_TEST(programs_pass_under_stress) {
    check_program(programs[_i], "stress=1,verify=on");
}
END_TEST

static struct test_run run_source(const char *options, const char *source) {
    return TEST_RUN(options, NULL, SCHEME, test_write("p.scm", source));
}

static void assert_prints(const char *options, const char *source, const char *expected) {
    struct test_run run = run_source(options, source);
    ck_assert_msg(run.status == 0, "status %d: %.1000s", run.status, run.err);
    ck_assert_str_eq(run.out, expected);
    test_run_free(&run);
}

static void assert_fails(const char *source, const char *message) {
    struct test_run run = run_source("heap_limit=64M", source);
    assert_contains(run.err, message);
    ck_assert_int_eq(run.status, 70);
    test_run_free(&run);
}

static const struct {
    const char *source, *message;
} mistakes[] = {
    {"1\n\n(car\n5)", "p.scm:3: error: car: expected a pair, but got 5\n"},
    {"(error \"stop:\" 'a \"b\")", "error: stop: a \"b\"\n"},
    {"(raise '(1))", "uncaught exception: (1)"},
    {"(nowhere)", "unbound variable: nowhere"},
    {"(set! nowhere 1)", "unbound variable: nowhere"},
    {"(%resume 1 2)", "unbound variable: %resume"},
    {"(5 5)", "not a procedure: 5"},
    {"(define (f a) a) (f)", "f: expected 1 argument, but got 0"},
    {"(map car)", "map: expected at least 2 arguments, but got 1"},
    {"(substring)", "substring: expected 2 to 3 arguments, but got 0"},
    {"(vector-ref (vector) 0)", "vector-ref: out of range: 0"},
    {"(string-set! (string) 0 #\\a)", "string-set!: out of range: 0"},
    {"(modulo 1 0)", "modulo: division by zero"},
    {"(length '#0=(1 . #0#))", "length: expected a list, but got #0=(1 . #0#)"},
    {"(let () (define a b) (define b 1) a)", "b is used before it is defined"},
    {"(define-record-type t (m) t? (a get)) (get 1)", "get: expected a record of type t"},
    {"(read-char (current-output-port))", "read-char: expected an input port"},
    {"(make-vector 4611686018427387903)", "out of memory"},
    {"(apply + (make-list 1000001 0))", "more than 1000000 arguments"},
    {"(let ((a)) a)", "bad binding in let: (a)"},
    {"(if (define a 1) 2)", "a definition stands where an expression must"},
    {"(define-syntax m (syntax-rules () ((_ a) a))) (m)", "bad syntax: (m)"},
    {"(define-syntax m (syntax-rules () ((_) (syntax-error \"no\" 1)))) (m)", "error: no 1"},
    {"(define-syntax m (syntax-rules () ((_) (list (m))))) (m)", "nested more than 4000 deep"},
    {"#0=(list . #0#)", "code is circular"},
    {"(import (srfi 0))", "unknown library: (srfi 0)"},
    {"(import (only (scheme base) absent))", "does not export absent"},
    {"1\n(a\nb", "p.scm:2: nothing closes this parenthesis"},
    {"\n\"a", "p.scm:2: nothing closes this string"},
    {"a)", "p.scm:1: unexpected closing parenthesis"},
    {"(a . b c)", "one datum after its dot"},
    {"#\\bogus", "unknown character #\\bogus"},
    {"#u8(256)", "from 0 to 255"},
    {"#1#", "undefined datum label"},
    {"(write 1 (open-output-file \"/dev/full\"))", "cannot write /dev/full"},
};

START_TEST(mistakes_are_named) {
    assert_fails(mistakes[_i].source, mistakes[_i].message);
}
END_TEST

/* before, `count` times open, middle, `count` times close, after */
static char *nested(const char *before, int count, const char *open, const char *middle,
                    const char *close, const char *after) {
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    fputs(before, out);
    for (int i = 0; i <= 2 * count; i++)
        fputs(i < count ? open : i == count ? middle : close, out);
    fputs(after, out);
    fclose(out);
    return text;
}

START_TEST(nesting_has_limits) {
    char *texts[] = {
        nested("(write (length (read (open-input-string \"", 5000, "(", "", ")", "\"))))"),
        nested("(write ", 3990, "(- ", "1", ")", ")"),
        nested("(write ", 1990, "(let ((a 1)) ", "a", ")", ")"),
        nested("", 1000000, "(", "", "", ""),
        nested("", 4001, "(- ", "1", ")", ""),
        nested("(list ", 65000, "1 ", "", "", ")"),
    };
    for (int i = 0; i < 3; i++)
        assert_prints(NULL, texts[i], "1");
    assert_fails(texts[3], "data is nested more than 5000 deep");
    assert_fails(texts[4], "code is nested more than 4000 deep");
    assert_fails(texts[5], "more than 65000 variables");
    for (int i = 0; i < TEST_COUNT(texts); i++)
        free(texts[i]);
}
END_TEST

START_TEST(deep_data_is_compared_and_written) {
    assert_prints(NULL,
                  "(define (nest n) (if (= n 0) '() (list (nest (- n 1)))))"
                  "(define port (open-output-string))"
                  "(write (nest 200000) port)"
                  "(write (list (string-length (get-output-string port))"
                  "  (equal? (nest 200000) (nest 200000)) (equal? (nest 200000) (nest 200001))"
                  "  (apply + (make-list 200000 1))))",
                  "(400002 #t #f 200000)");
}
END_TEST

START_TEST(runaways_are_stopped) {
    assert_fails("(define-syntax m (syntax-rules () ((_ a ...) (m a ... a ...)))) (m 1)",
                 "does a macro expand for ever?");
    assert_prints("heap_limit=2G",
                  "(define (f a b c d e g h i) (+ 1 (f a b c d e g h i)))"
                  "(guard (e (#t (display (error-object-message e)))) (f 1 2 3 4 5 6 7 8))",
                  "recursion is too deep: pending calls hold more than 512 MiB");
}
END_TEST

static const char *const same_program[] = {
    "; note\n(write \"a\nb\")\n",
    "\xEF\xBB\xBF; note\r\n(write \"a\r\nb\")",
    "; note\r(write \"a\rb\")\r",
    "#!/usr/bin/env vlhgc-scheme\n(write \"a\nb\") ; caf\xE9",
};

START_TEST(reads_files_as_people_save_them) {
    assert_prints(NULL, same_program[_i], "\"a\\nb\"");
}
END_TEST

START_TEST(program_reads_its_input_and_sets_its_status) {
    const char *path = test_write("p.scm", "(write (cons (read) (cdr (command-line))))"
                                           "(dynamic-wind list (lambda () (exit (read))) newline)");
    struct test_run run = TEST_RUN(NULL, "; count\n(a b)\n3\n", SCHEME, path, "-x");
    ck_assert_str_eq(run.out, "((a b) \"-x\")\n");
    ck_assert_int_eq(run.status, 3);
    test_run_free(&run);
}
END_TEST

/* Each calls a built-in procedure in one of the ways that are inlined. Redefined, it gives a list
 * of its arguments. */
static const struct {
    const char *name, *body, *before, *after;
} inlined[] = {
    {"max", "(max 1 (car x))", "5", "(1 5)"},
    {"vector", "(cons (vector) (vector x 2))", "(#() . #((5 6) 2))", "(() (5 6) 2)"},
    {"+", "(+ 1 (car x) 3)", "9", "(1 5 3)"},
    {"-", "(let ((y (- (car x) 1))) (lambda () y) y)", "4", "(5 1)"},
    {"cadr", "((lambda () (list (cadr x))))", "(6)", "(((5 6)))"},
    {"set-car!", "(begin (set-car! x 7) x)", "(7 6)", "(5 6)"},
    {"null?", "(if (null? x) 'yes 'no)", "no", "yes"},
    {"null?", "(or (null? x) 'no)", "no", "((5 6))"},
    {"eq?", "(and (eq? x 'a) (eq? 1 2))", "#f", "(1 2)"},
    {"<", "(if (not (< (car x) 0)) 'yes 'no)", "yes", "no"},
    {"not", "(not (not (even? 2)))", "#t", "((#t))"},
    {"not", "(if (not #t) 'yes 'no)", "no", "yes"},
    {"=", "(do ((i 0 (+ i 1))) ((= i 3) i))", "3", "0"},
};

static void assert_redefines(int row, const char *redefinition, bool from_input) {
    char source[1024], expected[256];
    snprintf(source, sizeof source,
             "(define (f x) %s) (define (show) (write (f (list 5 6))) (newline))"
             "(define-syntax def (syntax-rules () ((_ a b) (define a b))))"
             "(define (other) \"%s/other.scm\") (show) %s (show)",
             inlined[row].body, test_folder(), redefinition);
    snprintf(expected, sizeof expected, "%s\n%s\n", inlined[row].before, inlined[row].after);
    struct test_run run =
        from_input ? TEST_RUN(NULL, source, SCHEME) : run_source("stress=7,verify=on", source);
    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(run.out, expected);
    test_run_free(&run);
}

START_TEST(redefinition_reaches_earlier_code) {
    static const char *const ways[][2] = {{"(define ", " list)"},
                                          {"(set! ", " list)"},
                                          {"(def ", " list)"},
                                          {"(define-values (", ") list)"},
                                          {"(eval '(define ", " list))"}};
    char text[128];
    for (int way = 0; way < TEST_COUNT(ways); way++) {
        snprintf(text, sizeof text, "%s%s%s", ways[way][0], inlined[_i].name, ways[way][1]);
        assert_redefines(_i, text, way % 2 == 0);
    }
    test_write("other.scm", text);
    assert_redefines(_i, "(load (other))", false);
    assert_redefines(_i, "(include \"other.scm\")", false);
}
END_TEST

START_TEST(redefinition_reaches_running_code) {
    assert_prints("heap_limit=4M",
                  "(define (spin n) (max n))"
                  "(define (main)"
                  "  (eval '(define (max n) (if (= n 0) 'done (spin (- n 1)))))"
                  "  (write (max 1000000)))"
                  "(main)",
                  "done");
}
END_TEST

/* The pipe stays open, so that all that is ready after the first character is in a buffer. */
START_TEST(buffered_input_is_ready) {
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], "ab", 2), 2);
    char source[512];
    snprintf(source, sizeof source,
             "(define port (open-input-file \"/dev/fd/%d\"))"
             "(define (step) (write (read-char port)) (write (char-ready? port)))"
             "(step) (step)",
             ends[0]);
    assert_prints(NULL, source, "#\\a#t#\\b#f");
    close(ends[0]);
    close(ends[1]);
}
END_TEST

START_TEST(each_form_has_the_compiler_to_itself) {
    char *form = nested("'(", 10000, "1 ", "", "", ")\n");
    char *source = nested("(write 1) (exit)", 800, form, "", "", "");
    assert_prints(NULL, source, "1");
    free(source);
    free(form);
}
END_TEST

START_TEST(repl_goes_on_after_errors) {
    struct test_run run = TEST_RUN(NULL, "(define a 2)\n(car a)\n)\n(values a \"b\")\n", SCHEME);
    ck_assert_str_eq(run.out, "2\n\"b\"\n");
    ck_assert_int_eq(count_of(run.err, "error: "), 2);
    ck_assert_int_eq(run.status, 0);
    test_run_free(&run);
}
END_TEST

static const struct {
    const char *options, *argument;
    int status;
    const char *text;
} usages[] = {
    {NULL, "--help", 0, "Usage: vlhgc-scheme"},
    {NULL, "--version", 0, "vlhgc-scheme 1."},
    {NULL, "--bogus", 64, "unknown option --bogus"},
    {NULL, "/no/such.scm", 66, "cannot open /no/such.scm"},
    {NULL, "/", 66, " /: "},
    {"heap_limt=1M", "/dev/null", 64, "heap_limt"},
};

START_TEST(command_line_is_checked) {
    struct test_run run = TEST_RUN(usages[_i].options, NULL, SCHEME, usages[_i].argument);
    ck_assert_int_eq(run.status, usages[_i].status);
    assert_contains(run.status ? run.err : run.out, usages[_i].text);
    test_run_free(&run);
}
END_TEST

#define REPEAT(count, body) "(do ((i 0 (+ i 1))) ((= i " #count ")) " body ")"

static const char *const fillers[] = {
    "(let grow ((items '())) (grow (cons 1 items)))",
    "(let grow () (set! held (cons 1 held)) (grow))",
    "(let grow () (set! held (cons (make-vector 1000) held)) (grow))",
    "(let deepen () (+ 1 (deepen)))",
    "(let grow ((text \"a\")) (grow (string-append text text)))",
};

START_TEST(full_heap_can_be_caught) {
    char source[512];
    snprintf(source, sizeof source,
             "(define held '())" REPEAT(3, "(guard (e ((error-object? e) (set! held '()) (write "
                                           "e))) %s)") "(write (length (make-list 20000)))",
             fillers[_i]);
#define FULL "#<error \"out of memory\">"
    assert_prints("heap_limit=4M", source, FULL FULL FULL "20000");
}
END_TEST

/* Each would need several times the heap if it kept what it is done with. */
static const char *const frugal[] = {
    REPEAT(300000, "(string->symbol (number->string i))"),
    REPEAT(200000, "(write i (open-output-string))"),
    "(let spin ((n 500000)) (if (> n 0) (call/cc (lambda (k) (apply spin (list (- n 1)))))))",
    "(force (let chain ((n 300000)) (if (= n 0) (delay 0) (delay-force (chain (- n 1))))))",
};

START_TEST(garbage_is_let_go) {
    char source[512];
    snprintf(source, sizeof source,
             "(define kept (string->symbol \"7\")) %s (write (eq? kept (string->symbol \"7\")))",
             frugal[_i]);
    assert_prints("heap_limit=4M", source, "#t");
}
END_TEST

START_TEST(finalizer_closes_ports) {
    char source[1024];
    snprintf(source, sizeof source,
             "(define path \"%s/file\")"
             "(write 'flushed (open-output-file path))"
             "(write (eof-object? (call-with-input-file path read)))"
             "(collect-garbage)"
             "(write (call-with-input-file path read))" REPEAT(500, "(open-input-file path)"),
             test_folder());
    struct rlimit before, few;
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &before), 0);
    few = (struct rlimit){64, before.rlim_max};
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &few), 0);
    assert_prints(NULL, source, "#tflushed");
    setrlimit(RLIMIT_NOFILE, &before);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("scheme");
    TCase *tc = test_case(suite, "language");
    tcase_add_loop_test(tc, programs_pass, 0, TEST_COUNT(programs));
    tcase_add_loop_test(tc, programs_pass_under_light_stress, 0, TEST_COUNT(programs));
    tcase_add_loop_test(tc, redefinition_reaches_earlier_code, 0, TEST_COUNT(inlined));
    tcase_add_test(tc, redefinition_reaches_running_code);
    tc = test_case(suite, "pipes");
    tcase_set_tags(tc, "unix");
    tcase_add_test(tc, buffered_input_is_ready);
    tc = test_case(suite, "command");
    tcase_add_loop_test(tc, mistakes_are_named, 0, TEST_COUNT(mistakes));
    tcase_add_loop_test(tc, reads_files_as_people_save_them, 0, TEST_COUNT(same_program));
    tcase_add_loop_test(tc, command_line_is_checked, 0, TEST_COUNT(usages));
    tcase_add_test(tc, program_reads_its_input_and_sets_its_status);
    tcase_add_test(tc, repl_goes_on_after_errors);
    tcase_add_test(tc, nesting_has_limits);
    tc = test_case(suite, "memory");
    tcase_add_test(tc, deep_data_is_compared_and_written);
    tcase_add_loop_test(tc, full_heap_can_be_caught, 0, TEST_COUNT(fillers));
    tcase_add_loop_test(tc, garbage_is_let_go, 0, TEST_COUNT(frugal));
    tcase_add_test(tc, finalizer_closes_ports);
    tc = test_case(suite, "stress");
    tcase_set_tags(tc, "long");
    tcase_add_loop_test(tc, programs_pass_under_stress, 0, TEST_COUNT(programs));
    tc = test_case(suite, "runaways");
    tcase_set_tags(tc, "long");
    tcase_add_test(tc, runaways_are_stopped);
    tcase_add_test(tc, each_form_has_the_compiler_to_itself);
    return suite;
}
