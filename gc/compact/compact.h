/* Compaction: slides the survivors of a set that was marked in place toward the low addresses of
 * that same set, so it needs no free region. Contexts stay apart, and order is kept.
 *
 *     | a . . b . c | . d . . e . |    becomes    | a b c d e . | . . . . . . |
 *
 * It has three passes: plan every new address (plan.h), fix every reference, and move. */
#ifndef VLHGC_COMPACT_COMPACT_H
#define VLHGC_COMPACT_COMPACT_H

#include "gc/remset/remset.h"
#include "gc/roots/roots.h"
#include "gc/weak/notes.h"

struct compaction {
    struct space *space;
    struct remset *remset;
    struct roots *roots;
    struct notes *notes;
    struct collection_set *set;
    size_t sparse_bytes;           /* regions with fewer alive slide, unless they are pinned */
    size_t inherited_sparse_bytes; /* the same for those that are shared since a fork */
};

/* The members that slide get the outcome VLHGC_COMPACTED, and their new used bytes. Also remembers
 * every reference of the set's objects and of the compressed cards, which the trace has left
 * undone. */
void vlhgc_compact(struct compaction *compaction);

#endif
