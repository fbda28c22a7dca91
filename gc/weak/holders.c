#include "gc/weak/holders.h"

#include "gc/remset/cards.h"
#include "gc/weak/ephemerons.h"
#include "gc/weak/revival.h"

typedef void visit_weak_fn(vlhgc_visitor *visitor, word *key, word *value);

bool vlhgc_holders_enable(struct notes *notes) {
    return vlhgc_object_set_enable(&notes->holders.survivors, notes->space) &&
           vlhgc_object_set_enable(&notes->holders.marked, notes->space);
}

/* ---- In a collection ---- */

static void raise_flag(uint8_t *flag) {
    if (!load_byte(flag)) /* workers would fight over the cache line */
        store_byte(flag, true);
}

void vlhgc_holders_meet(struct notes *notes, const word *holder, const word *card, bool is_entry) {
    struct holders *holders = &notes->holders;
    const struct geometry *g = &notes->space->geometry;
    raise_flag(&holders->any_met);
    if (is_entry)
        raise_flag(&holders->any_entry);
    if (card)
        bit_claim(holders->card_regions, region_of(g, card), true);
    else if (holder)
        object_set_add(&holders->survivors, g, holder);
}

struct pass {
    struct judging *judging;
    bool kept_any;
};

/* Tells whether it has reached any value. */
static bool visit_met(struct judging *judging, visit_weak_fn *visit_weak) {
    struct holders *holders = &judging->notes->holders;
    struct space *space = judging->notes->space;
    struct pass pass = {judging, false};
    vlhgc_visitor visitor = {.visit = vlhgc_ignore_slot,
                             .visit_weak = visit_weak,
                             .object_at = vlhgc_object_in_collection,
                             .data = &pass};
    const word *done = NULL;
    if (!holders->any_met)
        return false;
    vlhgc_roots_visit_weak(holders->roots, &visitor);
    EACH_BIT (holders->card_regions, space->region_count, r)
        vlhgc_cards_visit_region(holders->remset, r, &done, &visitor);
    EACH_MEMBER (&holders->survivors, space, holder)
        vlhgc_object_visit(space, holder, &visitor);
    return pass.kept_any;
}

static void keep(const struct judging *judging, word *slot, const word *home) {
    judging->is->keep(judging->is->tracer, slot, home);
}

static void reach_value(vlhgc_visitor *visitor, word *key, word *value) {
    struct pass *pass = visitor->data;
    if (value && unreached_in(pass->judging, value) && !unreached_in(pass->judging, key) &&
        flags_at(pass->judging->g, referent(pass->judging->g, *value)) & IN_SET) {
        keep(pass->judging, value, home_at(visitor, visitor->value_place));
        pass->kept_any = true;
    }
}

bool vlhgc_holders_reach(struct judging *judging) {
    return judging->notes->holders.any_entry && visit_met(judging, reach_value);
}

static void clear_weak_slot(vlhgc_visitor *visitor, word *key, word *value) {
    const struct pass *pass = visitor->data;
    if (!value && unreached_in(pass->judging, key))
        *key = 0;
}

void vlhgc_holders_clear(struct judging *judging) {
    visit_met(judging, clear_weak_slot);
}

/* A white holder is the mark's to visit, if it turns out to be alive. */
static void settle_slot(vlhgc_visitor *visitor, word *key, word *value) {
    struct judging *judging = ((struct pass *)visitor->data)->judging;
    const struct liveness *is = judging->is;
    if (unreached_in(judging, key)) {
        *key = 0;
        return;
    }
    keep(judging, key, home_of(visitor));
    if (value)
        keep(judging, value, home_at(visitor, visitor->value_place));
    if (!is->shade || is_left_behind(judging->notes, visitor->holder))
        return;
    word *shaded =
        vlhgc_weak_slot_meets_mark(judging->notes, &judging->supply, visitor->holder, key, value);
    if (shaded)
        is->shade(is->tracer, shaded);
}

void vlhgc_holders_settle(struct judging *judging) {
    struct holders *holders = &judging->notes->holders;
    const struct space *space = judging->notes->space;
    visit_met(judging, settle_slot);
    vlhgc_object_set_empty(&holders->survivors, space);
    EACH_BIT (holders->card_regions, space->region_count, r)
        bit_clear(holders->card_regions, r);
    holders->any_met = holders->any_entry = false;
}

/* ---- In the global mark ---- */

word *vlhgc_weak_slot_meets_mark(struct notes *notes, struct supply *supply, const word *holder,
                                 const word *key, const word *value) {
    holder_meets_mark(notes, holder, referent(&notes->space->geometry, *key));
    return value ? vlhgc_pair_meets_mark(notes, supply, (word[]){[KEY] = *key, [VALUE] = *value})
                 : NULL;
}

struct unkeyed_search {
    const struct notes *notes;
    struct marker *marker;
};

/* For a revived holder it is enough that the value is revived too. */
static void shade_if_unkeyed(vlhgc_visitor *visitor, word *key, word *value) {
    const struct unkeyed_search *search = visitor->data;
    const struct space *space = visitor->space;
    word *object = value ? referent(&space->geometry, *value) : NULL;
    if (!object || referent(&space->geometry, *key) || !is_white(space, object))
        return;
    if (!is_white(space, visitor->holder) || !is_revived(search->notes, object))
        search->marker->shade(search->marker->mark, object);
}

void vlhgc_holders_shade_unkeyed(struct notes *notes, struct marker *marker) {
    struct unkeyed_search search = {notes, marker};
    vlhgc_visitor visitor = {
        .visit = vlhgc_ignore_slot, .visit_weak = shade_if_unkeyed, .data = &search};
    if (!notes->verdict.any_awaited)
        return;
    EACH_MEMBER (&notes->holders.marked, notes->space, holder)
        vlhgc_object_visit(notes->space, holder, &visitor);
}

static void clear_if_lost(vlhgc_visitor *visitor, word *key, word *value) {
    const struct notes *notes = visitor->data;
    const word *object = referent(&notes->space->geometry, *key);
    if (object && (value ? is_dead(notes, object) : is_condemned(notes, object)))
        *key = 0;
}

void vlhgc_holders_apply_verdict(struct notes *notes) {
    vlhgc_visitor visitor = {
        .visit = vlhgc_ignore_slot, .visit_weak = clear_if_lost, .data = notes};
    vlhgc_roots_visit_weak(notes->holders.roots, &visitor);
    EACH_MEMBER (&notes->holders.marked, notes->space, holder)
        vlhgc_object_visit(notes->space, holder, &visitor);
}
