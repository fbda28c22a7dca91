/* Blocks of one size, which any number of threads take and give back without a lock.
 *
 * Blocks are numbered from 1, and 0 stands for none. A chain is a stack of them, linked by their
 * numbers. Its head is changed by compare-and-swap:
 *
 *     head | changes | 7 | ---> block 7 | next: 2 | ... | ---> block 2 | next: 0 | ... |
 *
 * A thread that pops reads 7 and 2, and swaps the one for the other. Meanwhile others may have
 * popped both and pushed 7 again, so that 2 is the wrong successor. This is called the ABA problem.
 * The head therefore also counts its changes, and such a swap fails. */
#ifndef VLHGC_LIB_BLOCKS_H
#define VLHGC_LIB_BLOCKS_H

#include "lib/layout.h"
#include "lib/spin.h"

/* Every block starts with this. A thread that is about to lose a pop may read `next` at any time,
 * so it is written with store_half while there are other threads. */
struct block {
    uint32_t next;
    uint32_t count; /* for its user */
};

struct chain {
    uint64_t head;
};

struct blocks {
    struct extent memory;
    size_t block_bytes;
    uint64_t budget; /* of blocks in use; its owner sets it */
    uint64_t in_use, made;
    struct chain free;
    uint64_t usable; /* blocks in committed memory */
    struct spin_lock growing;
};

static inline struct block *block_at(const struct blocks *blocks, uint32_t number) {
    return (struct block *)(blocks->memory.start + number * blocks->block_bytes);
}

/* 0 if it is empty. */
static inline uint32_t chain_top(const struct chain *chain) {
    return (uint32_t)load_acquire(&chain->head);
}

void vlhgc_chain_push(const struct blocks *blocks, struct chain *chain, uint32_t number);
uint32_t vlhgc_chain_pop(const struct blocks *blocks, struct chain *chain);

/* 0 if the budget is used up, or the system refuses more memory. */
uint32_t vlhgc_blocks_take(struct blocks *blocks);
void vlhgc_blocks_give(struct blocks *blocks, uint32_t number);

/* When none is in use: starts again from block 1, and gives back all memory past `kept_bytes`. */
void vlhgc_blocks_restart(struct blocks *blocks, size_t kept_bytes);

#endif
