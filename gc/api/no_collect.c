/* Sections in which allocation does not collect. A cycle that falls due is postponed: the thread
 * raises its own flag for polls, and catches up at its next safepoint. */
#include "gc/api/allocate.h"

void vlhgc_no_collect_begin(vlhgc_mutator *m) {
    mutator_of(m)->no_collect_depth++;
}

void vlhgc_no_collect_end(vlhgc_mutator *m) {
    if (!mutator_of(m)->no_collect_depth--)
        vlhgc_fault("vlhgc_no_collect_end was called outside a section");
}

char *vlhgc_room_without_pause(struct mutator *mutator, size_t bytes) {
    LOCKED_HEAP(held, mutator->heap);
    bool due = false;
    char *start = vlhgc_schedule_allocation_without_pause(mutator, bytes, &due);
    if (due)
        postpone(mutator);
    return start;
}

bool vlhgc_catch_up(struct mutator *mutator) {
    bool postponed = mutator->postponed, stress = mutator->postponed_stress;
    mutator->postponed = mutator->postponed_stress = false;
    if (!mutator->world->stopping) /* the next stop may have begun while it was parked */
        store_byte(&mutator->fast.stop_, false);
    if (stress)
        vlhgc_schedule_stress(mutator);
    return postponed;
}
