#include "gc/weak/queue.h"

enum {
    LEAST_CAPACITY = 16,
    SHRINK_DIVISOR = 8 /* far enough from growing that a ring does not go back and forth */
};

/* Only the references that have joined are copied, and the other places stay untouched. */
static bool resize(struct notes *notes, vlhgc_queue *queue, size_t capacity) {
    uint64_t *ring = vlhgc_store_new_array(&notes->store, capacity);
    if (!ring)
        return false;
    for (uint64_t number = queue->first; number < queue->end; number++)
        ring[number & (capacity - 1)] = *queue_place(queue, number);
    vlhgc_store_free_array(&notes->store, queue->ring, queue->capacity);
    queue->ring = ring;
    queue->capacity = capacity;
    return true;
}

bool vlhgc_queue_book(struct notes *notes, vlhgc_queue *queue) {
    pthread_mutex_lock(&queue->table.lock);
    bool has_room = queue->booked < queue->capacity ||
                    resize(notes, queue, max_of(2 * queue->capacity, LEAST_CAPACITY));
    queue->booked += has_room;
    pthread_mutex_unlock(&queue->table.lock);
    return has_room;
}

void vlhgc_queue_cancel(vlhgc_queue *queue) {
    pthread_mutex_lock(&queue->table.lock);
    queue->booked--;
    pthread_mutex_unlock(&queue->table.lock);
}

uint64_t vlhgc_queue_append(vlhgc_queue *queue, word *reference) {
    pthread_mutex_lock(&queue->table.lock);
    uint64_t number = queue->end++;
    *queue_place(queue, number) = (word)reference;
    pthread_mutex_unlock(&queue->table.lock);
    return number;
}

word *vlhgc_queue_pop(struct notes *notes, vlhgc_queue *queue) {
    word *reference = NULL;
    pthread_mutex_lock(&queue->table.lock);
    if (queue->first < queue->end) {
        reference = (word *)*queue_place(queue, queue->first++);
        queue->booked--;
    }
    if (queue->capacity > LEAST_CAPACITY && queue->booked < queue->capacity / SHRINK_DIVISOR)
        resize(notes, queue, queue->capacity / 2);
    pthread_mutex_unlock(&queue->table.lock);
    return reference;
}

void vlhgc_queue_destroy(struct notes *notes, vlhgc_queue *queue) {
    vlhgc_store_free_array(&notes->store, queue->ring, queue->capacity);
}
