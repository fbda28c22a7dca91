#include "gc/weak/destructors.h"

#include "gc/weak/verdict.h"

bool vlhgc_destructors_enable(struct notes *notes) {
    return vlhgc_object_set_enable(&notes->destructible, notes->space);
}

static void destroy(struct notes *notes, word *object) {
    struct space *space = notes->space;
    const vlhgc_type_spec *spec = type_of(space->types, object)->spec;
    object_set_remove(&notes->destructible, &space->geometry, object);
    if (spec->destructor)
        spec->destructor(object, spec->data);
    if (spec->immovable)
        vlhgc_region_unpin(space, region_of(&space->geometry, object));
}

/* Guesses where a later member is, from the distance between the last two. */
ALWAYS_INLINE void prefetch_after(const word *previous, const word *object) {
    enum { MEMBERS_AHEAD = 8, LEAST_BYTES = 512 };
    uintptr_t distance = (uintptr_t)object - (uintptr_t)previous;
    __builtin_prefetch(
        (void *)((uintptr_t)(object - 1) + max_of(MEMBERS_AHEAD * distance, LEAST_BYTES)));
}

size_t vlhgc_destructors_settle(struct notes *notes, region_id r) {
    struct object_set *set = &notes->destructible;
    const struct space *space = notes->space;
    size_t count = 0, stayed = 0;
    const word *previous = NULL;
    if (!object_set_may_have(set, r))
        return 0;
    EACH_OBJECT_IN (space, set->bits, r, object) {
        prefetch_after(previous, object);
        previous = object;
        word *survivor = survivor_in_set(space, object);
        if (!survivor) {
            destroy(notes, object);
        } else if (survivor != object) {
            object_set_remove(set, &space->geometry, object);
            object_set_add(set, &space->geometry, survivor);
        }
        stayed += survivor == object;
        count++;
    }
    if (!stayed)
        vlhgc_object_set_clear(set, space, r);
    return count;
}

size_t vlhgc_destructors_run_dead(struct notes *notes, size_t first_bit, size_t end_bit) {
    size_t count = 0;
    for (size_t bit = first_bit;
         (bit = bits_find(notes->destructible.bits, bit, end_bit, true)) < end_bit; bit++) {
        word *object = object_at_bit(&notes->space->geometry, bit);
        if (!is_dead(notes, object))
            continue;
        destroy(notes, object);
        object[-1] = vlhgc_plain_header_(0, object_bytes(object) / WORD_BYTES - 1);
        count++;
    }
    return count;
}

void vlhgc_destructors_run_all(struct notes *notes) {
    EACH_MEMBER (&notes->destructible, notes->space, object)
        destroy(notes, object);
}

size_t vlhgc_destructors_check(const struct notes *notes, region_id r) {
    const struct space *space = notes->space;
    size_t members = 0, immovable = 0;
    if (!notes->destructible.bits)
        return 0;
    EACH_OBJECT_IN (space, notes->destructible.bits, r, object)
        members++;
    ASSERT(!members || object_set_may_have(&notes->destructible, r));
    EACH_OBJECT (space, r, object) {
        const vlhgc_type_spec *spec = type_of(space->types, object)->spec;
        if (!spec || !is_destructible(spec))
            continue;
        ASSERT(bit_test(notes->destructible.bits, bit_of(&space->geometry, object)));
        members--;
        immovable += spec->immovable;
    }
    ASSERT(!members);
    return immovable;
}
