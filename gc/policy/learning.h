/* How the history is kept: each cycle reports what it saw, and running averages take that in. */
#ifndef VLHGC_POLICY_LEARNING_H
#define VLHGC_POLICY_LEARNING_H

#include "gc/policy/pretenuring.h"
#include "gc/policy/yield.h"

/* What a trace found in some regions. */
struct fate {
    uint64_t used_bytes, survived_bytes;
};

static inline void add_fate(struct fate *fate, uint64_t used_bytes, uint64_t survived_bytes) {
    fate->used_bytes += used_bytes;
    fate->survived_bytes += survived_bytes;
}

static inline double survival_of(struct fate fate) {
    return ratio(fate.survived_bytes, fate.used_bytes);
}

struct partial_facts {
    struct census before; /* as the cycle before left the heap */
    struct ageing ageing;
    bool forced_by_cards, full_of_notes;

    /* The pause is timed in two stretches, so that slow roots are not blamed on the survivors. */
    struct amounts until_roots_end, after_roots;
    uint64_t until_roots_end_ns, after_roots_ns;
    uint64_t notes_ns;    /* the part of the second that went to notes and destructors */
    uint64_t interval_ns; /* since the collection before */

    uint64_t work, young_work;              /* in all, and for the nursery and the dirty cards */
    struct fate eden, second;               /* in the nursery's regions of small objects, by age */
    uint64_t promoted_bytes, nursery_bytes; /* survivors that left the nursery, and that stay */
    uint64_t recovered_bytes;               /* the garbage of old regions */
    struct prospect samples, others;        /* what the old regions came to, targets aside */

    struct context_facts contexts[MAX_CONTEXTS];
    uint64_t lent_bytes; /* of them all */
    bool packing;
};

/* An outlook for an empty heap. Its sizes are yet to be decided. */
void vlhgc_outlook_init(struct outlook *outlook, const struct options *options);

/* The census of the outlook is that after the cycle, here and below. */
void vlhgc_learn_from_partial(struct outlook *outlook, const struct partial_facts *facts);

struct mark_facts {
    /* What arrived during the mark was taken as alive, and not judged. */
    uint64_t unjudged_bytes, unjudged_outside_bytes;
    double recoverable_share; /* of what is promoted, by the passes from now on */
    struct fate youngest;     /* of the lowest age that was judged */
    struct garbage garbage[MAX_CONTEXTS];
    bool forget_peak; /* the program has asked for this cycle, and so for a small heap */
};

/* At the end of a mark's tracing, or of a global collection. */
void vlhgc_learn_live_data(struct outlook *outlook, const struct mark_facts *facts);

/* A mark has ended, and has read so many bytes in `tracing_ns`. */
void vlhgc_learn_from_mark(struct outlook *outlook, uint64_t bytes, uint64_t tracing_ns);

/* All that it has cost, with as much of its sweep as is done. */
void vlhgc_learn_mark_cost(struct history *history, uint64_t ns);

/* The program has asked for a large object. */
void vlhgc_learn_large_request(struct history *history, uint64_t bytes);

#endif
