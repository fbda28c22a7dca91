/* Which cycles run, and when. A partial collection runs when eden is full, and the global mark
 * starts and ends in its wake. */
#include "gc/cycle/schedule.h"

#include "gc/cycle/collector.h"
#include "gc/policy/sizing.h"

/* ---- Allocation ---- */

static bool outside_fills_eden(const vlhgc_heap *heap) {
    return vlhgc_outside_fills_eden(outlook_of(heap), vlhgc_steering_new_heap_bytes(heap),
                                    vlhgc_steering_new_outside_bytes(heap));
}

bool vlhgc_schedule_outside_is_due(const vlhgc_heap *heap) {
    return outside_fills_eden(heap) || vlhgc_mark_increment_owed(heap).due;
}

/* Whether a partial collection is due although eden has room. Collections that the program asks
 * for start no mark, so the last case catches old data that has grown through them. */
static bool has_early_cause(const vlhgc_heap *heap, vlhgc_cause *cause) {
    const struct outlook *outlook = outlook_of(heap);
    if (*cause != VLHGC_CAUSE_EDEN_FULL && outside_fills_eden(heap))
        *cause = VLHGC_CAUSE_OUTSIDE_MEMORY;
    else if (cards_are_over_quota(&heap->remset))
        *cause = VLHGC_CAUSE_DIRTY_CARDS;
    else if (heap->collector->pause.cause == VLHGC_CAUSE_REQUESTED &&
             outlook->census.old_bytes > outlook->sizes.capacity_bytes)
        *cause = VLHGC_CAUSE_MARK_DUE;
    else
        return heap->collector->overdrawn;
    return true;
}

/* An empty eden takes an object of any size. A loan that is used up counts as a full eden. */
static bool eden_has_room(const vlhgc_heap *heap, size_t bytes) {
    const struct sizes *sizes = &outlook_of(heap)->sizes;
    uint64_t taken = eden_taken_bytes(&heap->eden);
    return heap->eden.lent_bytes < sizes->loan_bytes &&
           (!taken ||
            (taken + bytes <= sizes->eden_bytes && !vlhgc_steering_notes_fill_eden(heap)));
}

/* False if there can be no room. */
static bool take_request(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    if (bytes > heap->options.heap_limit)
        return false;
    vlhgc_eden_leave(&mutator->allocator);
    if (is_large(&heap->space, bytes))
        vlhgc_steering_large_request(heap, bytes);
    vlhgc_read_for_allocation(heap, bytes);
    return true;
}

char *vlhgc_schedule_allocation(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    if (!take_request(mutator, bytes))
        return NULL;

    /* First the debt to a running mark, unless a partial collection is about to see to that. */
    struct increment owed = vlhgc_mark_increment_owed(heap);
    if (owed.due && eden_has_room(heap, bytes) && vlhgc_try_stop(mutator)) {
        vlhgc_mark_increment(heap, VLHGC_CAUSE_MARK_DUE, owed.bytes, owed.ns);
        vlhgc_resume(heap);
    }

    /* Mostly there is room. If another thread collects first, there may be afterwards. */
    vlhgc_cause cause;
    char *start;
    do {
        bool may_grow = eden_has_room(heap, bytes);
        cause = may_grow ? VLHGC_CAUSE_HEAP_FULL : VLHGC_CAUSE_EDEN_FULL;
        if (!has_early_cause(heap, &cause) && (start = vlhgc_find_room(mutator, bytes, may_grow)))
            return start;
    } while (!vlhgc_try_stop(mutator));

    vlhgc_mark_follow_partial(heap, vlhgc_partial_collection(heap, cause, false));
    start = vlhgc_make_room(mutator, bytes);
    vlhgc_resume(heap);
    vlhgc_prepare_memory(heap); /* an eden of one region grows at no other time */
    return start;
}

char *vlhgc_schedule_allocation_without_pause(struct mutator *mutator, size_t bytes,
                                              bool *postponed) {
    vlhgc_heap *heap = mutator->heap;
    if (!take_request(mutator, bytes))
        return NULL;
    bool may_grow = eden_has_room(heap, bytes);
    char *start = vlhgc_find_room(mutator, bytes, may_grow);
    heap->collector->overdrawn |= !start;
    vlhgc_cause cause = VLHGC_CAUSE_HEAP_FULL;
    *postponed |= has_early_cause(heap, &cause) || vlhgc_mark_increment_owed(heap).due;
    return start || may_grow ? start : vlhgc_find_room(mutator, bytes, true);
}

/* ---- Cycles for other reasons ---- */

void vlhgc_schedule_poll(struct mutator *mutator) {
    vlhgc_heap *heap = mutator->heap;
    if (!cards_are_over_quota(&heap->remset) || !vlhgc_try_stop(mutator))
        return;
    vlhgc_mark_follow_partial(heap, vlhgc_partial_collection(heap, VLHGC_CAUSE_DIRTY_CARDS, false));
    vlhgc_resume(heap);
}

/* Every step is a partial collection, and each round of steps adds every other kind of cycle. */
void vlhgc_schedule_stress(struct mutator *mutator) {
    enum { START_MARK = 1, FINISH_MARK = 4, NO_MARK = 6, GLOBAL = 7, STEPS, MARK_PARTS = 4 };
    vlhgc_heap *heap = mutator->heap;
    vlhgc_stop(mutator);
    uint64_t step = heap->collector->stress_steps++ % STEPS;
    vlhgc_partial_collection(heap, VLHGC_CAUSE_STRESS, false);
    uint64_t part = step_bytes(&heap->options, 1 + outlook_of(heap)->census.old_bytes / MARK_PARTS);
    if (step == GLOBAL)
        vlhgc_global_collection(heap, VLHGC_CAUSE_STRESS, false);
    else if (step == START_MARK ||
             (step > START_MARK && step < NO_MARK && heap->mark.state != MARK_IDLE))
        vlhgc_mark_increment(heap, VLHGC_CAUSE_STRESS, step < FINISH_MARK ? part : UNLIMITED,
                             UNLIMITED);
    vlhgc_resume(heap);
}

void vlhgc_schedule_request(struct mutator *mutator, vlhgc_cycle_kind kind) {
    vlhgc_heap *heap = mutator->heap;
    vlhgc_stop(mutator);
    if (kind == VLHGC_GLOBAL)
        vlhgc_global_collection(heap, VLHGC_CAUSE_REQUESTED, false);
    else
        vlhgc_partial_collection(heap, VLHGC_CAUSE_REQUESTED, false);
    if (kind == VLHGC_MARK_INCREMENT)
        vlhgc_mark_increment(
            heap, VLHGC_CAUSE_REQUESTED,
            heap->mark.state == MARK_SWEEPING ? UNLIMITED : step_bytes(&heap->options, UNLIMITED),
            target_ns(&heap->options) / 2);
    vlhgc_resume(heap);
}
