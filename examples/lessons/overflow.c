/* Lesson 5: so many cards point into one region that its list overflows. */
#include "lesson.h"

static void report(vlhgc_mutator *m, uint64_t cycle, const char *when, const struct node *popular) {
    static const char *const states[] = {"accurate", "overflowed", "stable", "rebuilding"};
    vlhgc_region_stats region = region_holding(m, popular);
    printf("%5" PRIu64 "  %-32s  %-10s  %7" PRIu64 "\n", cycle, when, states[region.list_state],
           region.cards);
}

/* Makes the first `count` fans point at the popular node, and the others at nothing. */
static void point(vlhgc_mutator *m, struct node *fans, struct node *popular, long count) {
    for (; fans; fans = fans->next)
        vlhgc_store(m, &fans->other, fans->number <= count ? popular : NULL);
}

static void run(vlhgc_mutator *m) {
    struct node *fans = list_new(m, 100), *popular = NULL;
    VLHGC_ROOTS(m, &fans, &popular);
    grow_old(m);
    popular = node_new(m, 0);
    printf("cycle  %-32s  card list   entries\n", "after");

    point(m, fans, popular, 100);
    struct result result = collect(m, VLHGC_PARTIAL);
    report(m, result.cycle, "100 fans, a partial collection", popular);

    point(m, fans, popular, 5);
    result = collect(m, VLHGC_PARTIAL);
    report(m, result.cycle, "5 fans, a partial collection", popular);
    printf("           it took %u regions of the nursery\n", result.reasons[VLHGC_NURSERY]);

    result = collect(m, VLHGC_MARK_INCREMENT);
    report(m, result.cycle, "the start of a global mark", popular);
    while (result.mark.phase != VLHGC_MARK_IDLE)
        result = collect(m, VLHGC_MARK_INCREMENT);
    report(m, result.cycle, "its end", popular);
}

int main(void) {
    vlhgc_mutator *m = lesson_begin("card_list_limit=40 mark_step=4K");
    run(m);
    lesson_end(m);
    return 0;
}
