#include "tests/heap/model/paths.h"

#include <vlhgc/inspect.h>

#include "gc/cycle/collector.h"

size_t most_regions(const vlhgc_heap *heap) {
    return reserved_regions(&heap->space);
}

/* The thread has its buffer in the region, so no other changes what is read here. */
void count_allocation_paths(const struct paths *paths, const void *thread, const void *address) {
    const struct space *space = &paths->heap->space;
    region_id r = vlhgc_region_of(paths->heap, address);
    const struct region *region = region_at(space, r);
    struct region_history *history = &paths->histories[r];
    paths->counts[SHARED_REGION] += history->last_allocator && history->last_allocator != thread;
    history->last_allocator = thread;
    enum mark_stage stage = paths->heap->notes.verdict.stage;
    if (stage >= STAGE_REVIVING && stage <= STAGE_DESTROYING)
        paths->counts[RAN_WHILE_REVIVING + stage - STAGE_REVIVING]++;
    if (!region->mixed)
        return;
    if (region->state == REGION_EDEN)
        paths->counts[space->marking ? REOPENED_IN_A_MARK : REOPENED]++;
    else
        paths->counts[space->marking ? LENT_IN_A_MARK : LENT]++;
    paths->counts[ALLOCATED_IN_RETURNED_PAGES] += history->had_returned_pages;
}

/* An overflow may be over by the end of its cycle. */
void count_tracing_paths(const struct paths *paths) {
    paths->counts[COPIER_OVERFLOWED] += load_byte(&paths->heap->copier.overflowed);
    paths->counts[MARK_OVERFLOWED] += load_word(&paths->heap->mark.overflowed_regions) > 0;
}

/* Whether the region's returned pages were still unused when the cycle began. */
static bool had_returned_pages(const struct paths *paths, region_id r) {
    return paths->histories[r].had_returned_pages && !paths->histories[r].last_allocator;
}

void count_cycle_paths(const struct paths *paths, const vlhgc_cycle *cycle) {
    const struct space *space = &paths->heap->space;
    paths->counts[space->marking ? LEFT_UNREAD_IN_A_MARK : LEFT_UNREAD] +=
        any_is_unread(&paths->heap->remset);
    const struct link *sleeping = &paths->heap->roots.sleeping_roots;
    paths->counts[ROOT_SLEPT] += sleeping->next != sleeping;
    for (size_t i = 0; i < cycle->collection_set_count; i++) {
        const vlhgc_collected *member = &cycle->collection_set[i];
        bool took_more = member->outcome == VLHGC_COMPACTED &&
                         cycle->regions[member->region].used_bytes > member->survived_bytes;
        paths->counts[SLID_INTO_RETURNED_PAGES] +=
            took_more && had_returned_pages(paths, member->region);
        paths->counts[COLLECTED_INHERITED] += paths->histories[member->region].was_inherited;
    }
    for (size_t i = 0; i < cycle->transfer_count; i++)
        paths->counts[COPIED_INTO_RETURNED_PAGES] +=
            had_returned_pages(paths, cycle->transfers[i].to_region);
    for (region_id r = 0; r < space->region_count; r++) {
        const struct region *region = region_at(space, r);
        paths->histories[r] = (struct region_history){.had_returned_pages = has_objects(region) &&
                                                                            region->returned_bytes,
                                                      .was_inherited = region->inherited};
    }
}

void set_pretenuring(const struct paths *paths, bool pretenuring) {
    uint64_t bytes = pretenuring ? 2 * paths->heap->options.heap_limit : 0;
    for (size_t context = 0; context < MAX_CONTEXTS; context++)
        outlook_of(paths->heap)->history.tenures[context] = (struct tenure){true, bytes, bytes};
}
