/* Defragmentation: after a mark, sparse regions become targets, and the partial collections that
 * follow empty them. The holes of the others are filled by survivors.
 *
 * A region can be emptied only if it has a card list, so the mark first rebuilds the dropped ones.
 * The tests that are made here are those of policy/emptying.h and policy/yield.h. */
#include "gc/cycle/collector.h"
#include "gc/policy/emptying.h"
#include "gc/remset/card_list.h"

static bool has_references(const struct space *space, region_id spine) {
    return has_slots(space->types, header_of(large_object(space, spine)));
}

/* Collecting a large object means scanning all of it. */
static bool is_too_long_to_scan(const struct space *space, region_id r) {
    const struct region *region = region_at(space, r);
    return region->large && vlhgc_is_too_long_to_scan(space->options, region->used_bytes) &&
           has_references(space, r);
}

/* The limit for the list of a region with so much alive, now or at its best age. */
static uint64_t list_limit_for(const vlhgc_heap *heap, region_id r, uint64_t live_bytes) {
    const struct region *region = region_at(&heap->space, r);
    double ahead = vlhgc_best_survival_ahead(&heap->options, heap->stats.groups, region->group);
    return vlhgc_list_limit(outlook_of(heap),
                            fmin(ahead, ratio(live_bytes, span_bytes(&heap->space, r))));
}

/* Whether emptying a region would make up for a shortage. */
static bool holds_its_holes(const struct region *region) {
    return !region->large && !region->returned_bytes;
}

/* Then it is emptied only to make up for a shortage. */
static bool is_to_be_lent(const vlhgc_heap *heap, const struct region *region) {
    return !region->large &&
           vlhgc_is_pretenuring(outlook_of(heap), context_of(&heap->options, region->group));
}

/* ---- The start of a mark ---- */

static uint64_t live_bytes_after_mark(const vlhgc_heap *heap, region_id r) {
    const struct region *region = region_at(&heap->space, r);
    return scaled(region->used_bytes,
                  vlhgc_live_share(outlook_of(heap), region->group, region->examined_age));
}

/* If regions are short, or were after the last mark, the sparsest get lists of any length. */
void vlhgc_defragment_prepare(vlhgc_heap *heap) {
    const struct space *space = &heap->space;
    const struct outlook *outlook = outlook_of(heap);
    struct densities densities = {0};
    EACH_REGION (space, r)
        if (holds_its_holes(region_at(space, r)))
            vlhgc_densities_add(&densities, space->options, live_bytes_after_mark(heap, r));
    struct rationing rationing = vlhgc_ration(
        &densities, max_of(outlook->sizes.shortage_bytes, outlook->history.shortage_after_mark));
    EACH_REGION (space, r) {
        const struct region *region = region_at(space, r);
        if (takes_cards(region) || is_too_long_to_scan(space, r))
            continue;
        uint64_t live_bytes = live_bytes_after_mark(heap, r);
        bool any_length =
            region->list_state == VLHGC_LIST_OVERFLOWED ||
            (holds_its_holes(region) && vlhgc_ration_take(&rationing, space->options, live_bytes));
        if (!any_length && is_to_be_lent(heap, region))
            continue;
        vlhgc_card_list_start_rebuilding(&heap->remset, r,
                                         any_length ? vlhgc_longest_list(space->options)
                                                    : list_limit_for(heap, r, live_bytes));
    }
}

/* ---- Its end ---- */

static bool can_be_emptied(const struct region *region) {
    return region->state == REGION_OLD && !region->large && !region->pins &&
           region->list_state == VLHGC_LIST_ACCURATE;
}

static struct prospect prospect_of_emptying(const vlhgc_heap *heap, region_id r,
                                            uint64_t live_bytes) {
    return vlhgc_prospect_of_emptying(&heap->options, region_at(&heap->space, r)->used_bytes,
                                      live_bytes, heap->remset.lists[r].count);
}

static void make_target(vlhgc_heap *heap, region_id r, uint64_t live_bytes) {
    vlhgc_region_set_target(&heap->space, r, true);
    vlhgc_card_list_set_limit(&heap->remset, r, vlhgc_longest_list(&heap->options));
    heap->collector->target_live_bytes[r] = live_bytes;
}

/* The regions that the mark has not judged matter if they are dead: there, as in a queue or a lazy
 * stream, a dead object may be keeping all that came after it alive. But one that is only sparse
 * is still being filled. */
static void pick_target(vlhgc_heap *heap, region_id r, struct rationing *rationing,
                        double unjudged_survival) {
    const struct region *region = region_at(&heap->space, r);
    bool judged = heap->mark.regions[r].judged;
    uint64_t live_bytes = scaled(region->used_bytes, judged ? 1 : unjudged_survival);
    struct prospect prospect = prospect_of_emptying(heap, r, live_bytes);
    bool worthwhile;
    if (judged) {
        worthwhile =
            (holds_its_holes(region) && vlhgc_ration_take(rationing, &heap->options, live_bytes)) ||
            (vlhgc_pays_to_empty(prospect) && !is_to_be_lent(heap, region));
    } else {
        prospect.freed_bytes = prospect.used_bytes - prospect.live_bytes;
        worthwhile = vlhgc_gain(outlook_of(heap), prospect) > 0;
    }
    if (worthwhile)
        make_target(heap, r, live_bytes);
}

void vlhgc_defragment_pick_targets(vlhgc_heap *heap, double unjudged_survival) {
    const struct space *space = &heap->space;
    const struct outlook *outlook = outlook_of(heap);
    struct densities densities = {0};
    EACH_REGION (space, r)
        if (can_be_emptied(region_at(space, r)) && holds_its_holes(region_at(space, r)) &&
            heap->mark.regions[r].judged)
            vlhgc_densities_add(&densities, space->options, region_at(space, r)->used_bytes);
    struct rationing rationing = vlhgc_ration(&densities, outlook->sizes.shortage_bytes);
    EACH_REGION (space, r) {
        const struct region *region = region_at(space, r);
        if (age_of(space->options, region->group) <= outlook->history.nursery_age)
            continue;
        if (!region->target)
            vlhgc_card_list_set_limit(&heap->remset, r,
                                      list_limit_for(heap, r, region->used_bytes));
        if (can_be_emptied(region))
            pick_target(heap, r, &rationing, unjudged_survival);
    }
}

/* ---- Partial collections ---- */

/* The first target that there is room for is taken even without the time, so that all get their
 * turn in the end. One that has been pinned since is given up. */
static void choose_targets(vlhgc_heap *heap, struct slack *slack) {
    bool first = true;
    EACH_INDEXED (&heap->space, INDEX_TARGET, r) {
        if (region_at(&heap->space, r)->pins) {
            vlhgc_region_set_target(&heap->space, r, false);
            continue;
        }
        struct slack left = *slack;
        bool fits = vlhgc_slack_take(
            &left, prospect_of_emptying(heap, r, heap->collector->target_live_bytes[r]));
        if ((fits || (first && left.room_bytes >= 0)) &&
            vlhgc_selection_add(heap, r, VLHGC_DEFRAGMENT)) {
            *slack = left;
            first = false;
        }
    }
}

static void choose_large_objects(vlhgc_heap *heap, struct slack *slack) {
    const struct space *space = &heap->space;
    EACH_INDEXED (space, INDEX_LARGE, r) {
        const struct region *region = region_at(space, r);
        if (region->state == REGION_EDEN || region->list_state != VLHGC_LIST_ACCURATE ||
            region->pins)
            continue;
        struct prospect prospect = vlhgc_prospect_of_large(
            space->options, span_bytes(space, r), heap->remset.lists[r].count,
            region->examined_at - region->taken_at, space->allocated_bytes - region->examined_at);
        if (vlhgc_gain(outlook_of(heap), prospect) <= 0 || has_references(space, r))
            continue;
        if (vlhgc_selection_add(heap, r, VLHGC_DEFRAGMENT) && !vlhgc_slack_take(slack, prospect))
            return;
    }
}

void vlhgc_defragment_choose(vlhgc_heap *heap, struct slack slack) {
    choose_targets(heap, &slack);
    choose_large_objects(heap, &slack);
}

/* A region that has just been compacted is as full as it can be made. */
void vlhgc_defragment_review(vlhgc_heap *heap) {
    const struct space *space = &heap->space;
    EACH_IN_SET (&heap->collector->set, member) {
        region_id r = member->region;
        const struct region *region = region_at(space, r);
        if (!has_objects(region) || region->list_state != VLHGC_LIST_ACCURATE)
            continue;
        if (is_too_long_to_scan(space, r))
            vlhgc_card_list_drop(&heap->remset, r, VLHGC_LIST_STABLE);
        if (region->large ||
            !vlhgc_pays_to_empty(prospect_of_emptying(heap, r, region->used_bytes)))
            continue;
        if (member->pinned) /* it is to be reopened (alloc/holes.h) */
            vlhgc_card_list_set_limit(&heap->remset, r, vlhgc_longest_list(&heap->options));
        else if (!heap->collector->plan.compacting)
            make_target(heap, r, region->used_bytes);
    }
}

void vlhgc_defragment_give_up(vlhgc_heap *heap) {
    EACH_INDEXED (&heap->space, INDEX_TARGET, r)
        vlhgc_region_set_target(&heap->space, r, false);
}
