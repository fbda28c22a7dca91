/* The regions' memory: what is committed, what counts against the limit, and what goes back.
 *
 *     | in use | in use  :returned: | spare | free | free |      reserved      |
 *     '--------------------- committed -------------------'
 *
 * The limit is charged by the page. A region in use is held whole, except for the pages that it has
 * returned to the system: those in its holes, or behind its large object. They are charged again
 * before anything is put there. A spare region is free but still has its pages, which saves the
 * system the work of providing them again. Spare regions give way, so that they and what is held
 * stay within the limit together.
 *
 * So more regions can be in use than the limit has room for, and there are addresses for them
 * (heap/reserve.c). The mark's helper must be suspended while an old region's pages come or go. */
#ifndef VLHGC_REGION_PAGES_H
#define VLHGC_REGION_PAGES_H

#include "gc/region/region.h"

/* Commits the regions up to an offset, and their part of every table. False if the system refuses.
 */
bool vlhgc_pages_commit(struct space *space, uint64_t end);

/* For a heap that may stay as it is for long: gives up the commitment beyond the last region that
 * has memory, and asks for no huge pages until the heap next changes. */
void vlhgc_pages_rest(struct space *space);

/* By how much the heap must stay below its limit, for want of commitment or of addresses. */
uint64_t vlhgc_pages_denied_bytes(const struct space *space);

/* Returns the free pages of a region in use. The result is the work that it took, in bytes. */
uint64_t vlhgc_pages_return(struct space *space, region_id r);

/* Charges a region's returned pages again, even beyond the limit. */
void vlhgc_pages_reclaim(struct space *space, region_id r);

/* Gives the memory of spare regions back, until at most so many bytes may be resident. */
void vlhgc_pages_trim(struct space *space, uint64_t bytes);

/* ---- For this folder alone ---- */

/* A region is taken into use; or it is freed, and becomes spare. */
void vlhgc_pages_hold(struct space *space, region_id r);
void vlhgc_pages_spare(struct space *space, region_id r);

/* Spare regions lose their memory. */
void vlhgc_pages_discard(struct space *space, region_id first, size_t count);

/* Closes regions that have just been discarded, so that a stale pointer faults. Opened, they hold
 * zeros again; false if the system refuses. */
void vlhgc_pages_close(struct space *space, region_id first, size_t count);
bool vlhgc_pages_open(struct space *space, region_id first, size_t count);

#endif
