#include "gc/heap/object.h"

#include <string.h>

void vlhgc_visit(vlhgc_visitor *visitor, void *slot) {
    visitor->visit(visitor, slot);
}

void vlhgc_visit_range(vlhgc_visitor *visitor, void *first_slot, size_t count) {
    for (size_t i = 0; i < count; i++)
        visitor->visit(visitor, (word *)first_slot + i);
}

void vlhgc_object_visit(const vlhgc_heap *heap, word *object, vlhgc_visitor *visitor) {
    word header = header_of(object);
    struct slots slots = slots_of(heap->types, object, header);
    vlhgc_trace_fn *trace = heap->types[vlhgc_header_type_(header)].trace;
    visitor->holder = object;
    if (trace)
        trace(object, visitor);
    for (size_t i = 0; i < slots.listed_count; i++)
        visitor->visit(visitor, object + slots.listed[i]);
    for (word *slot = slots.run; slot < slots.run_end; slot++)
        visitor->visit(visitor, slot);
}

static word *if_covering(const vlhgc_heap *heap, size_t start_bit, size_t bit) {
    word *object = object_at_bit(&heap->geometry, start_bit);
    return bit - start_bit < object_bytes(object) / WORD_BYTES ? object : NULL;
}

/* Searches the bitmap backwards. Inside a big array that is a long way, and is often repeated, so
 * each region remembers where the last long search ended. */
word *vlhgc_object_covering(vlhgc_heap *heap, size_t offset) {
    size_t r = offset >> heap->geometry.region_shift, bit = offset / WORD_BYTES;
    if (heap->stats[r].kind != VLHGC_REGION_SMALL) {
        size_t first =
            first_bit_of(heap, heap->stats[r].kind == VLHGC_REGION_LEAF ? heap->stats[r].spine : r);
        return bit_test(heap->live, first) ? if_covering(heap, first, bit) : NULL;
    }
    size_t floor = first_bit_of(heap, r), nearby = max_of(floor, excess(bit / 64, 2) * 64);
    size_t found = bits_find_last(heap->live, nearby, bit);
    if (found != NO_BIT)
        return if_covering(heap, found, bit);
    size_t hint = floor + load_word(&heap->regions[r].last_found);
    if (hint < nearby && bits_find(heap->live, hint, hint + 1, true) == hint &&
        if_covering(heap, hint, bit))
        return object_at_bit(&heap->geometry, hint);
    found = bits_find_last(heap->live, floor, bit);
    if (found == NO_BIT)
        return NULL;
    store_word(&heap->regions[r].last_found, found - floor);
    return if_covering(heap, found, bit);
}

void vlhgc_eden_index(vlhgc_heap *heap, size_t region) {
    const char *previous = "nothing";
    for (char *at = region_start(heap, region), *top = heap->regions[region].top; at < top;) {
        word *object = (word *)at + 1;
        size_t bytes = object_bytes(object);
        if (bytes < MIN_OBJECT_BYTES || bytes > (size_t)(top - at) || !type_of(heap, object)->name)
            vlhgc_fault("the header of the object at %p is overwritten. It follows '%s', which was "
                        "probably written past its end.",
                        (void *)object, previous);
        bit_set(heap->live, bit_of(&heap->geometry, object));
        previous = type_of(heap, object)->name;
        at += bytes;
    }
}

void vlhgc_eden_index_all(vlhgc_heap *heap) {
    EACH_REGION (heap, r)
        if (heap->stats[r].eden)
            vlhgc_eden_index(heap, r);
}

void vlhgc_eden_unindex_all(vlhgc_heap *heap) {
    EACH_REGION (heap, r)
        if (heap->stats[r].eden)
            vlhgc_bitmap_clear(heap, heap->live, r);
}

void vlhgc_bitmap_clear(const vlhgc_heap *heap, uint64_t *bitmap, size_t region) {
    memset(bitmap + first_bit_of(heap, region) / 64, 0, heap->region_bytes / 64);
}
