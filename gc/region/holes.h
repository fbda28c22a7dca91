/* Holes: the gaps between an old region's objects that can be filled again.
 *
 *     | object | hole ---------+ | object | dark | object | hole -> NULL      |
 *                              +---------------------------^
 *
 * Each hole holds its own size and the link to the next, so the list costs no memory. A sweep
 * finds them (sweep.h), and survivors fill them. */
#ifndef VLHGC_REGION_HOLES_H
#define VLHGC_REGION_HOLES_H

#include "gc/region/region.h"

struct hole {
    struct hole *next;
    size_t bytes;
};

/* A smaller gap is dark matter: it would fit few objects, and cost a step to reach. */
enum { MIN_HOLE_BYTES = 32 };

/* Whether a region may have a hole of this size. It is swept first, if that is still to do. */
bool vlhgc_holes_may_fit(struct space *space, region_id r, size_t bytes);

/* Lends a region's holes to one worker, who alone may then write there. */
struct hole *vlhgc_holes_borrow(struct space *space, region_id r);

/* What the worker did with them. */
struct filling {
    struct hole *holes; /* that are left */
    size_t filled_bytes, wasted_bytes;
    size_t largest_bytes; /* no larger object is to look here until the next sweep */
};
void vlhgc_holes_return(struct space *space, region_id r, const struct filling *filling);

/* Cuts room for one object out of the first hole that is large enough; or NULL. The holes before
 * that one become dark matter. */
char *vlhgc_holes_cut(struct space *space, region_id r, size_t bytes);

#endif
