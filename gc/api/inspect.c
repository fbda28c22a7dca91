/* Walking the heap, and counting what is in it. */
#include <stdlib.h>
#include <vlhgc/inspect.h>

#include "gc/api/api.h"
#include "gc/debug/verify.h"
#include "gc/region/objects.h"
#include "gc/weak/verdict.h"

const char *vlhgc_type_name(vlhgc_heap *heap, unsigned type_id) {
    LOCKED_HEAP(held, heap);
    return type_id < heap->types.count ? heap->types.table[type_id].name : NULL;
}

size_t vlhgc_object_bytes(const void *address) {
    return object_bytes(address);
}

size_t vlhgc_region_of(const vlhgc_heap *heap, const void *object) {
    const struct geometry *g = &heap->space.geometry;
    return offset_of(g, plain_address(object)) < g->bytes ? region_of(g, plain_address(object))
                                                          : SIZE_MAX;
}

/* The proxies of sleeping roots are the collector's own. */
static void visit_objects(const vlhgc_heap *heap, vlhgc_object_fn *visit, void *data) {
    EACH_REGION (&heap->space, r)
        EACH_OBJECT (&heap->space, r, object)
            if (!is_dead(&heap->notes, object) && type_id(object) != PROXY_TYPE_ID &&
                !visit(object, data))
                return;
}

void vlhgc_walk(vlhgc_mutator *m, vlhgc_object_fn *visit, void *data) {
    ENTERED_HEAP(heap, mutator_of(m));
    vlhgc_stop(mutator_of(m));
    vlhgc_eden_index(&heap->space);
    visit_objects(heap, visit, data);
    vlhgc_resume(heap);
}

struct population {
    unsigned type_id;
    size_t objects, bytes;
};

static bool count_object(void *address, void *data) {
    struct population *population = (struct population *)data + type_id(address);
    population->type_id = type_id(address);
    population->objects++;
    population->bytes += object_bytes(address);
    return true;
}

static int by_bytes(const void *a, const void *b) {
    const struct population *left = a, *right = b;
    if (left->bytes != right->bytes)
        return left->bytes < right->bytes ? 1 : -1;
    return (int)left->type_id - (int)right->type_id;
}

bool vlhgc_census(vlhgc_mutator *m, vlhgc_census_fn *report, void *data) {
    struct population *types = calloc(MAX_TYPES, sizeof *types);
    if (!types)
        return false;
    vlhgc_walk(m, count_object, types);
    size_t count = locked(heap_of(m))->types.count;
    pthread_mutex_unlock(&heap_of(m)->world.lock);
    qsort(types, count, sizeof *types, by_bytes);
    for (const struct population *type = types; type < types + count && type->objects; type++)
        report(type->type_id, vlhgc_type_name(heap_of(m), type->type_id), type->objects,
               type->bytes, data);
    free(types);
    return true;
}

void vlhgc_verify(vlhgc_mutator *m) {
    ENTERED_HEAP(heap, mutator_of(m));
    vlhgc_stop(mutator_of(m));
    vlhgc_verify_heap(heap);
    vlhgc_resume(heap);
}

bool vlhgc_explain_fault(const vlhgc_heap *heap, const void *address, vlhgc_error *explanation) {
    return vlhgc_verify_explain(heap, address, explanation);
}
