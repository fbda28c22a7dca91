/* What the public functions share. */
#ifndef VLHGC_API_API_H
#define VLHGC_API_API_H

#include "gc/cycle/schedule.h"
#include "gc/roots/sleepers.h"
#include "gc/weak/records.h"
#include "lib/cancellation.h"

static inline void unlock_at_end(vlhgc_heap *const *heap) {
    pthread_mutex_unlock(&(*heap)->world.lock);
}

static inline vlhgc_heap *locked(vlhgc_heap *heap) {
    pthread_mutex_lock(&heap->world.lock);
    return heap;
}

static inline vlhgc_heap *entered(struct mutator *mutator) {
    vlhgc_world_enter(mutator);
    return mutator->heap;
}

/* Each declares a variable for the heap, and holds its lock until the end of the block. The second
 * is for calls that Move: it takes the lock at a safepoint. A pause waits for helpers, writes logs
 * and runs callbacks, and a thread that was cancelled there would leave the heap locked. */
#define LOCKED_HEAP(name, heap) \
    __attribute__((cleanup(unlock_at_end), unused)) vlhgc_heap *const name = locked(heap)
#define ENTERED_HEAP(name, mutator) \
    NO_CANCELLATION();              \
    __attribute__((cleanup(unlock_at_end), unused)) vlhgc_heap *const name = entered(mutator)

static inline vlhgc_heap *heap_of(const vlhgc_mutator *m) {
    return mutator_of(m)->heap;
}

static inline struct notes *notes_of(const vlhgc_mutator *m) {
    return &heap_of(m)->notes;
}

static inline struct note_taker *taker_of(const vlhgc_mutator *m) {
    return &mutator_of(m)->note_taker;
}

/* One of the objects of <vlhgc/weak.h>; NULL without memory. Moves. */
static inline word *new_built_in(vlhgc_mutator *m, unsigned type, size_t words) {
    return vlhgc_allocate_(m, vlhgc_typed_header_(type, words * WORD_BYTES));
}

/* The object that a parameter named `object` stands for; NULL if it is outside the heap. */
static inline word *object_in(const vlhgc_heap *heap, const void *object) {
    word *address = plain_address(object);
    if (offset_of(&heap->space.geometry, address) >= heap->space.geometry.bytes)
        return NULL;
    if (!flags_at(&heap->space.geometry, address))
        vlhgc_fault("a call was given the stale reference %p. It was probably kept in an unrooted "
                    "variable across a call that moves objects.",
                    object);
    return address;
}

/* Has the mutator's next poll run the cycle that is due. */
static inline void postpone(struct mutator *mutator) {
    mutator->postponed = true;
    store_byte(&mutator->fast.stop_, true);
}

/* At a safepoint: forgets that, and runs a step of `stress` that has waited. Tells whether any
 * cycle had been postponed. */
bool vlhgc_catch_up(struct mutator *mutator);

/* Has a root or a stack read at the next pause, from this slot on. */
static inline void touch_sleeper(vlhgc_heap *heap, struct sleeper *sleeper, uint64_t slot) {
    if (!sleeper_touch(sleeper, slot))
        return;
    LOCKED_HEAP(held, heap);
    vlhgc_sleeper_rouse(&heap->roots, sleeper);
}

/* Sends the mutator's next allocation to the scheduler. */
static inline void check_in_soon(struct mutator *mutator) {
    mutator->must_check_in = true;
    allocator_interrupt(&mutator->allocator);
    if (mutator->no_collect_depth)
        postpone(mutator);
}

/* Frees a mutator, whose thread may be gone. The caller holds the lock. */
void vlhgc_mutator_free(struct mutator *mutator);

/* Lets the calling thread's open VLHGC_ROOTS blocks end after its mutator, if any, is freed. */
void vlhgc_mutator_disown_frames(vlhgc_heap *heap);

/* The same as vlhgc_mutator_free, for a caller without the lock. */
void vlhgc_mutator_exits(struct mutator *mutator);

#endif
