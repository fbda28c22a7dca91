/* Roots: the slots outside the heap from which the program reaches its objects.
 *
 * A precise root is known to be a slot, so the collector may update it. With `conservative=on` the
 * words on C stacks are ambiguous roots: each may be a reference or a number, so the object that
 * it seems to name is kept, and must not move. The caller holds the heap's lock. */
#ifndef VLHGC_ROOTS_ROOTS_H
#define VLHGC_ROOTS_ROOTS_H

#include <vlhgc/threads.h>

#include "gc/object/slots.h"
#include "gc/region/objects.h"
#include "lib/list.h"
#include "lib/stack.h"

/* A range of slots, or a callback, that the program has registered. */
struct vlhgc_root {
    struct link link;
    word *first_slot;
    size_t count;
    word *const *top; /* if not NULL, it ends the slots in place of `count` */
    vlhgc_roots_fn *visit;
    void *data;
    char name[];
};

/* A thread's own stack, or a coroutine's. */
struct vlhgc_stack {
    struct link link;
    struct vlhgc_frame_ *frames; /* as they were when its thread last stopped or left it */
    struct c_stack memory;
};

struct roots {
    struct link registered, stacks;
    size_t stack_count;

    /* What the ambiguous roots name: a bit for each such object, and for its region. */
    struct space *space;
    uint64_t *ambiguous, *ambiguous_regions;
    region_id ambiguous_end; /* the count of regions at the search; workers may be adding more */
};

void vlhgc_roots_lay_out(struct roots *roots, struct layout *layout, struct space *space);
void vlhgc_roots_init(struct roots *roots);

/* Frees every root and stack that is left. */
void vlhgc_roots_destroy(struct roots *roots);

/* Registers a copy of `fields`. NULL without memory. */
vlhgc_root *vlhgc_roots_add(struct roots *roots, const char *name, const vlhgc_root *fields);
void vlhgc_roots_remove(vlhgc_root *root);

void vlhgc_roots_add_stack(struct roots *roots, vlhgc_stack *stack);
void vlhgc_roots_remove_stack(struct roots *roots, vlhgc_stack *stack);

/* Records the state of the stack that the calling thread is on. It needs no lock. */
void vlhgc_roots_save_stack(vlhgc_stack *stack, struct vlhgc_frame_ *frames, bool conservative);

/* Shows every slot of the precise roots. A slot may be shown more than once. */
void vlhgc_roots_visit(struct roots *roots, vlhgc_visitor *visitor);

/* Finds the objects that words on the C stacks point at or into, and returns the number of words.
 * They are known until they are forgotten. */
size_t vlhgc_roots_find_ambiguous(struct roots *roots);
void vlhgc_roots_forget_ambiguous(struct roots *roots);

#define EACH_AMBIGUOUS_REGION(roots, r) \
    EACH_BIT ((roots)->ambiguous_regions, (roots)->ambiguous_end, r)

#define EACH_AMBIGUOUS_OBJECT(roots, object)       \
    EACH_AMBIGUOUS_REGION (roots, object##_region) \
        EACH_OBJECT_IN ((roots)->space, (roots)->ambiguous, object##_region, object)

#endif
