/* Grey objects that find no room on the stack; object/items.h tells the story.
 *
 * One that is left out is counted as black at once. Each object that is pushed again is taken off
 * its region's count, as reading it will add it. */
#include "gc/mark/mark.h"

void vlhgc_mark_overflow(struct mark *mark, const word *object) {
    struct marked_region *region = &mark->regions[region_of(&mark->space->geometry, object)];
    region->bytes += object_bytes(object);
    mark->overflowed_regions += !region->overflowed;
    region->overflowed = true;
}

/* The regions take turns, so that one that overflows again has gathered more by then. */
static void choose_region(struct mark *mark) {
    const struct space *space = mark->space;
    region_id r = mark->recovered_bit * WORD_BYTES / space->region_bytes;
    do
        r = (r + 1) % space->region_count;
    while (!mark->regions[r].overflowed);
    mark->regions[r].overflowed = false;
    mark->overflowed_regions--;
    mark->recovering = r;
    mark->recovered_bit = first_bit_of(space, r);
}

void vlhgc_mark_recover(struct mark *mark) {
    enum { BATCH = 1024 }; /* leaves most of even the least stack to what they refer to */
    const struct space *space = mark->space;
    ASSERT(!mark->depth && has_left_out(mark));
    if (mark->recovering == NO_REGION)
        choose_region(mark);
    struct marked_region *region = &mark->regions[mark->recovering];
    region->may_be_grey = true;
    while (mark->depth < BATCH) {
        word *object = next_object_in(space, space->marked, mark->recovering, mark->recovered_bit);
        if (!object) {
            mark->recovering = NO_REGION;
            return;
        }
        region->bytes -= object_bytes(object);
        mark->stack[mark->depth++] = (word)object;
        mark->recovered_bit = bit_of(&space->geometry, object) + 1;
    }
}
