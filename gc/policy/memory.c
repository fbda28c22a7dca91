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

/* Emptying a region makes room that needs no faults, and so goes first. */
uint64_t vlhgc_shortage_to_return(const struct outlook *outlook) {
    return outlook->census.targets ? 0 : outlook->sizes.shortage_bytes;
}

/* If the object dies soon, the next to come will fault the pages in again. So they stay until it
 * has lasted, unless room that nothing can fill takes much of the headroom. */
bool vlhgc_tail_is_worth_returning(const struct outlook *outlook, uint64_t age_bytes) {
    enum { HEADROOM_DIVISOR = 4 };
    const struct census *census = &outlook->census;
    uint64_t capacity = outlook->sizes.capacity_bytes;
    uint64_t stranded = excess(census->held_bytes, census->old_bytes + census->hole_bytes);
    return age_bytes > capacity ||
           stranded > excess(capacity, outlook->history.live_bytes) / HEADROOM_DIVISOR;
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
