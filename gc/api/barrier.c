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

/* The slot's kind is not known, so any word counts whose address bits lead into a wanted region.
 * The byte before that address is the object's, even if it is just past the end. */
static inline void barrier_for_any_kind(struct mutator *mutator, word *slot) {
    struct remset *remset = &mutator->heap->remset;
    const struct geometry *g = &remset->space->geometry;
    word value = load_word(slot);
    size_t offset = offset_of(g, plain_address((void *)(value - 1)));
    if (UNLIKELY(checks_every_store(remset)) && !remset->space->interior_pointers &&
        referent(g, value))
        check_store(mutator, slot);
    else if (offset < g->bytes && flags_of(g, offset >> g->region_shift) & WANTED)
        barrier_dirty_if_needed(&mutator->barrier, remset, slot);
}

void vlhgc_barrier_slowly_(vlhgc_mutator *m, void *slot) {
    barrier_for_any_kind(mutator_of(m), slot);
}

void vlhgc_barrier_range(vlhgc_mutator *m, void *start, size_t bytes) {
    struct remset *remset = &heap_of(m)->remset;
    const struct geometry *g = &remset->space->geometry;
    if (!bytes || offset_of(g, start) >= g->bytes)
        return;
    for (size_t card = card_of(g, start); card <= card_of(g, (char *)start + bytes - 1); card++)
        barrier_dirty_if_needed(&mutator_of(m)->barrier, remset, card_start(g, (card_id)card));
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
        store_word((word *)to + i, vlhgc_load_((const word *)from + i));
        if (vlhgc_is_on_clean_card_(m, (word *)to + i))
            barrier_for_any_kind(mutator_of(m), (word *)to + i);
    }
}

/* The header's card leads to `trace`, but not to the elements of a `trace_range`. */
void vlhgc_touch(vlhgc_mutator *m, void *object) {
    word *address = object_in(heap_of(m), object);
    if (!address)
        return;
    const struct type *type = type_of(heap_of(m)->types.table, address);
    if (UNLIKELY(type->visited && type->spec->trace_range))
        vlhgc_barrier_range(m, address - 1, object_bytes(address));
    else
        barrier_dirty_if_needed(&mutator_of(m)->barrier, &heap_of(m)->remset, address - 1);
}
