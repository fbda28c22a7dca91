/* A partial collection runs when eden is full, and the global mark starts and ends in its wake.
 *
 * The mark starts when old data, growing as it has lately, would use up the capacity in about the
 * time that a mark takes. From then on each allocated byte owes a share of its work, and an
 * increment pays whatever the helper thread has left unpaid. */
#include "gc/cycle/schedule.h"

#include "gc/cycle/collector.h"
#include "gc/cycle/world.h"
#include "gc/heap/eden.h"
#include "gc/heap/frontier.h"
#include "gc/heap/space.h"
#include "lib/clock.h"

#define LEAST_OUTSIDE_BYTES (16 * MIB)
#define LEAST_PREPARED_BYTES (6 * MIB)
#define MOST_PREPARED_BYTES (32 * MIB)
enum { STRESS_PERIOD = 8, QUIET_MARK_FACTOR = 64, LONG_MARK_EDENS = 4 };

/* ---- The global mark ---- */

static uint64_t outside_bytes_for_mark(const vlhgc_heap *heap) {
    return 2 * heap->collector->pacing.outside_bytes_at_end + 4 * LEAST_OUTSIDE_BYTES;
}

/* What the program allocates while one thread marks the old data. */
static uint64_t allocation_in_a_mark(const struct collector *collector) {
    return scaled(collector->sizing.old_bytes,
                  collector->pacing.ns_per_byte * collector->sizing.allocation_rate);
}

/* Old data that does not grow may still die, so it is marked once in a long while. */
static bool mark_is_due(const vlhgc_heap *heap) {
    const struct collector *collector = heap->collector;
    const struct sizing *sizing = &collector->sizing;
    const vlhgc_global_stats *global = &collector->pause.global;
    uint64_t grown = excess(sizing->old_bytes, collector->pacing.old_bytes_at_end);
    uint64_t allocated = heap->allocated_bytes - collector->pacing.ended_at_bytes;
    /* A long mark shares its time with many pauses, and has the most to lose by ending late. */
    uint64_t in_a_mark = allocation_in_a_mark(collector);
    in_a_mark += excess(in_a_mark, LONG_MARK_EDENS * global->eden_bytes);
    uint64_t lead = scaled(in_a_mark + global->eden_bytes, sizing->growth);
    if (heap->outside_bytes > outside_bytes_for_mark(heap))
        return true;
    if (global->free_tenure_bytes <= lead && grown > global->free_tenure_bytes / 8)
        return true;
    if (sizing->short_of_regions && !heap->mark.defragment_target_count &&
        allocated > global->capacity_bytes)
        return true;
    return sizing->old_bytes > 16 * MIB && allocated / QUIET_MARK_FACTOR > sizing->old_bytes;
}

static void start_mark(vlhgc_heap *heap, vlhgc_cause cause, uint64_t bytes, uint64_t ns) {
    struct collector *collector = heap->collector;
    const vlhgc_global_stats *global = &collector->pause.global;

    uint64_t until_full =
        scaled(vlhgc_sizing_utmost_room(heap), 1 / (collector->sizing.growth + 0.001));
    uint64_t at_leisure =
        (vlhgc_mark_is_concurrent(heap) ? 4 : 2) * allocation_in_a_mark(collector);
    collector->pacing.allowance_bytes = clamp(until_full, global->eden_bytes, at_leisure);
    vlhgc_mark_increment(heap, cause, bytes, ns);
}

static uint64_t step_bytes(const vlhgc_heap *heap, uint64_t automatic) {
    return heap->options.mark_step == OPTION_AUTO ? automatic : heap->options.mark_step;
}

static uint64_t bytes_marked_in(const vlhgc_heap *heap, uint64_t ns) {
    return scaled(ns, 1 / heap->collector->pacing.ns_per_byte);
}

/* With a helper at work the debt comes late, in the hope that it need never be paid. */
static uint64_t mark_debt(const vlhgc_heap *heap) {
    const struct pacing *pacing = &heap->collector->pacing;
    if (!is_marking(heap) || load_byte(&pacing->caught_up))
        return 0;
    double elapsed =
        ratio(heap->allocated_bytes - pacing->started_at_bytes, pacing->allowance_bytes);
    double due = vlhgc_mark_is_concurrent(heap) ? elapsed * elapsed : elapsed;
    return excess(scaled(heap->mark.expected_bytes, due), load_word(&heap->marker.bytes));
}

static bool increment_is_due(const vlhgc_heap *heap) {
    return mark_debt(heap) >
           step_bytes(heap, bytes_marked_in(heap, vlhgc_sizing_target_ns(heap) / 4));
}

/* One increment of any phase. A start needs an empty eden. */
static void advance_mark(vlhgc_heap *heap, vlhgc_cause cause, uint64_t bytes, uint64_t ns) {
    if (heap->mark.phase == VLHGC_MARK_IDLE)
        start_mark(heap, cause, bytes, ns);
    else
        vlhgc_mark_increment(heap, cause, bytes, ns);
}

/* What the mark does straight after a partial collection, in the rest of the same stop. */
static void follow_partial(vlhgc_heap *heap) {
    const struct pacing *pacing = &heap->collector->pacing;
    uint64_t target_ns = vlhgc_sizing_target_ns(heap), bytes = step_bytes(heap, UNLIMITED);
    uint64_t ns =
        max_of(excess(target_ns - target_ns / 4, vlhgc_pause_cost_ns(heap)), target_ns / 4);
    bool unaided = !vlhgc_mark_is_concurrent(heap) || !heap->pool.thread_count;
    if (is_marking(heap)) {
        /* A helper that ran dry so early was probably held up at eden, and can now go on. */
        if (!unaided && heap->marker.bytes < heap->collector->sizing.live_bytes / 2)
            ns = target_ns / 32;
        bool nearly_done =
            unaided && heap->mark.expected_bytes < heap->marker.bytes + bytes_marked_in(heap, ns);
        if (heap->outside_bytes > outside_bytes_for_mark(heap) / 2 * 3)
            vlhgc_mark_increment(heap, VLHGC_CAUSE_OUTSIDE_MEMORY, UNLIMITED, UNLIMITED);
        else if (pacing->caught_up || nearly_done || !heap->marker.depth ||
                 mark_debt(heap) > heap->mark.expected_bytes / 2)
            vlhgc_mark_increment(heap, VLHGC_CAUSE_MARK_DUE, bytes, ns);
        return;
    }
    if (heap->mark.phase == VLHGC_SWEEPING && (pacing->caught_up || unaided || mark_is_due(heap)))
        vlhgc_mark_increment(heap, VLHGC_CAUSE_MARK_DUE, UNLIMITED, ns);
    if (heap->mark.phase == VLHGC_MARK_IDLE && mark_is_due(heap))
        start_mark(heap, VLHGC_CAUSE_MARK_DUE, 0, 0);
}

/* ---- Allocation ---- */

bool vlhgc_schedule_outside_is_due(const vlhgc_heap *heap) {
    const struct collector *collector = heap->collector;
    return excess(heap->outside_bytes, collector->outside_bytes_at_collection) >=
           max_of(collector->pause.global.eden_bytes, LEAST_OUTSIDE_BYTES);
}

uint64_t vlhgc_schedule_card_quota(const vlhgc_heap *heap) {
    double ns_per_card = BYTES_PER_CARD * heap->collector->sizing.ns_per_survivor_byte;
    return max_of(scaled(vlhgc_sizing_target_ns(heap), 0.6 / ns_per_card), 4096);
}

static char *try_allocation(struct mutator *mutator, size_t bytes, bool may_grow) {
    if (is_large(mutator->heap, bytes))
        return may_grow ? vlhgc_eden_take_large(mutator, bytes) : NULL;
    if (bytes <= (size_t)(mutator->region_end - mutator->fast.top_))
        return mutator->fast.top_;
    vlhgc_eden_leave(mutator);
    return vlhgc_eden_enter(mutator, bytes, may_grow) ? mutator->fast.top_
                                                      : vlhgc_gaps_allocate(mutator, bytes);
}

/* Ever longer pauses, until the object fits. */
static char *allocate_in_full_heap(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    char *start = NULL;
    if (heap->collector->pacing.may_finish) {
        vlhgc_mark_increment(heap, VLHGC_CAUSE_HEAP_FULL, UNLIMITED, UNLIMITED);
        start = try_allocation(mutator, bytes, true);
    }
    for (int attempt = 0; !start && heap->mark.defragment_target_count && attempt < 2; attempt++) {
        vlhgc_partial_collection(heap, VLHGC_CAUSE_HEAP_FULL, attempt > 0);
        start = try_allocation(mutator, bytes, true);
    }
    for (int attempt = 0; !start && attempt < 2; attempt++) {
        vlhgc_global_collection(heap, VLHGC_CAUSE_HEAP_FULL, attempt > 0);
        vlhgc_gaps_open(heap);
        start = try_allocation(mutator, bytes, true);
    }
    return start;
}

/* Whether a partial collection is due although eden has room. Collections that the program asks
 * for start no mark, so the last case catches old data that has grown through them. */
static bool early_cause(const struct mutator *mutator, vlhgc_cause *cause) {
    const vlhgc_heap *heap = mutator->heap;
    const struct collector *collector = heap->collector;
    if (vlhgc_schedule_outside_is_due(heap))
        *cause = VLHGC_CAUSE_OUTSIDE_MEMORY;
    else if (mutator->dirtied_cards >= vlhgc_schedule_card_quota(heap))
        *cause = VLHGC_CAUSE_DIRTY_CARDS;
    else if (collector->pause.cycle.cause == VLHGC_CAUSE_REQUESTED &&
             collector->sizing.old_bytes > collector->pause.global.capacity_bytes)
        *cause = VLHGC_CAUSE_MARK_DUE;
    else
        return false;
    return true;
}

/* The rest of eden and its survivors may need more regions than are spare. A small heap starts no
 * thread for that. */
static void prepare_memory(vlhgc_heap *heap) {
    const struct collector *collector = heap->collector;
    const struct sizing *sizing = &collector->sizing;
    size_t regions = heap->regions_in_use - heap->eden_regions +
                     scaled(sizing->eden_regions, 1 + sizing->eden_survival) +
                     2 * heap->options.workers;
    uint64_t bytes = excess(regions, heap->regions_committed) * heap->region_bytes;
    if (bytes && vlhgc_mark_is_concurrent(heap) && heap->regions_committed == heap->region_count &&
        heap->region_count * heap->region_bytes >= LEAST_PREPARED_BYTES)
        vlhgc_frontier_prepare(heap, min_of(bytes + LEAST_PREPARED_BYTES, MOST_PREPARED_BYTES),
                               collector->pause.global.capacity_bytes);
}

char *vlhgc_schedule_allocation(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    size_t regions = divide_up(bytes, heap->region_bytes);
    if (regions > heap->region_limit)
        return NULL;
    vlhgc_eden_account(mutator);
    prepare_memory(heap);
    if (increment_is_due(heap) && vlhgc_world_try_stop(mutator)) {
        vlhgc_mark_increment(heap, VLHGC_CAUSE_MARK_DUE, step_bytes(heap, mark_debt(heap)),
                             vlhgc_sizing_target_ns(heap) / 2);
        vlhgc_world_resume(heap);
    }
    vlhgc_cause cause;
    char *start;
    do {
        bool eden_has_room = !heap->eden_regions ||
                             heap->eden_regions + regions <= heap->collector->sizing.eden_regions;
        cause = eden_has_room ? VLHGC_CAUSE_HEAP_FULL : VLHGC_CAUSE_EDEN_FULL;
        if (!early_cause(mutator, &cause) &&
            (start = try_allocation(mutator, bytes, eden_has_room)))
            return start;
    } while (!vlhgc_world_try_stop(mutator));
    vlhgc_partial_collection(heap, cause, false);
    follow_partial(heap);
    start = try_allocation(mutator, bytes, true);
    if (!start)
        start = allocate_in_full_heap(mutator, bytes);
    vlhgc_world_resume(heap);
    return start;
}

/* ---- Cycles for other reasons ---- */

void vlhgc_schedule_stress(struct mutator *mutator) {
    vlhgc_heap *heap = mutator->heap;
    vlhgc_world_stop(mutator);
    uint64_t step = heap->collector->stress_steps++ % STRESS_PERIOD;
    vlhgc_partial_collection(heap, VLHGC_CAUSE_STRESS, false);
    if (step == STRESS_PERIOD - 1)
        vlhgc_global_collection(heap, VLHGC_CAUSE_STRESS, false);
    else if (step > 0 && step < STRESS_PERIOD - 2 &&
             (step == 1 || heap->mark.phase != VLHGC_MARK_IDLE))
        advance_mark(heap, VLHGC_CAUSE_STRESS,
                     step < 4 ? step_bytes(heap, 1 + heap->collector->sizing.old_bytes / 4)
                              : UNLIMITED,
                     UNLIMITED);
    vlhgc_world_resume(heap);
}

void vlhgc_schedule_request(struct mutator *mutator, vlhgc_cycle_kind kind) {
    vlhgc_heap *heap = mutator->heap;
    vlhgc_world_stop(mutator);
    if (kind == VLHGC_GLOBAL)
        vlhgc_global_collection(heap, VLHGC_CAUSE_REQUESTED, false);
    else
        vlhgc_partial_collection(heap, VLHGC_CAUSE_REQUESTED, false);
    if (kind == VLHGC_MARK_INCREMENT)
        advance_mark(heap, VLHGC_CAUSE_REQUESTED,
                     is_marking(heap) || heap->mark.phase == VLHGC_MARK_IDLE
                         ? step_bytes(heap, UNLIMITED)
                         : UNLIMITED,
                     vlhgc_sizing_target_ns(heap) / 2);
    vlhgc_world_resume(heap);
}

static bool mark_is_worth_idle_time(const vlhgc_heap *heap) {
    const struct collector *collector = heap->collector;
    return heap->mark.phase != VLHGC_MARK_IDLE ||
           heap->allocated_bytes - collector->pacing.ended_at_bytes >
               collector->sizing.old_bytes / 16 + heap->region_bytes / 4;
}

static bool has_spare_memory(const vlhgc_heap *heap) {
    return heap->regions_committed > heap->regions_in_use + heap->collector->sizing.eden_regions;
}

/* A target that cannot be drained now is given up, so that idle work always comes to an end. */
static void drain_targets_when_idle(vlhgc_heap *heap) {
    uint64_t targets = heap->mark.defragment_target_count;
    vlhgc_partial_collection(heap, VLHGC_CAUSE_IDLE, false);
    if (targets && heap->mark.defragment_target_count >= targets &&
        heap->mark.phase == VLHGC_MARK_IDLE) {
        EACH_REGION (heap, r)
            heap->stats[r].defragment_target = false;
        vlhgc_sizing_apply(heap);
    }
}

bool vlhgc_schedule_idle(struct mutator *mutator, uint64_t ns) {
    vlhgc_heap *heap = mutator->heap;
    uint64_t start_ns = clock_ns();
    vlhgc_eden_account(mutator);
    if (ns && (mark_is_worth_idle_time(heap) || heap->mark.defragment_target_count)) {
        vlhgc_world_stop(mutator);
        drain_targets_when_idle(heap);
        ns = excess(ns, heap->options.deterministic ? vlhgc_pause_cost_ns(heap)
                                                    : clock_ns() - start_ns);
        if (mark_is_worth_idle_time(heap))
            advance_mark(heap, VLHGC_CAUSE_IDLE, UNLIMITED, ns);
        vlhgc_world_resume(heap);
    } else if (ns) {
        size_t trimmed = divide_up(min_of(ns, 1000 * MIB) * 4, heap->region_bytes);
        vlhgc_space_trim(heap, max_of(heap->regions_in_use + heap->collector->sizing.eden_regions,
                                      excess(heap->regions_committed, trimmed)));
    }
    return mark_is_worth_idle_time(heap) || heap->mark.defragment_target_count ||
           has_spare_memory(heap);
}
