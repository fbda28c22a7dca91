/* Loans: the holes of old regions, lent to the program to allocate in. The regions stay old, and so
 * a new object there is old from its birth. It is never traced as a survivor or copied, and only a
 * global mark finds it dead. That is for a program whose objects would survive eden anyway
 * (policy/pretenuring.h), and for a heap that has no other room.
 *
 * The inline path sets no `live` bit, and the assignments that fill a new object dirty no card. So
 * until the world next stops, those objects count as eden: the mark's helper passes over them, and
 * no sweep comes by. Then they are adopted:
 *
 *   - They get their bits. Each hole that a thread has taken has one in `scratch`, so they are
 *     found without reading the old objects between them.
 *   - A card is dirtied for each of their references that the remembered set must know of.
 *   - During a mark they are white, as it may be hoped that some die before it gets there. That is
 *     safe: an older object can have come to refer to one only through the barrier. But nothing
 *     is lent once the mark has begun to judge the white objects (weak/verdict.h).
 *
 * The caller holds the heap's lock, and has suspended the mark's helper. */
#ifndef VLHGC_ALLOC_LOANS_H
#define VLHGC_ALLOC_LOANS_H

#include "gc/alloc/eden.h"

/* ---- For pretenuring ---- */

/* Whether a region is left to try. The helper may be running. */
bool vlhgc_loans_may_grow(const struct eden *eden, unsigned context);

/* Lends regions, in address order, that have about so many bytes in holes. They lose their card
 * lists, but for one that a mark is rebuilding: nothing foretells when such a mixture will be worth
 * collecting. So those younger than `group` are passed over, as the nursery needs its lists. */
void vlhgc_loans_grow(struct eden *eden, unsigned group, uint64_t bytes);

/* Lends a free region, as an old one that is all hole. False if the heap is full. */
bool vlhgc_loans_add_fresh(struct eden *eden, unsigned group);

/* After a mark, which has made new holes: starts again from the lowest region. */
void vlhgc_loans_rewind(struct eden *eden);

/* ---- For any purpose ---- */

/* Lends one region that is swept, for objects of this group. */
void vlhgc_loan_open(struct eden *eden, region_id r, unsigned group);

/* Once every thread has left its buffer: adopts the new objects, and closes every loan. */
void vlhgc_loans_close(struct eden *eden);

#endif
