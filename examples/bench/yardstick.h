/* The seven yardstick workloads. Published figures rest on them, and Workloads.java mirrors six:
 * the work that they do must not change. */
#ifndef BENCH_YARDSTICK_H
#define BENCH_YARDSTICK_H

#include "harness.h"

static void top_down(int depth, object *node) {
    if (depth == 0)
        return;
    object **parent = push(node);
    for (int side = 0; side < 2; side++) {
        object *child = make(2, 1);
        store(*parent, side, child);
    }
    top_down(depth - 1, ref(*parent, 0));
    top_down(depth - 1, ref(*parent, 1));
    pop(1);
}

/* binary-trees, depth 18. */
static uint64_t trees(long scale) {
    uint64_t sum = count_nodes(bottom_up(19, 0));
    object **kept = push(bottom_up(18, 0));
    for (int depth = 4; depth <= 18; depth += 2)
        for (long i = 0; i < scale << (23 - depth); i++)
            sum += count_nodes(bottom_up(depth, 0));
    return sum + count_nodes(*kept);
}

/* GCBench's shape: trees built in both directions beside a kept tree and array. */
static uint64_t gcbench(long scale) {
    uint64_t sum = 0;
    object **kept = push(make(2, 1));
    top_down(16, *kept);
    object **array = push(make(0, 500000));
    for (int i = 0; i < 500000; i++)
        words_of(*array, 0)[i] = i;
    object **tree = push(NULL);
    for (int depth = 4; depth <= 16; depth += 2)
        for (long i = 0; i < scale << (22 - depth); i++) {
            *tree = make(2, 1);
            top_down(depth, *tree);
            sum += count_nodes(*tree);
            *tree = NULL;
            sum += count_nodes(bottom_up(depth, 1));
        }
    return sum + count_nodes(*kept) + words_of(*array, 0)[1000];
}

/* An interpreter's diet: short lists of boxed numbers, of which 1 in 64 lingers. */
static uint64_t lists(long scale) {
    uint64_t sum = 0;
    object **ring = push(make(2000, 0)), **list = push(NULL), **mapped = push(NULL);
    for (long round = 0; round < scale * 500000; round++) {
        *mapped = NULL;
        for (int i = 0; i < 100; i++)
            prepend_boxed(list, round + i);
        for (; *list; *list = ref(*list, 1))
            prepend_boxed(mapped, 3 * words_of(ref(*list, 0), 0)[0]);
        if (round % 64 == 0)
            store(*ring, round / 64 % 2000, *mapped);
        for (object *p = *mapped; p; p = ref(p, 1))
            sum += words_of(ref(p, 0), 0)[0];
    }
    for (int i = 0; i < 2000; i++)
        for (object *p = ref(*ring, i); p; p = ref(p, 1))
            sum += words_of(ref(p, 0), 0)[0];
    return sum;
}

static object *cache_entry(uint64_t key) {
    int length = 2 + key % 16;
    object **payload = push(make(0, length));
    for (int i = 0; i < length; i++)
        words_of(*payload, 0)[i] = key + i;
    object *entry = make(1, 1);
    init(entry, 0, *payload);
    words_of(entry, 1)[0] = key;
    pop(1);
    return entry;
}

/* A server's cache: one huge table, random replacement, garbage per request. */
static uint64_t cache(long scale) {
    uint64_t sum = 0, slots = scale * 1000000;
    object **table = push(make(slots, 0)), **reply = push(NULL);
    for (uint64_t i = 0; i < slots; i++) {
        object *entry = cache_entry(next_random());
        store(*table, i, entry);
    }
    for (uint64_t request = 0; request < 10 * slots; request++) {
        if (request % 256 == 0)
            tick();
        uint64_t slot = next_random() % slots;
        if (request % 4 == 0) {
            object *entry = cache_entry(next_random());
            store(*table, slot, entry);
            continue;
        }
        *reply = NULL;
        uint64_t value = words_of(ref(ref(*table, slot), 0), 0)[1];
        for (int i = 0; i < 4; i++)
            prepend_boxed(reply, value + i);
        sum += words_of(ref(*reply, 0), 0)[0];
    }
    return sum;
}

enum { LEFT, RIGHT, PAYLOAD };
static inline uint64_t key_of(object *node) {
    return words_of(node, 3)[0];
}

/* Top-down splay; `scratch` collects the two side trees. Allocates nothing. */
static object *splay_to(object *top, uint64_t key, object *scratch) {
    object *tail[2] = {scratch, scratch};
    store(scratch, LEFT, NULL);
    store(scratch, RIGHT, NULL);
    while (key != key_of(top)) {
        int side = key > key_of(top);
        object *child = ref(top, side);
        if (!child)
            break;
        if (key != key_of(child) && (key > key_of(child)) == side) {
            store(top, side, ref(child, !side));
            store(child, !side, top);
            top = child;
            if (!ref(top, side))
                break;
        }
        store(tail[side], side, top);
        tail[side] = top;
        top = ref(top, side);
    }
    for (int side = 0; side < 2; side++)
        store(tail[side], side, ref(top, !side));
    for (int side = 0; side < 2; side++)
        store(top, side, ref(scratch, !side));
    return top;
}

static void splay_insert(object **tree, object **scratch, uint64_t key) {
    object **payload = push(bottom_up(3, 0));
    object *node = make(3, 1);
    init(node, PAYLOAD, *payload);
    words_of(node, 3)[0] = key;
    pop(1);
    if (*tree) {
        object *top = splay_to(*tree, key, *scratch);
        int side = key > key_of(top);
        store(node, side, ref(top, side));
        store(node, !side, top);
        store(top, side, NULL);
    }
    *tree = node;
}

/* Removes the node that a search for `key` ends on, and returns its key. */
static uint64_t splay_remove(object **tree, object *scratch, uint64_t key) {
    object *top = splay_to(*tree, key, scratch);
    *tree = ref(top, RIGHT);
    if (ref(top, LEFT)) {
        *tree = splay_to(ref(top, LEFT), UINT64_MAX, scratch);
        store(*tree, RIGHT, ref(top, RIGHT));
    }
    return key_of(top);
}

/* Everything survives its first collection, and old nodes are rewired all the time. */
static uint64_t splay(long scale) {
    uint64_t sum = 0, size = scale * 100000;
    object **tree = push(NULL), **scratch = push(make(3, 1));
    for (uint64_t i = 0; i < 11 * size; i++) {
        if (i >= size && i % 32 == 0)
            tick();
        splay_insert(tree, scratch, next_random() << 32 | i);
        if (i >= size)
            sum += splay_remove(tree, *scratch, next_random() << 32) >> 32;
    }
    return sum + count_nodes(ref(*tree, PAYLOAD));
}

/* The remembered sets' worst case: random edges between old objects. */
static uint64_t graph(long scale) {
    uint64_t sum = 0, size = scale * 500000;
    object **nodes = push(make(size, 0)), **trail = push(NULL);
    for (uint64_t i = 0; i < 21 * size; i++) {
        if (i >= size && i % 256 == 0)
            tick();
        uint64_t at = i < size ? i : next_random() % size;
        if (i < size || i % 4 == 0) {
            object *node = make(4, 1), *retired = ref(*nodes, at);
            words_of(node, 4)[0] = i;
            for (int edge = 0; retired && edge < 4; edge++)
                store(retired, edge, NULL);
            store(*nodes, at, node);
            continue;
        }
        object *from = ref(*nodes, at), *neighbour = ref(from, i / 4 % 4);
        store(from, i / 4 % 4, ref(*nodes, next_random() % size));
        *trail = NULL;
        uint64_t value = neighbour ? words_of(neighbour, 4)[0] : 0;
        for (int step = 0; step < 3; step++)
            prepend_boxed(trail, value + step);
        sum += words_of(ref(*trail, 0), 0)[0];
    }
    return sum;
}

/* Each phase fills 32 MiB with a new object size and keeps 1 object in 16. */
static uint64_t fragment(long scale) {
    uint64_t sum = 0;
    object **kept = push(make(8, 0)), **list = push(NULL);
    for (long phase = 0; phase < scale * 48; phase++) {
        int words = 2 << phase % 8;
        for (long i = 0; i < (4 << 20) / (words + 2); i++) {
            object *node = make(1, words);
            init(node, 0, *list);
            words_of(node, 1)[0] = i;
            *list = node;
        }
        for (object *node = *list; node; node = ref(node, 0)) {
            object *next = node;
            for (int skip = 0; next && skip < 16; skip++)
                next = ref(next, 0);
            store(node, 0, next);
        }
        store(*kept, phase % 8, *list);
        *list = NULL;
        for (object *node = ref(*kept, (phase + 1) % 8); node; node = ref(node, 0))
            sum += words_of(node, 1)[0];
    }
    return sum;
}

#endif
