/* Setting up the collector, and changing its options. */
#include "gc/cycle/collector.h"

#include <stdlib.h>

#include "gc/cycle/schedule.h"
#include "gc/mark/helper.h"
#include "gc/region/frontier.h"

struct collector *vlhgc_collector_new(void) {
    return calloc(1, sizeof(struct collector));
}

void vlhgc_collector_lay_out(vlhgc_heap *heap, struct layout *layout) {
    struct collector *collector = heap->collector;
    struct selector *selector = &collector->selector;
    size_t regions = reserved_regions(&heap->space);
    collector->set.members = place(layout, regions, sizeof *collector->set.members);
    collector->target_live_bytes = place(layout, regions, sizeof *collector->target_live_bytes);
    selector->choices = place(layout, 2 * regions, sizeof *selector->choices);
    selector->chosen = place(layout, divide_up(regions, 64), sizeof *selector->chosen);
    selector->reasons = place(layout, regions, sizeof *selector->reasons);
}

void vlhgc_collector_init(vlhgc_heap *heap) {
    vlhgc_stats_init(&heap->stats, &heap->remset, &heap->mark, outlook_of(heap));
    vlhgc_steering_init(heap);
}

void vlhgc_collector_configure(vlhgc_heap *heap, const struct options *changed) {
    vlhgc_mark_helper_suspend(&heap->mark);
    if (changed->stress) /* which closes pages that the helper there may be about to touch */
        vlhgc_frontier_retreat(&heap->space);
    vlhgc_options_update(&heap->options, changed);
    vlhgc_steering_resize(heap);
    if (!heap->world.stopping)
        vlhgc_mark_helper_resume(&heap->mark, heap->world.mutator_count);
}
