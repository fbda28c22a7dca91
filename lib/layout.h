/* Cuts one mapping into tables. The same code runs twice: once to measure, and once to place. */
#ifndef VLHGC_LIB_LAYOUT_H
#define VLHGC_LIB_LAYOUT_H

#include <stddef.h>

#include "lib/basics.h"

struct layout {
    char *start; /* NULL while only measuring */
    size_t bytes;
};

/* The next table. It shares no page with another, whatever the system's page size. */
static inline void *place(struct layout *layout, size_t count, size_t item_bytes) {
    const size_t largest_page_bytes = 64 * KIB;
    size_t offset = layout->bytes;
    layout->bytes += divide_up(count * item_bytes, largest_page_bytes) * largest_page_bytes;
    return layout->start ? layout->start + offset : NULL;
}

#endif
