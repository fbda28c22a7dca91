/* Statements, declarations, and a whole script. */
#include <stdlib.h>

#include "compiler.h"

static void statement(struct compiler *c);
static void declaration(struct compiler *c);

static bool block_goes_on(const struct compiler *c) {
    return c->next.kind != '}' && c->next.kind != TOKEN_END;
}

static void block(struct compiler *c) {
    while (block_goes_on(c))
        declaration(c);
    expect(c, '}', "Expect '}' after block.");
}

static void expression_statement(struct compiler *c) {
    expression(c);
    expect(c, ';', "Expect ';' after expression.");
    discard(c);
}

static void variable_declaration(struct compiler *c) {
    symbol name = expect_name(c, "Expect variable name.");
    declare(c, name);
    if (skip_if(c, '='))
        expression(c);
    else
        EMIT_VALUE(c, OP_CONSTANT, .constant = NIL);
    expect(c, ';', "Expect ';' after variable declaration.");
    define(c, name);
}

/* ---- Control flow ---- */

static void condition(struct compiler *c, const char *without_parenthesis) {
    expect(c, '(', without_parenthesis);
    expression(c);
    expect(c, ')', "Expect ')' after condition.");
}

static void if_statement(struct compiler *c) {
    condition(c, "Expect '(' after 'if'.");
    size_t skip = emit_branch(c, false);
    statement(c);
    if (skip_if(c, TOKEN_ELSE)) {
        size_t to_else = skip;
        skip = emit_jump(c);
        aim(c, to_else, label(c));
        statement(c);
    }
    aim(c, skip, label(c));
}

/* A loop's test and increment come before its body in the text, but run best after it. So their
 * code is jumped over, and copied to the end: each round then takes a single jump. */
struct loop {
    size_t first_token;
    size_t entry;           /* the jump to the test's copy */
    size_t test, increment; /* the test ends in the jump back to the body */
};

static struct loop loop_begin(struct compiler *c) {
    size_t entry = emit_jump(c);
    return (struct loop){.first_token = c->token_count, .entry = entry, .test = entry + 1};
}

static void loop_body(struct compiler *c, struct loop loop) {
    size_t body = label(c);
    aim(c, loop.increment - 1, body);
    statement(c);
    if (c->token_count - loop.first_token > MAX_LOOP_TOKENS)
        report(c, &c->last, "Loop body too large.");
    emit_copy(c, loop.increment, body);
    aim(c, loop.entry, label(c));
    emit_copy(c, loop.test, loop.increment);
    aim(c, label(c) - 1, body);
}

static void while_statement(struct compiler *c) {
    struct loop loop = loop_begin(c);
    condition(c, "Expect '(' after 'while'.");
    loop.increment = emit_branch(c, true) + 1;
    loop_body(c, loop);
}

static void for_statement(struct compiler *c) {
    c->scope++;
    expect(c, '(', "Expect '(' after 'for'.");
    if (skip_if(c, TOKEN_VAR))
        variable_declaration(c);
    else if (!skip_if(c, ';'))
        expression_statement(c);

    struct loop loop = loop_begin(c);
    if (skip_if(c, ';')) {
        loop.increment = emit_jump(c) + 1;
    } else {
        expression(c);
        expect(c, ';', "Expect ';' after loop condition.");
        loop.increment = emit_branch(c, true) + 1;
    }
    if (!skip_if(c, ')')) {
        expression(c);
        discard(c);
        expect(c, ')', "Expect ')' after for clauses.");
    }
    loop_body(c, loop);
    scope_end(c);
}

static void emit_plain_return(struct compiler *c) {
    if (c->builder->kind == INITIALIZER)
        EMIT_VALUE(c, OP_MOVE, .left = 0);
    else
        EMIT_VALUE(c, OP_CONSTANT, .constant = NIL);
    EMIT(c, OP_RETURN, .left = pop_operand(c));
}

static void return_statement(struct compiler *c) {
    if (c->builder->kind == SCRIPT)
        report(c, &c->last, "Can't return from top-level code.");
    if (skip_if(c, ';')) {
        emit_plain_return(c);
        return;
    }
    if (c->builder->kind == INITIALIZER)
        report(c, &c->last, "Can't return a value from an initializer.");
    expression(c);
    expect(c, ';', "Expect ';' after return value.");
    EMIT(c, OP_RETURN, .left = pop_operand(c));
}

static void statement(struct compiler *c) {
    nest(c);
    if (skip_if(c, TOKEN_IF)) {
        if_statement(c);
    } else if (skip_if(c, TOKEN_WHILE)) {
        while_statement(c);
    } else if (skip_if(c, TOKEN_FOR)) {
        for_statement(c);
    } else if (skip_if(c, TOKEN_RETURN)) {
        return_statement(c);
    } else if (skip_if(c, TOKEN_PRINT)) {
        expression(c);
        expect(c, ';', "Expect ';' after value.");
        EMIT(c, OP_PRINT, .left = pop_operand(c));
    } else if (skip_if(c, '{')) {
        c->scope++;
        block(c);
        scope_end(c);
    } else {
        expression_statement(c);
    }
    c->nesting--;
}

/* ---- Functions and classes ---- */

static void parameters(struct compiler *c) {
    expect(c, '(', "Expect '(' after function name.");
    for (bool more = c->next.kind != ')'; more; more = skip_if(c, ',')) {
        if (++c->builder->function->arity > MAX_ARGUMENTS)
            report(c, &c->next, "Can't have more than 255 parameters.");
        declare(c, expect_name(c, "Expect parameter name."));
        make_ready(c);
        push_slot(c);
    }
    expect(c, ')', "Expect ')' after parameters.");
}

/* Parses what follows a function's name, and leaves its closure on top. */
static void closure(struct compiler *c, enum function_kind kind, symbol name) {
    nest(c);
    struct builder builder;
    function_begin(c, &builder, kind, name);
    parameters(c);
    expect(c, '{', "Expect '{' before function body.");
    block(c);
    emit_plain_return(c);
    EMIT_VALUE(c, OP_CLOSURE, .function = function_end(c));
    c->nesting--;
}

static void function_declaration(struct compiler *c) {
    symbol name = expect_name(c, "Expect function name.");
    declare(c, name);
    make_ready(c);
    closure(c, FUNCTION, name);
    define(c, name);
}

/* Opens a scope in which `super` is a variable like any other, for the methods to capture. */
static void superclass(struct compiler *c, symbol class_name, unsigned class_slot) {
    symbol name = expect_name(c, "Expect superclass name.");
    if (name == class_name)
        report(c, &c->last, "A class can't inherit from itself.");
    c->scope++;
    declare(c, symbol_named(c, "super"));
    make_ready(c);
    emit_get(c, resolve(c, name));
    EMIT(c, OP_INHERIT, .left = class_slot, .right = c->builder->depth - 1);
}

static void class_declaration(struct compiler *c) {
    symbol name = expect_name(c, "Expect class name.");
    declare(c, name);
    /* The class stays in this slot until its methods are in, even if it is a global. */
    unsigned slot = c->builder->depth;
    EMIT_VALUE(c, OP_CLASS, .name = name);
    if (c->scope)
        make_ready(c);
    else
        EMIT(c, OP_DEFINE_GLOBAL, .left = slot, .name = name);

    enum class_kind outer_kind = c->class_kind;
    c->class_kind = skip_if(c, '<') ? SUBCLASS : BASE_CLASS;
    if (c->class_kind == SUBCLASS)
        superclass(c, name, slot);
    expect(c, '{', "Expect '{' before class body.");
    while (block_goes_on(c)) {
        symbol method = expect_name(c, "Expect method name.");
        closure(c, method == c->vm->init ? INITIALIZER : METHOD, method);
        EMIT(c, OP_METHOD, .left = slot, .right = pop_operand(c), .name = method);
    }
    expect(c, '}', "Expect '}' after class body.");
    if (c->class_kind == SUBCLASS)
        scope_end(c);
    c->class_kind = outer_kind;
    if (!c->scope)
        discard(c);
}

static void declaration(struct compiler *c) {
    if (skip_if(c, TOKEN_VAR))
        variable_declaration(c);
    else if (skip_if(c, TOKEN_FUN))
        function_declaration(c);
    else if (skip_if(c, TOKEN_CLASS))
        class_declaration(c);
    else
        statement(c);
    if (c->recovering)
        recover(c);
}

/* ---- Scripts ---- */

static enum outcome try_to_compile(struct compiler *c, struct function **script) {
    if (setjmp(*c->vm->escape))
        return c->failed ? LOX_COMPILE_ERROR : LOX_RUNTIME_ERROR;
    struct builder builder;
    function_begin(c, &builder, SCRIPT, 0);
    step(c);
    while (c->next.kind != TOKEN_END)
        declaration(c);
    EMIT(c, OP_HALT, .left = 0);
    *script = function_end(c);
    return c->failed ? LOX_COMPILE_ERROR : LOX_OK;
}

enum outcome lox_compile(struct vm *vm, const char *source, size_t length,
                         struct function **script) {
    struct compiler c = {.vm = vm, .scanner = {source, source + length, 1}};
    const struct function *older = vm->functions;
    jmp_buf escape, *outer_escape = vm->escape;
    vm->escape = &escape;
    enum outcome outcome = try_to_compile(&c, script);
    vm->escape = outer_escape;
    forget_locals(&c, 0);
    free(c.locals);
    if (outcome != LOX_OK)
        lox_free_functions(vm, older);
    return outcome;
}
