/* Sweeping: sorts the gaps between a region's live objects into free chunks and dark matter, and
 * keeps the reference's reclaim statistics. */
#ifndef VLHGC_TRACE_SWEEP_H
#define VLHGC_TRACE_SWEEP_H

#include "gc/heap/object.h"

enum { MIN_CHUNK_BYTES = 32 };

/* The region's `live` bits and `used_bytes` must be up to date. */
void vlhgc_sweep(vlhgc_heap *heap, size_t region);

/* The same for a region whose objects are known to lie together below `top`. */
void vlhgc_sweep_after(vlhgc_heap *heap, size_t region, char *top);

/* Sweeps a region that the global mark left `unswept`, and counts it for that mark's statistics. */
void vlhgc_sweep_marked(vlhgc_heap *heap, size_t region);

/* Fills in each group's `before_sweep` or `after_sweep`. The `collected` regions are reclaimable.
 */
void vlhgc_reclaim_measure(vlhgc_heap *heap, bool after);

#endif
