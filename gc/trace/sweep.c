#include "gc/trace/sweep.h"

#include "gc/heap/space.h"

/* A region with less than this share free is not worth a walk: it all counts as dark matter. */
enum { DENSE_SHARE = 64 };

/* Returns where the next chunk is to be linked. */
static struct chunk **add_gap(struct region *region, struct chunk **link, char *start,
                              const char *end) {
    size_t bytes = (size_t)(end - start);
    if (bytes < MIN_CHUNK_BYTES)
        return link;
    struct chunk *chunk = *link = (struct chunk *)start;
    *chunk = (struct chunk){NULL, bytes};
    region->chunk_bytes += bytes;
    region->largest_chunk_bytes = max_of(region->largest_chunk_bytes, bytes);
    return &chunk->next;
}

static void count_dark_matter(vlhgc_heap *heap, size_t r) {
    heap->regions[r].unswept = false;
    heap->stats[r].dark_matter_bytes =
        excess(span_bytes(heap, r), heap->stats[r].used_bytes + heap->regions[r].chunk_bytes);
}

/* An object's end is read only where the next start leaves room for a chunk after it. */
static void find_chunks(vlhgc_heap *heap, size_t r) {
    struct region *region = &heap->regions[r];
    struct chunk **link = &region->chunks;
    word *previous = NULL;
    char *start = region_start(heap, r);
    for (size_t i = first_bit_of(heap, r) / 64, end = first_bit_of(heap, r + 1) / 64; i < end;
         i++) {
        for (uint64_t bits = heap->live[i]; bits; bits &= bits - 1) {
            word *header = (word *)heap->geometry.start + i * 64 + lowest_bit(bits);
            if (!previous)
                link = add_gap(region, link, start, (char *)header);
            else if (header - previous >= (MIN_OBJECT_BYTES + MIN_CHUNK_BYTES) / WORD_BYTES)
                link = add_gap(region, link, (char *)previous + header_bytes(*previous),
                               (char *)header);
            previous = header;
        }
    }
    add_gap(region, link, previous ? (char *)previous + header_bytes(*previous) : start,
            start + heap->region_bytes);
}

void vlhgc_sweep(vlhgc_heap *heap, size_t r) {
    forget_chunks(&heap->regions[r]);
    if (heap->stats[r].kind == VLHGC_REGION_SMALL &&
        heap->stats[r].used_bytes < heap->region_bytes - heap->region_bytes / DENSE_SHARE)
        find_chunks(heap, r);
    count_dark_matter(heap, r);
}

void vlhgc_sweep_after(vlhgc_heap *heap, size_t r, char *top) {
    struct region *region = &heap->regions[r];
    forget_chunks(region);
    add_gap(region, &region->chunks, top, region_start(heap, r + 1));
    count_dark_matter(heap, r);
}

void vlhgc_sweep_marked(vlhgc_heap *heap, size_t r) {
    vlhgc_reclaim_stats *reclaim = &heap->mark_reclaim[heap->regions[r].swept_group].after;
    vlhgc_sweep(heap, r);
    reclaim->dark_matter_bytes += heap->stats[r].dark_matter_bytes;
    reclaim->free_bytes -= heap->stats[r].dark_matter_bytes;
}

void vlhgc_reclaim_measure(vlhgc_heap *heap, bool after) {
    EACH_REGION (heap, r) {
        const vlhgc_region_stats *stats = &heap->stats[r];
        vlhgc_group_stats *group = &heap->groups[stats->group];
        vlhgc_reclaim_stats *reclaim = after ? &group->after_sweep : &group->before_sweep;
        reclaim->region_count += 1 + stats->leaves;
        reclaim->leaf_count += stats->leaves;
        if (stats->list_state != VLHGC_LIST_ACCURATE) {
            reclaim->overflow_region_count++;
            reclaim->overflow_leaf_count += stats->leaves;
        }
        if (!stats->collected)
            continue;
        reclaim->reclaimable_region_count += 1 + stats->leaves;
        reclaim->reclaimable_leaf_count += stats->leaves;
        reclaim->consumed_bytes += stats->used_bytes;
        reclaim->dark_matter_bytes += stats->dark_matter_bytes;
        reclaim->free_bytes += span_bytes(heap, r) - stats->used_bytes - stats->dark_matter_bytes;
    }
}
