/* What the parts of the slow path of allocation share. */
#ifndef VLHGC_API_ALLOCATE_H
#define VLHGC_API_ALLOCATE_H

#include "gc/api/api.h"

/* allocate.c: room for so many bytes, which must then be claimed; NULL if the heap is full. */
char *vlhgc_room_for(struct mutator *mutator, size_t bytes);

/* no_collect.c: the same from the scheduler, in a section without collections. */
char *vlhgc_room_without_pause(struct mutator *mutator, size_t bytes);

/* special.c: an object of a type that is VLHGC_SPECIAL_. */
word *vlhgc_allocate_special(struct mutator *mutator, word header);

#endif
