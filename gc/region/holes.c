#include "gc/region/holes.h"

#include <string.h>

#include "gc/region/pages.h"
#include "gc/region/sweep.h"

bool vlhgc_holes_may_fit(struct space *space, region_id r, size_t bytes) {
    const struct region *region = &space->regions[r];
    vlhgc_sweep_if_due(space, r);
    return region->hole_bytes >= bytes && region->largest_hole_bytes >= bytes &&
           region->returned_bytes <= free_bytes(space);
}

/* ---- For survivors ---- */

struct hole *vlhgc_holes_borrow(struct space *space, region_id r) {
    struct region *region = &space->regions[r];
    struct hole *holes = region->holes;
    ASSERT(holes && (region->state == REGION_OLD || region->state == REGION_SURVIVOR));
    vlhgc_pages_reclaim(space, r);
    region->holes = NULL;
    region->hole_bytes = 0;
    vlhgc_region_derive(space, r);
    return holes;
}

void vlhgc_holes_return(struct space *space, region_id r, const struct filling *filling) {
    struct region *region = &space->regions[r];
    size_t used = region->used_bytes + filling->filled_bytes;
    size_t dark = region->dark_bytes + filling->wasted_bytes;
    region->holes = filling->holes;
    region->hole_bytes = space->region_bytes - used - dark;
    region->largest_hole_bytes = min_of(region->largest_hole_bytes, filling->largest_bytes);
    ASSERT(!region->holes == !region->hole_bytes);
    vlhgc_region_set_bytes(space, r, used, dark);
}

/* ---- For the program's threads ---- */

/* A search that fails has seen the largest hole, and so spares the next one. */
bool vlhgc_holes_fit(struct space *space, region_id r, size_t bytes) {
    struct region *region = &space->regions[r];
    size_t largest = 0;
    if (region->largest_hole_bytes < bytes)
        return false;
    for (const struct hole *hole = region->holes; hole && largest < bytes; hole = hole->next)
        largest = max_of(largest, hole->bytes);
    if (largest < bytes)
        region->largest_hole_bytes = largest;
    return largest >= bytes;
}

static void count_as_taken(struct space *space, struct region *region, const struct hole *hole) {
    region->hole_bytes -= hole->bytes;
    if (region->state == REGION_OLD)
        bit_set(space->scratch, offset_of(&space->geometry, hole) / WORD_BYTES);
}

struct hole *vlhgc_holes_take(struct space *space, region_id r, size_t least, size_t wanted) {
    struct region *region = &space->regions[r];
    if (!vlhgc_holes_fit(space, r, least))
        return NULL;
    struct hole **link = &region->holes;
    ASSERT(least && *link);
    while ((*link)->bytes < least && least <= WIDE_BYTES) {
        region->hole_bytes -= (*link)->bytes;
        *link = (*link)->next;
    }
    while ((*link)->bytes < least)
        link = &(*link)->next;

    struct hole *first = *link, *last = first;
    for (wanted = max_of(wanted, least); last->bytes < wanted && last->next; last = last->next) {
        prefetch_later_hole(last, 0);
        wanted -= last->bytes;
        count_as_taken(space, region, last);
    }
    wanted = max_of(wanted, MIN_HOLE_BYTES);
    *link = last->next;
    if (last->bytes >= wanted + MIN_HOLE_BYTES) {
        *link = make_hole((char *)last + wanted, last->bytes - wanted, last->next);
        last->bytes = (uint32_t)wanted;
    }
    count_as_taken(space, region, last);
    last->next = NULL;
    return first;
}

/* If nobody has cut the list since, the hole is made whole again. So a thread that is alone leaves
 * no gaps. */
void vlhgc_holes_put_back(struct space *space, region_id r, char *start, size_t bytes) {
    struct region *region = &space->regions[r];
    struct hole *adjacent = region->holes;
    if (start + bytes == (char *)adjacent) {
        region->holes = adjacent->next;
        region->hole_bytes -= adjacent->bytes;
        bytes += adjacent->bytes;
        memset(adjacent, 0, sizeof *adjacent); /* the region may be blank */
    }
    if (bytes < MIN_HOLE_BYTES) {
        abandon(start, bytes);
        return;
    }
    region->holes = make_hole(start, bytes, region->holes);
    region->hole_bytes += bytes;
    region->largest_hole_bytes = max_of(region->largest_hole_bytes, bytes);
}
