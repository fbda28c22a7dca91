/* How a worker goes through the roots, and through the objects that need a visitor
 * (region/visit.h). Each slot is forwarded like any other. Weak ones are left for weak/holders.h.
 */
#include "gc/copy/worker.h"
#include "gc/remset/unread.h"
#include "gc/weak/holders.h"
#include "gc/weak/revival.h"

/* ---- Taking turns ---- */

/* A `trace` may repair a derived pointer, which two workers at once would get wrong. They meet only
 * at an object in an old region: a large one with cards in several regions, or a new copy that lies
 * on a dirty card. `from` is where the visit starts, as one of the elements alone needs no turn. */
ALWAYS_INLINE struct spin_lock *take_turn(struct worker *w, const word *object, const word *from) {
    if (!w->shared || !(flags_at(&w->g, object) & OLD))
        return NULL;
    const struct type *type = type_of(w->types, object);
    if (!type->spec->trace || (type->spec->trace_range && from > object + type->fixed_words))
        return NULL;
    struct spin_lock *turn = &w->copier->regions[region_of(&w->g, object)].turn;
    spin_lock(turn, true);
    return turn;
}

static void end_turn(struct spin_lock *turn) {
    if (turn)
        spin_unlock(turn, true);
}

/* ---- Roots and survivors ---- */

static void forward_slot(vlhgc_visitor *visitor, word *slot) {
    struct worker *w = visitor->data;
    w->counts.visited_slots++;
    vlhgc_worker_forward(w, slot, home_of(visitor), w->shading);
}

static void forward_pointer(vlhgc_visitor *visitor, word *slot) {
    struct worker *w = visitor->data;
    w->counts.visited_slots++;
    vlhgc_worker_forward_pointer(w, slot, home_at(visitor, slot), w->shading);
}

static void forward_range(vlhgc_visitor *visitor, word *first, word *end) {
    struct worker *w = visitor->data;
    w->counts.visited_slots += (size_t)(end - first);
    vlhgc_worker_forward_range(w, first, end, home_at(visitor, first), w->shading);
}

static void pass_over(vlhgc_visitor *visitor, word *key, word *value) {
    struct worker *w = visitor->data;
    (void)key;
    w->counts.visited_slots++;
    vlhgc_holders_meet(w->copier->notes, visitor->holder, NULL, value != NULL);
}

void vlhgc_worker_begin_visiting(struct worker *w) {
    w->visitor = (vlhgc_visitor){.visit = forward_slot,
                                 .visit_range = forward_range,
                                 .visit_pointer = forward_pointer,
                                 .visit_weak = pass_over,
                                 .object_at = vlhgc_object_in_collection,
                                 .data = w};
    w->traced_until = NULL;
}

void vlhgc_worker_visit_roots(struct worker *w, struct roots *roots) {
    uint64_t before = w->counts.visited_slots;
    vlhgc_roots_visit(roots, &w->visitor);
    w->counts.root_slots += w->counts.visited_slots - before;
}

void vlhgc_worker_visit(struct worker *w, word *object) {
    if (unread_bytes(w->copier->remset, object))
        return;
    struct spin_lock *turn = take_turn(w, object, object);
    vlhgc_object_visit_or_share(w->copier->space, object, &w->work, &w->copier->bag, &w->visitor);
    end_turn(turn);
}

void vlhgc_worker_trace(struct worker *w, word *object) {
    struct spin_lock *turn = take_turn(w, object, object);
    vlhgc_object_trace(w->copier->space, object, &w->visitor);
    end_turn(turn);
}

void vlhgc_worker_visit_piece(struct worker *w, word piece) {
    struct space *space = w->copier->space;
    word *start = item_address(piece);
    vlhgc_object_visit_between(space, vlhgc_item_object(space, piece), start,
                               start + piece_slots(piece), &w->visitor);
    vlhgc_worker_drain(w);
    vlhgc_worker_offer_work(w);
}

/* ---- Cards ---- */

struct card_visit {
    struct worker *w;
    const word *card;
    bool marked, revived; /* the holder is */
};

/* A revived holder shades only what the revival has not seen (weak/revival.h). */
static void forward_on_card(vlhgc_visitor *visitor, word *slot) {
    const struct card_visit *visit = visitor->data;
    struct worker *w = visit->w;
    bool shading =
        visit->marked ||
        (visit->revived && is_left_behind(w->copier->notes, referent(&w->g, load_word(slot))));
    w->counts.visited_slots++;
    vlhgc_worker_forward(w, slot, home_of(visitor), shading);
}

static void forward_pointer_on_card(vlhgc_visitor *visitor, word *slot) {
    const struct card_visit *visit = visitor->data;
    visit->w->counts.visited_slots++;
    vlhgc_worker_forward_pointer(visit->w, slot, home_at(visitor, slot), visit->marked);
}

static void forward_range_on_card(vlhgc_visitor *visitor, word *first, word *end) {
    const struct card_visit *visit = visitor->data;
    visit->w->counts.visited_slots += (size_t)(end - first);
    vlhgc_worker_forward_range(visit->w, first, end, home_at(visitor, first), visit->marked);
}

static void pass_over_on_card(vlhgc_visitor *visitor, word *key, word *value) {
    const struct card_visit *visit = visitor->data;
    (void)key;
    visit->w->counts.visited_slots++;
    vlhgc_holders_meet(visit->w->copier->notes, visitor->holder, visit->card, value != NULL);
}

/* A callback shows all its slots, however few were stored into. What it shows beyond one card's
 * worth costs the same after an eden of any size, so the cost model wants it apart. One that takes
 * a range shows more for each further card, and so is part of the price of cards. */
void vlhgc_worker_visit_card(struct worker *w, word *object, word *card) {
    struct card_visit visit = {.w = w,
                               .card = card,
                               .marked = w->shading && bit_test(w->marked, bit_of(&w->g, object)),
                               .revived =
                                   w->shading && revival_needs_card(w->copier->notes, object)};
    vlhgc_visitor visitor = {.visit = forward_on_card,
                             .visit_range = visit.revived ? NULL : forward_range_on_card,
                             .visit_pointer = visit.revived ? NULL : forward_pointer_on_card,
                             .visit_weak = pass_over_on_card,
                             .object_at = vlhgc_object_in_collection,
                             .data = &visit};
    uint64_t before = w->counts.visited_slots;
    struct spin_lock *turn = take_turn(w, object, card);
    vlhgc_object_visit_card(w->copier->space, object, card, &w->traced_until, &visitor);
    end_turn(turn);
    if (!type_of(w->types, object)->spec->trace_range)
        w->counts.callback_slots += excess(w->counts.visited_slots - before, CARD_WORDS);
}
