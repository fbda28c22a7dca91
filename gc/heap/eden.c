#include "gc/heap/eden.h"

#include "gc/heap/space.h"

static void extend(vlhgc_heap *heap, size_t r, char *top) {
    size_t bytes = (size_t)(top - heap->regions[r].top);
    heap->regions[r].top = top;
    heap->stats[r].used_bytes += bytes;
    heap->allocated_bytes += bytes;
}

static size_t room_in(const vlhgc_heap *heap, size_t r) {
    return r == NO_REGION ? 0 : (size_t)(region_start(heap, r + 1) - heap->regions[r].top);
}

void vlhgc_eden_account(struct mutator *mutator) {
    if (mutator->region != NO_REGION)
        extend(mutator->heap, mutator->region, mutator->fast.top_);
}

void vlhgc_eden_leave(struct mutator *mutator) {
    vlhgc_heap *heap = mutator->heap;
    size_t *open = &heap->open_eden[mutator->context];
    vlhgc_eden_account(mutator);
    if (room_in(heap, mutator->region) > max_of(room_in(heap, *open), heap->region_bytes / 16))
        *open = mutator->region;
    mutator->region = NO_REGION;
    mutator->fast.top_ = mutator->fast.limit_ = mutator->region_end = NULL;
}

bool vlhgc_eden_enter(struct mutator *mutator, size_t bytes, bool may_grow) {
    vlhgc_heap *heap = mutator->heap;
    size_t r = heap->open_eden[mutator->context];
    if (room_in(heap, r) >= bytes) {
        heap->open_eden[mutator->context] = NO_REGION;
    } else {
        r = may_grow ? vlhgc_space_take_small(heap, group_for(heap, mutator->context, 0), true)
                     : NO_REGION;
        if (r == NO_REGION)
            return false;
        heap->eden_regions++;
    }
    mutator->region = r;
    mutator->fast.top_ = mutator->fast.limit_ = heap->regions[r].top;
    mutator->region_end = region_start(heap, r + 1);
    return true;
}

char *vlhgc_eden_take_large(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    size_t count = divide_up(bytes, heap->region_bytes);
    size_t spine = vlhgc_space_take_large(heap, group_for(heap, mutator->context, 0), count);
    if (spine == NO_REGION)
        return NULL;
    char *start = heap->regions[spine].top = region_start(heap, spine);
    extend(heap, spine, start + bytes);
    heap->eden_regions += count;
    return start;
}

void vlhgc_eden_close(vlhgc_heap *heap) {
    EACH_LINKED (struct mutator, mutator, &heap->mutators)
        vlhgc_eden_leave(mutator);
    for (size_t context = 0; context < MAX_CONTEXTS; context++)
        heap->open_eden[context] = NO_REGION;
}
