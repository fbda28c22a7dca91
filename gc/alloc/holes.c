/* Allocation in the holes of old regions, for when pinned objects are scattered over all the
 * regions and none is left for eden. It is slow: each object takes the heap's lock.
 *
 * Such an object is old from the start. Its cards are dirtied, which covers the plain assignments
 * that initialise it. No mark may be running, nor its sweep. */
#include "gc/region/holes.h"

#include <string.h>

#include "gc/alloc/eden.h"
#include "gc/region/sweep.h"
#include "gc/remset/cards.h"

/* With less than this part of the heap in holes, global collections would follow each other. */
enum { LEAST_HOLES_DIVISOR = 8 };

void vlhgc_eden_open_holes(struct eden *eden) {
    const struct space *space = eden->space;
    uint64_t bytes = 0;
    EACH_REGION (space, r)
        bytes += region_at(space, r)->hole_bytes;
    bool many = bytes >= space->options->heap_limit / LEAST_HOLES_DIVISOR;
    for (size_t context = 0; context < MAX_CONTEXTS; context++)
        eden->holes_below[context] = many ? space->region_count : 0;
}

static void make_object(struct eden *eden, char *start, size_t bytes) {
    const struct geometry *g = &eden->space->geometry;
    memset(start, 0, bytes);
    bit_set(eden->space->live, offset_of(g, start) / WORD_BYTES);
    for (size_t card = card_of(g, start); card <= card_of(g, start + bytes - 1); card++)
        card_dirty(eden->remset, (card_id)card);
}

char *vlhgc_eden_allocate_in_hole(struct allocator *allocator, size_t bytes) {
    struct eden *eden = allocator->eden;
    struct space *space = eden->space;
    if (free_regions(space) || space->eden_regions || space->marking || sweep_is_running(space))
        return NULL;
    for (region_id *end = &eden->holes_below[allocator->context]; *end; --*end) {
        region_id r = *end - 1;
        if (context_of(space->options, region_at(space, r)->group) != allocator->context)
            continue;
        char *start = vlhgc_holes_cut(space, r, bytes);
        if (start) {
            vlhgc_region_admit(space, r, group_for(space->options, allocator->context, 1));
            make_object(eden, start, bytes);
            return start;
        }
    }
    return NULL;
}
