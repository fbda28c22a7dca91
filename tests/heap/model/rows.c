/* The model's rows: objects whose types use <vlhgc/runtime.h>.
 *
 * A row is the address of its deed, and then pairs of slots. There is a variety of row for each way
 * to show slots, each kind of slot and each grip. The seed gives it an alignment, perhaps a
 * destructor, and perhaps the right to be traced beside the program. */
#include "tests/heap/model/mirror.h"

enum { WORD = sizeof(uintptr_t), PAIR_BYTES = 2 * WORD, FIELD_SLOTS = 6 };

/* What a row owns outside the heap. It is kept to the end of the run, so that a call that comes too
 * late can be noticed. */
struct deed {
    struct model *model;
    const struct variety *variety;
    struct node *node; /* NULL once the mirror has forgotten it */
    void *birthplace;
    size_t slot_count;
    bool destroyed;
    uintptr_t outside[];
};

struct row {
    struct deed *deed;
    uintptr_t inside[];
};

static uintptr_t *slots_in(struct row *row) {
    return row->deed->variety->showing == RANGED_OUTSIDE ? row->deed->outside : row->inside;
}

uintptr_t *slot_of_row(const struct node *node, size_t index) {
    return node->variety->showing == RANGED_OUTSIDE
               ? &node->deed->outside[index]
               : &((struct row *)(void *)node->address)->inside[index];
}

/* ---- Callbacks ---- */

static void trace_pairs(void *object, size_t first, size_t end, vlhgc_visitor *visitor) {
    struct row *row = object;
    const struct deed *deed = row->deed;
    const struct variety *variety = deed->variety;
    EXPECT(deed->model, NULL, !deed->destroyed, "an object was traced after its destructor");
    EXPECT(deed->model, NULL, first <= end && 2 * end <= deed->slot_count,
           "a callback was asked for elements that its object does not have");
    unsigned kind = variety->kind + (variety->grip == WEAKLY ? VLHGC_SLOT_WEAK : 0);
    for (uintptr_t *pair = slots_in(row) + 2 * first; pair < slots_in(row) + 2 * end; pair += 2) {
        if (variety->grip == AS_ENTRIES) {
            vlhgc_visit_entry(visitor, &pair[0], &pair[1], kind);
        } else {
            vlhgc_visit_as(visitor, &pair[0], kind);
            vlhgc_visit_as(visitor, &pair[1], kind);
        }
    }
}

static void trace_row(void *object, vlhgc_visitor *visitor) {
    trace_pairs(object, 0, ((struct row *)object)->deed->slot_count / 2, visitor);
}

/* The end of the cycle checks that nothing reaches a node that is gone. */
static void destroy_row(void *address, void *data) {
    struct model *model = data;
    struct deed *deed = ((struct row *)address)->deed;
    struct node *node = deed->node;
    EXPECT(model, node, !deed->destroyed, "a destructor ran twice");
    EXPECT(model, node, vlhgc_type_id_of(address) == vlhgc_type_id(deed->variety->type),
           "a destructor got an object of another type");
    EXPECT(model, node, !node || !node->finalizable || model->ending,
           "a destructor ran before the finalizer");
    deed->destroyed = true;
    model->undestroyed_count--;
    model->tally.destructors += !model->ending;
    if (node) {
        node->gone = true;
        node->interned = node->tracked = false;
    } else {
        model->overdue_count--;
    }
}

void forget_row(const struct node *node) {
    node->deed->node = NULL;
    node->deed->model->overdue_count += node->variety->destructible && !node->deed->destroyed;
}

/* ---- Varieties ---- */

static vlhgc_type type_for(struct model *model, const struct variety *variety) {
    unsigned kind = variety->kind + (variety->grip == WEAKLY ? VLHGC_SLOT_WEAK : 0);
    vlhgc_field fields[FIELD_SLOTS];
    vlhgc_type_spec spec = {.name = "row",
                            .fixed_bytes = sizeof(struct row),
                            .tail = PAIR_BYTES,
                            .immovable = variety->immovable,
                            .concurrent = variety->concurrent,
                            .alignment = variety->alignment,
                            .destructor = variety->destructible ? destroy_row : NULL,
                            .data = model};
    if (variety->showing == IN_FIELDS) {
        for (size_t i = 0; i < FIELD_SLOTS; i++)
            fields[i] = (vlhgc_field){sizeof(struct row) + i * WORD, kind, NULL};
        spec.fixed_bytes += FIELD_SLOTS * WORD;
        spec.fields = fields;
        spec.field_count = FIELD_SLOTS;
        spec.tail = VLHGC_NO_TAIL;
    } else if (variety->showing == IN_TAIL) {
        spec.tail = VLHGC_REFERENCE_TAIL;
        spec.tail_kind = kind;
    } else if (variety->showing == TRACED_WHOLE) {
        spec.trace = trace_row;
    } else {
        spec.trace_range = trace_pairs;
    }
    return vlhgc_type_from(model->heap, &spec, sizeof spec);
}

static bool add_variety(struct model *model, struct variety variety, uint64_t *random) {
    static const size_t alignments[] = {8, 8, 8, 8, 16, 16, 16, 64, 1024};
    variety.alignment = alignments[random_below(random, sizeof alignments / sizeof *alignments)];
    variety.immovable = variety.alignment > PAIR_BYTES || random_below(random, 10) == 0;
    variety.destructible = random_below(random, 2);
    variety.concurrent = random_below(random, 2);
    variety.type = type_for(model, &variety);
    model->varieties[model->variety_count++] = variety;
    return !vlhgc_type_error(variety.type);
}

/* Only a callback can show entries. */
bool define_varieties(struct model *model) {
    uint64_t random = scramble(model->plan->seed);
    for (enum showing showing = 0; showing < SHOWINGS; showing++) {
        for (unsigned kind = 0; kind <= last_kind(model); kind++) {
            for (enum grip grip = 0; grip <= (showing < TRACED_WHOLE ? WEAKLY : AS_ENTRIES); grip++)
                if (!add_variety(model,
                                 (struct variety){.showing = showing, .kind = kind, .grip = grip},
                                 &random))
                    return false;
        }
    }
    return true;
}

/* ---- Making ---- */

/* Most rows hold strongly, so that the graph grows. Few are immovable, so that regions can move. */
static const struct variety *random_variety(struct actor *actor) {
    const struct model *model = actor->model;
    for (;;) {
        const struct variety *variety = &model->varieties[below(actor, model->variety_count)];
        if ((variety->grip == STRONGLY || one_in(actor, 3)) &&
            (!variety->immovable || one_in(actor, 40)))
            return variety;
    }
}

struct shape random_row_shape(struct actor *actor, size_t words) {
    const struct variety *variety = random_variety(actor);
    size_t slots = variety->showing == IN_FIELDS ? FIELD_SLOTS : words + words % 2;
    size_t length = variety->showing == IN_TAIL ? slots : slots / 2;
    return (struct shape){.layout = ROW,
                          .length = variety->showing == IN_FIELDS ? 0 : length,
                          .bytes = sizeof(struct row) + slots * WORD,
                          .slot_count = variety->grip == STRONGLY ? slots : 0,
                          .variety = variety};
}

void begin_row(struct model *model, struct node *node, const struct variety *variety) {
    size_t slots = (node->bytes - sizeof(struct row)) / WORD;
    size_t outside_bytes = variety->showing == RANGED_OUTSIDE ? slots * WORD : 0;
    node->variety = variety;
    node->weak_count = slots - node->slot_count;
    node->deed = zeroed(1, sizeof *node->deed + outside_bytes);
    *node->deed = (struct deed){model, variety, node, node->address, slots, false};
    list_add(&model->outside_slots, node->deed);
    model->undestroyed_count += variety->destructible;
}

/* ---- Comparing ---- */

size_t row_bytes(const struct node *node) {
    size_t bytes = WORD + node->bytes;
    bool padded = node->variety->alignment == PAIR_BYTES && !node->variety->immovable;
    return padded ? bytes + bytes % PAIR_BYTES : bytes;
}

void check_row_address(struct model *model, const struct node *node) {
    EXPECT(model, node, (uintptr_t)node->address % node->variety->alignment == 0,
           "an object has lost its alignment");
    EXPECT(model, node, !node->variety->immovable || node->address == node->deed->birthplace,
           "an immovable object has moved");
}
