#include "gc/heap/notes.h"

#include <stdlib.h>

#include "lib/memory.h"

static struct region *home_of(vlhgc_heap *heap, const word *object) {
    return &heap->regions[region_of(&heap->geometry, object)];
}

/* The heap starts on a huge page, so the order of notes is the same in every run. */
static struct note **bucket_for(struct region *region, const word *object) {
    return bucket_at(region,
                     mix_bits((uintptr_t)object % HUGE_PAGE_BYTES) & (region->bucket_count - 1));
}

static void push(struct note **chain, struct note *note) {
    note->next = *chain;
    *chain = note;
}

/* Without memory the chains just get longer. */
static void grow(struct region *region) {
    struct region larger = {.bucket_count = 4 * max_of(region->bucket_count, 4)};
    larger.notes = calloc(larger.bucket_count, sizeof(struct note *));
    if (!larger.notes)
        return;
    for (size_t i = 0; i < max_of(region->bucket_count, 1); i++)
        for (struct note *note = *bucket_at(region, i), *next; note; note = next) {
            next = note->next;
            push(bucket_for(&larger, note->object), note);
        }
    free(region->notes);
    region->notes = larger.notes;
    region->bucket_count = larger.bucket_count;
    region->only_bucket = NULL;
}

/* Counts a note into its region, or with a `change` of -1 out of it. */
static void count(vlhgc_heap *heap, const struct note *note, size_t change) {
    size_t r = region_of(&heap->geometry, note->object);
    struct region *region = &heap->regions[r];
    region->note_count += change;
    if (note->kind <= LAST_HOLDING_NOTE)
        region->held_count += change;
    else if (note->kind <= LAST_WEAK_NOTE)
        region->weak_count += change;
    if (note->kind == NOTE_PIN) {
        region->pin_count += change;
        heap->stats[r].pinned = region->pin_count > 0;
    }
}

static void shrink_if_empty(struct region *region) {
    if (region->note_count)
        return;
    free(region->notes);
    region->notes = NULL;
    region->bucket_count = 0;
}

static void file(vlhgc_heap *heap, struct note *note) {
    struct region *region = home_of(heap, note->object);
    if (region->note_count > 2 * max_of(region->bucket_count, 2) && !heap->note_walks)
        grow(region);
    push(bucket_for(region, note->object), note);
    count(heap, note, 1);
}

struct note *vlhgc_note_find(vlhgc_heap *heap, word *object, enum note_kind kind,
                             struct table *owner) {
    struct note *note = *bucket_for(home_of(heap, object), object);
    while (note && (note->object != object || note->kind != kind ||
                    (kind == NOTE_SIDE && note->owner != owner)))
        note = note->next;
    return note;
}

struct note *vlhgc_note_add(vlhgc_heap *heap, word *object, enum note_kind kind,
                            struct table *owner) {
    struct note *note = malloc(sizeof *note);
    if (note) {
        *note = (struct note){.object = object, .kind = kind, .owner = owner};
        file(heap, note);
    }
    return note;
}

struct note *vlhgc_note_ensure(vlhgc_heap *heap, word *object, enum note_kind kind,
                               struct table *owner) {
    struct note *note = vlhgc_note_find(heap, object, kind, owner);
    return note ? note : vlhgc_note_add(heap, object, kind, owner);
}

void vlhgc_note_remove(vlhgc_heap *heap, struct note *note) {
    if (!note)
        return;
    struct region *region = home_of(heap, note->object);
    struct note **place = bucket_for(region, note->object);
    while (*place != note)
        place = &(*place)->next;
    *place = note->next;
    count(heap, note, (size_t)-1);
    shrink_if_empty(region);
    free(note);
}

void vlhgc_note_enqueue(vlhgc_heap *heap, struct note *note, enum note_kind kind,
                        vlhgc_queue *queue) {
    count(heap, note, (size_t)-1);
    note->kind = kind;
    count(heap, note, 1);
    queue_append(queue, note);
}

void vlhgc_notes_sift(vlhgc_heap *heap, size_t r, note_judge *judge, void *data,
                      struct note **moved, struct note **dropped) {
    struct region *region = &heap->regions[r];
    for (size_t i = 0; i < max_of(region->bucket_count, 1); i++) {
        for (struct note **place = bucket_at(region, i), *note; (note = *place);) {
            word *address = judge(note, data);
            if (address == note->object) {
                place = &note->next;
                continue;
            }
            *place = note->next;
            count(heap, note, (size_t)-1);
            note->object = address;
            push(address ? moved : dropped, note);
        }
    }
    shrink_if_empty(region);
}

void vlhgc_notes_file(vlhgc_heap *heap, struct note *chain) {
    for (struct note *next; chain; chain = next) {
        next = chain->next;
        file(heap, chain);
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

static void drop_notes(vlhgc_heap *heap, struct table *table) {
    struct note *dropped = NULL;
    vlhgc_queue waiting = heap->due ? *heap->due : (vlhgc_queue){0};
    if (heap->due)
        heap->due->first = NULL;
    for (struct note *note; (note = queue_take(&waiting));) {
        if (note->kind == NOTE_RELEASE && (!table || note->owner == table))
            push(&dropped, note);
        else
            queue_append(heap->due, note);
    }
    EACH_REGION (heap, r)
        vlhgc_notes_sift(heap, r, unless_owned, table, NULL, &dropped);
    release_all(dropped);
}

static void free_table(struct table *table) {
    list_remove(&table->link);
    free(table->buckets);
    free(table);
}

void vlhgc_table_free(vlhgc_heap *heap, struct table *table) {
    drop_notes(heap, table);
    free_table(table);
}

void vlhgc_notes_destroy(vlhgc_heap *heap) {
    drop_notes(heap, NULL);
    EACH_LINKED (struct table, table, &heap->tables)
        free_table(table);
}
