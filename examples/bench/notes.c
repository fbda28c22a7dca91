/* What the collector's notes cost: processor time for each short-lived object that has one, with
 * its collection. The case `malloc` is the yardstick, and has no object. */
#include <string.h>
#include <time.h>
#include <vlhgc/runtime.h>
#include <vlhgc/weak.h>

#include "arguments.h"

enum {
    MAX_OBJECTS = 1000000000,
    BUFFER_BYTES = 128,
    FINALIZE_EVERY = 1024,
    FREE_EVERY = 8192 /* the yardstick frees in batches, as a collector does */
};

struct thing {
    struct thing *other;
    void *buffer;
    long number;
};

static vlhgc_mutator *m;
static vlhgc_type thing_type, owner_type;
static size_t destructor_calls;
static vlhgc_intern_table *interned;
static vlhgc_side_table *side;

static void require(bool succeeded) {
    if (!succeeded) {
        fputs("bench-notes: out of memory\n", stderr);
        _Exit(3);
    }
}

static void *new_memory(size_t bytes) {
    void *memory = malloc(bytes);
    require(memory);
    return memory;
}

static struct thing *new_thing(long number) {
    struct thing *thing = vlhgc_new(m, thing_type);
    require(thing);
    thing->number = number;
    return thing;
}

static void free_buffer(vlhgc_mutator *mutator, void *address, void *data) {
    (void)mutator, (void)data;
    free(((struct thing *)address)->buffer);
}

static void destroy_owner(void *address, void *heap) {
    free(((struct thing *)address)->buffer);
    vlhgc_add_outside_bytes(heap, -BUFFER_BYTES);
    destructor_calls++;
}

static bool has_number(const void *thing, const void *number) {
    return ((const struct thing *)thing)->number == *(const long *)number;
}

/* ---- The cases ---- */

static void plain(long number) {
    new_thing(number);
}

static void with_hash(long number) {
    require(vlhgc_identity_hash(m, new_thing(number)));
}

static void with_outside_bytes(long number) {
    require(vlhgc_set_outside_bytes(m, new_thing(number), BUFFER_BYTES));
}

static void with_finalizer(long number) {
    require(vlhgc_set_finalizer(m, new_thing(number), free_buffer, NULL));
}

static void in_intern_table(long number) {
    require(vlhgc_intern_add(m, interned, (uint64_t)number, &number, new_thing(number)));
}

static void with_side_data(long number) {
    require(vlhgc_side_table_set(m, side, new_thing(number), new_memory(BUFFER_BYTES)));
}

static void with_buffer(long number) {
    struct thing *thing = new_thing(number);
    thing->buffer = new_memory(BUFFER_BYTES);
    require(vlhgc_set_finalizer(m, thing, free_buffer, NULL) &&
            vlhgc_set_outside_bytes(m, thing, BUFFER_BYTES));
}

static void with_destructor(long number) {
    struct thing *thing = vlhgc_new(m, owner_type);
    require(thing);
    thing->number = number;
    thing->buffer = new_memory(BUFFER_BYTES);
    vlhgc_add_outside_bytes(vlhgc_heap_of(m), BUFFER_BYTES);
}

static void by_malloc(long number) {
    static struct thing *batch[FREE_EVERY];
    struct thing *thing = batch[number % FREE_EVERY] = new_memory(sizeof *thing);
    thing->buffer = new_memory(BUFFER_BYTES);
    if (number % FREE_EVERY < FREE_EVERY - 1)
        return;
    for (size_t i = 0; i < FREE_EVERY; i++) {
        free(batch[i]->buffer);
        free(batch[i]);
    }
}

typedef void case_fn(long number);

static case_fn *case_named(const char *name) {
    static const struct {
        const char *name;
        case_fn *make;
    } cases[] = {{"malloc", by_malloc},         {"plain", plain},
                 {"hash", with_hash},           {"outside", with_outside_bytes},
                 {"finalizer", with_finalizer}, {"intern", in_intern_table},
                 {"side", with_side_data},      {"buffer", with_buffer},
                 {"owner", with_destructor}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(name, cases[i].name) == 0)
            return cases[i].make;
    return NULL;
}

/* The checksum is the number of finalizers, releases and destructors that have run. */
int main(int argc, char **argv) {
    long count;
    case_fn *make = argc == 3 ? case_named(argv[1]) : NULL;
    if (!make || !read_number("OBJECTS", argv[2], 1, MAX_OBJECTS, &count)) {
        fputs("Usage: bench-notes malloc|plain|hash|outside|finalizer|intern|side|buffer|owner "
              "OBJECTS\n",
              stderr);
        return 2;
    }
    vlhgc_error error;
    vlhgc_heap *heap = vlhgc_heap_new(NULL, &error);
    if (!heap)
        return fprintf(stderr, "bench-notes: %s\n", error.message), 2;
    thing_type = VLHGC_TYPE(heap, struct thing, other);
    vlhgc_type_spec owner = {.name = "owner",
                             .fixed_bytes = sizeof(struct thing),
                             .fields =
                                 &(vlhgc_field)VLHGC_FIELD(struct thing, other, VLHGC_SLOT_VALUE),
                             .field_count = 1,
                             .destructor = destroy_owner,
                             .data = heap};
    owner_type = vlhgc_type_from(heap, &owner, sizeof owner);
    interned = vlhgc_intern_table_new(heap, has_number);
    side = vlhgc_side_table_new(heap, free);
    m = vlhgc_attach(heap);
    require(interned && side && m);

    size_t calls = 0;
    clock_t start = clock();
    for (long number = 0; number < count; number++) {
        make(number);
        if (number % FINALIZE_EVERY == 0)
            calls += vlhgc_run_finalizers(m);
    }
    double ns = (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC;
    vlhgc_collect(m, VLHGC_GLOBAL);
    calls += vlhgc_run_finalizers(m) + destructor_calls;
    printf("{\"checksum\": %zu, \"ns_per_object\": %.1f}\n", calls, ns / (double)count);
    vlhgc_heap_free(heap);
    return 0;
}
