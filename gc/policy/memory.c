#include "gc/policy/memory.h"

/* What Linux manages with small pages, on an ordinary machine. */
#define RETURNED_BYTES_PER_NS 8.0
#define FAULTED_BYTES_PER_NS 4.0

uint64_t vlhgc_returned_in(uint64_t ns) {
    return scaled(ns, RETURNED_BYTES_PER_NS);
}

/* It comes on top of what was planned, out of the share that is left for errors. */
uint64_t vlhgc_returned_in_a_pause(const struct outlook *outlook) {
    return vlhgc_returned_in(scaled(target_ns(outlook->options), (1 - PLANNED_SHARE) / 2));
}

uint64_t vlhgc_bytes_to_keep(const struct outlook *outlook) {
    return max_of(outlook->sizes.capacity_bytes,
                  outlook->census.held_bytes + outlook->sizes.reserved_bytes);
}

/* What is lost from the headroom makes marks more frequent by as much. */
bool vlhgc_much_is_stranded(const struct outlook *outlook) {
    enum { HEADROOM_DIVISOR = 4 };
    const struct census *census = &outlook->census;
    uint64_t headroom = excess(outlook->sizes.capacity_bytes, outlook->history.live_bytes);
    return excess(census->held_bytes, census->old_bytes + census->hole_bytes) >
           headroom / HEADROOM_DIVISOR;
}

/* If the object dies soon, the next to come will fault the pages in again. */
bool vlhgc_has_lasted(const struct outlook *outlook, uint64_t age_bytes) {
    return age_bytes > outlook->sizes.capacity_bytes;
}

/* A program may offer idle time after every frame or request. The faults then fall in its own time,
 * and may take this share of it. */
#define FAULT_SHARE 0.02

bool vlhgc_eden_is_worth_giving_back(const struct outlook *outlook, uint64_t allocated_bytes,
                                     uint64_t elapsed_ns) {
    uint64_t touched_bytes = min_of(allocated_bytes, outlook->sizes.reserved_bytes);
    return outlook->options->deterministic ||
           (double)touched_bytes / FAULTED_BYTES_PER_NS <= FAULT_SHARE * (double)elapsed_ns;
}
