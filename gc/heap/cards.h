/* The card table: where the program has stored references that the collector wants to know of.
 *
 * The barrier dirties a card's byte, and those of its block and its region, so that a pause finds
 * the dirty cards without reading the clean ones. The pause then cleans them into the compressed
 * card table, one bit for each card and one word for each block. The cards that the set's lists
 * name join them there, and the result is both the collection's work list and the test by which
 * other lists drop entries. */
#ifndef VLHGC_HEAP_CARDS_H
#define VLHGC_HEAP_CARDS_H

#include "gc/heap/object.h"

enum {
    CARD_WORDS = CARD_BYTES / WORD_BYTES,
    BLOCK_CARDS = 32,
    BLOCK_BYTES = BLOCK_CARDS * CARD_BYTES /* the smallest region */
};

static inline uint32_t card_of(const struct geometry *g, const void *address) {
    return (uint32_t)(offset_of(g, address) >> CARD_SHIFT);
}

static inline size_t region_of_card(const struct geometry *g, uint32_t card) {
    return card >> (g->region_shift - CARD_SHIFT);
}

static inline size_t blocks_per_region(const vlhgc_heap *heap) {
    return heap->region_bytes / BLOCK_BYTES;
}

/* Writes only what changes, so that threads do not fight over the summaries' cache lines. */
static inline void card_dirty(vlhgc_heap *heap, uint32_t card) {
    uint8_t *block = &heap->dirty_blocks[card / BLOCK_CARDS];
    uint8_t *region = &heap->dirty_regions[region_of_card(&heap->geometry, card)];
    store_byte(&heap->cards[card], 1);
    if (!load_byte(block))
        store_byte(block, 1);
    if (!load_byte(region))
        store_byte(region, 1);
}

static inline bool card_is_compressed(const vlhgc_heap *heap, uint32_t card) {
    return heap->compressed_cards[card / BLOCK_CARDS] >> card % BLOCK_CARDS & 1;
}

/* Sets all the cards of a region and its leaves, but not their summaries. Eden's read as dirty, so
 * that the barrier leaves them alone. */
void vlhgc_cards_fill(vlhgc_heap *heap, size_t region, bool dirty);

/* Cleans every dirty card into the compressed table, and sets the bits of the set's old regions.
 * Counts the dirty cards outside the set. */
size_t vlhgc_cards_compress(vlhgc_heap *heap);

/* Sets the bit of a card that a list names, and tells whether it is new there. */
bool vlhgc_cards_include(vlhgc_heap *heap, uint32_t card);

/* Takes the set's own cards out again. What is left is to be scanned. */
void vlhgc_cards_exclude_set(vlhgc_heap *heap);

/* Empties the compressed table. */
void vlhgc_cards_reset(vlhgc_heap *heap);

/* Steps through the compressed cards of one region. */
struct card_cursor {
    size_t block, end_block;
    uint32_t rest;
};

static inline struct card_cursor cards_of_region(const vlhgc_heap *heap, size_t region) {
    size_t block = region * blocks_per_region(heap);
    return (struct card_cursor){block, block + blocks_per_region(heap),
                                heap->compressed_cards[block]};
}

static inline bool next_card(const vlhgc_heap *heap, struct card_cursor *cursor, uint32_t *card) {
    while (!cursor->rest) {
        if (cursor->block + 1 == cursor->end_block)
            return false;
        cursor->rest = heap->compressed_cards[++cursor->block];
    }
    *card = (uint32_t)(cursor->block * BLOCK_CARDS + lowest_bit(cursor->rest));
    cursor->rest &= cursor->rest - 1;
    return true;
}

static inline word *card_start(const struct geometry *g, uint32_t card) {
    return (word *)(g->start + (size_t)card * CARD_BYTES);
}

/* The live object after `object` whose header is on the card at `start`; or NULL. */
static inline word *next_on_card(const vlhgc_heap *heap, const word *start, const word *object) {
    size_t first = offset_of(&heap->geometry, start) / WORD_BYTES, end = first + CARD_WORDS;
    size_t bit =
        bits_find(heap->live, object > start ? first + (size_t)(object - start) : first, end, true);
    return bit < end ? object_at_bit(&heap->geometry, bit) : NULL;
}

/* The first live object that overlaps the card at `start`; or NULL. */
static inline word *first_on_card(vlhgc_heap *heap, const word *start) {
    word *covering = vlhgc_object_covering(heap, offset_of(&heap->geometry, start));
    return covering ? covering : next_on_card(heap, start, start);
}

/* Where a reference counts as being stored. A traced object's slots may be anywhere, so the card
 * of its header stands for them all. */
static inline const word *home_of_slot(const vlhgc_heap *heap, const word *holder,
                                       const word *slot) {
    return type_of(heap, holder)->trace ? holder - 1 : slot;
}

/* Shows the slots of live objects on the compressed cards, and all those of a traced object that
 * has such a card, each once. The collection has a faster loop of its own. */
void vlhgc_cards_visit(vlhgc_heap *heap, vlhgc_visitor *visitor);

#endif
