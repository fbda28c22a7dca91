/* Allocation in the holes of old regions. A pin keeps a region from being emptied, and without this
 * every new pin would cost another. There are two ways to open such a region to the program.
 *
 * To reopen it is to make it eden again, old objects and all. The next collection takes it like the
 * rest of eden, and finds the references to the old ones through its card list. So new objects that
 * die there cost nothing, but the old ones are traced each time. That suits a sparse region.
 *
 * To lend it is to leave it old (loans.h). That needs no card list, and the old objects cost
 * nothing, but every new one is kept. Here it is the way of a heap that has no other room.
 *
 * The caller holds the heap's lock, and has suspended the mark's helper. */
#ifndef VLHGC_ALLOC_HOLES_H
#define VLHGC_ALLOC_HOLES_H

#include "gc/alloc/eden.h"

/* Whether any region is still to be tried in this way. The helper may be running. */
bool vlhgc_reuse_may_succeed(const struct eden *eden, unsigned context, enum reuse reuse);

/* Opens the next region that suits this way, and has room for an object. */
bool vlhgc_reuse(struct eden *eden, unsigned context, enum reuse reuse, size_t bytes);

/* The resident holes that reopening could give to eden. */
uint64_t vlhgc_reopenable_bytes(const struct eden *eden);

/* After a global collection in a full heap: lets every region be lent, if there are many holes. */
void vlhgc_reuse_allow_lending(struct eden *eden);

#endif
