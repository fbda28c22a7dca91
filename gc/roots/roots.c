#include "gc/roots/roots.h"

#include <stdlib.h>
#include <string.h>

#include "gc/roots/sleepers.h"

void vlhgc_roots_lay_out(struct roots *roots, struct layout *layout, struct space *space) {
    roots->space = space;
    vlhgc_object_set_lay_out(&roots->ambiguous, layout, space);
}

bool vlhgc_roots_init(struct roots *roots) {
    list_init(&roots->registered);
    list_init(&roots->stacks);
    list_init(&roots->sleeping_roots);
    list_init(&roots->sleeping_stacks);
    return !roots->space->options->conservative ||
           vlhgc_object_set_enable(&roots->ambiguous, roots->space);
}

static void free_stacks(struct link *stacks) {
    EACH_LINKED (vlhgc_stack, stack, stacks) {
        vlhgc_sleeper_free(&stack->sleeper);
        free(stack);
    }
}

void vlhgc_roots_destroy(struct roots *roots) {
    free_stacks(&roots->stacks);
    free_stacks(&roots->sleeping_stacks);
    EACH_LINKED (vlhgc_root, root, &roots->registered)
        vlhgc_roots_remove(root);
    EACH_LINKED (vlhgc_root, root, &roots->sleeping_roots)
        vlhgc_roots_remove(root);
}

vlhgc_root *vlhgc_roots_add(struct roots *roots, const char *name, const vlhgc_root *fields) {
    if (fields->ambiguous && !vlhgc_object_set_enable(&roots->ambiguous, roots->space))
        return NULL;
    vlhgc_root *root = malloc(sizeof *root + strlen(name) + 1);
    if (!root)
        return NULL;
    *root = *fields;
    memcpy(root->name, name, strlen(name) + 1);
    list_append(&roots->registered, &root->link);
    return root;
}

void vlhgc_roots_remove(vlhgc_root *root) {
    list_remove(&root->link);
    vlhgc_sleeper_free(&root->sleeper);
    free(root);
}

void vlhgc_roots_add_stack(struct roots *roots, vlhgc_stack *stack) {
    stack->sleeper.is_stack = true;
    list_append(&roots->stacks, &stack->link);
    roots->stack_count++;
}

void vlhgc_roots_remove_stack(struct roots *roots, vlhgc_stack *stack) {
    list_remove(&stack->link);
    roots->stack_count -= !stack->sleeper.asleep;
    vlhgc_sleeper_free(&stack->sleeper);
}

void vlhgc_roots_save_stack(vlhgc_stack *stack, struct vlhgc_frame_ *frames, bool conservative) {
    stack->frames = frames;
    if (conservative && !vlhgc_stack_capture(&stack->memory))
        vlhgc_fault(
            "a thread runs on a stack that the heap does not know. With conservative=on, call "
            "vlhgc_stack_switch before each switch to a coroutine.");
}

/* ---- Precise roots ---- */

void vlhgc_frames_visit(const vlhgc_stack *stack, vlhgc_visitor *visitor) {
    for (const struct vlhgc_frame_ *frame = stack->frames; frame; frame = frame->previous) {
        unsigned kind = frame->count & VLHGC_POINTER_FRAME_ ? VLHGC_SLOT_POINTER : VLHGC_SLOT_VALUE;
        visitor->root_name = frame->name;
        for (size_t i = 0; i < (frame->count & ~VLHGC_POINTER_FRAME_); i++)
            vlhgc_visit_as(visitor, frame->slots[i], kind);
    }
}

static void visit_root(vlhgc_root *root, vlhgc_visitor *visitor) {
    visitor->root_name = root->name;
    if (root->visit) {
        visitor->met_weak = false;
        root->visit(root->data, visitor);
        root->shows_weak = visitor->met_weak;
    } else if (!root->ambiguous) {
        size_t asleep = min_of(root->sleeper.proxies.count * SEGMENT_SLOTS, slot_count(root));
        vlhgc_visit_range(visitor, root->first_slot + asleep, slot_count(root) - asleep);
    }
}

void vlhgc_roots_visit(struct roots *roots, vlhgc_visitor *visitor) {
    visitor->space = roots->space;
    visitor->holder = NULL;
    EACH_LINKED (vlhgc_stack, stack, &roots->stacks)
        vlhgc_frames_visit(stack, visitor);
    roots->any_shows_weak = false;
    EACH_LINKED (vlhgc_root, root, &roots->registered) {
        visit_root(root, visitor);
        roots->any_shows_weak |= root->shows_weak;
    }
}

void vlhgc_roots_visit_weak(struct roots *roots, vlhgc_visitor *visitor) {
    if (!roots->any_shows_weak)
        return;
    visitor->space = roots->space;
    visitor->holder = NULL;
    EACH_LINKED (vlhgc_root, root, &roots->registered)
        if (root->shows_weak)
            visit_root(root, visitor);
}

/* ---- Ambiguous roots ---- */

struct search {
    struct space *space;
    found_fn *found;
    void *data;
    size_t words_read;
};

static void find_object_at(const struct search *search, size_t offset) {
    struct space *space = search->space;
    region_id r = offset >> space->geometry.region_shift;
    if (r >= space->region_count || region_at(space, r)->state == REGION_FREE)
        return;
    if (region_at(space, r)->state == REGION_LEAF)
        r = region_at(space, r)->spine;
    if (region_at(space, r)->state == REGION_EDEN)
        vlhgc_objects_index(space, r);
    word *object = vlhgc_object_covering(space, offset);
    if (object)
        search->found(search->data, object);
}

/* The word may be tagged or boxed, and may point just past the end of its object. */
static void consider(uintptr_t value, void *data) {
    struct search *search = data;
    size_t offset = offset_of(&search->space->geometry, plain_address((void *)value));
    search->words_read++;
    find_object_at(search, offset);
    find_object_at(search, offset - WORD_BYTES);
}

size_t vlhgc_stack_search(struct space *space, const vlhgc_stack *stack, found_fn *found,
                          void *data) {
    struct search search = {space, found, data, 0};
    if (space->options->conservative)
        vlhgc_stack_read(&stack->memory, consider, &search);
    return search.words_read;
}

static void add_ambiguous(void *data, word *object) {
    struct roots *roots = data;
    object_set_add(&roots->ambiguous, &roots->space->geometry, object);
}

size_t vlhgc_roots_find_ambiguous(struct roots *roots) {
    struct search search = {roots->space, add_ambiguous, roots, 0};
    if (!roots->ambiguous.bits)
        return 0;
    EACH_LINKED (vlhgc_stack, stack, &roots->stacks)
        search.words_read += vlhgc_stack_search(roots->space, stack, add_ambiguous, roots);
    EACH_LINKED (vlhgc_root, root, &roots->registered)
        for (size_t i = 0; root->ambiguous && i < root->count; i++)
            consider(root->first_slot[i], &search);
    return search.words_read;
}

void vlhgc_roots_forget_ambiguous(struct roots *roots) {
    vlhgc_object_set_empty(&roots->ambiguous, roots->space);
}
