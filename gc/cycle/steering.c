/* Keeps the outlook (policy/outlook.h): counts the heap, tells the history what each cycle found,
 * and puts the sizes that follow into effect. */
#include "gc/alloc/holes.h"
#include "gc/alloc/loans.h"
#include "gc/cycle/collector.h"
#include "gc/policy/note_memory.h"
#include "gc/policy/sizing.h"
#include "gc/region/pages.h"
#include "gc/remset/card_list.h"
#include "gc/weak/references.h"
#include "lib/clock.h"

/* ---- The clock ---- */

uint64_t vlhgc_steering_new_heap_bytes(const vlhgc_heap *heap) {
    return heap->space.allocated_bytes - heap->collector->steering.then_allocated_bytes;
}

uint64_t vlhgc_steering_new_outside_bytes(const vlhgc_heap *heap) {
    return excess(declared_outside_bytes(&heap->notes),
                  heap->collector->steering.then.outside_bytes);
}

/* Far more notes than there can be new objects must be on old ones, which cost eden nothing. */
bool vlhgc_steering_notes_fill_eden(const vlhgc_heap *heap) {
    enum { MOST_NOTES_PER_OBJECT = 4 };
    uint64_t added = notes_added(&heap->notes) - heap->collector->steering.then_notes_added;
    uint64_t most_objects = vlhgc_steering_new_heap_bytes(heap) / MIN_OBJECT_BYTES;
    return min_of(added, MOST_NOTES_PER_OBJECT * most_objects) > vlhgc_note_quota(outlook_of(heap));
}

void vlhgc_steering_outside_freed(vlhgc_heap *heap, uint64_t bytes) {
    struct census *then = &heap->collector->steering.then;
    then->outside_bytes = excess(then->outside_bytes, bytes);
}

uint64_t vlhgc_steering_clock(const vlhgc_heap *heap) {
    return heap->collector->steering.then.clock_bytes + vlhgc_steering_new_heap_bytes(heap) +
           vlhgc_steering_new_outside_bytes(heap);
}

uint64_t vlhgc_steering_time_ns(const vlhgc_heap *heap) {
    return heap->options.deterministic ? heap->collector->idler.offered_ns
                                       : clock_ns() - heap->stats.epoch_ns;
}

/* ---- The census and the sizes ---- */

/* The nursery's regions are about to be collected, so their holes are no room for survivors. */
static uint64_t usable_hole_bytes(const vlhgc_heap *heap) {
    const struct space *space = &heap->space;
    unsigned nursery_age = outlook_of(heap)->history.nursery_age;
    uint64_t bytes = space->refillable_bytes;
    if (nursery_age) {
        EACH_INDEXED (space, INDEX_REFILLABLE, r)
            if (age_of(space->options, region_at(space, r)->group) <= nursery_age)
                bytes -= region_at(space, r)->refillable_bytes;
    }
    return bytes;
}

/* What the program's objects leave over in eden's regions, they will leave in old ones too. */
static uint64_t stranded_hole_bytes(const vlhgc_heap *heap) {
    const struct space *space = &heap->space;
    uint64_t bytes = (space->regions_in_use - space->eden_regions) * space->region_bytes;
    return excess(scaled(bytes, heap->eden.stranded_share), space->returned_bytes);
}

static void take_census(vlhgc_heap *heap, uint64_t clock_bytes) {
    const struct space *space = &heap->space;
    uint64_t eden_bytes = 0, notes_take = note_bytes(&heap->notes);
    EACH_INDEXED (space, INDEX_EDEN, r)
        eden_bytes += region_at(space, r)->used_bytes;
    outlook_of(heap)->census = (struct census){
        .clock_bytes = clock_bytes,
        .time_ns = vlhgc_steering_time_ns(heap),
        .old_bytes = space->used_bytes + space->dark_bytes - eden_bytes,
        .held_bytes = excess(held_bytes(space), space->eden_regions * space->region_bytes),
        .hole_bytes = excess(usable_hole_bytes(heap), stranded_hole_bytes(heap)),
        .stranded_hole_bytes = stranded_hole_bytes(heap),
        .reopenable_bytes = vlhgc_reopenable_bytes(&heap->eden),
        .denied_bytes = vlhgc_pages_denied_bytes(space),
        .outside_bytes = declared_outside_bytes(&heap->notes),
        .note_bytes = notes_take,
        .charged_bytes = charge_for_notes(space->options, notes_take),
        .targets = space->target_count,
        .marking = is_marking(&heap->mark)};
    charge_space(&heap->space, outlook_of(heap)->census.charged_bytes);
    vlhgc_notes_set_ceiling(&heap->notes, vlhgc_note_ceiling(outlook_of(heap)));
}

void vlhgc_steering_before_trace(vlhgc_heap *heap) {
    take_census(heap, vlhgc_steering_clock(heap));
}

/* The clock stays as it was before the trace, whatever outside memory that has freed. */
static void after_trace(vlhgc_heap *heap) {
    struct steering *steering = &heap->collector->steering;
    take_census(heap, steering->outlook.census.clock_bytes);
    steering->then = steering->outlook.census;
    steering->then_allocated_bytes = heap->space.allocated_bytes;
    steering->then_notes_added = notes_added(&heap->notes);
    steering->then_ns = clock_ns();
    vlhgc_eden_forget_loans(&heap->eden);
}

void vlhgc_steering_resize(vlhgc_heap *heap) {
    struct outlook *outlook = outlook_of(heap);
    take_census(heap, vlhgc_steering_clock(heap));
    outlook->sizes = vlhgc_decide_sizes(outlook);
    vlhgc_stats_eden_resized(&heap->stats, outlook->sizes.eden_region_change);
    vlhgc_card_lists_set_pool(&heap->remset,
                              max_of(outlook->sizes.capacity_bytes, outlook->census.held_bytes));
    vlhgc_references_set_soft_age_limit(&heap->notes, vlhgc_soft_age_limit(outlook));
}

void vlhgc_steering_large_request(vlhgc_heap *heap, uint64_t bytes) {
    vlhgc_learn_large_request(&outlook_of(heap)->history, bytes);
}

void vlhgc_steering_restart(vlhgc_heap *heap) {
    vlhgc_steering_resize(heap);
    restart_card_quota(&heap->remset, vlhgc_card_quota(outlook_of(heap)));
    EACH_LINKED (struct mutator, mutator, &heap->world.mutators)
        barrier_restart(&mutator->barrier);
}

void vlhgc_steering_init(vlhgc_heap *heap) {
    struct outlook *outlook = outlook_of(heap);
    vlhgc_outlook_init(outlook, &heap->options);
    after_trace(heap);
    outlook->sizes = vlhgc_decide_sizes(outlook); /* so that the first eden is no change */
    vlhgc_steering_restart(heap);
}

/* ---- What a partial collection found ---- */

/* A large survivor costs no time if it has no slots, or is left unread. */
static uint64_t unscanned_bytes(const vlhgc_heap *heap, const struct member *member) {
    const struct space *space = &heap->space;
    const word *header = large_object(space, member->region) - 1;
    bool unscanned = region_at(space, member->region)->large &&
                     (!has_slots(space->types, *header) || unread_bytes(&heap->remset, header));
    return unscanned ? member->kept_bytes : 0;
}

static void add_member(vlhgc_heap *heap, struct partial_facts *facts, const struct member *member,
                       uint64_t *traced_bytes) {
    const struct options *options = &heap->options;
    uint64_t survived = member->copied_bytes + member->kept_bytes;
    uint64_t traced = survived - unscanned_bytes(heap, member);
    unsigned age = age_of(options, member->group);
    *traced_bytes += traced;
    if (age > facts->ageing.collected_age) {
        struct prospect found = {(double)member->used_bytes, (double)traced, (double)member->cards,
                                 (double)(member->used_bytes - survived), 0};
        if (!member->target)
            add_prospect(member->reason == VLHGC_CORE_SAMPLE ? &facts->samples : &facts->others,
                         found, 1);
        facts->recovered_bytes += member->used_bytes - survived;
        return;
    }
    if (member->used_bytes <= options->region_size)
        add_fate(age ? &facts->second : &facts->eden, member->used_bytes, survived);
    if (member->used_bytes <= options->region_size && !age) {
        struct context_facts *context = &facts->contexts[context_of(options, member->group)];
        context->eden_bytes += member->used_bytes;
        context->survived_bytes += survived;
    }
    facts->young_work += work_of(traced, member->cards);
    if (heap->collector->plan.destinations[member->group].promoted)
        facts->promoted_bytes += survived;
    else
        facts->nursery_bytes += survived;
}

static void measure_amounts(const vlhgc_heap *heap, struct partial_facts *facts,
                            size_t ambiguous_words, uint64_t traced_bytes) {
    const vlhgc_copy_forward_stats *counts = &heap->stats.copy_forward;
    const struct copy_findings *findings = &heap->copier.findings;
    facts->work = work_of(traced_bytes, counts->cards_scanned);
    facts->young_work = min_of(facts->young_work + work_of(0, counts->dirty_cards), facts->work);
    facts->until_roots_end = (struct amounts){{
        [COST_PAUSE] = 1,
        [COST_HEAP_REGIONS] = (double)heap->space.region_count,
        [COST_ROOT_SLOTS] = (double)(findings->root_slots + ambiguous_words),
        [COST_STACKS] = (double)heap->roots.stack_count,
        [COST_BYTES] = (double)findings->root_bytes,
        [COST_OBJECTS] = (double)findings->root_objects,
    }};
    facts->after_roots = (struct amounts){{
        [COST_HEAP_REGIONS] = (double)heap->space.region_count,
        [COST_CALLBACK_SLOTS] = (double)findings->callback_slots,
        [COST_SET_BYTES] = (double)(heap->collector->set.count * heap->space.region_bytes),
        [COST_BYTES] = (double)(traced_bytes - findings->root_bytes),
        [COST_OBJECTS] =
            (double)(counts->copy_objects + counts->scan_objects - findings->root_objects),
        [COST_CARDS] = (double)counts->cards_scanned,
        [COST_NOTES] = (double)findings->notes,
    }};
    if (is_marking(&heap->mark))
        facts->after_roots.of[COST_MARKING] = vlhgc_cost_ns(
            &outlook_of(heap)->history.costs, &facts->after_roots, COST_BYTES, COST_MARKING);
}

/* With `deterministic=on` the model stands in for the clock, and the program is taken to allocate
 * at an ordinary rate. */
static void measure_times(const vlhgc_heap *heap, struct partial_facts *facts, uint64_t roots_ns) {
    enum { MODEL_BYTES_PER_NS = 4 };
    const struct collector *collector = heap->collector;
    const struct outlook *outlook = outlook_of(heap);
    if (heap->options.deterministic) {
        const struct cost_model *costs = &outlook->history.costs;
        facts->until_roots_end_ns =
            (uint64_t)vlhgc_cost_ns(costs, &facts->until_roots_end, 0, COST_PARTS);
        facts->after_roots_ns = (uint64_t)vlhgc_cost_ns(costs, &facts->after_roots, 0, COST_PARTS);
        facts->interval_ns =
            (outlook->census.clock_bytes - facts->before.clock_bytes) / MODEL_BYTES_PER_NS;
    } else {
        facts->until_roots_end_ns = roots_ns;
        facts->after_roots_ns = vlhgc_pause_ns(heap) - roots_ns;
        facts->notes_ns = heap->stats.phase_ns[VLHGC_PHASE_REFERENCES];
        facts->interval_ns = excess(collector->pause.start_ns, collector->steering.then_ns);
    }
}

/* Targets teach nothing, as they are picked for being unlike the rest of their group. */
static void learn_survival(vlhgc_heap *heap, unsigned nursery_age) {
    struct evidence evidence = {0};
    EACH_IN_SET (&heap->collector->set, member)
        if (age_of(&heap->options, member->group) > nursery_age && !member->target)
            vlhgc_evidence_add(&evidence, outlook_of(heap), member->group, member->examined_age,
                               member->used_bytes, member->copied_bytes + member->kept_bytes);
    vlhgc_learn_lifetimes(outlook_of(heap), &evidence);
}

uint64_t vlhgc_steering_after_partial(vlhgc_heap *heap, struct ageing ageing,
                                      size_t ambiguous_words, uint64_t roots_ns) {
    struct collector *collector = heap->collector;
    struct partial_facts facts = {.before = collector->steering.then,
                                  .ageing = ageing,
                                  .forced_by_cards =
                                      collector->pause.cause == VLHGC_CAUSE_DIRTY_CARDS,
                                  .full_of_notes = vlhgc_steering_notes_fill_eden(heap),
                                  .lent_bytes = heap->eden.lent_bytes,
                                  .packing = collector->packed_header != 0};
    for (size_t context = 0; context < MAX_CONTEXTS; context++) {
        const struct hole_count *swept = &heap->space.swept_holes[context];
        facts.contexts[context].lent_bytes = heap->eden.loans[context].filled_bytes;
        facts.contexts[context].holes_per_byte = ratio(swept->holes, swept->bytes);
    }
    uint64_t traced_bytes = 0;
    EACH_IN_SET (&collector->set, member)
        add_member(heap, &facts, member, &traced_bytes);
    measure_amounts(heap, &facts, ambiguous_words, traced_bytes);
    measure_times(heap, &facts, roots_ns);

    after_trace(heap);
    learn_survival(heap, ageing.collected_age);
    vlhgc_learn_from_partial(outlook_of(heap), &facts);
    vlhgc_steering_restart(heap);
    vlhgc_give_back_after_partial(heap);
    return facts.until_roots_end_ns + facts.after_roots_ns;
}

/* ---- What a mark or a global collection found ---- */

void vlhgc_steering_after_measuring(vlhgc_heap *heap, struct mark_facts facts) {
    vlhgc_cause cause = heap->collector->pause.cause;
    facts.forget_peak = cause == VLHGC_CAUSE_REQUESTED || cause == VLHGC_CAUSE_IDLE;
    after_trace(heap);
    vlhgc_learn_live_data(outlook_of(heap), &facts);
    vlhgc_loans_rewind(&heap->eden);
    vlhgc_steering_restart(heap);
}
