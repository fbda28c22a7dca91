/* Weak slots and entries, which a type declares or a callback shows; and their holders.
 *
 * They have no notes. A trace passes over them, and only remembers whose they are. When it knows
 * what is alive, it visits those holders again. Roots can be such holders too.
 *
 * A collection goes through them in the steps of fates.h, on one worker. The value of an entry is
 * reached by visiting all again until nothing changes, so a long chain of entries is slow.
 *
 * The program reads these slots without a call, so the global mark cannot clear them a little at a
 * time. It remembers the holders that it has seen naming a white object, and visits them in the
 * pause of its verdict. For the mark, an entry is like an ephemeron's pair (ephemerons.h). */
#ifndef VLHGC_WEAK_HOLDERS_H
#define VLHGC_WEAK_HOLDERS_H

#include "gc/weak/fates.h"

/* With the heap's lock, before a type is made that may have weak slots. False without memory. */
bool vlhgc_holders_enable(struct notes *notes);

/* ---- In a collection ---- */

/* For any worker, when it is shown a weak slot of an object on a card; or without a card, of a
 * survivor; or with neither, of a root. */
void vlhgc_holders_meet(struct notes *notes, const word *holder, const word *card, bool is_entry);

/* Reaches the values whose keys have been reached, but not what they lead to. Tells whether any. */
bool vlhgc_holders_reach(struct judging *judging);

/* Before finalizers become due: clears the weak slots, but no entry. */
void vlhgc_holders_clear(struct judging *judging);

/* At last: clears or updates them all. */
void vlhgc_holders_settle(struct judging *judging);

/* ---- In the global mark, on any thread ---- */

/* A holder that is not white has a weak slot or a key. Either may be NULL, for a root or for no
 * referent. */
static inline void holder_meets_mark(struct notes *notes, const word *holder, const word *object) {
    if (holder && object && is_white(notes->space, object))
        object_set_add(&notes->holders.marked, &notes->space->geometry, holder);
}

/* The same for what a `visit_weak` is shown. Returns the value, if that is to be shaded now. */
word *vlhgc_weak_slot_meets_mark(struct notes *notes, struct supply *supply, const word *holder,
                                 const word *key, const word *value);

/* The barrier ignores a number. So a value may still be waiting for a key that the program has
 * since replaced with one, and that never dies. This shades those values, before each verdict. */
void vlhgc_holders_shade_unkeyed(struct notes *notes, struct marker *marker);

/* As soon as the verdict is final. */
void vlhgc_holders_apply_verdict(struct notes *notes);

#endif
