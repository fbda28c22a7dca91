/* libvlhgc, set up to measure its write barrier: build with and without -DNO_BARRIER.
 *
 * A program without the barrier is correct only if every collection is global. So make() asks for
 * one before eden fills, in both builds, and the watch stands still during it. What differs is the
 * barrier alone. It needs a heap of four times the live data. */
#ifndef BARRIER_BACKEND_H
#define BARRIER_BACKEND_H

#include <vlhgc/stats.h>

#include "clock.h"

#define heap_start ordinary_heap_start
#define make ordinary_make
#define store ordinary_store
#include "vlhgc_backend.h"
#undef heap_start
#undef make
#undef store

static ptrdiff_t bytes_between_collections, bytes_until_collection;
static double collecting_ms;

static void insist_on_global(const vlhgc_cycle *cycle, void *unused) {
    (void)unused;
    if (cycle->kind != VLHGC_GLOBAL) {
        fputs("a partial collection ran: the heap is too small to measure the barrier\n", stderr);
        _Exit(3);
    }
}

static void heap_start(size_t bytes) {
    ordinary_heap_start(bytes);
    char options[64];
    snprintf(options, sizeof options, "eden_size=%zu", bytes / 2);
    vlhgc_configure(vlhgc_heap_of(backend_mutator), options, NULL);
    vlhgc_on_cycle(vlhgc_heap_of(backend_mutator), insist_on_global, NULL);
    bytes_until_collection = bytes_between_collections = bytes / 4;
}

__attribute__((cold, noinline)) static void collect_off_the_clock(void) {
    double start = now_ms();
    vlhgc_collect(backend_mutator, VLHGC_GLOBAL);
    collecting_ms += now_ms() - start;
    bytes_until_collection = bytes_between_collections;
}

static inline object *make(size_t refs, size_t words) {
    if ((bytes_until_collection -= 8 * (1 + refs + words)) < 0)
        collect_off_the_clock();
    return ordinary_make(refs, words);
}

static inline void store(object *o, size_t i, object *v) {
#ifdef NO_BARRIER
    init(o, i, v);
#else
    ordinary_store(o, i, v);
#endif
}

#define now_ms() (now_ms() - collecting_ms)

#endif
