/* The benchmarks' numeric arguments. */
#ifndef BENCH_ARGUMENTS_H
#define BENCH_ARGUMENTS_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Complains, and returns false, unless all of `text` is a number in the range. */
static inline bool read_number(const char *what, const char *text, long least, long most,
                               long *number) {
    char *end;
    *number = strtol(text, &end, 10);
    if (end != text && !*end && *number >= least && *number <= most)
        return true;
    fprintf(stderr, "%s must be a whole number from %ld to %ld, not '%s'\n", what, least, most,
            text);
    return false;
}

#endif
