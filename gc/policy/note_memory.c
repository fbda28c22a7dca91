#include "gc/policy/note_memory.h"

/* A call that adds a note cannot collect to make room for it. So notes may overdraw the limit by
 * this share, and it is the next allocation that finds the heap full. The automatic limit is half
 * of the memory, which leaves a quarter. */
#define OVERDRAFT 0.5

uint64_t vlhgc_note_ceiling(const struct outlook *outlook) {
    const struct options *options = outlook->options;
    if (!options->limit_is_default)
        return UNLIMITED;
    return excess(scaled(options->heap_limit, 1 + OVERDRAFT), outlook->census.held_bytes);
}

/* Notes may double between marks, like the heap. They may grow by a fixed amount in any case, and
 * by more where the heap's own live data makes a mark dear. */
uint64_t vlhgc_note_goal(const struct history *history) {
    enum { LIVE_HEAP_DIVISOR = 8 };
    const uint64_t base_bytes = 4 * MIB;
    return 2 * history->live_note_bytes + history->live_bytes / LIVE_HEAP_DIVISOR + base_bytes;
}

/* The next eden may be a little larger than the last, and a little is not worth giving back. */
#define KEPT_MARGIN 1.25
#define LEAST_KEPT_BYTES (256 * KIB)
/* The system takes some hundred microseconds for so much. */
#define MOST_RETURNED_BYTES (4 * MIB)

uint64_t vlhgc_note_bytes_to_keep(uint64_t most_used_bytes, uint64_t resident_bytes) {
    return max_of(scaled(most_used_bytes, KEPT_MARGIN) + LEAST_KEPT_BYTES,
                  excess(resident_bytes, MOST_RETURNED_BYTES));
}
