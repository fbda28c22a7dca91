/* Lesson 6: two global marks over three old lists, which die at different times. */
#include "lesson.h"

enum { LENGTH = 4 * NODES_PER_REGION };

static bool step(vlhgc_mutator *m) {
    static const char *const phases[] = {"done", "marking", "sweeping"};
    struct result result = collect(m, VLHGC_MARK_INCREMENT);
    printf("    cycle %2" PRIu64 "  %-8s  %3" PRIu64 " nodes marked, %3" PRIu64 " in the heap\n",
           result.cycle, phases[result.mark.phase], result.mark.marked_bytes / NODE_BYTES,
           result.used_bytes / NODE_BYTES);
    return result.mark.phase != VLHGC_MARK_IDLE;
}

static struct node *old_list(vlhgc_mutator *m) {
    struct node *list = list_new(m, LENGTH);
    VLHGC_ROOTS(m, &list);
    grow_old(m);
    return list;
}

static void run(vlhgc_mutator *m) {
    struct node *early = NULL, *late = NULL, *kept = NULL;
    VLHGC_ROOTS(m, &early, &late, &kept);
    early = old_list(m);
    late = old_list(m);
    kept = old_list(m);

    early = NULL;
    printf("one list dies; a partial collection leaves %" PRIu64 " nodes in the heap\n",
           collect(m, VLHGC_PARTIAL).used_bytes / NODE_BYTES);
    puts("the first mark starts");
    step(m);
    late = NULL;
    puts("a second list dies");
    while (step(m))
        continue;
    puts("the second mark starts");
    while (step(m))
        continue;
}

int main(void) {
    vlhgc_mutator *m = lesson_begin("mark_step=12K");
    run(m);
    lesson_end(m);
    return 0;
}
