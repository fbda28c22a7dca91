/* Collection-set policies: the built-in ones, and the way to plug in another.
 *
 * A policy is a pure function from a snapshot to a selection. It runs in the pause, and may call
 * only the functions here that take no heap. The collector checks its answer: it adds any eden
 * region left out, and refuses a region that is named twice or is not eligible. Afterwards it adds
 * the defragmentation targets that are due. So a policy can be slow, but cannot lose an object.
 *
 * The budgets of the snapshot are what the collector expects to pay within the pause target, unless
 * the options fix them. Nothing holds a policy to them. */
#ifndef VLHGC_POLICY_H
#define VLHGC_POLICY_H

#include <vlhgc/stats.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { VLHGC_MAX_GROUPS = 1024 };

/* A number of regions: `regions`, or if that is 0, `share` of the nursery's count, rounded down. */
typedef struct vlhgc_budget {
    size_t regions;
    double share;
} vlhgc_budget;

typedef struct vlhgc_snapshot {
    size_t size;                       /* sizeof this struct */
    const vlhgc_region_stats *regions; /* by index, which is address order */
    size_t region_count;
    const vlhgc_group_stats *groups;
    size_t group_count; /* at most VLHGC_MAX_GROUPS */
    uint64_t region_bytes;
    unsigned max_age, nursery_age;
    bool copy_forward; /* false if the set will be marked and compacted */
    bool dynamic;      /* false: choose the nursery alone */
    vlhgc_budget return_budget, sample_budget;
} vlhgc_snapshot;

typedef struct vlhgc_choice {
    uint32_t region;
    vlhgc_reason reason;
} vlhgc_choice;

/* How one pass dealt with one compact group. */
typedef struct vlhgc_step {
    vlhgc_reason pass;
    uint32_t group;
    size_t region_count; /* eligible */
    double rate_of_return;
    size_t budget_left; /* of the pass, on reaching the group */
    size_t budget, chosen;
} vlhgc_step;

/* The caller provides the two arrays and zeroes the counts. All but the choices only explains the
 * decision in the log, and a policy need not fill it in. */
typedef struct vlhgc_selection {
    size_t size; /* sizeof this struct */
    vlhgc_choice *choices;
    size_t choice_count, choice_capacity;
    vlhgc_step *steps;
    size_t step_count, step_capacity;
    size_t nursery_count;
    size_t return_budget, return_budget_left;
    size_t sample_budget, sample_budget_left, sample_candidates;
} vlhgc_selection;

typedef void vlhgc_policy_fn(const vlhgc_snapshot *snapshot, vlhgc_selection *selection,
                             void *data);

/* Whether a region may be chosen: it holds objects, its card list is accurate, and it is not
 * pinned, unless it is eden or the cycle does not copy. */
VLHGC_API bool vlhgc_eligible(const vlhgc_snapshot *snapshot, size_t region);

/* Adds a choice, if there is room for it. */
VLHGC_API void vlhgc_choose(vlhgc_selection *selection, size_t region, vlhgc_reason reason);

/* The built-in policies, which ignore `data`. Another policy may start by calling one. */
VLHGC_API vlhgc_policy_fn vlhgc_policy_nursery_only;
VLHGC_API vlhgc_policy_fn vlhgc_policy_rate_of_return;
VLHGC_API vlhgc_policy_fn vlhgc_policy_projected_survival;

/* Replaces the heap's policy. NULL goes back to the one that its options name. */
VLHGC_API void vlhgc_set_policy(vlhgc_heap *heap, vlhgc_policy_fn *policy, void *data);

#ifdef __cplusplus
}
#endif
#endif
