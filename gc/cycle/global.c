/* A global collection: marks the whole heap in place and compacts it. It needs no card list and no
 * free region, and rebuilds every list on its way. */
#include "gc/cycle/collector.h"
#include "gc/heap/card_list.h"
#include "gc/heap/frontier.h"
#include "gc/heap/space.h"
#include "gc/trace/mark.h"

#define KEPT_SPARE_BYTES (4 * MIB)

static void take_every_region(vlhgc_heap *heap) {
    EACH_REGION (heap, r) {
        vlhgc_region_stats *stats = &heap->stats[r];
        heap->regions[r].card_limit = stats->list_state == VLHGC_LIST_OVERFLOWED
                                          ? vlhgc_card_list_full_limit(heap)
                                          : vlhgc_card_list_cheap_limit(heap);
        heap->list_work.lists_rebuilt += stats->list_state != VLHGC_LIST_ACCURATE;
        stats->list_state = VLHGC_LIST_ACCURATE;
        vlhgc_collection_add(heap, r, VLHGC_WHOLE_HEAP, true);
    }
    vlhgc_card_list_empty_all(heap);
}

void vlhgc_global_collection(vlhgc_heap *heap, vlhgc_cause cause, bool last_resort) {
    vlhgc_pause_begin(heap, VLHGC_GLOBAL, cause);
    vlhgc_mark_cancel(heap);
    heap->mark.phase = VLHGC_MARK_IDLE;
    heap->collector->pacing.may_finish = false;
    if (last_resort)
        heap->soft_age_limit = 0;
    struct trace_plan plan = {.ambiguous_count = vlhgc_collection_begin(heap), .compacting = true};
    take_every_region(heap);
    vlhgc_collection_run(heap, &plan,
                         heap->region_bytes - (last_resort ? 0 : heap->region_bytes / 64));
    EACH_REGION (heap, r) {
        heap->stats[r].group = (uint16_t)oldest_group_beside(heap, heap->stats[r].group);
        vlhgc_defragment_review(heap, r);
        heap->stats[r].defragment_target = false;
    }
    vlhgc_sizing_after_mark(heap, 0);
    if (cause == VLHGC_CAUSE_REQUESTED) {
        vlhgc_space_trim(heap, heap->regions_in_use + KEPT_SPARE_BYTES / heap->region_bytes);
        vlhgc_mark_discard_bitmap(heap);
        vlhgc_mark_discard_stacks(heap);
        vlhgc_frontier_retreat(heap);
    }
    vlhgc_pause_end(heap);
}
