#include "gc/mark/ending.h"

#include "gc/region/objects.h"

/* Going through a note takes about as long as marking so many bytes. */
enum { BYTES_PER_NOTE = 16 };

static void keep(void *tracer, word *slot, bool in_heap) {
    (void)in_heap; /* scanning the holder has remembered the slot */
    vlhgc_mark_shade_slot(tracer, slot);
}

void vlhgc_mark_work_on_notes(struct mark *mark, uint64_t bytes) {
    size_t done = vlhgc_verdict_step(
        mark->notes, divide_up(min_of(bytes, INT64_MAX), BYTES_PER_NOTE), keep, mark, mark->counts);
    store_word(&mark->note_work, mark->note_work + done * BYTES_PER_NOTE);
}

bool vlhgc_mark_next_stage(struct mark *mark) {
    ASSERT(mark->state == MARK_CLOSING && !has_grey(mark) && !vlhgc_verdict_has_work(mark->notes));
    if (!mark_may_trace(mark->notes))
        return false;
    EACH_REGION (mark->space, r)
        if (mark->regions[r].bytes != region_at(mark->space, r)->used_bytes)
            vlhgc_verdict_condemn(mark->notes, r);
    vlhgc_verdict_pass(mark->notes);
    return true;
}

/* Without its `live` bit, a dead object cannot be found by an ambiguous root. */
void vlhgc_mark_honour_verdict(struct mark *mark) {
    const struct space *space = mark->space;
    if (!verdict_is_final(mark->notes))
        return;
    vlhgc_mark_work_on_notes(mark, UINT64_MAX);
    EACH_REGION (space, r) {
        if (!region_is_condemned(mark->notes, r))
            continue;
        for (size_t i = first_bit_of(space, r) / 64; i < first_bit_of(space, r + 1) / 64; i++)
            space->live[i] &= space->marked[i];
    }
}

void vlhgc_mark_leave_notes(struct mark *mark) {
    vlhgc_supply_close(&mark->notes->store, &mark->supply);
    vlhgc_verdict_end(mark->notes);
}

void vlhgc_mark_acquit(struct mark *mark, word *object) {
    ASSERT(!mark->helper.offered);
    if (verdict_is_final(mark->notes))
        vlhgc_fault("a call was given the dead object %p. It was probably kept in an unrooted "
                    "variable across a call that moves objects.",
                    (void *)object);
    vlhgc_mark_shade_slot(mark, &(word){encoded(&mark->space->geometry, object)});
}
