/* The checks of `verify=on` and of `stress`. The world must be stopped. A fault ends the program
 * with a message that names the place and the likely mistake. */
#ifndef VLHGC_DEBUG_VERIFY_H
#define VLHGC_DEBUG_VERIFY_H

#include "gc/heap/heap.h"

void vlhgc_verify_heap(vlhgc_heap *heap);

/* Only that no root and no object in eden refers to a free region. */
void vlhgc_verify_quickly(vlhgc_heap *heap);

/* The same for a reference that the program has just stored in the heap. */
void vlhgc_verify_store(struct mutator *mutator, const word *slot, const word *target);

/* vlhgc_explain_fault. */
bool vlhgc_verify_explain(const vlhgc_heap *heap, const void *address, vlhgc_error *explanation);

#endif
