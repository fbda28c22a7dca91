/* The shared libraries that a heap keeps loaded.
 *
 * A plug-in may be closed while its heap lives on. Code of the heap's can still run after that: in
 * a helper, at the end of a thread, and at exit. So the heap holds on to the library that it is
 * part of, and to those with its trace callbacks, which a helper calls. */
#ifndef VLHGC_API_MODULES_H
#define VLHGC_API_MODULES_H

#include "gc/heap/heap.h"

/* Holds the library with this address until the heap is freed. False without memory. The caller
 * must not have the heap's lock. */
bool vlhgc_modules_hold(vlhgc_heap *heap, uintptr_t address);

/* Lets go of a list that a heap had. */
void vlhgc_modules_let_go(struct module *modules);

#endif
