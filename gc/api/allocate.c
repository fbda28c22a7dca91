/* The slow path of allocation. Mostly it only zeroes the next piece of the thread's buffer
 * (alloc/eden.h). */
#include "gc/api/api.h"

static char *find_room(struct mutator *mutator, size_t bytes) {
    ENTERED_HEAP(held, mutator);
    mutator->must_check_in = false;
    return vlhgc_schedule_allocation(mutator, bytes);
}

static bool must_check_in(const struct mutator *mutator) {
    return mutator->must_check_in || load_byte(&mutator->fast.stop_);
}

static void *refuse_type(const vlhgc_heap *heap) {
    if (heap->options.verify)
        vlhgc_fault("an allocation was given an invalid type, which vlhgc_type_error explains; or "
                    "vlhgc_new_array was given one without a tail.");
    return NULL;
}

void *vlhgc_allocate_slowly_(vlhgc_mutator *m, uint64_t header) {
    struct mutator *mutator = mutator_of(m);
    vlhgc_heap *heap = mutator->heap;
    size_t bytes = header_bytes(header);
    /* The inline paths refuse real sizes like this one. */
    if (bytes > VLHGC_MAX_OBJECT_BYTES + WORD_BYTES)
        return refuse_type(heap);
    if (heap->options.stress && ++mutator->allocations % heap->options.stress == 0) {
        ENTERED_HEAP(held, mutator);
        vlhgc_schedule_stress(mutator);
    }
    char *start = must_check_in(mutator) ? NULL : room_in_buffer(&mutator->allocator, bytes);
    if (!start && !(start = find_room(mutator, bytes)))
        return NULL;
    vlhgc_eden_claim(&mutator->allocator, start, bytes);
    word *object = (word *)start + 1;
    object[-1] = header;
    if (heap->remset.details)
        vlhgc_report_detail(heap->report, DETAIL_ALLOCATE, offset_of(&heap->space.geometry, object),
                            bytes, type_id(object));
    return object;
}
