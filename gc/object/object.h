/* Objects: their headers, their types, and where their slots are.
 *
 * An object is named by the address of its first field. Its header is the word before that, and
 * holds its size and its type; <vlhgc/inline.h> draws the bits.
 *
 *     | header | field | field | field |
 *              ^ the object
 *
 * A slot is a word that may hold a reference: a field of an object, or a root. The object that a
 * reference names is its referent, and the object that has the slot is its holder. */
#ifndef VLHGC_OBJECT_OBJECT_H
#define VLHGC_OBJECT_OBJECT_H

#include <vlhgc/weak.h>

#include "lib/atomic.h"
#include "lib/fault.h"
#include "lib/layout.h"

typedef uint64_t word;

enum { WORD_BYTES = 8, MIN_OBJECT_BYTES = 2 * WORD_BYTES };

/* ---- Headers ---- */

/* In a collection, the header of a copied object is its new address with this bit. */
#define FORWARDED ((word)1)
/* In a collection, this object stays where it is. */
#define KEPT ((word)1 << 32)

static inline size_t header_bytes(word header) {
    return vlhgc_header_bytes_(header);
}

/* The load is atomic, as a worker that is late to copy an object may still try to swap it. */
static inline word header_of(const word *object) {
    return load_word(&object[-1]);
}

static inline size_t object_bytes(const word *object) {
    return header_bytes(header_of(object));
}

/* An address without the tag that a program may keep in its low 3 and high 16 bits. */
static inline word *plain_address(const void *object) {
    return (word *)((uintptr_t)object & (((uintptr_t)1 << 48) - WORD_BYTES));
}

/* ---- Types ---- */

enum { MAX_TYPES = 1 << 16 };

/* The fields of the objects of <vlhgc/weak.h>. */
enum { REFERENT, SOFT_AGE, REFERENCE_WORDS };
enum { MAP_TABLE, MAP_SPLITS, MAP_WORDS };

/* An ephemeron is a number and then pairs, of which those without a key are empty. The program's
 * own have one pair. Those of a weak map may have more, and the number is for the map. */
enum { MAP_HASH, FIRST_PAIR };
enum { KEY, VALUE, PAIR_WORDS };

static inline size_t pairs_in(const word *ephemeron) {
    return (object_bytes(ephemeron) / WORD_BYTES - 1 - FIRST_PAIR) / PAIR_WORDS;
}

static inline word *pair_at(word *ephemeron, size_t index) {
    return &ephemeron[FIRST_PAIR + index * PAIR_WORDS];
}

#define EACH_PAIR(ephemeron, pair)                                     \
    for (word * (pair) = pair_at(ephemeron, 0),                        \
                *pair##_end = pair_at(ephemeron, pairs_in(ephemeron)); \
         (pair) < pair##_end; (pair) += PAIR_WORDS)

/* Slots are counted in words. Some are listed, in rising order, and those after them form a run.
 * A traced type has neither: only the program's callback knows its slots. */
struct type {
    uint32_t *listed;
    uint32_t listed_count;
    uint32_t run_start, run_end; /* the run ends with the object, if that comes first */
    uint32_t fixed_words;
    bool irregular; /* it is traced, or its slots are weak */
    vlhgc_trace_fn *trace;
    char *name;
};

struct types {
    struct type *table; /* it never moves, because the concurrent mark reads it */
    struct extent memory;
    unsigned count;
};

static inline unsigned type_id(const word *object) {
    return vlhgc_header_type_(header_of(object));
}

static inline const struct type *type_of(const struct type *table, const word *object) {
    return &table[type_id(object)];
}

static inline bool is_irregular(const struct type *table, word header) {
    return header & VLHGC_TYPED_ && table[vlhgc_header_type_(header)].irregular;
}

static inline bool has_slots(const struct type *table, word header) {
    if (!(header & VLHGC_TYPED_))
        return (uint32_t)header != 0;
    const struct type *type = &table[vlhgc_header_type_(header)];
    return type->run_end || type->listed_count || type->irregular;
}

void vlhgc_types_lay_out(struct types *types, struct layout *layout);

/* Registers the built-in types. False without memory. */
bool vlhgc_types_init(struct types *types);
void vlhgc_types_destroy(struct types *types);

enum type_error {
    TYPE_MADE,
    TOO_MANY_TYPES,
    TYPE_TOO_LARGE,
    TYPE_WITHOUT_MEMORY,
    SLOT_MISALIGNED,
    SLOT_OUTSIDE,
    SLOT_REPEATED,
    TYPE_ERRORS
};

/* Adds a type at the end of the table. The arguments are those of vlhgc_type_new. */
enum type_error vlhgc_types_add(struct types *types, const char *name, size_t fixed_bytes,
                                size_t tail, const size_t *offsets, size_t count,
                                vlhgc_trace_fn *trace);

#endif
