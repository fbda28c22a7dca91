/* Queues of cleared references.
 *
 * A queue is a ring of addresses. References are numbered as they join it, and each keeps its
 * number in its note, so a collection that moves one knows which place to correct.
 *
 * A collection cannot fail, so a reference books its place when it is made. The invariant: the ring
 * has room for all that are booked, whether they have joined yet or not. */
#ifndef VLHGC_WEAK_QUEUE_H
#define VLHGC_WEAK_QUEUE_H

#include "gc/weak/tables.h"

struct vlhgc_queue {
    struct table table;
    uint64_t *ring;
    size_t capacity, booked; /* the first is 0 or a power of two */
    uint64_t first, end;     /* the numbers of those in the ring */
};

/* False without memory. */
bool vlhgc_queue_book(struct notes *notes, vlhgc_queue *queue);

/* A booked reference will never join. */
void vlhgc_queue_cancel(vlhgc_queue *queue);

/* Returns the reference's number. */
uint64_t vlhgc_queue_append(vlhgc_queue *queue, word *reference);

/* The oldest reference, which still has its note; or NULL. */
word *vlhgc_queue_pop(struct notes *notes, vlhgc_queue *queue);

void vlhgc_queue_destroy(struct notes *notes, vlhgc_queue *queue);

/* ---- In a pause ---- */

/* Of a NOTE_QUEUED. */
static inline vlhgc_queue *queue_of(const struct notes *notes, const struct note *note) {
    return (vlhgc_queue *)notes->tables[note->owner];
}

static inline uint64_t *queue_place(const vlhgc_queue *queue, uint64_t number) {
    return &queue->ring[number & (queue->capacity - 1)];
}

#endif
