/* Lifetimes: how much of an old region is expected to be alive.
 *
 * For each context there is a survival curve: the share of promoted bytes that live to each age. It
 * starts at 1, and never rises.
 *
 *     1 |-------.
 *       |        \            A region that a trace last examined at the age e, and that is now of
 *       |         '-----.     the age a, has curve(a) / curve(e) of its bytes alive.
 *     0 +-------e---a----'--
 *
 * The reference's historical rate (survival.h) has one figure for each group, whatever its regions
 * have been through. So the few that outlive their age, and are then found alive at each later one,
 * make all those ages look barren. On the curve they only show that it is flat there. */
#ifndef VLHGC_POLICY_LIFETIMES_H
#define VLHGC_POLICY_LIFETIMES_H

#include "gc/policy/ages.h"

/* The share that is alive in a region of this group. */
double vlhgc_live_share(const struct outlook *outlook, unsigned group, unsigned examined_age);

/* What one trace has found, by group. */
struct evidence {
    bool complete; /* a mark has seen whole groups, with no dead object keeping another alive */
    struct {
        double used_bytes;
        double height; /* of the curve, as each region shows it, times that region's bytes */
    } groups[MAX_GROUPS];
};

void vlhgc_evidence_add(struct evidence *evidence, const struct outlook *outlook, unsigned group,
                        unsigned examined_age, uint64_t used_bytes, uint64_t survived_bytes);

/* Moves the curves toward it. */
void vlhgc_learn_lifetimes(struct outlook *outlook, const struct evidence *evidence);

#endif
