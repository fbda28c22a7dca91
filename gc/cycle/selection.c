/* The collector's side of choosing a set: the budgets that the policy gets, the check of its
 * answer, and how each member is to be collected. */
#include <string.h>

#include "gc/cycle/collector.h"
#include "gc/cycle/schedule.h"

void vlhgc_collector_set_policy(vlhgc_heap *heap, vlhgc_policy_fn *policy, void *data) {
    heap->collector->selector.policy = policy;
    heap->collector->selector.policy_data = data;
}

/* ---- Budgets ---- */

static struct prospect prospect_of_region(const vlhgc_heap *heap, region_id r) {
    const struct region *region = region_at(&heap->space, r);
    return vlhgc_prospect_of(outlook_of(heap), region->group, region->examined_age,
                             region->used_bytes, heap->remset.lists[r].count);
}

static void add_candidate(struct candidates *candidates, const vlhgc_heap *heap, region_id r) {
    candidates->count++;
    add_prospect(&candidates->prospect, prospect_of_region(heap, r), 1);
}

/* Whether the passes can choose a region: see vlhgc_eligible. */
static bool is_candidate(const vlhgc_heap *heap, region_id r, unsigned nursery_age,
                         bool copy_forward) {
    const struct region *region = region_at(&heap->space, r);
    if (region->list_state != VLHGC_LIST_ACCURATE || (region->pins && copy_forward) ||
        must_wait(heap, r))
        return false;
    unsigned age = age_of(&heap->options, region->group);
    return age > nursery_age && age < heap->options.max_age;
}

/* With eden empty, no old region is a candidate. Either nothing has been allocated, and there is
 * nothing new to learn or to free; or all was pretenured, as age says little about its death. */
static struct budgets decide_budgets(vlhgc_heap *heap, unsigned nursery_age, bool copy_forward,
                                     struct slack slack) {
    const struct stats *stats = &heap->stats;
    struct candidates *candidates = heap->collector->selector.candidates;
    memset(candidates, 0, stats->group_count * sizeof *candidates);
    if (heap->space.eden_regions && vlhgc_candidates_matter(outlook_of(heap), stats->group_count)) {
        EACH_REGION (&heap->space, r)
            if (is_candidate(heap, r, nursery_age, copy_forward))
                add_candidate(&candidates[region_at(&heap->space, r)->group], heap, r);
    }
    return vlhgc_decide_budgets(outlook_of(heap), stats->groups, candidates, stats->group_count,
                                slack);
}

/* ---- The policy ---- */

static void ask_policy(vlhgc_heap *heap, unsigned nursery_age, bool copy_forward,
                       struct slack slack) {
    static vlhgc_policy_fn *const built_in[] = {
        [POLICY_RATE_OF_RETURN] = vlhgc_policy_rate_of_return,
        [POLICY_PROJECTED_SURVIVAL] = vlhgc_policy_projected_survival,
        [POLICY_NURSERY_ONLY] = vlhgc_policy_nursery_only};
    struct selector *selector = &heap->collector->selector;
    const struct options *options = &heap->options;
    struct budgets budgets = decide_budgets(heap, nursery_age, copy_forward, slack);
    selector->snapshot = (vlhgc_snapshot){
        .size = sizeof selector->snapshot,
        .regions = heap->stats.regions,
        .region_count = heap->space.region_count,
        .groups = heap->stats.groups,
        .group_count = heap->stats.group_count,
        .region_bytes = heap->space.region_bytes,
        .max_age = (unsigned)options->max_age,
        .nursery_age = nursery_age,
        .copy_forward = copy_forward,
        .dynamic = options->dynamic_selection,
        .return_budget = budgets.returns,
        .sample_budget = budgets.samples,
    };
    const vlhgc_selection blank = {.size = sizeof blank,
                                   .choices = selector->choices,
                                   .choice_capacity = 2 * heap->space.region_count,
                                   .steps = selector->steps,
                                   .step_capacity = 2 * MAX_GROUPS};
    vlhgc_selection *selection = &selector->selection;
    *selection = blank;
    (selector->policy ? selector->policy : built_in[options->policy])(
        &selector->snapshot, selection, selector->policy_data);
    /* A program's own policy may have overwritten anything. */
    selection->choices = blank.choices;
    selection->steps = blank.steps;
    selection->choice_count = min_of(selection->choice_count, blank.choice_capacity);
    selection->step_count = min_of(selection->step_count, blank.step_capacity);
}

bool vlhgc_selection_add(vlhgc_heap *heap, region_id r, vlhgc_reason reason) {
    struct selector *selector = &heap->collector->selector;
    if (must_wait(heap, r) || !bit_claim(selector->chosen, r, false))
        return false;
    selector->reasons[r] = (uint8_t)reason;
    return true;
}

/* Takes the sound choices, and all of eden. Returns what is left of the slack. */
static struct slack accept_choices(vlhgc_heap *heap, struct slack slack) {
    const struct selector *selector = &heap->collector->selector;
    uint64_t faults = 0;
    for (size_t i = 0; i < selector->selection.choice_count; i++) {
        vlhgc_choice choice = selector->choices[i];
        bool eligible = vlhgc_eligible(&selector->snapshot, choice.region);
        if (eligible && must_wait(heap, choice.region))
            continue; /* the policy cannot know */
        if (!eligible || (unsigned)choice.reason >= VLHGC_WHOLE_HEAP ||
            !vlhgc_selection_add(heap, choice.region, choice.reason))
            faults++;
        else if (choice.reason != VLHGC_NURSERY)
            vlhgc_slack_take(&slack, prospect_of_region(heap, choice.region));
    }
    EACH_INDEXED (&heap->space, INDEX_EDEN, r)
        faults += vlhgc_selection_add(heap, r, VLHGC_NURSERY);
    vlhgc_stats_selection(&heap->stats, &selector->snapshot, &selector->selection, faults);
    return slack;
}

static void add_from_group(vlhgc_heap *heap, unsigned group, size_t count, struct slack *slack) {
    const vlhgc_snapshot *snapshot = &heap->collector->selector.snapshot;
    for (region_id r = 0; count && r < heap->space.region_count; r++) {
        const struct region *region = region_at(&heap->space, r);
        if (!has_objects(region) || region->group != group ||
            !is_candidate(heap, r, snapshot->nursery_age, snapshot->copy_forward))
            continue;
        struct prospect prospect = prospect_of_region(heap, r);
        struct slack left = *slack;
        if (vlhgc_gain(outlook_of(heap), prospect) > 0 && vlhgc_slack_take(&left, prospect) &&
            vlhgc_selection_add(heap, r, VLHGC_DEFRAGMENT)) {
            *slack = left;
            count--;
        }
    }
}

/* The oldest go first, as their dead may be keeping younger ones alive. A program's own policy is
 * not second-guessed. */
static void add_overlooked(vlhgc_heap *heap, struct slack *slack) {
    const struct selector *selector = &heap->collector->selector;
    for (unsigned group = (unsigned)heap->stats.group_count; !selector->policy && group-- > 0;)
        add_from_group(heap, group,
                       vlhgc_overlooked_regions(outlook_of(heap), &heap->stats.groups[group],
                                                &selector->candidates[group],
                                                selector->snapshot.return_budget.regions),
                       slack);
}

/* ---- The set ---- */

/* A target is there to be emptied, and any other region is expected to fare as its kind does. */
static bool stays_in_place(const vlhgc_heap *heap, region_id r, struct ageing ageing,
                           struct method method) {
    const struct region *region = region_at(&heap->space, r);
    const struct options *options = &heap->options;
    if (method.compacting)
        return true;
    if (region->state == REGION_EDEN)
        return method.eden_in_place && vlhgc_stays_in_place(options, region->used_bytes);
    uint64_t live_bytes =
        age_of(options, region->group) <= ageing.collected_age
            ? scaled(region->used_bytes, second_survival_of(&outlook_of(heap)->history))
            : (uint64_t)prospect_of_region(heap, r).live_bytes;
    return !region->target && vlhgc_stays_in_place(options, live_bytes);
}

void vlhgc_select(vlhgc_heap *heap, struct ageing ageing, struct method method,
                  struct slack slack) {
    struct selector *selector = &heap->collector->selector;
    ask_policy(heap, ageing.collected_age, !method.compacting, slack);
    slack = accept_choices(heap, slack);
    add_overlooked(heap, &slack);
    vlhgc_defragment_choose(heap, slack);
    EACH_BIT (selector->chosen, heap->space.region_count, r) {
        bit_clear(selector->chosen, r);
        vlhgc_collection_add(heap, r, selector->reasons[r],
                             stays_in_place(heap, r, ageing, method));
    }
}
