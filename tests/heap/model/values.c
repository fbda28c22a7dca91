/* The words that the model puts in slots, in each encoding. */
#include <string.h>

#include "tests/heap/model/mirror.h"

enum { ODD_TAG_SET = 0xaa, SOME_TAG_SET = 0x0d, TOP_SHIFT = 48, TRIES = 24 };

static const uint64_t NAN_BOX = (uint64_t)0xfffc << TOP_SHIFT;

bool use_encoding(vlhgc_heap *heap, enum encoding encoding) {
    switch (encoding) {
    case ODD_TAGS:
        return vlhgc_use_low_tags(heap, ODD_TAG_SET);
    case SOME_TAGS:
        return vlhgc_use_low_tags(heap, SOME_TAG_SET);
    case NAN_BOXES:
        return vlhgc_use_nan_boxing(heap, NAN_BOX, NAN_BOX);
    case OFFSET_FLOATS:
        return vlhgc_use_nan_boxing(heap, (uint64_t)0xffff << TOP_SHIFT, 0);
    default:
        return true;
    }
}

static uintptr_t tag_among(struct actor *actor, unsigned tag_set) {
    for (;;) {
        uintptr_t tag = below(actor, 8);
        if (tag_set >> tag & 1)
            return tag;
    }
}

uintptr_t word_of(struct cell cell) {
    return (cell.node ? (uintptr_t)cell.node->address : 0) + cell.bits;
}

struct cell reference_to(struct actor *actor, struct node *node) {
    switch (actor->model->plan->encoding) {
    case ODD_TAGS:
        return (struct cell){node, tag_among(actor, ODD_TAG_SET)};
    case SOME_TAGS:
        return (struct cell){node, tag_among(actor, SOME_TAG_SET)};
    case NAN_BOXES:
        return (struct cell){node, NAN_BOX | (uint64_t)below(actor, 4) << TOP_SHIFT};
    default:
        return (struct cell){node, 0};
    }
}

/* The bits that make a number of any address; 0 if the encoding has none. */
static uintptr_t number_tag(struct actor *actor) {
    switch (actor->model->plan->encoding) {
    case ODD_TAGS:
        return tag_among(actor, ~(unsigned)ODD_TAG_SET);
    case SOME_TAGS:
        return tag_among(actor, ~(unsigned)SOME_TAG_SET);
    case NAN_BOXES:
        return one_in(actor, 2) ? 0 : (uint64_t)0x7ffc << TOP_SHIFT;
    default:
        return (uint64_t)(1 + below(actor, 0xffff)) << TOP_SHIFT;
    }
}

bool may_mislead(const struct model *model) {
    return !strstr(model->plan->options, "verify=on");
}

struct cell random_immediate(struct actor *actor) {
    static uintptr_t outside_the_heap[4];
    struct node *node = pick(actor, NULL);
    switch (below(actor, 4)) {
    case 0:
        return (struct cell){NULL, below(actor, 1000)};
    case 1:
        return (struct cell){NULL, (uintptr_t)&outside_the_heap[below(actor, 4)] +
                                       reference_to(actor, NULL).bits};
    case 2: /* a number that differs from a reference only in its tag */
        return (struct cell){NULL, node && may_mislead(actor->model)
                                       ? (uintptr_t)node->address + number_tag(actor)
                                       : 0};
    default:
        return (struct cell){NULL, 0};
    }
}

struct cell random_cell(struct actor *actor) {
    struct node *node = one_in(actor, 8) ? NULL : pick(actor, NULL);
    return node ? reference_to(actor, node) : random_immediate(actor);
}

struct cell as_kind(struct actor *actor, struct cell value, unsigned kind) {
    enum { SMALL_NUMBERS = 1000 };
    struct node *node = value.node;
    if (kind == VLHGC_SLOT_VALUE)
        return value;
    if (!node)
        return (struct cell){NULL, value.bits % SMALL_NUMBERS};
    if (kind == VLHGC_SLOT_POINTER || !node->bytes)
        return (struct cell){node, 0};
    bool at_end = kind == VLHGC_SLOT_INTERIOR && one_in(actor, 4);
    return (struct cell){node, at_end ? node->bytes : below(actor, node->bytes)};
}

struct cell as_value(struct actor *actor, struct cell cell, unsigned kind) {
    return kind != VLHGC_SLOT_VALUE && cell.node ? reference_to(actor, cell.node) : cell;
}

void *as_object(struct actor *actor, struct node *node) {
    return one_in(actor, 2) ? node->address : (void *)word_of(reference_to(actor, node));
}

struct node *pick(struct actor *actor, bool (*fits)(const struct node *)) {
    const struct list *visible = &actor->model->visible;
    for (int tries = 0; visible->count && tries < TRIES; tries++) {
        struct node *node = visible->items[below(actor, visible->count)];
        if (!fits || fits(node))
            return node;
    }
    return NULL;
}
