/* Linux, with glibc or musl. unix.c and cgroup.c have the rest. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/basics.h"
#include "lib/memory.h"
#include "lib/system/cgroup.h"
#include "lib/system/unix.h"

const struct system_traits vlhgc_system = {
    .name = "Linux", .has_threads = true, .has_fork = true, .has_readable_stacks = true};

uint64_t vlhgc_system_memory_bytes(const char *root) {
    return min_of(vlhgc_unix_physical_bytes(), vlhgc_cgroup_memory_bytes(root));
}

unsigned vlhgc_system_cpus(const char *root) {
    cpu_set_t mask;
    /* It fails only on a machine with more CPUs than a cpu_set_t holds. */
    int cpus = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : CPU_SETSIZE;
    return (unsigned)min_of((uint64_t)cpus, vlhgc_cgroup_cpus(root));
}

/* ---- Memory ---- */

bool vlhgc_system_drop_pages(void *start, size_t bytes) {
    return madvise(start, bytes, MADV_DONTNEED) == 0;
}

/* A write that changes nothing, whatever another thread writes there. No sanitizer sees it. */
static void touch(char *byte) { // NOLINT(readability-non-const-parameter)
#ifdef __x86_64__
    __asm__ volatile("lock orb $0, %0" : "+m"(*byte) : : "cc");
#else
    (void)byte;
#endif
}

/* The call locks the whole address space, so a pause that commits memory would wait for it. In a
 * virtual machine one huge page can take milliseconds. A fault locks only its own mapping, and so
 * that is made to do the work. */
void vlhgc_system_populate_pages(void *start, size_t bytes) {
    enum { POPULATE_WRITE = 23 }; /* since Linux 5.14; older C libraries lack its name */
    if (bytes == HUGE_PAGE_BYTES)
        touch(start);
    madvise(start, bytes, POPULATE_WRITE);
}

void vlhgc_system_advise_huge_pages(void *start, size_t bytes, bool huge) {
    madvise(start, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

/* ---- Threads ---- */

/* Helpers stay where the heap's creator may run, which respects taskset and numactl. If that is one
 * CPU, they could not help there, and go where the main thread may. */
void vlhgc_system_note_helper_setting(struct helper_setting *setting) {
    _Static_assert(sizeof setting->cpus == sizeof(cpu_set_t), "it holds a cpu_set_t");
    cpu_set_t mask;
    struct sched_param scheduling;
    setting->known =
        sched_getaffinity(0, sizeof mask, &mask) == 0 &&
        (CPU_COUNT(&mask) > 1 || sched_getaffinity(getpid(), sizeof mask, &mask) == 0) &&
        pthread_getschedparam(pthread_self(), &setting->policy, &scheduling) == 0;
    if (!setting->known)
        return;
    memcpy(setting->cpus, &mask, sizeof mask);
    setting->priority = scheduling.sched_priority;
}

/* A helper whose setting is refused is still of use. */
bool vlhgc_system_start_helper(pthread_t *thread, const struct helper_setting *setting,
                               void *(*run)(void *), void *data) {
    if (!vlhgc_unix_start_thread(thread, run, data))
        return false;
    if (setting->known) {
        cpu_set_t mask;
        memcpy(&mask, setting->cpus, sizeof mask);
        pthread_setaffinity_np(*thread, sizeof mask, &mask);
        pthread_setschedparam(*thread, setting->policy,
                              &(struct sched_param){.sched_priority = setting->priority});
    }
    pthread_setname_np(*thread, "vlhgc");
    return true;
}

uint64_t vlhgc_system_thread_id(void) {
    return (uint64_t)syscall(SYS_gettid);
}

void vlhgc_system_thread_name(pthread_t thread, char name[THREAD_NAME_BYTES]) {
    if (pthread_getname_np(thread, name, THREAD_NAME_BYTES) != 0)
        name[0] = '\0';
}

/* For the main thread, glibc answers with today's limit, and musl with today's size. */
bool vlhgc_system_find_stack(void **lowest, size_t *bytes) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    pthread_attr_getstack(&attributes, lowest, bytes);
    pthread_attr_destroy(&attributes);
    return true;
}

/* ---- The process ---- */

const char *vlhgc_system_trusted_variable(const char *name) {
    return secure_getenv(name);
}
