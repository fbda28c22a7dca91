#include "gc/compact/plan.h"

#include "gc/region/holes.h"
#include "gc/region/pages.h"
#include "gc/region/sweep.h"
#include "gc/roots/sleepers.h"

/* ---- Finding objects, although their bits have been widened ---- */

static word *first_in_block(const struct space *space, size_t block) {
    size_t place = space->marked[block] >> FIRST_SHIFT;
    return place ? object_at_bit(&space->geometry, block * BLOCK_WORDS + place - 1) : NULL;
}

/* The next object whose header is in the same block; or NULL. */
static word *next_in_block(const struct space *space, const word *object) {
    size_t bit = bit_of(&space->geometry, object), end = round_up(bit + 1, BLOCK_WORDS);
    size_t next = bits_find(space->live, bit + object_bytes(object) / WORD_BYTES, end, true);
    return next < end ? object_at_bit(&space->geometry, next) : NULL;
}

#define EACH_IN_BLOCK(space, block, object)                      \
    for (word * (object) = first_in_block(space, block); object; \
         (object) = next_in_block(space, object))

/* The last object whose header is in this block, at or before a bit; or NULL. */
static word *last_up_to(const struct space *space, size_t block, size_t bit) {
    word *found = NULL;
    EACH_IN_BLOCK (space, block, object)
        if (bit_of(&space->geometry, object) <= bit)
            found = object;
    return found;
}

word *vlhgc_object_in_compaction(struct space *space, size_t offset) {
    size_t bit = offset / WORD_BYTES;
    if (!(flags_of(&space->geometry, offset >> space->geometry.region_shift) & SLIDING))
        return vlhgc_object_covering(space, offset);
    word *found = NULL;
    for (size_t block = bit / BLOCK_WORDS; !found && bit_test(space->live, bit); block--)
        found = last_up_to(space, block, bit);
    return found;
}

/* ---- Gaps ---- */

static bool may_need_gap(const struct space *space, const word *object) {
    return most_gap_bytes(object[-1]) || is_rooted(space, object);
}

/* Within its own region that is never above where it is, as that place would do. */
word *vlhgc_place_for(const struct space *space, const word *object, char *at, const char *end) {
    size_t alignment = most_gap_bytes(object[-1]) ? MOVABLE_ALIGNMENT : WORD_BYTES;
    word *place = (word *)(at + gap_bytes(at, alignment)) + 1;
    while (is_rooted(space, object) && (char *)place < end && place != object &&
           is_rooted(space, place))
        place += alignment / WORD_BYTES;
    return place;
}

/* Places a block's objects from `at` on, as far as `last`. Returns the end of that one. */
static char *lay_out_block(const struct space *space, size_t block, char *at, const char *end,
                           const word *last) {
    EACH_IN_BLOCK (space, block, object) {
        at = (char *)(vlhgc_place_for(space, object, at, end) - 1) + object_bytes(object);
        if (object == last)
            break;
    }
    return at;
}

word *vlhgc_address_in_padded_block(const struct space *space, const word *object) {
    const struct geometry *g = &space->geometry;
    size_t block = bit_of(g, object) / BLOCK_WORDS;
    char *start = block_destination(space, block);
    char *end =
        lay_out_block(space, block, start, region_start(space, region_of(g, start) + 1), object);
    return (word *)(end - object_bytes(object)) + 1;
}

/* ---- Planning ---- */

struct block_plan {
    size_t index;
    size_t bytes; /* of its objects */
    bool padded;
};

/* The room that a block takes at the top of a region. */
static size_t room_for(const struct space *space, const struct block_plan *block, region_id r) {
    char *top = region_top(space, r);
    if (!block->padded)
        return block->bytes;
    return (size_t)(lay_out_block(space, block->index, top, region_start(space, r + 1), NULL) -
                    top);
}

/* Takes that room in `*to`, the member that the block's context is filling, or in a later one. That
 * cannot pass the member that it comes from, where all would fit. */
static char *take_room(struct space *space, const struct member **to, unsigned group,
                       const struct block_plan *block) {
    for (;; ++*to) {
        region_id r = (*to)->region;
        if (!slides(*to) ||
            context_of(space->options, (*to)->group) != context_of(space->options, group))
            continue;
        const struct region *region = region_at(space, r);
        char *start = region_top(space, r);
        size_t used_bytes = region->used_bytes + room_for(space, block, r);
        if (used_bytes > space->region_bytes)
            continue;
        vlhgc_region_compacted(space, r, used_bytes,
                               region->used_bytes ? (unsigned)min_of(group, region->group) : group);
        return start;
    }
}

/* A region can be planned a second time, with another destination. */
static void plan_region(struct space *space, region_id r, unsigned group,
                        const struct member **to) {
    const struct geometry *g = &space->geometry;
    vlhgc_region_compacted(space, r, 0, group);
    vlhgc_bitmap_clear(space, space->marked, r);
    for (word *first = next_object(space, r, first_bit_of(space, r)), *last = NULL; first;
         first = object_after(space, r, last)) {
        size_t first_bit = bit_of(g, first);
        struct block_plan block = {.index = first_bit / BLOCK_WORDS};
        space->marked[block.index] = (word)(first_bit % BLOCK_WORDS + 1) << FIRST_SHIFT;
        EACH_IN_BLOCK (space, block.index, object) {
            size_t bit = bit_of(g, object);
            bits_fill(space->live, bit, bit + object_bytes(object) / WORD_BYTES);
            block.bytes += object_bytes(object);
            block.padded |= may_need_gap(space, object);
            last = object;
        }
        char *destination = take_room(space, to, group, &block);
        /* Mostly no gap was needed after all, and then addresses can be found the quick way. */
        block.padded = region_top(space, (*to)->region) != destination + block.bytes;
        word start = offset_of(g, destination) + ADDRESS_BIAS;
        space->marked[block.index] |=
            block.padded ? start | PADDED : start - live_bytes_before(space, first_bit);
    }
}

/* ---- The roots ---- */

static void visit_all_roots(const struct compaction *c, void (*visit)(vlhgc_visitor *, word *)) {
    vlhgc_visitor visitor = {.visit = visit, .data = c->set};
    vlhgc_roots_visit(c->roots, &visitor);
    vlhgc_sleepers_visit(c->roots, &visitor);
}

/* No gap could tell the new value of an interior pointer from an old one. So its object stays. */
static void pin_if_interior(vlhgc_visitor *visitor, word *slot) {
    const struct geometry *g = &visitor->space->geometry;
    const word *object = referent(g, *slot);
    if (object && visitor->kind & VLHGC_SLOT_INTERIOR && flags_at(g, object) & IN_SET)
        member_for(visitor->data, region_of(g, object))->pinned = true;
}

static void flag_as_rooted(vlhgc_visitor *visitor, word *slot) {
    const struct geometry *g = &visitor->space->geometry;
    word *object = referent(g, *slot);
    if (object && flags_at(g, object) & SLIDING)
        bit_set(visitor->space->scratch, bit_of(g, object));
}

static bool may_slide(const struct compaction *c, const struct member *member) {
    const struct region *region = region_at(c->space, member->region);
    return !region->large && !region->pins && !(c->space->interior_pointers && member->pinned) &&
           member->kept_bytes < (region->inherited ? c->inherited_sparse_bytes : c->sparse_bytes);
}

/* Whether its survivors lie side by side from its start. */
static bool is_packed(struct space *space, const struct member *member) {
    size_t end =
        offset_of(&space->geometry, region_start(space, member->region)) + member->kept_bytes;
    return !next_object(space, member->region, end / WORD_BYTES) &&
           !vlhgc_object_covering(space, end);
}

/* So it is after the last compaction, until something dies or is added. */
static bool nothing_would_move(const struct compaction *c) {
    bool first = true;
    EACH_IN_SET (c->set, member) {
        if (!may_slide(c, member))
            continue;
        if (member->kept_bytes && !(first && is_packed(c->space, member)))
            return false;
        first = false;
    }
    return true;
}

static void choose_members(const struct compaction *c) {
    if (nothing_would_move(c))
        return;
    EACH_IN_SET (c->set, member) {
        if (!may_slide(c, member) || !vlhgc_notes_reserve_for_sliding(c->notes, member->region))
            continue;
        vlhgc_region_become(c->space, member->region, REGION_SLIDING);
        vlhgc_pages_reclaim(c->space, member->region);
        member->outcome = VLHGC_COMPACTED;
        member->next_group = region_at(c->space, member->region)->group;
    }
}

static void plan_members(const struct compaction *c, bool each_by_itself) {
    const struct member *destinations[MAX_CONTEXTS] = {0};
    EACH_IN_SET (c->set, member) {
        if (!slides(member))
            continue;
        const struct member **to = &destinations[context_of(c->space->options, member->group)];
        *to = *to && !each_by_itself ? *to : member;
        plan_region(c->space, member->region, member->next_group, to);
    }
}

/* What the heap would hold after the moves, with the pages behind each region's top returned. */
static uint64_t held_as_planned(const struct compaction *c) {
    const struct space *space = c->space;
    uint64_t held = held_bytes(space);
    EACH_IN_SET (c->set, member) {
        const struct region *region = region_at(space, member->region);
        if (!slides(member) || !is_worth_sweeping(space, region))
            continue;
        size_t needed = round_up(region->used_bytes + sizeof(struct hole), space->page_bytes);
        held -= excess(space->region_bytes, region->used_bytes ? needed : 0);
    }
    return held;
}

/* Packing anew can take more pages than it frees, if next to nothing has died and pages had been
 * returned. Where the limit forbids that, no object leaves its region. */
void vlhgc_compaction_plan(const struct compaction *c) {
    uint64_t allowed = max_of(held_bytes(c->space), c->space->options->heap_limit);
    if (c->space->interior_pointers)
        visit_all_roots(c, pin_if_interior);
    choose_members(c);
    visit_all_roots(c, flag_as_rooted);
    plan_members(c, false);
    if (held_as_planned(c) > allowed)
        plan_members(c, true);
}
