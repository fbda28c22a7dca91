/* Helper threads that are started on first need, and offered one job at a time.
 *
 * A job is an offer: the caller must be able to do all of the work itself, because a helper may
 * wake too late or fail to start. */
#ifndef VLHGC_LIB_POOL_H
#define VLHGC_LIB_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/system.h"

enum { POOL_MAX_THREADS = 63, POOL_AWAKE_ROUNDS = 800 };

/* Helpers that take up a job are numbered from 1, in the order of their arrival. */
typedef void pool_job(void *data, unsigned helper);

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t offered, finished;
    pthread_t threads[POOL_MAX_THREADS];
    unsigned thread_count;
    struct helper_setting setting;
    pool_job *job;
    void *data;
    unsigned wanted, arrived;
    uint64_t running; /* written under the lock, and polled without it */
    uint8_t announced;
    bool closing;
};

/* Also makes a pool usable again in the child of a fork, where its threads do not exist. */
void vlhgc_pool_init(struct pool *pool);
void vlhgc_pool_destroy(struct pool *pool);

/* Ends the threads. The next offer starts new ones, with the same setting. */
void vlhgc_pool_dismiss(struct pool *pool);

/* Offers a job to so many helpers. False if there is no thread to take it. */
bool vlhgc_pool_offer(struct pool *pool, pool_job *job, void *data, unsigned helpers);

/* Whether another offer is about to follow. If so, helpers that finish a job stay awake for it. */
void vlhgc_pool_announce(struct pool *pool, bool announced);

/* Withdraws the offer, waits for the helpers that took it, and counts them. */
unsigned vlhgc_pool_withdraw(struct pool *pool);

/* Whether a helper is at work just now, or is yet to take up an offer. */
bool vlhgc_pool_is_busy(struct pool *pool);

/* One round of a wait that is expected to be short. From POOL_AWAKE_ROUNDS on, it naps. */
void vlhgc_pool_spin(unsigned round);

#endif
