#include "gc/threads/world.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "lib/cancellation.h"
#include "lib/system.h"

enum { PATIENCE_SECONDS = 2, ROUNDS_PER_LOOK = 32 };

static void make_lock(struct world *world) {
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&world->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    world->spinning_count = 0;
    world->stopped = world->resumed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

void vlhgc_world_init(struct world *world, const struct options *options, struct roots *roots) {
    *world = (struct world){.options = options, .roots = roots};
    list_init(&world->mutators);
    make_lock(world);
}

void vlhgc_world_destroy(struct world *world) {
    pthread_cond_destroy(&world->stopped);
    pthread_cond_destroy(&world->resumed);
    pthread_mutex_destroy(&world->lock);
}

/* ---- Waiting ---- */

/* A thread that is cancelled here would leave the heap locked. */
static void sleep_on(struct world *world, pthread_cond_t *condition) {
    NO_CANCELLATION();
    pthread_cond_wait(condition, &world->lock);
}

/* Lets go of the lock for a while. */
static void spin(struct world *world, unsigned *round) {
    world->spinning_count++;
    pthread_mutex_unlock(&world->lock);
    bool locked = false;
    while (!locked && ++*round < POOL_AWAKE_ROUNDS) {
        vlhgc_pool_spin(*round);
        locked = *round % ROUNDS_PER_LOOK == 0 && pthread_mutex_trylock(&world->lock) == 0;
    }
    if (!locked)
        pthread_mutex_lock(&world->lock);
    world->spinning_count--;
}

/* Most pauses are shorter than it takes to sleep and wake, so the first rounds of a wait are busy.
 * But no more threads wait like that than there are processors for. */
static void wait_for(struct world *world, pthread_cond_t *condition, unsigned *round) {
    if (*round < POOL_AWAKE_ROUNDS && world->spinning_count < max_of(world->options->workers, 2))
        spin(world, round);
    else
        sleep_on(world, condition);
}

/* ---- Stacks ---- */

void vlhgc_world_save_stack(struct mutator *mutator) {
    bool conservative = mutator->world->options->conservative;
    if (conservative && mutator->stack == &mutator->own_stack)
        vlhgc_stack_follow_growth(&mutator->own_stack.memory);
    vlhgc_roots_save_stack(mutator->stack, mutator->fast.frames_, conservative);
}

/* No pause can be reading either stack, as it would wait for this thread. */
void vlhgc_world_switch_stack(struct mutator *mutator, vlhgc_stack *to) {
    vlhgc_world_save_stack(mutator);
    mutator->stack = to ? to : &mutator->own_stack;
    mutator->fast.frames_ = mutator->stack->frames;
}

/* ---- One mutator ---- */

static void step_out(struct mutator *mutator) {
    mutator->running = false;
    if (--mutator->world->running_count <= 1) /* the one that is left may be stopping the world */
        pthread_cond_signal(&mutator->world->stopped);
}

static void set_running(struct mutator *mutator) {
    mutator->running = true;
    mutator->world->running_count++;
}

/* Runs again, as soon as no pause is in the way. */
static void step_in(struct mutator *mutator) {
    if (!mutator->world->stopping)
        set_running(mutator);
    for (unsigned round = 0; !mutator->running;)
        wait_for(mutator->world, &mutator->world->resumed, &round);
}

static void park(struct mutator *mutator) {
    vlhgc_world_save_stack(mutator);
    step_out(mutator);
    step_in(mutator);
}

void vlhgc_world_enter(struct mutator *mutator) {
    pthread_mutex_lock(&mutator->world->lock);
    if (mutator->world->options->verify && !pthread_equal(mutator->thread, pthread_self()))
        vlhgc_fault("a mutator was used by another thread than the one that attached it");
    if (!mutator->running)
        vlhgc_fault("a mutator was used inside a blocking section");
    if (mutator->world->stopping == mutator)
        vlhgc_fault("a callback that runs in a pause called a function that Moves");
    if (mutator->world->stopping)
        park(mutator);
}

static void adopt_thread(struct mutator *mutator) {
    mutator->thread = pthread_self();
    mutator->thread_id = vlhgc_system_thread_id();
}

void vlhgc_world_join(struct world *world, struct mutator *mutator) {
    mutator->world = world;
    mutator->stack = &mutator->own_stack;
    adopt_thread(mutator);
    list_append(&world->mutators, &mutator->link);
    vlhgc_roots_add_stack(world->roots, &mutator->own_stack);
    world->mutator_count++;
    world->ever_joined = true;
    step_in(mutator);
}

void vlhgc_world_leave(struct mutator *mutator) {
    vlhgc_eden_leave(&mutator->allocator);
    if (mutator->running)
        step_out(mutator);
    vlhgc_roots_save_stack(mutator->stack, NULL, false);
    vlhgc_roots_remove_stack(mutator->world->roots, &mutator->own_stack);
    list_remove(&mutator->link);
    mutator->world->mutator_count--;
}

/* The system may not take this thread for the lock's owner any more, so the unlock may fail. It is
 * for ThreadSanitizer, which does, and would count the new lock as held for ever. */
void vlhgc_world_forked(struct mutator *mutator) {
    pthread_mutex_unlock(&mutator->world->lock);
    make_lock(mutator->world);
    adopt_thread(mutator);
}

void vlhgc_world_begin_blocking(struct mutator *mutator) {
    if (mutator->blocking_depth++ == 0) {
        vlhgc_world_save_stack(mutator);
        step_out(mutator);
    }
}

void vlhgc_world_end_blocking(struct mutator *mutator) {
    if (!mutator->blocking_depth)
        vlhgc_fault("vlhgc_blocking_end was called outside a blocking section");
    if (--mutator->blocking_depth == 0)
        step_in(mutator);
}

/* ---- All of them ---- */

static void name_late_threads(struct world *world, const struct mutator *self) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    NO_CANCELLATION();
    while (world->running_count > 1 &&
           pthread_cond_timedwait(&world->stopped, &world->lock, &deadline) != ETIMEDOUT)
        continue;
    EACH_LINKED (struct mutator, mutator, &world->mutators) {
        char name[THREAD_NAME_BYTES];
        if (!mutator->running || mutator == self)
            continue;
        vlhgc_system_thread_name(mutator->thread, name);
        (void)fprintf(stderr,
                      "vlhgc: a collection has waited %d seconds for the thread '%s' (id %" PRIu64
                      "). It probably "
                      "waits outside a blocking section, or loops without vlhgc_poll.\n",
                      PATIENCE_SECONDS, name, mutator->thread_id);
    }
}

bool vlhgc_world_try_stop(struct mutator *self) {
    struct world *world = self->world;
    if (world->stopping) {
        park(self);
        return false;
    }
    world->stopping = self;
    EACH_LINKED (struct mutator, mutator, &world->mutators)
        store_byte(&mutator->fast.stop_, true);
    if (world->options->verify && world->running_count > 1)
        name_late_threads(world, self);
    for (unsigned round = 0; world->running_count > 1;)
        wait_for(world, &world->stopped, &round);
    vlhgc_world_save_stack(self);
    EACH_LINKED (struct mutator, mutator, &world->mutators)
        vlhgc_eden_leave(&mutator->allocator);
    return true;
}

/* Those that wait count as running at once, so that the next pause cannot starve them. */
void vlhgc_world_resume(struct world *world) {
    world->stopping = NULL;
    EACH_LINKED (struct mutator, mutator, &world->mutators) {
        store_byte(&mutator->fast.stop_, false);
        if (!mutator->running && !mutator->blocking_depth)
            set_running(mutator);
    }
    pthread_cond_broadcast(&world->resumed);
}
