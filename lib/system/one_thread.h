/* What lib/atomic.h uses of libatomic_ops, which does not know WebAssembly. There the library has
 * one thread, so plain operations are atomic. */
#ifndef VLHGC_LIB_SYSTEM_ONE_THREAD_H
#define VLHGC_LIB_SYSTEM_ONE_THREAD_H

#include <stdint.h>

#ifdef __wasm_atomics__
#error "libvlhgc has no threads in WebAssembly: build it without -pthread"
#endif

typedef uint64_t AO_t;

#define AO_load(address) (*(address))
#define AO_load_acquire AO_load
#define AO_int_load AO_load
#define AO_char_load AO_load
#define AO_store(address, value) (*(address) = (value))
#define AO_store_release AO_store
#define AO_int_store AO_store
#define AO_char_store AO_store
#define AO_fetch_and_add_full AO_fetch_and_add

static inline AO_t AO_fetch_compare_and_swap_full(AO_t *address, AO_t expected, AO_t value) {
    AO_t found = *address;
    if (found == expected)
        *address = value;
    return found;
}

static inline AO_t AO_fetch_and_add(AO_t *address, AO_t amount) {
    AO_t found = *address;
    *address = found + amount;
    return found;
}

#endif
