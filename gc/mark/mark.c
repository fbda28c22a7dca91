/* The states of the global mark, and what partial collections do to it. trace.c has its loop. */
#include "gc/mark/mark.h"

#include <stdlib.h>

#include "gc/mark/ending.h"
#include "gc/mark/helper.h"
#include "gc/region/frontier.h"
#include "gc/region/objects.h"
#include "gc/region/space.h"
#include "gc/region/sweep.h"
#include "gc/remset/unread.h"

void vlhgc_mark_lay_out(struct mark *mark, struct layout *layout, struct space *space) {
    mark->space = space;
    mark->regions = place(layout, reserved_regions(space), sizeof *mark->regions);
    mark->overflowed = place(layout, divide_up(reserved_regions(space), 64), sizeof(uint64_t));
    for (size_t i = 0; i < space->options->workers; i++)
        mark->tallies[i] = place(layout, reserved_regions(space), sizeof(uint64_t));
    uint64_t limit = space->options->heap_limit;
    mark->packets = packets_in(vlhgc_layout_place(layout, most_packet_bytes(limit), 0), limit);
    mark->grey.packets = mark->deferred.packets = &mark->packets;
}

bool vlhgc_mark_init(struct mark *mark, struct remset *remset, struct notes *notes,
                     struct pool *pool) {
    mark->remset = remset;
    mark->notes = notes;
    mark->helper.pool = pool;
    mark->recovering = NO_REGION;
    vlhgc_space_add_side_table(
        mark->space, (struct side_table){mark->packets.memory.start, PREPARED_DIVISOR, false, 0});
    mark->tracers = calloc(mark->space->options->workers, sizeof *mark->tracers);
    if (mark->tracers)
        vlhgc_mark_use_tracers(mark, 1);
    return mark->tracers && extent_holds(&mark->packets.memory, KEPT_PACKET_BYTES);
}

void vlhgc_mark_destroy(struct mark *mark) {
    free(mark->tracers);
}

/* The pages of the others stay untouched. */
void vlhgc_mark_use_tracers(struct mark *mark, size_t count) {
    for (; mark->tracer_count < count; mark->tracer_count++) {
        mark->tracers[mark->tracer_count].mark = mark;
        mark->tracers[mark->tracer_count].bytes = mark->tallies[mark->tracer_count];
    }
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
    vlhgc_mark_trim_packets(mark);
}

void vlhgc_mark_end_sweep(struct mark *mark) {
    move(mark, MARK_SWEEPING, MARK_IDLE);
    vlhgc_sweep_end(mark->space);
}

static bool never(const void *data, word item) {
    (void)data, (void)item;
    return false;
}

static void filter_grey(struct mark *mark, item_test *stays, const void *data) {
    vlhgc_work_filter(&mark->tracers->work, stays, data);
    vlhgc_bag_filter(&mark->grey, stays, data);
    vlhgc_bag_filter(&mark->deferred, stays, data);
}

void vlhgc_mark_cancel(struct mark *mark) {
    if (is_marking(mark)) {
        vlhgc_mark_honour_verdict(mark);
        vlhgc_mark_leave_notes(mark);
    }
    move(mark, mark->state, MARK_IDLE);
    filter_grey(mark, never, NULL);
    EACH_BIT (mark->overflowed, mark->space->region_count, r)
        vlhgc_mark_clear_overflow(mark, r);
    mark->recovering = NO_REGION;
    vlhgc_mark_add_up(mark); /* so that the tracers start from zero */
    vlhgc_sweep_discard_marks(mark->space);
    vlhgc_regions_set_marking(mark->space, false);
}

/* Only a pause works on notes, and does that first. */
static bool step_of_marking(struct mark *mark, uint64_t bytes, bool in_pause) {
    if (in_pause && vlhgc_verdict_has_work(mark->notes)) {
        vlhgc_mark_dismiss_assistants(mark);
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

void vlhgc_mark_add_up(struct mark *mark) {
    for (size_t i = 0; i < mark->tracer_count; i++) {
        for (region_id r = 0; r < mark->space->region_count; r++) {
            mark->regions[r].bytes += mark->tallies[i][r];
            mark->tallies[i][r] = 0;
        }
    }
}

/* What region/frontier.h has prepared stays. */
void vlhgc_mark_trim_packets(struct mark *mark) {
    size_t prepared_bytes =
        mark->space->regions_in_use * mark->space->region_bytes / PREPARED_DIVISOR;
    if (!mark->packets.in_use)
        vlhgc_blocks_restart(&mark->packets, max_of(KEPT_PACKET_BYTES, prepared_bytes));
}

void vlhgc_mark_expect_white(struct mark *mark, region_id r) {
    mark->regions[r].may_be_grey = true;
}

/* ---- What partial collections do to it ---- */

static bool is_outside_set(const void *geometry, word item) {
    return !(flags_at(geometry, item_address(item)) & IN_SET);
}

void vlhgc_mark_forget_set(struct mark *mark, const struct collection_set *set) {
    bool among_work = false;
    EACH_IN_SET (set, member) {
        region_id r = member->region;
        if (member->has_bits)
            vlhgc_bitmap_clear(mark->space, mark->space->marked, r);
        among_work |= mark->regions[r].may_be_grey;
        vlhgc_mark_clear_overflow(mark, r);
        if (mark->recovering == r)
            mark->recovering = NO_REGION;
        mark->regions[r] = (struct marked_region){0};
        for (size_t i = 0; i < mark->tracer_count; i++)
            mark->tallies[i][r] = 0;
    }
    if (among_work)
        filter_grey(mark, is_outside_set, &mark->space->geometry);
}

void vlhgc_mark_push(struct mark *mark, const word *objects, size_t count) {
    for (size_t i = vlhgc_bag_put(&mark->grey, objects, count); i < count; i++)
        vlhgc_mark_overflow(mark, objects[i]);
}

void vlhgc_mark_count_copies(struct mark *mark, region_id r, size_t bytes) {
    fetch_and_add(&mark->regions[r].bytes, bytes);
}

void vlhgc_mark_adopt(struct mark *mark, region_id r) {
    const struct space *space = mark->space;
    for (size_t i = first_bit_of(space, r) / 64; i < first_bit_of(space, r + 1) / 64; i++)
        if (space->live[i]) /* the others are zero, and perhaps not resident */
            space->marked[i] = space->live[i];
    mark->regions[r].bytes = region_at(space, r)->used_bytes;
}
