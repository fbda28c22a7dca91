#include "gc/region/holes.h"

#include "gc/region/sweep.h"

bool vlhgc_holes_may_fit(struct space *space, region_id r, size_t bytes) {
    const struct region *region = &space->regions[r];
    vlhgc_sweep_if_due(space, r);
    return region->hole_bytes >= bytes && region->largest_hole_bytes >= bytes;
}

struct hole *vlhgc_holes_borrow(struct space *space, region_id r) {
    struct region *region = &space->regions[r];
    struct hole *holes = region->holes;
    ASSERT(holes && (region->state == REGION_OLD || region->state == REGION_SURVIVOR));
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

char *vlhgc_holes_cut(struct space *space, region_id r, size_t bytes) {
    if (!vlhgc_holes_may_fit(space, r, bytes))
        return NULL;
    struct filling filling = {.holes = vlhgc_holes_borrow(space, r), .largest_bytes = SIZE_MAX};
    char *start = NULL;
    while (!start && filling.holes) {
        struct hole *hole = filling.holes;
        if (hole->bytes >= bytes) {
            hole->bytes -= bytes;
            start = (char *)hole + hole->bytes;
            filling.filled_bytes = bytes;
        }
        if (!start || hole->bytes < MIN_HOLE_BYTES) {
            filling.holes = hole->next;
            filling.wasted_bytes += hole->bytes;
        }
    }
    space->allocated_bytes += filling.filled_bytes;
    vlhgc_holes_return(space, r, &filling);
    return start;
}
