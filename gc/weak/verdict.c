#include "gc/weak/verdict.h"

#include "gc/weak/destructors.h"
#include "gc/weak/ephemerons.h"
#include "gc/weak/holders.h"
#include "gc/weak/references.h"
#include "gc/weak/revival.h"

enum {
    PIECE_SHELVES = 64, /* a pass moves on by so many: some microseconds of work */
    PIECE_COST = 8      /* in notes, for looking at their heads */
};

/* ---- The stages ---- */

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

/* Tells whether any condemned region may have a finalizer. */
static bool flag_finalizers(struct notes *notes) {
    struct verdict *verdict = &notes->verdict;
    for (region_id r = 0; r < notes->space->region_count; r++)
        if (region_is_condemned(notes, r) &&
            region_may_have(&notes->shelves, r, KIND(NOTE_FINALIZER)))
            verdict->any_unshaded = verdict->regions[r].unshaded = true;
    return verdict->any_unshaded;
}

static void enter_stage(struct verdict *verdict, enum mark_stage stage) {
    verdict->stage = stage;
    verdict->next_shelf = verdict->unshaded_end = 0;
}

void vlhgc_verdict_pass(struct notes *notes) {
    struct verdict *verdict = &notes->verdict;
    ASSERT(mark_may_trace(notes) && !vlhgc_verdict_has_work(notes));
    if (verdict->stage == STAGE_REVIVING)
        enter_stage(verdict, STAGE_CLEARING);
    else
        enter_stage(verdict, flag_finalizers(notes) ? STAGE_REVIVING : STAGE_BURYING);
    if (verdict_is_final(notes))
        vlhgc_holders_apply_verdict(notes);
}

void vlhgc_verdict_end(struct notes *notes) {
    struct verdict *verdict = &notes->verdict;
    vlhgc_revival_forget(notes);
    vlhgc_object_set_empty(&notes->holders.marked, notes->space);
    for (region_id r = 0; r < notes->space->region_count; r++) {
        verdict->regions[r] = (struct region_verdict){0};
        vlhgc_shelves_tidy(&notes->shelves, r);
        vlhgc_shelves_tidy(&notes->awaited, r);
    }
    *verdict = (struct verdict){.regions = verdict->regions, .revived = verdict->revived};
}

/* ---- Pieces of work. Each lies within one region. ---- */

static size_t end_of_piece(const struct notes *notes, size_t first_shelf) {
    region_id r = region_of_shelf(&notes->shelves, first_shelf);
    return min_of(first_shelf + PIECE_SHELVES, first_shelf_of(&notes->shelves, r + 1));
}

/* A soft reference may have been read since the mark passed it. */
static bool shade_held(struct note *note, void *data) {
    struct revival *revival = data;
    const struct space *space = revival->notes->space;
    word *held = note->object;
    if (note->kind == NOTE_REFERENCE) {
        bool holds = holds_softly(revival->notes, held) && !is_white(space, held);
        held = holds ? referent(&space->geometry, held[REFERENT]) : NULL;
    }
    if (note->kind == NOTE_FINALIZER)
        vlhgc_revive(revival, held);
    else if (held)
        revival->marker->shade(revival->marker->mark, held);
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

/* Returns the cost of the piece. */
static size_t shade_piece(struct revival *revival) {
    struct notes *notes = revival->notes;
    struct verdict *verdict = &notes->verdict;
    if (verdict->next_shelf >= verdict->unshaded_end && !begin_unshaded_region(notes))
        return 0;
    size_t first = verdict->next_shelf;
    verdict->next_shelf = end_of_piece(notes, first);
    struct sieve sieve = {
        .kinds = HOLDING_KINDS | KIND(NOTE_REFERENCE), .judge = shade_held, .data = revival};
    if (verdict->stage == STAGE_REVIVING)
        sieve.kinds |= KIND(NOTE_FINALIZER);
    return PIECE_COST + vlhgc_shelves_sift(&notes->shelves, first, verdict->next_shelf, &sieve);
}

/* ---- The passes ---- */

/* In a region without white objects, only the notes that name other objects need a look. */
static struct sieve sieve_for(struct judging *judging, region_id r) {
    struct sieve sieve = judging->notes->verdict.stage == STAGE_CLEARING
                             ? vlhgc_clearing_sieve(judging)
                             : vlhgc_burying_sieve(judging);
    if (!region_is_condemned(judging->notes, r))
        sieve.kinds &= NAMING_KINDS;
    sieve.reads_objects = region_may_have(&judging->notes->shelves, r, sieve.kinds & NAMING_KINDS);
    return sieve;
}

static size_t destroy_piece(struct notes *notes, region_id r, size_t first) {
    enum { DESTRUCTOR_COST = 4 }; /* in notes; most of them call `free` */
    if (!region_is_condemned(notes, r) || !object_set_may_have(&notes->destructible, r))
        return 0;
    size_t end = notes->verdict.next_shelf = end_of_piece(notes, first);
    return PIECE_COST + DESTRUCTOR_COST * vlhgc_destructors_run_dead(notes, first * SHELF_WORDS,
                                                                     end * SHELF_WORDS);
}

static size_t judge_piece(struct judging *judging, struct marker *marker) {
    struct notes *notes = judging->notes;
    struct verdict *verdict = &notes->verdict;
    size_t first = verdict->next_shelf;
    region_id r = region_of_shelf(&notes->shelves, first);
    if (r >= notes->space->region_count) {
        enter_stage(verdict, verdict->stage + 1);
        return 0;
    }
    verdict->next_shelf = first_shelf_of(&notes->shelves, r + 1);
    if (verdict->stage == STAGE_BLACKENING)
        return vlhgc_revival_blacken(notes, r, marker);
    if (verdict->stage == STAGE_DESTROYING)
        return destroy_piece(notes, r, first);
    struct sieve sieve = sieve_for(judging, r);
    bool has_notes = region_may_have(&notes->shelves, r, sieve.kinds);
    bool has_awaited =
        verdict->stage == STAGE_BURYING && region_may_have(&notes->awaited, r, ALL_KINDS);
    if (!has_notes && !has_awaited)
        return 0;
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
        return load_byte(&verdict->any_unshaded) || verdict->unscanned.head;
    return verdict->stage != STAGE_NO_MARK && verdict->stage != STAGE_SETTLED;
}

/* What has been revived is scanned first, so that little of it waits. */
static size_t step_of_tracing(struct notes *notes, size_t most_notes, struct marker *marker) {
    struct revival revival;
    vlhgc_revival_begin(&revival, notes, marker);
    size_t done = 0;
    while (done < most_notes && (revival_has_work(&revival) || notes->verdict.any_unshaded))
        done +=
            revival_has_work(&revival) ? vlhgc_revival_scan_next(&revival) : shade_piece(&revival);
    vlhgc_revival_end(&revival);
    return done;
}

size_t vlhgc_verdict_step(struct notes *notes, size_t most_notes, struct marker *marker,
                          vlhgc_copy_forward_stats *counts) {
    if (mark_may_trace(notes))
        return step_of_tracing(notes, most_notes, marker);
    struct judging judging;
    vlhgc_judging_begin(&judging, notes, NULL);
    size_t done = 0;
    while (done < most_notes && vlhgc_verdict_has_work(notes))
        done += judge_piece(&judging, marker);
    vlhgc_judging_end(&judging, counts);
    return done;
}
