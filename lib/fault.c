#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/fault.h"

void vlhgc_fault(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "vlhgc: %s\n", message);
    abort();
}
