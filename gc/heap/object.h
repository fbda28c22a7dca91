/* Objects: their headers, their types, where their slots are, and how to find them in a region.
 * <vlhgc/inline.h> draws the header. */
#ifndef VLHGC_HEAP_OBJECT_H
#define VLHGC_HEAP_OBJECT_H

#include "gc/heap/heap.h"

/* In a collection, the header of a copied object is its new address with this bit. */
#define FORWARDED ((word)1)
/* In a collection, this object stays where it is. */
#define KEPT ((word)1 << 32)

enum { MAX_TYPES = 1 << 16, MIN_OBJECT_BYTES = 2 * WORD_BYTES };

/* The fields of the objects of <vlhgc/weak.h>. */
enum { REFERENT, SOFT_AGE, REFERENCE_WORDS, MAX_SOFT_AGE = 32 };
enum { KEY, VALUE, KEY_HASH, EPHEMERON_WORDS };
enum { MAP_TABLE, MAP_FILLED, MAP_WORDS };

/* Slots are counted in words: some are listed, and the rest form a run. */
struct type {
    uint32_t *listed;
    uint32_t listed_count;
    uint32_t run_start, run_end; /* the run ends with the object, if that comes first */
    uint32_t fixed_words;
    bool irregular; /* it is traced, or its slots are weak */
    vlhgc_trace_fn *trace;
    char *name;
};

struct slots {
    const uint32_t *listed;
    size_t listed_count;
    word *run, *run_end;
};

struct vlhgc_visitor {
    void (*visit)(vlhgc_visitor *visitor, word *slot);
    void *data;
    word *holder;          /* the object whose slots are being shown, or NULL */
    const char *root_name; /* or else the root */
};

static inline size_t header_bytes(word header) {
    return vlhgc_header_bytes_(header);
}

/* A worker that is late to claim an object may be trying to swap its header at any moment. */
static inline word header_of(const word *object) {
    return load_word(&object[-1]);
}

static inline size_t object_bytes(const word *object) {
    return header_bytes(header_of(object));
}

static inline unsigned type_id(const word *object) {
    return vlhgc_header_type_(header_of(object));
}

static inline const struct type *type_of(const vlhgc_heap *heap, const word *object) {
    return &heap->types[type_id(object)];
}

static inline bool is_irregular(const struct type *types, word header) {
    return header & VLHGC_TYPED_ && types[vlhgc_header_type_(header)].irregular;
}

static inline bool has_slots(const struct type *types, word header) {
    if (!(header & VLHGC_TYPED_))
        return (uint32_t)header != 0;
    const struct type *type = &types[vlhgc_header_type_(header)];
    return type->run_end || type->listed_count || type->irregular;
}

/* Weak slots count here; those that only a trace callback knows do not. */
static inline struct slots slots_of(const struct type *types, word *object, word header) {
    if (!(header & VLHGC_TYPED_))
        return (struct slots){NULL, 0, object, object + ((uint32_t)header >> 2)};
    const struct type *type = &types[vlhgc_header_type_(header)];
    size_t run_end = min_of(type->run_end, header_bytes(header) / WORD_BYTES - 1);
    return (struct slots){type->listed, type->listed_count, object + type->run_start,
                          object + run_end};
}

/* Whether an object is a soft reference that was read lately, and so counts as a strong one. */
static inline bool holds_softly(const vlhgc_heap *heap, const word *object) {
    return type_id(object) == VLHGC_SOFT_TYPE_ID &&
           load_word(&object[SOFT_AGE]) < heap->soft_age_limit;
}

/* The object that a parameter named `object` stands for. */
static inline word *plain_address(const void *object) {
    return (word *)((uintptr_t)object & (((uintptr_t)1 << 48) - WORD_BYTES));
}

/* A reference to an object, as this heap's slots encode it. */
static inline word encoded(const struct geometry *g, const word *object) {
    return g->value_start + offset_of(g, object) + lowest_bit(g->reference_tags);
}

/* An object's place in the bitmaps, and back. */
static inline size_t bit_of(const struct geometry *g, const word *object) {
    return offset_of(g, object) / WORD_BYTES - 1;
}

static inline word *object_at_bit(const struct geometry *g, size_t bit) {
    return (word *)g->start + bit + 1;
}

static inline size_t first_bit_of(const vlhgc_heap *heap, size_t region) {
    return region * heap->region_bytes / WORD_BYTES;
}

/* The first object of a region whose `live` bit is `from` or later; or NULL. */
static inline word *next_object(const vlhgc_heap *heap, size_t region, size_t from) {
    size_t end = first_bit_of(heap, region + 1);
    size_t bit = bits_find(heap->live, from, end, true);
    return bit < end ? object_at_bit(&heap->geometry, bit) : NULL;
}

#define EACH_OBJECT(heap, region, object)                                              \
    for (word *object = next_object(heap, region, first_bit_of(heap, region)); object; \
         object = next_object(                                                         \
             heap, region, bit_of(&(heap)->geometry, object) + object_bytes(object) / WORD_BYTES))

/* Registers the built-in types. False without memory. */
bool vlhgc_types_init(vlhgc_heap *heap);
void vlhgc_types_destroy(vlhgc_heap *heap);

/* Writes every type to the log. */
void vlhgc_types_report(const vlhgc_heap *heap);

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
enum type_error vlhgc_types_add(vlhgc_heap *heap, const char *name, size_t fixed_bytes, size_t tail,
                                const size_t *offsets, size_t count, vlhgc_trace_fn *trace);

/* Shows every slot of an object, weak ones too. */
void vlhgc_object_visit(const vlhgc_heap *heap, word *object, vlhgc_visitor *visitor);

/* The object with a `live` bit whose header or fields include a heap offset; or NULL. */
word *vlhgc_object_covering(vlhgc_heap *heap, size_t offset);

/* Gives the objects of an eden region their `live` bits, so that it can be searched like an old
 * one until the bits are cleared. A broken header on the way is a fault. */
void vlhgc_eden_index(vlhgc_heap *heap, size_t region);

/* The same for all of eden, and its undoing. */
void vlhgc_eden_index_all(vlhgc_heap *heap);
void vlhgc_eden_unindex_all(vlhgc_heap *heap);

/* Clears a region's part of a bitmap. */
void vlhgc_bitmap_clear(const vlhgc_heap *heap, uint64_t *bitmap, size_t region);

#endif
