/* Describing a heap's values and types. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "gc/api/api.h"
#include "gc/api/modules.h"
#include "gc/region/space.h"
#include "gc/weak/destructors.h"
#include "gc/weak/holders.h"

enum { MOST_MACRO_FIELDS = 16 };
#define ADDRESS_BITS (((word)1 << 48) - 1)

/* ---- Values ---- */

bool vlhgc_use_low_tags(vlhgc_heap *heap, unsigned reference_tags) {
    LOCKED_HEAP(held, heap);
    if (heap->world.ever_joined || !reference_tags || reference_tags > UINT8_MAX)
        return false;
    vlhgc_space_use_tags(&heap->space, reference_tags);
    return true;
}

bool vlhgc_use_nan_boxing(vlhgc_heap *heap, uint64_t mask, uint64_t bits) {
    LOCKED_HEAP(held, heap);
    if (heap->world.ever_joined || !mask || mask & ADDRESS_BITS || bits & ~mask)
        return false;
    vlhgc_space_use_boxing(&heap->space, mask, bits);
    return true;
}

bool vlhgc_use_interior_pointers(vlhgc_heap *heap) {
    LOCKED_HEAP(held, heap);
    if (heap->world.ever_joined)
        return false;
    vlhgc_space_use_interior_pointers(&heap->space);
    return true;
}

/* ---- Types ---- */

/* All the kinds of its declared slots together. */
static unsigned kinds_in(const vlhgc_type_spec *spec) {
    unsigned kinds = spec->tail_kind;
    for (size_t i = 0; i < spec->field_count; i++)
        kinds |= spec->fields[i].kind;
    return kinds;
}

/* Checks what depends on the heap, and gives that the tables which the type needs. An object's
 * header must lie in the region where it starts, which bounds the alignment. */
static enum type_error prepare_heap(vlhgc_heap *heap, const vlhgc_type_spec *spec) {
    struct space *space = &heap->space;
    if (spec->alignment > min_of(space->page_bytes, space->region_bytes / 2))
        return BAD_ALIGNMENT;
    if (kinds_in(spec) & VLHGC_SLOT_INTERIOR && !space->interior_pointers)
        return SLOT_INTERIOR;
    bool may_be_holder = spec->trace || spec->trace_range || kinds_in(spec) & VLHGC_SLOT_WEAK;
    if ((may_be_holder && !vlhgc_holders_enable(&heap->notes)) ||
        (is_destructible(spec) && !vlhgc_destructors_enable(&heap->notes)))
        return TYPE_WITHOUT_MEMORY;
    if (spec->alignment > WORD_BYTES && !spec->immovable)
        vlhgc_space_use_alignment(space);
    return TYPE_MADE;
}

/* An invalid type keeps its error in place of a size. */
static vlhgc_type invalid_type(enum type_error error) {
    return (vlhgc_type){.fixed_bytes_ = error};
}

static vlhgc_type add_type(vlhgc_heap *heap, vlhgc_type_spec spec) {
    if (!vlhgc_modules_hold(heap, (uintptr_t)spec.trace) ||
        !vlhgc_modules_hold(heap, (uintptr_t)spec.trace_range) ||
        !vlhgc_modules_hold(heap, (uintptr_t)spec.destructor))
        return invalid_type(TYPE_WITHOUT_MEMORY);
    LOCKED_HEAP(held, heap);
    if (spec.alignment & (spec.alignment - 1))
        return invalid_type(BAD_ALIGNMENT);
    spec.alignment = max_of(spec.alignment, WORD_BYTES);
    spec.immovable |= spec.alignment > MOVABLE_ALIGNMENT;
    enum type_error error = prepare_heap(heap, &spec);
    if (error || (error = vlhgc_types_add(&heap->types, &spec)))
        return invalid_type(error);
    unsigned id = heap->types.count - 1;
    vlhgc_report_type(heap->report, id, heap->types.table[id].name);
    word special = spec.alignment > WORD_BYTES || is_destructible(&spec) ? VLHGC_SPECIAL_ : 0;
    return (vlhgc_type){(vlhgc_typed_header_(id, spec.fixed_bytes) | special) + 1,
                        (uint32_t)spec.fixed_bytes,
                        spec.tail == VLHGC_REFERENCE_TAIL ? WORD_BYTES : (uint32_t)spec.tail};
}

/* A spec of a later release will do, as long as it uses nothing new. One that is shorter than the
 * first is a slip, such as the size of a pointer, and would give a type without its slots. */
vlhgc_type vlhgc_type_from(vlhgc_heap *heap, const vlhgc_type_spec *spec, size_t size) {
    vlhgc_type_spec known = {0};
    if (size < offsetof(vlhgc_type_spec, data) + sizeof known.data)
        return invalid_type(SPEC_TOO_SHORT);
    memcpy(&known, spec, min_of(size, sizeof known));
    for (size_t i = sizeof known; i < size; i++)
        if (((const char *)spec)[i])
            return invalid_type(SPEC_TOO_NEW);
    return add_type(heap, known);
}

const char *vlhgc_type_error(vlhgc_type type) {
    static const char *const messages[TYPE_ERRORS] = {
        [TYPE_MADE] = "it was never assigned",
        [TOO_MANY_TYPES] = "the heap has no type id left",
        [TYPE_TOO_LARGE] = "its fixed part or an element takes 4 GiB or more",
        [TYPE_WITHOUT_MEMORY] = "there was no memory for its description",
        [SLOT_MISALIGNED] = "a reference is not aligned to 8 bytes",
        [SLOT_OUTSIDE] = "a reference lies outside the fixed part",
        [SLOT_REPEATED] = "a reference is named twice",
        [SLOT_OF_NO_KIND] = "a slot has an unknown kind, or a tail without references has one",
        [SLOT_INTERIOR] = "it has an interior pointer, which needs vlhgc_use_interior_pointers",
        [BAD_ALIGNMENT] = "its alignment is no power of two, or more than a page or half a region",
        [RANGE_WITHOUT_TAIL] = "it has a trace_range, but no tail of raw elements",
        [SPEC_TOO_SHORT] = "the size that was given is less than that of a vlhgc_type_spec",
        [SPEC_TOO_NEW] = "its spec uses what only a later release knows"};
    return type.code_ ? NULL : messages[type.fixed_bytes_];
}

vlhgc_type vlhgc_type_new(vlhgc_heap *heap, const char *name, size_t fixed_bytes, size_t tail,
                          const size_t *reference_offsets, size_t count) {
    vlhgc_field *fields = calloc(max_of(count, 1), sizeof *fields);
    if (!fields)
        return invalid_type(count > UINT32_MAX ? TYPE_TOO_LARGE : TYPE_WITHOUT_MEMORY);
    for (size_t i = 0; i < count; i++)
        fields[i].offset = reference_offsets[i];
    vlhgc_type type = add_type(heap, (vlhgc_type_spec){.name = name,
                                                       .fixed_bytes = fixed_bytes,
                                                       .fields = fields,
                                                       .field_count = count,
                                                       .tail = tail});
    free(fields);
    return type;
}

vlhgc_type vlhgc_type_traced(vlhgc_heap *heap, const char *name, size_t fixed_bytes,
                             size_t element_bytes, vlhgc_trace_fn *trace) {
    return add_type(heap, (vlhgc_type_spec){.name = name,
                                            .fixed_bytes = fixed_bytes,
                                            .tail = min_of(element_bytes, VLHGC_REFERENCE_TAIL - 1),
                                            .trace = trace});
}

/* ---- For VLHGC_TYPE and its kin ---- */

/* Gives each field its name from the end of a text such as "struct pair, car, cdr". */
static void name_fields(vlhgc_field *fields, size_t count, char *text) {
    for (char *comma; count && (comma = strrchr(text, ','));) {
        fields[--count].name = comma + 1 + strspn(comma + 1, " ");
        *comma = '\0';
    }
}

static vlhgc_type add_struct(vlhgc_heap *heap, vlhgc_type_spec spec, const char *text,
                             va_list offsets) {
    vlhgc_field fields[MOST_MACRO_FIELDS];
    char *names = strdup(text);
    if (!names)
        return invalid_type(TYPE_WITHOUT_MEMORY);
    for (size_t offset;
         spec.field_count < MOST_MACRO_FIELDS && (offset = va_arg(offsets, size_t)) != SIZE_MAX;)
        fields[spec.field_count++] = (vlhgc_field){.offset = offset};
    name_fields(fields, spec.field_count, names);
    spec.fields = fields;
    vlhgc_type type = add_type(heap, spec);
    free(names);
    return type;
}

vlhgc_type vlhgc_type_of_struct_(vlhgc_heap *heap, const char *name, const char *text,
                                 size_t alignment, size_t fixed_bytes, size_t tail, ...) {
    vlhgc_type_spec spec = {
        .name = name, .fixed_bytes = fixed_bytes, .tail = tail, .alignment = alignment};
    va_list offsets;
    va_start(offsets, tail);
    vlhgc_type type = add_struct(heap, spec, text, offsets);
    va_end(offsets);
    return type;
}

vlhgc_type vlhgc_type_of_fields_(vlhgc_heap *heap, const char *name, size_t fixed_bytes,
                                 size_t tail, ...) {
    vlhgc_type_spec spec = {.name = name, .fixed_bytes = fixed_bytes, .tail = tail};
    va_list offsets;
    va_start(offsets, tail);
    vlhgc_type type = add_struct(heap, spec, "", offsets);
    va_end(offsets);
    return type;
}
