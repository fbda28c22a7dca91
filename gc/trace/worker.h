/* The inside of the tracer: its workers, and what they share.
 *
 * copy_forward.c is what a worker does, work.c is how workers share it out, and survivor.c is
 * where they put the copies. */
#ifndef VLHGC_TRACE_WORKER_H
#define VLHGC_TRACE_WORKER_H

#include "gc/trace/items.h"
#include "gc/trace/tracer.h"

enum { LOCAL_ITEMS = 4096, BUFFERED_ITEMS = 256, WIDE_BYTES = 256 };

/* A worker has three lanes for each group. Objects of the kind that the program keeps rewiring are
 * packed apart from the rest, where they take fewer cache lines, pages and cards. A wide object
 * that does not fit its lane takes the third, so that small chunks are not thrown away for it. */
enum lane_kind { MAIN_LANE, PACKED_LANE, WIDE_LANE, LANE_KINDS };

/* Where one worker copies the survivors of one group: a chunk of a region that it has claimed. */
struct lane {
    char *top, *limit;
    char *start, *end;     /* of the chunk; `limit` may fall short of `end` */
    struct chunk **cursor; /* the region's chunks that are yet to be tried; NULL with no region */
    size_t region;
    size_t bytes; /* copied into the region's earlier chunks */
};

struct buffer {
    size_t count;
    word items[BUFFERED_ITEMS];
};

struct worker {
    struct geometry g;
    vlhgc_heap *heap;
    const struct type *types;
    const vlhgc_region_stats *stats;
    uint64_t *live;
    struct tally *tallies; /* by region */
    bool shared;           /* other workers may be running */
    bool watched;          /* the global mark or an ephemeron must hear of each survivor */
    bool marking;
    unsigned tracked; /* TRACKED, or 0 if nothing is to be remembered */
    size_t depth;     /* of `stack` */
    size_t until_tending;
    word packed_header;
    struct vote rewired;
    word last_remembered;
    const word *last_traced;
    vlhgc_copy_forward_stats work;
    struct buffer remembered; /* a region and a card in each word */
    struct buffer grey;       /* for the global mark */
    struct buffer slots;      /* whose referents are being prefetched */
    word stack[LOCAL_ITEMS];
    struct lane lanes[MAX_GROUPS][LANE_KINDS];
} __attribute__((aligned(128)));

/* Where the search for a region with free chunks goes on. */
struct search {
    uint32_t fitting, any;
};

struct tracer {
    struct trace_plan plan;
    struct worker *workers;
    void *allocation;
    unsigned helpers; /* that took part */
    size_t tendings;
    uint64_t next_card_region;

    /* The lock guards the rest, and the heap's card lists, free regions and mark stack. */
    pthread_mutex_t lock;
    uint64_t depth;          /* of the heap's work stack; also polled */
    uint64_t active, hungry; /* workers with and without work; also polled */
    uint64_t copy_allowance;
    struct search searches[MAX_GROUPS][LANE_KINDS];
    uint64_t allocation_ages[MAX_GROUPS]; /* of each group's part of the set */
};

/* Boyer and Moore's count: a header that has most of the votes ends up as the leader. */
static inline void cast_votes(struct vote *vote, word header, size_t count) {
    if (header == vote->leader)
        vote->lead += count;
    else if (vote->lead >= count)
        vote->lead -= count;
    else
        *vote = (struct vote){header, count - vote->lead};
}

/* ---- work.c ---- */

void vlhgc_worker_begin(vlhgc_heap *heap, unsigned index);
void vlhgc_worker_lock(struct worker *w);
void vlhgc_worker_unlock(struct worker *w);

/* Moves the older half of the worker's stack to the shared one. */
void vlhgc_worker_spill(struct worker *w);

/* Puts a long run of slots on the shared stack, in pieces. */
void vlhgc_worker_share_run(struct worker *w, word *run, word *run_end);

/* Called now and then: calls helpers, or feeds them. */
void vlhgc_worker_tend(struct worker *w);
void vlhgc_worker_call_helpers(struct worker *w);

/* Hands over the `remembered` and `grey` buffers. */
void vlhgc_worker_flush(struct worker *w);

/* Works until no worker has anything left. */
void vlhgc_worker_run(struct worker *w);

/* ---- copy_forward.c ---- */

/* Each leaves the worker's own stack empty. */
void vlhgc_worker_drain(struct worker *w);
void vlhgc_worker_scan_piece(struct worker *w, word piece);
void vlhgc_worker_scan_cards(struct worker *w, size_t region);

/* ---- survivor.c ---- */

void vlhgc_lanes_begin(vlhgc_heap *heap);

/* A lane of the group with room for an object; NULL if there is no space left. */
struct lane *vlhgc_lane_with_room(struct worker *w, unsigned group, word header);

/* Gives back what is left of a worker's lanes, and accounts for what they took. */
void vlhgc_lanes_end(struct worker *w);

#endif
