/* The table of types. */
#include <stdlib.h>
#include <string.h>

#include "gc/object/object.h"
#include "lib/memory.h"

static int compare_fields(const void *a, const void *b) {
    size_t left = ((const vlhgc_field *)a)->offset, right = ((const vlhgc_field *)b)->offset;
    return (left > right) - (left < right);
}

/* ---- A copy of the spec ---- */

static void free_type(struct type *type) {
    for (size_t i = 0; type->spec && i < type->spec->field_count; i++)
        free((char *)type->spec->fields[i].name);
    if (type->spec)
        free(type->listed);
    free(type->spec);
    free(type->name);
}

/* The fields follow the spec in one allocation, and `pointers` follows `listed`. False without
 * memory. */
static bool copy_spec(struct type *type, const vlhgc_type_spec *spec) {
    type->name = strdup(spec->name ? spec->name : "");
    type->spec = malloc(sizeof *spec + spec->field_count * sizeof *spec->fields);
    if (!type->spec)
        return false;
    vlhgc_field *fields = (vlhgc_field *)(type->spec + 1);
    *type->spec = *spec;
    type->spec->name = type->name;
    type->spec->fields = fields;
    type->listed = calloc(2 * spec->field_count + 1, sizeof *type->listed);
    bool whole = type->name && type->listed;
    for (size_t i = 0; i < spec->field_count; i++) {
        fields[i] = spec->fields[i];
        if (fields[i].name && !(fields[i].name = strdup(fields[i].name)))
            whole = false;
    }
    qsort(fields, spec->field_count, sizeof *fields, compare_fields);
    return whole;
}

/* ---- Its slots ---- */

static enum type_error list_slots(struct type *type) {
    const vlhgc_field *fields = type->spec->fields;
    type->pointers = type->listed + type->spec->field_count;
    for (size_t i = 0; i < type->spec->field_count; i++) {
        if (fields[i].offset % WORD_BYTES)
            return SLOT_MISALIGNED;
        if (fields[i].offset / WORD_BYTES >= type->fixed_words)
            return SLOT_OUTSIDE;
        if (i && fields[i].offset == fields[i - 1].offset)
            return SLOT_REPEATED;
        if (!is_slot_kind(fields[i].kind))
            return SLOT_OF_NO_KIND;
        uint32_t index = (uint32_t)(fields[i].offset / WORD_BYTES);
        if (fields[i].kind == VLHGC_SLOT_VALUE)
            type->listed[type->listed_count++] = index;
        else if (fields[i].kind == VLHGC_SLOT_POINTER)
            type->pointers[type->pointer_count++] = index;
        type->visited |= fields[i].kind != VLHGC_SLOT_VALUE;
    }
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

/* ---- The table ---- */

static enum type_error check_sizes(const vlhgc_type_spec *spec) {
    bool reference_tail = spec->tail == VLHGC_REFERENCE_TAIL;
    if (spec->fixed_bytes > UINT32_MAX || spec->field_count > UINT32_MAX ||
        (spec->tail > UINT32_MAX && !reference_tail))
        return TYPE_TOO_LARGE;
    if (reference_tail && spec->fixed_bytes % WORD_BYTES)
        return SLOT_MISALIGNED;
    if (!is_slot_kind(spec->tail_kind) || (spec->tail_kind && !reference_tail))
        return SLOT_OF_NO_KIND;
    if (spec->trace_range && (spec->tail == VLHGC_NO_TAIL || reference_tail))
        return RANGE_WITHOUT_TAIL;
    return TYPE_MADE;
}

enum type_error vlhgc_types_set(struct types *types, unsigned id, const vlhgc_type_spec *spec) {
    enum type_error error = check_sizes(spec);
    if (error)
        return error;
    struct type type = {.fixed_words = (uint32_t)(spec->fixed_bytes / WORD_BYTES),
                        .visited = spec->trace || spec->trace_range || spec->tail_kind};
    error = copy_spec(&type, spec) ? list_slots(&type) : TYPE_WITHOUT_MEMORY;
    if (error) {
        free_type(&type);
        return error;
    }
    type.pointer_tail = spec->tail_kind == VLHGC_SLOT_POINTER;
    type.direct = type.listed_count + type.pointer_count == spec->field_count &&
                  (!spec->tail_kind || type.pointer_tail) && !spec->trace_range;
    form_run(&type, spec->tail == VLHGC_REFERENCE_TAIL && !spec->tail_kind);
    type.irregular = type.visited;
    types->table[id] = type;
    return TYPE_MADE;
}

enum type_error vlhgc_types_add(struct types *types, const vlhgc_type_spec *spec) {
    if (types->count == MAX_TYPES)
        return TOO_MANY_TYPES;
    if (!extent_holds(&types->memory, (types->count + 1) * sizeof *types->table))
        return TYPE_WITHOUT_MEMORY;
    enum type_error error = vlhgc_types_set(types, types->count, spec);
    types->count += error == TYPE_MADE;
    return error;
}

const char *vlhgc_field_name(const struct type *type, size_t offset) {
    const vlhgc_field *field = type->spec
                                   ? bsearch(&(vlhgc_field){.offset = offset}, type->spec->fields,
                                             type->spec->field_count, sizeof *field, compare_fields)
                                   : NULL;
    return field ? field->name : NULL;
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
    for (unsigned id = 0; id < types->count; id++)
        free_type(&types->table[id]);
    if (types->count)
        show_to_leak_checker(types, false);
}
