/* The program's side of the heap: its threads, their stacks, and its other roots. */
#ifndef VLHGC_HEAP_ROOTS_H
#define VLHGC_HEAP_ROOTS_H

#include <sys/types.h>

#include "gc/heap/object.h"
#include "lib/stack.h"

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

struct mutator {
    struct link link;
    vlhgc_mutator fast; /* what the inline paths see */
    vlhgc_heap *heap;
    size_t region; /* the eden region that it allocates in, or NO_REGION */
    char *region_end;
    unsigned context;
    unsigned attachments, blocking_depth;
    bool running; /* a pause must wait for it */
    bool finalizing;
    uint64_t allocations; /* counted under `stress` */
    uint64_t dirtied_cards, card_quota;
    bool must_check_in; /* its next allocation goes to the scheduler */
    pthread_t thread;
    pid_t thread_id;
    vlhgc_stack own_stack, *stack;
};

static inline struct mutator *mutator_of(const vlhgc_mutator *m) {
    return (struct mutator *)((const char *)m - offsetof(struct mutator, fast));
}

/* Shows every slot of the precise roots. A slot may be shown more than once. */
void vlhgc_roots_visit(vlhgc_heap *heap, vlhgc_visitor *visitor);

/* With `conservative=on`, finds the objects that words on the C stacks point at or into, and lists
 * each once at the bottom of the work stack. Returns their number. */
size_t vlhgc_roots_find_ambiguous(vlhgc_heap *heap);

#endif
