#include "gc/policy/pacing.h"

#include <math.h>

#include "gc/policy/note_memory.h"

/* ---- The runway ---- */

/* Outside memory may double between marks, like the heap's. It may grow by a fixed amount in any
 * case, and by more where the heap's own live data makes a mark dear. */
static uint64_t outside_goal(const struct history *history) {
    const uint64_t base_bytes = 64 * MIB;
    return 2 * history->outside_live_bytes + history->live_bytes / 2 + base_bytes;
}

static uint64_t until_used_up(uint64_t room_bytes, double growth) {
    const double least_growth = 0.001; /* what shrinks now may grow again */
    return scaled(room_bytes, 1 / fmax(growth, least_growth));
}

/* Old data needs room by four measures, and the first to run out counts: its bytes; what it owns
 * outside the heap; its notes; and whole regions, for where holes cannot take the survivors. It
 * must leave `young_bytes` of `heap_bytes` alone. */
static uint64_t runway_within(const struct outlook *outlook, uint64_t heap_bytes,
                              uint64_t young_bytes) {
    const struct census *census = &outlook->census;
    const struct history *history = &outlook->history;
    double lasting = lasting_share(history);
    uint64_t by_bytes = until_used_up(excess(heap_bytes, census->old_bytes + young_bytes),
                                      lasting * history->old_growth);
    uint64_t by_outside = until_used_up(excess(outside_goal(history), census->outside_bytes),
                                        history->outside_growth);
    uint64_t by_notes = census->note_bytes
                            ? until_used_up(excess(vlhgc_note_goal(history), census->note_bytes),
                                            history->note_growth)
                            : UNLIMITED;
    uint64_t young_regions = max_of(young_bytes / 2, outlook->sizes.large_room_bytes);
    uint64_t by_regions = until_used_up(excess(heap_bytes, census->held_bytes + young_regions),
                                        lasting * history->held_growth);
    bool takes_regions = census->held_bytes > history->at_mark_end.held_bytes;
    return min_of(min_of(by_bytes, takes_regions ? by_regions : UNLIMITED),
                  min_of(by_outside, by_notes));
}

/* Pretenuring has the holes, and some of the free regions. To go on in eden would use up the
 * others, and they would have to be won back by copying. */
static uint64_t runway_of_loans(const struct outlook *outlook) {
    const struct census *census = &outlook->census;
    const struct sizes *sizes = &outlook->sizes;
    uint64_t free_bytes =
        excess(sizes->capacity_bytes, census->held_bytes + sizes->young_floor_bytes);
    return is_mostly_lent(&outlook->history)
               ? until_used_up(census->hole_bytes + free_bytes, outlook->history.lent_share)
               : UNLIMITED;
}

/* From one partial collection to the next. */
static uint64_t stride_of(const struct outlook *outlook) {
    return is_mostly_lent(&outlook->history) ? outlook->sizes.loan_bytes
                                             : outlook->sizes.eden_bytes;
}

/* What the program allocates while one thread marks the old data. */
static uint64_t allocation_in_a_mark(const struct outlook *outlook) {
    const struct history *history = &outlook->history;
    return scaled(outlook->census.old_bytes,
                  history->ns_per_marked_byte * history->allocation_rate);
}

/* ---- The start ---- */

enum {
    /* A mark of more edens than this shares its time with many pauses, and has the most to lose by
     * ending late. The part beyond counts twice. */
    LONG_MARK_EDENS = 4,
    /* Even a late mark has this part of the headroom, so that the program runs between its
     * increments. */
    LATE_START_DIVISOR = 16,
    /* A mark can free little until old data has grown by this part of its room. */
    LEAST_GROWTH_DIVISOR = 8,
    /* Old data that does not grow may still die. Marking it after so many times its size in
     * allocation costs next to nothing. */
    QUIET_MARK_FACTOR = 64
};
#define LEAST_QUIET_BYTES (16 * MIB) /* less is not worth looking for */

/* Each byte that is allocated during a mark gives the helper time to spare the pauses some work,
 * though only between them. But it makes partial collections dearer. If it is pretenured, the mark
 * has to read it too. And if it stays in old space, it outlasts the mark, and so brings the next
 * one nearer. All are counted here in marked bytes. */
static bool early_start_pays(const struct outlook *outlook) {
    const struct history *history = &outlook->history;
    double between_pauses =
        1 - history->pause_ns / fmax(history->pause_ns + history->interval_ns, 1);
    double spared = between_pauses / (history->ns_per_marked_byte * history->allocation_rate);
    double dearer =
        fmax(history->partial_ns_per_byte[true] - history->partial_ns_per_byte[false], 0) *
        (double)outlook->options->workers / history->ns_per_marked_byte;
    double outlasting = lasting_share(history) * history->old_growth * marked_per_old_byte(outlook);
    return spared > dearer + history->lent_share + outlasting;
}

/* The runway with which a mark should start. Where the passes free most of the garbage, old data
 * tends to level off, and a mark that starts early may never have been needed. */
static uint64_t lead_for(const struct outlook *outlook) {
    const struct history *history = &outlook->history;
    uint64_t eden_bytes = outlook->sizes.eden_bytes, in_a_mark = allocation_in_a_mark(outlook);
    uint64_t lead = in_a_mark + excess(in_a_mark, LONG_MARK_EDENS * eden_bytes) + eden_bytes;
    if (early_start_pays(outlook) && !passes_free_most(history))
        return lead;
    uint64_t headroom = excess(outlook->sizes.capacity_bytes, history->live_bytes);
    return min_of(lead, stride_of(outlook) +
                            until_used_up(headroom / LATE_START_DIVISOR, history->old_growth));
}

bool vlhgc_mark_is_due(const struct outlook *outlook) {
    const struct census *now = &outlook->census, *then = &outlook->history.at_mark_end;
    const struct sizes *sizes = &outlook->sizes;
    uint64_t allocated = now->clock_bytes - then->clock_bytes;
    uint64_t grown =
        excess(now->old_bytes + now->outside_bytes + now->note_bytes,
               then->old_bytes + outlook->history.outside_live_bytes + then->note_bytes);
    uint64_t runway =
        min_of(runway_within(outlook, sizes->capacity_bytes, sizes->young_floor_bytes),
               runway_of_loans(outlook));
    if (runway <= lead_for(outlook) && grown > sizes->free_tenure_bytes / LEAST_GROWTH_DIVISOR)
        return true;
    /* Only a mark can rebuild the card lists that emptying sparse regions needs. */
    if (sizes->shortage_bytes && !now->targets && allocated > sizes->capacity_bytes)
        return true;
    return now->old_bytes > LEAST_QUIET_BYTES && allocated / QUIET_MARK_FACTOR > now->old_bytes;
}

/* Data can die without any allocation. Looking for that may take the first share of the time, and
 * is not done more often than the least wait. While the looks find no change, the wait doubles, up
 * to the longest. */
#define TIMED_MARK_SHARE 0.05
#define LEAST_WAIT_NS ((uint64_t)1e9)
#define LONGEST_WAIT_NS ((uint64_t)120e9)

static uint64_t wait_for_mark_ns(const struct outlook *outlook) {
    const struct history *history = &outlook->history;
    uint64_t by_cost =
        scaled(outlook->census.old_bytes, history->ns_per_marked_byte / TIMED_MARK_SHARE);
    uint64_t unchanged_ns = history->at_mark_end.time_ns - history->changed_at_ns;
    return max_of(by_cost, clamp(unchanged_ns, LEAST_WAIT_NS, LONGEST_WAIT_NS));
}

/* Idle time is free, so a small share of the heap is enough. */
bool vlhgc_mark_is_worth_idle_time(const struct outlook *outlook, uint64_t allocated_bytes,
                                   uint64_t time_ns) {
    enum { HEAP_DIVISOR = 16, REGION_DIVISOR = 4 };
    const struct census *census = &outlook->census;
    uint64_t least_bytes = outlook->options->region_size / REGION_DIVISOR;
    if (allocated_bytes > census->old_bytes / HEAP_DIVISOR + least_bytes)
        return true;
    return census->old_bytes + census->outside_bytes > least_bytes &&
           time_ns > outlook->history.at_mark_end.time_ns + wait_for_mark_ns(outlook);
}

/* ---- The pace ---- */

enum {
    /* Rather than hurry, old data may overrun the capacity by this part, and halve eden's floor. */
    OVERRUN_DIVISOR = 8,
    /* Every pause costs more during a mark, so it should not drag on. With room to spare it gets so
     * many times what it would take alone. A helper gets longer, as it costs the program little. */
    AIDED_LEISURE = 4,
    UNAIDED_LEISURE = 2
};

uint64_t vlhgc_mark_allowance(const struct outlook *outlook, bool aided) {
    const struct sizes *sizes = &outlook->sizes;
    uint64_t utmost =
        min_of(sizes->capacity_bytes + sizes->capacity_bytes / OVERRUN_DIVISOR, limit_of(outlook));
    uint64_t runway = min_of(runway_within(outlook, utmost, sizes->young_floor_bytes / 2),
                             runway_of_loans(outlook));
    return clamp(runway, stride_of(outlook),
                 (aided ? AIDED_LEISURE : UNAIDED_LEISURE) * allocation_in_a_mark(outlook));
}

/* With a helper at work the debt comes late, in the hope that it need never be paid. */
static uint64_t debt_of(const struct progress *progress) {
    if (progress->ran_dry)
        return 0;
    double elapsed = ratio(progress->allocated_bytes, progress->allowance_bytes);
    double due = progress->aided ? elapsed * elapsed : elapsed;
    return excess(scaled(progress->expected_bytes + progress->pretenured_bytes, due),
                  progress->bytes);
}

static uint64_t bytes_marked_in(const struct outlook *outlook, uint64_t ns) {
    return scaled(ns, 1 / outlook->history.ns_per_marked_byte);
}

/* A debt is left to grow until it is worth a pause. An increment takes at most half the target, as
 * the next may follow soon. */
struct increment vlhgc_increment_for_allocation(const struct outlook *outlook,
                                                const struct progress *progress) {
    const struct options *options = outlook->options;
    uint64_t debt = debt_of(progress);
    uint64_t least_debt = bytes_marked_in(outlook, scaled(target_ns(options), LEAST_SPARE_SHARE));
    return (struct increment){debt > step_bytes(options, least_debt), step_bytes(options, debt),
                              target_ns(options) / 2};
}

/* No limit stops outside memory. Past its goal the mark gets all the slack, whatever `mark_step`
 * says. Far past it, the heap counts as full. */
static struct increment increment_for_outside_memory(const struct outlook *outlook,
                                                     uint64_t spent_ns) {
    enum { FULL_FACTOR = 4 };
    uint64_t bytes = outlook->census.outside_bytes, goal = outside_goal(&outlook->history);
    return (struct increment){bytes > goal, UNLIMITED,
                              bytes > FULL_FACTOR * goal ? UNLIMITED
                                                         : slack_ns(outlook->options, spent_ns)};
}

struct increment vlhgc_increment_after_partial(const struct outlook *outlook,
                                               const struct progress *progress, uint64_t spent_ns) {
    enum { GLANCE_DIVISOR = 32 };
    const struct options *options = outlook->options;
    struct increment increment = increment_for_outside_memory(outlook, spent_ns);
    if (increment.due)
        return increment;
    increment.bytes = step_bytes(options, UNLIMITED);
    bool behind = vlhgc_increment_for_allocation(outlook, progress).due;
    /* A mark runs dry early if the rest of the data is reached only through eden. The partial
     * collection has now shaded the way there, and a helper can follow it. So unless most of the
     * live data has been found, the pause only glances at whether the mark is done. */
    if (progress->aided && !behind && progress->bytes < outlook->history.live_bytes / 2)
        increment.ns = target_ns(options) / GLANCE_DIVISOR;
    bool fits = !progress->aided &&
                progress->expected_bytes < progress->bytes + bytes_marked_in(outlook, increment.ns);
    increment.due = progress->ran_dry || !progress->helper_has_work || fits || behind;
    return increment;
}

/* ---- Unread arrays ---- */

/* Old garbage has to wait for them, so they are read while the heap grows by a small part of their
 * size. A call that zeroes a large object can afford to read as much. */
uint64_t vlhgc_bytes_to_read(const struct options *options, uint64_t allocated_bytes,
                             uint64_t requested_bytes) {
    enum { READ_PER_ALLOCATED = 8 };
    return max_of(min_of(READ_PER_ALLOCATED * allocated_bytes, most_bytes_read_at_once(options)),
                  requested_bytes);
}
