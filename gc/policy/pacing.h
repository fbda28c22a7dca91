/* When the global mark starts, and how much of it each pause does.
 *
 * The runway is what the program can still allocate before old data, growing as it has lately, uses
 * up its room. A mark starts when the runway is about what is allocated while a mark runs. From
 * then on each allocated byte owes a share of its work, as in Go's pacer. A helper thread pays that
 * debt if it can, and short increments pay the rest. Each is bounded, as long as the heap has room.
 */
#ifndef VLHGC_POLICY_PACING_H
#define VLHGC_POLICY_PACING_H

#include "gc/policy/outlook.h"

/* A mark that is tracing. */
struct progress {
    uint64_t allocated_bytes;       /* since it started */
    uint64_t allowance_bytes;       /* of allocation, within which it should end */
    uint64_t expected_bytes, bytes; /* to read in all, and read so far */
    uint64_t pretenured_bytes;      /* since it started; they are white, and must be read besides */
    bool aided;   /* a helper works on it, and has met nothing that it cannot do */
    bool ran_dry; /* nothing was grey when it last worked */
    bool helper_has_work;
};

/* The limits of one increment. It works until it meets either. */
struct increment {
    bool due;
    uint64_t bytes, ns;
};

bool vlhgc_mark_is_due(const struct outlook *outlook);

/* Whether idle time would be well spent on a mark, at this time and after so much allocation
 * since the last. */
bool vlhgc_mark_is_worth_idle_time(const struct outlook *outlook, uint64_t allocated_bytes,
                                   uint64_t time_ns);

/* The allowance for what is left of a mark, from now on. */
uint64_t vlhgc_mark_allowance(const struct outlook *outlook, bool aided);

/* The increment that is owed when a thread comes for more memory. */
struct increment vlhgc_increment_for_allocation(const struct outlook *outlook,
                                                const struct progress *progress);

/* The one that follows a partial collection of this length. Only such an increment can finish. */
struct increment vlhgc_increment_after_partial(const struct outlook *outlook,
                                               const struct progress *progress, uint64_t spent_ns);

/* The option `mark_step`, if it is set. */
static inline uint64_t step_bytes(const struct options *options, uint64_t automatic) {
    return options->mark_step == OPTION_AUTO ? automatic : options->mark_step;
}

/* ---- Unread arrays (remset/unread.h) ---- */

/* Scanning takes up to about a nanosecond for a byte, so a longer array is left unread. Reading
 * takes far less, as it follows no reference. */
static inline uint64_t most_bytes_read_at_once(const struct options *options) {
    return options->pause_target_ns;
}

/* What a request for memory has to read first, when so much has been allocated since the last. */
uint64_t vlhgc_bytes_to_read(const struct options *options, uint64_t allocated_bytes,
                             uint64_t requested_bytes);

#endif
