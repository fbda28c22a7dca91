#include "gc/heap/verify.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "gc/heap/card_list.h"
#include "gc/heap/cards.h"
#include "gc/heap/eden.h"
#include "gc/heap/notes.h"
#include "gc/heap/roots.h"
#include "gc/heap/space.h"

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

static struct place describe(const vlhgc_heap *heap, const vlhgc_visitor *visitor,
                             const word *slot) {
    struct place place;
    const word *holder = visitor->holder;
    if (!holder)
        (void)snprintf(place.text, sizeof place.text, "the root '%s' (slot %p)", visitor->root_name,
                       (const void *)slot);
    else if (slot >= holder && slot < holder + object_bytes(holder) / WORD_BYTES - 1)
        (void)snprintf(place.text, sizeof place.text, "the slot at offset %td of the '%s' at %p",
                       (slot - holder) * WORD_BYTES, type_of(heap, holder)->name,
                       (const void *)holder);
    else
        (void)snprintf(place.text, sizeof place.text, "the slot at %p, which the '%s' at %p owns,",
                       (const void *)slot, type_of(heap, holder)->name, (const void *)holder);
    return place;
}

static bool in_free_region(const vlhgc_heap *heap, const word *object) {
    return heap->stats[region_of(&heap->geometry, object)].kind == VLHGC_REGION_FREE;
}

static bool is_object(const vlhgc_heap *heap, const word *object) {
    return offset_of(&heap->geometry, object) &&
           bit_test(heap->live, bit_of(&heap->geometry, object));
}

__attribute__((noreturn)) static void report_stale(vlhgc_heap *heap, const vlhgc_visitor *visitor,
                                                   const word *slot) {
    const word *object = referent(&heap->geometry, *slot);
    const word *around = vlhgc_object_covering(heap, offset_of(&heap->geometry, object));
    if (around)
        vlhgc_fault("%s holds %p, which points inside the '%s' at %p. A reference must name the "
                    "start of an object; or else it is stale. " STALE_ADVICE,
                    describe(heap, visitor, slot).text, (const void *)object,
                    type_of(heap, around)->name, (const void *)around);
    vlhgc_fault("%s holds a stale reference, %p, where there is no object. " STALE_ADVICE,
                describe(heap, visitor, slot).text, (const void *)object);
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
    checking->capacity = (size_t)4 << highest_bit(heap->buffers_in_use * BUFFER_CARDS + 1);
    checking->entries = calloc(checking->capacity, sizeof(uint64_t));
    EACH_REGION (heap, r) {
        uint64_t count = 0;
        EACH_BUFFER (heap, r, buffer) {
            count += buffer->count;
            for (uint32_t i = 0; checking->entries && i < buffer->count; i++)
                *entry_for(checking, r, buffer->cards[i]) =
                    (uint64_t)(r + 1) << 32 | buffer->cards[i];
        }
        ASSERT(count == heap->stats[r].cards && (takes_cards(&heap->stats[r]) || !count));
    }
}

/* Any card of a traced object makes a collection scan all of it. */
static bool is_dirty(const vlhgc_heap *heap, const word *holder, const word *slot) {
    const struct geometry *g = &heap->geometry;
    if (!type_of(heap, holder)->trace)
        return heap->cards[card_of(g, slot)];
    uint32_t card = card_of(g, holder - 1),
             last = card_of(g, holder - 2 + object_bytes(holder) / WORD_BYTES);
    while (card < last && !heap->cards[card])
        card++;
    return heap->cards[card];
}

/* Whether a collection of the target's region would find this slot. */
static bool is_remembered(const struct checking *checking, const word *holder, const word *slot,
                          const word *target) {
    const vlhgc_heap *heap = checking->heap;
    size_t from = region_of(&heap->geometry, holder), to = region_of(&heap->geometry, target);
    if (from == to || heap->stats[from].eden || heap->stats[to].list_state != VLHGC_LIST_ACCURATE)
        return true;
    uint32_t card = card_of(&heap->geometry, home_of_slot(heap, holder, slot));
    return (!heap->stats[to].eden && (!checking->entries || *entry_for(checking, to, card))) ||
           is_dirty(heap, holder, slot);
}

/* Among millions of doubles or hashes, some have an address in their low 48 bits. */
static bool is_plainly_a_number(const vlhgc_heap *heap, word value) {
    unsigned exponent = value >> 52 & 0x7ff;
    return exponent != 0 && exponent != 0x7ff && !referent(&heap->geometry, value);
}

/* Nothing forbids a number that equals an object's address: this is a warning, and given once. */
static void suspect(vlhgc_heap *heap, const vlhgc_visitor *visitor, const word *place,
                    const char *advice) {
    word *object = plain_address((void *)*place);
    if (heap->warned_of_address || offset_of(&heap->geometry, object) >= heap->geometry.bytes ||
        !is_object(heap, object) || is_plainly_a_number(heap, *place) ||
        vlhgc_note_find(heap, object, NOTE_PIN, NULL))
        return;
    heap->warned_of_address = true;
    (void)fprintf(stderr,
                  "vlhgc: warning: %s holds the address of a '%s', but is no reference: it "
                  "will not keep or follow the object. %s\n",
                  describe(heap, visitor, place).text, type_of(heap, object)->name, advice);
}

static void check_raw_fields(vlhgc_heap *heap, word *object) {
    const struct type *type = type_of(heap, object);
    for (uint32_t i = 0, listed = 0; !type->trace && i < type->fixed_words; i++) {
        if (listed < type->listed_count && type->listed[listed] == i)
            listed++;
        else if (i < type->run_start || i >= type->run_end)
            suspect(heap, &(vlhgc_visitor){.holder = object}, &object[i],
                    "The field may be missing from its type.");
    }
}

static void check_slot(vlhgc_visitor *visitor, word *slot) {
    const struct checking *checking = visitor->data;
    vlhgc_heap *heap = checking->heap;
    const word *target = referent(&heap->geometry, *slot);
    if (!target) {
        suspect(heap, visitor, slot, "It may lack its tag, or the heap may not know that tag.");
        return;
    }
    if (!is_object(heap, target))
        report_stale(heap, visitor, slot);
    if (visitor->holder && !is_remembered(checking, visitor->holder, slot, target))
        vlhgc_fault(
            "%s refers to the '%s' at %p, but no card records that. It was probably "
            "assigned without the barrier: use vlhgc_store, or vlhgc_touch for a traced object.",
            describe(heap, visitor, slot).text, type_of(heap, target)->name, (const void *)target);
}

static void check_headers(vlhgc_heap *heap, size_t r) {
    const char *end = region_start(heap, r), *previous = "nothing";
    uint64_t used_bytes = 0;
    for (word *object = next_object(heap, r, first_bit_of(heap, r)); object;
         object = next_object(heap, r, bit_of(&heap->geometry, object) + 1)) {
        const char *start = (const char *)(object - 1);
        if (start < end || object[-1] & (FORWARDED | KEPT) || !type_of(heap, object)->name ||
            object_bytes(object) < MIN_OBJECT_BYTES ||
            object_bytes(object) > (size_t)(region_start(heap, r) + span_bytes(heap, r) - start))
            vlhgc_fault("the header of the object at %p is overwritten. It follows '%s', which was "
                        "probably written past its end.",
                        (void *)object, previous);
        end = start + object_bytes(object);
        previous = type_of(heap, object)->name;
        used_bytes += object_bytes(object);
    }
    ASSERT(used_bytes == heap->stats[r].used_bytes);
}

static void check_region(vlhgc_heap *heap, size_t r) {
    struct region *region = &heap->regions[r];
    const vlhgc_region_stats *stats = &heap->stats[r];
    size_t chunk_bytes = 0, note_count = 0;
    check_headers(heap, r);
    for (const struct chunk *chunk = region->chunks; chunk; chunk = chunk->next) {
        size_t offset = offset_of(&heap->geometry, chunk),
               end = (offset + chunk->bytes) / WORD_BYTES;
        ASSERT(region_of(&heap->geometry, chunk) == r && end <= first_bit_of(heap, r + 1));
        ASSERT(!vlhgc_object_covering(heap, offset) &&
               bits_find(heap->live, offset / WORD_BYTES, end, true) == end);
        chunk_bytes += chunk->bytes;
    }
    ASSERT(chunk_bytes == region->chunk_bytes);
    ASSERT(stats->eden || region->unswept ||
           stats->used_bytes + stats->dark_matter_bytes + chunk_bytes == span_bytes(heap, r));
    EACH_NOTE (region, note) {
        ASSERT(region_of(&heap->geometry, note->object) == r && is_object(heap, note->object));
        note_count++;
    }
    ASSERT(note_count == region->note_count && stats->pinned == (region->pin_count > 0));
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
        for (size_t i = 0; i < frame->count; i++)
            if (!frame->slots[i] ||
                offset_of(&heap->geometry, frame->slots[i]) < heap->geometry.bytes)
                vlhgc_fault("the root '%s' is no variable. VLHGC_ROOTS takes addresses: an & is "
                            "probably missing.",
                            frame->name);
    }
}

/* A coroutine's stack, and so its variables, may lie in a pinned object. */
static void check_stacks(vlhgc_heap *heap) {
    EACH_LINKED (struct mutator, mutator, &heap->mutators)
        check_frames(heap, mutator->own_stack.frames, mutator);
    EACH_LINKED (vlhgc_stack, stack, &heap->stacks)
        if (offset_of(&heap->geometry, stack->memory.lowest) >= heap->geometry.bytes)
            check_frames(heap, stack->frames, NULL);
}

void vlhgc_verify_heap(vlhgc_heap *heap) {
    struct checking checking = {.heap = heap};
    vlhgc_visitor visitor = {.visit = check_slot, .data = &checking};
    vlhgc_eden_index_all(heap);
    EACH_REGION (heap, r)
        check_region(heap, r);
    index_lists(&checking);
    check_stacks(heap);
    vlhgc_roots_visit(heap, &visitor);
    EACH_REGION (heap, r)
        EACH_OBJECT (heap, r, object) {
            vlhgc_object_visit(heap, object, &visitor);
            if (!heap->stats[r].pinned) /* or else a blocked thread may be writing them */
                check_raw_fields(heap, object);
        }
    free(checking.entries);
    vlhgc_eden_unindex_all(heap);
}

static void check_slot_quickly(vlhgc_visitor *visitor, word *slot) {
    vlhgc_heap *heap = visitor->data;
    const word *target = referent(&heap->geometry, *slot);
    if (target && in_free_region(heap, target))
        report_stale(heap, visitor, slot);
}

void vlhgc_verify_quickly(vlhgc_heap *heap) {
    vlhgc_visitor visitor = {.visit = check_slot_quickly, .data = heap};
    check_stacks(heap);
    vlhgc_roots_visit(heap, &visitor);
    vlhgc_eden_index_all(heap);
    EACH_REGION (heap, r)
        if (heap->stats[r].eden)
            EACH_OBJECT (heap, r, object)
                vlhgc_object_visit(heap, object, &visitor);
    vlhgc_eden_unindex_all(heap);
}

void vlhgc_verify_store(struct mutator *mutator, const word *slot, const word *target) {
    vlhgc_heap *heap = mutator->heap;
    if (flags_at(&heap->geometry, target))
        return;
    pthread_mutex_lock(&heap->lock);
    vlhgc_eden_account(mutator);
    vlhgc_eden_index_all(heap);
    word *holder = vlhgc_object_covering(heap, offset_of(&heap->geometry, slot));
    vlhgc_fault("vlhgc_store was given the stale reference %p for %s. " STALE_ADVICE,
                (const void *)target,
                holder ? describe(heap, &(vlhgc_visitor){.holder = holder}, slot).text
                       : "an object that is gone too");
}
