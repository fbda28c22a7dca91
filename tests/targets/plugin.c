/* A module such as an interpreter loads: it has one heap, which it frees only if it is told to. */
#include <stdio.h>
#include <stdlib.h>
#include <vlhgc.h>

enum { CELLS = 300000 };

struct cell {
    struct cell *next;
};

static vlhgc_heap *heap;
static struct cell *list;

static void trace_cell(void *object, vlhgc_visitor *visitor) {
    vlhgc_visit(visitor, &((struct cell *)object)->next);
}

/* It leaves the thread attached, and a mark under way. */
VLHGC_API void plugin_work(void) {
    vlhgc_error error;
    heap = vlhgc_heap_new("heap_limit=64M,workers=2", &error);
    if (!heap) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    vlhgc_type type = getenv("PLUGIN_TRACES")
                          ? vlhgc_type_traced(heap, "cell", sizeof(struct cell), 0, trace_cell)
                          : VLHGC_TYPE(heap, struct cell, next);
    vlhgc_mutator *m = vlhgc_attach(heap);
    if (!m || !vlhgc_root_slots(heap, "list", &list, 1))
        abort();
    for (int i = 0; i < CELLS; i++) {
        struct cell *cell = vlhgc_new(m, type);
        if (!cell)
            abort();
        vlhgc_store(m, &cell->next, list);
        list = cell;
    }
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
}

VLHGC_API void plugin_stop(void) {
    vlhgc_heap_free(heap);
}
