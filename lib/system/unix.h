/* What unix.c shares with the two files that complete it, linux.c and posix.c. */
#ifndef VLHGC_LIB_SYSTEM_UNIX_H
#define VLHGC_LIB_SYSTEM_UNIX_H

#include "lib/system.h"

/* Maps fresh pages in the place of whatever was there. */
bool vlhgc_unix_replace_pages(void *start, size_t bytes, int access);

uint64_t vlhgc_unix_physical_bytes(void);

/* Starts a thread with every signal blocked. */
bool vlhgc_unix_start_thread(pthread_t *thread, void *(*run)(void *), void *data);

#endif
