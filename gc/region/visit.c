#include "gc/region/visit.h"

#include "gc/policy/cost.h"

/* ---- One slot ---- */

static word *object_named_inside(vlhgc_visitor *visitor, word address) {
    struct space *space = visitor->space;
    if (!space->interior_pointers)
        vlhgc_fault("a callback showed a VLHGC_SLOT_INTERIOR, but the program has not called "
                    "vlhgc_use_interior_pointers.");
    /* The byte before it is the object's too, if only in its header. */
    size_t offset = offset_of(&space->geometry, (void *)address) - 1;
    if (offset >= space->geometry.bytes)
        return NULL;
    word *object = NULL;
    if (flags_of(&space->geometry, offset >> space->geometry.region_shift))
        object = visitor->object_at ? visitor->object_at(space, offset)
                                    : vlhgc_object_covering(space, offset);
    /* The visitor has no use for an object that it cannot find, but may have for its region. */
    return object ? object : plain_address((void *)(address - 1));
}

/* A slot of any kind, as an ordinary one. */
struct stand_in {
    word *place;
    word found;        /* there */
    word first, value; /* of the temporary */
};

static struct stand_in stand_in_for(vlhgc_visitor *visitor, word *place, unsigned kind) {
    const struct geometry *g = &visitor->space->geometry;
    word found = load_word(place), value = found;
    if (UNLIKELY(!is_slot_kind(kind)))
        vlhgc_fault("a callback showed a slot of the unknown kind %u.", kind);
    if (kind & (VLHGC_SLOT_POINTER | VLHGC_SLOT_INTERIOR)) {
        word *object =
            kind & VLHGC_SLOT_POINTER ? (word *)found : object_named_inside(visitor, found);
        value = offset_of(g, object) < g->bytes ? encoded(g, object) : 0;
    }
    return (struct stand_in){place, found, value, value};
}

static void write_back(const struct stand_in *slot) {
    if (slot->value != slot->first)
        store_word(slot->place, slot->value ? slot->found + (slot->value - slot->first) : 0);
}

void vlhgc_visit(vlhgc_visitor *visitor, void *slot) {
    visitor->kind = VLHGC_SLOT_VALUE;
    visitor->visit(visitor, visitor->place = slot);
}

/* This and the next general case are out of line, so that the common one needs no stack frame. */
NEVER_INLINE void visit_each(vlhgc_visitor *visitor, word *first, word *end) {
    if (visitor->visit == vlhgc_ignore_slot)
        return;
    for (word *slot = first; slot < end; slot++)
        vlhgc_visit(visitor, slot);
}

void vlhgc_visit_range(vlhgc_visitor *visitor, void *first_slot, size_t count) {
    word *first = first_slot;
    if (!count)
        return;
    if (visitor->visit_range)
        visitor->visit_range(visitor, first, first + count);
    else
        visit_each(visitor, first, first + count);
}

NEVER_INLINE void visit_stand_in(vlhgc_visitor *visitor, word *slot, unsigned kind) {
    visitor->met_weak |= kind & VLHGC_SLOT_WEAK;
    bool as_weak = kind & VLHGC_SLOT_WEAK && visitor->visit_weak;
    if (!as_weak && visitor->visit == vlhgc_ignore_slot)
        return; /* without a search for its object, which may be moving just now */
    struct stand_in stand_in = stand_in_for(visitor, slot, kind);
    visitor->place = slot;
    visitor->kind = kind;
    if (as_weak)
        visitor->visit_weak(visitor, &stand_in.value, NULL);
    else if (stand_in.value)
        visitor->visit(visitor, &stand_in.value);
    write_back(&stand_in);
}

void vlhgc_visit_as(vlhgc_visitor *visitor, void *slot, unsigned kind) {
    if (kind == VLHGC_SLOT_POINTER && visitor->visit_pointer)
        visitor->visit_pointer(visitor, slot);
    else if (kind == VLHGC_SLOT_VALUE)
        vlhgc_visit(visitor, slot);
    else
        visit_stand_in(visitor, slot, kind);
}

void vlhgc_visit_entry(vlhgc_visitor *visitor, void *key_slot, void *value_slot, unsigned kind) {
    if (UNLIKELY(kind & VLHGC_SLOT_WEAK))
        vlhgc_fault(
            "a callback showed an entry with VLHGC_SLOT_WEAK, which only a single slot takes.");
    visitor->met_weak = true;
    if (!visitor->visit_weak) {
        vlhgc_visit_as(visitor, key_slot, kind);
        vlhgc_visit_as(visitor, value_slot, kind);
        return;
    }
    struct stand_in key = stand_in_for(visitor, key_slot, kind);
    struct stand_in value = stand_in_for(visitor, value_slot, kind);
    visitor->place = key_slot;
    visitor->value_place = value_slot;
    visitor->kind = kind;
    visitor->visit_weak(visitor, &key.value, &value.value);
    write_back(&key);
    if (key.first && !key.value)
        store_word(value_slot, 0); /* even if it was no reference */
    else
        write_back(&value);
}

void vlhgc_ignore_slot(vlhgc_visitor *visitor, word *slot) {
    (void)visitor, (void)slot;
}

/* ---- One object ---- */

static word *end_of(word *object) {
    return object - 1 + object_bytes(object) / WORD_BYTES;
}

static void visit_declared(const struct type *types, word *object, word *low, word *high,
                           vlhgc_visitor *visitor) {
    const struct type *type = type_of(types, object);
    struct slots slots = slots_between(slots_of(types, object, header_of(object)), low, high);
    EACH_SLOT (slots, slot)
        vlhgc_visit(visitor, slot);
    if (!type->visited)
        return;
    const vlhgc_type_spec *spec = type->spec;
    for (size_t i = 0; i < spec->field_count && low < object + type->fixed_words; i++) {
        word *slot = object + spec->fields[i].offset / WORD_BYTES;
        if (spec->fields[i].kind != VLHGC_SLOT_VALUE && slot >= low && slot < high)
            vlhgc_visit_as(visitor, slot, spec->fields[i].kind);
    }
    if (!spec->tail_kind)
        return;
    word *tail = object + type->fixed_words;
    word *end = object + vlhgc_header_payload_(header_of(object)) / WORD_BYTES;
    for (word *slot = low > tail ? low : tail; slot < high && slot < end; slot++)
        vlhgc_visit_as(visitor, slot, spec->tail_kind);
}

static inline void set_part(vlhgc_visitor *visitor, const void *start, const void *end,
                            bool in_range) {
    visitor->part = plain_address(start);
    visitor->part_end = plain_address((const char *)end + WORD_BYTES - 1);
    visitor->in_range = in_range;
}

/* The end of the part that `trace` stands for. */
static word *end_of_head(const vlhgc_type_spec *spec, word *object) {
    return spec->trace_range ? object + divide_up(spec->fixed_bytes, WORD_BYTES) : end_of(object);
}

ALWAYS_INLINE void trace_head(const vlhgc_type_spec *spec, word *object, vlhgc_visitor *visitor) {
    set_part(visitor, object - 1, end_of_head(spec, object), false);
    spec->trace(object, visitor);
    visitor->part = NULL;
}

void vlhgc_object_trace(struct space *space, word *object, vlhgc_visitor *visitor) {
    visitor->space = space;
    visitor->holder = object;
    trace_head(type_of(space->types, object)->spec, object, visitor);
}

/* The elements of a tail. */
struct elements {
    char *start;
    size_t bytes, count; /* of each, and of all */
};

static struct elements elements_of(const vlhgc_type_spec *spec, word *object) {
    size_t tail_bytes = vlhgc_header_payload_(header_of(object)) - spec->fixed_bytes;
    return (struct elements){(char *)object + spec->fixed_bytes, spec->tail,
                             tail_bytes / spec->tail};
}

static size_t first_starting_at(struct elements elements, uintptr_t address) {
    return min_of(divide_up(excess(address, (uintptr_t)elements.start), elements.bytes),
                  elements.count);
}

/* One call for the elements that start on each card, as they share a home. Those of an object that
 * is about to move are grouped as they will lie then. */
static void trace_elements(const vlhgc_type_spec *spec, word *object, size_t first, size_t end,
                           vlhgc_visitor *visitor) {
    struct elements elements = elements_of(spec, object);
    for (size_t next; first < end; first = next) {
        char *start = elements.start + first * elements.bytes;
        size_t into_card = ((uintptr_t)start + (uintptr_t)visitor->shift_bytes) % CARD_BYTES;
        next = min_of(first_starting_at(elements, (uintptr_t)start + CARD_BYTES - into_card), end);
        set_part(visitor, start, elements.start + next * elements.bytes, true);
        spec->trace_range(object, first, next, visitor);
    }
    visitor->part = NULL;
}

void vlhgc_object_visit_between(struct space *space, word *object, word *low, word *high,
                                vlhgc_visitor *visitor) {
    const struct type *type = type_of(space->types, object);
    visitor->space = space;
    visitor->holder = object;
    visit_declared(space->types, object, low, high, visitor);
    if (type->visited && type->spec->trace && low < object)
        trace_head(type->spec, object, visitor);
    if (type->visited && type->spec->trace_range) {
        struct elements elements = elements_of(type->spec, object);
        trace_elements(type->spec, object, first_starting_at(elements, (uintptr_t)low),
                       first_starting_at(elements, (uintptr_t)high), visitor);
    }
}

void vlhgc_object_visit(struct space *space, word *object, vlhgc_visitor *visitor) {
    vlhgc_object_visit_between(space, object, object - 1, end_of(object), visitor);
}

void vlhgc_object_visit_card(struct space *space, word *object, word *card, const word **done,
                             vlhgc_visitor *visitor) {
    const struct type *type = type_of(space->types, object);
    word *card_end = card + CARD_BYTES / WORD_BYTES;
    visitor->space = space;
    visitor->holder = object;
    visit_declared(space->types, object, card, card_end, visitor);
    if (!has_callback(type))
        return;
    const vlhgc_type_spec *spec = type->spec;
    if (spec->trace && *done < object && card < end_of_head(spec, object))
        trace_head(spec, object, visitor);
    if (spec->trace_range) {
        /* The element that reaches into the card may have started on one that has been done. */
        struct elements elements = elements_of(spec, object);
        size_t reaching = excess((uintptr_t)card, (uintptr_t)elements.start) / elements.bytes;
        trace_elements(spec, object,
                       max_of(reaching, first_starting_at(elements, (uintptr_t)*done)),
                       first_starting_at(elements, (uintptr_t)card_end), visitor);
    }
    *done = card_end < end_of(object) ? card_end : end_of(object) - 1;
}

/* ---- In pieces ---- */

size_t vlhgc_object_visit_or_share(struct space *space, word *object, struct work *work,
                                   struct bag *bag, vlhgc_visitor *visitor) {
    const struct type *type = type_of(space->types, object);
    word *tail = object + type->fixed_words, *end = end_of(object), *rest = end;
    if (end - tail > LONG_RUN_SLOTS &&
        (type->spec->trace_range || type->spec->tail == VLHGC_REFERENCE_TAIL))
        rest = vlhgc_work_add_run(work, bag, tail, end, VISITED_PIECE);
    vlhgc_object_visit_between(space, object, object - 1, rest, visitor);
    return (size_t)(end - rest) * WORD_BYTES;
}

word *vlhgc_item_object(struct space *space, word item) {
    word *address = item_address(item);
    return piece_slots(item) ? vlhgc_object_covering(space, offset_of(&space->geometry, address))
                             : address;
}
