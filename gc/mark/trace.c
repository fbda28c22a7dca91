/* The loop of the global mark: take a grey object, shade its referents, and it is black. */
#include "gc/mark/mark.h"
#include "gc/remset/cards.h"
#include "gc/weak/ephemerons.h"
#include "gc/weak/holders.h"
#include "gc/weak/references.h"

/* The loop takes a few items off the stack ahead of time, and must be able to put them back. They
 * are about as many misses as a core can wait for at once. */
enum { PREFETCHED_ITEMS = 16, MOST_DEPTH = STACK_ITEMS - PREFETCHED_ITEMS };

/* A copy of what each slot needs, for the compiler to keep in registers. */
struct tracing {
    struct geometry g;
    struct tracer *tracer;
    const struct type *types;
    uint64_t *marked;
    word *top; /* of the stack */
    bool shared;
};

ALWAYS_INLINE struct tracing enter(struct tracer *tracer, bool shared) {
    const struct space *space = tracer->mark->space;
    return (struct tracing){space->geometry,
                            tracer,
                            space->types,
                            space->marked,
                            tracer->work.stack + tracer->work.depth,
                            shared};
}

ALWAYS_INLINE void leave(const struct tracing *t) {
    t->tracer->work.depth = (size_t)(t->top - t->tracer->work.stack);
}

ALWAYS_INLINE void come_back(struct tracing *t) {
    t->top = t->tracer->work.stack + t->tracer->work.depth;
}

static void spill(struct tracer *tracer, size_t count) {
    vlhgc_work_spill(&tracer->work, &tracer->mark->grey, count, vlhgc_mark_overflow, tracer->mark);
}

ALWAYS_INLINE void push(struct tracing *t, word *object) {
    if (UNLIKELY(t->top >= t->tracer->work.stack + MOST_DEPTH)) {
        leave(t);
        spill(t->tracer, STACK_ITEMS / 2);
        come_back(t);
    }
    *t->top++ = (word)object;
}

static void flush_deferred(struct tracer *tracer) {
    struct mark *mark = tracer->mark;
    size_t i = vlhgc_bag_put(&mark->deferred, tracer->deferred, tracer->deferred_count);
    for (; i < tracer->deferred_count; i++) {
        store_byte(&mark->could_not_defer, true);
        vlhgc_mark_overflow(mark, tracer->deferred[i]);
    }
    tracer->deferred_count = 0;
}

/* Tells whether the item is one that only a pause may read, and then puts it off. */
NEVER_INLINE bool defer(struct tracer *tracer, word item) {
    struct space *space = tracer->mark->space;
    const struct type *type = type_of(space->types, vlhgc_item_object(space, item));
    if (!has_callback(type) || type->spec->concurrent)
        return false;
    tracer->deferred[tracer->deferred_count++] = item;
    if (tracer->deferred_count == PACKET_ITEMS)
        flush_deferred(tracer);
    return true;
}

/* Shades a slot's referent, if `strong`. The mark sees every reference between old regions, so it
 * also rebuilds dropped card lists: `home` is where the reference counts as stored.
 *
 * The program may be storing into the slot. Either value will do: the barrier sees the new one. */
ALWAYS_INLINE void mark_referent(struct tracing *t, word *object, const word *home, bool strong) {
    unsigned flags = object ? flags_at(&t->g, object) : 0;
    if (!(flags & OLD))
        return;
    if (UNLIKELY(flags & (REBUILDING | MIXED))) {
        struct tracer *tracer = t->tracer;
        region_id r = region_of(&t->g, object);
        if (flags & REBUILDING && home && region_of(&t->g, home) != r &&
            card_batch_add(&tracer->remembered, r, card_of(&t->g, home)))
            vlhgc_card_batch_flush(tracer->mark->remset, &tracer->remembered, t->shared);
        /* A new object in a hole is found through its card, once adopted (alloc/loans.h). */
        if (flags & MIXED && !bit_test(tracer->mark->space->live, bit_of(&t->g, object)))
            return;
    }
    if (strong && bit_claim(t->marked, bit_of(&t->g, object), t->shared))
        push(t, object);
}

ALWAYS_INLINE void mark_slot(struct tracing *t, const word *slot, const word *home, bool strong) {
    mark_referent(t, referent(&t->g, load_word(slot)), home, strong);
}

static void mark_one(struct tracer *tracer, const word *slot, const word *home, bool strong) {
    struct tracing t = enter(tracer, tracer->shared);
    mark_slot(&t, slot, home, strong);
    leave(&t);
}

static void shade_object(void *data, word *object) {
    struct tracer *tracer = data;
    mark_one(tracer, &(word){encoded(&tracer->mark->space->geometry, object)}, NULL, true);
}

/* ---- Irregular objects ---- */

/* What a visitor is shown may be no object: a callback that runs beside the program can read any
 * word, and an interior pointer may not have led to one. */
ALWAYS_INLINE bool is_old_object(const struct space *space, const word *object) {
    const struct geometry *g = &space->geometry;
    return object && offset_of(g, object) && flags_at(g, object) & OLD &&
           bit_test(space->live, bit_of(g, object));
}

ALWAYS_INLINE word if_old_object(const struct space *space, const word *slot) {
    word value = load_word(slot);
    return is_old_object(space, referent(&space->geometry, value)) ? value : 0;
}

/* The program may be changing any other region. */
static word *old_object_at(struct space *space, size_t offset) {
    bool is_old = flags_of(&space->geometry, offset >> space->geometry.region_shift) & OLD;
    return is_old ? vlhgc_object_covering(space, offset) : NULL;
}

static void visit_strongly(vlhgc_visitor *visitor, word *slot) {
    mark_one(visitor->data, &(word){if_old_object(visitor->space, slot)}, home_of(visitor), true);
}

static void visit_pointer(vlhgc_visitor *visitor, word *slot) {
    struct tracer *tracer = visitor->data;
    word *object = pointee(&visitor->space->geometry, load_word(slot));
    if (!is_old_object(visitor->space, object))
        return;
    struct tracing t = enter(tracer, tracer->shared);
    mark_referent(&t, object, home_at(visitor, slot), true);
    leave(&t);
}

static void visit_range(vlhgc_visitor *visitor, word *first, word *end) {
    struct range range = range_at(visitor, first, end);
    struct tracer *tracer = visitor->data;
    struct tracing t = enter(tracer, tracer->shared);
    for (const word *slot = range.first; slot < range.end; slot++)
        mark_slot(&t, &(word){if_old_object(visitor->space, slot)}, home_in_range(range, slot),
                  true);
    leave(&t);
}

static void visit_weakly(vlhgc_visitor *visitor, word *key_slot, word *value_slot) {
    struct tracer *tracer = visitor->data;
    word key = if_old_object(visitor->space, key_slot);
    word value = value_slot ? if_old_object(visitor->space, value_slot) : 0;
    mark_one(tracer, &key, home_of(visitor), false);
    if (value)
        mark_one(tracer, &value, home_at(visitor, visitor->value_place), false);
    word *shaded = vlhgc_weak_slot_meets_mark(tracer->mark->notes, &tracer->supply, visitor->holder,
                                              &key, &value);
    if (shaded)
        shade_object(tracer, shaded);
}

static vlhgc_visitor visitor_for(struct tracer *tracer) {
    return (vlhgc_visitor){.visit = visit_strongly,
                           .visit_range = visit_range,
                           .visit_pointer = visit_pointer,
                           .visit_weak = visit_weakly,
                           .object_at = old_object_at,
                           .data = tracer};
}

NEVER_INLINE void scan_visited_piece(struct tracer *tracer, word piece) {
    struct space *space = tracer->mark->space;
    vlhgc_visitor visitor = visitor_for(tracer);
    word *start = item_address(piece);
    vlhgc_object_visit_between(space, vlhgc_item_object(space, piece), start,
                               start + piece_slots(piece), &visitor);
}

/* Its weak slots may have to be remembered, like any others. */
static void scan_ephemeron(struct tracer *tracer, word *ephemeron) {
    EACH_PAIR (ephemeron, pair) {
        if (!load_word(&pair[KEY]))
            continue;
        mark_one(tracer, &pair[KEY], &pair[KEY], false);
        mark_one(tracer, &pair[VALUE], &pair[VALUE], false);
        word *value = vlhgc_pair_meets_mark(tracer->mark->notes, &tracer->supply, pair);
        if (value)
            shade_object(tracer, value);
    }
}

NEVER_INLINE void scan_with_callback(struct tracer *tracer, word *object) {
    vlhgc_visitor visitor = visitor_for(tracer);
    vlhgc_object_trace(tracer->mark->space, object, &visitor);
}

/* What an object that can be scanned directly has beside its ordinary slots. */
ALWAYS_INLINE void scan_other_slots(struct tracing *t, const struct type *type, word *object,
                                    word header) {
    if (type->spec->trace) {
        leave(t);
        scan_with_callback(t->tracer, object);
        come_back(t);
    }
    struct slots pointers = pointers_of(type, object, header);
    EACH_SLOT_BACKWARDS (pointers, slot)
        mark_referent(t, pointee(&t->g, load_word(slot)), slot, true);
}

/* Returns the bytes that it has left for later, in pieces. */
NEVER_INLINE size_t scan_irregular(struct tracer *tracer, word *object) {
    struct mark *mark = tracer->mark;
    if (type_of(mark->space->types, object)->visited) {
        vlhgc_visitor visitor = visitor_for(tracer);
        return vlhgc_object_visit_or_share(mark->space, object, &tracer->work, &mark->grey,
                                           &visitor);
    }
    if (type_id(object) == VLHGC_EPHEMERON_TYPE_ID)
        scan_ephemeron(tracer, object);
    else
        mark_one(tracer, &object[REFERENT], &object[REFERENT], holds_softly(mark->notes, object));
    return 0;
}

/* ---- The loop ---- */

/* Makes a grey item black, and returns the bytes that it read: 0 if it must wait for a pause. */
ALWAYS_INLINE size_t scan(struct tracing *t, word item, bool in_pause) {
    struct tracer *tracer = t->tracer;
    struct mark *mark = tracer->mark;
    word *object = item_address(item);
    struct slots slots = run_of_slots(object, piece_slots(item));
    size_t bytes = piece_slots(item) * WORD_BYTES;
    if (LIKELY(!bytes)) {
        word header = object[-1];
        bool irregular = is_irregular(t->types, header);
        const struct type *type = &t->types[vlhgc_header_type_(header)];
        if (UNLIKELY(irregular) && !in_pause && has_callback(type) && defer(tracer, item))
            return 0;
        bytes = header_bytes(header);
        tracer->bytes[region_of(&t->g, object)] += bytes;
        tracer->objects++;
        if (may_be_awaited(mark->notes, object)) {
            leave(t);
            vlhgc_ephemerons_wake(mark->notes, &tracer->supply, object, shade_object, tracer);
            come_back(t);
        }
        if (UNLIKELY(irregular) && can_be_scanned_directly(type, header)) {
            scan_other_slots(t, type, object, header);
        } else if (UNLIKELY(irregular)) {
            leave(t);
            bytes -= scan_irregular(tracer, object);
            come_back(t);
            return bytes;
        }
        slots = slots_of(t->types, object, header);
        if (UNLIKELY(slots.run_end - slots.run > LONG_RUN_SLOTS)) {
            word *rest =
                vlhgc_work_add_run(&tracer->work, &mark->grey, slots.run, slots.run_end, 0);
            bytes -= (size_t)(slots.run_end - rest) * WORD_BYTES;
            slots.run_end = rest;
        }
    } else if (UNLIKELY(item & VISITED_PIECE)) {
        if (!in_pause && defer(tracer, item))
            return 0;
        leave(t);
        scan_visited_piece(tracer, item);
        come_back(t);
        return bytes;
    }
    EACH_SLOT_BACKWARDS (slots, slot)
        mark_slot(t, slot, slot, true);
    return bytes;
}

/* With an empty stack: pushes a piece, or the objects of a packet. False if there is neither. */
NEVER_INLINE bool refill(struct tracer *tracer) {
    struct work *work = &tracer->work;
    if (!work->piece_count && !vlhgc_work_take(work, &tracer->mark->grey))
        return false;
    if (!work->depth)
        work->stack[work->depth++] = work->pieces[--work->piece_count];
    return true;
}

/* Items pass through a short queue on their way from the stack, while their memory arrives. It is
 * read once, so it should not push the program's data out of a shared cache. */
ALWAYS_INLINE uint64_t drain(struct tracer *tracer, uint64_t bytes, bool in_pause, bool shared) {
    struct tracing t = enter(tracer, shared);
    const word *bottom = tracer->work.stack;
    word queue[PREFETCHED_ITEMS];
    size_t head = 0, tail = 0, most_items = divide_up(min_of(bytes, INT64_MAX), MIN_OBJECT_BYTES);
    uint64_t done = 0;
    while (done < bytes && head < most_items) {
        if (UNLIKELY(head == tail && t.top == bottom)) {
            leave(&t);
            if (!refill(tracer))
                break;
            come_back(&t);
        }
        for (; tail - head < PREFETCHED_ITEMS && t.top > bottom; tail++) {
            word item = queue[tail % PREFETCHED_ITEMS] = *--t.top;
            __builtin_prefetch(item_address(item) - 1, 0, 0);
            __builtin_prefetch(item_address(item) + 3, 0, 0);
        }
        done += scan(&t, queue[head++ % PREFETCHED_ITEMS], in_pause);
    }
    while (tail > head)
        *t.top++ = queue[--tail % PREFETCHED_ITEMS];
    leave(&t);
    return done;
}

/* The loop is compiled twice, so that a tracer that is alone pays for no atomic operation. */
uint64_t vlhgc_tracer_drain(struct tracer *tracer, uint64_t bytes, bool in_pause) {
    struct mark *mark = tracer->mark;
    uint64_t done = tracer->shared ? drain(tracer, bytes, in_pause, true)
                                   : drain(tracer, bytes, in_pause, false);
    vlhgc_card_batch_flush(mark->remset, &tracer->remembered, tracer->shared);
    flush_deferred(tracer);
    if (tracer->shared)
        vlhgc_work_share(&tracer->work, &mark->grey);
    if (done) {
        fetch_and_add(&mark->bytes, done);
        fetch_and_add(&mark->objects, tracer->objects);
        tracer->objects = 0;
    }
    return done;
}

void vlhgc_tracer_hand_over(struct tracer *tracer) {
    struct work *work = &tracer->work;
    spill(tracer, work->depth);
    for (; work->depth < work->piece_count; work->depth++)
        work->stack[work->depth] = work->pieces[work->depth];
    work->piece_count = 0;
    spill(tracer, work->depth);
}

static void take_back_deferred(struct mark *mark) {
    enum { PACKETS_IN_A_STEP = 4 }; /* so that the step stays short */
    struct tracer *leader = mark->tracers;
    for (int i = 0; i < PACKETS_IN_A_STEP && bag_has_packets(&mark->deferred); i++) {
        if (leader->work.depth + PACKET_ITEMS > MOST_DEPTH)
            spill(leader, STACK_ITEMS / 2);
        vlhgc_work_take(&leader->work, &mark->deferred);
    }
    store_byte(&mark->could_not_defer, false);
}

/* A pause does first what the helper cannot. */
bool vlhgc_mark_trace(struct mark *mark, uint64_t bytes, bool in_pause) {
    if (in_pause)
        take_back_deferred(mark);
    if (!has_work_at_hand(mark) && helper_can_trace(mark))
        vlhgc_mark_recover(mark);
    if (vlhgc_tracer_drain(mark->tracers, bytes, in_pause) || !mark->tracers->shared)
        mark->helper.idle_rounds = 0;
    else
        vlhgc_pool_spin(mark->helper.idle_rounds++); /* the assistants have all the work */
    return in_pause ? has_grey(mark) : helper_can_trace(mark);
}

/* ---- Roots, for the leader ---- */

void vlhgc_mark_shade_roots(struct mark *mark, struct roots *roots) {
    vlhgc_visitor visitor = visitor_for(mark->tracers);
    vlhgc_roots_visit(roots, &visitor);
}

void vlhgc_mark_shade_slot(struct mark *mark, const word *slot) {
    mark_one(mark->tracers, slot, NULL, true);
}
