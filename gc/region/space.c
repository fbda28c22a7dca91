#include "gc/region/space.h"

#include "gc/region/frontier.h"
#include "gc/region/objects.h"
#include "gc/region/pages.h"
#include "gc/region/sweep.h"
#include "lib/memory.h"

/* Under `stress`, at least so many regions are used in turn before a vacated one comes back. */
enum { QUARANTINE_REGIONS = 128 };

/* ---- Setting up ---- */

void vlhgc_space_lay_out(struct space *space, struct layout *layout, const struct options *options,
                         size_t regions) {
    size_t bytes = regions * options->region_size;
    space->options = options;
    space->region_bytes = options->region_size;
    space->page_bytes = vlhgc_memory_page_bytes();
    space->geometry.region_shift = highest_bit(options->region_size);
    space->geometry.bytes = bytes;
    space->tables.count = 0;
    layout->in_step = &space->tables;
    space->memory = vlhgc_layout_place(layout, bytes, NEVER_SMALL);
    space->geometry.start = space->memory.start;
    space->live = place(layout, bytes / BITMAP_DIVISOR, 1);
    space->marked = place(layout, bytes / BITMAP_DIVISOR, 1);
    space->scratch = place(layout, bytes / BITMAP_DIVISOR, 1);
    /* Any word of a slot may be looked up here, by the inline barrier too. */
    space->geometry.flags =
        (uint8_t *)vlhgc_layout_place(layout, regions, IN_STEP | READABLE).start;
    space->changed = place(layout, regions, 1);
    space->regions = place(layout, regions, sizeof *space->regions);
    for (size_t i = 0; i < INDEXES; i++)
        space->indexes[i] = place(layout, divide_up(regions, 64), sizeof(uint64_t));
}

void vlhgc_space_init(struct space *space, const struct type *types) {
    space->types = types;
    space->geometry.value_mask = ~(word)(WORD_BYTES - 1);
    space->geometry.value_start = (uintptr_t)space->geometry.start;
    space->geometry.reference_tags = 1;
    vlhgc_frontier_init(space);
}

void vlhgc_space_destroy(struct space *space) {
    vlhgc_frontier_retreat(space);
    vlhgc_pool_destroy(&space->frontier.pool);
    vlhgc_memory_poison(space->geometry.start, space->region_count * space->region_bytes, false);
}

void vlhgc_space_add_side_table(struct space *space, struct side_table table) {
    ASSERT(space->side_table_count < MAX_SIDE_TABLES);
    space->side_tables[space->side_table_count++] = table;
}

bool vlhgc_space_add_late_table(struct space *space, struct extent table, size_t divisor) {
    size_t regions = divide_up(space->memory.committed, space->region_bytes);
    ASSERT(space->tables.count < MAX_TABLES);
    if (!extent_holds(&table, min_of(regions * space->region_bytes / divisor, table.bytes)))
        return false;
    space->tables.each[space->tables.count++] = table;
    vlhgc_space_add_side_table(space, (struct side_table){table.start, divisor, true, 0});
    return true;
}

void vlhgc_space_use_interior_pointers(struct space *space) {
    space->interior_pointers = true;
}

void vlhgc_space_use_alignment(struct space *space) {
    space->aligned_objects = true;
}

void vlhgc_space_use_tags(struct space *space, unsigned reference_tags) {
    space->geometry.reference_tags = reference_tags;
}

void vlhgc_space_use_boxing(struct space *space, word mask, word bits) {
    space->geometry.value_mask = mask | (word)plain_address((void *)UINTPTR_MAX);
    space->geometry.value_start = bits | (uintptr_t)space->geometry.start;
}

/* ---- Taking ---- */

/* The first of `count` adjacent bits in [from, end) that equal `wanted`; or NO_REGION. */
static region_id find_run(const uint64_t *bits, bool wanted, size_t from, size_t end,
                          size_t count) {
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
static region_id find_free(struct space *space, size_t count) {
    const uint64_t *in_use = space->indexes[INDEX_IN_USE];
    region_id found = NO_REGION;
    if (space->options->stress) {
        size_t window = 2 * space->regions_in_use + count + QUARANTINE_REGIONS;
        found = find_run(in_use, false, space->stress_cursor,
                         min_of(window, reserved_regions(space)), count);
    } else if (space->regions_committed >= space->regions_in_use + count) {
        found = find_run(space->indexes[INDEX_SPARE], true, 0, space->region_count, count);
    }
    if (found == NO_REGION)
        found = find_run(in_use, false, 0, reserved_regions(space), count);
    space->stress_cursor = found + count;
    return found;
}

/* Finds adjacent free regions for so many bytes, and counts them as in use. */
static region_id take_run(struct space *space, size_t bytes) {
    size_t count = divide_up(bytes, space->region_bytes);
    uint64_t charge = min_of(round_up(bytes, space->page_bytes), count * space->region_bytes);
    region_id first = charge <= free_bytes(space) ? find_free(space, count) : NO_REGION;
    if (first == NO_REGION || !vlhgc_pages_commit(space, (first + count) * space->region_bytes))
        return NO_REGION;
    if (space->guarded && !vlhgc_pages_open(space, first, count))
        return NO_REGION;
    if (first < space->region_count)
        vlhgc_memory_poison(region_start(space, first),
                            min_of(count, space->region_count - first) * space->region_bytes,
                            false);
    for (region_id r = first; r < first + count; r++) {
        struct region *region = &space->regions[r];
        ASSERT(region->state == REGION_FREE);
        region->taken_at = region->examined_at = space->allocated_bytes;
        vlhgc_pages_hold(space, r);
        bit_set(space->indexes[INDEX_IN_USE], r);
    }
    space->regions_in_use += count;
    store_word(&space->region_count, max_of(space->region_count, first + count));
    vlhgc_pages_trim(space, space->options->heap_limit);
    return first;
}

region_id vlhgc_space_take(struct space *space, enum region_state state, unsigned group) {
    region_id r = take_run(space, space->region_bytes);
    if (r == NO_REGION)
        return NO_REGION;
    space->regions[r].group = (uint16_t)group;
    space->regions[r].examined_age = (uint8_t)age_of(space->options, group);
    vlhgc_region_become(space, r, state);
    vlhgc_sweep_empty(space, r);
    vlhgc_frontier_prepare_tables(space, r);
    return r;
}

/* Most large objects die young, and the next finds their pages. So those behind it stay for now, if
 * the limit allows. */
region_id vlhgc_space_take_large(struct space *space, unsigned group, size_t bytes) {
    size_t count = divide_up(bytes, space->region_bytes);
    region_id spine = take_run(space, bytes);
    if (spine == NO_REGION)
        return NO_REGION;
    space->regions[spine].group = (uint16_t)group;
    space->regions[spine].large = true;
    space->regions[spine].leaves = (uint32_t)count - 1;
    for (region_id leaf = spine + 1; leaf < spine + count; leaf++) {
        space->regions[leaf].state = REGION_LEAF;
        space->regions[leaf].spine = (uint32_t)spine;
        region_changed(space, leaf);
    }
    vlhgc_region_become(space, spine, REGION_EDEN);
    vlhgc_region_allocated(space, spine, bytes);
    if (held_bytes(space) > space->options->heap_limit)
        vlhgc_pages_return(space, spine);
    return spine;
}

void vlhgc_space_set_lead(struct space *space, region_id spine, size_t bytes) {
    space->regions[spine].lead_bytes = (uint32_t)bytes;
    vlhgc_region_set_bytes(space, spine, space->regions[spine].used_bytes - bytes, 0);
    space->allocated_bytes -= bytes;
}

/* ---- Giving back ---- */

void vlhgc_space_release(struct space *space, region_id first) {
    const struct region *region = &space->regions[first];
    size_t count = 1 + (size_t)region->leaves;
    ASSERT(!region->used_bytes && !region->dark_bytes && !region->holes && !region->pins);
    vlhgc_region_become(space, first, REGION_FREE);
    vlhgc_region_review_pins(space, first);
    for (region_id r = first; r < first + count; r++) {
        space->regions[r] = (struct region){.examined_at = space->allocated_bytes,
                                            .returned_bytes = space->regions[r].returned_bytes,
                                            .stale_marks = space->regions[r].stale_marks,
                                            .tables_ready = space->regions[r].tables_ready};
        bit_clear(space->indexes[INDEX_IN_USE], r);
        vlhgc_pages_spare(space, r);
        region_changed(space, r);
    }
    space->regions_in_use -= count;
    vlhgc_memory_poison(region_start(space, first), count * space->region_bytes, true);
    if (space->options->stress) {
        space->guarded = true;
        vlhgc_pages_discard(space, first, count);
        vlhgc_pages_close(space, first, count);
    }
}
