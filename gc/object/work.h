/* The work of a trace: what the copy-forward or the global mark has reached, and has yet to scan.
 *
 * An item is one word. It is an object, or a piece of a long run of slots: its address, with the
 * number of slots in the top 16 bits. Pieces bound each step, and let workers share a huge array.
 *
 * Each worker has a small stack of its own. What does not fit there, and what it can spare for
 * others, goes into a bag that all share without a lock, a packet of items at a time:
 *
 *     worker 0 | stack | --- the older half ---> | packet |
 *                                                | packet |  the bag
 *     worker 1 |       | <--- when it is empty --| packet |
 *
 * The packets are bounded, and the system may refuse even that much memory. An object that finds no
 * room is left out, and its region is noted as overflowed. When all else is done, every object that
 * has been reached in such a region is pushed again. Scanning one twice does no harm, and only
 * objects that are newly reached can overflow once more, so this comes to an end. */
#ifndef VLHGC_OBJECT_WORK_H
#define VLHGC_OBJECT_WORK_H

#include "gc/object/slots.h"
#include "lib/blocks.h"

/* ---- Items ---- */

enum { LONG_RUN_SLOTS = 128, PIECE_SLOTS = 512, PIECE_SHIFT = 48 };

static inline size_t piece_slots(word item) {
    return item >> PIECE_SHIFT;
}

/* Tags a piece of a visited object (region/visit.h), whose words need not be ordinary slots. */
enum { VISITED_PIECE = 2 };

static inline word *item_address(word item) {
    return plain_address((void *)item);
}

/* ---- The bag ---- */

enum { PACKET_ITEMS = 63 };

struct packet {
    struct block block;
    word items[PACKET_ITEMS];
};

struct bag {
    struct blocks *packets;
    struct chain chain;
    /* Its packets, and the busy workers, who may add more. At zero the work is over. */
    uint64_t unfinished;
};

/* Packets that have been many keep so much memory. */
#define KEPT_PACKET_BYTES (64 * KIB)

/* With the tables, the packets stay within a tenth of the heap's limit. */
static inline size_t most_packet_bytes(uint64_t heap_limit) {
    enum { HEAP_DIVISOR = 40 };
    return round_up(heap_limit / HEAP_DIVISOR + MIB / 2, COMMIT_STEP_BYTES);
}

static inline struct blocks packets_in(struct extent memory, uint64_t heap_limit) {
    return (struct blocks){.memory = memory,
                           .block_bytes = sizeof(struct packet),
                           .budget = most_packet_bytes(heap_limit) / sizeof(struct packet)};
}

static inline bool bag_has_packets(const struct bag *bag) {
    return chain_top(&bag->chain) != 0;
}

static inline bool bag_is_finished(const struct bag *bag) {
    return load_acquire(&bag->unfinished) == 0;
}

/* The first worker becomes busy. */
static inline void bag_start(struct bag *bag) {
    fetch_and_add_fenced(&bag->unfinished, 1);
}

/* So does another, before it takes any work. False if the work is over, which it then stays. */
static inline bool bag_join(struct bag *bag) {
    for (uint64_t seen; (seen = load_word(&bag->unfinished));)
        if (compare_and_swap(&bag->unfinished, seen, seen + 1) == seen)
            return true;
    return false;
}

/* A busy worker has no work left. */
static inline void bag_leave(struct bag *bag) {
    fetch_and_add_fenced(&bag->unfinished, (uint64_t)-1);
}

/* Puts objects in, and returns how many of the first have found room. */
size_t vlhgc_bag_put(struct bag *bag, const word *objects, size_t count);

/* ---- A worker's own work ---- */

enum { STACK_ITEMS = 4096 };

struct work {
    size_t depth, piece_count;
    word pieces[PACKET_ITEMS];
    word stack[STACK_ITEMS]; /* of objects, which come before the pieces */
};

static inline bool has_work(const struct work *work) {
    return work->depth || work->piece_count;
}

/* Adds a run as pieces with this tag, from its end, so that the first comes off first. Returns the
 * end of what has found no room. */
word *vlhgc_work_add_run(struct work *work, struct bag *bag, word *run, word *run_end, word tag);

/* Takes so many of the oldest items off the stack, for the bag or else for `leave_out`. */
void vlhgc_work_spill(struct work *work, struct bag *bag, size_t count,
                      void (*leave_out)(void *worker, word item), void *worker);

/* If the bag is empty, puts in up to half of the work, so that an idle worker finds some. */
void vlhgc_work_share(struct work *work, struct bag *bag);

/* Takes a packet, for which the stack must have room. False if the bag is empty. Pieces that the
 * worker has put in together come back as pieces, if it has none. */
bool vlhgc_work_take(struct work *work, struct bag *bag);

/* ---- For one thread alone ---- */

/* Each keeps only the items for which `stays` holds. */
typedef bool item_test(const void *data, word item);
void vlhgc_work_filter(struct work *work, item_test *stays, const void *data);
void vlhgc_bag_filter(struct bag *bag, item_test *stays, const void *data);

#endif
