#include "gc/policy/method.h"

/* Above this share of a region, copying its survivors frees too little to be worth it. */
#define DENSE_SURVIVAL 0.85
/* Survivors get half as much room again as is expected. Copying is given up for compaction only if
 * a quarter of them would surely find none, as an abort is the cheaper way to handle a few. */
#define ROOM_MARGIN 1.5
#define LEAST_COPIED_SHARE 0.75

static bool may_stay_in_place(const struct options *options) {
    return options->in_place && !options->stress && options->copy_limit == OPTION_AUTO;
}

bool vlhgc_stays_in_place(const struct options *options, uint64_t live_bytes) {
    return may_stay_in_place(options) && ratio(live_bytes, options->region_size) > DENSE_SURVIVAL;
}

/* Only copying fills holes, so eden is copied while they could take much of it, and are a
 * noticeable part of the heap. */
static bool has_many_holes(const struct census *census, uint64_t eden_bytes) {
    enum { EDEN_DIVISOR = 2, HEAP_DIVISOR = 8 };
    return census->hole_bytes >=
           max_of(eden_bytes / EDEN_DIVISOR, census->old_bytes / HEAP_DIVISOR);
}

struct method vlhgc_decide_method(const struct outlook *outlook, uint64_t eden_bytes,
                                  uint64_t room_bytes, bool packing) {
    double survival = outlook->history.eden_survival;
    struct method method = {.eden_in_place = may_stay_in_place(outlook->options) && !packing &&
                                             survival >= DENSE_SURVIVAL &&
                                             !has_many_holes(&outlook->census, eden_bytes)};
    uint64_t copy_bytes = method.eden_in_place ? 0 : scaled(eden_bytes, survival);
    method.compacting = outlook->options->copy_limit == OPTION_AUTO &&
                        room_bytes <= scaled(copy_bytes, LEAST_COPIED_SHARE);
    method.old_room_bytes =
        method.compacting ? UNLIMITED : excess(room_bytes, scaled(copy_bytes, ROOM_MARGIN));
    return method;
}

/* Sliding a region moves nearly all of it, so it must gain something: the more, the less the need.
 */
uint64_t vlhgc_slides_below(const struct options *options, enum thoroughness thoroughness) {
    static const double least_gain[] = {
        [PARTIAL_COMPACTION] = 1 / 8.0, [GLOBAL_COMPACTION] = 1 / 64.0, [LAST_RESORT] = 0};
    return options->region_size - scaled(options->region_size, least_gain[thoroughness]);
}

/* The lead must be more than chance, and large beside the work that a second cache adds. An object
 * of more than a card has its cards to itself anyway. */
bool vlhgc_is_worth_packing(size_t object_bytes, uint64_t lead, uint64_t survivors) {
    enum { LEAST_LEAD = 256, SURVIVORS_PER_VOTE = 64 };
    return object_bytes <= CARD_BYTES && lead >= LEAST_LEAD + survivors / SURVIVORS_PER_VOTE;
}
