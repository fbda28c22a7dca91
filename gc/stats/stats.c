/* The statistics of a cycle as a whole: its times, its counts, and the data that sizes the heap. */
#include "gc/stats/stats.h"

#include <string.h>

#include "gc/policy/sizing.h"
#include "gc/policy/survival.h"
#include "lib/clock.h"

void vlhgc_stats_lay_out(struct stats *stats, struct layout *layout, struct space *space) {
    stats->space = space;
    stats->regions = place(layout, reserved_regions(space), sizeof *stats->regions);
    stats->collected = place(layout, reserved_regions(space), sizeof *stats->collected);
}

void vlhgc_stats_init(struct stats *stats, struct remset *remset, const struct mark *marker,
                      const struct outlook *outlook) {
    stats->remset = remset;
    stats->marker = marker;
    stats->outlook = outlook;
    stats->epoch_ns = clock_ns();
    stats->copy_forward.size = sizeof stats->copy_forward;
    stats->remembered_set.size = sizeof stats->remembered_set;
    stats->global.size = sizeof stats->global;
    stats->mark.size = sizeof stats->mark;
    stats->cycle = (vlhgc_cycle){
        .size = sizeof stats->cycle,
        .phase_ns = stats->phase_ns,
        .region_bytes = stats->space->region_bytes,
        .max_age = (unsigned)stats->space->options->max_age,
        .copy_forward = &stats->copy_forward,
        .remembered_set = &stats->remembered_set,
        .global = &stats->global,
        .mark = &stats->mark,
        .collection_set = stats->collected,
        .groups = stats->groups,
        .regions = stats->regions,
    };
    vlhgc_stats_use_context(stats, 0);
}

void vlhgc_stats_use_context(struct stats *stats, unsigned context) {
    size_t count = max_of(stats->group_count, group_for(stats->space->options, context + 1, 0));
    vlhgc_survival_init(stats->groups + stats->group_count, count - stats->group_count);
    stats->group_count = count;
}

static uint64_t microseconds(double ns) {
    return (uint64_t)(ns / 1000);
}

void vlhgc_stats_refresh(struct stats *stats) {
    const struct space *space = stats->space;
    const struct history *history = &stats->outlook->history;
    const struct sizes *sizes = &stats->outlook->sizes;
    vlhgc_global_stats *global = &stats->global;
    global->previous_pgc_per_gmp_count = history->partials_before_mark;
    global->pgc_count_since_gmp_end = history->partials_since_mark;
    global->representative_pgc_per_gmp_count = partials_per_mark(history);
    global->gmp_time_us = microseconds((double)history->mark_ns);
    global->avg_pgc_time_us = microseconds(history->pause_ns);
    global->avg_pgc_interval_us = microseconds(history->interval_ns);
    global->ready_to_resize_at_global_end = history->ready_to_resize;
    global->reserved_size_bytes = sizes->reserved_bytes;
    global->free_tenure_bytes = sizes->free_tenure_bytes;
    global->capacity_bytes = sizes->capacity_bytes;
    global->eden_bytes = sizes->eden_bytes;
    global->allocated_bytes = space->allocated_bytes;
    global->pretenured_bytes = space->pretenured_bytes;
    global->used_bytes = space->used_bytes;
    global->committed_bytes = committed_bytes(space);
    global->limit_bytes = space->options->heap_limit;
    global->outside_bytes = declared_outside_bytes(stats->marker->notes);
    stats->cycle.group_count = stats->group_count;
    stats->cycle.region_count = space->region_count;
}

void vlhgc_stats_begin_cycle(struct stats *stats, vlhgc_cycle_kind kind, vlhgc_cause cause,
                             uint64_t start_ns, uint64_t stop_ns) {
    vlhgc_cycle *cycle = &stats->cycle;
    stats->phase = VLHGC_PHASE_SELECT;
    stats->phase_start_ns = start_ns;
    memset(stats->phase_ns, 0, sizeof stats->phase_ns);
    cycle->kind = kind;
    cycle->cause = cause;
    cycle->compacted = cycle->swept = false;
    cycle->start_ns = start_ns - stop_ns - stats->epoch_ns;
    cycle->stop_ns = stop_ns;
    cycle->used_before_bytes = stats->space->used_bytes;
    cycle->collection_set_count = cycle->transfer_count = 0;
    vlhgc_stats_selection(stats, NULL, NULL, 0);
    stats->global.eden_region_change = 0;
    stats->copy_forward = (vlhgc_copy_forward_stats){.size = sizeof stats->copy_forward,
                                                     .cycle_start_time_us = cycle->start_ns / 1000,
                                                     .workers = kind == VLHGC_MARK_INCREMENT};
    stats->mark.started = stats->mark.finished = stats->mark.swept = false;
    for (size_t group = 0; group < stats->group_count; group++)
        vlhgc_survival_clear(&stats->groups[group]);
    vlhgc_stats_sum_up_groups(stats);
    vlhgc_stats_refresh(stats);
}

void vlhgc_stats_phase(struct stats *stats, vlhgc_phase phase) {
    uint64_t now = clock_ns();
    stats->phase_ns[stats->phase] += now - stats->phase_start_ns;
    stats->phase = phase;
    stats->phase_start_ns = now;
}

void vlhgc_stats_selection(struct stats *stats, const vlhgc_snapshot *snapshot,
                           const vlhgc_selection *selection, uint64_t faults) {
    stats->cycle.snapshot = snapshot;
    stats->cycle.selection = selection;
    stats->cycle.policy_faults = faults;
}

void vlhgc_stats_eden_resized(struct stats *stats, int64_t region_change) {
    stats->global.eden_region_change += region_change;
}

/* ---- The global mark ---- */

void vlhgc_stats_mark_started(struct stats *stats, uint64_t expected_bytes) {
    stats->mark = (vlhgc_mark_stats){
        .size = sizeof stats->mark, .started = true, .expected_bytes = expected_bytes};
    stats->counted_objects = stats->counted_bytes = 0;
}

void vlhgc_stats_mark_progressed(struct stats *stats) {
    stats->copy_forward.scan_objects = stats->marker->objects - stats->counted_objects;
    stats->copy_forward.scan_bytes = stats->marker->bytes - stats->counted_bytes;
    stats->counted_objects = stats->marker->objects;
    stats->counted_bytes = stats->marker->bytes;
}

static void describe_mark(struct stats *stats) {
    static const vlhgc_mark_phase phases[] = {[MARK_IDLE] = VLHGC_MARK_IDLE,
                                              [MARK_TRACING] = VLHGC_MARKING,
                                              [MARK_CLOSING] = VLHGC_MARKING,
                                              [MARK_SWEEPING] = VLHGC_SWEEPING};
    stats->mark.phase = phases[stats->marker->state];
    stats->mark.concurrent_us = microseconds((double)stats->marker->helper.spent_ns);
    stats->mark.defragment_target_count = stats->space->target_count;
    if (is_marking(stats->marker))
        stats->mark.marked_bytes = stats->marker->bytes;
}

/* ---- The end ---- */

static void count_cycle(vlhgc_global_stats *global, const vlhgc_cycle *cycle) {
    global->gc_count++;
    global->increment_count += cycle->kind != VLHGC_GLOBAL;
    global->partial_count += cycle->kind == VLHGC_PARTIAL;
    global->mark_increment_count += cycle->kind == VLHGC_MARK_INCREMENT;
    global->global_count += cycle->kind == VLHGC_GLOBAL;
    global->completed_mark_count += cycle->mark->finished;
    global->total_pause_us += (cycle->pause_ns + 500) / 1000;
}

void vlhgc_stats_end_cycle(struct stats *stats) {
    vlhgc_stats_publish(stats);
    vlhgc_stats_sum_up_groups(stats);
    vlhgc_stats_refresh(stats);
    describe_mark(stats);
    stats->remembered_set = vlhgc_remset_take_counts(stats->remset);
    stats->remembered_set.size = sizeof stats->remembered_set;
    vlhgc_stats_phase(stats, VLHGC_PHASE_FINISH);
    stats->cycle.pause_ns = stats->phase_start_ns - stats->epoch_ns - stats->cycle.start_ns;
    count_cycle(&stats->global, &stats->cycle);
}
