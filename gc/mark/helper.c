#include "gc/mark/helper.h"

#include "gc/region/frontier.h"
#include "lib/clock.h"

/* ---- Assistants ---- */

/* Returns the time for which it had work. */
static uint64_t assist(struct tracer *tracer, bool in_pause) {
    struct mark *mark = tracer->mark;
    uint64_t busy_ns = 0;
    tracer->shared = true;
    for (unsigned round = 0; !load_byte(&mark->helper.dismissed); round++) {
        if (!bag_has_packets(&mark->grey) || !bag_join(&mark->grey)) {
            vlhgc_pool_spin(round);
            continue;
        }
        uint64_t start_ns = clock_ns();
        do
            vlhgc_tracer_drain(tracer, SLICE_BYTES, in_pause);
        while (has_work(&tracer->work) && !load_byte(&mark->helper.dismissed));
        vlhgc_tracer_hand_over(tracer);
        bag_leave(&mark->grey);
        busy_ns += clock_ns() - start_ns;
        round = 0;
    }
    fetch_and_add(&mark->helper.tracing_ns, busy_ns);
    return busy_ns;
}

static void offer(struct mark *mark, pool_job *job, size_t helpers, size_t tracers) {
    vlhgc_mark_use_tracers(mark, tracers);
    mark->tracers->shared = tracers > 1;
    store_byte(&mark->helper.dismissed, false);
    mark->helper.offered = vlhgc_pool_offer(mark->helper.pool, job, mark, (unsigned)helpers);
    if (!mark->helper.offered)
        mark->tracers->shared = false;
}

/* Counts the helpers that came. */
static unsigned withdraw(struct mark *mark) {
    vlhgc_pool_announce(mark->helper.pool, true);
    store_byte(&mark->helper.dismissed, true);
    unsigned helpers = vlhgc_pool_withdraw(mark->helper.pool);
    mark->helper.offered = mark->tracers->shared = false;
    return helpers;
}

static void assist_in_pause(void *data, unsigned index) {
    struct mark *mark = data;
    assist(&mark->tracers[index], true);
}

/* A single linked list has nothing to share, and is marked faster alone. */
void vlhgc_mark_call_assistants(struct mark *mark) {
    const struct work *work = &mark->tracers->work;
    size_t workers = vlhgc_frontier_workers_left(mark->space);
    if (workers > 1 && !mark->helper.offered && mark_may_trace(mark->notes) &&
        (work->depth > 2 || work->piece_count || bag_has_packets(&mark->grey)))
        offer(mark, assist_in_pause, workers - 1, workers);
}

void vlhgc_mark_dismiss_assistants(struct mark *mark) {
    if (mark->helper.offered)
        mark->counts->workers = max_of(mark->counts->workers, 1 + withdraw(mark));
}

/* ---- Beside the program ---- */

static uint64_t lead(struct mark *mark) {
    uint64_t start_ns = clock_ns();
    while (!load_byte(&mark->helper.interrupt) && vlhgc_mark_step(mark, SLICE_BYTES, false))
        continue;
    store_byte(&mark->helper.dismissed, true);
    uint64_t spent_ns = clock_ns() - start_ns;
    fetch_and_add(&mark->helper.tracing_ns, is_marking(mark) ? spent_ns : 0);
    return spent_ns;
}

static void work_beside_program(void *data, unsigned index) {
    struct mark *mark = data;
    fetch_and_add(&mark->helper.spent_ns,
                  index == 1 ? lead(mark) : assist(&mark->tracers[index - 1], false));
}

void vlhgc_mark_helper_resume(struct mark *mark, size_t program_threads) {
    const struct options *options = mark->space->options;
    ASSERT(mark->state != MARK_CLOSING);
    if (mark->helper.offered)
        return;
    bool has_work = mark->state == MARK_TRACING ? helper_can_trace(mark)
                                                : mark->state == MARK_SWEEPING && !mark->ran_dry;
    size_t workers = vlhgc_frontier_workers_left(mark->space);
    if (!has_work || !may_use_helpers(options) || workers == 1) {
        vlhgc_pool_announce(mark->helper.pool, false);
        return;
    }
    size_t helpers = is_marking(mark) ? max_of(excess(workers, program_threads), 1) : 1;
    store_byte(&mark->helper.interrupt, false);
    offer(mark, work_beside_program, helpers, helpers);
}

void vlhgc_mark_helper_interrupt(struct mark *mark) {
    vlhgc_pool_announce(mark->helper.pool, true);
    store_byte(&mark->helper.interrupt, true);
}

void vlhgc_mark_helper_suspend(struct mark *mark) {
    if (!mark->helper.offered)
        return;
    vlhgc_mark_helper_interrupt(mark);
    withdraw(mark);
}
