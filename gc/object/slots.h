/* The loop over an object's ordinary slots, which the compiler inlines. It serves the plain objects
 * on which a collection spends its time; region/visit.h serves every object. */
#ifndef VLHGC_OBJECT_SLOTS_H
#define VLHGC_OBJECT_SLOTS_H

#include "gc/object/object.h"

/* The slots of one object that are yet to be taken. */
struct slots {
    word *object;
    const uint32_t *listed, *listed_end;
    word *run, *run_end;
};

static inline struct slots run_of_slots(word *run, size_t count) {
    return (struct slots){.run = run, .run_end = run + count};
}

/* The slots of weak references and ephemerons count here; those of other kinds do not. */
static inline struct slots slots_of(const struct type *table, word *object, word header) {
    if (!(header & VLHGC_TYPED_))
        return run_of_slots(object, (uint32_t)header >> 2);
    const struct type *type = &table[vlhgc_header_type_(header)];
    size_t run_end = min_of(type->run_end, header_bytes(header) / WORD_BYTES - 1);
    return (struct slots){object, type->listed, type->listed + type->listed_count,
                          object + type->run_start, object + run_end};
}

/* The declared slots of a typed object that are of the kind VLHGC_SLOT_POINTER. */
static inline struct slots pointers_of(const struct type *type, word *object, word header) {
    word *tail = object + type->fixed_words;
    return (struct slots){object, type->pointers, type->pointers + type->pointer_count, tail,
                          type->pointer_tail ? object + vlhgc_header_payload_(header) / WORD_BYTES
                                             : tail};
}

/* Those of the slots that lie in [low, high). */
static inline struct slots slots_between(struct slots slots, word *low, word *high) {
    while (slots.listed != slots.listed_end && slots.object + slots.listed[0] < low)
        slots.listed++;
    while (slots.listed != slots.listed_end && slots.object + slots.listed_end[-1] >= high)
        slots.listed_end--;
    slots.run = slots.run < low ? low : slots.run;
    slots.run_end = slots.run_end < high ? slots.run_end : high;
    return slots;
}

ALWAYS_INLINE bool take_first_slot(struct slots *slots, word **slot) {
    if (slots->listed != slots->listed_end)
        *slot = slots->object + *slots->listed++;
    else if (slots->run < slots->run_end)
        *slot = slots->run++;
    else
        return false;
    return true;
}

ALWAYS_INLINE bool take_last_slot(struct slots *slots, word **slot) {
    if (slots->run < slots->run_end)
        *slot = --slots->run_end;
    else if (slots->listed != slots->listed_end)
        *slot = slots->object + *--slots->listed_end;
    else
        return false;
    return true;
}

/* Each uses up the variable `slots`. Referents that are pushed backwards come off a stack in the
 * order of their slots. */
#define EACH_SLOT(slots, slot) for (word * (slot); take_first_slot(&(slots), &(slot));)
#define EACH_SLOT_BACKWARDS(slots, slot) for (word * (slot); take_last_slot(&(slots), &(slot));)

#endif
