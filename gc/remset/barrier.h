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

/* One thread's side of the barrier. The quota of cards is for all threads together, and each adds
 * to their sum a batch at a time, so that they seldom write the same cache line.
 *
 * A store cannot collect. So a thread that finds the quota used up raises its own flag for polls,
 * and collects at its next poll or its next piece of eden. */
struct barrier {
    unsigned uncounted_cards;
    uint8_t *poll_flag;
};
enum { CARD_BATCH = 32 };

/* The values that the event log shows. */
enum card_outcome { CARD_NOT_NEEDED, CARD_DIRTIED, CARD_ALREADY_DIRTY };

static inline bool checks_every_store(const struct remset *remset) {
    return remset->clean_cards != NULL;
}

static inline bool cards_are_over_quota(const struct remset *remset) {
    return load_word(&remset->dirtied_cards) >= remset->card_quota;
}

static inline void barrier_count(struct barrier *barrier, struct remset *remset) {
    fetch_and_add(&remset->dirtied_cards, barrier->uncounted_cards);
    barrier->uncounted_cards = 0;
    if (cards_are_over_quota(remset))
        store_byte(barrier->poll_flag, true);
}

static inline void barrier_dirty(struct barrier *barrier, struct remset *remset, const word *slot) {
    card_dirty(remset, card_of(&remset->space->geometry, slot));
    if (++barrier->uncounted_cards == CARD_BATCH)
        barrier_count(barrier, remset);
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

/* After a collection, which has cleaned every card: for each thread, and for them all. */
static inline void barrier_restart(struct barrier *barrier) {
    barrier->uncounted_cards = 0;
}

static inline void restart_card_quota(struct remset *remset, uint64_t quota) {
    remset->dirtied_cards = 0;
    remset->card_quota = quota;
}

#endif
