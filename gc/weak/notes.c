#include "gc/weak/notes.h"

#include <stdlib.h>

#include "lib/memory.h"

void vlhgc_notes_lay_out(struct notes *notes, struct layout *layout, struct space *space) {
    notes->space = space;
    notes->regions = place(layout, reserved_regions(space), sizeof *notes->regions);
    notes->included = place(layout, reserved_regions(space), sizeof *notes->included);
}

/* Or a program that exits with its heap alive would be told of leaks. */
static void show_to_leak_checker(struct notes *notes, bool shown) {
    vlhgc_memory_holds_pointers(notes->regions,
                                reserved_regions(notes->space) * sizeof *notes->regions, shown);
}

void vlhgc_notes_init(struct notes *notes) {
    list_init(&notes->tables);
    show_to_leak_checker(notes, true);
}

static struct region_notes *home_of(struct notes *notes, const word *object) {
    return &notes->regions[region_of(&notes->space->geometry, object)];
}

/* The heap starts on a huge page, so the order of notes is the same in every run. */
static struct note **bucket_for(struct region_notes *region, const word *object) {
    return bucket_at(region,
                     mix_bits((uintptr_t)object % HUGE_PAGE_BYTES) & (region->bucket_count - 1));
}

static void push(struct note **chain, struct note *note) {
    note->next = *chain;
    *chain = note;
}

/* Without memory the chains just get longer. */
static void grow(struct region_notes *region) {
    struct region_notes larger = {.bucket_count = 4 * max_of(region->bucket_count, 4)};
    larger.buckets = calloc(larger.bucket_count, sizeof(struct note *));
    if (!larger.buckets)
        return;
    for (size_t i = 0; i < max_of(region->bucket_count, 1); i++)
        for (struct note *note = *bucket_at(region, i), *next; note; note = next) {
            next = note->next;
            push(bucket_for(&larger, note->object), note);
        }
    free(region->buckets);
    region->buckets = larger.buckets;
    region->bucket_count = larger.bucket_count;
    region->only_bucket = NULL;
}

/* Counts a note into its region, or with a `change` of -1 out of it. */
static void count(struct notes *notes, const struct note *note, size_t change) {
    region_id r = region_of(&notes->space->geometry, note->object);
    struct region_notes *region = &notes->regions[r];
    region->count += change;
    if (note->kind <= LAST_HOLDING_NOTE)
        region->held_count += change;
    else if (note->kind <= LAST_WEAK_NOTE)
        region->weak_count += change;
    if (note->kind == NOTE_PIN)
        (change == 1 ? vlhgc_region_pin : vlhgc_region_unpin)(notes->space, r);
}

static void shrink_if_empty(struct region_notes *region) {
    if (region->count)
        return;
    free(region->buckets);
    region->buckets = NULL;
    region->bucket_count = 0;
}

static void file(struct notes *notes, struct note *note) {
    struct region_notes *region = home_of(notes, note->object);
    if (region->count > 2 * max_of(region->bucket_count, 2) && !notes->walks)
        grow(region);
    push(bucket_for(region, note->object), note);
    count(notes, note, 1);
}

struct note *vlhgc_note_find(struct notes *notes, word *object, enum note_kind kind,
                             struct table *owner) {
    struct note *note = *bucket_for(home_of(notes, object), object);
    while (note && (note->object != object || note->kind != kind ||
                    (kind == NOTE_SIDE && note->owner != owner)))
        note = note->next;
    return note;
}

struct note *vlhgc_note_add(struct notes *notes, word *object, enum note_kind kind,
                            struct table *owner) {
    struct note *note = malloc(sizeof *note);
    if (note) {
        *note = (struct note){.object = object, .kind = kind, .owner = owner};
        file(notes, note);
    }
    return note;
}

struct note *vlhgc_note_ensure(struct notes *notes, word *object, enum note_kind kind,
                               struct table *owner) {
    struct note *note = vlhgc_note_find(notes, object, kind, owner);
    return note ? note : vlhgc_note_add(notes, object, kind, owner);
}

void vlhgc_note_remove(struct notes *notes, struct note *note) {
    if (!note)
        return;
    struct region_notes *region = home_of(notes, note->object);
    struct note **link = bucket_for(region, note->object);
    while (*link != note)
        link = &(*link)->next;
    *link = note->next;
    count(notes, note, (size_t)-1);
    shrink_if_empty(region);
    free(note);
}

void vlhgc_note_enqueue(struct notes *notes, struct note *note, enum note_kind kind,
                        vlhgc_queue *queue) {
    count(notes, note, (size_t)-1);
    note->kind = kind;
    count(notes, note, 1);
    queue_append(queue, note);
}

void vlhgc_notes_sift(struct notes *notes, region_id r, note_judge *judge, void *data,
                      struct note **moved, struct note **dropped) {
    struct region_notes *region = &notes->regions[r];
    for (size_t i = 0; i < max_of(region->bucket_count, 1); i++) {
        for (struct note **link = bucket_at(region, i), *note; (note = *link);) {
            word *address = judge(note, data);
            if (address == note->object) {
                link = &note->next;
                continue;
            }
            *link = note->next;
            count(notes, note, (size_t)-1);
            note->object = address;
            push(address ? moved : dropped, note);
        }
    }
    shrink_if_empty(region);
}

void vlhgc_notes_file(struct notes *notes, struct note *chain) {
    for (struct note *next; chain; chain = next) {
        next = chain->next;
        file(notes, chain);
    }
}

static void release_all(struct note *chain) {
    for (struct note *next; chain; chain = next) {
        next = chain->next;
        if ((chain->kind == NOTE_SIDE || chain->kind == NOTE_RELEASE) && chain->owner->release)
            chain->owner->release(chain->data);
        free(chain);
    }
}

/* A `table` of NULL owns everything. */
static word *unless_owned(struct note *note, void *table) {
    bool owned = note->kind != NOTE_FINALIZER && note->kind != NOTE_DUE && note->owner == table;
    if (owned && table && note->kind == NOTE_REFERENCE) {
        note->owner = NULL;
        return note->object;
    }
    return owned || !table ? NULL : note->object;
}

static void drop_notes(struct notes *notes, struct table *table) {
    struct note *dropped = NULL;
    vlhgc_queue waiting = notes->due;
    notes->due.first = NULL;
    for (struct note *note; (note = queue_take(&waiting));) {
        if (note->kind == NOTE_RELEASE && (!table || note->owner == table))
            push(&dropped, note);
        else
            queue_append(&notes->due, note);
    }
    EACH_REGION (notes->space, r)
        vlhgc_notes_sift(notes, r, unless_owned, table, NULL, &dropped);
    release_all(dropped);
}

void *vlhgc_table_new(struct notes *notes, size_t bytes) {
    struct table *table = calloc(1, bytes);
    if (table)
        list_append(&notes->tables, &table->link);
    return table;
}

static void free_table(struct table *table) {
    list_remove(&table->link);
    free(table->buckets);
    free(table);
}

void vlhgc_table_free(struct notes *notes, struct table *table) {
    drop_notes(notes, table);
    free_table(table);
}

void vlhgc_notes_destroy(struct notes *notes) {
    drop_notes(notes, NULL);
    EACH_LINKED (struct table, table, &notes->tables)
        free_table(table);
    show_to_leak_checker(notes, false);
}
