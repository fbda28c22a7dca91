#include "lib/blocks.h"

#include "lib/fault.h"
#include "lib/memory.h"

/* ---- Chains ---- */

static bool replace_top(struct chain *chain, uint64_t head, uint32_t number) {
    uint64_t changes = (head >> 32) + 1;
    return compare_and_swap(&chain->head, head, changes << 32 | number) == head;
}

void vlhgc_chain_push(const struct blocks *blocks, struct chain *chain, uint32_t number) {
    uint64_t head;
    do {
        head = load_word(&chain->head);
        store_half(&block_at(blocks, number)->next, (uint32_t)head);
    } while (!replace_top(chain, head, number));
}

uint32_t vlhgc_chain_pop(const struct blocks *blocks, struct chain *chain) {
    for (;;) {
        uint64_t head = load_acquire(&chain->head);
        uint32_t top = (uint32_t)head;
        if (!top || replace_top(chain, head, load_half(&block_at(blocks, top)->next)))
            return top;
    }
}

/* ---- Taking and giving ---- */

/* The lock is taken once for each step of committed memory. */
static bool make_usable(struct blocks *blocks, uint64_t number) {
    if (number < load_acquire(&blocks->usable))
        return true;
    spin_lock(&blocks->growing, true);
    bool usable = extent_holds(&blocks->memory, (number + 1) * blocks->block_bytes);
    store_release(&blocks->usable, blocks->memory.committed / blocks->block_bytes);
    spin_unlock(&blocks->growing, true);
    return usable;
}

static uint32_t make_block(struct blocks *blocks) {
    for (;;) {
        uint64_t made = load_word(&blocks->made);
        if (made == UINT32_MAX || !make_usable(blocks, made + 1))
            return 0;
        if (compare_and_swap(&blocks->made, made, made + 1) == made)
            return (uint32_t)made + 1;
    }
}

uint32_t vlhgc_blocks_take(struct blocks *blocks) {
    uint32_t number = 0;
    if (fetch_and_add(&blocks->in_use, 1) < blocks->budget) {
        number = vlhgc_chain_pop(blocks, &blocks->free);
        number = number ? number : make_block(blocks);
    }
    if (!number)
        fetch_and_add(&blocks->in_use, (uint64_t)-1);
    return number;
}

void vlhgc_blocks_give(struct blocks *blocks, uint32_t number) {
    vlhgc_chain_push(blocks, &blocks->free, number);
    fetch_and_add(&blocks->in_use, (uint64_t)-1);
}

void vlhgc_blocks_restart(struct blocks *blocks, size_t kept_bytes) {
    ASSERT(!blocks->in_use);
    blocks->made = 0;
    blocks->free = (struct chain){0};
    if (blocks->memory.committed > kept_bytes)
        vlhgc_memory_release(blocks->memory.start + kept_bytes,
                             blocks->memory.committed - kept_bytes);
}
