/* Ages, and when survivors leave the nursery.
 *
 * Each region has an age, and the regions of one age and one allocation context form a compact
 * group. The delegate learns how much of each group survives, so the ages must tell young from old
 * over all the lifetimes that occur:
 *
 *     age     0       1            2    3    4    ...    max_age - 1    max_age
 *             eden    survivors    promoted data, oldest last           the rest
 *             '--- nursery ---'    '----- candidates for the passes -----'
 *             one age for each     one age for each tick
 *             partial collection
 *
 * If every partial collection aged every region, a small eden would use up the ages in moments. So
 * the older ages advance only at a tick, which comes when a `max_age`th of the capacity has been
 * promoted. By Little's law, data that lives for n ticks then holds n such parts of the heap, so a
 * lifetime that fits in the heap ends before the last age.
 *
 * Whatever survives a collection goes on to the next age, tick or not. Left in their group, a few
 * survivors would be chosen again at once, and make an age at which nearly all dies look barren. A
 * region whose holes they fill takes their age if it is lower than its own (vlhgc_region_admit). */
#ifndef VLHGC_POLICY_AGES_H
#define VLHGC_POLICY_AGES_H

#include "gc/policy/outlook.h"

static inline unsigned age_of(const struct options *options, unsigned group) {
    return group % ((unsigned)options->max_age + 1);
}

static inline unsigned context_of(const struct options *options, unsigned group) {
    return group / ((unsigned)options->max_age + 1);
}

static inline unsigned group_for(const struct options *options, unsigned context, unsigned age) {
    return context * ((unsigned)options->max_age + 1) + age;
}

/* How one partial collection ages the heap. */
struct ageing {
    unsigned collected_age; /* regions up to this age are its nursery */
    unsigned nursery_age;   /* and those up to this age will be the next one's */
    bool tick;
};

struct ageing vlhgc_decide_ageing(const struct outlook *outlook);

/* The group in which the survivors of a group end up. */
unsigned vlhgc_next_group(const struct options *options, unsigned group);

bool vlhgc_second_age_pays(const struct history *history);

/* What is expected to survive a second age. Before it is known, it is taken to be like the first.
 */
static inline double second_survival_of(const struct history *history) {
    return history->nursery_grew ? history->eden_survival : history->second_survival;
}

/* What is promoted from one tick to the next. */
uint64_t vlhgc_tick_bytes(const struct outlook *outlook);

#endif
