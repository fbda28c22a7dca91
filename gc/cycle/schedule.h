/* What the public functions ask of the collector. The caller holds the heap's lock; where it passes
 * a mutator, it has taken that with vlhgc_world_enter. */
#ifndef VLHGC_CYCLE_SCHEDULE_H
#define VLHGC_CYCLE_SCHEDULE_H

#include "gc/heap/heap.h"

/* ---- Setting up: a new collector is given its tables as the heap is reserved ---- */

struct collector *vlhgc_collector_new(void);
lay_out_fn vlhgc_collector_lay_out;
void vlhgc_collector_init(vlhgc_heap *heap);

void vlhgc_collector_set_policy(vlhgc_heap *heap, vlhgc_policy_fn *policy, void *data);
void vlhgc_collector_on_cycle(vlhgc_heap *heap, vlhgc_cycle_fn *callback, void *data);
void vlhgc_collector_before_pause(vlhgc_heap *heap, vlhgc_pause_fn *hook, void *data);

/* Puts changed options into effect. */
void vlhgc_collector_configure(vlhgc_heap *heap, const struct options *changed);

/* ---- Stopping the other threads, and the mark's helper ---- */

/* False if another thread's pause came first, and this one has waited that out instead. */
bool vlhgc_try_stop(struct mutator *mutator);
void vlhgc_stop(struct mutator *mutator);
void vlhgc_resume(vlhgc_heap *heap);

/* Before a root or a stack is removed. */
void vlhgc_sleep_end(vlhgc_heap *heap, struct sleeper *sleeper);

/* ---- Cycles ---- */

/* Runs the cycles that are due, and finds room for an object, which the mutator must then claim
 * (alloc/eden.h). NULL if the heap is full. */
char *vlhgc_schedule_allocation(struct mutator *mutator, size_t bytes);

/* The same without any cycle. It needs the lock, but no safepoint. Sets `*postponed` if one is due.
 */
char *vlhgc_schedule_allocation_without_pause(struct mutator *mutator, size_t bytes,
                                              bool *postponed);

/* Whether objects have declared so much outside memory that a cycle is due. */
bool vlhgc_schedule_outside_is_due(const vlhgc_heap *heap);

/* Collects if the threads have used up their quota of cards. */
void vlhgc_schedule_poll(struct mutator *mutator);

/* One step of `stress`. */
void vlhgc_schedule_stress(struct mutator *mutator);

void vlhgc_schedule_request(struct mutator *mutator, vlhgc_cycle_kind kind);
bool vlhgc_schedule_idle(struct mutator *mutator, uint64_t ns);

#endif
