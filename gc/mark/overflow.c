/* Grey objects that find no room in the bag; object/work.h tells the story.
 *
 * One that is left out is counted as black at once. Each object that is pushed again is taken off
 * its region's count, as reading it will add it. Assistants are idle while the leader pushes. */
#include "gc/mark/mark.h"

void vlhgc_mark_overflow(void *data, word item) {
    struct mark *mark = data;
    const word *object = vlhgc_item_object(mark->space, item);
    region_id r = region_of(&mark->space->geometry, object);
    if (!piece_slots(item)) /* or else it has been counted */
        fetch_and_add(&mark->regions[r].bytes, object_bytes(object));
    if (bit_claim(mark->overflowed, r, true))
        fetch_and_add(&mark->overflowed_regions, 1);
}

void vlhgc_mark_clear_overflow(struct mark *mark, region_id r) {
    store_word(&mark->overflowed_regions, mark->overflowed_regions - bit_test(mark->overflowed, r));
    bit_assign(mark->overflowed, r, false);
}

/* The regions take turns, so that one that overflows again has gathered more by then. */
static void choose_region(struct mark *mark) {
    const struct space *space = mark->space;
    size_t next = mark->recovered_bit * WORD_BYTES / space->region_bytes + 1;
    size_t end = load_word(&space->region_count); /* the program may be adding one */
    size_t r = bits_find(mark->overflowed, next, end, true);
    if (r == end)
        r = bits_find(mark->overflowed, 0, end, true);
    vlhgc_mark_clear_overflow(mark, r);
    mark->recovering = r;
    mark->recovered_bit = first_bit_of(space, r);
}

void vlhgc_mark_recover(struct mark *mark) {
    enum { BATCH = 1024 }; /* leaves most of the stack to what they refer to */
    const struct space *space = mark->space;
    struct tracer *leader = mark->tracers;
    ASSERT(!has_work_at_hand(mark) && has_left_out(mark));
    if (mark->recovering == NO_REGION)
        choose_region(mark);
    mark->regions[mark->recovering].may_be_grey = true;
    while (leader->work.depth < BATCH) {
        word *object = next_object_in(space, space->marked, mark->recovering, mark->recovered_bit);
        if (!object) {
            mark->recovering = NO_REGION;
            return;
        }
        leader->bytes[mark->recovering] -= object_bytes(object);
        leader->work.stack[leader->work.depth++] = (word)object;
        mark->recovered_bit = bit_of(&space->geometry, object) + 1;
    }
}
