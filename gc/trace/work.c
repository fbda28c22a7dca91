/* How workers share a collection.
 *
 * Each has a small stack of its own, and one stack under a lock takes the overflow, the pieces of
 * long arrays, and whatever a busy worker can spare while another is hungry. Regions with cards
 * are claimed one at a time. The work is over when no worker is active. */
#include <stdlib.h>
#include <string.h>

#include "gc/heap/card_list.h"
#include "gc/trace/mark.h"
#include "gc/trace/worker.h"

enum {
    OBJECTS_PER_TENDING = 256,
    TENDINGS_ALONE = 48, /* about as long as it takes to wake a helper a few times over */
    MOST_TAKEN = 64
};
#define NO_MORE_HELP (SIZE_MAX / 2)

bool vlhgc_tracer_init(vlhgc_heap *heap) {
    struct tracer *tracer = heap->tracer = calloc(1, sizeof *tracer);
    if (!tracer)
        return false;
    pthread_mutex_init(&tracer->lock, NULL);
    /* Unlike aligned_alloc and memset, this leaves the pages untouched. */
    tracer->allocation = calloc(heap->options.workers + 1, sizeof(struct worker));
    uintptr_t alignment = _Alignof(struct worker);
    tracer->workers =
        (struct worker *)(divide_up((uintptr_t)tracer->allocation, alignment) * alignment);
    return tracer->allocation != NULL;
}

void vlhgc_tracer_destroy(vlhgc_heap *heap) {
    if (heap->tracer)
        free(heap->tracer->allocation);
    free(heap->tracer);
}

void vlhgc_worker_begin(vlhgc_heap *heap, unsigned index) {
    struct worker *w = &heap->tracer->workers[index];
    w->g = heap->geometry;
    w->heap = heap;
    w->types = heap->types;
    w->stats = heap->stats;
    w->live = heap->live;
    w->tallies = heap->tallies + index * (heap->geometry.bytes >> heap->geometry.region_shift);
    w->shared = index > 0;
    w->watched = w->marking = is_marking(heap);
    w->tracked = heap->tracer->plan.compacting ? 0 : TRACKED;
    w->until_tending = OBJECTS_PER_TENDING;
    w->packed_header = heap->tracer->plan.packed_header;
    w->rewired = (struct vote){0};
    w->last_remembered = 0;
    w->last_traced = NULL;
    w->work = (vlhgc_copy_forward_stats){0};
}

/* It is held too briefly for sleeping to pay. */
void vlhgc_worker_lock(struct worker *w) {
    for (unsigned round = 0; w->shared && pthread_mutex_trylock(&w->heap->tracer->lock); round++)
        vlhgc_pool_spin(round);
}

void vlhgc_worker_unlock(struct worker *w) {
    if (w->shared)
        pthread_mutex_unlock(&w->heap->tracer->lock);
}

void vlhgc_worker_spill(struct worker *w) {
    struct tracer *tracer = w->heap->tracer;
    size_t count = w->depth / 2;
    vlhgc_worker_lock(w);
    memcpy(w->heap->work_stack + tracer->depth, w->stack, count * sizeof(word));
    store_word(&tracer->depth, tracer->depth + count);
    vlhgc_worker_unlock(w);
    w->depth -= count;
    memmove(w->stack, w->stack + count, w->depth * sizeof(word));
}

void vlhgc_worker_share_run(struct worker *w, word *run, word *run_end) {
    struct tracer *tracer = w->heap->tracer;
    vlhgc_worker_lock(w);
    store_word(&tracer->depth, push_pieces(w->heap->work_stack, tracer->depth, run, run_end));
    vlhgc_worker_unlock(w);
}

void vlhgc_worker_flush(struct worker *w) {
    size_t newly_marked = 0;
    for (size_t i = 0; i < w->grey.count; i++)
        if (bit_claim(w->heap->marked, bit_of(&w->g, (word *)w->grey.items[i]), w->shared))
            w->grey.items[newly_marked++] = w->grey.items[i];
    vlhgc_worker_lock(w);
    for (size_t i = 0; i < w->remembered.count; i++)
        vlhgc_card_list_add(w->heap, w->remembered.items[i] >> 32,
                            (uint32_t)w->remembered.items[i]);
    vlhgc_mark_push(w->heap, w->grey.items, newly_marked);
    vlhgc_worker_unlock(w);
    w->remembered.count = w->grey.count = 0;
}

static bool has_shared_work(const struct tracer *tracer) {
    return load_word(&tracer->depth) > tracer->plan.ambiguous_count;
}

static void help(void *data, unsigned index) {
    vlhgc_heap *heap = data;
    struct worker *w = &heap->tracer->workers[index];
    vlhgc_worker_begin(heap, index);
    vlhgc_worker_lock(w);
    bool in_time = heap->tracer->active > 0;
    store_word(&heap->tracer->active, heap->tracer->active + in_time);
    vlhgc_worker_unlock(w);
    if (in_time)
        vlhgc_worker_run(w);
}

/* A thread that is preparing pages takes the place of one helper. */
void vlhgc_worker_call_helpers(struct worker *w) {
    vlhgc_heap *heap = w->heap;
    unsigned helpers = (unsigned)heap->options.workers - 1;
    if (helpers && vlhgc_pool_is_busy(&heap->frontier_pool) && --helpers == 0)
        return;
    heap->tracer->tendings = NO_MORE_HELP;
    if (helpers)
        w->shared = vlhgc_pool_offer(&heap->pool, help, heap, helpers);
}

/* A single linked list has nothing to share, and is copied faster alone. */
void vlhgc_worker_tend(struct worker *w) {
    struct tracer *tracer = w->heap->tracer;
    w->until_tending = OBJECTS_PER_TENDING;
    if (w->shared) {
        if (w->depth > 1 && load_word(&tracer->hungry) && !has_shared_work(tracer))
            vlhgc_worker_spill(w);
    } else if (tracer->tendings < NO_MORE_HELP && ++tracer->tendings >= TENDINGS_ALONE &&
               (w->depth > 2 || has_shared_work(tracer) ||
                tracer->next_card_region < w->heap->card_region_count)) {
        vlhgc_worker_call_helpers(w);
    }
}

/* Takes one piece, or some objects. */
static bool do_shared_work(struct worker *w) {
    struct tracer *tracer = w->heap->tracer;
    if (!has_shared_work(tracer))
        return false;
    vlhgc_worker_lock(w);
    const word *end = w->heap->work_stack + tracer->depth;
    size_t available = tracer->depth - tracer->plan.ambiguous_count;
    word piece = available && piece_slots(end[-1]) ? end[-1] : 0;
    while (w->depth < min_of(divide_up(available, 2), MOST_TAKEN) &&
           !piece_slots(*(end - w->depth - 1)))
        w->depth++;
    memcpy(w->stack, end - w->depth, w->depth * sizeof(word));
    store_word(&tracer->depth, tracer->depth - (piece ? 1 : w->depth));
    vlhgc_worker_unlock(w);
    if (piece)
        vlhgc_worker_scan_piece(w, piece);
    return true;
}

static bool do_cards(struct worker *w) {
    uint64_t *next = &w->heap->tracer->next_card_region;
    size_t count = w->heap->card_region_count;
    size_t index = load_word(next) < count ? fetch_and_add(next, 1) : count;
    if (index < count)
        vlhgc_worker_scan_cards(w, w->heap->card_regions[index]);
    return index < count;
}

/* Counts the worker as active if there is shared work, and otherwise as hungry. Tells which. */
static bool check_in(struct worker *w, bool was_active) {
    struct tracer *tracer = w->heap->tracer;
    vlhgc_worker_lock(w);
    bool active = has_shared_work(tracer);
    store_word(&tracer->active, tracer->active + active - was_active);
    store_word(&tracer->hungry, tracer->hungry + was_active - active);
    vlhgc_worker_unlock(w);
    return active;
}

static bool wait_for_work(struct worker *w) {
    const struct tracer *tracer = w->heap->tracer;
    if (check_in(w, true))
        return true;
    for (unsigned round = 0; load_word(&tracer->active); round++) {
        if (has_shared_work(tracer) && check_in(w, false))
            return true;
        vlhgc_pool_spin(round);
    }
    return false;
}

void vlhgc_worker_run(struct worker *w) {
    do
        vlhgc_worker_drain(w);
    while (do_shared_work(w) || do_cards(w) || wait_for_work(w));
}

static void end_worker(struct worker *w) {
    vlhgc_heap *heap = w->heap;
    w->shared = false;
    vlhgc_worker_flush(w);
    vlhgc_lanes_end(w);
    EACH_IN_SET (heap, member) {
        struct tally *tally = &w->tallies[member->region];
        heap->regions[member->region].kept_bytes += tally->kept_bytes;
        member->survived_bytes += tally->kept_bytes + tally->copied_bytes;
        heap->work.copy_bytes += tally->copied_bytes;
        heap->work.scan_bytes += tally->kept_bytes;
        *tally = (struct tally){0};
    }
    heap->work.copy_objects += w->work.copy_objects;
    heap->work.scan_objects += w->work.scan_objects;
    heap->work.discard_bytes += w->work.discard_bytes;
    heap->work.root_slots += w->work.root_slots;
    heap->work.cards_scanned += w->work.cards_scanned;
    heap->work.workers++;
    cast_votes(&heap->rewired, w->rewired.leader, w->rewired.lead);
}

void vlhgc_trace_rest(vlhgc_heap *heap) {
    struct tracer *tracer = heap->tracer;
    vlhgc_worker_run(tracer->workers);
    if (tracer->workers->shared)
        tracer->helpers = vlhgc_pool_withdraw(&heap->pool);
    tracer->workers->shared = false;
    tracer->tendings = NO_MORE_HELP;
    for (unsigned i = 1; i <= tracer->helpers; i++)
        end_worker(&tracer->workers[i]);
}

void vlhgc_trace_end(vlhgc_heap *heap) {
    end_worker(heap->tracer->workers);
}
