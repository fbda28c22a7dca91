/* Which old regions are worth collecting, and so which card lists are worth keeping.
 *
 * Old garbage is freed in one of two ways. A global mark reads all the live data, and gets back the
 * room that has filled up since the last one. That sets the price of garbage, in work (cost.h):
 *
 *     price = live bytes / room for old garbage
 *
 * A partial collection pays only for the survivors and the cards of the regions that it takes. A
 * region's gain is the price of the garbage expected in it, less that cost, and it pays if the gain
 * is positive. This one test settles the budgets of the policy's passes (budgets.h) and the length
 * to which a card list may grow. Holes are weighed against the same cost, to tell which regions are
 * emptied (emptying.h). */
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

static inline void add_prospect(struct prospect *sum, struct prospect part, double share) {
    sum->used_bytes += share * part.used_bytes;
    sum->live_bytes += share * part.live_bytes;
    sum->cards += share * part.cards;
    sum->freed_bytes += share * part.freed_bytes;
    sum->early_bytes += share * part.early_bytes;
}

static inline double work_for(struct prospect prospect) {
    return prospect.live_bytes + prospect.cards * CARD_BYTES;
}

double vlhgc_price_of_garbage(const struct outlook *outlook);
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

/* ---- One region ---- */

/* For a region of a group, which a trace last examined at this age.  */
struct prospect vlhgc_prospect_of(const struct outlook *outlook, unsigned group,
                                  unsigned examined_age, uint64_t used_bytes, uint64_t cards);

/* Emptying a region of small objects frees all that is not alive in it, holes included. */
struct prospect vlhgc_prospect_of_emptying(const struct options *options, uint64_t used_bytes,
                                           uint64_t live_bytes, uint64_t cards);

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

#endif
