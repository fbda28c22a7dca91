#include "gc/weak/fates.h"

#include "gc/policy/sizing.h"
#include "gc/weak/due.h"
#include "gc/weak/ephemerons.h"
#include "gc/weak/queue.h"

/* ---- A worker's part ---- */

void vlhgc_judging_begin(struct judging *judging, struct notes *notes,
                         const struct liveness *liveness) {
    *judging = (struct judging){.notes = notes,
                                .g = &notes->space->geometry,
                                .is = liveness,
                                .reserved_supply.use = FOR_MOVES};
}

static void add_reference_counts(vlhgc_reference_stats *sum, const vlhgc_reference_stats *part) {
    sum->candidates += part->candidates;
    sum->cleared += part->cleared;
    sum->enqueued += part->enqueued;
}

static void add_counts(vlhgc_copy_forward_stats *sum, const vlhgc_copy_forward_stats *part) {
    add_reference_counts(&sum->soft_reference_stats, &part->soft_reference_stats);
    add_reference_counts(&sum->weak_reference_stats, &part->weak_reference_stats);
    add_reference_counts(&sum->phantom_reference_stats, &part->phantom_reference_stats);
    sum->unfinalized_candidates += part->unfinalized_candidates;
    sum->unfinalized_enqueued += part->unfinalized_enqueued;
    sum->ephemeron_candidates += part->ephemeron_candidates;
    sum->ephemeron_cleared += part->ephemeron_cleared;
    sum->ephemeron_visits += part->ephemeron_visits;
    sum->string_constants_candidates += part->string_constants_candidates;
    sum->string_constants_cleared += part->string_constants_cleared;
    sum->monitor_reference_candidates += part->monitor_reference_candidates;
    sum->monitor_reference_cleared += part->monitor_reference_cleared;
    sum->ownable_synchronizer_candidates += part->ownable_synchronizer_candidates;
    sum->ownable_synchronizer_survived += part->ownable_synchronizer_survived;
}

static void finish_moves(struct judging *judging);

void vlhgc_judging_end(struct judging *judging, vlhgc_copy_forward_stats *counts) {
    struct notes *notes = judging->notes;
    finish_moves(judging);
    vlhgc_intern_apply(&judging->intern_changes);
    vlhgc_supply_close(&notes->store, &judging->supply);
    vlhgc_supply_close(&notes->store, &judging->reserved_supply);
    fetch_and_add(&notes->outside_bytes, -judging->freed_outside_bytes);
    pthread_mutex_lock(&notes->lock);
    if (judging->met_due)
        vlhgc_due_restart(notes);
    if (counts)
        add_counts(counts, &judging->counts);
    pthread_mutex_unlock(&notes->lock);
}

/* Reaches the referent of a weak slot that is to stay, and updates the slot. */
static void keep(const struct judging *judging, word *slot, const word *home) {
    if (judging->is)
        judging->is->keep(judging->is->tracer, slot, home);
}

/* ---- References ---- */

static vlhgc_reference_stats *counts_for(struct judging *judging, const word *reference) {
    unsigned type = type_id(reference);
    return type == VLHGC_SOFT_TYPE_ID   ? &judging->counts.soft_reference_stats
           : type == VLHGC_WEAK_TYPE_ID ? &judging->counts.weak_reference_stats
                                        : &judging->counts.phantom_reference_stats;
}

/* A partial collection may move a reference past the mark's own pass. So it goes by the mark's
 * verdict too. */
static bool has_lost_referent(const struct judging *judging, const word *reference) {
    word *object = referent(judging->g, reference[REFERENT]);
    if (!object)
        return false;
    if (flags_at(judging->g, object) & IN_SET || type_id(reference) == VLHGC_PHANTOM_TYPE_ID)
        return !surviving(judging, object);
    return is_lost_to_references(judging->notes, object);
}

/* For a reference that is alive. Tells whether its note is still needed. */
static bool clear_reference(struct judging *judging, struct note *note, word *reference) {
    vlhgc_reference_stats *counts = counts_for(judging, reference);
    vlhgc_queue *queue = (vlhgc_queue *)note->value;
    reference[REFERENT] = 0;
    counts->candidates++;
    counts->cleared++;
    if (!queue)
        return false;
    counts->enqueued++;
    note->kind = NOTE_QUEUED;
    note->owner = queue->table.number;
    note->value = vlhgc_queue_append(queue, note->object);
    return true;
}

/* ---- 1. Clear ---- */

/* An unreached reference may yet come back with a finalizer's object. It keeps its note, and joins
 * its queue in the third step. Outside memory is the finalizers' to free, and no collection could
 * hurry that. */
static bool clear_before_finalizers(struct note *note, void *data) {
    struct judging *judging = data;
    ASSERT(note->object);
    word *found = surviving(judging, note->object);
    if (note->kind == NOTE_OUTSIDE) {
        bool stays = found && !is_condemned(judging->notes, note->object);
        judging->freed_outside_bytes += stays ? 0 : note->value;
        return stays;
    }
    word *reference = found ? found : note->object;
    if (type_id(reference) == VLHGC_PHANTOM_TYPE_ID || !has_lost_referent(judging, reference))
        return true;
    if (found)
        return clear_reference(judging, note, reference);
    reference[REFERENT] = 0;
    return true;
}

struct sieve vlhgc_clearing_sieve(struct judging *judging) {
    return (struct sieve){KIND(NOTE_REFERENCE) | KIND(NOTE_OUTSIDE),
                          clear_before_finalizers,
                          judging,
                          &judging->supply,
                          true,
                          false};
}

/* ---- 2. Queue ---- */

/* Nothing is traced until all have been judged, so a ring of them is queued at once. */
static bool queue_finalizer(struct note *note, void *data) {
    struct judging *judging = data;
    judging->counts.unfinalized_candidates++;
    if (surviving(judging, note->object) && !is_condemned(judging->notes, note->object))
        return true;
    judging->counts.unfinalized_enqueued++;
    judging->met_due = true;
    note->kind = NOTE_DUE;
    keep(judging, &(word){encoded(judging->g, note->object)}, NULL);
    return true;
}

struct sieve vlhgc_queueing_sieve(struct judging *judging) {
    return (struct sieve){
        KIND(NOTE_FINALIZER), queue_finalizer, judging, &judging->supply, true, false};
}

/* ---- 3. Settle. Each of these tells whether the note is still needed. ---- */

static bool settle_reference(struct judging *judging, struct note *note, word *reference) {
    if (!reference[REFERENT] || has_lost_referent(judging, reference))
        return clear_reference(judging, note, reference);
    counts_for(judging, reference)->candidates++;
    keep(judging, &reference[REFERENT], &reference[REFERENT]);
    if (type_id(reference) == VLHGC_SOFT_TYPE_ID)
        reference[SOFT_AGE] = min_of(reference[SOFT_AGE] + 1, MAX_SOFT_AGE);
    return true;
}

/* Tells whether the pair is still in use. */
static bool settle_pair(struct judging *judging, word *pair) {
    const struct liveness *is = judging->is;
    judging->counts.ephemeron_candidates++;
    if (unreached_in(judging, &pair[KEY])) {
        pair[KEY] = pair[VALUE] = 0;
        judging->counts.ephemeron_cleared++;
        return false;
    }
    keep(judging, &pair[KEY], &pair[KEY]);
    keep(judging, &pair[VALUE], &pair[VALUE]);
    word *value =
        is && is->shade ? vlhgc_pair_meets_mark(judging->notes, &judging->supply, pair) : NULL;
    if (value)
        is->shade(is->tracer, value);
    return true;
}

static bool settle_ephemeron(struct judging *judging, word *ephemeron) {
    bool in_use = false;
    EACH_PAIR (ephemeron, pair)
        if (pair[KEY])
            in_use |= settle_pair(judging, pair);
    return in_use;
}

/* Without memory, the note stays where it is; see due.h. */
static bool await_release(struct judging *judging, struct note *note) {
    struct notes *notes = judging->notes;
    struct pile *pile = &notes->releases[region_of(judging->g, note->object) % RELEASE_PILES];
    note->kind = NOTE_RELEASE;
    judging->met_due = true;
    struct shelf shelf = pile_open(pile, &notes->store, &judging->supply);
    bool piled = shelf_add(&shelf, *note);
    shelf_close(&shelf);
    return !piled;
}

static bool bury(struct judging *judging, struct note *note) {
    ASSERT(!(KIND(note->kind) & (HOLDING_KINDS | KIND(NOTE_FINALIZER))));
    if (note->kind == NOTE_SIDE && release_function_of(judging->notes, note))
        return await_release(judging, note);
    if (note->kind == NOTE_OUTSIDE)
        judging->freed_outside_bytes += note->value;
    else if (note->kind == NOTE_INTERNED)
        vlhgc_intern_change(judging->notes, &judging->intern_changes, note, NULL);
    else if (note->kind == NOTE_REFERENCE && note->value)
        vlhgc_queue_cancel((vlhgc_queue *)note->value);
    return false;
}

static void count_entry(vlhgc_copy_forward_stats *counts, enum note_kind kind, bool alive) {
    if (kind == NOTE_INTERNED) {
        counts->string_constants_candidates++;
        counts->string_constants_cleared += !alive;
    } else if (kind == NOTE_SIDE) {
        counts->monitor_reference_candidates++;
        counts->monitor_reference_cleared += !alive;
    } else if (kind == NOTE_TRACKED) {
        counts->ownable_synchronizer_candidates++;
        counts->ownable_synchronizer_survived += alive;
    }
}

/* For a note whose object is alive, and is now at `address`. */
static bool settle_weak_slots(struct judging *judging, struct note *note, word *address) {
    if (note->kind == NOTE_REFERENCE)
        return settle_reference(judging, note, address);
    return note->kind != NOTE_EPHEMERON || settle_ephemeron(judging, address);
}

static void shelve(struct judging *judging, const struct note *note, word *address) {
    struct notes *notes = judging->notes;
    if (note->kind == NOTE_INTERNED)
        vlhgc_intern_change(notes, &judging->intern_changes, note, address);
    else if (note->kind == NOTE_QUEUED)
        *queue_place(queue_of(notes, note), note->value) = (word)address;
    else if (KIND(note->kind) & DUE_KINDS)
        judging->met_due = true;
    OPEN_SHELF(shelf, &notes->shelves, address, &judging->reserved_supply);
    if (!shelf_add(&shelf, (struct note){address, note->kind, note->owner, note->value}))
        vlhgc_fault("the notes of a moved object found no room, although that was reserved");
}

/* Objects that slide have been judged before. */
static void finish_moves(struct judging *judging) {
    const struct shelves *shelves = &judging->notes->shelves;
    struct move *end = judging->moved + judging->moved_count;
    for (struct move *move = judging->moved; move < end; move++)
        vlhgc_shelves_prefetch(shelves, shelf_of(shelves, move->address), false);
    for (struct move *move = judging->moved; move < end; move++)
        if (!judging->is || settle_weak_slots(judging, &move->note, move->address))
            shelve(judging, &move->note, move->address);
    judging->moved_count = 0;
}

void vlhgc_note_move(struct judging *judging, const struct note *note, word *address) {
    const struct shelves *shelves = &judging->notes->shelves;
    __builtin_prefetch(&shelves->heads[shelf_of(shelves, address)], 1);
    if (KIND(note->kind) & NAMING_KINDS) {
        __builtin_prefetch(address - 1, 1);
        __builtin_prefetch(address + 1, 1);
    }
    judging->moved[judging->moved_count++] = (struct move){*note, address};
    if (judging->moved_count == MOVE_BATCH)
        finish_moves(judging);
}

static bool settle(struct note *note, void *data) {
    struct judging *judging = data;
    if (note->kind == NOTE_RELEASE)
        return await_release(judging, note);
    word *object = surviving(judging, note->object);
    count_entry(&judging->counts, note->kind, object != NULL);
    if (!object)
        return bury(judging, note);
    if (object == note->object)
        return settle_weak_slots(judging, note, object);
    vlhgc_note_move(judging, note, object);
    return false;
}

struct sieve vlhgc_settling_sieve(struct judging *judging) {
    return (struct sieve){ALL_KINDS, settle, judging, &judging->supply, true, false};
}

static bool queue_and_settle(struct note *note, void *judging) {
    if (note->kind == NOTE_FINALIZER)
        queue_finalizer(note, judging);
    return settle(note, judging);
}

struct sieve vlhgc_burying_sieve(struct judging *judging) {
    return (struct sieve){ALL_KINDS, queue_and_settle, judging, &judging->supply, true, false};
}
