#include "gc/policy/yield.h"

#include <math.h>

#include "gc/policy/sizing.h"

/* ---- The price ---- */

/* A region must free its garbage at a quarter of a mark's price. The margin covers what the test
 * leaves out: a copy is dearer than a mark, a list has its upkeep, and the garbage would grow if it
 * were left. */
#define MARGIN 0.25
/* In a nearly full heap, this keeps a region that is mostly alive from seeming to pay. */
#define HIGHEST_PRICE 2.0

double vlhgc_price_of_garbage(const struct outlook *outlook) {
    /* Old data may have grown since it was measured. Half of it is as good a guess as any. */
    uint64_t live = max_of(outlook->history.live_bytes, outlook->census.old_bytes / 2);
    uint64_t room = excess(outlook->sizes.capacity_bytes, live + outlook->sizes.young_floor_bytes);
    return MARGIN * fmin(ratio(live, room), HIGHEST_PRICE);
}

double vlhgc_gain(const struct outlook *outlook, struct prospect prospect) {
    return vlhgc_price_of_garbage(outlook) * prospect.freed_bytes - work_for(prospect);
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

/* ---- One region ---- */

/* Garbage that is left for one more tick takes up that tick's share of the room, at the usual
 * price. That is worth it if enough of the survivors die meanwhile. */
static bool is_better_later(const struct outlook *outlook, unsigned group, unsigned examined_age) {
    if (age_of(outlook->options, group) + 1 >= outlook->options->max_age)
        return false;
    double dying = vlhgc_live_share(outlook, group, examined_age) -
                   vlhgc_live_share(outlook, group + 1, examined_age);
    double share_of_room = ratio(vlhgc_tick_bytes(outlook), outlook->sizes.free_tenure_bytes);
    return dying > vlhgc_price_of_garbage(outlook) * share_of_room;
}

struct prospect vlhgc_prospect_of(const struct outlook *outlook, unsigned group,
                                  unsigned examined_age, uint64_t used_bytes, uint64_t cards) {
    double used = (double)used_bytes, live = used * vlhgc_live_share(outlook, group, examined_age);
    bool worth_now = live < used && !is_better_later(outlook, group, examined_age);
    return (struct prospect){used, live, (double)cards, worth_now ? used - live : 0,
                             worth_now ? 0 : used - live};
}

struct prospect vlhgc_prospect_of_emptying(const struct options *options, uint64_t used_bytes,
                                           uint64_t live_bytes, uint64_t cards) {
    return (struct prospect){(double)used_bytes, (double)live_bytes, (double)cards,
                             (double)excess(options->region_size, live_bytes), 0};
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
