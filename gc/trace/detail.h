/* The events of `log_level=objects` in a collection. They come from comparing the set before and
 * after tracing, so the tracer pays nothing for them. */
#ifndef VLHGC_TRACE_DETAIL_H
#define VLHGC_TRACE_DETAIL_H

#include "gc/heap/object.h"

/* Reports the cards in the compressed table that lie outside the set as dirty. */
void vlhgc_detail_dirty_cards(vlhgc_heap *heap);

/* Notes the set's objects, and the slots on cards that refer to them. NULL without memory. */
struct detail_list *vlhgc_detail_before(vlhgc_heap *heap);

/* Reports what became of them, and frees the list. */
void vlhgc_detail_after(vlhgc_heap *heap, struct detail_list *list);

/* Reports the objects that the global mark found dead. */
void vlhgc_detail_unmarked(vlhgc_heap *heap);

#endif
