/* What the collector does with idle time: it marks, defragments, empties eden, and gives all free
 * memory back. */
#include "gc/cycle/collector.h"
#include "gc/cycle/schedule.h"
#include "gc/mark/helper.h"
#include "gc/policy/memory.h"
#include "gc/region/frontier.h"
#include "lib/clock.h"

static bool mark_is_worthwhile(const vlhgc_heap *heap) {
    const struct outlook *outlook = outlook_of(heap);
    uint64_t allocated =
        excess(vlhgc_steering_clock(heap), outlook->history.at_mark_end.clock_bytes);
    return heap->mark.state != MARK_IDLE ||
           vlhgc_mark_is_worth_idle_time(outlook, allocated, vlhgc_steering_time_ns(heap));
}

static bool has_cycles_to_run(const vlhgc_heap *heap) {
    return mark_is_worthwhile(heap) || heap->space.target_count || any_is_unread(&heap->remset) ||
           heap->collector->idler.stage == EMPTYING_EDEN;
}

/* A target that cannot be drained now is given up, so that idle work always comes to an end.
 * Returns the time that is left. */
static uint64_t run_cycles(struct mutator *mutator, uint64_t ns) {
    vlhgc_heap *heap = mutator->heap;
    uint64_t start_ns = clock_ns();
    vlhgc_stop(mutator);
    size_t targets = heap->space.target_count;
    uint64_t spent_ns = vlhgc_partial_collection(heap, VLHGC_CAUSE_IDLE, false);
    if (heap->collector->idler.stage == EMPTYING_EDEN)
        heap->collector->idler.stage = GIVING_BACK;
    if (targets && heap->space.target_count >= targets && heap->mark.state == MARK_IDLE &&
        !any_is_unread(&heap->remset)) {
        vlhgc_defragment_give_up(heap);
        vlhgc_steering_resize(heap);
    }
    if (!heap->options.deterministic)
        spent_ns = clock_ns() - start_ns;
    if (mark_is_worthwhile(heap))
        vlhgc_mark_increment(heap, VLHGC_CAUSE_IDLE, UNLIMITED, excess(ns, spent_ns));
    vlhgc_resume(heap);
    return heap->options.deterministic ? 0 : excess(ns, clock_ns() - start_ns);
}

static bool has_work_left(const vlhgc_heap *heap) {
    return has_cycles_to_run(heap) || heap->collector->idler.stage != KEEPING_EDEN;
}

/* With `deterministic=on` this is the clock. It stands still while there is work, or the time that
 * one mark is offered would make the next due. No wait is near an hour, and the sum must not wrap.
 */
static void count_offer(vlhgc_heap *heap, uint64_t ns) {
    const uint64_t hour_ns = (uint64_t)3600e9;
    if (!has_work_left(heap))
        heap->collector->idler.offered_ns += min_of(ns, hour_ns);
}

/* Eden and the lent regions keep their free memory until a collection closes them. */
static bool is_open_to_program(const struct space *space) {
    return space->eden_regions || bits_find(space->indexes[INDEX_LENT], 0, space->region_count,
                                            true) < space->region_count;
}

static bool holds_free_memory(const struct space *space) {
    return is_open_to_program(space) || committed_bytes(space) > held_bytes(space) ||
           bits_find(space->indexes[INDEX_FREE_PAGES], 0, space->region_count, true) <
               space->region_count;
}

/* Once begun, giving back runs to its end, whatever other threads allocate meanwhile. */
static void consider_giving_back(vlhgc_heap *heap) {
    struct idler *idler = &heap->collector->idler;
    const struct space *space = &heap->space;
    if (idler->stage != KEEPING_EDEN || !holds_free_memory(space))
        return;
    if (!idler->has_given_back ||
        vlhgc_eden_is_worth_giving_back(outlook_of(heap),
                                        space->allocated_bytes - idler->given_back_at_bytes,
                                        vlhgc_steering_time_ns(heap) - idler->given_back_ns))
        idler->stage = is_open_to_program(space) ? EMPTYING_EDEN : GIVING_BACK;
}

/* Thousands of idle heaps are not to keep threads. The next offer of work starts new ones. */
static void dismiss_helpers(vlhgc_heap *heap) {
    vlhgc_pool_dismiss(&heap->pool);
    vlhgc_frontier_dismiss(&heap->space);
}

static void give_back(vlhgc_heap *heap, uint64_t ns) {
    struct idler *idler = &heap->collector->idler;
    vlhgc_mark_helper_suspend(&heap->mark);
    if (vlhgc_give_back_all(heap, 0, vlhgc_returned_in(ns))) {
        dismiss_helpers(heap);
        *idler = (struct idler){.offered_ns = idler->offered_ns,
                                .has_given_back = true,
                                .given_back_ns = vlhgc_steering_time_ns(heap),
                                .given_back_at_bytes = heap->space.allocated_bytes};
    }
    vlhgc_mark_helper_resume(&heap->mark, heap->world.mutator_count);
}

bool vlhgc_schedule_idle(struct mutator *mutator, uint64_t ns) {
    vlhgc_heap *heap = mutator->heap;
    struct idler *idler = &heap->collector->idler;
    count_offer(heap, ns);
    if (mutator->allocator.region != NO_REGION) /* this thread has been at work again */
        idler->stage = KEEPING_EDEN;
    vlhgc_eden_leave(&mutator->allocator);
    consider_giving_back(heap);
    if (ns && has_cycles_to_run(heap)) {
        ns = run_cycles(mutator, ns);
        consider_giving_back(heap);
    }
    if (ns && idler->stage == GIVING_BACK && !has_cycles_to_run(heap))
        give_back(heap, ns);
    return has_work_left(heap);
}
