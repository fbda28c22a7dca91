/* Expressions, by precedence climbing. Each leaves exactly one value, even after an error. */
#include <stdlib.h>

#include "../common/program.h"
#include "compiler.h"

enum level { NO_OPERATOR, ASSIGNMENT, OR, AND, EQUALITY, ORDER, SUM, PRODUCT, PREFIX, POSTFIX };

struct infix {
    enum level level;
    enum opcode opcode;
    bool outcome; /* that makes a test true, or that makes `and` and `or` skip their right side */
};

/* As in the book, a <= b means !(a > b), which differs from C's when either is a NaN. */
static const struct infix infixes[TOKEN_WHILE + 1] = {
    [TOKEN_OR] = {OR, OP_IF_TRUTHY, true},
    [TOKEN_AND] = {AND, OP_IF_TRUTHY, false},
    [TOKEN_EQUAL] = {EQUALITY, OP_EQUAL, true},
    [TOKEN_NOT_EQUAL] = {EQUALITY, OP_EQUAL, false},
    ['<'] = {ORDER, OP_LESS, true},
    ['>'] = {ORDER, OP_GREATER, true},
    [TOKEN_AT_LEAST] = {ORDER, OP_LESS, false},
    [TOKEN_AT_MOST] = {ORDER, OP_GREATER, false},
    ['+'] = {SUM, OP_ADD, false},
    ['-'] = {SUM, OP_SUBTRACT, false},
    ['*'] = {PRODUCT, OP_MULTIPLY, false},
    ['/'] = {PRODUCT, OP_DIVIDE, false},
    ['('] = {POSTFIX, OP_CALL, false},
    ['.'] = {POSTFIX, OP_GET_PROPERTY, false},
};

static void climb(struct compiler *c, enum level lowest);

static void count_literal(struct compiler *c) {
    if (++c->builder->literals > MAX_LITERALS && c->builder->kind != SCRIPT)
        report(c, &c->last, "Too many constants in one chunk.");
}

/* On a copy, as strtod would read on into a name such as `e5`. */
static void number(struct compiler *c) {
    char *digits = or_fail(c->vm, copy_of_text(c->last.start, c->last.length));
    value constant = from_number(strtod(digits, NULL));
    free(digits);
    count_literal(c);
    EMIT_VALUE(c, OP_CONSTANT, .constant = constant);
}

static void variable(struct compiler *c, bool assignable) {
    struct variable named = resolve(c, symbol_for(c->vm, c->last.start, c->last.length));
    if (assignable && skip_if(c, '=')) {
        expression(c);
        emit_set(c, named);
    } else {
        emit_get(c, named);
    }
}

/* Parses the arguments after a '(', and calls the value that was on top. */
static void call(struct compiler *c, enum opcode opcode, symbol name) {
    struct instruction call = {.opcode = opcode, .left = c->builder->depth - 1, .name = name};
    unsigned count = 0;
    for (bool more = c->next.kind != ')'; more; more = skip_if(c, ',')) {
        expression(c);
        if (++count > MAX_ARGUMENTS)
            report(c, &c->last, "Can't have more than 255 arguments.");
    }
    expect(c, ')', "Expect ')' after arguments.");
    if (opcode == OP_INVOKE_SUPER) {
        emit_get(c, resolve(c, symbol_named(c, "super")));
        call.right = pop_operand(c);
    }
    call.small = count;
    emit(c, call);
    c->builder->depth -= count;
}

static void property(struct compiler *c, bool assignable) {
    symbol name = expect_name(c, "Expect property name after '.'.");
    if (skip_if(c, '(')) {
        call(c, OP_INVOKE, name);
    } else if (assignable && skip_if(c, '=')) {
        expression(c);
        unsigned contents = pop_operand(c);
        EMIT(c, OP_SET_PROPERTY, .left = pop_operand(c), .target = contents, .name = name,
             .small = NOT_A_FIELD);
        push_operand(c, contents);
    } else {
        EMIT_VALUE(c, OP_GET_PROPERTY, .left = pop_operand(c), .name = name, .small = NOT_A_FIELD);
    }
}

static void super_method(struct compiler *c) {
    if (c->class_kind != SUBCLASS)
        report(c, &c->last,
               c->class_kind == NO_CLASS ? "Can't use 'super' outside of a class."
                                         : "Can't use 'super' in a class with no superclass.");
    expect(c, '.', "Expect '.' after 'super'.");
    symbol name = expect_name(c, "Expect superclass method name.");
    emit_get(c, resolve(c, symbol_named(c, "this")));
    if (skip_if(c, '(')) {
        call(c, OP_INVOKE_SUPER, name);
    } else {
        emit_get(c, resolve(c, symbol_named(c, "super")));
        unsigned superclass = pop_operand(c);
        EMIT_VALUE(c, OP_GET_SUPER, .left = pop_operand(c), .right = superclass, .name = name);
    }
}

/* False if the next token starts no expression. */
static bool operand(struct compiler *c, bool assignable) {
    step(c);
    switch (c->last.kind) {
    case TOKEN_NIL:
        EMIT_VALUE(c, OP_CONSTANT, .constant = NIL);
        return true;
    case TOKEN_TRUE:
    case TOKEN_FALSE:
        EMIT_VALUE(c, OP_CONSTANT, .constant = from_bool(c->last.kind == TOKEN_TRUE));
        return true;
    case TOKEN_NUMBER:
        number(c);
        return true;
    case TOKEN_STRING:
        count_literal(c);
        EMIT_VALUE(c, OP_STRING, .name = symbol_for(c->vm, c->last.start + 1, c->last.length - 2));
        return true;
    case TOKEN_NAME:
        variable(c, assignable);
        return true;
    case TOKEN_THIS:
        if (c->class_kind == NO_CLASS)
            report(c, &c->last, "Can't use 'this' outside of a class.");
        variable(c, false);
        return true;
    case TOKEN_SUPER:
        super_method(c);
        return true;
    case '(':
        expression(c);
        expect(c, ')', "Expect ')' after expression.");
        return true;
    case '-':
        climb(c, PREFIX);
        EMIT_VALUE(c, OP_NEGATE, .left = pop_operand(c));
        return true;
    case '!':
        climb(c, PREFIX);
        emit_not(c);
        return true;
    default:
        report(c, &c->last, "Expect expression.");
        push_slot(c);
        return false;
    }
}

/* Applies operators of the level `lowest` and above to the value on top. */
static void operators(struct compiler *c, enum level lowest) {
    while (infixes[c->next.kind].level >= lowest) {
        struct infix infix = infixes[c->next.kind];
        step(c);
        if (infix.opcode == OP_CALL) {
            call(c, OP_CALL, 0);
        } else if (infix.opcode == OP_GET_PROPERTY) {
            property(c, lowest == ASSIGNMENT);
        } else if (infix.opcode == OP_IF_TRUTHY) {
            size_t skip = emit_short_circuit(c, infix.outcome);
            climb(c, infix.level + 1);
            aim(c, skip, label(c));
        } else {
            climb(c, infix.level + 1);
            emit_binary(c, infix.opcode, infix.outcome);
        }
    }
    if (lowest == ASSIGNMENT && skip_if(c, '='))
        report(c, &c->last, "Invalid assignment target.");
}

static void climb(struct compiler *c, enum level lowest) {
    nest(c);
    if (operand(c, lowest == ASSIGNMENT))
        operators(c, lowest);
    c->nesting--;
}

void expression(struct compiler *c) {
    climb(c, ASSIGNMENT);
}
