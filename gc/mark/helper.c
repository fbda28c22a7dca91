#include "gc/mark/helper.h"

#include "lib/clock.h"

static void work_beside_program(void *data, unsigned index) {
    struct mark *mark = data;
    uint64_t start_ns = clock_ns();
    (void)index;
    while (!load_byte(&mark->helper.interrupt) && vlhgc_mark_step(mark, SLICE_BYTES, false))
        continue;
    uint64_t spent_ns = clock_ns() - start_ns;
    mark->helper.spent_ns += spent_ns;
    mark->helper.tracing_ns += is_marking(mark) ? spent_ns : 0;
}

void vlhgc_mark_helper_resume(struct mark *mark) {
    ASSERT(mark->state != MARK_CLOSING);
    if (mark->helper.offered || !may_use_helpers(mark->space->options))
        return;
    if (mark->state == MARK_TRACING ? !helper_can_trace(mark)
                                    : mark->state == MARK_IDLE || mark->ran_dry)
        return;
    store_byte(&mark->helper.interrupt, false);
    mark->helper.offered = vlhgc_pool_offer(mark->helper.pool, work_beside_program, mark, 1);
}

void vlhgc_mark_helper_interrupt(struct mark *mark) {
    store_byte(&mark->helper.interrupt, true);
}

void vlhgc_mark_helper_suspend(struct mark *mark) {
    if (!mark->helper.offered)
        return;
    vlhgc_mark_helper_interrupt(mark);
    vlhgc_pool_withdraw(mark->helper.pool);
    mark->helper.offered = false;
}
