/* The card table: where the program has stored references that the collector wants to know of.
 *
 * The barrier sets a card's byte, and those of its block of 32 cards and of its region, so that a
 * pause finds the dirty cards without reading the clean ones. The pause cleans them into the
 * compressed card table, which has a bit for each card and a word for each block. The cards that
 * the set's lists name join them there, and the result is the collection's list of cards to scan.
 */
#ifndef VLHGC_REMSET_CARDS_H
#define VLHGC_REMSET_CARDS_H

#include "gc/region/visit.h"
#include "gc/remset/remset.h"

static inline card_id card_of(const struct geometry *g, const void *address) {
    return (card_id)(offset_of(g, address) / CARD_BYTES);
}

static inline word *card_start(const struct geometry *g, card_id card) {
    return (word *)(g->start + (size_t)card * CARD_BYTES);
}

static inline region_id region_of_card(const struct geometry *g, card_id card) {
    return card >> (g->region_shift - VLHGC_CARD_SHIFT_);
}

/* ---- Between pauses ---- */

/* Writes only what changes, so that threads do not fight over the summaries' cache lines. */
static inline void card_dirty(struct remset *remset, card_id card) {
    uint8_t *block = &remset->dirty_blocks[card / BLOCK_CARDS];
    uint8_t *region = &remset->dirty_regions[region_of_card(&remset->space->geometry, card)];
    store_byte(&remset->cards[card], 1);
    if (!load_byte(block))
        store_byte(block, 1);
    if (!load_byte(region))
        store_byte(region, 1);
}

/* Makes the cards of a new eden region read as dirty, so that the barrier leaves them alone. Their
 * summaries stay clean, so no pause looks at them. */
void vlhgc_cards_exempt(struct remset *remset, region_id r);

/* ---- The compressed table; see vlhgc_remset_gather ---- */

/* Cleans every dirty card, and gives those outside the set their bits. Counts those. */
size_t vlhgc_cards_compress(struct remset *remset, const struct collection_set *set);

/* Sets the bit of a card that a list names, and tells whether it is new there. */
bool vlhgc_cards_include(struct remset *remset, card_id card);

/* Fills in `card_regions`. */
void vlhgc_cards_list_regions(struct remset *remset);

/* Empties the table, at the end of the collection. */
void vlhgc_cards_reset(struct remset *remset);

static inline bool card_is_compressed(const struct remset *remset, card_id card) {
    return remset->compressed_cards[card / BLOCK_CARDS] >> card % BLOCK_CARDS & 1;
}

/* ---- Scanning ---- */

/* Steps through the compressed cards of one region. */
struct card_cursor {
    const uint32_t *table;
    size_t block, end_block;
    uint32_t rest;
};

static inline struct card_cursor cards_of_region(const struct remset *remset, region_id r) {
    size_t blocks = remset->space->region_bytes / BLOCK_BYTES;
    return (struct card_cursor){remset->compressed_cards, r * blocks, (r + 1) * blocks,
                                remset->compressed_cards[r * blocks]};
}

static inline bool next_card(struct card_cursor *cursor, card_id *card) {
    while (!cursor->rest) {
        if (cursor->block + 1 == cursor->end_block)
            return false;
        cursor->rest = cursor->table[++cursor->block];
    }
    *card = (card_id)(cursor->block * BLOCK_CARDS + lowest_bit(cursor->rest));
    cursor->rest &= cursor->rest - 1;
    return true;
}

/* The live object after `object` whose header is on the card at `start`; or NULL. */
static inline word *next_on_card(const struct space *space, const word *start, const word *object) {
    size_t first = offset_of(&space->geometry, start) / WORD_BYTES, end = first + CARD_WORDS;
    size_t from = object > start ? first + (size_t)(object - start) : first;
    size_t bit = bits_find(space->live, from, end, true);
    return bit < end ? object_at_bit(&space->geometry, bit) : NULL;
}

/* The first live object that overlaps the card at `start`; or NULL. */
static inline word *first_on_card(struct space *space, const word *start) {
    word *covering = vlhgc_object_covering(space, offset_of(&space->geometry, start));
    return covering ? covering : next_on_card(space, start, start);
}

/* Shows the slots of live objects on the compressed cards, and those that callbacks show for
 * them, each once. The copy-forward has a faster loop of its own. */
void vlhgc_cards_visit(struct remset *remset, vlhgc_visitor *visitor);

/* The same for one region. `done` is for vlhgc_object_visit_card. */
void vlhgc_cards_visit_region(struct remset *remset, region_id r, const word **done,
                              vlhgc_visitor *visitor);

#endif
