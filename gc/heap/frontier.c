#include "gc/heap/frontier.h"

#include "gc/heap/object.h"
#include "lib/memory.h"

#define MOST_UNPREPARED_BYTES (32 * MIB) /* outside eden */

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

static void populate_part(const vlhgc_heap *heap, void *table, size_t divisor, size_t r) {
    size_t bytes = heap->region_bytes / divisor;
    vlhgc_memory_populate((char *)table + r * bytes, bytes);
}

void vlhgc_frontier_prepare_tables(vlhgc_heap *heap, size_t r) {
    if (heap->regions[r].tables_ready || heap->stats[r].kind != VLHGC_REGION_SMALL ||
        (heap->regions_in_use - heap->eden_regions) * heap->region_bytes <= MOST_UNPREPARED_BYTES)
        return;
    populate_part(heap, heap->live, 64, r);
    populate_part(heap, heap->marked, 64, r);
    populate_part(heap, heap->mark_stack, PREPARED_DIVISOR, r);
    populate_part(heap, heap->buffers, PREPARED_DIVISOR, r);
    heap->regions[r].tables_ready = true;
}

void vlhgc_frontier_prepare_more_tables(vlhgc_heap *heap) {
    enum { REGIONS_PER_CALL = 8 };
    for (size_t i = 0; i < min_of(REGIONS_PER_CALL, heap->region_count); i++)
        vlhgc_frontier_prepare_tables(heap, heap->tables_cursor++ % heap->region_count);
}

void vlhgc_frontier_retreat(vlhgc_heap *heap) {
    size_t used = heap->region_count * heap->region_bytes;
    store_word(&heap->frontier_wanted, 0);
    vlhgc_pool_withdraw(&heap->frontier_pool);
    if (heap->frontier_ready > used)
        vlhgc_memory_release(heap->geometry.start + used, heap->frontier_ready - used);
    heap->frontier_ready = 0;
}
