/* What the program asks to be kept beside an object, each kind in a note of its own. The caller
 * holds the heap's lock. A result of false, or NULL, means that there was no memory. */
#ifndef VLHGC_WEAK_RECORDS_H
#define VLHGC_WEAK_RECORDS_H

#include "gc/weak/notes.h"

/* Pins are counted. The second is false for an object that has none. */
bool vlhgc_record_pin(struct notes *notes, word *object);
bool vlhgc_record_unpin(struct notes *notes, word *object);

/* The object's identity hash, which is made at the first call; or 0. */
uint64_t vlhgc_record_hash(struct notes *notes, word *object);

bool vlhgc_record_outside_bytes(struct notes *notes, word *object, uint64_t bytes);

/* For these two, NULL takes the record away. */
bool vlhgc_record_side_data(struct notes *notes, vlhgc_side_table *table, word *object, void *data);
bool vlhgc_record_finalizer(struct notes *notes, word *object, vlhgc_finalizer_fn *finalizer,
                            void *data);

/* A copy of a note that is due, which can be called without the lock. */
struct due_call {
    vlhgc_finalizer_fn *finalizer;
    vlhgc_release_fn *release;
    void *object, *data;
};

/* False if none is due. */
bool vlhgc_record_take_due(struct notes *notes, struct due_call *call);

/* The next cleared reference of a queue; NULL if it is empty. */
word *vlhgc_record_take_queued(struct notes *notes, vlhgc_queue *queue);

/* The member of an intern table that equals `wanted`; NULL if there is none. */
word *vlhgc_record_find_interned(const vlhgc_intern_table *table, uint64_t hash,
                                 const void *wanted);
bool vlhgc_record_interned(struct notes *notes, vlhgc_intern_table *table, uint64_t hash,
                           word *object);

void vlhgc_record_each_tracked(struct notes *notes, vlhgc_object_fn *visit, void *data);

#endif
