#include "lib/layout.h"

#include "lib/fault.h"
#include "lib/memory.h"

bool vlhgc_extent_grow(struct extent *extent, size_t bytes) {
    if (bytes <= extent->committed)
        return true;
    size_t end = round_up(bytes, COMMIT_STEP_BYTES);
    if (end > extent->bytes ||
        !vlhgc_memory_commit(extent->start + extent->committed, end - extent->committed))
        return false;
    extent->committed = end;
    return true;
}

void vlhgc_extent_shrink(struct extent *extent, size_t bytes) {
    size_t end = round_up(bytes, COMMIT_STEP_BYTES);
    if (end < extent->committed &&
        vlhgc_memory_decommit(extent->start + end, extent->committed - end))
        extent->committed = end;
}

bool vlhgc_tables_grow(struct tables *tables, size_t part, size_t whole) {
    for (struct extent *each = tables->each; each < tables->each + tables->count; each++)
        if (!extent_holds(each, divide_up(each->bytes * part, whole)))
            return false;
    return true;
}

/* Tiny tables share pages, but not cache lines. */
static struct extent place_small(struct layout *layout, size_t bytes) {
    size_t alignment = bytes < COMMIT_STEP_BYTES ? 2 * CACHE_LINE_BYTES : COMMIT_STEP_BYTES;
    size_t offset = round_up(layout->small_bytes, alignment);
    layout->small_bytes = offset + bytes;
    return (struct extent){layout->small_start ? layout->small_start + offset : NULL, bytes, bytes};
}

struct extent vlhgc_layout_place(struct layout *layout, size_t bytes, unsigned placement) {
    if (bytes <= layout->most_small_bytes && !(placement & NEVER_SMALL))
        return place_small(layout, bytes);
    struct extent extent = {.bytes = round_up(bytes, COMMIT_STEP_BYTES)};
    size_t offset = layout->large_bytes;
    layout->large_bytes += extent.bytes;
    if (!layout->large_start)
        return extent;
    extent.start = layout->large_start + offset;
    if (placement & READABLE && !vlhgc_memory_make_readable(extent.start, extent.bytes))
        layout->refused = true;
    if (placement & IN_STEP) {
        ASSERT(layout->in_step->count < MAX_TABLES);
        layout->in_step->each[layout->in_step->count++] = extent;
    }
    return extent;
}
