/* A global collection: marks the whole heap in place and compacts it. It needs no card list and no
 * free region, and rebuilds every list on its way. What it leaves is all of the oldest age. */
#include "gc/cycle/collector.h"
#include "gc/policy/sizing.h"
#include "gc/remset/card_list.h"
#include "gc/weak/references.h"

static struct destination oldest_group(const vlhgc_heap *heap, struct ageing ageing,
                                       unsigned from_group) {
    const struct options *options = &heap->options;
    unsigned group =
        group_for(options, context_of(options, from_group), (unsigned)options->max_age);
    (void)ageing;
    return (struct destination){.group = (uint16_t)group,
                                .list_limit = (uint32_t)vlhgc_list_limit(outlook_of(heap), 1)};
}

static void take_every_region(vlhgc_heap *heap) {
    vlhgc_card_lists_restart(&heap->remset);
    EACH_REGION (&heap->space, r)
        vlhgc_collection_add(heap, r, VLHGC_WHOLE_HEAP, true);
    vlhgc_stats_before_collection(&heap->stats, &heap->collector->set);
    vlhgc_collection_route(heap, oldest_group, (struct ageing){0});
}

void vlhgc_global_collection(vlhgc_heap *heap, vlhgc_cause cause, bool last_resort) {
    struct copy_plan *plan = &heap->collector->plan;
    vlhgc_pause_begin(heap, VLHGC_GLOBAL, cause);
    vlhgc_mark_cancel(&heap->mark);
    if (cause == VLHGC_CAUSE_HEAP_FULL) /* sharing is no longer worth any room */
        vlhgc_regions_set_inherited(&heap->space, false);
    if (last_resort)
        vlhgc_references_set_soft_age_limit(&heap->notes, 0);
    vlhgc_collection_begin(heap);
    plan->compacting = true;
    plan->packed_header = 0;
    take_every_region(heap);
    vlhgc_collection_trace(heap);
    vlhgc_collection_compact(heap, last_resort ? LAST_RESORT : GLOBAL_COMPACTION);
    vlhgc_collection_sweep(heap);
    vlhgc_defragment_review(heap);
    vlhgc_steering_after_measuring(heap, (struct mark_facts){0});
    if (cause == VLHGC_CAUSE_REQUESTED) /* a program that asks for one wants its memory back */
        vlhgc_give_back_all(heap, FIRST_EDEN_BYTES, UNLIMITED);
    vlhgc_pause_end(heap);
}
