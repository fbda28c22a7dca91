/* What is kept beside objects: hashes, intern tables, side tables and the tracked list. Only making
 * and freeing a table, and going through the list, take the heap's lock. */
#include "gc/api/api.h"
#include "gc/weak/interned.h"

/* The mixing is a bijection, which leaves 0 as it is. Serial numbers stay far below the top bit,
 * which sets the addresses of outside objects apart. */
uint64_t vlhgc_identity_hash(vlhgc_mutator *m, void *object) {
    word *address = object_in(heap_of(m), object);
    if (!address)
        return mix_bits((uintptr_t)plain_address(object) | (uint64_t)1 << 63);
    return mix_bits(vlhgc_record_serial(notes_of(m), taker_of(m), address));
}

/* ---- Intern tables ---- */

vlhgc_intern_table *vlhgc_intern_table_new(vlhgc_heap *heap, vlhgc_equal_fn *equal) {
    LOCKED_HEAP(held, heap);
    vlhgc_intern_table *table = vlhgc_table_new(&heap->notes, NOTE_INTERNED, sizeof *table);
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
    return vlhgc_intern_search(notes_of(m), table, hash, wanted);
}

void *vlhgc_intern_add(vlhgc_mutator *m, vlhgc_intern_table *table, uint64_t hash,
                       const void *wanted, void *object) {
    word *address = object_in(heap_of(m), object);
    return address ? vlhgc_intern_ensure(notes_of(m), taker_of(m), table, hash, wanted, address)
                   : vlhgc_intern_search(notes_of(m), table, hash, wanted);
}

/* ---- Side tables ---- */

vlhgc_side_table *vlhgc_side_table_new(vlhgc_heap *heap, vlhgc_release_fn *release) {
    LOCKED_HEAP(held, heap);
    vlhgc_side_table *table = vlhgc_table_new(&heap->notes, NOTE_SIDE, sizeof *table);
    if (table)
        table->release = release;
    return table;
}

void vlhgc_side_table_free(vlhgc_heap *heap, vlhgc_side_table *table) {
    LOCKED_HEAP(held, heap);
    if (table)
        vlhgc_table_free(&heap->notes, &table->table);
}

bool vlhgc_side_table_set(vlhgc_mutator *m, vlhgc_side_table *table, void *object, void *data) {
    word *address = object_in(heap_of(m), object);
    struct note note = {address, NOTE_SIDE, table->table.number, (uintptr_t)data};
    return address ? vlhgc_record_write(notes_of(m), taker_of(m), note) : !data;
}

void *vlhgc_side_table_get(vlhgc_mutator *m, vlhgc_side_table *table, void *object) {
    word *address = object_in(heap_of(m), object);
    return address ? (void *)vlhgc_record_read(notes_of(m), address, NOTE_SIDE, table->table.number)
                   : NULL;
}

/* ---- Tracked objects ---- */

static bool set_tracked(vlhgc_mutator *m, void *object, bool tracked) {
    word *address = object_in(heap_of(m), object);
    return address && vlhgc_record_write(notes_of(m), taker_of(m),
                                         (struct note){address, NOTE_TRACKED, 0, tracked});
}

bool vlhgc_track(vlhgc_mutator *m, void *object) {
    return set_tracked(m, object, true);
}

void vlhgc_untrack(vlhgc_mutator *m, void *object) {
    set_tracked(m, object, false);
}

void vlhgc_each_tracked(vlhgc_mutator *m, vlhgc_object_fn *visit, void *data) {
    NO_CANCELLATION();
    LOCKED_HEAP(heap, heap_of(m));
    vlhgc_record_each_tracked(&heap->notes, visit, data);
}
