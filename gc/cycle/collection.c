/* The steps that partial and global collections share. */
#include "gc/compact/compact.h"
#include "gc/cycle/collector.h"
#include "gc/debug/detail.h"
#include "gc/region/space.h"
#include "gc/region/sweep.h"
#include "gc/remset/card_list.h"
#include "gc/remset/cards.h"
#include "lib/clock.h"

size_t vlhgc_collection_begin(vlhgc_heap *heap) {
    struct collector *collector = heap->collector;
    EACH_LINKED (struct mutator, mutator, &heap->world.mutators)
        vlhgc_eden_restart(&mutator->allocator);
    vlhgc_eden_close(&heap->eden);
    if (heap->space.interior_pointers)
        vlhgc_eden_index(&heap->space);
    size_t ambiguous_words = vlhgc_roots_find_ambiguous(&heap->roots);
    EACH_AMBIGUOUS_REGION (&heap->roots, r)
        vlhgc_region_pin(&heap->space, r);
    collector->overdrawn = false;
    collector->set.count = 0;
    collector->plan.set = &collector->set;
    vlhgc_steering_before_trace(heap);
    vlhgc_stats_publish(&heap->stats);
    return ambiguous_words;
}

void vlhgc_collection_add(vlhgc_heap *heap, region_id r, vlhgc_reason reason, bool in_place) {
    struct collection_set *set = &heap->collector->set;
    const struct region *region = region_at(&heap->space, r);
    ASSERT(!set->count || set->members[set->count - 1].region < r);
    ASSERT(!must_wait(heap, r));
    in_place = in_place || region->pins || region->large ||
               !vlhgc_notes_reserve_for_copying(&heap->notes, r);
    set->members[set->count++] = (struct member){
        .region = r,
        .reason = reason,
        .outcome = in_place ? VLHGC_SWEPT : VLHGC_EVACUATED,
        .group = region->group,
        .eden = region->state == REGION_EDEN,
        .examined_age = region->examined_age,
        .target = region->target,
        .pinned = region->pins > 0,
        .has_bits = region->state != REGION_EDEN || region->has_bits,
        .used_bytes = region->used_bytes,
        .cards = heap->remset.lists[r].count,
    };
    vlhgc_region_become(&heap->space, r, in_place ? REGION_IN_PLACE : REGION_EVACUATING);
}

/* The member itself is such a destination, for what stays in it. */
void vlhgc_collection_route(vlhgc_heap *heap, destination_fn *destination_of,
                            struct ageing ageing) {
    struct copy_plan *plan = &heap->collector->plan;
    uint64_t settled[(MAX_GROUPS + 63) / 64] = {0};
    EACH_IN_SET (plan->set, member) {
        struct destination *destination = &plan->destinations[member->group];
        if (bit_claim(settled, member->group, false))
            *destination = destination_of(heap, ageing, member->group);
        vlhgc_region_set_group(&heap->space, member->region, destination->group);
        vlhgc_card_list_set_limit(&heap->remset, member->region, destination->list_limit);
    }
}

uint64_t vlhgc_collection_trace(vlhgc_heap *heap) {
    struct copy_plan *plan = &heap->collector->plan;
    struct stats *stats = &heap->stats;
    ASSERT(!heap->space.eden_regions);
    uint64_t roots_ns = vlhgc_pause_ns(heap);

    vlhgc_stats_phase(stats, VLHGC_PHASE_CARDS);
    vlhgc_remset_gather(&heap->remset, plan->set, &stats->copy_forward);
    struct detail_list *details =
        heap->remset.details ? vlhgc_detail_before(heap, plan->set) : NULL;
    vlhgc_copy_begin(&heap->copier, plan, &stats->copy_forward);

    vlhgc_stats_phase(stats, VLHGC_PHASE_ROOTS);
    uint64_t start_ns = clock_ns();
    vlhgc_copy_roots(&heap->copier, &heap->roots);
    roots_ns += clock_ns() - start_ns;

    vlhgc_stats_phase(stats, VLHGC_PHASE_TRACE);
    vlhgc_copy_closure(&heap->copier);

    vlhgc_stats_phase(stats, VLHGC_PHASE_REFERENCES);
    vlhgc_copy_references(&heap->copier);
    if (details)
        vlhgc_detail_after(heap, details);
    vlhgc_copy_end(&heap->copier);
    return roots_ns;
}

void vlhgc_collection_compact(vlhgc_heap *heap, enum thoroughness thoroughness) {
    const struct copy_plan *plan = &heap->collector->plan;
    vlhgc_stats_phase(&heap->stats, VLHGC_PHASE_COMPACT);
    vlhgc_compact(&(struct compaction){
        .space = &heap->space,
        .remset = &heap->remset,
        .roots = &heap->roots,
        .notes = &heap->notes,
        .set = plan->set,
        .sparse_bytes = vlhgc_slides_below(&heap->options, thoroughness),
        .inherited_sparse_bytes = vlhgc_slides_below(&heap->options, PARTIAL_COMPACTION)});
}

static void free_region(vlhgc_heap *heap, region_id r) {
    vlhgc_region_measured(&heap->space, r, 0);
    vlhgc_remset_forget_region(&heap->remset, r);
    vlhgc_space_release(&heap->space, r);
}

static void sweep_member(vlhgc_heap *heap, struct member *member) {
    struct space *space = &heap->space;
    region_id r = member->region;
    bool slid = member->outcome == VLHGC_COMPACTED;
    size_t live_bytes = slid ? region_at(space, r)->used_bytes : member->kept_bytes;
    if (!live_bytes) {
        member->outcome = slid ? VLHGC_COMPACTED : VLHGC_EVACUATED;
        free_region(heap, r);
        return;
    }
    vlhgc_region_measured(space, r, live_bytes);
    vlhgc_region_examined(space, r, age_of(space->options, region_at(space, r)->group));
    vlhgc_sweep(space, r);
    vlhgc_region_become(space, r, REGION_OLD);
    if (is_marking(&heap->mark))
        vlhgc_mark_adopt(&heap->mark, r);
}

void vlhgc_collection_sweep(vlhgc_heap *heap) {
    struct space *space = &heap->space;
    const struct copy_plan *plan = &heap->collector->plan;
    const struct copy_findings *findings = &heap->copier.findings;
    vlhgc_stats_phase(&heap->stats, VLHGC_PHASE_SWEEP);
    vlhgc_cards_reset(&heap->remset);
    EACH_AMBIGUOUS_REGION (&heap->roots, r)
        vlhgc_region_unpin(space, r);
    vlhgc_roots_forget_ambiguous(&heap->roots);
    EACH_IN_SET (plan->set, member)
        sweep_member(heap, member);
    EACH_INDEXED (space, INDEX_SURVIVOR, r) {
        vlhgc_region_become(space, r, REGION_OLD);
        if (!region_at(space, r)->used_bytes) /* its worker lost the race for its only object */
            free_region(heap, r);
    }
    vlhgc_stats_phase(&heap->stats, VLHGC_PHASE_FINISH);
    vlhgc_give_back_excess(heap);
    vlhgc_stats_after_collection(&heap->stats, plan->set, findings->transfers,
                                 findings->transfer_count, plan->compacting);
}
