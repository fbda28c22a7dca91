/* Compaction: slides the survivors of a set that was marked in place toward the low addresses of
 * that same set, so it needs no free region. Contexts stay apart, and order is kept. */
#ifndef VLHGC_TRACE_COMPACT_H
#define VLHGC_TRACE_COMPACT_H

#include "gc/heap/object.h"

/* Slides the regions with fewer than `sparse_bytes` alive, unless they are pinned; they get the
 * outcome VLHGC_COMPACTED, a `top` and their new `kept_bytes`. Also remembers every reference of
 * the set's objects and of the compressed cards, which the tracer has left undone. */
void vlhgc_compact(vlhgc_heap *heap, size_t sparse_bytes);

#endif
