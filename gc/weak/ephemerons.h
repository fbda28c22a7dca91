/* Ephemerons: a value is reached only once both its ephemeron and its key have been.
 *
 * To look at every ephemeron again, until none changes, would take quadratic time on a chain of
 * them. So one that lacks an object leaves a note on that object, and the trace looks for such
 * notes on each object that it reaches. The work is then linear, in whatever order they come. These
 * notes have shelves of their own, and are gone when the trace ends.
 *
 * An ephemeron may have several pairs (object/object.h), and each waits by itself. It need not if
 * its value is no object, or has been reached anyway. */
#ifndef VLHGC_WEAK_EPHEMERONS_H
#define VLHGC_WEAK_EPHEMERONS_H

#include "gc/weak/fates.h"

/* ---- In a collection, on one worker ---- */

struct waiting {
    struct judging *judging;
    struct pile woken; /* ephemerons to look at again */
    bool looked_at_all;
    bool kept_any;
};

/* Reaches all that the ephemerons of the included regions lead to. It can be called again, after
 * more objects have been kept. Afterwards the notes' `waiting` must be reset. */
void vlhgc_ephemerons_reach(struct waiting *waiting);

/* While the notes' `waiting` is set, this must hear of each object when it is first reached. */
void vlhgc_ephemerons_reached(struct notes *notes, word *object);

/* ---- In the global mark, on any number of threads ----
 *
 * Here the note holds the value itself. The invariant: if a black ephemeron has a white value, its
 * card is dirty, or its key is white or grey and has such a note.
 *
 * Each thread brings a supply of its own, and closes it in the end. Threads that mark side by side
 * must set mark bits by compare-and-swap. One of them locks the key's shelf and then reads the
 * key's bit; another sets that bit and then reads the shelf's head. Both swaps are full fences, so
 * the first finds the key shaded, or the second finds the note. */

/* For each pair of an ephemeron that is turning black, or whose card was dirty. Returns its value,
 * if that is to be shaded now. */
word *vlhgc_pair_meets_mark(struct notes *notes, struct supply *supply, const word *pair);

/* Whether an object that is turning black may be a key that values wait for. */
static inline bool may_be_awaited(const struct notes *notes, const word *object) {
    return UNLIKELY(load_byte(&notes->verdict.any_awaited)) &&
           object_may_have_notes(&notes->awaited, object);
}

/* Shades those values. */
void vlhgc_ephemerons_wake(struct notes *notes, struct supply *supply, word *key,
                           void (*shade)(void *tracer, word *object), void *tracer);

/* Only shows them, for a key that has been revived. They go on waiting for the mark. */
void vlhgc_ephemerons_each_waiting(struct notes *notes, word *key,
                                   void (*visit)(void *data, word *value), void *data);

/* ---- Both ---- */

/* Drops these notes from shelves whose objects have all been judged. The keys that a partial
 * collection has kept are black, so the values that wait for them are shaded. */
size_t vlhgc_ephemerons_stop_waiting(struct judging *judging, size_t first_shelf, size_t end_shelf);

#endif
