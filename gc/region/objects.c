#include "gc/region/objects.h"

#include <string.h>

/* Most searches end within so many words of the bitmap. */
enum { NEARBY_WORDS = 2 };

static word *if_covering(const struct space *space, size_t start_bit, size_t bit) {
    word *object = object_at_bit(&space->geometry, start_bit);
    return bit - start_bit < object_bytes(object) / WORD_BYTES ? object : NULL;
}

/* Searches the bitmap backwards. Inside a big array that is a long way, and is often repeated, so
 * each region remembers where the last long search ended. */
word *vlhgc_object_covering(struct space *space, size_t offset) {
    region_id r = offset >> space->geometry.region_shift;
    struct region *region = &space->regions[r];
    size_t bit = offset / WORD_BYTES;
    if (region->large || region->state == REGION_LEAF) {
        size_t first = first_bit_of(space, region->large ? r : region->spine);
        return bit_test(space->live, first) ? if_covering(space, first, bit) : NULL;
    }
    size_t floor = first_bit_of(space, r);
    size_t nearby = max_of(floor, excess(bit / 64, NEARBY_WORDS) * 64);
    size_t found = bits_find_last(space->live, nearby, bit);
    if (found != NO_BIT)
        return if_covering(space, found, bit);
    size_t hint = floor + load_word(&region->last_found);
    if (hint < nearby && bits_find(space->live, hint, hint + 1, true) == hint &&
        if_covering(space, hint, bit))
        return object_at_bit(&space->geometry, hint);
    found = bits_find_last(space->live, floor, bit);
    if (found == NO_BIT)
        return NULL;
    store_word(&region->last_found, found - floor);
    return if_covering(space, found, bit);
}

void vlhgc_objects_index(struct space *space, region_id r) {
    const char *previous = "nothing";
    for (char *at = region_start(space, r), *top = region_top(space, r); at < top;) {
        word *object = (word *)at + 1;
        size_t bytes = object_bytes(object);
        const char *name = type_of(space->types, object)->name;
        if (bytes < MIN_OBJECT_BYTES || bytes > (size_t)(top - at) || !name)
            vlhgc_fault("the header of the object at %p is overwritten. It follows '%s', which was "
                        "probably written past its end.",
                        (void *)object, previous);
        bit_set(space->live, bit_of(&space->geometry, object));
        previous = name;
        at += bytes;
    }
}

void vlhgc_eden_index(struct space *space) {
    EACH_INDEXED (space, INDEX_EDEN, r)
        vlhgc_objects_index(space, r);
}

void vlhgc_eden_unindex(struct space *space) {
    EACH_INDEXED (space, INDEX_EDEN, r)
        if (bit_test(space->live, first_bit_of(space, r)))
            vlhgc_bitmap_clear(space, space->live, r);
}

void vlhgc_bitmap_clear(const struct space *space, uint64_t *bitmap, region_id r) {
    memset(bitmap + first_bit_of(space, r) / 64, 0, space->region_bytes / BITMAP_DIVISOR);
}
