/* The model's roots that are not frames. Those of a runtime sleep when they can. */
#include "tests/heap/model/mirror.h"

/* It shows one slot twice, as programs with overlapping roots do. */
static void visit_roots(void *data, vlhgc_visitor *visitor) {
    struct roots *roots = data;
    vlhgc_visit(visitor, &roots->words[0]);
    vlhgc_visit(visitor, &roots->words[1]);
    vlhgc_visit_range(visitor, &roots->words[1], ROOT_SLOTS - 1);
}

/* It shows each slot through a temporary, and then once more. */
static void visit_pointers(void *data, vlhgc_visitor *visitor) {
    struct roots *roots = data;
    for (size_t i = 0; i < ROOT_SLOTS; i++) {
        uintptr_t temporary = roots->words[i];
        vlhgc_visit_as(visitor, &temporary, roots->kind);
        roots->words[i] = temporary;
        vlhgc_visit_as(visitor, &roots->words[i], roots->kind);
    }
}

static vlhgc_root *register_roots(struct model *model, size_t kind) {
    struct roots *roots = &model->roots[kind];
    switch (kind) {
    case GLOBAL_ROOTS:
        return vlhgc_root_slots(model->heap, "globals", roots->words, ROOT_SLOTS);
    case STACK_ROOTS:
        return vlhgc_root_stack(model->heap, "stack", roots->words, &roots->top);
    case CALLBACK_ROOTS:
        return vlhgc_root_callback(model->heap, "callback", visit_roots, roots);
    case POINTER_ROOTS:
        roots->kind = last_kind(model);
        return vlhgc_root_callback(model->heap, "pointers", visit_pointers, roots);
    default:
        roots->kind = AMBIGUOUS;
        return vlhgc_root_ambiguous(model->heap, "ambiguous", roots->words, sizeof roots->words);
    }
}

static size_t kinds_in_use(const struct model *model) {
    return model->plan->is_runtime ? SHARED_ROOT_KINDS : POINTER_ROOTS;
}

bool add_shared_root(struct model *model, size_t kind) {
    struct roots *roots = &model->roots[kind];
    if (kind >= kinds_in_use(model))
        return true;
    vlhgc_root *root = register_roots(model, kind);
    if (!succeeded(model, root))
        return false;
    if (roots->handle)
        vlhgc_root_remove(model->heap, roots->handle);
    roots->handle = root;
    roots->untold = false;
    return true;
}

void step_replace_root(struct actor *actor) {
    add_shared_root(actor->model, below(actor, kinds_in_use(actor->model)));
}

/* A runtime leaves every other root alone for a few cycles. */
struct roots *random_roots(struct actor *actor) {
    enum { CYCLES_OF_A_NAP = 4 };
    struct model *model = actor->model;
    if (actor->frame && one_in(actor, 2))
        return actor->frame;
    for (;;) {
        size_t kind = below(actor, kinds_in_use(model));
        if (!model->plan->is_runtime || (kind + cycle_count(model) / CYCLES_OF_A_NAP) % 2)
            return &model->roots[kind];
    }
}

void touch_roots(struct actor *actor, struct roots *roots, const uintptr_t *lowest_slot) {
    if (!actor->model->plan->is_runtime || !roots->handle)
        return;
    if (one_in(actor, 2))
        vlhgc_touch_root(actor->m, roots->handle, lowest_slot);
    else
        roots->untold = true;
}

void touch_untold_roots(vlhgc_mutator *m, void *data) {
    struct model *model = data;
    for (struct roots *roots = model->roots; roots < model->roots + SHARED_ROOT_KINDS; roots++) {
        if (roots->untold)
            vlhgc_touch_root(m, roots->handle, NULL);
        roots->untold = false;
    }
}
