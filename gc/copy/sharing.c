/* How workers share a collection, from its beginning to its end.
 *
 * Each has a small stack of its own, and one stack under a lock takes the overflow, the pieces of
 * long arrays, and whatever a busy worker can spare while another is idle. Regions with cards are
 * claimed one at a time. The work is over when no worker is active. */
#include <stdlib.h>
#include <string.h>

#include "gc/copy/worker.h"
#include "gc/region/objects.h"
#include "gc/remset/card_list.h"
#include "gc/weak/references.h"
#include "lib/memory.h"

enum {
    OBJECTS_PER_ROUND = 256, /* between two looks at the other workers */
    /* Either takes about as long as it does to wake a helper a few times over. */
    ROUNDS_ALONE = 48,
    CARDS_WORTH_SHARING = 2000,
    NOTE_CHUNKS_WORTH_SHARING = 2000,
    MOST_TAKEN = 64 /* from the shared stack at once, so that others find some too */
};

/* ---- Setting up ---- */

void vlhgc_copy_lay_out(struct copier *copier, struct layout *layout, struct space *space) {
    size_t regions = reserved_regions(space);
    copier->space = space;
    copier->regions = place(layout, regions, sizeof *copier->regions);
    for (size_t i = 0; i < space->options->workers; i++)
        copier->tallies[i] = place(layout, regions, sizeof(struct tally));
    /* Further transfers go unrecorded. A region rarely takes survivors of more than two groups. */
    copier->transfer_memory =
        vlhgc_layout_place(layout, (2 * regions + MAX_GROUPS) * sizeof(vlhgc_transfer), 0);
    copier->findings.transfers = (vlhgc_transfer *)copier->transfer_memory.start;
    /* Its own use is bounded, but it is lent for more. */
    copier->stack_memory = vlhgc_layout_place(layout, space->options->heap_limit / 2 + 4 * MIB, 0);
    copier->stack = (word *)copier->stack_memory.start;
}

bool vlhgc_copy_init(struct copier *copier, struct mark *mark, struct pool *pool) {
    copier->remset = mark->remset;
    copier->notes = mark->notes;
    copier->mark = mark;
    copier->pool = pool;
    pthread_mutex_init(&copier->lock, NULL);
    /* Unlike aligned_alloc and memset, this leaves the pages untouched. */
    copier->worker_memory = calloc(copier->space->options->workers + 1, sizeof(struct worker));
    uintptr_t alignment = _Alignof(struct worker);
    copier->workers =
        (struct worker *)(divide_up((uintptr_t)copier->worker_memory, alignment) * alignment);
    return copier->worker_memory != NULL;
}

void vlhgc_copy_destroy(struct copier *copier) {
    free(copier->worker_memory);
}

word *vlhgc_copy_lend_stack(struct copier *copier, size_t words) {
    return extent_holds(&copier->stack_memory, words * sizeof(word)) ? copier->stack : NULL;
}

void vlhgc_copy_trim_stack(struct copier *copier) {
    vlhgc_memory_release(copier->stack + KEPT_STACK_WORDS,
                         excess(copier->stack_memory.committed, KEPT_STACK_WORDS * sizeof(word)));
}

/* Worker 0 is the thread that has stopped the world. */
static struct worker *begin_worker(struct copier *copier, unsigned index) {
    const struct space *space = copier->space;
    struct worker *w = &copier->workers[index];
    w->g = space->geometry;
    w->copier = copier;
    w->types = space->types;
    w->regions = copier->regions;
    w->live = space->live;
    w->marked = space->marked;
    w->tallies = copier->tallies[index];
    w->packed_header = copier->plan->packed_header;
    w->shared = index > 0;
    w->announcing = w->marking = is_marking(copier->mark);
    w->tracked = copier->plan->compacting ? 0 : TRACKED;
    w->until_sharing = OBJECTS_PER_ROUND;
    w->last_remembered = 0;
    w->last_traced = NULL;
    memset(&w->counts, 0, sizeof w->counts);
    return w;
}

/* ---- What is shared ---- */

/* It is held too briefly for sleeping to pay. */
void vlhgc_worker_lock(struct worker *w) {
    for (unsigned round = 0; w->shared && pthread_mutex_trylock(&w->copier->lock); round++)
        vlhgc_pool_spin(round);
}

void vlhgc_worker_unlock(struct worker *w) {
    if (w->shared)
        pthread_mutex_unlock(&w->copier->lock);
}

static bool has_room(struct copier *copier, size_t items) {
    size_t bytes = (copier->depth + items) * sizeof(word);
    return bytes <= most_stack_bytes(copier->space->options->heap_limit) &&
           extent_holds(&copier->stack_memory, bytes);
}

static void leave_out(struct worker *w, word item) {
    const word *object = item_address(item);
    if (item & STAYED)
        count_kept(w, object, header_of(object));
    w->copier->regions[region_of(&w->g, object)].overflowed = w->copier->overflowed = true;
}

void vlhgc_worker_spill(struct worker *w) {
    struct copier *copier = w->copier;
    size_t count = w->depth / 2;
    vlhgc_worker_lock(w);
    if (has_room(copier, count)) {
        memcpy(copier->stack + copier->depth, w->stack, count * sizeof(word));
        store_word(&copier->depth, copier->depth + count);
    } else {
        for (size_t i = 0; i < count; i++)
            leave_out(w, w->stack[i]);
    }
    vlhgc_worker_unlock(w);
    w->depth -= count;
    memmove(w->stack, w->stack + count, w->depth * sizeof(word));
}

bool vlhgc_worker_share_run(struct worker *w, word *run, word *run_end) {
    struct copier *copier = w->copier;
    vlhgc_worker_lock(w);
    bool fits = has_room(copier, pieces_of(run, run_end));
    if (fits)
        store_word(&copier->depth, push_pieces(copier->stack, copier->depth, run, run_end));
    vlhgc_worker_unlock(w);
    return fits;
}

/* An object without its `live` bit is a copy that another worker is still making, and that worker
 * makes it black. */
static bool make_grey(struct worker *w, const word *object) {
    size_t bit = bit_of(&w->g, object);
    if (bit_test(w->marked, bit) || (w->shared && !bit_test_acquire(w->live, bit)))
        return false;
    return bit_claim(w->marked, bit, w->shared);
}

void vlhgc_worker_flush(struct worker *w) {
    size_t newly_marked = 0;
    if (verdict_is_final(w->copier->notes))
        w->shaded.count = 0; /* what is white now is dead, whatever a stale word on a stack says */
    for (size_t i = 0; i < w->shaded.count; i++)
        if (make_grey(w, (word *)w->shaded.items[i]))
            w->shaded.items[newly_marked++] = w->shaded.items[i];
    vlhgc_worker_lock(w);
    for (size_t i = 0; i < w->remembered.count; i++)
        vlhgc_card_list_add(w->copier->remset, w->remembered.items[i] >> 32,
                            (card_id)w->remembered.items[i]);
    vlhgc_mark_push(w->copier->mark, w->shaded.items, newly_marked);
    vlhgc_worker_unlock(w);
    w->remembered.count = w->shaded.count = 0;
}

static bool has_shared_work(const struct copier *copier) {
    return load_word(&copier->depth) > 0;
}

/* ---- Helpers ---- */

static void help(void *data, unsigned index) {
    struct copier *copier = data;
    struct worker *w = begin_worker(copier, index);
    vlhgc_worker_lock(w);
    bool in_time = copier->active > 0;
    store_word(&copier->active, copier->active + in_time);
    vlhgc_worker_unlock(w);
    if (in_time)
        vlhgc_worker_run(w);
}

/* A thread that is preparing pages takes the place of one helper. */
static void call_helpers(struct worker *w) {
    struct copier *copier = w->copier;
    unsigned helpers = (unsigned)copier->space->options->workers - 1;
    if (helpers && vlhgc_pool_is_busy(&copier->space->frontier.pool) && --helpers == 0)
        return;
    copier->may_call_helpers = false;
    if (helpers)
        w->shared = vlhgc_pool_offer(copier->pool, help, copier, helpers);
}

/* A single linked list has nothing to share, and is copied faster alone. */
static bool has_work_to_share(const struct worker *w) {
    const struct copier *copier = w->copier;
    return w->depth > 2 || has_shared_work(copier) ||
           copier->next_card_region < copier->remset->card_region_count;
}

void vlhgc_worker_offer_work(struct worker *w) {
    struct copier *copier = w->copier;
    w->until_sharing = OBJECTS_PER_ROUND;
    if (w->shared) {
        if (w->depth > 1 && load_word(&copier->idle) && !has_shared_work(copier))
            vlhgc_worker_spill(w);
    } else if (copier->may_call_helpers && ++copier->rounds_alone >= ROUNDS_ALONE &&
               has_work_to_share(w)) {
        call_helpers(w);
    }
}

/* ---- Finding work ---- */

/* Takes one piece, or some objects. */
static bool do_shared_work(struct worker *w) {
    struct copier *copier = w->copier;
    if (!has_shared_work(copier))
        return false;
    vlhgc_worker_lock(w);
    const word *end = copier->stack + copier->depth;
    size_t available = copier->depth;
    word piece = available && piece_slots(end[-1]) ? end[-1] : 0;
    while (w->depth < min_of(divide_up(available, 2), MOST_TAKEN) &&
           !piece_slots(*(end - w->depth - 1)))
        w->depth++;
    memcpy(w->stack, end - w->depth, w->depth * sizeof(word));
    store_word(&copier->depth, copier->depth - (piece ? 1 : w->depth));
    vlhgc_worker_unlock(w);
    if (piece)
        vlhgc_worker_scan_piece(w, piece);
    return true;
}

static bool do_cards(struct worker *w) {
    uint64_t *next = &w->copier->next_card_region;
    size_t count = w->copier->remset->card_region_count;
    size_t index = load_word(next) < count ? fetch_and_add(next, 1) : count;
    if (index < count)
        vlhgc_worker_scan_cards(w, w->copier->remset->card_regions[index]);
    return index < count;
}

/* Counts the worker as active if there is shared work, and otherwise as idle. Tells which. */
static bool check_in(struct worker *w, bool was_active) {
    struct copier *copier = w->copier;
    vlhgc_worker_lock(w);
    bool active = has_shared_work(copier);
    store_word(&copier->active, copier->active + active - was_active);
    store_word(&copier->idle, copier->idle + was_active - active);
    vlhgc_worker_unlock(w);
    return active;
}

static bool wait_for_work(struct worker *w) {
    const struct copier *copier = w->copier;
    if (check_in(w, true))
        return true;
    for (unsigned round = 0; load_word(&copier->active); round++) {
        if (has_shared_work(copier) && check_in(w, false))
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

/* All that has its `live` bit in the region has survived, or was outside the set to begin with. */
static void scan_again(struct worker *w, region_id r) {
    w->copier->regions[r].overflowed = false;
    EACH_OBJECT (w->copier->space, r, object) {
        w->stack[w->depth++] = (word)object;
        do
            vlhgc_worker_drain(w);
        while (do_shared_work(w));
    }
}

void vlhgc_worker_finish_alone(struct worker *w) {
    struct copier *copier = w->copier;
    copier->active = 1;
    vlhgc_worker_run(w);
    while (copier->overflowed) {
        copier->overflowed = false;
        EACH_REGION (copier->space, r)
            if (copier->regions[r].overflowed)
                scan_again(w, r);
    }
}

/* ---- The beginning and the end ---- */

/* From here on, a `live` bit in the set means that the object has been marked in place. */
void vlhgc_copy_begin(struct copier *copier, const struct copy_plan *plan,
                      vlhgc_copy_forward_stats *counts) {
    copier->plan = plan;
    copier->counts = counts;
    copier->findings = (struct copy_findings){.transfers = copier->findings.transfers};
    copier->active = 1;
    copier->idle = copier->next_card_region = copier->rounds_alone = copier->helpers = 0;
    copier->may_call_helpers = true;
    EACH_IN_SET (plan->set, member) {
        struct copy_region *region = &copier->regions[member->region];
        *region = (struct copy_region){.group = (uint16_t)member->group,
                                       .packed = region->packed && !member->eden};
        if (member->has_bits)
            vlhgc_bitmap_clear(copier->space, copier->space->live, member->region);
    }
    if (is_marking(copier->mark))
        vlhgc_mark_forget_set(copier->mark, plan->set);
    vlhgc_caches_begin(copier);
    struct worker *w = begin_worker(copier, 0);
    if (counts->dirty_cards + counts->remembered_cards > CARDS_WORTH_SHARING)
        call_helpers(w);
}

static void end_worker(struct worker *w) {
    struct copier *copier = w->copier;
    vlhgc_copy_forward_stats *counts = copier->counts;
    ASSERT(w->depth == 0);
    w->shared = false;
    vlhgc_worker_flush(w);
    vlhgc_supply_close(&copier->notes->store, &w->supply);
    vlhgc_caches_end(w);
    EACH_IN_SET (copier->plan->set, member) {
        struct tally *tally = &w->tallies[member->region];
        member->kept_bytes += tally->kept_bytes;
        member->copied_bytes += tally->copied_bytes;
        counts->copy_bytes += tally->copied_bytes;
        counts->scan_bytes += tally->kept_bytes;
        *tally = (struct tally){0};
    }
    counts->copy_objects += w->counts.copy_objects;
    counts->scan_objects += w->counts.scan_objects;
    counts->discard_bytes += w->counts.discard_bytes;
    counts->root_slots += w->counts.root_slots;
    counts->cards_scanned += w->counts.cards_scanned;
    counts->workers++;
    copier->findings.callback_slots += w->counts.callback_slots;
    cast_votes(&copier->findings.stored_into, w->counts.stored_into.leader,
               w->counts.stored_into.lead);
}

void vlhgc_copy_closure(struct copier *copier) {
    vlhgc_worker_run(copier->workers);
    if (copier->workers->shared)
        copier->helpers = vlhgc_pool_withdraw(copier->pool);
    copier->workers->shared = copier->may_call_helpers = false;
    for (unsigned i = 1; i <= copier->helpers; i++)
        end_worker(&copier->workers[i]);
    vlhgc_worker_finish_alone(copier->workers);
}

/* Nothing is copied any more, so a helper has only its buffers to hand over. */
static void help_with_notes(void *data, unsigned index) {
    struct copier *copier = data;
    struct worker *w = begin_worker(copier, index);
    struct liveness liveness = vlhgc_worker_liveness(w);
    vlhgc_references_settle(copier->notes, &liveness, copier->counts);
    vlhgc_worker_flush(w);
}

void vlhgc_copy_references(struct copier *copier) {
    struct worker *w = copier->workers;
    struct liveness liveness = vlhgc_worker_liveness(w);
    unsigned helpers = (unsigned)copier->space->options->workers - 1;
    w->announcing = true;
    EACH_IN_SET (copier->plan->set, member)
        vlhgc_references_include(copier->notes, member->region);
    size_t chunks = vlhgc_references_reach(copier->notes, &liveness, copier->counts);
    if (helpers && chunks > NOTE_CHUNKS_WORTH_SHARING)
        w->shared = vlhgc_pool_offer(copier->pool, help_with_notes, copier, helpers);
    vlhgc_references_settle(copier->notes, &liveness, copier->counts);
    helpers = w->shared ? vlhgc_pool_withdraw(copier->pool) : 0;
    w->shared = false;
    copier->counts->workers = max_of(copier->counts->workers, helpers);
    copier->findings.notes = vlhgc_references_end(copier->notes);
}

void vlhgc_copy_end(struct copier *copier) {
    ASSERT(!has_shared_work(copier));
    end_worker(copier->workers);
    EACH_IN_SET (copier->plan->set, member) {
        if (!copier->regions[member->region].aborted)
            continue;
        member->outcome = VLHGC_ABORTED;
        copier->counts->aborted = true;
        EACH_OBJECT (copier->space, member->region, object)
            object[-1] &= ~KEPT;
    }
}
