/* The one way in which the library ends a program: a broken heap must not go on. */
#ifndef VLHGC_LIB_FAULT_H
#define VLHGC_LIB_FAULT_H

#include "lib/basics.h"

/* Prints "vlhgc: " and the message, and aborts. */
__attribute__((noreturn, format(printf, 1, 2))) void vlhgc_fault(const char *format, ...);

/* Assertions stay in the optimised build, so none stands in a loop over objects or slots. */
#define ASSERT(condition)        \
    (LIKELY(condition) ? (void)0 \
                       : vlhgc_fault("%s:%d: not true: %s", __FILE__, __LINE__, #condition))

#endif
