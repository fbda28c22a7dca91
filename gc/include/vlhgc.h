/* libvlhgc: a region-based, moving garbage collector. This is the everyday header.
 *
 * Three rules keep a program correct:
 *   1. Across a call marked "Moves", keep references only in roots and in reachable objects.
 *   2. Write a reference into an object with vlhgc_store. Plain assignment is allowed only on
 *      the thread's newest object, until its next call marked "Moves".
 *   3. Use a vlhgc_mutator only on the thread that attached it.
 *
 * A function that takes a heap may be called on any thread. Nothing that is not marked "Moves"
 * collects or waits for a collection of the caller's objects. Names that end in an underscore
 * serve the inline paths and are not for programs to use. */
#ifndef VLHGC_H
#define VLHGC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <vlhgc/inline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Heaps and mutators ---- */

typedef struct vlhgc_heap vlhgc_heap;

/* One thread's access to one heap. */
typedef struct vlhgc_mutator vlhgc_mutator;

typedef struct vlhgc_error {
    char message[512];
} vlhgc_error;

/* The library's release, such as "1.1.0". */
VLHGC_API const char *vlhgc_version(void);

/* Creates a heap from `options` and then $VLHGC_OPTIONS. On failure, returns NULL and explains in
 * `error`. Either argument may be NULL. */
VLHGC_API vlhgc_heap *vlhgc_heap_new(const char *options, vlhgc_error *error);

/* Frees the heap with all its objects, mutators, roots and tables. No other thread may be using
 * it. Destructors run, but no finalizer does; see vlhgc_run_all_finalizers. */
VLHGC_API void vlhgc_heap_free(vlhgc_heap *heap);

/* Changes options that `help` lists as adjustable. On failure nothing changes. */
VLHGC_API bool vlhgc_configure(vlhgc_heap *heap, const char *options, vlhgc_error *error);

/* Gives the calling thread its mutator, or NULL without memory. Calls nest: a thread that is
 * already attached gets the same mutator again. */
VLHGC_API vlhgc_mutator *vlhgc_attach(vlhgc_heap *heap);

/* Undoes one vlhgc_attach. A thread that exits is detached for it, perhaps before its own
 * thread-specific destructors run. */
VLHGC_API void vlhgc_detach(vlhgc_mutator *m);

VLHGC_API vlhgc_heap *vlhgc_heap_of(const vlhgc_mutator *m);

/* Sends the mutator's later allocations to another allocation context. Objects of different
 * contexts never share a region. False if the heap's `contexts` option allows no such context. */
VLHGC_API bool vlhgc_use_context(vlhgc_mutator *m, unsigned context);

/* ---- Values ----
 *
 * A slot is a word in a root or a reference field. By default it holds a plain address; NULL and
 * addresses outside the heap are left alone. Each call below narrows which words are references,
 * for every slot of the heap, and the tag bits of a reference survive a move. They return false
 * for an encoding that cannot work, or once a thread has attached.
 *
 * Allocation returns plain addresses: encode one before it goes into a slot, a local root too.
 * A parameter named `object` takes a plain address or an encoded reference. A parameter named
 * `value` or `key` takes a slot's word, cast to a pointer. */

/* A word is a reference if bit (word & 7) of `reference_tags` is set. */
VLHGC_API bool vlhgc_use_low_tags(vlhgc_heap *heap, unsigned reference_tags);

/* A word is a reference if (word & mask) == bits. Its low 48 bits are the address, so `mask`
 * must lie in the top 16. */
VLHGC_API bool vlhgc_use_nan_boxing(vlhgc_heap *heap, uint64_t mask, uint64_t bits);

/* ---- Types ---- */

/* The layout of an object: a fixed part, and perhaps a tail of elements. Valid in one heap. A type
 * that could not be made is invalid, and so is a zeroed variable. Allocating either gives NULL;
 * `verify=on` reports that as a fault. */
typedef struct vlhgc_type {
    uint64_t code_; /* its header + 1, so that 0 stands for an impossible size */
    uint32_t fixed_bytes_, element_bytes_;
} vlhgc_type;

/* VLHGC_TYPE(heap, struct pair, car, cdr) describes a struct by its reference fields, up to 16. Its
 * objects get the struct's alignment; above 16 bytes, they never move. */
#define VLHGC_TYPE(heap, ...)                                                                   \
    VLHGC_STRUCT_TYPE_(heap, #__VA_ARGS__, sizeof(VLHGC_FIRST_(__VA_ARGS__, 0)), VLHGC_NO_TAIL, \
                       __VA_ARGS__)

/* VLHGC_ARRAY_TYPE(heap, items, struct vector, owner) also has a tail of references: the flexible
 * array member `items`. Its length is counted in words, even if an element has several. */
#define VLHGC_ARRAY_TYPE(heap, tail, ...)                                                \
    VLHGC_STRUCT_TYPE_(heap, #__VA_ARGS__, offsetof(VLHGC_FIRST_(__VA_ARGS__, 0), tail), \
                       VLHGC_TAIL_OF_WORDS_(VLHGC_FIRST_(__VA_ARGS__, 0), tail), __VA_ARGS__)

/* VLHGC_BYTES_TYPE(heap, chars, struct string) has a tail of elements that hold no reference. */
#define VLHGC_BYTES_TYPE(heap, tail, ...)                                                \
    VLHGC_STRUCT_TYPE_(heap, #__VA_ARGS__, offsetof(VLHGC_FIRST_(__VA_ARGS__, 0), tail), \
                       sizeof(((VLHGC_FIRST_(__VA_ARGS__, 0) *)0)->tail[0]), __VA_ARGS__)

#define VLHGC_NO_TAIL ((size_t)0)
#define VLHGC_REFERENCE_TAIL SIZE_MAX

/* What the macros do. `tail` is VLHGC_NO_TAIL, VLHGC_REFERENCE_TAIL or the size of a raw element.
 * The name and the offsets are copied. The result is invalid if a reference is misaligned,
 * repeated or outside the fixed part, or if memory or ids have run out. */
VLHGC_API vlhgc_type vlhgc_type_new(vlhgc_heap *heap, const char *name, size_t fixed_bytes,
                                    size_t tail, const size_t *reference_offsets, size_t count);

/* Why a type is invalid, in a few words; NULL if it is valid. */
VLHGC_API const char *vlhgc_type_error(vlhgc_type type);

/* Callbacks show the collector their slots through a visitor. A slot is up to date when the call
 * returns, so it may be a temporary. */
typedef struct vlhgc_visitor vlhgc_visitor;
VLHGC_API void vlhgc_visit(vlhgc_visitor *visitor, void *slot);
VLHGC_API void vlhgc_visit_range(vlhgc_visitor *visitor, void *first_slot, size_t count);

/* Visits each slot of an irregular object once. The slots may lie in memory that the object owns
 * outside the heap. It runs on any thread, perhaps on several at once, and only in pauses unless
 * its type is `concurrent` (<vlhgc/runtime.h>). It runs after every move of its object, and so can
 * repair pointers into the object itself. It must accept a zeroed object, follow no reference, and
 * call nothing here but the visiting functions and, on its own object, vlhgc_type_id_of and
 * vlhgc_length. It may run on a dead or finalized object, so a finalizer that frees the slots must
 * also forget them. */
typedef void vlhgc_trace_fn(void *object, vlhgc_visitor *visitor);

/* A type whose slots `trace` finds. `element_bytes` is 0 for a type without a tail. */
VLHGC_API vlhgc_type vlhgc_type_traced(vlhgc_heap *heap, const char *name, size_t fixed_bytes,
                                       size_t element_bytes, vlhgc_trace_fn *trace);

/* A heap numbers the program's types in order from VLHGC_FIRST_TYPE_ID, up to 65535. The built-in
 * layout has the id 0, and so has an invalid type. The other ids below it are the library's. */
enum { VLHGC_FIRST_TYPE_ID = 16 };

static inline unsigned vlhgc_type_id(vlhgc_type type) {
    return vlhgc_header_type_(type.code_);
}

/* The type id of the object at a plain address. */
static inline unsigned vlhgc_type_id_of(const void *address) {
    return vlhgc_header_type_(vlhgc_header_(address));
}

/* The number of elements in the tail of the object at a plain address, which has this type. */
static inline size_t vlhgc_length(vlhgc_type type, const void *address) {
    size_t bytes = vlhgc_header_payload_(vlhgc_header_(address));
    return type.element_bytes_ ? (bytes - type.fixed_bytes_) / type.element_bytes_ : 0;
}

/* ---- Allocation ----
 *
 * Each of these Moves. The object is zeroed, aligned to 8 bytes or as its type needs, and distinct
 * from all others. The result is NULL if the heap is full or the size is above
 * VLHGC_MAX_OBJECT_BYTES. */

#define VLHGC_MAX_OBJECT_BYTES (((size_t)1 << 33) - 16)

static inline void *vlhgc_new(vlhgc_mutator *m, vlhgc_type type) {
    return vlhgc_allocate_(m, type.code_ - 1);
}

/* An object with `length` elements in its tail. A type without a tail counts as invalid for any
 * length but 0. */
static inline void *vlhgc_new_array(vlhgc_mutator *m, vlhgc_type type, size_t length) {
    size_t bytes;
    if (!type.element_bytes_)
        return vlhgc_allocate_(m, length ? UINT64_MAX : type.code_ - 1);
    if (__builtin_mul_overflow(length, (size_t)type.element_bytes_, &bytes) ||
        bytes > VLHGC_MAX_OBJECT_BYTES - type.fixed_bytes_)
        return NULL;
    return vlhgc_allocate_(m, vlhgc_typed_header_(vlhgc_type_id(type), type.fixed_bytes_ + bytes) |
                                  (type.code_ & VLHGC_SPECIAL_));
}

/* The built-in layout, which needs no type: so many slots, and then so many raw words. */
static inline void *vlhgc_new_slots(vlhgc_mutator *m, size_t slots, size_t raw_words) {
    if (slots > VLHGC_MAX_OBJECT_BYTES / 8 || raw_words > VLHGC_MAX_OBJECT_BYTES / 8 - slots)
        return NULL;
    return vlhgc_allocate_(m, vlhgc_plain_header_(slots, slots + raw_words));
}

/* The built-in layout with no slot. */
static inline void *vlhgc_new_bytes(vlhgc_mutator *m, size_t bytes) {
    return bytes > VLHGC_MAX_OBJECT_BYTES ? NULL : vlhgc_new_slots(m, 0, (bytes + 7) / 8);
}

/* ---- Stores ---- */

/* *slot = value, with the write barrier. `value` is evaluated first, so it may allocate. A slot
 * outside the heap is simply assigned. */
#define vlhgc_store(m, slot, value)                                          \
    do {                                                                     \
        __typeof__(*(slot)) vlhgc_value_ = (value);                          \
        VLHGC_ASSERT_WORD_(__typeof__(*(slot)));                             \
        vlhgc_store_(m, (void *)(slot), vlhgc_load_((void *)&vlhgc_value_)); \
    } while (0)

/* The barrier without the store, for a slot of any kind that has been written in another way, such
 * as a compare-and-swap. Call it afterwards, before anything that Moves. */
static inline void vlhgc_barrier(vlhgc_mutator *m, void *slot) {
    if (vlhgc_is_on_clean_card_(m, slot))
        vlhgc_barrier_slowly_(m, slot);
}

/* memmove of `count` slots of any kind, with the barrier. */
VLHGC_API void vlhgc_copy_slots(vlhgc_mutator *m, void *to, const void *from, size_t count);

/* The barrier for a traced object: call it after changing slots that it owns outside the heap. */
VLHGC_API void vlhgc_touch(vlhgc_mutator *m, void *object);

/* ---- Roots ---- */

/* VLHGC_ROOTS(m, &a, &b) makes initialised local variables roots until the end of the block. */
#define VLHGC_ROOTS(m, ...)                                                              \
    VLHGC_FRAME_(m, __COUNTER__, #__VA_ARGS__ " at " __FILE__ ":" VLHGC_TEXT_(__LINE__), \
                 __VA_ARGS__)

/* longjmp skips the ends of blocks. Take a mark before setjmp, and unwind to it after the jump,
 * even if the heap is only to be freed. */
typedef struct vlhgc_root_mark {
    struct vlhgc_frame_ *frame_;
} vlhgc_root_mark;

static inline vlhgc_root_mark vlhgc_mark_roots(const vlhgc_mutator *m) {
    vlhgc_root_mark mark = {m->frames_};
    return mark;
}

static inline void vlhgc_unwind_roots(vlhgc_mutator *m, vlhgc_root_mark mark) {
    m->frames_ = mark.frame_;
}

/* Roots that last until they are removed. Each returns NULL without memory. `name` is copied, and
 * appears in reports. */
typedef struct vlhgc_root vlhgc_root;

/* `count` slots: one global variable, or an array of them. */
VLHGC_API vlhgc_root *vlhgc_root_slots(vlhgc_heap *heap, const char *name, void *first_slot,
                                       size_t count);

/* The slots from `bottom` up to, but without, the one that the pointer variable `*top` names. */
VLHGC_API vlhgc_root *vlhgc_root_stack(vlhgc_heap *heap, const char *name, void *bottom,
                                       const void *top);

/* The slots that `visit` shows, in each pause. It is bound by the rules of vlhgc_trace_fn, and may
 * run more than once in a pause. It may clear slots that it does not show. */
typedef void vlhgc_roots_fn(void *data, vlhgc_visitor *visitor);
VLHGC_API vlhgc_root *vlhgc_root_callback(vlhgc_heap *heap, const char *name, vlhgc_roots_fn *visit,
                                          void *data);

VLHGC_API void vlhgc_root_remove(vlhgc_heap *heap, vlhgc_root *root);

/* Keeps an object alive and at its address until it is unpinned as often. False without memory. */
VLHGC_API bool vlhgc_pin(vlhgc_mutator *m, void *object);

/* False if the object is not pinned; `verify=on` reports that as a fault. */
VLHGC_API bool vlhgc_unpin(vlhgc_mutator *m, void *object);

/* ---- Steering the collector: no program needs to ---- */

typedef enum vlhgc_cycle_kind {
    VLHGC_PARTIAL,        /* eden, and the regions that the policy adds */
    VLHGC_MARK_INCREMENT, /* one step of the global mark, which it starts if none runs */
    VLHGC_GLOBAL          /* the whole heap, compacted; spare memory goes back to the system */
} vlhgc_cycle_kind;

/* Moves. A mark increment follows a partial collection, as a mark can end only there. */
VLHGC_API void vlhgc_collect(vlhgc_mutator *m, vlhgc_cycle_kind kind);

/* Offers about so much idle time for collecting. True if work is left for another call. Moves. */
VLHGC_API bool vlhgc_idle(vlhgc_mutator *m, uint64_t microseconds);

/* Declares how much memory an object owns outside the heap, in place of any earlier figure. It
 * counts as allocation, so collections come sooner, and is forgotten when the object dies. False
 * without memory. */
VLHGC_API bool vlhgc_set_outside_bytes(vlhgc_mutator *m, void *object, size_t bytes);

/* For VLHGC_TYPE and its kin: the offsets end with SIZE_MAX, and `text` with their names. Programs
 * that were compiled against release 1.0.0 call the second. */
VLHGC_API vlhgc_type vlhgc_type_of_struct_(vlhgc_heap *heap, const char *name, const char *text,
                                           size_t alignment, size_t fixed_bytes, size_t tail, ...);
VLHGC_API vlhgc_type vlhgc_type_of_fields_(vlhgc_heap *heap, const char *name, size_t fixed_bytes,
                                           size_t tail, ...);

#ifdef __cplusplus
}
#endif
#endif
