/* Card lists: for each old region, the cards of other regions that point into it.
 *
 * Only the collector adds entries, as it scans. A list may hold more than the invariant asks:
 * repeats, and cards that have changed since. A list costs something to keep, and pays only if its
 * region is collected. So each has a limit (policy/yield.h), and is dropped when it outgrows that:
 *
 *                 past its limit: STABLE                 a global mark starts
 *     ACCURATE -------------------------------> dropped ---------------------> REBUILDING
 *        ^        past any limit: OVERFLOWED       ^                              |  |
 *        |                                         +------------------------------+  |
 *        +---------------------------------------------------------------------------+
 *                                                                        the mark ends
 *
 * A partial collection may take a region only while its list is accurate.
 *
 * Lists are chains of buffers from one pool of bounded size. Workers may add entries side by side,
 * as each list has a lock of its own and the pool needs none. All else is for one thread. */
#ifndef VLHGC_REMSET_CARD_LIST_H
#define VLHGC_REMSET_CARD_LIST_H

#include "gc/remset/remset.h"

#define EACH_BUFFER(remset, r, buffer)                                                        \
    for (struct card_buffer * (buffer) = &(remset)->buffers[(remset)->lists[r].first_buffer]; \
         (buffer) != (remset)->buffers; (buffer) = &(remset)->buffers[(buffer)->block.next])

/* The pool that a heap of this size may have, and the call that grants it. */
size_t vlhgc_card_buffers_for(const struct options *options, uint64_t heap_bytes);
void vlhgc_card_lists_set_pool(struct remset *remset, uint64_t heap_bytes);

/* The entries that a list may have from now on. */
void vlhgc_card_list_set_limit(struct remset *remset, region_id r, uint64_t limit);

/* Adds a card, if the region's list takes any. */
void vlhgc_card_list_add(struct remset *remset, region_id r, card_id card);

/* The same for a worker of a trace, which gathers entries and adds them a batch at a time. */
enum { BATCHED_ENTRIES = 256 };
struct card_batch {
    size_t count;
    uint64_t last, entries[BATCHED_ENTRIES]; /* a region and a card in each */
};

/* `shared`: other workers may be adding too. */
void vlhgc_card_batch_flush(struct remset *remset, struct card_batch *batch, bool shared);

/* Tells whether the batch is full. */
static inline bool card_batch_add(struct card_batch *batch, region_id r, card_id card) {
    uint64_t entry = (uint64_t)r << 32 | card;
    if (entry != batch->last)
        batch->entries[batch->count++] = batch->last = entry;
    return batch->count == BATCHED_ENTRIES;
}

/* The arrows of the drawing. A dropped list's `state` is overflowed or stable. */
void vlhgc_card_list_drop(struct remset *remset, region_id r, vlhgc_list_state state);
void vlhgc_card_list_start_rebuilding(struct remset *remset, region_id r, uint64_t limit);
void vlhgc_card_list_rebuilt(struct remset *remset, region_id r);

/* For a global collection, which finds every reference again: makes every list empty and accurate,
 * and gives the pool's memory back. */
void vlhgc_card_lists_restart(struct remset *remset);

/* ---- For this folder alone ---- */

void vlhgc_card_list_empty(struct remset *remset, region_id r);

/* Moves a list's cards to the compressed card table, and counts those that are new there. */
size_t vlhgc_card_list_flush(struct remset *remset, region_id r);

/* Adds to `summary` the lists that may name cards of a region and its leaves, and forgets them. */
void vlhgc_card_lists_take_summary(struct remset *remset, region_id r,
                                   struct list_summary *summary);

/* The reference's pass that clears from-region references. Lists lose the cards that lie in the
 * set, or are about to be scanned. Scanning adds back those that still hold. */
void vlhgc_card_lists_clear(struct remset *remset, const struct collection_set *set);

#endif
