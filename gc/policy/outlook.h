/* The outlook: all that the collector's decisions go by.
 *
 *     census    the heap as it is now       taken by cycle/steering.c
 *     history   what past cycles showed     learning.h
 *     sizes     what follows from the two   sizing.h
 *
 * Every decision is a pure function of it: when to mark (pacing.h), when to age (ages.h), which old
 * regions to take and which card lists to keep (yield.h), how to collect (method.h), and when to
 * do without eden (pretenuring.h). */
#ifndef VLHGC_POLICY_OUTLOOK_H
#define VLHGC_POLICY_OUTLOOK_H

#include "gc/options/options.h"
#include "gc/policy/cost.h"

enum { MAX_GROUPS = MAX_CONTEXTS * (MAX_AGE + 1) };
#define UNLIMITED UINT64_MAX

struct census {
    uint64_t clock_bytes; /* allocated so far, in the heap and outside it */
    uint64_t time_ns;
    uint64_t old_bytes;  /* used or dark, outside eden */
    uint64_t held_bytes; /* the regions that those lie in, less the pages that they returned */
    uint64_t hole_bytes; /* in those regions, for survivors to fill */
    uint64_t stranded_hole_bytes; /* there too, but too small for what the program allocates */
    uint64_t reopenable_bytes;    /* in the holes of pinned ones, for eden to use */
    uint64_t denied_bytes;        /* of the limit, which the system will not provide */
    uint64_t outside_bytes;
    uint64_t note_bytes, charged_bytes; /* note_memory.h; the second count against the limit */
    size_t targets;
    bool marking;
};

/* One allocation context's record; see pretenuring.h. */
struct tenure {
    bool scattered; /* the last mark found most of its garbage between live objects */
    uint64_t streak_bytes;
    uint64_t credit_bytes; /* that may be pretenured before the next sample */
};

struct history {
    /* ---- What a partial collection costs ---- */
    struct timing compared; /* see vlhgc_cost_compare */
    double callback_ns;     /* the part of `fixed_ns` that is put down to trace callbacks */
    struct cost_model costs;
    double fixed_ns;
    double note_share;       /* of the last pause, for notes and destructors */
    double ns_per_eden_byte; /* for the nursery, with no mark running */
    /* During a mark, every store dirties a card and every card shades. A byte of eden then costs so
     * many times as much: in the mark's first pause, which has the most to shade, and lately. */
    double first_marking_factor, marking_factor;
    double partial_ns_per_byte[2]; /* of any allocation: without a mark, and with one */
    double ns_per_work;
    double pause_ns, interval_ns; /* of partial collections, and between them */
    double allocation_rate;       /* bytes in a nanosecond, pauses included */
    uint64_t partial_count;

    /* ---- What survives ---- */
    double eden_survival, usual_survival; /* in the last collection, and over several */
    double second_survival;               /* of what has survived once */
    double survival_curve[MAX_GROUPS];    /* lifetimes.h */
    struct tenure tenures[MAX_CONTEXTS];
    double sample_credit; /* the work that core samples may still cost */

    double losses; /* in work, on old regions that were expected to pay; see budgets.h */

    /* ---- Ages ---- */
    unsigned nursery_age;
    bool nursery_grew; /* and nothing is known yet of how its second age fares */
    uint64_t partials_since_second_age;
    uint64_t nursery_bytes;
    uint64_t promoted_bytes; /* since the last tick */
    bool just_ticked;
    uint64_t tick_at_bytes, tick_span_bytes;

    /* ---- What each byte of allocation adds to four sizes of the census ---- */
    double old_growth, held_growth, outside_growth, note_growth;
    double lent_share; /* of that allocation */
    /* Partial collections free some of that again. These sums fade over several ticks. */
    double recent_promoted_bytes, recent_recovered_bytes;

    /* ---- The last global mark or collection ---- */
    struct census at_mark_end;
    uint64_t live_bytes, outside_live_bytes, live_note_bytes;
    uint64_t peak_live_bytes; /* fades, so that the heap does not shrink in every trough */
    uint64_t changed_at_ns;   /* when the live data was last found to differ from before */
    uint64_t shortage_after_mark;
    uint64_t mark_ns; /* in pauses and beside the program */
    double ns_per_marked_byte;
    uint64_t ticks_until_stale; /* when all the regions that it saw have reached the last age */
    uint64_t partials_before_mark, partials_since_mark;

    /* ---- What sizing has come to want ---- */
    uint64_t wanted_eden_bytes;
    uint64_t large_request_bytes; /* the largest lately; it fades as the peak does */
    double generosity;            /* the share of the usual headroom that the capacity gets */
    bool ready_to_resize; /* the live data has been measured since generosity was last settled */
};

struct sizes {
    uint64_t capacity_bytes; /* what the heap allows itself */
    uint64_t eden_bytes;     /* whole regions */
    int64_t eden_region_change;
    uint64_t loan_bytes;        /* what may be allocated in lent holes between two collections */
    uint64_t reserved_bytes;    /* eden, and room for its survivors */
    uint64_t young_floor_bytes; /* what old data should leave to those two */
    uint64_t large_room_bytes;  /* of that, what must be free regions, for a large object */
    uint64_t free_tenure_bytes; /* what old data may still grow by */
    uint64_t shortage_bytes;    /* of free regions, which emptying sparse ones would make up */
};

struct outlook {
    const struct options *options;
    struct census census;
    struct history history;
    struct sizes sizes;
};

static inline uint64_t limit_of(const struct outlook *outlook) {
    return excess(outlook->options->heap_limit,
                  outlook->census.denied_bytes + outlook->census.charged_bytes);
}

/* The share of what is promoted that partial collections do not free again. */
static inline double lasting_share(const struct history *history) {
    double recovered = history->recent_recovered_bytes / (history->recent_promoted_bytes + 1);
    return recovered < 1 ? 1 - recovered : 0;
}

static inline bool passes_free_most(const struct history *history) {
    return lasting_share(history) <= 0.5;
}

static inline bool is_mostly_lent(const struct history *history) {
    return history->lent_share > 0.5;
}

/* A mark reads the live data once for each filling of the headroom. */
static inline double marked_per_old_byte(const struct outlook *outlook) {
    uint64_t live_bytes = outlook->history.live_bytes;
    return ratio(live_bytes, 1 + excess(outlook->sizes.capacity_bytes, live_bytes));
}

/* What a running mark multiplies the price of tracing by. */
static inline double marking_surcharge(const struct outlook *outlook) {
    return outlook->census.marking ? 1 + outlook->history.costs.ns[COST_MARKING] : 1;
}

/* The checks of `verify` read the whole heap at every pause, so it is better to have few. */
static inline bool pauses_are_dear(const struct options *options) {
    return options->verify && !options->deterministic;
}

/* A pause's target is shared out. The nursery gets the first share, besides the fixed part. All
 * that is planned stays within the second, which leaves a quarter for what the model gets wrong.
 * But old regions and the mark always get the third, or they would starve. */
#define YOUNG_SHARE 0.55
#define PLANNED_SHARE 0.75
#define LEAST_SPARE_SHARE 0.25

static inline uint64_t target_ns(const struct options *options) {
    enum { VERIFY_FACTOR = 20 };
    return options->pause_target_ns * (pauses_are_dear(options) ? VERIFY_FACTOR : 1);
}

/* What is left for old regions or the mark, in a pause that takes so long without them. */
static inline uint64_t slack_ns(const struct options *options, uint64_t spent_ns) {
    return max_of(excess(scaled(target_ns(options), PLANNED_SHARE), spent_ns),
                  scaled(target_ns(options), LEAST_SPARE_SHARE));
}

/* However few are expected to survive, a pause takes no more bytes of eden than this for each
 * nanosecond of its target, nor of old regions. If all of either do survive, a fast machine needs
 * twice the target for them. */
#define SURPRISE_BYTES_PER_NS 6.4

#endif
