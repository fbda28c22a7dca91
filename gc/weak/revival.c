#include "gc/weak/revival.h"

#include "gc/object/work.h"
#include "gc/region/objects.h"
#include "gc/weak/ephemerons.h"
#include "gc/weak/holders.h"
#include "lib/memory.h"

void vlhgc_revival_begin(struct revival *revival, struct notes *notes, struct marker *marker) {
    *revival = (struct revival){.notes = notes, .marker = marker};
    revival->unscanned = pile_open(&notes->verdict.unscanned, &notes->store, &revival->supply);
}

void vlhgc_revival_end(struct revival *revival) {
    shelf_close(&revival->unscanned);
    vlhgc_supply_close(&revival->notes->store, &revival->supply);
}

static bool is_reference(const word *object) {
    return type_id(object) >= VLHGC_SOFT_TYPE_ID && type_id(object) <= VLHGC_PHANTOM_TYPE_ID;
}

/* ---- Tracing ---- */

/* False without memory. */
static bool push(struct revival *revival, word item) {
    return shelf_add(&revival->unscanned, (struct note){.kind = NOTE_ITEM, .value = item});
}

void vlhgc_revive(struct revival *revival, word *object) {
    struct verdict *verdict = &revival->notes->verdict;
    const struct geometry *g = &revival->notes->space->geometry;
    if (!is_left_behind(revival->notes, object))
        return;
    if (!push(revival, (word)object)) {
        revival->marker->shade(revival->marker->mark, object);
        return;
    }
    bit_set(verdict->revived, bit_of(g, object));
    verdict->regions[region_of(g, object)].revived_bytes += object_bytes(object);
}

static void revive_value(void *revival, word *value) {
    vlhgc_revive(revival, value);
}

/* The mark may never see this slot, so this does its part in rebuilding card lists. `home` is where
 * the reference counts as stored. Returns the referent. */
static word *meet_slot(const struct revival *revival, const word *slot, const word *home) {
    const struct geometry *g = &revival->notes->space->geometry;
    word *object = referent(g, *slot);
    if (object && flags_at(g, object) & REBUILDING && region_of(g, object) != region_of(g, home))
        revival->marker->remember(revival->marker->mark, home, region_of(g, object));
    return object;
}

static void scan_slots(struct revival *revival, struct slots slots) {
    EACH_SLOT_BACKWARDS (slots, slot)
        vlhgc_revive(revival, meet_slot(revival, slot, slot));
}

/* If the key is not known to stay, the value waits for it as it would for the mark. */
static void revive_if_keyed(struct revival *revival, word *key, word *value) {
    struct notes *notes = revival->notes;
    const struct geometry *g = &notes->space->geometry;
    word pair[PAIR_WORDS] = {key ? encoded(g, key) : 0, value ? encoded(g, value) : 0};
    if (is_left_behind(notes, value) &&
        (!is_left_behind(notes, key) || vlhgc_pair_meets_mark(notes, &revival->supply, pair)))
        vlhgc_revive(revival, value);
}

static void scan_pair(struct revival *revival, word *pair) {
    revive_if_keyed(revival, meet_slot(revival, &pair[KEY], &pair[KEY]),
                    meet_slot(revival, &pair[VALUE], &pair[VALUE]));
}

static void visit_strongly(vlhgc_visitor *visitor, word *slot) {
    vlhgc_revive(visitor->data, meet_slot(visitor->data, slot, home_of(visitor)));
}

static void visit_weakly(vlhgc_visitor *visitor, word *key_slot, word *value_slot) {
    struct revival *revival = visitor->data;
    word *key = meet_slot(revival, key_slot, home_of(visitor));
    holder_meets_mark(revival->notes, visitor->holder, key);
    if (value_slot)
        revive_if_keyed(revival, key,
                        meet_slot(revival, value_slot, home_at(visitor, visitor->value_place)));
}

/* Puts as much of a long run as it can on the pile, in pieces. Returns the slots that are left. */
static struct slots put_off_run(struct revival *revival, struct slots slots) {
    while (slots.run_end - slots.run > PIECE_SLOTS &&
           push(revival, (word)(slots.run_end - PIECE_SLOTS) | (word)PIECE_SLOTS << PIECE_SHIFT))
        slots.run_end -= PIECE_SLOTS;
    return slots;
}

/* Returns the bytes that it has read. Not even a soft reference holds anything for a finalizer. */
static size_t scan_object(struct revival *revival, word *object) {
    const struct type *types = revival->notes->space->types;
    if (may_be_awaited(revival->notes, object))
        vlhgc_ephemerons_each_waiting(revival->notes, object, revive_value, revival);
    if (!is_irregular(types, header_of(object))) {
        struct slots all = slots_of(types, object, header_of(object));
        struct slots first = put_off_run(revival, all);
        scan_slots(revival, first);
        return object_bytes(object) - (size_t)(all.run_end - first.run_end) * WORD_BYTES;
    }
    if (is_reference(object))
        meet_slot(revival, &object[REFERENT], &object[REFERENT]);
    else if (type_id(object) == VLHGC_EPHEMERON_TYPE_ID)
        EACH_PAIR (object, pair)
            scan_pair(revival, pair);
    else
        vlhgc_object_visit(
            revival->notes->space, object,
            &(vlhgc_visitor){.visit = visit_strongly, .visit_weak = visit_weakly, .data = revival});
    return object_bytes(object);
}

size_t vlhgc_revival_scan_next(struct revival *revival) {
    struct note note = {0};
    vlhgc_shelf_take(&revival->unscanned, ALL_KINDS, &note);
    word *address = item_address(note.value);
    size_t bytes = piece_slots(note.value) * WORD_BYTES;
    if (bytes) {
        scan_slots(revival, run_of_slots(address, piece_slots(note.value)));
    } else {
        bytes = scan_object(revival, address);
        revival->marker->objects++;
    }
    revival->marker->bytes += bytes;
    return divide_up(bytes, MARKED_BYTES_PER_NOTE);
}

/* A card is also scanned for the sake of its other objects. So what is revived already is not
 * shaded: it would put off its finalizer at every mark. */
void vlhgc_revival_scan_card(const struct notes *notes, word *holder, word *low, word *high,
                             void (*shade)(void *tracer, word *object), void *tracer) {
    if (is_reference(holder))
        return;
    struct slots slots = slots_of(notes->space->types, holder, header_of(holder));
    slots = slots_between(slots, low, high);
    EACH_SLOT (slots, slot) {
        word *object = referent(&notes->space->geometry, load_word(slot));
        bool is_key = type_id(holder) == VLHGC_EPHEMERON_TYPE_ID &&
                      (slot - pair_at(holder, 0)) % PAIR_WORDS == KEY;
        if (!is_key && is_left_behind(notes, object))
            shade(tracer, object);
    }
}

/* ---- The end ---- */

static void forget_region(struct notes *notes, region_id r) {
    const struct space *space = notes->space;
    vlhgc_memory_discard(notes->verdict.revived + first_bit_of(space, r) / 64,
                         space->region_bytes / BITMAP_DIVISOR);
    notes->verdict.regions[r].revived_bytes = 0;
}

/* The mark has counted those that it has reached itself. */
size_t vlhgc_revival_blacken(struct notes *notes, region_id r, struct marker *marker) {
    const struct space *space = notes->space;
    const uint64_t *revived = notes->verdict.revived;
    size_t bytes = notes->verdict.regions[r].revived_bytes;
    if (!bytes)
        return 0;
    size_t first = first_bit_of(space, r) / 64, end = first_bit_of(space, r + 1) / 64;
    for (size_t i = first; i < end; i++) {
        for (uint64_t both = revived[i] & space->marked[i]; both; both &= both - 1)
            bytes -= object_bytes(object_at_bit(&space->geometry, i * 64 + lowest_bit(both)));
        space->marked[i] |= revived[i];
    }
    marker->count(marker->mark, r, bytes);
    forget_region(notes, r);
    return end - first;
}

void vlhgc_revival_forget(struct notes *notes) {
    struct revival revival;
    vlhgc_revival_begin(&revival, notes, NULL);
    for (struct note note; revival_has_work(&revival);)
        vlhgc_shelf_take(&revival.unscanned, ALL_KINDS, &note);
    vlhgc_revival_end(&revival);
    for (region_id r = 0; r < notes->space->region_count; r++)
        if (notes->verdict.regions[r].revived_bytes)
            forget_region(notes, r);
}
