/* How workers share a collection, from its beginning to its end.
 *
 * They pass survivors and pieces of long arrays through a bag (object/work.h), and claim regions
 * with cards one at a time. The work is over when the bag is empty and no worker is busy. */
#include <stdlib.h>
#include <string.h>

#include "gc/copy/worker.h"
#include "gc/region/frontier.h"
#include "gc/region/objects.h"
#include "gc/weak/references.h"

enum {
    OBJECTS_PER_ROUND = 256, /* between two looks at the other workers */
    /* Either takes about as long as it does to wake a helper a few times over. */
    ROUNDS_ALONE = 48,
    CARDS_WORTH_SHARING = 2000,
    NOTE_CHUNKS_WORTH_SHARING = 2000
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
    uint64_t limit = space->options->heap_limit;
    copier->packets = packets_in(vlhgc_layout_place(layout, most_packet_bytes(limit), 0), limit);
    copier->bag.packets = &copier->packets;
}

bool vlhgc_copy_init(struct copier *copier, struct mark *mark, struct pool *pool) {
    copier->remset = mark->remset;
    copier->notes = mark->notes;
    copier->mark = mark;
    copier->pool = pool;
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

void vlhgc_copy_trim_packets(struct copier *copier) {
    vlhgc_blocks_restart(&copier->packets, KEPT_PACKET_BYTES);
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
    /* After the verdict no white object comes alive, whatever a stale word on a stack says. */
    w->shading = mark_may_trace(copier->notes);
    w->tracked = copier->plan->compacting ? 0 : TRACKED;
    w->until_sharing = OBJECTS_PER_ROUND;
    vlhgc_worker_begin_visiting(w);
    memset(&w->counts, 0, sizeof w->counts);
    return w;
}

/* ---- What is shared ---- */

static void leave_out(void *worker, word item) {
    struct worker *w = worker;
    const word *object = item_address(item);
    if (item & STAYED)
        count_kept(w, object, header_of(object));
    store_byte(&w->copier->regions[region_of(&w->g, object)].overflowed, true);
    store_byte(&w->copier->overflowed, true);
}

void vlhgc_worker_spill(struct worker *w) {
    vlhgc_work_spill(&w->work, &w->copier->bag, w->work.depth / 2, leave_out, w);
}

/* An object without its `live` bit is a copy that another worker is still making, and that worker
 * makes it black. Or it is an address inside such a copy, where an interior pointer has led. */
static bool make_grey(struct worker *w, const word *object) {
    size_t bit = bit_of(&w->g, object);
    if (bit_test(w->marked, bit) || !bit_test_acquire(w->live, bit))
        return false;
    return bit_claim(w->marked, bit, w->shared);
}

void vlhgc_worker_flush_shaded(struct worker *w) {
    size_t newly_marked = 0;
    for (size_t i = 0; i < w->shaded.count; i++)
        if (make_grey(w, (word *)w->shaded.items[i]))
            w->shaded.items[newly_marked++] = w->shaded.items[i];
    vlhgc_mark_push(w->copier->mark, w->shaded.items, newly_marked);
    w->shaded.count = 0;
}

static void flush(struct worker *w) {
    vlhgc_card_batch_flush(w->copier->remset, &w->remembered, w->shared);
    vlhgc_worker_flush_shaded(w);
}

/* ---- Helpers ---- */

static void help(void *data, unsigned index) {
    struct copier *copier = data;
    struct worker *w = begin_worker(copier, index);
    if (bag_join(&copier->bag))
        vlhgc_worker_run(w);
}

/* If there is none to call, the next round tries again. */
static void call_helpers(struct worker *w) {
    struct copier *copier = w->copier;
    size_t helpers = excess(vlhgc_frontier_workers_left(copier->space), 1);
    if (!helpers)
        return;
    copier->may_call_helpers = false;
    w->shared = vlhgc_pool_offer(copier->pool, help, copier, (unsigned)helpers);
}

/* A single linked list has nothing to share, and is copied faster alone. */
static bool has_work_to_share(const struct worker *w) {
    const struct copier *copier = w->copier;
    return w->work.depth > 2 || w->slots.count || w->work.piece_count ||
           bag_has_packets(&copier->bag) ||
           copier->next_card_region < copier->remset->card_region_count;
}

void vlhgc_worker_offer_work(struct worker *w) {
    struct copier *copier = w->copier;
    w->until_sharing = OBJECTS_PER_ROUND;
    if (w->shared) {
        vlhgc_work_share(&w->work, &copier->bag);
    } else if (copier->may_call_helpers && ++copier->rounds_alone >= ROUNDS_ALONE &&
               has_work_to_share(w)) {
        call_helpers(w);
    }
}

/* ---- Finding work ---- */

/* Scans a piece, or takes a packet. */
static bool do_more(struct worker *w) {
    if (!w->work.piece_count)
        return vlhgc_work_take(&w->work, &w->copier->bag);
    word piece = w->work.pieces[--w->work.piece_count];
    if (piece & VISITED_PIECE)
        vlhgc_worker_visit_piece(w, piece);
    else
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

/* The worker is idle meanwhile, and stays so if the work is over. */
static bool wait_for_work(struct worker *w) {
    struct bag *bag = &w->copier->bag;
    bag_leave(bag);
    for (unsigned round = 0; !bag_is_finished(bag); round++) {
        if (bag_has_packets(bag) && bag_join(bag))
            return true;
        vlhgc_pool_spin(round);
    }
    return false;
}

void vlhgc_worker_run(struct worker *w) {
    do
        vlhgc_worker_drain(w);
    while (do_more(w) || do_cards(w) || wait_for_work(w));
}

/* All that has its `live` bit in the region has survived, or was outside the set to begin with. */
static void scan_again(struct worker *w, region_id r) {
    w->copier->regions[r].overflowed = false;
    EACH_OBJECT (w->copier->space, r, object) {
        w->work.stack[w->work.depth++] = (word)object;
        do
            vlhgc_worker_drain(w);
        while (do_more(w));
    }
}

void vlhgc_worker_finish_alone(struct worker *w) {
    struct copier *copier = w->copier;
    bag_start(&copier->bag);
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
    bag_start(&copier->bag);
    copier->next_card_region = copier->rounds_alone = copier->helpers = 0;
    copier->may_call_helpers = copier->space->options->workers > 1;
    if (is_marking(copier->mark))
        vlhgc_mark_forget_set(copier->mark, plan->set);
    EACH_IN_SET (plan->set, member) {
        struct copy_region *region = &copier->regions[member->region];
        *region = (struct copy_region){.group = (uint16_t)member->group,
                                       .packed = region->packed && !member->eden};
        if (copier->space->interior_pointers)
            vlhgc_objects_set_aside(copier->space, member->region);
        if (member->has_bits)
            vlhgc_bitmap_clear(copier->space, copier->space->live, member->region);
    }
    vlhgc_caches_begin(copier);
    struct worker *w = begin_worker(copier, 0);
    if (copier->may_call_helpers &&
        counts->dirty_cards + counts->remembered_cards > CARDS_WORTH_SHARING)
        call_helpers(w);
}

static void end_worker(struct worker *w) {
    struct copier *copier = w->copier;
    vlhgc_copy_forward_stats *counts = copier->counts;
    ASSERT(!has_work(&w->work));
    w->shared = false;
    flush(w);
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
    flush(w);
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
    ASSERT(bag_is_finished(&copier->bag));
    end_worker(copier->workers);
    EACH_IN_SET (copier->plan->set, member) {
        if (copier->space->interior_pointers)
            vlhgc_bitmap_clear(copier->space, copier->space->marked, member->region);
        if (!copier->regions[member->region].aborted)
            continue;
        member->outcome = VLHGC_ABORTED;
        copier->counts->aborted = true;
        EACH_OBJECT (copier->space, member->region, object)
            object[-1] &= ~KEPT;
    }
}
