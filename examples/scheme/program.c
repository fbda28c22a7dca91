/* The program: its forms, compiling them one at a time, and its errors. */
#include "program.h"
#include "../common/program.h"
#include "host.h"
#include "port.h"
#include "printer.h"
#include "tree.h"

#include <string.h>

enum { REPORT_BYTES = 1000 };

struct form {
    struct syntax *syntax;
    int line;
};

static struct buffer forms;
static const char *program_path = "";
static int current_line; /* of the top-level form that runs, or 0 */
static struct scope program_scope;

void read_program(const char *path) {
    value port = open_file_port(program_path = path, INPUT | TEXTUAL), datum;
    VLHGC_ROOTS(rt.m, &port);
    struct stream *stream = AS(port, port)->stream;
    for (struct form form; (datum = read_datum(stream, &form.line)) != END_OF_FILE;) {
        current_line = form.line;
        compiler_start();
        form.syntax = to_syntax(datum);
        keep_scratch();
        buffer_add(&forms, &form, sizeof form);
        current_line = 0;
    }
    close_stream(stream);
}

struct syntax *read_included(const char *path, bool fold_case) {
    static struct buffer whole_path;
    buffer_clear(&whole_path);
    if (!host_is_absolute(path))
        buffer_add(&whole_path, program_path, (size_t)(file_name_of(program_path) - program_path));
    buffer_add_text(&whole_path, path);
    value port = open_file_port(whole_path.data, INPUT | TEXTUAL), datum;
    VLHGC_ROOTS(rt.m, &port);
    struct stream *stream = AS(port, port)->stream;
    struct syntax *included = &nil;
    for (stream->fold_case = fold_case; (datum = read_datum(stream, NULL)) != END_OF_FILE;)
        included = pair(to_syntax(datum), included);
    close_stream(stream);
    return reversed(included, &nil);
}

static void print_part(struct buffer *text, const char *before, value v, enum style style) {
    buffer_add_text(text, before);
    print(text, v, style, REPORT_BYTES);
}

void report(value raised) {
    static struct buffer text;
    buffer_clear(&text);
    if (is(CONDITION, raised)) {
        print_part(&text, "", AS(condition, raised)->message, DISPLAY);
        value rest = AS(condition, raised)->irritants;
        for (; is_pair(rest) && text.length < REPORT_BYTES; rest = CDR(rest))
            print_part(&text, " ", CAR(rest), WRITE);
    } else {
        print_part(&text, "uncaught exception: ", raised, WRITE);
    }
    fflush(stdout);
    if (current_line)
        fprintf(stderr, "%s:%d: ", program_path, current_line);
    fprintf(stderr, "error: %s\n", text.data);
}

static value compile(struct syntax *form, struct scope *module) {
    struct node *thunk = node_of(N_LAMBDA, expand_body(LIST(form), module), NULL);
    thunk->name = "top level";
    return generate(thunk);
}

PRIMITIVE(compile_program_form) {
    size_t index = (size_t)fixnum_of(args[0]);
    if (index >= forms.length / sizeof(struct form))
        return FALSE;
    const struct form *form = (struct form *)(void *)forms.data + index;
    current_line = form->line;
    compiler_start();
    return compile(form->syntax, &program_scope);
}

/* A module's address is aligned, so it passes for a fixnum. Only built-in code sees it. */
PRIMITIVE(compile_datum) {
    compiler_start();
    return compile(to_syntax(args[0]), (struct scope *)args[1]);
}

PRIMITIVE(module) {
    return (value)(rt.primitive->variant ? permanent(sizeof(struct scope)) : &program_scope);
}

PRIMITIVE(list_features) {
    compiler_start();
    return to_datum(features());
}

PRIMITIVE(report_raised) {
    report(args[0]);
    if (rt.primitive->variant)
        finish(EXIT_ERROR);
    return UNSPECIFIED;
}

const struct primitive program_primitives[] = {
    {"%compile-form", compile_program_form, 1, 1, 0},
    {"%compile", compile_datum, 2, 2, 0},
    {"%program-module", module, 0, 0, false},
    {"%new-module", module, 0, 0, true},
    {"features", list_features, 0, 0, 0},
    {"%report", report_raised, 1, 1, false},
    {"%report-and-exit", report_raised, 1, 1, true},
    {0},
};
