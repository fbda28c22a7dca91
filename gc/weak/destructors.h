/* Objects whose death must be noticed: those with a destructor, and the immovable ones, each of
 * which is a pin on its region for as long as it lives.
 *
 * Such an object has a bit in a set from its birth. A collection goes through the bits of its
 * regions when all else is settled, while a dead object's header and fields are still there.
 *
 * The global mark does so in its last stage (verdict.h). A dead object keeps its `live` bit until
 * the mark has finished, so a card may still lead to it. It is therefore turned into raw bytes. */
#ifndef VLHGC_WEAK_DESTRUCTORS_H
#define VLHGC_WEAK_DESTRUCTORS_H

#include "gc/weak/notes.h"

static inline bool is_destructible(const vlhgc_type_spec *spec) {
    return spec->destructor || spec->immovable;
}

/* With the heap's lock, before such a type is made. False without memory. */
bool vlhgc_destructors_enable(struct notes *notes);

/* For a new object. Only an immovable one needs the heap's lock. */
static inline void add_destructible(struct notes *notes, const word *object, bool immovable) {
    object_set_add(&notes->destructible, &notes->space->geometry, object);
    if (immovable)
        vlhgc_region_pin(notes->space, region_of(&notes->space->geometry, object));
}

/* For a region of a collection's set. Returns the number of objects that it has looked at. */
size_t vlhgc_destructors_settle(struct notes *notes, region_id r);

/* For the mark, between two bits. Returns the number that were dead. */
size_t vlhgc_destructors_run_dead(struct notes *notes, size_t first_bit, size_t end_bit);

/* When the heap is freed. */
void vlhgc_destructors_run_all(struct notes *notes);

/* For `verify`. Returns the number of immovable objects. */
size_t vlhgc_destructors_check(const struct notes *notes, region_id r);

#endif
