/* What the collector does with idle time: it marks, defragments, and gives memory back. */
#include "gc/cycle/collector.h"
#include "gc/cycle/schedule.h"
#include "gc/cycle/world.h"
#include "gc/heap/eden.h"
#include "gc/heap/space.h"
#include "lib/clock.h"

static bool mark_is_worth_idle_time(const vlhgc_heap *heap) {
    const struct collector *collector = heap->collector;
    return heap->mark.phase != VLHGC_MARK_IDLE ||
           heap->allocated_bytes - collector->pacing.ended_at_bytes >
               collector->sizing.old_bytes / 16 + heap->region_bytes / 4;
}

static bool has_spare_memory(const vlhgc_heap *heap) {
    return heap->regions_committed > heap->regions_in_use + heap->collector->sizing.eden_regions;
}

/* A target that cannot be drained now is given up, so that idle work always comes to an end. */
static void drain_targets_when_idle(vlhgc_heap *heap) {
    uint64_t targets = heap->mark.defragment_target_count;
    vlhgc_partial_collection(heap, VLHGC_CAUSE_IDLE, false);
    if (targets && heap->mark.defragment_target_count >= targets &&
        heap->mark.phase == VLHGC_MARK_IDLE) {
        EACH_REGION (heap, r)
            heap->stats[r].defragment_target = false;
        vlhgc_sizing_apply(heap);
    }
}

bool vlhgc_schedule_idle(struct mutator *mutator, uint64_t ns) {
    vlhgc_heap *heap = mutator->heap;
    uint64_t start_ns = clock_ns();
    vlhgc_eden_account(mutator);
    if (ns && (mark_is_worth_idle_time(heap) || heap->mark.defragment_target_count)) {
        vlhgc_world_stop(mutator);
        drain_targets_when_idle(heap);
        ns = excess(ns, heap->options.deterministic ? vlhgc_pause_cost_ns(heap)
                                                    : clock_ns() - start_ns);
        if (mark_is_worth_idle_time(heap))
            vlhgc_pacing_advance(heap, VLHGC_CAUSE_IDLE, UNLIMITED, ns);
        vlhgc_world_resume(heap);
    } else if (ns) {
        size_t trimmed = divide_up(min_of(ns, 1000 * MIB) * 4, heap->region_bytes);
        vlhgc_space_trim(heap, max_of(heap->regions_in_use + heap->collector->sizing.eden_regions,
                                      excess(heap->regions_committed, trimmed)));
    }
    return mark_is_worth_idle_time(heap) || heap->mark.defragment_target_count ||
           has_spare_memory(heap);
}
