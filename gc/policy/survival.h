/* What each compact group has taught us about survival. Pure arithmetic on the statistics.
 *
 * A collection, or the end of a global mark, calls these in order: begin, before, survived for
 * each collected region, copied for each transfer, after. */
#ifndef VLHGC_POLICY_SURVIVAL_H
#define VLHGC_POLICY_SURVIVAL_H

#include <vlhgc/stats.h>

struct survival {
    vlhgc_group_stats *groups;
    size_t group_count;
    vlhgc_region_stats *regions;
    size_t region_count;
    unsigned max_age;
    uint64_t age_unit_bytes;  /* the span of one age: the recent size of eden; never 0 */
    uint64_t allocated_bytes; /* since the last collection; may be 0 */
};

/* A leaf's bytes count with its spine. */
static inline bool holds_objects(const vlhgc_region_stats *stats) {
    return stats->kind == VLHGC_REGION_SMALL || stats->kind == VLHGC_REGION_SPINE;
}

/* Gives groups their first rates. */
void vlhgc_survival_init(vlhgc_group_stats *groups, size_t count);

/* Zeroes the figures of the last cycle, reclaim statistics included. Projects eden as wholly live,
 * then decays every region's projection over `allocated_bytes`. */
void vlhgc_survival_begin(const struct survival *survival);

/* Sums up each group, and its `collected` regions. */
void vlhgc_survival_before(const struct survival *survival);

/* So many bytes of a group's collected regions were alive, and `copied_bytes` of them left. */
void vlhgc_survival_survived(vlhgc_group_stats *group, uint64_t bytes, uint64_t copied_bytes);

/* Survivors of this allocation age arrived in a region. Adds them to its used and projected bytes,
 * averages its allocation age, and counts them in its group. */
void vlhgc_survival_copied(const struct survival *survival, size_t region, uint64_t bytes,
                           uint64_t allocation_age_bytes);

/* A sweep measured a region: sets its used bytes, its projection and the deviation. */
void vlhgc_survival_measured(vlhgc_region_stats *region, uint64_t live_bytes);

/* Updates the rates of the groups that had bytes collected, and derives every group's totals. */
void vlhgc_survival_after(const struct survival *survival);

/* After a partial collection: ages every region by one, and by `allocated_bytes`; ends eden. */
void vlhgc_survival_age(const struct survival *survival);

#endif
