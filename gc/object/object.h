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

#include <vlhgc/runtime.h>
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

/* The object's address is a multiple of this, wherever it moves. So is its size, so that a row of
 * them needs no gaps. One with a greater alignment never moves, and has no such bit. */
#define ALIGNED ((word)1 << 6)
enum { MOVABLE_ALIGNMENT = 2 * WORD_BYTES };

/* The gap that an object may need before its header. */
static inline size_t most_gap_bytes(word header) {
    return (header & (VLHGC_TYPED_ | ALIGNED)) == (VLHGC_TYPED_ | ALIGNED) ? WORD_BYTES : 0;
}

/* The gap that it does need, if it is to start at `start`. */
static inline size_t gap_bytes(const char *start, size_t alignment) {
    return -((uintptr_t)start + WORD_BYTES) & (alignment - 1);
}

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

static inline bool is_slot_kind(unsigned kind) {
    return (kind & ~(unsigned)VLHGC_SLOT_WEAK) <= VLHGC_SLOT_INTERIOR;
}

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

/* A sleeping root's stand-in; roots/sleepers.h. */
enum { PROXY_TYPE_ID = VLHGC_WEAK_MAP_TYPE_ID + 1 };

/* The ordinary slots are counted in words. Some are listed, in rising order, and those after them
 * form a run. A type is visited if it has any others: slots of another kind, or those that only a
 * callback knows (region/visit.h). */
struct type {
    uint32_t *listed;
    uint32_t listed_count;
    uint32_t run_start, run_end; /* the run ends with the object, if that comes first */
    uint32_t fixed_words;
    bool irregular; /* it is visited, or is one of the weak ones of <vlhgc/weak.h> */
    bool visited;
    bool direct; /* its declared slots are all values or plain pointers, and it has no range */
    bool pointer_tail;
    uint32_t pointer_count, *pointers; /* the fields that are plain pointers */
    char *name;
    vlhgc_type_spec *spec; /* a copy, with its fields in rising order; NULL for a built-in type */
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

static inline bool has_callback(const struct type *type) {
    return type->visited && (type->spec->trace || type->spec->trace_range);
}

static inline bool is_immovable(const struct type *type) {
    return type->spec && type->spec->immovable;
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
    SLOT_OF_NO_KIND,
    SLOT_INTERIOR,
    BAD_ALIGNMENT,
    RANGE_WITHOUT_TAIL,
    SPEC_TOO_SHORT,
    SPEC_TOO_NEW,
    TYPE_ERRORS
};

/* Checks a spec, and makes the type with this id from it. */
enum type_error vlhgc_types_set(struct types *types, unsigned id, const vlhgc_type_spec *spec);

/* The same at the end of the table. */
enum type_error vlhgc_types_add(struct types *types, const vlhgc_type_spec *spec);

/* The name of the field at an offset; NULL if it has none. */
const char *vlhgc_field_name(const struct type *type, size_t offset);

#endif
