/* The thread that traces and sweeps between pauses. It runs without the heap's lock, so whoever
 * wants to touch the mark or an old region's holes must suspend it first. These calls need only the
 * lock, and may be repeated. */
#ifndef VLHGC_MARK_HELPER_H
#define VLHGC_MARK_HELPER_H

#include "gc/mark/mark.h"

/* Work comes in slices of some tens of microseconds, between which the clock can be read. */
#define SLICE_BYTES (32 * KIB)

static inline bool may_use_helpers(const struct options *options) {
    return options->workers > 1 && !options->stress;
}

/* Lets it go on, if there is anything that it can do. */
void vlhgc_mark_helper_resume(struct mark *mark);

/* Asks it to stop; and then waits until it has. */
void vlhgc_mark_helper_interrupt(struct mark *mark);
void vlhgc_mark_helper_suspend(struct mark *mark);

#endif
