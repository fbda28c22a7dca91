/* What Linux and the other POSIX systems have in common. */
#include "lib/system/unix.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/memory.h"
#include "lib/system/streams.h"

/* ---- Memory ---- */

#ifdef MAP_NORESERVE
#define RESERVATION (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)
#else
#define RESERVATION (MAP_PRIVATE | MAP_ANONYMOUS)
#endif

size_t vlhgc_memory_page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

uint64_t vlhgc_unix_physical_bytes(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * vlhgc_memory_page_bytes();
}

void *vlhgc_memory_reserve(size_t bytes, size_t headroom_bytes) {
    size_t mapped = bytes + headroom_bytes + HUGE_PAGE_BYTES;
    char *mapping = mmap(NULL, mapped, PROT_NONE, RESERVATION, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)mapping & (HUGE_PAGE_BYTES - 1);
    if (before)
        munmap(mapping, before);
    munmap(mapping + before + bytes, mapped - before - bytes);
    return mapping + before;
}

void vlhgc_memory_unmap(void *start, size_t bytes) {
    munmap(start, bytes);
}

bool vlhgc_memory_commit(void *start, size_t bytes) {
    return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
}

bool vlhgc_memory_make_readable(void *start, size_t bytes) {
    return mprotect(start, bytes, PROT_READ) == 0;
}

bool vlhgc_unix_replace_pages(void *start, size_t bytes, int access) {
    return mmap(start, bytes, access, RESERVATION | MAP_FIXED, -1, 0) != MAP_FAILED;
}

/* Taking the access away would leave the pages, and the system's charge for them. */
bool vlhgc_memory_decommit(void *start, size_t bytes) {
    return vlhgc_unix_replace_pages(start, bytes, PROT_NONE);
}

bool vlhgc_system_protect_pages(void *start, size_t bytes, bool accessible) {
    return mprotect(start, bytes, accessible ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
}

/* ---- Threads ---- */

/* A thread inherits its mask, so no signal can reach it before it could set its own. */
bool vlhgc_unix_start_thread(pthread_t *thread, void *(*run)(void *), void *data) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, run, data) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void vlhgc_system_nap(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
}

/* ---- The process ---- */

int vlhgc_system_process_id(void) {
    return (int)getpid();
}

bool vlhgc_system_around_fork(void (*before)(void), void (*after)(void)) {
    return pthread_atfork(before, after, after) == 0;
}

/* Opening a library once more counts as one more user of it. dlopen is looked up, because glibc
 * warns whoever links a static program that names it. There, dladdr finds nothing. */
void *vlhgc_system_hold_module(const void *address) {
    Dl_info place;
    if (!dladdr(address, &place) || !place.dli_fname)
        return NULL;
    union {
        void *address;
        void *(*call)(const char *path, int flags);
    } open_module = {dlsym(RTLD_DEFAULT, "dlopen")};
    void *module =
        open_module.address ? open_module.call(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!module)
        (void)dlerror(); /* it was the program itself, which must not find this error later */
    return module;
}

void vlhgc_system_let_module_go(void *module) {
    if (module)
        dlclose(module);
}

/* ---- Logs ---- */

static int duplicate(int fd) {
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

/* Locks a regular file before emptying it, so that two heaps that were given one path do not mix
 * their lines. A file system without locks is no reason to refuse. */
static bool claim(int fd) {
    struct stat file;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return false;
    return ftruncate(fd, 0) == 0;
}

static void close_keeping_errno(int fd) {
    int error = errno;
    close(fd);
    errno = error;
}

/* A duplicate shares its stream's position, so that neither overwrites the other. */
int vlhgc_system_open_log(const char *path) {
    int stream = stream_named(path);
    if (stream >= 0 || (stream = stream_writing_to(path)) >= 0)
        return duplicate(stream);
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd >= 0 && fd <= STDERR_FILENO) { /* that stream was closed, and must stay so */
        int low = fd;
        fd = duplicate(low);
        close_keeping_errno(low);
    }
    if (fd < 0 || claim(fd))
        return fd;
    close_keeping_errno(fd);
    return -1;
}

static void take_back(int signal_number) {
    sigset_t pending, wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, signal_number);
    if (sigpending(&pending) == 0 && sigismember(&pending, signal_number))
        sigwait(&wanted, &signal_number);
}

/* A closed pipe and a limit on file size each raise a signal that would end the program. Both are
 * blocked for the write, and the one that it raised is taken back. */
int vlhgc_system_write_log(int fd, const char *text, size_t bytes) {
    sigset_t fatal, program_mask;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &program_mask);
    int error = 0;
    for (size_t done = 0; done < bytes && !error;) {
        ssize_t written = write(fd, text + done, bytes - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN) /* a stream that the program has set not to block */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            error = errno;
    }
    if (error == EPIPE || error == EFBIG)
        take_back(error == EPIPE ? SIGPIPE : SIGXFSZ);
    pthread_sigmask(SIG_SETMASK, &program_mask, NULL);
    return error;
}

void vlhgc_system_close_log(int fd) {
    close(fd);
}

void vlhgc_system_lock_stream(FILE *stream, bool locked) {
    (locked ? flockfile : funlockfile)(stream);
}
