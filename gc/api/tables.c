/* What is kept beside objects: hashes, intern tables, side tables and the tracked list. */
#include "gc/api/api.h"

static void *new_table(vlhgc_heap *heap, size_t bytes) {
    LOCKED_HEAP(held, heap);
    return vlhgc_table_new(&heap->notes, bytes);
}

/* Counts stay far below the top bit, which sets the addresses of outside objects apart. */
uint64_t vlhgc_identity_hash(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    if (!address)
        return mix_bits((uintptr_t)plain_address(object) | (uint64_t)1 << 63);
    return vlhgc_record_hash(&heap->notes, address);
}

/* ---- Intern tables ---- */

vlhgc_intern_table *vlhgc_intern_table_new(vlhgc_heap *heap, vlhgc_equal_fn *equal) {
    vlhgc_intern_table *table = new_table(heap, sizeof *table);
    if (table)
        table->equal = equal;
    return table;
}

void vlhgc_intern_table_free(vlhgc_heap *heap, vlhgc_intern_table *table) {
    LOCKED_HEAP(held, heap);
    if (table)
        vlhgc_table_free(&heap->notes, &table->table);
}

void *vlhgc_intern_find(vlhgc_mutator *m, vlhgc_intern_table *table, uint64_t hash,
                        const void *wanted) {
    LOCKED_HEAP(held, heap_of(m));
    return vlhgc_record_find_interned(table, hash, wanted);
}

void *vlhgc_intern_add(vlhgc_mutator *m, vlhgc_intern_table *table, uint64_t hash,
                       const void *wanted, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *member = vlhgc_record_find_interned(table, hash, wanted),
         *address = object_in(heap, object);
    if (member)
        return member;
    return address && vlhgc_record_interned(&heap->notes, table, hash, address) ? address : NULL;
}

/* ---- Side tables ---- */

vlhgc_side_table *vlhgc_side_table_new(vlhgc_heap *heap, vlhgc_release_fn *release) {
    vlhgc_side_table *table = new_table(heap, sizeof *table);
    if (table)
        table->table.release = release;
    return table;
}

void vlhgc_side_table_free(vlhgc_heap *heap, vlhgc_side_table *table) {
    LOCKED_HEAP(held, heap);
    if (table)
        vlhgc_table_free(&heap->notes, &table->table);
}

bool vlhgc_side_table_set(vlhgc_mutator *m, vlhgc_side_table *table, void *object, void *data) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    return address ? vlhgc_record_side_data(&heap->notes, table, address, data) : !data;
}

void *vlhgc_side_table_get(vlhgc_mutator *m, vlhgc_side_table *table, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    const struct note *note =
        address ? vlhgc_note_find(&heap->notes, address, NOTE_SIDE, &table->table) : NULL;
    return note ? note->data : NULL;
}

/* ---- Tracked objects ---- */

bool vlhgc_track(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    return address && vlhgc_note_ensure(&heap->notes, address, NOTE_TRACKED, NULL);
}

void vlhgc_untrack(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    if (address)
        vlhgc_note_remove(&heap->notes, vlhgc_note_find(&heap->notes, address, NOTE_TRACKED, NULL));
}

void vlhgc_each_tracked(vlhgc_mutator *m, vlhgc_object_fn *visit, void *data) {
    NO_CANCELLATION();
    LOCKED_HEAP(heap, heap_of(m));
    vlhgc_record_each_tracked(&heap->notes, visit, data);
}
