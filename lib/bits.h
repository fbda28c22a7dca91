/* Arrays of bits. */
#ifndef VLHGC_LIB_BITS_H
#define VLHGC_LIB_BITS_H

#include <stddef.h>

#include "lib/atomic.h"

#define NO_BIT SIZE_MAX

static inline uint64_t bit_mask(size_t index) {
    return (uint64_t)1 << index % 64;
}

static inline unsigned lowest_bit(uint64_t bits) {
    return (unsigned)__builtin_ctzll(bits);
}

static inline unsigned highest_bit(uint64_t bits) {
    return 63 - (unsigned)__builtin_clzll(bits);
}

/* The compiler's builtin is a library call on baseline x86-64. */
static inline unsigned count_bits(uint64_t bits) {
    const uint64_t ones = UINT64_MAX / 255;
    bits -= bits >> 1 & ones * 0x55;
    bits = (bits & ones * 0x33) + (bits >> 2 & ones * 0x33);
    return (unsigned)(((bits + (bits >> 4)) & ones * 0x0f) * ones >> 56);
}

static inline bool bit_test(const uint64_t *bits, size_t index) {
    return load_word(&bits[index / 64]) >> index % 64 & 1;
}

/* For a bit that another thread sets with bit_publish. */
static inline bool bit_test_acquire(const uint64_t *bits, size_t index) {
    return load_acquire(&bits[index / 64]) >> index % 64 & 1;
}

static inline void bit_set(uint64_t *bits, size_t index) {
    bits[index / 64] |= bit_mask(index);
}

static inline void bit_clear(uint64_t *bits, size_t index) {
    bits[index / 64] &= ~bit_mask(index);
}

/* Writes only if the bit changes, so other threads may read meanwhile. One writer only. */
static inline void bit_assign(uint64_t *bits, size_t index, bool value) {
    if (bit_test(bits, index) != value)
        store_word(&bits[index / 64], load_word(&bits[index / 64]) ^ bit_mask(index));
}

/* Sets a bit, and tells whether this call did it. `shared`: other threads may be setting bits. */
static inline bool bit_claim(uint64_t *bits, size_t index, bool shared) {
    uint64_t *home = &bits[index / 64];
    for (uint64_t seen = load_word(home); !(seen & bit_mask(index));) {
        if (!shared) {
            store_word(home, seen | bit_mask(index));
            return true;
        }
        uint64_t found = compare_and_swap(home, seen, seen | bit_mask(index));
        if (found == seen)
            return true;
        seen = found;
    }
    return false;
}

/* Sets a bit for readers that search with the functions below, which acquire. One writer only. */
static inline void bit_publish(uint64_t *bits, size_t index) {
    store_release(&bits[index / 64], load_word(&bits[index / 64]) | bit_mask(index));
}

static inline void bits_fill(uint64_t *bits, size_t from, size_t end) {
    for (; from / 64 < end / 64; from = (from | 63) + 1)
        bits[from / 64] |= ~(bit_mask(from) - 1);
    if (from < end)
        bits[from / 64] |= bit_mask(end) - bit_mask(from);
}

/* The first bit in [from, end) that equals `wanted`; or `end`. */
static inline size_t bits_find(const uint64_t *bits, size_t from, size_t end, bool wanted) {
    for (; from < end; from = (from | 63) + 1) {
        uint64_t all = load_acquire(&bits[from / 64]);
        uint64_t rest = (wanted ? all : ~all) >> from % 64;
        if (rest)
            return from + lowest_bit(rest) < end ? from + lowest_bit(rest) : end;
    }
    return end;
}

/* Every set bit below `end`. The body may clear bits. */
#define EACH_BIT(bits, end, index) \
    for (size_t index = 0; ((index) = bits_find(bits, index, end, true)) < (end); (index)++)

/* The last set bit in [floor, from], where `floor` is a multiple of 64; or NO_BIT. */
static inline size_t bits_find_last(const uint64_t *bits, size_t floor, size_t from) {
    size_t index = from / 64;
    uint64_t rest = load_acquire(&bits[index]) & (bit_mask(from) * 2 - 1);
    while (!rest && index > floor / 64)
        rest = load_acquire(&bits[--index]);
    return rest ? index * 64 + highest_bit(rest) : NO_BIT;
}

#endif
