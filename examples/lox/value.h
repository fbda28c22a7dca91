/* Lox values, boxed in the NaNs that arithmetic never produces. The top 16 bits are the tag:
 *
 *   up to FFF8   a number
 *   FFF9         nil, a Boolean, the native function, or the mark of an empty slot
 *   FFFC..FFFF   a reference: an instance, a closure, a string, or any other object
 *
 * The collector is told only that FFFC..FFFF are references. It keeps the tag when it moves one. */
#ifndef LOX_VALUE_H
#define LOX_VALUE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef uint64_t value;

enum tag { TAG_CONSTANT = 0xFFF9, TAG_INSTANCE = 0xFFFC, TAG_CLOSURE, TAG_STRING, TAG_OTHER };

#define TAGGED(tag, bits) ((value)(tag) << 48 | (bits))
#define REFERENCE_BITS TAGGED(TAG_INSTANCE, 0)

#define NIL TAGGED(TAG_CONSTANT, 0)
#define FALSE TAGGED(TAG_CONSTANT, 1)
#define TRUE TAGGED(TAG_CONSTANT, 2)
#define CLOCK TAGGED(TAG_CONSTANT, 3)
#define ABSENT TAGGED(TAG_CONSTANT, 4) /* an undefined global, field or method */

static inline bool has_tag(value v, enum tag tag) {
    return v >> 48 == tag;
}

static inline bool is_number(value v) {
    return v < NIL;
}

static inline bool is_truthy(value v) {
    return v - NIL > FALSE - NIL;
}

/* Whatever is not a number reads as a NaN. */
static inline double as_number(value v) {
    double number;
    memcpy(&number, &v, sizeof number);
    return number;
}

static inline value from_number(double number) {
    value v;
    memcpy(&v, &number, sizeof v);
    return v;
}

static inline value from_bool(bool truth) {
    return FALSE + truth;
}

static inline value box(enum tag tag, const void *address) {
    return TAGGED(tag, (uintptr_t)address);
}

/* The address holds until the next allocation. */
static inline void *unbox(value v) {
    return (void *)(uintptr_t)(v << 16 >> 16);
}

/* Equality, unless both are strings. */
static inline bool values_same(value a, value b) {
    return is_number(a) ? as_number(a) == as_number(b) : a == b;
}

#endif
