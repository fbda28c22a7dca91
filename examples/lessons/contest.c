/* Lesson 8: scores policies by the work that the collector does under them. Lower is better.
 *
 * The program has data that never dies, and batches that die in middle age. Whenever more than
 * ROOM is in use it pays for a global collection, so leaving garbage alone has a price too. */
#include "contest.h"
#include "lesson.h"

enum {
    CYCLES = 200,
    LASTING_NODES = 100 * NODES_PER_REGION,
    BATCH_NODES = 6 * NODES_PER_REGION,
    ROOM_BYTES = 200 * NODES_PER_REGION * NODE_BYTES,
    CARD_BYTES = 128,
    LONGEST_LIFETIME = 9
};

struct score {
    uint64_t copied_bytes, marked_bytes, cards, globals, faults;
};

static void add_cycle(const vlhgc_cycle *cycle, void *data) {
    struct score *score = data;
    score->copied_bytes += cycle->copy_forward->copy_bytes;
    score->marked_bytes += cycle->copy_forward->scan_bytes;
    score->cards += cycle->copy_forward->cards_scanned;
    score->globals += cycle->kind == VLHGC_GLOBAL;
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
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        replace_batch(m, &lasting, cycle % lifetime);
        if (collect(m, VLHGC_PARTIAL).used_bytes > ROOM_BYTES)
            collect(m, VLHGC_GLOBAL);
    }
}

static void enter(const char *name, vlhgc_policy_fn *policy) {
    struct score score = {0};
    /* Three programs, so that knowing one lifetime is not enough. */
    for (int lifetime = 3; lifetime <= LONGEST_LIFETIME; lifetime += 3) {
        vlhgc_mutator *m = lesson_begin("dynamic_selection=on return_budget=8 sample_budget=2");
        vlhgc_set_policy(vlhgc_heap_of(m), policy, NULL);
        vlhgc_on_cycle(vlhgc_heap_of(m), add_cycle, &score);
        run(m, lifetime);
        lesson_end(m);
    }
    uint64_t total = score.copied_bytes + score.marked_bytes + score.cards * CARD_BYTES;
    printf("%-18s %10" PRIu64 " %10" PRIu64 " %6" PRIu64 " %7" PRIu64 " %6" PRIu64 " %7" PRIu64
           "\n",
           name, score.copied_bytes / 1024, score.marked_bytes / 1024, score.cards, score.globals,
           score.faults, total / 1024);
}

int main(void) {
    puts("policy             KiB copied KiB marked  cards globals faults   score");
    enter("nursery_only", vlhgc_policy_nursery_only);
    enter("rate_of_return", vlhgc_policy_rate_of_return);
    enter("projected_survival", vlhgc_policy_projected_survival);
    enter("mine", my_policy);
}
