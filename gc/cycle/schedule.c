/* Which cycles run, and when. A partial collection runs when eden is full, and the global mark
 * starts and ends in its wake. */
#include "gc/cycle/schedule.h"

#include "gc/cycle/collector.h"
#include "gc/cycle/world.h"
#include "gc/heap/eden.h"
#include "gc/heap/frontier.h"

#define LEAST_PREPARED_BYTES (6 * MIB)
#define MOST_PREPARED_BYTES (32 * MIB)
enum { STRESS_PERIOD = 8, LEAST_CARD_QUOTA = 4096 };

/* ---- Allocation ---- */

bool vlhgc_schedule_outside_is_due(const vlhgc_heap *heap) {
    const struct collector *collector = heap->collector;
    return excess(heap->outside_bytes, collector->outside_bytes_at_collection) >=
           max_of(collector->pause.global.eden_bytes, LEAST_OUTSIDE_BYTES);
}

uint64_t vlhgc_schedule_card_quota(const vlhgc_heap *heap) {
    double ns_per_card = BYTES_PER_CARD * heap->collector->sizing.ns_per_survivor_byte;
    return max_of(scaled(vlhgc_sizing_target_ns(heap), YOUNG_SHARE_OF_PAUSE / ns_per_card),
                  LEAST_CARD_QUOTA);
}

static char *try_allocation(struct mutator *mutator, size_t bytes, bool may_grow) {
    if (is_large(mutator->heap, bytes))
        return may_grow ? vlhgc_eden_take_large(mutator, bytes) : NULL;
    if (bytes <= (size_t)(mutator->region_end - mutator->fast.top_))
        return mutator->fast.top_;
    vlhgc_eden_leave(mutator);
    return vlhgc_eden_enter(mutator, bytes, may_grow) ? mutator->fast.top_
                                                      : vlhgc_gaps_allocate(mutator, bytes);
}

/* Ever longer pauses, until the object fits. */
static char *allocate_in_full_heap(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    char *start = NULL;
    if (heap->collector->pacing.may_finish) {
        vlhgc_mark_increment(heap, VLHGC_CAUSE_HEAP_FULL, UNLIMITED, UNLIMITED);
        start = try_allocation(mutator, bytes, true);
    }
    for (int attempt = 0; !start && heap->mark.defragment_target_count && attempt < 2; attempt++) {
        vlhgc_partial_collection(heap, VLHGC_CAUSE_HEAP_FULL, attempt > 0);
        start = try_allocation(mutator, bytes, true);
    }
    for (int attempt = 0; !start && attempt < 2; attempt++) {
        vlhgc_global_collection(heap, VLHGC_CAUSE_HEAP_FULL, attempt > 0);
        vlhgc_gaps_open(heap);
        start = try_allocation(mutator, bytes, true);
    }
    return start;
}

/* Whether a partial collection is due although eden has room. Collections that the program asks
 * for start no mark, so the last case catches old data that has grown through them. */
static bool early_cause(const struct mutator *mutator, vlhgc_cause *cause) {
    const vlhgc_heap *heap = mutator->heap;
    const struct collector *collector = heap->collector;
    if (vlhgc_schedule_outside_is_due(heap))
        *cause = VLHGC_CAUSE_OUTSIDE_MEMORY;
    else if (mutator->dirtied_cards >= vlhgc_schedule_card_quota(heap))
        *cause = VLHGC_CAUSE_DIRTY_CARDS;
    else if (collector->pause.cycle.cause == VLHGC_CAUSE_REQUESTED &&
             collector->sizing.old_bytes > collector->pause.global.capacity_bytes)
        *cause = VLHGC_CAUSE_MARK_DUE;
    else
        return false;
    return true;
}

/* The rest of eden and its survivors may need more regions than are spare. A small heap starts no
 * thread for that. */
static void prepare_memory(vlhgc_heap *heap) {
    const struct collector *collector = heap->collector;
    const struct sizing *sizing = &collector->sizing;
    size_t regions = heap->regions_in_use - heap->eden_regions +
                     scaled(sizing->eden_regions, 1 + sizing->eden_survival) +
                     2 * heap->options.workers;
    uint64_t bytes = excess(regions, heap->regions_committed) * heap->region_bytes;
    if (bytes && vlhgc_mark_is_concurrent(heap) && heap->regions_committed == heap->region_count &&
        heap->region_count * heap->region_bytes >= LEAST_PREPARED_BYTES)
        vlhgc_frontier_prepare(heap, min_of(bytes + LEAST_PREPARED_BYTES, MOST_PREPARED_BYTES),
                               collector->pause.global.capacity_bytes);
    vlhgc_frontier_prepare_more_tables(heap);
}

char *vlhgc_schedule_allocation(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    size_t regions = divide_up(bytes, heap->region_bytes);
    if (regions > heap->region_limit)
        return NULL;
    vlhgc_eden_account(mutator);
    prepare_memory(heap);
    if (vlhgc_pacing_is_behind(heap) && vlhgc_world_try_stop(mutator)) {
        vlhgc_pacing_catch_up(heap);
        vlhgc_world_resume(heap);
    }
    vlhgc_cause cause;
    char *start;
    do {
        bool eden_has_room = !heap->eden_regions ||
                             heap->eden_regions + regions <= heap->collector->sizing.eden_regions;
        cause = eden_has_room ? VLHGC_CAUSE_HEAP_FULL : VLHGC_CAUSE_EDEN_FULL;
        if (!early_cause(mutator, &cause) &&
            (start = try_allocation(mutator, bytes, eden_has_room)))
            return start;
    } while (!vlhgc_world_try_stop(mutator));
    vlhgc_partial_collection(heap, cause, false);
    vlhgc_pacing_follow_partial(heap);
    start = try_allocation(mutator, bytes, true);
    if (!start)
        start = allocate_in_full_heap(mutator, bytes);
    vlhgc_world_resume(heap);
    return start;
}

/* ---- Cycles for other reasons ---- */

void vlhgc_schedule_stress(struct mutator *mutator) {
    vlhgc_heap *heap = mutator->heap;
    vlhgc_world_stop(mutator);
    uint64_t step = heap->collector->stress_steps++ % STRESS_PERIOD;
    vlhgc_partial_collection(heap, VLHGC_CAUSE_STRESS, false);
    if (step == STRESS_PERIOD - 1)
        vlhgc_global_collection(heap, VLHGC_CAUSE_STRESS, false);
    else if (step > 0 && step < STRESS_PERIOD - 2 &&
             (step == 1 || heap->mark.phase != VLHGC_MARK_IDLE))
        vlhgc_pacing_advance(
            heap, VLHGC_CAUSE_STRESS,
            step < 4 ? vlhgc_pacing_step_bytes(heap, 1 + heap->collector->sizing.old_bytes / 4)
                     : UNLIMITED,
            UNLIMITED);
    vlhgc_world_resume(heap);
}

void vlhgc_schedule_request(struct mutator *mutator, vlhgc_cycle_kind kind) {
    vlhgc_heap *heap = mutator->heap;
    vlhgc_world_stop(mutator);
    if (kind == VLHGC_GLOBAL)
        vlhgc_global_collection(heap, VLHGC_CAUSE_REQUESTED, false);
    else
        vlhgc_partial_collection(heap, VLHGC_CAUSE_REQUESTED, false);
    if (kind == VLHGC_MARK_INCREMENT)
        vlhgc_pacing_advance(heap, VLHGC_CAUSE_REQUESTED,
                             is_marking(heap) || heap->mark.phase == VLHGC_MARK_IDLE
                                 ? vlhgc_pacing_step_bytes(heap, UNLIMITED)
                                 : UNLIMITED,
                             vlhgc_sizing_target_ns(heap) / 2);
    vlhgc_world_resume(heap);
}
