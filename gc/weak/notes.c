#include "gc/weak/notes.h"

#include "gc/policy/note_memory.h"
#include "gc/weak/destructors.h"
#include "gc/weak/fates.h"
#include "gc/weak/queue.h"

void vlhgc_notes_lay_out(struct notes *notes, struct layout *layout, struct space *space) {
    size_t regions = reserved_regions(space);
    notes->space = space;
    vlhgc_shelves_lay_out(&notes->shelves, layout, space, &notes->store);
    vlhgc_shelves_lay_out(&notes->awaited, layout, space, &notes->store);
    notes->included = place(layout, regions, sizeof *notes->included);
    notes->verdict.regions = place(layout, regions, sizeof *notes->verdict.regions);
    notes->verdict.revived = place(layout, regions, space->region_bytes / BITMAP_DIVISOR);
    vlhgc_object_set_lay_out(&notes->holders.survivors, layout, space);
    vlhgc_object_set_lay_out(&notes->holders.marked, layout, space);
    notes->holders.card_regions = place(layout, divide_up(regions, 64), sizeof(uint64_t));
    vlhgc_object_set_lay_out(&notes->destructible, layout, space);
}

void vlhgc_notes_init(struct notes *notes, struct roots *roots, struct remset *remset) {
    notes->holders.roots = roots;
    notes->holders.remset = remset;
    vlhgc_store_init(&notes->store);
    pthread_mutex_init(&notes->lock, NULL);
}

void vlhgc_notes_destroy(struct notes *notes) {
    vlhgc_tables_destroy(notes);
    vlhgc_store_destroy(&notes->store);
    pthread_mutex_destroy(&notes->lock);
}

void vlhgc_note_taker_leave(struct notes *notes, struct note_taker *taker) {
    vlhgc_supply_close(&notes->store, &taker->supply);
}

void vlhgc_notes_set_ceiling(struct notes *notes, uint64_t bytes) {
    store_word(&notes->store.ceiling_bytes, bytes);
}

/* ---- Roots ---- */

struct held_visit {
    held_fn *visit;
    void *data;
};

static bool show_held(struct note *note, void *data) {
    const struct held_visit *held = data;
    held->visit(note, held->data);
    return true;
}

void vlhgc_notes_each_held(struct notes *notes, region_id r, held_fn *visit, void *data) {
    struct held_visit held = {visit, data};
    vlhgc_shelves_sift_region(
        &notes->shelves, r,
        &(struct sieve){.kinds = HOLDING_KINDS, .judge = show_held, .data = &held});
}

bool vlhgc_notes_is_pinned(struct notes *notes, word *object) {
    OPEN_SHELF(shelf, &notes->shelves, object, NULL);
    return is_immovable(type_of(notes->space->types, object)) ||
           shelf_find(&shelf, object, NOTE_PIN, 0) != NULL;
}

/* ---- Moving ---- */

/* Each worker may also leave a batch unused. */
static bool reserve(struct notes *notes, size_t chunks) {
    size_t batches = notes->store.reserved ? 0 : notes->space->options->workers;
    return !chunks || vlhgc_store_reserve(&notes->store, chunks + batches * SUPPLY_CHUNKS);
}

/* At worst, each note comes to a shelf of its own. */
bool vlhgc_notes_reserve_for_copying(struct notes *notes, region_id r) {
    return reserve(notes, notes->shelves.regions[r].chunks * CHUNK_NOTES);
}

/* The objects stay together, but may straddle the end of a region, and so two more shelves. Gaps
 * between them may add a half (compact/plan.h), or any amount if they are aligned. Each of those
 * shelves may be left with a chunk that is not full, and so may each that the notes come from, for
 * the sake of a NOTE_RELEASE. */
bool vlhgc_notes_reserve_for_sliding(struct notes *notes, region_id r) {
    size_t chunks = notes->shelves.regions[r].chunks;
    size_t shelves = first_shelf_of(&notes->shelves, 1) * 3 / 2 + 4;
    if (notes->space->aligned_objects)
        return vlhgc_notes_reserve_for_copying(notes, r);
    return reserve(notes, min_of(chunks * CHUNK_NOTES, 2 * chunks + shelves));
}

struct sliding {
    struct judging judging;
    new_address_fn *new_address;
    const void *data;
};

static bool slide_note(struct note *note, void *data) {
    struct sliding *sliding = data;
    bool has_object = note->kind != NOTE_RELEASE;
    vlhgc_note_move(&sliding->judging, note,
                    has_object ? sliding->new_address(sliding->data, note->object) : note->object);
    return false;
}

/* A note goes to its own shelf or to an earlier one. So each shelf is emptied first. */
void vlhgc_notes_slide(struct notes *notes, region_id r, new_address_fn *new_address,
                       const void *data) {
    const struct shelves *shelves = &notes->shelves;
    vlhgc_object_set_slide(&notes->destructible, notes->space, r, new_address, data);
    vlhgc_object_set_slide(&notes->holders.marked, notes->space, r, new_address, data);
    if (!shelves->regions[r].chunks)
        return;
    struct sliding sliding = {.new_address = new_address, .data = data};
    vlhgc_judging_begin(&sliding.judging, notes, NULL);
    struct sieve sieve = {.kinds = ALL_KINDS, .judge = slide_note, .data = &sliding};
    for (size_t index = first_shelf_of(shelves, r); index < first_shelf_of(shelves, r + 1);
         index++) {
        if (!shelves->heads[index])
            continue;
        struct shelf emptied = shelf_open_at(shelves, index, &sliding.judging.supply);
        struct shelf taken_off = emptied;
        emptied.first = NO_CHUNK;
        shelf_close(&emptied);
        vlhgc_shelf_sift(&taken_off, &sieve);
    }
    vlhgc_judging_end(&sliding.judging, NULL);
    vlhgc_shelves_tidy(shelves, r);
}

void vlhgc_notes_end_moves(struct notes *notes) {
    vlhgc_store_end_reserve(&notes->store);
}

/* ---- Memory ---- */

void vlhgc_notes_trim(struct notes *notes, bool thoroughly) {
    enum { MOST_REGIONS = 128 }; /* a call of the system for each */
    struct store *store = &notes->store;
    if (!store->resident_chunks && !notes->tables)
        return;
    vlhgc_intern_tables_trim(notes, thoroughly);
    vlhgc_store_trim(store, thoroughly ? 0
                                       : vlhgc_note_bytes_to_keep(
                                             store->most_used * sizeof(struct chunk),
                                             store->resident_chunks * sizeof(struct chunk)));
    vlhgc_shelves_trim(&notes->shelves, thoroughly ? SIZE_MAX : MOST_REGIONS);
    vlhgc_shelves_trim(&notes->awaited, thoroughly ? SIZE_MAX : MOST_REGIONS);
}

/* ---- Checking ---- */

struct checking {
    struct notes *notes;
    region_id region;
    size_t pins;
};

static bool check_note(struct note *note, void *data) {
    struct checking *checking = data;
    struct notes *notes = checking->notes;
    const struct space *space = notes->space;
    ASSERT(region_may_have(&notes->shelves, checking->region, KIND(note->kind)));
    bool is_request = note->kind == NOTE_FINALIZER || note->kind == NOTE_DUE;
    ASSERT(!note->owner ||
           (is_request ? notes->functions[note->owner] != 0 : notes->tables[note->owner] != NULL));
    ASSERT(!(KIND(note->kind) & DUE_KINDS) ||
           (notes->any_due && notes->first_due_shelf <= shelf_of(&notes->shelves, note->object)));
    if (note->kind == NOTE_RELEASE)
        return true;
    ASSERT(bit_test(space->live, bit_of(&space->geometry, note->object)));
    ASSERT(note->kind != NOTE_QUEUED ||
           *queue_place(queue_of(notes, note), note->value) == (word)note->object);
    ASSERT(note->kind != NOTE_INTERNED || vlhgc_intern_has_entry(notes, note));
    checking->pins += note->kind == NOTE_PIN;
    return true;
}

void vlhgc_notes_check(struct notes *notes, region_id r) {
    struct checking checking = {notes, r, 0};
    const struct shelves *shelves = &notes->shelves;
    size_t count = vlhgc_shelves_sift(
        shelves, first_shelf_of(shelves, r), first_shelf_of(shelves, r + 1),
        &(struct sieve){.kinds = ALL_KINDS, .judge = check_note, .data = &checking});
    ASSERT(count >= shelves->regions[r].chunks &&
           count <= shelves->regions[r].chunks * CHUNK_NOTES);
    ASSERT(checking.pins + vlhgc_destructors_check(notes, r) == region_at(notes->space, r)->pins);
}
