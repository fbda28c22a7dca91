/* Which old regions are worth collecting, and so which card lists are worth keeping.
 *
 * Old garbage is freed in one of two ways. A global mark reads all the live data, and gets back the
 * room that has filled up since the last one. That sets the price of garbage, in work (cost.h):
 *
 *     price = live bytes / room for old garbage
 *
 * A partial collection pays only for the survivors and the cards of the regions that it takes. A
 * region's gain is the price of the garbage expected in it, less that cost, and it pays if the gain
 * is positive. This one test settles the budgets of the policy's passes and the length to which a
 * card list may grow. Holes are weighed against the same cost, to tell which regions are emptied.
 *
 * Expectations can be wrong again and again, as when a program's phases outlast what was learned in
 * them. So the losses on old regions are added up, and while they are high, none is taken for its
 * garbage. */
#ifndef VLHGC_POLICY_YIELD_H
#define VLHGC_POLICY_YIELD_H

#include <math.h>
#include <vlhgc/policy.h>

#include "gc/policy/lifetimes.h"

/* What collecting some regions is expected to involve. */
struct prospect {
    double used_bytes, live_bytes, cards;
    double freed_bytes;
    double early_bytes; /* garbage too, but in regions that are better left for another tick */
};

double vlhgc_gain(const struct outlook *outlook, struct prospect prospect);

/* ---- What one pause has to spare ---- */

struct slack {
    double work;
    double used_bytes; /* in case all of them turn out to be alive */
    double room_bytes; /* to copy into */
};

#define UNLIMITED_SLACK ((struct slack){INFINITY, INFINITY, INFINITY})

/* After an eden of this size, with so much room left for the survivors of old regions. */
struct slack vlhgc_slack(const struct outlook *outlook, uint64_t eden_bytes, uint64_t room_bytes);

/* Takes a prospect out of the slack, and tells whether it fitted. */
bool vlhgc_slack_take(struct slack *slack, struct prospect prospect);

/* ---- Budgets ---- */

/* For a region of a group, which a trace last examined at this age.  */
struct prospect vlhgc_prospect_of(const struct outlook *outlook, unsigned group,
                                  unsigned examined_age, uint64_t used_bytes, uint64_t cards);

/* The regions of one group that a pass could choose. */
struct candidates {
    size_t count;
    struct prospect prospect;
};

static inline void add_prospect(struct prospect *sum, struct prospect part, double share) {
    sum->used_bytes += share * part.used_bytes;
    sum->live_bytes += share * part.live_bytes;
    sum->cards += share * part.cards;
    sum->freed_bytes += share * part.freed_bytes;
    sum->early_bytes += share * part.early_bytes;
}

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

/* ---- Card lists ---- */

/* No list has more entries. */
uint64_t vlhgc_longest_list(const struct options *options);

/* The entries for the list of a region that will be this much alive when it is collected. */
uint64_t vlhgc_list_limit(const struct outlook *outlook, double live_share);

/* That share for a region that enters a group, and is taken at the best of the ages ahead. */
double vlhgc_best_survival_ahead(const struct options *options, const vlhgc_group_stats *groups,
                                 unsigned group);

/* Whether a large object with references is too long for a partial collection ever to take. */
bool vlhgc_is_too_long_to_scan(const struct options *options, uint64_t bytes);

/* ---- Defragmentation ---- */

/* Emptying a region of small objects frees all that is not alive in it, holes included. */
struct prospect vlhgc_prospect_of_emptying(const struct options *options, uint64_t used_bytes,
                                           uint64_t live_bytes, uint64_t cards);

bool vlhgc_pays_to_empty(struct prospect prospect);

/* What regions could free, by how full they are. */
enum { DENSITY_STEPS = 64 };
struct densities {
    uint64_t freed_bytes[DENSITY_STEPS + 1];
};

void vlhgc_densities_add(struct densities *densities, const struct options *options,
                         uint64_t live_bytes);

/* When regions are short, the sparsest are emptied even at a loss, until they make up the shortage.
 * This is what the regions of each density are to free of it. */
struct rationing {
    struct densities wanted;
};

struct rationing vlhgc_ration(const struct densities *densities, uint64_t shortage_bytes);

/* Whether a region is one of them. Ask once for each. */
bool vlhgc_ration_take(struct rationing *rationing, const struct options *options,
                       uint64_t live_bytes);

/* A large object without references, which is collected for the cost of its card list. It was
 * `age_bytes` of allocation old when it was last found alive, `unseen_bytes` ago. */
struct prospect vlhgc_prospect_of_large(const struct options *options, uint64_t span_bytes,
                                        uint64_t cards, uint64_t age_bytes, uint64_t unseen_bytes);

#endif
