/* The tracer: finds what is alive in the collection set, and copies it or marks it in place.
 *
 * Its caller sets the flags of the set, fills the compressed card table, and then calls these in
 * order. A collection starts on the calling thread alone, without atomic operations, and calls
 * helpers only once it has proved large enough to share. */
#ifndef VLHGC_TRACE_TRACER_H
#define VLHGC_TRACE_TRACER_H

#include "gc/heap/object.h"

struct trace_plan {
    size_t ambiguous_count;       /* objects at the bottom of the work stack */
    unsigned nursery_age;         /* survivors of a lower age stay in the nursery */
    uint64_t promoted_card_limit; /* for new regions that take the others */
    word packed_header;           /* survivors with this header are kept together; or 0 */
    bool aligning;                /* and their fields do not straddle cache lines */
    bool compacting;              /* everything may move afterwards, so nothing is remembered */
};

/* False without memory. */
bool vlhgc_tracer_init(vlhgc_heap *heap);
void vlhgc_tracer_destroy(vlhgc_heap *heap);

void vlhgc_trace_roots(vlhgc_heap *heap, const struct trace_plan *plan);

/* Scans the cards, and follows everything to its end. */
void vlhgc_trace_rest(vlhgc_heap *heap);

void vlhgc_trace_references(vlhgc_heap *heap);

/* Adds up what the workers found: `kept_bytes` and `survived_bytes` for each member of the set,
 * the transfers, and the heap's `work`. */
void vlhgc_trace_end(vlhgc_heap *heap);

/* Where an object is now; NULL if it is in the set and has not been reached. */
word *vlhgc_trace_find(vlhgc_heap *heap, word *object);

#endif
