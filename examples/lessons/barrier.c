/* Lesson 2: how a partial collection finds the young objects that only old ones refer to. */
#include "lesson.h"

static void report(vlhgc_mutator *m, const char *before) {
    vlhgc_copy_forward_stats work = collect(m, VLHGC_PARTIAL).work;
    printf("%-30s  %5" PRIu64 "  %10" PRIu64 "  %6" PRIu64 "\n", before, work.dirty_cards,
           work.remembered_cards, work.copy_objects);
}

static void run(vlhgc_mutator *m) {
    struct node *old = list_new(m, 100);
    VLHGC_ROOTS(m, &old);
    grow_old(m);
    printf("%-30s  dirty  remembered  copied\n", "before the cycle");
    report(m, "nothing");

    vlhgc_store(m, &old->other, node_new(m, 1));
    report(m, "a young node stored in an old");
    printf("    its region's card list has %" PRIu64 " entry\n",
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
}
