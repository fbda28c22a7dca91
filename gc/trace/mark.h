/* The tracing of the global mark. cycle/global_mark.c decides when it runs.
 *
 * It is an incremental-update mark that never enters eden. While it runs, the barrier dirties a
 * card for every reference stored into an old object, and each partial collection shades the roots,
 * the referents on those cards, and those of its survivors. So the mark is complete if its stack
 * is empty straight after a partial collection. One thread at a time works on it. */
#ifndef VLHGC_TRACE_MARK_H
#define VLHGC_TRACE_MARK_H

#include "gc/heap/object.h"

/* Eden must be empty. Shades the roots. */
void vlhgc_mark_start(vlhgc_heap *heap);

/* Scans about so many bytes, and tells whether it had that many to scan. Outside a pause, objects
 * with a trace callback are put off. */
bool vlhgc_mark_step(vlhgc_heap *heap, uint64_t bytes, bool in_pause);

/* Shades the objects that pins and queues hold. */
void vlhgc_mark_held(vlhgc_heap *heap);

/* Settles references, and makes the marked objects the live ones. Each region's `marked_bytes`
 * then holds their size. The heap's set is used, and left empty. */
void vlhgc_mark_finish(vlhgc_heap *heap);

/* Forgets a mark or what is left of its sweep. */
void vlhgc_mark_cancel(vlhgc_heap *heap);

/* For a partial collection: takes objects that it has shaded; forgets the set before tracing; and
 * marks all that stayed in a region of the set. */
void vlhgc_mark_push(vlhgc_heap *heap, const word *objects, size_t count);
void vlhgc_mark_forget_set(vlhgc_heap *heap);
void vlhgc_mark_adopt(vlhgc_heap *heap, size_t region);

/* Give back the memory of the `marked` bitmap, and what the mark's and the tracer's stacks have
 * touched. */
void vlhgc_mark_discard_bitmap(vlhgc_heap *heap);
void vlhgc_mark_discard_stacks(vlhgc_heap *heap);

#endif
