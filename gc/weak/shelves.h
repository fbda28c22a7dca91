/* Shelves: where the notes on an object are found.
 *
 * The heap is cut into stretches of 512 bytes, and each has a shelf for the notes on the objects
 * that start in it. A shelf is a chain of chunks, of which all but the first are full:
 *
 *     heap    | a  b  c  d ...   |                  | e        f       |
 *     heads   |        o         |       empty      |        o         |
 *                      |                                     |
 *                      +-> [ d c ] -> [ c b b a ... ]        +-> [ f ]
 *
 * A note is a key and a word. The key tells the object's place in the stretch, the kind of note,
 * and the table that owns it. So a note takes 13 bytes, a search reads a cache line or two, and a
 * collection meets the notes in the order of their objects' addresses.
 *
 * A shelf's head is one word: the first chunk, a lock, and a filter, which has a bit set for each
 * object that has a note. A thread locks one shelf at a time, and only for a moment. So threads
 * meet only if they work on neighbouring objects. */
#ifndef VLHGC_WEAK_SHELVES_H
#define VLHGC_WEAK_SHELVES_H

#include "gc/region/region.h"
#include "gc/weak/kinds.h"
#include "gc/weak/store.h"

enum {
    SHELF_WORDS = 64, /* of the heap; so the filter has a bit for every two, the smallest object */
    SHELF_BYTES = SHELF_WORDS * WORD_BYTES
};

/* A key, from its low bits: the place, the kind, the owner. */
enum { KIND_SHIFT = 6, OWNER_SHIFT = 11, MAX_OWNERS = 1 << (32 - OWNER_SHIFT) };

/* A head, from its low bits: the lock, the first chunk, the filter. */
enum { SHELF_LOCKED = 1, FIRST_CHUNK_SHIFT = 1, FILTER_SHIFT = 32 };

/* A note, unpacked. */
struct note {
    word *object;
    enum note_kind kind;
    uint32_t owner; /* the number of a table, or 0 */
    uint64_t value;
};

/* What is on the shelves of one region. Several threads may change it at once. */
struct shelf_summary {
    uint64_t chunks;
    uint64_t kinds; /* each kind that is there, and perhaps some that are gone */
    bool touched;   /* its heads may have pages; only pauses use this */
};

struct shelves {
    const struct space *space;
    struct store *store;
    uint64_t *heads;
    struct shelf_summary *regions;
};

/* A shelf that this thread has locked. */
struct shelf {
    uint64_t *head;
    chunk_id first;
    uint32_t filter;
    word *stretch;
    struct shelf_summary *summary;
    struct store *store;
    struct supply *supply; /* NULL if nothing is to be added or removed */
};

/* A shelf that belongs to no stretch: a heap of notes, to be taken in any order. */
struct pile {
    uint64_t head;
    struct shelf_summary summary;
};

void vlhgc_shelves_lay_out(struct shelves *shelves, struct layout *layout,
                           const struct space *space, struct store *store);

/* ---- Finding a shelf. They are numbered from 0, in address order. ---- */

static inline size_t shelf_of(const struct shelves *shelves, const word *object) {
    return offset_of(&shelves->space->geometry, object) / SHELF_BYTES;
}

static inline size_t first_shelf_of(const struct shelves *shelves, region_id r) {
    return r * (shelves->space->region_bytes / SHELF_BYTES);
}

static inline region_id region_of_shelf(const struct shelves *shelves, size_t index) {
    return index * SHELF_BYTES >> shelves->space->geometry.region_shift;
}

static inline word *stretch_of(const struct shelves *shelves, size_t index) {
    return (word *)shelves->space->geometry.start + index * SHELF_WORDS;
}

static inline bool region_may_have(const struct shelves *shelves, region_id r, note_kinds kinds) {
    return load_word(&shelves->regions[r].kinds) & kinds;
}

static inline unsigned place_of(const word *object) {
    return (uintptr_t)object / WORD_BYTES % SHELF_WORDS;
}

static inline uint32_t filter_bit(unsigned place) {
    return (uint32_t)1 << place / 2;
}

/* False only if the object has no note, and no thread is giving it one. It needs no lock. */
static inline bool object_may_have_notes(const struct shelves *shelves, const word *object) {
    uint64_t head = load_word(&shelves->heads[shelf_of(shelves, object)]);
    return head & SHELF_LOCKED || head >> FILTER_SHIFT & filter_bit(place_of(object));
}

/* ---- Locking ---- */

/* Waits for the lock, and returns the head as it was. */
uint64_t vlhgc_shelf_wait(uint64_t *head);

ALWAYS_INLINE struct shelf shelf_lock(struct shelf shelf) {
    uint64_t seen = load_word(shelf.head) & ~(uint64_t)SHELF_LOCKED;
    if (UNLIKELY(compare_and_swap(shelf.head, seen, seen | SHELF_LOCKED) != seen))
        seen = vlhgc_shelf_wait(shelf.head);
    shelf.first = (uint32_t)seen >> FIRST_CHUNK_SHIFT;
    shelf.filter = (uint32_t)(seen >> FILTER_SHIFT);
    return shelf;
}

ALWAYS_INLINE struct shelf shelf_open_at(const struct shelves *shelves, size_t index,
                                         struct supply *supply) {
    return shelf_lock((struct shelf){.head = &shelves->heads[index],
                                     .stretch = stretch_of(shelves, index),
                                     .summary = &shelves->regions[region_of_shelf(shelves, index)],
                                     .store = shelves->store,
                                     .supply = supply});
}

ALWAYS_INLINE struct shelf shelf_open(const struct shelves *shelves, const word *object,
                                      struct supply *supply) {
    return shelf_open_at(shelves, shelf_of(shelves, object), supply);
}

/* The objects of a pile's notes mean nothing. */
ALWAYS_INLINE struct shelf pile_open(struct pile *pile, struct store *store,
                                     struct supply *supply) {
    return shelf_lock((struct shelf){
        .head = &pile->head, .summary = &pile->summary, .store = store, .supply = supply});
}

/* The release is for the swap in shelf_lock. */
ALWAYS_INLINE void shelf_close(const struct shelf *shelf) {
    uint64_t filter = shelf->first ? shelf->filter : 0;
    store_release(shelf->head, filter << FILTER_SHIFT | shelf->first << FIRST_CHUNK_SHIFT);
}

/* Declares a variable for the object's shelf, and holds its lock until the end of the block. */
#define OPEN_SHELF(name, shelves, object, supply) \
    __attribute__((cleanup(shelf_close))) struct shelf name = shelf_open(shelves, object, supply)

/* ---- Single notes. Each is known by the address of its value, until one is removed. ---- */

static inline uint32_t key_for(const word *object, enum note_kind kind, uint32_t owner) {
    return place_of(object) | (uint32_t)kind << KIND_SHIFT | owner << OWNER_SHIFT;
}

/* NULL if there is none. */
ALWAYS_INLINE uint64_t *shelf_find(const struct shelf *shelf, const word *object,
                                   enum note_kind kind, uint32_t owner) {
    uint32_t key = key_for(object, kind, owner);
    chunk_id id = shelf->filter & filter_bit(place_of(object)) ? shelf->first : NO_CHUNK;
    while (id) {
        struct chunk *chunk = chunk_at(shelf->store, id);
        for (size_t i = chunk->count; i-- > 0;)
            if (chunk->keys[i] == key)
                return &chunk->values[i];
        id = chunk->next;
    }
    return NULL;
}

/* The same for a note of any of these kinds, whoever owns it. */
uint64_t *vlhgc_shelf_find_any(const struct shelf *shelf, const word *object, note_kinds kinds);

static inline bool shelf_may_have(const struct shelf *shelf, const word *object) {
    return shelf->filter & filter_bit(place_of(object));
}

/* Whether there is a note that equals this one, in its value too. */
bool vlhgc_shelf_has(const struct shelf *shelf, struct note note);

/* Puts an empty chunk at the front. NULL without memory. */
struct chunk *vlhgc_shelf_extend(struct shelf *shelf);

/* Adds or takes away kinds in a summary. */
void vlhgc_summary_change(struct shelf_summary *summary, note_kinds added, note_kinds gone);

/* False without memory. */
ALWAYS_INLINE bool shelf_add(struct shelf *shelf, struct note note) {
    struct chunk *chunk = shelf->first ? chunk_at(shelf->store, shelf->first) : NULL;
    if ((!chunk || chunk->count == CHUNK_NOTES) && !(chunk = vlhgc_shelf_extend(shelf)))
        return false;
    chunk->keys[chunk->count] = key_for(note.object, note.kind, note.owner);
    chunk->values[chunk->count++] = note.value;
    shelf->filter |= filter_bit(place_of(note.object));
    shelf->supply->notes_added++;
    if (UNLIKELY(!(load_word(&shelf->summary->kinds) & KIND(note.kind))))
        vlhgc_summary_change(shelf->summary, KIND(note.kind), 0);
    return true;
}

/* Puts another note on the same object in the place of one. */
void vlhgc_shelf_replace(struct shelf *shelf, uint64_t *value, struct note note);

/* `value` may be NULL. */
void vlhgc_shelf_remove(struct shelf *shelf, uint64_t *value);

/* Removes any one note of these kinds, and gives a copy. False if there is none. */
bool vlhgc_shelf_take(struct shelf *shelf, note_kinds kinds, struct note *note);

/* ---- Many notes ---- */

/* Tells whether a note is to stay. It may change the note, but for its object. It may add notes to
 * shelves that are not being sifted. */
typedef bool note_judge(struct note *note, void *data);

/* Which notes to ask about, and whom. */
struct sieve {
    note_kinds kinds;
    note_judge *judge;
    void *data;
    struct supply *supply;
    bool reads_objects;  /* so they are worth fetching ahead */
    bool beside_program; /* so no chunk may be read without its shelf's lock */
};

/* Each returns the number of notes that it has passed, of any kind. A range lies in one region. */
size_t vlhgc_shelf_sift(struct shelf *shelf, const struct sieve *sieve);
size_t vlhgc_shelves_sift(const struct shelves *shelves, size_t first, size_t end,
                          const struct sieve *sieve);
size_t vlhgc_shelves_sift_region(const struct shelves *shelves, region_id r,
                                 const struct sieve *sieve);

/* Starts to fetch the notes of a shelf, and perhaps its objects. It needs no lock. */
void vlhgc_shelves_prefetch(const struct shelves *shelves, size_t index, bool with_objects);

/* In a pause: brings the summary of a region up to date, if no note is left there. */
void vlhgc_shelves_tidy(const struct shelves *shelves, region_id r);

/* In a pause: gives back the pages of the heads of the regions that no longer have notes, for at
 * most so many of them. */
void vlhgc_shelves_trim(const struct shelves *shelves, size_t most_regions);

#endif
