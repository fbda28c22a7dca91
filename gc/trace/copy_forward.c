/* The copy-forward: what a worker does with a slot, an object, a card and a root.
 *
 * Scanning an object copies all its children, and then goes on with the first of them, so data
 * ends up in nearly depth-first order. A child that may not or cannot move is marked in place.
 *
 * While the global mark runs, every survivor is marked for it, and what survivors, roots and the
 * marked objects on cards refer to outside the set is shaded: marked, and left for it to scan. */
#include <string.h>

#include "gc/heap/cards.h"
#include "gc/heap/notes.h"
#include "gc/heap/roots.h"
#include "gc/trace/references.h"
#include "gc/trace/worker.h"

enum { STAYED = 1 /* tags the item of an object that was marked in place */ };

enum { NEARBY_BYTES = 256, PREFETCHED_CARDS = 12, SLOT_BATCH = 32 };

/* Objects that refer to each other were often allocated together. */
ALWAYS_INLINE void prefetch_neighbours(const word *object) {
    __builtin_prefetch((const char *)object - NEARBY_BYTES, 1);
    __builtin_prefetch((const char *)object + NEARBY_BYTES, 1);
}

ALWAYS_INLINE void push(struct worker *w, word item) {
    if (UNLIKELY(w->depth == LOCAL_ITEMS))
        vlhgc_worker_spill(w);
    w->stack[w->depth++] = item;
}

ALWAYS_INLINE void add_to(struct worker *w, struct buffer *buffer, word item) {
    buffer->items[buffer->count++] = item;
    if (UNLIKELY(buffer->count == BUFFERED_ITEMS))
        vlhgc_worker_flush(w);
}

/* The mark bit is set when the buffer is flushed, by which time it is in the cache. */
ALWAYS_INLINE void shade(struct worker *w, word *object) {
    __builtin_prefetch(&w->heap->marked[bit_of(&w->g, object) / 64]);
    add_to(w, &w->grey, (word)object);
}

ALWAYS_INLINE void keep_in_place(struct worker *w, word *object) {
    if (!bit_claim(w->live, bit_of(&w->g, object), w->shared))
        return;
    __builtin_prefetch(object - 1);
    push(w, (word)object | STAYED);
    if (UNLIKELY(w->watched) && w->heap->waiting)
        vlhgc_references_reached(w->heap, object);
}

NEVER_INLINE void announce_copy(struct worker *w, word *object, word *copy) {
    if (w->heap->waiting)
        vlhgc_references_reached(w->heap, object);
    if (!w->marking || bit_claim(w->heap->marked, bit_of(&w->g, copy), w->shared))
        return;
    /* Another worker has already shaded the copy, so the mark will count its bytes again. */
    vlhgc_worker_lock(w);
    struct region *region = &w->heap->regions[region_of(&w->g, copy)];
    region->marked_bytes -= object_bytes(copy);
    region->may_be_grey = true;
    vlhgc_worker_unlock(w);
}

/* Replaces an object's header, and returns what was there. */
ALWAYS_INLINE word swap_header(const struct worker *w, word *object, word header,
                               word replacement) {
    if (w->shared)
        return compare_and_swap(&object[-1], header, replacement);
    object[-1] = replacement;
    return header;
}

/* The outcome of another worker's claim, or of an earlier one. */
ALWAYS_INLINE word *settled_address(word *object, word header) {
    return header & FORWARDED ? (word *)(header - FORWARDED) : object;
}

NEVER_INLINE word *abort_copy(struct worker *w, word *object, word header) {
    word found = swap_header(w, object, header, header | KEPT);
    if (found != header)
        return settled_address(object, found);
    store_byte(&w->heap->regions[region_of(&w->g, object)].aborted, true);
    keep_in_place(w, object);
    return object;
}

/* Two moves that may overlap cover each of the common sizes without a loop. */
ALWAYS_INLINE void copy_fields(word *to, const word *from, size_t bytes) {
    char *to_end = (char *)to + bytes;
    const char *from_end = (const char *)from + bytes;
    if (bytes <= 16) {
        memcpy(to, from, 8);
        memcpy(to_end - 8, from_end - 8, 8);
    } else if (bytes <= 32) {
        memcpy(to, from, 16);
        memcpy(to_end - 16, from_end - 16, 16);
    } else if (bytes <= 64) {
        memcpy(to, from, 32);
        memcpy(to_end - 32, from_end - 32, 32);
    } else {
        memcpy(to, from, bytes);
    }
}

/* Only the worker that wins the header copies the fields; the others need just the address. The
 * `live` bit comes last, because a card that covers the copy may be scanned at any moment. */
ALWAYS_INLINE word *evacuate(struct worker *w, word *object, size_t region) {
    word header = header_of(object);
    if (header & (FORWARDED | KEPT))
        return settled_address(object, header);
    size_t bytes = header_bytes(header);
    unsigned group = w->stats[region].group;
    struct lane *lane = &w->lanes[group][header == w->packed_header ? PACKED_LANE : MAIN_LANE];
    if (UNLIKELY((uintptr_t)lane->top + bytes > (uintptr_t)lane->limit) &&
        !(lane = vlhgc_lane_with_room(w, group, header)))
        return abort_copy(w, object, header);
    word *copy = (word *)lane->top + 1;
    word found = swap_header(w, object, header, (word)copy | FORWARDED);
    if (UNLIKELY(found != header))
        return settled_address(object, found);
    lane->top += bytes;
    prefetch_neighbours(object);
    __builtin_prefetch((char *)copy + NEARBY_BYTES, 0, 0);
    copy[-1] = header;
    copy_fields(copy, object, bytes - WORD_BYTES);
    if (UNLIKELY(w->watched))
        announce_copy(w, object, copy);
    bit_publish(w->live, bit_of(&w->g, copy));
    w->tallies[region].copied_bytes += bytes;
    w->work.copy_objects++;
    if (has_slots(w->types, header))
        push(w, (word)copy);
    return copy;
}

/* Puts the card of `home` on the list of the region that it refers to. */
ALWAYS_INLINE void remember(struct worker *w, const word *home, size_t target_offset) {
    size_t offset = offset_of(&w->g, home), region = target_offset >> w->g.region_shift;
    if (offset >> w->g.region_shift == region || !(load_byte(&w->g.flags[region]) & w->tracked))
        return;
    word entry = (word)region << 32 | offset >> CARD_SHIFT;
    if (entry != w->last_remembered)
        add_to(w, &w->remembered, w->last_remembered = entry);
}

/* The heart of the collector. `home` is where the reference counts as stored; NULL for a root. */
ALWAYS_INLINE void forward(struct worker *w, word *slot, const word *home, bool shading) {
    word value = load_word(slot);
    size_t offset = offset_named(&w->g, value);
    if (offset >= w->g.bytes || !has_reference_tag(&w->g, value))
        return;
    word *object = (word *)(w->g.start + offset);
    size_t region = offset >> w->g.region_shift;
    unsigned flags = load_byte(&w->g.flags[region]);
    if ((flags & (IN_SET | IN_PLACE)) == IN_SET) {
        word distance = (word)evacuate(w, object, region) - (word)object;
        store_word(slot, value + distance);
        offset += distance;
    } else if (flags & IN_SET) {
        keep_in_place(w, object);
    } else if (shading && flags & OLD) {
        shade(w, object);
    }
    if (home)
        remember(w, home, offset);
}

NEVER_INLINE void forward_slowly(struct worker *w, word *slot, const word *home, bool shading) {
    forward(w, slot, home, shading);
}

static void visit_field(vlhgc_visitor *visitor, word *slot) {
    struct worker *w = visitor->data;
    forward_slowly(w, slot, home_of_slot(w->heap, visitor->holder, slot), w->marking);
}

/* Weak slots are left for references.c. */
NEVER_INLINE void scan_irregular(struct worker *w, word *object) {
    if (type_of(w->heap, object)->trace || holds_softly(w->heap, object))
        vlhgc_object_visit(w->heap, object, &(vlhgc_visitor){.visit = visit_field, .data = w});
}

ALWAYS_INLINE void scan(struct worker *w, word item) {
    word *object = (word *)(item & ~(word)STAYED);
    word header = header_of(object);
    if (item & STAYED) {
        w->tallies[region_of(&w->g, object)].kept_bytes += header_bytes(header);
        w->work.scan_objects++;
        prefetch_neighbours(object);
    }
    if (UNLIKELY(is_irregular(w->types, header))) {
        scan_irregular(w, object);
        return;
    }
    struct slots slots = slots_of(w->types, object, header);
    if (UNLIKELY(slots.run_end - slots.run > LONG_RUN_SLOTS)) {
        vlhgc_worker_share_run(w, slots.run, slots.run_end);
        slots.run_end = slots.run;
    }
    for (word *slot = slots.run_end; slot > slots.run;) {
        slot--;
        forward(w, slot, slot, w->marking);
    }
    for (size_t i = slots.listed_count; i--;)
        forward(w, object + slots.listed[i], object + slots.listed[i], w->marking);
}

void vlhgc_worker_drain(struct worker *w) {
    while (w->depth) {
        scan(w, w->stack[--w->depth]);
        if (UNLIKELY(!--w->until_tending))
            vlhgc_worker_tend(w);
    }
}

/* ---- Pieces and cards: their referents are scattered, so they are prefetched in batches ---- */

static void finish_batch(struct worker *w) {
    for (size_t i = 0; i < w->slots.count; i++) {
        word *slot = (word *)w->slots.items[i];
        forward(w, slot, slot, false);
        if (w->depth)
            vlhgc_worker_drain(w);
    }
    w->slots.count = 0;
}

/* Tells whether the slot refers into the set. An object's children are often allocated just before
 * it, so the lines around it are fetched too. */
ALWAYS_INLINE bool batch_slot(struct worker *w, word *slot, bool shading) {
    word *object = referent(&w->g, load_word(slot));
    if (!object)
        return false;
    unsigned flags = flags_at(&w->g, object);
    if (flags & IN_SET) {
        for (int line = -2; line <= 1; line++)
            __builtin_prefetch((char *)(object - 1) + line * CACHE_LINE_BYTES, 1);
        w->slots.items[w->slots.count++] = (word)slot;
        if (w->slots.count == SLOT_BATCH)
            finish_batch(w);
        return true;
    }
    if (shading && flags & OLD)
        shade(w, object);
    remember(w, slot, offset_of(&w->g, object));
    return false;
}

void vlhgc_worker_scan_piece(struct worker *w, word piece) {
    for (word *slot = item_address(piece), *end = slot + piece_slots(piece); slot < end; slot++)
        batch_slot(w, slot, w->marking);
    finish_batch(w);
    vlhgc_worker_tend(w);
}

/* The weak slots of an object outside the set hold their referents for this collection, but not
 * for the global mark. */
ALWAYS_INLINE void scan_on_card(struct worker *w, word *object, word *low) {
    word header = object[-1], *high = low + CARD_WORDS;
    bool shading = w->marking && bit_test(w->heap->marked, bit_of(&w->g, object)), found = false;
    if (UNLIKELY(is_irregular(w->types, header))) {
        shading = false;
        if (type_of(w->heap, object)->trace && object != w->last_traced) {
            w->last_traced = object;
            scan_irregular(w, object);
        }
    }
    struct slots slots = slots_of(w->types, object, header);
    for (size_t i = 0; i < slots.listed_count; i++)
        if (object + slots.listed[i] >= low && object + slots.listed[i] < high)
            found |= batch_slot(w, object + slots.listed[i], shading);
    word *end = slots.run_end < high ? slots.run_end : high;
    for (word *slot = slots.run < low ? low : slots.run; slot < end; slot++)
        found |= batch_slot(w, slot, shading);
    if (found)
        cast_votes(&w->rewired, header, 1);
}

/* The line before a card often holds the header of its first object. */
ALWAYS_INLINE void prefetch_next_card(const struct worker *w, struct card_cursor *cursor,
                                      bool small_objects) {
    uint32_t card;
    if (!next_card(w->heap, cursor, &card))
        return;
    const char *start = (const char *)card_start(&w->g, card);
    __builtin_prefetch(start);
    __builtin_prefetch(start + CACHE_LINE_BYTES);
    if (!small_objects)
        return;
    __builtin_prefetch(start - CACHE_LINE_BYTES);
    __builtin_prefetch(&w->live[(size_t)card * CARD_WORDS / 64]);
    if (w->marking)
        __builtin_prefetch(&w->heap->marked[(size_t)card * CARD_WORDS / 64]);
}

void vlhgc_worker_scan_cards(struct worker *w, size_t region) {
    vlhgc_heap *heap = w->heap;
    bool small_objects = w->stats[region].kind == VLHGC_REGION_SMALL;
    struct card_cursor cursor = cards_of_region(heap, region), ahead = cursor;
    for (size_t i = 0; i < PREFETCHED_CARDS; i++)
        prefetch_next_card(w, &ahead, small_objects);
    for (uint32_t card; next_card(heap, &cursor, &card); w->work.cards_scanned++) {
        prefetch_next_card(w, &ahead, small_objects);
        word *start = card_start(&w->g, card);
        for (word *object = first_on_card(heap, start); object;
             object = small_objects ? next_on_card(heap, start, object) : NULL)
            scan_on_card(w, object, start);
    }
    finish_batch(w);
    vlhgc_worker_drain(w);
}

/* ---- Roots ---- */

static void visit_root(vlhgc_visitor *visitor, word *slot) {
    struct worker *w = visitor->data;
    w->work.root_slots++;
    forward(w, slot, NULL, w->marking);
    if (w->depth)
        vlhgc_worker_drain(w);
}

static void hold(struct worker *w, word *object) {
    word value = encoded(&w->g, object);
    forward_slowly(w, &value, NULL, w->marking);
    vlhgc_worker_drain(w);
}

void vlhgc_trace_roots(vlhgc_heap *heap, const struct trace_plan *plan) {
    enum { CARDS_WORTH_SHARING = 2000 };
    struct tracer *tracer = heap->tracer;
    struct worker *w = tracer->workers;
    tracer->plan = *plan;
    tracer->depth = plan->ambiguous_count;
    heap->rewired = (struct vote){0};
    heap->packed_bytes = 0;
    tracer->active = 1;
    tracer->hungry = tracer->next_card_region = tracer->tendings = tracer->helpers = 0;
    vlhgc_lanes_begin(heap);
    vlhgc_worker_begin(heap, 0);
    if (heap->work.dirty_cards + heap->work.remembered_cards > CARDS_WORTH_SHARING)
        vlhgc_worker_call_helpers(w);
    for (size_t i = 0; i < plan->ambiguous_count; i++)
        hold(w, (word *)heap->work_stack[i]);
    EACH_IN_SET (heap, member)
        if (heap->regions[member->region].held_count)
            EACH_NOTE (&heap->regions[member->region], note)
                if (note->kind <= LAST_HOLDING_NOTE)
                    hold(w, note->object);
    vlhgc_roots_visit(heap, &(vlhgc_visitor){.visit = visit_root, .data = w});
}

/* ---- References ---- */

word *vlhgc_trace_find(vlhgc_heap *heap, word *object) {
    unsigned flags = flags_at(&heap->geometry, object);
    if (!(flags & IN_SET))
        return object;
    if (flags & IN_PLACE)
        return bit_test(heap->live, bit_of(&heap->geometry, object)) ? object : NULL;
    return object[-1] & (FORWARDED | KEPT) ? settled_address(object, object[-1]) : NULL;
}

static void keep_slot(vlhgc_heap *heap, word *slot, bool in_heap) {
    forward_slowly(heap->tracer->workers, slot, in_heap ? slot : NULL, false);
}

static void drain_alone(vlhgc_heap *heap) {
    heap->tracer->active = 1;
    vlhgc_worker_run(heap->tracer->workers);
}

void vlhgc_trace_references(vlhgc_heap *heap) {
    static const struct liveness liveness = {vlhgc_trace_find, keep_slot, drain_alone};
    heap->tracer->workers->watched = true;
    vlhgc_references_process(heap, &liveness);
}
