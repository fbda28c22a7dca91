/* Makes the system refuse what the library asks of it. The linker's --wrap sends the calls here. */
#ifndef VLHGC_TESTS_REFUSALS_H
#define VLHGC_TESTS_REFUSALS_H

#include <stdbool.h>
#include <stdint.h>

enum request { MEMORY, MAPPING, THREAD, NO_REQUEST };

/* Grants `granted` more requests of a kind, then refuses `refused` of them, then grants again.
 * Check allocates too, so use `expect` and not ck_assert until stop_refusing. */
void start_refusing(enum request kind, uint64_t granted, uint64_t refused);

/* Whether anything was refused. */
bool stop_refusing(void);

/* Unless NULL, the folder that stands in for the root of /proc and /sys. */
extern const char *system_root;

#endif
