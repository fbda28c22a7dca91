/* Reading a C stack, with the registers of the thread that left it. */
#ifndef VLHGC_LIB_STACK_H
#define VLHGC_LIB_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STACK_COPIED_WORDS = 128 };

struct c_stack {
    const uintptr_t *lowest, *end; /* it grows down from `end` */
    const uintptr_t *top;          /* at the last capture; NULL before the first */
    /* The newest words at that time, registers among them. They outlast the frames that held them,
     * so the thread may return from the capturing call and go on. */
    uintptr_t copied[STACK_COPIED_WORDS];
    void *fake_frames; /* where AddressSanitizer keeps this thread's locals */
};

/* Finds the bounds of the calling thread's own stack. */
bool vlhgc_stack_locate(struct c_stack *stack);

/* Finds them again if the caller is about to pass them: the main thread's stack can outgrow them.
 */
void vlhgc_stack_follow_growth(struct c_stack *stack);

/* Notes the present state. False if the caller is not running on this stack. */
bool vlhgc_stack_capture(struct c_stack *stack);

/* Shows every word that was in use at the last capture. */
void vlhgc_stack_read(const struct c_stack *stack, void (*show)(uintptr_t word, void *data),
                      void *data);

#endif
