/* When a new array is left unread, and when it is read; remset/unread.h tells the story. */
#include "gc/cycle/collector.h"

void vlhgc_read_for_allocation(vlhgc_heap *heap, size_t bytes) {
    struct reader *reader = &heap->collector->reader;
    if (any_is_unread(&heap->remset))
        vlhgc_unread_read(&heap->remset,
                          vlhgc_bytes_to_read(&heap->options,
                                              heap->space.allocated_bytes - reader->last_at_bytes,
                                              bytes));
    reader->last_at_bytes = heap->space.allocated_bytes;
}

/* A plain trace callback can only show all of its object's slots at once. */
static bool can_be_read_in_pieces(const struct type *types, word header) {
    if (!is_irregular(types, header))
        return has_slots(types, header);
    const struct type *type = &types[vlhgc_header_type_(header)];
    return type->visited && (type->spec->trace_range ||
                             (type->spec->tail == VLHGC_REFERENCE_TAIL && !type->spec->trace));
}

/* The spine of a huge array that is all of eden; or NO_REGION. */
static region_id huge_new_array(const struct space *space) {
    region_id r = bits_find(space->indexes[INDEX_EDEN], 0, space->region_count, true);
    if (r == space->region_count)
        return NO_REGION;
    const struct region *region = region_at(space, r);
    if (!region->large || space->eden_regions > 1 + region->leaves)
        return NO_REGION;
    word header = header_of(large_object(space, r));
    return region->used_bytes > most_bytes_read_at_once(space->options) &&
                   can_be_read_in_pieces(space->types, header)
               ? r
               : NO_REGION;
}

/* A program that makes one huge array after another would keep a mark from ever closing. So once
 * a mark has waited for one, the next makes a long pause. */
bool vlhgc_read_before_partial(vlhgc_heap *heap, bool all) {
    struct reader *reader = &heap->collector->reader;
    region_id array = huge_new_array(&heap->space);
    all |= array != NO_REGION && reader->held_up_mark && heap->mark.ran_dry;
    if (any_is_unread(&heap->remset))
        vlhgc_unread_read(&heap->remset, all ? UNLIMITED : most_bytes_read_at_once(&heap->options));
    bool leaves_unread = array != NO_REGION && !all;
    if (leaves_unread)
        vlhgc_unread_set(&heap->remset, array, region_at(&heap->space, array)->used_bytes);
    reader->held_up_mark = is_marking(&heap->mark) && any_is_unread(&heap->remset);
    return leaves_unread;
}
