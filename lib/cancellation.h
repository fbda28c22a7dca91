/* NO_CANCELLATION() puts pthread_cancel off until the end of the block. */
#ifndef VLHGC_LIB_CANCELLATION_H
#define VLHGC_LIB_CANCELLATION_H

#include <pthread.h>

static inline int forbid_cancellation(void) {
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static inline void restore_cancellation(const int *before) {
    pthread_setcancelstate(*before, NULL);
}

#define NO_CANCELLATION()                                                           \
    __attribute__((cleanup(restore_cancellation), unused)) const int cancellation = \
        forbid_cancellation()

#endif
