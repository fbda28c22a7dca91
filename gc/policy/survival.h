/* The reference's statistics on survival, after OpenJ9's CompactGroupPersistentStats. This is their
 * arithmetic; stats/groups.c applies it.
 *
 * A group's historical rate is the share of its collected bytes that were alive. Its projected rate
 * is the share of live bytes that outlast their stay in the group. A region's projected live bytes
 * fall by that rate as it passes through, and collecting it shows how far off they were. */
#ifndef VLHGC_POLICY_SURVIVAL_H
#define VLHGC_POLICY_SURVIVAL_H

#include <vlhgc/stats.h>

/* A leaf's bytes count with its spine. */
static inline bool holds_objects(const vlhgc_region_stats *stats) {
    return stats->kind == VLHGC_REGION_SMALL || stats->kind == VLHGC_REGION_SPINE;
}

/* Gives groups their first rates. */
void vlhgc_survival_init(vlhgc_group_stats *groups, size_t count);

/* Zeroes all of a group but its rates. */
void vlhgc_survival_clear(vlhgc_group_stats *group);

/* Lowers a region's projection by what is expected to die during its stay in a group. */
void vlhgc_survival_project(vlhgc_region_stats *region, const vlhgc_group_stats *group);

/* ---- One trace, in this order ---- */

/* It takes this region of the group. */
void vlhgc_survival_collecting(vlhgc_group_stats *group, const vlhgc_region_stats *region);

/* So many bytes of those regions were alive, and `copied_bytes` of them left. */
void vlhgc_survival_survived(vlhgc_group_stats *group, uint64_t bytes, uint64_t copied_bytes);

/* Survivors of a group, of this allocation age, arrived in a region. Adds them to its used and
 * projected bytes, and averages its allocation age. */
void vlhgc_survival_copied(vlhgc_group_stats *group, vlhgc_region_stats *region, uint64_t bytes,
                           uint64_t allocation_age_bytes);

/* It measured a region: sets its used bytes, its projection and the deviation. */
void vlhgc_survival_measured(vlhgc_region_stats *region, uint64_t live_bytes);

/* Updates a group's rates, if it had bytes collected. A stay in it lasts so many age units. The
 * caller has filled in the two sums `before_collect_in_group`. */
void vlhgc_survival_update(vlhgc_group_stats *group, double stay_units);

/* Derives the weighted rates of one context, whose groups are those of the ages 0 to `max_age`. */
void vlhgc_survival_weigh(vlhgc_group_stats *groups, unsigned max_age);

#endif
