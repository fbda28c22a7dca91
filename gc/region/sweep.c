#include "gc/region/sweep.h"

#include <string.h>

#include "gc/region/holes.h"
#include "gc/region/objects.h"
#include "lib/memory.h"

/* With less than this part of a region free, the gaps that it had before a mark are not worth
 * finding again. */
enum { FULL_DIVISOR = 16 };

/* Empties a region's list of holes, and returns where the first is to be linked. */
static struct hole **start_list(struct region *region) {
    region->holes = NULL;
    region->hole_bytes = region->largest_hole_bytes = region->swept_holes = 0;
    if (region->unswept) /* a sweeping helper may be reading that of a fresh region */
        region->unswept = false;
    return &region->holes;
}

/* Returns where the next hole is to be linked. */
static struct hole **add_gap(struct region *region, struct hole **link, char *start,
                             const char *end) {
    size_t bytes = (size_t)(end - start);
    if (bytes < MIN_HOLE_BYTES)
        return link;
    struct hole *hole = *link = make_hole(start, bytes, NULL);
    region->swept_holes++;
    region->hole_bytes += bytes;
    region->largest_hole_bytes = max_of(region->largest_hole_bytes, bytes);
    return &hole->next;
}

static void conclude(struct space *space, region_id r) {
    struct region *region = &space->regions[r];
    size_t largest_gap =
        region->large ? span_bytes(space, r) - region->used_bytes : region->largest_hole_bytes;
    region->has_free_pages = largest_gap > space->page_bytes &&
                             !(region->large && region[region->leaves].returned_bytes);
    vlhgc_region_set_bytes(space, r, region->used_bytes,
                           span_bytes(space, r) - region->used_bytes - region->hole_bytes);
}

static char *end_of(word *header) {
    return (char *)header + header_bytes(*header);
}

/* Fetches the memory that a word of the bitmap stands for, if it has any objects. */
ALWAYS_INLINE void prefetch_objects(const struct space *space, size_t i) {
    const word *start = (const word *)space->geometry.start + i * 64;
    for (size_t done = 0; space->live[i] && done < 64; done += CACHE_LINE_BYTES / WORD_BYTES)
        __builtin_prefetch(start + done, 1);
}

/* Reading a header may miss the cache. So an object's end is read only where the next object
 * starts far enough away for a hole to lie between them. */
static void find_holes(struct space *space, region_id r, struct hole **link) {
    enum { WORDS_AHEAD = 8 };
    struct region *region = &space->regions[r];
    word *previous = NULL;
    char *start = region_start(space, r);
    size_t end = first_bit_of(space, r + 1) / 64;
    for (size_t i = first_bit_of(space, r) / 64; i < end; i++) {
        if (i + WORDS_AHEAD < end)
            prefetch_objects(space, i + WORDS_AHEAD);
        for (uint64_t bits = space->live[i]; bits; bits &= bits - 1) {
            word *header = (word *)space->geometry.start + i * 64 + lowest_bit(bits);
            if (!previous)
                link = add_gap(region, link, start, (char *)header);
            else if (header - previous >= (MIN_OBJECT_BYTES + MIN_HOLE_BYTES) / WORD_BYTES)
                link = add_gap(region, link, end_of(previous), (char *)header);
            previous = header;
        }
    }
    add_gap(region, link, previous ? end_of(previous) : start, start + space->region_bytes);
}

/* After a mark, `marked` has the objects that there were before. If those filled the region, a hole
 * is worth looking for only where one of them has died, and the others need not be gone through. */
static void find_new_holes(struct space *space, region_id r, struct hole **link) {
    struct region *region = &space->regions[r];
    word *words = (word *)space->geometry.start;
    size_t first = first_bit_of(space, r), end = first_bit_of(space, r + 1);
    for (size_t from = first; from < end;) {
        uint64_t dead = (space->marked[from / 64] & ~space->live[from / 64]) >> from % 64;
        if (!dead) {
            from = (from | 63) + 1;
            continue;
        }
        size_t bit = from + lowest_bit(dead), previous = bits_find_last(space->live, first, bit);
        from = bits_find(space->live, bit, end, true);
        char *start = previous == NO_BIT ? region_start(space, r) : end_of(words + previous);
        link = add_gap(region, link, start, (char *)(words + from));
    }
}

static void name_later_holes(struct hole *hole) {
    const struct hole *later = hole;
    for (int i = 0; later && i < HOLES_AHEAD; i++)
        later = later->next;
    for (; later; hole = hole->next, later = later->next) {
        hole->later_distance = (uint32_t)((const char *)later - (const char *)hole);
        hole->later_bytes = later->bytes;
    }
}

/* Making a hole writes to its page, which the child of a fork would then have to copy. */
void vlhgc_sweep(struct space *space, region_id r) {
    struct region *region = &space->regions[r];
    bool was_full = region->unswept && region->stale_marks && region->was_full;
    struct hole **link = start_list(region);
    if (!region->large && !region->inherited && is_worth_sweeping(space, region))
        (was_full ? find_new_holes : find_holes)(space, r, link);
    name_later_holes(region->holes);
    conclude(space, r);
}

void vlhgc_sweep_empty(struct space *space, region_id r) {
    struct region *region = &space->regions[r];
    add_gap(region, start_list(region), region_start(space, r), region_start(space, r + 1));
    conclude(space, r);
}

/* ---- After a global mark ---- */

void vlhgc_sweep_begin(struct space *space) {
    ASSERT(!sweep_is_running(space) && !space->eden_regions);
    uint64_t *marked = space->marked;
    space->marked = space->live;
    space->live = marked;
    EACH_REGION (space, r) {
        struct region *region = &space->regions[r];
        region->stale_marks = true;
        region->was_full =
            region->used_bytes >= space->region_bytes - space->region_bytes / FULL_DIVISOR;
    }
    space->next_to_sweep = 0;
    space->sweep_end = space->region_count;
    memset(space->swept_dark_bytes, 0, sizeof space->swept_dark_bytes);
    for (size_t context = 0; context < MAX_CONTEXTS; context++) {
        space->swept_holes[context].holes /= 2;
        space->swept_holes[context].bytes /= 2;
    }
}

void vlhgc_sweep_if_due(struct space *space, region_id r) {
    const struct region *region = &space->regions[r];
    if (!region->unswept)
        return;
    vlhgc_sweep(space, r);
    space->swept_dark_bytes[region->swept_group] += region->dark_bytes;
    struct hole_count *count = &space->swept_holes[context_of(space->options, region->group)];
    count->holes += region->swept_holes;
    count->bytes += region->hole_bytes;
}

/* A region that has been freed since the mark still has its stale marks. */
bool vlhgc_sweep_step(struct space *space) {
    if (space->next_to_sweep == space->sweep_end)
        return false;
    region_id r = space->next_to_sweep++;
    vlhgc_sweep_if_due(space, r);
    if (space->regions[r].stale_marks)
        vlhgc_bitmap_clear(space, space->marked, r);
    space->regions[r].stale_marks = false;
    return space->next_to_sweep < space->sweep_end;
}

void vlhgc_sweep_end(struct space *space) {
    ASSERT(space->next_to_sweep == space->sweep_end);
    space->next_to_sweep = space->sweep_end = 0;
}

void vlhgc_sweep_discard_marks(struct space *space) {
    vlhgc_memory_discard(space->marked, space->region_count * space->region_bytes / BITMAP_DIVISOR);
    for (region_id r = 0; r < space->region_count; r++)
        space->regions[r].stale_marks = space->regions[r].tables_ready = false;
    space->next_to_sweep = space->sweep_end = 0;
}
