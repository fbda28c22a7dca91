/* Tables: queues, intern tables and side tables. What they share is that notes can belong to them.
 * A note names its owner by a number, and the heap has the tables by those numbers. */
#ifndef VLHGC_WEAK_TABLES_H
#define VLHGC_WEAK_TABLES_H

#include "gc/weak/notes.h"

/* The first member of each. */
struct table {
    uint32_t number;
    enum note_kind kind;  /* of the notes that it owns */
    pthread_mutex_t lock; /* for the rest of a queue */
};

struct vlhgc_side_table {
    struct table table;
    vlhgc_release_fn *release;
};

/* The caller holds the heap's lock. */

/* Makes a table of this size, which lasts at most as long as the heap. NULL without memory. */
void *vlhgc_table_new(struct notes *notes, enum note_kind kind, size_t bytes);

/* Frees a table and its notes, releasing their data. Its references lose only their queue. */
void vlhgc_table_free(struct notes *notes, struct table *table);

/* Frees all that are left. */
void vlhgc_tables_destroy(struct notes *notes);

/* In a pause, or with the lock of the notes. */
static inline vlhgc_release_fn *release_function_of(const struct notes *notes,
                                                    const struct note *note) {
    return ((const vlhgc_side_table *)notes->tables[note->owner])->release;
}

#endif
