/* Lesson 2: how a partial collection finds the young objects that only old ones refer to. */
#include "lesson.h"

static void report(vlhgc_mutator *m, const char *before) {
    struct result result = collect(m, VLHGC_PARTIAL);
    printf("%5" PRIu64 "  %-30s  %5" PRIu64 "  %10" PRIu64 "  %6" PRIu64 "\n", result.cycle, before,
           result.work.dirty_cards, result.work.remembered_cards, result.work.copy_objects);
}

static void run(vlhgc_mutator *m) {
    struct node *old = list_new(m, 100);
    VLHGC_ROOTS(m, &old);
    grow_old(m);
    printf("cycle  %-30s  dirty  remembered  copied\n", "before it");
    report(m, "nothing");

    vlhgc_store(m, &old->other, node_new(m, 1));
    report(m, "a young node stored in an old");
    printf("           its region's card list has %" PRIu64 " entry\n",
           region_holding(m, old->other).cards);
    report(m, "nothing");
    report(m, "nothing");

    for (int i = 0; i < 50; i++)
        vlhgc_store(m, &old->other, node_new(m, i));
    report(m, "50 stores into that old node");
    grow_old(m);

    struct node *young = node_new(m, 0);
    VLHGC_ROOTS(m, &young);
    for (int i = 0; i < 50; i++)
        vlhgc_store(m, &young->other, node_new(m, i));
    report(m, "50 stores into a young node");
}

int main(void) {
    vlhgc_mutator *m = lesson_begin("");
    run(m);
    lesson_end(m);
    return 0;
}
