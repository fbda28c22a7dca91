/* The table of types. */
#include <stdlib.h>
#include <string.h>

#include "gc/object/object.h"
#include "lib/memory.h"

static int compare_slots(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static enum type_error list_slots(struct type *type, const size_t *offsets, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (offsets[i] % WORD_BYTES)
            return SLOT_MISALIGNED;
        if (offsets[i] / WORD_BYTES >= type->fixed_words)
            return SLOT_OUTSIDE;
        type->listed[type->listed_count++] = (uint32_t)(offsets[i] / WORD_BYTES);
    }
    qsort(type->listed, count, sizeof *type->listed, compare_slots);
    for (size_t i = 1; i < count; i++)
        if (type->listed[i] == type->listed[i - 1])
            return SLOT_REPEATED;
    return TYPE_MADE;
}

/* A run is quicker to scan than a list, so the last adjacent slots become one, or join the tail. */
static void form_run(struct type *type, bool reference_tail) {
    if (reference_tail) {
        type->run_start = type->fixed_words;
        type->run_end = UINT32_MAX;
    } else if (type->listed_count) {
        type->run_start = type->run_end = type->listed[type->listed_count - 1] + 1;
    }
    while (type->listed_count && type->listed[type->listed_count - 1] + 1 == type->run_start)
        type->run_start = type->listed[--type->listed_count];
}

enum type_error vlhgc_types_add(struct types *types, const char *name, size_t fixed_bytes,
                                size_t tail, const size_t *offsets, size_t count,
                                vlhgc_trace_fn *trace) {
    bool reference_tail = tail == VLHGC_REFERENCE_TAIL;
    if (types->count == MAX_TYPES)
        return TOO_MANY_TYPES;
    if (fixed_bytes > UINT32_MAX || count > UINT32_MAX || (tail > UINT32_MAX && !reference_tail))
        return TYPE_TOO_LARGE;
    if (reference_tail && fixed_bytes % WORD_BYTES)
        return SLOT_MISALIGNED;
    if (!extent_holds(&types->memory, (types->count + 1) * sizeof *types->table))
        return TYPE_WITHOUT_MEMORY;
    struct type type = {.listed = calloc(count + 1, sizeof *type.listed),
                        .fixed_words = (uint32_t)(fixed_bytes / WORD_BYTES),
                        .irregular = trace != NULL,
                        .trace = trace,
                        .name = strdup(name ? name : "")};
    enum type_error error =
        type.listed && type.name ? list_slots(&type, offsets, count) : TYPE_WITHOUT_MEMORY;
    if (error) {
        free(type.name);
        free(type.listed);
        return error;
    }
    form_run(&type, reference_tail);
    types->table[types->count++] = type;
    return TYPE_MADE;
}

/* The checks of `verify` look up whatever id a broken header has. */
void vlhgc_types_lay_out(struct types *types, struct layout *layout) {
    types->memory = vlhgc_layout_place(layout, MAX_TYPES * sizeof *types->table, READABLE);
    types->table = (struct type *)types->memory.start;
}

/* Or a program that exits with its heap alive would be told of leaks. */
static void show_to_leak_checker(struct types *types, bool shown) {
    vlhgc_memory_holds_pointers(types->table, MAX_TYPES * sizeof *types->table, shown);
}

bool vlhgc_types_init(struct types *types) {
    static const struct {
        const char *name;
        uint32_t run_start, run_end;
        bool weak;
    } built_in[] = {
        [0] = {"slots", 0, 0, false},
        [VLHGC_SOFT_TYPE_ID] = {"soft reference", 0, 1, true},
        [VLHGC_WEAK_TYPE_ID] = {"weak reference", 0, 1, true},
        [VLHGC_PHANTOM_TYPE_ID] = {"phantom reference", 0, 1, true},
        [VLHGC_EPHEMERON_TYPE_ID] = {"ephemeron", FIRST_PAIR, UINT32_MAX, true},
        [VLHGC_WEAK_MAP_TYPE_ID] = {"weak map", 0, 1, false},
    };
    static uint32_t nothing_listed[1];
    if (!extent_holds(&types->memory, VLHGC_FIRST_TYPE_ID * sizeof *types->table))
        return false;
    show_to_leak_checker(types, true);
    types->count = VLHGC_FIRST_TYPE_ID;
    for (size_t id = 0; id < sizeof built_in / sizeof *built_in; id++) {
        types->table[id] = (struct type){.listed = nothing_listed,
                                         .name = strdup(built_in[id].name),
                                         .run_start = built_in[id].run_start,
                                         .run_end = built_in[id].run_end,
                                         .irregular = built_in[id].weak};
        if (!types->table[id].name)
            return false;
    }
    return true;
}

void vlhgc_types_destroy(struct types *types) {
    for (unsigned id = 0; id < types->count; id++) {
        free(types->table[id].name);
        if (id >= VLHGC_FIRST_TYPE_ID)
            free(types->table[id].listed);
    }
    if (types->count)
        show_to_leak_checker(types, false);
}
