/* The one way in which the library ends a program: a broken heap must not go on. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "gc/heap/heap.h"

void vlhgc_fault(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "vlhgc: %s\n", message);
    abort();
}
