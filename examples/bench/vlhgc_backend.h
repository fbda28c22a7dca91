/* The collector interface at the top of harness.h, on libvlhgc. The program declares `roots` and
 * `root_top` before it includes this. */
#ifndef VLHGC_BACKEND_H
#define VLHGC_BACKEND_H

#include <stdio.h>
#include <stdlib.h>
#include <vlhgc.h>

typedef struct object object;

static vlhgc_mutator *backend_mutator;

__attribute__((cold, noreturn)) static void backend_out_of_memory(void) {
    fputs("out of memory\n", stderr);
    exit(3);
}

/* With 0 bytes, the collector chooses its limit. */
static inline void heap_start(size_t bytes) {
    char options[64];
    snprintf(options, sizeof options, "heap_limit=%zu", bytes);
    vlhgc_error error;
    vlhgc_heap *heap = vlhgc_heap_new(bytes ? options : NULL, &error);
    if (!heap) {
        fprintf(stderr, "%s\n", error.message);
        exit(2);
    }
    backend_mutator = vlhgc_attach(heap);
    if (!backend_mutator || !vlhgc_root_stack(heap, "roots", roots, &root_top))
        backend_out_of_memory();
}

static inline object *make(size_t refs, size_t words) {
    object *o = (object *)vlhgc_new_slots(backend_mutator, refs, words);
    if (!o)
        backend_out_of_memory();
    return o;
}

static inline object *ref(object *o, size_t i) {
    return ((object **)o)[i];
}

static inline uint64_t *words_of(object *o, size_t refs) {
    return (uint64_t *)o + refs;
}

static inline void store(object *o, size_t i, object *v) {
    vlhgc_store(backend_mutator, (object **)o + i, v);
}

static inline void init(object *o, size_t i, object *v) {
    ((object **)o)[i] = v;
}

#endif
