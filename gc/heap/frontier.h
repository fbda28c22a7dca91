/* The frontier: the end of the memory that the heap has ever used.
 *
 * The first touch of a page costs more than filling it with objects does. While the heap grows, a
 * helper thread therefore has the system provide the pages just beyond the frontier. The caller
 * holds the heap's lock. */
#ifndef VLHGC_HEAP_FRONTIER_H
#define VLHGC_HEAP_FRONTIER_H

#include "gc/heap/heap.h"

/* Asks for so many bytes beyond the frontier, but none past the offset `end`. */
void vlhgc_frontier_prepare(vlhgc_heap *heap, uint64_t bytes, uint64_t end);

/* The mark stack and the card lists' pool are prepared up to the heap's size over this. */
enum { PREPARED_DIVISOR = 256 };

/* In a large heap, has the system provide a region's part of both bitmaps, and its share of the
 * mark stack and the pool. Or else a pause would wait for each page, and twice for a bitmap's: it
 * is read first, and the write that follows interrupts every other worker. */
void vlhgc_frontier_prepare_tables(vlhgc_heap *heap, size_t region);

/* The same for a few regions in turn: those that were taken while the heap was small, or have lost
 * their pages to a global collection. */
void vlhgc_frontier_prepare_more_tables(vlhgc_heap *heap);

/* Stops the helper, and gives back what it has prepared. */
void vlhgc_frontier_retreat(vlhgc_heap *heap);

#endif
