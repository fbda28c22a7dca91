#include "gc/debug/verify.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "gc/region/holes.h"
#include "gc/remset/card_list.h"
#include "gc/remset/cards.h"
#include "gc/remset/unread.h"

#define STALE_ADVICE                                                                            \
    "It was probably kept in an unrooted variable across a call that moves objects, or stored " \
    "without the barrier earlier."

struct checking {
    vlhgc_heap *heap;
    /* A hash set of every list's entries, each with its region. NULL without memory. */
    uint64_t *entries;
    size_t capacity;
};

struct place {
    char text[384];
};

static struct place describe(const vlhgc_heap *heap, const vlhgc_visitor *visitor) {
    struct place place;
    const word *holder = visitor->holder;
    const void *slot = visitor->place;
    if (!holder || type_id(holder) == PROXY_TYPE_ID) {
        (void)snprintf(place.text, sizeof place.text, "the %sroot '%s' (slot %p)",
                       holder ? "sleeping " : "", visitor->root_name, slot);
        return place;
    }
    const struct type *type = type_of(heap->types.table, holder);
    size_t offset = (uintptr_t)slot - (uintptr_t)holder;
    const char *field = vlhgc_field_name(type, offset);
    if (field)
        (void)snprintf(place.text, sizeof place.text,
                       "the field '%s' (the slot at offset %zu of the '%s' at %p)", field, offset,
                       type->name, (const void *)holder);
    else if (offset < object_bytes(holder) - WORD_BYTES)
        (void)snprintf(place.text, sizeof place.text, "the slot at offset %zu of the '%s' at %p",
                       offset, type->name, (const void *)holder);
    else
        (void)snprintf(place.text, sizeof place.text, "the slot at %p, which the '%s' at %p owns,",
                       slot, type->name, (const void *)holder);
    return place;
}

static bool in_free_region(const vlhgc_heap *heap, const word *object) {
    return !flags_at(&heap->space.geometry, object);
}

static bool is_eden(const vlhgc_heap *heap, region_id r) {
    return region_at(&heap->space, r)->state == REGION_EDEN;
}

static bool may_be_old(const vlhgc_heap *heap, region_id r) {
    return flags_of(&heap->space.geometry, r) & (OLD | MIXED);
}

static bool is_object(const vlhgc_heap *heap, const word *object) {
    return offset_of(&heap->space.geometry, object) && !in_free_region(heap, object) &&
           bit_test(heap->space.live, bit_of(&heap->space.geometry, object));
}

__attribute__((noreturn)) static void report_stale(vlhgc_heap *heap, const vlhgc_visitor *visitor,
                                                   const word *slot) {
    const word *object = referent(&heap->space.geometry, *slot);
    const word *around =
        in_free_region(heap, object)
            ? NULL
            : vlhgc_object_covering(&heap->space, offset_of(&heap->space.geometry, object));
    if (around)
        vlhgc_fault("%s holds %p, which points inside the '%s' at %p. A reference must name the "
                    "start of an object; or else it is stale. " STALE_ADVICE,
                    describe(heap, visitor).text, (const void *)object,
                    type_of(heap->types.table, around)->name, (const void *)around);
    vlhgc_fault("%s holds a stale reference, %p, where there is no object. " STALE_ADVICE,
                describe(heap, visitor).text, (const void *)object);
}

static uint64_t *entry_for(const struct checking *checking, size_t region, uint32_t card) {
    uint64_t entry = (uint64_t)(region + 1) << 32 | card;
    size_t i = mix_bits(entry) & (checking->capacity - 1);
    while (checking->entries[i] && checking->entries[i] != entry)
        i = (i + 1) & (checking->capacity - 1);
    return &checking->entries[i];
}

static void index_lists(struct checking *checking) {
    vlhgc_heap *heap = checking->heap;
    checking->capacity = (size_t)4 << highest_bit(heap->remset.pool.in_use * BUFFER_CARDS + 1);
    checking->entries = calloc(checking->capacity, sizeof(uint64_t));
    EACH_REGION (&heap->space, r) {
        uint64_t count = 0;
        EACH_BUFFER (&heap->remset, r, buffer) {
            count += buffer->block.count;
            for (uint32_t i = 0; checking->entries && i < buffer->block.count; i++)
                *entry_for(checking, r, buffer->cards[i]) =
                    (uint64_t)(r + 1) << 32 | buffer->cards[i];
        }
        ASSERT(count == heap->remset.lists[r].count &&
               (takes_cards(region_at(&heap->space, r)) || !count));
    }
}

/* Any card of the part that a callback has been asked for leads to it. */
static bool is_dirty(const vlhgc_heap *heap, const vlhgc_visitor *visitor) {
    const struct geometry *g = &heap->space.geometry;
    if (!visitor->part || home_of(visitor) != visitor->part)
        return heap->remset.cards[card_of(g, home_of(visitor))];
    uint32_t card = card_of(g, visitor->part), last = card_of(g, visitor->part_end - 1);
    while (card < last && !heap->remset.cards[card])
        card++;
    return heap->remset.cards[card];
}

/* A slot of an element is listed by its own card or, if a copy of it was shown, by the one on which
 * the element starts. A callback may change from one way to the other, and both cards lead to it.
 */
static bool is_listed(const struct checking *checking, const vlhgc_visitor *visitor, size_t to) {
    const struct geometry *g = &checking->heap->space.geometry;
    const word *home = home_of(visitor);
    bool in_element = visitor->part && visitor->in_range;
    uint32_t card = card_of(g, in_element ? visitor->part : home);
    uint32_t last = card_of(g, in_element && home == visitor->part ? visitor->part_end - 1 : home);
    while (card < last && !*entry_for(checking, to, card))
        card++;
    return *entry_for(checking, to, card);
}

/* Whether a collection of the target's region would find this slot. */
static bool is_remembered(const struct checking *checking, const vlhgc_visitor *visitor,
                          const word *target) {
    const vlhgc_heap *heap = checking->heap;
    const word *holder = visitor->holder, *home = home_of(visitor);
    size_t from = region_of(&heap->space.geometry, holder),
           to = region_of(&heap->space.geometry, target);
    if (from == to || is_eden(heap, from) ||
        region_at(&heap->space, to)->list_state != VLHGC_LIST_ACCURATE)
        return true;
    if (may_be_old(heap, to) &&
        home < holder - 1 + unread_bytes(&heap->remset, holder) / WORD_BYTES)
        return true;
    return (may_be_old(heap, to) && (!checking->entries || is_listed(checking, visitor, to))) ||
           is_dirty(heap, visitor);
}

/* Among millions of doubles or hashes, some have an address in their low 48 bits. */
static bool is_plainly_a_number(const vlhgc_heap *heap, word value) {
    unsigned exponent = value >> 52 & 0x7ff;
    return exponent != 0 && exponent != 0x7ff && !referent(&heap->space.geometry, value);
}

/* Nothing forbids a number that equals an object's address: this is a warning, and given once. */
static void suspect(vlhgc_heap *heap, const vlhgc_visitor *visitor, const word *place,
                    const char *advice) {
    word *object = plain_address((void *)*place);
    if (heap->warned_of_address ||
        offset_of(&heap->space.geometry, object) >= heap->space.geometry.bytes ||
        !is_object(heap, object) || is_plainly_a_number(heap, *place) ||
        vlhgc_notes_is_pinned(&heap->notes, object))
        return;
    heap->warned_of_address = true;
    (void)fprintf(stderr,
                  "vlhgc: warning: %s holds the address of a '%s', but is no reference: it "
                  "will not keep or follow the object. %s\n",
                  describe(heap, visitor).text, type_of(heap->types.table, object)->name, advice);
}

static void check_raw_fields(vlhgc_heap *heap, word *object) {
    const struct type *type = type_of(heap->types.table, object);
    for (uint32_t i = 0, listed = 0; !type->visited && i < type->fixed_words; i++) {
        if (listed < type->listed_count && type->listed[listed] == i)
            listed++;
        else if (i < type->run_start || i >= type->run_end)
            suspect(heap, &(vlhgc_visitor){.holder = object, .place = &object[i]}, &object[i],
                    "The field may be missing from its type.");
    }
}

static void check_slot(vlhgc_visitor *visitor, word *slot) {
    const struct checking *checking = visitor->data;
    vlhgc_heap *heap = checking->heap;
    const word *target = referent(&heap->space.geometry, *slot);
    if (!target) {
        suspect(heap, visitor, slot, "It may lack its tag, or the heap may not know that tag.");
        return;
    }
    if (!is_object(heap, target))
        report_stale(heap, visitor, slot);
    if (visitor->holder && !is_remembered(checking, visitor, target))
        vlhgc_fault("%s refers to the '%s' at %p, but no card records that. It was probably %s",
                    describe(heap, visitor).text, type_of(heap->types.table, target)->name,
                    (const void *)target,
                    type_id(visitor->holder) == PROXY_TYPE_ID
                        ? "written without vlhgc_touch_root or vlhgc_touch_stack."
                        : "assigned without the barrier: use vlhgc_store, or vlhgc_touch for a "
                          "traced object.");
}

static void check_headers(vlhgc_heap *heap, size_t r) {
    const char *end = region_start(&heap->space, r);
    const word *previous = NULL;
    uint64_t used_bytes = 0;
    for (word *object = next_object(&heap->space, r, first_bit_of(&heap->space, r)); object;
         object = next_object(&heap->space, r, bit_of(&heap->space.geometry, object) + 1)) {
        const char *start = (const char *)(object - 1);
        if (start < end || object[-1] & (FORWARDED | KEPT) ||
            !type_of(heap->types.table, object)->name || object_bytes(object) < MIN_OBJECT_BYTES ||
            object_bytes(object) >
                (size_t)(region_start(&heap->space, r) + span_bytes(&heap->space, r) - start))
            vlhgc_fault_in_header(heap->types.table, object, previous);
        end = start + object_bytes(object);
        previous = object;
        used_bytes += object_bytes(object);
    }
    ASSERT(used_bytes == region_at(&heap->space, r)->used_bytes);
}

static void check_holes(struct space *space, region_id r) {
    const struct region *region = region_at(space, r);
    size_t hole_bytes = 0;
    for (const struct hole *hole = region->holes; hole; hole = hole->next) {
        size_t offset = offset_of(&space->geometry, hole),
               end = (offset + hole->bytes) / WORD_BYTES;
        ASSERT(region_of(&space->geometry, hole) == r && end <= first_bit_of(space, r + 1));
        ASSERT(!vlhgc_object_covering(space, offset) &&
               bits_find(space->live, offset / WORD_BYTES, end, true) == end);
        hole_bytes += hole->bytes;
    }
    ASSERT(hole_bytes == region->hole_bytes);
    ASSERT(region->state == REGION_EDEN || region->unswept ||
           region->used_bytes + region->dark_bytes + hole_bytes == span_bytes(space, r));
}

/* The space keeps its totals as regions change, so they must agree with a count. */
static void check_regions(vlhgc_heap *heap) {
    struct space *space = &heap->space;
    uint64_t used = 0, dark = 0, refillable = 0, in_use = 0, targets = 0, returned = 0;
    EACH_REGION (space, r) {
        const struct region *region = region_at(space, r);
        ASSERT(region->state == REGION_EDEN || region->state == REGION_OLD);
        check_headers(heap, r);
        check_holes(space, r);
        vlhgc_notes_check(&heap->notes, r);
        used += region->used_bytes;
        dark += region->dark_bytes;
        refillable += region->refillable_bytes;
        in_use += 1 + region->leaves;
        targets += region->target;
        returned += region[region->leaves].returned_bytes;
    }
    ASSERT(used == space->used_bytes && dark == space->dark_bytes);
    ASSERT(refillable == space->refillable_bytes && returned == space->returned_bytes);
    ASSERT(in_use == space->regions_in_use && targets == space->target_count);
}

/* A frame that a longjmp has skipped is soon overwritten, or is linked again and so makes a ring.
 * A suspended coroutine's frames may outlive their `owner`, so they are given none. */
static void check_frames(vlhgc_heap *heap, const struct vlhgc_frame_ *frame,
                         const struct mutator *owner) {
    const struct vlhgc_frame_ *landmark = NULL;
    for (size_t steps = 1; frame; frame = frame->previous, steps++) {
        if (frame == landmark || (owner && frame->newest != &owner->fast.frames_))
            vlhgc_fault("a VLHGC_ROOTS has outlived its block. A longjmp probably skipped the end "
                        "of the block: call vlhgc_unwind_roots after the jump.");
        landmark = steps & (steps - 1) ? landmark : frame;
        for (size_t i = 0; i < (frame->count & ~VLHGC_POINTER_FRAME_); i++)
            if (!frame->slots[i] ||
                offset_of(&heap->space.geometry, frame->slots[i]) < heap->space.geometry.bytes)
                vlhgc_fault("the root '%s' is no variable. VLHGC_ROOTS takes addresses: an & is "
                            "probably missing.",
                            frame->name);
    }
}

/* A coroutine's stack, and so its variables, may lie in a pinned object. */
static void check_stacks(vlhgc_heap *heap) {
    EACH_LINKED (struct mutator, mutator, &heap->world.mutators)
        check_frames(heap, mutator->own_stack.frames, mutator);
    EACH_LINKED (vlhgc_stack, stack, &heap->roots.stacks)
        if (offset_of(&heap->space.geometry, stack->memory.lowest) >= heap->space.geometry.bytes)
            check_frames(heap, stack->frames, NULL);
}

void vlhgc_verify_heap(vlhgc_heap *heap) {
    struct checking checking = {.heap = heap};
    vlhgc_visitor visitor = {.visit = check_slot, .data = &checking};
    vlhgc_eden_index(&heap->space);
    check_regions(heap);
    index_lists(&checking);
    check_stacks(heap);
    vlhgc_roots_visit(&heap->roots, &visitor);
    EACH_REGION (&heap->space, r)
        EACH_OBJECT (&heap->space, r, object) {
            vlhgc_object_visit(&heap->space, object, &visitor);
            if (!region_at(&heap->space, r)
                     ->pins) /* or else a blocked thread may be writing them */
                check_raw_fields(heap, object);
        }
    free(checking.entries);
}

static void check_slot_quickly(vlhgc_visitor *visitor, word *slot) {
    vlhgc_heap *heap = visitor->data;
    const word *target = referent(&heap->space.geometry, *slot);
    if (target && in_free_region(heap, target))
        report_stale(heap, visitor, slot);
}

void vlhgc_verify_quickly(vlhgc_heap *heap) {
    vlhgc_visitor visitor = {.visit = check_slot_quickly, .data = heap};
    check_stacks(heap);
    vlhgc_eden_index(&heap->space);
    vlhgc_roots_visit(&heap->roots, &visitor);
    EACH_INDEXED (&heap->space, INDEX_EDEN, r)
        EACH_OBJECT (&heap->space, r, object)
            vlhgc_object_visit(&heap->space, object, &visitor);
}

void vlhgc_verify_store(struct mutator *mutator, const word *slot, const word *target) {
    vlhgc_heap *heap = mutator->heap;
    if (flags_at(&heap->space.geometry, target))
        return;
    pthread_mutex_lock(&heap->world.lock);
    vlhgc_eden_leave(&mutator->allocator);
    bool alone = heap->world.mutator_count == 1; /* or else eden has buffers that cannot be read */
    if (alone)
        vlhgc_eden_index(&heap->space);
    word *holder =
        in_free_region(heap, slot)
            ? NULL
            : vlhgc_object_covering(&heap->space, offset_of(&heap->space.geometry, slot));
    vlhgc_fault(
        "vlhgc_store was given the stale reference %p for %s. " STALE_ADVICE, (const void *)target,
        holder ? describe(heap, &(vlhgc_visitor){.holder = holder, .place = (word *)slot}).text
        : in_free_region(heap, slot) ? "an object that is gone too"
                                     : "a new object");
}

bool vlhgc_verify_explain(const vlhgc_heap *heap, const void *address, vlhgc_error *explanation) {
    const struct space *space = &heap->space;
    region_id r = region_of(&space->geometry, address);
    if (r >= space->region_count || !in_free_region(heap, address))
        return false;
    (void)snprintf(explanation->message, sizeof explanation->message,
                   "%p is a stale pointer: a collection vacated its region, number %zu, about "
                   "%" PRIu64 " bytes of allocation ago. " STALE_ADVICE,
                   address, r, space->allocated_bytes - region_at(space, r)->examined_at);
    return true;
}
