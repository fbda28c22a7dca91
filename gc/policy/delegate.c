/* The collection-set delegate: the built-in policies. Each takes the whole nursery. Two of them go
 * on to spend a budget where they expect garbage, and then a second one on core samples: regions
 * from groups that the first pass left alone, whose collection keeps those groups' survival rates
 * up to date.
 *
 * rate_of_return decides exactly as OpenJ9's CollectionSetDelegate does, truncations included. */
#include "gc/policy/delegate.h"

#include <vlhgc/policy.h>

#include "gc/policy/survival.h"

/* projected_survival passes over a region with no more than this share of expected garbage. */
#define WORTHWHILE_SHARE 0.05

/* What the passes know about one compact group. */
struct standing {
    uint32_t region_count; /* eligible; 0 for a group that is no candidate, or has had its turn */
    uint32_t budget, remainder;
    uint16_t ranked; /* the group that has this place in the order of the current pass */
    bool nursery, candidate;
};

/* The state of one decision. */
struct decision {
    const vlhgc_snapshot *snapshot;
    vlhgc_selection *selection;
    struct standing *standings;
};

static bool eligible(const vlhgc_snapshot *snapshot, const vlhgc_region_stats *region) {
    return holds_objects(region) && region->list_state == VLHGC_LIST_ACCURATE &&
           (!region->pinned || region->eden || !snapshot->copy_forward);
}

bool vlhgc_eligible(const vlhgc_snapshot *snapshot, size_t region) {
    return region < snapshot->region_count && eligible(snapshot, &snapshot->regions[region]);
}

void vlhgc_choose(vlhgc_selection *selection, size_t region, vlhgc_reason reason) {
    /* An index too large for a choice must stay out of range, so that the collector refuses it. */
    if (selection->choice_count < selection->choice_capacity)
        selection->choices[selection->choice_count++] =
            (vlhgc_choice){region < UINT32_MAX ? (uint32_t)region : UINT32_MAX, reason};
}

static size_t regions_in(vlhgc_budget budget, size_t nursery_count) {
    return budget.regions ? budget.regions : (size_t)((double)nursery_count * budget.share);
}

static double rate_of_group(const struct decision *c, size_t group) {
    return rate_of_return(&c->snapshot->groups[group]);
}

static double population(const struct decision *c, size_t group) {
    return c->standings[group].region_count;
}

/* Records that a group gets `budget` regions of what is `*left`. */
static void grant(const struct decision *c, vlhgc_reason pass, uint32_t group, size_t budget,
                  size_t *left) {
    vlhgc_selection *selection = c->selection;
    if (selection->step_count < selection->step_capacity)
        selection->steps[selection->step_count++] = (vlhgc_step){
            .pass = pass,
            .group = group,
            .region_count = c->standings[group].region_count,
            .rate_of_return = rate_of_group(c, group),
            .budget_left = *left,
            .budget = budget,
            .chosen = budget,
        };
    c->standings[group].budget = (uint32_t)budget;
    *left -= budget;
}

/* Keeps the groups that have been granted regions out of later passes. */
static void end_pass(const struct decision *c) {
    for (size_t group = 0; group < c->snapshot->group_count; group++) {
        struct standing *standing = &c->standings[group];
        if (standing->budget)
            standing->region_count = standing->budget = 0;
    }
}

/* Orders the groups that have regions and a score, highest first; ties stay in group order. */
static size_t rank_groups(const struct decision *c,
                          double (*score)(const struct decision *, size_t)) {
    size_t count = 0;
    for (size_t group = 0; group < c->snapshot->group_count; group++) {
        if (!c->standings[group].region_count || score(c, group) == 0)
            continue;
        size_t place = count++;
        for (; place > 0 && score(c, c->standings[place - 1].ranked) < score(c, group); place--)
            c->standings[place].ranked = c->standings[place - 1].ranked;
        c->standings[place].ranked = (uint16_t)group;
    }
    return count;
}

/* Spreads each group's budget evenly over its regions, from the highest down: every region adds
 * the budget to a remainder, and is taken when that reaches the number of regions. */
static void spend_budgets(const struct decision *c, vlhgc_reason reason, size_t granted) {
    for (size_t i = c->snapshot->region_count; granted > 0 && i-- > 0;) {
        const vlhgc_region_stats *region = &c->snapshot->regions[i];
        if (!eligible(c->snapshot, region) || !c->standings[region->group].budget)
            continue;
        struct standing *standing = &c->standings[region->group];
        if ((standing->remainder += standing->budget) < standing->region_count)
            continue;
        standing->remainder -= standing->region_count;
        granted--;
        if (!region->eden)
            vlhgc_choose(c->selection, i, reason);
    }
    end_pass(c);
}

/* ---- The passes ---- */

static void choose_nursery(const struct decision *c) {
    const vlhgc_snapshot *snapshot = c->snapshot;
    for (size_t group = 0, age = 0; group < snapshot->group_count; group++) {
        c->standings[group] = (struct standing){
            .nursery = age <= snapshot->nursery_age,
            .candidate = age > snapshot->nursery_age && age < snapshot->max_age,
        };
        age = age < snapshot->max_age ? age + 1 : 0;
    }
    for (size_t i = 0; i < snapshot->region_count; i++) {
        const vlhgc_region_stats *region = &snapshot->regions[i];
        if (!eligible(snapshot, region))
            continue;
        struct standing *standing = &c->standings[region->group];
        standing->region_count += standing->candidate;
        if (region->eden || standing->nursery) {
            vlhgc_choose(c->selection, i, VLHGC_NURSERY);
            c->selection->nursery_count++;
        }
    }
}

/* Best group first, each gets the share of the remaining budget that it is expected to free. */
static void choose_by_rate_of_return(const struct decision *c, size_t *left) {
    size_t budget = *left, count = budget ? rank_groups(c, rate_of_group) : 0;
    for (size_t place = 0; place < count && *left; place++) {
        uint32_t group = c->standings[place].ranked;
        grant(c, VLHGC_RATE_OF_RETURN, group,
              share_of_return(*left, rate_of_group(c, group), c->standings[group].region_count),
              left);
    }
    spend_budgets(c, VLHGC_RATE_OF_RETURN, budget - *left);
}

static double expected_garbage(const vlhgc_region_stats *region) {
    return (double)region->used_bytes - (double)region->projected_live_bytes;
}

/* Single regions, most expected garbage first. The best so far are kept in order as choices. */
static void choose_by_projected_survival(const struct decision *c, size_t *left) {
    const vlhgc_region_stats *regions = c->snapshot->regions;
    vlhgc_selection *selection = c->selection;
    vlhgc_choice *best = selection->choices + selection->choice_count;
    size_t room = selection->choice_capacity - selection->choice_count, count = 0;
    room = *left < room ? *left : room;
    double bar = WORTHWHILE_SHARE * (double)c->snapshot->region_bytes;
    for (size_t i = 0; room && i < c->snapshot->region_count; i++) {
        if (!eligible(c->snapshot, &regions[i]) || regions[i].eden ||
            !c->standings[regions[i].group].candidate || expected_garbage(&regions[i]) <= bar)
            continue;
        size_t place = count < room ? count++ : count - 1;
        for (; place > 0 &&
               expected_garbage(&regions[best[place - 1].region]) < expected_garbage(&regions[i]);
             place--)
            best[place] = best[place - 1];
        best[place] = (vlhgc_choice){(uint32_t)i, VLHGC_PROJECTED_SURVIVAL};
        if (count == room)
            bar = expected_garbage(&regions[best[count - 1].region]);
    }
    selection->choice_count += count;

    for (size_t i = 0; i < count; i++)
        c->standings[regions[best[i].region].group].budget++;
    for (uint32_t group = 0; group < c->snapshot->group_count; group++)
        if (c->standings[group].budget)
            grant(c, VLHGC_PROJECTED_SURVIVAL, group, c->standings[group].budget, left);
    end_pass(c);
}

/* Largest group first, each gets its share of the remaining budget, and at least one region. */
static void choose_core_samples(const struct decision *c, size_t *left) {
    size_t candidates = 0;
    for (size_t group = 0; group < c->snapshot->group_count; group++)
        candidates += c->standings[group].region_count;
    c->selection->sample_candidates = candidates;

    size_t budget = *left, count = budget ? rank_groups(c, population) : 0;
    for (size_t place = 0; place < count && *left; place++) {
        uint32_t group = c->standings[place].ranked;
        double share = (double)*left * population(c, group) / (double)candidates;
        grant(c, VLHGC_CORE_SAMPLE, group,
              share < 1 ? 1 : at_most(share, c->standings[group].region_count), left);
    }
    spend_budgets(c, VLHGC_CORE_SAMPLE, budget - *left);
}

/* ---- The policies ---- */

static void decide(const vlhgc_snapshot *snapshot, vlhgc_selection *selection,
                   void (*choose_garbage)(const struct decision *, size_t *left)) {
    if (snapshot->group_count == 0)
        return;
    struct standing standings[snapshot->group_count];
    const struct decision c = {snapshot, selection, standings};
    choose_nursery(&c);
    if (!choose_garbage || !snapshot->dynamic)
        return;
    selection->return_budget = selection->return_budget_left =
        regions_in(snapshot->return_budget, selection->nursery_count);
    selection->sample_budget = selection->sample_budget_left =
        regions_in(snapshot->sample_budget, selection->nursery_count);
    choose_garbage(&c, &selection->return_budget_left);
    choose_core_samples(&c, &selection->sample_budget_left);
}

void vlhgc_policy_nursery_only(const vlhgc_snapshot *snapshot, vlhgc_selection *selection,
                               void *data) {
    (void)data;
    decide(snapshot, selection, NULL);
}

void vlhgc_policy_rate_of_return(const vlhgc_snapshot *snapshot, vlhgc_selection *selection,
                                 void *data) {
    (void)data;
    decide(snapshot, selection, choose_by_rate_of_return);
}

void vlhgc_policy_projected_survival(const vlhgc_snapshot *snapshot, vlhgc_selection *selection,
                                     void *data) {
    (void)data;
    decide(snapshot, selection, choose_by_projected_survival);
}
