/* Where survivors go.
 *
 * Those that stay in the nursery get fresh regions, as they will be collected again at once. The
 * others first fill the free chunks of regions that are as old or older, so that sparse groups do
 * not each hold a part-filled region. With no free region left, any chunk of the context will do.
 *
 * A lane claims a whole region, and so is the only writer of its chunks and of its `live` bits. */
#include <string.h>

#include "gc/heap/card_list.h"
#include "gc/heap/space.h"
#include "gc/policy/survival.h"
#include "gc/trace/sweep.h"
#include "gc/trace/worker.h"

void vlhgc_lanes_begin(vlhgc_heap *heap) {
    struct tracer *tracer = heap->tracer;
    tracer->copy_allowance = heap->options.copy_limit;
    EACH_IN_SET (heap, member) {
        memset(tracer->searches[member->group], 0, sizeof *tracer->searches);
        tracer->allocation_ages[member->group] = 0;
    }
    EACH_IN_SET (heap, member) {
        uint64_t total =
            heap->groups[member->group].measured_live_bytes_before_collect_in_collected_set;
        tracer->allocation_ages[member->group] += scaled(
            heap->stats[member->region].allocation_age_bytes, ratio(member->used_bytes, total));
    }
}

static size_t room_in(const struct lane *lane) {
    return (size_t)(lane->end - lane->top);
}

/* What is left of the lane's chunk goes back on the region's list if `reusable`. */
static void close_chunk(struct worker *w, struct lane *lane, bool reusable) {
    size_t rest = room_in(lane);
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

/* A lane discards the chunks that it passes, unless its object is wide. */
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
    heap->packed_bytes += lane == &w->lanes[group][PACKED_LANE] ? lane->bytes : 0;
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

/* What a lane looks for. */
struct wish {
    unsigned group;
    enum lane_kind kind;
    size_t bytes;
};

/* A `choosy` lane takes only regions of its own kind, and of its own age or older. */
static bool suits(const vlhgc_heap *heap, size_t r, const struct wish *wish, bool choosy) {
    const vlhgc_region_stats *stats = &heap->stats[r];
    unsigned youngest = wish->group - (choosy ? 0 : age_of(heap, wish->group));
    if (stats->kind != VLHGC_REGION_SMALL || stats->collected || stats->group < youngest ||
        stats->group > oldest_group_beside(heap, wish->group) || heap->regions[r].claimed)
        return false;
    bool other_kind =
        heap->tracer->plan.packed_header && heap->regions[r].packed != (wish->kind == PACKED_LANE);
    return !choosy || !(stats->defragment_target || other_kind);
}

static size_t find_chunks(vlhgc_heap *heap, const struct wish *wish, bool choosy) {
    struct search *search = &heap->tracer->searches[wish->group][wish->kind];
    for (uint32_t *next = choosy ? &search->fitting : &search->any; *next < heap->region_count;
         ++*next)
        if (suits(heap, *next, wish, choosy) && has_chunk(heap, *next, wish->bytes))
            return *next;
    return NO_REGION;
}

static size_t take_fresh(vlhgc_heap *heap, const struct wish *wish, bool promoted) {
    size_t r = vlhgc_space_take_small(heap, wish->group, false);
    if (r == NO_REGION)
        return NO_REGION;
    vlhgc_space_set_flags(heap, r, TRACKED);
    vlhgc_sweep_after(heap, r, region_start(heap, r));
    heap->regions[r].packed = wish->kind == PACKED_LANE;
    heap->regions[r].card_limit =
        promoted ? heap->tracer->plan.promoted_card_limit : vlhgc_card_list_full_limit(heap);
    heap->work.survivor_region_count++;
    return r;
}

static bool next_region(struct worker *w, struct lane *lane, const struct wish *wish) {
    vlhgc_heap *heap = w->heap;
    bool promoted = age_of(heap, wish->group) >= heap->tracer->plan.nursery_age;
    vlhgc_worker_lock(w);
    leave_region(w, lane, wish->group);
    size_t r = promoted ? find_chunks(heap, wish, true) : NO_REGION;
    if (r == NO_REGION)
        r = take_fresh(heap, wish, promoted);
    if (r == NO_REGION)
        r = find_chunks(heap, wish, false);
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

/* Leaves a gap, if that keeps the next object's fields within one cache line. */
static void align_fields(struct worker *w, struct lane *lane, size_t bytes) {
    size_t gap = -(uintptr_t)(lane->top + WORD_BYTES) % CACHE_LINE_BYTES;
    if (gap >= bytes - WORD_BYTES || gap + bytes > room_in(lane))
        return;
    lane->bytes += (size_t)(lane->top - lane->start);
    lane->start = lane->top += gap;
    w->heap->stats[lane->region].dark_matter_bytes += gap;
    w->heap->regions[lane->region].padded = true;
}

struct lane *vlhgc_lane_with_room(struct worker *w, unsigned group, word header) {
    struct wish wish = {group, header == w->packed_header ? PACKED_LANE : MAIN_LANE,
                        header_bytes(header)};
    struct lane *lanes = w->lanes[group];
    bool rationed = w->heap->options.copy_limit != OPTION_AUTO;
    if (rationed && !within_copy_limit(w, wish.bytes))
        return NULL;
    if (wish.bytes > WIDE_BYTES && room_in(&lanes[wish.kind]) < wish.bytes) {
        wish.kind = WIDE_LANE;
    } else if (wish.kind == MAIN_LANE && !lanes[MAIN_LANE].cursor) {
        /* A few survivors need not take two regions. */
        lanes[MAIN_LANE] = lanes[WIDE_LANE];
        lanes[WIDE_LANE] = (struct lane){0};
    }
    struct lane *lane = &lanes[wish.kind];
    while (room_in(lane) < wish.bytes && !next_chunk(w, lane, wish.bytes))
        if (!next_region(w, lane, &wish))
            return NULL;
    bool aligning = wish.kind == PACKED_LANE && w->heap->tracer->plan.aligning;
    if (aligning)
        align_fields(w, lane, wish.bytes);
    if (rationed || aligning) /* the next object must come here too */
        lane->limit = lane->top + wish.bytes;
    return lane;
}

void vlhgc_lanes_end(struct worker *w) {
    EACH_IN_SET (w->heap, member)
        for (unsigned kind = 0; kind < LANE_KINDS; kind++)
            leave_region(w, &w->lanes[member->group][kind], member->group);
}
