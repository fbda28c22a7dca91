/* Weak maps: hash tables of ephemerons, made of ordinary objects.
 *
 * The ephemerons lie in segments, which are small open-addressed arrays. One whose key has died or
 * was removed stays as a tombstone, until its segment is crowded and is rebuilt. A segment with
 * many entries is then split in two by the next bit of their hashes, and a directory leads from the
 * top bits of a hash to its segment. This is called extendible hashing:
 *
 *     map ---> | 00 | 01 | 10 | 11 |     the directory
 *                 \   /     |    |
 *                [ 0.. ] [ 10 ] [ 11 ]   segments, of depths 1, 2 and 2
 *
 * So one call rebuilds one segment at most, however large the map is. A small map has a single
 * segment in place of a directory. The invariant: a segment has an empty slot, which ends a search.
 */
#include "gc/api/api.h"
#include "gc/weak/verdict.h"

enum {
    LEAST_SEGMENT_WORDS = 8,
    USUAL_SEGMENT_WORDS = 128, /* rebuilding one takes a few microseconds */
    RUN_KEYS = 32,
    /* Hashes that share many top bits would double the directory again and again. Beyond so many
     * of its slots for each segment, their segment grows instead. */
    MOST_SLOTS_PER_SEGMENT = 16
};

static size_t words_in(const word *array) {
    return object_bytes(array) / WORD_BYTES - 1;
}

static word *array_in(word slot) {
    return plain_address((void *)slot);
}

static word reference_to(const vlhgc_mutator *m, const word *object) {
    return encoded(&heap_of(m)->space.geometry, object);
}

/* ---- Segments: some slots, and then a word for this ---- */

struct segment_tail {
    uint32_t filled; /* slots, tombstones included */
    uint32_t depth;  /* the top bits that its hashes share */
} __attribute__((may_alias));

static size_t slots_in(const word *segment) {
    return words_in(segment) - 1;
}

static struct segment_tail *tail_of(word *segment) {
    return (struct segment_tail *)&segment[slots_in(segment)];
}

/* The directory goes by the top of a hash, so this goes by the bottom. */
static size_t home_in(const word *segment, uint64_t hash) {
    return (uint64_t)(uint32_t)hash * slots_in(segment) >> 32;
}

static size_t slot_after(const word *segment, size_t index) {
    return index + 1 < slots_in(segment) ? index + 1 : 0;
}

static bool is_crowded(word *segment) {
    return 4 * ((size_t)tail_of(segment)->filled + 1) > 3 * words_in(segment);
}

static bool is_entry(const vlhgc_mutator *m, word slot) {
    return slot && living_key(notes_of(m), array_in(slot));
}

static size_t count_entries(const vlhgc_mutator *m, const word *segment) {
    size_t count = 0;
    for (size_t i = 0; i < slots_in(segment); i++)
        count += is_entry(m, segment[i]);
    return count;
}

static void insert(vlhgc_mutator *m, word *segment, word ephemeron) {
    size_t index = home_in(segment, array_in(ephemeron)[KEY_HASH]);
    while (segment[index])
        index = slot_after(segment, index);
    tail_of(segment)->filled++;
    vlhgc_store_(m, &segment[index], ephemeron);
}

/* A reference to a new segment; 0 without memory. Moves. */
static word new_segment(vlhgc_mutator *m, size_t words, unsigned depth) {
    word *segment = vlhgc_new_slots(m, words - 1, 1);
    if (!segment)
        return 0;
    tail_of(segment)->depth = depth;
    return reference_to(m, segment);
}

/* ---- The directory ---- */

/* The slots that lead to a map's segments. Without a directory, it has one of its own. */
struct directory {
    word *slots;
    unsigned depth; /* it has 2 to this power */
};

static struct directory directory_of(word *map) {
    if (!map[MAP_SPLITS])
        return (struct directory){&map[MAP_TABLE], 0};
    word *slots = array_in(map[MAP_TABLE]);
    return (struct directory){slots, highest_bit(words_in(slots))};
}

static size_t top_bits(uint64_t hash, unsigned count) {
    return count ? hash >> (64 - count) : 0;
}

/* NULL in a map that has never had an entry. */
static word *segment_for(word *map, uint64_t hash) {
    struct directory directory = directory_of(map);
    return array_in(directory.slots[top_bits(hash, directory.depth)]);
}

/* Makes a segment the one for all the hashes that share its top bits with `hash`. */
static void install(vlhgc_mutator *m, word *map, uint64_t hash, word segment) {
    struct directory directory = directory_of(map);
    unsigned depth = tail_of(array_in(segment))->depth;
    size_t count = (size_t)1 << (directory.depth - depth);
    for (size_t i = 0; i < count; i++)
        vlhgc_store_(m, &directory.slots[top_bits(hash, depth) * count + i], segment);
}

/* ---- Growing. Each Moves, and without memory is false and leaves the entries as they were. ----
 */

/* A reference to a directory of twice the size, with the same segments; or 0. */
static word doubled_directory(vlhgc_mutator *m, word map) {
    VLHGC_ROOTS(m, &map);
    size_t count = (size_t)2 << directory_of(array_in(map)).depth;
    word *slots = vlhgc_new_slots(m, count, 0);
    if (!slots)
        return 0;
    const word *former = directory_of(array_in(map)).slots;
    for (size_t i = 0; i < count; i++)
        slots[i] = former[i / 2];
    return reference_to(m, slots);
}

static bool split(vlhgc_mutator *m, word map, uint64_t hash, unsigned depth) {
    word halves[2] = {0}, directory = 0;
    VLHGC_ROOTS(m, &map, &halves[0], &halves[1], &directory);
    if (!(halves[0] = new_segment(m, USUAL_SEGMENT_WORDS, depth + 1)) ||
        !(halves[1] = new_segment(m, USUAL_SEGMENT_WORDS, depth + 1)) ||
        (depth == directory_of(array_in(map)).depth && !(directory = doubled_directory(m, map))))
        return false;
    const word *whole = segment_for(array_in(map), hash);
    uint64_t next_bit = (uint64_t)1 << (63 - depth);
    for (size_t i = 0; i < slots_in(whole); i++)
        if (is_entry(m, whole[i]))
            insert(m, array_in(halves[(array_in(whole[i])[KEY_HASH] & next_bit) != 0]), whole[i]);
    if (directory)
        vlhgc_store_(m, &array_in(map)[MAP_TABLE], directory);
    array_in(map)[MAP_SPLITS]++;
    install(m, array_in(map), hash & ~next_bit, halves[0]);
    install(m, array_in(map), hash | next_bit, halves[1]);
    return true;
}

static bool rebuild(vlhgc_mutator *m, word map, uint64_t hash, unsigned depth, size_t words) {
    VLHGC_ROOTS(m, &map);
    word segment = new_segment(m, words, depth);
    if (!segment)
        return false;
    const word *former = segment_for(array_in(map), hash);
    for (size_t i = 0; former && i < slots_in(former); i++)
        if (is_entry(m, former[i]))
            insert(m, array_in(segment), former[i]);
    install(m, array_in(map), hash, segment);
    return true;
}

static bool may_split(word *map, const word *segment, unsigned depth) {
    unsigned directory_depth = directory_of(map).depth;
    return words_in(segment) == USUAL_SEGMENT_WORDS &&
           (depth < directory_depth ||
            (size_t)2 << directory_depth <= MOST_SLOTS_PER_SEGMENT * (map[MAP_SPLITS] + 1));
}

/* A rebuilt segment is at most half full. */
static bool relieve(vlhgc_mutator *m, word map, uint64_t hash) {
    word *segment = segment_for(array_in(map), hash);
    if (!segment)
        return rebuild(m, map, hash, 0, LEAST_SEGMENT_WORDS);
    unsigned depth = tail_of(segment)->depth;
    size_t words =
        max_of((size_t)4 << highest_bit(count_entries(m, segment) + 1), LEAST_SEGMENT_WORDS);
    if (words > USUAL_SEGMENT_WORDS && may_split(array_in(map), segment, depth))
        return split(m, map, hash, depth);
    return rebuild(m, map, hash, depth, words);
}

/* ---- Searching ---- */

/* Keys mostly get their serial numbers here, one after the other. A run of them shares the top of a
 * hash, and so a segment, which is then in the cache and on dirty cards already. */
static uint64_t hash_of_serial(uint64_t serial) {
    const uint64_t bottom = UINT32_MAX;
    return (mix_bits(serial / RUN_KEYS) & ~bottom) | (mix_bits(serial) & bottom);
}

static uint64_t hash_of(vlhgc_mutator *m, void *key) {
    word *object = referent(&heap_of(m)->space.geometry, (word)key);
    return object ? hash_of_serial(vlhgc_record_serial(notes_of(m), taker_of(m), object))
                  : mix_bits((word)key);
}

/* 0 for an object that has no serial number yet, and so is in no map. */
static uint64_t known_hash_of(vlhgc_mutator *m, void *key) {
    word *object = referent(&heap_of(m)->space.geometry, (word)key);
    return object ? hash_of_serial(vlhgc_record_read(notes_of(m), object, NOTE_SERIAL, 0))
                  : mix_bits((word)key);
}

/* The caller has the key, so that is not dead. */
static word *find_entry(vlhgc_mutator *m, void *map, void *key) {
    uint64_t hash = known_hash_of(m, key);
    const word *segment = hash ? segment_for(plain_address(map), hash) : NULL;
    if (!segment)
        return NULL;
    for (size_t i = home_in(segment, hash); segment[i]; i = slot_after(segment, i))
        if (array_in(segment[i])[KEY] == (word)key)
            return array_in(segment[i]);
    return NULL;
}

/* ---- The public functions ---- */

void *vlhgc_weak_map_new(vlhgc_mutator *m) {
    return vlhgc_allocate_(m, vlhgc_typed_header_(VLHGC_WEAK_MAP_TYPE_ID, MAP_WORDS * WORD_BYTES));
}

bool vlhgc_weak_map_put(vlhgc_mutator *m, void *object, void *key, void *value) {
    word *entry = find_entry(m, object, key);
    if (entry) {
        vlhgc_ephemeron_set(m, entry, value);
        return true;
    }
    uint64_t hash = hash_of(m, key);
    if (!hash)
        return false;
    word map = reference_to(m, plain_address(object));
    VLHGC_ROOTS(m, &map, &key, &value);
    for (word *segment; !(segment = segment_for(array_in(map), hash)) || is_crowded(segment);)
        if (!relieve(m, map, hash))
            return false;
    entry = vlhgc_ephemeron_new(m, key, value);
    if (!entry)
        return false;
    entry[KEY_HASH] = hash;
    insert(m, segment_for(array_in(map), hash), reference_to(m, entry));
    return true;
}

bool vlhgc_weak_map_get(vlhgc_mutator *m, void *object, void *key, void **value) {
    word *entry = find_entry(m, object, key);
    if (entry && value)
        *value = vlhgc_ephemeron_value(m, entry);
    return entry != NULL;
}

bool vlhgc_weak_map_remove(vlhgc_mutator *m, void *object, void *key) {
    word *entry = find_entry(m, object, key);
    if (!entry)
        return false;
    store_word(&entry[KEY], 0);
    store_word(&entry[VALUE], 0);
    return vlhgc_record_write(notes_of(m), taker_of(m), (struct note){entry, NOTE_EPHEMERON, 0, 0});
}

size_t vlhgc_weak_map_count(vlhgc_mutator *m, void *object) {
    struct directory directory = directory_of(plain_address(object));
    size_t count = 0;
    for (size_t i = 0; i < (size_t)1 << directory.depth && directory.slots[i];) {
        word *segment = array_in(directory.slots[i]);
        count += count_entries(m, segment);
        i += (size_t)1 << (directory.depth - tail_of(segment)->depth);
    }
    return count;
}
