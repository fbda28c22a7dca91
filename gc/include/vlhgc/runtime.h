/* What a language runtime or a compiler may need beyond <vlhgc.h>: other kinds of slot and of
 * object, stacks that are skipped, and control of when collections run. */
#ifndef VLHGC_RUNTIME_H
#define VLHGC_RUNTIME_H

#include <vlhgc/threads.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Kinds of slot ---- */

enum {
    VLHGC_SLOT_VALUE = 0,    /* the ordinary kind, encoded as the heap's values are */
    VLHGC_SLOT_POINTER = 1,  /* a plain address, whatever that encoding is */
    VLHGC_SLOT_INTERIOR = 2, /* a plain address of any byte of an object, or just past its end */

    /* Add this to any of them for a slot that does not keep its object alive. It is set to 0 when
     * the object becomes unreachable, before it is finalized. A callback that shows one runs
     * several times in a pause, and only a later run finds it cleared or updated. */
    VLHGC_SLOT_WEAK = 4
};

/* Allows VLHGC_SLOT_INTERIOR. Every collection then walks the dead objects of eden too. False once
 * a thread has attached. */
VLHGC_API bool vlhgc_use_interior_pointers(vlhgc_heap *heap);

/* vlhgc_visit for a slot of any kind. */
VLHGC_API void vlhgc_visit_as(vlhgc_visitor *visitor, void *slot, unsigned kind);

/* An entry of a table with weak keys: the value lives only while the key does. Both are set to 0
 * once the key is gone for good, after any finalizer. Both slots have the one kind, which must not
 * be weak. */
VLHGC_API void vlhgc_visit_entry(vlhgc_visitor *visitor, void *key_slot, void *value_slot,
                                 unsigned kind);

/* vlhgc_store for a slot of any kind. */
#define vlhgc_store_pointer(m, slot, address)                                        \
    do {                                                                             \
        __typeof__(*(slot)) vlhgc_value_ = (address);                                \
        VLHGC_ASSERT_WORD_(__typeof__(*(slot)));                                     \
        vlhgc_store_pointer_(m, (void *)(slot), vlhgc_load_((void *)&vlhgc_value_)); \
    } while (0)

/* VLHGC_ROOTS for variables of the kind VLHGC_SLOT_POINTER. */
#define VLHGC_POINTER_ROOTS(m, ...)                       \
    VLHGC_FRAME_OF_(m, __COUNTER__, VLHGC_POINTER_FRAME_, \
                    #__VA_ARGS__ " at " __FILE__ ":" VLHGC_TEXT_(__LINE__), __VA_ARGS__)

/* VLHGC_ROOTS as a call, for other languages. `slots` are the addresses of the variables. The
 * frame, that array and the name must last until vlhgc_unwind_roots drops them. */
typedef struct vlhgc_frame_ vlhgc_frame;
VLHGC_API void vlhgc_push_roots(vlhgc_mutator *m, vlhgc_frame *frame, void *const *slots,
                                size_t count, const char *name);

/* Memory whose aligned words may be references, pointers into objects, or numbers. Each object that
 * one of them seems to name stays alive and in place. NULL without memory. */
VLHGC_API vlhgc_root *vlhgc_root_ambiguous(vlhgc_heap *heap, const char *name, const void *start,
                                           size_t bytes);

/* ---- Types, in full ---- */

typedef struct vlhgc_field {
    size_t offset;
    unsigned kind;
    const char *name; /* for reports; or NULL */
} vlhgc_field;

#define VLHGC_FIELD(T, field, kind) \
    { offsetof(T, field) + 0 * VLHGC_FIELD_MUST_BE_ONE_WORD_(T, field), kind, #field }

/* A vlhgc_trace_fn for the elements of the tail from `first` up to, but without, `end`. After a
 * barrier anywhere in an element, a collection asks only for those near it. An element may also
 * stand for slots outside the heap; then call vlhgc_barrier_range on it when they change.
 * vlhgc_touch does so for all the elements. */
typedef void vlhgc_trace_range_fn(void *object, size_t first, size_t end, vlhgc_visitor *visitor);

/* Frees what a dead object owns. It runs once, after any finalizer, and no trace callback sees the
 * object again. It runs in a pause, on the thread that collects, or else in vlhgc_heap_free. It
 * must accept a zeroed object, follow no reference, and call nothing here but
 * vlhgc_add_outside_bytes and, on its own object, vlhgc_type_id_of and vlhgc_length. */
typedef void vlhgc_destructor_fn(void *address, void *data);

/* Leave zero what does not apply. */
typedef struct vlhgc_type_spec {
    const char *name;
    size_t fixed_bytes;
    const vlhgc_field *fields; /* the slots of the fixed part */
    size_t field_count;
    size_t tail;        /* as for vlhgc_type_new */
    unsigned tail_kind; /* of a VLHGC_REFERENCE_TAIL */

    /* Its objects never move, and still die. Each pins its region while it lives. Any alignment
     * above 16 implies this. */
    bool immovable;

    /* Its callbacks may also run beside the program, so that the global mark needs no pauses for
     * them. There they may see any mix of old and new words, and showing a wrong one does no harm.
     * They must write a word only to change it, and memory that they read must not be freed except
     * by a destructor. */
    bool concurrent;

    size_t alignment; /* a power of two, up to a page and to half a region */

    /* For slots that `fields` and `tail` do not name. If both callbacks are set, `trace` shows only
     * the fixed part. */
    vlhgc_trace_fn *trace;
    vlhgc_trace_range_fn *trace_range;

    vlhgc_destructor_fn *destructor;
    void *data; /* for the destructor */
} vlhgc_type_spec;

/* `size` is sizeof(vlhgc_type_spec). All that the spec points to is copied. */
VLHGC_API vlhgc_type vlhgc_type_from(vlhgc_heap *heap, const vlhgc_type_spec *spec, size_t size);

/* Has the elements that overlap so many bytes traced again, whatever they hold. */
VLHGC_API void vlhgc_barrier_range(vlhgc_mutator *m, void *start, size_t bytes);

/* Adds to the memory that objects own outside the heap, or with a negative amount takes from it.
 * Growth counts as allocation. It needs no record for any object, and no mutator. */
VLHGC_API void vlhgc_add_outside_bytes(vlhgc_heap *heap, ptrdiff_t bytes);

/* ---- When collections run ---- */

/* In between, allocation neither collects nor waits, and so does not Move. It gives NULL if the
 * heap is full as it stands. A collection that falls due runs at the next vlhgc_poll, inside the
 * section too, or at an allocation after its end. Sections nest. */
VLHGC_API void vlhgc_no_collect_begin(vlhgc_mutator *m);
VLHGC_API void vlhgc_no_collect_end(vlhgc_mutator *m);

/* Runs whenever all threads have stopped, before any root is read. One stop may hold several
 * pauses, or none. `m` belongs to the thread that stopped the others. The hook may read objects,
 * store into them, and call the barriers and the two functions below, but nothing that Moves. A
 * heap has one such hook; NULL takes it away. */
typedef void vlhgc_pause_fn(vlhgc_mutator *m, void *data);
VLHGC_API void vlhgc_before_pause(vlhgc_heap *heap, vlhgc_pause_fn *hook, void *data);

/* ---- Roots that sleep ----
 *
 * The first of these calls on a root or a stack is a promise: that another will follow whenever it
 * is written, before the next pause or in its hook. What has not been touched for a while is then
 * remembered like an old object, and collections skip it. A write without its touch can then lose
 * an object. */

/* Slots from `lowest_slot` up have been written. With NULL, or for a callback, any may have been.
 * An ambiguous root never sleeps. */
VLHGC_API void vlhgc_touch_root(vlhgc_mutator *m, vlhgc_root *root, const void *lowest_slot);

/* A variable on the stack has been written from outside. Running on it needs no call. */
VLHGC_API void vlhgc_touch_stack(vlhgc_mutator *m, vlhgc_stack *stack);

#ifdef __cplusplus
}
#endif
#endif
