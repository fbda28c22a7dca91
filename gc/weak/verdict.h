/* How the global mark goes through the notes: a little at a time, with the program running between.
 *
 * Each stage is work that any pause can take up where the last one left off:
 *
 *                        the verdict
 *     REACHING --> REVIVING --+--> CLEARING --> BURYING --> BLACKENING --> DESTROYING --> SETTLED
 *        |         all that   :    soft and        ^        the revived    the dead that
 *        |         finalizers :    weak            |                       have destructors
 *        |         keep       :    references      |
 *        +--------------------+--------------------+
 *          no white object has a finalizer
 *
 * The first two only trace, and decide nothing. The verdict falls at one moment, when neither has
 * anything left to do. From then on, an old object is one of three things:
 *
 *     black     alive
 *     revived   white, but a finalizer's object leads to it (revival.h). Weak references to it are
 *               cleared, and its own finalizer becomes due. Ephemerons and tables keep it.
 *     dead      any other white object
 *
 * The later stages write that into the notes, by the steps of fates.h. Meanwhile entries still name
 * white objects. Three rules make that safe, and make it look as if all had happened at once:
 *
 *   - The program does not read such an entry. A reference to a white object is cleared on the
 *     spot, and the ephemerons and tables pass over a dead one.
 *   - A region that has white objects is condemned, and no partial collection takes it. So none
 *     follows the entry. It applies the verdict to the notes that it moves, as those may escape the
 *     pass.
 *   - Their memory is not used again, as the sweep starts only when all is SETTLED.
 *
 * Some notes hold their objects, and change without a barrier. Their regions are flagged as
 * unshaded: all at the start, and later those where a white object gets such a note. The mark goes
 * through these in pauses too, and cannot leave a tracing stage while one is left. */
#ifndef VLHGC_WEAK_VERDICT_H
#define VLHGC_WEAK_VERDICT_H

#include "gc/weak/notes.h"

/* ---- Questions, for any thread. The stage changes only in pauses. ---- */

/* While a mark runs. A copy gets its mark before its `live` bit, so one that another worker is just
 * making does not pass as white. The first look at the mark only saves time. */
ALWAYS_INLINE bool is_white(const struct space *space, const word *object) {
    size_t bit = bit_of(&space->geometry, object);
    return flags_at(&space->geometry, object) & OLD && !bit_test(space->marked, bit) &&
           bit_test_acquire(space->live, bit) && !bit_test(space->marked, bit);
}

static inline bool mark_may_trace(const struct notes *notes) {
    return notes->verdict.stage == STAGE_REACHING || notes->verdict.stage == STAGE_REVIVING;
}

/* Whether any region may be condemned. */
static inline bool verdict_is_pending(const struct notes *notes) {
    return notes->verdict.stage > STAGE_REACHING;
}

static inline bool verdict_is_final(const struct notes *notes) {
    return notes->verdict.stage > STAGE_REVIVING;
}

static inline bool region_is_condemned(const struct notes *notes, region_id r) {
    return notes->verdict.regions[r].condemned;
}

/* For a white object. */
ALWAYS_INLINE bool is_revived(const struct notes *notes, const word *object) {
    const struct geometry *g = &notes->space->geometry;
    return notes->verdict.regions[region_of(g, object)].revived_bytes &&
           bit_test(notes->verdict.revived, bit_of(g, object));
}

/* Whether the verdict has found it white. */
ALWAYS_INLINE bool is_condemned(const struct notes *notes, const word *object) {
    return verdict_is_final(notes) &&
           region_is_condemned(notes, region_of(&notes->space->geometry, object)) &&
           is_white(notes->space, object);
}

ALWAYS_INLINE bool is_dead(const struct notes *notes, const word *object) {
    return is_condemned(notes, object) && !is_revived(notes, object);
}

/* Whether a soft or weak reference has lost it. Once all those are cleared, any that names a
 * revived object is a new one. */
ALWAYS_INLINE bool is_lost_to_references(const struct notes *notes, const word *object) {
    return is_condemned(notes, object) &&
           (notes->verdict.stage == STAGE_CLEARING || !is_revived(notes, object));
}

/* The key of an ephemeron's pair; 0 once that has died. */
static inline word living_key(const struct notes *notes, const word *pair) {
    word key = load_word(&pair[KEY]);
    const word *object = referent(&notes->space->geometry, key);
    return object && is_dead(notes, object) ? 0 : key;
}

/* A note on `holder` has come to keep `object` alive. One without a `live` bit may be about to be
 * adopted as white (alloc/loans.h). */
static inline void tell_mark_of_hold(struct notes *notes, const word *holder, const word *object) {
    struct verdict *verdict = &notes->verdict;
    const struct geometry *g = &notes->space->geometry;
    if (!mark_may_trace(notes) || !(flags_at(g, object) & OLD) ||
        bit_test(notes->space->marked, bit_of(g, object)))
        return;
    store_byte(&verdict->regions[region_of(g, holder)].unshaded, true);
    store_byte(&verdict->any_unshaded, true);
}

/* ---- For the mark, in pauses ---- */

/* What the stages ask of it. */
struct marker {
    void *mark;
    void (*shade)(void *mark, word *object);
    /* A revived object has a reference to a region whose card list is being rebuilt. */
    void (*remember)(void *mark, const word *home, region_id target);
    /* So many bytes of a region have turned black. */
    void (*count)(void *mark, region_id r, size_t bytes);
    uint64_t objects, bytes; /* that the revival has read for it */
};

/* The work of the stages is counted in notes. One takes about as long as marking so many bytes. */
enum { MARKED_BYTES_PER_NOTE = 16 };

void vlhgc_verdict_start(struct notes *notes);

/* When nothing is grey and eden is empty: first each region that has white objects is named, and
 * then the next stage begins. */
void vlhgc_verdict_condemn(struct notes *notes, region_id r);
void vlhgc_verdict_pass(struct notes *notes);

/* Whether a step has anything to do. */
bool vlhgc_verdict_has_work(const struct notes *notes);

/* Does about so much work, and returns how much it has done. */
size_t vlhgc_verdict_step(struct notes *notes, size_t most_notes, struct marker *marker,
                          vlhgc_copy_forward_stats *counts);

/* When the mark has finished, or is cancelled by a global collection. */
void vlhgc_verdict_end(struct notes *notes);

#endif
