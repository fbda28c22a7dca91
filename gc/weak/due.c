#include "gc/weak/due.h"

#include "gc/weak/tables.h"
#include "gc/weak/verdict.h"

uint32_t vlhgc_number_function(struct notes *notes, vlhgc_finalizer_fn *finalizer) {
    enum { MOST_TRIES = 8 };
    uint64_t address = (uintptr_t)finalizer, home = mix_bits(address);
    for (size_t i = 0; i < MOST_TRIES; i++) {
        uint32_t number = (home + i) % NUMBERED_FUNCTIONS;
        if (number == NO_FUNCTION_NUMBER)
            continue;
        uint64_t found = load_word(&notes->functions[number]);
        if (!found)
            found = compare_and_swap(&notes->functions[number], 0, address);
        if (!found || found == address)
            return number;
    }
    return NO_FUNCTION_NUMBER;
}

static vlhgc_finalizer_fn *take_function(const struct notes *notes, struct shelf *shelf,
                                         const struct note *due) {
    if (due->owner != NO_FUNCTION_NUMBER)
        return (vlhgc_finalizer_fn *)load_word(&notes->functions[due->owner]);
    uint64_t *place = shelf_find(shelf, due->object, NOTE_FUNCTION, 0);
    ASSERT(place);
    vlhgc_finalizer_fn *finalizer = (vlhgc_finalizer_fn *)*place;
    vlhgc_shelf_remove(shelf, place);
    return finalizer;
}

static bool take_from(const struct notes *notes, struct shelf *shelf, struct due_call *call) {
    struct note note;
    if (!vlhgc_shelf_take(shelf, DUE_KINDS, &note))
        return false;
    bool is_release = note.kind == NOTE_RELEASE;
    call->release = is_release ? release_function_of(notes, &note) : NULL;
    call->finalizer = is_release ? NULL : take_function(notes, shelf, &note);
    call->object = note.object;
    call->data = (void *)note.value;
    return true;
}

static bool take_from_shelf(struct notes *notes, size_t index, struct supply *supply,
                            struct due_call *call) {
    if (!load_word(&notes->shelves.heads[index]))
        return false;
    OPEN_SHELF(shelf, &notes->shelves, stretch_of(&notes->shelves, index), supply);
    return take_from(notes, &shelf, call);
}

/* The next shelf's notes and objects arrive while the finalizers of this one run. */
static void pass_shelf(struct notes *notes, size_t end) {
    if (++notes->first_due_shelf + 1 < end)
        vlhgc_shelves_prefetch(&notes->shelves, notes->first_due_shelf + 1, true);
}

static bool take_from_piles(struct notes *notes, struct supply *supply, struct due_call *call) {
    for (size_t i = 0; i < RELEASE_PILES; i++) {
        if (!notes->releases[i].head)
            continue;
        struct shelf pile = pile_open(&notes->releases[i], &notes->store, supply);
        bool found = take_from(notes, &pile, call);
        shelf_close(&pile);
        return found;
    }
    return false;
}

/* Only a pause makes a note due, so a region that the search has passed has none. */
static bool take_from_region(struct notes *notes, region_id r, struct supply *supply,
                             struct due_call *call) {
    const struct shelves *shelves = &notes->shelves;
    size_t *index = &notes->first_due_shelf, end = first_shelf_of(shelves, r + 1);
    for (; region_may_have(shelves, r, DUE_KINDS) && *index < end; pass_shelf(notes, end))
        if (take_from_shelf(notes, *index, supply, call))
            return true;
    *index = end;
    vlhgc_summary_change(&shelves->regions[r], 0, DUE_KINDS);
    return false;
}

static bool take_from_shelves(struct notes *notes, struct supply *supply, struct due_call *call) {
    for (region_id r = region_of_shelf(&notes->shelves, notes->first_due_shelf);
         r < notes->due_region_end; r++)
        if (take_from_region(notes, r, supply, call))
            return true;
    return false;
}

bool vlhgc_due_take(struct notes *notes, struct note_taker *taker, struct due_call *call) {
    if (!load_byte(&notes->any_due))
        return false;
    pthread_mutex_lock(&notes->lock);
    bool found = take_from_shelves(notes, &taker->supply, call) ||
                 take_from_piles(notes, &taker->supply, call);
    if (!found)
        store_byte(&notes->any_due, false);
    pthread_mutex_unlock(&notes->lock);
    return found;
}

void vlhgc_due_restart(struct notes *notes) {
    notes->first_due_shelf = 0;
    notes->due_region_end = notes->space->region_count;
    store_byte(&notes->any_due, true);
}

static bool make_due(struct note *note, void *notes) {
    note->kind = NOTE_DUE;
    tell_mark_of_hold(notes, note->object, note->object);
    return true;
}

void vlhgc_due_all(struct notes *notes) {
    struct sieve sieve = {.kinds = KIND(NOTE_FINALIZER), .judge = make_due, .data = notes};
    EACH_REGION (notes->space, r)
        vlhgc_shelves_sift_region(&notes->shelves, r, &sieve);
    vlhgc_due_restart(notes);
}
