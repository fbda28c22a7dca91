/* Mutators, their stacks, and fork. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "gc/api/api.h"
#include "gc/cycle/collector.h"
#include "gc/cycle/schedule.h"
#include "gc/heap/eden.h"
#include "gc/report/report.h"

/* A watched mutator sees one region, to which every reference is wanted, and only clean cards. */
static vlhgc_mutator fast_paths_for(const vlhgc_heap *heap) {
    static const unsigned char everything = WANTED;
    const struct geometry *g = &heap->geometry;
    return (vlhgc_mutator){
        .heap_start_ = (uintptr_t)g->start,
        .heap_bytes_ = g->bytes,
        .value_mask_ = g->value_mask,
        .value_start_ = g->value_start,
        .regions_ = is_watched(heap) ? &everything : g->flags,
        .cards_ = is_watched(heap) ? heap->clean_cards : heap->cards,
        .region_shift_ = is_watched(heap) ? 63 : (unsigned char)g->region_shift,
    };
}

vlhgc_mutator *vlhgc_attach(vlhgc_heap *heap) {
    struct mutator *mutator = pthread_getspecific(heap->mutator_key);
    if (mutator) {
        mutator->attachments++;
        return &mutator->fast;
    }
    mutator = calloc(1, sizeof *mutator);
    if (!mutator ||
        (heap->options.conservative && !vlhgc_stack_locate(&mutator->own_stack.memory)) ||
        pthread_setspecific(heap->mutator_key, mutator) != 0) {
        free(mutator);
        return NULL;
    }
    LOCKED_HEAP(held, heap);
    heap->ever_attached = true;
    mutator->fast = fast_paths_for(heap);
    mutator->heap = heap;
    mutator->region = NO_REGION;
    mutator->attachments = 1;
    mutator->card_quota = vlhgc_schedule_card_quota(heap);
    mutator->thread = pthread_self();
    mutator->thread_id = gettid();
    mutator->stack = &mutator->own_stack;
    list_append(&heap->mutators, &mutator->link);
    list_append(&heap->stacks, &mutator->own_stack.link);
    vlhgc_world_step_in(mutator);
    return &mutator->fast;
}

void vlhgc_mutator_free(struct mutator *mutator) {
    vlhgc_eden_leave(mutator);
    if (mutator->running)
        vlhgc_world_step_out(mutator);
    mutator->stack->frames = NULL;
    list_remove(&mutator->own_stack.link);
    list_remove(&mutator->link);
    free(mutator);
}

void vlhgc_mutator_disown_frames(vlhgc_heap *heap) {
    const struct mutator *own = pthread_getspecific(heap->mutator_key);
    for (struct vlhgc_frame_ *frame = own ? own->fast.frames_ : NULL; frame;
         frame = frame->previous)
        frame->newest = &frame->previous;
}

void vlhgc_mutator_exits(void *mutator) {
    LOCKED_HEAP(held, ((struct mutator *)mutator)->heap);
    vlhgc_mutator_free(mutator);
}

void vlhgc_detach(vlhgc_mutator *m) {
    if (--mutator_of(m)->attachments)
        return;
    vlhgc_mutator_disown_frames(heap_of(m));
    pthread_setspecific(heap_of(m)->mutator_key, NULL);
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
    size_t group_count = max_of(heap->group_count, group_for(heap, context + 1, 0));
    vlhgc_survival_init(heap->groups + heap->group_count, group_count - heap->group_count);
    heap->group_count = group_count;
    if (context != mutator->context)
        vlhgc_eden_leave(mutator);
    mutator->context = context;
    return true;
}

/* ---- Safepoints ---- */

void vlhgc_poll_slowly_(vlhgc_mutator *m) {
    ENTERED_HEAP(held, mutator_of(m));
}

void vlhgc_blocking_begin(vlhgc_mutator *m) {
    struct mutator *mutator = mutator_of(m);
    int error = errno;
    pthread_mutex_lock(&mutator->heap->lock);
    if (mutator->blocking_depth++ == 0) {
        vlhgc_world_save_stack(mutator);
        vlhgc_world_step_out(mutator);
    }
    pthread_mutex_unlock(&mutator->heap->lock);
    errno = error;
}

void vlhgc_blocking_end(vlhgc_mutator *m) {
    struct mutator *mutator = mutator_of(m);
    int error = errno;
    pthread_mutex_lock(&mutator->heap->lock);
    if (!mutator->blocking_depth)
        vlhgc_fault("vlhgc_blocking_end was called outside a blocking section");
    if (--mutator->blocking_depth == 0)
        vlhgc_world_step_in(mutator);
    pthread_mutex_unlock(&mutator->heap->lock);
    errno = error;
}

/* ---- Coroutines ---- */

vlhgc_stack *vlhgc_stack_new(vlhgc_heap *heap, void *lowest, size_t bytes) {
    vlhgc_stack *stack = calloc(1, sizeof *stack);
    if (!stack)
        return NULL;
    stack->memory.lowest = lowest;
    stack->memory.end = (const uintptr_t *)(((uintptr_t)lowest + bytes) / WORD_BYTES * WORD_BYTES);
    LOCKED_HEAP(held, heap);
    list_append(&heap->stacks, &stack->link);
    return stack;
}

void vlhgc_stack_free(vlhgc_heap *heap, vlhgc_stack *stack) {
    LOCKED_HEAP(held, heap);
    if (stack)
        list_remove(&stack->link);
    free(stack);
}

/* No pause can be reading either stack, as it would wait for this thread. */
void vlhgc_stack_switch(vlhgc_mutator *m, vlhgc_stack *to) {
    struct mutator *mutator = mutator_of(m);
    vlhgc_world_save_stack(mutator);
    mutator->stack = to ? to : &mutator->own_stack;
    m->frames_ = mutator->stack->frames;
}

/* ---- Fork: the world stays stopped, and the lock held, across it ---- */

void vlhgc_fork_prepare(vlhgc_mutator *m) {
    NO_CANCELLATION();
    vlhgc_heap *heap = vlhgc_world_enter(mutator_of(m));
    vlhgc_world_stop(mutator_of(m));
    vlhgc_report_flush(heap->report);
}

void vlhgc_fork_parent(vlhgc_mutator *m) {
    vlhgc_world_resume(heap_of(m));
    pthread_mutex_unlock(&heap_of(m)->lock);
}

void vlhgc_fork_child(vlhgc_mutator *m) {
    vlhgc_heap *heap = heap_of(m);
    vlhgc_world_init(heap);
    vlhgc_pool_init(&heap->pool);
    vlhgc_pool_init(&heap->frontier_pool);
    LOCKED_HEAP(held, heap);
    EACH_LINKED (struct mutator, mutator, &heap->mutators)
        if (mutator != mutator_of(m))
            vlhgc_mutator_free(mutator);
    mutator_of(m)->thread = pthread_self();
    mutator_of(m)->thread_id = gettid();
    vlhgc_report_forked(heap->report);
    vlhgc_types_report(heap);
    vlhgc_world_resume(heap);
}
