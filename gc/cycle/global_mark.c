/* The life of a global mark: its start, its increments, the helper that works between pauses, its
 * end, and the sweep that follows. */
#include "gc/cycle/collector.h"
#include "gc/heap/space.h"
#include "gc/trace/mark.h"
#include "gc/trace/sweep.h"
#include "lib/clock.h"

/* Work comes in slices of some tens of microseconds. */
#define SLICE_BYTES (32 * KIB)

/* Sweeps one region, and tells whether any is left. Free regions are its concern too, as the old
 * bitmap must be clear before the next mark. */
static bool sweep_step(vlhgc_heap *heap) {
    struct pacing *pacing = &heap->collector->pacing;
    if (pacing->next_to_sweep == pacing->sweep_end)
        return false;
    size_t r = pacing->next_to_sweep++;
    if (heap->regions[r].stale_marks)
        vlhgc_bitmap_clear(heap, heap->marked, r);
    heap->regions[r].stale_marks = false;
    if (heap->regions[r].unswept)
        vlhgc_sweep_marked(heap, r);
    return pacing->next_to_sweep < pacing->sweep_end;
}

/* ---- Between pauses ---- */

bool vlhgc_mark_is_concurrent(const vlhgc_heap *heap) {
    return heap->options.workers > 1 && !heap->options.stress;
}

static void work_beside_program(void *data, unsigned helper) {
    vlhgc_heap *heap = data;
    struct pacing *pacing = &heap->collector->pacing;
    uint64_t start_ns = clock_ns();
    bool more = true;
    (void)helper;
    while (more && !load_byte(&pacing->interrupt))
        more = is_marking(heap) ? vlhgc_mark_step(heap, SLICE_BYTES, false) : sweep_step(heap);
    if (!more)
        store_byte(&pacing->caught_up, true);
    uint64_t spent_ns = clock_ns() - start_ns;
    pacing->concurrent_ns += spent_ns;
    pacing->tracing_ns += is_marking(heap) ? spent_ns : 0;
}

void vlhgc_mark_resume(vlhgc_heap *heap) {
    struct pacing *pacing = &heap->collector->pacing;
    if (pacing->offered || !vlhgc_mark_is_concurrent(heap) ||
        (is_marking(heap) ? !heap->marker.depth
                          : heap->mark.phase == VLHGC_MARK_IDLE || pacing->caught_up))
        return;
    store_byte(&pacing->interrupt, false);
    pacing->offered = vlhgc_pool_offer(&heap->pool, work_beside_program, heap, 1);
}

void vlhgc_mark_suspend(vlhgc_heap *heap) {
    struct pacing *pacing = &heap->collector->pacing;
    if (!pacing->offered)
        return;
    store_byte(&pacing->interrupt, true);
    vlhgc_pool_withdraw(&heap->pool);
    pacing->offered = false;
    heap->mark.concurrent_us = pacing->concurrent_ns / 1000;
}

/* ---- The start and the end ---- */

static void settle_all_flags(vlhgc_heap *heap) {
    EACH_REGION (heap, r)
        vlhgc_space_settle_flags(heap, r);
}

static void start(vlhgc_heap *heap) {
    struct pacing *pacing = &heap->collector->pacing;
    ASSERT(heap->eden_regions == 0);
    heap->mark =
        (vlhgc_mark_stats){.size = sizeof heap->mark,
                           .phase = VLHGC_MARKING,
                           .started = true,
                           .expected_bytes = heap->collector->pause.cycle.used_before_bytes,
                           .defragment_target_count = heap->mark.defragment_target_count};
    pacing->started_at_bytes = heap->allocated_bytes;
    pacing->outside_bytes_at_start = heap->outside_bytes;
    pacing->spent_ns = pacing->concurrent_ns = pacing->tracing_ns = pacing->counted_bytes =
        pacing->counted_objects = 0;
    pacing->caught_up = false;
    vlhgc_defragment_prepare(heap);
    settle_all_flags(heap);
    vlhgc_sizing_apply(heap);
    vlhgc_pause_phase(heap, VLHGC_PHASE_ROOTS);
    vlhgc_mark_start(heap);
}

static void measure_region(vlhgc_heap *heap, size_t r) {
    vlhgc_region_stats *stats = &heap->stats[r];
    struct region *region = &heap->regions[r];
    if (region->predates_mark)
        vlhgc_survival_survived(&heap->groups[stats->group], region->marked_bytes, 0);
    heap->mark.marked_bytes += region->marked_bytes;
    region->stale_marks = true;
    if (stats->kind == VLHGC_REGION_SPINE) {
        heap->work.double_mapped_arraylets_candidates++;
        heap->work.double_mapped_arraylets_cleared += !region->marked_bytes;
    }
    if (region->marked_bytes != stats->used_bytes) { /* or else its chunks are as they were */
        forget_chunks(region);
        region->unswept = region->marked_bytes > 0;
        region->swept_group = stats->group;
        stats->dark_matter_bytes = 0;
    }
    vlhgc_survival_measured(stats, region->marked_bytes);
    if (stats->list_state == VLHGC_LIST_REBUILDING) {
        stats->list_state = VLHGC_LIST_ACCURATE;
        region->hard_to_rebuild = false;
        heap->list_work.lists_rebuilt++;
    }
}

/* Only the regions that predate the mark say anything about survival: it took the rest as alive. */
static void measure_and_free(vlhgc_heap *heap) {
    struct survival survival = vlhgc_survival_of(heap, 0);
    vlhgc_survival_begin(&survival);
    EACH_REGION (heap, r)
        heap->stats[r].collected = heap->regions[r].predates_mark;
    vlhgc_survival_before(&survival);
    EACH_REGION (heap, r)
        heap->stats[r].collected = true;
    vlhgc_reclaim_measure(heap, false);
    heap->mark.marked_bytes = 0;
    EACH_REGION (heap, r)
        measure_region(heap, r);
    vlhgc_reclaim_measure(heap, true);
    for (size_t group = 0; group < heap->group_count; group++) {
        heap->mark_reclaim[group].before = heap->groups[group].before_sweep;
        heap->mark_reclaim[group].after = heap->groups[group].after_sweep;
    }
    EACH_REGION (heap, r) {
        heap->stats[r].collected = false;
        if (!heap->stats[r].used_bytes)
            vlhgc_space_release(heap, r);
    }
    vlhgc_survival_after(&survival);
}

static void finish(vlhgc_heap *heap) {
    struct pacing *pacing = &heap->collector->pacing;
    uint64_t new_outside_bytes = excess(heap->outside_bytes, pacing->outside_bytes_at_start);
    vlhgc_pause_phase(heap, VLHGC_PHASE_REFERENCES);
    vlhgc_mark_finish(heap);
    vlhgc_pause_phase(heap, VLHGC_PHASE_SWEEP);
    heap->mark.phase = VLHGC_SWEEPING;
    heap->mark.finished = true;
    measure_and_free(heap);
    vlhgc_pause_phase(heap, VLHGC_PHASE_FINISH);
    settle_all_flags(heap);
    if (!heap->options.deterministic && heap->marker.bytes > MIB)
        blend(&pacing->ns_per_byte, ratio(pacing->tracing_ns, heap->marker.bytes), 0.5);
    pacing->next_to_sweep = 0;
    pacing->sweep_end = heap->region_count;
    pacing->caught_up = pacing->may_finish = false;
    vlhgc_sizing_after_mark(heap, excess(heap->mark.marked_bytes, heap->marker.bytes));
    /* What came during the mark was not judged. Counted as alive, it would delay each next one. */
    pacing->outside_bytes_at_end = excess(heap->outside_bytes, new_outside_bytes);
    vlhgc_defragment_pick_targets(heap);
    vlhgc_sizing_apply(heap); /* the targets' chunks are no room for survivors */
}

static void end_sweep(vlhgc_heap *heap) {
    for (size_t group = 0; group < heap->group_count; group++) {
        heap->groups[group].before_sweep = heap->mark_reclaim[group].before;
        heap->groups[group].after_sweep = heap->mark_reclaim[group].after;
    }
    heap->mark.phase = VLHGC_MARK_IDLE;
    heap->mark.swept = heap->collector->pause.cycle.swept = true;
    vlhgc_sizing_apply(heap);
}

/* ---- Increments ---- */

/* Works within both limits, and tells whether any work is left. Sweeping is about four times as
 * quick as tracing. */
static bool work_in_pause(vlhgc_heap *heap, uint64_t bytes, uint64_t ns) {
    if (heap->options.deterministic && ns != UNLIMITED)
        bytes = min_of(bytes, 1 + scaled(ns, 1 / heap->collector->pacing.ns_per_byte));
    bool more = true;
    while (more && bytes) {
        uint64_t slice = is_marking(heap) ? min_of(bytes, SLICE_BYTES) : heap->region_bytes / 4;
        more = is_marking(heap) ? vlhgc_mark_step(heap, slice, true) : sweep_step(heap);
        bytes = !heap->options.deterministic && vlhgc_pause_cost_ns(heap) >= ns
                    ? 0
                    : excess(bytes, slice);
    }
    return more;
}

static void trace_in_pause(vlhgc_heap *heap, uint64_t bytes, uint64_t ns) {
    struct pacing *pacing = &heap->collector->pacing;
    vlhgc_pause_phase(heap, VLHGC_PHASE_TRACE);
    uint64_t start_ns = clock_ns();
    if (pacing->may_finish)
        vlhgc_mark_held(heap);
    pacing->caught_up = !work_in_pause(heap, bytes, ns);
    pacing->tracing_ns += clock_ns() - start_ns;
    if (pacing->caught_up && pacing->may_finish)
        finish(heap);
    heap->work.scan_objects = heap->marker.objects - pacing->counted_objects;
    heap->work.scan_bytes = heap->marker.bytes - pacing->counted_bytes;
    pacing->counted_objects = heap->marker.objects;
    pacing->counted_bytes = heap->marker.bytes;
}

void vlhgc_mark_increment(vlhgc_heap *heap, vlhgc_cause cause, uint64_t bytes, uint64_t ns) {
    struct pacing *pacing = &heap->collector->pacing;
    vlhgc_pause_begin(heap, VLHGC_MARK_INCREMENT, cause);
    heap->work.workers = 1;
    if (heap->mark.phase == VLHGC_MARK_IDLE)
        start(heap);
    if (is_marking(heap)) {
        trace_in_pause(heap, bytes, ns);
    } else {
        vlhgc_pause_phase(heap, VLHGC_PHASE_SWEEP);
        if (!work_in_pause(heap, bytes, ns))
            end_sweep(heap);
    }
    pacing->spent_ns += vlhgc_pause_cost_ns(heap);
    if (!is_marking(heap))
        heap->collector->pause.global.gmp_time_us =
            (pacing->spent_ns + pacing->concurrent_ns) / 1000;
    vlhgc_pause_end(heap);
}
