/* What workloads are written with: a collector, a stack of roots, and a watch for stalls.
 *
 * -DBACKEND='"header.h"' chooses the collector. The header supplies:
 *   object                         the object type
 *   heap_start(bytes)              a heap that may not exceed `bytes`
 *   make(refs, words)              null references, then raw words; exits with 3 if it cannot
 *   ref(o, i), words_of(o, refs)   read a reference; find the raw words
 *   store(o, i, v)                 write a reference, with the barrier
 *   init(o, i, v)                  the same, into the newest object
 * and treats roots[0 .. root_top) as roots. Any make() may move any object.
 *
 * The benchmark is one translation unit, so that a collector's fast paths are inlined. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "random.h"

#ifndef BACKEND
#define BACKEND "vlhgc_backend.h"
#endif

static struct object *roots[1024], **root_top = roots;
#include BACKEND

static inline object **push(object *o) {
    *root_top = o;
    return root_top++;
}

static inline void pop(int count) {
    root_top -= count;
}

/* A stall is a gap between two ticks. Workloads tick far more often than SHORTEST_STALL_MS. */
#define SHORTEST_STALL_MS 0.25
enum { MAX_STALLS = 1 << 20 };
static double last_tick, max_stall, stalls[MAX_STALLS];
static size_t stall_count;

static void tick(void) {
    double now = now_ms(), gap = last_tick ? now - last_tick : 0;
    if (gap > max_stall)
        max_stall = gap;
    if (gap >= SHORTEST_STALL_MS && stall_count < MAX_STALLS)
        stalls[stall_count++] = gap;
    last_tick = now;
}

/* ---- Shapes that several workloads build ---- */

static object *bottom_up(int depth, int words) {
    if (depth == 0)
        return make(2, words);
    object **left = push(bottom_up(depth - 1, words));
    object **right = push(bottom_up(depth - 1, words));
    object *node = make(2, words);
    init(node, 0, *left);
    init(node, 1, *right);
    pop(2);
    return node;
}

static uint64_t count_nodes(object *node) {
    return ref(node, 0) ? 1 + count_nodes(ref(node, 0)) + count_nodes(ref(node, 1)) : 1;
}

static void prepend_boxed(object **list, uint64_t value) {
    object **box = push(make(0, 1));
    words_of(*box, 0)[0] = value;
    object *pair = make(2, 0);
    init(pair, 0, *box);
    init(pair, 1, *list);
    *list = pair;
    pop(1);
}

#endif
