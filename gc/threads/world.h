/* The world: the program's threads, which are called mutators because they change the heap. A pause
 * stops them all, without signals.
 *
 * A running mutator is one that a pause must wait for. It stops running when it parks, in a call
 * that Moves, or when it begins a blocking section. */
#ifndef VLHGC_THREADS_WORLD_H
#define VLHGC_THREADS_WORLD_H

#include <pthread.h>

#include "gc/alloc/eden.h"
#include "gc/remset/barrier.h"
#include "gc/roots/roots.h"
#include "gc/weak/notes.h"

struct world {
    /* The heap's lock. A pause holds it throughout; the concurrent mark runs without it, and only
     * between pauses. It is recursive, for the sake of callbacks. */
    pthread_mutex_t lock;
    pthread_cond_t stopped, resumed;
    const struct options *options;
    struct roots *roots;
    struct link mutators;
    size_t mutator_count, running_count, spinning_count;
    const struct mutator *stopping; /* the one that is stopping the world, or NULL */
    bool ever_joined;
};

struct mutator {
    struct link link;
    vlhgc_mutator fast; /* what the inline paths see */
    struct world *world;
    struct allocator allocator;
    struct barrier barrier;
    struct note_taker note_taker;
    vlhgc_stack own_stack, *stack;
    bool running;
    unsigned blocking_depth;
    pthread_t thread;
    uint64_t thread_id;

    /* For api/. */
    vlhgc_heap *heap;
    struct attachment *attachment;
    unsigned attachments; /* they nest */
    bool finalizing;
    uint64_t unscheduled_outside_bytes;
    bool must_check_in;   /* its next slow allocation goes to the scheduler */
    uint64_t allocations; /* counted under `stress` */
    unsigned no_collect_depth;
    bool postponed, postponed_stress; /* by such a section, to its next poll */
};

static inline struct mutator *mutator_of(const vlhgc_mutator *m) {
    return (struct mutator *)((const char *)m - offsetof(struct mutator, fast));
}

void vlhgc_world_init(struct world *world, const struct options *options, struct roots *roots);
void vlhgc_world_destroy(struct world *world);

/* Takes the lock at a safepoint: if another thread is stopping the world, this one parks first.
 * The functions below need the lock held just once. */
void vlhgc_world_enter(struct mutator *mutator);

/* The calling thread becomes a running mutator; and a mutator, whose thread may be gone, ends. */
void vlhgc_world_join(struct world *world, struct mutator *mutator);
void vlhgc_world_leave(struct mutator *mutator);

/* Stops every other mutator, and takes every buffer back. False if another thread's pause came
 * first, and this one has waited that out instead. */
bool vlhgc_world_try_stop(struct mutator *mutator);
void vlhgc_world_resume(struct world *world);

/* Blocking sections nest. */
void vlhgc_world_begin_blocking(struct mutator *mutator);
void vlhgc_world_end_blocking(struct mutator *mutator);

/* Records the frames, and perhaps the registers, of the stack that the calling thread is on. */
void vlhgc_world_save_stack(struct mutator *mutator);

/* The thread is about to go on with another stack; NULL is its own. It needs no lock. */
void vlhgc_world_switch_stack(struct mutator *mutator, vlhgc_stack *to);

/* In the child of a fork: makes a new lock, and gives the mutator its new thread. */
void vlhgc_world_forked(struct mutator *mutator);

#endif
