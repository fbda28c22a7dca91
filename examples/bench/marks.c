/* How the global mark scales: the time of a whole mark, all in pauses, over data that does not
 * change. Set `workers` in VLHGC_OPTIONS. */
#include <inttypes.h>
#include <string.h>
#include <vlhgc.h>
#include <vlhgc/stats.h>

#include "arguments.h"
#include "random.h"

enum { MAX_MIB = 4096, NODE_BYTES = 32, LIST_LENGTH = 8, MARKS = 7 };

struct node {
    struct node *left, *right;
    uint64_t padding;
};

static vlhgc_mutator *m;
static vlhgc_type node_type;

static void *or_exit(void *memory) {
    if (!memory) {
        fputs("bench-marks: out of memory\n", stderr);
        _Exit(3);
    }
    return memory;
}

/* ---- The shapes. Each has so many nodes. ---- */

static void *new_tree(size_t count) {
    if (!count)
        return NULL;
    struct node *left = new_tree(count / 2), *right = NULL;
    VLHGC_ROOTS(m, &left, &right);
    right = new_tree(count - count / 2 - 1);
    struct node *node = or_exit(vlhgc_new(m, node_type));
    *node = (struct node){.left = left, .right = right};
    return node;
}

static struct node **new_table_of_lists(size_t count, size_t length) {
    struct node **table = or_exit(vlhgc_new_slots(m, count / length, 0));
    VLHGC_ROOTS(m, &table);
    for (size_t i = 0; i < count; i++) {
        struct node *node = or_exit(vlhgc_new(m, node_type));
        node->left = table[i / length];
        vlhgc_store(m, &table[i / length], node);
    }
    return table;
}

static void *new_lists(size_t count) {
    return new_table_of_lists(count, LIST_LENGTH);
}

/* Each node refers to two random ones, so about four fifths can be reached from the first. */
static void *new_graph(size_t count) {
    struct node **table = new_table_of_lists(count, 1);
    for (size_t i = 0; i < count; i++) {
        vlhgc_store(m, &table[i]->left, table[next_random() % count]);
        vlhgc_store(m, &table[i]->right, table[next_random() % count]);
    }
    return table[0];
}

typedef void *shape_fn(size_t count);

static shape_fn *shape_named(const char *name) {
    if (strcmp(name, "tree") == 0)
        return new_tree;
    if (strcmp(name, "lists") == 0)
        return new_lists;
    return strcmp(name, "graph") == 0 ? new_graph : NULL;
}

/* ---- Timing ---- */

struct timing {
    uint64_t ns, marked_bytes;
    bool finished;
};

static void count_increment(const vlhgc_cycle *cycle, void *data) {
    struct timing *timing = data;
    if (cycle->kind != VLHGC_MARK_INCREMENT)
        return;
    timing->ns += cycle->pause_ns;
    timing->marked_bytes = cycle->mark->marked_bytes;
    timing->finished = cycle->mark->finished;
}

/* The sweep that follows is not timed. */
static struct timing time_a_mark(vlhgc_heap *heap) {
    struct timing timing = {0};
    vlhgc_on_cycle(heap, count_increment, &timing);
    while (!timing.finished)
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    vlhgc_on_cycle(heap, NULL, NULL);
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    return timing;
}

static struct timing fastest_mark(vlhgc_heap *heap, void *data) {
    VLHGC_ROOTS(m, &data);
    vlhgc_collect(m, VLHGC_GLOBAL);
    struct timing best = {.ns = UINT64_MAX};
    for (int i = 0; i < MARKS; i++) {
        struct timing timing = time_a_mark(heap);
        if (timing.ns < best.ns)
            best = timing;
    }
    return best;
}

int main(int argc, char **argv) {
    long mib;
    shape_fn *shape = argc == 3 ? shape_named(argv[1]) : NULL;
    if (!shape || !read_number("MIB", argv[2], 1, MAX_MIB, &mib))
        return fputs("Usage: bench-marks tree|lists|graph MIB\n", stderr), 2;
    /* One increment has the time for all the tracing, so none is done between pauses. */
    char options[64];
    snprintf(options, sizeof options, "heap_limit=%ldM,pause_target=10s", 16 * mib);
    vlhgc_error error;
    vlhgc_heap *heap = vlhgc_heap_new(options, &error);
    if (!heap)
        return fprintf(stderr, "bench-marks: %s\n", error.message), 2;
    node_type = VLHGC_TYPE(heap, struct node, left, right);
    m = or_exit(vlhgc_attach(heap));

    struct timing best = fastest_mark(heap, shape((size_t)mib * 1024 * 1024 / NODE_BYTES));
    printf("{\"checksum\": %" PRIu64 ", \"mark_ms\": %.2f}\n", best.marked_bytes,
           (double)best.ns / 1e6);
    vlhgc_heap_free(heap);
    return 0;
}
