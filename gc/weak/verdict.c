#include "gc/weak/verdict.h"

#include "gc/weak/ephemerons.h"
#include "gc/weak/references.h"

enum {
    PIECE_SHELVES = 64, /* a pass moves on by so many: some microseconds of work */
    PIECE_COST = 8      /* in notes, for looking at their heads */
};

/* ---- The stages ---- */

/* A finalizer that is set while the mark revives has missed its turn, and waits for the next. */
static note_kinds unshaded_kinds(const struct notes *notes) {
    note_kinds kinds = HOLDING_KINDS | KIND(NOTE_REFERENCE);
    return notes->verdict.stage == STAGE_REVIVING ? kinds | KIND(NOTE_FINALIZER) : kinds;
}

void vlhgc_verdict_start(struct notes *notes) {
    struct verdict *verdict = &notes->verdict;
    ASSERT(verdict->stage == STAGE_NO_MARK);
    verdict->stage = STAGE_REACHING;
    for (region_id r = 0; r < notes->space->region_count; r++)
        if (region_may_have(&notes->shelves, r, HOLDING_KINDS))
            verdict->any_unshaded = verdict->regions[r].unshaded = true;
}

void vlhgc_verdict_condemn(struct notes *notes, region_id r) {
    notes->verdict.regions[r].condemned = true;
}

static void acquit_all(struct notes *notes) {
    for (region_id r = 0; r < notes->space->region_count; r++)
        notes->verdict.regions[r].condemned = false;
}

static bool may_have_condemned_finalizer(const struct notes *notes) {
    for (region_id r = 0; r < notes->space->region_count; r++)
        if (region_is_condemned(notes, r) &&
            region_may_have(&notes->shelves, r, KIND(NOTE_FINALIZER)))
            return true;
    return false;
}

void vlhgc_verdict_pass(struct notes *notes) {
    struct verdict *verdict = &notes->verdict;
    ASSERT(mark_may_trace(notes) && !vlhgc_verdict_has_work(notes));
    bool may_revive = verdict->stage == STAGE_REACHING && may_have_condemned_finalizer(notes);
    verdict->stage = may_revive ? STAGE_CLEARING : STAGE_BURYING;
    verdict->next_shelf = 0;
}

static void end_pass(struct notes *notes) {
    struct verdict *verdict = &notes->verdict;
    verdict->stage++;
    verdict->next_shelf = verdict->unshaded_end = 0;
    if (verdict->stage == STAGE_REVIVING)
        acquit_all(notes);
}

void vlhgc_verdict_end(struct notes *notes) {
    struct verdict *verdict = &notes->verdict;
    for (region_id r = 0; r < notes->space->region_count; r++) {
        verdict->regions[r] = (struct region_verdict){0};
        vlhgc_shelves_tidy(&notes->shelves, r);
        vlhgc_shelves_tidy(&notes->awaited, r);
    }
    *verdict = (struct verdict){.regions = verdict->regions};
}

/* ---- Pieces of work. Each lies within one region. ---- */

static size_t end_of_piece(const struct notes *notes, size_t first_shelf) {
    region_id r = region_of_shelf(&notes->shelves, first_shelf);
    return min_of(first_shelf + PIECE_SHELVES, first_shelf_of(&notes->shelves, r + 1));
}

/* A soft reference may have been read since the mark passed it. */
static bool shade_held(struct note *note, void *data) {
    const struct judging *judging = data;
    const struct liveness *is = judging->is;
    if (note->kind != NOTE_REFERENCE)
        is->keep(is->tracer, &(word){encoded(judging->g, note->object)}, false);
    else if (holds_softly(judging->notes, note->object) &&
             !is_white(judging->notes->space, note->object))
        is->keep(is->tracer, &note->object[REFERENT], true);
    return true;
}

/* A region loses its flag as the work on it begins, so the program can flag it again. */
static bool begin_unshaded_region(struct notes *notes) {
    struct verdict *verdict = &notes->verdict;
    size_t count = notes->space->region_count;
    region_id last = region_of_shelf(&notes->shelves, verdict->next_shelf);
    for (size_t step = 0; step < count; step++) {
        region_id r = (last + step) % count;
        if (verdict->regions[r].unshaded) {
            verdict->regions[r].unshaded = false;
            verdict->next_shelf = first_shelf_of(&notes->shelves, r);
            verdict->unshaded_end = first_shelf_of(&notes->shelves, r + 1);
            return true;
        }
    }
    verdict->any_unshaded = false;
    return false;
}

/* Each of the next two does one piece, and returns its cost. */
static size_t shade_piece(struct judging *judging) {
    struct notes *notes = judging->notes;
    struct verdict *verdict = &notes->verdict;
    if (verdict->next_shelf >= verdict->unshaded_end && !begin_unshaded_region(notes))
        return 0;
    size_t first = verdict->next_shelf;
    verdict->next_shelf = end_of_piece(notes, first);
    struct sieve sieve = {.kinds = unshaded_kinds(notes), .judge = shade_held, .data = judging};
    return PIECE_COST + vlhgc_shelves_sift(&notes->shelves, first, verdict->next_shelf, &sieve);
}

/* ---- The passes ---- */

/* In a region without white objects, only the notes that name other objects need a look. */
static struct sieve sieve_for(struct judging *judging, region_id r) {
    enum mark_stage stage = judging->notes->verdict.stage;
    struct sieve sieve = stage == STAGE_CLEARING   ? vlhgc_clearing_sieve(judging)
                         : stage == STAGE_QUEUEING ? vlhgc_queueing_sieve(judging)
                                                   : vlhgc_settling_sieve(judging);
    const note_kinds naming_others = KIND(NOTE_REFERENCE) | KIND(NOTE_EPHEMERON);
    if (!region_is_condemned(judging->notes, r))
        sieve.kinds &= naming_others;
    sieve.reads_objects = region_may_have(&judging->notes->shelves, r, sieve.kinds & naming_others);
    return sieve;
}

static size_t judge_piece(struct judging *judging) {
    struct notes *notes = judging->notes;
    struct verdict *verdict = &notes->verdict;
    size_t first = verdict->next_shelf;
    region_id r = region_of_shelf(&notes->shelves, first);
    if (r >= notes->space->region_count) {
        end_pass(notes);
        return 0;
    }
    struct sieve sieve = sieve_for(judging, r);
    bool has_notes = region_may_have(&notes->shelves, r, sieve.kinds);
    bool has_awaited =
        verdict->stage == STAGE_BURYING && region_may_have(&notes->awaited, r, ALL_KINDS);
    if (!has_notes && !has_awaited) {
        verdict->next_shelf = first_shelf_of(&notes->shelves, r + 1);
        return 0;
    }
    size_t end = verdict->next_shelf = end_of_piece(notes, first);
    size_t cost = PIECE_COST;
    if (has_notes)
        cost += vlhgc_shelves_sift(&notes->shelves, first, end, &sieve);
    if (has_awaited)
        cost += vlhgc_ephemerons_stop_waiting(judging, first, end);
    return cost;
}

/* ---- A step ---- */

bool vlhgc_verdict_has_work(const struct notes *notes) {
    const struct verdict *verdict = &notes->verdict;
    if (mark_may_trace(notes))
        return load_byte(&verdict->any_unshaded);
    return verdict->stage != STAGE_NO_MARK && verdict->stage != STAGE_SETTLED;
}

struct marker {
    struct notes *notes;
    void (*keep)(void *tracer, word *slot, bool in_heap);
    void *tracer;
};

static word *unless_condemned(void *data, word *object) {
    return is_condemned(((const struct marker *)data)->notes, object) ? NULL : object;
}

static void keep_marked(void *data, word *slot, bool in_heap) {
    const struct marker *marker = data;
    marker->keep(marker->tracer, slot, in_heap);
}

size_t vlhgc_verdict_step(struct notes *notes, size_t most_notes,
                          void (*keep)(void *tracer, word *slot, bool in_heap), void *tracer,
                          vlhgc_copy_forward_stats *counts) {
    struct marker marker = {notes, keep, tracer};
    struct liveness liveness = {.tracer = &marker, .find = unless_condemned, .keep = keep_marked};
    struct judging judging;
    vlhgc_judging_begin(&judging, notes, &liveness);
    size_t done = 0;
    while (done < most_notes && vlhgc_verdict_has_work(notes))
        done += mark_may_trace(notes) ? shade_piece(&judging) : judge_piece(&judging);
    vlhgc_judging_end(&judging, counts);
    return done;
}
