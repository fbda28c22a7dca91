/* The tests' heap, its objects and its cycles. */
#include "tests/heap/fixture.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

vlhgc_heap *heap;
_Thread_local vlhgc_mutator *m;
vlhgc_type node_type;
struct seen seen;
void (*before_attaching)(void);

_Noreturn void fail_at(const char *file, int line, const char *condition) {
    ck_abort_msg("%s:%d: not true: %s", file, line, condition);
    abort();
}

TCase *heap_case(Suite *suite, const char *name) {
    TCase *tests = test_case(suite, name);
    tcase_add_checked_fixture(tests, NULL, close_heap);
    return tests;
}

TCase *long_case(Suite *suite, const char *name) {
    enum { HANG_SECONDS = 900 };
    TCase *tests = heap_case(suite, name);
    tcase_set_tags(tests, "long");
    tcase_set_timeout(tests, HANG_SECONDS);
    return tests;
}

static void record(const vlhgc_cycle *cycle, void *data) {
    seen.cycle = *cycle;
    seen.work = *cycle->copy_forward;
    seen.lists = *cycle->remembered_set;
    seen.mark = *cycle->mark;
    seen.cycles++;
    seen.aborts += seen.work.aborted;
    seen.traced_objects += seen.work.copy_objects + seen.work.scan_objects;
    seen.ephemeron_visits += seen.work.ephemeron_visits;
    seen.causes[cycle->cause]++;
    for (size_t i = 0; i < cycle->collection_set_count; i++)
        seen.reasons[cycle->collection_set[i].reason]++;
    if (seen.also)
        seen.also(cycle, data);
}

void open_heap(const char *options, ...) {
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, options);
    vsnprintf(text, sizeof text, options, arguments);
    va_end(arguments);
    vlhgc_error error;
    heap = vlhgc_heap_new(text, &error);
    ck_assert_msg(heap, "%s", error.message);
    seen = (struct seen){0};
    vlhgc_on_cycle(heap, record, NULL);
    node_type = VLHGC_TYPE(heap, struct node, next, other);
    if (before_attaching)
        before_attaching();
    m = vlhgc_attach(heap);
    expect(m);
}

void close_heap(void) {
    if (heap)
        vlhgc_heap_free(heap);
    heap = NULL;
}

void configure(const char *options) {
    vlhgc_error error;
    ck_assert_msg(vlhgc_configure(heap, options, &error), "%s", error.message);
}

vlhgc_global_stats heap_stats(void) {
    vlhgc_global_stats stats;
    vlhgc_get_stats(heap, &stats, sizeof stats);
    return stats;
}

struct node *new_node(uint64_t id) {
    struct node *node = vlhgc_new(m, node_type);
    expect(node);
    node->id = id;
    return node;
}

struct node **new_array(size_t length) {
    struct node **array = vlhgc_new_slots(m, length, 0);
    expect(array);
    return array;
}

struct node *new_list(size_t length) {
    struct node *list = NULL;
    VLHGC_ROOTS(m, &list);
    for (size_t id = 1; id <= length; id++) {
        struct node *node = new_node(id);
        node->next = list;
        list = node;
    }
    return list;
}

void check_list(const struct node *list, size_t length) {
    for (; length > 0; length--, list = list->next)
        expect(list && list->id == length);
    expect(!list);
}

void make_garbage(size_t bytes) {
    enum { WORDS = 16 };
    for (size_t made = 0; made < bytes; made += WORDS * sizeof(void *)) {
        void *garbage = vlhgc_new_slots(m, 0, WORDS - 1);
        expect(garbage);
        memset(garbage, 0xdb, (WORDS - 1) * sizeof(void *));
    }
}

ON_THE_REAL_STACK void scrub_stack(void) {
    volatile char dead[16 * KIB];
    for (size_t i = 0; i < sizeof dead; i++)
        dead[i] = 0;
}

void finish_mark(void) {
    do
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    while (seen.mark.phase != VLHGC_MARK_IDLE);
}

void collect_by(enum way way) {
    configure(way == BY_ABORTING ? "copy_limit=0" : "copy_limit=auto");
    if (way == BY_MARKING)
        finish_mark();
    else
        vlhgc_collect(m, way == BY_COMPACTING ? VLHGC_GLOBAL : VLHGC_PARTIAL);
    configure("copy_limit=auto");
}

void collect_every_way(void) {
    for (enum way way = 0; way < WAY_COUNT; way++) {
        collect_by(way);
        make_garbage(64 * KIB);
    }
}

void choose_everything(const vlhgc_snapshot *snapshot, vlhgc_selection *selection, void *data) {
    (void)data;
    for (size_t region = 0; region < snapshot->region_count; region++)
        if (vlhgc_eligible(snapshot, region))
            vlhgc_choose(selection, region, VLHGC_NURSERY);
}

struct region_query {
    size_t index;
    vlhgc_region_stats found;
};

static void copy_region(const vlhgc_cycle *cycle, void *data) {
    struct region_query *query = data;
    expect(query->index < cycle->region_count);
    query->found = cycle->regions[query->index];
}

vlhgc_region_stats region_holding(const void *object) {
    struct region_query query = {.index = vlhgc_region_of(heap, object)};
    vlhgc_last_cycle(m, copy_region, &query);
    return query.found;
}

bool node_has_id(const void *address, const void *wanted) {
    return ((const struct node *)address)->id == *(const uint64_t *)wanted;
}

void churn(struct node ***table, size_t slots, size_t bytes) {
    enum { LENGTH = CHURN_BYTES / NODE_BYTES, GARBAGE_BYTES = 3 * CHURN_BYTES };
    static _Thread_local uint64_t random;
    for (size_t made = 0; made < bytes; made += CHURN_BYTES + GARBAGE_BYTES) {
        size_t slot = test_random(&random) % slots;
        check_list((*table)[slot], (*table)[slot] ? LENGTH : 0);
        vlhgc_store(m, &(*table)[slot], new_list(LENGTH));
        make_garbage(GARBAGE_BYTES);
    }
}
