#include "gc/object/work.h"

#include <string.h>

#include "lib/fault.h"

/* ---- The bag ---- */

static struct packet *packet_at(const struct bag *bag, uint32_t number) {
    return (struct packet *)block_at(bag->packets, number);
}

static bool put_packet(struct bag *bag, const word *items, size_t count) {
    uint32_t number = vlhgc_blocks_take(bag->packets);
    if (!number)
        return false;
    struct packet *packet = packet_at(bag, number);
    packet->block.count = (uint32_t)count;
    memcpy(packet->items, items, count * sizeof(word));
    fetch_and_add_fenced(&bag->unfinished, 1);
    vlhgc_chain_push(bag->packets, &bag->chain, number);
    return true;
}

static void free_packet(struct bag *bag, uint32_t number) {
    vlhgc_blocks_give(bag->packets, number);
    fetch_and_add_fenced(&bag->unfinished, (uint64_t)-1);
}

size_t vlhgc_bag_put(struct bag *bag, const word *objects, size_t count) {
    size_t done = 0;
    while (done < count && put_packet(bag, objects + done, min_of(count - done, PACKET_ITEMS)))
        done = min_of(done + PACKET_ITEMS, count);
    return done;
}

/* ---- A worker's own work ---- */

static void drop_oldest(word *items, size_t *count, size_t dropped) {
    *count -= dropped;
    memmove(items, items + dropped, *count * sizeof(word));
}

/* False if there is no room, and then they stay. */
static bool spill_pieces(struct work *work, struct bag *bag, size_t count) {
    if (!put_packet(bag, work->pieces, count))
        return false;
    drop_oldest(work->pieces, &work->piece_count, count);
    return true;
}

word *vlhgc_work_add_run(struct work *work, struct bag *bag, word *run, word *run_end, word tag) {
    while (run_end > run &&
           (work->piece_count < PACKET_ITEMS || spill_pieces(work, bag, PACKET_ITEMS))) {
        size_t slots = min_of((size_t)(run_end - run), PIECE_SLOTS);
        run_end -= slots;
        work->pieces[work->piece_count++] = (word)run_end | (word)slots << PIECE_SHIFT | tag;
    }
    return run_end;
}

void vlhgc_work_spill(struct work *work, struct bag *bag, size_t count,
                      void (*leave_out)(void *worker, word item), void *worker) {
    for (size_t i = vlhgc_bag_put(bag, work->stack, count); i < count; i++)
        leave_out(worker, work->stack[i]);
    drop_oldest(work->stack, &work->depth, count);
}

/* The oldest items are the nearest to the roots, and tend to lead to the most. */
void vlhgc_work_share(struct work *work, struct bag *bag) {
    if (bag_has_packets(bag))
        return;
    if (work->piece_count)
        spill_pieces(work, bag, divide_up(work->piece_count, 2));
    else
        drop_oldest(work->stack, &work->depth, vlhgc_bag_put(bag, work->stack, work->depth / 2));
}

bool vlhgc_work_take(struct work *work, struct bag *bag) {
    uint32_t number = vlhgc_chain_pop(bag->packets, &bag->chain);
    if (!number)
        return false;
    const struct packet *packet = packet_at(bag, number);
    size_t count = packet->block.count;
    if (piece_slots(packet->items[0]) && !work->piece_count) {
        memcpy(work->pieces, packet->items, count * sizeof(word));
        work->piece_count = count;
    } else {
        ASSERT(work->depth + count <= STACK_ITEMS);
        memcpy(work->stack + work->depth, packet->items, count * sizeof(word));
        work->depth += count;
    }
    free_packet(bag, number);
    return true;
}

/* ---- For one thread alone ---- */

/* Moves those that stay to the front, and counts them. */
static size_t filter(word *items, size_t count, item_test *stays, const void *data) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (stays(data, items[i]))
            items[kept++] = items[i];
    return kept;
}

void vlhgc_work_filter(struct work *work, item_test *stays, const void *data) {
    work->depth = filter(work->stack, work->depth, stays, data);
    work->piece_count = filter(work->pieces, work->piece_count, stays, data);
}

/* Each of the two passes reverses the order. */
void vlhgc_bag_filter(struct bag *bag, item_test *stays, const void *data) {
    struct chain kept = {0};
    for (uint32_t number; (number = vlhgc_chain_pop(bag->packets, &bag->chain));) {
        struct packet *packet = packet_at(bag, number);
        packet->block.count = (uint32_t)filter(packet->items, packet->block.count, stays, data);
        if (packet->block.count)
            vlhgc_chain_push(bag->packets, &kept, number);
        else
            free_packet(bag, number);
    }
    for (uint32_t number; (number = vlhgc_chain_pop(bag->packets, &kept));)
        vlhgc_chain_push(bag->packets, &bag->chain, number);
}
