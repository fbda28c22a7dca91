/* A lock that is held too briefly for sleeping to pay. Zero is unlocked.
 *
 * `shared` tells whether other threads may be running. One that is alone skips the lock. */
#ifndef VLHGC_LIB_SPIN_H
#define VLHGC_LIB_SPIN_H

#include "lib/atomic.h"
#include "lib/pool.h"

struct spin_lock {
    uint64_t held;
};

static inline void spin_lock(struct spin_lock *lock, bool shared) {
    for (unsigned round = 0; shared && compare_and_swap(&lock->held, false, true);)
        while (load_word(&lock->held))
            vlhgc_pool_spin(round++);
}

static inline void spin_unlock(struct spin_lock *lock, bool shared) {
    if (shared)
        store_release(&lock->held, false);
}

#endif
