/* The machine that runs code, and its stack. */
#ifndef SCHEME_VM_H
#define SCHEME_VM_H

#include "code.h"
#include "runtime.h"

struct stack {
    value *bottom; /* the lowest frame; bottom[-1] returns to an UNDERFLOW */
    value *top;    /* where the roots end: set before anything that Moves */
    value *limit;  /* a frame that would start beyond this spills those below it */
    size_t widest_frame;
    value segment; /* the frames below the lowest are the first `length` slots of this */
    size_t length;
};

extern struct stack stack;

/* ---- stack.c ---- */

void stack_open(void);

/* Forgets every frame. */
void stack_reset(void);

/* Announces that a frame may come to have so many registers. */
void stack_expect_frame(size_t registers);

/* Moves the frames below `fp` to the heap, and the one from there to stack.top to the bottom. */
void stack_spill(value *fp);

/* Brings frames back. Returns where the frame would be that returns to them, or NULL if none. */
value *stack_refill(void);

/* ---- vm.c ---- */

/* Calls the built-in procedure of that name, and returns when nothing is left to do. */
void vm_run(const char *name);

#endif
