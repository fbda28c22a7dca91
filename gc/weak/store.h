/* The store: the memory that notes are kept in.
 *
 * It hands out chunks, each a small array of notes. They are cut from a few arenas, each twice the
 * size of the one before, so a heap with few notes asks malloc for one small block:
 *
 *     chunk   64 ... 127 | 128 ....... 255 | 256 ................ 511 | ...
 *
 * The free chunk with the lowest number is taken first. So the chunks in use stay together, and the
 * pages of the others can go back to the system.
 *
 * A thread takes chunks, and gives them back, a batch at a time, so it rarely needs the store's
 * lock. The invariant: at least `reserved` chunks are free. They are for the notes of objects that
 * a collection has moved, which must not fail to find room. */
#ifndef VLHGC_WEAK_STORE_H
#define VLHGC_WEAK_STORE_H

#include <pthread.h>

#include "lib/basics.h"
#include "lib/bits.h"

typedef uint32_t chunk_id;

enum {
    NO_CHUNK = 0,
    CHUNK_NOTES = 10, /* which makes two cache lines, with all the keys in the first */
    CHUNK_ID_BITS = 31,
    SUPPLY_CHUNKS = 16 /* so the store's lock is taken once for some hundred notes */
};

struct chunk {
    chunk_id next;
    uint32_t count;
    uint32_t keys[CHUNK_NOTES];
    uint64_t values[CHUNK_NOTES];
};

/* Whom a supply serves. The collector may pass the ceiling, and only its moves use the reserve. */
enum supply_use { FOR_COLLECTOR, FOR_MOVES, FOR_PROGRAM };

/* One thread's chunks. The collector's start as all zero. */
struct supply {
    chunk_id fresh[SUPPLY_CHUNKS], freed[SUPPLY_CHUNKS];
    unsigned fresh_count, freed_count;
    enum supply_use use;
    uint64_t notes_added; /* since the last refill */
};

struct store {
    /* By the highest bit of a chunk's number. An arena never moves, so it is read without a lock.
     */
    struct arena {
        struct chunk *chunks;
        void *memory; /* as malloc gave it */
    } arenas[CHUNK_ID_BITS];

    pthread_mutex_t lock;
    size_t end;             /* every chunk's number is below this */
    size_t first_free;      /* no chunk below this is free */
    uint64_t *taken;        /* a bit for each chunk */
    uint64_t *resident;     /* a bit for each word of `taken`: its chunks may have their pages */
    uint64_t used;          /* chunks; also read without the lock */
    size_t most_used;       /* since the last trim */
    size_t resident_chunks; /* of those that `resident` stands for */
    size_t reserved;

    /* Atomic. */
    uint64_t notes_added;   /* by the program, so far */
    uint64_t array_bytes;   /* of the tables, which have their memory from malloc */
    uint64_t ceiling_bytes; /* for those and the chunks together */
};

void vlhgc_store_init(struct store *store);
void vlhgc_store_destroy(struct store *store);

/* Sets more chunks aside, without touching them. False without memory. */
bool vlhgc_store_reserve(struct store *store, size_t chunks);
void vlhgc_store_end_reserve(struct store *store);

/* Gives the pages of free chunks back, until no more than so many bytes are resident. */
void vlhgc_store_trim(struct store *store, uint64_t kept_bytes);

/* An array of words for a table. It is zeroed; or NULL. */
uint64_t *vlhgc_store_new_array(struct store *store, size_t words);
void vlhgc_store_free_array(struct store *store, uint64_t *array, size_t words);

/* Gives the supply a batch of fresh chunks. False without memory. */
bool vlhgc_supply_refill(struct store *store, struct supply *supply);

/* Returns to the store the chunks that the supply has freed; and all that it has. */
void vlhgc_supply_flush(struct store *store, struct supply *supply);
void vlhgc_supply_close(struct store *store, struct supply *supply);

static inline uint64_t store_used_bytes(const struct store *store) {
    return load_word(&store->used) * sizeof(struct chunk) + load_word(&store->array_bytes);
}

static inline bool store_may_grow_by(const struct store *store, uint64_t bytes) {
    return store_used_bytes(store) + bytes <= load_word(&store->ceiling_bytes);
}

static inline struct chunk *chunk_at(const struct store *store, chunk_id id) {
    unsigned arena = highest_bit(id);
    return &store->arenas[arena].chunks[id - ((chunk_id)1 << arena)];
}

ALWAYS_INLINE void prefetch_chunk(const struct chunk *chunk) {
    __builtin_prefetch(chunk, 1);
    __builtin_prefetch((const char *)chunk + CACHE_LINE_BYTES, 1);
}

/* NO_CHUNK without memory. */
static inline chunk_id chunk_new(struct store *store, struct supply *supply) {
    if (supply->freed_count)
        return supply->freed[--supply->freed_count];
    if (!supply->fresh_count && !vlhgc_supply_refill(store, supply))
        return NO_CHUNK;
    return supply->fresh[--supply->fresh_count];
}

static inline void chunk_free(struct store *store, struct supply *supply, chunk_id id) {
    supply->freed[supply->freed_count++] = id;
    if (supply->freed_count == SUPPLY_CHUNKS)
        vlhgc_supply_flush(store, supply);
}

#endif
