#include "gc/policy/lifetimes.h"

#include <math.h>

/* Of a collection, in the height of the curve. Programs change their ways, so the past counts
 * little. */
#define WEIGHT 0.7
/* The curve must stay above 0, or it could say nothing about the few that do survive. */
#define LEAST_SURVIVAL 0.001

static unsigned examined_group(const struct options *options, unsigned group, unsigned age) {
    return (unsigned)min_of(group_for(options, context_of(options, group), age), group);
}

double vlhgc_live_share(const struct outlook *outlook, unsigned group, unsigned examined_age) {
    const double *curve = outlook->history.survival_curve;
    return curve[group] / curve[examined_group(outlook->options, group, examined_age)];
}

void vlhgc_evidence_add(struct evidence *evidence, const struct outlook *outlook, unsigned group,
                        unsigned examined_age, uint64_t used_bytes, uint64_t survived_bytes) {
    unsigned since = examined_group(outlook->options, group, examined_age);
    if (since == group)
        return;
    double survival = fmax(ratio(survived_bytes, used_bytes), LEAST_SURVIVAL);
    evidence->groups[group].used_bytes += (double)used_bytes;
    evidence->groups[group].height +=
        (double)used_bytes * survival * outlook->history.survival_curve[since];
}

/* The ages before and after give way, so that the curve never rises. */
static void move_point(struct outlook *outlook, unsigned group, double height, double weight) {
    double *curve = outlook->history.survival_curve;
    unsigned first = group - age_of(outlook->options, group);
    blend(&curve[group], height, weight);
    for (unsigned other = first; other <= first + outlook->options->max_age; other++)
        curve[other] = (other < group ? fmax : fmin)(curve[other], curve[group]);
}

/* A few regions can mislead either way: one that is collected alone can be kept alive by its dead
 * neighbours, and one whose holes were filled holds data of several ages. So evidence counts in
 * full only where it covers much of a tick's data. */
void vlhgc_learn_lifetimes(struct outlook *outlook, const struct evidence *evidence) {
    double convincing_bytes = (double)vlhgc_tick_bytes(outlook) / 2;
    for (unsigned group = MAX_GROUPS; group-- > 0;) {
        double used_bytes = evidence->groups[group].used_bytes;
        if (used_bytes == 0)
            continue;
        double weight = (evidence->complete ? 1 : WEIGHT) * fmin(used_bytes / convincing_bytes, 1);
        move_point(outlook, group, evidence->groups[group].height / used_bytes, weight);
    }
}
