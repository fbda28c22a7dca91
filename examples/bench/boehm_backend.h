/* The Boehm collector at its best: no headers, no padding byte, parallel marking. */
#define GC_THREADS
#include <gc.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct object object;

static void heap_start(size_t bytes) {
    GC_set_all_interior_pointers(0);
    GC_INIT();
    GC_start_mark_threads();
    if (bytes == 0)
        return;
    GC_set_max_heap_size(bytes);
    GC_set_max_retries(2);
    GC_expand_hp(bytes - GC_get_heap_size());
    GC_set_free_space_divisor(1);
}

static inline object *make(size_t refs, size_t words) {
    object *o = refs ? GC_MALLOC(8 * (refs + words)) : GC_MALLOC_ATOMIC(8 * words);
    if (!o)
        exit(3);
    return o;
}

static inline object *ref(object *o, size_t i) {
    return ((object **)o)[i];
}

static inline uint64_t *words_of(object *o, size_t refs) {
    return (uint64_t *)o + refs;
}

static inline void store(object *o, size_t i, object *v) {
    ((object **)o)[i] = v;
}

static inline void init(object *o, size_t i, object *v) {
    store(o, i, v);
}
