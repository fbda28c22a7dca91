/* What goes back to the system, and when. region/pages.h does it. */
#include "gc/policy/memory.h"
#include "gc/cycle/collector.h"
#include "gc/region/frontier.h"
#include "gc/region/pages.h"
#include "gc/region/sweep.h"

/* Nothing can be put behind a large object. A pinned region cannot be emptied, but one that this
 * pause has collected may be eden again in a moment. */
static bool has_unwanted_pages(const vlhgc_heap *heap, region_id r, bool urgent) {
    const struct space *space = &heap->space;
    const struct region *region = region_at(space, r);
    if (region->large)
        return urgent ||
               vlhgc_has_lasted(outlook_of(heap), space->allocated_bytes - region->taken_at);
    return bit_test(space->indexes[INDEX_PINNED], r) &&
           region->examined_at != space->allocated_bytes;
}

/* Returns the work that is left. */
static uint64_t return_unwanted(vlhgc_heap *heap, bool urgent, uint64_t work) {
    struct space *space = &heap->space;
    uint64_t returned_before = space->returned_bytes;
    uint64_t stranded = urgent ? outlook_of(heap)->census.stranded_hole_bytes : 0;
    EACH_INDEXED (space, INDEX_FREE_PAGES, r) {
        if (!work)
            break;
        const struct region *region = region_at(space, r);
        if (!has_unwanted_pages(heap, r, urgent) && (region->large || !stranded))
            continue;
        stranded = excess(stranded, resident_hole_bytes(space, region));
        work = excess(work, vlhgc_pages_return(space, r));
    }
    if (space->returned_bytes != returned_before)
        vlhgc_steering_resize(heap);
    return work;
}

void vlhgc_give_back_after_partial(vlhgc_heap *heap) {
    struct space *space = &heap->space;
    const struct outlook *outlook = outlook_of(heap);
    uint64_t work =
        return_unwanted(heap, vlhgc_much_is_stranded(outlook), vlhgc_returned_in_a_pause(outlook));
    vlhgc_notes_trim(&heap->notes, false);
    vlhgc_pages_trim(space,
                     max_of(vlhgc_bytes_to_keep(outlook), excess(committed_bytes(space), work)));
}

void vlhgc_give_back_stranded(vlhgc_heap *heap) {
    return_unwanted(heap, true, UNLIMITED);
}

void vlhgc_give_back_excess(vlhgc_heap *heap) {
    struct space *space = &heap->space;
    EACH_INDEXED (space, INDEX_FREE_PAGES, r) {
        if (held_bytes(space) <= heap->options.heap_limit)
            break;
        vlhgc_pages_return(space, r);
    }
    vlhgc_pages_trim(space, heap->options.heap_limit);
}

void vlhgc_give_back_pages(vlhgc_heap *heap, uint64_t wanted_free_bytes) {
    struct space *space = &heap->space;
    EACH_REGION (space, r) {
        if (free_bytes(space) >= wanted_free_bytes)
            break;
        vlhgc_sweep_if_due(space, r);
        if (bit_test(space->indexes[INDEX_FREE_PAGES], r))
            vlhgc_pages_return(space, r);
    }
    vlhgc_steering_resize(heap);
}

/* Between marks, nothing needs the second bitmap or a deep stack. */
static void give_back_tables(vlhgc_heap *heap) {
    vlhgc_copy_trim_packets(&heap->copier);
    vlhgc_notes_trim(&heap->notes, true);
    if (heap->mark.state != MARK_IDLE)
        return;
    vlhgc_sweep_discard_marks(&heap->space);
    vlhgc_mark_trim_packets(&heap->mark);
}

bool vlhgc_give_back_all(vlhgc_heap *heap, uint64_t spare_bytes, uint64_t work) {
    struct space *space = &heap->space;
    EACH_INDEXED (space, INDEX_FREE_PAGES, r) {
        if (!work)
            break;
        work = excess(work, vlhgc_pages_return(space, r));
    }
    uint64_t kept = held_bytes(space) + spare_bytes;
    bool done = work && committed_bytes(space) - min_of(work, committed_bytes(space)) <= kept;
    vlhgc_pages_trim(space, max_of(kept, excess(committed_bytes(space), work)));
    if (done) {
        give_back_tables(heap);
        vlhgc_frontier_retreat(space);
        vlhgc_pages_rest(space);
    }
    vlhgc_steering_resize(heap);
    return done;
}
