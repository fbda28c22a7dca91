#include "gc/heap/frontier.h"

#include "gc/heap/object.h"
#include "lib/memory.h"

static uint64_t frontier(const vlhgc_heap *heap) {
    return divide_up(heap->region_count * heap->region_bytes, HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
}

static void populate(void *data, unsigned helper) {
    vlhgc_heap *heap = data;
    (void)helper;
    for (; heap->frontier_ready + HUGE_PAGE_BYTES <= load_word(&heap->frontier_wanted);
         heap->frontier_ready += HUGE_PAGE_BYTES)
        vlhgc_memory_populate(heap->geometry.start + heap->frontier_ready, HUGE_PAGE_BYTES);
}

void vlhgc_frontier_prepare(vlhgc_heap *heap, uint64_t bytes, uint64_t end) {
    end = min_of(end, frontier(heap) + bytes);
    if (end < max_of(heap->frontier_wanted, frontier(heap)) + HUGE_PAGE_BYTES)
        return;
    store_word(&heap->frontier_wanted, end);
    if (vlhgc_pool_is_busy(&heap->frontier_pool))
        return;
    vlhgc_pool_withdraw(&heap->frontier_pool);
    heap->frontier_ready = max_of(heap->frontier_ready, frontier(heap));
    vlhgc_pool_offer(&heap->frontier_pool, populate, heap, 1);
}

void vlhgc_frontier_prepare_marks(vlhgc_heap *heap) {
    enum { REGIONS_PER_CALL = 8 };
    for (size_t i = 0; i < REGIONS_PER_CALL; i++) {
        size_t r = heap->marks_cursor++ % heap->region_count;
        if (heap->stats[r].kind != VLHGC_REGION_SMALL || heap->regions[r].marks_resident)
            continue;
        vlhgc_memory_populate(heap->marked + first_bit_of(heap, r) / 64, heap->region_bytes / 64);
        heap->regions[r].marks_resident = true;
    }
}

void vlhgc_frontier_retreat(vlhgc_heap *heap) {
    size_t used = heap->region_count * heap->region_bytes;
    store_word(&heap->frontier_wanted, 0);
    vlhgc_pool_withdraw(&heap->frontier_pool);
    if (heap->frontier_ready > used)
        vlhgc_memory_release(heap->geometry.start + used, heap->frontier_ready - used);
    heap->frontier_ready = 0;
}
