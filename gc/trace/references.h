/* Everything of <vlhgc/weak.h> that a collection must decide, for the notes of the heap's set.
 * The copy-forward and the global mark both use it, each with its own idea of being alive. */
#ifndef VLHGC_TRACE_REFERENCES_H
#define VLHGC_TRACE_REFERENCES_H

#include "gc/heap/object.h"

struct liveness {
    /* Where an object is now; NULL if it has not been reached. */
    word *(*find)(vlhgc_heap *heap, word *object);
    /* Reaches a slot's referent, and updates the slot. */
    void (*keep)(vlhgc_heap *heap, word *slot, bool in_heap);
    /* Reaches all that those lead to. */
    void (*drain)(vlhgc_heap *heap);
};

/* Call it when everything strongly reachable has been reached. It counts in the heap's `work`. */
void vlhgc_references_process(vlhgc_heap *heap, const struct liveness *liveness);

/* While the heap has `waiting`, this must hear of each object when it is first reached. */
void vlhgc_references_reached(vlhgc_heap *heap, const word *object);

#endif
