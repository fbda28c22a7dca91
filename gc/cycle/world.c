#include "gc/cycle/world.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "gc/cycle/collector.h"
#include "gc/heap/eden.h"
#include "lib/cancellation.h"

enum { PATIENCE_SECONDS = 2, ROUNDS_PER_LOOK = 32 };

void vlhgc_world_init(vlhgc_heap *heap) {
    heap->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    heap->stopped = heap->resumed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

/* A thread that is cancelled here would leave the heap locked. */
static void sleep_on(vlhgc_heap *heap, pthread_cond_t *condition) {
    NO_CANCELLATION();
    pthread_cond_wait(condition, &heap->lock);
}

/* Lets go of the lock for a while. Most pauses are shorter than it takes to sleep and wake, so the
 * first rounds of a wait are busy. */
static void wait_for(vlhgc_heap *heap, pthread_cond_t *condition, unsigned *round) {
    if (*round >= POOL_AWAKE_ROUNDS) {
        sleep_on(heap, condition);
        return;
    }
    pthread_mutex_unlock(&heap->lock);
    while (++*round < POOL_AWAKE_ROUNDS) {
        vlhgc_pool_spin(*round);
        if (*round % ROUNDS_PER_LOOK == 0 && pthread_mutex_trylock(&heap->lock) == 0)
            return;
    }
    pthread_mutex_lock(&heap->lock);
}

void vlhgc_world_save_stack(struct mutator *mutator) {
    mutator->stack->frames = mutator->fast.frames_;
    if (mutator->heap->options.conservative && !vlhgc_stack_capture(&mutator->stack->memory))
        vlhgc_fault(
            "a thread runs on a stack that the heap does not know. With conservative=on, call "
            "vlhgc_stack_switch before each switch to a coroutine.");
}

void vlhgc_world_step_out(struct mutator *mutator) {
    mutator->running = false;
    mutator->heap->running_mutators--;
    pthread_cond_signal(&mutator->heap->stopped);
}

static void set_running(struct mutator *mutator) {
    mutator->running = true;
    mutator->heap->running_mutators++;
}

void vlhgc_world_step_in(struct mutator *mutator) {
    if (!mutator->heap->stopping)
        set_running(mutator);
    for (unsigned round = 0; !mutator->running;)
        wait_for(mutator->heap, &mutator->heap->resumed, &round);
}

static void park(struct mutator *mutator) {
    vlhgc_world_save_stack(mutator);
    vlhgc_world_step_out(mutator);
    vlhgc_world_step_in(mutator);
}

vlhgc_heap *vlhgc_world_enter(struct mutator *mutator) {
    pthread_mutex_lock(&mutator->heap->lock);
    if (mutator->heap->options.verify && !pthread_equal(mutator->thread, pthread_self()))
        vlhgc_fault("a mutator was used by another thread than the one that attached it");
    if (!mutator->running)
        vlhgc_fault("a mutator was used inside a blocking section");
    if (mutator->heap->stopping == mutator)
        vlhgc_fault("a callback that runs in a pause called a function that Moves");
    if (mutator->heap->stopping)
        park(mutator);
    return mutator->heap;
}

static void name_late_threads(vlhgc_heap *heap, const struct mutator *self) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    NO_CANCELLATION();
    while (heap->running_mutators > 1 &&
           pthread_cond_timedwait(&heap->stopped, &heap->lock, &deadline) != ETIMEDOUT)
        continue;
    EACH_LINKED (struct mutator, mutator, &heap->mutators) {
        char name[16] = "";
        if (!mutator->running || mutator == self)
            continue;
        pthread_getname_np(mutator->thread, name, sizeof name);
        (void)fprintf(
            stderr,
            "vlhgc: a collection has waited %d seconds for the thread '%s' (id %d). It probably "
            "waits outside a blocking section, or loops without vlhgc_poll.\n",
            PATIENCE_SECONDS, name, (int)mutator->thread_id);
    }
}

bool vlhgc_world_try_stop(struct mutator *self) {
    vlhgc_heap *heap = self->heap;
    if (heap->stopping) {
        park(self);
        return false;
    }
    heap->stopping = self;
    EACH_LINKED (struct mutator, mutator, &heap->mutators)
        store_byte(&mutator->fast.stop_, true);
    store_byte(&heap->collector->pacing.interrupt, true);
    if (heap->options.verify && heap->running_mutators > 1)
        name_late_threads(heap, self);
    for (unsigned round = 0; heap->running_mutators > 1;)
        wait_for(heap, &heap->stopped, &round);
    vlhgc_mark_suspend(heap);
    vlhgc_world_save_stack(self);
    EACH_LINKED (struct mutator, mutator, &heap->mutators)
        vlhgc_eden_account(mutator);
    return true;
}

void vlhgc_world_stop(struct mutator *mutator) {
    while (!vlhgc_world_try_stop(mutator))
        continue;
}

/* Those that wait count as running at once, so that the next pause cannot starve them. */
void vlhgc_world_resume(vlhgc_heap *heap) {
    heap->stopping = NULL;
    heap->collector->pause.verified = heap->collector->pacing.may_finish = false;
    EACH_LINKED (struct mutator, mutator, &heap->mutators) {
        store_byte(&mutator->fast.stop_, false);
        if (!mutator->running && !mutator->blocking_depth)
            set_running(mutator);
    }
    pthread_cond_broadcast(&heap->resumed);
    vlhgc_mark_resume(heap);
}
