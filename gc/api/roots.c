/* Lasting roots, and pins. */
#include "gc/api/api.h"

static vlhgc_root *add_root(vlhgc_heap *heap, const char *name, const vlhgc_root *fields) {
    LOCKED_HEAP(held, heap);
    return vlhgc_roots_add(&heap->roots, name ? name : "", fields);
}

vlhgc_root *vlhgc_root_slots(vlhgc_heap *heap, const char *name, void *first_slot, size_t count) {
    return add_root(heap, name, &(vlhgc_root){.first_slot = first_slot, .count = count});
}

vlhgc_root *vlhgc_root_stack(vlhgc_heap *heap, const char *name, void *bottom, const void *top) {
    return add_root(heap, name, &(vlhgc_root){.first_slot = bottom, .top = top});
}

vlhgc_root *vlhgc_root_callback(vlhgc_heap *heap, const char *name, vlhgc_roots_fn *visit,
                                void *data) {
    return add_root(heap, name, &(vlhgc_root){.visit = visit, .data = data});
}

vlhgc_root *vlhgc_root_ambiguous(vlhgc_heap *heap, const char *name, const void *start,
                                 size_t bytes) {
    uintptr_t first = round_up((uintptr_t)start, WORD_BYTES);
    return add_root(heap, name,
                    &(vlhgc_root){.first_slot = (word *)first,
                                  .count = excess((uintptr_t)start + bytes, first) / WORD_BYTES,
                                  .ambiguous = true});
}

void vlhgc_root_remove(vlhgc_heap *heap, vlhgc_root *root) {
    LOCKED_HEAP(held, heap);
    if (!root)
        return;
    vlhgc_sleep_end(heap, &root->sleeper);
    vlhgc_roots_remove(root);
}

void vlhgc_touch_root(vlhgc_mutator *m, vlhgc_root *root, const void *lowest_slot) {
    size_t below = root->visit ? 0 : excess((uintptr_t)lowest_slot, (uintptr_t)root->first_slot);
    if (!root->ambiguous)
        touch_sleeper(heap_of(m), &root->sleeper, below / WORD_BYTES);
}

bool vlhgc_pin(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    return !address || vlhgc_record_pin(&heap->notes, taker_of(m), address);
}

bool vlhgc_unpin(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    if (!address || vlhgc_record_unpin(&heap->notes, taker_of(m), address))
        return true;
    if (heap->options.verify)
        vlhgc_fault("the '%s' at %p is not pinned: vlhgc_unpin was called once too often.",
                    type_of(heap->types.table, address)->name, object);
    return false;
}
