/* The finalizers and releases that are due.
 *
 * They form no queue. A due finalizer stays a note on its object, which it keeps alive, and is
 * found by a search that goes up through the heap. So a collection meets only those of its set,
 * however many wait, and the finalizers run in the order of their objects' addresses.
 *
 * A runtime has few functions for finalizers, so they are numbered, and one note holds a request.
 * When the numbers run out, the function goes into a second note.
 *
 * The data of a side table outlives its object, and waits on a pile. If there is no memory for
 * that, it waits on the shelf where it was, and the same search finds it. */
#ifndef VLHGC_WEAK_DUE_H
#define VLHGC_WEAK_DUE_H

#include "gc/weak/notes.h"

enum { NO_FUNCTION_NUMBER = 0 };

/* For any thread. A function keeps its number for as long as the heap lasts. */
uint32_t vlhgc_number_function(struct notes *notes, vlhgc_finalizer_fn *finalizer);

/* What a note asked for, which can be called without any lock. One of the functions is NULL. */
struct due_call {
    vlhgc_finalizer_fn *finalizer;
    vlhgc_release_fn *release;
    void *object, *data;
};

/* For a running mutator. False if none is due. */
bool vlhgc_due_take(struct notes *notes, struct note_taker *taker, struct due_call *call);

/* In a pause: makes every finalizer due. */
void vlhgc_due_all(struct notes *notes);

/* In a pause that has made notes due, or has moved due ones: the search starts again. */
void vlhgc_due_restart(struct notes *notes);

#endif
