/* Weak maps: hash tables of ephemerons, made of ordinary objects.
 *
 * Keys mostly get their serial numbers here, one after the other. A run of such keys has the same
 * hash, and shares one ephemeron with a pair for each. So the table has fewer slots than keys, and
 * the collector has fewer objects to go through. A key that is alone in its run has one pair.
 *
 * The ephemerons lie in segments, which are small open-addressed arrays. One whose keys have died
 * or were removed stays as a tombstone, until its segment is crowded and is rebuilt. A segment with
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
    RUN_KEYS = 8, /* their pairs take two cache lines, which one key may be left to keep alive */
    LEAST_SEGMENT_WORDS = 8,
    USUAL_SEGMENT_WORDS = 128, /* rebuilding one takes a few microseconds */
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
    if (slot) {
        EACH_PAIR (array_in(slot), pair)
            if (living_key(notes_of(m), pair))
                return true;
    }
    return false;
}

static size_t count_entries(const vlhgc_mutator *m, const word *segment) {
    size_t count = 0;
    for (size_t i = 0; i < slots_in(segment); i++)
        count += is_entry(m, segment[i]);
    return count;
}

static void insert(vlhgc_mutator *m, word *segment, word ephemeron) {
    size_t index = home_in(segment, array_in(ephemeron)[MAP_HASH]);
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
            insert(m, array_in(halves[(array_in(whole[i])[MAP_HASH] & next_bit) != 0]), whole[i]);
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

/* The same object with another tag is another key. No hash is 0. */
static uint64_t hash_of_object(const vlhgc_mutator *m, word key, word *object, uint64_t serial) {
    return serial ? mix_bits(serial / RUN_KEYS + mix_bits(key ^ reference_to(m, object))) | 1 : 0;
}

/* 0 for NULL, and without memory. */
static uint64_t hash_of(vlhgc_mutator *m, word key) {
    word *object = referent(&heap_of(m)->space.geometry, key);
    if (!object)
        return mix_bits(key);
    return hash_of_object(m, key, object, vlhgc_record_serial(notes_of(m), taker_of(m), object));
}

/* 0 for an object that has no serial number yet, and so is in no map. */
static uint64_t known_hash_of(vlhgc_mutator *m, word key) {
    word *object = referent(&heap_of(m)->space.geometry, key);
    if (!object)
        return mix_bits(key);
    return hash_of_object(m, key, object, vlhgc_record_read(notes_of(m), object, NOTE_SERIAL, 0));
}

/* The slot of the one ephemeron that has this hash; or NULL. */
static word *slot_for(word *map, uint64_t hash) {
    word *segment = segment_for(map, hash);
    if (!segment)
        return NULL;
    for (size_t i = home_in(segment, hash); segment[i]; i = slot_after(segment, i))
        if (array_in(segment[i])[MAP_HASH] == hash)
            return &segment[i];
    return NULL;
}

/* With a key of 0, an empty pair. NULL if there is none. */
static word *pair_with(word *ephemeron, word key) {
    EACH_PAIR (ephemeron, pair)
        if (pair[KEY] == key)
            return pair;
    return NULL;
}

/* The caller has the key, so that is not dead. */
static word *find_pair(vlhgc_mutator *m, void *map, void *key) {
    uint64_t hash = known_hash_of(m, (word)key);
    const word *slot = hash ? slot_for(plain_address(map), hash) : NULL;
    return slot ? pair_with(array_in(*slot), (word)key) : NULL;
}

/* ---- Adding and removing. Without memory, the entries stay as they were. ---- */

/* The helper of the mark may be reading the pair. */
static void empty(word *pair) {
    store_word(&pair[KEY], 0);
    store_word(&pair[VALUE], 0);
}

/* It is empty. NULL without memory. Moves. */
static word *new_ephemeron(vlhgc_mutator *m, uint64_t hash, size_t pairs) {
    word *ephemeron = new_built_in(m, VLHGC_EPHEMERON_TYPE_ID, FIRST_PAIR + pairs * PAIR_WORDS);
    if (ephemeron)
        ephemeron[MAP_HASH] = hash;
    return ephemeron;
}

/* Each of the next two Moves, and returns an ephemeron of the map with an empty pair; or NULL. */
static word *add_ephemeron(vlhgc_mutator *m, word map, uint64_t hash) {
    VLHGC_ROOTS(m, &map);
    for (word *segment; !(segment = segment_for(array_in(map), hash)) || is_crowded(segment);)
        if (!relieve(m, map, hash))
            return NULL;
    word *ephemeron = new_ephemeron(m, hash, 1);
    if (ephemeron)
        insert(m, segment_for(array_in(map), hash), reference_to(m, ephemeron));
    return ephemeron;
}

static word *replace_ephemeron(vlhgc_mutator *m, word map, uint64_t hash, size_t pairs) {
    VLHGC_ROOTS(m, &map);
    word *fresh = new_ephemeron(m, hash, pairs);
    if (!fresh || !record_ephemeron(notes_of(m), taker_of(m), fresh))
        return NULL;
    word *slot = slot_for(array_in(map), hash), *to = pair_at(fresh, 0);
    EACH_PAIR (array_in(*slot), from) {
        if (living_key(notes_of(m), from)) {
            to[KEY] = from[KEY];
            to[VALUE] = from[VALUE];
            to += PAIR_WORDS;
        }
        empty(from);
    }
    vlhgc_store_(m, slot, reference_to(m, fresh));
    return fresh;
}

/* A partial collection would keep a young key for the sake of an old ephemeron. */
static bool is_older_than(const vlhgc_mutator *m, const word *ephemeron, word key) {
    const struct geometry *g = &heap_of(m)->space.geometry;
    const word *object = referent(g, key);
    return flags_at(g, ephemeron) & OLD && object && !(flags_at(g, object) & OLD);
}

/* More keys than a run's come together only if the hashes of two runs collide. */
static word *ephemeron_with_room(vlhgc_mutator *m, word map, uint64_t hash, word key) {
    const word *slot = slot_for(array_in(map), hash);
    if (!slot)
        return add_ephemeron(m, map, hash);
    word *ephemeron = array_in(*slot);
    size_t pairs = pairs_in(ephemeron);
    if (!pair_with(ephemeron, 0))
        return replace_ephemeron(m, map, hash, max_of(2 * pairs, RUN_KEYS));
    return is_older_than(m, ephemeron, key) ? replace_ephemeron(m, map, hash, pairs) : ephemeron;
}

/* ---- The public functions ---- */

void *vlhgc_weak_map_new(vlhgc_mutator *m) {
    return new_built_in(m, VLHGC_WEAK_MAP_TYPE_ID, MAP_WORDS);
}

/* An ephemeron that has no entry may have lost its note. */
bool vlhgc_weak_map_put(vlhgc_mutator *m, void *object, void *key, void *value) {
    VLHGC_ROOTS(m, &key, &value);
    word *pair = find_pair(m, object, key);
    if (!pair) {
        uint64_t hash = hash_of(m, (word)key);
        word map = reference_to(m, plain_address(object));
        word *ephemeron = hash ? ephemeron_with_room(m, map, hash, (word)key) : NULL;
        if (!ephemeron || (!is_entry(m, reference_to(m, ephemeron)) &&
                           !record_ephemeron(notes_of(m), taker_of(m), ephemeron)))
            return false;
        pair = pair_with(ephemeron, 0);
        vlhgc_store_(m, &pair[KEY], (word)key);
    }
    vlhgc_store_(m, &pair[VALUE], (word)value);
    return true;
}

bool vlhgc_weak_map_get(vlhgc_mutator *m, void *object, void *key, void **value) {
    const word *pair = find_pair(m, object, key);
    if (pair && value)
        *value = (void *)pair[VALUE];
    return pair != NULL;
}

bool vlhgc_weak_map_remove(vlhgc_mutator *m, void *object, void *key) {
    word *pair = find_pair(m, object, key);
    if (pair)
        empty(pair);
    return pair != NULL;
}

static size_t count_keys(const vlhgc_mutator *m, const word *segment) {
    size_t count = 0;
    for (size_t i = 0; i < slots_in(segment); i++) {
        if (!segment[i])
            continue;
        EACH_PAIR (array_in(segment[i]), pair)
            count += living_key(notes_of(m), pair) != 0;
    }
    return count;
}

size_t vlhgc_weak_map_count(vlhgc_mutator *m, void *object) {
    struct directory directory = directory_of(plain_address(object));
    size_t count = 0;
    for (size_t i = 0; i < (size_t)1 << directory.depth && directory.slots[i];) {
        word *segment = array_in(directory.slots[i]);
        count += count_keys(m, segment);
        i += (size_t)1 << (directory.depth - tail_of(segment)->depth);
    }
    return count;
}
