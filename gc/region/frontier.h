/* The frontier: the end of the memory that the heap has ever used.
 *
 * The first touch of a page costs more than filling it with objects does. While the heap grows, a
 * helper thread therefore has the system provide the pages just beyond the frontier. That changes
 * who waits for the system, and takes one worker from the collector meanwhile. The caller holds the
 * heap's lock. */
#ifndef VLHGC_REGION_FRONTIER_H
#define VLHGC_REGION_FRONTIER_H

#include "gc/region/region.h"

/* Also in the child of a fork, where the helper does not exist. */
void vlhgc_frontier_init(struct space *space);

/* The heap will soon need so many regions. Asks for them, but for nothing past the offset `end`.
 * Tells whether the helper has to be started for that. */
bool vlhgc_frontier_ask(struct space *space, size_t regions, uint64_t end);
void vlhgc_frontier_start(struct space *space);

/* While at work it takes the place of one of the workers. With more threads than processors, the
 * program or a pause would wait a whole time slice for one of them. */
size_t vlhgc_frontier_workers_left(struct space *space);

/* The divisor of a side table that is not parallel to the heap: the mark stack, and the pool of the
 * card lists. Few heaps need more of either. */
enum { PREPARED_DIVISOR = 256 };

/* In a large heap, has the system provide a region's part of both bitmaps, and its share of those
 * side tables. Or else a pause would wait for each page, and twice for a bitmap's: it is read
 * first, and the write that follows interrupts every other worker. */
void vlhgc_frontier_prepare_tables(struct space *space, region_id r);

/* The same for a few regions in turn: those that were taken while the heap was small, or have lost
 * their pages to a global collection. */
void vlhgc_frontier_prepare_more_tables(struct space *space);

/* Stops the helper, and gives back what it has prepared. */
void vlhgc_frontier_retreat(struct space *space);

/* After that: ends the helper's thread, until there is something to prepare again. */
void vlhgc_frontier_dismiss(struct space *space);

#endif
