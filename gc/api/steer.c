/* Asking for cycles, and hearing of them. */
#include <string.h>

#include "gc/api/api.h"
#include "gc/cycle/collector.h"
#include "gc/cycle/schedule.h"
#include "gc/report/report.h"

void vlhgc_collect(vlhgc_mutator *m, vlhgc_cycle_kind kind) {
    ENTERED_HEAP(held, mutator_of(m));
    vlhgc_schedule_request(mutator_of(m), kind);
}

bool vlhgc_idle(vlhgc_mutator *m, uint64_t microseconds) {
    ENTERED_HEAP(held, mutator_of(m));
    return vlhgc_schedule_idle(mutator_of(m), scaled(microseconds, 1000));
}

bool vlhgc_set_outside_bytes(vlhgc_mutator *m, void *object, size_t bytes) {
    const uint64_t most_bytes = (uint64_t)1 << 40; /* so that no sum wraps */
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    struct note *note =
        !address ? NULL
                 : (bytes ? vlhgc_note_ensure : vlhgc_note_find)(heap, address, NOTE_OUTSIDE, NULL);
    if (!note)
        return !address || !bytes;
    heap->outside_bytes -= note->number;
    heap->outside_bytes += note->number = min_of(bytes, most_bytes);
    if (!bytes)
        vlhgc_note_remove(heap, note);
    if (vlhgc_schedule_outside_is_due(heap))
        check_in_soon(mutator_of(m));
    return true;
}

void vlhgc_set_policy(vlhgc_heap *heap, vlhgc_policy_fn *policy, void *data) {
    LOCKED_HEAP(held, heap);
    heap->collector->choosing.policy = policy;
    heap->collector->choosing.policy_data = data;
    vlhgc_report_custom_policy(heap->report, policy != NULL);
}

void vlhgc_on_cycle(vlhgc_heap *heap, vlhgc_cycle_fn *callback, void *data) {
    LOCKED_HEAP(held, heap);
    heap->collector->pause.callback = callback;
    heap->collector->pause.callback_data = data;
}

void vlhgc_last_cycle(vlhgc_mutator *m, vlhgc_cycle_fn *callback, void *data) {
    ENTERED_HEAP(heap, mutator_of(m));
    vlhgc_world_stop(mutator_of(m));
    vlhgc_pause_refresh(heap);
    callback(&heap->collector->pause.cycle, data);
    vlhgc_world_resume(heap);
}

void vlhgc_get_stats(vlhgc_heap *heap, vlhgc_global_stats *stats, size_t size) {
    LOCKED_HEAP(held, heap);
    vlhgc_pause_refresh(heap);
    vlhgc_global_stats known = heap->collector->pause.global;
    known.size = min_of(size, sizeof known);
    memset(stats, 0, size);
    memcpy(stats, &known, known.size);
}
