/* Finding the objects of a region, by their bits in the `live` bitmap. */
#ifndef VLHGC_REGION_OBJECTS_H
#define VLHGC_REGION_OBJECTS_H

#include "gc/region/region.h"

enum { BITMAP_DIVISOR = 8 * WORD_BYTES /* bytes of heap for each byte of a bitmap */ };

static inline size_t first_bit_of(const struct space *space, region_id r) {
    return r * space->region_bytes / WORD_BYTES;
}

/* The first object of a region whose bit in a bitmap is `from` or later; or NULL. */
static inline word *next_object_in(const struct space *space, const uint64_t *bitmap, region_id r,
                                   size_t from) {
    size_t end = first_bit_of(space, r + 1);
    size_t bit = bits_find(bitmap, from, end, true);
    return bit < end ? object_at_bit(&space->geometry, bit) : NULL;
}

/* It reads no header, so the body may move the object. */
#define EACH_OBJECT_IN(space, bitmap, r, object)                                             \
    for (word * (object) = next_object_in(space, bitmap, r, first_bit_of(space, r)); object; \
         (object) = next_object_in(space, bitmap, r, bit_of(&(space)->geometry, object) + 1))

static inline word *next_object(const struct space *space, region_id r, size_t from) {
    return next_object_in(space, space->live, r, from);
}

static inline word *object_after(const struct space *space, region_id r, const word *object) {
    return next_object(space, r,
                       bit_of(&space->geometry, object) + object_bytes(object) / WORD_BYTES);
}

#define EACH_OBJECT(space, r, object)                                             \
    for (word * (object) = next_object(space, r, first_bit_of(space, r)); object; \
         (object) = object_after(space, r, object))

/* While a collection traces: where an object of its set is now; NULL if it has not been reached. */
static inline word *survivor_in_set(const struct space *space, word *object) {
    if (flags_at(&space->geometry, object) & IN_PLACE)
        return bit_test(space->live, bit_of(&space->geometry, object)) ? object : NULL;
    if (object[-1] & FORWARDED)
        return (word *)(object[-1] - FORWARDED);
    return object[-1] & KEPT ? object : NULL;
}

/* The object with a bit whose header or fields include a heap offset; or NULL. */
word *vlhgc_object_covering(struct space *space, size_t offset);

/* Gives bits to the objects of a region that has no gaps between them but those for alignment, by
 * going from header to header, and returns their bytes. A broken header on the way is a fault. */
size_t vlhgc_objects_index_packed(struct space *space, region_id r);

/* The same for the new objects of an eden region, so that it can be searched like an old one. No
 * thread may have a buffer there. */
void vlhgc_objects_index(struct space *space, region_id r);

/* Reports a broken header. `previous` is the object before it, or NULL. */
__attribute__((noreturn)) void vlhgc_fault_in_header(const struct type *types, const word *object,
                                                     const word *previous);

void vlhgc_eden_index(struct space *space);

/* A collection clears the `live` bits of its set, but an interior pointer needs them to find its
 * object. So they are set aside in `marked`, which the set has no use for while it is traced. */
void vlhgc_objects_set_aside(struct space *space, region_id r);

/* vlhgc_object_covering meanwhile. In the set it reads no header, and so takes the offset on trust.
 */
word *vlhgc_object_in_collection(struct space *space, size_t offset);

/* Clears a region's part of `live` or of `marked`. */
void vlhgc_bitmap_clear(const struct space *space, uint64_t *bitmap, region_id r);

#endif
