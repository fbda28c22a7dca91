/* How allocation scales: each of THREADS mutators does the same work in one shared heap, building
 * short lists of which a few linger. */
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <vlhgc.h>

#include "arguments.h"
#include "clock.h"

enum { MAX_THREADS = 64, MAX_ROUNDS = 1000000000, LENGTH = 200, RING = 500, LINGER_EVERY = 64 };

struct cell {
    struct cell *next;
    uint64_t number;
};

static vlhgc_heap *heap;
static vlhgc_type cell_type;
static long rounds;

static void *or_exit(void *memory) {
    if (!memory) {
        fputs("bench-threads: out of memory\n", stderr);
        _Exit(3);
    }
    return memory;
}

static uint64_t total(const struct cell *list) {
    uint64_t sum = 0;
    for (; list; list = list->next)
        sum += list->number;
    return sum;
}

static uint64_t churn(vlhgc_mutator *m) {
    struct cell *list = NULL, **ring = or_exit(vlhgc_new_slots(m, RING, 0));
    VLHGC_ROOTS(m, &list, &ring);
    uint64_t sum = 0;
    for (long round = 0; round < rounds; round++) {
        list = NULL;
        for (int i = 0; i < LENGTH; i++) {
            struct cell *cell = or_exit(vlhgc_new(m, cell_type));
            *cell = (struct cell){list, round + i};
            list = cell;
        }
        sum += total(list);
        if (round % LINGER_EVERY == 0)
            vlhgc_store(m, &ring[round / LINGER_EVERY % RING], list);
    }
    for (int i = 0; i < RING; i++)
        sum += total(ring[i]);
    return sum;
}

static void *run_mutator(void *checksum) {
    vlhgc_mutator *m = or_exit(vlhgc_attach(heap));
    *(uint64_t *)checksum = churn(m);
    vlhgc_detach(m);
    return NULL;
}

int main(int argc, char **argv) {
    long count;
    if (argc != 3 || !read_number("THREADS", argv[1], 1, MAX_THREADS, &count) ||
        !read_number("ROUNDS", argv[2], 1, MAX_ROUNDS, &rounds))
        return fputs("Usage: bench-threads THREADS ROUNDS\n", stderr), 2;
    vlhgc_error error;
    if (!(heap = vlhgc_heap_new(NULL, &error)))
        return fprintf(stderr, "bench-threads: %s\n", error.message), 2;
    cell_type = VLHGC_TYPE(heap, struct cell, next);

    pthread_t threads[MAX_THREADS];
    uint64_t checksums[MAX_THREADS], checksum = 0;
    double start = now_ms();
    for (long i = 0; i < count; i++) {
        int failure = pthread_create(&threads[i], NULL, run_mutator, &checksums[i]);
        if (failure)
            return fprintf(stderr, "bench-threads: no thread: %s\n", strerror(failure)), 1;
    }
    for (long i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        checksum += checksums[i];
    }
    double wall_ms = now_ms() - start;
    printf("{\"checksum\": %" PRIu64 ", \"wall_ms\": %.1f, \"objects_per_us\": %.1f}\n", checksum,
           wall_ms, (double)count * rounds * LENGTH / (1000 * wall_ms));
    vlhgc_heap_free(heap);
    return 0;
}
