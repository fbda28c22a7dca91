#include "gc/weak/store.h"

#include <stdlib.h>
#include <string.h>

#include "lib/memory.h"

enum {
    RUN_CHUNKS = 64,          /* those of one word of `taken`; their pages go back together */
    FIRST_CHUNK = RUN_CHUNKS, /* so the first arena is one run */
    ARENA_ALIGNMENT = 4096    /* the usual page, so that runs do not share any */
};

void vlhgc_store_init(struct store *store) {
    *store =
        (struct store){.end = FIRST_CHUNK, .first_free = FIRST_CHUNK, .ceiling_bytes = UINT64_MAX};
    pthread_mutex_init(&store->lock, NULL);
}

void vlhgc_store_destroy(struct store *store) {
    for (size_t i = 0; i < CHUNK_ID_BITS; i++)
        free(store->arenas[i].memory);
    free(store->taken);
    free(store->resident);
    pthread_mutex_destroy(&store->lock);
}

/* ---- Growing, with the lock ---- */

/* The new bits are clear. */
static bool extend_bitmap(uint64_t **bitmap, size_t old_bits, size_t new_bits) {
    uint64_t *longer = calloc(divide_up(new_bits, 64), sizeof *longer);
    if (!longer)
        return false;
    if (*bitmap)
        memcpy(longer, *bitmap, divide_up(old_bits, 64) * sizeof *longer);
    free(*bitmap);
    *bitmap = longer;
    return true;
}

static bool add_arena(struct store *store) {
    size_t chunks = store->end, new_end = store->end + chunks;
    if (highest_bit(store->end) == CHUNK_ID_BITS)
        return false;
    void *memory = malloc(chunks * sizeof(struct chunk) + ARENA_ALIGNMENT);
    if (!memory || !extend_bitmap(&store->taken, store->end, new_end) ||
        !extend_bitmap(&store->resident, store->end / RUN_CHUNKS, new_end / RUN_CHUNKS)) {
        free(memory);
        return false;
    }
    uintptr_t start = divide_up((uintptr_t)memory, ARENA_ALIGNMENT) * ARENA_ALIGNMENT;
    store->arenas[highest_bit(store->end)] = (struct arena){(struct chunk *)start, memory};
    store->end = new_end;
    return true;
}

/* Sees that so many chunks are free, besides the reserved ones. */
static bool make_room(struct store *store, size_t chunks) {
    while (FIRST_CHUNK + store->used + store->reserved + chunks > store->end)
        if (!add_arena(store))
            return false;
    return true;
}

bool vlhgc_store_reserve(struct store *store, size_t chunks) {
    pthread_mutex_lock(&store->lock);
    bool has_room = make_room(store, chunks);
    if (has_room)
        store->reserved += chunks;
    pthread_mutex_unlock(&store->lock);
    return has_room;
}

void vlhgc_store_end_reserve(struct store *store) {
    pthread_mutex_lock(&store->lock);
    store->reserved = 0;
    pthread_mutex_unlock(&store->lock);
}

/* ---- Supplies ---- */

static chunk_id take_lowest(struct store *store) {
    size_t id = bits_find(store->taken, store->first_free, store->end, false);
    bit_set(store->taken, id);
    store->first_free = id + 1;
    if (bit_claim(store->resident, id / RUN_CHUNKS, false))
        store->resident_chunks += RUN_CHUNKS;
    return (chunk_id)id;
}

bool vlhgc_supply_refill(struct store *store, struct supply *supply) {
    if (supply->use == FOR_PROGRAM &&
        !store_may_grow_by(store, SUPPLY_CHUNKS * sizeof(struct chunk)))
        return false;
    pthread_mutex_lock(&store->lock);
    if (supply->use == FOR_PROGRAM)
        store_word(&store->notes_added, store->notes_added + supply->notes_added);
    supply->notes_added = 0;
    if (supply->use == FOR_MOVES)
        store->reserved = excess(store->reserved, SUPPLY_CHUNKS);
    bool has_room = make_room(store, SUPPLY_CHUNKS);
    if (has_room) {
        for (size_t i = SUPPLY_CHUNKS; i-- > 0;) { /* the last is used first */
            supply->fresh[i] = take_lowest(store);
            prefetch_chunk(chunk_at(store, supply->fresh[i]));
        }
        supply->fresh_count = SUPPLY_CHUNKS;
        store_word(&store->used, store->used + SUPPLY_CHUNKS);
        store->most_used = max_of(store->most_used, store->used);
    }
    pthread_mutex_unlock(&store->lock);
    return has_room;
}

static void take_back(struct store *store, const chunk_id *chunks, unsigned *count) {
    if (!*count)
        return;
    pthread_mutex_lock(&store->lock);
    for (size_t i = 0; i < *count; i++) {
        bit_clear(store->taken, chunks[i]);
        store->first_free = min_of(store->first_free, chunks[i]);
    }
    store_word(&store->used, store->used - *count);
    pthread_mutex_unlock(&store->lock);
    *count = 0;
}

void vlhgc_supply_flush(struct store *store, struct supply *supply) {
    take_back(store, supply->freed, &supply->freed_count);
}

void vlhgc_supply_close(struct store *store, struct supply *supply) {
    take_back(store, supply->freed, &supply->freed_count);
    take_back(store, supply->fresh, &supply->fresh_count);
}

/* ---- Arrays ---- */

uint64_t *vlhgc_store_new_array(struct store *store, size_t words) {
    size_t bytes = words * sizeof(uint64_t);
    uint64_t *array = store_may_grow_by(store, bytes) ? calloc(words, sizeof *array) : NULL;
    if (array)
        fetch_and_add(&store->array_bytes, bytes);
    return array;
}

/* malloc might keep the pages for itself. */
void vlhgc_store_free_array(struct store *store, uint64_t *array, size_t words) {
    if (!array)
        return;
    fetch_and_add(&store->array_bytes, -(words * sizeof *array));
    vlhgc_memory_release(array, words * sizeof *array);
    free(array);
}

/* ---- Giving memory back ---- */

static bool is_spare(const struct store *store, size_t run) {
    return !store->taken[run] && bit_test(store->resident, run);
}

/* Works down from the top of an arena. Adjacent runs go back in one call of the system. */
static void trim_arena(struct store *store, size_t first_chunk, size_t kept_chunks) {
    size_t first_run = first_chunk / RUN_CHUNKS;
    for (size_t run = 2 * first_run; run > first_run && store->resident_chunks > kept_chunks;) {
        size_t end = run;
        while (run > first_run && store->resident_chunks > kept_chunks &&
               is_spare(store, run - 1)) {
            bit_clear(store->resident, --run);
            store->resident_chunks -= RUN_CHUNKS;
        }
        if (run == end)
            run--;
        else
            vlhgc_memory_release(chunk_at(store, (chunk_id)(run * RUN_CHUNKS)),
                                 (end - run) * RUN_CHUNKS * sizeof(struct chunk));
    }
}

void vlhgc_store_trim(struct store *store, uint64_t kept_bytes) {
    pthread_mutex_lock(&store->lock);
    for (size_t first_chunk = store->end / 2; first_chunk >= FIRST_CHUNK; first_chunk /= 2)
        trim_arena(store, first_chunk, kept_bytes / sizeof(struct chunk));
    store->most_used = store->used;
    pthread_mutex_unlock(&store->lock);
}
