/* Where survivors go.
 *
 * Those that stay in the nursery get fresh regions, as they will be collected again at once. The
 * others first fill the free chunks of regions that are as old or older, so that sparse groups do
 * not each hold a part-filled region. With no free region left, any chunk of the context will do.
 *
 * A lane claims a whole region, and so is the only writer of its chunks and of its `live` bits. */
#include "gc/heap/card_list.h"
#include "gc/heap/space.h"
#include "gc/policy/survival.h"
#include "gc/trace/sweep.h"
#include "gc/trace/worker.h"

void vlhgc_lanes_begin(vlhgc_heap *heap) {
    struct tracer *tracer = heap->tracer;
    tracer->copy_allowance = heap->options.copy_limit;
    EACH_IN_SET (heap, member) {
        tracer->searches[member->group][0] = tracer->searches[member->group][1] =
            (struct search){0};
        tracer->allocation_ages[member->group] = 0;
    }
    EACH_IN_SET (heap, member) {
        uint64_t total =
            heap->groups[member->group].measured_live_bytes_before_collect_in_collected_set;
        tracer->allocation_ages[member->group] += scaled(
            heap->stats[member->region].allocation_age_bytes, ratio(member->used_bytes, total));
    }
}

/* What is left of the lane's chunk goes back on the region's list if `reusable`. */
static void close_chunk(struct worker *w, struct lane *lane, bool reusable) {
    size_t rest = (size_t)(lane->end - lane->top);
    lane->bytes += (size_t)(lane->top - lane->start);
    if (reusable && rest >= MIN_CHUNK_BYTES) {
        struct chunk *chunk = (struct chunk *)lane->top;
        *chunk = (struct chunk){*lane->cursor, rest};
        *lane->cursor = chunk;
        lane->cursor = &chunk->next;
        w->heap->regions[lane->region].chunk_bytes += rest;
    } else {
        w->heap->stats[lane->region].dark_matter_bytes += rest;
        w->work.discard_bytes += rest;
    }
    lane->start = lane->top = lane->limit = lane->end = NULL;
}

static void open_chunk(struct lane *lane, char *start, size_t bytes) {
    lane->start = lane->top = start;
    lane->limit = lane->end = start + bytes;
}

/* A narrow lane discards the chunks that it passes. A wide one leaves them for others. */
static bool next_chunk(struct worker *w, struct lane *lane, size_t bytes) {
    while (lane->cursor) {
        close_chunk(w, lane, bytes > WIDE_BYTES);
        struct chunk *chunk = *lane->cursor;
        if (!chunk)
            break;
        *lane->cursor = chunk->next;
        __builtin_prefetch(chunk->next, 1);
        w->heap->regions[lane->region].chunk_bytes -= chunk->bytes;
        open_chunk(lane, (char *)chunk, chunk->bytes);
        if (chunk->bytes >= bytes)
            return true;
    }
    return false;
}

static void leave_region(struct worker *w, struct lane *lane, unsigned group) {
    vlhgc_heap *heap = w->heap;
    if (!lane->cursor)
        return;
    struct region *region = &heap->regions[lane->region];
    if (!lane->end && !*lane->cursor)
        region->largest_chunk_bytes = min_of(region->largest_chunk_bytes, WIDE_BYTES);
    close_chunk(w, lane, true);
    region->claimed = false;
    if (w->marking)
        region->marked_bytes += lane->bytes;
    vlhgc_survival_copied(&(struct survival){.groups = heap->groups, .regions = heap->stats},
                          lane->region, lane->bytes, heap->tracer->allocation_ages[group]);
    if (lane->bytes && heap->transfer_count < heap->transfer_capacity)
        heap->transfers[heap->transfer_count++] =
            (vlhgc_transfer){group, (uint32_t)lane->region, lane->bytes};
    *lane = (struct lane){0};
}

static bool has_chunk(vlhgc_heap *heap, size_t r, size_t bytes) {
    const struct region *region = &heap->regions[r];
    if (region->unswept)
        vlhgc_sweep_marked(heap, r);
    return region->chunk_bytes >= bytes && region->largest_chunk_bytes >= bytes;
}

/* Goes on from `*next` to a region whose group lies in [youngest, oldest]. */
static size_t find_chunks(vlhgc_heap *heap, uint32_t *next, unsigned youngest, unsigned oldest,
                          bool choosy, size_t bytes) {
    for (; *next < heap->region_count; ++*next) {
        const vlhgc_region_stats *stats = &heap->stats[*next];
        if (stats->kind == VLHGC_REGION_SMALL && !stats->collected && stats->group >= youngest &&
            stats->group <= oldest && !(choosy && stats->defragment_target) &&
            !heap->regions[*next].claimed && has_chunk(heap, *next, bytes))
            return *next;
    }
    return NO_REGION;
}

static size_t take_fresh(vlhgc_heap *heap, unsigned group, bool promoted) {
    size_t r = vlhgc_space_take_small(heap, group, false);
    if (r == NO_REGION)
        return NO_REGION;
    vlhgc_space_set_flags(heap, r, TRACKED);
    vlhgc_sweep_after(heap, r, region_start(heap, r));
    heap->regions[r].card_limit =
        promoted ? heap->tracer->plan.promoted_card_limit : vlhgc_card_list_full_limit(heap);
    heap->work.survivor_region_count++;
    return r;
}

static bool next_region(struct worker *w, struct lane *lane, unsigned group, size_t bytes) {
    vlhgc_heap *heap = w->heap;
    struct search *search = &heap->tracer->searches[group][bytes > WIDE_BYTES];
    unsigned age = age_of(heap, group), oldest = oldest_group_beside(heap, group);
    bool promoted = age >= heap->tracer->plan.nursery_age;
    vlhgc_worker_lock(w);
    leave_region(w, lane, group);
    size_t r =
        promoted ? find_chunks(heap, &search->fitting, group, oldest, true, bytes) : NO_REGION;
    if (r == NO_REGION)
        r = take_fresh(heap, group, promoted);
    if (r == NO_REGION)
        r = find_chunks(heap, &search->any, group - age, oldest, false, bytes);
    if (r != NO_REGION) {
        heap->regions[r].claimed = true;
        *lane = (struct lane){.cursor = &heap->regions[r].chunks, .region = r};
    }
    vlhgc_worker_unlock(w);
    return r != NO_REGION;
}

static bool within_copy_limit(struct worker *w, size_t bytes) {
    struct tracer *tracer = w->heap->tracer;
    vlhgc_worker_lock(w);
    bool allowed = tracer->copy_allowance >= bytes;
    tracer->copy_allowance = excess(tracer->copy_allowance, bytes);
    vlhgc_worker_unlock(w);
    return allowed;
}

struct lane *vlhgc_lane_with_room(struct worker *w, unsigned group, size_t bytes) {
    bool rationed = w->heap->options.copy_limit != OPTION_AUTO;
    if (rationed && !within_copy_limit(w, bytes))
        return NULL;
    struct lane *lane = &w->narrow[group];
    if (bytes > WIDE_BYTES && (size_t)(lane->end - lane->top) < bytes) {
        lane = &w->wide[group];
    } else if (!lane->cursor) { /* a few survivors need not take two regions */
        *lane = w->wide[group];
        w->wide[group] = (struct lane){0};
    }
    while ((size_t)(lane->end - lane->top) < bytes && !next_chunk(w, lane, bytes))
        if (!next_region(w, lane, group, bytes))
            return NULL;
    if (rationed)
        lane->limit = lane->top + bytes;
    return lane;
}

void vlhgc_lanes_end(struct worker *w) {
    EACH_IN_SET (w->heap, member) {
        leave_region(w, &w->narrow[member->group], member->group);
        leave_region(w, &w->wide[member->group], member->group);
    }
}
