/* Writes the event log. A cycle's line is written at its end, while the program is still stopped,
 * so it is made from tables with no formatting at run time. Names and meanings are frozen: a later
 * release may only add events, keys, names and trailing columns. */
#include <stdlib.h>

#include "gc/report/fields.h"

const char *vlhgc_kind_name(vlhgc_cycle_kind kind) {
    static const char *const names[KIND_COUNT] = {"partial", "mark_increment", "global"};
    return (unsigned)kind < KIND_COUNT ? names[kind] : NULL;
}

const char *vlhgc_reason_name(vlhgc_reason reason) {
    static const char *const names[REASON_COUNT] = {
        "nursery", "rate_of_return", "core_sample", "projected_survival", "defragment", "global"};
    return (unsigned)reason < REASON_COUNT ? names[reason] : NULL;
}

static const char *const cause_names[] = {"eden_full", "mark_due", "heap_full", "outside_memory",
                                          "requested", "idle",     "stress",    "dirty_cards"};
static const char *const outcome_names[] = {"evacuated", "swept", "aborted", "compacted"};
static const char *const mark_phase_names[] = {"idle", "marking", "sweeping"};
static const char *const phase_keys[VLHGC_PHASE_COUNT] = {KEY(select),  KEY(cards),      KEY(roots),
                                                          KEY(trace),   KEY(references), KEY(sweep),
                                                          KEY(compact), KEY(finish)};

static const struct {
    const char *name, *keys[3];
} details[] = {
    [DETAIL_ALLOCATE] = {"allocate", {KEY(object), KEY(bytes), KEY(type)}},
    [DETAIL_STORE] = {"store", {KEY(slot), KEY(target), KEY(barrier)}},
    [DETAIL_SCAN_CARD] = {"scan_card", {KEY(card), KEY(region)}},
    [DETAIL_REMEMBER] = {"remember", {KEY(card), KEY(region)}},
    [DETAIL_FORGET] = {"forget", {KEY(card), KEY(region)}},
    [DETAIL_MOVE] = {"move", {KEY(object), KEY(to)}},
    [DETAIL_KEEP] = {"keep", {KEY(object)}},
    [DETAIL_UPDATE] = {"update", {KEY(slot), KEY(from), KEY(to)}},
    [DETAIL_DIE] = {"die", {KEY(object)}},
    [DETAIL_REFER] = {"refer", {KEY(object), KEY(slot), KEY(target)}},
};

static inline void put_integer(struct output *out, const char *key, uint64_t value) {
    output_text(out, key);
    vlhgc_json_integer(out, value);
}

static inline void put_real(struct output *out, const char *key, double value) {
    output_text(out, key);
    vlhgc_json_real(out, value);
}

/* `name` needs no escapes. It is NULL where a policy has made up a reason. */
static inline void put_name(struct output *out, const char *key, const char *name) {
    output_text(out, key);
    output_text(out, "\"");
    output_text(out, name ? name : "unknown");
    output_text(out, "\",");
}

static inline void put_object(struct output *out, const char *key, const struct json_field *fields,
                              const void *base) {
    output_text(out, key);
    output_text(out, "{");
    vlhgc_json_fields(out, fields, base);
    json_close(out, "},");
}

void vlhgc_events_start(struct events *log) {
    struct output *out = log->out;
    const struct options *options = log->options;
    put_name(out, "{" KEY(event), "start");
    put_integer(out, KEY(format), 1);
    put_name(out, KEY(version), vlhgc_version());
    put_integer(out, KEY(revision), 1);
    put_integer(out, KEY(card_bytes), 1U << VLHGC_CARD_SHIFT_);
    vlhgc_json_fields(out, option_fields, options);
    put_name(out, KEY(policy), vlhgc_policy_name(options->policy));
    put_real(out, KEY(pause_target_ms), (double)options->pause_target_ns / 1e6);
    put_name(out, KEY(log_level), options->log_level == LOG_OBJECTS ? "objects" : "cycles");
    json_close(out, "}\n");
}

void vlhgc_events_end(struct events *log) {
    put_name(log->out, "{" KEY(event), "end");
    json_close(log->out, "}\n");
}

void vlhgc_events_type(struct events *log, unsigned id, const char *name) {
    put_integer(log->out, "{" KEY(event) "\"type\"," KEY(id), id);
    output_text(log->out, KEY(name));
    vlhgc_json_string(log->out, name);
    json_close(log->out, "}\n");
}

void vlhgc_events_detail(struct events *log, enum detail event, const uint64_t values[3]) {
    put_name(log->out, "{" KEY(event), details[event].name);
    for (size_t i = 0; i < 3; i++)
        if (details[event].keys[i] && values[i] != NO_DETAIL)
            put_integer(log->out, details[event].keys[i], values[i]);
    json_close(log->out, "}\n");
}

/* ---- The map of the regions, written as the rows that changed ---- */

enum { ROW_COLUMNS = 7 };

struct map_row {
    uint64_t columns[ROW_COLUMNS];
};

/* A projection decays in every cycle, so it is rounded, or else every row would change. */
static struct map_row row_of(const vlhgc_region_stats *region, uint64_t projection_unit) {
    if (region->kind == VLHGC_REGION_FREE)
        return (struct map_row){{VLHGC_REGION_FREE}};
    if (region->kind == VLHGC_REGION_LEAF)
        return (struct map_row){{VLHGC_REGION_LEAF, region->spine}};
    unsigned flags = region->eden + 2U * region->pinned + 4U * region->defragment_target;
    uint64_t projected = (region->projected_live_bytes + projection_unit / 2) & -projection_unit;
    return (struct map_row){{region->kind, region->group, region->used_bytes, projected, flags,
                             region->cards, region->list_state}};
}

static void put_row(struct output *out, size_t region, const struct map_row *row) {
    size_t count = ROW_COLUMNS;
    while (count && !row->columns[count - 1])
        count--;
    put_integer(out, "[", region);
    for (size_t i = 0; i < count; i++)
        vlhgc_json_integer(out, row->columns[i]);
    json_close(out, "],");
}

/* Without memory for more rows, the new regions wait for a later pause. */
static void put_regions(struct events *log, const vlhgc_region_stats *regions, size_t count) {
    struct map_row *rows = count > log->row_count ? realloc(log->rows, count * sizeof *rows) : NULL;
    if (rows) {
        memset(rows + log->row_count, 0, (count - log->row_count) * sizeof *rows);
        log->rows = rows;
        log->row_count = count;
    }
    output_text(log->out, KEY(regions) "[");
    uint64_t projection_unit = log->options->region_size / 64;
    for (size_t i = 0; i < log->row_count; i++) {
        struct map_row row = i < count ? row_of(&regions[i], projection_unit) : (struct map_row){0};
        uint64_t changed = 0;
#pragma GCC unroll 8
        for (size_t column = 0; column < ROW_COLUMNS; column++)
            changed |= row.columns[column] ^ log->rows[i].columns[column];
        if (changed) {
            log->rows[i] = row;
            put_row(log->out, i, &log->rows[i]);
        }
    }
    json_close(log->out, "]}\n");
}

void vlhgc_events_pause(struct events *log, const vlhgc_region_stats *regions, size_t count) {
    put_name(log->out, "{" KEY(event), "pause");
    put_regions(log, regions, count);
}

/* ---- A cycle ---- */

static void put_phases(struct output *out, const vlhgc_cycle *cycle) {
    output_text(out, KEY(phases_us) "{");
    for (size_t phase = 0; phase < VLHGC_PHASE_COUNT; phase++)
        put_real(out, phase_keys[phase], (double)cycle->phase_ns[phase] / 1e3);
    json_close(out, "},");
}

static void put_selection(struct output *out, const vlhgc_cycle *cycle, const char *policy) {
    put_name(out, KEY(selection) "{" KEY(policy), policy);
    vlhgc_json_fields(out, snapshot_fields, cycle->snapshot);
    vlhgc_json_fields(out, selection_fields, cycle->selection);
    output_text(out, KEY(steps) "[");
    const vlhgc_selection *selection = cycle->selection;
    for (size_t i = 0; i < selection->step_count && i < selection->step_capacity; i++) {
        const vlhgc_step *step = &selection->steps[i];
        put_name(out, "[", vlhgc_reason_name(step->pass));
        vlhgc_json_integer(out, step->group);
        vlhgc_json_integer(out, step->region_count);
        vlhgc_json_real(out, step->rate_of_return);
        vlhgc_json_integer(out, step->budget_left);
        vlhgc_json_integer(out, step->budget);
        vlhgc_json_integer(out, step->chosen);
        json_close(out, "],");
    }
    json_close(out, "]},");
}

static void put_collection_set(struct output *out, const vlhgc_cycle *cycle) {
    output_text(out, KEY(collection_set) "[");
    for (size_t i = 0; i < cycle->collection_set_count; i++) {
        const vlhgc_collected *member = &cycle->collection_set[i];
        output_text(out, "{");
        vlhgc_json_fields(out, collected_fields, member);
        put_name(out, KEY(reason), vlhgc_reason_name(member->reason));
        put_name(out, KEY(outcome), outcome_names[member->outcome]);
        json_close(out, "},");
    }
    json_close(out, "],");
}

static void put_transfers(struct output *out, const vlhgc_cycle *cycle) {
    output_text(out, KEY(transfers) "[");
    for (size_t i = 0; i < cycle->transfer_count; i++) {
        put_integer(out, "[", cycle->transfers[i].from_group);
        vlhgc_json_integer(out, cycle->transfers[i].to_region);
        vlhgc_json_integer(out, cycle->transfers[i].bytes);
        json_close(out, "],");
    }
    json_close(out, "],");
}

static void put_copy_forward(struct output *out, const vlhgc_copy_forward_stats *stats) {
    output_text(out, KEY(copy_forward) "{");
    vlhgc_json_fields(out, copy_forward_fields, stats);
    put_object(out, KEY(weak_reference_stats), reference_fields, &stats->weak_reference_stats);
    put_object(out, KEY(soft_reference_stats), reference_fields, &stats->soft_reference_stats);
    put_object(out, KEY(phantom_reference_stats), reference_fields,
               &stats->phantom_reference_stats);
    json_close(out, "},");
}

/* Only the groups that the cycle collected from, measured or swept. */
static void put_groups(struct output *out, const vlhgc_cycle *cycle) {
    bool in_set[VLHGC_MAX_GROUPS] = {false};
    for (size_t i = 0; i < cycle->collection_set_count; i++)
        in_set[cycle->collection_set[i].group] = true;
    output_text(out, KEY(groups) "[");
    for (size_t i = 0; i < cycle->group_count; i++) {
        const vlhgc_group_stats *group = &cycle->groups[i];
        bool swept = cycle->swept && group->before_sweep.reclaimable_region_count;
        bool marked = cycle->mark->finished && group->stats_have_been_updated_this_cycle;
        if (!in_set[i] && !swept && !marked)
            continue;
        put_integer(out, "{" KEY(group), i);
        vlhgc_json_fields(out, group_fields, group);
        if (cycle->swept) {
            put_object(out, KEY(before_sweep), reclaim_fields, &group->before_sweep);
            put_object(out, KEY(after_sweep), reclaim_fields, &group->after_sweep);
        }
        json_close(out, "},");
    }
    json_close(out, "],");
}

void vlhgc_events_cycle(struct events *log, const vlhgc_cycle *cycle) {
    struct output *out = log->out;
    put_name(out, "{" KEY(event), "cycle");
    put_name(out, KEY(kind), vlhgc_kind_name(cycle->kind));
    put_name(out, KEY(cause), cause_names[cycle->cause]);
    put_real(out, KEY(start_ms), (double)cycle->start_ns / 1e6);
    put_real(out, KEY(pause_ms), (double)cycle->pause_ns / 1e6);
    put_real(out, KEY(stop_ms), (double)cycle->stop_ns / 1e6);
    vlhgc_json_fields(out, cycle_fields, cycle);
    put_phases(out, cycle);
    if (cycle->selection)
        put_selection(out, cycle,
                      log->custom_policy ? "custom" : vlhgc_policy_name(log->options->policy));
    put_collection_set(out, cycle);
    put_transfers(out, cycle);
    put_copy_forward(out, cycle->copy_forward);
    put_object(out, KEY(remembered_set), remembered_set_fields, cycle->remembered_set);
    put_object(out, KEY(global), global_fields, cycle->global);
    put_name(out, KEY(mark) "{" KEY(phase), mark_phase_names[cycle->mark->phase]);
    vlhgc_json_fields(out, mark_fields, cycle->mark);
    json_close(out, "},");
    put_groups(out, cycle);
    put_regions(log, cycle->regions, cycle->region_count);
}
