/* What a worker of the copy-forward does with a slot, an object, a card and a root. Start at
 * `forward`.
 *
 * Scanning an object copies all its children, and then goes on with the first of them, so data
 * ends up in nearly depth-first order. A child that may not or cannot move is marked in place.
 *
 * While the global mark runs (mark/mark.h), every survivor is made black. What survivors, roots and
 * the marked objects on cards refer to outside the set is shaded. */
#include <string.h>

#include "gc/copy/worker.h"
#include "gc/remset/cards.h"
#include "gc/remset/unread.h"
#include "gc/weak/ephemerons.h"
#include "gc/weak/references.h"
#include "gc/weak/revival.h"

/* How far ahead memory is fetched. Each is about what arrives in the time of one miss. */
enum { NEARBY_BYTES = 256, PREFETCHED_CARDS = 12, SLOT_BATCH = 32 };

/* This keeps ahead in a clump (readahead.h) that goes on beyond any reach. */
ALWAYS_INLINE void prefetch_neighbours(const word *object) {
    __builtin_prefetch((const char *)object - NEARBY_BYTES, 1);
    __builtin_prefetch((const char *)object + NEARBY_BYTES, 1);
}

ALWAYS_INLINE void push(struct worker *w, word item) {
    if (UNLIKELY(w->work.depth == STACK_ITEMS))
        vlhgc_worker_spill(w);
    w->work.stack[w->work.depth++] = item;
}

/* The mark bit is set when the buffer is flushed, by which time it is in the cache. */
ALWAYS_INLINE void shade(struct worker *w, word *object) {
    __builtin_prefetch(&w->marked[bit_of(&w->g, object) / 64]);
    w->shaded.items[w->shaded.count++] = (word)object;
    if (UNLIKELY(w->shaded.count == BUFFERED_ITEMS))
        vlhgc_worker_flush_shaded(w);
}

ALWAYS_INLINE void keep_in_place(struct worker *w, word *object) {
    if (!bit_claim(w->live, bit_of(&w->g, object), w->shared))
        return;
    __builtin_prefetch(object - 1);
    push(w, (word)object | STAYED);
    if (UNLIKELY(w->announcing) && w->copier->notes->waiting)
        vlhgc_ephemerons_reached(w->copier->notes, object);
}

NEVER_INLINE void announce_copy(struct worker *w, word *object, word *copy) {
    if (w->copier->notes->waiting)
        vlhgc_ephemerons_reached(w->copier->notes, object);
    if (w->marking)
        bit_claim(w->marked, bit_of(&w->g, copy), w->shared);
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
    store_byte(&w->copier->regions[region_of(&w->g, object)].aborted, true);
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
ALWAYS_INLINE word *evacuate(struct worker *w, word *object, region_id region) {
    word header = header_of(object);
    if (header & (FORWARDED | KEPT))
        return settled_address(object, header);
    size_t bytes = header_bytes(header);
    read_ahead(&w->readahead, object, bytes);
    unsigned group = w->regions[region].group;
    struct cache *cache = &w->caches[group][header == w->packed_header ? PACKED_CACHE : MAIN_CACHE];
    if (UNLIKELY((uintptr_t)cache->top + bytes > (uintptr_t)cache->limit ||
                 most_gap_bytes(header)) &&
        !(cache = vlhgc_cache_with_room(w, group, header)))
        return abort_copy(w, object, header);
    word *copy = (word *)cache->top + 1;
    word found = swap_header(w, object, header, (word)copy | FORWARDED);
    if (UNLIKELY(found != header))
        return settled_address(object, found);
    cache->top += bytes;
    prefetch_neighbours(object);
    __builtin_prefetch((char *)copy + NEARBY_BYTES, 0, 0);
    copy[-1] = header;
    copy_fields(copy, object, bytes - WORD_BYTES);
    if (bytes > WORD_BYTES + CACHE_LINE_BYTES)
        w->until_sharing -= (ptrdiff_t)(bytes / CACHE_LINE_BYTES);
    if (UNLIKELY(w->announcing))
        announce_copy(w, object, copy);
    bit_publish(w->live, bit_of(&w->g, copy));
    w->tallies[region].copied_bytes += bytes;
    w->counts.copy_objects++;
    if (has_slots(w->types, header))
        push(w, (word)copy);
    return copy;
}

/* Puts the card of `home` on the list of the region that it refers to. */
ALWAYS_INLINE void remember(struct worker *w, const word *home, size_t target_offset) {
    region_id region = target_offset >> w->g.region_shift;
    if (region_of(&w->g, home) == region || !(flags_of(&w->g, region) & w->tracked))
        return;
    if (UNLIKELY(card_batch_add(&w->remembered, region, card_of(&w->g, home))))
        vlhgc_card_batch_flush(w->copier->remset, &w->remembered, w->shared);
}

/* The heart of the collector, for a slot whose `value` names the object at `offset`. `home` is
 * where the reference counts as stored; NULL for a root. */
ALWAYS_INLINE void forward_reference(struct worker *w, word *slot, word value, size_t offset,
                                     const word *home, bool shading) {
    word *object = (word *)(w->g.start + offset);
    region_id region = offset >> w->g.region_shift;
    unsigned flags = flags_of(&w->g, region);
    if ((flags & (IN_SET | IN_PLACE)) == IN_SET) {
        word distance = (word)evacuate(w, object, region) - (word)object;
        store_word(slot, value + distance); /* the slot keeps its tag */
        offset += distance;
    } else if (flags & IN_SET) {
        keep_in_place(w, object);
    } else if (shading && flags & OLD) {
        shade(w, object);
    }
    if (home)
        remember(w, home, offset);
}

ALWAYS_INLINE void forward(struct worker *w, word *slot, const word *home, bool shading) {
    word value = load_word(slot);
    size_t offset = offset_named(&w->g, value);
    if (offset < w->g.bytes && has_reference_tag(&w->g, value))
        forward_reference(w, slot, value, offset, home, shading);
}

ALWAYS_INLINE void forward_pointer(struct worker *w, word *slot, const word *home, bool shading) {
    word value = load_word(slot);
    size_t offset = offset_of(&w->g, (word *)value);
    if (offset < w->g.bytes)
        forward_reference(w, slot, value, offset, home, shading);
}

void vlhgc_worker_forward(struct worker *w, word *slot, const word *home, bool shading) {
    forward(w, slot, home, shading);
}

void vlhgc_worker_forward_pointer(struct worker *w, word *slot, const word *home, bool shading) {
    forward_pointer(w, slot, home, shading);
}

/* A slot needs nothing done unless it refers to a region with one of these flags. */
ALWAYS_INLINE unsigned flags_of_interest(const struct worker *w, const word *home, bool shading) {
    return IN_SET | (shading ? OLD : 0) | (home ? w->tracked : 0);
}

/* A long range is mostly one that has been stored into here and there, so few of its slots need
 * anything done. Those are picked out a batch at a time, without a branch that is hard to predict,
 * and their referents are on their way to the cache meanwhile. */
NEVER_INLINE void forward_long_range(struct worker *w, struct range range, bool shading) {
    const struct geometry g = w->g;
    const unsigned wanted = flags_of_interest(w, range.home, shading);
    for (word *slot = range.first; slot < range.end;) {
        word *batch[SLOT_BATCH];
        size_t count = 0;
        for (; slot < range.end && count < SLOT_BATCH; slot++) {
            word *object = referent(&g, load_word(slot));
            if (!object)
                continue;
            unsigned flags = flags_at(&g, object);
            if (flags & IN_SET)
                __builtin_prefetch(object - 1, 1);
            batch[count] = slot;
            count += (flags & wanted) != 0;
        }
        for (size_t i = 0; i < count; i++)
            forward(w, batch[i], home_in_range(range, batch[i]), shading);
    }
}

/* A short one goes from its end, like the fields of an object, so the first is scanned next. */
void vlhgc_worker_forward_range(struct worker *w, word *first, word *end, const word *home,
                                bool shading) {
    enum { SHORT_RANGE_SLOTS = 8 }; /* too few to repay a batch */
    struct range range = {first, end, home};
    if (end - first > SHORT_RANGE_SLOTS) {
        forward_long_range(w, range, shading);
        return;
    }
    for (word *slot = end; slot-- > first;)
        forward(w, slot, home_in_range(range, slot), shading);
}

/* The callback comes last, as in a visit, so that it finds the declared slots up to date. */
ALWAYS_INLINE void scan_directly(struct worker *w, const struct type *type, word *object,
                                 word header) {
    struct slots pointers = pointers_of(type, object, header);
    EACH_SLOT_BACKWARDS (pointers, slot)
        forward_pointer(w, slot, slot, w->shading);
    struct slots slots = slots_of(w->types, object, header);
    EACH_SLOT_BACKWARDS (slots, slot)
        forward(w, slot, slot, w->shading);
    if (type->spec->trace)
        vlhgc_worker_trace(w, object);
}

/* Weak slots are left for weak/references.h. */
NEVER_INLINE void scan_irregular(struct worker *w, word *object, word header) {
    const struct type *type = &w->types[vlhgc_header_type_(header)];
    if (can_be_scanned_directly(type, header))
        scan_directly(w, type, object, header);
    else if (type->visited)
        vlhgc_worker_visit(w, object);
    else if (holds_softly(w->copier->notes, object))
        vlhgc_worker_forward(w, &object[REFERENT], &object[REFERENT], w->shading);
}

ALWAYS_INLINE void scan(struct worker *w, word item) {
    word *object = (word *)(item & ~(word)STAYED);
    word header = header_of(object);
    if (item & STAYED) {
        count_kept(w, object, header);
        read_ahead(&w->readahead, object, header_bytes(header));
        prefetch_neighbours(object);
    }
    if (UNLIKELY(is_irregular(w->types, header))) {
        scan_irregular(w, object, header);
        return;
    }
    struct slots slots = slots_of(w->types, object, header);
    if (UNLIKELY(slots.run_end - slots.run > LONG_RUN_SLOTS))
        slots.run_end =
            unread_bytes(w->copier->remset, object)
                ? slots.run
                : vlhgc_work_add_run(&w->work, &w->copier->bag, slots.run, slots.run_end, 0);
    EACH_SLOT_BACKWARDS (slots, slot)
        forward(w, slot, slot, w->shading);
}

void vlhgc_worker_drain(struct worker *w) {
    while (w->work.depth) {
        scan(w, w->work.stack[--w->work.depth]);
        if (UNLIKELY(--w->until_sharing <= 0))
            vlhgc_worker_offer_work(w);
    }
}

/* ---- Pieces and cards: their referents are scattered, so they are prefetched in batches ---- */

/* Whether another worker that runs out of work would find no more. */
static bool has_the_last_work(const struct worker *w) {
    const struct copier *copier = w->copier;
    return w->shared && !w->work.piece_count && !bag_has_packets(&copier->bag) &&
           load_word(&copier->next_card_region) >= copier->remset->card_region_count;
}

/* Each referent is scanned while it is in the cache. But if they are the last work, they are left
 * to pile up, so that there is something to share. */
static void finish_batch(struct worker *w) {
    bool wanted = has_the_last_work(w);
    for (size_t i = 0; i < w->slots.count; i++) {
        word *slot = (word *)w->slots.items[i];
        forward(w, slot, slot, false);
        if (w->work.depth && !wanted)
            vlhgc_worker_drain(w);
    }
    w->slots.count = 0;
    if (wanted) {
        vlhgc_worker_offer_work(w);
        vlhgc_worker_drain(w);
    }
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

/* In a long array, most slots often lead to regions that this collection has no interest in. */
void vlhgc_worker_scan_piece(struct worker *w, word piece) {
    const struct geometry g = w->g;
    word *slot = item_address(piece), *end = slot + piece_slots(piece);
    const unsigned of_interest = flags_of_interest(w, slot, w->shading);
    for (; slot < end; slot++) {
        size_t offset = offset_named(&g, load_word(slot));
        if (offset < g.bytes && flags_of(&g, offset >> g.region_shift) & of_interest)
            batch_slot(w, slot, w->shading);
    }
    finish_batch(w);
    vlhgc_worker_offer_work(w);
}

static void shade_for_mark(void *w, word *object) {
    shade(w, object);
}

/* The weak slots of an object outside the set hold their referents for this collection, but not
 * for the global mark. Tells whether they do, even so. */
NEVER_INLINE bool scan_weak_for_mark(struct worker *w, word *object) {
    struct notes *notes = w->copier->notes;
    if (type_id(object) != VLHGC_EPHEMERON_TYPE_ID)
        return holds_softly(notes, object);
    EACH_PAIR (object, pair) {
        word *value = vlhgc_pair_meets_mark(notes, &w->supply, pair);
        if (value)
            shade(w, value);
    }
    return false;
}

ALWAYS_INLINE void scan_on_card(struct worker *w, word *object, word *low) {
    word header = object[-1];
    bool shading = w->shading && bit_test(w->marked, bit_of(&w->g, object)), found = false;
    bool irregular = is_irregular(w->types, header);
    if (UNLIKELY(irregular) && type_of(w->types, object)->visited) {
        vlhgc_worker_visit_card(w, object, low);
        return;
    }
    if (w->shading && !shading && revival_needs_card(w->copier->notes, object))
        vlhgc_revival_scan_card(w->copier->notes, object, low, low + CARD_WORDS, shade_for_mark, w);
    if (UNLIKELY(irregular) && shading)
        shading = scan_weak_for_mark(w, object);
    struct slots slots = slots_between(slots_of(w->types, object, header), low, low + CARD_WORDS);
    EACH_SLOT (slots, slot)
        found |= batch_slot(w, slot, shading);
    if (found)
        cast_votes(&w->counts.stored_into, header, 1);
}

/* The line before a card often holds the header of its first object. */
ALWAYS_INLINE void prefetch_next_card(const struct worker *w, struct card_cursor *cursor,
                                      bool small_objects) {
    card_id card;
    if (!next_card(cursor, &card))
        return;
    const char *start = (const char *)card_start(&w->g, card);
    __builtin_prefetch(start);
    __builtin_prefetch(start + CACHE_LINE_BYTES);
    if (!small_objects)
        return;
    __builtin_prefetch(start - CACHE_LINE_BYTES);
    __builtin_prefetch(&w->live[(size_t)card * CARD_WORDS / 64]);
    if (w->shading)
        __builtin_prefetch(&w->marked[(size_t)card * CARD_WORDS / 64]);
}

void vlhgc_worker_scan_cards(struct worker *w, region_id region) {
    struct space *space = w->copier->space;
    bool small_objects =
        !region_at(space, region)->large && region_at(space, region)->state != REGION_LEAF;
    struct card_cursor cursor = cards_of_region(w->copier->remset, region), ahead = cursor;
    for (size_t i = 0; i < PREFETCHED_CARDS; i++)
        prefetch_next_card(w, &ahead, small_objects);
    for (card_id card; next_card(&cursor, &card); w->counts.cards_scanned++) {
        prefetch_next_card(w, &ahead, small_objects);
        word *start = card_start(&w->g, card);
        for (word *object = first_on_card(space, start); object;
             object = small_objects ? next_on_card(space, start, object) : NULL)
            scan_on_card(w, object, start);
    }
    finish_batch(w);
    vlhgc_worker_drain(w);
}

/* ---- Roots ---- */

/* Keeps an object alive for a holder that has no slot to update. */
static void hold(struct worker *w, word *object) {
    vlhgc_worker_forward(w, &(word){encoded(&w->g, object)}, NULL, w->shading);
}

static void hold_noted(const struct note *note, void *w) {
    hold(w, note->object);
}

void vlhgc_copy_roots(struct copier *copier, struct roots *roots) {
    struct worker *w = copier->workers;
    EACH_AMBIGUOUS_OBJECT (roots, object)
        hold(w, object);
    EACH_IN_SET (copier->plan->set, member)
        vlhgc_notes_each_held(copier->notes, member->region, hold_noted, w);
    vlhgc_worker_visit_roots(w, roots);
    copier->findings.root_slots = w->counts.root_slots;
    copier->findings.root_objects = w->counts.copy_objects;
    EACH_IN_SET (copier->plan->set, member)
        copier->findings.root_bytes += w->tallies[member->region].copied_bytes;
}

/* ---- References ---- */

static void keep_slot(void *w, word *slot, const word *home) {
    vlhgc_worker_forward(w, slot, home, false);
}

static void drain_alone(void *w) {
    vlhgc_worker_finish_alone(w);
}

struct liveness vlhgc_worker_liveness(struct worker *w) {
    return (struct liveness){w, keep_slot, drain_alone, w->shading ? shade_for_mark : NULL};
}
