/* How large the heap and its eden should be.
 *
 *     |<------------------------------ capacity ------------------------------>|
 *     | live data | old garbage |  free tenure  |         young floor          |
 *                                           |<----- eden ----->|<- reserve ->|
 *
 * The capacity is a multiple of the live data. It is soft: it decides when a mark is due, and only
 * the limit makes an allocation fail. Eden is the least of three sizes: what is wanted, so that
 * collecting takes little of the time; what can be collected within the pause target; and what the
 * free regions have room for, with a reserve to copy its survivors into. */
#ifndef VLHGC_POLICY_SIZING_H
#define VLHGC_POLICY_SIZING_H

#include "gc/policy/outlook.h"

/* The first eden fits the caches of an ordinary core. A smaller one than the least would gain
 * nothing more there. */
#define FIRST_EDEN_BYTES (4 * MIB)
#define LEAST_EDEN_BYTES MIB

/* A soft reference that has not been read for so many collections is cleared in any heap. */
enum { MAX_SOFT_AGE = 32 };

/* The outlook's sizes are the previous ones. */
struct sizes vlhgc_decide_sizes(const struct outlook *outlook);

/* After a partial collection with a full eden: the next `wanted_eden_bytes`. */
uint64_t vlhgc_decide_wanted_eden(const struct outlook *outlook);

/* Once the live data has been measured: the next `generosity`. */
double vlhgc_decide_generosity(const struct outlook *outlook);

/* How many partial collections share the cost of one mark. */
static inline uint64_t partials_per_mark(const struct history *history) {
    return max_of(history->partials_before_mark, history->partials_since_mark);
}

/* The predicted pause for an eden of this size, without old regions. */
uint64_t vlhgc_young_pause_ns(const struct outlook *outlook, uint64_t eden_bytes);

/* Whether so much has been allocated, counting what objects own outside the heap, that a partial
 * collection is due although eden has room. */
bool vlhgc_outside_fills_eden(const struct outlook *outlook, uint64_t heap_bytes,
                              uint64_t outside_bytes);

/* The next buffer of a thread that has lately allocated so much; and what is left of that after a
 * collection. */
size_t vlhgc_buffer_bytes(const struct options *options, uint64_t recent_bytes);
uint64_t vlhgc_faded_allocation(uint64_t recent_bytes);

/* How many cards the threads may dirty before a partial collection is due. */
uint64_t vlhgc_card_quota(const struct outlook *outlook);

/* How many notes (weak/notes.h) they may add before eden counts as full. */
uint64_t vlhgc_note_quota(const struct outlook *outlook);

/* The age from which soft references are cleared: lower as the heap nears its limit. */
unsigned vlhgc_soft_age_limit(const struct outlook *outlook);

#endif
