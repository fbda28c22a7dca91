#include "gc/trace/mark.h"

#include <string.h>

#include "gc/heap/card_list.h"
#include "gc/heap/cards.h"
#include "gc/heap/frontier.h"
#include "gc/heap/notes.h"
#include "gc/heap/roots.h"
#include "gc/trace/detail.h"
#include "gc/trace/items.h"
#include "gc/trace/references.h"
#include "lib/memory.h"

enum { PREFETCHED_ITEMS = 16, KEPT_STACK_WORDS = 8192 };

/* A copy of what each slot needs, for the compiler to keep in registers. */
struct marking {
    struct geometry g;
    vlhgc_heap *heap;
    uint64_t *marked;
    word *top;
};

static struct marking enter(vlhgc_heap *heap) {
    return (struct marking){heap->geometry, heap, heap->marked,
                            heap->mark_stack + heap->marker.depth};
}

static void leave(const struct marking *m) {
    m->heap->marker.depth = (size_t)(m->top - m->heap->mark_stack);
}

static word *deferred_objects(const vlhgc_heap *heap) {
    return heap->mark_stack + heap->stack_capacity - heap->marker.deferred;
}

/* The program may be storing into the slot. Either value will do: the barrier sees the new one. */
ALWAYS_INLINE void mark_slot(struct marking *m, const word *slot, const word *home, bool strong) {
    word *object = referent(&m->g, load_word(slot));
    unsigned flags = object ? flags_at(&m->g, object) : 0;
    if (!(flags & OLD))
        return;
    if (UNLIKELY(flags & REBUILDING) && home && region_of(&m->g, home) != region_of(&m->g, object))
        vlhgc_card_list_add(m->heap, region_of(&m->g, object), card_of(&m->g, home));
    if (strong && bit_claim(m->marked, bit_of(&m->g, object), false))
        *m->top++ = (word)object;
}

static void mark_one(vlhgc_heap *heap, const word *slot, const word *home, bool strong) {
    struct marking m = enter(heap);
    mark_slot(&m, slot, home, strong);
    leave(&m);
}

static void visit_strongly(vlhgc_visitor *visitor, word *slot) {
    mark_one(visitor->data, slot, visitor->holder ? visitor->holder - 1 : NULL, true);
}

static word *find_marked(vlhgc_heap *heap, word *object) {
    return bit_test(heap->marked, bit_of(&heap->geometry, object)) ? object : NULL;
}

/* An ephemeron's value that is marked now need not wait for the last pause. */
NEVER_INLINE void scan_irregular(vlhgc_heap *heap, word *object, bool in_pause) {
    if (type_id(object) == VLHGC_EPHEMERON_TYPE_ID) {
        word *key = referent(&heap->geometry, load_word(&object[KEY]));
        mark_one(heap, &object[KEY], &object[KEY], false);
        mark_one(heap, &object[VALUE], &object[VALUE], !key || find_marked(heap, key));
    } else if (!type_of(heap, object)->trace) {
        mark_one(heap, &object[REFERENT], &object[REFERENT], holds_softly(heap, object));
    } else if (in_pause) {
        vlhgc_object_visit(heap, object, &(vlhgc_visitor){.visit = visit_strongly, .data = heap});
    } else {
        heap->marker.deferred++;
        *deferred_objects(heap) = (word)object;
    }
}

/* Returns the bytes that it read. */
ALWAYS_INLINE size_t scan(struct marking *m, word item, bool in_pause) {
    vlhgc_heap *heap = m->heap;
    word *object = item_address(item);
    struct slots slots = {NULL, 0, object, object + piece_slots(item)};
    size_t bytes = piece_slots(item) * WORD_BYTES;
    if (LIKELY(!bytes)) {
        word header = object[-1];
        bytes = header_bytes(header);
        heap->regions[region_of(&m->g, object)].marked_bytes += bytes;
        heap->marker.objects++;
        if (UNLIKELY(heap->waiting != NULL))
            vlhgc_references_reached(heap, object);
        if (UNLIKELY(is_irregular(heap->types, header))) {
            leave(m);
            scan_irregular(heap, object, in_pause);
            *m = enter(heap);
            return bytes;
        }
        slots = slots_of(heap->types, object, header);
        if (UNLIKELY(slots.run_end - slots.run > LONG_RUN_SLOTS)) {
            m->top += push_pieces(m->top, 0, slots.run, slots.run_end);
            bytes -= (size_t)(slots.run_end - slots.run) * WORD_BYTES;
            slots.run_end = slots.run;
        }
    }
    for (word *slot = slots.run_end; slot-- > slots.run;)
        mark_slot(m, slot, slot, true);
    for (size_t i = 0; i < slots.listed_count; i++)
        mark_slot(m, object + slots.listed[i], object + slots.listed[i], true);
    return bytes;
}

/* Items pass through a short queue on their way from the stack, while their memory arrives. It is
 * read once, so it should not push the program's data out of a shared cache. */
static uint64_t drain(vlhgc_heap *heap, uint64_t bytes, bool in_pause) {
    struct marking m = enter(heap);
    const word *bottom = heap->mark_stack;
    word queue[PREFETCHED_ITEMS];
    size_t head = 0, tail = 0;
    uint64_t done = 0;
    while (done < bytes) {
        for (; tail - head < PREFETCHED_ITEMS && m.top > bottom; tail++) {
            word item = queue[tail % PREFETCHED_ITEMS] = *--m.top;
            __builtin_prefetch(item_address(item) - 1, 0, 0);
            __builtin_prefetch(item_address(item) + 3, 0, 0);
        }
        if (head == tail)
            break;
        done += scan(&m, queue[head++ % PREFETCHED_ITEMS], in_pause);
    }
    while (tail > head)
        *m.top++ = queue[--tail % PREFETCHED_ITEMS];
    leave(&m);
    return done;
}

bool vlhgc_mark_step(vlhgc_heap *heap, uint64_t bytes, bool in_pause) {
    struct marker *marker = &heap->marker;
    uint64_t done = 0, rescanned = 0;
    for (; in_pause && marker->deferred && rescanned < bytes; marker->deferred--) {
        word *object = (word *)*deferred_objects(heap);
        scan_irregular(heap, object, true);
        rescanned += object_bytes(object);
    }
    if (rescanned < bytes)
        done = drain(heap, bytes - rescanned, in_pause);
    store_word(&marker->bytes, marker->bytes + done);
    return marker->depth || (in_pause && marker->deferred);
}

void vlhgc_mark_start(vlhgc_heap *heap) {
    heap->marker = (struct marker){0};
    EACH_REGION (heap, r) {
        heap->regions[r].marked_bytes = 0;
        heap->regions[r].predates_mark = heap->regions[r].may_be_grey = true;
    }
    vlhgc_roots_visit(heap, &(vlhgc_visitor){.visit = visit_strongly, .data = heap});
    vlhgc_mark_held(heap);
}

void vlhgc_mark_held(vlhgc_heap *heap) {
    EACH_REGION (heap, r)
        if (heap->regions[r].held_count)
            EACH_NOTE (&heap->regions[r], note)
                if (note->kind <= LAST_HOLDING_NOTE)
                    mark_one(heap, &(word){encoded(&heap->geometry, note->object)}, NULL, true);
}

/* ---- What partial collections do to it ---- */

void vlhgc_mark_push(vlhgc_heap *heap, const word *objects, size_t count) {
    memcpy(heap->mark_stack + heap->marker.depth, objects, count * sizeof(word));
    heap->marker.depth += count;
}

/* Moves the items outside the set to the front, and counts them. */
static size_t keep_outside_set(const vlhgc_heap *heap, word *items, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!(flags_at(&heap->geometry, item_address(items[i])) & IN_SET))
            items[kept++] = items[i];
    return kept;
}

/* What survives there will be marked and scanned by the collection itself. */
void vlhgc_mark_forget_set(vlhgc_heap *heap) {
    bool on_stack = false;
    EACH_IN_SET (heap, member) {
        struct region *region = &heap->regions[member->region];
        if (!member->eden)
            vlhgc_bitmap_clear(heap, heap->marked, member->region);
        on_stack |= region->may_be_grey;
        region->predates_mark = region->may_be_grey = false;
        region->marked_bytes = 0;
    }
    if (!on_stack)
        return;
    heap->marker.depth = keep_outside_set(heap, heap->mark_stack, heap->marker.depth);
    word *deferred = deferred_objects(heap);
    heap->marker.deferred = keep_outside_set(heap, deferred, heap->marker.deferred);
    memmove(deferred_objects(heap), deferred, heap->marker.deferred * sizeof(word));
}

void vlhgc_mark_adopt(vlhgc_heap *heap, size_t r) {
    size_t first = first_bit_of(heap, r) / 64;
    memcpy(heap->marked + first, heap->live + first, heap->region_bytes / 64);
    heap->regions[r].marked_bytes = heap->stats[r].used_bytes;
}

/* ---- Its end ---- */

static void keep_marked(vlhgc_heap *heap, word *slot, bool in_heap) {
    (void)in_heap; /* scanning the holder has remembered the slot */
    mark_one(heap, slot, NULL, true);
}

static void drain_all(vlhgc_heap *heap) {
    vlhgc_mark_step(heap, UINT64_MAX, true);
}

void vlhgc_mark_finish(vlhgc_heap *heap) {
    static const struct liveness liveness = {find_marked, keep_marked, drain_all};
    heap->set.count = 0;
    EACH_REGION (heap, r) {
        const struct region *region = &heap->regions[r];
        bool any_dead = region->marked_bytes != heap->stats[r].used_bytes;
        if (region->weak_count || (region->note_count && any_dead))
            heap->set.members[heap->set.count++].region = (uint32_t)r;
    }
    vlhgc_references_process(heap, &liveness);
    heap->set.count = 0;
    if (logs_objects(heap))
        vlhgc_detail_unmarked(heap);
    uint64_t *marked = heap->marked;
    heap->marked = heap->live;
    heap->live = marked;
    vlhgc_mark_discard_stacks(heap);
}

void vlhgc_mark_discard_bitmap(vlhgc_heap *heap) {
    vlhgc_memory_discard(heap->marked, heap->region_count * heap->region_bytes / 64);
    for (size_t r = 0; r < heap->region_count; r++)
        heap->regions[r].tables_ready = false;
}

void vlhgc_mark_cancel(vlhgc_heap *heap) {
    heap->marker.depth = heap->marker.deferred = 0;
    vlhgc_mark_discard_bitmap(heap);
    for (size_t r = 0; r < heap->region_count; r++)
        heap->regions[r].stale_marks = heap->regions[r].unswept = heap->regions[r].predates_mark =
            false;
}

static void release_stack(const vlhgc_heap *heap, word *stack, size_t kept_words) {
    vlhgc_memory_release(stack + kept_words, (heap->stack_capacity - kept_words) * sizeof(word));
}

void vlhgc_mark_discard_stacks(vlhgc_heap *heap) {
    size_t prepared_words =
        heap->regions_in_use * heap->region_bytes / PREPARED_DIVISOR / sizeof(word);
    release_stack(heap, heap->work_stack, KEPT_STACK_WORDS);
    release_stack(heap, heap->mark_stack, max_of(KEPT_STACK_WORDS, prepared_words));
}
