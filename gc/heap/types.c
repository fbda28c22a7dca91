/* The table of types. It never moves, because the concurrent mark reads it. */
#include <stdlib.h>
#include <string.h>

#include "gc/heap/object.h"
#include "gc/report/report.h"

static int compare_slots(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static bool list_slots(struct type *type, size_t fixed_bytes, const size_t *offsets, size_t count) {
    if (count > fixed_bytes / WORD_BYTES)
        return false;
    type->listed = calloc(count + 1, sizeof *type->listed);
    if (!type->listed)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (offsets[i] % WORD_BYTES || offsets[i] > fixed_bytes - WORD_BYTES)
            return false;
        type->listed[type->listed_count++] = (uint32_t)(offsets[i] / WORD_BYTES);
    }
    qsort(type->listed, count, sizeof *type->listed, compare_slots);
    for (size_t i = 1; i < count; i++)
        if (type->listed[i] == type->listed[i - 1])
            return false;
    return true;
}

/* A run is quicker to scan than a list, so the last adjacent slots become one, or join the tail. */
static void form_run(struct type *type, size_t fixed_bytes, bool reference_tail) {
    if (reference_tail) {
        type->run_start = (uint32_t)(fixed_bytes / WORD_BYTES);
        type->run_end = UINT32_MAX;
    } else if (type->listed_count) {
        type->run_start = type->run_end = type->listed[type->listed_count - 1] + 1;
    }
    while (type->listed_count && type->listed[type->listed_count - 1] + 1 == type->run_start)
        type->run_start = type->listed[--type->listed_count];
}

unsigned vlhgc_types_add(vlhgc_heap *heap, const char *name, size_t fixed_bytes,
                         bool reference_tail, const size_t *offsets, size_t count,
                         vlhgc_trace_fn *trace) {
    if (heap->type_count == MAX_TYPES || fixed_bytes > UINT32_MAX ||
        (reference_tail && fixed_bytes % WORD_BYTES))
        return 0;
    struct type type = {
        .name = strdup(name ? name : ""), .trace = trace, .irregular = trace != NULL};
    if (!type.name || !list_slots(&type, fixed_bytes, offsets, count)) {
        free(type.name);
        free(type.listed);
        return 0;
    }
    form_run(&type, fixed_bytes, reference_tail);
    heap->types[heap->type_count] = type;
    return heap->type_count++;
}

bool vlhgc_types_init(vlhgc_heap *heap) {
    static const struct {
        const char *name;
        uint32_t slots;
        bool weak;
    } built_in[] = {
        [0] = {"slots", 0, false},
        [VLHGC_SOFT_TYPE_ID] = {"soft reference", 1, true},
        [VLHGC_WEAK_TYPE_ID] = {"weak reference", 1, true},
        [VLHGC_PHANTOM_TYPE_ID] = {"phantom reference", 1, true},
        [VLHGC_EPHEMERON_TYPE_ID] = {"ephemeron", 2, true},
        [VLHGC_WEAK_MAP_TYPE_ID] = {"weak map", 1, false},
    };
    heap->type_count = VLHGC_FIRST_TYPE_ID;
    for (size_t id = 0; id < sizeof built_in / sizeof *built_in; id++) {
        heap->types[id] = (struct type){.name = strdup(built_in[id].name),
                                        .run_end = built_in[id].slots,
                                        .irregular = built_in[id].weak};
        if (!heap->types[id].name)
            return false;
    }
    return true;
}

void vlhgc_types_destroy(vlhgc_heap *heap) {
    for (unsigned id = 0; id < heap->type_count; id++) {
        free(heap->types[id].name);
        free(heap->types[id].listed);
    }
}

void vlhgc_types_report(const vlhgc_heap *heap) {
    for (unsigned id = 0; id < heap->type_count; id++)
        if (heap->types[id].name)
            vlhgc_report_type(heap->report, id, heap->types[id].name);
}
