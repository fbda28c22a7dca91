/* Asking for cycles, and hearing of them. */
#include <string.h>

#include "gc/api/api.h"
#include "gc/api/attachment.h"

void vlhgc_collect(vlhgc_mutator *m, vlhgc_cycle_kind kind) {
    ENTERED_HEAP(held, mutator_of(m));
    vlhgc_schedule_request(mutator_of(m), kind);
}

bool vlhgc_idle(vlhgc_mutator *m, uint64_t microseconds) {
    ENTERED_HEAP(held, mutator_of(m));
    return vlhgc_schedule_idle(mutator_of(m), scaled(microseconds, 1000));
}

/* The scheduler needs the heap's lock. So a thread asks it only after declaring so much, which is
 * little beside any eden. */
#define UNSCHEDULED_OUTSIDE_BYTES (64 * KIB)

bool vlhgc_set_outside_bytes(vlhgc_mutator *m, void *object, size_t bytes) {
    struct mutator *mutator = mutator_of(m);
    word *address = object_in(heap_of(m), object);
    if (!address)
        return true;
    if (!vlhgc_record_outside_bytes(notes_of(m), taker_of(m), address, bytes))
        return false;
    mutator->unscheduled_outside_bytes += min_of(bytes, UNSCHEDULED_OUTSIDE_BYTES);
    if (mutator->unscheduled_outside_bytes < UNSCHEDULED_OUTSIDE_BYTES)
        return true;
    mutator->unscheduled_outside_bytes = 0;
    LOCKED_HEAP(heap, heap_of(m));
    if (vlhgc_schedule_outside_is_due(heap))
        check_in_soon(mutator);
    return true;
}

/* A thread that is not attached leaves it to the others to notice, with their next buffers. */
void vlhgc_add_outside_bytes(vlhgc_heap *heap, ptrdiff_t bytes) {
    uint64_t before = add_outside_bytes(&heap->notes, (uint64_t)bytes);
    if (bytes <= 0 ||
        before % UNSCHEDULED_OUTSIDE_BYTES + (size_t)bytes < UNSCHEDULED_OUTSIDE_BYTES)
        return;
    struct mutator *mutator = vlhgc_attachment_find(heap);
    LOCKED_HEAP(held, heap);
    if (mutator && heap->world.stopping != mutator && vlhgc_schedule_outside_is_due(heap))
        check_in_soon(mutator);
}

void vlhgc_before_pause(vlhgc_heap *heap, vlhgc_pause_fn *hook, void *data) {
    LOCKED_HEAP(held, heap);
    vlhgc_collector_before_pause(heap, hook, data);
}

void vlhgc_set_policy(vlhgc_heap *heap, vlhgc_policy_fn *policy, void *data) {
    LOCKED_HEAP(held, heap);
    vlhgc_collector_set_policy(heap, policy, data);
    vlhgc_report_custom_policy(heap->report, policy != NULL);
}

void vlhgc_on_cycle(vlhgc_heap *heap, vlhgc_cycle_fn *callback, void *data) {
    LOCKED_HEAP(held, heap);
    vlhgc_collector_on_cycle(heap, callback, data);
}

void vlhgc_last_cycle(vlhgc_mutator *m, vlhgc_cycle_fn *callback, void *data) {
    ENTERED_HEAP(heap, mutator_of(m));
    vlhgc_stop(mutator_of(m));
    vlhgc_stats_publish(&heap->stats);
    vlhgc_stats_refresh(&heap->stats);
    callback(&heap->stats.cycle, data);
    vlhgc_resume(heap);
}

void vlhgc_get_stats(vlhgc_heap *heap, vlhgc_global_stats *stats, size_t size) {
    LOCKED_HEAP(held, heap);
    vlhgc_stats_refresh(&heap->stats);
    vlhgc_global_stats known = heap->stats.global;
    known.size = min_of(size, sizeof known);
    memset(stats, 0, size);
    memcpy(stats, &known, known.size);
}
