/* The budgets of the policy's passes: how many old regions each may take.
 *
 * The policy decides by the reference's rates, and the collector knows more: the survival curve,
 * and what the pause has to spare. So it rehearses the policy with several budgets, and offers the
 * one whose choice gains the most (yield.h).
 *
 * Expectations can be wrong again and again, as when a program's phases outlast what was learned in
 * them. So the losses on old regions are added up, and while they are high, none is taken for its
 * garbage. */
#ifndef VLHGC_POLICY_BUDGETS_H
#define VLHGC_POLICY_BUDGETS_H

#include "gc/policy/yield.h"

/* The regions of one group that a pass could choose. */
struct candidates {
    size_t count;
    struct prospect prospect;
};

/* False if the budgets would be empty whatever the candidates, which then need not be counted. */
bool vlhgc_candidates_matter(const struct outlook *outlook, size_t group_count);

/* A group may pay although the pass cannot reach it: a few stragglers have overturned its
 * historical rate, or another group stands in the way of any budget. The collector then takes so
 * many of its regions itself, which also corrects the rate. */
size_t vlhgc_overlooked_regions(const struct outlook *outlook, const vlhgc_group_stats *group,
                                const struct candidates *candidates, size_t return_budget);

/* The share of promoted bytes that the passes would free by taking regions like this one, which a
 * mark has found in a group. 0 if they would not take it. */
double vlhgc_recovery_at(const struct outlook *outlook, unsigned group, struct prospect found);

/* Survivors that enter a group may fill the holes of older regions from this group on. A region
 * with an age ahead of it that pays will come back whole, and is left alone: made young again, it
 * would hide its objects from that age, and they would keep their dead neighbours alive. */
unsigned vlhgc_first_group_to_refill(const struct outlook *outlook, unsigned group);

struct budgets {
    vlhgc_budget returns, samples;
};

/* `groups` and `candidates` have an entry for each group. */
struct budgets vlhgc_decide_budgets(const struct outlook *outlook, const vlhgc_group_stats *groups,
                                    const struct candidates *candidates, size_t group_count,
                                    struct slack slack);

#endif
