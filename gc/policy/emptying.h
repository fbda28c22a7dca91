/* Which regions the collector takes of its own accord, whatever the policy: sparse ones, to turn
 * their holes into whole regions, and large objects that may have died. */
#ifndef VLHGC_POLICY_EMPTYING_H
#define VLHGC_POLICY_EMPTYING_H

#include "gc/policy/yield.h"

bool vlhgc_pays_to_empty(struct prospect prospect);

/* What regions could free, by how full they are. */
enum { DENSITY_STEPS = 64 };
struct densities {
    uint64_t freed_bytes[DENSITY_STEPS + 1];
};

void vlhgc_densities_add(struct densities *densities, const struct options *options,
                         uint64_t live_bytes);

/* When regions are short, the sparsest are emptied even at a loss, until they make up the shortage.
 * This is what the regions of each density are to free of it. */
struct rationing {
    struct densities wanted;
};

struct rationing vlhgc_ration(const struct densities *densities, uint64_t shortage_bytes);

/* Whether a region is one of them. Ask once for each. */
bool vlhgc_ration_take(struct rationing *rationing, const struct options *options,
                       uint64_t live_bytes);

/* A large object without references, which is collected for the cost of its card list. It was
 * `age_bytes` of allocation old when it was last found alive, `unseen_bytes` ago. */
struct prospect vlhgc_prospect_of_large(const struct options *options, uint64_t span_bytes,
                                        uint64_t cards, uint64_t age_bytes, uint64_t unseen_bytes);

/* The ways to allocate in the holes of an old region (alloc/holes.h), in the order of preference. A
 * dear reopening is for a heap that has outgrown its capacity. */
enum reuse { CHEAP_REOPENING, DEAR_REOPENING, LENDING, REUSES };

/* The prospect is that of emptying the region. */
bool vlhgc_pays_to_reopen(struct prospect prospect, enum reuse reuse);

/* Whether a full heap with so much in holes is to go on by lending them. */
bool vlhgc_pays_to_lend(const struct options *options, uint64_t hole_bytes);

#endif
