/* Pretenuring: when new objects skip eden, and go straight to the holes of old regions
 * (alloc/loans.h). Eden pays by the objects that die there. Where few do, it only traces each once
 * more, and copies it to a hole.
 *
 * Nothing shows how pretenured objects would have fared, so eden is tried now and then as a sample.
 * Each allocation context goes its own way:
 *
 *     allocation -->  | eden  eden  eden  eden | holes ...... | eden | holes ............ | eden |
 *                      '------ a streak ------'  '- credit -'  sample
 *
 * A streak is the allocation through which samples have spoken for pretenuring. What has gone on
 * for long is likely to go on, so each earns a credit in step with it.
 *
 * It is only for data that dies piecemeal. What is made together and dies together is best left in
 * regions of its own, which come free at little cost. Each mark shows which it is. */
#ifndef VLHGC_POLICY_PRETENURING_H
#define VLHGC_POLICY_PRETENURING_H

#include "gc/policy/outlook.h"

/* Whether it is less work than an eden of which this share survives. */
bool vlhgc_pretenuring_pays(const struct outlook *outlook, double survival, double holes_per_byte);

/* What a mark has found dead in one context's regions of small objects. */
struct garbage {
    uint64_t bytes, scattered_bytes;
};

void vlhgc_garbage_add(struct garbage *garbage, uint64_t used_bytes, uint64_t live_bytes);

/* Whether a context's record is good enough to act on. Then its holes are as good as free regions.
 */
bool vlhgc_is_pretenuring(const struct outlook *outlook, unsigned context);

/* What one context has allocated between two collections. */
struct context_facts {
    uint64_t lent_bytes;
    uint64_t eden_bytes, survived_bytes; /* in regions of small objects */
    double holes_per_byte;               /* of those that sweeps have lately found there */
};

/* The context's record after that. `packing`: its survivors gain from being copied (method.h). */
struct tenure vlhgc_next_tenure(const struct outlook *outlook, unsigned context,
                                struct context_facts facts, bool packing);

/* How many more bytes of holes to lend to a context, which has been lent `open_bytes` since the
 * last stop, and has found no room in those. It has filled `filled_bytes` since the last
 * collection. A sample that is due has to wait until eden can grow. */
uint64_t vlhgc_bytes_to_lend(const struct outlook *outlook, unsigned context, uint64_t open_bytes,
                             uint64_t filled_bytes, bool eden_can_grow);

/* Whether a free region may be lent too, when the heap holds so much. */
bool vlhgc_may_lend_free_region(const struct outlook *outlook, uint64_t held_bytes);

/* The next buffer from a loan, for a thread that has lately allocated so much. */
size_t vlhgc_lent_buffer_bytes(const struct options *options, uint64_t recent_bytes);

#endif
