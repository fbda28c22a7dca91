/* Weak maps: open-addressed arrays of ephemerons. One whose key has died or was removed stays as a
 * tombstone until the array is next rebuilt. Each carries its key's hash for that. */
#include "gc/api/api.h"

enum { LEAST_CAPACITY = 8 };

static word *table_of(const vlhgc_heap *heap, const word *map) {
    return referent(&heap->space.geometry, map[MAP_TABLE]);
}

static size_t capacity_of(const word *table) {
    return table ? object_bytes(table) / WORD_BYTES - 1 : 0;
}

static bool is_entry(word place) {
    return place && plain_address((void *)place)[KEY];
}

/* 0 for an object that has no hash yet, and so is in no map. */
static uint64_t known_hash(vlhgc_heap *heap, void *key) {
    word *object = referent(&heap->space.geometry, (word)key);
    if (!object)
        return mix_bits((word)key);
    LOCKED_HEAP(held, heap);
    const struct note *note = vlhgc_note_find(&heap->notes, object, NOTE_HASH, NULL);
    return note ? note->number : 0;
}

static word *find_entry(vlhgc_heap *heap, void *map, void *key) {
    const word *table = table_of(heap, plain_address(map));
    uint64_t hash = table ? known_hash(heap, key) : 0;
    size_t mask = capacity_of(table) - 1;
    for (size_t i = hash & mask; hash && table[i]; i = (i + 1) & mask)
        if (plain_address((void *)table[i])[KEY] == (word)key)
            return plain_address((void *)table[i]);
    return NULL;
}

static void insert(vlhgc_mutator *m, word *map, word ephemeron) {
    word *table = table_of(heap_of(m), map);
    size_t mask = capacity_of(table) - 1, i = plain_address((void *)ephemeron)[KEY_HASH] & mask;
    while (is_entry(table[i]))
        i = (i + 1) & mask;
    map[MAP_FILLED] += !table[i];
    vlhgc_store_(m, &table[i], ephemeron);
}

/* `*root` holds the map. */
static bool rebuild(vlhgc_mutator *m, const word *root) {
    const vlhgc_heap *heap = heap_of(m);
    size_t count = vlhgc_weak_map_count(m, (void *)*root);
    word *table =
        vlhgc_new_slots(m, max_of((size_t)4 << highest_bit(count + 1), LEAST_CAPACITY), 0);
    if (!table)
        return false;
    word *map = plain_address((void *)*root), *old = table_of(heap, map);
    vlhgc_store_(m, &map[MAP_TABLE], encoded(&heap->space.geometry, table));
    map[MAP_FILLED] = 0;
    for (size_t i = 0; i < capacity_of(old); i++)
        if (is_entry(old[i]))
            insert(m, map, old[i]);
    return true;
}

void *vlhgc_weak_map_new(vlhgc_mutator *m) {
    return vlhgc_allocate_(m, vlhgc_typed_header_(VLHGC_WEAK_MAP_TYPE_ID, MAP_WORDS * WORD_BYTES));
}

bool vlhgc_weak_map_put(vlhgc_mutator *m, void *object, void *key, void *value) {
    vlhgc_heap *heap = heap_of(m);
    word *entry = find_entry(heap, object, key), *map = plain_address(object);
    if (entry) {
        vlhgc_ephemeron_set(m, entry, value);
        return true;
    }
    uint64_t hash = referent(&heap->space.geometry, (word)key) ? vlhgc_identity_hash(m, key)
                                                               : mix_bits((word)key);
    word root = encoded(&heap->space.geometry, map);
    VLHGC_ROOTS(m, &root, &key, &value);
    bool crowded = 4 * (map[MAP_FILLED] + 1) > 3 * capacity_of(table_of(heap, map));
    if (!hash || (crowded && !rebuild(m, &root)) || !(entry = vlhgc_ephemeron_new(m, key, value)))
        return false;
    entry[KEY_HASH] = hash;
    insert(m, plain_address((void *)root), encoded(&heap->space.geometry, entry));
    return true;
}

bool vlhgc_weak_map_get(vlhgc_mutator *m, void *object, void *key, void **value) {
    word *entry = find_entry(heap_of(m), object, key);
    if (entry && value)
        *value = vlhgc_ephemeron_value(m, entry);
    return entry != NULL;
}

bool vlhgc_weak_map_remove(vlhgc_mutator *m, void *object, void *key) {
    LOCKED_HEAP(heap, heap_of(m));
    word *entry = find_entry(heap, object, key);
    if (!entry)
        return false;
    store_word(&entry[KEY], 0);
    store_word(&entry[VALUE], 0);
    vlhgc_note_remove(&heap->notes, vlhgc_note_find(&heap->notes, entry, NOTE_EPHEMERON, NULL));
    return true;
}

size_t vlhgc_weak_map_count(vlhgc_mutator *m, void *object) {
    const word *table = table_of(heap_of(m), plain_address(object));
    size_t count = 0;
    for (size_t i = 0; i < capacity_of(table); i++)
        count += is_entry(table[i]);
    return count;
}
