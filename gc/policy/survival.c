/* Survival rates, after OpenJ9's CompactGroupPersistentStats.
 *
 * The historical rate is the share of a group's collected bytes that were alive. The projected
 * rate is the share of its live bytes that outlast one more age unit of allocation: each region's
 * projection decays at that rate, and a collection of the region shows how far off it was.
 *
 * OpenJ9 walks a region's allocation age back through the groups that it crossed. Here an age unit
 * is the size of eden, so a region crosses one group in each cycle, and decays at its own group's
 * rate. */
#include "gc/policy/survival.h"

#include <math.h>
#include <string.h>

#include "gc/options/options.h"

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

static double age_units(const struct survival *survival) {
    return (double)survival->allocated_bytes / (double)survival->age_unit_bytes;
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

void vlhgc_survival_begin(const struct survival *survival) {
    enum { RATES_BYTES = offsetof(vlhgc_group_stats, stats_have_been_updated_this_cycle) };
    double decay[MAX_CONTEXTS * (MAX_AGE + 1)]; /* by group; negative until a region needs it */
    for (size_t i = 0, age = 0; i < survival->group_count; i++) {
        vlhgc_group_stats *group = &survival->groups[i];
        memset((char *)group + RATES_BYTES, 0, sizeof *group - RATES_BYTES);
        age = age < survival->max_age ? age + 1 : 0;
        group->max_allocation_age = age ? age * survival->age_unit_bytes : UINT64_MAX;
        decay[i] = -1;
    }
    for (size_t i = 0; i < survival->region_count; i++) {
        vlhgc_region_stats *region = &survival->regions[i];
        if (!holds_objects(region) || region->group >= survival->group_count)
            continue;
        if (decay[region->group] < 0)
            decay[region->group] = pow(
                survival->groups[region->group].projected_instantaneous_survival_rate_per_age_unit,
                age_units(survival));
        uint64_t live = region->eden ? region->used_bytes : region->projected_live_bytes;
        region->previous_projected_live_bytes = live;
        region->projected_live_bytes = (uint64_t)(int64_t)((int64_t)live * decay[region->group]);
    }
}

void vlhgc_survival_before(const struct survival *survival) {
    for (size_t i = 0; i < survival->region_count; i++) {
        const vlhgc_region_stats *region = &survival->regions[i];
        if (!holds_objects(region))
            continue;
        vlhgc_group_stats *group = &survival->groups[region->group];
        group->measured_live_bytes_before_collect_in_group += region->used_bytes;
        group->projected_live_bytes_before_collect_in_group += region->projected_live_bytes;
        if (!region->collected)
            continue;
        uint64_t previous = region->previous_projected_live_bytes;
        group->regions_in_region_collection_set_for_pgc++;
        group->measured_live_bytes_before_collect_in_collected_set += region->used_bytes;
        group->projected_live_bytes_before_collect_in_collected_set += region->projected_live_bytes;
        group->projected_live_bytes_after_previous_pgc_in_collected_set += previous;
        group->projected_live_bytes_after_previous_pgc_in_collected_set_for_eden_fraction +=
            region->eden ? previous : 0;
        group->projected_live_bytes_after_previous_pgc_in_collected_set_for_non_eden_fraction +=
            region->eden ? 0 : previous;
    }
}

void vlhgc_survival_survived(vlhgc_group_stats *group, uint64_t bytes, uint64_t copied_bytes) {
    group->measured_live_bytes_after_collect_in_collected_set += bytes;
    group->measured_bytes_copied_from_group_during_copy_forward += copied_bytes;
}

void vlhgc_survival_copied(const struct survival *survival, size_t region, uint64_t bytes,
                           uint64_t allocation_age_bytes) {
    if (bytes == 0)
        return;
    vlhgc_region_stats *to = &survival->regions[region];
    to->allocation_age_bytes =
        mean_age(to->allocation_age_bytes, to->used_bytes, allocation_age_bytes, bytes);
    to->used_bytes += bytes;
    to->projected_live_bytes += bytes;

    vlhgc_group_stats *group = &survival->groups[to->group];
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
    region->used_bytes = region->projected_live_bytes = live_bytes;
}

/* Scales what survived this interval to one age unit. A short interval says little about a whole
 * unit, and counts for as little: one of no length leaves the rate alone. */
static void update_projected_rate(vlhgc_group_stats *group, double units) {
    if (units == 0)
        return;
    double sample = pow(share(group->measured_live_bytes_after_collect_in_collected_set,
                              group->projected_live_bytes_after_previous_pgc_in_collected_set),
                        1 / units);
    if (sample == 0)
        sample = RATE_FOR_ZERO;
    double weight = SAMPLE_WEIGHT * (units < 1 ? units : 1) *
                    share(group->projected_live_bytes_before_collect_in_collected_set,
                          group->projected_live_bytes_before_collect_in_group);
    double rate =
        between(group->projected_instantaneous_survival_rate_per_age_unit, sample, weight);
    group->projected_instantaneous_survival_rate_this_pgc_per_age_unit = sample;
    group->projected_instantaneous_survival_rate_per_age_unit = rate;
    group->projected_instantaneous_survival_rate = rate; /* a group spans one unit */
}

static void update_rates(vlhgc_group_stats *group, double units) {
    uint64_t all = group->measured_live_bytes_before_collect_in_group;
    uint64_t collected = group->measured_live_bytes_before_collect_in_collected_set;
    uint64_t survived = group->measured_live_bytes_after_collect_in_collected_set;
    group->measured_live_bytes_after_collect_in_group = all - collected + survived;
    if (collected == 0)
        return;
    group->stats_have_been_updated_this_cycle = true;
    group->historical_survival_rate =
        between(group->historical_survival_rate, share(survived, collected), share(collected, all));
    update_projected_rate(group, units);
}

void vlhgc_survival_after(const struct survival *survival) {
    double units = age_units(survival), older = 1;
    for (size_t i = survival->group_count; i-- > 0;) {
        vlhgc_group_stats *group = &survival->groups[i];
        update_rates(group, units);
        /* Survivors will face the older groups' odds, if those are worse. */
        double own = group->historical_survival_rate;
        bool oldest = group->max_allocation_age == UINT64_MAX;
        older = oldest || own < older ? own : between(own, older, OLDER_WEIGHT);
        group->weighted_survival_rate = older;
    }
    for (size_t i = 0; i < survival->region_count; i++) {
        const vlhgc_region_stats *region = &survival->regions[i];
        if (!holds_objects(region))
            continue;
        vlhgc_group_stats *group = &survival->groups[region->group];
        int64_t deviation = region->projection_deviation_bytes;
        group->region_count++;
        group->projected_live_bytes += region->projected_live_bytes;
        group->live_bytes_absolute_deviation += (uint64_t)(deviation < 0 ? -deviation : deviation);
    }
}

void vlhgc_survival_age(const struct survival *survival) {
    for (size_t i = 0; i < survival->region_count; i++) {
        vlhgc_region_stats *region = &survival->regions[i];
        if (!holds_objects(region))
            continue;
        region->group += region->group % (survival->max_age + 1) < survival->max_age;
        region->allocation_age_bytes += survival->allocated_bytes;
        region->eden = false;
    }
}
