/* The states of the global mark, and what partial collections do to it. trace.c has its loop. */
#include "gc/mark/mark.h"

#include <string.h>

#include "gc/mark/ending.h"
#include "gc/mark/helper.h"
#include "gc/object/items.h"
#include "gc/region/frontier.h"
#include "gc/region/objects.h"
#include "gc/region/space.h"
#include "gc/region/sweep.h"
#include "gc/remset/card_list.h"
#include "gc/remset/unread.h"
#include "lib/memory.h"

void vlhgc_mark_lay_out(struct mark *mark, struct layout *layout, struct space *space) {
    mark->space = space;
    mark->regions = place(layout, reserved_regions(space), sizeof *mark->regions);
    size_t bytes = most_stack_bytes(space->options->heap_limit);
    mark->stack_memory = vlhgc_layout_place(layout, bytes, 0);
    mark->deferred_memory = vlhgc_layout_place(layout, bytes, 0);
    mark->stack = (word *)mark->stack_memory.start;
    mark->deferred = (word *)mark->deferred_memory.start;
}

bool vlhgc_mark_init(struct mark *mark, struct remset *remset, struct notes *notes,
                     struct pool *pool) {
    mark->remset = remset;
    mark->notes = notes;
    mark->helper.pool = pool;
    mark->recovering = NO_REGION;
    vlhgc_space_add_side_table(mark->space,
                               (struct side_table){mark->stack, PREPARED_DIVISOR, false, 0});
    return extent_holds(&mark->stack_memory, KEPT_STACK_WORDS * sizeof(word));
}

/* ---- The state machine ---- */

static void move(struct mark *mark, enum mark_state from, enum mark_state to) {
    ASSERT(mark->state == from && !mark->helper.offered);
    mark->state = to;
}

void vlhgc_mark_start(struct mark *mark, struct roots *roots, vlhgc_copy_forward_stats *counts) {
    struct space *space = mark->space;
    ASSERT(!space->eden_regions && !has_grey(mark));
    move(mark, MARK_IDLE, MARK_TRACING);
    mark->objects = mark->bytes = mark->helper.spent_ns = mark->helper.tracing_ns = 0;
    mark->ran_dry = mark->held_up = false;
    mark->counts = counts;
    mark->note_work = 0;
    for (region_id r = 0; r < space->region_count; r++) {
        const struct region *region = region_at(space, r);
        mark->regions[r] = (struct marked_region){.judged = has_objects(region),
                                                  .may_be_grey = has_objects(region),
                                                  .first_group = region->group};
    }
    vlhgc_regions_set_marking(space, true);
    vlhgc_mark_shade_roots(mark, roots);
    vlhgc_verdict_start(mark->notes);
    vlhgc_mark_work_on_notes(mark, SLICE_BYTES); /* a few pins may be what holds the heap */
}

void vlhgc_mark_after_partial(struct mark *mark) {
    if (mark->state == MARK_TRACING && !any_is_unread(mark->remset))
        move(mark, MARK_TRACING, MARK_CLOSING);
}

void vlhgc_mark_program_runs(struct mark *mark) {
    if (mark->state == MARK_CLOSING)
        move(mark, MARK_CLOSING, MARK_TRACING);
}

/* A list that has lasted through the mark has heard of every reference into its region. */
static void conclude_region(struct mark *mark, region_id r) {
    struct space *space = mark->space;
    if (region_at(space, r)->list_state == VLHGC_LIST_REBUILDING)
        vlhgc_card_list_rebuilt(mark->remset, r);
    vlhgc_region_measured(space, r, mark->regions[r].bytes);
    vlhgc_region_review_pins(space, r);
    if (mark->regions[r].judged)
        vlhgc_region_examined(space, r, age_of(space->options, judged_group(mark, r)));
    if (!mark->regions[r].bytes) {
        vlhgc_remset_forget_region(mark->remset, r);
        vlhgc_space_release(space, r);
    }
}

void vlhgc_mark_finish(struct mark *mark) {
    ASSERT(!has_grey(mark) && mark->notes->verdict.stage == STAGE_SETTLED);
    move(mark, MARK_CLOSING, MARK_SWEEPING);
    vlhgc_mark_leave_notes(mark);
    mark->ran_dry = false;
    vlhgc_sweep_begin(mark->space);
    EACH_REGION (mark->space, r)
        conclude_region(mark, r);
    vlhgc_regions_set_marking(mark->space, false);
    vlhgc_mark_trim_stack(mark);
}

void vlhgc_mark_end_sweep(struct mark *mark) {
    move(mark, MARK_SWEEPING, MARK_IDLE);
    vlhgc_sweep_end(mark->space);
}

void vlhgc_mark_cancel(struct mark *mark) {
    if (is_marking(mark)) {
        vlhgc_mark_honour_verdict(mark);
        vlhgc_mark_leave_notes(mark);
    }
    move(mark, mark->state, MARK_IDLE);
    mark->depth = mark->deferred_count = mark->overflowed_regions = 0;
    mark->recovering = NO_REGION;
    vlhgc_sweep_discard_marks(mark->space);
    vlhgc_regions_set_marking(mark->space, false);
}

/* Only a pause works on notes, and does that first. */
static bool step_of_marking(struct mark *mark, uint64_t bytes, bool in_pause) {
    if (in_pause && vlhgc_verdict_has_work(mark->notes)) {
        vlhgc_mark_work_on_notes(mark, bytes);
        return vlhgc_verdict_has_work(mark->notes) || has_grey(mark);
    }
    return mark_may_trace(mark->notes) && vlhgc_mark_trace(mark, bytes, in_pause);
}

bool vlhgc_mark_step(struct mark *mark, uint64_t bytes, bool in_pause) {
    ASSERT(mark->state != MARK_IDLE);
    bool more =
        is_marking(mark) ? step_of_marking(mark, bytes, in_pause) : vlhgc_sweep_step(mark->space);
    bool left_for_pause = has_grey(mark) || vlhgc_verdict_has_work(mark->notes);
    store_byte(&mark->ran_dry, !more && !left_for_pause);
    if (!in_pause && !more)
        store_byte(&mark->held_up, left_for_pause);
    return more;
}

/* What region/frontier.h has prepared stays. */
void vlhgc_mark_trim_stack(struct mark *mark) {
    size_t prepared_bytes =
        mark->space->regions_in_use * mark->space->region_bytes / PREPARED_DIVISOR;
    size_t kept = max_of(KEPT_STACK_WORDS, prepared_bytes / sizeof(word));
    vlhgc_memory_release(mark->stack + kept,
                         excess(mark->stack_memory.committed, kept * sizeof(word)));
    vlhgc_memory_release(mark->deferred, mark->deferred_memory.committed);
}

/* ---- What partial collections do to it ---- */

/* Moves the items outside the set to the front, and counts them. */
static size_t keep_outside_set(const struct mark *mark, word *items, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!(flags_at(&mark->space->geometry, item_address(items[i])) & IN_SET))
            items[kept++] = items[i];
    return kept;
}

void vlhgc_mark_forget_set(struct mark *mark, const struct collection_set *set) {
    bool on_stack = false;
    EACH_IN_SET (set, member) {
        if (member->has_bits)
            vlhgc_bitmap_clear(mark->space, mark->space->marked, member->region);
        on_stack |= mark->regions[member->region].may_be_grey;
        mark->overflowed_regions -= mark->regions[member->region].overflowed;
        if (mark->recovering == member->region)
            mark->recovering = NO_REGION;
        mark->regions[member->region] = (struct marked_region){0};
    }
    if (!on_stack)
        return;
    mark->depth = keep_outside_set(mark, mark->stack, mark->depth);
    mark->deferred_count = keep_outside_set(mark, mark->deferred, mark->deferred_count);
}

void vlhgc_mark_push(struct mark *mark, const word *objects, size_t count) {
    if (mark_has_room(mark, count)) {
        memcpy(mark->stack + mark->depth, objects, count * sizeof(word));
        mark->depth += count;
        return;
    }
    for (size_t i = 0; i < count; i++)
        vlhgc_mark_overflow(mark, (const word *)objects[i]);
}

void vlhgc_mark_count_copies(struct mark *mark, region_id r, size_t bytes) {
    mark->regions[r].bytes += bytes;
}

void vlhgc_mark_adopt(struct mark *mark, region_id r) {
    const struct space *space = mark->space;
    for (size_t i = first_bit_of(space, r) / 64; i < first_bit_of(space, r + 1) / 64; i++)
        if (space->live[i]) /* the others are zero, and perhaps not resident */
            space->marked[i] = space->live[i];
    mark->regions[r].bytes = region_at(space, r)->used_bytes;
}
