/* Everything of <vlhgc/weak.h> that a trace must decide: which references are cleared, which
 * finalizers are due, and where each note's object is now. The copy-forward and the global mark
 * both use it, each with its own idea of being alive. */
#ifndef VLHGC_WEAK_REFERENCES_H
#define VLHGC_WEAK_REFERENCES_H

#include "gc/policy/sizing.h"
#include "gc/weak/notes.h"

struct liveness {
    void *tracer;
    /* Where an object is now; NULL if it has not been reached. */
    word *(*find)(void *tracer, word *object);
    /* Reaches a slot's referent, and updates the slot. */
    void (*keep)(void *tracer, word *slot, bool in_heap);
    /* Reaches all that those lead to. */
    void (*drain)(void *tracer);
};

/* Whether an object is a soft reference that was read lately, and so counts as a strong one. */
static inline bool holds_softly(const struct notes *notes, const word *object) {
    return type_id(object) == VLHGC_SOFT_TYPE_ID &&
           load_word(&object[SOFT_AGE]) < notes->soft_age_limit;
}

void vlhgc_references_set_soft_age_limit(struct notes *notes, unsigned limit);

/* Names a region that has been traced. Unless `any_dead`, only its weak notes need a look. */
void vlhgc_references_include(struct notes *notes, region_id r, bool any_dead);

/* Judges the notes of those regions, once everything strongly reachable has been reached. Returns
 * their number. */
size_t vlhgc_references_process(struct notes *notes, const struct liveness *liveness,
                                vlhgc_copy_forward_stats *counts);

/* While `waiting` is set, this must hear of each object when it is first reached. */
void vlhgc_references_reached(struct notes *notes, const word *object);

#endif
