#include "gc/heap/space.h"

#include <string.h>

#include "gc/heap/card_list.h"
#include "gc/heap/cards.h"
#include "gc/heap/frontier.h"
#include "gc/heap/object.h"
#include "lib/memory.h"

/* Under `stress`, at least so many regions are used in turn before a vacated one comes back. */
enum { QUARANTINE_REGIONS = 128 };

static size_t reserved_regions(const vlhgc_heap *heap) {
    return heap->geometry.bytes >> heap->geometry.region_shift;
}

static size_t find_run(const uint64_t *bits, bool wanted, size_t from, size_t end, size_t count) {
    while (from < end) {
        from = bits_find(bits, from, end, wanted);
        size_t stop = bits_find(bits, from, min_of(from + count, end), !wanted);
        if (stop - from == count)
            return from;
        from = stop;
    }
    return NO_REGION;
}

/* The lowest spare region is the one that eden used last time, so it is likely to be in cache. */
static size_t find_free(vlhgc_heap *heap, size_t count) {
    size_t found = NO_REGION;
    if (heap->options.stress) {
        size_t window = 2 * heap->regions_in_use + count + QUARANTINE_REGIONS;
        found = find_run(heap->in_use, false, heap->stress_cursor,
                         min_of(window, reserved_regions(heap)), count);
    } else if (heap->regions_committed >= heap->regions_in_use + count) {
        found = find_run(heap->spare, true, 0, heap->region_count, count);
    }
    if (found == NO_REGION)
        found = find_run(heap->in_use, false, 0, reserved_regions(heap), count);
    heap->stress_cursor = found + count;
    return found;
}

static size_t take(vlhgc_heap *heap, size_t count) {
    size_t first = count <= free_regions(heap) ? find_free(heap, count) : NO_REGION;
    if (first == NO_REGION)
        return NO_REGION;
    char *start = region_start(heap, first);
    if (heap->options.stress && !vlhgc_memory_protect(start, count * heap->region_bytes, true))
        return NO_REGION;
    if (first < heap->region_count)
        vlhgc_memory_poison(start, min_of(count, heap->region_count - first) * heap->region_bytes,
                            false);
    for (size_t r = first; r < first + count; r++) {
        heap->regions[r].blank = !bit_test(heap->spare, r);
        heap->regions_committed += heap->regions[r].blank;
        bit_clear(heap->spare, r);
        bit_set(heap->in_use, r);
    }
    heap->regions_in_use += count;
    heap->region_count = max_of(heap->region_count, first + count);
    vlhgc_space_trim(heap, heap->region_limit);
    return first;
}

static void make_eden(vlhgc_heap *heap, size_t r) {
    vlhgc_space_settle_flags(heap, r);
    vlhgc_cards_fill(heap, r, true);
}

size_t vlhgc_space_take_small(vlhgc_heap *heap, unsigned group, bool eden) {
    size_t r = take(heap, 1);
    if (r == NO_REGION)
        return NO_REGION;
    heap->stats[r] =
        (vlhgc_region_stats){.kind = VLHGC_REGION_SMALL, .eden = eden, .group = (uint16_t)group};
    heap->regions[r].top = region_start(heap, r);
    heap->regions[r].packed = heap->regions[r].padded = heap->regions[r].hard_to_rebuild = false;
    vlhgc_frontier_prepare_tables(heap, r);
    if (eden)
        make_eden(heap, r);
    return r;
}

size_t vlhgc_space_take_large(vlhgc_heap *heap, unsigned group, size_t count) {
    size_t spine = take(heap, count);
    if (spine == NO_REGION)
        return NO_REGION;
    heap->stats[spine] = (vlhgc_region_stats){.kind = VLHGC_REGION_SPINE,
                                              .eden = true,
                                              .group = (uint16_t)group,
                                              .leaves = (uint32_t)count - 1};
    for (size_t r = spine + 1; r < spine + count; r++)
        heap->stats[r] = (vlhgc_region_stats){.kind = VLHGC_REGION_LEAF, .spine = (uint32_t)spine};
    make_eden(heap, spine);
    return spine;
}

static void discard(vlhgc_heap *heap, size_t first, size_t count) {
    vlhgc_memory_poison(region_start(heap, first), count * heap->region_bytes, false);
    vlhgc_memory_discard(region_start(heap, first), count * heap->region_bytes);
    vlhgc_memory_poison(region_start(heap, first), count * heap->region_bytes, true);
    heap->regions_committed -= count;
    for (size_t r = first; r < first + count; r++) {
        bit_clear(heap->spare, r);
        heap->regions[r].tables_ready = false;
    }
}

void vlhgc_space_release(vlhgc_heap *heap, size_t region) {
    size_t count = 1 + (size_t)heap->stats[region].leaves;
    ASSERT(heap->regions[region].note_count == 0);
    vlhgc_card_list_empty(heap, region);
    vlhgc_space_set_flags(heap, region, 0);
    forget_chunks(&heap->regions[region]);
    heap->regions[region].unswept = heap->regions[region].predates_mark =
        heap->regions[region].may_be_grey = false;
    heap->regions[region].marked_bytes = 0;
    for (size_t r = region; r < region + count; r++) {
        heap->stats[r] = (vlhgc_region_stats){.kind = VLHGC_REGION_FREE};
        memset(heap->regions[r].points_into, 0, sizeof heap->regions[r].points_into);
        bit_clear(heap->in_use, r);
        bit_set(heap->spare, r);
    }
    heap->regions_in_use -= count;
    vlhgc_memory_poison(region_start(heap, region), count * heap->region_bytes, true);
    if (heap->options.stress) {
        discard(heap, region, count);
        vlhgc_memory_protect(region_start(heap, region), count * heap->region_bytes, false);
    }
}

/* The tables of free regions are all zero, so their pages can go as well. */
static void discard_tables(vlhgc_heap *heap, size_t first, size_t count) {
    size_t offset = first * heap->region_bytes, bytes = count * heap->region_bytes;
    vlhgc_memory_discard((char *)heap->live + offset / 64, bytes / 64);
    vlhgc_memory_discard(heap->cards + offset / CARD_BYTES, bytes / CARD_BYTES);
    vlhgc_memory_discard(heap->compressed_cards + offset / BLOCK_BYTES,
                         bytes / BLOCK_BYTES * sizeof(uint32_t));
    if (heap->mark.phase != VLHGC_SWEEPING) /* or else the sweep may be clearing it */
        vlhgc_memory_discard((char *)heap->marked + offset / 64, bytes / 64);
}

void vlhgc_space_trim(vlhgc_heap *heap, size_t committed) {
    committed = max_of(committed, heap->regions_in_use);
    while (heap->regions_committed > committed) {
        size_t last = bits_find_last(heap->spare, 0, heap->region_count - 1), count = 1;
        while (count <= last && count < heap->regions_committed - committed &&
               bit_test(heap->spare, last - count))
            count++;
        discard(heap, last + 1 - count, count);
        discard_tables(heap, last + 1 - count, count);
    }
}

void vlhgc_space_set_flags(vlhgc_heap *heap, size_t region, unsigned flags) {
    for (size_t r = region; r <= region + heap->stats[region].leaves; r++)
        store_byte(&heap->geometry.flags[r], flags);
}

void vlhgc_space_settle_flags(vlhgc_heap *heap, size_t region) {
    const vlhgc_region_stats *stats = &heap->stats[region];
    unsigned flags = stats->eden          ? WANTED
                     : takes_cards(stats) ? OLD | WANTED | TRACKED
                     : is_marking(heap)   ? OLD | WANTED
                                          : OLD;
    if (stats->list_state == VLHGC_LIST_REBUILDING)
        flags |= REBUILDING;
    if (flags != load_byte(&heap->geometry.flags[region]))
        vlhgc_space_set_flags(heap, region, flags);
}
