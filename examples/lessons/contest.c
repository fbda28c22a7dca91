/* Lesson 8: scores policies by the work that the collector does under them. Lower is better.
 *
 * The program has data that never dies, and batches that die in middle age. Garbage that a policy
 * leaves alone fills the heap and brings on a global mark, so that has a price too. */
#include "contest.h"
#include "lesson.h"

enum {
    LASTING_NODES = 100 * NODES_PER_REGION,
    BATCH_NODES = 2 * NODES_PER_REGION,
    BATCHES = 600,
    SHORTEST_LIFETIME = 10 /* in batches */
};

struct score {
    uint64_t copied_bytes, marked_bytes, cards, work_bytes, marks, faults;
};

static void add_cycle(const vlhgc_cycle *cycle, void *data) {
    struct score *score = data;
    score->copied_bytes += cycle->copy_forward->copy_bytes;
    score->marked_bytes += cycle->copy_forward->scan_bytes;
    score->cards += cycle->copy_forward->cards_scanned;
    score->work_bytes += work_of(cycle->copy_forward);
    score->marks += cycle->mark->finished || cycle->kind == VLHGC_GLOBAL;
    score->faults += cycle->policy_faults;
}

/* Hangs a new batch on the `place`th lasting node, in place of the one that was there. */
static void replace_batch(vlhgc_mutator *m, struct node *const *lasting, int place) {
    struct node *batch = list_new(m, BATCH_NODES), *holder = *lasting;
    while (place-- > 0)
        holder = holder->next;
    vlhgc_store(m, &holder->other, batch);
}

static void run(vlhgc_mutator *m, int lifetime) {
    struct node *lasting = list_new(m, LASTING_NODES);
    VLHGC_ROOTS(m, &lasting);
    for (int batch = 0; batch < BATCHES; batch++) {
        replace_batch(m, &lasting, batch % lifetime);
        list_new(m, BATCH_NODES); /* garbage */
    }
}

/* Without a function, `name` is that of a built-in policy. */
static void enter(const char *name, vlhgc_policy_fn *policy) {
    char options[100];
    snprintf(options, sizeof options, "heap_limit=1M eden_size=32K policy=%s",
             policy ? "rate_of_return" : name);
    struct score score = {0};
    /* Three programs, so that knowing one lifetime is not enough. */
    for (int lifetime = SHORTEST_LIFETIME; lifetime <= 3 * SHORTEST_LIFETIME;
         lifetime += SHORTEST_LIFETIME) {
        vlhgc_mutator *m = lesson_begin(options);
        vlhgc_set_policy(vlhgc_heap_of(m), policy, NULL);
        vlhgc_on_cycle(vlhgc_heap_of(m), add_cycle, &score);
        run(m, lifetime);
        lesson_end(m);
    }
    printf("%-18s %10" PRIu64 " %10" PRIu64 " %6" PRIu64 " %7" PRIu64 " %6" PRIu64 " %7" PRIu64
           "\n",
           name, score.copied_bytes / 1024, score.marked_bytes / 1024, score.cards, score.marks,
           score.faults, score.work_bytes / 1024);
}

int main(void) {
    puts("policy             KiB copied KiB marked  cards   marks faults   score");
    enter("nursery_only", NULL);
    enter("rate_of_return", NULL);
    enter("projected_survival", NULL);
    enter("mine", my_policy);
    return 0;
}
