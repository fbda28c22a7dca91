#include "gc/policy/budgets.h"

#include "gc/policy/delegate.h"

/* ---- The return budget ---- */

/* Learning where data dies takes a few wrong guesses, each of about a tick's data. */
static bool is_trusted(const struct outlook *outlook) {
    enum { WRONG_GUESSES = 4 };
    return outlook->history.losses <= (double)(WRONG_GUESSES * vlhgc_tick_bytes(outlook));
}

/* No budget is more than so many times the regions that pay. So a group whose rate is below the
 * inverse of this is out of the pass's reach. */
enum { BUDGET_FACTOR = 8 };

/* The garbage with which a prospect would just fail to pay. */
static double break_even_bytes(const struct outlook *outlook, struct prospect prospect) {
    return (work_for(prospect) - 1) / vlhgc_price_of_garbage(outlook);
}

/* The groups that have candidates, in the order of the rate-of-return pass. */
struct ranking {
    size_t count;
    struct ranked {
        double rate;
        size_t regions;
        struct prospect prospect;
    } groups[MAX_GROUPS];
    size_t paying_regions;
};

static void rank(struct ranking *ranking, const struct outlook *outlook,
                 const vlhgc_group_stats *groups, const struct candidates *candidates,
                 size_t group_count) {
    ranking->count = ranking->paying_regions = 0;
    for (unsigned group = 0; group < group_count; group++) {
        if (!candidates[group].count)
            continue;
        struct ranked entry = {rate_of_return(&groups[group]), candidates[group].count,
                               candidates[group].prospect};
        if (vlhgc_gain(outlook, entry.prospect) > 0)
            ranking->paying_regions += entry.regions;
        /* Early garbage is no reason for a budget, but no reason against one either. */
        entry.prospect.freed_bytes =
            fmax(entry.prospect.freed_bytes,
                 fmin(entry.prospect.freed_bytes + entry.prospect.early_bytes,
                      break_even_bytes(outlook, entry.prospect)));
        size_t at = ranking->count++;
        for (; at > 0 && ranking->groups[at - 1].rate < entry.rate; at--)
            ranking->groups[at] = ranking->groups[at - 1];
        ranking->groups[at] = entry;
    }
}

/* What the pass would choose with a budget. */
static struct prospect rehearse(const struct ranking *ranking, size_t budget, size_t *chosen) {
    struct prospect sum = {0};
    *chosen = 0;
    for (const struct ranked *group = ranking->groups; group < ranking->groups + ranking->count;
         group++) {
        size_t regions = share_of_return(budget - *chosen, group->rate, group->regions);
        add_prospect(&sum, group->prospect, ratio(regions, group->regions));
        *chosen += regions;
    }
    return sum;
}

/* The pass spends only part of its budget on a group, and offers the rest to the next. So the best
 * budget is found by trying some. */
static size_t best_return_budget(const struct outlook *outlook, const struct ranking *ranking,
                                 struct slack *slack) {
    enum { STEP_DIVISOR = 16 };
    if (!is_trusted(outlook))
        return 0;
    size_t best = 0, best_chosen = 0;
    struct prospect best_prospect = {0};
    for (size_t budget = 1, chosen; budget <= BUDGET_FACTOR * ranking->paying_regions;
         budget += 1 + budget / STEP_DIVISOR) {
        struct prospect prospect = rehearse(ranking, budget, &chosen);
        struct slack left = *slack;
        if (vlhgc_slack_take(&left, prospect) &&
            vlhgc_gain(outlook, prospect) > vlhgc_gain(outlook, best_prospect)) {
            best = budget;
            best_chosen = chosen;
            best_prospect = prospect;
        }
    }
    vlhgc_slack_take(slack, best_prospect);
    /* The other built-in policy spends all that it gets. */
    return outlook->options->policy == POLICY_PROJECTED_SURVIVAL ? best_chosen : best;
}

/* ---- The sample budget ---- */

/* Only after a tick is every region at an age at which it has not been examined. And where marks do
 * the freeing, they show more than any sample, so none is needed while the last one's is fresh. */
static double credit_for_samples(const struct outlook *outlook) {
    const struct history *history = &outlook->history;
    bool needed = passes_free_most(history) || !history->ticks_until_stale;
    return history->just_ticked && needed ? history->sample_credit : 0;
}

/* Samples are bought from the credit (learning.c), at the cost of an average candidate that is all
 * alive. */
static size_t sample_budget(const struct outlook *outlook, const struct ranking *ranking,
                            struct slack slack) {
    struct prospect all = {0}, average = {0};
    size_t regions = 0, budget = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        add_prospect(&all, ranking->groups[i].prospect, 1);
        regions += ranking->groups[i].regions;
    }
    all.live_bytes = all.used_bytes;
    add_prospect(&average, all, ratio(1, regions));
    slack.work = fmin(slack.work, credit_for_samples(outlook));
    while (budget < min_of(regions, ranking->count) && vlhgc_slack_take(&slack, average))
        budget++;
    return budget;
}

/* ---- Both ---- */

/* A share of the nursery rounds to nothing in a small heap. This pays it out as it adds up. */
static vlhgc_budget by_share(const struct outlook *outlook, double share) {
    uint64_t nursery_bytes = outlook->sizes.eden_bytes + outlook->history.nursery_bytes;
    double regions = share * ratio(nursery_bytes, outlook->options->region_size);
    uint64_t count = outlook->history.partial_count;
    return (vlhgc_budget){scaled(count + 1, regions) - scaled(count, regions), 0};
}

struct budgets vlhgc_decide_budgets(const struct outlook *outlook, const vlhgc_group_stats *groups,
                                    const struct candidates *candidates, size_t group_count,
                                    struct slack slack) {
    const double reference_return_share = 0.07;
    const struct options *options = outlook->options;
    bool share_is_set = options->return_share != SHARE_AUTO;
    double return_share = share_is_set ? options->return_share : reference_return_share;
    struct budgets budgets = {{options->return_budget, return_share},
                              {options->sample_budget, options->sample_share}};
    struct ranking ranking;
    rank(&ranking, outlook, groups, candidates, group_count);
    if (options->return_budget == OPTION_AUTO)
        budgets.returns = share_is_set || options->stress
                              ? by_share(outlook, return_share)
                              : (vlhgc_budget){best_return_budget(outlook, &ranking, &slack), 0};
    if (options->sample_budget == OPTION_AUTO)
        budgets.samples = options->stress
                              ? by_share(outlook, options->sample_share)
                              : (vlhgc_budget){sample_budget(outlook, &ranking, slack), 0};
    return budgets;
}

/* ---- What follows from the passes' work ---- */

static bool has_passes(const struct options *options) {
    return options->dynamic_selection && options->policy != POLICY_NURSERY_ONLY;
}

/* Whether a region of the group pays, if it has no cards and has never been examined. */
static bool may_pay(const struct outlook *outlook, unsigned group) {
    unsigned age = age_of(outlook->options, group);
    return age > outlook->history.nursery_age && age < outlook->options->max_age &&
           vlhgc_gain(outlook, vlhgc_prospect_of(outlook, group, 0, 1, 0)) > 0;
}

bool vlhgc_candidates_matter(const struct outlook *outlook, size_t group_count) {
    const struct options *options = outlook->options;
    if (!options->dynamic_selection)
        return false;
    if (credit_for_samples(outlook) >= (double)options->region_size / 2)
        return true;
    for (unsigned group = 0; group < group_count; group++)
        if (may_pay(outlook, group))
            return true;
    return false;
}

/* Whether old regions are taken whenever they pay, and not as the options dictate. */
static bool follows_yield(const struct outlook *outlook) {
    const struct options *options = outlook->options;
    return has_passes(options) && options->return_budget == OPTION_AUTO &&
           options->return_share == SHARE_AUTO && is_trusted(outlook);
}

/* A quarter of a group is enough to bring its rate within the pass's reach. And what stands in the
 * way has mostly moved on by the next tick, so that can wait until half the room is used. */
size_t vlhgc_overlooked_regions(const struct outlook *outlook, const vlhgc_group_stats *group,
                                const struct candidates *candidates, size_t return_budget) {
    if (!follows_yield(outlook) || vlhgc_gain(outlook, candidates->prospect) <= 0)
        return 0;
    uint64_t garbage_bytes = excess(outlook->census.old_bytes, outlook->history.live_bytes);
    if (!return_budget && garbage_bytes > outlook->sizes.free_tenure_bytes)
        return candidates->count;
    return rate_of_return(group) * BUDGET_FACTOR < 1
               ? divide_up(2 * candidates->count, BUDGET_FACTOR)
               : 0;
}

double vlhgc_recovery_at(const struct outlook *outlook, unsigned group, struct prospect found) {
    bool taken = follows_yield(outlook) && vlhgc_gain(outlook, found) > 0 &&
                 age_of(outlook->options, group) < outlook->options->max_age;
    return taken ? 1 - vlhgc_live_share(outlook, group, 0) : 0;
}

unsigned vlhgc_first_group_to_refill(const struct outlook *outlook, unsigned group) {
    const struct options *options = outlook->options;
    unsigned first = group;
    if (!has_passes(options) || !passes_free_most(&outlook->history))
        return first;
    for (unsigned ahead = group; age_of(options, ahead) < options->max_age; ahead++)
        if (may_pay(outlook, ahead))
            first = ahead + 1;
    return first;
}
