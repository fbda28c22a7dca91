/* The collector's side of choosing a set: the budgets that the policy gets, the check of its
 * answer, and how each member is to be collected. */
#include "gc/cycle/collector.h"
#include "gc/heap/card_list.h"
#include "gc/heap/space.h"

#define ALIGNED_SHARE 0.2 /* below this, padding the rewired objects costs little memory */
enum { MAX_BACK_OFF = 6, PROBE_INTERVAL = 16 };

/* The reference's shares of the nursery round to nothing in a small heap. So they are saved up,
 * to as many regions as a quarter of the pause could collect. A running mark will find the old
 * garbage anyway. */
static vlhgc_budget budget_for(const vlhgc_heap *heap, struct credit *credit, uint64_t fixed,
                               double share) {
    const struct sizing *sizing = &heap->collector->sizing;
    if (fixed != OPTION_AUTO)
        return (vlhgc_budget){fixed, share};
    if (is_marking(heap) && !heap->options.stress)
        return (vlhgc_budget){0, 0};
    double region_ns = sizing->ns_per_survivor_byte *
                       (double)(heap->region_bytes + sizing->most_cards * BYTES_PER_CARD);
    double most = 2 + (double)vlhgc_sizing_target_ns(heap) / 4 / region_ns;
    double nursery_regions =
        (double)heap->eden_regions + ratio(sizing->nursery_bytes, heap->region_bytes);
    credit->regions += share * nursery_regions / (1 << credit->back_off);
    credit->regions = credit->regions < most ? credit->regions : most;
    return (vlhgc_budget){(size_t)credit->regions, 0};
}

static void ask_policy(vlhgc_heap *heap, bool copy_forward) {
    static vlhgc_policy_fn *const built_in[] = {
        [POLICY_RATE_OF_RETURN] = vlhgc_policy_rate_of_return,
        [POLICY_PROJECTED_SURVIVAL] = vlhgc_policy_projected_survival,
        [POLICY_NURSERY_ONLY] = vlhgc_policy_nursery_only};
    struct choosing *choosing = &heap->collector->choosing;
    const struct options *options = &heap->options;
    choosing->snapshot = (vlhgc_snapshot){
        .size = sizeof choosing->snapshot,
        .regions = heap->stats,
        .region_count = heap->region_count,
        .groups = heap->groups,
        .group_count = heap->group_count,
        .region_bytes = heap->region_bytes,
        .max_age = (unsigned)options->max_age,
        .nursery_age = choosing->nursery_age,
        .copy_forward = copy_forward,
        .dynamic = options->dynamic_selection,
        .return_budget =
            budget_for(heap, &choosing->returns, options->return_budget, options->return_share),
        .sample_budget =
            budget_for(heap, &choosing->samples, options->sample_budget, options->sample_share),
    };
    const vlhgc_selection blank = {.size = sizeof blank,
                                   .choices = heap->choices,
                                   .choice_capacity = 2 * heap->region_count,
                                   .steps = choosing->steps,
                                   .step_capacity = 2 * MAX_GROUPS};
    vlhgc_selection *selection = &choosing->selection;
    *selection = blank;
    (choosing->policy ? choosing->policy : built_in[options->policy])(
        &choosing->snapshot, selection, choosing->policy_data);
    selection->choices = blank.choices;
    selection->steps = blank.steps;
    selection->choice_count = min_of(selection->choice_count, blank.choice_capacity);
    selection->step_count = min_of(selection->step_count, blank.step_capacity);
    heap->collector->pause.cycle.snapshot = &choosing->snapshot;
    heap->collector->pause.cycle.selection = selection;
}

/* Marks the sound choices, and all of eden, as `collected`. */
static void accept_choices(vlhgc_heap *heap) {
    const struct choosing *choosing = &heap->collector->choosing;
    uint64_t *faults = &heap->collector->pause.cycle.policy_faults;
    for (size_t i = 0; i < choosing->selection.choice_count; i++) {
        vlhgc_choice choice = heap->choices[i];
        if (!vlhgc_eligible(&choosing->snapshot, choice.region) ||
            heap->stats[choice.region].collected || (unsigned)choice.reason >= VLHGC_WHOLE_HEAP) {
            ++*faults;
            continue;
        }
        heap->stats[choice.region].collected = true;
        heap->regions[choice.region].reason = (uint8_t)choice.reason;
    }
    EACH_REGION (heap, r) {
        if (!heap->stats[r].eden || heap->stats[r].collected)
            continue;
        ++*faults;
        heap->stats[r].collected = true;
        heap->regions[r].reason = VLHGC_NURSERY;
    }
}

/* Copying a survivor a second time pays only if many die in between. That is tried now and then. */
static unsigned next_nursery_age(const vlhgc_heap *heap) {
    const struct collector *collector = heap->collector;
    if (heap->options.nursery_age != OPTION_AUTO)
        return (unsigned)min_of(heap->options.nursery_age, heap->options.max_age - 1);
    return heap->options.stress || collector->sizing.second_survival < 0.5 ||
           (collector->sizing.eden_survival < DENSE_SURVIVAL &&
            collector->pause.global.partial_count % SECOND_AGE_INTERVAL == 0);
}

static bool may_stay_in_place(const vlhgc_heap *heap) {
    return heap->options.in_place && !heap->options.stress &&
           heap->options.copy_limit == OPTION_AUTO;
}

/* Only copying packs rewired objects and fills free chunks, so eden is copied while there are
 * many of either. */
static bool eden_stays_in_place(const vlhgc_heap *heap) {
    const struct sizing *sizing = &heap->collector->sizing;
    return may_stay_in_place(heap) && !heap->collector->choosing.rewired_header &&
           sizing->eden_survival >= DENSE_SURVIVAL &&
           sizing->chunk_bytes <
               max_of(heap->eden_regions * heap->region_bytes / 2, sizing->old_bytes / 8);
}

static bool stays_in_place(const vlhgc_heap *heap, size_t r) {
    const vlhgc_region_stats *stats = &heap->stats[r];
    if (stats->eden)
        return eden_stays_in_place(heap) &&
               ratio(stats->used_bytes, heap->region_bytes) > DENSE_SURVIVAL;
    return may_stay_in_place(heap) && heap->regions[r].reason != VLHGC_DEFRAGMENT &&
           ratio(stats->used_bytes, heap->region_bytes) *
                   heap->groups[stats->group].historical_survival_rate >
               DENSE_SURVIVAL;
}

void vlhgc_collection_set_choose(vlhgc_heap *heap, struct trace_plan *plan, bool drain_all) {
    struct choosing *choosing = &heap->collector->choosing;
    const struct sizing *sizing = &heap->collector->sizing;
    uint64_t eden_bytes = heap->allocated_bytes - sizing->collected_at_bytes,
             target_ns = vlhgc_sizing_target_ns(heap);
    uint64_t room_bytes = free_regions(heap) * heap->region_bytes + sizing->chunk_bytes;
    uint64_t copy_bytes = eden_stays_in_place(heap) ? 0 : scaled(eden_bytes, sizing->eden_survival);
    plan->compacting = heap->options.copy_limit == OPTION_AUTO &&
                       (drain_all || room_bytes <= copy_bytes - copy_bytes / 4);
    plan->nursery_age = next_nursery_age(heap);
    plan->packed_header = choosing->rewired_header;
    plan->aligning = choosing->rewired_share < ALIGNED_SHARE &&
                     header_bytes(plan->packed_header) <= CACHE_LINE_BYTES + WORD_BYTES;
    bool probing = heap->collector->pause.global.partial_count % PROBE_INTERVAL == 0;
    plan->promoted_card_limit = probing || choosing->old_garbage_is_easy
                                    ? vlhgc_card_list_full_limit(heap)
                                    : vlhgc_card_list_cheap_limit(heap);
    if (heap->options.nursery_age != OPTION_AUTO)
        choosing->nursery_age = plan->nursery_age;

    ask_policy(heap, !plan->compacting);
    accept_choices(heap);
    uint64_t slack_ns = excess(target_ns - target_ns / 4,
                               scaled(eden_bytes, sizing->ns_per_eden_byte[is_marking(heap)]));
    vlhgc_defragment_choose(heap, drain_all ? UNLIMITED : max_of(slack_ns, target_ns / 4),
                            plan->compacting ? UNLIMITED
                                             : excess(room_bytes, copy_bytes + copy_bytes / 2));
    EACH_REGION (heap, r) {
        if (!heap->stats[r].collected)
            continue;
        bool promoted = age_of(heap, heap->stats[r].group) >= plan->nursery_age;
        bool in_place = plan->compacting || stays_in_place(heap, r);
        heap->regions[r].card_limit =
            promoted && in_place ? plan->promoted_card_limit : vlhgc_card_list_full_limit(heap);
        vlhgc_collection_add(heap, r, heap->regions[r].reason, in_place);
    }
    choosing->nursery_age = plan->nursery_age;
}

static void settle_credit(vlhgc_heap *heap, struct credit *credit, bool samples) {
    uint64_t used_bytes = 0, survived_bytes = 0;
    EACH_IN_SET (heap, member) {
        if (samples ? member->reason != VLHGC_CORE_SAMPLE
                    : member->reason != VLHGC_RATE_OF_RETURN &&
                          member->reason != VLHGC_PROJECTED_SURVIVAL)
            continue;
        credit->regions = credit->regions > 1 ? credit->regions - 1 : 0;
        used_bytes += member->used_bytes;
        survived_bytes += member->survived_bytes;
    }
    if (!used_bytes)
        return;
    double survival = ratio(survived_bytes, used_bytes);
    credit->back_off =
        survival > DENSE_SURVIVAL ? (unsigned)min_of(credit->back_off + 1, MAX_BACK_OFF) : 0;
    heap->collector->choosing.old_garbage_is_easy = survival < 0.25;
}

static word rewired_header(const vlhgc_heap *heap) {
    enum { LEAST_LEAD = 256, SURVIVORS_PER_VOTE = 64, MOST_BYTES = 128 };
    uint64_t survivors = heap->work.copy_objects + heap->work.scan_objects;
    bool significant = heap->rewired.lead >= LEAST_LEAD + survivors / SURVIVORS_PER_VOTE;
    return significant && header_bytes(heap->rewired.leader) <= MOST_BYTES ? heap->rewired.leader
                                                                           : 0;
}

void vlhgc_collection_set_learn(vlhgc_heap *heap) {
    struct choosing *choosing = &heap->collector->choosing;
    blend(&choosing->rewired_share,
          choosing->rewired_header ? ratio(heap->packed_bytes, heap->work.copy_bytes) : 0.5, 0.3);
    choosing->rewired_header = rewired_header(heap);
    settle_credit(heap, &heap->collector->choosing.samples, true);
    settle_credit(heap, &heap->collector->choosing.returns, false);
}
