/* The inside of the copy-forward: its workers.
 *
 * copy_forward.c is what a worker does, cache.c is where it puts the copies, visiting.c is for
 * callbacks and the other kinds of slot, and sharing.c is how several workers divide a collection.
 */
#ifndef VLHGC_COPY_WORKER_H
#define VLHGC_COPY_WORKER_H

#include "gc/copy/copy.h"
#include "gc/copy/readahead.h"
#include "gc/region/holes.h"
#include "gc/remset/card_list.h"
#include "gc/weak/fates.h"

enum { BUFFERED_ITEMS = 256 };

enum { STAYED = 1 /* tags the item of an object that was marked in place */ };

/* What the copy-forward knows of one region. */
struct copy_region {
    uint16_t group;        /* of a member of the set */
    uint8_t aborted;       /* a survivor could not be copied out */
    uint8_t overflowed;    /* a survivor in it was left out; see object/work.h */
    bool packed;           /* it was taken for a packed cache */
    struct spin_lock turn; /* for the trace callbacks of its objects; visiting.c */
};

/* What one worker found alive in one region. */
struct tally {
    size_t copied_bytes, kept_bytes;
};

/* A copy cache: room that one worker has to itself, for the survivors of one group. It has borrowed
 * all the holes of a region, and fills one at a time by bumping `top`. */
struct cache {
    char *top, *limit;
    char *start, *end; /* of the hole; `limit` may fall short of `end` */
    bool has_region;
    bool exhausted; /* it has found none, and need not search again in this collection */
    region_id region;
    struct hole *untried;
    struct hole *first_passed, *last_passed; /* too small for a wide object, but worth keeping */
    size_t filled_bytes, wasted_bytes;       /* in the region's earlier holes */
};

struct buffer {
    size_t count;
    word items[BUFFERED_ITEMS];
};

struct worker {
    /* Copies of what each slot needs, in the worker's own cache lines. */
    struct geometry g;
    struct copier *copier;
    const struct type *types;
    const struct copy_region *regions;
    uint64_t *live, *marked;
    struct tally *tallies; /* by region */
    word packed_header;
    bool shared;      /* other workers may be running */
    bool marking;     /* the global mark is running */
    bool shading;     /* and has not given its verdict */
    bool announcing;  /* that mark, or a waiting ephemeron, must hear of each survivor */
    unsigned tracked; /* TRACKED, or 0 if nothing is to be remembered */

    struct readahead readahead;
    ptrdiff_t until_sharing; /* in small objects */
    struct supply supply;    /* for the notes of ephemerons that wait for the mark */
    vlhgc_visitor visitor;
    const word *traced_until; /* on cards; see vlhgc_object_visit_card */
    struct {
        uint64_t copy_objects, scan_objects, discard_bytes, root_slots, cards_scanned;
        uint64_t visited_slots, callback_slots;
        struct vote stored_into;
    } counts;
    struct card_batch remembered;
    struct buffer shaded; /* for the global mark */
    struct buffer slots;  /* whose referents are being prefetched */
    struct work work;     /* survivors whose slots are yet to be forwarded */
    struct cache caches[MAX_GROUPS][CACHE_KINDS];
} __attribute__((aligned(2 * CACHE_LINE_BYTES)));

/* Boyer and Moore's count: a header that has most of the votes ends up as the leader. */
static inline void cast_votes(struct vote *vote, word header, size_t count) {
    if (header == vote->leader)
        vote->lead += count;
    else if (vote->lead >= count)
        vote->lead -= count;
    else
        *vote = (struct vote){header, count - vote->lead};
}

/* An object that has stayed is counted only when it comes off the stack, as that reads its header.
 */
static inline void count_kept(struct worker *w, const word *object, word header) {
    w->tallies[region_of(&w->g, object)].kept_bytes += header_bytes(header);
    w->counts.scan_objects++;
}

/* ---- copy_forward.c ---- */

void vlhgc_worker_forward(struct worker *w, word *slot, const word *home, bool shading);
void vlhgc_worker_forward_pointer(struct worker *w, word *slot, const word *home, bool shading);
void vlhgc_worker_forward_range(struct worker *w, word *first, word *end, const word *home,
                                bool shading); /* see struct range */

/* Each leaves the worker's own stack empty. */
void vlhgc_worker_drain(struct worker *w);
void vlhgc_worker_scan_piece(struct worker *w, word piece);
void vlhgc_worker_scan_cards(struct worker *w, region_id r);

/* How weak/fates.h sees this collection. */
struct liveness vlhgc_worker_liveness(struct worker *w);

/* ---- visiting.c ---- */

void vlhgc_worker_begin_visiting(struct worker *w);
void vlhgc_worker_visit_roots(struct worker *w, struct roots *roots);

/* A survivor; a VISITED_PIECE of one; and an object outside the set. */
void vlhgc_worker_visit(struct worker *w, word *object);
void vlhgc_worker_visit_piece(struct worker *w, word piece);
void vlhgc_worker_visit_card(struct worker *w, word *object, word *card);

/* Only the `trace` callback of a survivor that is scanned directly. */
void vlhgc_worker_trace(struct worker *w, word *object);

/* ---- cache.c ---- */

void vlhgc_caches_begin(struct copier *copier);

/* A cache of the group with room for an object at its top, aligned as that needs; NULL if there is
 * no space left. */
struct cache *vlhgc_cache_with_room(struct worker *w, unsigned group, word header);

/* Gives back what is left of a worker's caches, and accounts for what they took. */
void vlhgc_caches_end(struct worker *w);

/* ---- sharing.c ---- */

/* Makes room on the worker's stack. */
void vlhgc_worker_spill(struct worker *w);

/* Called now and then: calls helpers, or gives idle ones something to do. */
void vlhgc_worker_offer_work(struct worker *w);

/* Hands over the `shaded` buffer to the global mark. */
void vlhgc_worker_flush_shaded(struct worker *w);

/* Works until no worker has anything left. */
void vlhgc_worker_run(struct worker *w);

/* The same with no other worker running, and for what has overflowed too. */
void vlhgc_worker_finish_alone(struct worker *w);

#endif
