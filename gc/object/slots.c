#include "gc/object/slots.h"

void vlhgc_visit(vlhgc_visitor *visitor, void *slot) {
    visitor->visit(visitor, slot);
}

void vlhgc_visit_range(vlhgc_visitor *visitor, void *first_slot, size_t count) {
    for (size_t i = 0; i < count; i++)
        visitor->visit(visitor, (word *)first_slot + i);
}

void vlhgc_object_visit(const struct type *table, word *object, vlhgc_visitor *visitor) {
    struct slots slots = slots_of(table, object, header_of(object));
    vlhgc_trace_fn *trace = type_of(table, object)->trace;
    visitor->holder = object;
    if (trace)
        trace(object, visitor);
    EACH_SLOT (slots, slot)
        visitor->visit(visitor, slot);
}
