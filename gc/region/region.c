#include "gc/region/region.h"

#include <string.h>

/* Holes are offered to survivors if they make up this part of their region or more. Filling less
 * would gain little, and make a region of settled objects young again. */
enum { REFILL_DIVISOR = 16 };

/* ---- What is derived ---- */

static unsigned flags_for(const struct space *space, const struct region *region) {
    unsigned tracked = takes_cards(region) ? TRACKED : 0;
    unsigned mixed = region->mixed ? MIXED : 0;
    switch (region->state) {
    case REGION_EDEN:
        return WANTED | mixed;
    case REGION_SURVIVOR:
        return tracked;
    case REGION_OLD:
        return OLD | mixed | tracked | (tracked || space->marking ? WANTED : 0) |
               (region->list_state == VLHGC_LIST_REBUILDING ? REBUILDING : 0);
    case REGION_EVACUATING:
        return IN_SET | tracked; /* some objects may have to stay */
    case REGION_IN_PLACE:
        return IN_SET | tracked | IN_PLACE;
    case REGION_SLIDING:
        return IN_SET | tracked | IN_PLACE | SLIDING;
    default:
        return 0;
    }
}

static size_t refillable_bytes(const struct space *space, const struct region *region) {
    if (region->state == REGION_EDEN || region->mixed || region->large || region->target ||
        region->inherited)
        return 0;
    size_t bytes = resident_hole_bytes(space, region);
    return bytes >= space->region_bytes / REFILL_DIVISOR ? bytes : 0;
}

/* A sweeping helper and an allocating thread may be here at once, for different regions. They
 * change different indexes and totals, so each writes only what changes. */
static void adjust(uint64_t *total, size_t *share, size_t bytes) {
    if (*share == bytes)
        return;
    *total += bytes - *share;
    *share = bytes;
}

void vlhgc_region_derive(struct space *space, region_id r) {
    struct region *region = &space->regions[r];
    unsigned flags = flags_for(space, region);
    if (flags != flags_of(&space->geometry, r))
        for (region_id each = r; each <= r + region->leaves; each++)
            store_byte(&space->geometry.flags[each], flags);
    adjust(&space->refillable_bytes, &region->refillable_bytes, refillable_bytes(space, region));
    bit_assign(space->indexes[INDEX_EDEN], r, region->state == REGION_EDEN);
    bit_assign(space->indexes[INDEX_SURVIVOR], r, region->state == REGION_SURVIVOR);
    bit_assign(space->indexes[INDEX_LARGE], r, region->large && has_objects(region));
    bit_assign(space->indexes[INDEX_TARGET], r, region->target);
    bit_assign(space->indexes[INDEX_REFILLABLE], r, region->refillable_bytes);
    bool old = region->state == REGION_OLD;
    bit_assign(space->indexes[INDEX_LENT], r, old && region->mixed);
    bit_assign(space->indexes[INDEX_FREE_PAGES], r,
               old && !region->mixed && region->has_free_pages);
    region_changed(space, r);
}

region_id vlhgc_region_take_changed(struct space *space, region_id from) {
    uint8_t *found = memchr(space->changed + from, true, space->region_count - from);
    if (!found)
        return NO_REGION;
    *found = false;
    return (region_id)(found - space->changed);
}

/* ---- The state machines ---- */

#define BIT(state) (1U << (state))

void vlhgc_region_become(struct space *space, region_id r, enum region_state state) {
    static const unsigned successors[REGION_STATES] = {
        [REGION_FREE] = BIT(REGION_EDEN) | BIT(REGION_SURVIVOR),
        [REGION_EDEN] = BIT(REGION_EVACUATING) | BIT(REGION_IN_PLACE),
        [REGION_SURVIVOR] = BIT(REGION_OLD),
        [REGION_OLD] =
            BIT(REGION_EDEN) | BIT(REGION_EVACUATING) | BIT(REGION_IN_PLACE) | BIT(REGION_FREE),
        [REGION_EVACUATING] = BIT(REGION_OLD) | BIT(REGION_FREE),
        [REGION_IN_PLACE] = BIT(REGION_SLIDING) | BIT(REGION_OLD) | BIT(REGION_FREE),
        [REGION_SLIDING] = BIT(REGION_OLD) | BIT(REGION_FREE),
    };
    struct region *region = &space->regions[r];
    ASSERT(successors[region->state] & BIT(state));
    bool moves = state == REGION_EVACUATING || state == REGION_SLIDING;
    ASSERT(!moves || (!region->pins && !region->large));
    if (state == REGION_EVACUATING || state == REGION_IN_PLACE) {
        ASSERT(region->list_state == VLHGC_LIST_ACCURATE);
        /* Nothing may be copied into a region that is being collected. */
        region->holes = NULL;
        region->hole_bytes = 0;
        region->unswept = region->mixed = region->has_free_pages = false;
        vlhgc_region_review_pins(space, r);
    }
    if (moves)
        region->inherited = false;
    if (state == REGION_EDEN) {
        ASSERT(region->list_state == VLHGC_LIST_ACCURATE);
        region->has_bits = region->indexed = region->state == REGION_OLD;
        space->eden_regions += 1 + region->leaves;
    }
    if (region->state == REGION_EDEN)
        space->eden_regions -= 1 + region->leaves;
    region->state = (uint8_t)state;
    vlhgc_region_set_target(space, r, false);
}

void vlhgc_region_set_list_state(struct space *space, region_id r, vlhgc_list_state state) {
    static const unsigned dropped = BIT(VLHGC_LIST_OVERFLOWED) | BIT(VLHGC_LIST_STABLE);
    static const unsigned successors[] = {
        [VLHGC_LIST_ACCURATE] = dropped,
        [VLHGC_LIST_OVERFLOWED] = BIT(VLHGC_LIST_REBUILDING),
        [VLHGC_LIST_STABLE] = BIT(VLHGC_LIST_REBUILDING),
        [VLHGC_LIST_REBUILDING] = dropped | BIT(VLHGC_LIST_ACCURATE),
    };
    struct region *region = &space->regions[r];
    ASSERT(successors[region->list_state] & BIT(state));
    region->list_state = (uint8_t)state;
    vlhgc_region_set_target(space, r, false);
}

void vlhgc_region_set_target(struct space *space, region_id r, bool target) {
    struct region *region = &space->regions[r];
    ASSERT(!target || (region->state == REGION_OLD && region->list_state == VLHGC_LIST_ACCURATE));
    if (target != region->target)
        space->target_count += (size_t)target - region->target;
    region->target = target;
    vlhgc_region_derive(space, r);
}

void vlhgc_regions_set_marking(struct space *space, bool marking) {
    space->marking = marking;
    EACH_REGION (space, r)
        vlhgc_region_derive(space, r);
}

/* What the program has left unused, and has not given back as holes, is dark matter. */
void vlhgc_region_set_mixed(struct space *space, region_id r, bool mixed) {
    struct region *region = &space->regions[r];
    ASSERT(region->state == REGION_OLD && !region->unswept && !region->returned_bytes);
    region->mixed = mixed;
    region->blank = false;
    region->indexed = true;
    vlhgc_region_set_bytes(space, r, region->used_bytes,
                           space->region_bytes - region->used_bytes - region->hole_bytes);
}

void vlhgc_regions_set_inherited(struct space *space, bool inherited) {
    EACH_REGION (space, r) {
        space->regions[r].inherited = inherited && space->regions[r].state == REGION_OLD;
        vlhgc_region_derive(space, r);
    }
}

/* ---- Pins ---- */

void vlhgc_region_pin(struct space *space, region_id r) {
    space->regions[r].pins++;
    bit_assign(space->indexes[INDEX_PINNED], r, !space->regions[r].large);
    region_changed(space, r);
}

void vlhgc_region_unpin(struct space *space, region_id r) {
    ASSERT(space->regions[r].pins > 0);
    space->regions[r].pins--;
    region_changed(space, r);
}

void vlhgc_region_review_pins(struct space *space, region_id r) {
    if (!space->regions[r].pins)
        bit_assign(space->indexes[INDEX_PINNED], r, false);
}

/* ---- Bytes ---- */

void vlhgc_region_set_bytes(struct space *space, region_id r, size_t used, size_t dark) {
    ASSERT(used + dark <= span_bytes(space, r));
    adjust(&space->used_bytes, &space->regions[r].used_bytes, used);
    adjust(&space->dark_bytes, &space->regions[r].dark_bytes, dark);
    vlhgc_region_derive(space, r);
}

/* Nothing is derived from these while the program allocates in the region, so the mark's helper may
 * be changing its other fields. */
void vlhgc_region_allocated(struct space *space, region_id r, size_t bytes) {
    struct region *region = &space->regions[r];
    ASSERT(region->state == REGION_EDEN || region->mixed);
    space->allocated_bytes += bytes;
    space->pretenured_bytes += region->state == REGION_OLD ? bytes : 0;
    space->used_bytes += bytes;
    region->used_bytes += bytes;
    region->indexed = false;
    region_changed(space, r);
}

void vlhgc_region_measured(struct space *space, region_id r, size_t live_bytes) {
    struct region *region = &space->regions[r];
    if (live_bytes && live_bytes == region->used_bytes && region->state == REGION_OLD)
        return;
    region->holes = NULL;
    region->hole_bytes = 0;
    region->has_free_pages = false;
    region->unswept = region->state == REGION_OLD && live_bytes;
    region->swept_group = region->group;
    vlhgc_region_set_bytes(space, r, live_bytes, 0);
}

void vlhgc_region_examined(struct space *space, region_id r, unsigned age) {
    space->regions[r].examined_age = (uint8_t)age;
    space->regions[r].examined_at = space->allocated_bytes;
}

void vlhgc_region_compacted(struct space *space, region_id r, size_t bytes, unsigned group) {
    ASSERT(space->regions[r].state == REGION_SLIDING);
    vlhgc_region_set_group(space, r, group);
    vlhgc_region_set_bytes(space, r, bytes, 0);
}

/* ---- Ages ---- */

void vlhgc_region_set_group(struct space *space, region_id r, unsigned group) {
    ASSERT(context_of(space->options, group) ==
           context_of(space->options, space->regions[r].group));
    space->regions[r].group = (uint16_t)group;
    region_changed(space, r);
}

void vlhgc_region_admit(struct space *space, region_id r, unsigned group) {
    struct region *region = &space->regions[r];
    vlhgc_region_set_group(space, r, (unsigned)min_of(group, region->group));
    region->examined_age = (uint8_t)min_of(region->examined_age, age_of(space->options, group));
}

void vlhgc_regions_age(struct space *space) {
    EACH_REGION (space, r) {
        struct region *region = &space->regions[r];
        region->group += age_of(space->options, region->group) < space->options->max_age;
        region_changed(space, r);
    }
}
