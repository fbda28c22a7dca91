/* The model's objects: their layouts, their making, and their comparison with the mirror. */
#include "tests/heap/model/mirror.h"

#include <stdlib.h>
#include <string.h>

struct record {
    uint64_t id;
    void *first;
    uint64_t raw;
    void *second, *third;
    uint32_t rest;
};

struct vector {
    uint64_t raw;
    void *first;
    void *items[];
};

struct string {
    uint64_t id;
    void *first;
    char chars[];
};

struct owner {
    uintptr_t *slots;
    size_t count;
};

enum { WORD = sizeof(uintptr_t), WIDE_WORDS = 140, WIDE_SLOTS = 8, STRIPE = 2 * WORD };

static const size_t record_words[] = {1, 3, 4};
static const size_t wide_words[WIDE_SLOTS] = {0, 31, 32, 62, 63, 64, 65, WIDE_WORDS - 1};

static void trace_striped(void *object, vlhgc_visitor *visitor) {
    size_t words = vlhgc_header_payload_(vlhgc_header_(object)) / WORD;
    for (size_t word = 1; word < words; word += 2)
        vlhgc_visit(visitor, (uintptr_t *)object + word);
    if (this_actor && this_actor->model->plan->fan_slots)
        count_tracing_paths(&this_actor->model->paths);
}

static void trace_owner(void *object, vlhgc_visitor *visitor) {
    const struct owner *owner = object;
    vlhgc_visit_range(visitor, owner->slots, owner->count);
}

bool define_types(struct model *model) {
    vlhgc_heap *heap = model->heap;
    size_t offsets[WIDE_SLOTS];
    for (size_t i = 0; i < WIDE_SLOTS; i++)
        offsets[i] = WORD * wide_words[WIDE_SLOTS - 1 - i];
    vlhgc_type *types = model->types;
    types[RECORD] = VLHGC_TYPE(heap, struct record, third, first, second);
    types[WIDE] =
        vlhgc_type_new(heap, "wide", WORD * WIDE_WORDS, VLHGC_NO_TAIL, offsets, WIDE_SLOTS);
    types[VECTOR] = VLHGC_ARRAY_TYPE(heap, items, struct vector, first);
    types[STRING] = VLHGC_BYTES_TYPE(heap, chars, struct string, first);
    types[STRIPED] = vlhgc_type_traced(heap, "striped", 0, STRIPE, trace_striped);
    types[OWNER] = vlhgc_type_traced(heap, "owner", sizeof(struct owner), 0, trace_owner);
    for (enum layout layout = RECORD; layout <= OWNER; layout++)
        if (!vlhgc_type_id(types[layout]))
            return false;
    return !model->plan->is_runtime || define_varieties(model);
}

uintptr_t *slot_of(const struct node *node, size_t index) {
    uintptr_t *words = (uintptr_t *)(void *)node->address;
    switch (node->layout) {
    case RECORD:
        return words + record_words[index];
    case WIDE:
        return words + wide_words[index];
    case VECTOR:
    case STRING:
        return words + 1 + index;
    case STRIPED:
        return words + 1 + 2 * index;
    case OWNER:
        return node->outside + index;
    case ROW:
        return slot_of_row(node, index);
    default:
        return words + index;
    }
}

bool shows_id(const struct node *node) {
    return node->layout == RECORD || node->layout == STRING;
}

/* What belongs in a word that is no slot. */
static uintptr_t raw_word(const struct node *node, size_t word) {
    if (node->layout == OWNER)
        return word ? node->slot_count : (uintptr_t)node->outside;
    if (node->layout == ROW && !word)
        return (uintptr_t)node->deed;
    return word % 4 == 2 ? node->decoy : node->id + (word << 32);
}

/* Writes a node's raw data, or else tells whether it is intact. */
static bool pass_over_raw_data(const struct node *node, bool write) {
    size_t slot = 0;
    for (size_t offset = 0; offset < node->bytes; offset += WORD) {
        char *at = node->address + offset;
        if (slot < node->slot_count + node->weak_count && at == (char *)slot_of(node, slot)) {
            slot++;
            continue;
        }
        uintptr_t word = raw_word(node, offset / WORD);
        size_t left = node->bytes - offset;
        if (write)
            memcpy(at, &word, left < WORD ? left : WORD);
        else if (left < WORD ? memcmp(at, &word, left) != 0 : *(uintptr_t *)(void *)at != word)
            return false;
    }
    return true;
}

/* ---- Making ---- */

struct node *add_node(struct model *model, enum layout layout, void *address) {
    struct node *node = zeroed(1, sizeof *node);
    node->id = ++model->next_id;
    node->layout = layout;
    node->address = address;
    node->reach = SURELY;
    list_add(&model->nodes, node);
    list_add(&model->visible, node);
    model->compared++;
    return node;
}

void free_node(struct node *node) {
    if (node->note)
        node->note->node = NULL;
    if (node->layout == ROW)
        forget_row(node);
    free(node->cells);
    free(node->entries);
    free(node);
}

/* Mostly a few words; sometimes several cards, the edge of being large, or several regions. */
static size_t random_words(struct actor *actor) {
    size_t region_words = actor->model->plan->region_bytes / WORD;
    size_t dice = below(actor, 1000);
    if (dice < 3)
        return below(actor, 3 * region_words);
    if (dice < 6)
        return region_words / 2 * (1 + below(actor, 4)) - below(actor, 5);
    if (dice < 12)
        return below(actor, region_words / 2);
    return below(actor, dice < 80 ? 80 : 7);
}

static struct shape random_shape(struct actor *actor) {
    size_t words = random_words(actor), dice = below(actor, 40);
    if (actor->model->plan->is_runtime && one_in(actor, 2))
        return random_row_shape(actor, words);
    if (dice < 14) {
        size_t slots = one_in(actor, 3) ? words : below(actor, words + 1);
        return (struct shape){BUILT_IN, 0, WORD * words, slots, NULL};
    }
    if (dice < 23)
        return (struct shape){RECORD, 0, sizeof(struct record), 3, NULL};
    if (dice < 29)
        return (struct shape){VECTOR, words, sizeof(struct vector) + WORD * words, 1 + words, NULL};
    if (dice < 34) {
        size_t chars = WORD * words + below(actor, WORD);
        return (struct shape){STRING, chars, sizeof(struct string) + chars, 1, NULL};
    }
    if (dice < 37)
        return (struct shape){STRIPED, words / 2, STRIPE * (words / 2), words / 2, NULL};
    if (dice < 39)
        return (struct shape){OWNER, 0, sizeof(struct owner), words % 16, NULL};
    return (struct shape){WIDE, 0, WORD * WIDE_WORDS, WIDE_SLOTS, NULL};
}

static char *allocate_shape(struct actor *actor, struct shape shape) {
    vlhgc_type type = shape.variety ? shape.variety->type : actor->model->types[shape.layout];
    if (shape.layout != BUILT_IN)
        return shape.length ? vlhgc_new_array(actor->m, type, shape.length)
                            : vlhgc_new(actor->m, type);
    if (shape.slot_count)
        return vlhgc_new_slots(actor->m, shape.slot_count, shape.bytes / WORD - shape.slot_count);
    return vlhgc_new_bytes(actor->m, shape.bytes);
}

static struct node *allocate_with_node(struct actor *actor, struct shape shape) {
    struct model *model = actor->model;
    release_model(actor);
    char *address = allocate_shape(actor, shape);
    acquire_model(actor);
    if (!address) {
        heap_was_full(actor, shape.bytes);
        return NULL;
    }
    count_allocation_paths(&model->paths, actor, address);
    uintptr_t decoy = word_of(random_cell(actor));
    struct node *node = add_node(model, shape.layout, address);
    node->bytes = shape.bytes;
    node->slot_count = shape.slot_count;
    node->cells = zeroed(shape.slot_count, sizeof *node->cells);
    node->decoy = may_mislead(model) ? decoy : 0;
    if (shape.layout == OWNER) {
        node->outside = zeroed(shape.slot_count, WORD);
        list_add(&model->outside_slots, node->outside);
    }
    if (shape.layout == ROW) {
        begin_row(model, node, shape.variety);
        check_row_address(model, node);
    }
    EXPECT(model, node, (uintptr_t)address % WORD == 0, "a new object is misaligned");
    EXPECT(model, node,
           !shape.bytes || (!address[0] && !memcmp(address, address + 1, shape.bytes - 1)),
           "a new object is not zeroed");
    pass_over_raw_data(node, true);
    return node;
}

struct node *allocate_node(struct actor *actor) {
    return allocate_with_node(actor, random_shape(actor));
}

struct node *allocate_fan(struct actor *actor, size_t slots, bool traced) {
    return allocate_with_node(actor,
                              traced ? (struct shape){STRIPED, slots, STRIPE * slots, slots, NULL}
                                     : (struct shape){BUILT_IN, 0, WORD * slots, slots, NULL});
}

/* ---- Comparing ---- */

static void match(struct model *model, const struct node *holder, uintptr_t word,
                  struct cell cell) {
    struct node *node = cell.node;
    if (!node || node->address) {
        EXPECT(model, holder, word == word_of(cell),
               node ? "two references to one object differ"
                    : "a word that is no reference changed");
        return;
    }
    uintptr_t address = word - cell.bits;
    EXPECT(model, holder, address && address % WORD == 0 && address >> 48 == 0,
           "a reference lost its tag or its address");
    EXPECT(model, node, !node->gone, "an object is reachable after it was declared dead");
    node->address = (char *)address;
    list_add(&model->visible, node);
}

static unsigned type_id_of(const struct model *model, const struct node *node) {
    switch (node->layout) {
    case ROW:
        return vlhgc_type_id(node->variety->type);
    case REFERENCE:
        return VLHGC_SOFT_TYPE_ID + node->strength;
    case EPHEMERON:
        return VLHGC_EPHEMERON_TYPE_ID;
    case WEAK_MAP:
        return VLHGC_WEAK_MAP_TYPE_ID;
    default:
        return vlhgc_type_id(model->types[node->layout]);
    }
}

static void compare_node(struct model *model, const struct node *node) {
    model->tally.compared_objects++;
    EXPECT(model, node, vlhgc_type_id_of(node->address) == type_id_of(model, node),
           "an object has the wrong type");
    if (node->layout >= REFERENCE)
        return;
    size_t words = node->bytes ? (node->bytes + WORD - 1) / WORD : 1;
    size_t bytes = node->layout == ROW ? row_bytes(node) : WORD * (words + 1);
    EXPECT(model, node, vlhgc_object_bytes(node->address) == bytes, "an object has the wrong size");
    if (node->layout == ROW)
        check_row_address(model, node);
    if (node->layout == STRING)
        EXPECT(model, node,
               vlhgc_length(model->types[STRING], node->address) ==
                   node->bytes - sizeof(struct string),
               "a string has the wrong length");
    EXPECT(model, node, pass_over_raw_data(node, false), "an object has the wrong raw data");
    for (size_t i = 0; i < node->slot_count; i++)
        match(model, node, *slot_of(node, i), node->cells[i]);
}

void compare(struct model *model, const struct node *holder, uintptr_t word, struct cell cell) {
    match(model, holder, word, cell);
    while (model->compared < model->visible.count)
        compare_node(model, model->visible.items[model->compared++]);
}
