/* When each cycle runs. The caller has entered the world with vlhgc_world_enter. */
#ifndef VLHGC_CYCLE_SCHEDULE_H
#define VLHGC_CYCLE_SCHEDULE_H

#include "gc/heap/roots.h"

/* Runs the cycles that are due, and finds room for an object: at the mutator's `top_`, or for a
 * large one in regions of its own. NULL if the heap is full. */
char *vlhgc_schedule_allocation(struct mutator *mutator, size_t bytes);

/* One step of `stress`. */
void vlhgc_schedule_stress(struct mutator *mutator);

void vlhgc_schedule_request(struct mutator *mutator, vlhgc_cycle_kind kind);
bool vlhgc_schedule_idle(struct mutator *mutator, uint64_t ns);

/* Whether objects have declared so much outside memory that a collection is due. */
bool vlhgc_schedule_outside_is_due(const vlhgc_heap *heap);

/* How many cards a mutator may dirty before a collection is due. */
uint64_t vlhgc_schedule_card_quota(const vlhgc_heap *heap);

#endif
