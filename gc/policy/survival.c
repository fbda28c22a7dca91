#include "gc/policy/survival.h"

#include <math.h>
#include <string.h>

#define SAMPLE_WEIGHT 0.2  /* of one cycle that collects a whole group, in its projected rate */
#define OLDER_WEIGHT 0.7   /* of the older groups, in a weighted rate */
#define RATE_FOR_ZERO 0.01 /* a projection that reached zero could never be corrected */

/* part / whole, at most 1. */
static double share(uint64_t part, uint64_t whole) {
    return part < whole ? (double)part / (double)whole : 1;
}

/* The point at `weight` of the way from an average to a sample, and exactly that at 1. */
static double between(double average, double sample, double weight) {
    return weight < 1 ? average + weight * (sample - average) : sample;
}

static uint64_t mean_age(uint64_t age, uint64_t bytes, uint64_t new_age, uint64_t new_bytes) {
    return (uint64_t)between((double)age, (double)new_age, share(new_bytes, bytes + new_bytes));
}

void vlhgc_survival_init(vlhgc_group_stats *groups, size_t count) {
    for (size_t i = 0; i < count; i++)
        groups[i] = (vlhgc_group_stats){
            .historical_survival_rate = 1,
            .weighted_survival_rate = 1,
            .projected_instantaneous_survival_rate = 1,
            .projected_instantaneous_survival_rate_per_age_unit = 1,
            .projected_instantaneous_survival_rate_this_pgc_per_age_unit = 1,
        };
}

void vlhgc_survival_clear(vlhgc_group_stats *group) {
    enum { RATES_BYTES = offsetof(vlhgc_group_stats, stats_have_been_updated_this_cycle) };
    memset((char *)group + RATES_BYTES, 0, sizeof *group - RATES_BYTES);
}

void vlhgc_survival_project(vlhgc_region_stats *region, const vlhgc_group_stats *group) {
    region->previous_projected_live_bytes = region->projected_live_bytes;
    region->projected_live_bytes = (uint64_t)((double)region->projected_live_bytes *
                                              group->projected_instantaneous_survival_rate);
}

void vlhgc_survival_collecting(vlhgc_group_stats *group, const vlhgc_region_stats *region) {
    uint64_t previous = region->previous_projected_live_bytes;
    group->measured_live_bytes_before_collect_in_collected_set += region->used_bytes;
    group->projected_live_bytes_before_collect_in_collected_set += region->projected_live_bytes;
    group->projected_live_bytes_after_previous_pgc_in_collected_set += previous;
    group->projected_live_bytes_after_previous_pgc_in_collected_set_for_eden_fraction +=
        region->eden ? previous : 0;
    group->projected_live_bytes_after_previous_pgc_in_collected_set_for_non_eden_fraction +=
        region->eden ? 0 : previous;
}

void vlhgc_survival_survived(vlhgc_group_stats *group, uint64_t bytes, uint64_t copied_bytes) {
    group->measured_live_bytes_after_collect_in_collected_set += bytes;
    group->measured_bytes_copied_from_group_during_copy_forward += copied_bytes;
}

void vlhgc_survival_copied(vlhgc_group_stats *group, vlhgc_region_stats *region, uint64_t bytes,
                           uint64_t allocation_age_bytes) {
    if (bytes == 0)
        return;
    region->allocation_age_bytes =
        mean_age(region->allocation_age_bytes, region->used_bytes, allocation_age_bytes, bytes);
    region->used_bytes += bytes;
    region->projected_live_bytes += bytes;
    region->previous_projected_live_bytes += bytes;

    uint64_t *copied = &group->measured_bytes_copied_to_group_during_copy_forward;
    group->average_allocation_age_to_group =
        mean_age(group->average_allocation_age_to_group, *copied, allocation_age_bytes, bytes);
    *copied += bytes;
    uint64_t product, *sum = &group->measured_allocation_age_to_group_during_copy_forward;
    if (__builtin_mul_overflow(bytes, allocation_age_bytes, &product) ||
        __builtin_add_overflow(*sum, product, sum))
        *sum = UINT64_MAX;
}

void vlhgc_survival_measured(vlhgc_region_stats *region, uint64_t live_bytes) {
    region->projection_deviation_bytes =
        (int64_t)live_bytes - (int64_t)region->projected_live_bytes;
    region->used_bytes = live_bytes;
    region->projected_live_bytes = region->previous_projected_live_bytes = live_bytes;
}

/* Scales what survived this stay to one age unit. A short stay says little about a whole unit, and
 * counts for as little: one of no length leaves the rate alone. */
static void update_projected_rate(vlhgc_group_stats *group, double units) {
    if (units == 0)
        return;
    double survived = share(group->measured_live_bytes_after_collect_in_collected_set,
                            group->projected_live_bytes_after_previous_pgc_in_collected_set);
    double sample = pow(survived, 1 / units);
    if (sample == 0)
        sample = RATE_FOR_ZERO;
    double weight = SAMPLE_WEIGHT * fmin(units, 1) *
                    share(group->projected_live_bytes_before_collect_in_collected_set,
                          group->projected_live_bytes_before_collect_in_group);
    double rate =
        between(group->projected_instantaneous_survival_rate_per_age_unit, sample, weight);
    group->projected_instantaneous_survival_rate_this_pgc_per_age_unit = sample;
    group->projected_instantaneous_survival_rate_per_age_unit = rate;
    group->projected_instantaneous_survival_rate = pow(rate, units);
}

void vlhgc_survival_update(vlhgc_group_stats *group, double stay_units) {
    uint64_t all = group->measured_live_bytes_before_collect_in_group;
    uint64_t collected = group->measured_live_bytes_before_collect_in_collected_set;
    uint64_t survived = group->measured_live_bytes_after_collect_in_collected_set;
    group->measured_live_bytes_after_collect_in_group = all - collected + survived;
    if (collected == 0)
        return;
    group->stats_have_been_updated_this_cycle = true;
    group->historical_survival_rate =
        between(group->historical_survival_rate, share(survived, collected), share(collected, all));
    update_projected_rate(group, stay_units);
}

/* Survivors will face the older groups' odds, if those are worse. */
void vlhgc_survival_weigh(vlhgc_group_stats *groups, unsigned max_age) {
    double older = groups[max_age].historical_survival_rate;
    for (unsigned age = max_age + 1; age-- > 0;) {
        double own = groups[age].historical_survival_rate;
        older = own <= older ? own : between(own, older, OLDER_WEIGHT);
        groups[age].weighted_survival_rate = older;
    }
}
