#include "gc/trace/detail.h"

#include <stdlib.h>

#include "gc/heap/cards.h"
#include "gc/report/report.h"
#include "gc/trace/tracer.h"

struct detail_list {
    vlhgc_heap *heap;
    size_t count, capacity;
    struct {
        word *object;
        const word *slot; /* that refers to it; NULL in the object's own entry */
    } entries[];
};

void vlhgc_detail_dirty_cards(vlhgc_heap *heap) {
    for (size_t r = 0; r < heap->region_count; r++) {
        struct card_cursor cursor = cards_of_region(heap, r);
        for (uint32_t card; heap->dirty_regions[r] && next_card(heap, &cursor, &card);)
            vlhgc_report_detail(heap->report, DETAIL_SCAN_CARD, card, NO_DETAIL, NO_DETAIL);
    }
}

static void add(struct detail_list *list, word *object, const word *slot) {
    if (list->count < list->capacity) {
        list->entries[list->count].object = object;
        list->entries[list->count++].slot = slot;
    }
}

static void add_slot(vlhgc_visitor *visitor, word *slot) {
    struct detail_list *list = visitor->data;
    const struct geometry *g = &list->heap->geometry;
    word *object = referent(g, *slot);
    if (object && flags_at(g, object) & IN_SET && offset_of(g, slot) < g->bytes)
        add(list, object, slot);
}

struct detail_list *vlhgc_detail_before(vlhgc_heap *heap) {
    size_t capacity = heap->regions_in_use * heap->region_bytes / WORD_BYTES;
    struct detail_list *list = malloc(sizeof *list + capacity * sizeof list->entries[0]);
    if (!list)
        return NULL;
    *list = (struct detail_list){heap, 0, capacity};
    vlhgc_eden_index_all(heap);
    EACH_IN_SET (heap, member)
        EACH_OBJECT (heap, member->region, object)
            add(list, object, NULL);
    vlhgc_eden_unindex_all(heap);
    vlhgc_cards_visit(heap, &(vlhgc_visitor){.visit = add_slot, .data = list});
    return list;
}

void vlhgc_detail_after(vlhgc_heap *heap, struct detail_list *list) {
    const struct geometry *g = &heap->geometry;
    for (size_t i = 0; i < list->count; i++) {
        word *object = list->entries[i].object, *now = vlhgc_trace_find(heap, object);
        size_t offset = offset_of(g, object);
        if (!list->entries[i].slot && (!now || now == object))
            vlhgc_report_detail(heap->report, now ? DETAIL_KEEP : DETAIL_DIE, offset, NO_DETAIL,
                                NO_DETAIL);
        else if (!list->entries[i].slot)
            vlhgc_report_detail(heap->report, DETAIL_MOVE, offset, offset_of(g, now), NO_DETAIL);
        else if (now != object)
            vlhgc_report_detail(heap->report, DETAIL_UPDATE, offset_of(g, list->entries[i].slot),
                                offset, offset_of(g, now));
    }
    free(list);
}

void vlhgc_detail_unmarked(vlhgc_heap *heap) {
    EACH_REGION (heap, r)
        EACH_OBJECT (heap, r, object)
            if (!bit_test(heap->marked, bit_of(&heap->geometry, object)))
                vlhgc_report_detail(heap->report, DETAIL_DIE, offset_of(&heap->geometry, object),
                                    NO_DETAIL, NO_DETAIL);
}
