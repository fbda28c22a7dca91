/* Lesson 3: the policy learns at which age objects die. Each cycle brings a batch of four regions,
 * and each batch lives for five cycles. */
#include "lesson.h"

enum { LIFETIME = 5, CYCLES = 40, FIRST_SHOWN_AGE = 3, LAST_SHOWN_AGE = 9 };

static void print_survival(const vlhgc_cycle *cycle, void *unused) {
    (void)unused;
    for (int age = FIRST_SHOWN_AGE; age <= LAST_SHOWN_AGE; age++)
        printf(" %4.2f", cycle->groups[age].historical_survival_rate);
    putchar('\n');
}

int main(void) {
    static struct node *batches[LIFETIME];
    vlhgc_mutator *m = lesson_begin("dynamic_selection=on return_budget=6 sample_budget=4");
    if (!vlhgc_root_slots(vlhgc_heap_of(m), "batches", batches, LIFETIME))
        return 1;
    puts("       regions chosen as       regions  survival rate at age");
    puts("cycle  nursery return sample    in use     3    4    5    6    7    8    9");
    for (int cycle = 1; cycle <= CYCLES; cycle++) {
        batches[cycle % LIFETIME] = list_new(m, 4 * NODES_PER_REGION);
        struct result result = collect(m, VLHGC_PARTIAL);
        if (cycle % 4)
            continue;
        printf("%5d  %7u %6u %6u  %8" PRIu64 " ", cycle, result.reasons[VLHGC_NURSERY],
               result.reasons[VLHGC_RATE_OF_RETURN], result.reasons[VLHGC_CORE_SAMPLE],
               result.used_bytes / NODE_BYTES / NODES_PER_REGION);
        vlhgc_last_cycle(m, print_survival, NULL);
    }
    lesson_end(m);
}
