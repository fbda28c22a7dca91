/* A tiny, repeatable run that does one of everything that the viewer shows. format-1.jsonl is the
 * log of this program as release 1.0.0 had it, and must never be made again: it stands for the logs
 * that users keep. */
#include <stdio.h>
#include <stdlib.h>
#include <vlhgc.h>

enum { CHAINS = 24, CHAIN_LENGTH = 10, ROUNDS = 9, LARGE_BYTES = 9000, NODES_PER_REGION = 16 };

struct node {
    struct node *next, *other;
    char payload[232];
};

static vlhgc_mutator *m;
static vlhgc_type node_type;
static struct node *chains[CHAINS];

static void *checked(void *pointer) {
    if (!pointer)
        abort();
    return pointer;
}

static void configure(const char *options) {
    if (!vlhgc_configure(vlhgc_heap_of(m), options, NULL))
        abort();
}

/* With some garbage in between. */
static void grow_chain(size_t chain, size_t length) {
    for (size_t i = 0; i < length; i++) {
        struct node *node = checked(vlhgc_new(m, node_type));
        node->next = chains[chain];
        chains[chain] = node;
        if (i % 3 == 0)
            checked(vlhgc_new(m, node_type));
    }
}

/* Old data of several ages, some of which dies in each round. */
static void churn(void) {
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < 4; i++) {
            size_t chain = (round * 4 + i * (round % 3 + 1)) % CHAINS;
            chains[chain] = NULL;
            grow_chain(chain, CHAIN_LENGTH);
        }
        vlhgc_collect(m, VLHGC_PARTIAL);
    }
}

/* One store from a pinned old object to a new one, which then moves twice and dies. */
static void store_old_to_young(void) {
    vlhgc_type odd = vlhgc_type_new(vlhgc_heap_of(m), "</script><img src=x> \"&amp;\" \xCE\xBB", 16,
                                    VLHGC_NO_TAIL, NULL, 0);
    struct node *holder = checked(vlhgc_new(m, node_type));
    if (!vlhgc_pin(m, holder))
        abort();
    for (size_t i = 1; i < NODES_PER_REGION; i++) { /* new objects would go into a sparse region */
        struct node *filler = checked(vlhgc_new(m, node_type));
        filler->next = chains[0];
        chains[0] = filler;
    }
    vlhgc_collect(m, VLHGC_PARTIAL);
    vlhgc_store(m, &holder->other, checked(vlhgc_new(m, odd)));
    configure("nursery_age=1");
    vlhgc_collect(m, VLHGC_PARTIAL);
    vlhgc_collect(m, VLHGC_PARTIAL);
    configure("nursery_age=0");
    vlhgc_unpin(m, holder);
}

static void overflow_and_abort(void) {
    configure("card_list_limit=2");
    struct node *popular = checked(vlhgc_new_bytes(m, LARGE_BYTES));
    for (size_t i = 0; i < CHAINS; i++)
        if (chains[i])
            vlhgc_store(m, &chains[i]->other, popular);
    vlhgc_collect(m, VLHGC_PARTIAL);
    configure("card_list_limit=auto copy_limit=2K");
    grow_chain(1, 2 * CHAIN_LENGTH);
    vlhgc_collect(m, VLHGC_PARTIAL);
    configure("copy_limit=auto");
}

static void mark_and_compact(void) {
    for (size_t i = 0; i < CHAINS; i += 2)
        chains[i] = NULL;
    for (int i = 0; i < 5; i++)
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    for (size_t i = 1; i < CHAINS; i += 4) /* leaves regions sparse enough to slide */
        chains[i] = NULL;
    vlhgc_collect(m, VLHGC_GLOBAL);
}

int main(void) {
    vlhgc_error error;
    vlhgc_heap *heap = vlhgc_heap_new(
        "heap_limit=256K region_size=4K eden_size=32K max_age=8 nursery_age=0 deterministic=on "
        "return_budget=2 sample_budget=1 in_place=off card_lists=all mark_step=16K "
        "log_level=objects",
        &error);
    if (!heap) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    node_type = VLHGC_TYPE(heap, struct node, next, other);
    m = checked(vlhgc_attach(heap));
    checked(vlhgc_root_slots(heap, "chains", chains, CHAINS));
    store_old_to_young();
    churn();
    overflow_and_abort();
    mark_and_compact();
    vlhgc_heap_free(heap);
    return EXIT_SUCCESS;
}
