/* Threads and conservative roots. Four threads each build lists, and add them to a shared total.
 *
 * With conservative=on the collector scans C stacks, and leaves in place what they point to, so
 * local variables need no VLHGC_ROOTS. Globals and malloc'd memory still need a root, and stores
 * into objects still need the barrier. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <vlhgc/threads.h>

enum { THREADS = 4, ROUNDS = 200, LENGTH = 10000 };

struct node {
    struct node *next;
    long number;
};

static vlhgc_heap *heap;
static vlhgc_type node_type;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct node *sums; /* one for each round of each thread, under the lock */

static void require(bool success, const char *failure) {
    if (!success) {
        fprintf(stderr, "%s\n", failure);
        exit(EXIT_FAILURE);
    }
}

static struct node *push(vlhgc_mutator *m, long number, struct node *next) {
    struct node *node = vlhgc_new(m, node_type); /* `next` is on the stack, and stays valid */
    require(node, "out of memory");
    node->number = number;
    node->next = next; /* the newest object needs no barrier */
    return node;
}

static long add_up(vlhgc_mutator *m, const struct node *list) {
    long sum = 0;
    for (; list; list = list->next) {
        sum += list->number;
        vlhgc_poll(m); /* this loop allocates nothing, and another thread may want to collect */
    }
    return sum;
}

static void *work(void *unused) {
    vlhgc_mutator *m = vlhgc_attach(heap);
    require(m, "out of memory");
    for (int round = 0; round < ROUNDS; round++) {
        struct node *list = NULL;
        for (long i = 1; i <= LENGTH; i++)
            list = push(m, i, list);
        long sum = add_up(m, list);

        /* The lock's holder may collect, which must not wait for the threads that wait here. */
        vlhgc_blocking_begin(m);
        pthread_mutex_lock(&lock);
        vlhgc_blocking_end(m);
        sums = push(m, sum, sums);
        pthread_mutex_unlock(&lock);
    }
    vlhgc_detach(m);
    return unused;
}

int main(void) {
    vlhgc_error error;
    heap = vlhgc_heap_new("conservative=on,heap_limit=32M", &error);
    require(heap, error.message);
    node_type = VLHGC_TYPE(heap, struct node, next);
    require(vlhgc_root_slots(heap, "sums", &sums, 1), "out of memory");

    /* This thread is not attached yet, so it may wait without saying so. */
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, work, NULL) == 0, "cannot start a thread");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    vlhgc_mutator *m = vlhgc_attach(heap);
    require(m, "out of memory");
    printf("total %ld\n", add_up(m, sums));
    vlhgc_heap_free(heap);
    return 0;
}
