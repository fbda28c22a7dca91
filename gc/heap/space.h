/* Address space, and the life of a region: unused, in use, spare (free, with its memory), and
 * unused again. A free region's cards are clean, and it has no list, note or `live` bit. */
#ifndef VLHGC_HEAP_SPACE_H
#define VLHGC_HEAP_SPACE_H

#include "gc/heap/heap.h"

/* Settles the limit and the region size, and maps the heap with its side tables. */
bool vlhgc_space_reserve(vlhgc_heap *heap, vlhgc_error *error);
void vlhgc_space_unreserve(vlhgc_heap *heap);

/* Takes a region for small objects, or a run of `count` for a large one. NO_REGION at the limit.
 * Eden's flags are set; for any other region that is left to the caller. */
size_t vlhgc_space_take_small(vlhgc_heap *heap, unsigned group, bool eden);
size_t vlhgc_space_take_large(vlhgc_heap *heap, unsigned group, size_t count);

/* Frees a region with its leaves. */
void vlhgc_space_release(vlhgc_heap *heap, size_t region);

/* Gives the memory of spare regions back, until at most `committed` regions have any. */
void vlhgc_space_trim(vlhgc_heap *heap, size_t committed);

/* Sets the flags of a region and its leaves. */
void vlhgc_space_set_flags(vlhgc_heap *heap, size_t region, unsigned flags);

/* Gives a region the flags that it has between collections. */
void vlhgc_space_settle_flags(vlhgc_heap *heap, size_t region);

static inline size_t free_regions(const vlhgc_heap *heap) {
    return heap->region_limit - heap->regions_in_use;
}

static inline size_t span_bytes(const vlhgc_heap *heap, size_t region) {
    return (1 + (size_t)heap->stats[region].leaves) * heap->region_bytes;
}

static inline void forget_chunks(struct region *region) {
    region->chunks = NULL;
    region->chunk_bytes = region->largest_chunk_bytes = 0;
}

#endif
