/* The steps that partial and global collections share, from a chosen set to an aged heap. */
#include "gc/cycle/collector.h"
#include "gc/heap/card_list.h"
#include "gc/heap/cards.h"
#include "gc/heap/eden.h"
#include "gc/heap/space.h"
#include "gc/trace/compact.h"
#include "gc/trace/detail.h"
#include "gc/trace/mark.h"
#include "gc/trace/sweep.h"
#include "lib/clock.h"

struct survival vlhgc_survival_of(vlhgc_heap *heap, uint64_t allocated_bytes) {
    return (struct survival){
        .groups = heap->groups,
        .group_count = heap->group_count,
        .regions = heap->stats,
        .region_count = heap->region_count,
        .max_age = (unsigned)heap->options.max_age,
        .age_unit_bytes = heap->collector->sizing.eden_regions * heap->region_bytes,
        .allocated_bytes = allocated_bytes,
    };
}

static struct survival survival_now(vlhgc_heap *heap) {
    return vlhgc_survival_of(heap,
                             heap->allocated_bytes - heap->collector->sizing.collected_at_bytes);
}

size_t vlhgc_collection_begin(vlhgc_heap *heap) {
    vlhgc_eden_close(heap);
    size_t count = vlhgc_roots_find_ambiguous(heap);
    for (size_t i = 0; i < count; i++)
        heap->stats[region_of(&heap->geometry, (word *)heap->work_stack[i])].pinned = true;
    struct survival survival = survival_now(heap);
    vlhgc_survival_begin(&survival);
    return count;
}

/* Every member takes new card-list entries, in case some of its objects stay. */
void vlhgc_collection_add(vlhgc_heap *heap, size_t r, vlhgc_reason reason, bool in_place) {
    vlhgc_region_stats *stats = &heap->stats[r];
    struct region *region = &heap->regions[r];
    in_place |= stats->pinned || stats->kind == VLHGC_REGION_SPINE;
    heap->set.members[heap->set.count++] = (vlhgc_collected){
        .region = (uint32_t)r,
        .group = stats->group,
        .reason = reason,
        .outcome = in_place ? VLHGC_SWEPT : VLHGC_EVACUATED,
        .eden = stats->eden,
        .pinned = stats->pinned,
        .used_bytes = stats->used_bytes,
        .projected_live_bytes = stats->projected_live_bytes,
        .cards = stats->cards,
    };
    stats->collected = true;
    stats->defragment_target = false;
    region->kept_bytes = 0;
    region->aborted = region->unswept = false;
    vlhgc_space_set_flags(heap, r, IN_SET | TRACKED | (in_place ? IN_PLACE : 0));
    heap->work.non_evacuate_region_count += in_place;
    heap->work.eden_evacuate_region_count += !in_place && stats->eden;
    heap->work.non_eden_evacuate_region_count += !in_place && !stats->eden;
}

static void gather_cards(vlhgc_heap *heap) {
    uint64_t start_ns = clock_ns();
    heap->work.dirty_cards = vlhgc_cards_compress(heap);
    if (logs_objects(heap))
        vlhgc_detail_dirty_cards(heap);
    EACH_IN_SET (heap, member)
        heap->work.remembered_cards += vlhgc_card_list_flush(heap, member->region);
    heap->list_work.rebuild_compressed_card_table_times_us = (double)(clock_ns() - start_ns) / 1e3;
    vlhgc_card_list_clear_from_set(heap);
    heap->list_work.clear_from_region_references_times_us = (double)(clock_ns() - start_ns) / 1e3;
    vlhgc_cards_exclude_set(heap);
}

static void trace(vlhgc_heap *heap, const struct trace_plan *plan) {
    struct detail_list *details = logs_objects(heap) ? vlhgc_detail_before(heap) : NULL;
    EACH_IN_SET (heap, member)
        if (!member->eden)
            vlhgc_bitmap_clear(heap, heap->live, member->region);
    if (is_marking(heap))
        vlhgc_mark_forget_set(heap);
    vlhgc_pause_phase(heap, VLHGC_PHASE_ROOTS);
    vlhgc_trace_roots(heap, plan);
    vlhgc_pause_phase(heap, VLHGC_PHASE_TRACE);
    vlhgc_trace_rest(heap);
    vlhgc_pause_phase(heap, VLHGC_PHASE_REFERENCES);
    vlhgc_trace_references(heap);
    vlhgc_trace_end(heap);
    if (details)
        vlhgc_detail_after(heap, details);
}

static void sweep_member(vlhgc_heap *heap, vlhgc_collected *member) {
    size_t r = member->region;
    struct region *region = &heap->regions[r];
    bool copied_out = member->outcome == VLHGC_EVACUATED;
    if (region->aborted) {
        member->outcome = VLHGC_ABORTED;
        heap->work.aborted = true;
        EACH_OBJECT (heap, r, object)
            object[-1] &= ~KEPT;
    }
    if (heap->stats[r].kind == VLHGC_REGION_SPINE) {
        heap->work.double_mapped_arraylets_candidates++;
        heap->work.double_mapped_arraylets_cleared += !region->kept_bytes;
    }
    vlhgc_survival_survived(&heap->groups[member->group], member->survived_bytes,
                            copied_out ? member->survived_bytes - region->kept_bytes : 0);
    vlhgc_survival_measured(&heap->stats[r], region->kept_bytes);
    if (!region->kept_bytes) {
        heap->stats[r].dark_matter_bytes = 0;
        if (member->outcome == VLHGC_SWEPT)
            member->outcome = VLHGC_EVACUATED;
    } else if (member->outcome == VLHGC_COMPACTED) {
        vlhgc_sweep_after(heap, r, region->top);
    } else {
        vlhgc_sweep(heap, r);
    }
}

static void sweep_set(vlhgc_heap *heap) {
    EACH_IN_SET (heap, member)
        sweep_member(heap, member);
    vlhgc_reclaim_measure(heap, true);
    EACH_IN_SET (heap, member) {
        heap->stats[member->region].collected = false;
        if (!heap->regions[member->region].kept_bytes)
            vlhgc_space_release(heap, member->region);
        else if (is_marking(heap))
            vlhgc_mark_adopt(heap, member->region);
    }
}

static void age(vlhgc_heap *heap) {
    struct survival survival = survival_now(heap);
    vlhgc_survival_after(&survival);
    vlhgc_survival_age(&survival);
    EACH_REGION (heap, r) {
        if (heap->options.conservative)
            heap->stats[r].pinned = heap->regions[r].pin_count > 0;
        if ((heap->geometry.flags[r] & (OLD | IN_SET)) != OLD)
            vlhgc_space_settle_flags(heap, r);
    }
    heap->eden_regions = 0;
    heap->collector->outside_bytes_at_collection = heap->outside_bytes;
    EACH_LINKED (struct mutator, mutator, &heap->mutators)
        mutator->dirtied_cards = 0;
}

void vlhgc_collection_run(vlhgc_heap *heap, const struct trace_plan *plan, size_t sparse_bytes) {
    vlhgc_cycle *cycle = &heap->collector->pause.cycle;
    struct survival survival = survival_now(heap);
    vlhgc_survival_before(&survival);
    vlhgc_reclaim_measure(heap, false);
    vlhgc_pause_phase(heap, VLHGC_PHASE_CARDS);
    gather_cards(heap);
    trace(heap, plan);
    if (plan->compacting) {
        vlhgc_pause_phase(heap, VLHGC_PHASE_COMPACT);
        vlhgc_compact(heap, sparse_bytes);
    }
    vlhgc_pause_phase(heap, VLHGC_PHASE_SWEEP);
    vlhgc_cards_reset(heap);
    sweep_set(heap);
    vlhgc_pause_phase(heap, VLHGC_PHASE_FINISH);
    age(heap);
    cycle->compacted = plan->compacting;
    cycle->swept = true;
}
