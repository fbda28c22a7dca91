#include "gc/alloc/loans.h"

#include "gc/object/slots.h"
#include "gc/region/objects.h"
#include "gc/region/pages.h"
#include "gc/region/space.h"
#include "gc/remset/card_list.h"
#include "gc/remset/cards.h"

/* ---- Lending ---- */

void vlhgc_loan_open(struct eden *eden, region_id r, unsigned group) {
    struct space *space = eden->space;
    vlhgc_pages_reclaim(space, r);
    vlhgc_region_set_mixed(space, r, true);
    vlhgc_region_admit(space, r, group);
    vlhgc_region_set_target(space, r, false);
    eden->loans[context_of(space->options, group)].open_bytes += region_at(space, r)->hole_bytes;
}

static region_id next_with_holes(const struct space *space, region_id from) {
    return bits_find(space->indexes[INDEX_REFILLABLE], from, space->region_count, true);
}

bool vlhgc_loans_may_grow(const struct eden *eden, unsigned context) {
    return next_with_holes(eden->space, eden->loans[context].next) < eden->space->region_count;
}

void vlhgc_loans_grow(struct eden *eden, unsigned group, uint64_t bytes) {
    struct space *space = eden->space;
    unsigned context = context_of(space->options, group);
    struct loan *loan = &eden->loans[context];
    uint64_t goal = loan->open_bytes + bytes;
    for (; loan->open_bytes < goal && vlhgc_loans_may_grow(eden, context); loan->next++) {
        region_id r = loan->next = next_with_holes(space, loan->next);
        const struct region *region = region_at(space, r);
        if (context_of(space->options, region->group) != context || region->group < group ||
            !vlhgc_holes_may_fit(space, r, MIN_HOLE_BYTES))
            continue;
        if (region->list_state == VLHGC_LIST_ACCURATE)
            vlhgc_card_list_drop(eden->remset, r, VLHGC_LIST_STABLE);
        vlhgc_loan_open(eden, r, group);
    }
}

bool vlhgc_loans_add_fresh(struct eden *eden, unsigned group) {
    region_id r = vlhgc_space_take(eden->space, REGION_SURVIVOR, group);
    if (r == NO_REGION)
        return false;
    vlhgc_region_become(eden->space, r, REGION_OLD);
    vlhgc_card_list_drop(eden->remset, r, VLHGC_LIST_STABLE);
    vlhgc_loan_open(eden, r, group);
    return true;
}

void vlhgc_loans_rewind(struct eden *eden) {
    for (size_t context = 0; context < MAX_CONTEXTS; context++)
        eden->loans[context].next = 0;
}

/* ---- Adopting ---- */

static void dirty_all_cards(struct remset *remset, const word *start, size_t bytes) {
    const struct geometry *g = &remset->space->geometry;
    for (card_id card = card_of(g, start); card <= card_of(g, (char *)start + bytes - 1); card++)
        card_dirty(remset, card);
}

/* A card is needed for a reference to eden, or to another region that has a card list. The next
 * collection is left to look into an irregular object. */
ALWAYS_INLINE void remember_references(struct remset *remset, const struct geometry *g,
                                       const struct type *types, word *object, word header) {
    if (UNLIKELY(is_irregular(types, header))) {
        dirty_all_cards(remset, object - 1, header_bytes(header));
        return;
    }
    struct slots slots = slots_of(types, object, header);
    EACH_SLOT (slots, slot) {
        size_t offset = offset_named(g, load_word(slot));
        if (offset < g->bytes &&
            UNLIKELY((flags_of(g, offset >> g->region_shift) & (OLD | TRACKED)) != OLD) &&
            offset >> g->region_shift != region_of(g, object))
            card_dirty(remset, card_of(g, slot));
    }
}

/* Goes through the gap that starts at one bit and ends at another. It has new objects, and pieces
 * that can be stepped over (region/holes.h). Each step has to wait for a header, so that is fetched
 * well ahead. */
static void adopt_gap(struct eden *eden, size_t bit, size_t end) {
    enum { PREFETCH_WORDS = 64 };
    const struct geometry g = eden->space->geometry;
    const struct type *types = eden->space->types;
    uint64_t *live = eden->space->live;
    const word *previous = NULL;
    while (bit < end) {
        word *object = object_at_bit(&g, bit), header = object[-1];
        const struct hole *piece = (const struct hole *)(object - 1);
        if (UNLIKELY(piece->tag == HOLE_TAG)) {
            bit += piece->bytes / WORD_BYTES;
            continue;
        }
        size_t words = header_bytes(header) / WORD_BYTES;
        if (UNLIKELY(words < MIN_OBJECT_BYTES / WORD_BYTES || words > end - bit))
            vlhgc_fault_in_header(types, object, previous);
        __builtin_prefetch(object + PREFETCH_WORDS);
        bit_set(live, bit);
        remember_references(eden->remset, &g, types, object, header);
        previous = object;
        bit += words;
    }
}

static void adopt_region(struct eden *eden, region_id r) {
    struct space *space = eden->space;
    size_t bit = first_bit_of(space, r), end = first_bit_of(space, r + 1);
    while ((bit = bits_find(space->scratch, bit, end, true)) < end) {
        size_t gap_end = bits_find(space->live, bit, end, true);
        adopt_gap(eden, bit, gap_end);
        bit = gap_end;
    }
    vlhgc_bitmap_clear(space, space->scratch, r);
}

/* The search goes back to the first region that was of any use, as it may have holes left. */
void vlhgc_loans_close(struct eden *eden) {
    struct space *space = eden->space;
    EACH_INDEXED (space, INDEX_LENT, r) {
        struct loan *loan = &eden->loans[context_of(space->options, region_at(space, r)->group)];
        if (!region_at(space, r)->indexed) {
            adopt_region(eden, r);
            loan->next = min_of(loan->next, r);
        }
        loan->open_bytes = 0;
        vlhgc_region_set_mixed(space, r, false);
        if (!region_at(space, r)->used_bytes) {
            vlhgc_region_measured(space, r, 0);
            vlhgc_space_release(space, r);
        }
    }
}
