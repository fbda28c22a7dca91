/* Where survivors go.
 *
 * Those that stay in the nursery get fresh regions, as they will be collected again at once. The
 * others first fill the holes of regions of their own age, and of older ones that the plan allows,
 * which then take their age. With no free region left, any hole of the context will do.
 *
 * A worker has three caches for each group:
 *
 *     main    most survivors
 *     packed  small objects of the one kind that the program keeps storing into, if there is such a
 *             kind. Kept together, they take fewer cache lines, pages and cards.
 *     wide    a wide object that does not fit its cache, so that no hole is thrown away for it
 *
 * A cache borrows a whole region, and so is the only writer of its holes and of its `live` bits. */
#include <string.h>

#include "gc/copy/worker.h"
#include "gc/region/space.h"
#include "gc/remset/card_list.h"

/* What a cache is asked for. */
struct request {
    unsigned group; /* that the survivor comes from */
    enum cache_kind kind;
    size_t bytes;
};

void vlhgc_caches_begin(struct copier *copier) {
    copier->copy_allowance = copier->space->options->copy_limit;
    EACH_IN_SET (copier->plan->set, member)
        memset(copier->searches[member->group], 0, sizeof *copier->searches);
}

/* ---- Within a region ---- */

static size_t room_in(const struct cache *cache) {
    return (size_t)(cache->end - cache->top);
}

/* What is left of the cache's hole stays a hole if `reusable`, and else becomes dark matter. */
static void close_hole(struct cache *cache, bool reusable) {
    size_t rest = room_in(cache);
    cache->filled_bytes += (size_t)(cache->top - cache->start);
    if (reusable && rest >= MIN_HOLE_BYTES) {
        struct hole *hole = make_hole(cache->top, rest, NULL);
        *(cache->last_passed ? &cache->last_passed->next : &cache->first_passed) = hole;
        cache->last_passed = hole;
    } else {
        abandon(cache->top, rest);
        cache->wasted_bytes += rest;
    }
    cache->start = cache->top = cache->limit = cache->end = NULL;
}

static void leave_gap(struct cache *cache, size_t bytes) {
    abandon(cache->top, bytes);
    cache->filled_bytes += (size_t)(cache->top - cache->start);
    cache->wasted_bytes += bytes;
    cache->start = cache->top += bytes;
}

static bool next_hole(struct cache *cache, size_t bytes) {
    while (room_in(cache) < bytes) {
        close_hole(cache, bytes > WIDE_BYTES);
        struct hole *hole = cache->untried;
        if (!hole)
            return false;
        cache->untried = hole->next;
        __builtin_prefetch(hole->next, 1);
        prefetch_later_hole(hole, PREFETCHED_HOLE_BYTES);
        cache->start = cache->top = (char *)hole;
        cache->limit = cache->end = cache->start + hole->bytes;
    }
    return true;
}

/* ---- From region to region, with the lock ---- */

static void count_transfer(struct copier *copier, unsigned group, region_id r, size_t bytes) {
    struct copy_findings *findings = &copier->findings;
    vlhgc_region_admit(copier->space, r, copier->plan->destinations[group].group);
    if (is_marking(copier->mark))
        vlhgc_mark_count_copies(copier->mark, r, bytes);
    if (extent_holds(&copier->transfer_memory,
                     (findings->transfer_count + 1) * sizeof(vlhgc_transfer)))
        findings->transfers[findings->transfer_count++] =
            (vlhgc_transfer){group, (uint32_t)r, bytes};
}

static void leave_region(struct worker *w, struct cache *cache, unsigned group) {
    cache->exhausted = false;
    if (!cache->has_region)
        return;
    /* If a wide object has passed every hole, the next is not to try them again. */
    bool passed_all = !cache->end && !cache->untried;
    close_hole(cache, true);
    if (cache->last_passed)
        cache->last_passed->next = cache->untried;
    struct filling filling = {.holes = cache->last_passed ? cache->first_passed : cache->untried,
                              .filled_bytes = cache->filled_bytes,
                              .wasted_bytes = cache->wasted_bytes,
                              .largest_bytes = passed_all ? WIDE_BYTES : SIZE_MAX};
    vlhgc_holes_return(w->copier->space, cache->region, &filling);
    w->counts.discard_bytes += cache->wasted_bytes;
    if (cache->filled_bytes)
        count_transfer(w->copier, group, cache->region, cache->filled_bytes);
    *cache = (struct cache){0};
}

static bool is_in_context(const struct copier *copier, region_id r, unsigned group) {
    const struct options *options = copier->space->options;
    return context_of(options, region_at(copier->space, r)->group) == context_of(options, group);
}

static region_id find_preferred_holes(struct copier *copier, const struct request *request) {
    struct space *space = copier->space;
    const struct destination *destination = &copier->plan->destinations[request->group];
    uint32_t *next = &copier->searches[request->group][request->kind].preferred;
    for (;; ++*next) {
        region_id r = bits_find(space->indexes[INDEX_REFILLABLE], *next, space->region_count, true);
        *next = (uint32_t)r;
        if (r == space->region_count)
            return NO_REGION;
        bool same_kind = !copier->plan->packed_header ||
                         copier->regions[r].packed == (request->kind == PACKED_CACHE);
        unsigned group = region_at(space, r)->group;
        if (same_kind && is_in_context(copier, r, request->group) &&
            (group == destination->group || group >= destination->first_refilled) &&
            vlhgc_holes_may_fit(space, r, request->bytes))
            return r;
    }
}

static region_id find_any_holes(struct copier *copier, const struct request *request) {
    uint32_t *next = &copier->searches[request->group][request->kind].any;
    for (; *next < copier->space->region_count; ++*next)
        if (is_in_context(copier, *next, request->group) &&
            vlhgc_holes_may_fit(copier->space, *next, request->bytes))
            return *next;
    return NO_REGION;
}

static region_id take_fresh(struct copier *copier, const struct request *request) {
    const struct destination *destination = &copier->plan->destinations[request->group];
    region_id r = vlhgc_space_take(copier->space, REGION_SURVIVOR, destination->group);
    if (r == NO_REGION)
        return NO_REGION;
    vlhgc_card_list_set_limit(copier->remset, r, destination->list_limit);
    copier->regions[r].packed = request->kind == PACKED_CACHE;
    copier->counts->survivor_region_count++;
    return r;
}

static bool next_region(struct worker *w, struct cache *cache, const struct request *request) {
    struct copier *copier = w->copier;
    region_id r = NO_REGION;
    spin_lock(&copier->space->workers_lock, w->shared);
    leave_region(w, cache, request->group);
    if (copier->plan->destinations[request->group].promoted)
        r = find_preferred_holes(copier, request);
    if (r == NO_REGION)
        r = take_fresh(copier, request);
    if (r == NO_REGION)
        r = find_any_holes(copier, request);
    if (r != NO_REGION)
        *cache = (struct cache){
            .has_region = true, .region = r, .untried = vlhgc_holes_borrow(copier->space, r)};
    spin_unlock(&copier->space->workers_lock, w->shared);
    cache->exhausted = r == NO_REGION;
    return r != NO_REGION;
}

/* ---- The choice of a cache ---- */

static bool within_copy_limit(struct worker *w, size_t bytes) {
    struct copier *copier = w->copier;
    spin_lock(&copier->space->workers_lock, w->shared);
    bool allowed = copier->copy_allowance >= bytes;
    copier->copy_allowance = excess(copier->copy_allowance, bytes);
    spin_unlock(&copier->space->workers_lock, w->shared);
    return allowed;
}

struct cache *vlhgc_cache_with_room(struct worker *w, unsigned group, word header) {
    struct request request = {group, header == w->packed_header ? PACKED_CACHE : MAIN_CACHE,
                              most_gap_bytes(header) + header_bytes(header)};
    struct cache *caches = w->caches[group];
    bool limited = w->copier->space->options->copy_limit != OPTION_AUTO;
    if (limited && !within_copy_limit(w, request.bytes))
        return NULL;
    if (request.bytes > WIDE_BYTES && room_in(&caches[request.kind]) < request.bytes) {
        request.kind = WIDE_CACHE;
    } else if (request.kind == MAIN_CACHE && !caches[MAIN_CACHE].has_region &&
               caches[WIDE_CACHE].has_region) {
        /* A few survivors need not take two regions. */
        caches[MAIN_CACHE] = caches[WIDE_CACHE];
        caches[WIDE_CACHE] = (struct cache){0};
    }
    struct cache *cache = &caches[request.kind];
    while (!next_hole(cache, request.bytes)) {
        if (cache->exhausted || !next_region(w, cache, &request))
            return NULL;
    }
    if (most_gap_bytes(header))
        leave_gap(cache, gap_bytes(cache->top, MOVABLE_ALIGNMENT));
    if (limited) /* the next object must come here too */
        cache->limit = cache->top + header_bytes(header);
    return cache;
}

void vlhgc_caches_end(struct worker *w) {
    EACH_IN_SET (w->copier->plan->set, member)
        for (unsigned kind = 0; kind < CACHE_KINDS; kind++)
            leave_region(w, &w->caches[member->group][kind], member->group);
}
