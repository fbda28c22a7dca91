#include "gc/weak/references.h"

#include "gc/weak/destructors.h"
#include "gc/weak/ephemerons.h"
#include "gc/weak/holders.h"

void vlhgc_references_set_soft_age_limit(struct notes *notes, unsigned limit) {
    notes->soft_age_limit = limit;
}

void vlhgc_references_include(struct notes *notes, region_id r) {
    notes->included[notes->included_count++] = (uint32_t)r;
}

static void sift_included(struct notes *notes, struct sieve sieve) {
    for (size_t i = 0; i < notes->included_count; i++)
        vlhgc_shelves_sift_region(&notes->shelves, notes->included[i], &sieve);
}

static note_kinds included_kinds(const struct notes *notes) {
    uint64_t kinds = 0;
    for (size_t i = 0; i < notes->included_count; i++)
        kinds |= notes->shelves.regions[notes->included[i]].kinds;
    return (note_kinds)kinds;
}

/* One worker takes the fullest region in any case. */
static size_t shareable_chunks(const struct notes *notes) {
    size_t sum = 0, most = 0;
    for (size_t i = 0; i < notes->included_count; i++) {
        size_t chunks = notes->shelves.regions[notes->included[i]].chunks;
        sum += chunks;
        most = max_of(most, chunks);
    }
    return sum - most;
}

static void reach_values(struct waiting *waiting) {
    do
        vlhgc_ephemerons_reach(waiting);
    while (vlhgc_holders_reach(waiting->judging));
}

size_t vlhgc_references_reach(struct notes *notes, const struct liveness *liveness,
                              vlhgc_copy_forward_stats *counts) {
    note_kinds kinds = included_kinds(notes);
    for (size_t i = 0; i < notes->included_count; i++)
        vlhgc_object_set_clear(&notes->holders.marked, notes->space, notes->included[i]);
    if (!(kinds & (KIND(NOTE_EPHEMERON) | KIND(NOTE_FINALIZER))) && !notes->holders.any_met)
        return shareable_chunks(notes);
    struct judging judging;
    struct waiting waiting = {.judging = &judging};
    vlhgc_judging_begin(&judging, notes, liveness);
    reach_values(&waiting);
    if (kinds & KIND(NOTE_FINALIZER)) {
        sift_included(notes, vlhgc_clearing_sieve(&judging));
        vlhgc_holders_clear(&judging);
        sift_included(notes, vlhgc_queueing_sieve(&judging));
        reach_values(&waiting);
    }
    vlhgc_holders_settle(&judging);
    notes->waiting = NULL;
    vlhgc_judging_end(&judging, counts);
    return shareable_chunks(notes);
}

void vlhgc_references_settle(struct notes *notes, const struct liveness *liveness,
                             vlhgc_copy_forward_stats *counts) {
    struct judging judging;
    vlhgc_judging_begin(&judging, notes, liveness);
    struct sieve sieve = vlhgc_settling_sieve(&judging);
    size_t settled = 0;
    for (size_t i; (i = fetch_and_add(&notes->next_included, 1)) < notes->included_count;) {
        region_id r = notes->included[i];
        settled += vlhgc_shelves_sift_region(&notes->shelves, r, &sieve);
        vlhgc_ephemerons_stop_waiting(&judging, first_shelf_of(&notes->awaited, r),
                                      first_shelf_of(&notes->awaited, r + 1));
    }
    fetch_and_add(&notes->settled_count, settled);
    vlhgc_judging_end(&judging, counts);
}

size_t vlhgc_references_end(struct notes *notes) {
    size_t settled = notes->settled_count;
    for (size_t i = 0; i < notes->included_count; i++) {
        settled += vlhgc_destructors_settle(notes, notes->included[i]);
        vlhgc_shelves_tidy(&notes->shelves, notes->included[i]);
        vlhgc_shelves_tidy(&notes->awaited, notes->included[i]);
    }
    notes->included_count = notes->next_included = notes->settled_count = 0;
    vlhgc_notes_end_moves(notes);
    return settled;
}
