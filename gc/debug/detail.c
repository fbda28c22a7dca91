#include "gc/debug/detail.h"

#include <stdlib.h>

#include "gc/region/objects.h"
#include "gc/remset/cards.h"

struct detail_list {
    vlhgc_heap *heap;
    size_t count, capacity;
    struct {
        word *object;
        const word *slot; /* that refers to it; NULL in the object's own entry */
    } entries[];
};

static void add(struct detail_list *list, word *object, const word *slot) {
    if (list->count < list->capacity) {
        list->entries[list->count].object = object;
        list->entries[list->count++].slot = slot;
    }
}

static void add_slot(vlhgc_visitor *visitor, word *slot) {
    struct detail_list *list = visitor->data;
    const struct geometry *g = &list->heap->space.geometry;
    word *object = referent(g, *slot);
    if (object && flags_at(g, object) & IN_SET && offset_of(g, visitor->place) < g->bytes)
        add(list, object, visitor->place);
}

struct detail_list *vlhgc_detail_before(vlhgc_heap *heap, const struct collection_set *set) {
    size_t capacity = heap->space.regions_in_use * heap->space.region_bytes / WORD_BYTES;
    struct detail_list *list = malloc(sizeof *list + capacity * sizeof list->entries[0]);
    if (!list)
        return NULL;
    *list = (struct detail_list){heap, 0, capacity};
    EACH_IN_SET (set, member) {
        if (member->eden)
            vlhgc_objects_index(&heap->space, member->region);
        EACH_OBJECT (&heap->space, member->region, object)
            add(list, object, NULL);
        if (!member->has_bits)
            vlhgc_bitmap_clear(&heap->space, heap->space.live, member->region);
    }
    vlhgc_cards_visit(&heap->remset, &(vlhgc_visitor){.visit = add_slot, .data = list});
    return list;
}

static void report_reference(vlhgc_visitor *visitor, word *slot) {
    vlhgc_heap *heap = visitor->data;
    const struct geometry *g = &heap->space.geometry;
    const word *target = referent(g, *slot);
    if (target && offset_of(g, visitor->place) < g->bytes)
        vlhgc_report_detail(heap->report, DETAIL_REFER, offset_of(g, visitor->holder),
                            offset_of(g, visitor->place), offset_of(g, target));
}

/* These follow all the moves, so that a reader knows every new address by then. */
static void report_references(vlhgc_heap *heap, const struct detail_list *list) {
    vlhgc_visitor visitor = {.visit = report_reference, .data = heap};
    for (size_t i = 0; i < list->count && !list->entries[i].slot; i++) {
        word *survivor = survivor_in_set(&heap->space, list->entries[i].object);
        if (survivor)
            vlhgc_object_visit(&heap->space, survivor, &visitor);
    }
}

void vlhgc_detail_after(vlhgc_heap *heap, struct detail_list *list) {
    const struct geometry *g = &heap->space.geometry;
    for (size_t i = 0; i < list->count; i++) {
        word *object = list->entries[i].object, *now = survivor_in_set(&heap->space, object);
        size_t offset = offset_of(g, object);
        if (!list->entries[i].slot && (!now || now == object))
            vlhgc_report_detail(heap->report, now ? DETAIL_KEEP : DETAIL_DIE, offset, NO_DETAIL,
                                NO_DETAIL);
        else if (!list->entries[i].slot)
            vlhgc_report_detail(heap->report, DETAIL_MOVE, offset, offset_of(g, now), NO_DETAIL);
        else if (now && now != object)
            vlhgc_report_detail(heap->report, DETAIL_UPDATE, offset_of(g, list->entries[i].slot),
                                offset, offset_of(g, now));
    }
    report_references(heap, list);
    free(list);
}

void vlhgc_detail_unmarked(vlhgc_heap *heap) {
    EACH_REGION (&heap->space, r)
        EACH_OBJECT (&heap->space, r, object)
            if (!bit_test(heap->space.marked, bit_of(&heap->space.geometry, object)))
                vlhgc_report_detail(heap->report, DETAIL_DIE,
                                    offset_of(&heap->space.geometry, object), NO_DETAIL, NO_DETAIL);
}
