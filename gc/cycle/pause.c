/* What every pause does around its work: stopping, checks, statistics, logs and the callback. */
#include "gc/alloc/loans.h"
#include "gc/cycle/collector.h"
#include "gc/cycle/schedule.h"
#include "gc/debug/verify.h"
#include "gc/mark/helper.h"
#include "lib/clock.h"

/* ---- Stopping. One stop of the world may hold several pauses. ---- */

static void adopt_new_objects(vlhgc_heap *heap) {
    EACH_INDEXED (&heap->space, INDEX_LENT, r)
        vlhgc_mark_expect_white(&heap->mark, r);
    vlhgc_loans_close(&heap->eden);
}

bool vlhgc_try_stop(struct mutator *mutator) {
    struct pause *pause = &mutator->heap->collector->pause;
    uint64_t start_ns = clock_ns();
    vlhgc_mark_helper_interrupt(&mutator->heap->mark);
    if (!vlhgc_world_try_stop(mutator))
        return false;
    vlhgc_mark_helper_suspend(&mutator->heap->mark);
    if (pause->hook) {
        pause->hook(&mutator->fast, pause->hook_data);
        vlhgc_eden_leave(&mutator->allocator); /* in a section, allocation does not Move */
    }
    adopt_new_objects(mutator->heap); /* so that the words of a sleeping stack can find them */
    vlhgc_sleep_review(mutator);
    adopt_new_objects(mutator->heap); /* the proxies */
    pause->stop_ns = clock_ns() - start_ns;
    return true;
}

void vlhgc_stop(struct mutator *mutator) {
    while (!vlhgc_try_stop(mutator))
        continue;
}

void vlhgc_resume(vlhgc_heap *heap) {
    heap->collector->pause.verified = false;
    vlhgc_mark_program_runs(&heap->mark);
    vlhgc_world_resume(&heap->world);
    vlhgc_mark_helper_resume(&heap->mark, heap->world.mutator_count);
}

/* ---- One pause. Its time leaves out the checks, the logs and the callback. ---- */

void vlhgc_pause_begin(vlhgc_heap *heap, vlhgc_cycle_kind kind, vlhgc_cause cause) {
    struct pause *pause = &heap->collector->pause;
    adopt_new_objects(heap); /* none, but a search for room in this stop may have left loans open */
    if (heap->options.verify && !pause->verified)
        vlhgc_verify_heap(heap);
    else if (heap->options.stress)
        vlhgc_verify_quickly(heap);
    uint64_t start_ns = clock_ns();
    vlhgc_stats_publish(&heap->stats);
    uint64_t publishing_ns = clock_ns() - start_ns;
    vlhgc_report_pause(heap->report, heap->stats.regions, heap->space.region_count);
    pause->cause = cause;
    pause->start_ns = clock_ns() - publishing_ns;
    vlhgc_stats_begin_cycle(&heap->stats, kind, cause, pause->start_ns, pause->stop_ns);
    pause->stop_ns = 0;
}

uint64_t vlhgc_pause_ns(const vlhgc_heap *heap) {
    return clock_ns() - heap->collector->pause.start_ns;
}

void vlhgc_pause_end(vlhgc_heap *heap) {
    struct pause *pause = &heap->collector->pause;
    vlhgc_stats_end_cycle(&heap->stats);
    vlhgc_report_cycle(heap->report, &heap->stats.cycle);
    if (heap->options.verify)
        vlhgc_verify_heap(heap);
    pause->verified = true;
    if (pause->callback)
        pause->callback(&heap->stats.cycle, pause->callback_data);
}

void vlhgc_collector_on_cycle(vlhgc_heap *heap, vlhgc_cycle_fn *callback, void *data) {
    heap->collector->pause.callback = callback;
    heap->collector->pause.callback_data = data;
}

void vlhgc_collector_before_pause(vlhgc_heap *heap, vlhgc_pause_fn *hook, void *data) {
    heap->collector->pause.hook = hook;
    heap->collector->pause.hook_data = data;
}
