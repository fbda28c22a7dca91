/* The members of the public statistics that the event log holds, under their own names.
 * docs/statistics.md explains each. Only events.c includes this file. */
#ifndef VLHGC_REPORT_FIELDS_H
#define VLHGC_REPORT_FIELDS_H

#include "gc/report/writers.h"

/* Each system picks one of two types for uint64_t, and not always the same for size_t. */
/* clang-format off */
#define KEY(name) "\"" #name "\":"
#define F(member) AS(member, member)
#define AS(name, member)                                                              \
    {KEY(name), sizeof KEY(name) - 1, offsetof(STRUCT, member),                       \
     _Generic(((STRUCT *)0)->member, bool: JSON_BOOL, uint32_t: JSON_U32,             \
              unsigned long: JSON_U64, unsigned long long: JSON_U64,                  \
              int64_t: JSON_I64, double: JSON_DOUBLE)}

#define STRUCT struct options
static const struct json_field option_fields[] = {
    AS(region_bytes, region_size), AS(limit_bytes, heap_limit), F(max_age), F(contexts), F(workers),
    F(deterministic), {0}};
#undef STRUCT

#define STRUCT vlhgc_cycle
static const struct json_field cycle_fields[] = {
    F(compacted), F(swept), F(used_before_bytes), F(policy_faults), {0}};
#undef STRUCT

#define STRUCT vlhgc_collected
static const struct json_field collected_fields[] = {
    F(region), F(group), F(eden), F(pinned), F(used_bytes), F(projected_live_bytes), F(cards),
    F(survived_bytes), {0}};
#undef STRUCT

#define STRUCT vlhgc_reference_stats
static const struct json_field reference_fields[] = {
    F(candidates), F(cleared), F(enqueued), {0}};
#undef STRUCT

#define STRUCT vlhgc_copy_forward_stats
static const struct json_field copy_forward_fields[] = {
    F(cycle_start_time_us), F(aborted), F(copy_objects), F(copy_bytes), F(scan_objects),
    F(scan_bytes), F(discard_bytes), F(root_slots), F(dirty_cards), F(remembered_cards),
    F(cards_scanned), F(eden_evacuate_region_count), F(non_eden_evacuate_region_count),
    F(non_evacuate_region_count), F(survivor_region_count), F(workers), F(unfinalized_candidates),
    F(unfinalized_enqueued), F(ownable_synchronizer_candidates), F(ownable_synchronizer_survived),
    F(ephemeron_candidates), F(ephemeron_cleared), F(ephemeron_visits),
    F(string_constants_candidates), F(string_constants_cleared), F(monitor_reference_candidates),
    F(monitor_reference_cleared), F(double_mapped_arraylets_candidates),
    F(double_mapped_arraylets_cleared), {0}};
#undef STRUCT

#define STRUCT vlhgc_remembered_set_stats
static const struct json_field remembered_set_fields[] = {
    F(rebuild_compressed_card_table_times_us), F(clear_from_region_references_times_us),
    F(clear_from_region_references_cards_processed), F(clear_from_region_references_cards_cleared),
    F(cards_added), F(lists_overflowed), F(lists_made_stable), F(lists_rebuilt), F(card_list_bytes),
    {0}};
#undef STRUCT

#define STRUCT vlhgc_global_stats
static const struct json_field global_fields[] = {
    F(gc_count), F(increment_count), F(previous_pgc_per_gmp_count), F(pgc_count_since_gmp_end),
    F(representative_pgc_per_gmp_count), F(gmp_time_us), F(avg_pgc_time_us), F(avg_pgc_interval_us),
    F(reserved_size_bytes), F(free_tenure_bytes), F(eden_region_change),
    F(ready_to_resize_at_global_end), F(partial_count), F(mark_increment_count), F(global_count),
    F(completed_mark_count), F(allocated_bytes), F(total_pause_us), F(used_bytes),
    F(committed_bytes), F(capacity_bytes), F(limit_bytes), F(eden_bytes), F(outside_bytes),
    F(pretenured_bytes), {0}};
#undef STRUCT

#define STRUCT vlhgc_mark_stats
static const struct json_field mark_fields[] = {
    F(started), F(finished), F(swept), F(marked_bytes), F(expected_bytes), F(concurrent_us),
    F(defragment_target_count), {0}};
#undef STRUCT

#define STRUCT vlhgc_group_stats
static const struct json_field group_fields[] = {
    F(historical_survival_rate), F(weighted_survival_rate),
    F(projected_instantaneous_survival_rate), F(projected_instantaneous_survival_rate_per_age_unit),
    F(projected_instantaneous_survival_rate_this_pgc_per_age_unit),
    F(stats_have_been_updated_this_cycle), F(measured_live_bytes_before_collect_in_collected_set),
    F(projected_live_bytes_before_collect_in_collected_set),
    F(projected_live_bytes_after_previous_pgc_in_collected_set),
    F(projected_live_bytes_after_previous_pgc_in_collected_set_for_eden_fraction),
    F(projected_live_bytes_after_previous_pgc_in_collected_set_for_non_eden_fraction),
    F(measured_live_bytes_before_collect_in_group), F(projected_live_bytes_before_collect_in_group),
    F(measured_live_bytes_after_collect_in_group),
    F(measured_live_bytes_after_collect_in_collected_set),
    F(measured_bytes_copied_from_group_during_copy_forward),
    F(measured_bytes_copied_to_group_during_copy_forward),
    F(measured_allocation_age_to_group_during_copy_forward), F(average_allocation_age_to_group),
    F(max_allocation_age), F(projected_live_bytes), F(live_bytes_absolute_deviation),
    F(region_count), F(regions_in_region_collection_set_for_pgc), {0}};
#undef STRUCT

#define STRUCT vlhgc_reclaim_stats
static const struct json_field reclaim_fields[] = {
    F(region_count), F(leaf_count), F(reclaimable_region_count), F(reclaimable_leaf_count),
    F(free_bytes), F(dark_matter_bytes), F(consumed_bytes), F(overflow_region_count),
    F(overflow_leaf_count), {0}};
#undef STRUCT

#define STRUCT vlhgc_snapshot
static const struct json_field snapshot_fields[] = {
    F(nursery_age), F(copy_forward), F(dynamic), AS(return_regions, return_budget.regions),
    AS(return_share, return_budget.share), AS(sample_regions, sample_budget.regions),
    AS(sample_share, sample_budget.share), {0}};
#undef STRUCT

#define STRUCT vlhgc_selection
static const struct json_field selection_fields[] = {
    F(nursery_count), F(return_budget), F(return_budget_left), F(sample_budget),
    F(sample_budget_left), F(sample_candidates), {0}};
#undef STRUCT
/* clang-format on */

#endif
