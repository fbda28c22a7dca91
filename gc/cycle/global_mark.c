/* The pauses of a global mark: its start, its increments, its end, and the sweep that follows. */
#include "gc/cycle/collector.h"
#include "gc/debug/detail.h"
#include "gc/debug/marks.h"
#include "gc/mark/ending.h"
#include "gc/mark/helper.h"
#include "lib/clock.h"

/* ---- The start and the end ---- */

static void start(vlhgc_heap *heap) {
    struct pacer *pacer = &heap->collector->pacer;
    *pacer = (struct pacer){
        .started_at_bytes = vlhgc_steering_clock(heap),
        .pretenured_bytes_at_start = heap->space.pretenured_bytes,
        .outside_bytes_at_start = declared_outside_bytes(&heap->notes),
        .allowance_bytes = vlhgc_mark_allowance(outlook_of(heap), may_use_helpers(&heap->options)),
        .expected_bytes = heap->space.used_bytes};
    vlhgc_stats_mark_started(&heap->stats, pacer->expected_bytes);
    vlhgc_defragment_prepare(heap);
    vlhgc_stats_phase(&heap->stats, VLHGC_PHASE_ROOTS);
    vlhgc_mark_start(&heap->mark, &heap->roots, &heap->stats.copy_forward);
    vlhgc_steering_restart(heap);
}

/* The mark has seen the fate of every group. Returns that of the youngest regions it has judged. */
static struct fate learn_survival(vlhgc_heap *heap) {
    struct evidence evidence = {.complete = true};
    struct fate by_age[MAX_AGE + 1] = {0};
    EACH_REGION (&heap->space, r) {
        const struct region *region = region_at(&heap->space, r);
        const struct marked_region *marked = &heap->mark.regions[r];
        if (!marked->judged)
            continue;
        unsigned group = judged_group(&heap->mark, r);
        vlhgc_evidence_add(&evidence, outlook_of(heap), group, region->examined_age,
                           region->used_bytes, marked->bytes);
        if (!region->large)
            add_fate(&by_age[age_of(&heap->options, group)], region->used_bytes, marked->bytes);
    }
    vlhgc_learn_lifetimes(outlook_of(heap), &evidence);
    unsigned age = 0;
    while (age < MAX_AGE && !by_age[age].used_bytes)
        age++;
    return by_age[age];
}

/* How much of what is promoted the passes could free, going by the garbage that the mark found. */
static double recoverable_share(const vlhgc_heap *heap) {
    double garbage = 0, recoverable = 0;
    EACH_REGION (&heap->space, r) {
        const struct region *region = region_at(&heap->space, r);
        double live = (double)heap->mark.regions[r].bytes, used = (double)region->used_bytes;
        struct prospect found = {used, live, (double)heap->remset.lists[r].count, used - live, 0};
        garbage += found.freed_bytes;
        if (heap->mark.regions[r].judged && region->list_state == VLHGC_LIST_ACCURATE &&
            !heap->collector->selector.policy)
            recoverable += found.freed_bytes *
                           vlhgc_recovery_at(outlook_of(heap), judged_group(&heap->mark, r), found);
    }
    return recoverable / (garbage + 1);
}

static void sort_garbage(const vlhgc_heap *heap, struct garbage *by_context) {
    EACH_REGION (&heap->space, r) {
        const struct region *region = region_at(&heap->space, r);
        if (!region->large)
            vlhgc_garbage_add(&by_context[context_of(&heap->options, region->group)],
                              region->used_bytes, heap->mark.regions[r].bytes);
    }
}

static uint64_t black_bytes(const vlhgc_heap *heap) {
    uint64_t bytes = 0;
    EACH_REGION (&heap->space, r)
        bytes += heap->mark.regions[r].bytes;
    return bytes;
}

static void finish(vlhgc_heap *heap) {
    const struct pacer *pacer = &heap->collector->pacer;
    struct mark *mark = &heap->mark;
    struct mark_facts facts = {
        .unjudged_outside_bytes =
            excess(declared_outside_bytes(&heap->notes), pacer->outside_bytes_at_start)};
    vlhgc_steering_before_trace(heap);
    if (heap->remset.details)
        vlhgc_detail_unmarked(heap);

    vlhgc_stats_phase(&heap->stats, VLHGC_PHASE_SWEEP);
    facts.youngest = learn_survival(heap);
    facts.recoverable_share = recoverable_share(heap);
    sort_garbage(heap, facts.garbage);
    facts.unjudged_bytes = excess(black_bytes(heap), mark->bytes);
    vlhgc_stats_mark_finished(&heap->stats);
    vlhgc_mark_finish(mark);
    vlhgc_copy_trim_packets(&heap->copier);

    vlhgc_stats_phase(&heap->stats, VLHGC_PHASE_FINISH);
    vlhgc_learn_from_mark(outlook_of(heap), mark->bytes + mark->note_work,
                          pacer->tracing_ns + mark->helper.tracing_ns);
    vlhgc_steering_after_measuring(heap, facts);
    vlhgc_defragment_pick_targets(heap,
                                  facts.youngest.used_bytes ? survival_of(facts.youngest) : 1);
    vlhgc_steering_resize(heap); /* the targets' holes are no room for survivors */
}

static void end_sweep(vlhgc_heap *heap) {
    vlhgc_mark_end_sweep(&heap->mark);
    vlhgc_stats_sweep_ended(&heap->stats);
    vlhgc_steering_resize(heap);
}

/* ---- Increments ---- */

static void enter_phase_of_marking(vlhgc_heap *heap) {
    vlhgc_phase phase =
        vlhgc_verdict_has_work(&heap->notes) ? VLHGC_PHASE_REFERENCES : VLHGC_PHASE_TRACE;
    if (phase != heap->stats.phase)
        vlhgc_stats_phase(&heap->stats, phase);
}

/* A step, with assistants if they are wanted. Takes what it has done off `*bytes`. */
static bool step(vlhgc_heap *heap, uint64_t *bytes, bool with_assistants) {
    enum { SWEEP_SPEEDUP = 4 }; /* over marking a region's worth of objects */
    struct mark *mark = &heap->mark;
    uint64_t slice = heap->space.region_bytes / SWEEP_SPEEDUP;
    if (is_marking(mark)) {
        slice = min_of(*bytes, SLICE_BYTES);
        enter_phase_of_marking(heap);
        if (with_assistants && heap->stats.phase == VLHGC_PHASE_TRACE)
            vlhgc_mark_call_assistants(mark);
    }
    uint64_t before = load_word(&mark->bytes);
    bool more = vlhgc_mark_step(mark, slice, true);
    *bytes = excess(*bytes, is_assisted(mark) ? load_word(&mark->bytes) - before : slice);
    return more;
}

/* Works within both limits, and tells whether any work is left. */
static bool work_in_pause(vlhgc_heap *heap, uint64_t bytes, uint64_t ns) {
    enum { STEPS_ALONE = 8 }; /* take as long as it does to wake a thread a few times over */
    bool timed = !heap->options.deterministic, more = true;
    if (!timed && ns != UNLIMITED)
        bytes = min_of(bytes, 1 + scaled(ns, 1 / outlook_of(heap)->history.ns_per_marked_byte));
    for (size_t steps = 0; more && bytes; steps++) {
        more = step(heap, &bytes, steps >= STEPS_ALONE);
        if (timed && heap->stats.cycle.stop_ns + vlhgc_pause_ns(heap) >= ns)
            break;
    }
    vlhgc_mark_dismiss_assistants(&heap->mark);
    return more;
}

static bool mark_in_pause(vlhgc_heap *heap, uint64_t bytes, uint64_t ns) {
    struct pacer *pacer = &heap->collector->pacer;
    uint64_t start_ns = clock_ns(), outside_bytes = declared_outside_bytes(&heap->notes);
    bool more = work_in_pause(heap, bytes, ns);
    uint64_t freed_bytes = excess(outside_bytes, declared_outside_bytes(&heap->notes));
    pacer->tracing_ns += clock_ns() - start_ns;
    pacer->outside_bytes_at_start = excess(pacer->outside_bytes_at_start, freed_bytes);
    vlhgc_steering_outside_freed(heap, freed_bytes);
    return more;
}

/* A closing mark goes on from stage to stage, as long as each runs out of work within the limits.
 */
static void trace_in_pause(vlhgc_heap *heap, uint64_t bytes, uint64_t ns) {
    while (!mark_in_pause(heap, bytes, ns) && heap->mark.state == MARK_CLOSING) {
        if (vlhgc_mark_review_entries(&heap->mark))
            continue;
        vlhgc_mark_add_up(&heap->mark);
        if (heap->options.verify)
            vlhgc_verify_marks(heap);
        if (!vlhgc_mark_next_stage(&heap->mark)) {
            finish(heap);
            break;
        }
    }
    vlhgc_stats_mark_progressed(&heap->stats);
}

/* What the mark has cost so far, beside the program too. */
static uint64_t cost_ns(const vlhgc_heap *heap) {
    if (heap->options.deterministic)
        return scaled(heap->mark.bytes, outlook_of(heap)->history.ns_per_marked_byte);
    return heap->collector->pacer.spent_ns + heap->mark.helper.spent_ns;
}

void vlhgc_mark_increment(vlhgc_heap *heap, vlhgc_cause cause, uint64_t bytes, uint64_t ns) {
    vlhgc_pause_begin(heap, VLHGC_MARK_INCREMENT, cause);
    if (heap->mark.state == MARK_IDLE)
        start(heap);
    if (is_marking(&heap->mark)) {
        trace_in_pause(heap, bytes, ns);
    } else {
        vlhgc_stats_phase(&heap->stats, VLHGC_PHASE_SWEEP);
        if (!work_in_pause(heap, bytes, ns))
            end_sweep(heap);
    }
    heap->collector->pacer.spent_ns += vlhgc_pause_ns(heap);
    if (!is_marking(&heap->mark))
        vlhgc_learn_mark_cost(&outlook_of(heap)->history, cost_ns(heap));
    vlhgc_pause_end(heap);
}

/* ---- When they are due ---- */

static bool has_helper(const vlhgc_heap *heap) {
    return may_use_helpers(&heap->options) && heap->pool.thread_count;
}

/* The helper may be running. */
static struct progress progress_of(const vlhgc_heap *heap) {
    const struct pacer *pacer = &heap->collector->pacer;
    return (struct progress){
        .allocated_bytes = excess(vlhgc_steering_clock(heap), pacer->started_at_bytes),
        .allowance_bytes = pacer->allowance_bytes,
        .expected_bytes = pacer->expected_bytes + note_bytes(&heap->notes),
        .pretenured_bytes = heap->space.pretenured_bytes - pacer->pretenured_bytes_at_start,
        .bytes = load_word(&heap->mark.bytes) + heap->mark.note_work,
        .aided = has_helper(heap) && !load_byte(&heap->mark.held_up) &&
                 !verdict_is_pending(&heap->notes),
        .ran_dry = load_byte(&heap->mark.ran_dry)};
}

struct increment vlhgc_mark_increment_owed(const vlhgc_heap *heap) {
    if (!is_marking(&heap->mark))
        return (struct increment){0};
    struct progress progress = progress_of(heap);
    return vlhgc_increment_for_allocation(outlook_of(heap), &progress);
}

/* The runway may have turned out shorter than it seemed at the start. */
static void continue_tracing(vlhgc_heap *heap, uint64_t spent_ns) {
    struct pacer *pacer = &heap->collector->pacer;
    struct progress progress = progress_of(heap);
    pacer->allowance_bytes = progress.allowance_bytes =
        min_of(pacer->allowance_bytes,
               progress.allocated_bytes + vlhgc_mark_allowance(outlook_of(heap), progress.aided));
    progress.helper_has_work = helper_can_trace(&heap->mark);
    struct increment increment =
        vlhgc_increment_after_partial(outlook_of(heap), &progress, spent_ns);
    if (increment.due)
        vlhgc_mark_increment(heap, VLHGC_CAUSE_MARK_DUE, increment.bytes, increment.ns);
}

/* A sweep is left to the helper, unless it is in the way of the next mark. */
void vlhgc_mark_follow_partial(vlhgc_heap *heap, uint64_t spent_ns) {
    const struct mark *mark = &heap->mark;
    if (is_marking(mark)) {
        continue_tracing(heap, spent_ns);
        return;
    }
    if (mark->state == MARK_SWEEPING &&
        (mark->ran_dry || !has_helper(heap) || vlhgc_mark_is_due(outlook_of(heap))))
        vlhgc_mark_increment(heap, VLHGC_CAUSE_MARK_DUE, UNLIMITED,
                             slack_ns(&heap->options, spent_ns));
    if (mark->state == MARK_IDLE && vlhgc_mark_is_due(outlook_of(heap)))
        vlhgc_mark_increment(heap, VLHGC_CAUSE_MARK_DUE, 0, 0);
}
