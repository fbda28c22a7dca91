/* The slow path of the write barrier, and its bulk forms. */
#include <string.h>

#include "gc/api/api.h"
#include "gc/heap/cards.h"
#include "gc/heap/verify.h"
#include "gc/report/report.h"

enum card_outcome { NOT_NEEDED, DIRTIED, ALREADY_DIRTY };

static void dirty(struct mutator *mutator, const word *slot) {
    card_dirty(mutator->heap, card_of(&mutator->heap->geometry, slot));
    if (++mutator->dirtied_cards >= mutator->card_quota)
        mutator->must_check_in = true;
}

static enum card_outcome dirty_if_needed(struct mutator *mutator, const word *slot) {
    const vlhgc_heap *heap = mutator->heap;
    if (!(flags_at(&heap->geometry, slot) & OLD))
        return NOT_NEEDED;
    if (load_byte(&heap->cards[card_of(&heap->geometry, slot)]))
        return ALREADY_DIRTY;
    dirty(mutator, slot);
    return DIRTIED;
}

/* In a watched heap the inline path has made no test, and every store of a reference comes here. */
NEVER_INLINE void watch_store(struct mutator *mutator, const word *slot) {
    vlhgc_heap *heap = mutator->heap;
    const struct geometry *g = &heap->geometry;
    const word *target = referent(g, load_word(slot));
    if (!target)
        return;
    vlhgc_verify_store(mutator, slot, target);
    enum card_outcome outcome =
        flags_at(g, target) & WANTED ? dirty_if_needed(mutator, slot) : NOT_NEEDED;
    if (logs_objects(heap))
        vlhgc_report_detail(heap->report, DETAIL_STORE, offset_of(g, slot), offset_of(g, target),
                            outcome);
}

void vlhgc_dirty_card_(vlhgc_mutator *m, void *slot) {
    if (UNLIKELY(is_watched(heap_of(m))))
        watch_store(mutator_of(m), slot);
    else
        dirty(mutator_of(m), slot);
}

void vlhgc_copy_slots(vlhgc_mutator *m, void *to, const void *from, size_t count) {
    const vlhgc_heap *heap = heap_of(m);
    const struct geometry *g = &heap->geometry;
    if (!count)
        return;
    if (offset_of(g, to) >= g->bytes || !(flags_at(g, to) & OLD || is_watched(heap))) {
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
        dirty_if_needed(mutator_of(m), address - 1);
}
