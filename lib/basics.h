/* Small things that C lacks. */
#ifndef VLHGC_LIB_BASICS_H
#define VLHGC_LIB_BASICS_H

#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE static __attribute__((noinline))

enum { CACHE_LINE_BYTES = 64 };

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)

static inline uint64_t min_of(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t max_of(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* `low` wins over `high`. */
static inline uint64_t clamp(uint64_t value, uint64_t low, uint64_t high) {
    return max_of(low, min_of(value, high));
}

/* a - b, or 0 if that would be negative. */
static inline uint64_t excess(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

static inline uint64_t divide_up(uint64_t a, uint64_t b) {
    return (a + b - 1) / b;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit) {
    return divide_up(value, unit) * unit;
}

static inline uint64_t scaled(uint64_t value, double factor) {
    double product = (double)value * factor;
    return product < 0x1p62 ? (uint64_t)product : (uint64_t)1 << 62;
}

/* a / b, where a divisor of 0 counts as 1. */
static inline double ratio(uint64_t a, uint64_t b) {
    return (double)a / (double)max_of(b, 1);
}

/* Moves a running average by `weight` of the way to a sample. */
static inline void blend(double *average, double sample, double weight) {
    *average += weight * (sample - *average);
}

/* A bijection that spreads each bit over the word, and maps only 0 to 0. */
static inline uint64_t mix_bits(uint64_t x) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    x = (x ^ x >> 32) * golden_ratio;
    x = (x ^ x >> 29) * golden_ratio;
    return x ^ x >> 32;
}

#endif
