/* The threads that help the global mark.
 *
 * Between pauses a helper leads it: that one traces and sweeps. It runs without the heap's lock, so
 * whoever wants to touch the mark or an old region's holes must suspend it first.
 *
 * Assistants only trace. They take packets from the leader's bag (object/work.h) until it dismisses
 * them. The leader in a pause can call them, and the helper has one for each worker that the
 * program's threads leave over.
 *
 * These calls need only the lock, and may be repeated. */
#ifndef VLHGC_MARK_HELPER_H
#define VLHGC_MARK_HELPER_H

#include "gc/mark/mark.h"

/* Work comes in slices of some tens of microseconds, between which the clock can be read. */
#define SLICE_BYTES (32 * KIB)

static inline bool may_use_helpers(const struct options *options) {
    return options->workers > 1 && !options->stress;
}

/* Lets it go on, if there is anything that it can do. It gives way while pages are being prepared
 * (region/frontier.h), and comes back when eden next grows or a pause ends. */
void vlhgc_mark_helper_resume(struct mark *mark, size_t program_threads);

/* Asks it to stop; and then waits until it has. */
void vlhgc_mark_helper_interrupt(struct mark *mark);
void vlhgc_mark_helper_suspend(struct mark *mark);

/* In a pause. The first does nothing unless there is work to share. */
void vlhgc_mark_call_assistants(struct mark *mark);
void vlhgc_mark_dismiss_assistants(struct mark *mark);

static inline bool is_assisted(const struct mark *mark) {
    return mark->tracers->shared;
}

#endif
