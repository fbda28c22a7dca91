/* What a trace tells about each compact group: its survival rates, and its reclaim statistics.
 *
 * As in the reference, the reclaim statistics describe a group's regions before and after a sweep,
 * in the group that they had before. Regions that were taken for survivors are in neither. */
#include "gc/policy/survival.h"
#include "gc/stats/stats.h"

/* ---- Ages ---- */

/* The allocation during which a region stays in a group. One age unit is the size of eden. */
static uint64_t stay_bytes(const struct stats *stats, unsigned age, uint64_t eden_bytes) {
    const struct history *history = &stats->outlook->history;
    if (age <= history->nursery_age)
        return eden_bytes;
    return max_of(history->tick_span_bytes,
                  excess(stats->outlook->census.clock_bytes, history->tick_at_bytes));
}

void vlhgc_stats_sum_up_groups(struct stats *stats) {
    const struct options *options = stats->space->options;
    uint64_t allocation_age = 0;
    for (unsigned i = 0; i < stats->group_count; i++) {
        vlhgc_group_stats *group = &stats->groups[i];
        unsigned age = age_of(options, i);
        allocation_age =
            (age ? allocation_age : 0) + stay_bytes(stats, age, stats->outlook->sizes.eden_bytes);
        group->max_allocation_age = age < options->max_age ? allocation_age : UINT64_MAX;
        group->region_count = stats->totals[i].regions;
        group->projected_live_bytes = stats->totals[i].projected_bytes;
        group->live_bytes_absolute_deviation = stats->totals[i].deviation_bytes;
    }
}

/* ---- What collections and marks share ---- */

static void begin_sweep(struct stats *stats) {
    for (size_t i = 0; i < stats->group_count; i++) {
        const struct group_totals *totals = &stats->totals[i];
        vlhgc_group_stats *group = &stats->groups[i];
        group->before_sweep = group->after_sweep =
            (vlhgc_reclaim_stats){.region_count = totals->regions + totals->leaves,
                                  .leaf_count = totals->leaves,
                                  .overflow_region_count = totals->overflowed_regions,
                                  .overflow_leaf_count = totals->overflowed_leaves};
    }
}

static void add_reclaimable(const struct stats *stats, vlhgc_reclaim_stats *reclaim,
                            uint64_t leaves, uint64_t used_bytes, uint64_t dark_bytes) {
    reclaim->reclaimable_region_count += 1 + leaves;
    reclaim->reclaimable_leaf_count += leaves;
    reclaim->consumed_bytes += used_bytes;
    reclaim->dark_matter_bytes += dark_bytes;
    reclaim->free_bytes += (1 + leaves) * stats->space->region_bytes - used_bytes - dark_bytes;
}

static void before_sweep(struct stats *stats, const vlhgc_region_stats *record) {
    add_reclaimable(stats, &stats->groups[record->group].before_sweep, record->leaves,
                    record->used_bytes, record->dark_matter_bytes);
}

/* A region of a group was found to hold so much. With nothing alive, it is freed. A list that is
 * being rebuilt is about to be accurate. */
static void after_sweep(struct stats *stats, unsigned group, region_id r, uint64_t live_bytes,
                        uint64_t dark_bytes) {
    bool overflowed = live_bytes && !takes_cards(region_at(stats->space, r));
    vlhgc_region_stats *record = vlhgc_stats_open_record(stats, r);
    vlhgc_reclaim_stats *reclaim = &stats->groups[group].after_sweep;
    if (live_bytes) {
        add_reclaimable(stats, reclaim, record->leaves, live_bytes, dark_bytes);
    } else {
        reclaim->region_count -= 1 + record->leaves;
        reclaim->leaf_count -= record->leaves;
    }
    uint64_t change = (uint64_t)overflowed - (record->list_state != VLHGC_LIST_ACCURATE);
    reclaim->overflow_region_count += change;
    reclaim->overflow_leaf_count += change * record->leaves;
    if (record->kind == VLHGC_REGION_SPINE) {
        stats->copy_forward.double_mapped_arraylets_candidates++;
        stats->copy_forward.double_mapped_arraylets_cleared += !live_bytes;
    }
    vlhgc_survival_measured(record, live_bytes);
    vlhgc_stats_close_record(stats, record);
}

static void update_rates(struct stats *stats, uint64_t allocated_bytes) {
    const struct options *options = stats->space->options;
    for (unsigned i = 0; i < stats->group_count; i++) {
        uint64_t stay = stay_bytes(stats, age_of(options, i), allocated_bytes);
        vlhgc_survival_update(&stats->groups[i], ratio(stay, stats->outlook->sizes.eden_bytes));
    }
    for (size_t first = 0; first < stats->group_count; first += options->max_age + 1)
        vlhgc_survival_weigh(&stats->groups[first], (unsigned)options->max_age);
}

/* ---- Collections ---- */

static void describe_member(struct stats *stats, const struct member *member) {
    const vlhgc_region_stats *record = &stats->regions[member->region];
    stats->collected[stats->cycle.collection_set_count++] =
        (vlhgc_collected){.region = (uint32_t)member->region,
                          .group = member->group,
                          .reason = member->reason,
                          .eden = member->eden,
                          .pinned = record->pinned,
                          .used_bytes = member->used_bytes,
                          .projected_live_bytes = record->projected_live_bytes,
                          .cards = record->cards};
    if (member->outcome != VLHGC_EVACUATED)
        stats->copy_forward.non_evacuate_region_count++;
    else if (member->eden)
        stats->copy_forward.eden_evacuate_region_count++;
    else
        stats->copy_forward.non_eden_evacuate_region_count++;
}

/* The stay of the nursery's regions in their groups ends with this collection. */
void vlhgc_stats_before_collection(struct stats *stats, const struct collection_set *set) {
    EACH_IN_SET (set, member) {
        if (!member->eden && member->reason != VLHGC_NURSERY)
            continue;
        vlhgc_region_stats *record = vlhgc_stats_open_record(stats, member->region);
        vlhgc_survival_project(record, &stats->groups[member->group]);
        vlhgc_stats_close_record(stats, record);
    }
    begin_sweep(stats);
    for (size_t i = 0; i < stats->group_count; i++) {
        vlhgc_group_stats *group = &stats->groups[i];
        group->measured_live_bytes_before_collect_in_group = stats->totals[i].used_bytes;
        group->projected_live_bytes_before_collect_in_group = stats->totals[i].projected_bytes;
    }
    EACH_IN_SET (set, member) {
        vlhgc_group_stats *group = &stats->groups[member->group];
        vlhgc_survival_collecting(group, &stats->regions[member->region]);
        group->regions_in_region_collection_set_for_pgc += stats->cycle.kind == VLHGC_PARTIAL;
        before_sweep(stats, &stats->regions[member->region]);
        describe_member(stats, member);
    }
}

/* Survivors bring along the mean allocation age of their group's part of the set. */
static void count_transfers(struct stats *stats, const struct collection_set *set) {
    uint64_t ages[MAX_GROUPS] = {0};
    EACH_IN_SET (set, member) {
        uint64_t all =
            stats->groups[member->group].measured_live_bytes_before_collect_in_collected_set;
        ages[member->group] += scaled(stats->regions[member->region].allocation_age_bytes,
                                      ratio(member->used_bytes, all));
    }
    for (size_t i = 0; i < stats->cycle.transfer_count; i++) {
        const vlhgc_transfer *transfer = &stats->cycle.transfers[i];
        vlhgc_region_stats *record = vlhgc_stats_open_record(stats, transfer->to_region);
        vlhgc_survival_copied(&stats->groups[transfer->from_group], record, transfer->bytes,
                              ages[transfer->from_group]);
        vlhgc_stats_close_record(stats, record);
    }
}

/* A compaction comes after the sweep, and leaves no dark matter between the objects. */
static void count_survivors(struct stats *stats, const struct member *member,
                            vlhgc_collected *collected) {
    collected->outcome = member->outcome;
    collected->survived_bytes = member->copied_bytes + member->kept_bytes;
    vlhgc_survival_survived(&stats->groups[member->group], collected->survived_bytes,
                            member->copied_bytes);
    bool slid = member->outcome == VLHGC_COMPACTED;
    after_sweep(stats, member->group, member->region, member->kept_bytes,
                slid ? 0 : region_at(stats->space, member->region)->dark_bytes);
}

void vlhgc_stats_after_collection(struct stats *stats, const struct collection_set *set,
                                  const vlhgc_transfer *transfers, size_t transfer_count,
                                  bool compacted) {
    uint64_t allocated_bytes = stats->space->allocated_bytes - stats->collected_at_bytes;
    stats->collected_at_bytes = stats->space->allocated_bytes;
    stats->cycle.swept = true;
    stats->cycle.compacted = compacted;
    stats->cycle.transfers = transfers;
    stats->cycle.transfer_count = transfer_count;
    count_transfers(stats, set);
    EACH_IN_SET (set, member)
        count_survivors(stats, member, &stats->collected[member - set->members]);
    update_rates(stats, allocated_bytes);
    vlhgc_stats_publish(stats);
    for (region_id r = 0; allocated_bytes && r < stats->space->region_count; r++)
        if (holds_objects(&stats->regions[r]))
            stats->regions[r].allocation_age_bytes += allocated_bytes;
}

/* ---- Marks ---- */

/* Only the regions that the mark has judged say anything about survival, each for the group that
 * it saw them in. The dark matter of one that has lost objects is found by its sweep. */
static void count_marked(struct stats *stats, region_id r) {
    const struct marked_region *marked = &stats->marker->regions[r];
    const vlhgc_region_stats *record = &stats->regions[r];
    stats->mark.marked_bytes += marked->bytes;
    if (marked->judged) {
        vlhgc_group_stats *group = &stats->groups[judged_group(stats->marker, r)];
        group->measured_live_bytes_before_collect_in_group += record->used_bytes;
        group->projected_live_bytes_before_collect_in_group += record->projected_live_bytes;
        vlhgc_survival_collecting(group, record);
        vlhgc_survival_survived(group, marked->bytes, 0);
    }
    before_sweep(stats, record);
    after_sweep(stats, record->group, r, marked->bytes,
                marked->bytes == record->used_bytes ? record->dark_matter_bytes : 0);
}

void vlhgc_stats_mark_finished(struct stats *stats) {
    vlhgc_stats_publish(stats);
    stats->mark.finished = true;
    stats->mark.marked_bytes = 0;
    begin_sweep(stats);
    EACH_REGION (stats->space, r)
        count_marked(stats, r);
    update_rates(stats, 0);
    for (size_t i = 0; i < stats->group_count; i++) {
        stats->mark_reclaim[i].before = stats->groups[i].before_sweep;
        stats->mark_reclaim[i].after = stats->groups[i].after_sweep;
    }
}

void vlhgc_stats_sweep_ended(struct stats *stats) {
    stats->mark.swept = stats->cycle.swept = true;
    for (size_t i = 0; i < stats->group_count; i++) {
        vlhgc_group_stats *group = &stats->groups[i];
        group->before_sweep = stats->mark_reclaim[i].before;
        group->after_sweep = stats->mark_reclaim[i].after;
        group->after_sweep.dark_matter_bytes += stats->space->swept_dark_bytes[i];
        group->after_sweep.free_bytes -= stats->space->swept_dark_bytes[i];
    }
}
