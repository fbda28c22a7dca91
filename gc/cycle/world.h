/* Stopping and resuming the program's threads, without signals.
 *
 * A running mutator is one that a pause must wait for. It stops running when it parks, in a call
 * that Moves, or when it begins a blocking section. */
#ifndef VLHGC_CYCLE_WORLD_H
#define VLHGC_CYCLE_WORLD_H

#include "gc/heap/roots.h"

/* Creates the lock and its conditions; again in the child of a fork. */
void vlhgc_world_init(vlhgc_heap *heap);

/* Takes the heap's lock at a safepoint. The others here need it held just once. */
vlhgc_heap *vlhgc_world_enter(struct mutator *mutator);

/* Stops every other mutator, and the concurrent mark. False if another thread's pause came first,
 * and this one has waited that out instead. */
bool vlhgc_world_try_stop(struct mutator *mutator);
void vlhgc_world_stop(struct mutator *mutator);
void vlhgc_world_resume(vlhgc_heap *heap);

/* A mutator stops running, and starts again as soon as no pause is in the way. */
void vlhgc_world_step_out(struct mutator *mutator);
void vlhgc_world_step_in(struct mutator *mutator);

/* Records the frames, and perhaps the registers, of the stack that the calling thread is on. */
void vlhgc_world_save_stack(struct mutator *mutator);

#endif
