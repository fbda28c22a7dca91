#include "gc/remset/unread.h"

#include "gc/region/visit.h"
#include "gc/remset/barrier.h"

void vlhgc_unread_set(struct remset *remset, region_id r, uint64_t bytes) {
    remset->unread_arrays += (size_t)(bytes > 0) - (remset->unread_bytes[r] > 0);
    remset->unread_bytes[r] = bytes;
}

static inline bool is_wanted(const struct geometry *g, const word *slot) {
    const word *object = referent(g, load_word(slot));
    return object && flags_at(g, object) & WANTED;
}

/* Tells whether the card was clean. */
static inline bool dirty_if_clean(struct remset *remset, card_id card) {
    if (load_byte(&remset->cards[card]))
        return false;
    card_dirty(remset, card);
    return true;
}

/* Other threads may be storing into the slots. Either value will do, as they have the barrier. */
static uint64_t dirty_cards_of(struct remset *remset, struct slots slots) {
    const struct geometry g = remset->space->geometry;
    uint64_t dirtied = 0;
    EACH_SLOT (slots, slot)
        dirtied += is_wanted(&g, slot) && dirty_if_clean(remset, card_of(&g, slot));
    return dirtied;
}

struct reading {
    struct remset *remset;
    uint64_t dirtied, references;
};

static void read_shown_slot(vlhgc_visitor *visitor, word *slot) {
    const struct geometry *g = &visitor->space->geometry;
    struct reading *reading = visitor->data;
    if (!is_wanted(g, slot))
        return;
    reading->references++;
    reading->dirtied += dirty_if_clean(reading->remset, card_of(g, home_of(visitor)));
}

/* The barrier needs only the region that an interior pointer leads into. */
static word *no_object_at(struct space *space, size_t offset) {
    (void)space, (void)offset;
    return NULL;
}

/* An element that starts before `low` may have slots after it.
 *
 * The quota is priced for cards that a store or two have dirtied. These may be full of references,
 * each of which a pause takes through a visitor, so they count for more. */
static uint64_t dirty_cards_of_shown(struct remset *remset, word *object, word *low, word *high) {
    const vlhgc_type_spec *spec = type_of(remset->space->types, object)->spec;
    enum { REFERENCES_PER_USUAL_CARD = 2 };
    struct reading reading = {.remset = remset};
    vlhgc_visitor visitor = {.visit = read_shown_slot, .object_at = no_object_at, .data = &reading};
    if (spec->trace_range)
        low -= min_of(divide_up(spec->tail, WORD_BYTES), (size_t)(low - (object - 1)));
    vlhgc_object_visit_between(remset->space, object, low, high, &visitor);
    return max_of(reading.dirtied, reading.references / REFERENCES_PER_USUAL_CARD);
}

/* Most callbacks belong in pauses, so every card is left for those to look at. */
static uint64_t dirty_all_cards(struct remset *remset, const word *low, const word *high) {
    const struct geometry *g = &remset->space->geometry;
    uint64_t dirtied = 0;
    for (card_id card = card_of(g, low); card <= card_of(g, high - 1); card++)
        dirtied += dirty_if_clean(remset, card);
    return dirtied;
}

static uint64_t dirty_cards_between(struct remset *remset, word *object, word *low, word *high) {
    const struct type *types = remset->space->types, *type = type_of(types, object);
    word header = header_of(object);
    if (!is_irregular(types, header))
        return dirty_cards_of(remset, slots_between(slots_of(types, object, header), low, high));
    if (has_callback(type) && !type->spec->concurrent)
        return dirty_all_cards(remset, low, high);
    return dirty_cards_of_shown(remset, object, low, high);
}

/* Returns the bytes that it has read. */
static uint64_t read_piece(struct remset *remset, region_id r) {
    enum { PIECE_BYTES = 4 * BLOCK_BYTES };
    word *header = large_object(remset->space, r) - 1;
    uint64_t end = remset->unread_bytes[r], start = (end - 1) / PIECE_BYTES * PIECE_BYTES;
    word *low = header + start / WORD_BYTES, *high = header + end / WORD_BYTES;
    fetch_and_add(&remset->dirtied_cards, dirty_cards_between(remset, header + 1, low, high));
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
