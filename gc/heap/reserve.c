/* The heap's one mapping: how large it is, and where each table lies in it.
 *
 * Every table is reserved for the worst case, and committed as it is used (lib/layout.h). Those
 * that a collection cannot do without grow in step with the regions, before the regions are taken.
 * The stacks and the card lists grow as they fill, and a collection gets by if they cannot. */
#include <inttypes.h>
#include <stdio.h>

#include "gc/heap/heap.h"
#include "gc/region/space.h"
#include "lib/memory.h"
#include "lib/system.h"

enum {
    MIN_REGIONS = 4,
    MAX_REGIONS = 1 << 22,
    /* Large objects never move, so they get this many times the limit to find a gap in. */
    SPARE_FACTOR = 4,
    /* A small heap gets about so many regions: enough for eden, survivors and every age. */
    USUAL_REGIONS = 256,
    /* The smallest heap has so many. */
    FEW_REGIONS = 16,
    /* A table is small up to this part of the limit. That takes in most of those with an entry for
     * each region, which are many. */
    SMALL_TABLE_DIVISOR = 2048
};
#define MAX_HEAP_BYTES ((uint64_t)CARD_BYTES << 32) /* a card's number has 32 bits */
#define MIN_DEFAULT_LIMIT (4 * MIB)
#define SMALL_TABLE_BYTES MIB /* and up to this size in any heap */

struct reservation {
    vlhgc_heap *heap;
    lay_out_fn *lay_out_more;
    uint64_t region_size; /* as the program gave it */
};

/* The regions are the first of the large tables. */
static struct layout lay_out(const struct reservation *reservation, char *small_start,
                             char *large_start, size_t regions) {
    vlhgc_heap *heap = reservation->heap;
    struct layout layout = {.small_start = small_start,
                            .large_start = large_start,
                            .most_small_bytes = max_of(
                                heap->options.heap_limit / SMALL_TABLE_DIVISOR, SMALL_TABLE_BYTES)};
    vlhgc_space_lay_out(&heap->space, &layout, &heap->options, regions);
    vlhgc_types_lay_out(&heap->types, &layout);
    vlhgc_remset_lay_out(&heap->remset, &layout, &heap->space);
    vlhgc_roots_lay_out(&heap->roots, &layout, &heap->space);
    vlhgc_notes_lay_out(&heap->notes, &layout, &heap->space);
    vlhgc_mark_lay_out(&heap->mark, &layout, &heap->space);
    vlhgc_copy_lay_out(&heap->copier, &layout, &heap->space);
    vlhgc_stats_lay_out(&heap->stats, &layout, &heap->space);
    reservation->lay_out_more(heap, &layout);
    return layout;
}

/* Small regions make each cycle of `stress` cheap, but it can only close whole pages. */
static size_t default_region_bytes(const struct options *options, uint64_t limit_bytes) {
    uint64_t least = BLOCK_BYTES, most = MIB;
    if (options->stress) {
        least = clamp(limit_bytes / FEW_REGIONS, least, vlhgc_memory_page_bytes());
        most = max_of(least, 64 * KIB);
    }
    return (size_t)1 << highest_bit(clamp(limit_bytes / USUAL_REGIONS, least, most));
}

static size_t region_limit(const struct options *options) {
    return options->heap_limit / options->region_size;
}

static void adopt_limit(const struct reservation *reservation, uint64_t limit_bytes) {
    struct options *options = &reservation->heap->options;
    options->region_size = reservation->region_size == OPTION_AUTO
                               ? default_region_bytes(options, limit_bytes)
                               : reservation->region_size;
    size_t regions = limit_bytes / options->region_size;
    if (options->limit_is_default)
        regions = min_of(regions, MAX_REGIONS / SPARE_FACTOR);
    options->heap_limit = regions * options->region_size;
}

/* With `polite`, it succeeds only if half as much again is left for the rest of the program. */
static bool map(const struct reservation *reservation, size_t spare_factor, bool polite) {
    vlhgc_heap *heap = reservation->heap;
    size_t regions = min_of(region_limit(&heap->options) * spare_factor,
                            min_of(MAX_REGIONS, MAX_HEAP_BYTES / heap->options.region_size));
    struct layout measured = lay_out(reservation, NULL, NULL, regions);
    size_t small_bytes = round_up(measured.small_bytes, COMMIT_STEP_BYTES);
    size_t large_offset = round_up(small_bytes, HUGE_PAGE_BYTES);
    size_t bytes = large_offset + round_up(measured.large_bytes, HUGE_PAGE_BYTES);
    size_t extra = polite ? round_up(bytes / 2, HUGE_PAGE_BYTES) : 0;
    char *mapping = vlhgc_memory_reserve(bytes, extra);
    if (!mapping)
        return false;
    vlhgc_memory_advise_huge(mapping, bytes, false);
    char *large_start = mapping + large_offset, *small_start = large_start - small_bytes;
    if (!vlhgc_memory_commit(small_start, small_bytes) ||
        lay_out(reservation, small_start, large_start, regions).refused) {
        vlhgc_memory_unmap(mapping, bytes);
        return false;
    }
    heap->mapping = mapping;
    heap->mapping_bytes = bytes;
    return true;
}

static bool map_named_limit(const struct reservation *reservation) {
    return map(reservation, SPARE_FACTOR, true) || map(reservation, 2, true) ||
           map(reservation, 1, false);
}

static bool map_default_limit(const struct reservation *reservation) {
    const struct options *options = &reservation->heap->options;
    if (map(reservation, SPARE_FACTOR, true))
        return true;
    while (!map(reservation, 2, true)) {
        uint64_t smaller = options->heap_limit / 4 * 3;
        if (smaller < MIN_DEFAULT_LIMIT || smaller / options->region_size < MIN_REGIONS)
            return false;
        adopt_limit(reservation, smaller);
    }
    return true;
}

static void explain_failure(uint64_t bytes, vlhgc_error *error) {
    unsigned power = bytes % MIB ? 1 : bytes % (KIB * MIB) ? 2 : 3;
    (void)snprintf(error->message, sizeof error->message,
                   "cannot reserve address space for heap_limit=%" PRIu64 "%c (%" PRIu64
                   " bytes) and its tables: lower it, or raise the limit of ulimit -v or of "
                   "overcommit",
                   bytes >> 10 * power, " KMG"[power], bytes);
}

bool vlhgc_heap_reserve(vlhgc_heap *heap, lay_out_fn *lay_out_more, vlhgc_error *error) {
    struct options *options = &heap->options;
    const struct reservation reservation = {heap, lay_out_more, options->region_size};
    uint64_t limit_bytes = options->heap_limit;
    options->limit_is_default = limit_bytes == OPTION_AUTO;
    if (options->limit_is_default)
        limit_bytes = min_of(vlhgc_system_memory_bytes("") / 2, MAX_HEAP_BYTES / SPARE_FACTOR);
    adopt_limit(&reservation, limit_bytes);
    if (region_limit(options) < MIN_REGIONS || region_limit(options) > MAX_REGIONS) {
        (void)snprintf(error->message, sizeof error->message,
                       "heap_limit=%" PRIu64 "K makes %zu regions of region_size=%" PRIu64 "K; "
                       "there must be %d to %d",
                       limit_bytes / KIB, region_limit(options), options->region_size / KIB,
                       MIN_REGIONS, MAX_REGIONS);
        return false;
    }
    if (!(options->limit_is_default ? map_default_limit : map_named_limit)(&reservation)) {
        explain_failure(options->heap_limit, error);
        return false;
    }
    return true;
}
