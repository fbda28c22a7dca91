/* Lesson 4: a copy-forward runs out of room. `copy_limit` stands in for a nearly full heap. */
#include "lesson.h"

static void run(vlhgc_mutator *m) {
    struct node *list = list_new(m, 8 * NODES_PER_REGION);
    VLHGC_ROOTS(m, &list);
    list_new(m, 4 * NODES_PER_REGION); /* garbage */
    printf("the list adds up to %ld\n", list_sum(list));

    struct result result = collect(m, VLHGC_PARTIAL);
    printf("cycle %" PRIu64 " aborted: %s\n", result.cycle, result.work.aborted ? "yes" : "no");
    printf("nodes: %" PRIu64 " copied, %" PRIu64 " marked in place\n", result.work.copy_objects,
           result.work.scan_objects);
    printf("regions: %u freed, %u kept\n", result.outcomes[VLHGC_EVACUATED],
           result.regions - result.outcomes[VLHGC_EVACUATED]);
    printf("the list adds up to %ld\n", list_sum(list));
}

int main(void) {
    vlhgc_mutator *m = lesson_begin("copy_limit=12K");
    run(m);
    lesson_end(m);
    return 0;
}
