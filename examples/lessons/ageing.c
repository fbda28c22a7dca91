/* Lesson 1: a small list is copied until it leaves the nursery, among much garbage. Then it ages
 * only while the program keeps other data too. */
#include "lesson.h"

enum { QUIET_CYCLES = 5, CYCLES = 13, KEPT_NODES = 3 * NODES_PER_REGION };

static void run(vlhgc_mutator *m) {
    struct node *list = list_new(m, NODES_PER_REGION), *kept = NULL;
    VLHGC_ROOTS(m, &list, &kept);
    puts("         new nodes     regions   nodes     the list");
    puts("cycle  garbage  kept     taken  copied  place   age");
    for (int cycle = 1; cycle <= CYCLES; cycle++) {
        bool quiet = cycle <= QUIET_CYCLES;
        int garbage = (8 + 4 * (quiet ? cycle - 1 : 0)) * NODES_PER_REGION;
        list_new(m, garbage);
        if (!quiet) {
            struct node *more = list_new(m, KEPT_NODES);
            vlhgc_store(m, &more->other, kept);
            kept = more;
        }
        uintptr_t before = (uintptr_t)list;
        struct result result = collect(m, VLHGC_PARTIAL);
        const char *place = (uintptr_t)list == before ? "stayed" : "moved";
        printf("%5d  %7d  %4d  %8u  %6" PRIu64 "  %-6s  %3u\n", cycle, garbage,
               quiet ? 0 : KEPT_NODES, result.regions, result.work.copy_objects, place,
               region_holding(m, list).group);
    }
}

int main(void) {
    vlhgc_mutator *m = lesson_begin("heap_limit=576K eden_size=128K");
    run(m);
    lesson_end(m);
    return 0;
}
