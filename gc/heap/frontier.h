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

/* Has the system provide the `marked` bitmap for a few more regions. Or else the first pause of a
 * mark, which shades objects all over the heap, would wait for every page of it. */
void vlhgc_frontier_prepare_marks(vlhgc_heap *heap);

/* Stops the helper, and gives back what it has prepared. */
void vlhgc_frontier_retreat(vlhgc_heap *heap);

#endif
