/* Describing a heap's values and types. */
#include <stdarg.h>

#include "gc/api/api.h"
#include "gc/api/modules.h"
#include "gc/region/space.h"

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

/* ---- Types ---- */

/* An invalid type keeps its error in place of a size. */
static vlhgc_type add_type(vlhgc_heap *heap, const char *name, size_t fixed_bytes, size_t tail,
                           const size_t *offsets, size_t count, vlhgc_trace_fn *trace) {
    LOCKED_HEAP(held, heap);
    enum type_error error =
        vlhgc_types_add(&heap->types, name, fixed_bytes, tail, offsets, count, trace);
    if (error)
        return (vlhgc_type){.fixed_bytes_ = error};
    unsigned id = heap->types.count - 1;
    vlhgc_report_type(heap->report, id, heap->types.table[id].name);
    return (vlhgc_type){vlhgc_typed_header_(id, fixed_bytes) + 1, (uint32_t)fixed_bytes,
                        tail == VLHGC_REFERENCE_TAIL ? WORD_BYTES : (uint32_t)tail};
}

const char *vlhgc_type_error(vlhgc_type type) {
    static const char *const messages[TYPE_ERRORS] = {
        [TYPE_MADE] = "it was never assigned",
        [TOO_MANY_TYPES] = "the heap has no type id left",
        [TYPE_TOO_LARGE] = "its fixed part or an element takes 4 GiB or more",
        [TYPE_WITHOUT_MEMORY] = "there was no memory for its description",
        [SLOT_MISALIGNED] = "a reference is not aligned to 8 bytes",
        [SLOT_OUTSIDE] = "a reference lies outside the fixed part",
        [SLOT_REPEATED] = "a reference is named twice"};
    return type.code_ ? NULL : messages[type.fixed_bytes_];
}

vlhgc_type vlhgc_type_new(vlhgc_heap *heap, const char *name, size_t fixed_bytes, size_t tail,
                          const size_t *reference_offsets, size_t count) {
    return add_type(heap, name, fixed_bytes, tail, reference_offsets, count, NULL);
}

vlhgc_type vlhgc_type_traced(vlhgc_heap *heap, const char *name, size_t fixed_bytes,
                             size_t element_bytes, vlhgc_trace_fn *trace) {
    if (!vlhgc_modules_hold(heap, (uintptr_t)trace))
        return (vlhgc_type){.fixed_bytes_ = TYPE_WITHOUT_MEMORY};
    return add_type(heap, name, fixed_bytes, min_of(element_bytes, VLHGC_REFERENCE_TAIL - 1), NULL,
                    0, trace);
}

vlhgc_type vlhgc_type_of_fields_(vlhgc_heap *heap, const char *name, size_t fixed_bytes,
                                 size_t tail, ...) {
    size_t offsets[MOST_MACRO_FIELDS], count = 0;
    va_list fields;
    va_start(fields, tail);
    for (size_t offset; count < MOST_MACRO_FIELDS && (offset = va_arg(fields, size_t)) != SIZE_MAX;)
        offsets[count++] = offset;
    va_end(fields);
    return vlhgc_type_new(heap, name, fixed_bytes, tail, offsets, count);
}
