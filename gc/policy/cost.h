/* The cost model: how long a partial collection takes.
 *
 * A pause is a sum of parts, each an amount times a price in nanoseconds. Some parts are fixed:
 * they cost the same after an eden of any size, so the way to pay them less often is a larger eden.
 * The others grow with eden, and so bound it.
 *
 * The prices start from figures for an ordinary machine, and are fitted to what pauses really take.
 * With `deterministic=on` they stay as they start, and stand in for the clock.
 *
 * Like all of this folder, it is pure: it sees numbers, and never the heap. */
#ifndef VLHGC_POLICY_COST_H
#define VLHGC_POLICY_COST_H

#include <vlhgc.h>

#include "lib/basics.h"

enum { CARD_BYTES = 1 << VLHGC_CARD_SHIFT_ };

enum cost_part {
    COST_PAUSE,          /* 1: stopping, choosing, and whatever the program's callbacks spend */
    COST_HEAP_REGIONS,   /* in the few passes over all of them */
    COST_ROOT_SLOTS,     /* precise ones, and the words of conservative stacks */
    COST_STACKS,         /* of threads and coroutines */
    COST_CALLBACK_SLOTS, /* that the trace callbacks of old objects show in full at each pause */
    FIXED_PARTS,
    COST_SET_BYTES = FIXED_PARTS, /* whose bitmaps and cards are cleared */
    COST_BYTES,                   /* of survivors that are copied or scanned */
    COST_OBJECTS,                 /* the same survivors, counted */
    COST_CARDS,
    COST_NOTES,   /* side records: weak references, hashes, finalizers and the like */
    COST_MARKING, /* during a global mark: the time of the four parts above, again */
    COST_PARTS
};

struct amounts {
    double of[COST_PARTS];
};

struct cost_model {
    double ns[COST_PARTS];
};

/* "Work" is the one unit in which ways of freeing memory are compared: a byte that is copied or
 * marked counts as one, and a card as the bytes that it covers. */
static inline uint64_t work_of(uint64_t traced_bytes, uint64_t cards) {
    return traced_bytes + cards * CARD_BYTES;
}

struct cost_model vlhgc_cost_prior(void);

/* The time of the parts from `first` up to `end`. */
double vlhgc_cost_ns(const struct cost_model *model, const struct amounts *amounts,
                     enum cost_part first, enum cost_part end);

/* Corrects the prices, now that these amounts have taken this long. `weight` is the part of the
 * error that is taken away, in the logarithm. */
void vlhgc_cost_fit(struct cost_model *model, const struct amounts *amounts, double ns,
                    double weight);

/* The work of a pause, and the time that it took. */
struct timing {
    struct amounts amounts;
    double ns;
};

/* One pause cannot tell slow trace callbacks from slow survivors, as the two are interleaved. But
 * if two pauses have the same callbacks, their difference is that of what grows with eden. This
 * divides the time anew if `earlier` and `now` are such a pair, and keeps in `earlier` the pause to
 * compare the next with. */
void vlhgc_cost_compare(struct cost_model *model, struct timing *earlier, const struct timing *now,
                        double target_ns);

#endif
