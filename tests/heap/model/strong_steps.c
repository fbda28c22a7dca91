/* The model's steps that allocate, and that change slots, roots and pins. */
#include "tests/heap/model/mirror.h"

#include <string.h>

/* A slot with its cell, and how many slots lie side by side from there. */
struct site {
    struct node *holder; /* NULL in a root */
    struct roots *roots; /* NULL in an object */
    unsigned kind;
    uintptr_t *slot;
    struct cell *cell;
    size_t run;
};

static bool is_growing(const struct model *model) {
    const struct plan *plan = model->plan;
    return model->live_bytes < plan->region_bytes * plan->regions / 100 * plan->live_percent;
}

static bool has_slots(const struct node *node) {
    return node->slot_count > 0;
}

static bool has_many_slots(const struct node *node) {
    return node->slot_count > 16;
}

static bool is_ranged_outside(const struct node *node) {
    return node->variety && node->variety->showing == RANGED_OUTSIDE;
}

static unsigned kind_in(const struct node *node) {
    return node->variety ? node->variety->kind : VLHGC_SLOT_VALUE;
}

static struct site site_in(struct node *node, size_t index) {
    bool adjacent = node->layout == BUILT_IN || node->layout == VECTOR || node->layout == OWNER ||
                    (node->layout == ROW && !is_ranged_outside(node));
    return (struct site){node,
                         NULL,
                         kind_in(node),
                         slot_of(node, index),
                         &node->cells[index],
                         adjacent ? node->slot_count - index : 1};
}

static struct site root_site(struct actor *actor) {
    struct roots *roots = random_roots(actor);
    size_t count = roots->top - roots->words, index = below(actor, count);
    return (struct site){
        NULL, roots, roots->kind, &roots->words[index], &roots->cells[index], count - index};
}

static struct site random_site(struct actor *actor) {
    struct node *node =
        one_in(actor, 16) ? NULL : pick(actor, one_in(actor, 8) ? has_many_slots : has_slots);
    return node ? site_in(node, below(actor, node->slot_count)) : root_site(actor);
}

/* For slots outside the heap. A row has a word inside that stands for each. */
static void touch_owner(struct actor *actor, struct node *node, size_t index) {
    if (node->layout == OWNER)
        vlhgc_touch(actor->m, as_object(actor, node));
    else if (is_ranged_outside(node))
        vlhgc_barrier_range(actor->m, node->address + (1 + index) * sizeof(void *), sizeof(void *));
}

void write_slot(struct actor *actor, struct node *node, size_t index, uintptr_t word) {
    uintptr_t *slot = slot_of(node, index);
    if (actor->model->plan->is_runtime && one_in(actor, 4)) {
        __atomic_exchange_n(slot, word, __ATOMIC_RELAXED);
        vlhgc_barrier(actor->m, slot);
    } else if (kind_in(node) == VLHGC_SLOT_VALUE) {
        vlhgc_store(actor->m, slot, word);
    } else {
        vlhgc_store_pointer(actor->m, slot, word);
    }
    touch_owner(actor, node, index);
}

static struct cell load(struct actor *actor, struct site site) {
    return as_value(actor, *site.cell, site.kind);
}

static void store(struct actor *actor, struct site site, struct cell value) {
    *site.cell = as_kind(actor, value, site.kind);
    if (site.holder) {
        write_slot(actor, site.holder, site.cell - site.holder->cells, word_of(*site.cell));
    } else {
        vlhgc_store(actor->m, site.slot, word_of(*site.cell));
        touch_roots(actor, site.roots, site.slot);
    }
}

static void clear(struct actor *actor, struct site site) {
    store(actor, site, (struct cell){NULL, 0});
}

/* While the graph is to grow, a store tries not to cut anything off. */
static struct site site_to_fill(struct actor *actor) {
    struct site site = random_site(actor);
    for (int tries = 0; tries < 6 && site.cell->node && is_growing(actor->model); tries++)
        site = random_site(actor);
    return site;
}

void place(struct actor *actor, struct cell cell) {
    store(actor, site_to_fill(actor), cell);
}

/* With no barrier, as is allowed on the newest object. */
static void initialize(struct actor *actor, struct node *node, struct cell value) {
    size_t index = below(actor, node->slot_count);
    node->cells[index] = as_kind(actor, value, kind_in(node));
    *slot_of(node, index) = word_of(node->cells[index]);
}

void step_allocate(struct actor *actor) {
    struct model *model = actor->model;
    struct node *node = allocate_node(actor);
    if (!node)
        return;
    if (model->plan->hoards_pins && actor->steps_left && one_in(actor, 16))
        step_pin(actor);
    if (node->slot_count && one_in(actor, 3))
        initialize(actor, node, random_cell(actor));
    if (!one_in(actor, is_growing(model) ? 2 : 6))
        return;
    struct site site = site_to_fill(actor);
    if (is_growing(model) && node->slot_count)
        initialize(actor, node, load(actor, site));
    store(actor, site, reference_to(actor, node));
    model->live_bytes += node->bytes / 2;
}

void step_store(struct actor *actor) {
    place(actor, random_cell(actor));
}

/* Moving an object's only reference is how a program hides it from a mark. */
void step_move(struct actor *actor) {
    struct site from = random_site(actor), to = random_site(actor);
    struct cell moved = load(actor, from);
    store(actor, from, load(actor, to));
    store(actor, to, moved);
}

/* Many cards come to point at one object, so that its region's list overflows. */
void step_fill(struct actor *actor) {
    struct cell cell = random_cell(actor);
    for (size_t left = below(actor, 40); left > 0; left--) {
        struct site site = random_site(actor);
        if (!site.cell->node)
            store(actor, site, cell);
    }
}

void step_copy(struct actor *actor) {
    struct site from = random_site(actor), to = random_site(actor);
    if (from.holder && one_in(actor, 2))
        to = site_in(from.holder, below(actor, from.holder->slot_count));
    if (from.kind != to.kind || (to.holder && is_ranged_outside(to.holder)))
        return;
    size_t count = below(actor, 1 + (from.run < to.run ? from.run : to.run));
    memmove(to.cell, from.cell, count * sizeof *to.cell);
    vlhgc_copy_slots(actor->m, to.slot, from.slot, count);
    if (to.holder)
        touch_owner(actor, to.holder, 0);
    else
        touch_roots(actor, to.roots, to.slot);
}

static void clear_an_object(struct actor *actor) {
    struct node *node = pick(actor, has_slots);
    for (size_t i = 0; node && i < node->slot_count; i++)
        clear(actor, site_in(node, i));
}

void step_cut(struct actor *actor) {
    if (!is_growing(actor->model))
        clear_an_object(actor);
    else if (one_in(actor, 8))
        store(actor, random_site(actor), random_immediate(actor));
}

void heap_was_full(struct actor *actor, size_t bytes) {
    struct model *model = actor->model;
    const struct plan *plan = model->plan;
    /* An object may waste as much as it takes, and a pin or a context may hold a whole region. */
    size_t idle_regions = model->pinned.count + CONTEXTS * (plan->threads + 1) + 2;
    if (plan->is_runtime) /* so may an immovable object, and an ambiguous or an interior root */
        idle_regions += model->immovable_count + (size_t)2 * ROOT_SLOTS;
    size_t needed = 3 * (model->possible_bytes + bytes) + idle_regions * plan->region_bytes;
    EXPECT(model, NULL,
           needed > plan->regions * plan->region_bytes || plan->threads > 1 || plan->conservative ||
               plan->memory_fails || actor->in_section,
           "a heap with room to spare refused an object");
    model->tally.refusals++;
    for (size_t left = model->visible.count / 4; left > 0; left--)
        clear_an_object(actor);
    clear(actor, root_site(actor));
}

static bool pin(struct actor *actor, struct node *node) {
    if (!succeeded(actor->model, vlhgc_pin(actor->m, as_object(actor, node))))
        return false;
    if (!node->pins++)
        list_add(&actor->model->pinned, node);
    return true;
}

void step_pin(struct actor *actor) {
    struct model *model = actor->model;
    struct list *pinned = &model->pinned;
    size_t index = below(actor, model->plan->hoards_pins ? 8 * model->plan->regions
                                                         : 2 + model->plan->regions / 16);
    struct node *node = index < pinned->count ? pinned->items[index] : pick(actor, NULL);
    if (!node)
        return;
    if (index >= pinned->count || one_in(actor, 4)) {
        pin(actor, node);
        return;
    }
    EXPECT(model, node, vlhgc_unpin(actor->m, as_object(actor, node)), "a pin was lost");
    if (!--node->pins)
        pinned->items[index] = pinned->items[--pinned->count];
}

/* Each slot is filled twice, and the second object holds the first. So whatever a tracer fails to
 * scan loses something. A pin makes the fan last, and the thread's frame holds it meanwhile. */
void step_fan(struct actor *actor) {
    enum { FANS = 2 };
    struct model *model = actor->model;
    size_t slots = model->plan->fan_slots;
    if (!slots || model->tally.fans >= FANS || !actor->frame)
        return;
    struct node *fan = allocate_fan(actor, slots, model->tally.fans++ % 2);
    if (!fan || !pin(actor, fan))
        return;
    struct site root = {
        NULL, actor->frame, VLHGC_SLOT_VALUE, actor->frame->words, actor->frame->cells, 1};
    store(actor, root, reference_to(actor, fan));
    for (size_t i = 0; i < 2 * slots; i++) {
        struct node *node = allocate_node(actor);
        if (!node)
            return;
        struct site site = site_in(fan, i / 2);
        if (node->slot_count)
            initialize(actor, node, load(actor, site));
        store(actor, site, reference_to(actor, node));
    }
}

/* A pop leaves a word behind that soon goes stale, and that the collector must not read. */
void step_stack(struct actor *actor) {
    struct roots *stack = &actor->model->roots[STACK_ROOTS];
    size_t depth = stack->top - stack->words;
    if (depth > 1 && (depth == ROOT_SLOTS || one_in(actor, 2))) {
        stack->top--;
        return;
    }
    stack->cells[depth] = random_cell(actor);
    *stack->top++ = word_of(stack->cells[depth]);
    touch_roots(actor, stack, &stack->words[depth]);
}
