#include "gc/weak/tables.h"

#include <stdlib.h>
#include <string.h>

#include "gc/weak/interned.h"
#include "gc/weak/queue.h"

/* ---- Numbers ---- */

static bool make_more_numbers(struct notes *notes) {
    enum { FIRST_NUMBERS = 8 };
    size_t end = max_of(2 * notes->table_end, FIRST_NUMBERS);
    struct table **tables = end <= MAX_OWNERS ? realloc(notes->tables, end * sizeof *tables) : NULL;
    if (!tables)
        return false;
    memset(tables + notes->table_end, 0, (end - notes->table_end) * sizeof *tables);
    notes->tables = tables;
    notes->table_end = end;
    return true;
}

/* The number 0 is for notes without an owner. */
static bool give_number(struct notes *notes, struct table *table) {
    size_t number = max_of(notes->first_free_table, 1);
    while (number < notes->table_end && notes->tables[number])
        number++;
    if (number >= notes->table_end && !make_more_numbers(notes))
        return false;
    notes->tables[number] = table;
    notes->first_free_table = number + 1;
    table->number = (uint32_t)number;
    return true;
}

void *vlhgc_table_new(struct notes *notes, enum note_kind kind, size_t bytes) {
    struct table *table = calloc(1, bytes);
    if (!table)
        return NULL;
    table->kind = kind;
    pthread_mutex_init(&table->lock, NULL);
    pthread_mutex_lock(&notes->lock);
    bool numbered = give_number(notes, table);
    pthread_mutex_unlock(&notes->lock);
    if (numbered)
        return table;
    free(table);
    return NULL;
}

/* ---- Freeing ---- */

struct disowning {
    struct notes *notes;
    const struct table *table; /* NULL for every table */
};

static bool keep_unless_owned(struct note *note, void *data) {
    const struct disowning *disowning = data;
    const struct table *table = disowning->table;
    if (note->kind == NOTE_REFERENCE && note->value == (uintptr_t)table)
        note->value = 0;
    if (table && note->owner != table->number)
        return true;
    bool has_data = note->kind == NOTE_SIDE || note->kind == NOTE_RELEASE;
    if (has_data && release_function_of(disowning->notes, note))
        release_function_of(disowning->notes, note)((void *)note->value);
    return false;
}

/* Other threads may be taking notes meanwhile, though not for this table. */
static void drop_notes(struct notes *notes, const struct table *table, note_kinds kinds) {
    struct supply supply = {0};
    struct disowning disowning = {notes, table};
    struct sieve sieve = {.kinds = kinds,
                          .judge = keep_unless_owned,
                          .data = &disowning,
                          .supply = &supply,
                          .beside_program = true};
    for (region_id r = 0; r < notes->space->region_count; r++)
        vlhgc_shelves_sift_region(&notes->shelves, r, &sieve);
    for (size_t i = 0; i < RELEASE_PILES && kinds & KIND(NOTE_RELEASE); i++) {
        struct shelf pile = pile_open(&notes->releases[i], &notes->store, &supply);
        vlhgc_shelf_sift(&pile, &sieve);
        shelf_close(&pile);
    }
    vlhgc_supply_close(&notes->store, &supply);
}

static void discard(struct notes *notes, struct table *table) {
    if (table->kind == NOTE_QUEUED)
        vlhgc_queue_destroy(notes, (vlhgc_queue *)table);
    if (table->kind == NOTE_INTERNED)
        vlhgc_intern_destroy(notes, (vlhgc_intern_table *)table);
    notes->tables[table->number] = NULL;
    notes->first_free_table = min_of(notes->first_free_table, table->number);
    pthread_mutex_destroy(&table->lock);
    free(table);
}

void vlhgc_table_free(struct notes *notes, struct table *table) {
    note_kinds also = table->kind == NOTE_QUEUED ? KIND(NOTE_REFERENCE)
                      : table->kind == NOTE_SIDE ? KIND(NOTE_RELEASE)
                                                 : 0;
    pthread_mutex_lock(&notes->lock);
    drop_notes(notes, table, KIND(table->kind) | also);
    discard(notes, table);
    pthread_mutex_unlock(&notes->lock);
}

void vlhgc_tables_destroy(struct notes *notes) {
    if (!notes->tables)
        return;
    drop_notes(notes, NULL, KIND(NOTE_SIDE) | KIND(NOTE_RELEASE));
    for (size_t number = 0; number < notes->table_end; number++)
        if (notes->tables[number])
            discard(notes, notes->tables[number]);
    free(notes->tables);
}
