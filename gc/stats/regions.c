/* The public record of each region. Most of it is a copy; its projection and its allocation age are
 * known only here. */
#include <stdlib.h>

#include "gc/policy/survival.h"
#include "gc/stats/stats.h"

/* `sign` is 1 or -1. */
static void count(struct stats *stats, const vlhgc_region_stats *record, uint64_t sign) {
    if (!holds_objects(record))
        return;
    struct group_totals *totals = &stats->totals[record->group];
    totals->regions += sign;
    totals->leaves += sign * record->leaves;
    if (record->list_state != VLHGC_LIST_ACCURATE) {
        totals->overflowed_regions += sign;
        totals->overflowed_leaves += sign * record->leaves;
    }
    totals->used_bytes += sign * record->used_bytes;
    totals->projected_bytes += sign * record->projected_live_bytes;
    totals->deviation_bytes += sign * (uint64_t)llabs(record->projection_deviation_bytes);
}

vlhgc_region_stats *vlhgc_stats_open_record(struct stats *stats, region_id r) {
    count(stats, &stats->regions[r], (uint64_t)-1);
    return &stats->regions[r];
}

void vlhgc_stats_close_record(struct stats *stats, const vlhgc_region_stats *record) {
    count(stats, record, 1);
}

/* Bytes that are new to the record count as alive. */
static void copy_region(const struct stats *stats, region_id r, vlhgc_region_stats *record) {
    const struct region *region = region_at(stats->space, r);
    if (!has_objects(region)) {
        bool leaf = region->state == REGION_LEAF;
        *record = (vlhgc_region_stats){.kind = leaf ? VLHGC_REGION_LEAF : VLHGC_REGION_FREE,
                                       .spine = region->spine};
        return;
    }
    uint64_t added = excess(region->used_bytes, record->used_bytes);
    record->kind = region->large ? VLHGC_REGION_SPINE : VLHGC_REGION_SMALL;
    record->list_state = region->list_state;
    record->eden = region->state == REGION_EDEN;
    record->pinned = region->pins > 0;
    record->defragment_target = region->target;
    record->collected = flags_of(&stats->space->geometry, r) & IN_SET;
    record->group = region->group;
    record->leaves = region->leaves;
    record->cards = stats->remset->lists[r].count;
    record->used_bytes = region->used_bytes;
    record->dark_matter_bytes = region->dark_bytes;
    record->projected_live_bytes = min_of(record->projected_live_bytes + added, region->used_bytes);
    record->previous_projected_live_bytes =
        min_of(record->previous_projected_live_bytes + added, region->used_bytes);
}

void vlhgc_stats_publish(struct stats *stats) {
    for (region_id r = 0; (r = vlhgc_region_take_changed(stats->space, r)) != NO_REGION; r++) {
        vlhgc_region_stats *record = vlhgc_stats_open_record(stats, r);
        copy_region(stats, r, record);
        vlhgc_stats_close_record(stats, record);
    }
}

void vlhgc_stats_tick(struct stats *stats) {
    vlhgc_stats_publish(stats);
    for (region_id r = 0; r < stats->space->region_count; r++) {
        if (!holds_objects(&stats->regions[r]) || stats->regions[r].collected)
            continue;
        vlhgc_region_stats *record = vlhgc_stats_open_record(stats, r);
        vlhgc_survival_project(record, &stats->groups[record->group]);
        vlhgc_stats_close_record(stats, record);
    }
}
