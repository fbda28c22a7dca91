#include "lesson.h"

#include <stdlib.h>
#include <vlhgc/inspect.h>

static const char common_options[] = "deterministic=on heap_limit=16M region_size=4K eden_size=1M";

static vlhgc_type node_type;

static void require(bool success, const char *failure) {
    if (!success) {
        fprintf(stderr, "%s\n", failure);
        exit(EXIT_FAILURE);
    }
}

vlhgc_mutator *lesson_begin(const char *options) {
    setvbuf(stdout, NULL, _IOLBF, 0); /* one lesson crashes */
    char all[512];
    snprintf(all, sizeof all, "%s %s", common_options, options);
    vlhgc_error error;
    vlhgc_heap *heap = vlhgc_heap_new(all, &error);
    require(heap, error.message);
    node_type = VLHGC_TYPE(heap, struct node, next, other);
    vlhgc_mutator *m = vlhgc_attach(heap);
    require(m, "out of memory");
    return m;
}

void lesson_end(vlhgc_mutator *m) {
    vlhgc_heap_free(vlhgc_heap_of(m));
}

struct node *node_new(vlhgc_mutator *m, long number) {
    struct node *node = vlhgc_new(m, node_type);
    require(node, "out of memory");
    node->number = number;
    return node;
}

struct node *list_new(vlhgc_mutator *m, long length) {
    struct node *list = NULL;
    VLHGC_ROOTS(m, &list);
    for (; length > 0; length--) {
        struct node *node = node_new(m, length);
        node->next = list;
        list = node;
    }
    return list;
}

long list_sum(const struct node *list) {
    long sum = 0;
    for (; list; list = list->next)
        sum += list->number;
    return sum;
}

static void take_result(const vlhgc_cycle *cycle, void *data) {
    struct result *result = data;
    result->cycle = cycle->global->gc_count;
    result->work = *cycle->copy_forward;
    result->mark = *cycle->mark;
    result->used_bytes = cycle->global->used_bytes;
    result->regions = (unsigned)cycle->collection_set_count;
    for (size_t i = 0; i < cycle->collection_set_count; i++) {
        result->reasons[cycle->collection_set[i].reason]++;
        result->outcomes[cycle->collection_set[i].outcome]++;
    }
}

struct result collect(vlhgc_mutator *m, vlhgc_cycle_kind kind) {
    struct result result = {0};
    vlhgc_collect(m, kind);
    vlhgc_last_cycle(m, take_result, &result);
    return result;
}

uint64_t work_of(const vlhgc_copy_forward_stats *work) {
    return work->copy_bytes + work->scan_bytes + work->cards_scanned * CARD_BYTES;
}

void grow_old(vlhgc_mutator *m) {
    while (collect(m, VLHGC_PARTIAL).reasons[VLHGC_NURSERY] > 0)
        continue;
}

struct question {
    size_t region;
    vlhgc_region_stats answer;
};

static void take_region(const vlhgc_cycle *cycle, void *data) {
    struct question *question = data;
    question->answer = cycle->regions[question->region];
}

vlhgc_region_stats region_holding(vlhgc_mutator *m, const void *object) {
    struct question question = {.region = vlhgc_region_of(vlhgc_heap_of(m), object)};
    vlhgc_last_cycle(m, take_region, &question);
    return question.answer;
}
