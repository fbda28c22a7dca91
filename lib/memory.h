/* Memory from the system. A range of addresses goes through three stages:
 *
 *     reserved    nobody else gets it, but any access faults. It costs nothing.
 *     committed   it may be written. Strict overcommit, core files and mlockall count it.
 *     resident    it has been touched, and so has pages of memory
 */
#ifndef VLHGC_LIB_MEMORY_H
#define VLHGC_LIB_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* A word of these is no address on any system, so it faults when it is followed. */
enum { WILD_BYTE = 0xd8 };

/* ---- From the system's own file: see lib/system.h ---- */

size_t vlhgc_memory_page_bytes(void);

/* A reserved range that starts on a huge page; or NULL, also if it would leave the process fewer
 * addresses than the headroom. Both sizes are multiples of a huge page. It is unmapped whole. */
void *vlhgc_memory_reserve(size_t bytes, size_t headroom_bytes);
void vlhgc_memory_unmap(void *start, size_t bytes);

/* Each changes whole pages, and is false if the system refuses. Reserved pages read as zero once
 * they are committed, or once they are made readable, which commits nothing. */
bool vlhgc_memory_commit(void *start, size_t bytes);
bool vlhgc_memory_make_readable(void *start, size_t bytes);
bool vlhgc_memory_decommit(void *start, size_t bytes);

/* ---- The same on every system ---- */

/* Zeroes a range, and gives its whole pages back to the system. */
void vlhgc_memory_discard(void *start, size_t bytes);

/* Gives the whole pages of a range back, and returns the bytes that the system took. Their content
 * is lost. */
size_t vlhgc_memory_release(void *start, size_t bytes);

/* Zeroes whole pages, and writes to none that is zero already: that might make it resident. */
void vlhgc_memory_clear_pages(void *start, size_t bytes);

/* Has the system provide the pages of a writable range now, if it can. Their content stays. */
void vlhgc_memory_populate(void *start, size_t bytes);

/* Makes any access to the whole pages of a zeroed range fault, or allows it again in all of it. */
bool vlhgc_memory_protect(void *start, size_t bytes, bool accessible);

/* Asks for huge pages, or for none, in the whole pages of a range. */
void vlhgc_memory_advise_huge(void *start, size_t bytes, bool huge);

/* ---- From lib/checkers.c ---- */

/* Tells AddressSanitizer, if the program has it, whether a range may be used. */
void vlhgc_memory_poison(void *start, size_t bytes, bool poisoned);

/* Tells LeakSanitizer, if the program has it, whether a mapped range points to malloc's memory. */
void vlhgc_memory_holds_pointers(void *start, size_t bytes, bool holds);

#endif
