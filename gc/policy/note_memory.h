/* The memory of notes (weak/notes.h): how much of it is kept, and how much they may take. */
#ifndef VLHGC_POLICY_NOTE_MEMORY_H
#define VLHGC_POLICY_NOTE_MEMORY_H

#include "gc/policy/outlook.h"

/* What notes that take so much count against the limit. A limit that the program has named is for
 * regions alone. The automatic one stands for the memory that the process has, and covers both. */
static inline uint64_t charge_for_notes(const struct options *options, uint64_t note_bytes) {
    return options->limit_is_default ? note_bytes : 0;
}

/* The most that notes may take, before the calls that add one fail. */
uint64_t vlhgc_note_ceiling(const struct outlook *outlook);

/* What they may grow to before a mark should have ended. */
uint64_t vlhgc_note_goal(const struct history *history);

/* After a collection: the bytes that keep their pages, given the most that were in use since the
 * collection before. */
uint64_t vlhgc_note_bytes_to_keep(uint64_t most_used_bytes, uint64_t resident_bytes);

#endif
