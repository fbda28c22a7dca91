/* Cuts one reserved range into tables, each of which is committed only as far as it is used.
 *
 *     | small tables | a large table ......... | another ......... |
 *     '-- committed -+-----------'             '----'
 *
 * The system keeps a record for each run of pages with the same access, and allows a process only
 * about 65,000 of them. A table that is partly committed takes two. So the small ones stand
 * together, and are committed whole.
 *
 * The same code lays the tables out twice: once to measure, and once to place. */
#ifndef VLHGC_LIB_LAYOUT_H
#define VLHGC_LIB_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

#include "lib/basics.h"

/* Tables are committed in steps of the largest page that any system has. */
#define COMMIT_STEP_BYTES (64 * KIB)

/* A table's range, of which the first part is committed. */
struct extent {
    char *start;
    size_t bytes, committed;
};

/* Commits at least the first `bytes`. False if it has not so many, or the system refuses. */
bool vlhgc_extent_grow(struct extent *extent, size_t bytes);

static inline bool extent_holds(struct extent *extent, size_t bytes) {
    return LIKELY(bytes <= extent->committed) || vlhgc_extent_grow(extent, bytes);
}

/* Gives up all beyond the first `bytes`, if the system takes it. */
void vlhgc_extent_shrink(struct extent *extent, size_t bytes);

/* Large tables that grow in step. */
enum { MAX_TABLES = 192 };
struct tables {
    struct extent each[MAX_TABLES];
    size_t count;
};

/* Commits so large a part of each. */
bool vlhgc_tables_grow(struct tables *tables, size_t part, size_t whole);

struct layout {
    char *small_start, *large_start; /* NULL while only measuring */
    size_t small_bytes, large_bytes; /* placed so far */
    size_t most_small_bytes;         /* of one small table */
    struct tables *in_step;
    bool refused; /* a table could not be made readable */
};

enum placement {
    IN_STEP = 1,  /* it joins `in_step`; any other table is grown by its owner */
    READABLE = 2, /* beyond what is committed it reads as zero */
    NEVER_SMALL = 4
};

/* The next table. `placement` combines the values above. */
struct extent vlhgc_layout_place(struct layout *layout, size_t bytes, unsigned placement);

/* The usual case. */
static inline void *place(struct layout *layout, size_t count, size_t item_bytes) {
    return vlhgc_layout_place(layout, count * item_bytes, IN_STEP).start;
}

#endif
