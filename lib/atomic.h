/* libatomic_ops, for words and bytes that are declared without `volatile`. Operations are relaxed
 * unless their name says otherwise. */
#ifndef VLHGC_LIB_ATOMIC_H
#define VLHGC_LIB_ATOMIC_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __wasm__
#include "lib/system/one_thread.h"
#else
/* The header detects ThreadSanitizer only under clang. */
#if defined(__SANITIZE_THREAD__) && !defined(AO_THREAD_SANITIZER)
#define AO_THREAD_SANITIZER
#endif
#include <atomic_ops.h>
#endif

/* Some systems spell the two types differently, hence the casts. */
_Static_assert(sizeof(AO_t) == sizeof(uint64_t), "a word has 64 bits");

static inline uint64_t load_word(const uint64_t *address) {
    return AO_load((const AO_t *)address);
}

static inline uint64_t load_acquire(const uint64_t *address) {
    return AO_load_acquire((const AO_t *)address);
}

static inline void store_word(uint64_t *address, uint64_t value) {
    AO_store((AO_t *)address, value);
}

static inline void store_release(uint64_t *address, uint64_t value) {
    AO_store_release((AO_t *)address, value);
}

/* Returns what was there: `expected` if the swap happened. */
static inline uint64_t compare_and_swap(uint64_t *address, uint64_t expected, uint64_t value) {
    return AO_fetch_compare_and_swap_full((AO_t *)address, expected, value);
}

static inline uint64_t fetch_and_add(uint64_t *address, uint64_t amount) {
    return AO_fetch_and_add((AO_t *)address, amount);
}

/* The same as a full fence. */
static inline uint64_t fetch_and_add_fenced(uint64_t *address, uint64_t amount) {
    return AO_fetch_and_add_full((AO_t *)address, amount);
}

static inline uint32_t load_half(const uint32_t *address) {
    return AO_int_load(address);
}

static inline void store_half(uint32_t *address, uint32_t value) {
    AO_int_store(address, value);
}

static inline uint8_t load_byte(const uint8_t *address) {
    return AO_char_load(address);
}

static inline void store_byte(uint8_t *address, unsigned value) {
    AO_char_store(address, (uint8_t)value);
}

#endif
