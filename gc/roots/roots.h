/* Roots: the slots outside the heap from which the program reaches its objects.
 *
 * A precise root is known to be a slot, so the collector may update it. The words of some
 * ranges, and with `conservative=on` those on C stacks, are ambiguous roots: each may be a
 * reference or a number, so the object that it seems to name is kept, and must not move. The caller
 * holds the heap's lock. */
#ifndef VLHGC_ROOTS_ROOTS_H
#define VLHGC_ROOTS_ROOTS_H

#include "gc/region/object_set.h"
#include "gc/region/visit.h"
#include "lib/list.h"
#include "lib/stack.h"

/* What a root or a stack needs to sleep; sleepers.h. */
struct sleeper {
    bool is_stack;
    uint8_t may_sleep;
    uint8_t asleep;        /* all of it, so it is on the list of those */
    uint64_t touched_from; /* the lowest slot since the last stop; or UNTOUCHED */
    struct objects {
        word **each;
        size_t count, capacity;
    } proxies, pinned;
};
#define UNTOUCHED UINT64_MAX

/* A range of slots, or a callback, that the program has registered. */
struct vlhgc_root {
    struct link link;
    word *first_slot;
    size_t count;
    word *const *top; /* if not NULL, it ends the slots in place of `count` */
    vlhgc_roots_fn *visit;
    void *data;
    bool ambiguous;
    bool shows_weak; /* it has shown a weak slot */
    struct sleeper sleeper;
    char name[];
};

/* A thread's own stack, or a coroutine's. */
struct vlhgc_stack {
    struct link link;
    struct vlhgc_frame_ *frames; /* as they were when its thread last stopped or left it */
    struct c_stack memory;
    struct sleeper sleeper;
};

struct roots {
    struct link registered, stacks; /* that are awake */
    struct link sleeping_roots, sleeping_stacks;
    size_t stack_count;
    bool any_may_sleep, any_shows_weak;

    struct space *space;
    struct object_set ambiguous; /* what the ambiguous roots name */
};

void vlhgc_roots_lay_out(struct roots *roots, struct layout *layout, struct space *space);

/* False without memory. */
bool vlhgc_roots_init(struct roots *roots);

/* Frees every root and stack that is left. */
void vlhgc_roots_destroy(struct roots *roots);

/* Registers a copy of `fields`. NULL without memory. */
vlhgc_root *vlhgc_roots_add(struct roots *roots, const char *name, const vlhgc_root *fields);
void vlhgc_roots_remove(vlhgc_root *root);

void vlhgc_roots_add_stack(struct roots *roots, vlhgc_stack *stack);
void vlhgc_roots_remove_stack(struct roots *roots, vlhgc_stack *stack);

/* Records the state of the stack that the calling thread is on. It needs no lock. */
void vlhgc_roots_save_stack(vlhgc_stack *stack, struct vlhgc_frame_ *frames, bool conservative);

/* Shows every slot of the precise roots that is awake. A slot may be shown more than once. */
void vlhgc_roots_visit(struct roots *roots, vlhgc_visitor *visitor);

/* The same for the roots that may have weak slots. */
void vlhgc_roots_visit_weak(struct roots *roots, vlhgc_visitor *visitor);

/* Finds the objects that the ambiguous roots point at or into, and returns the number of words.
 * They are known until they are forgotten. */
size_t vlhgc_roots_find_ambiguous(struct roots *roots);
void vlhgc_roots_forget_ambiguous(struct roots *roots);

#define EACH_AMBIGUOUS_REGION(roots, r) EACH_SET_REGION (&(roots)->ambiguous, r)
#define EACH_AMBIGUOUS_OBJECT(roots, object) \
    EACH_MEMBER (&(roots)->ambiguous, (roots)->space, object)

/* ---- For this folder alone ---- */

static inline size_t slot_count(const vlhgc_root *root) {
    return root->top ? (size_t)(*root->top - root->first_slot) : root->count;
}

void vlhgc_frames_visit(const vlhgc_stack *stack, vlhgc_visitor *visitor);

/* Shows each object that a word of a C stack may name. Returns the number of words. */
typedef void found_fn(void *data, word *object);
size_t vlhgc_stack_search(struct space *space, const vlhgc_stack *stack, found_fn *found,
                          void *data);

#endif
