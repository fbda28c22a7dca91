#include "gc/region/pages.h"

#include <string.h>

#include "gc/region/holes.h"
#include "gc/region/objects.h"
#include "gc/region/sweep.h"
#include "lib/memory.h"

/* ---- Huge pages ---- */

/* A small program stays within the first huge page's worth, and pays for no more than it uses.
 * The space beyond the limit is used sparsely, if at all. */
static void advise_huge(struct space *space, uint64_t from) {
    const struct options *options = space->options;
    uint64_t end = min_of(space->memory.committed, options->heap_limit);
    from = max_of(from, HUGE_PAGE_BYTES);
    if (options->huge_pages && !options->stress)
        vlhgc_memory_advise_huge(space->geometry.start + from, excess(end, from), !space->sparse);
}

static void set_sparse(struct space *space, bool sparse) {
    if (sparse == space->sparse)
        return;
    space->sparse = sparse;
    advise_huge(space, 0);
}

/* The system makes a huge page of whatever part of one is resident, and so takes returned pages
 * back unasked. A little of that is tolerated, as huge pages are much faster. They come back only
 * well below that amount, which keeps the answer steady. */
static void review_huge_pages(struct space *space) {
    enum { TOLERATED_DIVISOR = 32 };
    const uint64_t small_heap_bytes = 256 * MIB; /* one that is growing may soon be so large */
    uint64_t bytes =
        max_of(committed_bytes(space), min_of(space->options->heap_limit, small_heap_bytes));
    uint64_t tolerated = bytes / TOLERATED_DIVISOR / (space->sparse ? 2 : 1);
    set_sparse(space, space->returned_bytes + space->spare_returned_bytes > tolerated);
}

/* ---- Committing ---- */

/* The regions come first, as the tables never shrink: those of a huge request that is refused would
 * take what the system has left. */
bool vlhgc_pages_commit(struct space *space, uint64_t end) {
    uint64_t from = space->memory.committed;
    if (end <= from)
        return true;
    end = min_of(round_up(end, HUGE_PAGE_BYTES), space->memory.bytes);
    size_t regions = min_of(divide_up(end, space->region_bytes), reserved_regions(space));
    struct extent grown = space->memory;
    bool granted = vlhgc_extent_grow(&grown, end) &&
                   vlhgc_tables_grow(&space->tables, regions, reserved_regions(space));
    if (granted) {
        space->memory = grown;
        advise_huge(space, from);
    } else if (grown.committed > from) {
        vlhgc_extent_shrink(&grown, from);
        vlhgc_memory_advise_huge(space->geometry.start + from, end - from, false);
    }
    if (granted || end - from <= max_of(space->region_bytes, HUGE_PAGE_BYTES))
        space->refused = !granted;
    return granted;
}

void vlhgc_pages_rest(struct space *space) {
    set_sparse(space, true);
    size_t count = space->region_count;
    while (count && !bit_test(space->indexes[INDEX_IN_USE], count - 1) &&
           !bit_test(space->indexes[INDEX_SPARE], count - 1))
        count--;
    uint64_t from = round_up(count * space->region_bytes, HUGE_PAGE_BYTES);
    uint64_t bytes = excess(space->memory.committed, from);
    vlhgc_extent_shrink(&space->memory, from);
    if (space->memory.committed == from) {
        vlhgc_memory_advise_huge(space->geometry.start + from, bytes, false);
        space->refused = space->refused && !bytes;
    }
}

uint64_t vlhgc_pages_denied_bytes(const struct space *space) {
    uint64_t addresses = space->refused ? space->memory.committed : space->geometry.bytes;
    return excess(space->options->heap_limit, addresses - space->returned_bytes);
}

/* ---- The tables ---- */

static void release_part(void *table, size_t divisor, uint64_t offset, uint64_t bytes) {
    uint64_t first = divide_up(offset, divisor);
    vlhgc_memory_release((char *)table + first, excess((offset + bytes) / divisor, first));
}

/* Where there are no objects the tables say nothing, so their whole pages can go as well. */
static void release_tables(struct space *space, uint64_t offset, uint64_t bytes) {
    release_part(space->live, BITMAP_DIVISOR, offset, bytes);
    release_part(space->scratch, BITMAP_DIVISOR, offset, bytes);
    if (!sweep_is_running(space)) /* or else a helper may be clearing it */
        release_part(space->marked, BITMAP_DIVISOR, offset, bytes);
    for (size_t i = 0; i < space->side_table_count; i++)
        if (space->side_tables[i].parallel)
            release_part(space->side_tables[i].start, space->side_tables[i].divisor, offset, bytes);
}

/* ---- Regions in use ---- */

static void set_returned(struct space *space, region_id r, size_t bytes) {
    space->returned_bytes += bytes - space->regions[r].returned_bytes;
    space->regions[r].returned_bytes = bytes;
}

/* A call to the system takes about as long as giving back so many bytes does, and so does following
 * so many holes. */
#define CALL_BYTES (32 * KIB)
enum { HOLES_PER_CALL = 128 };

static size_t release(struct space *space, char *start, size_t bytes, uint64_t *work) {
    if (bytes < space->page_bytes)
        return 0;
    size_t released = vlhgc_memory_release(start, bytes);
    release_tables(space, offset_of(&space->geometry, start), bytes);
    *work += CALL_BYTES + released;
    return released;
}

/* Each hole keeps the page with its link. Pages that were returned earlier are counted anew, as
 * they still lie in some hole. */
uint64_t vlhgc_pages_return(struct space *space, region_id r) {
    struct region *region = &space->regions[r];
    uint64_t work = 0;
    size_t returned = 0;
    if (region->large)
        returned = release(space, region_top(space, r),
                           span_bytes(space, r) - region->lead_bytes - region->used_bytes, &work);
    for (struct hole *hole = region->holes; hole; hole = hole->next) {
        returned += release(space, (char *)(hole + 1), hole->bytes - sizeof *hole, &work);
        work += CALL_BYTES / HOLES_PER_CALL;
    }
    set_returned(space, r + region->leaves, returned);
    region->has_free_pages = false;
    vlhgc_region_derive(space, r);
    review_huge_pages(space);
    return work;
}

void vlhgc_pages_reclaim(struct space *space, region_id r) {
    if (!space->regions[r].returned_bytes)
        return;
    set_returned(space, r, 0);
    space->regions[r].has_free_pages = true;
    vlhgc_region_derive(space, r);
    vlhgc_pages_trim(space, space->options->heap_limit);
}

/* ---- Spare regions ---- */

void vlhgc_pages_hold(struct space *space, region_id r) {
    struct region *region = &space->regions[r];
    region->blank = !bit_test(space->indexes[INDEX_SPARE], r);
    space->regions_committed += region->blank;
    space->spare_returned_bytes -= region->returned_bytes;
    region->returned_bytes = 0;
    bit_clear(space->indexes[INDEX_SPARE], r);
}

void vlhgc_pages_spare(struct space *space, region_id r) {
    space->returned_bytes -= space->regions[r].returned_bytes;
    space->spare_returned_bytes += space->regions[r].returned_bytes;
    bit_set(space->indexes[INDEX_SPARE], r);
}

void vlhgc_pages_discard(struct space *space, region_id first, size_t count) {
    char *start = region_start(space, first);
    vlhgc_memory_poison(start, count * space->region_bytes, false);
    vlhgc_memory_discard(start, count * space->region_bytes);
    vlhgc_memory_poison(start, count * space->region_bytes, true);
    space->regions_committed -= count;
    for (region_id r = first; r < first + count; r++) {
        struct region *region = &space->regions[r];
        bit_clear(space->indexes[INDEX_SPARE], r);
        space->spare_returned_bytes -= region->returned_bytes;
        region->returned_bytes = 0;
        region->tables_ready = false;
    }
}

void vlhgc_pages_trim(struct space *space, uint64_t bytes) {
    const uint64_t *spare = space->indexes[INDEX_SPARE];
    while (committed_bytes(space) > bytes && space->regions_committed > space->regions_in_use) {
        size_t most = divide_up(committed_bytes(space) - bytes, space->region_bytes);
        size_t last = bits_find_last(spare, 0, space->region_count - 1), count = 1;
        while (count <= last && count < most && bit_test(spare, last - count))
            count++;
        region_id first = last + 1 - count;
        vlhgc_pages_discard(space, first, count);
        release_tables(space, first * space->region_bytes, count * space->region_bytes);
    }
    review_huge_pages(space);
}

/* ---- Under `stress` ---- */

/* Regions that are smaller than a page cannot be closed one by one, so they are filled as well. */
static void fill_small_regions(struct space *space, region_id first, size_t count, int byte) {
    if (space->region_bytes >= space->page_bytes)
        return;
    char *start = region_start(space, first);
    vlhgc_memory_poison(start, count * space->region_bytes, false);
    memset(start, byte, count * space->region_bytes);
    vlhgc_memory_poison(start, count * space->region_bytes, byte == WILD_BYTE);
}

void vlhgc_pages_close(struct space *space, region_id first, size_t count) {
    fill_small_regions(space, first, count, WILD_BYTE);
    vlhgc_memory_protect(region_start(space, first), count * space->region_bytes, false);
}

bool vlhgc_pages_open(struct space *space, region_id first, size_t count) {
    if (!vlhgc_memory_protect(region_start(space, first), count * space->region_bytes, true))
        return false;
    fill_small_regions(space, first, count, 0);
    return true;
}
