/* Reading ahead of the copy-forward, which would otherwise wait for memory at every other object.
 *
 * Objects that survive together were mostly allocated together. So the trace stays within a small
 * clump of memory for a while, and then jumps to another:
 *
 *     eden  | garbage | leaf leaf node leaf leaf node root | garbage ...
 *                       <------------ reach ------------ ^ entry
 *
 * A program that makes the children first has each clump below its entry, and one that makes the
 * parent first has it above. Each worker learns which, and how far, from the clumps that it has
 * just left, and at a jump fetches the whole of the next at once. Where every object is a jump, as
 * in a random graph, the reach is nothing and so is the cost. */
#ifndef VLHGC_COPY_READAHEAD_H
#define VLHGC_COPY_READAHEAD_H

#include "gc/object/object.h"

struct readahead {
    uintptr_t entry, last; /* the first and the latest object of this clump */
    size_t bytes;          /* of those after the first */
    ptrdiff_t reach;       /* negative if it is downwards */
};

enum {
    JUMP_BYTES = 2048,
    /* Garbage lies between the survivors, and to fetch too little is worse than too much. */
    REACH_PER_BYTE = 3,
    MOST_REACH = 4096,
    CLUMPS_AVERAGED = 8
};

ALWAYS_INLINE void enter_clump(struct readahead *ahead, const char *entry) {
    ptrdiff_t reach = (ptrdiff_t)min_of(REACH_PER_BYTE * ahead->bytes, MOST_REACH);
    reach = ahead->last < ahead->entry ? -reach : reach;
    ahead->reach += (reach - ahead->reach) / CLUMPS_AVERAGED;
    ahead->entry = (uintptr_t)entry;
    ahead->bytes = 0;
    for (ptrdiff_t to = -CACHE_LINE_BYTES; to >= ahead->reach; to -= CACHE_LINE_BYTES)
        __builtin_prefetch(entry + to, 1);
    for (ptrdiff_t to = CACHE_LINE_BYTES; to <= ahead->reach; to += CACHE_LINE_BYTES)
        __builtin_prefetch(entry + to, 1);
}

/* The trace has come to an object of so many bytes. */
ALWAYS_INLINE void read_ahead(struct readahead *ahead, const word *object, size_t bytes) {
    if ((uintptr_t)object - ahead->last + JUMP_BYTES > 2 * JUMP_BYTES)
        enter_clump(ahead, (const char *)object);
    else
        ahead->bytes += bytes;
    ahead->last = (uintptr_t)object;
}

#endif
