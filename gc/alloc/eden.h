/* Allocation. New objects go to eden: regions that each thread has to itself, and fills from the
 * bottom by bumping a pointer.
 *
 *     | objects ...      | zeroed piece |   not yet zeroed   |
 *     ^ region           ^ top_         ^ limit_             ^ end
 *
 * The inline path (<vlhgc/inline.h>) bumps `top_` up to `limit_`. Then the thread zeroes the next
 * small piece, just before it uses it and without a lock. Only for the next region does it take the
 * heap's lock, and that is when a collection may run (cycle/schedule.h).
 *
 * An object of more than half a region is large. It gets regions of its own, and never moves. */
#ifndef VLHGC_ALLOC_EDEN_H
#define VLHGC_ALLOC_EDEN_H

#include "gc/remset/remset.h"

struct eden {
    struct space *space;
    struct remset *remset;
    region_id half_used[MAX_CONTEXTS];   /* a region that a thread has left, or NO_REGION */
    region_id holes_below[MAX_CONTEXTS]; /* holes.c: the regions that are yet to be tried */
};

/* One thread's place in eden. */
struct allocator {
    struct eden *eden;
    vlhgc_mutator *fast; /* has its `top_` and `limit_` */
    region_id region;    /* or NO_REGION */
    char *end;
    unsigned context;
};

static inline bool is_large(const struct space *space, size_t bytes) {
    return bytes > space->region_bytes / 2;
}

static inline bool fits_in_region(const struct allocator *allocator, size_t bytes) {
    return !is_large(allocator->eden->space, bytes) &&
           bytes <= (size_t)(allocator->end - allocator->fast->top_);
}

/* Sends the thread's next allocation down the slow path. */
static inline void allocator_interrupt(struct allocator *allocator) {
    allocator->fast->limit_ = allocator->fast->top_;
}

/* Takes and zeroes the room that fits_in_region or vlhgc_eden_find_room has found at `start`. It
 * needs no lock. */
void vlhgc_eden_claim(struct allocator *allocator, char *start, size_t bytes);

/* ---- With the heap's lock ---- */

void vlhgc_eden_init(struct eden *eden, struct space *space, struct remset *remset);
void vlhgc_eden_join(struct allocator *allocator, struct eden *eden, vlhgc_mutator *fast);
void vlhgc_eden_use_context(struct allocator *allocator, unsigned context);

/* Finds room for an object; or NULL. It takes free regions only with `may_grow`. */
char *vlhgc_eden_find_room(struct allocator *allocator, size_t bytes, bool may_grow);

/* Tells the thread's region what has been allocated in it. */
void vlhgc_eden_account(struct allocator *allocator);

/* The same, and takes the region away. If much of it is left, another thread may go on with it. */
void vlhgc_eden_leave(struct allocator *allocator);

/* Before a collection, once every thread has left. */
void vlhgc_eden_close(struct eden *eden);

/* After a global collection in a full heap: lets threads allocate in holes, if there are many. */
void vlhgc_eden_open_holes(struct eden *eden);

/* For this folder alone: zeroed room in an old region; or NULL. */
char *vlhgc_eden_allocate_in_hole(struct allocator *allocator, size_t bytes);

#endif
