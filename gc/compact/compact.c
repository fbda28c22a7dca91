#include "gc/compact/compact.h"

#include <string.h>

#include "gc/compact/plan.h"
#include "gc/region/holes.h"
#include "gc/remset/card_list.h"
#include "gc/remset/cards.h"
#include "gc/roots/sleepers.h"
#include "lib/memory.h"

/* ---- Fix ---- */

static inline void remember(const struct compaction *c, const word *moved, const word *new_home) {
    const struct geometry *g = &c->space->geometry;
    if (region_of(g, moved) != region_of(g, new_home) && flags_at(g, moved) & TRACKED)
        vlhgc_card_list_add(c->remset, region_of(g, moved), card_of(g, new_home));
}

static inline void fix_slot_naming(const struct compaction *c, word *slot, word *object,
                                   const word *new_home) {
    if (!object)
        return;
    word *moved = new_address(c->space, object);
    if (moved != object)
        *slot += (word)moved - (word)object;
    remember(c, moved, new_home);
}

static inline void fix_slot(const struct compaction *c, word *slot, const word *new_home) {
    fix_slot_naming(c, slot, referent(&c->space->geometry, *slot), new_home);
}

static const word *new_home_of(const vlhgc_visitor *visitor) {
    return home_of(visitor) + (new_address(visitor->space, visitor->holder) - visitor->holder);
}

/* The slots of a proxy are roots. */
static void fix_field(vlhgc_visitor *visitor, word *slot) {
    if (type_id(visitor->holder) != PROXY_TYPE_ID)
        fix_slot(visitor->data, slot, new_home_of(visitor));
}

static void fix_fields(vlhgc_visitor *visitor, word *first, word *end) {
    struct range range = range_at(visitor, first, end);
    if (type_id(visitor->holder) == PROXY_TYPE_ID)
        return;
    ptrdiff_t shift = new_address(visitor->space, visitor->holder) - visitor->holder;
    for (word *slot = range.first; slot < range.end; slot++)
        fix_slot(visitor->data, slot, home_in_range(range, slot) + shift);
}

static void fix_root(vlhgc_visitor *visitor, word *slot) {
    const struct compaction *c = visitor->data;
    word *object = referent(&c->space->geometry, *slot);
    if (!object)
        return;
    word *moved = is_rooted(c->space, object) ? new_address(c->space, object) : object;
    if (moved != object)
        *slot += (word)moved - (word)object;
    if (visitor->holder)
        remember(c, moved, new_home_of(visitor));
}

static void fix_object(const struct compaction *c, word *object, vlhgc_visitor *visitor) {
    const struct type *type = type_of(c->space->types, object);
    ptrdiff_t shift = new_address(c->space, object) - object;
    bool irregular = is_irregular(c->space->types, object[-1]);
    if (irregular && !can_be_scanned_directly(type, object[-1])) {
        visitor->shift_bytes = shift * WORD_BYTES;
        vlhgc_object_visit(c->space, object, visitor);
        return;
    }
    struct slots slots = slots_of(c->space->types, object, object[-1]);
    EACH_SLOT (slots, slot)
        fix_slot(c, slot, slot + shift);
    if (!irregular)
        return;
    struct slots pointers = pointers_of(type, object, object[-1]);
    EACH_SLOT (pointers, slot)
        fix_slot_naming(c, slot, pointee(&c->space->geometry, *slot), slot + shift);
    if (type->spec->trace)
        vlhgc_object_trace(c->space, object, visitor);
}

static word *new_address_for_notes(const void *space, word *object) {
    return new_address(space, object);
}

/* No reference changes if nothing slides, and none is remembered if one region has them all. */
static bool has_nothing_to_fix(const struct compaction *c) {
    size_t inhabited = c->space->regions_in_use - c->set->count;
    EACH_IN_SET (c->set, member) {
        if (slides(member))
            return false;
        inhabited += member->kept_bytes > 0;
    }
    return inhabited <= 1;
}

/* The roots come last, so that one which an object has shown as its own is fixed only once. */
static void fix_references(struct compaction *c) {
    vlhgc_visitor visitor = {.visit = fix_field,
                             .visit_range = fix_fields,
                             .object_at = vlhgc_object_in_compaction,
                             .data = c};
    vlhgc_cards_visit(c->remset, &visitor);
    EACH_IN_SET (c->set, member) {
        EACH_OBJECT (c->space, member->region, object)
            fix_object(c, object, &visitor);
        if (slides(member))
            vlhgc_notes_slide(c->notes, member->region, new_address_for_notes, c->space);
    }
    visitor.visit = fix_root;
    visitor.visit_range = NULL;
    vlhgc_roots_visit(c->roots, &visitor);
    vlhgc_sleepers_visit(c->roots, &visitor);
}

/* ---- Move ---- */

/* A trace callback runs after every move, as its object may point into itself. */
static void move_object(const struct compaction *c, word *object, word *moved) {
    const struct geometry *g = &c->space->geometry;
    memmove(moved - 1, object - 1, object_bytes(object));
    if (has_callback(type_of(c->space->types, moved)))
        vlhgc_object_visit(c->space, moved, &(vlhgc_visitor){.visit = vlhgc_ignore_slot});
    if (UNLIKELY(c->remset->details))
        vlhgc_report_detail(c->remset->details, DETAIL_MOVE, offset_of(g, object),
                            offset_of(g, moved), NO_DETAIL);
}

/* The earlier objects of a padded block are gone, so this goes on from the end of the last. */
static word *pad_for(const struct space *space, const word *object, char *at) {
    region_id r = region_of(&space->geometry, at);
    word *moved = vlhgc_place_for(space, object, at, region_start(space, r + 1));
    abandon(at, (size_t)((char *)(moved - 1) - at));
    return moved;
}

/* Returns the end of what has been moved so far in the region's context, or NULL if it had nothing.
 */
static char *move_region(const struct compaction *c, region_id r) {
    const struct space *space = c->space;
    const struct geometry *g = &space->geometry;
    char *end = NULL;
    size_t last_block = SIZE_MAX;
    for (word *object = next_object(space, r, first_bit_of(space, r)); object;) {
        size_t bytes = object_bytes(object), block = bit_of(g, object) / BLOCK_WORDS;
        bool follows = end && block == last_block;
        word *moved = space->marked[block] & PADDED
                          ? pad_for(space, object, follows ? end : block_destination(space, block))
                          : new_address(space, object);
        if (moved != object)
            move_object(c, object, moved);
        end = (char *)(moved - 1) + bytes;
        last_block = block;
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

/* The gaps no longer count as used. */
static void conclude_region(struct space *space, region_id r) {
    vlhgc_bitmap_clear(space, space->scratch, r);
    vlhgc_region_compacted(space, r, vlhgc_objects_index_packed(space, r),
                           region_at(space, r)->group);
}

void vlhgc_compact(struct compaction *compaction) {
    vlhgc_compaction_plan(compaction);
    if (!has_nothing_to_fix(compaction))
        fix_references(compaction);
    vlhgc_notes_end_moves(compaction->notes);
    EACH_IN_SET (compaction->set, member)
        if (slides(member))
            vacate(compaction->space, member->region, move_region(compaction, member->region));
    EACH_IN_SET (compaction->set, member)
        if (slides(member))
            conclude_region(compaction->space, member->region);
}
