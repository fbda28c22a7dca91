/* Eden: the regions that mutators allocate in. Each has one to itself, and fills it from the
 * bottom. The caller holds the heap's lock. */
#ifndef VLHGC_HEAP_EDEN_H
#define VLHGC_HEAP_EDEN_H

#include "gc/heap/roots.h"

/* Brings the statistics of a mutator's region up to date with what it has allocated. */
void vlhgc_eden_account(struct mutator *mutator);

/* The same, and takes the region away. If much of it is left, another mutator may go on with it. */
void vlhgc_eden_leave(struct mutator *mutator);

/* Gives a mutator without a region one with room for so many bytes: one that was left half used,
 * or with `may_grow` a free one. */
bool vlhgc_eden_enter(struct mutator *mutator, size_t bytes, bool may_grow);

/* Takes regions for a large object, which is neither zeroed nor given a header; or NULL. */
char *vlhgc_eden_take_large(struct mutator *mutator, size_t bytes);

/* Before a collection: no mutator has a region any more. */
void vlhgc_eden_close(vlhgc_heap *heap);

static inline bool is_large(const vlhgc_heap *heap, size_t bytes) {
    return bytes > heap->region_bytes / 2;
}

#endif
