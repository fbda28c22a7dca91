#include "gc/mark/ending.h"

#include "gc/region/objects.h"
#include "gc/remset/card_list.h"
#include "gc/remset/cards.h"
#include "gc/weak/holders.h"

static void shade(void *data, word *object) {
    struct mark *mark = data;
    vlhgc_mark_shade_slot(mark, &(word){encoded(&mark->space->geometry, object)});
}

static void remember(void *data, const word *home, region_id target) {
    const struct mark *mark = data;
    vlhgc_card_list_add(mark->remset, target, card_of(&mark->space->geometry, home));
}

static void count(void *mark, region_id r, size_t bytes) {
    vlhgc_mark_count_copies(mark, r, bytes);
}

void vlhgc_mark_work_on_notes(struct mark *mark, uint64_t bytes) {
    size_t most_notes = divide_up(min_of(bytes, INT64_MAX), MARKED_BYTES_PER_NOTE);
    struct marker marker = {.mark = mark, .shade = shade, .remember = remember, .count = count};
    size_t done = vlhgc_verdict_step(mark->notes, most_notes, &marker, mark->counts);
    mark->objects += marker.objects;
    store_word(&mark->bytes, mark->bytes + marker.bytes);
    store_word(&mark->note_work, mark->note_work + done * MARKED_BYTES_PER_NOTE - marker.bytes);
}

bool vlhgc_mark_review_entries(struct mark *mark) {
    if (mark_may_trace(mark->notes))
        vlhgc_holders_shade_unkeyed(mark->notes, &(struct marker){.mark = mark, .shade = shade});
    return has_grey(mark);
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
    for (size_t i = 0; i < mark->tracer_count; i++)
        vlhgc_supply_close(&mark->notes->store, &mark->tracers[i].supply);
    vlhgc_verdict_end(mark->notes);
}

void vlhgc_mark_acquit(struct mark *mark, word *object) {
    ASSERT(!mark->helper.offered);
    const struct geometry *g = &mark->space->geometry;
    if (is_dead(mark->notes, object))
        vlhgc_fault("a call was given the dead object %p. It was probably kept in an unrooted "
                    "variable across a call that moves objects.",
                    (void *)object);
    if (bit_claim(mark->space->marked, bit_of(g, object), false))
        count(mark, region_of(g, object), object_bytes(object));
}
