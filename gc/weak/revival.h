/* Revival: the trace from the white objects that have finalizers, through other white objects.
 *
 * It could not use the mark's own bits. Weak references and finalizers are judged by those, and the
 * program runs meanwhile: it may still fetch any white object from a weak entry, and make it and
 * all that it leads to alive after all. So the revival has bits of its own, and the mark goes on as
 * if they were not there. Only when both are done is it known which finalizers are due.
 *
 * The program may also store into a revived object, and let go of it again. The invariant is like
 * that of the mark:
 *
 *     If a revived object has been scanned, and refers to a white one that is not revived, the card
 *     of that slot is dirty.
 *
 * The revival works only in pauses, on one thread. Where it lacks memory it shades an object
 * instead, whose death is then noticed late. */
#ifndef VLHGC_WEAK_REVIVAL_H
#define VLHGC_WEAK_REVIVAL_H

#include "gc/weak/verdict.h"

/* One step's part in it. */
struct revival {
    struct notes *notes;
    struct marker *marker;
    struct supply supply;
    struct shelf unscanned; /* which stays open throughout */
};

void vlhgc_revival_begin(struct revival *revival, struct notes *notes, struct marker *marker);
void vlhgc_revival_end(struct revival *revival);

/* Does nothing to an object that is not white, or is revived already. */
void vlhgc_revive(struct revival *revival, word *object);

static inline bool revival_has_work(const struct revival *revival) {
    return revival->unscanned.first != NO_CHUNK;
}

/* Scans one object, or a piece of one. Returns the cost, in notes. */
size_t vlhgc_revival_scan_next(struct revival *revival);

/* After the verdict is written: makes a region's revived objects black. Returns the cost. */
size_t vlhgc_revival_blacken(struct notes *notes, region_id r, struct marker *marker);

/* Forgets all that is revived and not yet black. */
void vlhgc_revival_forget(struct notes *notes);

/* ---- For the workers of a partial collection, when they meet a white object on a card ---- */

static inline bool revival_needs_card(const struct notes *notes, const word *holder) {
    return UNLIKELY(notes->verdict.stage == STAGE_REVIVING) && is_revived(notes, holder);
}

static inline bool is_left_behind(const struct notes *notes, const word *object) {
    return object && is_white(notes->space, object) && !is_revived(notes, object);
}

/* Shades what the holder's ordinary slots in [low, high) have come to refer to. */
void vlhgc_revival_scan_card(const struct notes *notes, word *holder, word *low, word *high,
                             void (*shade)(void *tracer, word *object), void *tracer);

#endif
