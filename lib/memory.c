/* Ranges of any size, on top of the system's whole pages. */
#include "lib/memory.h"

#include <stdint.h>
#include <string.h>

#include "lib/system.h"

struct range {
    char *start;
    size_t bytes;
};

static struct range whole_pages(char *start, size_t bytes) {
    size_t page = vlhgc_memory_page_bytes();
    size_t before = -(uintptr_t)start & (page - 1);
    if (bytes < before + page)
        return (struct range){start, 0};
    return (struct range){start + before, (bytes - before) & ~(page - 1)};
}

static struct range touched_pages(char *start, size_t bytes) {
    size_t margin = vlhgc_memory_page_bytes() - 1;
    return whole_pages((char *)((uintptr_t)start - margin), bytes + 2 * margin);
}

void vlhgc_memory_discard(void *start, size_t bytes) {
    struct range pages = whole_pages(start, bytes);
    if (pages.bytes && !vlhgc_system_drop_pages(pages.start, pages.bytes))
        pages.bytes = 0; /* locked memory stays, and must read as zero all the same */
    size_t before = (size_t)(pages.start - (char *)start);
    memset(start, 0, before);
    memset(pages.start + pages.bytes, 0, bytes - before - pages.bytes);
}

size_t vlhgc_memory_release(void *start, size_t bytes) {
    struct range pages = whole_pages(start, bytes);
    return pages.bytes && vlhgc_system_drop_pages(pages.start, pages.bytes) ? pages.bytes : 0;
}

void vlhgc_memory_clear_pages(void *start, size_t bytes) {
    size_t page_bytes = vlhgc_memory_page_bytes();
    for (char *page = start; page < (char *)start + bytes; page += page_bytes) {
        uint64_t any = 0;
        for (size_t at = 0; at < page_bytes && !any; at += sizeof any)
            memcpy(&any, page + at, sizeof any);
        if (any)
            memset(page, 0, page_bytes);
    }
}

void vlhgc_memory_populate(void *start, size_t bytes) {
    struct range pages = touched_pages(start, bytes);
    if (pages.bytes)
        vlhgc_system_populate_pages(pages.start, pages.bytes);
}

/* A range that is smaller than a page may lie in one that a larger range has closed. */
bool vlhgc_memory_protect(void *start, size_t bytes, bool accessible) {
    struct range pages = accessible ? touched_pages(start, bytes) : whole_pages(start, bytes);
    return !pages.bytes || vlhgc_system_protect_pages(pages.start, pages.bytes, accessible);
}

void vlhgc_memory_advise_huge(void *start, size_t bytes, bool huge) {
    struct range pages = whole_pages(start, bytes);
    if (pages.bytes)
        vlhgc_system_advise_huge_pages(pages.start, pages.bytes, huge);
}
