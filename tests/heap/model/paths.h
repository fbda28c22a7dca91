/* Which ways of allocating and of reusing memory a run has come by. The public statistics do not
 * tell them apart, so paths.c looks into the heap, as no other file of the model does. It only
 * counts: no check depends on what it sees. */
#ifndef VLHGC_TESTS_PATHS_H
#define VLHGC_TESTS_PATHS_H

#include "tests/heap/model/model.h"

/* What has happened to a region in the last cycle, and since. */
struct region_history {
    const void *last_allocator;
    bool had_returned_pages, was_inherited;
};

struct paths {
    vlhgc_heap *heap;
    struct region_history *histories; /* by region; zero at first */
    uint64_t *counts;                 /* by enum path */
};

size_t most_regions(const vlhgc_heap *heap);

/* For a thread's new object; for a trace callback in a pause; and for the end of a cycle. */
void count_allocation_paths(const struct paths *paths, const void *thread, const void *address);
void count_tracing_paths(const struct paths *paths);
void count_cycle_paths(const struct paths *paths, const vlhgc_cycle *cycle);

/* At the end of a cycle: gives every context the record that it needs for that, or takes it away.
 */
void set_pretenuring(const struct paths *paths, bool pretenuring);

#endif
