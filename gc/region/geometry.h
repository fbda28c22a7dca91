/* From a slot's word to an object, and from an address to its region.
 *
 * The heap is one range of address space, cut into regions of equal size. All that the collector
 * knows about it lies in side tables, indexed by the offset of a word, a card or a region. */
#ifndef VLHGC_REGION_GEOMETRY_H
#define VLHGC_REGION_GEOMETRY_H

#include "gc/object/object.h"
#include "lib/bits.h"

/* Regions are numbered from 0, in address order. */
typedef size_t region_id;
#define NO_REGION SIZE_MAX

/* The questions that the barrier and the tracers ask about a region, answered in one byte. They
 * are derived from its state (region.h), and never set by themselves. */
enum region_flag {
    WANTED = VLHGC_WANTED_, /* storing a reference to it into an OLD region dirties a card */
    OLD = 2,                /* it holds objects, and is neither eden nor being collected */
    TRACKED = 4,            /* its card list takes entries */
    IN_SET = 8,             /* it is being collected */
    IN_PLACE = 16,          /* and its objects are not copied out */
    SLIDING = 32,           /* but compacted */
    REBUILDING = 64,        /* the global mark adds to its card list */
    MIXED = 128             /* the program allocates between its old objects */
};

/* All that it takes to classify a slot's word. Hot loops work on a copy. */
struct geometry {
    char *start;
    size_t bytes;
    word value_mask, value_start; /* see offset_named */
    unsigned reference_tags;      /* a bit for each value of the low three bits that is a tag */
    unsigned region_shift;
    uint8_t *flags; /* by region */
};

/* The offset in the heap that a slot's word names, unless that is g->bytes or more. */
static inline size_t offset_named(const struct geometry *g, word value) {
    return (value & g->value_mask) - g->value_start;
}

static inline bool has_reference_tag(const struct geometry *g, word value) {
    return g->reference_tags >> (value & 7) & 1;
}

/* The object that a slot's word refers to, or NULL. */
static inline word *referent(const struct geometry *g, word value) {
    size_t offset = offset_named(g, value);
    return offset < g->bytes && has_reference_tag(g, value) ? (word *)(g->start + offset) : NULL;
}

/* The same for a slot that holds a plain address. */
static inline word *pointee(const struct geometry *g, word address) {
    return address - (word)g->start < g->bytes ? (word *)address : NULL;
}

static inline size_t offset_of(const struct geometry *g, const void *address) {
    return (uintptr_t)address - (uintptr_t)g->start;
}

/* A reference to an object, as this heap's slots encode it. */
static inline word encoded(const struct geometry *g, const word *object) {
    return g->value_start + offset_of(g, object) + lowest_bit(g->reference_tags);
}

static inline region_id region_of(const struct geometry *g, const void *address) {
    return offset_of(g, address) >> g->region_shift;
}

static inline unsigned flags_of(const struct geometry *g, region_id r) {
    return load_byte(&g->flags[r]);
}

static inline unsigned flags_at(const struct geometry *g, const void *address) {
    return flags_of(g, region_of(g, address));
}

/* The bitmaps have a bit for each word of the heap. An object's bit is that of its header. */
static inline size_t bit_of(const struct geometry *g, const word *object) {
    return offset_of(g, object) / WORD_BYTES - 1;
}

static inline word *object_at_bit(const struct geometry *g, size_t bit) {
    return (word *)g->start + bit + 1;
}

#endif
