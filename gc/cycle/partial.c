/* A partial collection: eden, and whichever older regions promise the most for the time. This is
 * the collector's everyday work, and the place to start reading. */
#include "gc/cycle/collector.h"

/* Survivors that stay in the nursery will be collected again at once, so they need their list
 * whatever its length. The others keep one as far as the ages ahead of them promise garbage. */
static struct destination destination_of(const vlhgc_heap *heap, struct ageing ageing,
                                         unsigned from_group) {
    const struct options *options = &heap->options;
    unsigned group = vlhgc_next_group(options, from_group);
    if (age_of(options, group) <= ageing.nursery_age)
        return (struct destination){.group = (uint16_t)group,
                                    .list_limit = (uint32_t)vlhgc_longest_list(options)};
    double survival = vlhgc_best_survival_ahead(options, heap->stats.groups, group);
    return (struct destination){
        .group = (uint16_t)group,
        .promoted = true,
        .first_refilled = (uint16_t)vlhgc_first_group_to_refill(outlook_of(heap), group),
        .list_limit = (uint32_t)vlhgc_list_limit(outlook_of(heap), survival)};
}

/* The kind of object that the last collection found the program storing into, if one stands out. */
static word header_to_pack(const vlhgc_heap *heap) {
    const vlhgc_copy_forward_stats *counts = &heap->stats.copy_forward;
    struct vote vote = heap->copier.findings.stored_into;
    uint64_t survivors = counts->copy_objects + counts->scan_objects;
    return vlhgc_is_worth_packing(header_bytes(vote.leader), vote.lead, survivors) ? vote.leader
                                                                                   : 0;
}

uint64_t vlhgc_partial_collection(vlhgc_heap *heap, vlhgc_cause cause, bool drain_all) {
    struct collector *collector = heap->collector;
    struct space *space = &heap->space;
    const struct outlook *outlook = outlook_of(heap);
    vlhgc_pause_begin(heap, VLHGC_PARTIAL, cause);
    size_t ambiguous_words = vlhgc_collection_begin(heap);
    bool eden_is_unread = vlhgc_read_before_partial(heap, drain_all);

    /* 1. Decide how to age the heap, how to collect, and what the pause has to spare. */
    uint64_t eden_bytes =
        eden_is_unread ? 0 : vlhgc_steering_new_heap_bytes(heap) - heap->eden.lent_bytes;
    uint64_t room_bytes =
        excess(free_bytes(space), outlook->census.denied_bytes) + outlook->census.hole_bytes;
    struct ageing ageing = vlhgc_decide_ageing(outlook);
    struct method method = vlhgc_decide_method(outlook, eden_bytes, drain_all ? 0 : room_bytes,
                                               collector->packed_header != 0);
    method.compacting &= !eden_is_unread;
    struct slack slack =
        drain_all ? UNLIMITED_SLACK : vlhgc_slack(outlook, eden_bytes, method.old_room_bytes);
    collector->plan.compacting = method.compacting;
    collector->plan.packed_header = collector->packed_header;

    /* 2. Choose the regions. */
    vlhgc_select(heap, ageing, method, slack);
    vlhgc_stats_before_collection(&heap->stats, &collector->set);

    /* 3. Age the heap, and settle where the survivors go. */
    if (ageing.tick) {
        vlhgc_regions_age(space);
        vlhgc_stats_tick(&heap->stats);
    }
    vlhgc_collection_route(heap, destination_of, ageing);

    /* 4. Find what is alive, and free the rest. */
    uint64_t roots_ns = vlhgc_collection_trace(heap);
    if (method.compacting)
        vlhgc_collection_compact(heap, PARTIAL_COMPACTION);
    vlhgc_collection_sweep(heap);

    /* 5. Learn from it, and size the next eden. */
    vlhgc_defragment_review(heap);
    collector->packed_header = header_to_pack(heap);
    uint64_t spent_ns = vlhgc_steering_after_partial(heap, ageing, ambiguous_words, roots_ns);
    vlhgc_mark_after_partial(&heap->mark);
    vlhgc_pause_end(heap);
    return spent_ns + (heap->options.deterministic ? 0 : heap->stats.cycle.stop_ns);
}
