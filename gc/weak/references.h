/* How a collection goes through the notes of its set, once it has reached all that is strongly
 * reachable. fates.h has the steps.
 *
 * The steps that may reach more objects run on one worker. Any number share the last, which has
 * most of the work: each claims a region at a time, and goes through it in address order. */
#ifndef VLHGC_WEAK_REFERENCES_H
#define VLHGC_WEAK_REFERENCES_H

#include "gc/weak/fates.h"

/* Whether an object is a soft reference that was read lately, and so counts as a strong one. */
static inline bool holds_softly(const struct notes *notes, const word *object) {
    return type_id(object) == VLHGC_SOFT_TYPE_ID &&
           load_word(&object[SOFT_AGE]) < notes->soft_age_limit;
}

void vlhgc_references_set_soft_age_limit(struct notes *notes, unsigned limit);

/* ---- In this order ---- */

/* Names a region of the set. */
void vlhgc_references_include(struct notes *notes, region_id r);

/* Reaches what ephemerons, entries and finalizers keep alive, and settles the weak slots. Returns
 * the chunks of notes that other workers could take off this one. */
size_t vlhgc_references_reach(struct notes *notes, const struct liveness *liveness,
                              vlhgc_copy_forward_stats *counts);

/* For each worker: settles notes until no region is left. */
void vlhgc_references_settle(struct notes *notes, const struct liveness *liveness,
                             vlhgc_copy_forward_stats *counts);

/* Runs the destructors. Returns the number of those, and of the notes that were settled. */
size_t vlhgc_references_end(struct notes *notes);

#endif
