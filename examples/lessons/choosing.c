/* Lesson 3: the collector learns at which age objects die.
 *
 * The program has data that never dies, and a table of batches of one region each. Every new batch
 * replaces the oldest; or, given the argument `random`, any one. It never asks for a collection. */
#include <string.h>

#include "lesson.h"

enum { LASTING_REGIONS = 128, BATCHES = 128, ROUNDS = 8, ROUND_BATCHES = 256, SHOWN_AGES = 12 };

/* What the cycles of one round did. */
struct round {
    unsigned reasons[VLHGC_WHOLE_HEAP + 1], marks;
    uint64_t old_bytes, old_survived_bytes; /* of the old regions that were taken */
    uint64_t work_bytes;
};

static void add_cycle(const vlhgc_cycle *cycle, void *data) {
    struct round *round = data;
    for (size_t i = 0; i < cycle->collection_set_count; i++) {
        const vlhgc_collected *region = &cycle->collection_set[i];
        round->reasons[region->reason]++;
        if (region->reason != VLHGC_NURSERY) {
            round->old_bytes += cycle->region_bytes;
            round->old_survived_bytes += region->survived_bytes;
        }
    }
    round->marks += cycle->mark->finished;
    round->work_bytes += work_of(cycle->copy_forward);
}

static void print_round(int number, const struct round *round) {
    printf("%5d  %6u  %6u  %10u  %6" PRIu64 "%%  %6u  %7" PRIu64 "\n", number,
           round->reasons[VLHGC_RATE_OF_RETURN], round->reasons[VLHGC_CORE_SAMPLE],
           round->reasons[VLHGC_DEFRAGMENT],
           round->old_bytes ? 100 * round->old_survived_bytes / round->old_bytes : 0, round->marks,
           round->work_bytes / 1024);
}

static void print_survival(const vlhgc_cycle *cycle, void *unused) {
    (void)unused;
    printf("age     ");
    for (unsigned age = 1; age <= SHOWN_AGES && age < cycle->group_count; age++)
        printf(" %4u", age);
    printf("\nsurvival");
    for (unsigned age = 1; age <= SHOWN_AGES && age < cycle->group_count; age++)
        printf(" %4.2f", cycle->groups[age].historical_survival_rate);
    putchar('\n');
}

/* Any sequence without a pattern would do. This one is the same everywhere. */
static unsigned any_batch(void) {
    static uint32_t state;
    state = state * 1664525 + 1013904223;
    return (state >> 16) % BATCHES;
}

static void run(vlhgc_mutator *m, struct node **batches, bool at_random) {
    static struct round round;
    struct node *lasting = list_new(m, LASTING_REGIONS * NODES_PER_REGION);
    VLHGC_ROOTS(m, &lasting);
    vlhgc_on_cycle(vlhgc_heap_of(m), add_cycle, &round);
    puts("         old regions chosen as      of them  global     work");
    puts("round  return  sample  defragment    alive   marks   in KiB");
    for (int number = 1; number <= ROUNDS; number++) {
        round = (struct round){0};
        for (unsigned i = 0; i < ROUND_BATCHES; i++) {
            struct node *batch = list_new(m, NODES_PER_REGION);
            batches[at_random ? any_batch() : i % BATCHES] = batch;
            list_new(m, NODES_PER_REGION); /* garbage */
        }
        print_round(number, &round);
    }
    vlhgc_last_cycle(m, print_survival, NULL);
}

int main(int argc, char **argv) {
    static struct node *batches[BATCHES];
    bool at_random = argc == 2 && strcmp(argv[1], "random") == 0;
    if (argc > 1 && !at_random) {
        fputs("Usage: lesson-choosing [random]\n", stderr);
        return 2;
    }
    vlhgc_mutator *m = lesson_begin("heap_limit=2M eden_size=64K");
    if (!vlhgc_root_slots(vlhgc_heap_of(m), "batches", batches, BATCHES))
        return 1;
    run(m, batches, at_random);
    lesson_end(m);
    return 0;
}
