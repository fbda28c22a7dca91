/* Errors that C finds. Each becomes a Scheme object, and a jump to the loop that raises it. */
#include "runtime.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

value make_condition(enum condition_kind kind, value message, value irritants) {
    VLHGC_ROOTS(rt.m, &message, &irritants);
    struct condition *condition = allocate(CONDITION, 0);
    *condition = (struct condition){message, irritants, kind};
    return object(condition);
}

void raise_value(value v) {
    rt.statics[RAISED] = v;
    longjmp(*rt.on_error, 1);
}

void raise_heap_full(void) {
    rt.statics[RESERVE] = 0;
    raise_value(rt.statics[HEAP_FULL]);
}

void fail_as(enum condition_kind kind, value irritant, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    value irritants = irritant == UNBOUND ? NIL : cons(irritant, NIL);
    VLHGC_ROOTS(rt.m, &irritants);
    value message = make_string(text, strlen(text));
    raise_value(make_condition(kind, message, irritants));
}

void expected_by(const char *who, const char *what, value v) {
    fail(v, "%s: expected %s, but got", who, what);
}

void expected(const char *what, value v) {
    expected_by(rt.primitive->name, what, v);
}

const char *type_phrase(enum type type) {
    static const char *const phrases[TYPE_LIMIT] = {
        [SYMBOL] = "a symbol", [STRING] = "a string", [BYTEVECTOR] = "a bytevector",
        [VECTOR] = "a vector", [PORT] = "a port",     [CONDITION] = "an error object"};
    return phrases[type];
}
