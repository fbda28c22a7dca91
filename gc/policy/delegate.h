/* The arithmetic of the rate-of-return pass, which its budget is also chosen by (budgets.h). The
 * policies themselves are declared in <vlhgc/policy.h>. */
#ifndef VLHGC_POLICY_DELEGATE_H
#define VLHGC_POLICY_DELEGATE_H

#include <vlhgc/stats.h>

/* The share of a group's bytes that collecting it is expected to free. */
static inline double rate_of_return(const vlhgc_group_stats *group) {
    double survival = group->historical_survival_rate;
    return survival < 1 ? 1 - (survival > 0 ? survival : 0) : 0;
}

/* Rounds a number of regions down, to no more than there are. */
static inline size_t at_most(double regions, size_t most) {
    return regions < (double)most ? (size_t)regions : most;
}

/* What a group of so many regions gets of the budget that is left. */
static inline size_t share_of_return(size_t budget_left, double rate, size_t region_count) {
    return at_most((double)budget_left * rate, region_count);
}

#endif
