/* The events of `log_level=objects` in a collection. They come from comparing the set before and
 * after tracing, so the copy-forward pays nothing for them. */
#ifndef VLHGC_DEBUG_DETAIL_H
#define VLHGC_DEBUG_DETAIL_H

#include "gc/heap/heap.h"

/* Notes the set's objects, and the slots on cards that refer to them. NULL without memory. */
struct detail_list *vlhgc_detail_before(vlhgc_heap *heap, const struct collection_set *set);

/* Reports what became of them and what the survivors refer to, and frees the list. */
void vlhgc_detail_after(vlhgc_heap *heap, struct detail_list *list);

/* Reports the objects that the global mark found dead. */
void vlhgc_detail_unmarked(vlhgc_heap *heap);

#endif
