#include "gc/region/pages.h"

#include "lib/memory.h"

/* A small program stays within the first huge page's worth, and pays for no more than it uses.
 * The space beyond the limit is used sparsely, if at all. */
static void advise_huge(struct space *space, uint64_t from) {
    const struct options *options = space->options;
    uint64_t end = min_of(space->memory.committed, options->heap_limit);
    from = max_of(from, HUGE_PAGE_BYTES);
    if (options->huge_pages && !options->stress)
        vlhgc_memory_advise_huge(space->geometry.start + from, excess(end, from), true);
}

bool vlhgc_pages_commit(struct space *space, uint64_t end) {
    uint64_t from = space->memory.committed;
    if (end <= from)
        return true;
    end = min_of(round_up(end, HUGE_PAGE_BYTES), space->geometry.bytes);
    size_t regions = divide_up(round_up(end, COMMIT_STEP_BYTES), space->region_bytes);
    if (!vlhgc_tables_grow(&space->tables, min_of(regions, reserved_regions(space)),
                           reserved_regions(space)) ||
        !vlhgc_extent_grow(&space->memory, end))
        return false;
    advise_huge(space, from);
    return true;
}
