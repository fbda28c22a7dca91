/* Taking regions and giving them back.
 *
 * A free region has clean cards, and no card list, note or `live` bit. pages.h tells what becomes
 * of its memory. */
#ifndef VLHGC_REGION_SPACE_H
#define VLHGC_REGION_SPACE_H

#include "gc/region/region.h"

/* `options` has a settled limit and region size. The tables get room for so many regions. */
void vlhgc_space_lay_out(struct space *space, struct layout *layout, const struct options *options,
                         size_t regions);
void vlhgc_space_init(struct space *space, const struct type *types);
void vlhgc_space_destroy(struct space *space);

/* Registers another folder's table, whose pages then come and go with the regions'. */
void vlhgc_space_add_side_table(struct space *space, struct side_table table);

/* Makes a table that is parallel to the heap grow in step from now on. False without memory. */
bool vlhgc_space_add_late_table(struct space *space, struct extent table, size_t divisor);

void vlhgc_space_use_interior_pointers(struct space *space);
void vlhgc_space_use_alignment(struct space *space);

/* How slots encode references; see struct geometry. */
void vlhgc_space_use_tags(struct space *space, unsigned reference_tags);
void vlhgc_space_use_boxing(struct space *space, word mask, word bits);

/* Takes a region for small objects, as REGION_EDEN or REGION_SURVIVOR. It is all one hole.
 * NO_REGION if the heap is full. */
region_id vlhgc_space_take(struct space *space, enum region_state state, unsigned group);

/* The same for a run of eden regions with one large object. */
region_id vlhgc_space_take_large(struct space *space, unsigned group, size_t bytes);

/* The first so many of those bytes are a gap before the object. */
void vlhgc_space_set_lead(struct space *space, region_id spine, size_t bytes);

/* Frees a region with its leaves. */
void vlhgc_space_release(struct space *space, region_id first);

#endif
