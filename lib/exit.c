#include "lib/exit.h"

#include <stdlib.h>

#include "lib/cancellation.h"
#include "lib/system.h"

/* Hooks run under the lock, so that none is freed while an exit on another thread runs it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link hooks = {&hooks, &hooks};
static bool knows_of_exit;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

static void run_once(struct exit_hook *hook) {
    if (!hook->run)
        return;
    NO_CANCELLATION();
    list_remove(&hook->link);
    hook->run(hook->data);
    hook->run = NULL;
}

static void run_all(void) {
    take_lock();
    while (hooks.previous != &hooks)
        run_once((struct exit_hook *)hooks.previous);
    knows_of_exit = false; /* a later handler of the program's may yet create a heap */
    drop_lock();
}

/* Or a child could inherit the lock from a thread that it does not have. */
static void guard_against_fork(void) {
    vlhgc_system_around_fork(take_lock, drop_lock);
}

bool vlhgc_exit_hook_add(struct exit_hook *hook, void (*run)(void *), void *data) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_against_fork);
    take_lock();
    bool added = knows_of_exit = knows_of_exit || atexit(run_all) == 0;
    if (added) {
        *hook = (struct exit_hook){.run = run, .data = data};
        list_append(&hooks, &hook->link);
    }
    drop_lock();
    return added;
}

void vlhgc_exit_hook_run(struct exit_hook *hook) {
    take_lock();
    run_once(hook);
    drop_lock();
}
