/* What every pause does around its work: checks, timing, statistics, logs and the callback. */
#include <string.h>

#include "gc/cycle/collector.h"
#include "gc/heap/card_list.h"
#include "gc/heap/verify.h"
#include "gc/report/report.h"
#include "lib/clock.h"

void vlhgc_pause_init(vlhgc_heap *heap) {
    struct pause *pause = &heap->collector->pause;
    pause->epoch_ns = clock_ns();
    pause->global.size = sizeof pause->global;
    pause->remembered_set.size = sizeof pause->remembered_set;
    heap->work.size = sizeof heap->work;
    heap->mark.size = sizeof heap->mark;
    pause->cycle = (vlhgc_cycle){
        .size = sizeof pause->cycle,
        .phase_ns = pause->phase_ns,
        .region_bytes = heap->region_bytes,
        .max_age = (unsigned)heap->options.max_age,
        .copy_forward = &heap->work,
        .remembered_set = &pause->remembered_set,
        .global = &pause->global,
        .mark = &heap->mark,
        .collection_set = heap->set.members,
        .transfers = heap->transfers,
        .groups = heap->groups,
        .regions = heap->stats,
    };
}

void vlhgc_pause_refresh(vlhgc_heap *heap) {
    struct pause *pause = &heap->collector->pause;
    vlhgc_global_stats *global = &pause->global;
    global->used_bytes = 0;
    for (size_t r = 0; r < heap->region_count; r++)
        global->used_bytes += heap->stats[r].used_bytes;
    global->allocated_bytes = heap->allocated_bytes;
    global->committed_bytes = heap->regions_committed * heap->region_bytes;
    global->limit_bytes = heap->options.heap_limit;
    global->outside_bytes = heap->outside_bytes;
    pause->cycle.group_count = heap->group_count;
    pause->cycle.region_count = heap->region_count;
}

void vlhgc_pause_begin(vlhgc_heap *heap, vlhgc_cycle_kind kind, vlhgc_cause cause) {
    struct pause *pause = &heap->collector->pause;
    vlhgc_cycle *cycle = &pause->cycle;
    if (heap->options.verify && !pause->verified)
        vlhgc_verify_heap(heap);
    else if (heap->options.stress)
        vlhgc_verify_quickly(heap);
    vlhgc_report_pause(heap->report, heap->stats, heap->region_count);

    pause->phase = VLHGC_PHASE_SELECT;
    pause->phase_start_ns = clock_ns();
    memset(pause->phase_ns, 0, sizeof pause->phase_ns);
    vlhgc_pause_refresh(heap);
    cycle->kind = kind;
    cycle->cause = cause;
    cycle->compacted = cycle->swept = false;
    cycle->start_ns = pause->phase_start_ns - pause->epoch_ns;
    cycle->used_before_bytes = pause->global.used_bytes;
    cycle->snapshot = NULL;
    cycle->selection = NULL;
    cycle->policy_faults = 0;
    pause->global.eden_region_change = 0;
    pause->global.ready_to_resize_at_global_end = false;
    heap->work = (vlhgc_copy_forward_stats){.size = sizeof heap->work,
                                            .cycle_start_time_us = cycle->start_ns / 1000};
    heap->mark.started = heap->mark.finished = heap->mark.swept = false;
    heap->set.count = heap->transfer_count = 0;
}

void vlhgc_pause_phase(vlhgc_heap *heap, vlhgc_phase phase) {
    struct pause *pause = &heap->collector->pause;
    uint64_t now = clock_ns();
    pause->phase_ns[pause->phase] += now - pause->phase_start_ns;
    pause->phase = phase;
    pause->phase_start_ns = now;
}

uint64_t vlhgc_pause_cost_ns(const vlhgc_heap *heap) {
    const struct pause *pause = &heap->collector->pause;
    const vlhgc_copy_forward_stats *work = &heap->work;
    if (!heap->options.deterministic)
        return clock_ns() - pause->epoch_ns - pause->cycle.start_ns;
    return MODEL_NS_PER_PAUSE +
           (work->copy_bytes + work->scan_bytes + work->cards_scanned * BYTES_PER_CARD) /
               MODEL_BYTES_PER_NS +
           work->root_slots * NS_PER_ROOT;
}

static void count_cycle(vlhgc_global_stats *global, const vlhgc_cycle *cycle) {
    global->gc_count++;
    global->increment_count += cycle->kind != VLHGC_GLOBAL;
    global->partial_count += cycle->kind == VLHGC_PARTIAL;
    global->pgc_count_since_gmp_end += cycle->kind == VLHGC_PARTIAL;
    global->mark_increment_count += cycle->kind == VLHGC_MARK_INCREMENT;
    global->global_count += cycle->kind == VLHGC_GLOBAL;
    global->total_pause_us += (cycle->pause_ns + 500) / 1000;
    if (cycle->mark->finished) {
        global->completed_mark_count++;
        global->previous_pgc_per_gmp_count = global->pgc_count_since_gmp_end;
        global->pgc_count_since_gmp_end = 0;
    }
    global->representative_pgc_per_gmp_count =
        max_of(global->previous_pgc_per_gmp_count, global->pgc_count_since_gmp_end);
}

void vlhgc_pause_end(vlhgc_heap *heap) {
    struct pause *pause = &heap->collector->pause;
    vlhgc_cycle *cycle = &pause->cycle;
    vlhgc_pause_refresh(heap);
    pause->remembered_set = heap->list_work;
    pause->remembered_set.size = sizeof pause->remembered_set;
    pause->remembered_set.card_list_bytes = heap->buffers_in_use * sizeof(struct card_buffer);
    heap->list_work = (vlhgc_remembered_set_stats){0};
    if (is_marking(heap))
        heap->mark.marked_bytes = heap->marker.bytes;
    cycle->collection_set_count = heap->set.count;
    cycle->transfer_count = heap->transfer_count;
    vlhgc_pause_phase(heap, VLHGC_PHASE_FINISH);
    cycle->pause_ns = pause->phase_start_ns - pause->epoch_ns - cycle->start_ns;
    count_cycle(&pause->global, cycle);

    vlhgc_report_cycle(heap->report, cycle);
    if (heap->options.verify)
        vlhgc_verify_heap(heap);
    pause->verified = true;
    if (pause->callback)
        pause->callback(cycle, pause->callback_data);
}
