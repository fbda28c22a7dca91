#ifndef VLHGC_REGION_PAGES_H
#define VLHGC_REGION_PAGES_H

#include "gc/region/region.h"

/* Commits the regions up to an offset, and their part of every table. False if the system refuses.
 */
bool vlhgc_pages_commit(struct space *space, uint64_t end);

#endif
