#include "lib/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Weak, so that a sanitized program is served by an ordinary build of the library. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *start, size_t bytes);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *start, size_t bytes);
__attribute__((weak)) void __lsan_register_root_region(const void *start, size_t bytes);
__attribute__((weak)) void __lsan_unregister_root_region(const void *start, size_t bytes);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#define RESERVATION (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

struct range {
    char *start;
    size_t bytes;
};

size_t vlhgc_memory_page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static struct range whole_pages(char *start, size_t bytes) {
    size_t page = vlhgc_memory_page_bytes();
    size_t before = -(uintptr_t)start & (page - 1);
    if (bytes < before + page)
        return (struct range){start, 0};
    return (struct range){start + before, (bytes - before) & ~(page - 1)};
}

void *vlhgc_memory_reserve(size_t bytes) {
    char *mapping = mmap(NULL, bytes + HUGE_PAGE_BYTES, PROT_NONE, RESERVATION, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)mapping & (HUGE_PAGE_BYTES - 1);
    if (before)
        munmap(mapping, before);
    munmap(mapping + before + bytes, HUGE_PAGE_BYTES - before);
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

/* Taking the access away would leave the pages, and the system's charge for them. */
bool vlhgc_memory_decommit(void *start, size_t bytes) {
    return mmap(start, bytes, PROT_NONE, RESERVATION | MAP_FIXED, -1, 0) != MAP_FAILED;
}

void vlhgc_memory_discard(void *start, size_t bytes) {
    struct range pages = whole_pages(start, bytes);
    if (pages.bytes && madvise(pages.start, pages.bytes, MADV_DONTNEED) != 0)
        pages.bytes = 0; /* locked memory stays, and must read as zero all the same */
    size_t before = (size_t)(pages.start - (char *)start);
    memset(start, 0, before);
    memset(pages.start + pages.bytes, 0, bytes - before - pages.bytes);
}

size_t vlhgc_memory_release(void *start, size_t bytes) {
    struct range pages = whole_pages(start, bytes);
    return pages.bytes && madvise(pages.start, pages.bytes, MADV_DONTNEED) == 0 ? pages.bytes : 0;
}

void vlhgc_memory_populate(void *start, size_t bytes) {
    enum { POPULATE_WRITE = 23 }; /* since Linux 5.14; older C libraries lack its name */
    size_t before = (uintptr_t)start % vlhgc_memory_page_bytes();
    madvise((char *)start - before, before + bytes, POPULATE_WRITE);
}

bool vlhgc_memory_protect(void *start, size_t bytes, bool accessible) {
    /* A range that is smaller than a page may lie in one that a larger range has closed. */
    size_t margin = accessible ? vlhgc_memory_page_bytes() - 1 : 0;
    struct range pages = whole_pages((char *)((uintptr_t)start - margin), bytes + 2 * margin);
    return !pages.bytes ||
           mprotect(pages.start, pages.bytes, accessible ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
}

void vlhgc_memory_advise_huge(void *start, size_t bytes, bool huge) {
    struct range pages = whole_pages(start, bytes);
    if (pages.bytes)
        madvise(pages.start, pages.bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void vlhgc_memory_poison(void *start, size_t bytes, bool poisoned) {
    if (__asan_poison_memory_region)
        (poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(start, bytes);
}

void vlhgc_memory_holds_pointers(void *start, size_t bytes, bool holds) {
    if (__lsan_register_root_region)
        (holds ? __lsan_register_root_region : __lsan_unregister_root_region)(start, bytes);
}
