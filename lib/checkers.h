/* What the library tells the tools that check a program's use of memory. Each call does nothing
 * where its tool is absent. lib/memory.h declares those for the heap's own ranges. */
#ifndef VLHGC_LIB_CHECKERS_H
#define VLHGC_LIB_CHECKERS_H

#include <stdbool.h>
#include <stdint.h>

/* Where AddressSanitizer keeps the calling thread's locals, away from its stack; or NULL. */
void *vlhgc_checkers_fake_stack(void);

/* If `address` lies in a frame of such a stack, gives that frame's bounds. */
bool vlhgc_checkers_fake_frame(void *fake_stack, uintptr_t address, void **start, void **end);

bool vlhgc_checkers_is_valgrind(void);

/* Reads a word that may never have been written, or whose frame has ended, and has Valgrind take
 * both the reading and the result as sound. */
uintptr_t vlhgc_checkers_read_unseen(const uintptr_t *address);

#endif
