/* Why an object is alive: a breadth-first search from the roots. */
#include <stdlib.h>
#include <vlhgc/inspect.h>

#include "gc/api/api.h"
#include "gc/region/objects.h"
#include "gc/weak/verdict.h"

enum { WAITING_BUCKETS = 1 << 16 };
#define NO_STEP SIZE_MAX

/* How an object was first reached. */
struct step {
    word *object, *slot;
    const char *name;
    size_t previous;
};

/* The value of an ephemeron's pair, or of an entry, whose key has not been reached yet. */
struct waiter {
    struct waiter *next;
    const word *key;
    struct step value;
};

struct search {
    vlhgc_heap *heap;
    const word *goal;
    uint64_t *reached;       /* a bit for each word */
    struct waiter **waiting; /* by the hash of a key */
    struct step *steps;
    size_t count, capacity, done;
    size_t from;  /* the step whose object is being scanned */
    size_t found; /* the goal's */
    bool failed;
};

static void take_step(struct search *search, struct step step) {
    if (!step.object || search->failed || is_dead(&search->heap->notes, step.object) ||
        !bit_claim(search->reached, bit_of(&search->heap->space.geometry, step.object), false))
        return;
    if (search->count == search->capacity) {
        search->capacity = 2 * search->capacity + 1024;
        struct step *steps = realloc(search->steps, search->capacity * sizeof *steps);
        search->failed = !steps;
        if (!steps)
            return;
        search->steps = steps;
    }
    if (step.object == search->goal)
        search->found = search->count;
    search->steps[search->count++] = step;
}

static void reach(struct search *search, word *object, const char *name) {
    take_step(search, (struct step){object, NULL, name, NO_STEP});
}

static struct step step_through(const vlhgc_visitor *visitor, const word *slot, word *place) {
    const struct search *search = visitor->data;
    bool is_root = !visitor->holder || type_id(visitor->holder) == PROXY_TYPE_ID;
    return (struct step){referent(&search->heap->space.geometry, *slot), place,
                         is_root ? visitor->root_name
                                 : type_of(search->heap->types.table, visitor->holder)->name,
                         is_root ? NO_STEP : search->from};
}

static void reach_slot(vlhgc_visitor *visitor, word *slot) {
    take_step(visitor->data, step_through(visitor, slot, visitor->place));
}

static struct waiter **waiters_for(const struct search *search, const word *key) {
    return &search->waiting[mix_bits((uintptr_t)key) % WAITING_BUCKETS];
}

static void reach_if_keyed(vlhgc_visitor *visitor, word *key_slot, word *value_slot) {
    struct search *search = visitor->data;
    const struct geometry *g = &search->heap->space.geometry;
    if (!value_slot || search->failed)
        return;
    const word *key = referent(g, *key_slot);
    struct step value = step_through(visitor, value_slot, visitor->value_place);
    if (!key || bit_test(search->reached, bit_of(g, key))) {
        take_step(search, value);
        return;
    }
    struct waiter *waiter = malloc(sizeof *waiter);
    search->failed |= !waiter;
    if (!waiter)
        return;
    *waiter = (struct waiter){*waiters_for(search, key), key, value};
    *waiters_for(search, key) = waiter;
}

static vlhgc_visitor visitor_for(struct search *search) {
    return (vlhgc_visitor){.visit = reach_slot, .visit_weak = reach_if_keyed, .data = search};
}

static void free_waiters(struct search *search) {
    for (size_t i = 0; search->waiting && i < WAITING_BUCKETS; i++) {
        for (struct waiter *waiter = search->waiting[i], *next; waiter; waiter = next) {
            next = waiter->next;
            free(waiter);
        }
    }
    free(search->waiting);
}

static void scan(struct search *search, size_t step) {
    word *object = search->steps[step].object;
    ASSERT(object);
    for (const struct waiter *waiter = *waiters_for(search, object); waiter; waiter = waiter->next)
        if (waiter->key == object)
            take_step(search, waiter->value);
    search->from = step;
    vlhgc_visitor visitor = visitor_for(search);
    if (type_id(object) == VLHGC_EPHEMERON_TYPE_ID) {
        visitor.holder = object;
        EACH_PAIR (object, pair)
            reach_if_keyed(&visitor, &pair[KEY], visitor.value_place = &pair[VALUE]);
    } else if (type_id(object) != VLHGC_WEAK_TYPE_ID && type_id(object) != VLHGC_PHANTOM_TYPE_ID) {
        vlhgc_object_visit(&search->heap->space, object, &visitor);
    }
}

static void spread(struct search *search) {
    while (search->done < search->count && search->found == NO_STEP)
        scan(search, search->done++);
}

static void reach_held(const struct note *note, void *search) {
    static const char *const holders[] = {[NOTE_PIN] = "pin",
                                          [NOTE_HELD] = "sleeping root",
                                          [NOTE_QUEUED] = "reference queue",
                                          [NOTE_DUE] = "finalizer queue"};
    reach(search, note->object, holders[note->kind]);
}

/* The caller's own C stack surely holds the object, so that answer comes last. */
static void search_from_roots(struct search *search) {
    vlhgc_heap *heap = search->heap;
    vlhgc_visitor visitor = visitor_for(search);
    if (heap->space.interior_pointers)
        vlhgc_eden_index(&heap->space);
    vlhgc_roots_visit(&heap->roots, &visitor);
    vlhgc_sleepers_visit(&heap->roots, &visitor);
    for (region_id r = 0; r < heap->space.region_count; r++)
        vlhgc_notes_each_held(&heap->notes, r, reach_held, search);
    spread(search);
    vlhgc_roots_find_ambiguous(&heap->roots);
    EACH_AMBIGUOUS_OBJECT (&heap->roots, object)
        reach(search, object, "C stack");
    vlhgc_roots_forget_ambiguous(&heap->roots);
    spread(search);
}

/* Turns the path's links around, to report it from its root. */
static ptrdiff_t report_path(struct search *search, vlhgc_step_fn *report, void *data) {
    size_t first = NO_STEP;
    ptrdiff_t length = 0;
    for (size_t i = search->found, previous; i != NO_STEP; i = previous, length++) {
        previous = search->steps[i].previous;
        search->steps[i].previous = first;
        first = i;
    }
    word *holder = NULL;
    for (size_t i = first; i != NO_STEP && report; i = search->steps[i].previous) {
        report(search->steps[i].name, holder, search->steps[i].slot, search->steps[i].object, data);
        holder = search->steps[i].object;
    }
    return length;
}

/* The object is a root only while other threads may still collect. */
static word *stop_world_holding(vlhgc_mutator *m, word *object) {
    const struct geometry *g = &heap_of(m)->space.geometry;
    word root = encoded(g, object);
    VLHGC_ROOTS(m, &root);
    vlhgc_world_enter(mutator_of(m));
    vlhgc_stop(mutator_of(m));
    return referent(g, root);
}

ptrdiff_t vlhgc_why_alive(vlhgc_mutator *m, void *object, vlhgc_step_fn *report, void *data) {
    vlhgc_heap *heap = heap_of(m);
    if (!object_in(heap, object))
        return 0;
    NO_CANCELLATION();
    struct search search = {
        .heap = heap, .goal = stop_world_holding(m, plain_address(object)), .found = NO_STEP};
    vlhgc_world_save_stack(mutator_of(m));
    search.reached =
        calloc(first_bit_of(&heap->space, heap->space.region_count) / 64, sizeof(uint64_t));
    search.waiting = calloc(WAITING_BUCKETS, sizeof(struct waiter *));
    search.failed = !search.reached || !search.waiting;
    search_from_roots(&search);
    ptrdiff_t length = search.failed ? -1 : report_path(&search, report, data);
    free(search.reached);
    free_waiters(&search);
    free(search.steps);
    vlhgc_resume(heap);
    pthread_mutex_unlock(&heap->world.lock);
    return length;
}
