/* Holes: the gaps between a region's objects that can be filled.
 *
 *     | object | hole ---------+ | object | dark | object | hole -> NULL      |
 *                              +---------------------------^
 *
 * Each hole holds its own size and the link to the next, so the list costs no memory. A sweep
 * finds them (sweep.h), and survivors or the program fill them. A fresh region is all one hole.
 *
 * The invariant: a gap in which there has been a hole since the last sweep can be read from its
 * start to its end. What lies there is a new object, a hole, or a piece that was given up and has a
 * hole's first word. That is how new objects are found (objects.h, alloc/loans.h). */
#ifndef VLHGC_REGION_HOLES_H
#define VLHGC_REGION_HOLES_H

#include "gc/region/region.h"

struct __attribute__((may_alias)) hole {
    uint32_t tag; /* where an object has the low half of its header */
    uint32_t bytes;
    struct hole *next;
    /* A hole some way down the list, as the sweep left it. It is only ever prefetched. */
    uint32_t later_distance, later_bytes;
};

/* It is odd, which no header is between pauses, and unlikely to be written by mistake. */
#define HOLE_TAG ((uint32_t)0x9A9E4011)

enum {
    /* A smaller gap is dark matter: it would fit few objects, and cost a step to reach. */
    MIN_HOLE_BYTES = 32,
    /* An object of more is wide. Passing over smaller holes than this wastes little. */
    WIDE_BYTES = 256
};

static inline struct hole *make_hole(char *start, size_t bytes, struct hole *next) {
    struct hole *hole = (struct hole *)start;
    *hole = (struct hole){.tag = HOLE_TAG, .bytes = (uint32_t)bytes, .next = next};
    return hole;
}

/* A short hole is filled in less time than the next takes to arrive from memory. So each names one
 * that is this many further on, and up to so many bytes of that are fetched meanwhile. */
enum { HOLES_AHEAD = 4, PREFETCHED_HOLE_BYTES = 512 };

ALWAYS_INLINE void prefetch_later_hole(const struct hole *hole, size_t most_bytes) {
    const char *later = (const char *)hole + hole->later_distance;
    size_t bytes = min_of(hole->later_bytes, most_bytes);
    for (size_t done = 0; done < bytes + CACHE_LINE_BYTES; done += CACHE_LINE_BYTES)
        __builtin_prefetch(later + done, 1);
}

/* Gives up what is left of a hole. */
static inline void abandon(char *start, size_t bytes) {
    if (!bytes)
        return;
    ((struct hole *)start)->tag = HOLE_TAG;
    ((struct hole *)start)->bytes = (uint32_t)bytes;
}

/* Whether a region may have a hole of this size, and the limit has room for its returned pages. It
 * is swept first, if that is still to do. */
bool vlhgc_holes_may_fit(struct space *space, region_id r, size_t bytes);

/* ---- For survivors ---- */

/* Lends a region's holes to one worker, who alone may then write there. */
struct hole *vlhgc_holes_borrow(struct space *space, region_id r);

/* What the worker did with them. */
struct filling {
    struct hole *holes; /* that are left */
    size_t filled_bytes, wasted_bytes;
    size_t largest_bytes; /* no larger object is to look here until the next sweep */
};
void vlhgc_holes_return(struct space *space, region_id r, const struct filling *filling);

/* ---- For the program's threads, which share a region ---- */

/* Whether a region that is swept does have a hole of this size. */
bool vlhgc_holes_fit(struct space *space, region_id r, size_t bytes);

/* Cuts a chain of about `wanted` bytes off the list, whose first hole has `least`; or NULL. The
 * holes before that one are given up, unless that is wide. In a lent region, each hole of the chain
 * gets a bit in `scratch`. */
struct hole *vlhgc_holes_take(struct space *space, region_id r, size_t least, size_t wanted);

/* Takes back a range that such a chain had. */
void vlhgc_holes_put_back(struct space *space, region_id r, char *start, size_t bytes);

#endif
