/* What the lessons share: a tiny heap whose runs repeat exactly, one type of object, and a way to
 * ask what a collection did. */
#ifndef LESSON_H
#define LESSON_H

#include <inttypes.h>
#include <stdio.h>
#include <vlhgc/policy.h>

enum { CARD_BYTES = 128, NODE_BYTES = CARD_BYTES, NODES_PER_REGION = 32 };

/* With its header it takes NODE_BYTES, which is one card. */
struct node {
    struct node *next, *other;
    long number;
    char padding[NODE_BYTES - 4 * sizeof(void *)];
};

/* The default collector, in a heap of 4 KiB regions. Its eden is so large that a small program has
 * only the collections that it asks for. `options` are applied after those. */
vlhgc_mutator *lesson_begin(const char *options);
void lesson_end(vlhgc_mutator *m);

/* These two Move, and end the program if the heap is full. A list is numbered from 1. */
struct node *node_new(vlhgc_mutator *m, long number);
struct node *list_new(vlhgc_mutator *m, long length);

long list_sum(const struct node *list);

/* What one call of vlhgc_collect did. */
struct result {
    uint64_t cycle;                /* the number of its last pause, as the viewer shows it */
    vlhgc_copy_forward_stats work; /* of its last pause */
    vlhgc_mark_stats mark;
    uint64_t used_bytes;                    /* afterwards */
    unsigned regions;                       /* of the collection set */
    unsigned reasons[VLHGC_WHOLE_HEAP + 1]; /* the same, counted two ways */
    unsigned outcomes[VLHGC_COMPACTED + 1];
};

struct result collect(vlhgc_mutator *m, vlhgc_cycle_kind kind);

/* The bytes copied, the bytes marked, and the bytes of the cards scanned. */
uint64_t work_of(const vlhgc_copy_forward_stats *work);

/* Runs partial collections until all that is alive has left the nursery. */
void grow_old(vlhgc_mutator *m);

/* The region that holds an object. In these lessons its `group` is its age. */
vlhgc_region_stats region_holding(vlhgc_mutator *m, const void *object);

#endif
