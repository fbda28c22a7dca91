/* Card lists: for each old region, the cards of other regions that point into it.
 *
 * While a list is accurate, every reference into its region from a live object in another old
 * region lies on a card that is dirty or in the list. A list may hold more than that: repeats, and
 * cards that have changed since. Only the collector adds entries, as it scans.
 *
 * Lists are chains of buffers from one pool of bounded size. A list that outgrows its limit, or
 * finds the pool empty, is dropped, and its region stays out of partial collections until a global
 * mark has rebuilt the list. One thread at a time may call these functions. */
#ifndef VLHGC_HEAP_CARD_LIST_H
#define VLHGC_HEAP_CARD_LIST_H

#include "gc/heap/heap.h"

enum { BUFFER_CARDS = 30 };

struct card_buffer {
    uint32_t next, count; /* buffers are numbered from 1 */
    uint32_t cards[BUFFER_CARDS];
};

/* The pool that so many regions may have: a 32nd of their size, or with `card_lists=all` half. */
static inline size_t card_buffers_for(const vlhgc_heap *heap, size_t regions) {
    size_t bytes =
        regions * heap->region_bytes / (heap->options.card_lists == CARD_LISTS_ALL ? 2 : 32);
    return max_of(bytes, 256 * KIB) / sizeof(struct card_buffer);
}

static inline bool takes_cards(const vlhgc_region_stats *stats) {
    return stats->list_state == VLHGC_LIST_ACCURATE || stats->list_state == VLHGC_LIST_REBUILDING;
}

#define EACH_BUFFER(heap, region, buffer)                                                     \
    for (struct card_buffer *buffer = &(heap)->buffers[(heap)->regions[region].first_buffer]; \
         buffer != (heap)->buffers; buffer = &(heap)->buffers[buffer->next])

/* The most entries that any list may have. */
uint64_t vlhgc_card_list_full_limit(const vlhgc_heap *heap);

/* The most that cost next to nothing to keep. */
uint64_t vlhgc_card_list_cheap_limit(const vlhgc_heap *heap);

/* Adds a card, if the region's list takes any. */
void vlhgc_card_list_add(vlhgc_heap *heap, size_t region, uint32_t card);

void vlhgc_card_list_empty(vlhgc_heap *heap, size_t region);

/* Empties a list, which takes no more: `state` is overflowed or stable. */
void vlhgc_card_list_drop(vlhgc_heap *heap, size_t region, vlhgc_list_state state);

/* Empties every list, and gives the pool's memory back. */
void vlhgc_card_list_empty_all(vlhgc_heap *heap);

/* Moves a list's cards to the compressed card table, and counts those that are new there. */
size_t vlhgc_card_list_flush(vlhgc_heap *heap, size_t region);

/* The reference's pass that clears from-region references: the lists that the set points into
 * lose the cards in the compressed table. Scanning adds back those that still hold. */
void vlhgc_card_list_clear_from_set(vlhgc_heap *heap);

#endif
