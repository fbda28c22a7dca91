/* The remembered set: how a partial collection finds the references into its set without reading
 * the rest of the heap.
 *
 * The heap is cut into cards of 128 bytes. A reference that matters is known by the card that its
 * slot lies on, first as a dirty card and then as an entry in a card list:
 *
 *     the program stores      a pause scans the card,        a pause collects that region,
 *     a reference             and finds an old referent      and scans the card again
 *     ------------> dirty card ------------------> card list ------------------------>
 *       the barrier  (cards.h)                     of the referent's region (card_list.h)
 *
 * The invariant. Take a reference from a live object in an old region to another region. If that
 * one is eden, the slot's card is dirty. If it is old and its list is accurate, the card is dirty
 * or in that list. It lapses during a collection, which takes cards out of both and puts back
 * those that still hold. References from eden need nothing, as every collection takes all of eden.
 * Huge new arrays are exempt for a while (unread.h), and pretenured objects until the next stop
 * (alloc/loans.h). */
#ifndef VLHGC_REMSET_REMSET_H
#define VLHGC_REMSET_REMSET_H

#include "gc/policy/cost.h"
#include "gc/region/set.h"
#include "gc/report/report.h"
#include "lib/blocks.h"

/* Cards are numbered from 0, in address order. */
typedef uint32_t card_id;

enum {
    CARD_WORDS = CARD_BYTES / WORD_BYTES,
    BLOCK_CARDS = 32,
    BLOCK_BYTES = BLOCK_CARDS * CARD_BYTES, /* the smallest region */
    BUFFER_CARDS = 30,
    SUMMARY_BITS = 1024
};

/* A piece of a card list. It fills two cache lines. */
struct card_buffer {
    struct block block;
    card_id cards[BUFFER_CARDS];
};

struct card_list {
    struct spin_lock lock; /* for workers that add side by side */
    uint32_t first_buffer; /* 0 for none */
    uint64_t count;        /* of entries */
    uint64_t added, limit; /* the entries that it has taken since it was empty, and may take */
};

/* The regions whose lists may name cards of one region, by their number modulo SUMMARY_BITS. */
struct list_summary {
    uint64_t bits[SUMMARY_BITS / 64];
};

struct remset {
    struct space *space;
    struct report *details; /* NULL unless `log_level=objects` */

    /* cards.h */
    uint8_t *cards, *dirty_blocks, *dirty_regions;
    const uint8_t *clean_cards; /* stays zero; NULL unless every store is checked (barrier.h) */
    uint32_t *compressed_cards;
    uint32_t *card_regions; /* those with bits in the compressed table */
    size_t card_region_count;

    /* card_list.h */
    struct card_list *lists;          /* by region */
    struct list_summary *points_into; /* by region */
    struct blocks pool;
    struct card_buffer *buffers; /* the pool's blocks */

    /* unread.h */
    uint64_t *unread_bytes; /* by region */
    size_t unread_arrays;

    vlhgc_remembered_set_stats counts; /* since they were last taken */

    /* barrier.h: since the last collection; and with so many, the next is due */
    uint64_t dirtied_cards, card_quota;
};

void vlhgc_remset_lay_out(struct remset *remset, struct layout *layout, struct space *space);
/* False without memory. */
bool vlhgc_remset_init(struct remset *remset, struct report *details);

/* The first step of a collection, once the set's regions are in their states: gathers in the
 * compressed card table every card outside the set that may refer into it. Counts the dirty and the
 * remembered ones. */
void vlhgc_remset_gather(struct remset *remset, const struct collection_set *set,
                         vlhgc_copy_forward_stats *counts);

/* Before a region is freed. */
void vlhgc_remset_forget_region(struct remset *remset, region_id r);

/* What has happened since the last call. */
vlhgc_remembered_set_stats vlhgc_remset_take_counts(struct remset *remset);

#endif
