#include "gc/policy/yield.h"

#include <math.h>

#include "gc/policy/delegate.h"
#include "gc/policy/sizing.h"

/* ---- The price ---- */

/* A region must free its garbage at a quarter of a mark's price. The margin covers what the test
 * leaves out: a copy is dearer than a mark, a list has its upkeep, and the garbage would grow if it
 * were left. */
#define MARGIN 0.25
/* In a nearly full heap, this keeps a region that is mostly alive from seeming to pay. */
#define HIGHEST_PRICE 2.0

static double price_of_garbage(const struct outlook *outlook) {
    /* Old data may have grown since it was measured. Half of it is as good a guess as any. */
    uint64_t live = max_of(outlook->history.live_bytes, outlook->census.old_bytes / 2);
    uint64_t room = excess(outlook->sizes.capacity_bytes, live + outlook->sizes.young_floor_bytes);
    return MARGIN * fmin(ratio(live, room), HIGHEST_PRICE);
}

static double work_for(struct prospect prospect) {
    return prospect.live_bytes + prospect.cards * CARD_BYTES;
}

double vlhgc_gain(const struct outlook *outlook, struct prospect prospect) {
    return price_of_garbage(outlook) * prospect.freed_bytes - work_for(prospect);
}

/* The garbage with which a prospect would just fail to pay. */
static double break_even_bytes(const struct outlook *outlook, struct prospect prospect) {
    return (work_for(prospect) - 1) / price_of_garbage(outlook);
}

/* ---- Slack ---- */

struct slack vlhgc_slack(const struct outlook *outlook, uint64_t eden_bytes, uint64_t room_bytes) {
    uint64_t ns = slack_ns(outlook->options, vlhgc_young_pause_ns(outlook, eden_bytes));
    uint64_t most_bytes = scaled(target_ns(outlook->options), SURPRISE_BYTES_PER_NS);
    return (struct slack){(double)ns / (outlook->history.ns_per_work * marking_surcharge(outlook)),
                          (double)max_of(most_bytes, outlook->options->region_size),
                          (double)room_bytes};
}

bool vlhgc_slack_take(struct slack *slack, struct prospect prospect) {
    slack->work -= work_for(prospect);
    slack->used_bytes -= prospect.used_bytes;
    slack->room_bytes -= prospect.live_bytes;
    return slack->work >= 0 && slack->used_bytes >= 0 && slack->room_bytes >= 0;
}

/* ---- Budgets ---- */

/* Garbage that is left for one more tick takes up that tick's share of the room, at the usual
 * price. That is worth it if enough of the survivors die meanwhile. */
static bool is_better_later(const struct outlook *outlook, unsigned group, unsigned examined_age) {
    if (age_of(outlook->options, group) + 1 >= outlook->options->max_age)
        return false;
    double dying = vlhgc_live_share(outlook, group, examined_age) -
                   vlhgc_live_share(outlook, group + 1, examined_age);
    double share_of_room = ratio(vlhgc_tick_bytes(outlook), outlook->sizes.free_tenure_bytes);
    return dying > price_of_garbage(outlook) * share_of_room;
}

struct prospect vlhgc_prospect_of(const struct outlook *outlook, unsigned group,
                                  unsigned examined_age, uint64_t used_bytes, uint64_t cards) {
    double used = (double)used_bytes, live = used * vlhgc_live_share(outlook, group, examined_age);
    bool worth_now = live < used && !is_better_later(outlook, group, examined_age);
    return (struct prospect){used, live, (double)cards, worth_now ? used - live : 0,
                             worth_now ? 0 : used - live};
}

/* Learning where data dies takes a few wrong guesses, each of about a tick's data. */
static bool is_trusted(const struct outlook *outlook) {
    enum { WRONG_GUESSES = 4 };
    return outlook->history.losses <= (double)(WRONG_GUESSES * vlhgc_tick_bytes(outlook));
}

/* No budget is more than so many times the regions that pay. So a group whose rate is below the
 * inverse of this is out of the pass's reach. */
enum { BUDGET_FACTOR = 8 };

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

static bool passes_free_most(const struct history *history) {
    return lasting_share(history) <= 0.5;
}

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

/* A share of the nursery rounds to nothing in a small heap. This pays it out as it adds up. */
static vlhgc_budget by_share(const struct outlook *outlook, double share) {
    uint64_t nursery_bytes = outlook->sizes.eden_bytes + outlook->history.nursery_bytes;
    double regions = share * ratio(nursery_bytes, outlook->options->region_size);
    uint64_t count = outlook->history.partial_count;
    return (vlhgc_budget){scaled(count + 1, regions) - scaled(count, regions), 0};
}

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

/* ---- Card lists ---- */

enum {
    MOST_CARDS = 1 << 16, /* scanning them takes a few milliseconds */
    /* A list with a card for each KiB of its region costs next to nothing to keep, and lets core
     * samples reach the region. So do a few buffers, whatever the region's size. */
    CHEAP_LIST_DIVISOR = 1024,
    LEAST_CHEAP_CARDS = 120
};

uint64_t vlhgc_longest_list(const struct options *options) {
    if (options->card_list_limit != OPTION_AUTO)
        return options->card_list_limit;
    return min_of(options->region_size / sizeof(uint64_t), MOST_CARDS);
}

uint64_t vlhgc_list_limit(const struct outlook *outlook, double live_share) {
    const struct options *options = outlook->options;
    uint64_t longest = vlhgc_longest_list(options);
    if (options->card_lists == CARD_LISTS_ALL)
        return longest;
    uint64_t live_bytes = scaled(options->region_size, live_share);
    double gain = vlhgc_gain(outlook, vlhgc_prospect_of_emptying(options, 0, live_bytes, 0));
    uint64_t cheap = max_of(options->region_size / CHEAP_LIST_DIVISOR, LEAST_CHEAP_CARDS);
    return min_of(max_of((uint64_t)fmax(gain / CARD_BYTES, 0), cheap), longest);
}

double vlhgc_best_survival_ahead(const struct options *options, const vlhgc_group_stats *groups,
                                 unsigned group) {
    double best = 1;
    for (; age_of(options, group) < options->max_age; group++)
        best = fmin(best, groups[group].weighted_survival_rate);
    return best;
}

/* Scanning goes at about a byte in a nanosecond. */
bool vlhgc_is_too_long_to_scan(const struct options *options, uint64_t bytes) {
    return options->card_lists == CARD_LISTS_SELECTIVE &&
           bytes > max_of(scaled(target_ns(options), LEAST_SPARE_SHARE), MIB);
}

/* ---- Defragmentation ---- */

struct prospect vlhgc_prospect_of_emptying(const struct options *options, uint64_t used_bytes,
                                           uint64_t live_bytes, uint64_t cards) {
    return (struct prospect){(double)used_bytes, (double)live_bytes, (double)cards,
                             (double)excess(options->region_size, live_bytes), 0};
}

/* A whole region can be eden, and stay in place if it survives. Holes can only be filled by
 * copying. So each byte that is freed saves a byte of work. */
bool vlhgc_pays_to_empty(struct prospect prospect) {
    return prospect.freed_bytes > work_for(prospect);
}

static size_t density_of(const struct options *options, uint64_t live_bytes) {
    return live_bytes * DENSITY_STEPS / options->region_size;
}

void vlhgc_densities_add(struct densities *densities, const struct options *options,
                         uint64_t live_bytes) {
    densities->freed_bytes[density_of(options, live_bytes)] += options->region_size - live_bytes;
}

struct rationing vlhgc_ration(const struct densities *densities, uint64_t shortage_bytes) {
    enum { MOST_STEPS = DENSITY_STEPS * 7 / 8 }; /* beyond, seven bytes are copied to free one */
    struct rationing rationing = {0};
    for (size_t step = 0; step < MOST_STEPS; step++) {
        rationing.wanted.freed_bytes[step] = min_of(densities->freed_bytes[step], shortage_bytes);
        shortage_bytes -= rationing.wanted.freed_bytes[step];
    }
    return rationing;
}

bool vlhgc_ration_take(struct rationing *rationing, const struct options *options,
                       uint64_t live_bytes) {
    uint64_t *wanted = &rationing->wanted.freed_bytes[density_of(options, live_bytes)];
    bool taken = *wanted > 0;
    *wanted = excess(*wanted, options->region_size - live_bytes);
    return taken;
}

/* Nothing is known of such an object but its age. The longer it has lasted, the longer it is likely
 * to: if lifetimes have no typical length, it is still alive with the odds of its age then to its
 * age now. Clearing and sweeping its first region's bitmap counts as cards. */
struct prospect vlhgc_prospect_of_large(const struct options *options, uint64_t span_bytes,
                                        uint64_t cards, uint64_t age_bytes, uint64_t unseen_bytes) {
    enum { BYTES_PER_BITMAP_BYTE = 64 };
    uint64_t bitmap_cards = divide_up(options->region_size / BYTES_PER_BITMAP_BYTE, CARD_BYTES);
    const double least_odds = 0.125; /* so the looks at one that lasts grow ever rarer */
    double dead_odds = ratio(unseen_bytes, age_bytes + unseen_bytes);
    if (dead_odds < least_odds)
        dead_odds = 0;
    return (struct prospect){.cards = (double)(cards + bitmap_cards),
                             .freed_bytes = dead_odds * (double)span_bytes};
}
