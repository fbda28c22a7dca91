#include "gc/policy/sizing.h"

#include <math.h>

#include "gc/policy/ages.h"

/* ---- Capacity ---- */

/* With no limit named, the headroom equals the live data, as with Go's default of GOGC=100. A
 * program that names a limit has offered that memory. The fixed amounts keep a small heap from
 * marking all the time. */
#define DEFAULT_HEADROOM 1.0
#define OFFERED_HEADROOM 3.0
#define DEFAULT_BASE_BYTES (20 * MIB)
#define OFFERED_BASE_BYTES (32 * MIB)
/* Fewer regions than this cannot be shared out between eden, survivors and old data. */
enum { LEAST_CAPACITY_REGIONS = 16 };
/* Roots cost time as live data does, so they earn headroom too: a nanosecond of them as much as the
 * bytes that could be traced in it. */
#define TRACED_BYTES_PER_NS 2.0

static uint64_t capacity_for(const struct outlook *outlook) {
    const struct options *options = outlook->options;
    const struct history *history = &outlook->history;
    uint64_t live = max_of(history->live_bytes, history->peak_live_bytes);
    double headroom = options->limit_is_default ? DEFAULT_HEADROOM : OFFERED_HEADROOM;
    uint64_t bytes = live + scaled(live, headroom * history->generosity) +
                     (uint64_t)(history->fixed_ns * TRACED_BYTES_PER_NS * (1 + headroom)) +
                     (options->limit_is_default ? DEFAULT_BASE_BYTES : OFFERED_BASE_BYTES);
    if (options->eden_size != OPTION_AUTO)
        bytes = max_of(bytes, 2 * (live + options->eden_size));
    return min_of(max_of(bytes, LEAST_CAPACITY_REGIONS * options->region_size), limit_of(outlook));
}

/* Where collecting takes less of the time than the first share, memory is worth more than time, and
 * the headroom shrinks by a step. Above the second it is all restored. */
#define THRIFTY_BELOW_SHARE 0.02
#define GENEROUS_ABOVE_SHARE 0.05
#define GENEROSITY_STEP 0.125
#define LEAST_GENEROSITY 0.5

double vlhgc_decide_generosity(const struct outlook *outlook) {
    const struct history *history = &outlook->history;
    if (!history->mark_ns)
        return history->generosity;
    double collecting_ns = history->pause_ns + ratio(history->mark_ns, partials_per_mark(history));
    double share = collecting_ns / (history->pause_ns + history->interval_ns);
    if (share < THRIFTY_BELOW_SHARE)
        return fmax(history->generosity - GENEROSITY_STEP, LEAST_GENEROSITY);
    return share > GENEROUS_ABOVE_SHARE ? 1 : history->generosity;
}

/* ---- The eden that the pause target allows ---- */

static double ns_per_eden_byte(const struct history *history, bool marking) {
    return history->ns_per_eden_byte * (marking ? history->marking_factor : 1);
}

uint64_t vlhgc_young_pause_ns(const struct outlook *outlook, uint64_t eden_bytes) {
    return (uint64_t)outlook->history.fixed_ns +
           scaled(eden_bytes, ns_per_eden_byte(&outlook->history, outlook->census.marking));
}

/* No eden shortens the fixed part, and a smaller one only pays it more often. So it is not taken
 * from the nursery's time, and where it is the larger, the nursery gets as much. */
static uint64_t nursery_ns(const struct outlook *outlook) {
    return max_of(scaled(target_ns(outlook->options), YOUNG_SHARE),
                  (uint64_t)outlook->history.fixed_ns);
}

static uint64_t eden_within_target(const struct outlook *outlook, bool marking) {
    double ns_per_byte =
        fmax(ns_per_eden_byte(&outlook->history, marking), YOUNG_SHARE / SURPRISE_BYTES_PER_NS);
    uint64_t bytes = scaled(nursery_ns(outlook), 1 / ns_per_byte);
    /* The least eden gives way only to a target of less than a nanosecond for each of its bytes. */
    return max_of(bytes, min_of(LEAST_EDEN_BYTES, target_ns(outlook->options)));
}

/* In a mark, every store among old objects dirties a card, and scanning it shades what it refers
 * to. The pauses before the mark cannot have shown that price, which is at least a miss's. */
uint64_t vlhgc_card_quota(const struct outlook *outlook) {
    enum { LEAST_QUOTA = 4096 }; /* these take about as long as the fixed part of a few pauses */
    const double least_ns_in_a_mark = 100;
    double ns_per_card = fmax(outlook->history.costs.ns[COST_CARDS] * marking_surcharge(outlook),
                              outlook->census.marking ? least_ns_in_a_mark : 0);
    return max_of(scaled(nursery_ns(outlook), 1 / ns_per_card), LEAST_QUOTA);
}

/* A note that has to follow its object costs several times what one does that stays or dies, and
 * nothing tells beforehand which it will be. So the price is that of a move. */
uint64_t vlhgc_note_quota(const struct outlook *outlook) {
    enum { NS_PER_MOVED_NOTE = 40, LEAST_QUOTA = 4096 };
    if (outlook->options->eden_size != OPTION_AUTO)
        return UNLIMITED;
    return max_of(nursery_ns(outlook) / NS_PER_MOVED_NOTE, LEAST_QUOTA);
}

/* ---- The eden that is wanted ---- */

/* Eden grows while partial collections take more of the time than the first share, and shrinks
 * toward the caches below the second. The band is wider than a step, so that it comes to rest.
 *
 * Notes and destructors do not count. Each is dealt with once after an eden of any size, and the
 * sooner the cheaper, while the memory that it frees is still in a cache. */
#define GROW_ABOVE_SHARE 0.03
#define SHRINK_BELOW_SHARE 0.007
#define SLOW_GROWTH 1.25
#define FAST_GROWTH 2.0
#define FAST_ABOVE_SHARE (3 * GROW_ABOVE_SHARE)
#define SHRINKAGE 0.875

uint64_t vlhgc_decide_wanted_eden(const struct outlook *outlook) {
    const struct history *history = &outlook->history;
    double avoidable_ns = history->pause_ns * (1 - history->note_share);
    double share = avoidable_ns / (history->pause_ns + history->interval_ns);
    uint64_t bytes = history->wanted_eden_bytes;
    if (share > GROW_ABOVE_SHARE) {
        /* What the fixed part alone calls for is known, and need not be found step by step. But
         * only steps can show how much of the callbacks' time really is fixed. */
        double for_fixed_part = (history->fixed_ns - history->callback_ns) *
                                history->allocation_rate / GROW_ABOVE_SHARE;
        bytes = scaled(bytes, share > FAST_ABOVE_SHARE ? FAST_GROWTH : SLOW_GROWTH);
        bytes = max_of(bytes, (uint64_t)for_fixed_part);
    } else if (share < SHRINK_BELOW_SHARE) {
        bytes = scaled(bytes, SHRINKAGE);
    }
    if (pauses_are_dear(outlook->options))
        bytes = max_of(bytes, outlook->census.old_bytes);
    bytes = min_of(bytes, outlook->sizes.capacity_bytes);
    return min_of(max_of(bytes, LEAST_EDEN_BYTES), eden_within_target(outlook, false));
}

/* Up to the least amount, a pause would cost more than the outside memory that it returns. */
bool vlhgc_outside_fills_eden(const struct outlook *outlook, uint64_t heap_bytes,
                              uint64_t outside_bytes) {
    const uint64_t least_bytes = 16 * MIB;
    uint64_t eden_bytes = max_of(outlook->sizes.eden_bytes, least_bytes);
    return outside_bytes && heap_bytes + outside_bytes >= eden_bytes;
}

/* ---- The eden that there is room for ---- */

/* The reserve holds twice the expected survivors, as a margin. At most it holds all of eden and
 * what copying wastes, and it always holds a little. */
#define RESERVE_MARGIN 2.0
#define MOST_RESERVE 1.3
#define LEAST_RESERVE 0.03

/* The room that a byte of eden needs, with its reserve. */
static double reserve_factor(const struct history *history) {
    double survival = fmax(history->eden_survival, history->usual_survival);
    return 1 + LEAST_RESERVE + fmin(MOST_RESERVE, RESERVE_MARGIN * survival);
}

/* Eden gains from room by letting objects die, and old data by putting off the mark. So eden is
 * sure of a third of the headroom if nothing survives, and of less the more does. */
#define FLOOR_IF_ALL_DIE (1 / 3.0)
#define FLOOR_IF_ALL_SURVIVE (0.4 / 3)

static uint64_t young_floor_for(const struct history *history, uint64_t capacity_bytes) {
    double share = FLOOR_IF_ALL_DIE;
    blend(&share, FLOOR_IF_ALL_SURVIVE, history->usual_survival);
    return min_of(scaled(history->wanted_eden_bytes, reserve_factor(history)),
                  scaled(excess(capacity_bytes, history->live_bytes), share));
}

/* Survivors can go to holes, but eden needs whole regions, and so does each worker's copy cache. */
static uint64_t eden_within_room(const struct outlook *outlook, uint64_t free_bytes) {
    const struct options *options = outlook->options;
    uint64_t second_age_survivors = outlook->history.nursery_bytes / 2;
    uint64_t room_bytes = excess(free_bytes + outlook->census.hole_bytes, second_age_survivors);
    uint64_t cache_bytes = min_of((options->workers + 1) * options->region_size, free_bytes / 4);
    return min_of(free_bytes - cache_bytes,
                  scaled(room_bytes, 1 / reserve_factor(&outlook->history)));
}

static size_t eden_regions_for(const struct outlook *outlook, uint64_t free_bytes) {
    const struct options *options = outlook->options;
    if (options->eden_size != OPTION_AUTO)
        return max_of(min_of(options->eden_size, free_bytes) / options->region_size, 1);
    uint64_t within_target = eden_within_target(outlook, outlook->census.marking);
    /* When the nursery grows, one pause traces the survivors of two edens. */
    struct ageing next = vlhgc_decide_ageing(outlook);
    if (outlook->history.nursery_grew || next.nursery_age > next.collected_age)
        within_target /= 2;
    uint64_t bytes = min_of(outlook->history.wanted_eden_bytes, within_target);
    bytes = min_of(bytes, eden_within_room(outlook, free_bytes));
    return max_of(bytes / options->region_size, 1);
}

/* New objects in lent holes are read when they are adopted, which is fastest while they are still
 * in the cache. So a loan is only as large as it takes to make a pause's fixed part matter little.
 */
static uint64_t loan_for(const struct outlook *outlook) {
    const struct history *history = &outlook->history;
    if (outlook->options->eden_size != OPTION_AUTO)
        return outlook->options->eden_size;
    uint64_t bytes = (uint64_t)(history->fixed_ns * history->allocation_rate / GROW_ABOVE_SHARE);
    return min_of(max_of(bytes, LEAST_EDEN_BYTES), eden_within_target(outlook, false));
}

/* ---- A thread's part of eden ---- */

/* On average half of a buffer is unused when eden is full, so that is at most an eighth of eden,
 * however many threads there are. A smaller buffer than the least is not worth the heap's lock. */
size_t vlhgc_buffer_bytes(const struct options *options, uint64_t recent_bytes) {
    enum { RECENT_DIVISOR = 4, LEAST_BYTES = 2048, LEAST_PER_REGION = 8 };
    uint64_t least = min_of(LEAST_BYTES, options->region_size / LEAST_PER_REGION);
    return round_up(clamp(recent_bytes / RECENT_DIVISOR, least, options->region_size), least);
}

/* A thread may fall quiet at any time, and one that does not soon earns its large buffers again. */
uint64_t vlhgc_faded_allocation(uint64_t recent_bytes) {
    enum { FADING_DIVISOR = 4 };
    return recent_bytes / FADING_DIVISOR;
}

/* ---- All together ---- */

/* When old data overruns the capacity, eden still gets this part of it, as far as the limit goes.
 */
enum { OVERRUN_EDEN_DIVISOR = 8 };

/* No hole takes a large object, and it cannot wait for a mark. So if the heap could not grow by one
 * like the last, room is kept for that and a few survivors, though never all the headroom. */
static uint64_t large_room_for(const struct outlook *outlook, uint64_t capacity_bytes) {
    const double margin = 1.25, most_share = 0.75;
    uint64_t bytes = excess(scaled(outlook->history.large_request_bytes, margin),
                            limit_of(outlook) - capacity_bytes);
    return min_of(bytes, scaled(excess(capacity_bytes, outlook->history.live_bytes), most_share));
}

/* Regions are short if eden lacks them, and the holes of sparse ones could provide twice its need;
 * or if a large object would, and they could provide that. */
static uint64_t shortage_for(const struct outlook *outlook, const struct sizes *sizes,
                             uint64_t free_bytes) {
    uint64_t needed = min_of(outlook->history.wanted_eden_bytes, sizes->young_floor_bytes);
    uint64_t possible = free_bytes + outlook->census.hole_bytes;
    uint64_t for_eden = free_bytes < needed && possible > 2 * needed ? 2 * needed : 0;
    uint64_t for_large = free_bytes < sizes->large_room_bytes && possible > sizes->large_room_bytes
                             ? sizes->large_room_bytes + needed
                             : 0;
    return excess(max_of(for_eden, for_large), free_bytes);
}

struct sizes vlhgc_decide_sizes(const struct outlook *outlook) {
    const struct options *options = outlook->options;
    const struct census *census = &outlook->census;
    struct sizes sizes = {.capacity_bytes = capacity_for(outlook)};
    sizes.large_room_bytes = large_room_for(outlook, sizes.capacity_bytes);
    sizes.young_floor_bytes =
        max_of(young_floor_for(&outlook->history, sizes.capacity_bytes), sizes.large_room_bytes);
    sizes.free_tenure_bytes =
        excess(sizes.capacity_bytes, census->old_bytes + sizes.young_floor_bytes);

    uint64_t held_bytes = excess(census->held_bytes, census->reopenable_bytes);
    uint64_t free_bytes = excess(sizes.capacity_bytes, held_bytes);
    sizes.shortage_bytes = shortage_for(outlook, &sizes, free_bytes);
    uint64_t least_free = max_of(sizes.capacity_bytes / OVERRUN_EDEN_DIVISOR, FIRST_EDEN_BYTES);
    free_bytes = min_of(max_of(free_bytes, least_free), excess(limit_of(outlook), held_bytes));

    size_t regions = eden_regions_for(outlook, free_bytes);
    sizes.eden_region_change =
        (int64_t)regions - (int64_t)(outlook->sizes.eden_bytes / options->region_size);
    sizes.eden_bytes = regions * options->region_size;
    sizes.loan_bytes = loan_for(outlook);
    sizes.reserved_bytes = min_of(scaled(sizes.eden_bytes, reserve_factor(&outlook->history)),
                                  max_of(free_bytes, sizes.eden_bytes));
    return sizes;
}

unsigned vlhgc_soft_age_limit(const struct outlook *outlook) {
    double free_share = fmax(1 - ratio(outlook->history.live_bytes, limit_of(outlook)), 0);
    return 1 + (unsigned)((MAX_SOFT_AGE - 1) * free_share);
}
