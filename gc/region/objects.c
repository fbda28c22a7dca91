#include "gc/region/objects.h"

#include <string.h>

#include "gc/region/holes.h"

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
        size_t first =
            bit_of(&space->geometry, large_object(space, region->large ? r : region->spine));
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

void vlhgc_fault_in_header(const struct type *types, const word *object, const word *previous) {
    vlhgc_fault("the header of the object at %p is overwritten. It follows '%s', which was "
                "probably written past its end.",
                (const void *)object, previous ? type_of(types, previous)->name : "nothing");
}

/* Steps over holes and pieces that were given up. Returns the bytes of the objects. */
static size_t index_gap(struct space *space, char *at, const char *end) {
    const word *previous = NULL;
    size_t indexed_bytes = 0;
    while (at < end) {
        if (((struct hole *)at)->tag == HOLE_TAG) {
            at += ((struct hole *)at)->bytes;
            continue;
        }
        word *object = (word *)at + 1;
        size_t bytes = object_bytes(object);
        if (bytes < MIN_OBJECT_BYTES || bytes > (size_t)(end - at) ||
            !type_of(space->types, object)->name)
            vlhgc_fault_in_header(space->types, object, previous);
        bit_set(space->live, bit_of(&space->geometry, object));
        previous = object;
        indexed_bytes += bytes;
        at += bytes;
    }
    return indexed_bytes;
}

size_t vlhgc_objects_index_packed(struct space *space, region_id r) {
    return index_gap(space, region_start(space, r), region_top(space, r));
}

/* New objects can lie only in the gaps that were large enough for a hole (holes.h). */
static void index_gaps(struct space *space, region_id r) {
    char *at = region_start(space, r), *end = region_start(space, r + 1);
    while (at < end) {
        word *next = next_object(space, r, offset_of(&space->geometry, at) / WORD_BYTES);
        char *gap_end = next ? (char *)(next - 1) : end;
        if (gap_end - at >= MIN_HOLE_BYTES)
            index_gap(space, at, gap_end);
        at = next ? gap_end + max_of(object_bytes(next), WORD_BYTES) : end;
    }
}

void vlhgc_objects_index(struct space *space, region_id r) {
    struct region *region = &space->regions[r];
    if (region->indexed)
        return;
    if (region->large)
        vlhgc_objects_index_packed(space, r);
    else
        index_gaps(space, r);
    region->has_bits = region->indexed = true;
}

void vlhgc_eden_index(struct space *space) {
    EACH_INDEXED (space, INDEX_EDEN, r)
        vlhgc_objects_index(space, r);
}

void vlhgc_objects_set_aside(struct space *space, region_id r) {
    size_t first = first_bit_of(space, r) / 64;
    memcpy(space->marked + first, space->live + first, space->region_bytes / BITMAP_DIVISOR);
}

word *vlhgc_object_in_collection(struct space *space, size_t offset) {
    region_id r = offset >> space->geometry.region_shift;
    const struct region *region = &space->regions[r];
    if (!(flags_of(&space->geometry, r) & IN_SET))
        return vlhgc_object_covering(space, offset);
    if (region->large || region->state == REGION_LEAF)
        return large_object(space, region->large ? r : region->spine);
    size_t found = bits_find_last(space->marked, first_bit_of(space, r), offset / WORD_BYTES);
    return found == NO_BIT ? NULL : object_at_bit(&space->geometry, found);
}

/* A piece that is zero already may lie in a page that is not resident, and is to stay so. */
void vlhgc_bitmap_clear(const struct space *space, uint64_t *bitmap, region_id r) {
    enum { PIECE_BITS = 8 * 4096 };
    size_t end = first_bit_of(space, r + 1);
    for (size_t from = first_bit_of(space, r); from < end; from += PIECE_BITS) {
        size_t piece_end = min_of(from + PIECE_BITS, end);
        if (bits_find(bitmap, from, piece_end, true) < piece_end)
            memset(bitmap + from / 64, 0, (piece_end - from) / 8);
    }
}
