/* Scheme's values. The low three bits of a word say what it is:
 *
 *   xx0  a fixnum of 63 bits; so zeroed memory and aligned C pointers are harmless in a slot
 *   001  a pair           011  another object, whose header has its type
 *   101  a closure        111  an immediate: a character, a primitive or a constant
 *
 * Objects move. A function marked "Moves" keeps its own arguments safe; its caller keeps what it
 * needs afterwards in VLHGC_ROOTS, or reads it again from the Scheme stack. */
#ifndef SCHEME_VALUE_H
#define SCHEME_VALUE_H

#include <vlhgc.h>

typedef uintptr_t value;

enum { TAG_PAIR = 1, TAG_OBJECT = 3, TAG_CLOSURE = 5, TAG_CHAR = 0x0f, TAG_PRIMITIVE = 0x17 };

#define FALSE ((value)0x007)
#define TRUE ((value)0x107)
#define NIL ((value)0x207)
#define UNSPECIFIED ((value)0x307)
#define END_OF_FILE ((value)0x407)
#define UNBOUND ((value)0x507)

#define FIXNUM_MAX (INT64_MAX / 2)
#define FIXNUM_MIN (INT64_MIN / 2)

/* In the order that heap_open registers them, so that each is the collector's type id. */
enum type {
    PAIR = VLHGC_FIRST_TYPE_ID,
    CLOSURE,
    BOX,
    FLONUM,
    SYMBOL,
    STRING,
    BYTEVECTOR,
    VECTOR,
    VALUES,
    RECORD,
    CONDITION,
    PORT,
    SEGMENT,
    TYPE_LIMIT
};

struct pair {
    value car, cdr;
};

struct closure {
    const struct code *code;
    value captured[];
};

/* Holds a local variable that is assigned. */
struct box {
    value content;
};

struct flonum {
    double number;
};

struct symbol {
    size_t bytes;
    char text[]; /* UTF-8, and a zero */
};

struct string {
    size_t length;
    uint32_t chars[];
};

struct bytevector {
    size_t length;
    uint8_t bytes[];
};

/* Also the layout of VALUES: the results of a call that gives none, or several. */
struct vector {
    size_t length;
    value items[];
};

/* A record type is a record too, of type #f, whose only field is its name. */
struct record {
    value type;
    value fields[];
};

enum condition_kind { PLAIN_ERROR, READ_ERROR, FILE_ERROR };

struct condition {
    value message, irritants;
    enum condition_kind kind;
};

struct port {
    struct stream *stream;
};

/* Frames that have left the stack: see stack.c. */
struct segment {
    value parent;
    size_t parent_length, words_below;
    value slots[];
};

/* AS(vector, v)->length */
#define AS(name, v) ((struct name *)((v)-TAG_OBJECT))
#define CAR(v) (((struct pair *)((v)-TAG_PAIR))->car)
#define CDR(v) (((struct pair *)((v)-TAG_PAIR))->cdr)

static inline struct closure *as_closure(value v) {
    return (struct closure *)(v - TAG_CLOSURE);
}

static inline value object(const void *address) {
    return (value)address + TAG_OBJECT;
}

static inline bool is_fixnum(value v) {
    return !(v & 1);
}

static inline bool is_pair(value v) {
    return !((v - TAG_PAIR) & 7);
}

static inline bool is_closure(value v) {
    return !((v - TAG_CLOSURE) & 7);
}

static inline bool is_object(value v) {
    return !((v - TAG_OBJECT) & 7);
}

static inline enum type type_of(value an_object) {
    return (enum type)vlhgc_type_id_of((void *)(an_object - TAG_OBJECT));
}

/* For every type but PAIR and CLOSURE, which have tags. */
static inline bool is(enum type type, value v) {
    return is_object(v) && type_of(v) == type;
}

static inline bool is_char(value v) {
    return (v & 0xff) == TAG_CHAR;
}

static inline bool is_primitive(value v) {
    return (v & 0xff) == TAG_PRIMITIVE;
}

static inline bool is_reference(value v) {
    return !is_fixnum(v) && (v & 7) != 7;
}

static inline value fixnum(int64_t n) {
    return (value)n << 1;
}

static inline int64_t fixnum_of(value v) {
    return (int64_t)v >> 1;
}

static inline double flonum_of(value v) {
    return AS(flonum, v)->number;
}

static inline value boolean(bool truth) {
    return truth ? TRUE : FALSE;
}

static inline value character(uint32_t code) {
    return (value)code << 8 | TAG_CHAR;
}

static inline uint32_t char_of(value v) {
    return (uint32_t)(v >> 8);
}

static inline bool is_scalar_value(int64_t code) {
    return code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

#endif
