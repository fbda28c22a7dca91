#include "gc/heap/roots.h"

void vlhgc_roots_visit(vlhgc_heap *heap, vlhgc_visitor *visitor) {
    visitor->holder = NULL;
    EACH_LINKED (vlhgc_stack, stack, &heap->stacks) {
        for (const struct vlhgc_frame_ *frame = stack->frames; frame; frame = frame->previous) {
            visitor->root_name = frame->name;
            for (size_t i = 0; i < frame->count; i++)
                visitor->visit(visitor, frame->slots[i]);
        }
    }
    EACH_LINKED (vlhgc_root, root, &heap->roots) {
        visitor->root_name = root->name;
        if (root->visit)
            root->visit(root->data, visitor);
        else
            vlhgc_visit_range(visitor, root->first_slot,
                              root->top ? (size_t)(*root->top - root->first_slot) : root->count);
    }
}

struct search {
    vlhgc_heap *heap;
    size_t count;
};

static void keep_object_at(struct search *search, size_t offset) {
    vlhgc_heap *heap = search->heap;
    size_t r = offset >> heap->geometry.region_shift;
    if (r >= heap->region_count || heap->stats[r].kind == VLHGC_REGION_FREE)
        return;
    if (heap->stats[r].kind == VLHGC_REGION_LEAF)
        r = heap->stats[r].spine;
    if (heap->stats[r].eden && !bit_test(heap->live, first_bit_of(heap, r)))
        vlhgc_eden_index(heap, r);
    word *object = vlhgc_object_covering(heap, offset);
    if (object && !(object[-1] & KEPT)) {
        object[-1] |= KEPT;
        heap->work_stack[search->count++] = (word)object;
    }
}

/* The word may be tagged or boxed, and may point just past the end of its object. */
static void consider(uintptr_t value, void *data) {
    struct search *search = data;
    size_t offset = offset_of(&search->heap->geometry, plain_address((void *)value));
    keep_object_at(search, offset);
    keep_object_at(search, offset - WORD_BYTES);
}

size_t vlhgc_roots_find_ambiguous(vlhgc_heap *heap) {
    struct search search = {heap, 0};
    if (!heap->options.conservative)
        return 0;
    EACH_LINKED (vlhgc_stack, stack, &heap->stacks)
        vlhgc_stack_read(&stack->memory, consider, &search);
    for (size_t i = 0; i < search.count; i++)
        ((word *)heap->work_stack[i])[-1] &= ~KEPT;
    EACH_REGION (heap, r)
        if (heap->stats[r].eden && bit_test(heap->live, first_bit_of(heap, r)))
            vlhgc_bitmap_clear(heap, heap->live, r);
    return search.count;
}
