#include "gc/weak/records.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 64 };

/* With `wanted`, the object's note, which is added if need be. Without, only one that exists. */
static struct note *note_for(struct notes *notes, word *object, enum note_kind kind,
                             struct table *owner, bool wanted) {
    return (wanted ? vlhgc_note_ensure : vlhgc_note_find)(notes, object, kind, owner);
}

bool vlhgc_record_pin(struct notes *notes, word *object) {
    struct note *note = vlhgc_note_ensure(notes, object, NOTE_PIN, NULL);
    if (note)
        note->number++;
    return note != NULL;
}

bool vlhgc_record_unpin(struct notes *notes, word *object) {
    struct note *note = vlhgc_note_find(notes, object, NOTE_PIN, NULL);
    bool pinned = note != NULL;
    if (pinned && --note->number == 0)
        vlhgc_note_remove(notes, note);
    return pinned;
}

uint64_t vlhgc_record_hash(struct notes *notes, word *object) {
    struct note *note = vlhgc_note_ensure(notes, object, NOTE_HASH, NULL);
    if (note && !note->number)
        note->number = mix_bits(++notes->hashes_made);
    return note ? note->number : 0;
}

bool vlhgc_record_outside_bytes(struct notes *notes, word *object, uint64_t bytes) {
    const uint64_t most_bytes = (uint64_t)1 << 40; /* so that no sum wraps */
    struct note *note = note_for(notes, object, NOTE_OUTSIDE, NULL, bytes);
    if (!note)
        return !bytes;
    notes->outside_bytes -= note->number;
    note->number = min_of(bytes, most_bytes);
    notes->outside_bytes += note->number;
    if (!bytes)
        vlhgc_note_remove(notes, note);
    return true;
}

bool vlhgc_record_side_data(struct notes *notes, vlhgc_side_table *table, word *object,
                            void *data) {
    struct note *note = note_for(notes, object, NOTE_SIDE, &table->table, data);
    if (!data)
        vlhgc_note_remove(notes, note);
    else if (note)
        note->data = data;
    return !data || note;
}

/* ---- Queues ---- */

bool vlhgc_record_finalizer(struct notes *notes, word *object, vlhgc_finalizer_fn *finalizer,
                            void *data) {
    struct note *note = note_for(notes, object, NOTE_FINALIZER, NULL, finalizer);
    if (finalizer && !note)
        return false;
    if (finalizer) {
        note->finalizer = finalizer;
        note->data = data;
    } else {
        vlhgc_note_remove(notes, note);
    }
    struct note *due = vlhgc_note_find(notes, object, NOTE_DUE, NULL);
    if (due)
        due->finalizer = NULL;
    return true;
}

bool vlhgc_record_take_due(struct notes *notes, struct due_call *call) {
    struct note *note = queue_take(&notes->due);
    if (!note)
        return false;
    if (note->kind == NOTE_DUE) {
        *call = (struct due_call){
            .finalizer = note->finalizer, .object = note->object, .data = note->data};
        vlhgc_note_remove(notes, note);
    } else {
        *call = (struct due_call){.release = note->owner->release, .data = note->data};
        free(note);
    }
    return true;
}

word *vlhgc_record_take_queued(struct notes *notes, vlhgc_queue *queue) {
    struct note *note = queue_take(queue);
    word *reference = note ? note->object : NULL;
    vlhgc_note_remove(notes, note);
    return reference;
}

/* ---- Intern tables ---- */

/* Without memory the chains just get longer. */
static void grow(vlhgc_intern_table *table) {
    vlhgc_intern_table larger = {.bucket_count = max_of(2 * table->bucket_count, FIRST_BUCKETS)};
    larger.table.buckets = calloc(larger.bucket_count, sizeof(struct note *));
    if (!larger.table.buckets)
        return;
    for (size_t i = 0; i < table->bucket_count; i++)
        for (struct note *note = table->table.buckets[i], *next; note; note = next) {
            next = note->link;
            link_into(intern_bucket(&larger, note->number), note);
        }
    free(table->table.buckets);
    table->table.buckets = larger.table.buckets;
    table->bucket_count = larger.bucket_count;
}

word *vlhgc_record_find_interned(const vlhgc_intern_table *table, uint64_t hash,
                                 const void *wanted) {
    const struct note *note = table->count ? *intern_bucket(table, hash) : NULL;
    while (note && (note->number != hash || !table->equal(note->object, wanted)))
        note = note->link;
    return note ? note->object : NULL;
}

bool vlhgc_record_interned(struct notes *notes, vlhgc_intern_table *table, uint64_t hash,
                           word *object) {
    if (table->count >= table->bucket_count)
        grow(table);
    struct note *note =
        table->bucket_count ? vlhgc_note_add(notes, object, NOTE_INTERNED, &table->table) : NULL;
    if (!note)
        return false;
    note->number = hash;
    link_into(intern_bucket(table, hash), note);
    table->count++;
    return true;
}

/* ---- Tracked objects ---- */

static void visit_tracked(struct notes *notes, vlhgc_object_fn *visit, void *data) {
    EACH_REGION (notes->space, r)
        EACH_NOTE (&notes->regions[r], note)
            if (note->kind == NOTE_TRACKED && !visit(note->object, data))
                return;
}

void vlhgc_record_each_tracked(struct notes *notes, vlhgc_object_fn *visit, void *data) {
    notes->walks++;
    visit_tracked(notes, visit, data);
    notes->walks--;
}
