/* What the collector does with idle time: it marks, defragments, and gives memory back. */
#include "gc/cycle/collector.h"
#include "gc/cycle/schedule.h"
#include "gc/region/space.h"
#include "lib/clock.h"

static bool mark_is_worthwhile(const vlhgc_heap *heap) {
    const struct outlook *outlook = outlook_of(heap);
    uint64_t allocated =
        excess(vlhgc_steering_clock(heap), outlook->history.at_mark_end.clock_bytes);
    return heap->mark.state != MARK_IDLE || vlhgc_mark_is_worth_idle_time(outlook, allocated);
}

static bool has_cycles_to_run(const vlhgc_heap *heap) {
    return mark_is_worthwhile(heap) || heap->space.target_count;
}

static size_t needed_regions(const vlhgc_heap *heap) {
    return heap->space.regions_in_use +
           outlook_of(heap)->sizes.eden_bytes / heap->space.region_bytes;
}

/* A target that cannot be drained now is given up, so that idle work always comes to an end. */
static void run_cycles(struct mutator *mutator, uint64_t ns) {
    vlhgc_heap *heap = mutator->heap;
    uint64_t start_ns = clock_ns();
    vlhgc_stop(mutator);
    size_t targets = heap->space.target_count;
    uint64_t spent_ns = vlhgc_partial_collection(heap, VLHGC_CAUSE_IDLE, false);
    if (targets && heap->space.target_count >= targets && heap->mark.state == MARK_IDLE) {
        vlhgc_defragment_give_up(heap);
        vlhgc_steering_resize(heap);
    }
    if (!heap->options.deterministic)
        spent_ns = clock_ns() - start_ns;
    if (mark_is_worthwhile(heap))
        vlhgc_mark_increment(heap, VLHGC_CAUSE_IDLE, UNLIMITED, excess(ns, spent_ns));
    vlhgc_resume(heap);
}

static void give_memory_back(vlhgc_heap *heap, uint64_t ns) {
    const double returned_bytes_per_ns = 4; /* what the system manages */
    size_t regions = divide_up(scaled(ns, returned_bytes_per_ns), heap->space.region_bytes);
    vlhgc_space_trim(&heap->space,
                     max_of(needed_regions(heap), excess(heap->space.regions_committed, regions)));
}

bool vlhgc_schedule_idle(struct mutator *mutator, uint64_t ns) {
    vlhgc_heap *heap = mutator->heap;
    vlhgc_eden_account(&mutator->allocator);
    if (ns && has_cycles_to_run(heap))
        run_cycles(mutator, ns);
    else if (ns)
        give_memory_back(heap, ns);
    return has_cycles_to_run(heap) || heap->space.regions_committed > needed_regions(heap);
}
