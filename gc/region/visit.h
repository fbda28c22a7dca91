/* Visiting: the general way through the slots of an object or a root.
 *
 * A visitor's function always gets an ordinary slot. For one of another kind it gets a temporary,
 * with a reference to the object that the real slot names. If it changes that, the real slot moves
 * by as much. So no tracer needs to know of pointers, interior or not.
 *
 * A reference counts as stored at its home, whose card is the one to remember. That is the slot
 * itself, where the card leads back to it. But a callback may show slots that lie anywhere:
 *
 *     | header | fixed part | element | element | element |
 *       ^                     ^                   ^
 *       the home of all       of what `trace_range` shows outside the object, for the elements
 *       that `trace` shows    that start on one card
 *
 * Any card that overlaps such a part leads to its callback. */
#ifndef VLHGC_REGION_VISIT_H
#define VLHGC_REGION_VISIT_H

#include "gc/object/work.h"
#include "gc/region/objects.h"

struct range {
    word *first, *end;
    const word *home; /* of all its slots, unless that is `first`: then each is its own */
};

static inline const word *home_in_range(struct range range, const word *slot) {
    return range.home == range.first ? slot : range.home;
}

struct vlhgc_visitor {
    void (*visit)(vlhgc_visitor *visitor, word *slot);
    /* Gets a weak slot, with NULL; or an entry's key and value, which goes if it clears the key.
     * Without it, `visit` gets each. */
    void (*visit_weak)(vlhgc_visitor *visitor, word *key, word *value);
    /* Gets adjacent ordinary slots, as the loop is quicker there. Without it, `visit` gets each. */
    void (*visit_range)(vlhgc_visitor *visitor, word *first, word *end);
    /* Gets the real slot of a plain pointer, as that is quicker. Without it, `visit` gets a
     * temporary. */
    void (*visit_pointer)(vlhgc_visitor *visitor, word *slot);
    /* The object that has the byte at a heap offset, or NULL. Without it, `live` bits tell. */
    word *(*object_at)(struct space *space, size_t offset);
    void *data;

    /* What is being shown. */
    struct space *space;
    word *holder;          /* the object, or NULL */
    const char *root_name; /* or else the root */
    word *place;           /* the real slot; of an entry, the key's */
    word *value_place;     /* and the value's */
    unsigned kind;
    bool met_weak;
    ptrdiff_t shift_bytes; /* by which the holder is about to move; only a compaction sets it */

    /* While a callback runs: the part of the holder that it has been asked for. */
    const word *part, *part_end;
    bool in_range;
};

static inline const word *home_at(const vlhgc_visitor *visitor, const word *place) {
    const word *holder = visitor->holder;
    if (!holder || !visitor->part)
        return holder ? place : NULL;
    if (!visitor->in_range)
        return visitor->part;
    bool inside = place >= holder && place < holder - 1 + object_bytes(holder) / WORD_BYTES;
    return inside ? place : visitor->part;
}

static inline struct range range_at(const vlhgc_visitor *visitor, word *first, word *end) {
    return (struct range){first, end, home_at(visitor, first)};
}

/* The home of the slot that is being shown; NULL for a root. */
static inline const word *home_of(const vlhgc_visitor *visitor) {
    return home_at(visitor, visitor->place);
}

/* For a `visit` that is to do nothing. */
void vlhgc_ignore_slot(vlhgc_visitor *visitor, word *slot);

/* Shows every slot of an object, weak ones too. */
void vlhgc_object_visit(struct space *space, word *object, vlhgc_visitor *visitor);

/* The same for the slots, and the parts for callbacks, that start in [low, high). */
void vlhgc_object_visit_between(struct space *space, word *object, word *low, word *high,
                                vlhgc_visitor *visitor);

/* The same for all that overlaps a card. Cards must come in address order: `*done` is how far
 * callbacks have been asked, so that none is asked twice. */
void vlhgc_object_visit_card(struct space *space, word *object, word *card, const word **done,
                             vlhgc_visitor *visitor);

/* Most visited objects are small, and have nothing more special than plain pointers and a `trace`.
 * A tracer may take their declared slots itself, with `slots_of` and `pointers_of`, and then call
 * vlhgc_object_trace if there is such a callback. */
static inline bool can_be_scanned_directly(const struct type *type, word header) {
    return type->direct && header_bytes(header) <= (size_t)LONG_RUN_SLOTS * WORD_BYTES;
}

void vlhgc_object_trace(struct space *space, word *object, vlhgc_visitor *visitor);

/* Adds a long tail to the work, as pieces, and shows the rest. Returns the bytes in the pieces. */
size_t vlhgc_object_visit_or_share(struct space *space, word *object, struct work *work,
                                   struct bag *bag, vlhgc_visitor *visitor);

/* The object that an item is, or is a piece of. */
word *vlhgc_item_object(struct space *space, word item);

#endif
