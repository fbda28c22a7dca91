/* Where each object slides to.
 *
 * No object has a word to spare for its new address, so that is computed. The `live` bitmap of a
 * sliding region is widened to cover every word of its objects, and each word of `marked` holds an
 * address for the block of 64 words that it stands for. Then an object moves to that address plus
 * the live words before it in its block.
 *
 * Two kinds of object may need a gap before them. Their blocks are padded: there an address is
 * found by going through the block's objects once more. One kind is the aligned objects. The other
 * is the rooted ones, which a root names, and which have a bit in `scratch`. A root is fixed while
 * it is being shown, it may be shown twice, and its new value looks like an old one. So the
 * invariant is:
 *
 *     No rooted object moves to where another rooted object has been.
 *
 * Then a root that names a rooted object has yet to be fixed, and any other has been. */
#ifndef VLHGC_COMPACT_PLAN_H
#define VLHGC_COMPACT_PLAN_H

#include "gc/compact/compact.h"

/* A block's word in `marked`: the offset in the heap, with a bias that keeps it positive; whether
 * the block is padded; and the place of its first header plus 1, or 0 if it has none. */
enum { BLOCK_WORDS = 64, ADDRESS_BIAS = BLOCK_WORDS * WORD_BYTES, FIRST_SHIFT = 56 };
#define PADDED ((word)1 << 48)

static inline bool slides(const struct member *member) {
    return member->outcome == VLHGC_COMPACTED;
}

static inline char *block_destination(const struct space *space, size_t block) {
    return space->geometry.start + (space->marked[block] & (PADDED - 1)) - ADDRESS_BIAS;
}

static inline size_t live_bytes_before(const struct space *space, size_t bit) {
    return count_bits(space->live[bit / BLOCK_WORDS] & (bit_mask(bit) - 1)) * (size_t)WORD_BYTES;
}

static inline bool is_rooted(const struct space *space, const word *address) {
    return bit_test(space->scratch, bit_of(&space->geometry, address));
}

word *vlhgc_address_in_padded_block(const struct space *space, const word *object);

/* For any object, until the first has moved. */
static inline word *new_address(const struct space *space, word *object) {
    if (!(flags_at(&space->geometry, object) & SLIDING))
        return object;
    size_t bit = bit_of(&space->geometry, object);
    if (UNLIKELY(space->marked[bit / BLOCK_WORDS] & PADDED))
        return vlhgc_address_in_padded_block(space, object);
    return (word *)(block_destination(space, bit / BLOCK_WORDS) + live_bytes_before(space, bit)) +
           1;
}

/* Chooses the members that slide, and plans them. */
void vlhgc_compaction_plan(const struct compaction *c);

/* vlhgc_object_covering, for a heap with such members. */
word *vlhgc_object_in_compaction(struct space *space, size_t offset);

/* Where an object goes if the room starts at `at`, in a region that ends at `end`. */
word *vlhgc_place_for(const struct space *space, const word *object, char *at, const char *end);

#endif
