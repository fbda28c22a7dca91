/* Work to do at a normal exit. Unlike atexit's handlers, a hook has data, and can be taken back. */
#ifndef VLHGC_LIB_EXIT_H
#define VLHGC_LIB_EXIT_H

#include <stdbool.h>

#include "lib/list.h"

struct exit_hook {
    struct link link;
    void (*run)(void *data); /* NULL once it has run */
    void *data;
};

/* False without memory. At exit, the newest hook runs first. */
bool vlhgc_exit_hook_add(struct exit_hook *hook, void (*run)(void *), void *data);

/* Runs a hook now instead, unless it has run. Afterwards it may be freed. */
void vlhgc_exit_hook_run(struct exit_hook *hook);

#endif
