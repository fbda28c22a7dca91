/* The slow path of the write barrier, and its bulk forms. */
#include <string.h>

#include "gc/api/api.h"
#include "gc/debug/verify.h"

/* Where every store is checked, the inline path has made no test. */
NEVER_INLINE void check_store(struct mutator *mutator, const word *slot) {
    vlhgc_heap *heap = mutator->heap;
    const struct geometry *g = &heap->space.geometry;
    const word *target = referent(g, load_word(slot));
    if (!target)
        return;
    vlhgc_verify_store(mutator, slot, target);
    enum card_outcome outcome =
        flags_at(g, target) & WANTED
            ? barrier_dirty_if_needed(&mutator->barrier, &heap->remset, slot)
            : CARD_NOT_NEEDED;
    if (heap->remset.details)
        vlhgc_report_detail(heap->report, DETAIL_STORE, offset_of(g, slot), offset_of(g, target),
                            outcome);
}

void vlhgc_dirty_card_(vlhgc_mutator *m, void *slot) {
    struct mutator *mutator = mutator_of(m);
    if (UNLIKELY(checks_every_store(&mutator->heap->remset)))
        check_store(mutator, slot);
    else
        barrier_dirty(&mutator->barrier, &mutator->heap->remset, slot);
}

void vlhgc_copy_slots(vlhgc_mutator *m, void *to, const void *from, size_t count) {
    const vlhgc_heap *heap = heap_of(m);
    const struct geometry *g = &heap->space.geometry;
    if (!count)
        return;
    if (offset_of(g, to) >= g->bytes ||
        !(flags_at(g, to) & (OLD | MIXED) || checks_every_store(&heap->remset))) {
        memmove(to, from, count * WORD_BYTES);
        return;
    }
    bool backwards = (uintptr_t)to > (uintptr_t)from;
    for (size_t step = 0; step < count; step++) {
        size_t i = backwards ? count - 1 - step : step;
        vlhgc_store_(m, (word *)to + i, vlhgc_load_((const word *)from + i));
    }
}

void vlhgc_touch(vlhgc_mutator *m, void *object) {
    const word *address = object_in(heap_of(m), object);
    if (address)
        barrier_dirty_if_needed(&mutator_of(m)->barrier, &heap_of(m)->remset, address - 1);
}
