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

/* Adds a region, with its leaves, to the statistics of a group. */
void vlhgc_reclaim_count(const vlhgc_heap *heap, vlhgc_reclaim_stats *reclaim, size_t region);

/* Adds what a region that is being swept holds, where it has `used_bytes` and `dark_bytes`. */
void vlhgc_reclaim_count_swept(const vlhgc_heap *heap, vlhgc_reclaim_stats *reclaim, size_t leaves,
                               uint64_t used_bytes, uint64_t dark_bytes);

#endif
