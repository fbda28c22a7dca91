/* The loop of the global mark: take a grey object, shade its referents, and it is black. */
#include "gc/mark/mark.h"
#include "gc/object/items.h"
#include "gc/remset/card_list.h"
#include "gc/remset/cards.h"
#include "gc/weak/ephemerons.h"
#include "gc/weak/references.h"

enum { DEFERRED_BATCH = 256 /* taken back in one step, so that the step stays short */ };

/* A copy of what each slot needs, for the compiler to keep in registers. */
struct tracing {
    struct geometry g;
    struct mark *mark;
    const struct type *types;
    uint64_t *marked;
    word *top, *end; /* of the stack, and of its room */
};

static struct tracing enter(struct mark *mark) {
    const struct space *space = mark->space;
    return (struct tracing){space->geometry,
                            mark,
                            space->types,
                            space->marked,
                            mark->stack + mark->depth,
                            mark->stack + mark->stack_memory.committed / sizeof(word) -
                                PREFETCHED_ITEMS};
}

static void leave(const struct tracing *t) {
    t->mark->depth = (size_t)(t->top - t->mark->stack);
}

ALWAYS_INLINE void push(struct tracing *t, word *object) {
    if (LIKELY(t->top < t->end)) {
        *t->top++ = (word)object;
        return;
    }
    leave(t);
    vlhgc_mark_push(t->mark, &(word){(word)object}, 1);
    *t = enter(t->mark);
}

/* False if there is no room for the pieces. */
ALWAYS_INLINE bool push_run(struct tracing *t, word *run, word *run_end) {
    struct mark *mark = t->mark;
    leave(t);
    bool fits = mark_has_room(mark, pieces_of(run, run_end));
    if (fits)
        mark->depth = push_pieces(mark->stack, mark->depth, run, run_end);
    *t = enter(mark);
    return fits;
}

NEVER_INLINE void defer(struct mark *mark, word *object) {
    if (extent_holds(&mark->deferred_memory, (mark->deferred_count + 1) * sizeof(word))) {
        mark->deferred[mark->deferred_count++] = (word)object;
    } else {
        vlhgc_mark_overflow(mark, object);
        mark->could_not_defer = true;
    }
}

/* Shades a slot's referent, if `strong`. The mark sees every reference between old regions, so it
 * also rebuilds dropped card lists: `home` is where the reference counts as stored.
 *
 * The program may be storing into the slot. Either value will do: the barrier sees the new one. */
ALWAYS_INLINE void mark_slot(struct tracing *t, const word *slot, const word *home, bool strong) {
    word *object = referent(&t->g, load_word(slot));
    unsigned flags = object ? flags_at(&t->g, object) : 0;
    if (!(flags & OLD))
        return;
    if (UNLIKELY(flags & (REBUILDING | MIXED))) {
        if (flags & REBUILDING && home && region_of(&t->g, home) != region_of(&t->g, object))
            vlhgc_card_list_add(t->mark->remset, region_of(&t->g, object), card_of(&t->g, home));
        /* A new object in a hole will be made black when it is adopted (alloc/holes.h). */
        if (flags & MIXED && !bit_test(t->mark->space->live, bit_of(&t->g, object)))
            return;
    }
    if (strong && bit_claim(t->marked, bit_of(&t->g, object), false))
        push(t, object);
}

static void mark_one(struct mark *mark, const word *slot, const word *home, bool strong) {
    struct tracing t = enter(mark);
    mark_slot(&t, slot, home, strong);
    leave(&t);
}

static void visit_strongly(vlhgc_visitor *visitor, word *slot) {
    mark_one(visitor->data, slot, visitor->holder ? visitor->holder - 1 : NULL, true);
}

static void shade_object(void *mark, word *object) {
    vlhgc_mark_shade_slot(mark, &(word){encoded(&((struct mark *)mark)->space->geometry, object)});
}

/* Its weak slots may have to be remembered, like any others. */
static void scan_ephemeron(struct mark *mark, word *ephemeron) {
    mark_one(mark, &ephemeron[KEY], &ephemeron[KEY], false);
    mark_one(mark, &ephemeron[VALUE], &ephemeron[VALUE], false);
    word *value = vlhgc_ephemeron_meets_mark(mark->notes, &mark->supply, ephemeron);
    if (value)
        shade_object(mark, value);
}

NEVER_INLINE void scan_irregular(struct mark *mark, word *object) {
    const struct space *space = mark->space;
    if (type_of(space->types, object)->trace) {
        vlhgc_object_visit(space->types, object,
                           &(vlhgc_visitor){.visit = visit_strongly, .data = mark});
    } else if (type_id(object) == VLHGC_EPHEMERON_TYPE_ID) {
        scan_ephemeron(mark, object);
    } else {
        mark_one(mark, &object[REFERENT], &object[REFERENT], holds_softly(mark->notes, object));
    }
}

/* Makes a grey item black, and returns the bytes that it read: 0 if it must wait for a pause. */
ALWAYS_INLINE size_t scan(struct tracing *t, word item, bool in_pause) {
    struct mark *mark = t->mark;
    word *object = item_address(item);
    struct slots slots = run_of_slots(object, piece_slots(item));
    size_t bytes = piece_slots(item) * WORD_BYTES;
    if (LIKELY(!bytes)) {
        word header = object[-1];
        bool irregular = is_irregular(t->types, header);
        if (UNLIKELY(irregular) && !in_pause && type_of(t->types, object)->trace) {
            defer(mark, object);
            return 0;
        }
        bytes = header_bytes(header);
        mark->regions[region_of(&t->g, object)].bytes += bytes;
        mark->objects++;
        if (may_be_awaited(mark->notes, object)) {
            leave(t);
            vlhgc_ephemerons_wake(mark->notes, &mark->supply, object, shade_object, mark);
            *t = enter(mark);
        }
        if (UNLIKELY(irregular)) {
            leave(t);
            scan_irregular(mark, object);
            *t = enter(mark);
            return bytes;
        }
        slots = slots_of(t->types, object, header);
        if (UNLIKELY(slots.run_end - slots.run > LONG_RUN_SLOTS) &&
            push_run(t, slots.run, slots.run_end)) {
            bytes -= (size_t)(slots.run_end - slots.run) * WORD_BYTES;
            slots.run_end = slots.run;
        }
    }
    EACH_SLOT_BACKWARDS (slots, slot)
        mark_slot(t, slot, slot, true);
    return bytes;
}

/* Items pass through a short queue on their way from the stack, while their memory arrives. It is
 * read once, so it should not push the program's data out of a shared cache. */
static void drain(struct mark *mark, uint64_t bytes, bool in_pause) {
    struct tracing t = enter(mark);
    const word *bottom = mark->stack;
    word queue[PREFETCHED_ITEMS];
    size_t head = 0, tail = 0, most_items = divide_up(min_of(bytes, INT64_MAX), MIN_OBJECT_BYTES);
    uint64_t done = 0;
    while (done < bytes && head < most_items) {
        for (; tail - head < PREFETCHED_ITEMS && t.top > bottom; tail++) {
            word item = queue[tail % PREFETCHED_ITEMS] = *--t.top;
            __builtin_prefetch(item_address(item) - 1, 0, 0);
            __builtin_prefetch(item_address(item) + 3, 0, 0);
        }
        if (head == tail)
            break;
        done += scan(&t, queue[head++ % PREFETCHED_ITEMS], in_pause);
    }
    while (tail > head)
        *t.top++ = queue[--tail % PREFETCHED_ITEMS];
    leave(&t);
    store_word(&mark->bytes, mark->bytes + done);
}

static void take_back_deferred(struct mark *mark) {
    size_t count = min_of(mark->deferred_count, DEFERRED_BATCH);
    if (mark_has_room(mark, count)) {
        mark->deferred_count -= count;
        vlhgc_mark_push(mark, mark->deferred + mark->deferred_count, count);
    }
    mark->could_not_defer = false;
}

/* A pause does first what the helper cannot. */
bool vlhgc_mark_trace(struct mark *mark, uint64_t bytes, bool in_pause) {
    if (in_pause)
        take_back_deferred(mark);
    if (!mark->depth && helper_can_trace(mark))
        vlhgc_mark_recover(mark);
    drain(mark, bytes, in_pause);
    return in_pause ? has_grey(mark) : helper_can_trace(mark);
}

/* ---- Roots ---- */

void vlhgc_mark_shade_roots(struct mark *mark, struct roots *roots) {
    vlhgc_roots_visit(roots, &(vlhgc_visitor){.visit = visit_strongly, .data = mark});
}

void vlhgc_mark_shade_slot(struct mark *mark, const word *slot) {
    mark_one(mark, slot, NULL, true);
}
