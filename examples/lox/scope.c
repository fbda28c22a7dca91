/* Functions, scopes and variables. Each symbol knows its innermost local, so a name is resolved
 * without a search. */
#include <stdlib.h>

#include "compiler.h"

static void add_local(struct compiler *c, symbol name) {
    if (c->local_count - c->builder->first_local >= MAX_LOCALS)
        report(c, &c->last, "Too many local variables in function.");
    c->locals = lox_grow(c->vm, c->locals, c->local_count, &c->local_capacity, sizeof *c->locals);
    size_t *innermost = &c->vm->symbols[name].local;
    c->locals[c->local_count++] = (struct local){
        .name = name, .shadowed = *innermost, .scope = c->scope, .slot = c->builder->depth};
    *innermost = c->local_count;
}

void forget_locals(struct compiler *c, size_t kept) {
    while (c->local_count > kept) {
        const struct local *local = &c->locals[--c->local_count];
        c->vm->symbols[local->name].local = local->shadowed;
    }
}

void function_begin(struct compiler *c, struct builder *builder, enum function_kind kind,
                    symbol name) {
    struct function *function = or_fail(c->vm, calloc(1, sizeof *function));
    function->name = name;
    function->older = c->vm->functions;
    c->vm->functions = function;

    *builder = (struct builder){
        .outer = c->builder, .function = function, .kind = kind, .first_local = c->local_count};
    c->builder = builder;
    c->scope += kind != SCRIPT;
    add_local(c, kind == METHOD || kind == INITIALIZER ? symbol_named(c, "this") : 0);
    make_ready(c);
    push_slot(c);
}

struct function *function_end(struct compiler *c) {
    const struct builder *builder = c->builder;
    struct function *function = builder->function;
    /* Only now is it known: in a loop, a return may be written before a capture and run after. */
    for (size_t i = 0; builder->is_captured_from && i < function->code_count; i++)
        if (function->code[i].opcode == OP_RETURN)
            function->code[i].opcode = OP_CLOSE_RETURN;
    forget_locals(c, builder->first_local);
    c->scope -= builder->kind != SCRIPT;
    c->builder = builder->outer;
    return function;
}

void scope_end(struct compiler *c) {
    size_t kept = c->local_count;
    bool captured = false;
    for (; c->locals[kept - 1].scope == c->scope; kept--) {
        captured |= c->locals[kept - 1].is_captured;
        c->builder->depth--;
    }
    if (captured)
        EMIT(c, OP_CLOSE, .left = c->builder->depth);
    forget_locals(c, kept);
    c->scope--;
}

void declare(struct compiler *c, symbol name) {
    if (!c->scope)
        return;
    size_t innermost = c->vm->symbols[name].local;
    if (innermost && c->locals[innermost - 1].scope == c->scope)
        report(c, &c->last, "Already a variable with this name in this scope.");
    add_local(c, name);
}

void make_ready(struct compiler *c) {
    c->locals[c->local_count - 1].is_ready = true;
}

void define(struct compiler *c, symbol name) {
    if (c->scope)
        make_ready(c);
    else
        EMIT(c, OP_DEFINE_GLOBAL, .left = pop_operand(c), .name = name);
}

/* The number of the cell through which a function reaches a local of an outer one. */
static unsigned capture(struct compiler *c, struct builder *builder, size_t local) {
    struct function *function = builder->function;
    for (unsigned i = 0; i < function->capture_count; i++)
        if (function->captures[i].local == local)
            return i;
    if (function->capture_count == MAX_CAPTURES) {
        report(c, &c->last, "Too many closure variables in function.");
        return 0;
    }

    bool in_frame = local >= builder->outer->first_local;
    if (in_frame)
        c->locals[local].is_captured = builder->outer->is_captured_from = true;
    unsigned index = in_frame ? c->locals[local].slot : capture(c, builder->outer, local);
    function->captures = lox_grow(c->vm, function->captures, function->capture_count,
                                  &builder->capture_capacity, sizeof *function->captures);
    function->captures[function->capture_count] = (struct capture){in_frame, index, local};
    return function->capture_count++;
}

struct variable resolve(struct compiler *c, symbol name) {
    size_t innermost = c->vm->symbols[name].local;
    if (!innermost)
        return (struct variable){OP_GET_GLOBAL, name};
    size_t local = innermost - 1;
    if (!c->locals[local].is_ready)
        report(c, &c->last, "Can't read local variable in its own initializer.");
    if (local >= c->builder->first_local)
        return (struct variable){OP_MOVE, c->locals[local].slot};
    return (struct variable){OP_GET_CELL, capture(c, c->builder, local)};
}

void emit_get(struct compiler *c, struct variable variable) {
    if (variable.get == OP_MOVE)
        EMIT_VALUE(c, OP_MOVE, .left = variable.index);
    else if (variable.get == OP_GET_CELL)
        EMIT_VALUE(c, OP_GET_CELL, .right = variable.index);
    else
        EMIT_VALUE(c, OP_GET_GLOBAL, .name = variable.index);
}

void emit_set(struct compiler *c, struct variable variable) {
    if (variable.get == OP_MOVE) {
        emit_assignment(c, variable.index);
        return;
    }
    unsigned slot = pop_operand(c);
    if (variable.get == OP_GET_CELL)
        EMIT(c, OP_SET_CELL, .left = slot, .right = variable.index);
    else
        EMIT(c, OP_SET_GLOBAL, .left = slot, .name = variable.index);
    push_operand(c, slot);
}
