/* When the global mark starts, and how much of it each pause does.
 *
 * It starts when old data, growing as it has lately, would use up the capacity in about the time
 * that a mark takes. From then on each allocated byte owes a share of its work, and an increment
 * pays whatever the helper thread has left unpaid. */
#include "gc/cycle/collector.h"

enum { QUIET_MARK_FACTOR = 64, LONG_MARK_EDENS = 4 };

static uint64_t outside_bytes_for_mark(const vlhgc_heap *heap) {
    return 2 * heap->collector->pacing.outside_bytes_at_end + 4 * LEAST_OUTSIDE_BYTES;
}

/* What the program allocates while one thread marks the old data. */
static uint64_t allocation_in_a_mark(const struct collector *collector) {
    return scaled(collector->sizing.old_bytes,
                  collector->pacing.ns_per_byte * collector->sizing.allocation_rate);
}

/* Old data that does not grow may still die, so it is marked once in a long while. */
static bool mark_is_due(const vlhgc_heap *heap) {
    const struct collector *collector = heap->collector;
    const struct sizing *sizing = &collector->sizing;
    const vlhgc_global_stats *global = &collector->pause.global;
    uint64_t grown = excess(sizing->old_bytes, collector->pacing.old_bytes_at_end);
    uint64_t allocated = heap->allocated_bytes - collector->pacing.ended_at_bytes;
    /* A long mark shares its time with many pauses, and has the most to lose by ending late. */
    uint64_t in_a_mark = allocation_in_a_mark(collector);
    in_a_mark += excess(in_a_mark, LONG_MARK_EDENS * global->eden_bytes);
    uint64_t lead = scaled(in_a_mark + global->eden_bytes, sizing->growth);
    if (heap->outside_bytes > outside_bytes_for_mark(heap))
        return true;
    if (global->free_tenure_bytes <= lead && grown > global->free_tenure_bytes / 8)
        return true;
    if (sizing->short_of_regions && !heap->mark.defragment_target_count &&
        allocated > global->capacity_bytes)
        return true;
    return sizing->old_bytes > 16 * MIB && allocated / QUIET_MARK_FACTOR > sizing->old_bytes;
}

static void start_mark(vlhgc_heap *heap, vlhgc_cause cause, uint64_t bytes, uint64_t ns) {
    struct collector *collector = heap->collector;
    const vlhgc_global_stats *global = &collector->pause.global;
    uint64_t until_full =
        scaled(vlhgc_sizing_utmost_room(heap), 1 / (collector->sizing.growth + 0.001));
    uint64_t at_leisure =
        (vlhgc_mark_is_concurrent(heap) ? 4 : 2) * allocation_in_a_mark(collector);
    collector->pacing.allowance_bytes = clamp(until_full, global->eden_bytes, at_leisure);
    vlhgc_mark_increment(heap, cause, bytes, ns);
}

uint64_t vlhgc_pacing_step_bytes(const vlhgc_heap *heap, uint64_t automatic) {
    return heap->options.mark_step == OPTION_AUTO ? automatic : heap->options.mark_step;
}

static uint64_t bytes_marked_in(const vlhgc_heap *heap, uint64_t ns) {
    return scaled(ns, 1 / heap->collector->pacing.ns_per_byte);
}

/* With a helper at work the debt comes late, in the hope that it need never be paid. */
static uint64_t mark_debt(const vlhgc_heap *heap) {
    const struct pacing *pacing = &heap->collector->pacing;
    if (!is_marking(heap) || load_byte(&pacing->caught_up))
        return 0;
    double elapsed =
        ratio(heap->allocated_bytes - pacing->started_at_bytes, pacing->allowance_bytes);
    double due = vlhgc_mark_is_concurrent(heap) ? elapsed * elapsed : elapsed;
    return excess(scaled(heap->mark.expected_bytes, due), load_word(&heap->marker.bytes));
}

bool vlhgc_pacing_is_behind(const vlhgc_heap *heap) {
    return mark_debt(heap) >
           vlhgc_pacing_step_bytes(heap, bytes_marked_in(heap, vlhgc_sizing_target_ns(heap) / 4));
}

void vlhgc_pacing_catch_up(vlhgc_heap *heap) {
    vlhgc_mark_increment(heap, VLHGC_CAUSE_MARK_DUE, vlhgc_pacing_step_bytes(heap, mark_debt(heap)),
                         vlhgc_sizing_target_ns(heap) / 2);
}

void vlhgc_pacing_advance(vlhgc_heap *heap, vlhgc_cause cause, uint64_t bytes, uint64_t ns) {
    if (heap->mark.phase == VLHGC_MARK_IDLE)
        start_mark(heap, cause, bytes, ns);
    else
        vlhgc_mark_increment(heap, cause, bytes, ns);
}

void vlhgc_pacing_follow_partial(vlhgc_heap *heap) {
    const struct pacing *pacing = &heap->collector->pacing;
    uint64_t target_ns = vlhgc_sizing_target_ns(heap),
             bytes = vlhgc_pacing_step_bytes(heap, UNLIMITED);
    uint64_t ns =
        max_of(excess(target_ns - target_ns / 4, vlhgc_pause_cost_ns(heap)), target_ns / 4);
    bool unaided = !vlhgc_mark_is_concurrent(heap) || !heap->pool.thread_count;
    if (is_marking(heap)) {
        /* A helper that ran dry so early was probably held up at eden, and can now go on. */
        if (!unaided && heap->marker.bytes < heap->collector->sizing.live_bytes / 2)
            ns = target_ns / 32;
        bool nearly_done =
            unaided && heap->mark.expected_bytes < heap->marker.bytes + bytes_marked_in(heap, ns);
        if (heap->outside_bytes > outside_bytes_for_mark(heap) / 2 * 3)
            vlhgc_mark_increment(heap, VLHGC_CAUSE_OUTSIDE_MEMORY, UNLIMITED, UNLIMITED);
        else if (pacing->caught_up || nearly_done || !heap->marker.depth ||
                 mark_debt(heap) > heap->mark.expected_bytes / 2)
            vlhgc_mark_increment(heap, VLHGC_CAUSE_MARK_DUE, bytes, ns);
        return;
    }
    if (heap->mark.phase == VLHGC_SWEEPING && (pacing->caught_up || unaided || mark_is_due(heap)))
        vlhgc_mark_increment(heap, VLHGC_CAUSE_MARK_DUE, UNLIMITED, ns);
    if (heap->mark.phase == VLHGC_MARK_IDLE && mark_is_due(heap))
        start_mark(heap, VLHGC_CAUSE_MARK_DUE, 0, 0);
}
