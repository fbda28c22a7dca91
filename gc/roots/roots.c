#include "gc/roots/roots.h"

#include <stdlib.h>
#include <string.h>

#include "gc/region/objects.h"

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
    struct space *space;
    word *found;
    size_t count, words_read;
};

/* KEPT tells, for the length of the search, that an object is listed already. */
static void keep_object_at(struct search *search, size_t offset) {
    struct space *space = search->space;
    region_id r = offset >> space->geometry.region_shift;
    if (r >= space->region_count || region_at(space, r)->state == REGION_FREE)
        return;
    if (region_at(space, r)->state == REGION_LEAF)
        r = region_at(space, r)->spine;
    if (region_at(space, r)->state == REGION_EDEN && !bit_test(space->live, first_bit_of(space, r)))
        vlhgc_objects_index(space, r);
    word *object = vlhgc_object_covering(space, offset);
    if (object && !(object[-1] & KEPT)) {
        object[-1] |= KEPT;
        search->found[search->count++] = (word)object;
    }
}

/* The word may be tagged or boxed, and may point just past the end of its object. */
static void consider(uintptr_t value, void *data) {
    struct search *search = data;
    size_t offset = offset_of(&search->space->geometry, plain_address((void *)value));
    search->words_read++;
    keep_object_at(search, offset);
    keep_object_at(search, offset - WORD_BYTES);
}

struct ambiguous_roots vlhgc_roots_find_ambiguous(struct roots *roots, struct space *space,
                                                  word *room) {
    struct search search = {.space = space, .found = room};
    if (space->options->conservative) {
        EACH_LINKED (vlhgc_stack, stack, &roots->stacks)
            vlhgc_stack_read(&stack->memory, consider, &search);
        for (size_t i = 0; i < search.count; i++)
            ((word *)room[i])[-1] &= ~KEPT;
        vlhgc_eden_unindex(space);
    }
    return (struct ambiguous_roots){room, search.count, search.words_read};
}
