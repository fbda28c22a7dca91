/* How the global mark goes through the notes: a little at a time, with the program running between.
 *
 * When nothing is grey, the white objects are condemned. The steps of fates.h then become stages,
 * each a pass over the notes that any pause can take up where the last one left off:
 *
 *     REACHING ---> CLEARING ---> QUEUEING ---> REVIVING ---> BURYING ---> SETTLED
 *         |         soft and      finalizers    the mark      all the         the mark can end
 *         |         weak                        traces on     rest
 *         |         references                                   ^
 *         +------------------------------------------------------+
 *                   no region with white objects has a finalizer
 *
 * The mark traces only in the two stages that end with nothing grey. So weak references are judged
 * by the marks as they stood before anything came back for a finalizer. From BURYING on the verdict
 * is final, and a white object is dead.
 *
 * While a pass is under way, entries still name condemned objects. Three rules make that safe:
 *
 *   - The program does not read such an entry. A reference to a condemned object is cleared on the
 *     spot, and the ephemerons and tables pass over a dead one.
 *   - No partial collection takes a region that has condemned objects, so none follows the entry.
 *     It applies the verdict to the notes that it moves, as those may escape the pass.
 *   - Their memory is not used again, as the sweep starts only when all is SETTLED.
 *
 * Until the verdict is final, a finalizer may yet need an intern table's member or an ephemeron's
 * key. So those can still be read. What the program gets that way is alive again, as if a finalizer
 * had stored it.
 *
 * Some notes hold their objects, and change without a barrier. Their regions are flagged as
 * unshaded: all at the start, and later those where a white object gets such a note. The mark goes
 * through these in pauses too, and cannot leave a tracing stage while one is left. */
#ifndef VLHGC_WEAK_VERDICT_H
#define VLHGC_WEAK_VERDICT_H

#include "gc/weak/notes.h"

/* ---- Questions, for any thread. The stage changes only in pauses. ---- */

/* While a mark runs. A copy gets its mark before its `live` bit, so one that another worker is just
 * making does not pass as white. */
static inline bool is_white(const struct space *space, const word *object) {
    size_t bit = bit_of(&space->geometry, object);
    return flags_at(&space->geometry, object) & OLD && bit_test_acquire(space->live, bit) &&
           !bit_test(space->marked, bit);
}

static inline bool mark_may_trace(const struct notes *notes) {
    return notes->verdict.stage == STAGE_REACHING || notes->verdict.stage == STAGE_REVIVING;
}

/* Whether any region may be condemned. */
static inline bool verdict_is_pending(const struct notes *notes) {
    return notes->verdict.stage != STAGE_NO_MARK && !mark_may_trace(notes);
}

static inline bool verdict_is_final(const struct notes *notes) {
    return notes->verdict.stage >= STAGE_BURYING;
}

static inline bool region_is_condemned(const struct notes *notes, region_id r) {
    return notes->verdict.regions[r].condemned;
}

static inline bool is_condemned(const struct notes *notes, const word *object) {
    return notes->verdict.stage > STAGE_REACHING &&
           region_is_condemned(notes, region_of(&notes->space->geometry, object)) &&
           is_white(notes->space, object);
}

static inline bool is_dead(const struct notes *notes, const word *object) {
    return verdict_is_final(notes) && is_condemned(notes, object);
}

/* The key of an ephemeron; 0 once that has died. */
static inline word living_key(const struct notes *notes, const word *ephemeron) {
    word key = load_word(&ephemeron[KEY]);
    const word *object = referent(&notes->space->geometry, key);
    return object && is_dead(notes, object) ? 0 : key;
}

/* A note on `holder` has come to keep `object` alive. */
static inline void tell_mark_of_hold(struct notes *notes, const word *holder, const word *object) {
    struct verdict *verdict = &notes->verdict;
    if (verdict->stage == STAGE_NO_MARK || !is_white(notes->space, object))
        return;
    store_byte(&verdict->regions[region_of(&notes->space->geometry, holder)].unshaded, true);
    store_byte(&verdict->any_unshaded, true);
}

/* ---- For the mark, in pauses ---- */

void vlhgc_verdict_start(struct notes *notes);

/* When nothing is grey and eden is empty: first each region that has white objects is named, and
 * then the next stage begins. */
void vlhgc_verdict_condemn(struct notes *notes, region_id r);
void vlhgc_verdict_pass(struct notes *notes);

/* Whether a step has anything to do. */
bool vlhgc_verdict_has_work(const struct notes *notes);

/* Goes through about so many notes, of the unshaded regions or of the present pass. `keep` shades a
 * slot's referent. Returns how many it has. */
size_t vlhgc_verdict_step(struct notes *notes, size_t most_notes,
                          void (*keep)(void *tracer, word *slot, bool in_heap), void *tracer,
                          vlhgc_copy_forward_stats *counts);

/* When the mark has finished, or is cancelled by a global collection. */
void vlhgc_verdict_end(struct notes *notes);

#endif
