/* What is kept beside objects: hashes, intern tables, side tables and the tracked list. */
#include <stdlib.h>

#include "gc/api/api.h"

enum { FIRST_BUCKETS = 64 };

void *vlhgc_table_new(vlhgc_heap *heap, size_t bytes) {
    struct table *table = calloc(1, bytes);
    LOCKED_HEAP(held, heap);
    if (table)
        list_append(&heap->tables, &table->link);
    return table;
}

/* Counts stay far below the top bit, which sets the addresses of outside objects apart. */
uint64_t vlhgc_identity_hash(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    if (!address)
        return mix_bits((uintptr_t)plain_address(object) | (uint64_t)1 << 63);
    struct note *note = vlhgc_note_ensure(heap, address, NOTE_HASH, NULL);
    if (note && !note->number)
        note->number = mix_bits(++heap->hashes_made);
    return note ? note->number : 0;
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

vlhgc_intern_table *vlhgc_intern_table_new(vlhgc_heap *heap, vlhgc_equal_fn *equal) {
    vlhgc_intern_table *table = vlhgc_table_new(heap, sizeof *table);
    if (table)
        table->equal = equal;
    return table;
}

void vlhgc_intern_table_free(vlhgc_heap *heap, vlhgc_intern_table *table) {
    LOCKED_HEAP(held, heap);
    if (table)
        vlhgc_table_free(heap, &table->table);
}

static word *find_member(const vlhgc_intern_table *table, uint64_t hash, const void *wanted) {
    const struct note *note = table->count ? *intern_bucket(table, hash) : NULL;
    while (note && (note->number != hash || !table->equal(note->object, wanted)))
        note = note->link;
    return note ? note->object : NULL;
}

void *vlhgc_intern_find(vlhgc_mutator *m, vlhgc_intern_table *table, uint64_t hash,
                        const void *wanted) {
    LOCKED_HEAP(held, heap_of(m));
    return find_member(table, hash, wanted);
}

void *vlhgc_intern_add(vlhgc_mutator *m, vlhgc_intern_table *table, uint64_t hash,
                       const void *wanted, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *member = find_member(table, hash, wanted), *address = object_in(heap, object);
    if (member)
        return member;
    if (table->count >= table->bucket_count)
        grow(table);
    struct note *note = address && table->bucket_count
                            ? vlhgc_note_add(heap, address, NOTE_INTERNED, &table->table)
                            : NULL;
    if (!note)
        return NULL;
    note->number = hash;
    link_into(intern_bucket(table, hash), note);
    table->count++;
    return address;
}

/* ---- Side tables ---- */

vlhgc_side_table *vlhgc_side_table_new(vlhgc_heap *heap, vlhgc_release_fn *release) {
    vlhgc_side_table *table = vlhgc_table_new(heap, sizeof *table);
    if (table)
        table->table.release = release;
    return table;
}

void vlhgc_side_table_free(vlhgc_heap *heap, vlhgc_side_table *table) {
    LOCKED_HEAP(held, heap);
    if (table)
        vlhgc_table_free(heap, &table->table);
}

bool vlhgc_side_table_set(vlhgc_mutator *m, vlhgc_side_table *table, void *object, void *data) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    struct note *note = address ? (data ? vlhgc_note_ensure
                                        : vlhgc_note_find)(heap, address, NOTE_SIDE, &table->table)
                                : NULL;
    if (!data)
        vlhgc_note_remove(heap, note);
    else if (note)
        note->data = data;
    return !data || note;
}

void *vlhgc_side_table_get(vlhgc_mutator *m, vlhgc_side_table *table, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    const struct note *note =
        address ? vlhgc_note_find(heap, address, NOTE_SIDE, &table->table) : NULL;
    return note ? note->data : NULL;
}

/* ---- Tracked objects ---- */

bool vlhgc_track(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    return address && vlhgc_note_ensure(heap, address, NOTE_TRACKED, NULL);
}

void vlhgc_untrack(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    if (address)
        vlhgc_note_remove(heap, vlhgc_note_find(heap, address, NOTE_TRACKED, NULL));
}

static void visit_tracked(vlhgc_heap *heap, vlhgc_object_fn *visit, void *data) {
    EACH_REGION (heap, r)
        EACH_NOTE (&heap->regions[r], note)
            if (note->kind == NOTE_TRACKED && !visit(note->object, data))
                return;
}

void vlhgc_each_tracked(vlhgc_mutator *m, vlhgc_object_fn *visit, void *data) {
    NO_CANCELLATION();
    LOCKED_HEAP(heap, heap_of(m));
    heap->note_walks++;
    visit_tracked(heap, visit, data);
    heap->note_walks--;
}
