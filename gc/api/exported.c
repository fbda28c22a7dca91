/* A function of the same name for all that the headers have inline, for languages that cannot read
 * those. While the headers are being included, the inline ones get other names. */
#define vlhgc_type_id inline_type_id
#define vlhgc_type_id_of inline_type_id_of
#define vlhgc_length inline_length
#define vlhgc_new inline_new
#define vlhgc_new_array inline_new_array
#define vlhgc_new_slots inline_new_slots
#define vlhgc_new_bytes inline_new_bytes
#define vlhgc_barrier inline_barrier
#define vlhgc_mark_roots inline_mark_roots
#define vlhgc_unwind_roots inline_unwind_roots
#define vlhgc_poll inline_poll
#include <vlhgc/runtime.h>
#undef vlhgc_type_id
#undef vlhgc_type_id_of
#undef vlhgc_length
#undef vlhgc_new
#undef vlhgc_new_array
#undef vlhgc_new_slots
#undef vlhgc_new_bytes
#undef vlhgc_barrier
#undef vlhgc_mark_roots
#undef vlhgc_unwind_roots
#undef vlhgc_poll
#undef vlhgc_store
#undef vlhgc_store_pointer

VLHGC_API unsigned vlhgc_type_id(vlhgc_type type) {
    return inline_type_id(type);
}

VLHGC_API unsigned vlhgc_type_id_of(const void *address) {
    return inline_type_id_of(address);
}

VLHGC_API size_t vlhgc_length(vlhgc_type type, const void *address) {
    return inline_length(type, address);
}

VLHGC_API void *vlhgc_new(vlhgc_mutator *m, vlhgc_type type) {
    return inline_new(m, type);
}

VLHGC_API void *vlhgc_new_array(vlhgc_mutator *m, vlhgc_type type, size_t length) {
    return inline_new_array(m, type, length);
}

VLHGC_API void *vlhgc_new_slots(vlhgc_mutator *m, size_t slots, size_t raw_words) {
    return inline_new_slots(m, slots, raw_words);
}

VLHGC_API void *vlhgc_new_bytes(vlhgc_mutator *m, size_t bytes) {
    return inline_new_bytes(m, bytes);
}

VLHGC_API void vlhgc_barrier(vlhgc_mutator *m, void *slot) {
    inline_barrier(m, slot);
}

VLHGC_API vlhgc_root_mark vlhgc_mark_roots(const vlhgc_mutator *m) {
    return inline_mark_roots(m);
}

VLHGC_API void vlhgc_unwind_roots(vlhgc_mutator *m, vlhgc_root_mark mark) {
    inline_unwind_roots(m, mark);
}

VLHGC_API void vlhgc_poll(vlhgc_mutator *m) {
    inline_poll(m);
}

VLHGC_API void vlhgc_store(vlhgc_mutator *m, void *slot, void *value) {
    vlhgc_store_(m, slot, (uintptr_t)value);
}

VLHGC_API void vlhgc_store_pointer(vlhgc_mutator *m, void *slot, void *address) {
    vlhgc_store_pointer_(m, slot, (uintptr_t)address);
}

void vlhgc_push_roots(vlhgc_mutator *m, vlhgc_frame *frame, void *const *slots, size_t count,
                      const char *name) {
    vlhgc_push_frame_(m, frame, slots, count, name ? name : "");
}
