/* WebAssembly with 64-bit memory, by Emscripten, without threads.
 *
 * Its memory is one array, which grows and never shrinks, and all of which can be written. The
 * engine provides a page when it is first touched. So a reserved range is a part of the array that
 * is known to hold zeros, and to give memory back is to clear it. */
#include "lib/system.h"

#include <emscripten/heap.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/bits.h"
#include "lib/layout.h"
#include "lib/memory.h"
#include "lib/system/streams.h"

/* Locals live in the engine, where no code can read them. */
const struct system_traits vlhgc_system = {.name = "WebAssembly"};

/* Engines allow no larger array. */
#define MOST_BYTES (16 * KIB * MIB)

/* The array must hold several times the heap's limit, and the machine's size is a secret. */
uint64_t vlhgc_system_memory_bytes(const char *root) {
    (void)root;
    return min_of(512 * MIB, emscripten_get_heap_max());
}

unsigned vlhgc_system_cpus(const char *root) {
    (void)root;
    return 1;
}

/* ---- Memory ---- */

/* What the system would keep elsewhere: a bit for each huge page that a heap has given up, and one
 * for each step that may hold other than zeros. */
static uint64_t spare[MOST_BYTES / HUGE_PAGE_BYTES / 64];
static uint64_t committed[MOST_BYTES / COMMIT_STEP_BYTES / 64];

static void assign_bits(uint64_t *bits, size_t unit, uintptr_t start, size_t bytes, bool value) {
    for (size_t i = start / unit; i < divide_up(start + bytes, unit); i++)
        bit_assign(bits, i, value);
}

/* Any size would do. With the usual one, a run makes the same decisions as elsewhere. */
size_t vlhgc_memory_page_bytes(void) {
    return 4 * KIB;
}

/* The first spare range that is large enough, or that can be extended; or else the array's end. */
static uintptr_t find_range(size_t bytes, uintptr_t end) {
    size_t pages = end / HUGE_PAGE_BYTES;
    for (size_t first = 0, stop; (first = bits_find(spare, first, pages, true)) < pages;
         first = stop) {
        stop = bits_find(spare, first, pages, false);
        if ((stop - first) * HUGE_PAGE_BYTES >= bytes || stop * HUGE_PAGE_BYTES == end)
            return first * HUGE_PAGE_BYTES;
    }
    return round_up(end, HUGE_PAGE_BYTES);
}

/* It goes past malloc, which could not promise zeros without writing them. */
void *vlhgc_memory_reserve(size_t bytes, size_t headroom_bytes) {
    uintptr_t end = (uintptr_t)sbrk(0), start = find_range(bytes, end);
    if (start + bytes + headroom_bytes > min_of(emscripten_get_heap_max(), MOST_BYTES) ||
        (intptr_t)sbrk((intptr_t)excess(start + bytes, end)) == -1)
        return NULL;
    assign_bits(spare, HUGE_PAGE_BYTES, start, bytes, false);
    return (void *)start;
}

void vlhgc_memory_unmap(void *start, size_t bytes) {
    vlhgc_memory_decommit(start, bytes);
    assign_bits(spare, HUGE_PAGE_BYTES, (uintptr_t)start, bytes, true);
}

bool vlhgc_memory_commit(void *start, size_t bytes) {
    assign_bits(committed, COMMIT_STEP_BYTES, (uintptr_t)start, bytes, true);
    return true;
}

bool vlhgc_memory_make_readable(void *start, size_t bytes) {
    (void)start, (void)bytes;
    return true;
}

bool vlhgc_memory_decommit(void *start, size_t bytes) {
    for (char *step = start; step < (char *)start + bytes; step += COMMIT_STEP_BYTES)
        if (bit_test(committed, (uintptr_t)step / COMMIT_STEP_BYTES))
            vlhgc_memory_clear_pages(step, COMMIT_STEP_BYTES);
    assign_bits(committed, COMMIT_STEP_BYTES, (uintptr_t)start, bytes, false);
    return true;
}

bool vlhgc_system_drop_pages(void *start, size_t bytes) {
    vlhgc_memory_clear_pages(start, bytes);
    return true;
}

/* No access can be made to fault. But a pointer that is read from here lies beyond the array, so it
 * traps when it is followed. */
bool vlhgc_system_protect_pages(void *start, size_t bytes, bool accessible) {
    memset(start, accessible ? 0 : WILD_BYTE, bytes);
    return true;
}

void vlhgc_system_populate_pages(void *start, size_t bytes) {
    (void)start, (void)bytes;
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
    (void)thread, (void)setting, (void)run, (void)data;
    return false;
}

void vlhgc_system_nap(void) {}

uint64_t vlhgc_system_thread_id(void) {
    return 0;
}

void vlhgc_system_thread_name(pthread_t thread, char name[THREAD_NAME_BYTES]) {
    (void)thread;
    name[0] = '\0';
}

bool vlhgc_system_find_stack(void **lowest, size_t *bytes) {
    (void)lowest, (void)bytes;
    return false;
}

/* ---- The process ---- */

int vlhgc_system_process_id(void) {
    return (int)getpid();
}

const char *vlhgc_system_trusted_variable(const char *name) {
    return getenv(name);
}

bool vlhgc_system_around_fork(void (*before)(void), void (*after)(void)) {
    (void)before, (void)after;
    return true;
}

void *vlhgc_system_hold_module(const void *address) {
    (void)address;
    return NULL;
}

void vlhgc_system_let_module_go(void *module) {
    (void)module;
}

/* ---- Logs ---- */

int vlhgc_system_open_log(const char *path) {
    int stream = stream_named(path);
    if (stream >= 0 || (stream = stream_writing_to(path)) >= 0)
        return fcntl(stream, F_DUPFD, STDERR_FILENO + 1);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
}

int vlhgc_system_write_log(int fd, const char *text, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t written = write(fd, text + done, bytes - done);
        if (written < 0)
            return errno;
        done += (size_t)written;
    }
    return 0;
}

void vlhgc_system_close_log(int fd) {
    close(fd);
}

void vlhgc_system_lock_stream(FILE *stream, bool locked) {
    (void)stream, (void)locked;
}
