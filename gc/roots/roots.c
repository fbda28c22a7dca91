#include "gc/roots/roots.h"

#include <stdlib.h>
#include <string.h>

void vlhgc_roots_lay_out(struct roots *roots, struct layout *layout, struct space *space) {
    roots->space = space;
    roots->ambiguous_regions =
        place(layout, divide_up(reserved_regions(space), 64), sizeof(uint64_t));
    if (space->options->conservative)
        roots->ambiguous = place(layout, space->geometry.bytes / BITMAP_DIVISOR, 1);
}

void vlhgc_roots_init(struct roots *roots) {
    list_init(&roots->registered);
    list_init(&roots->stacks);
}

void vlhgc_roots_destroy(struct roots *roots) {
    EACH_LINKED (vlhgc_stack, stack, &roots->stacks)
        free(stack);
    EACH_LINKED (vlhgc_root, root, &roots->registered)
        free(root);
}

vlhgc_root *vlhgc_roots_add(struct roots *roots, const char *name, const vlhgc_root *fields) {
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
    free(root);
}

void vlhgc_roots_add_stack(struct roots *roots, vlhgc_stack *stack) {
    list_append(&roots->stacks, &stack->link);
    roots->stack_count++;
}

void vlhgc_roots_remove_stack(struct roots *roots, vlhgc_stack *stack) {
    list_remove(&stack->link);
    roots->stack_count--;
}

void vlhgc_roots_save_stack(vlhgc_stack *stack, struct vlhgc_frame_ *frames, bool conservative) {
    stack->frames = frames;
    if (conservative && !vlhgc_stack_capture(&stack->memory))
        vlhgc_fault(
            "a thread runs on a stack that the heap does not know. With conservative=on, call "
            "vlhgc_stack_switch before each switch to a coroutine.");
}

/* ---- Precise roots ---- */

void vlhgc_roots_visit(struct roots *roots, vlhgc_visitor *visitor) {
    visitor->holder = NULL;
    EACH_LINKED (vlhgc_stack, stack, &roots->stacks) {
        for (const struct vlhgc_frame_ *frame = stack->frames; frame; frame = frame->previous) {
            visitor->root_name = frame->name;
            for (size_t i = 0; i < frame->count; i++)
                visitor->visit(visitor, frame->slots[i]);
        }
    }
    EACH_LINKED (vlhgc_root, root, &roots->registered) {
        visitor->root_name = root->name;
        if (root->visit)
            root->visit(root->data, visitor);
        else
            vlhgc_visit_range(visitor, root->first_slot,
                              root->top ? (size_t)(*root->top - root->first_slot) : root->count);
    }
}

/* ---- Ambiguous roots ---- */

struct search {
    struct roots *roots;
    size_t words_read;
};

static void keep_object_at(struct roots *roots, size_t offset) {
    struct space *space = roots->space;
    region_id r = offset >> space->geometry.region_shift;
    if (r >= space->region_count || region_at(space, r)->state == REGION_FREE)
        return;
    if (region_at(space, r)->state == REGION_LEAF)
        r = region_at(space, r)->spine;
    if (region_at(space, r)->state == REGION_EDEN)
        vlhgc_objects_index(space, r, NULL, NULL);
    word *object = vlhgc_object_covering(space, offset);
    if (object) {
        bit_set(roots->ambiguous, bit_of(&space->geometry, object));
        bit_set(roots->ambiguous_regions, r);
    }
}

/* The word may be tagged or boxed, and may point just past the end of its object. */
static void consider(uintptr_t value, void *data) {
    struct search *search = data;
    size_t offset = offset_of(&search->roots->space->geometry, plain_address((void *)value));
    search->words_read++;
    keep_object_at(search->roots, offset);
    keep_object_at(search->roots, offset - WORD_BYTES);
}

size_t vlhgc_roots_find_ambiguous(struct roots *roots) {
    struct search search = {.roots = roots};
    roots->ambiguous_end = roots->space->region_count;
    if (roots->space->options->conservative)
        EACH_LINKED (vlhgc_stack, stack, &roots->stacks)
            vlhgc_stack_read(&stack->memory, consider, &search);
    return search.words_read;
}

void vlhgc_roots_forget_ambiguous(struct roots *roots) {
    EACH_AMBIGUOUS_OBJECT (roots, object)
        bit_clear(roots->ambiguous, bit_of(&roots->space->geometry, object));
    EACH_AMBIGUOUS_REGION (roots, r)
        bit_clear(roots->ambiguous_regions, r);
}
