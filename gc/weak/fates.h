/* What becomes of a note once a trace has found what is alive. A collection goes through the notes
 * of its set three times:
 *
 *     1. clear    Soft and weak references to what has not been reached are cleared.
 *     2. queue    The finalizers of what has not been reached become due. Their objects are kept,
 *                 and so, by more tracing, is all that those lead to.
 *     3. settle   What is still unreached is gone for good. Phantoms and ephemerons that name it
 *                 are cleared, and its own notes are dropped. The others follow their objects.
 *
 * Where there are no finalizers, the third does it all. The global mark has done all its tracing
 * beforehand (verdict.h), so it takes the last two together. The caller has stopped the world. */
#ifndef VLHGC_WEAK_FATES_H
#define VLHGC_WEAK_FATES_H

#include "gc/region/objects.h"
#include "gc/weak/interned.h"
#include "gc/weak/verdict.h"

/* One worker's view of a collection's trace. */
struct liveness {
    void *tracer;
    /* Reaches a slot's referent, but not yet what that leads to, and updates the slot.
     * `home` is where the reference counts as stored; NULL outside the heap. */
    void (*keep)(void *tracer, word *slot, const word *home);
    /* Reaches all that those lead to. */
    void (*drain)(void *tracer);
    /* Shades an object for the global mark. NULL unless a mark is tracing. */
    void (*shade)(void *tracer, word *object);
};

/* Objects are copied all over the heap. So their notes are held back in a batch, while the copies
 * and their shelves arrive in the cache. */
enum { MOVE_BATCH = 32 };

/* One worker's part in judging notes. */
struct judging {
    struct notes *notes;
    const struct geometry *g;
    const struct liveness *is; /* NULL where nothing is traced */
    struct supply supply, reserved_supply;
    /* What it has yet to hand in. */
    vlhgc_copy_forward_stats counts;
    struct intern_changes intern_changes;
    struct move {
        struct note note;
        word *address;
    } moved[MOVE_BATCH];
    size_t moved_count;
    uint64_t freed_outside_bytes;
    bool met_due;
};

void vlhgc_judging_begin(struct judging *judging, struct notes *notes,
                         const struct liveness *liveness);

/* Adds its counts to `counts`, unless that is NULL. */
void vlhgc_judging_end(struct judging *judging, vlhgc_copy_forward_stats *counts);

/* The three steps; and the last two in one. */
struct sieve vlhgc_clearing_sieve(struct judging *judging);
struct sieve vlhgc_queueing_sieve(struct judging *judging);
struct sieve vlhgc_settling_sieve(struct judging *judging);
struct sieve vlhgc_burying_sieve(struct judging *judging);

/* Where an object is now; NULL if a collection has not reached it, or a mark has found it dead. */
ALWAYS_INLINE word *surviving(const struct judging *judging, word *object) {
    if (flags_at(judging->g, object) & IN_SET)
        return survivor_in_set(judging->notes->space, object);
    return is_dead(judging->notes, object) ? NULL : object;
}

/* The object that a slot refers to, if that is one of those. */
ALWAYS_INLINE word *unreached_in(const struct judging *judging, const word *slot) {
    word *object = referent(judging->g, *slot);
    return object && !surviving(judging, object) ? object : NULL;
}

/* Puts a copy of a note on the shelf of its object's new address, for which room is reserved. It
 * is there when the judging ends. */
void vlhgc_note_move(struct judging *judging, const struct note *note, word *address);

#endif
