/* Sweeping: sorts the gaps between a region's live objects into holes and dark matter. It reads
 * the `live` bitmap, and never a dead object.
 *
 * A collection sweeps what stays of its set at once. The end of a global mark has too many regions
 * for that, and leaves them `unswept`. They are then swept one by one, between pauses if there is a
 * helper, or sooner if survivors need their holes. */
#ifndef VLHGC_REGION_SWEEP_H
#define VLHGC_REGION_SWEEP_H

#include "gc/region/region.h"

/* The region's `live` bits and used bytes must be up to date. */
void vlhgc_sweep(struct space *space, region_id r);

/* The same for a region that has no objects. */
void vlhgc_sweep_empty(struct space *space, region_id r);

/* ---- After a global mark ---- */

/* Makes the marked objects the live ones. The other bitmap is cleared as the sweep goes. */
void vlhgc_sweep_begin(struct space *space);

/* Sweeps the next region, and tells whether any is left. */
bool vlhgc_sweep_step(struct space *space);

/* Sweeps a region out of turn, if it is unswept. */
void vlhgc_sweep_if_due(struct space *space, region_id r);

/* When none is left. */
void vlhgc_sweep_end(struct space *space);

/* Gives up any mark or sweep: clears `marked`, and gives its memory back. */
void vlhgc_sweep_discard_marks(struct space *space);

/* A region of small objects with next to nothing free gets no holes: that is all dark matter. */
static inline bool is_worth_sweeping(const struct space *space, const struct region *region) {
    enum { DENSE_DIVISOR = 64 };
    return space->region_bytes - region->used_bytes > space->region_bytes / DENSE_DIVISOR;
}

static inline bool sweep_is_running(const struct space *space) {
    return space->sweep_end > 0;
}

#endif
