/* Lesson 1: a small list is copied until it leaves the nursery, among much garbage. */
#include "lesson.h"

static void run(vlhgc_mutator *m) {
    struct node *list = list_new(m, 20);
    VLHGC_ROOTS(m, &list);
    puts("cycle  garbage  regions  copied  list     age");
    for (int cycle = 1; cycle <= 5; cycle++) {
        int garbage = cycle * 4 * NODES_PER_REGION;
        list_new(m, garbage);
        uintptr_t before = (uintptr_t)list;
        struct result result = collect(m, VLHGC_PARTIAL);
        unsigned age = region_holding(m, list).group;
        printf("%5d  %7d  %7u  %6" PRIu64 "  %-7s  %3u\n", cycle, garbage,
               result.reasons[VLHGC_NURSERY], result.work.copy_objects,
               (uintptr_t)list == before ? "stayed" : "moved", age);
    }
}

int main(void) {
    vlhgc_mutator *m = lesson_begin("nursery_age=2");
    run(m);
    lesson_end(m);
}
