/* Allocation. New objects go to eden, unless they are pretenured (loans.h). Eden is the regions
 * that the next collection is sure to take.
 *
 * Threads share those regions. Each cuts a buffer out of one, and fills it by bumping a pointer:
 *
 *     | other buffers | objects ...    | zeroed piece | not yet zeroed | the region's hole ... |
 *                     ^ start          ^ top_         ^ limit_         ^ end
 *
 * The inline path (<vlhgc/inline.h>) bumps `top_` up to `limit_`. Then the thread zeroes the next
 * small piece, just before it uses it and without a lock. Only for the next buffer does it take the
 * heap's lock, and that is when a collection may run (cycle/schedule.h). A buffer's size follows
 * what its thread has allocated lately, so one that allocates little holds little.
 *
 * A buffer is cut from its region's holes (region/holes.h). A fresh region has just one. In an old
 * region (holes.h, loans.h) a buffer is a chain of them, which its thread follows without the lock.
 *
 * An object of more than half a region is large. It gets regions of its own, and never moves. */
#ifndef VLHGC_ALLOC_EDEN_H
#define VLHGC_ALLOC_EDEN_H

#include "gc/policy/emptying.h"
#include "gc/region/holes.h"
#include "gc/remset/remset.h"

/* A second region stays open, so that an object that does not fit the first wastes none of it. */
enum { OPEN_REGIONS = 2 };

/* What is lent to one context (loans.h). */
struct loan {
    region_id next;        /* to try */
    uint64_t open_bytes;   /* of the holes that have been lent since the last stop */
    uint64_t filled_bytes; /* since the last collection */
};

struct eden {
    struct space *space;
    struct remset *remset;
    region_id open[MAX_CONTEXTS][OPEN_REGIONS]; /* or NO_REGION */

    /* Lately: the share of a region that was left because the next object did not fit. */
    double stranded_share;

    /* holes.h */
    region_id tried[MAX_CONTEXTS][REUSES]; /* the regions below these have been */

    struct loan loans[MAX_CONTEXTS];
    uint64_t lent_bytes; /* that all contexts have filled since the last collection */
};

/* One thread's place in eden. */
struct allocator {
    struct eden *eden;
    vlhgc_mutator *fast; /* has its `top_` and `limit_` */
    unsigned context;
    uint64_t recent_bytes; /* allocated lately */

    region_id region; /* of its buffer; or NO_REGION */
    bool blank;       /* the buffer needs no zeroing */
    char *start, *end;
    struct hole *holes;  /* the rest of the chain */
    size_t filled_bytes; /* in the chain's earlier holes */
};

static inline bool is_large(const struct space *space, size_t bytes) {
    return bytes > space->region_bytes / 2;
}

/* Sends the thread's next allocation down the slow path. */
static inline void allocator_interrupt(struct allocator *allocator) {
    allocator->fast->limit_ = allocator->fast->top_;
}

/* ---- Without a lock ---- */

static inline size_t room_in_hole(const struct allocator *allocator) {
    return (size_t)(allocator->end - allocator->fast->top_);
}

/* The test of the inline path. */
static inline bool piece_has_room(const struct allocator *allocator, size_t bytes) {
    return bytes <= (size_t)(allocator->fast->limit_ - allocator->fast->top_);
}

/* Moves on through the buffer's holes, to one that has room for an object if it can. */
void vlhgc_eden_follow_chain(struct allocator *allocator, size_t bytes);

/* Room for an object in the thread's buffer; or NULL. It is asked for every piece. */
static inline char *room_in_buffer(struct allocator *allocator, size_t bytes) {
    if (UNLIKELY(room_in_hole(allocator) < bytes))
        vlhgc_eden_follow_chain(allocator, bytes);
    bool fits = room_in_hole(allocator) >= bytes && !is_large(allocator->eden->space, bytes);
    return fits ? allocator->fast->top_ : NULL;
}

/* Takes and zeroes the room that any function here has found at `start`. */
void vlhgc_eden_claim(struct allocator *allocator, char *start, size_t bytes);

/* The same for an object that needs a gap before it, for which the room must have sufficed. Returns
 * the object's start. Only for large room does it need the heap's lock. */
char *vlhgc_eden_claim_aligned(struct allocator *allocator, char *start, size_t bytes,
                               size_t alignment);

/* The room to ask for. A large object needs all of it, as its region starts on a boundary. */
static inline size_t room_for_aligned(size_t bytes, size_t alignment) {
    return bytes + alignment - WORD_BYTES;
}

/* ---- With the heap's lock ---- */

void vlhgc_eden_init(struct eden *eden, struct space *space, struct remset *remset);
void vlhgc_eden_join(struct allocator *allocator, struct eden *eden, vlhgc_mutator *fast);
void vlhgc_eden_use_context(struct allocator *allocator, unsigned context);

/* What eden has taken since the last collection. */
static inline uint64_t eden_taken_bytes(const struct eden *eden) {
    return eden->space->eden_regions * eden->space->region_bytes;
}

/* Room for a large object, in free regions; or NULL. */
char *vlhgc_eden_room_for_large(struct allocator *allocator, size_t bytes);

/* Room for another, in a new buffer; or NULL. The thread must have none. The first takes it from
 * the lent regions, and the second from the open ones of eden. */
char *vlhgc_eden_refill_from_loan(struct allocator *allocator, size_t bytes);
char *vlhgc_eden_refill(struct allocator *allocator, size_t bytes);

/* Opens a free region. False if the heap is full. */
bool vlhgc_eden_grow(struct eden *eden, unsigned context);

/* Tells the thread's region what has been allocated in it, and gives the rest of the buffer back.
 */
void vlhgc_eden_leave(struct allocator *allocator);

/* Before a collection, once every thread has left: for each of them, and for eden. */
void vlhgc_eden_restart(struct allocator *allocator);
void vlhgc_eden_close(struct eden *eden);

/* After a collection, which has counted what was lent. */
void vlhgc_eden_forget_loans(struct eden *eden);

/* For this folder alone: opens a region, in place of one with less room. */
void vlhgc_eden_open(struct eden *eden, region_id r, bool even_if_smaller);

#endif
