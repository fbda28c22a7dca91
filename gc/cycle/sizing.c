/* How large the heap and its eden should be.
 *
 * The capacity is a multiple of the live data. It is soft: it decides when a mark is due, and only
 * the limit makes an allocation fail. Eden grows while collecting takes a noticeable share of the
 * time, as long as its pause fits the target, and shrinks toward the caches when it does not. */
#include <math.h>

#include "gc/cycle/collector.h"
#include "gc/heap/card_list.h"
#include "gc/heap/space.h"
#include "lib/clock.h"

#define FIRST_EDEN_BYTES (4 * MIB)
#define LEAST_EDEN_BYTES MIB
#define MOST_TRIMMED_BYTES (16 * MIB) /* in one pause */
#define PEAK_HALF_LIFE 8              /* in capacities allocated */
#define GROW_ABOVE_SHARE 0.03
#define SHRINK_BELOW_SHARE 0.007
#define MOST_EDEN_BYTES_PER_NS 6.4 /* of the target: bounds the pause if suddenly all survives */

/* The checks of `verify` read the whole heap at every pause, so it is better to have few. */
static bool pauses_are_dear(const vlhgc_heap *heap) {
    return heap->options.verify && !heap->options.deterministic;
}

uint64_t vlhgc_sizing_target_ns(const vlhgc_heap *heap) {
    return heap->options.pause_target_ns * (pauses_are_dear(heap) ? 20 : 1);
}

/* A program that names a limit has offered that memory. */
static uint64_t capacity_for(const vlhgc_heap *heap, uint64_t live_bytes) {
    uint64_t bytes = heap->limit_is_default ? 2 * live_bytes + 20 * MIB : 4 * live_bytes + 32 * MIB;
    if (heap->options.eden_size != OPTION_AUTO)
        bytes = max_of(bytes, 2 * (live_bytes + heap->options.eden_size));
    return min_of(max_of(bytes, 16 * heap->region_bytes), heap->options.heap_limit);
}

/* Each byte of eden needs room for its survivors, with as much again for a surprise; at
 * worst, room for all of it and for the lanes' waste. */
static double reserve_factor(const struct sizing *sizing) {
    return 1.03 + fmin(1.3, 2 * fmax(sizing->eden_survival, sizing->usual_survival));
}

/* What old data should leave to eden and its reserve. If most survives anyway, a cramped eden
 * loses less. */
static uint64_t young_floor_bytes(const vlhgc_heap *heap) {
    const struct sizing *sizing = &heap->collector->sizing;
    uint64_t headroom = excess(heap->collector->pause.global.capacity_bytes, sizing->live_bytes);
    return min_of(scaled(sizing->wanted_eden_bytes, reserve_factor(sizing)),
                  scaled(headroom, (1 - 0.6 * sizing->usual_survival) / 3));
}

uint64_t vlhgc_sizing_utmost_room(const vlhgc_heap *heap) {
    uint64_t capacity = heap->collector->pause.global.capacity_bytes;
    return excess(min_of(capacity + capacity / 8, heap->options.heap_limit),
                  heap->collector->sizing.old_bytes + young_floor_bytes(heap) / 2);
}

static void measure(vlhgc_heap *heap) {
    struct sizing *sizing = &heap->collector->sizing;
    sizing->most_cards = sizing->old_bytes = sizing->nursery_bytes = sizing->chunk_bytes =
        heap->mark.defragment_target_count = 0;
    EACH_REGION (heap, r) {
        const vlhgc_region_stats *stats = &heap->stats[r];
        uint64_t bytes = stats->used_bytes + stats->dark_matter_bytes;
        if (stats->eden)
            continue;
        sizing->old_bytes += bytes;
        heap->mark.defragment_target_count += stats->defragment_target;
        unsigned age = age_of(heap, stats->group);
        if (age <= heap->collector->choosing.nursery_age) {
            sizing->nursery_bytes += stats->used_bytes;
        } else if (!stats->defragment_target) {
            sizing->chunk_bytes += span_bytes(heap, r) - bytes;
            sizing->most_cards =
                max_of(sizing->most_cards, age < heap->options.max_age ? stats->cards : 0);
        }
    }
}

/* If the roots alone take most of the target, a smaller eden would only mean more such pauses. */
static uint64_t eden_bytes_within_target(const vlhgc_heap *heap, bool marking) {
    const struct sizing *sizing = &heap->collector->sizing;
    uint64_t target_ns = vlhgc_sizing_target_ns(heap);
    uint64_t allowed_ns =
        max_of(excess(scaled(target_ns, YOUNG_SHARE_OF_PAUSE), sizing->roots_ns), sizing->roots_ns);
    double ns_per_byte =
        fmax(sizing->ns_per_eden_byte[marking], YOUNG_SHARE_OF_PAUSE / MOST_EDEN_BYTES_PER_NS);
    return max_of(scaled(allowed_ns, 1 / ns_per_byte), min_of(LEAST_EDEN_BYTES, target_ns));
}

static size_t eden_regions_within(const vlhgc_heap *heap, uint64_t free_bytes) {
    const struct sizing *sizing = &heap->collector->sizing;
    uint64_t room_bytes = excess(free_bytes + sizing->chunk_bytes, sizing->nursery_bytes / 2);
    uint64_t lane_bytes = min_of((heap->options.workers + 1) * heap->region_bytes, free_bytes / 4);
    uint64_t bytes =
        min_of(free_bytes - lane_bytes, scaled(room_bytes, 1 / reserve_factor(sizing)));
    unsigned edens_per_pause = sizing->second_age_on_trial ? 2 : 1;
    bytes = min_of(bytes, eden_bytes_within_target(heap, is_marking(heap)) / edens_per_pause);
    size_t mutators = 0;
    EACH_LINKED (struct mutator, mutator, &heap->mutators)
        mutators++;
    if (heap->options.eden_size != OPTION_AUTO)
        return max_of(min_of(heap->options.eden_size, free_bytes) / heap->region_bytes, 1);
    return max_of(min_of(bytes, sizing->wanted_eden_bytes) / heap->region_bytes,
                  mutators > 1 ? 2 * mutators : 1);
}

void vlhgc_sizing_apply(vlhgc_heap *heap) {
    struct sizing *sizing = &heap->collector->sizing;
    vlhgc_global_stats *global = &heap->collector->pause.global;
    measure(heap);
    global->capacity_bytes =
        capacity_for(heap, max_of(sizing->live_bytes, sizing->peak_live_bytes));
    uint64_t held_bytes = (heap->regions_in_use - heap->eden_regions) * heap->region_bytes;
    uint64_t free_bytes = excess(global->capacity_bytes, held_bytes);
    uint64_t needed_bytes = min_of(sizing->wanted_eden_bytes, young_floor_bytes(heap));
    sizing->short_of_regions =
        free_bytes < needed_bytes && free_bytes + sizing->chunk_bytes > 2 * needed_bytes;
    free_bytes = min_of(max_of(free_bytes, max_of(global->capacity_bytes / 8, FIRST_EDEN_BYTES)),
                        heap->options.heap_limit - held_bytes);
    size_t regions = eden_regions_within(heap, free_bytes);

    global->eden_region_change += (int64_t)regions - (int64_t)sizing->eden_regions;
    sizing->eden_regions = regions;
    global->eden_bytes = regions * heap->region_bytes;
    global->reserved_size_bytes = min_of(scaled(global->eden_bytes, reserve_factor(sizing)),
                                         max_of(free_bytes, global->eden_bytes));
    global->free_tenure_bytes =
        excess(global->capacity_bytes, sizing->old_bytes + young_floor_bytes(heap));
    heap->buffer_budget = card_buffers_for(
        heap, max_of(global->capacity_bytes / heap->region_bytes, heap->regions_in_use));
    double free_share = 1 - ratio(sizing->live_bytes, heap->options.heap_limit);
    heap->soft_age_limit = 1 + (unsigned)((MAX_SOFT_AGE - 1) * free_share);
}

void vlhgc_sizing_init(vlhgc_heap *heap) {
    struct collector *collector = heap->collector;
    collector->sizing = (struct sizing){.collected_at_ns = clock_ns(),
                                        .allocation_rate = 1,
                                        .eden_survival = 0.3,
                                        .usual_survival = 0.3,
                                        .ns_per_survivor_byte = 0.3,
                                        .wanted_eden_bytes = FIRST_EDEN_BYTES};
    collector->pacing.ns_per_byte = 0.4;
    collector->choosing.nursery_age = 1;
    vlhgc_sizing_apply(heap);
    collector->pause.global.eden_region_change = 0;
}

/* Returns the bytes that survived from the nursery. */
static uint64_t learn_survival(vlhgc_heap *heap) {
    struct sizing *sizing = &heap->collector->sizing;
    uint64_t used[2] = {0}, survived[2] = {0}, young_bytes = 0; /* in eden, and after it */
    EACH_IN_SET (heap, member) {
        young_bytes += member->reason == VLHGC_NURSERY ? member->survived_bytes : 0;
        if (member->reason != VLHGC_NURSERY || member->used_bytes > heap->region_bytes)
            continue;
        used[!member->eden] += member->used_bytes;
        survived[!member->eden] += member->survived_bytes;
    }
    if (used[0] >= sizing->eden_regions * heap->region_bytes / 4) {
        sizing->eden_survival = ratio(survived[0], used[0]);
        blend(&sizing->usual_survival, sizing->eden_survival, 0.3);
        if (used[1])
            blend(&sizing->second_survival, ratio(survived[1], used[1]), 0.7);
    }
    return young_bytes;
}

/* The roots cost the same in an eden of any size, and old regions have budgets of their own. */
static void learn_costs(vlhgc_heap *heap, uint64_t pause_ns, uint64_t eden_bytes) {
    struct sizing *sizing = &heap->collector->sizing;
    const vlhgc_copy_forward_stats *work = &heap->work;
    uint64_t young_bytes = learn_survival(heap) + work->dirty_cards * BYTES_PER_CARD;
    uint64_t all_bytes = work->copy_bytes + work->scan_bytes + work->cards_scanned * BYTES_PER_CARD;
    sizing->roots_ns = work->root_slots * NS_PER_ROOT;
    uint64_t tracing_ns = excess(pause_ns, sizing->roots_ns);
    if (all_bytes > MIB / 2)
        blend(&sizing->ns_per_survivor_byte, 0.01 + ratio(tracing_ns, all_bytes), 0.3);
    double sample =
        ratio(tracing_ns, max_of(eden_bytes, LEAST_EDEN_BYTES)) * ratio(young_bytes, all_bytes);
    double *cost = &sizing->ns_per_eden_byte[is_marking(heap)], before = *cost;
    blend(cost, sample, sample > *cost ? 0.7 : 0.3);
    if (!is_marking(heap))
        sizing->ns_per_eden_byte[1] =
            fmin(fmax(sizing->ns_per_eden_byte[1], 1.5 * *cost), 5 * fmax(before, *cost));
}

static void resize_eden(vlhgc_heap *heap) {
    struct sizing *sizing = &heap->collector->sizing;
    double share = sizing->pause_ns / (sizing->pause_ns + sizing->interval_ns);
    uint64_t bytes = sizing->wanted_eden_bytes;
    if (share > GROW_ABOVE_SHARE)
        bytes = min_of(scaled(bytes, share > 3 * GROW_ABOVE_SHARE ? 2 : 1.25),
                       heap->collector->pause.global.capacity_bytes);
    else if (share < SHRINK_BELOW_SHARE)
        bytes -= bytes / 8;
    if (pauses_are_dear(heap))
        bytes = max_of(bytes, sizing->old_bytes);
    sizing->wanted_eden_bytes =
        min_of(max_of(bytes, LEAST_EDEN_BYTES), eden_bytes_within_target(heap, false));
}

/* Whether the next collection starts or ends a trial. The running one is not yet counted. */
static bool second_age_goes_on_trial(const vlhgc_heap *heap) {
    const struct collector *collector = heap->collector;
    bool starts = (collector->pause.global.partial_count + 1) % SECOND_AGE_INTERVAL == 0 &&
                  collector->sizing.eden_survival < DENSE_SURVIVAL;
    return heap->options.nursery_age == OPTION_AUTO && collector->sizing.second_survival >= 0.5 &&
           (starts || collector->choosing.nursery_age);
}

static void note_collection(vlhgc_heap *heap) {
    heap->collector->sizing.collected_at_bytes = heap->allocated_bytes;
    heap->collector->sizing.collected_at_ns = clock_ns();
}

void vlhgc_sizing_after_partial(vlhgc_heap *heap) {
    struct sizing *sizing = &heap->collector->sizing;
    struct pause *pause = &heap->collector->pause;
    uint64_t eden_bytes = heap->allocated_bytes - sizing->collected_at_bytes,
             pause_ns = vlhgc_pause_cost_ns(heap);
    uint64_t interval_ns =
        heap->options.deterministic
            ? eden_bytes / MODEL_BYTES_PER_NS
            : excess(pause->epoch_ns + pause->cycle.start_ns, sizing->collected_at_ns);
    uint64_t old_bytes = sizing->old_bytes;
    bool typical =
        eden_bytes >= pause->global.eden_bytes / 4 || pause->cycle.cause == VLHGC_CAUSE_DIRTY_CARDS;
    double weight = pause->global.partial_count ? 0.4 : 1;
    blend(&sizing->pause_ns, (double)pause_ns, weight);
    blend(&sizing->interval_ns, (double)interval_ns + 1, weight);
    pause->global.avg_pgc_time_us = (uint64_t)(sizing->pause_ns / 1000);
    pause->global.avg_pgc_interval_us = (uint64_t)(sizing->interval_ns / 1000);
    if (typical) {
        blend(&sizing->allocation_rate, ratio(eden_bytes, interval_ns + pause_ns), weight);
        learn_costs(heap, pause_ns, eden_bytes);
        resize_eden(heap);
    }
    sizing->peak_live_bytes =
        scaled(sizing->peak_live_bytes,
               exp2(-ratio(eden_bytes, PEAK_HALF_LIFE * pause->global.capacity_bytes)));
    sizing->second_age_on_trial = second_age_goes_on_trial(heap);
    vlhgc_sizing_apply(heap);
    if (typical)
        blend(&sizing->growth, ratio(excess(sizing->old_bytes, old_bytes), eden_bytes), weight);

    size_t wanted =
        max_of(pause->global.capacity_bytes,
               pause->global.reserved_size_bytes + heap->regions_in_use * heap->region_bytes) /
        heap->region_bytes;
    vlhgc_space_trim(heap,
                     max_of(wanted, excess(heap->regions_committed,
                                           divide_up(MOST_TRIMMED_BYTES, heap->region_bytes))));
    note_collection(heap);
}

void vlhgc_sizing_after_mark(vlhgc_heap *heap, uint64_t unjudged_bytes) {
    struct sizing *sizing = &heap->collector->sizing;
    struct pacing *pacing = &heap->collector->pacing;
    measure(heap);
    vlhgc_cause cause = heap->collector->pause.cycle.cause;
    pacing->old_bytes_at_end = sizing->old_bytes;
    /* Without a limit to stop it, garbage that is counted as alive would inflate the heap. */
    sizing->live_bytes =
        excess(sizing->old_bytes, unjudged_bytes / (heap->limit_is_default ? 1 : 2));
    if (sizing->live_bytes > sizing->peak_live_bytes || cause == VLHGC_CAUSE_REQUESTED ||
        cause == VLHGC_CAUSE_IDLE)
        sizing->peak_live_bytes = sizing->live_bytes;
    pacing->outside_bytes_at_end = heap->collector->outside_bytes_at_collection =
        heap->outside_bytes;
    pacing->ended_at_bytes = heap->allocated_bytes;
    heap->collector->pause.global.ready_to_resize_at_global_end = true;
    vlhgc_sizing_apply(heap);
    sizing->short_after_mark = sizing->short_of_regions;
    note_collection(heap);
}
