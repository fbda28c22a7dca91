/* The one-word items on the stacks of the copy-forward and of the global mark.
 *
 * An item is an object to scan, or a piece of a long run of slots: its address, with the number
 * of slots in the top 16 bits. Pieces bound each step, and let workers share one huge array.
 *
 * A stack is bounded, and the system may refuse it even that much. An object that finds no room is
 * left out, and its region is noted as overflowed. When the stack is empty, every object that has
 * been reached in such a region is pushed again. Scanning one twice does no harm, and only objects
 * that are newly reached can overflow the stack once more, so this comes to an end. */
#ifndef VLHGC_OBJECT_ITEMS_H
#define VLHGC_OBJECT_ITEMS_H

#include "gc/object/slots.h"

enum { LONG_RUN_SLOTS = 128, PIECE_SLOTS = 512, PIECE_SHIFT = 48 };

/* A stack that has been deep keeps the memory of so many words. */
enum { KEPT_STACK_WORDS = 8192 };

/* The bound: with the tables, a full stack stays within a tenth of the heap's limit. */
static inline size_t most_stack_bytes(uint64_t heap_limit) {
    enum { STACK_DIVISOR = 40 };
    return round_up(heap_limit / STACK_DIVISOR + MIB / 2, COMMIT_STEP_BYTES);
}

static inline size_t pieces_of(const word *run, const word *run_end) {
    return divide_up((size_t)(run_end - run), PIECE_SLOTS);
}

static inline size_t piece_slots(word item) {
    return item >> PIECE_SHIFT;
}

static inline word *item_address(word item) {
    return plain_address((void *)item);
}

/* Pushes a run so that its first piece comes off first, and returns the new depth. */
static inline size_t push_pieces(word *stack, size_t depth, word *run, word *run_end) {
    for (size_t left = (size_t)(run_end - run), count; left; left -= count) {
        count = min_of(left, PIECE_SLOTS);
        stack[depth++] = (word)(run + left - count) | (word)count << PIECE_SHIFT;
    }
    return depth;
}

#endif
