/* The seam: all that differs between systems. configure chooses the files that implement it.
 *
 *     linux     system/unix.c, system/linux.c, system/cgroup.c
 *     posix     system/unix.c, system/posix.c: macOS and the BSDs
 *     windows   system/windows.c
 *     wasm      system/wasm.c: Emscripten, without threads
 *
 * Above it, the library uses standard C, clock_gettime, and the locks, conditions and keys of POSIX
 * threads. Every toolchain has those; where there are no threads, they do nothing. */
#ifndef VLHGC_LIB_SYSTEM_H
#define VLHGC_LIB_SYSTEM_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct system_traits {
    const char *name; /* for a message that refuses what it lacks */
    bool has_threads, has_fork;
    bool has_readable_stacks; /* a thread's stack can be found, and holds all of its locals */
};

extern const struct system_traits vlhgc_system;

/* ---- What the process may use. `root` holds Linux's proc/ and sys/: "" but in tests. ---- */

/* Physical memory, or a lower limit that the system has set for the process. */
uint64_t vlhgc_system_memory_bytes(const char *root);

/* The CPUs that the calling thread may use, within any quota; at least 1. */
unsigned vlhgc_system_cpus(const char *root);

/* ---- Memory. Each system also implements the first part of lib/memory.h. ---- */

/* Takes the memory from committed whole pages, which then read as zero. False if they stay. */
bool vlhgc_system_drop_pages(void *start, size_t bytes);

/* Closes committed whole pages that hold only zeros, so that any use fails; or opens them again. */
bool vlhgc_system_protect_pages(void *start, size_t bytes, bool accessible);

/* Two hints for whole pages, which a system may ignore. */
void vlhgc_system_populate_pages(void *start, size_t bytes);
void vlhgc_system_advise_huge_pages(void *start, size_t bytes, bool huge);

/* ---- Threads ---- */

/* Where and how urgently helpers run. A new thread would take that from whichever thread starts it,
 * which may be tied to one CPU. */
struct helper_setting {
    bool known;
    uint64_t cpus[16];
    int policy, priority;
};

/* Notes the setting for the helpers of a heap that the calling thread creates. */
void vlhgc_system_note_helper_setting(struct helper_setting *setting);

/* Starts a thread that takes none of the program's signals. False if there can be no more. */
bool vlhgc_system_start_helper(pthread_t *thread, const struct helper_setting *setting,
                               void *(*run)(void *), void *data);

/* Sleeps as briefly as the system can. */
void vlhgc_system_nap(void);

/* The number by which a debugger knows the calling thread, and any thread's name; or 0 and "". */
enum { THREAD_NAME_BYTES = 16 };
uint64_t vlhgc_system_thread_id(void);
void vlhgc_system_thread_name(pthread_t thread, char name[THREAD_NAME_BYTES]);

/* The calling thread's own stack, as far as it may grow, or at least as far as it has grown. */
bool vlhgc_system_find_stack(void **lowest, size_t *bytes);

/* ---- The process ---- */

int vlhgc_system_process_id(void);

/* A variable of the environment; NULL in a program that has more rights than its user. */
const char *vlhgc_system_trusted_variable(const char *name);

/* Has every fork call the first function before it, and the second after it, on both sides. */
bool vlhgc_system_around_fork(void (*before)(void), void (*after)(void));

/* Keeps the shared library that holds an address loaded, until the result is let go. NULL if there
 * is no need. Both take the loader's lock, so the caller must not hold a heap's. */
void *vlhgc_system_hold_module(const void *address);
void vlhgc_system_let_module_go(void *module);

/* ---- Logs ---- */

/* Returns a descriptor, which is never that of a standard stream; or -1, with errno. A file is
 * emptied, unless it is one of the program's own streams. EWOULDBLOCK: it is another log's. */
int vlhgc_system_open_log(const char *path);

/* Returns 0 or an errno value. No failure raises a signal. */
int vlhgc_system_write_log(int fd, const char *text, size_t bytes);
void vlhgc_system_close_log(int fd);

/* Keeps other threads' text out of a stream, or lets it in again. */
void vlhgc_system_lock_stream(FILE *stream, bool locked);

#endif
