#include "gc/remset/unread.h"

#include "gc/remset/barrier.h"

void vlhgc_unread_set(struct remset *remset, region_id r, uint64_t bytes) {
    remset->unread_arrays += (size_t)(bytes > 0) - (remset->unread_bytes[r] > 0);
    remset->unread_bytes[r] = bytes;
}

/* Other threads may be storing into the slots. Either value will do, as they have the barrier. */
static uint64_t dirty_cards_of(struct remset *remset, struct slots slots) {
    const struct geometry g = remset->space->geometry;
    uint64_t dirtied = 0;
    EACH_SLOT (slots, slot) {
        const word *object = referent(&g, load_word(slot));
        if (object && flags_at(&g, object) & WANTED &&
            !load_byte(&remset->cards[card_of(&g, slot)])) {
            card_dirty(remset, card_of(&g, slot));
            dirtied++;
        }
    }
    return dirtied;
}

/* Callbacks belong in pauses, so every card is left for those to look at. */
static uint64_t dirty_all_cards(struct remset *remset, const word *low, const word *high) {
    const struct geometry *g = &remset->space->geometry;
    uint64_t dirtied = 0;
    for (card_id card = card_of(g, low); card <= card_of(g, high - 1); card++) {
        dirtied += !load_byte(&remset->cards[card]);
        card_dirty(remset, card);
    }
    return dirtied;
}

/* Returns the bytes that it has read. */
static uint64_t read_piece(struct remset *remset, region_id r) {
    enum { PIECE_BYTES = 4 * BLOCK_BYTES };
    word *header = large_object(remset->space, r) - 1;
    uint64_t end = remset->unread_bytes[r], start = (end - 1) / PIECE_BYTES * PIECE_BYTES;
    word *low = header + start / WORD_BYTES, *high = header + end / WORD_BYTES;
    const struct type *types = remset->space->types;
    struct slots slots = slots_between(slots_of(types, header + 1, *header), low, high);
    fetch_and_add(&remset->dirtied_cards, is_irregular(types, *header)
                                              ? dirty_all_cards(remset, low, high)
                                              : dirty_cards_of(remset, slots));
    vlhgc_unread_set(remset, r, start);
    return end - start;
}

void vlhgc_unread_read(struct remset *remset, uint64_t bytes) {
    uint64_t done = 0;
    EACH_INDEXED (remset->space, INDEX_LARGE, r) {
        while (remset->unread_bytes[r] &&
               (bytes == UNLIMITED || (done < bytes && !cards_are_over_quota(remset))))
            done += read_piece(remset, r);
    }
}
