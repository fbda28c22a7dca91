/* Where an allocation finds room, from the cheapest place to the dearest. */
#include "gc/alloc/holes.h"
#include "gc/alloc/loans.h"
#include "gc/cycle/collector.h"
#include "gc/mark/helper.h"
#include "gc/region/frontier.h"

/* ---- Without collecting ---- */

static void resume_helper(vlhgc_heap *heap) {
    if (!heap->world.stopping)
        vlhgc_mark_helper_resume(&heap->mark, heap->world.mutator_count);
}

/* The rest of eden, its survivors and the workers' caches may need more regions than are spare. */
void vlhgc_prepare_memory(vlhgc_heap *heap) {
    if (heap->world.stopping)
        return;
    struct space *space = &heap->space;
    const struct outlook *outlook = outlook_of(heap);
    uint64_t young_bytes = scaled(outlook->sizes.eden_bytes, 1 + outlook->history.eden_survival);
    size_t regions = space->regions_in_use - space->eden_regions +
                     (young_bytes >> space->geometry.region_shift) + 2 * heap->options.workers;
    if (may_use_helpers(&heap->options) &&
        vlhgc_frontier_ask(space, regions, outlook->sizes.capacity_bytes)) {
        vlhgc_mark_helper_suspend(&heap->mark); /* first, while it still has a processor */
        vlhgc_frontier_start(space);
    }
    resume_helper(heap); /* with as many workers as are left */
    vlhgc_frontier_prepare_more_tables(space);
}

static bool reuse(vlhgc_heap *heap, unsigned context, enum reuse way, size_t bytes) {
    if (verdict_is_pending(&heap->notes) || (way != LENDING && any_is_unread(&heap->remset)) ||
        !vlhgc_reuse_may_succeed(&heap->eden, context, way))
        return false;
    vlhgc_mark_helper_suspend(&heap->mark);
    bool opened = vlhgc_reuse(&heap->eden, context, way, bytes);
    resume_helper(heap);
    return opened;
}

static bool may_lend_fresh(const vlhgc_heap *heap) {
    return vlhgc_may_lend_free_region(outlook_of(heap), held_bytes(&heap->space));
}

/* Lends more to a context that is pretenuring: holes, or else free regions. They take the first
 * age past the nursery. */
static bool lend_more(vlhgc_heap *heap, unsigned context) {
    const struct outlook *outlook = outlook_of(heap);
    const struct loan *loan = &heap->eden.loans[context];
    bool eden_can_grow = free_bytes(&heap->space) >= heap->space.region_bytes;
    uint64_t before = loan->open_bytes;
    uint64_t bytes =
        vlhgc_bytes_to_lend(outlook, context, before, loan->filled_bytes, eden_can_grow);
    if (!bytes || verdict_is_pending(&heap->notes) ||
        !(vlhgc_loans_may_grow(&heap->eden, context) || may_lend_fresh(heap)))
        return false;
    unsigned group = group_for(&heap->options, context, outlook->history.nursery_age + 1);
    vlhgc_prepare_memory(heap);
    vlhgc_mark_helper_suspend(&heap->mark);
    vlhgc_loans_grow(&heap->eden, group, bytes);
    while (loan->open_bytes < before + bytes && may_lend_fresh(heap) &&
           vlhgc_loans_add_fresh(&heap->eden, group))
        continue;
    resume_helper(heap);
    return loan->open_bytes > before;
}

static char *find_lent_room(struct mutator *mutator, size_t bytes) {
    struct allocator *allocator = &mutator->allocator;
    char *start = vlhgc_eden_refill_from_loan(allocator, bytes);
    while (!start && lend_more(mutator->heap, allocator->context))
        start = vlhgc_eden_refill_from_loan(allocator, bytes);
    return start;
}

/* Opens one more region, with room for the object. */
static bool grow_eden(vlhgc_heap *heap, unsigned context, size_t bytes) {
    const struct space *space = &heap->space;
    bool cramped = held_bytes(space) + space->region_bytes > outlook_of(heap)->sizes.capacity_bytes;
    return reuse(heap, context, CHEAP_REOPENING, bytes) ||
           (cramped && reuse(heap, context, DEAR_REOPENING, bytes)) ||
           vlhgc_eden_grow(&heap->eden, context);
}

char *vlhgc_find_room(struct mutator *mutator, size_t bytes, bool may_grow) {
    struct allocator *allocator = &mutator->allocator;
    bool large = is_large(&mutator->heap->space, bytes);
    char *start = may_grow && !large ? find_lent_room(mutator, bytes) : NULL;
    if (!start && !large)
        start = vlhgc_eden_refill(allocator, bytes);
    if (start || !may_grow)
        return start;
    vlhgc_prepare_memory(mutator->heap);
    if (large)
        return vlhgc_eden_room_for_large(allocator, bytes);
    if (grow_eden(mutator->heap, allocator->context, bytes))
        return vlhgc_eden_refill(allocator, bytes);
    if (reuse(mutator->heap, allocator->context, LENDING, bytes))
        return vlhgc_eden_refill_from_loan(allocator, bytes);
    return NULL;
}

/* ---- In a full heap ---- */

static char *find_stranded_room(struct mutator *mutator, size_t bytes) {
    char *start = vlhgc_find_room(mutator, bytes, true);
    if (start)
        return start;
    vlhgc_give_back_stranded(mutator->heap);
    return vlhgc_find_room(mutator, bytes, true);
}

/* Any free page in an old region is room, once it has gone back to the system. */
static char *find_room_in_any_page(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    char *start = vlhgc_find_room(mutator, bytes, true);
    if (start)
        return start;
    vlhgc_give_back_pages(heap, bytes + heap->space.region_bytes +
                                    outlook_of(heap)->sizes.young_floor_bytes);
    return vlhgc_find_room(mutator, bytes, true);
}

/* Reads the unread arrays, and finishes a mark that is running. Then it takes the targets that fit
 * a pause, and then all. */
static char *defragment_for(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    char *start = find_stranded_room(mutator, bytes);
    if (!start && any_is_unread(&heap->remset)) {
        vlhgc_partial_collection(heap, VLHGC_CAUSE_HEAP_FULL, true);
        start = find_stranded_room(mutator, bytes);
    }
    if (!start && heap->mark.state == MARK_CLOSING) {
        vlhgc_mark_increment(heap, VLHGC_CAUSE_HEAP_FULL, UNLIMITED, UNLIMITED);
        start = find_stranded_room(mutator, bytes);
    }
    for (int attempt = 0; !start && heap->space.target_count && attempt < 2; attempt++) {
        vlhgc_partial_collection(heap, VLHGC_CAUSE_HEAP_FULL, attempt > 0);
        start = find_stranded_room(mutator, bytes);
    }
    return start ? start : find_room_in_any_page(mutator, bytes);
}

/* A large request may have come as a surprise, in a heap with plenty of room in holes and garbage.
 * A mark that knows of it picks targets to match, and only those have to move. One that is still
 * tracing has begun in this stop of the world, so it does know. */
static char *mark_for(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    while (heap->mark.state == MARK_CLOSING || heap->mark.state == MARK_SWEEPING)
        vlhgc_mark_increment(heap, VLHGC_CAUSE_HEAP_FULL, UNLIMITED, UNLIMITED);
    vlhgc_mark_increment(heap, VLHGC_CAUSE_HEAP_FULL, UNLIMITED, UNLIMITED);
    vlhgc_partial_collection(heap, VLHGC_CAUSE_HEAP_FULL, false);
    return defragment_for(mutator, bytes);
}

/* Ever longer pauses follow, until the object fits. */
char *vlhgc_make_room(struct mutator *mutator, size_t bytes) {
    vlhgc_heap *heap = mutator->heap;
    char *start = defragment_for(mutator, bytes);
    if (!start && bytes > heap->space.region_bytes)
        start = mark_for(mutator, bytes);
    for (int attempt = 0; !start && attempt < 2; attempt++) {
        vlhgc_global_collection(heap, VLHGC_CAUSE_HEAP_FULL, attempt > 0);
        vlhgc_reuse_allow_lending(&heap->eden);
        start = find_room_in_any_page(mutator, bytes);
    }
    return start;
}
