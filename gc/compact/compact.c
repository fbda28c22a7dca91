/* No object has a word to spare for its new address, so that is computed. The `live` bitmap of a
 * sliding region is widened to cover every word of its objects, and each word of `marked` holds an
 * address for the block of 64 words that it stands for. Then an object moves to that address plus
 * the live words before it in its block. The three passes are: plan, fix every reference, move. */
#include "gc/compact/compact.h"

#include <string.h>

#include "gc/region/pages.h"
#include "gc/remset/card_list.h"
#include "gc/remset/cards.h"
#include "lib/memory.h"

static size_t live_bytes_before(const struct space *space, size_t bit) {
    return count_bits(space->live[bit / 64] & (bit_mask(bit) - 1)) * (size_t)WORD_BYTES;
}

static inline word *new_address(const struct space *space, word *object) {
    if (!(flags_at(&space->geometry, object) & SLIDING))
        return object;
    size_t bit = bit_of(&space->geometry, object);
    return (word *)(space->marked[bit / 64] + live_bytes_before(space, bit)) + 1;
}

static bool slides(const struct member *member) {
    return member->outcome == VLHGC_COMPACTED;
}

/* ---- Plan ---- */

/* Takes room for a block's objects in `*to`, the member that their context is filling, or in a
 * later one. That cannot pass the member that they come from, where all would fit. */
static char *take_room(struct space *space, const struct member **to, unsigned group,
                       size_t bytes) {
    if (region_at(space, (*to)->region)->used_bytes + bytes > space->region_bytes) {
        do
            ++*to;
        while (!slides(*to) ||
               context_of(space->options, (*to)->group) != context_of(space->options, group));
    }
    const struct region *region = region_at(space, (*to)->region);
    char *start = region_top(space, (*to)->region);
    vlhgc_region_compacted(space, (*to)->region, region->used_bytes + bytes,
                           region->used_bytes ? (unsigned)min_of(group, region->group) : group);
    return start;
}

static void plan_region(struct space *space, region_id r, const struct member **to) {
    const struct geometry *g = &space->geometry;
    unsigned group = region_at(space, r)->group;
    vlhgc_region_compacted(space, r, 0, group);
    for (word *object = next_object(space, r, first_bit_of(space, r)); object;) {
        size_t block = bit_of(g, object) / 64, bytes = 0;
        size_t before = live_bytes_before(space, bit_of(g, object));
        do {
            size_t start = bit_of(g, object), end = start + object_bytes(object) / WORD_BYTES;
            bits_fill(space->live, start, end);
            bytes += object_bytes(object);
            object = next_object(space, r, end);
        } while (object && bit_of(g, object) / 64 == block);
        space->marked[block] = (word)take_room(space, to, group, bytes) - before;
    }
}

static void plan(const struct compaction *c) {
    const struct member *destinations[MAX_CONTEXTS] = {0};
    EACH_IN_SET (c->set, member) {
        const struct region *region = region_at(c->space, member->region);
        if (region->large || region->pins ||
            member->kept_bytes >=
                (region->inherited ? c->inherited_sparse_bytes : c->sparse_bytes) ||
            !vlhgc_notes_reserve_for_sliding(c->notes, member->region))
            continue;
        const struct member **to = &destinations[context_of(c->space->options, member->group)];
        *to = *to ? *to : member;
        vlhgc_region_become(c->space, member->region, REGION_SLIDING);
        vlhgc_pages_reclaim(c->space, member->region);
        member->outcome = VLHGC_COMPACTED;
        plan_region(c->space, member->region, to);
    }
}

/* ---- Fix ---- */

static inline void fix_slot(const struct compaction *c, word *slot, const word *new_home) {
    const struct geometry *g = &c->space->geometry;
    word *object = referent(g, *slot);
    if (!object)
        return;
    word *moved = new_address(c->space, object);
    if (moved != object)
        *slot += (word)moved - (word)object;
    if (region_of(g, moved) != region_of(g, new_home) && flags_at(g, moved) & TRACKED)
        vlhgc_card_list_add(c->remset, region_of(g, moved), card_of(g, new_home));
}

static void fix_field(vlhgc_visitor *visitor, word *slot) {
    const struct compaction *c = visitor->data;
    word *holder = visitor->holder;
    ptrdiff_t shift = new_address(c->space, holder) - holder;
    fix_slot(c, slot, home_of_slot(c->space->types, holder, slot) + shift);
}

static void fix_object(struct compaction *c, word *object) {
    const struct type *types = c->space->types;
    if (is_irregular(types, object[-1])) {
        vlhgc_object_visit(types, object, &(vlhgc_visitor){.visit = fix_field, .data = c});
        return;
    }
    struct slots slots = slots_of(types, object, object[-1]);
    ptrdiff_t shift = new_address(c->space, object) - object;
    EACH_SLOT (slots, slot)
        fix_slot(c, slot, slot + shift);
}

/* A root may be shown twice, and a new address looks like an old one. So roots are first listed
 * with their new values, and written at the end. */
struct root_list {
    const struct space *space;
    word *end;
};

static void list_root(vlhgc_visitor *visitor, word *slot) {
    struct root_list *list = visitor->data;
    word *object = referent(&list->space->geometry, *slot);
    if (object && new_address(list->space, object) != object) {
        *list->end++ = (word)slot;
        *list->end++ = *slot + ((word)new_address(list->space, object) - (word)object);
    }
}

static word *new_address_for_notes(const void *space, word *object) {
    return new_address(space, object);
}

static void fix_references(struct compaction *c) {
    struct root_list roots = {c->space, c->root_list};
    if (c->root_list)
        vlhgc_roots_visit(c->roots, &(vlhgc_visitor){.visit = list_root, .data = &roots});
    vlhgc_cards_visit(c->remset, &(vlhgc_visitor){.visit = fix_field, .data = c});
    EACH_IN_SET (c->set, member) {
        EACH_OBJECT (c->space, member->region, object)
            fix_object(c, object);
        if (slides(member))
            vlhgc_notes_slide(c->notes, member->region, new_address_for_notes, c->space);
    }
    vlhgc_notes_end_moves(c->notes);
    for (const word *entry = c->root_list; entry != roots.end; entry += 2)
        *(word *)entry[0] = entry[1];
}

/* ---- Move ---- */

/* Returns the end of what has been moved so far in the region's context, or NULL if it had nothing.
 */
static char *move_region(const struct compaction *c, region_id r) {
    const struct space *space = c->space;
    char *end = NULL;
    const struct geometry *g = &space->geometry;
    for (word *object = next_object(space, r, first_bit_of(space, r)); object;) {
        size_t bytes = object_bytes(object);
        word *moved = new_address(space, object);
        if (moved != object)
            memmove(moved - 1, object - 1, bytes);
        if (UNLIKELY(c->remset->details) && moved != object)
            vlhgc_report_detail(c->remset->details, DETAIL_MOVE, offset_of(g, object),
                                offset_of(g, moved), NO_DETAIL);
        end = (char *)(moved - 1) + bytes;
        object = next_object(space, r, bit_of(g, object) + bytes / WORD_BYTES);
    }
    vlhgc_bitmap_clear(space, space->live, r);
    vlhgc_bitmap_clear(space, space->marked, r);
    return end;
}

/* Objects slide into pages that had been returned. If those and the pages that they leave could
 * pass the limit together, the second go back at once. */
static void vacate(const struct space *space, region_id r, char *moved_end) {
    char *start = region_start(space, r), *end = region_start(space, r + 1);
    start = moved_end && moved_end > start ? moved_end : start;
    if (held_bytes(space) > space->options->heap_limit)
        vlhgc_memory_release(start, (size_t)(end - start));
}

void vlhgc_compact(struct compaction *compaction) {
    if (compaction->root_list)
        plan(compaction);
    fix_references(compaction);
    EACH_IN_SET (compaction->set, member)
        if (slides(member))
            vacate(compaction->space, member->region, move_region(compaction, member->region));
    EACH_IN_SET (compaction->set, member)
        if (slides(member))
            vlhgc_objects_index_packed(compaction->space, member->region);
}
