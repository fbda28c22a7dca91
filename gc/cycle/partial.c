/* A partial collection: eden, and whichever older regions promise the most for the time. */
#include "gc/cycle/collector.h"

void vlhgc_partial_collection(vlhgc_heap *heap, vlhgc_cause cause, bool drain_all) {
    vlhgc_pause_begin(heap, VLHGC_PARTIAL, cause);
    struct trace_plan plan = {.ambiguous_count = vlhgc_collection_begin(heap)};
    vlhgc_collection_set_choose(heap, &plan, drain_all);
    vlhgc_collection_run(heap, &plan, heap->region_bytes - heap->region_bytes / 8);
    EACH_IN_SET (heap, member)
        if (holds_objects(&heap->stats[member->region]))
            vlhgc_defragment_review(heap, member->region);
    vlhgc_collection_set_learn(heap);
    vlhgc_sizing_after_partial(heap);
    heap->collector->pacing.may_finish = is_marking(heap);
    vlhgc_pause_end(heap);
}
