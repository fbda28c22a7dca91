/* The copy-forward: finds what is alive in the collection set, and moves it out.
 *
 * It starts from the references that enter the set: the roots, and the slots on the cards that the
 * remembered set has gathered. To forward such a slot is to copy its referent, unless that has been
 * done, and to make the slot refer to the copy. The old header is replaced by the copy's address,
 * which tells every later slot where to go:
 *
 *     slot ---> | header | fields |               | address | (stale) |    in the set
 *                                       becomes        |
 *                                       slot --------> | header | fields | in a survivor region
 *
 * The copy's own slots are forwarded in turn. When none is left, the set holds only garbage, and
 * nobody has looked at it: the cost is that of the survivors alone.
 *
 * An object that may not move is marked in place instead, by its `live` bit. So is one for which no
 * room is left, which is called an abort. Its region then stays in use.
 *
 * The invariant, at the end: no live slot refers to the old place of a copy, and every reference
 * from a survivor or a scanned card to another region is in that region's card list.
 *
 * A collection starts on the calling thread alone, without atomic operations, and calls helpers
 * only once it has proved large enough to share. */
#ifndef VLHGC_COPY_COPY_H
#define VLHGC_COPY_COPY_H

#include "gc/mark/mark.h"

/* What has been decided before the trace. */
struct copy_plan {
    struct collection_set *set;
    bool compacting;    /* everything may move afterwards, so nothing is remembered */
    word packed_header; /* survivors with this header are kept together; or 0 */

    /* For the survivors of each group that is in the set. */
    struct destination {
        uint16_t group;
        bool promoted;           /* they leave the nursery */
        uint16_t first_refilled; /* of the older groups whose holes they may fill */
        uint32_t list_limit;     /* for the regions that are taken for them */
    } destinations[MAX_GROUPS];
};

/* The running state of a majority vote on headers. */
struct vote {
    word leader;
    size_t lead;
};

/* What a trace has found, beyond the public counts and the members' survivors. */
struct copy_findings {
    uint64_t root_slots;
    uint64_t root_objects, root_bytes; /* copied straight from the roots */
    uint64_t callback_slots;           /* that old objects with long trace callbacks showed */
    uint64_t notes;
    struct vote stored_into; /* among the objects on cards that referred into the set */
    vlhgc_transfer *transfers;
    size_t transfer_count;
};

/* Where a worker's copies can go; cache.c. */
enum cache_kind { MAIN_CACHE, PACKED_CACHE, WIDE_CACHE, CACHE_KINDS };

struct copier {
    struct space *space;
    struct remset *remset;
    struct notes *notes;
    struct mark *mark;
    struct pool *pool;

    const struct copy_plan *plan;
    vlhgc_copy_forward_stats *counts;
    struct copy_findings findings;
    struct copy_region *regions;
    struct tally *tallies[MAX_WORKERS]; /* by region */
    struct extent transfer_memory;
    struct worker *workers;
    void *worker_memory;
    unsigned helpers; /* that took part */
    bool may_call_helpers;
    size_t rounds_alone;
    uint64_t next_card_region;

    /* object/work.h */
    struct blocks packets;
    struct bag bag;
    uint8_t overflowed; /* some region has */

    /* Under the space's lock for workers. */
    uint64_t copy_allowance;
    struct hole_search {
        uint32_t preferred, any; /* the regions below these have been tried */
    } searches[MAX_GROUPS][CACHE_KINDS];
};

void vlhgc_copy_lay_out(struct copier *copier, struct layout *layout, struct space *space);

/* False without memory. */
bool vlhgc_copy_init(struct copier *copier, struct mark *mark, struct pool *pool);
void vlhgc_copy_destroy(struct copier *copier);

/* Gives back the memory that many packets have touched. */
void vlhgc_copy_trim_packets(struct copier *copier);

/* ---- One collection, in this order. The set's cards must have been gathered. ---- */

void vlhgc_copy_begin(struct copier *copier, const struct copy_plan *plan,
                      vlhgc_copy_forward_stats *counts);

/* Forwards the roots, but follows nothing further. */
void vlhgc_copy_roots(struct copier *copier, struct roots *roots);

/* Scans the cards, and follows everything to its end. */
void vlhgc_copy_closure(struct copier *copier);

void vlhgc_copy_references(struct copier *copier);

/* Adds up what the workers found: the counts, the findings, and each member's survivors. */
void vlhgc_copy_end(struct copier *copier);

#endif
