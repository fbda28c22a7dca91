#include "gc/weak/shelves.h"

#include "lib/memory.h"

enum {
    SHELVES_PER_MISS = 2,  /* about what a sift gets through while one chunk arrives */
    PREFETCHED_CHUNKS = 3, /* of a shelf: enough for a note on each object of three words */
    PREFETCHED_SHELVES = SHELVES_PER_MISS * PREFETCHED_CHUNKS
};

void vlhgc_shelves_lay_out(struct shelves *shelves, struct layout *layout,
                           const struct space *space, struct store *store) {
    size_t regions = reserved_regions(space);
    shelves->space = space;
    shelves->store = store;
    shelves->heads = place(layout, regions, first_shelf_of(shelves, 1) * sizeof *shelves->heads);
    shelves->regions = place(layout, regions, sizeof *shelves->regions);
}

uint64_t vlhgc_shelf_wait(uint64_t *head) {
    for (unsigned round = 0;; round++) {
        uint64_t seen = load_word(head);
        if (!(seen & SHELF_LOCKED) && compare_and_swap(head, seen, seen | SHELF_LOCKED) == seen)
            return seen;
        vlhgc_pool_spin(round);
    }
}

void vlhgc_summary_change(struct shelf_summary *summary, note_kinds added, note_kinds gone) {
    for (uint64_t seen = load_word(&summary->kinds);;) {
        uint64_t wanted = (seen | added) & ~(uint64_t)gone;
        if (wanted == seen)
            return;
        uint64_t found = compare_and_swap(&summary->kinds, seen, wanted);
        if (found == seen)
            return;
        seen = found;
    }
}

/* ---- Single notes ---- */

static enum note_kind kind_in(uint32_t key) {
    return (enum note_kind)(key % (1 << OWNER_SHIFT) >> KIND_SHIFT);
}

static struct note note_at(const struct shelf *shelf, const struct chunk *chunk, size_t index) {
    uint32_t key = chunk->keys[index];
    word *object = (word *)((uintptr_t)shelf->stretch + key % SHELF_WORDS * WORD_BYTES);
    return (struct note){object, kind_in(key), key >> OWNER_SHIFT, chunk->values[index]};
}

uint64_t *vlhgc_shelf_find_any(const struct shelf *shelf, const word *object, note_kinds kinds) {
    for (chunk_id id = shelf->first; id;) {
        struct chunk *chunk = chunk_at(shelf->store, id);
        for (size_t i = 0; i < chunk->count; i++)
            if (chunk->keys[i] % SHELF_WORDS == place_of(object) &&
                KIND(kind_in(chunk->keys[i])) & kinds)
                return &chunk->values[i];
        id = chunk->next;
    }
    return NULL;
}

bool vlhgc_shelf_has(const struct shelf *shelf, struct note note) {
    uint32_t key = key_for(note.object, note.kind, note.owner);
    for (chunk_id id = shelf->first; id;) {
        const struct chunk *chunk = chunk_at(shelf->store, id);
        for (size_t i = 0; i < chunk->count; i++)
            if (chunk->keys[i] == key && chunk->values[i] == note.value)
                return true;
        id = chunk->next;
    }
    return false;
}

struct chunk *vlhgc_shelf_extend(struct shelf *shelf) {
    chunk_id id = chunk_new(shelf->store, shelf->supply);
    if (!id)
        return NULL;
    struct chunk *chunk = chunk_at(shelf->store, id);
    chunk->next = shelf->first;
    chunk->count = 0;
    shelf->first = id;
    fetch_and_add(&shelf->summary->chunks, 1);
    return chunk;
}

/* The newest note of the shelf fills the gap. */
ALWAYS_INLINE void remove_at(struct shelf *shelf, struct chunk *chunk, size_t index) {
    chunk_id first_id = shelf->first;
    struct chunk *first = chunk_at(shelf->store, first_id);
    size_t last = --first->count;
    chunk->keys[index] = first->keys[last];
    chunk->values[index] = first->values[last];
    if (last > 0)
        return;
    shelf->first = first->next;
    chunk_free(shelf->store, shelf->supply, first_id);
    fetch_and_add(&shelf->summary->chunks, (uint64_t)-1);
}

/* Chunks are aligned to their size. */
static struct chunk *chunk_around(uint64_t *value) {
    return (struct chunk *)((char *)value - (uintptr_t)value % sizeof(struct chunk));
}

void vlhgc_shelf_replace(struct shelf *shelf, uint64_t *value, struct note note) {
    struct chunk *chunk = chunk_around(value);
    chunk->keys[value - chunk->values] = key_for(note.object, note.kind, note.owner);
    *value = note.value;
    vlhgc_summary_change(shelf->summary, KIND(note.kind), 0);
}

void vlhgc_shelf_remove(struct shelf *shelf, uint64_t *value) {
    if (value)
        remove_at(shelf, chunk_around(value), (size_t)(value - chunk_around(value)->values));
}

bool vlhgc_shelf_take(struct shelf *shelf, note_kinds kinds, struct note *note) {
    for (chunk_id id = shelf->first; id;) {
        struct chunk *chunk = chunk_at(shelf->store, id);
        for (size_t i = chunk->count; i-- > 0;) {
            if (KIND(kind_in(chunk->keys[i])) & kinds) {
                *note = note_at(shelf, chunk, i);
                remove_at(shelf, chunk, i);
                return true;
            }
        }
        id = chunk->next;
    }
    return false;
}

/* ---- Many notes ---- */

/* It goes from the newest note to the oldest, so one that fills a gap has been judged already. */
size_t vlhgc_shelf_sift(struct shelf *shelf, const struct sieve *sieve) {
    size_t passed = 0;
    uint32_t filter = 0;
    note_kinds kinds = 0;
    for (chunk_id id = shelf->first; id;) {
        struct chunk *chunk = chunk_at(shelf->store, id);
        id = chunk->next;
        passed += chunk->count;
        for (size_t i = chunk->count; i-- > 0;) {
            struct note note = note_at(shelf, chunk, i);
            if (KIND(note.kind) & sieve->kinds) {
                if (!sieve->judge(&note, sieve->data)) {
                    remove_at(shelf, chunk, i);
                    continue;
                }
                chunk->keys[i] = key_for(note.object, note.kind, note.owner);
                chunk->values[i] = note.value;
            }
            filter |= filter_bit(place_of(note.object));
            kinds |= KIND(note.kind);
        }
    }
    shelf->filter = filter;
    vlhgc_summary_change(shelf->summary, kinds, 0);
    return passed;
}

/* The acquire is for the arena, which another thread may have added just now. */
static const struct chunk *first_chunk_on(const struct shelves *shelves, size_t index) {
    chunk_id id = (uint32_t)load_acquire(&shelves->heads[index]) >> FIRST_CHUNK_SHIFT;
    return id ? chunk_at(shelves->store, id) : NULL;
}

void vlhgc_shelves_prefetch(const struct shelves *shelves, size_t index, bool with_objects) {
    const struct chunk *first = first_chunk_on(shelves, index);
    if (!first)
        return;
    prefetch_chunk(first);
    const char *stretch = (const char *)stretch_of(shelves, index);
    for (size_t offset = 0; with_objects && offset < SHELF_BYTES; offset += CACHE_LINE_BYTES)
        __builtin_prefetch(stretch + offset);
}

/* A chunk is known only once the one before it has arrived. So several shelves are under way at
 * once, and the nearer one is, the further down its chain. */
ALWAYS_INLINE void prefetch_later_chunks(const struct shelves *shelves, size_t index, size_t end) {
    for (size_t depth = 1; depth < PREFETCHED_CHUNKS; depth++) {
        size_t ahead = index + (PREFETCHED_CHUNKS - depth) * SHELVES_PER_MISS;
        const struct chunk *chunk = ahead < end ? first_chunk_on(shelves, ahead) : NULL;
        for (size_t i = 0; chunk && i < depth; i++)
            chunk = chunk->next ? chunk_at(shelves->store, chunk->next) : NULL;
        if (chunk)
            prefetch_chunk(chunk);
    }
}

size_t vlhgc_shelves_sift(const struct shelves *shelves, size_t first, size_t end,
                          const struct sieve *sieve) {
    size_t passed = 0, region_end = first_shelf_of(shelves, region_of_shelf(shelves, first) + 1);
    for (size_t index = first; index < end; index++) {
        if (!load_word(&shelves->heads[index]))
            continue;
        if (index + PREFETCHED_SHELVES < region_end)
            vlhgc_shelves_prefetch(shelves, index + PREFETCHED_SHELVES, sieve->reads_objects);
        if (!sieve->beside_program)
            prefetch_later_chunks(shelves, index, region_end);
        struct shelf shelf = shelf_open_at(shelves, index, sieve->supply);
        passed += vlhgc_shelf_sift(&shelf, sieve);
        shelf_close(&shelf);
    }
    return passed;
}

size_t vlhgc_shelves_sift_region(const struct shelves *shelves, region_id r,
                                 const struct sieve *sieve) {
    if (!region_may_have(shelves, r, sieve->kinds))
        return 0;
    return vlhgc_shelves_sift(shelves, first_shelf_of(shelves, r), first_shelf_of(shelves, r + 1),
                              sieve);
}

void vlhgc_shelves_tidy(const struct shelves *shelves, region_id r) {
    struct shelf_summary *summary = &shelves->regions[r];
    if (summary->chunks || !summary->kinds)
        return;
    summary->kinds = 0;
    summary->touched = true;
}

/* A spare region is about to be eden again. */
void vlhgc_shelves_trim(const struct shelves *shelves, size_t most_regions) {
    const struct space *space = shelves->space;
    for (region_id r = 0; r < space->region_count && most_regions; r++) {
        struct shelf_summary *summary = &shelves->regions[r];
        if (!summary->touched || summary->chunks || bit_test(space->indexes[INDEX_SPARE], r))
            continue;
        vlhgc_memory_discard(&shelves->heads[first_shelf_of(shelves, r)],
                             first_shelf_of(shelves, 1) * sizeof *shelves->heads);
        summary->touched = false;
        most_regions--;
    }
}
