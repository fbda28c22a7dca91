/* During a pause, `dirty_regions` tells which regions have bits in the compressed table. */
#include "gc/remset/cards.h"

#include <string.h>

static size_t blocks_per_region(const struct remset *remset) {
    return remset->space->region_bytes / BLOCK_BYTES;
}

static void fill_cards(struct remset *remset, region_id r, bool dirty) {
    const struct space *space = remset->space;
    size_t bytes = region_at(space, r)->large
                       ? (size_t)(region_top(space, r) - region_start(space, r))
                       : space->region_bytes;
    memset(remset->cards + r * (space->region_bytes / CARD_BYTES), dirty,
           divide_up(bytes, CARD_BYTES));
}

/* Other threads may be storing into the old objects of a reopened region, and so reading its cards.
 * Either value will do: the next collection takes the region. */
void vlhgc_cards_exempt(struct remset *remset, region_id r) {
    const struct space *space = remset->space;
    ASSERT(region_at(space, r)->state == REGION_EDEN);
    if (!(flags_of(&space->geometry, r) & MIXED)) {
        fill_cards(remset, r, true);
        return;
    }
    size_t count = space->region_bytes / CARD_BYTES;
    for (size_t card = r * count; card < (r + 1) * count; card++)
        store_byte(&remset->cards[card], true);
}

/* ---- The compressed table ---- */

/* The first dirty region from `from` on; or NO_REGION. */
static region_id next_dirty_region(const struct remset *remset, region_id from) {
    const uint8_t *found =
        memchr(remset->dirty_regions + from, 1, remset->space->region_count - from);
    return found ? (region_id)(found - remset->dirty_regions) : NO_REGION;
}

/* Cleans a block's cards, and returns a bit for each that was dirty. */
static uint32_t compress_block(uint8_t *cards) {
    /* Multiplying by this moves the low bits of eight bytes into the top byte. */
    const uint64_t gather_low_bits = 0x0102040810204080;
    uint64_t eights[BLOCK_CARDS / 8];
    uint32_t bits = 0;
    memcpy(eights, cards, BLOCK_CARDS);
    memset(cards, 0, BLOCK_CARDS);
    for (unsigned i = 0; i < BLOCK_CARDS / 8; i++)
        bits |= (uint32_t)(eights[i] * gather_low_bits >> 56) << 8 * i;
    return bits;
}

/* Reads the blocks' bytes eight at a time. Returns the number of dirty cards. */
static size_t compress_region(struct remset *remset, region_id r) {
    size_t count = 0, end = (r + 1) * blocks_per_region(remset);
    for (size_t base = r * blocks_per_region(remset); base < end; base += 8) {
        uint64_t dirty = 0;
        if (end - base >= 8)
            memcpy(&dirty, remset->dirty_blocks + base, 8);
        else
            memcpy(&dirty, remset->dirty_blocks + base, end - base);
        for (; dirty; dirty &= dirty - 1) {
            size_t block = base + lowest_bit(dirty) / 8;
            remset->dirty_blocks[block] = 0;
            remset->compressed_cards[block] = compress_block(remset->cards + block * BLOCK_CARDS);
            count += count_bits(remset->compressed_cards[block]);
        }
    }
    return count;
}

static void clear_region(struct remset *remset, region_id r) {
    memset(remset->compressed_cards + r * blocks_per_region(remset), 0,
           blocks_per_region(remset) * sizeof(uint32_t));
    remset->dirty_regions[r] = 0;
}

static void report_dirty_cards(struct remset *remset, region_id r) {
    struct card_cursor cursor = cards_of_region(remset, r);
    for (card_id card; next_card(&cursor, &card);)
        vlhgc_report_detail(remset->details, DETAIL_SCAN_CARD, card, NO_DETAIL, NO_DETAIL);
}

/* Cards in the set need no scan: what is alive there is scanned when it is reached. */
size_t vlhgc_cards_compress(struct remset *remset, const struct collection_set *set) {
    size_t count = 0;
    ASSERT(remset->card_region_count == 0);
    EACH_IN_SET (set, member)
        if (member->eden)
            fill_cards(remset, member->region, false);
    for (region_id r = 0; (r = next_dirty_region(remset, r)) != NO_REGION; r++) {
        size_t dirty = compress_region(remset, r);
        if (flags_of(&remset->space->geometry, r) & IN_SET) {
            clear_region(remset, r);
            continue;
        }
        count += dirty;
        if (remset->details)
            report_dirty_cards(remset, r);
    }
    return count;
}

bool vlhgc_cards_include(struct remset *remset, card_id card) {
    const struct geometry *g = &remset->space->geometry;
    region_id r = region_of_card(g, card);
    if (!(flags_of(g, r) & OLD) || card_is_compressed(remset, card))
        return false;
    remset->compressed_cards[card / BLOCK_CARDS] |= (uint32_t)1 << card % BLOCK_CARDS;
    remset->dirty_regions[r] = 1;
    return true;
}

void vlhgc_cards_list_regions(struct remset *remset) {
    for (region_id r = 0; (r = next_dirty_region(remset, r)) != NO_REGION; r++)
        remset->card_regions[remset->card_region_count++] = (uint32_t)r;
}

void vlhgc_cards_reset(struct remset *remset) {
    while (remset->card_region_count)
        clear_region(remset, remset->card_regions[--remset->card_region_count]);
}

/* ---- Scanning ---- */

void vlhgc_cards_visit_region(struct remset *remset, region_id r, const word **done,
                              vlhgc_visitor *visitor) {
    struct space *space = remset->space;
    struct card_cursor cursor = cards_of_region(remset, r);
    for (card_id card; next_card(&cursor, &card);) {
        word *start = card_start(&space->geometry, card);
        for (word *object = first_on_card(space, start); object;
             object = next_on_card(space, start, object))
            vlhgc_object_visit_card(space, object, start, done, visitor);
    }
}

void vlhgc_cards_visit(struct remset *remset, vlhgc_visitor *visitor) {
    const word *done = NULL;
    for (size_t i = 0; i < remset->card_region_count; i++)
        vlhgc_cards_visit_region(remset, remset->card_regions[i], &done, visitor);
}
