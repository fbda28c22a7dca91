/* The interpreter's one heap: its roots, allocation, errors, and the form of a primitive. */
#ifndef SCHEME_RUNTIME_H
#define SCHEME_RUNTIME_H

#include "value.h"

#include <setjmp.h>
#include <stdnoreturn.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The limits that docs/scheme.md states. */
enum {
    MAX_DATUM_NESTING = 5000,
    MAX_CODE_NESTING = 4000,
    MAX_TOKEN_BYTES = 16 << 20,
    MAX_COMPILER_BYTES = 512 << 20,
    MAX_REGISTERS = 65000,
    MAX_ARGUMENTS = 1000000,
    MAX_STATICS = 1 << 22,
    MAX_RECURSION_WORDS = 1 << 26
};

/* The statics that C knows by number. Built-in Scheme has names for those up to ERROR_PORT. */
enum { WINDS, HANDLERS, INPUT_PORT, OUTPUT_PORT, ERROR_PORT, RAISED, HEAP_FULL, RESERVE, KNOWN };

struct runtime {
    vlhgc_heap *heap;
    vlhgc_mutator *m;
    vlhgc_type types[TYPE_LIMIT];
    struct vlhgc_intern_table *symbols;
    value *statics, *statics_end;      /* global variables and the constants of code: all roots */
    const struct primitive *primitive; /* the one that is running */
    jmp_buf *on_error;                 /* errors jump here, with statics[RAISED] set */
};

extern struct runtime rt;

/* ---- heap.c ---- */

bool heap_open(const char *options, vlhgc_error *error);
void heap_close(void);

/* Sets some memory aside, if there is any, for the handler of a full heap to run in. Moves. */
void keep_reserve(void);

/* Makes `v` a root for good, and returns its index in rt.statics. */
int add_static(value v);

/* Each of these Moves, and raises an error if the heap is full. */
void *allocate(enum type type, size_t length);
value cons(value car, value cdr);
value make_flonum(double number);
value make_sequence(enum type type, size_t length); /* a STRING, BYTEVECTOR, VECTOR or VALUES */
value list_of(const value *rooted_items, size_t count);
value list_to_vector(enum type type, value list);

/* These too. The text lies outside the heap, and is UTF-8. */
value make_string(const char *text, size_t bytes);
value intern(const char *text, size_t bytes);

uint64_t hash_text(const char *text, size_t bytes);

/* ---- error.c ---- */

#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

value make_condition(enum condition_kind kind, value message, value irritants); /* Moves */
noreturn void raise_value(value v);
noreturn void raise_heap_full(void);

/* `irritant` is UNBOUND if there is none. */
noreturn void fail_as(enum condition_kind kind, value irritant, const char *format, ...)
    PRINTF_LIKE(3);
#define fail(...) fail_as(PLAIN_ERROR, __VA_ARGS__)

/* "car: expected a pair, but got 5" */
noreturn void expected_by(const char *who, const char *what, value v);
noreturn void expected(const char *what, value v); /* by the running primitive */
const char *type_phrase(enum type type);

/* ---- Primitives ---- */

/* `args` is on the Scheme stack, so it is up to date after a call that Moves. */
#define PRIMITIVE(name) \
    static value name(__attribute__((unused)) value *args, __attribute__((unused)) int count)

enum { MANY = MAX_ARGUMENTS };

struct primitive {
    const char *name;
    value (*call)(value *args, int count);
    int least, most;
    int variant; /* tells apart the primitives that share a function */
};

/* Each table ends with an entry that has no name. */
extern const struct primitive number_primitives[], data_primitives[], sequence_primitives[],
    text_primitives[], port_primitives[], system_primitives[], program_primitives[];

static inline const struct primitive *primitive_of(value v) {
    return (const struct primitive *)(v >> 8);
}

static inline value checked(enum type type, value v) {
    if (!is(type, v))
        expected(type_phrase(type), v);
    return v;
}

static inline uint32_t checked_char(value v) {
    if (!is_char(v))
        expected("a character", v);
    return char_of(v);
}

static inline size_t checked_index(value v, size_t least, size_t most) {
    if (!is_fixnum(v))
        expected("an exact integer", v);
    if ((size_t)fixnum_of(v) < least || (size_t)fixnum_of(v) > most)
        fail(v, "%s: out of range:", rt.primitive->name);
    return (size_t)fixnum_of(v);
}

/* A comparison's variant is the set of outcomes that satisfy it. */
enum order { UNORDERED = 0, LESS = 1, SAME = 2, MORE = 4 };
#define ORDER(a, b) ((a) < (b) ? LESS : (a) > (b) ? MORE : (a) == (b) ? SAME : UNORDERED)

/* ---- sequences.c ---- */

struct range {
    size_t start, end;
};

/* The part of `sequence` that the optional arguments args[first] and args[first + 1] select. */
struct range checked_range(value sequence, const value *args, int count, int first);

/* ---- data.c ---- */

/* The length of a chain of pairs, or -1 if it is a ring. `end`, unless NULL, gets its last cdr. */
int64_t count_pairs(value list, value *end);
size_t checked_length(value list);
bool is_eqv(value a, value b);

/* ---- equal.c ---- */

bool is_equal(value a, value b);

#endif
