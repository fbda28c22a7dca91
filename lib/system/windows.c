/* Windows 8 and later, by MinGW-w64. */
#define WIN32_LEAN_AND_MEAN
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0602 /* NOLINT: the way to ask for Windows 8 */
#include <windows.h>

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lib/basics.h"
#include "lib/bits.h"
#include "lib/memory.h"
#include "lib/system.h"
#include "lib/system/streams.h"

const struct system_traits vlhgc_system = {
    .name = "Windows", .has_threads = true, .has_readable_stacks = true};

/* A job is what a container or a service manager puts a process in. */
uint64_t vlhgc_system_memory_bytes(const char *root) {
    (void)root;
    MEMORYSTATUSEX machine = {.dwLength = sizeof machine};
    GlobalMemoryStatusEx(&machine);
    uint64_t bytes = machine.ullTotalPhys;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    if (!QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL))
        return bytes;
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY)
        bytes = min_of(bytes, job.ProcessMemoryLimit);
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY)
        bytes = min_of(bytes, job.JobMemoryLimit);
    return bytes;
}

/* The mask is empty for a process that spans several groups of 64 processors. */
unsigned vlhgc_system_cpus(const char *root) {
    (void)root;
    DWORD_PTR process = 0, machine;
    GetProcessAffinityMask(GetCurrentProcess(), &process, &machine);
    return process ? count_bits(process) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

/* ---- Memory ---- */

size_t vlhgc_memory_page_bytes(void) {
    return 4 * KIB; /* on x86-64 and on AArch64 */
}

/* No part of a reservation can be given up, so the margin for its alignment stays with it. Nothing
 * limits a process's addresses, so there is headroom. */
void *vlhgc_memory_reserve(size_t bytes, size_t headroom_bytes) {
    (void)headroom_bytes;
    void *start = VirtualAlloc(NULL, bytes + HUGE_PAGE_BYTES, MEM_RESERVE, PAGE_NOACCESS);
    return (void *)round_up((uintptr_t)start, HUGE_PAGE_BYTES);
}

void vlhgc_memory_unmap(void *start, size_t bytes) {
    (void)bytes;
    MEMORY_BASIC_INFORMATION range;
    if (VirtualQuery(start, &range, sizeof range))
        VirtualFree(range.AllocationBase, 0, MEM_RELEASE);
}

static bool protect(void *start, size_t bytes, DWORD access) {
    DWORD before;
    return VirtualProtect(start, bytes, access, &before);
}

static bool commit(void *start, size_t bytes, DWORD access) {
    return !bytes ||
           (VirtualAlloc(start, bytes, MEM_COMMIT, access) && protect(start, bytes, access));
}

bool vlhgc_memory_commit(void *start, size_t bytes) {
    return commit(start, bytes, PAGE_READWRITE);
}

/* Windows does count these pages as committed. */
bool vlhgc_memory_make_readable(void *start, size_t bytes) {
    return commit(start, bytes, PAGE_READONLY);
}

bool vlhgc_memory_decommit(void *start, size_t bytes) {
    return !bytes || VirtualFree(start, bytes, MEM_DECOMMIT);
}

/* To decommit and commit again could fail half way. A page that is reset stays committed, and keeps
 * its contents until the system wants it; so it is cleared first. Unlocking what is not locked
 * takes it out of the working set. Pages that cannot be written hold zeros already. */
bool vlhgc_system_drop_pages(void *start, size_t bytes) {
    MEMORY_BASIC_INFORMATION range;
    for (char *at = start, *end = at + bytes; at < end; at += range.RegionSize) {
        if (!VirtualQuery(at, &range, sizeof range))
            return false;
        if (range.State != MEM_COMMIT || range.Protect != PAGE_READWRITE)
            continue;
        size_t part = min_of(range.RegionSize, (size_t)(end - at));
        vlhgc_memory_clear_pages(at, part);
        VirtualAlloc(at, part, MEM_RESET, PAGE_READWRITE);
        VirtualUnlock(at, part);
    }
    return true;
}

bool vlhgc_system_protect_pages(void *start, size_t bytes, bool accessible) {
    return protect(start, bytes, accessible ? PAGE_READWRITE : PAGE_NOACCESS);
}

void vlhgc_system_populate_pages(void *start, size_t bytes) {
    (void)start, (void)bytes;
}

/* Large pages need a privilege, and can never be given back in part. */
void vlhgc_system_advise_huge_pages(void *start, size_t bytes, bool huge) {
    (void)start, (void)bytes, (void)huge;
}

/* ---- Threads. A new one takes its CPUs from the process. ---- */

void vlhgc_system_note_helper_setting(struct helper_setting *setting) {
    setting->known = false;
}

bool vlhgc_system_start_helper(pthread_t *thread, const struct helper_setting *setting,
                               void *(*run)(void *), void *data) {
    (void)setting;
    return pthread_create(thread, NULL, run, data) == 0;
}

/* The shortest real sleep may last 16 ms, which is more than most pauses. */
void vlhgc_system_nap(void) {
    if (!SwitchToThread())
        Sleep(0);
}

uint64_t vlhgc_system_thread_id(void) {
    return GetCurrentThreadId();
}

void vlhgc_system_thread_name(pthread_t thread, char name[THREAD_NAME_BYTES]) {
    if (pthread_getname_np(thread, name, THREAD_NAME_BYTES) != 0)
        name[0] = '\0';
}

bool vlhgc_system_find_stack(void **lowest, size_t *bytes) {
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    *lowest = (void *)low;
    *bytes = high - low;
    return true;
}

/* ---- The process ---- */

int vlhgc_system_process_id(void) {
    return (int)GetCurrentProcessId();
}

const char *vlhgc_system_trusted_variable(const char *name) {
    return getenv(name);
}

bool vlhgc_system_around_fork(void (*before)(void), void (*after)(void)) {
    (void)before, (void)after;
    return true;
}

/* GCC's thread-local variables leave a hook for the end of each thread, and never take it back. So
 * the library that has them, which is this one, is pinned for good. */
void *vlhgc_system_hold_module(const void *address) {
    HMODULE module;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const char *)&vlhgc_system, &module);
    return GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address, &module) ? module
                                                                                        : NULL;
}

void vlhgc_system_let_module_go(void *module) {
    if (module)
        FreeLibrary(module);
}

/* ---- Logs ---- */

/* The C library gives out the lowest free descriptor, which may be that of a closed stream. */
static int above_standard_streams(int fd) {
    enum { STANDARD_STREAMS = 3 };
    int low[STANDARD_STREAMS], count = 0;
    for (; fd >= 0 && fd < STANDARD_STREAMS; fd = _dup(fd))
        low[count++] = fd;
    while (count)
        _close(low[--count]);
    return fd;
}

/* While a log is open, others may read it but not write it. So a file to which a standard stream
 * is writing cannot be opened, and is not emptied. */
int vlhgc_system_open_log(const char *path) {
    int stream = stream_named(path);
    if (stream >= 0)
        return above_standard_streams(_dup(stream));
    int fd = _sopen(strcmp(path, "/dev/null") == 0 ? "NUL" : path,
                    _O_WRONLY | _O_CREAT | _O_TRUNC | _O_BINARY | _O_NOINHERIT, _SH_DENYWR,
                    _S_IREAD | _S_IWRITE);
    if (fd < 0 && _doserrno == ERROR_SHARING_VIOLATION)
        errno = EWOULDBLOCK;
    return above_standard_streams(fd);
}

int vlhgc_system_write_log(int fd, const char *text, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        int written = _write(fd, text + done, (unsigned)(bytes - done));
        if (written < 0)
            return errno;
        done += (size_t)written;
    }
    return 0;
}

void vlhgc_system_close_log(int fd) {
    _close(fd);
}

void vlhgc_system_lock_stream(FILE *stream, bool locked) {
    (locked ? _lock_file : _unlock_file)(stream);
}
