/* Threads, coroutines and fork.
 *
 * A collection waits until every attached thread has stopped in a call that Moves, or is inside a
 * blocking section. No signal is used. A thread that is attached to several heaps which other
 * threads also use must be in a blocking section of all but the one that it is calling. */
#ifndef VLHGC_THREADS_H
#define VLHGC_THREADS_H

#include <vlhgc.h>

#ifdef __cplusplus
extern "C" {
#endif

VLHGC_API void vlhgc_poll_slowly_(vlhgc_mutator *m);

/* Lets a collection run: another thread's, or one that many stores have made due. Put it in loops
 * that may not allocate. Moves. */
static inline void vlhgc_poll(vlhgc_mutator *m) {
    if (__builtin_expect(vlhgc_byte_(&m->stop_, 0), 0))
        vlhgc_poll_slowly_(m);
}

/* Bracket anything that may wait. In between, collections go on without this thread, so it must
 * leave its mutator, its roots and all objects alone, except the raw data of pinned ones. It must
 * not leave the block of a VLHGC_ROOTS, by exiting or otherwise. Sections nest. Both Move, and
 * both preserve errno. */
VLHGC_API void vlhgc_blocking_begin(vlhgc_mutator *m);
VLHGC_API void vlhgc_blocking_end(vlhgc_mutator *m);

/* A coroutine's stack. It has root frames of its own, and with `conservative=on` its used part is
 * scanned. A stack that holds root frames must be resumed by the thread that left it. */
typedef struct vlhgc_stack vlhgc_stack;

/* NULL without memory. Only memory that the coroutine has used is ever read. */
VLHGC_API vlhgc_stack *vlhgc_stack_new(vlhgc_heap *heap, void *lowest, size_t bytes);

/* No thread may be running on it. Its roots end here. */
VLHGC_API void vlhgc_stack_free(vlhgc_heap *heap, vlhgc_stack *stack);

/* Call it just before each switch, with nothing that Moves in between. NULL names the thread's
 * own stack. */
VLHGC_API void vlhgc_stack_switch(vlhgc_mutator *m, vlhgc_stack *to);

/* Bracket fork: prepare before it, which Moves, and then one of the other two. In the child only
 * this mutator remains, and a log goes on only if its path has %p. */
VLHGC_API void vlhgc_fork_prepare(vlhgc_mutator *m);
VLHGC_API void vlhgc_fork_parent(vlhgc_mutator *m);
VLHGC_API void vlhgc_fork_child(vlhgc_mutator *m);

#ifdef __cplusplus
}
#endif
#endif
