/* The slow path of the write barrier.
 *
 * The inline path (<vlhgc/inline.h>) stores first. It comes here only if the slot's card is clean,
 * so the slot is in an old region, and the referent's region is WANTED.
 *
 * Under `stress` and `log_level=objects` every store is checked. The inline path then reads a
 * table of clean cards, and flags that want everything, and so always comes here. */
#ifndef VLHGC_REMSET_BARRIER_H
#define VLHGC_REMSET_BARRIER_H

#include "gc/remset/cards.h"

/* One thread's side of the barrier. */
struct barrier {
    uint64_t dirtied_cards; /* since the last collection */
    uint64_t quota;         /* with so many, it calls for the next */
};

/* The values that the event log shows. */
enum card_outcome { CARD_NOT_NEEDED, CARD_DIRTIED, CARD_ALREADY_DIRTY };

static inline bool checks_every_store(const struct remset *remset) {
    return remset->clean_cards != NULL;
}

static inline void barrier_dirty(struct barrier *barrier, struct remset *remset, const word *slot) {
    card_dirty(remset, card_of(&remset->space->geometry, slot));
    barrier->dirtied_cards++;
}

/* The same for a caller that has made none of the inline path's tests on the slot. */
static inline enum card_outcome barrier_dirty_if_needed(struct barrier *barrier,
                                                        struct remset *remset, const word *slot) {
    const struct geometry *g = &remset->space->geometry;
    if (!(flags_at(g, slot) & OLD))
        return CARD_NOT_NEEDED;
    if (load_byte(&remset->cards[card_of(g, slot)]))
        return CARD_ALREADY_DIRTY;
    barrier_dirty(barrier, remset, slot);
    return CARD_DIRTIED;
}

static inline bool barrier_is_over_quota(const struct barrier *barrier) {
    return barrier->dirtied_cards >= barrier->quota;
}

/* After a collection, which has cleaned every card. */
static inline void barrier_restart(struct barrier *barrier, uint64_t quota) {
    *barrier = (struct barrier){.quota = quota};
}

#endif
