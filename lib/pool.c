#include "lib/pool.h"

#include <sched.h>

#include "lib/atomic.h"
#include "lib/clock.h"

/* Sleeping and waking cost tens of microseconds, which is more than most waits here last. */
enum { BUSY_ROUNDS = 500 };

/* In a virtual machine, an idle processor can take a good part of this to wake. */
enum { LINGERING_NS = 1000000 };

/* Yielding is not enough for a long wait. If the awaited thread shares this one's processor, the
 * scheduler keeps coming back here until both have had the same time. */
void vlhgc_pool_spin(unsigned round) {
    if (round >= POOL_AWAKE_ROUNDS) {
        vlhgc_system_nap();
        return;
    }
    if (round >= BUSY_ROUNDS) {
        sched_yield();
        return;
    }
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Waits for an offer without sleeping, for as long as one is announced, but not for long. */
static void linger(struct pool *pool) {
    uint64_t end_ns = clock_ns() + LINGERING_NS;
    pthread_mutex_unlock(&pool->lock);
    for (unsigned round = 0; load_byte(&pool->announced) && clock_ns() < end_ns; round++)
        vlhgc_pool_spin(round < BUSY_ROUNDS ? round : BUSY_ROUNDS);
    pthread_mutex_lock(&pool->lock);
}

static void *serve(void *argument) {
    struct pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->arrived >= pool->wanted) {
            pthread_cond_wait(&pool->offered, &pool->lock);
            continue;
        }
        unsigned helper = ++pool->arrived;
        store_word(&pool->running, pool->running + 1);
        pthread_mutex_unlock(&pool->lock);
        pool->job(pool->data, helper);
        pthread_mutex_lock(&pool->lock);
        store_word(&pool->running, pool->running - 1);
        pthread_cond_signal(&pool->finished);
        linger(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void start_threads(struct pool *pool, unsigned count) {
    while (
        pool->thread_count < count &&
        vlhgc_system_start_helper(&pool->threads[pool->thread_count], &pool->setting, serve, pool))
        pool->thread_count++;
}

void vlhgc_pool_init(struct pool *pool) {
    *pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .offered = PTHREAD_COND_INITIALIZER,
                          .finished = PTHREAD_COND_INITIALIZER};
    vlhgc_system_note_helper_setting(&pool->setting);
}

void vlhgc_pool_destroy(struct pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->offered);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->offered);
    pthread_cond_destroy(&pool->finished);
    pthread_mutex_destroy(&pool->lock);
}

void vlhgc_pool_dismiss(struct pool *pool) {
    struct helper_setting setting = pool->setting;
    vlhgc_pool_destroy(pool);
    vlhgc_pool_init(pool);
    pool->setting = setting;
}

bool vlhgc_pool_offer(struct pool *pool, pool_job *job, void *data, unsigned helpers) {
    if (pool->thread_count < helpers)
        start_threads(pool, helpers);
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->data = data;
    pool->wanted = pool->thread_count ? helpers : 0;
    pool->arrived = 0;
    pthread_mutex_unlock(&pool->lock);
    vlhgc_pool_announce(pool, false);
    for (unsigned i = 0; i < helpers; i++)
        pthread_cond_signal(&pool->offered);
    return pool->thread_count > 0;
}

void vlhgc_pool_announce(struct pool *pool, bool announced) {
    store_byte(&pool->announced, announced);
}

bool vlhgc_pool_is_busy(struct pool *pool) {
    pthread_mutex_lock(&pool->lock);
    bool busy = pool->running || pool->arrived < pool->wanted;
    pthread_mutex_unlock(&pool->lock);
    return busy;
}

unsigned vlhgc_pool_withdraw(struct pool *pool) {
    for (unsigned round = 0; round < BUSY_ROUNDS && load_word(&pool->running); round++)
        vlhgc_pool_spin(round);
    pthread_mutex_lock(&pool->lock);
    pool->wanted = 0;
    while (pool->running)
        pthread_cond_wait(&pool->finished, &pool->lock);
    unsigned arrived = pool->arrived;
    pool->arrived = 0;
    pthread_mutex_unlock(&pool->lock);
    return arrived;
}
