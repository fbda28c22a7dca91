/* The fast paths of <vlhgc.h>: allocation, the write barrier and root frames.
 *
 * Programs compile this file into themselves, so its layouts are part of the binary interface
 * and never change. Its names are not for programs to use. */
#ifndef VLHGC_INLINE_H
#define VLHGC_INLINE_H

#include <stddef.h>
#include <stdint.h>

#define VLHGC_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#define VLHGC_ASSERT_WORD_(T) static_assert(sizeof(T) == 8, "a slot is one word")
#else
#define VLHGC_ASSERT_WORD_(T) _Static_assert(sizeof(T) == 8, "a slot is one word")
#endif

/* A slot, whatever type the program gave it. */
typedef uintptr_t __attribute__((may_alias)) vlhgc_word_;

/* The header is the word before an object:
 *
 *   bits 63..33  the size in words, header included; at least 2
 *   bit  32      the collector's
 *   bits 31..2   built-in layout: the number of slots
 *                typed: the type id (31..16), aligned to 16 (6), and the bytes of padding (5..2)
 *   bit  1       typed
 *   bit  0       the collector's */
enum { VLHGC_TYPED_ = 2, VLHGC_SIZE_SHIFT_ = 33 };

/* No object is large enough to have this bit. In a type it makes every allocation take the slow
 * path, which sees to alignment, destructors and objects that never move. */
#define VLHGC_SPECIAL_ ((uint64_t)1 << 63)

static inline uint64_t vlhgc_plain_header_(size_t slots, size_t words) {
    return (uint64_t)(words ? words + 1 : 2) << VLHGC_SIZE_SHIFT_ | slots << 2;
}

static inline uint64_t vlhgc_typed_header_(unsigned id, size_t bytes) {
    uint64_t words = bytes ? (bytes + 7) / 8 : 1;
    return (words + 1) << VLHGC_SIZE_SHIFT_ | (uint64_t)id << 16 | (8 * words - bytes) << 2 |
           VLHGC_TYPED_;
}

/* Atomic for the sake of trace callbacks: another worker may be trying to claim the object. */
static inline uint64_t vlhgc_header_(const void *address) {
    return __atomic_load_n((const vlhgc_word_ *)address - 1, __ATOMIC_RELAXED);
}

static inline size_t vlhgc_header_bytes_(uint64_t header) {
    return (header >> VLHGC_SIZE_SHIFT_) * 8;
}

static inline unsigned vlhgc_header_type_(uint64_t header) {
    return header & VLHGC_TYPED_ ? (uint32_t)header >> 16 : 0;
}

static inline size_t vlhgc_header_payload_(uint64_t typed_header) {
    return vlhgc_header_bytes_(typed_header) - 8 - (typed_header >> 2 & 15);
}

/* One VLHGC_ROOTS on the C stack. */
struct vlhgc_frame_ {
    struct vlhgc_frame_ *previous;
    struct vlhgc_frame_ **newest; /* gets `previous` at the end of the block */
    void *const *slots;
    size_t count;
    const char *name;
};

/* Added to `count` if the variables are plain pointers. */
#define VLHGC_POINTER_FRAME_ ((size_t)1 << 63)

/* The start of a mutator; the library keeps more after it. */
struct vlhgc_mutator {
    char *top_, *limit_; /* zeroed memory that this thread may allocate */
    struct vlhgc_frame_ *frames_;
    uintptr_t heap_start_, heap_bytes_;
    uintptr_t value_mask_, value_start_; /* (word & mask) - start is an offset in the heap */
    const unsigned char *regions_;       /* a byte of flags for each region */
    const unsigned char *cards_;         /* a byte for each card: zero if it is clean */
    unsigned char region_shift_;
    unsigned char stop_; /* a collection is waiting for this thread */
};

enum {
    VLHGC_CARD_SHIFT_ = 7,
    VLHGC_WANTED_ = 1 /* a region's flag: the collector wants to know of references to it */
};

VLHGC_API void *vlhgc_allocate_slowly_(struct vlhgc_mutator *m, uint64_t header);
VLHGC_API void vlhgc_dirty_card_(struct vlhgc_mutator *m, void *slot);
VLHGC_API void vlhgc_barrier_slowly_(struct vlhgc_mutator *m, void *slot);

static inline void *vlhgc_allocate_(struct vlhgc_mutator *m, uint64_t header) {
    char *start = m->top_;
    size_t bytes = vlhgc_header_bytes_(header);
    if (__builtin_expect((uintptr_t)start + bytes > (uintptr_t)m->limit_, 0))
        return vlhgc_allocate_slowly_(m, header);
    m->top_ = start + bytes;
    *(uint64_t *)(void *)start = header;
    return start + 8;
}

static inline uintptr_t vlhgc_load_(const void *slot) {
    return *(const vlhgc_word_ *)slot;
}

static inline unsigned vlhgc_byte_(const unsigned char *table, uintptr_t index) {
    return __atomic_load_n(table + index, __ATOMIC_RELAXED);
}

/* Most stores end at the first card test, as eden's cards read as dirty.
 *
 * The concurrent mark reads slots, so the store is atomic. It needs no fence: cards are cleaned,
 * and old regions become wanted, only in pauses. */
static inline void vlhgc_store_(struct vlhgc_mutator *m, void *slot, uintptr_t value) {
    uintptr_t from = (uintptr_t)slot - m->heap_start_;
    __atomic_store_n((vlhgc_word_ *)slot, value, __ATOMIC_RELAXED);
    if (from >= m->heap_bytes_ || vlhgc_byte_(m->cards_, from >> VLHGC_CARD_SHIFT_))
        return;
    uintptr_t to = (value & m->value_mask_) - m->value_start_;
    if (to < m->heap_bytes_ &&
        __builtin_expect(vlhgc_byte_(m->regions_, to >> m->region_shift_) & VLHGC_WANTED_, 0))
        vlhgc_dirty_card_(m, slot);
}

static inline int vlhgc_is_on_clean_card_(const struct vlhgc_mutator *m, const void *slot) {
    uintptr_t from = (uintptr_t)slot - m->heap_start_;
    return from < m->heap_bytes_ && !vlhgc_byte_(m->cards_, from >> VLHGC_CARD_SHIFT_);
}

static inline void vlhgc_store_pointer_(struct vlhgc_mutator *m, void *slot, uintptr_t address) {
    __atomic_store_n((vlhgc_word_ *)slot, address, __ATOMIC_RELAXED);
    if (vlhgc_is_on_clean_card_(m, slot))
        vlhgc_barrier_slowly_(m, slot);
}

/* GCC does not see that the cleanup unlinks the frame again. */
#pragma GCC diagnostic push
#if __GNUC__ >= 12 && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
static inline void vlhgc_push_frame_(struct vlhgc_mutator *m, struct vlhgc_frame_ *frame,
                                     void *const *slots, size_t count, const char *name) {
    frame->previous = m->frames_;
    frame->newest = &m->frames_;
    frame->slots = slots;
    frame->count = count;
    frame->name = name;
    m->frames_ = frame;
}
#pragma GCC diagnostic pop

static inline void vlhgc_pop_frame_(struct vlhgc_frame_ *frame) {
    *frame->newest = frame->previous;
}

#define VLHGC_FRAME_(m, n, name, ...) VLHGC_FRAME_OF_(m, n, 0, name, __VA_ARGS__)
#define VLHGC_FRAME_OF_(m, n, kind, name, ...) VLHGC_NUMBERED_FRAME_(m, n, kind, name, __VA_ARGS__)
#define VLHGC_NUMBERED_FRAME_(m, n, kind, name, ...)                                \
    void *const vlhgc_slots_##n[] = {__VA_ARGS__};                                  \
    struct vlhgc_frame_ vlhgc_frame_##n __attribute__((cleanup(vlhgc_pop_frame_))); \
    vlhgc_push_frame_(m, &vlhgc_frame_##n, vlhgc_slots_##n,                         \
                      (kind) + sizeof vlhgc_slots_##n / sizeof(void *), name)

#define VLHGC_QUOTE_(x) #x
#define VLHGC_TEXT_(x) VLHGC_QUOTE_(x)
#define VLHGC_FIRST_(first, ...) first
#define VLHGC_NAME_(first, ...) #first

#define VLHGC_STRUCT_TYPE_(heap, text, fixed_bytes, tail, ...)                    \
    vlhgc_type_of_struct_(heap, VLHGC_NAME_(__VA_ARGS__, 0), text,                \
                          __alignof__(VLHGC_FIRST_(__VA_ARGS__, 0)), fixed_bytes, \
                          (tail)VLHGC_OFFSETS_(__VA_ARGS__), SIZE_MAX)

/* An array of references must be named element by element. */
#define VLHGC_FIELD_MUST_BE_ONE_WORD_(T, f) sizeof(char[sizeof(((T *)0)->f) == 8 ? 1 : -1])

#define VLHGC_TAIL_OF_WORDS_(T, tail) \
    (VLHGC_REFERENCE_TAIL + 0 * sizeof(char[sizeof(((T *)0)->tail[0]) % 8 ? -1 : 1]))

/* VLHGC_OFFSETS_(T, a, b) is ", offsetof(T, a), offsetof(T, b)". */
#define VLHGC_OFFSETS_(...)                                                               \
    VLHGC_PICK_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0) \
    (__VA_ARGS__)
#define VLHGC_PICK_(T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) \
    VLHGC_OFFSETS_##count##_
#define VLHGC_OFFSETS_0_(T)
#define VLHGC_OFFSETS_1_(T, f) , offsetof(T, f) + 0 * VLHGC_FIELD_MUST_BE_ONE_WORD_(T, f)
#define VLHGC_OFFSETS_2_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_1_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_3_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_2_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_4_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_3_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_5_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_4_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_6_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_5_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_7_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_6_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_8_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_7_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_9_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_8_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_10_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_9_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_11_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_10_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_12_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_11_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_13_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_12_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_14_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_13_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_15_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_14_(T, __VA_ARGS__)
#define VLHGC_OFFSETS_16_(T, f, ...) VLHGC_OFFSETS_1_(T, f) VLHGC_OFFSETS_15_(T, __VA_ARGS__)

#ifdef __cplusplus
}
#endif
#endif
