/* The parser's position among the tokens, and its errors. */
#include "compiler.h"

void report(struct compiler *c, const struct token *where, const char *message) {
    if (c->recovering)
        return;
    c->failed = c->recovering = true;
    FILE *errors = c->vm->errors;
    unsigned line = where->line;
    if (where->kind == TOKEN_END)
        fprintf(errors, "[line %u] Error at end: %s\n", line, message);
    else if (where->kind == TOKEN_BAD_CHARACTER || where->kind == TOKEN_OPEN_STRING)
        fprintf(errors, "[line %u] Error: %s\n", line, message);
    else
        fprintf(errors, "[line %u] Error at '%.*s': %s\n", line, (int)where->length, where->start,
                message);
}

void give_up(struct compiler *c, const char *message) {
    c->recovering = false;
    report(c, &c->next, message);
    longjmp(*c->vm->escape, LOX_COMPILE_ERROR);
}

void nest(struct compiler *c) {
    if (++c->nesting <= MAX_NESTING)
        return;
    char message[64];
    snprintf(message, sizeof message, "Can't nest more than %d levels deep.", MAX_NESTING);
    give_up(c, message);
}

void step(struct compiler *c) {
    c->last = c->next;
    c->token_count++;
    for (;;) {
        c->next = scan(&c->scanner);
        if (c->next.kind == TOKEN_BAD_CHARACTER)
            report(c, &c->next, "Unexpected character.");
        else if (c->next.kind == TOKEN_OPEN_STRING)
            report(c, &c->next, "Unterminated string.");
        else
            return;
    }
}

bool skip_if(struct compiler *c, int kind) {
    bool found = c->next.kind == kind;
    if (found)
        step(c);
    return found;
}

void expect(struct compiler *c, int kind, const char *message) {
    if (!skip_if(c, kind))
        report(c, &c->next, message);
}

symbol expect_name(struct compiler *c, const char *message) {
    expect(c, TOKEN_NAME, message);
    return symbol_for(c->vm, c->last.start, c->last.kind == TOKEN_NAME ? c->last.length : 0);
}

symbol symbol_named(struct compiler *c, const char *text) {
    return symbol_for(c->vm, text, strlen(text));
}

void recover(struct compiler *c) {
    c->recovering = false;
    while (c->last.kind != ';' && c->next.kind != TOKEN_END && c->next.kind < TOKEN_CLASS)
        step(c);
}
