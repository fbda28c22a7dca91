#include "gc/weak/records.h"

#include "gc/weak/due.h"
#include "gc/weak/queue.h"
#include "gc/weak/verdict.h"

/* ---- Any note ---- */

/* `place` is the note as it was, or NULL. */
ALWAYS_INLINE bool rewrite(struct shelf *shelf, uint64_t *place, struct note note) {
    if (!place)
        return !note.value || shelf_add(shelf, note);
    if (note.value)
        *place = note.value;
    else
        vlhgc_shelf_remove(shelf, place);
    return true;
}

ALWAYS_INLINE bool write_on(struct shelf *shelf, struct note note) {
    return rewrite(shelf, shelf_find(shelf, note.object, note.kind, note.owner), note);
}

bool vlhgc_record_write(struct notes *notes, struct note_taker *taker, struct note note) {
    OPEN_SHELF(shelf, &notes->shelves, note.object, &taker->supply);
    return write_on(&shelf, note);
}

uint64_t vlhgc_record_read(struct notes *notes, word *object, enum note_kind kind, uint32_t owner) {
    if (!object_may_have_notes(&notes->shelves, object))
        return 0;
    OPEN_SHELF(shelf, &notes->shelves, object, NULL);
    const uint64_t *value = shelf_find(&shelf, object, kind, owner);
    return value ? *value : 0;
}

/* ---- Pins ---- */

bool vlhgc_record_pin(struct notes *notes, struct note_taker *taker, word *object) {
    OPEN_SHELF(shelf, &notes->shelves, object, &taker->supply);
    uint64_t *count = shelf_find(&shelf, object, NOTE_PIN, 0);
    if (count) {
        ++*count;
        return true;
    }
    if (!shelf_add(&shelf, (struct note){object, NOTE_PIN, 0, 1}))
        return false;
    vlhgc_region_pin(notes->space, region_of(&notes->space->geometry, object));
    tell_mark_of_hold(notes, object, object);
    return true;
}

bool vlhgc_record_unpin(struct notes *notes, struct note_taker *taker, word *object) {
    OPEN_SHELF(shelf, &notes->shelves, object, &taker->supply);
    uint64_t *count = shelf_find(&shelf, object, NOTE_PIN, 0);
    if (!count)
        return false;
    if (--*count == 0) {
        vlhgc_shelf_remove(&shelf, count);
        vlhgc_region_unpin(notes->space, region_of(&notes->space->geometry, object));
    }
    return true;
}

bool vlhgc_record_hold(struct notes *notes, struct note_taker *taker, word *object, bool held) {
    if (held)
        tell_mark_of_hold(notes, object, object);
    return vlhgc_record_write(notes, taker, (struct note){object, NOTE_HELD, 0, held});
}

/* ---- Serial numbers, outside bytes and finalizers ---- */

static uint64_t new_serial(struct notes *notes, struct note_taker *taker) {
    enum { SERIALS_AT_ONCE = 1024 };
    if (taker->last_serial == taker->serial_end) {
        taker->last_serial = fetch_and_add(&notes->serials_given, SERIALS_AT_ONCE);
        taker->serial_end = taker->last_serial + SERIALS_AT_ONCE;
    }
    return ++taker->last_serial;
}

uint64_t vlhgc_record_serial(struct notes *notes, struct note_taker *taker, word *object) {
    OPEN_SHELF(shelf, &notes->shelves, object, &taker->supply);
    const uint64_t *known = shelf_find(&shelf, object, NOTE_SERIAL, 0);
    if (known)
        return *known;
    uint64_t serial = new_serial(notes, taker);
    return shelf_add(&shelf, (struct note){object, NOTE_SERIAL, 0, serial}) ? serial : 0;
}

bool vlhgc_record_outside_bytes(struct notes *notes, struct note_taker *taker, word *object,
                                uint64_t bytes) {
    const uint64_t most_bytes = (uint64_t)1 << 40; /* so that no sum wraps */
    OPEN_SHELF(shelf, &notes->shelves, object, &taker->supply);
    uint64_t *known = shelf_find(&shelf, object, NOTE_OUTSIDE, 0);
    uint64_t before = known ? *known : 0, after = min_of(bytes, most_bytes);
    if (!rewrite(&shelf, known, (struct note){object, NOTE_OUTSIDE, 0, after}))
        return false;
    fetch_and_add(&notes->outside_bytes, after - before);
    return true;
}

static uint64_t *find_request(const struct shelf *shelf, const word *object) {
    return shelf_may_have(shelf, object)
               ? vlhgc_shelf_find_any(shelf, object, KIND(NOTE_FINALIZER) | KIND(NOTE_DUE))
               : NULL;
}

static bool add_request(struct shelf *shelf, struct note request, struct note function) {
    if (!shelf_add(shelf, request))
        return false;
    if (!function.value || shelf_add(shelf, function))
        return true;
    vlhgc_shelf_remove(shelf, find_request(shelf, request.object));
    return false;
}

/* Only adding a note can fail, and only removing one moves others. */
static bool replace_request(struct shelf *shelf, uint64_t *place, struct note request,
                            struct note function) {
    if (function.value && !write_on(shelf, function))
        return false;
    vlhgc_shelf_replace(shelf, place, request);
    return function.value || write_on(shelf, function);
}

/* A call that is due is withdrawn too. A failure leaves the earlier request as it was. */
bool vlhgc_record_finalizer(struct notes *notes, struct note_taker *taker, word *object,
                            vlhgc_finalizer_fn *finalizer, void *data) {
    uint32_t number = finalizer ? vlhgc_number_function(notes, finalizer) : NO_FUNCTION_NUMBER;
    struct note request = {object, NOTE_FINALIZER, number, (uintptr_t)data};
    struct note function = {object, NOTE_FUNCTION, 0, number ? 0 : (uintptr_t)finalizer};
    OPEN_SHELF(shelf, &notes->shelves, object, &taker->supply);
    uint64_t *earlier = find_request(&shelf, object);
    if (!finalizer) {
        vlhgc_shelf_remove(&shelf, earlier);
        return write_on(&shelf, function);
    }
    if (notes->verdict.stage == STAGE_REVIVING)
        tell_mark_of_hold(notes, object, object);
    return earlier ? replace_request(&shelf, earlier, request, function)
                   : add_request(&shelf, request, function);
}

/* ---- References ---- */

static bool add_reference(struct notes *notes, struct note_taker *taker, word *reference,
                          const vlhgc_queue *queue) {
    OPEN_SHELF(shelf, &notes->shelves, reference, &taker->supply);
    return shelf_add(&shelf, (struct note){reference, NOTE_REFERENCE, 0, (uintptr_t)queue});
}

bool vlhgc_record_reference(struct notes *notes, struct note_taker *taker, word *reference,
                            vlhgc_queue *queue) {
    if (queue && !vlhgc_queue_book(notes, queue))
        return false;
    if (add_reference(notes, taker, reference, queue))
        return true;
    if (queue)
        vlhgc_queue_cancel(queue);
    return false;
}

/* Another thread that reads NULL must find the reference in its queue, so that comes first. */
void vlhgc_record_clear_reference(struct notes *notes, struct note_taker *taker, word *reference,
                                  bool joins_queue) {
    OPEN_SHELF(shelf, &notes->shelves, reference, &taker->supply);
    uint64_t *value = shelf_find(&shelf, reference, NOTE_REFERENCE, 0);
    vlhgc_queue *queue = value ? (vlhgc_queue *)*value : NULL;
    if (queue && joins_queue) {
        uint64_t number = vlhgc_queue_append(queue, reference);
        vlhgc_shelf_replace(&shelf, value,
                            (struct note){reference, NOTE_QUEUED, queue->table.number, number});
        tell_mark_of_hold(notes, reference, reference);
    } else {
        if (queue)
            vlhgc_queue_cancel(queue);
        vlhgc_shelf_remove(&shelf, value);
    }
    store_release(&reference[REFERENT], 0);
}

word *vlhgc_record_take_queued(struct notes *notes, struct note_taker *taker, vlhgc_queue *queue) {
    word *reference = vlhgc_queue_pop(notes, queue);
    if (reference)
        vlhgc_record_write(notes, taker,
                           (struct note){reference, NOTE_QUEUED, queue->table.number, 0});
    return reference;
}

/* ---- Tracked objects ---- */

static bool add_place(struct note *note, void *places) {
    *(uint64_t *)places |= bit_mask(place_of(note->object));
    return true;
}

/* The shelf is closed again before the first call. Tells whether to go on. */
static bool visit_tracked_on(struct notes *notes, size_t index, vlhgc_object_fn *visit,
                             void *data) {
    uint64_t places = 0;
    vlhgc_shelves_sift(&notes->shelves, index, index + 1,
                       &(struct sieve){.kinds = KIND(NOTE_TRACKED),
                                       .judge = add_place,
                                       .data = &places,
                                       .beside_program = true});
    for (; places; places &= places - 1) {
        word *object = stretch_of(&notes->shelves, index) + lowest_bit(places);
        if (!is_dead(notes, object) && !visit(object, data))
            return false;
    }
    return true;
}

void vlhgc_record_each_tracked(struct notes *notes, vlhgc_object_fn *visit, void *data) {
    const struct shelves *shelves = &notes->shelves;
    for (region_id r = 0; r < notes->space->region_count; r++) {
        if (!region_may_have(shelves, r, KIND(NOTE_TRACKED)))
            continue;
        for (size_t index = first_shelf_of(shelves, r); index < first_shelf_of(shelves, r + 1);
             index++)
            if (!visit_tracked_on(notes, index, visit, data))
                return;
    }
}
