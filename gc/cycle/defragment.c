/* Defragmentation: which old regions keep a card list, and which are emptied.
 *
 * A list costs the barrier and every collection something, and pays only if its region is
 * collected. So most old regions keep one only while it is short. The global mark rebuilds the
 * dropped ones, long ones too where it expects a sparse region, and its end makes the sparse
 * regions targets. The gaps in the others are filled by survivors. */
#include "gc/cycle/collector.h"
#include "gc/heap/card_list.h"
#include "gc/heap/space.h"

enum {
    MOST_LONG_LISTS = 64,
    SHORT_LISTS_CARDS = 1 << 16, /* shared among them, as a pause may have to add them all */
    DENSITY_STEPS = 64,
    RETRY_INTERVAL = 8,
    YOUNG_SPINE_AGE = 4,
    OLD_SPINE_INTERVAL = 8,
    MOST_SPINES = 64
};

static bool has_references(const vlhgc_heap *heap, size_t spine) {
    return has_slots(heap->types, *(const word *)region_start(heap, spine));
}

/* Collecting a large object means scanning all of it. */
static bool is_too_long_to_scan(const vlhgc_heap *heap, size_t r) {
    return heap->options.card_lists == CARD_LISTS_SELECTIVE &&
           heap->stats[r].kind == VLHGC_REGION_SPINE &&
           heap->stats[r].used_bytes > max_of(vlhgc_sizing_target_ns(heap) / 4, MIB) &&
           has_references(heap, r);
}

static size_t expected_density(const vlhgc_heap *heap, size_t r) {
    uint64_t bytes = heap->stats[r].projected_live_bytes * (heap->regions[r].padded ? 2 : 1);
    return min_of(bytes * DENSITY_STEPS / heap->region_bytes, DENSITY_STEPS);
}

void vlhgc_defragment_prepare(vlhgc_heap *heap) {
    size_t places[DENSITY_STEPS + 1] = {0}, dropped = 0;
    EACH_REGION (heap, r) {
        if (heap->stats[r].kind == VLHGC_REGION_SMALL && !takes_cards(&heap->stats[r])) {
            places[expected_density(heap, r)]++;
            dropped++;
        }
    }
    uint64_t short_limit = vlhgc_card_list_cheap_limit(heap);
    if (heap->options.card_lists == CARD_LISTS_SELECTIVE)
        short_limit = min_of(short_limit, BUFFER_CARDS + SHORT_LISTS_CARDS / (dropped + 1));
    /* The regions expected to be sparsest get the places for long lists. */
    const struct sizing *sizing = &heap->collector->sizing;
    size_t left = 2 + (sizing->short_of_regions || sizing->short_after_mark
                           ? min_of(dropped / 4, MOST_LONG_LISTS)
                           : min_of(dropped / 32, 2));
    for (size_t step = 0; step <= DENSITY_STEPS; left -= places[step++])
        places[step] = min_of(places[step], left);
    EACH_REGION (heap, r) {
        vlhgc_region_stats *stats = &heap->stats[r];
        if (takes_cards(stats) || is_too_long_to_scan(heap, r))
            continue;
        size_t *place = &places[expected_density(heap, r)];
        bool placed = stats->kind == VLHGC_REGION_SMALL && *place > 0;
        *place -= placed;
        bool long_list = placed || stats->list_state == VLHGC_LIST_OVERFLOWED ||
                         stats->used_bytes < heap->region_bytes / 4;
        bool retry = (heap->collector->pause.global.completed_mark_count + r) % RETRY_INTERVAL == 0;
        if (heap->regions[r].hard_to_rebuild && !long_list && !retry)
            continue;
        heap->regions[r].hard_to_rebuild = stats->kind == VLHGC_REGION_SMALL;
        heap->regions[r].card_limit = long_list ? vlhgc_card_list_full_limit(heap) : short_limit;
        stats->list_state = VLHGC_LIST_REBUILDING;
    }
}

static bool can_be_emptied(const vlhgc_region_stats *stats) {
    return stats->kind == VLHGC_REGION_SMALL && stats->list_state == VLHGC_LIST_ACCURATE &&
           !stats->pinned;
}

static void make_target(vlhgc_heap *heap, size_t r) {
    heap->stats[r].defragment_target = true;
    heap->regions[r].card_limit = vlhgc_card_list_full_limit(heap);
}

/* A region that predates the mark has had time to empty; a later one is still being filled. */
void vlhgc_defragment_pick_targets(vlhgc_heap *heap) {
    uint64_t nearly_full = heap->region_bytes - heap->region_bytes / 8;
    uint64_t sparse =
        heap->collector->sizing.short_of_regions ? nearly_full : heap->region_bytes / 2;
    size_t best = NO_REGION;
    EACH_REGION (heap, r) {
        const vlhgc_region_stats *stats = &heap->stats[r];
        if (!heap->regions[r].predates_mark || stats->defragment_target)
            continue;
        heap->regions[r].card_limit = max_of(vlhgc_card_list_cheap_limit(heap),
                                             min_of(2 * stats->cards, heap->regions[r].card_limit));
        if (!can_be_emptied(stats))
            continue;
        if (stats->used_bytes < (heap->regions[r].padded ? sparse / 2 : sparse))
            make_target(heap, r);
        if (stats->used_bytes < (best == NO_REGION ? nearly_full : heap->stats[best].used_bytes))
            best = r;
    }
    if (best != NO_REGION)
        make_target(heap, best);
}

void vlhgc_defragment_review(vlhgc_heap *heap, size_t r) {
    const vlhgc_region_stats *stats = &heap->stats[r];
    if (is_too_long_to_scan(heap, r) && takes_cards(stats)) {
        vlhgc_card_list_drop(heap, r, VLHGC_LIST_STABLE);
        vlhgc_space_settle_flags(heap, r);
    } else if (stats->kind == VLHGC_REGION_SMALL && takes_cards(stats) &&
               stats->used_bytes < heap->region_bytes / 2 &&
               !heap->collector->pause.cycle.compacted) {
        make_target(heap, r);
    }
}

/* A large object without references is collected for the price of its card list. */
static bool is_worth_a_look(const vlhgc_heap *heap, size_t spine) {
    const struct collector *collector = heap->collector;
    return heap->stats[spine].list_state == VLHGC_LIST_ACCURATE && !heap->stats[spine].pinned &&
           (age_of(heap, heap->stats[spine].group) < YOUNG_SPINE_AGE ||
            !collector->pause.global.free_tenure_bytes ||
            (collector->pause.global.partial_count + spine) % OLD_SPINE_INTERVAL == 0) &&
           !has_references(heap, spine);
}

void vlhgc_defragment_choose(vlhgc_heap *heap, uint64_t budget_ns, uint64_t room_bytes) {
    size_t spines = 0;
    EACH_REGION (heap, r) {
        vlhgc_region_stats *stats = &heap->stats[r];
        uint64_t moved_bytes = stats->kind == VLHGC_REGION_SMALL ? stats->used_bytes : 0;
        stats->defragment_target &= stats->list_state == VLHGC_LIST_ACCURATE;
        if (stats->collected && stats->defragment_target &&
            heap->regions[r].reason != VLHGC_NURSERY)
            heap->regions[r].reason = VLHGC_DEFRAGMENT;
        if (stats->collected || !budget_ns || moved_bytes > room_bytes)
            continue;
        if (stats->kind == VLHGC_REGION_SMALL
                ? !stats->defragment_target || stats->pinned
                : !is_worth_a_look(heap, r) || spines++ >= MOST_SPINES)
            continue;
        stats->collected = true;
        heap->regions[r].reason = VLHGC_DEFRAGMENT;
        room_bytes -= moved_bytes;
        budget_ns = excess(budget_ns, scaled(moved_bytes + stats->cards * BYTES_PER_CARD,
                                             heap->collector->sizing.ns_per_survivor_byte) +
                                          heap->region_bytes / 256);
    }
}
