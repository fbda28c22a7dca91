#include "tests/heap/boxes.h"

#include <stdlib.h>

/* ---- Values ---- */

#define NAN_BITS 0xfffc000000000000
enum { LOW_TAG = 3 };

static enum encoding current_encoding;
static bool allows_interior;

static void describe_values(void) {
    expect(current_encoding != LOW_TAGS || vlhgc_use_low_tags(heap, 1 << 1 | 1 << LOW_TAG));
    expect(current_encoding != NAN_BOXING || vlhgc_use_nan_boxing(heap, NAN_BITS, NAN_BITS));
    expect(!allows_interior || vlhgc_use_interior_pointers(heap));
}

void use_values(enum encoding encoding, bool interior_pointers) {
    current_encoding = encoding;
    allows_interior = interior_pointers;
    before_attaching = describe_values;
}

struct leaf *new_leaf(uint64_t id) {
    struct leaf *leaf = vlhgc_new_bytes(m, sizeof *leaf);
    expect(leaf);
    *leaf = (struct leaf){id, ~id};
    return leaf;
}

static uintptr_t distance_for(unsigned kind, size_t inside) {
    if (kind & VLHGC_SLOT_INTERIOR)
        return inside;
    if (kind & VLHGC_SLOT_POINTER || current_encoding == PLAIN)
        return 0;
    return current_encoding == LOW_TAGS ? LOW_TAG : NAN_BITS;
}

uintptr_t word_for(unsigned kind, const void *object, size_t inside) {
    return object ? (uintptr_t)object + distance_for(kind, inside) : 0;
}

void *object_for(unsigned kind, uintptr_t word, size_t inside) {
    return word ? (void *)(word - distance_for(kind, inside)) : NULL;
}

uint64_t id_of(const struct leaf *leaf) {
    expect(leaf && (uintptr_t)leaf % sizeof(void *) == 0 && leaf->inverse == ~leaf->id);
    return leaf->id;
}

/* ---- Callbacks. An element is two slots. ---- */

enum { ELEMENT_BYTES = 2 * sizeof(void *) };

static uintptr_t *slots_of(struct box *box) {
    return box->outside ? box->outside : box->inside;
}

static void trace_elements(void *object, size_t first, size_t end, vlhgc_visitor *visitor) {
    struct box *box = object;
    unsigned kind = box->kind & ~(unsigned)ENTRIES;
    for (size_t i = first; i < end; i++) {
        uintptr_t *pair = slots_of(box) + 2 * i;
        if (box->kind & ENTRIES) {
            vlhgc_visit_entry(visitor, &pair[0], &pair[1], kind);
        } else {
            vlhgc_visit_as(visitor, &pair[0], kind);
            vlhgc_visit_as(visitor, &pair[1], kind);
        }
    }
}

static void trace_box(void *object, vlhgc_visitor *visitor) {
    trace_elements(object, 0, ((struct box *)object)->count / 2, visitor);
}

static void destroy_box(void *object, void *data) {
    (void)data;
    free(((struct box *)object)->outside);
}

/* ---- Boxes ---- */

static bool is_outside(enum place place) {
    return place == TRACED_OUTSIDE || place == RANGED_OUTSIDE;
}

static void *new_with_fields(unsigned kind, size_t count) {
    vlhgc_field *fields = calloc(count, sizeof *fields);
    for (size_t i = 0; i < count; i++)
        fields[i] = (vlhgc_field){sizeof(struct box) + i * sizeof(void *), kind, NULL};
    vlhgc_type_spec spec = {.name = "box",
                            .fixed_bytes = sizeof(struct box) + count * sizeof(void *),
                            .fields = fields,
                            .field_count = count};
    vlhgc_type type = vlhgc_type_from(heap, &spec, sizeof spec);
    free(fields);
    return vlhgc_new(m, type);
}

static void *new_with_tail(enum place place, unsigned kind, size_t count) {
    vlhgc_type_spec spec = {.name = "box",
                            .fixed_bytes = sizeof(struct box),
                            .tail = place == IN_TAIL ? VLHGC_REFERENCE_TAIL : ELEMENT_BYTES,
                            .tail_kind = place == IN_TAIL ? kind : 0,
                            .concurrent = place == CONCURRENT,
                            .destructor = is_outside(place) ? destroy_box : NULL};
    if (place >= RANGED)
        spec.trace_range = trace_elements;
    else if (place >= TRACED)
        spec.trace = trace_box;
    return vlhgc_new_array(m, vlhgc_type_from(heap, &spec, sizeof spec),
                           place == IN_TAIL ? count : count / 2);
}

struct box *new_box(enum place place, unsigned kind, size_t count) {
    struct box *box = place >= IN_ROOT     ? calloc(1, sizeof *box + count * sizeof(void *))
                      : place == IN_FIELDS ? new_with_fields(kind, count)
                                           : new_with_tail(place, kind, count);
    expect(box);
    *box = (struct box){.place = place, .kind = kind, .count = count};
    if (is_outside(place))
        box->outside = calloc(count, sizeof *box->outside);
    if (place >= IN_ROOT)
        box->root = vlhgc_root_callback(heap, "box", trace_box, box);
    return box;
}

void free_box(struct box *box) {
    if (!box->root)
        return;
    vlhgc_root_remove(heap, box->root);
    free(box);
}

static size_t bytes_inside(size_t index) {
    return index % (sizeof(struct leaf) + 1);
}

void box_set(struct box *box, size_t index, const void *object) {
    uintptr_t word = word_for(box->kind, object, bytes_inside(index));
    if (box->kind & (VLHGC_SLOT_POINTER | VLHGC_SLOT_INTERIOR))
        vlhgc_store_pointer(m, &slots_of(box)[index], word);
    else
        vlhgc_store(m, &slots_of(box)[index], word);
    if (box->place == TRACED_OUTSIDE)
        vlhgc_touch(m, box);
    else if (box->place == RANGED_OUTSIDE)
        vlhgc_barrier_range(m, &box->inside[index], sizeof(void *));
    else if (box->place == IN_SLEEPING_ROOT)
        vlhgc_touch_root(m, box->root, NULL);
}

void *box_get(struct box *box, size_t index) {
    return object_for(box->kind, slots_of(box)[index], bytes_inside(index));
}

void box_fill(struct box **box, size_t index, uint64_t id) {
    const struct leaf *leaf = new_leaf(id);
    box_set(*box, index, leaf);
}
