/* The heap's one mapping: how large it is, and where each table lies in it.
 *
 * Every table is sized for the worst case, and costs only the pages that get touched. After this,
 * no collection needs memory that it could fail to get. */
#include <inttypes.h>
#include <stdio.h>

#include "gc/heap/card_list.h"
#include "gc/heap/cards.h"
#include "gc/heap/object.h"
#include "gc/heap/space.h"
#include "lib/memory.h"
#include "lib/system.h"

enum {
    MIN_REGIONS = 4,
    MAX_REGIONS = 1 << 22,
    /* Large objects never move, so they get this many times the limit to find a gap in. */
    SPARE_FACTOR = 4
};
#define MAX_HEAP_BYTES ((uint64_t)CARD_BYTES << 32) /* a card's number has 32 bits */
#define MIN_DEFAULT_LIMIT (4 * MIB)

struct layout {
    char *start; /* NULL while only measuring */
    size_t bytes;
};

static void *place(struct layout *layout, size_t count, size_t item_bytes) {
    size_t offset = layout->bytes;
    layout->bytes += divide_up(count * item_bytes, 64 * KIB) * 64 * KIB;
    return layout->start ? layout->start + offset : NULL;
}

/* Returns the size of the whole. */
static size_t lay_out(vlhgc_heap *heap, char *start, size_t regions) {
    struct layout all = {start, 0};
    size_t bytes = regions * heap->region_bytes, limit_bytes = heap->options.heap_limit;
    heap->geometry.bytes = bytes;
    heap->geometry.start = place(&all, bytes, 1);
    heap->live = place(&all, bytes / WORD_BYTES / 64, sizeof(uint64_t));
    heap->marked = place(&all, bytes / WORD_BYTES / 64, sizeof(uint64_t));
    heap->cards = place(&all, bytes / CARD_BYTES, 1);
    if (heap->options.stress || heap->options.log_level == LOG_OBJECTS)
        heap->clean_cards = place(&all, bytes / CARD_BYTES, 1);
    heap->dirty_blocks = place(&all, bytes / BLOCK_BYTES, 1);
    heap->compressed_cards = place(&all, bytes / BLOCK_BYTES, sizeof(uint32_t));
    heap->geometry.flags = place(&all, regions, 1);
    heap->dirty_regions = place(&all, regions, 1);
    heap->card_regions = place(&all, regions, sizeof(uint32_t));
    heap->in_use = place(&all, divide_up(regions, 64), sizeof(uint64_t));
    heap->spare = place(&all, divide_up(regions, 64), sizeof(uint64_t));
    heap->stats = place(&all, regions, sizeof *heap->stats);
    heap->regions = place(&all, regions, sizeof *heap->regions);
    heap->set.members = place(&all, regions, sizeof *heap->set.members);
    heap->choices = place(&all, 2 * regions, sizeof *heap->choices);
    heap->tallies = place(&all, heap->options.workers * regions, sizeof *heap->tallies);
    heap->transfer_capacity = 2 * regions + MAX_GROUPS;
    heap->transfers = place(&all, heap->transfer_capacity, sizeof *heap->transfers);
    heap->types = place(&all, MAX_TYPES, sizeof *heap->types);
    heap->buffer_capacity = card_buffers_for(heap, heap->region_limit) + 1;
    heap->buffers = place(&all, heap->buffer_capacity, sizeof *heap->buffers);
    heap->stack_capacity = limit_bytes / MIN_OBJECT_BYTES + MIB / 2;
    heap->work_stack = place(&all, heap->stack_capacity, sizeof(word));
    heap->mark_stack = place(&all, heap->stack_capacity, sizeof(word));
    return divide_up(all.bytes, HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
}

/* Small regions make each cycle of `stress` cheap. */
static size_t default_region_bytes(const vlhgc_heap *heap, uint64_t limit_bytes) {
    uint64_t most = heap->options.stress ? 64 * KIB : MIB;
    return (size_t)1 << highest_bit(clamp(limit_bytes / 256, BLOCK_BYTES, most));
}

static void adopt_limit(vlhgc_heap *heap, uint64_t limit_bytes, uint64_t region_size) {
    heap->region_bytes =
        region_size == OPTION_AUTO ? default_region_bytes(heap, limit_bytes) : region_size;
    heap->geometry.region_shift = highest_bit(heap->region_bytes);
    heap->region_limit = limit_bytes / heap->region_bytes;
    if (heap->limit_is_default)
        heap->region_limit = min_of(heap->region_limit, MAX_REGIONS / SPARE_FACTOR);
    heap->options.region_size = heap->region_bytes;
    heap->options.heap_limit = heap->region_limit * heap->region_bytes;
}

/* With `polite`, it succeeds only if half as much again is left for the rest of the program. */
static bool map(vlhgc_heap *heap, size_t spare_factor, bool polite) {
    size_t regions = min_of(heap->region_limit * spare_factor,
                            min_of(MAX_REGIONS, MAX_HEAP_BYTES / heap->region_bytes));
    size_t bytes = lay_out(heap, NULL, regions);
    size_t extra = polite ? divide_up(bytes / 2, HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES : 0;
    char *mapping = vlhgc_memory_map(bytes + extra);
    if (!mapping)
        return false;
    if (extra)
        vlhgc_memory_unmap(mapping + bytes, extra);
    heap->mapping = mapping;
    heap->mapping_bytes = lay_out(heap, mapping, regions);
    return true;
}

static bool map_default(vlhgc_heap *heap, uint64_t region_size) {
    if (map(heap, SPARE_FACTOR, true))
        return true;
    while (!map(heap, 2, true)) {
        uint64_t smaller = heap->options.heap_limit / 4 * 3;
        if (smaller < MIN_DEFAULT_LIMIT || smaller / heap->region_bytes < MIN_REGIONS)
            return false;
        adopt_limit(heap, smaller, region_size);
    }
    return true;
}

/* A small program stays within the first huge page's worth, and pays for no more than it uses.
 * The space beyond the limit is used sparsely, if at all. */
static void advise_pages(vlhgc_heap *heap) {
    vlhgc_memory_advise_huge(heap->mapping, heap->mapping_bytes, false);
    if (heap->options.huge_pages && !heap->options.stress)
        vlhgc_memory_advise_huge(heap->geometry.start + HUGE_PAGE_BYTES,
                                 excess(heap->options.heap_limit, HUGE_PAGE_BYTES), true);
}

/* Or a program that exits with its heap alive would be told of leaks. */
static void show_to_leak_checker(vlhgc_heap *heap, bool shown) {
    size_t regions = heap->geometry.bytes / heap->region_bytes;
    vlhgc_memory_holds_pointers(heap->regions, regions * sizeof *heap->regions, shown);
    vlhgc_memory_holds_pointers(heap->types, MAX_TYPES * sizeof *heap->types, shown);
}

bool vlhgc_space_reserve(vlhgc_heap *heap, vlhgc_error *error) {
    uint64_t limit_bytes = heap->options.heap_limit, region_size = heap->options.region_size;
    heap->limit_is_default = limit_bytes == OPTION_AUTO;
    if (heap->limit_is_default)
        limit_bytes = min_of(vlhgc_system_memory_bytes("") / 2, MAX_HEAP_BYTES / SPARE_FACTOR);
    adopt_limit(heap, limit_bytes, region_size);
    if (heap->region_limit < MIN_REGIONS || heap->region_limit > MAX_REGIONS) {
        (void)snprintf(error->message, sizeof error->message,
                       "heap_limit=%" PRIu64 "K makes %zu regions of region_size=%zuK; "
                       "there must be %d to %d",
                       limit_bytes / KIB, heap->region_limit, heap->region_bytes / KIB, MIN_REGIONS,
                       MAX_REGIONS);
        return false;
    }
    if (heap->limit_is_default
            ? !map_default(heap, region_size)
            : !map(heap, SPARE_FACTOR, true) && !map(heap, 2, true) && !map(heap, 1, false)) {
        uint64_t bytes = heap->options.heap_limit, unit = bytes % MIB           ? KIB
                                                          : bytes % (KIB * MIB) ? MIB
                                                                                : KIB * MIB;
        (void)snprintf(
            error->message, sizeof error->message,
            "cannot reserve address space for heap_limit=%" PRIu64 "%s (%" PRIu64
            " bytes) and its tables: lower it, or raise the limit of ulimit -v or of overcommit",
            bytes / unit,
            unit == KIB   ? "K"
            : unit == MIB ? "M"
                          : "G",
            bytes);
        return false;
    }
    heap->geometry.value_mask = ~(word)(WORD_BYTES - 1);
    heap->geometry.value_start = (uintptr_t)heap->geometry.start;
    heap->geometry.reference_tags = 1;
    advise_pages(heap);
    show_to_leak_checker(heap, true);
    return true;
}

void vlhgc_space_unreserve(vlhgc_heap *heap) {
    show_to_leak_checker(heap, false);
    vlhgc_memory_poison(heap->geometry.start, heap->region_count * heap->region_bytes, false);
    vlhgc_memory_unmap(heap->mapping, heap->mapping_bytes);
}
