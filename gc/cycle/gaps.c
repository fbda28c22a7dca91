/* Allocation in the free chunks of old regions, for when pinned objects are scattered over all the
 * regions and none is left for eden. It is slow: each object takes the heap's lock.
 *
 * Such an object is old from the start. Its cards are dirtied, which covers the plain assignments
 * that initialise it. No mark may be running, nor its sweep. */
#include <string.h>

#include "gc/cycle/collector.h"
#include "gc/heap/cards.h"
#include "gc/heap/eden.h"
#include "gc/heap/space.h"
#include "gc/trace/sweep.h"

/* With less than this share of the heap in gaps, global collections would follow each other. */
enum { LEAST_SHARE = 8 };

void vlhgc_gaps_open(vlhgc_heap *heap) {
    uint64_t bytes = 0;
    EACH_REGION (heap, r)
        bytes += heap->regions[r].chunk_bytes;
    for (size_t context = 0; context < MAX_CONTEXTS; context++)
        heap->collector->gap_regions[context] =
            bytes >= heap->options.heap_limit / LEAST_SHARE ? heap->region_count : 0;
}

/* Cuts from the end of the first chunk that is large enough. Those before it are given up. */
static char *cut(vlhgc_heap *heap, size_t r, size_t bytes) {
    struct region *region = &heap->regions[r];
    for (struct chunk *chunk; region->largest_chunk_bytes >= bytes && (chunk = region->chunks);) {
        bool fits = chunk->bytes >= bytes;
        size_t rest = chunk->bytes - (fits ? bytes : 0);
        region->chunk_bytes -= chunk->bytes - rest;
        chunk->bytes = rest;
        if (!fits || rest < MIN_CHUNK_BYTES) {
            region->chunks = chunk->next;
            region->chunk_bytes -= rest;
            heap->stats[r].dark_matter_bytes += rest;
        }
        if (fits)
            return (char *)chunk + rest;
    }
    return NULL;
}

static void make_object(vlhgc_heap *heap, size_t r, char *start, size_t bytes) {
    const struct geometry *g = &heap->geometry;
    memset(start, 0, bytes);
    bit_set(heap->live, offset_of(g, start) / WORD_BYTES);
    for (size_t card = card_of(g, start); card <= card_of(g, start + bytes - 1); card++)
        card_dirty(heap, (uint32_t)card);
    heap->stats[r].used_bytes += bytes;
    heap->allocated_bytes += bytes;
}

char *vlhgc_gaps_allocate(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    if (free_regions(heap) || heap->eden_regions || heap->mark.phase != VLHGC_MARK_IDLE ||
        is_large(heap, bytes))
        return NULL;
    for (size_t *left = &heap->collector->gap_regions[mutator->context]; *left; --*left) {
        size_t r = *left - 1;
        unsigned group = heap->stats[r].group;
        char *start = group - age_of(heap, group) == group_for(heap, mutator->context, 0)
                          ? cut(heap, r, bytes)
                          : NULL;
        if (start) {
            make_object(heap, r, start, bytes);
            return start;
        }
    }
    return NULL;
}
