/* Unread arrays: new ones that are too long for a pause to scan.
 *
 * A program fills its newest object without the barrier, so no card tells what a new array holds,
 * and its first collection has to read all of it. But an array that is larger than eden is alone
 * there: eden is empty when it is allocated, and a collection runs before anything else is. So all
 * that it refers to is old, and that collection can leave it unread:
 *
 *       allocated,         a partial collection          a piece at each          the next partial
 *       and filled         finds it alive                refill of a buffer       collection
 *     -------------> eden ----------------------> unread -----------------> read ---------------->
 *
 * To read a piece is to apply the barrier to its slots, late. That dirties cards, which count
 * against the quota like any others. The program's own stores have the barrier from the start. An
 * array whose callback may run only in pauses has all its cards dirtied.
 *
 * Until then the remembered set's invariant does not hold for these slots. So while any array is
 * unread, no old object moves or is freed: collections take only eden, and no mark can close. */
#ifndef VLHGC_REMSET_UNREAD_H
#define VLHGC_REMSET_UNREAD_H

#include "gc/remset/remset.h"

static inline bool any_is_unread(const struct remset *remset) {
    return remset->unread_arrays > 0;
}

/* It is read from its end, so this many bytes from its header on are left. */
static inline uint64_t unread_bytes(const struct remset *remset, const word *object) {
    return remset->unread_bytes[region_of(&remset->space->geometry, object)];
}

/* For a spine. Its cards must be clean before any of it is read. */
void vlhgc_unread_set(struct remset *remset, region_id r, uint64_t bytes);

/* Reads about so many bytes, or until the cards are over their quota; but UNLIMITED reads all. It
 * needs only the heap's lock. */
void vlhgc_unread_read(struct remset *remset, uint64_t bytes);

#endif
