/* macOS, the BSDs, and any other POSIX system. unix.c has the rest. POSIX cannot say where a stack
 * lies, or whether a program is privileged, so configure looks for the system's own way. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef HAVE_PTHREAD_NP_H
#include <pthread_np.h>
#endif

#include "lib/system/unix.h"

#if defined(HAVE_PTHREAD_GET_STACKADDR_NP) || defined(HAVE_PTHREAD_ATTR_GET_NP) || \
    defined(HAVE_PTHREAD_GETATTR_NP)
#define FINDS_STACKS true
#else
#define FINDS_STACKS false
#endif

const struct system_traits vlhgc_system = {.name = "this POSIX system",
                                           .has_threads = true,
                                           .has_fork = true,
                                           .has_readable_stacks = FINDS_STACKS};

uint64_t vlhgc_system_memory_bytes(const char *root) {
    (void)root;
    return vlhgc_unix_physical_bytes();
}

unsigned vlhgc_system_cpus(const char *root) {
    (void)root;
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    return cpus > 1 ? (unsigned)cpus : 1;
}

/* ---- Memory ---- */

/* After madvise, these systems may keep the old contents. */
bool vlhgc_system_drop_pages(void *start, size_t bytes) {
    return vlhgc_unix_replace_pages(start, bytes, PROT_READ | PROT_WRITE);
}

void vlhgc_system_populate_pages(void *start, size_t bytes) {
    posix_madvise(start, bytes, POSIX_MADV_WILLNEED);
}

void vlhgc_system_advise_huge_pages(void *start, size_t bytes, bool huge) {
    (void)start, (void)bytes, (void)huge;
}

/* ---- Threads ---- */

void vlhgc_system_note_helper_setting(struct helper_setting *setting) {
    setting->known = false;
}

bool vlhgc_system_start_helper(pthread_t *thread, const struct helper_setting *setting,
                               void *(*run)(void *), void *data) {
    (void)setting;
    return vlhgc_unix_start_thread(thread, run, data);
}

uint64_t vlhgc_system_thread_id(void) {
    return 0;
}

void vlhgc_system_thread_name(pthread_t thread, char name[THREAD_NAME_BYTES]) {
    (void)thread;
    name[0] = '\0';
}

bool vlhgc_system_find_stack(void **lowest, size_t *bytes) {
#if defined(HAVE_PTHREAD_GET_STACKADDR_NP) /* macOS */
    *bytes = pthread_get_stacksize_np(pthread_self());
    *lowest = (char *)pthread_get_stackaddr_np(pthread_self()) - *bytes;
    return true;
#elif defined(HAVE_PTHREAD_GETATTR_NP)  /* NetBSD, and Linux */
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    pthread_attr_getstack(&attributes, lowest, bytes);
    pthread_attr_destroy(&attributes);
    return true;
#elif defined(HAVE_PTHREAD_ATTR_GET_NP) /* FreeBSD */
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    bool found = pthread_attr_get_np(pthread_self(), &attributes) == 0 &&
                 pthread_attr_getstack(&attributes, lowest, bytes) == 0;
    pthread_attr_destroy(&attributes);
    return found;
#else
    (void)lowest, (void)bytes;
    return false;
#endif
}

/* ---- The process ---- */

const char *vlhgc_system_trusted_variable(const char *name) {
#ifdef HAVE_ISSETUGID
    bool privileged = issetugid();
#else
    bool privileged = getuid() != geteuid() || getgid() != getegid();
#endif
    return privileged ? NULL : getenv(name);
}
