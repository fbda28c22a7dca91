/* No object has a word to spare for its new address, so that is computed. The `live` bitmap of a
 * sliding region is widened to cover every word of its objects, and each word of `marked` holds an
 * address for the 64 words that it stands for. Then an object moves to that address plus the live
 * words before it among the 64. The three passes are: plan, fix every reference, move. */
#include "gc/trace/compact.h"

#include <string.h>

#include "gc/heap/card_list.h"
#include "gc/heap/cards.h"
#include "gc/heap/notes.h"
#include "gc/heap/roots.h"
#include "gc/report/report.h"

static size_t live_bytes_before(const vlhgc_heap *heap, size_t bit) {
    return count_bits(heap->live[bit / 64] & (bit_mask(bit) - 1)) * (size_t)WORD_BYTES;
}

static inline word *new_address(const vlhgc_heap *heap, word *object) {
    if (!(flags_at(&heap->geometry, object) & SLIDING))
        return object;
    size_t bit = bit_of(&heap->geometry, object);
    return (word *)(heap->marked[bit / 64] + live_bytes_before(heap, bit)) + 1;
}

static bool slides(const vlhgc_heap *heap, const vlhgc_collected *member) {
    return heap->geometry.flags[member->region] & SLIDING;
}

static unsigned context_of(const vlhgc_heap *heap, const vlhgc_collected *member) {
    return member->group / ((unsigned)heap->options.max_age + 1);
}

/* `*to` is the member that its context is filling. It cannot pass `from`, where all would fit. */
static void plan_region(vlhgc_heap *heap, const vlhgc_collected *from, const vlhgc_collected **to) {
    const struct geometry *g = &heap->geometry;
    for (word *object = next_object(heap, from->region, first_bit_of(heap, from->region));
         object;) {
        size_t bit = bit_of(g, object), block = bit / 64, before = live_bytes_before(heap, bit),
               bytes = 0;
        do {
            size_t start = bit_of(g, object), end = start + object_bytes(object) / WORD_BYTES;
            bits_fill(heap->live, start, end);
            bytes += object_bytes(object);
            object = next_object(heap, from->region, end);
        } while (object && bit_of(g, object) / 64 == block);
        if (heap->regions[(*to)->region].top + bytes > region_start(heap, (*to)->region + 1))
            do
                ++*to;
            while (!slides(heap, *to) || context_of(heap, *to) != context_of(heap, from));
        struct region *destination = &heap->regions[(*to)->region];
        heap->marked[block] = (word)destination->top - before;
        destination->top += bytes;
    }
}

static void plan(vlhgc_heap *heap, size_t sparse_bytes) {
    const vlhgc_collected *destinations[MAX_CONTEXTS] = {0};
    EACH_IN_SET (heap, member) {
        size_t r = member->region;
        if (heap->stats[r].kind != VLHGC_REGION_SMALL || heap->stats[r].pinned ||
            heap->regions[r].kept_bytes >= sparse_bytes)
            continue;
        const vlhgc_collected **to = &destinations[context_of(heap, member)];
        *to = *to ? *to : member;
        heap->geometry.flags[r] |= SLIDING;
        heap->regions[r].top = region_start(heap, r);
        member->outcome = VLHGC_COMPACTED;
        plan_region(heap, member, to);
    }
}

static inline void fix_slot(vlhgc_heap *heap, word *slot, const word *new_home) {
    const struct geometry *g = &heap->geometry;
    word *object = referent(g, *slot);
    if (!object)
        return;
    word *moved = new_address(heap, object);
    if (moved != object)
        *slot += (word)moved - (word)object;
    if (region_of(g, moved) != region_of(g, new_home) && flags_at(g, moved) & TRACKED)
        vlhgc_card_list_add(heap, region_of(g, moved), card_of(g, new_home));
}

static void fix_field(vlhgc_visitor *visitor, word *slot) {
    vlhgc_heap *heap = visitor->data;
    word *holder = visitor->holder;
    fix_slot(heap, slot, home_of_slot(heap, holder, slot) + (new_address(heap, holder) - holder));
}

static void fix_object(vlhgc_heap *heap, word *object) {
    if (is_irregular(heap->types, object[-1])) {
        vlhgc_object_visit(heap, object, &(vlhgc_visitor){.visit = fix_field, .data = heap});
        return;
    }
    struct slots slots = slots_of(heap->types, object, object[-1]);
    ptrdiff_t shift = new_address(heap, object) - object;
    for (size_t i = 0; i < slots.listed_count; i++)
        fix_slot(heap, object + slots.listed[i], object + slots.listed[i] + shift);
    for (word *slot = slots.run; slot < slots.run_end; slot++)
        fix_slot(heap, slot, slot + shift);
}

/* A root may be shown twice, and a new address looks like an old one. So roots are first listed
 * with their new values on the work stack, and written at the end. */
struct root_list {
    vlhgc_heap *heap;
    word *end;
};

static void list_root(vlhgc_visitor *visitor, word *slot) {
    struct root_list *list = visitor->data;
    word *object = referent(&list->heap->geometry, *slot);
    if (object && new_address(list->heap, object) != object) {
        *list->end++ = (word)slot;
        *list->end++ = *slot + ((word)new_address(list->heap, object) - (word)object);
    }
}

static word *new_address_of_note(struct note *note, void *heap) {
    return new_address(heap, note->object);
}

static void fix_references(vlhgc_heap *heap, bool any_slides) {
    struct root_list roots = {heap, heap->work_stack};
    if (any_slides)
        vlhgc_roots_visit(heap, &(vlhgc_visitor){.visit = list_root, .data = &roots});
    vlhgc_cards_visit(heap, &(vlhgc_visitor){.visit = fix_field, .data = heap});
    struct note *moved = NULL;
    EACH_IN_SET (heap, member) {
        EACH_OBJECT (heap, member->region, object)
            fix_object(heap, object);
        if (slides(heap, member))
            vlhgc_notes_sift(heap, member->region, new_address_of_note, heap, &moved, NULL);
    }
    vlhgc_notes_file(heap, moved);
    for (const word *entry = heap->work_stack; entry < roots.end; entry += 2)
        *(word *)entry[0] = entry[1];
}

static void move_region(vlhgc_heap *heap, size_t r) {
    const struct geometry *g = &heap->geometry;
    for (word *object = next_object(heap, r, first_bit_of(heap, r)); object;) {
        size_t bytes = object_bytes(object);
        word *moved = new_address(heap, object);
        if (moved != object)
            memmove(moved - 1, object - 1, bytes);
        if (UNLIKELY(logs_objects(heap)) && moved != object)
            vlhgc_report_detail(heap->report, DETAIL_MOVE, offset_of(g, object),
                                offset_of(g, moved), NO_DETAIL);
        object = next_object(heap, r, bit_of(g, object) + bytes / WORD_BYTES);
    }
    vlhgc_bitmap_clear(heap, heap->live, r);
    vlhgc_bitmap_clear(heap, heap->marked, r);
}

void vlhgc_compact(vlhgc_heap *heap, size_t sparse_bytes) {
    bool roots_fit = 2 * heap->work.root_slots <= heap->stack_capacity;
    plan(heap, roots_fit ? sparse_bytes : 0);
    fix_references(heap, roots_fit);
    EACH_IN_SET (heap, member)
        if (slides(heap, member))
            move_region(heap, member->region);
    EACH_IN_SET (heap, member) {
        struct region *region = &heap->regions[member->region];
        if (!slides(heap, member))
            continue;
        region->kept_bytes = (size_t)(region->top - region_start(heap, member->region));
        vlhgc_eden_index(heap, member->region);
    }
}
