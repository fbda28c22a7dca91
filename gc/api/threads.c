/* Mutators, their stacks, and fork. */
#include <errno.h>
#include <stdlib.h>

#include "gc/api/api.h"
#include "gc/api/attachment.h"
#include "gc/region/frontier.h"
#include "lib/system.h"

/* Where every store is checked, the inline path sees one region, to which every reference is
 * wanted, and only clean cards. */
static vlhgc_mutator fast_paths_for(const vlhgc_heap *heap) {
    static const unsigned char everything = WANTED;
    const struct geometry *g = &heap->space.geometry;
    bool checked = checks_every_store(&heap->remset);
    return (vlhgc_mutator){
        .heap_start_ = (uintptr_t)g->start,
        .heap_bytes_ = g->bytes,
        .value_mask_ = g->value_mask,
        .value_start_ = g->value_start,
        .regions_ = checked ? &everything : g->flags,
        .cards_ = checked ? heap->remset.clean_cards : heap->remset.cards,
        .region_shift_ = checked ? 63 : (unsigned char)g->region_shift,
    };
}

vlhgc_mutator *vlhgc_attach(vlhgc_heap *heap) {
    struct mutator *mutator = vlhgc_attachment_find(heap);
    if (mutator) {
        mutator->attachments++;
        return &mutator->fast;
    }
    mutator = calloc(1, sizeof *mutator);
    if (!mutator)
        return NULL;
    mutator->heap = heap;
    if ((heap->options.conservative && !vlhgc_stack_locate(&mutator->own_stack.memory)) ||
        !vlhgc_attachment_add(mutator)) {
        free(mutator);
        return NULL;
    }
    LOCKED_HEAP(held, heap);
    mutator->fast = fast_paths_for(heap);
    mutator->barrier.poll_flag = &mutator->fast.stop_;
    mutator->note_taker = NEW_NOTE_TAKER;
    mutator->attachments = 1;
    vlhgc_eden_join(&mutator->allocator, &heap->eden, &mutator->fast);
    vlhgc_world_join(&heap->world, mutator);
    return &mutator->fast;
}

void vlhgc_mutator_free(struct mutator *mutator) {
    barrier_count(&mutator->barrier, &mutator->heap->remset);
    vlhgc_note_taker_leave(&mutator->heap->notes, &mutator->note_taker);
    vlhgc_world_leave(mutator);
    vlhgc_attachment_end(mutator);
    free(mutator);
}

void vlhgc_mutator_disown_frames(vlhgc_heap *heap) {
    const struct mutator *own = vlhgc_attachment_find(heap);
    for (struct vlhgc_frame_ *frame = own ? own->fast.frames_ : NULL; frame;
         frame = frame->previous)
        frame->newest = &frame->previous;
}

void vlhgc_mutator_exits(struct mutator *mutator) {
    LOCKED_HEAP(held, mutator->heap);
    vlhgc_mutator_free(mutator);
}

void vlhgc_detach(vlhgc_mutator *m) {
    if (--mutator_of(m)->attachments)
        return;
    vlhgc_mutator_disown_frames(heap_of(m));
    vlhgc_mutator_exits(mutator_of(m));
}

vlhgc_heap *vlhgc_heap_of(const vlhgc_mutator *m) {
    return heap_of(m);
}

bool vlhgc_use_context(vlhgc_mutator *m, unsigned context) {
    struct mutator *mutator = mutator_of(m);
    LOCKED_HEAP(heap, mutator->heap);
    if (context >= heap->options.contexts)
        return false;
    vlhgc_stats_use_context(&heap->stats, context);
    vlhgc_eden_use_context(&mutator->allocator, context);
    return true;
}

/* ---- Safepoints ---- */

void vlhgc_poll_slowly_(vlhgc_mutator *m) {
    ENTERED_HEAP(held, mutator_of(m));
    if (vlhgc_catch_up(mutator_of(m)))
        vlhgc_schedule_allocation(mutator_of(m), MIN_OBJECT_BYTES); /* for the next one */
    else
        vlhgc_schedule_poll(mutator_of(m));
}

/* Programs wrap system calls in these, so errno stays as it is. */
static void change_blocking(vlhgc_mutator *m, void (*change)(struct mutator *)) {
    int error = errno;
    pthread_mutex_lock(&heap_of(m)->world.lock);
    change(mutator_of(m));
    pthread_mutex_unlock(&heap_of(m)->world.lock);
    errno = error;
}

void vlhgc_blocking_begin(vlhgc_mutator *m) {
    change_blocking(m, vlhgc_world_begin_blocking);
}

void vlhgc_blocking_end(vlhgc_mutator *m) {
    change_blocking(m, vlhgc_world_end_blocking);
}

/* ---- Coroutines ---- */

vlhgc_stack *vlhgc_stack_new(vlhgc_heap *heap, void *lowest, size_t bytes) {
    vlhgc_stack *stack = calloc(1, sizeof *stack);
    if (!stack)
        return NULL;
    stack->memory.lowest = lowest;
    stack->memory.end = (const uintptr_t *)(((uintptr_t)lowest + bytes) / WORD_BYTES * WORD_BYTES);
    LOCKED_HEAP(held, heap);
    vlhgc_roots_add_stack(&heap->roots, stack);
    return stack;
}

void vlhgc_stack_free(vlhgc_heap *heap, vlhgc_stack *stack) {
    LOCKED_HEAP(held, heap);
    if (!stack)
        return;
    vlhgc_sleep_end(heap, &stack->sleeper);
    vlhgc_roots_remove_stack(&heap->roots, stack);
    free(stack);
}

void vlhgc_stack_switch(vlhgc_mutator *m, vlhgc_stack *to) {
    if (to && load_byte(&to->sleeper.may_sleep))
        vlhgc_touch_stack(m, to);
    vlhgc_world_switch_stack(mutator_of(m), to);
}

void vlhgc_touch_stack(vlhgc_mutator *m, vlhgc_stack *stack) {
    touch_sleeper(heap_of(m), &stack->sleeper, 0);
}

/* ---- Fork: the world stays stopped, and the lock held, across it ---- */

void vlhgc_fork_prepare(vlhgc_mutator *m) {
    if (!vlhgc_system.has_fork)
        vlhgc_fault("vlhgc_fork_prepare was called on %s, which has no fork", vlhgc_system.name);
    NO_CANCELLATION();
    vlhgc_heap *heap = entered(mutator_of(m));
    vlhgc_stop(mutator_of(m));
    vlhgc_report_flush(heap->report);
}

void vlhgc_fork_parent(vlhgc_mutator *m) {
    vlhgc_resume(heap_of(m));
    pthread_mutex_unlock(&heap_of(m)->world.lock);
}

void vlhgc_fork_child(vlhgc_mutator *m) {
    vlhgc_heap *heap = heap_of(m);
    vlhgc_world_forked(mutator_of(m));
    vlhgc_pool_init(&heap->pool);
    vlhgc_frontier_init(&heap->space);
    LOCKED_HEAP(held, heap);
    EACH_LINKED (struct mutator, mutator, &heap->world.mutators)
        if (mutator != mutator_of(m))
            vlhgc_mutator_free(mutator);
    vlhgc_regions_set_inherited(&heap->space, true);
    vlhgc_report_forked(heap->report);
    vlhgc_heap_report_types(heap);
    vlhgc_resume(heap);
}
