#include "gc/remset/card_list.h"

#include <string.h>

#include "gc/policy/yield.h"
#include "gc/remset/cards.h"

/* The pool may take this part of the heap's size, which is near the reference's 4%. With
 * `card_lists=all` it has an entry for every word. */
enum { POOL_DIVISOR = 32, FULL_POOL_DIVISOR = WORD_BYTES / sizeof(card_id) };
#define LEAST_POOL_BYTES (256 * KIB)

/* Stale entries do no harm, so the clearing pass leaves those that it has no time for. */
enum { MAX_CLEARING_CARDS = 1 << 16 };

/* ---- The pool ---- */

size_t vlhgc_card_buffers_for(const struct options *options, uint64_t heap_bytes) {
    size_t divisor = options->card_lists == CARD_LISTS_ALL ? FULL_POOL_DIVISOR : POOL_DIVISOR;
    return max_of(heap_bytes / divisor, LEAST_POOL_BYTES) / sizeof(struct card_buffer);
}

void vlhgc_card_lists_set_pool(struct remset *remset, uint64_t heap_bytes) {
    const struct options *options = remset->space->options;
    remset->pool.budget = vlhgc_card_buffers_for(options, min_of(heap_bytes, options->heap_limit));
}

/* Takes the buffer that `link` names out of its chain. */
static void free_buffer(struct remset *remset, uint32_t *link) {
    uint32_t buffer = *link;
    *link = remset->buffers[buffer].block.next;
    vlhgc_blocks_give(&remset->pool, buffer);
}

/* ---- The life of a list ---- */

/* Other workers hear of a fresh region only by a forwarding address. The lock orders its setting up
 * before their entries. */
void vlhgc_card_list_set_limit(struct remset *remset, region_id r, uint64_t limit) {
    spin_lock(&remset->lists[r].lock, true);
    remset->lists[r].limit = limit;
    spin_unlock(&remset->lists[r].lock, true);
}

void vlhgc_card_list_empty(struct remset *remset, region_id r) {
    struct card_list *list = &remset->lists[r];
    while (list->first_buffer)
        free_buffer(remset, &list->first_buffer);
    list->count = list->added = 0;
    region_changed(remset->space, r);
}

void vlhgc_card_list_drop(struct remset *remset, region_id r, vlhgc_list_state state) {
    vlhgc_card_list_empty(remset, r);
    vlhgc_region_set_list_state(remset->space, r, state);
    if (state == VLHGC_LIST_OVERFLOWED)
        remset->counts.lists_overflowed++;
    else
        remset->counts.lists_made_stable++;
}

void vlhgc_card_list_start_rebuilding(struct remset *remset, region_id r, uint64_t limit) {
    ASSERT(remset->lists[r].count == 0);
    vlhgc_region_set_list_state(remset->space, r, VLHGC_LIST_REBUILDING);
    vlhgc_card_list_set_limit(remset, r, limit);
}

void vlhgc_card_list_rebuilt(struct remset *remset, region_id r) {
    vlhgc_region_set_list_state(remset->space, r, VLHGC_LIST_ACCURATE);
    remset->counts.lists_rebuilt++;
}

void vlhgc_card_lists_restart(struct remset *remset) {
    struct space *space = remset->space;
    EACH_REGION (space, r) {
        vlhgc_remset_forget_region(remset, r);
        if (!takes_cards(region_at(space, r)))
            vlhgc_card_list_start_rebuilding(remset, r, 0);
        if (region_at(space, r)->list_state == VLHGC_LIST_REBUILDING)
            vlhgc_card_list_rebuilt(remset, r);
    }
    vlhgc_blocks_restart(&remset->pool, sizeof *remset->buffers);
}

/* ---- Entries ---- */

static void drop_beside_others(struct remset *remset, region_id r, vlhgc_list_state state,
                               bool shared) {
    spin_lock(&remset->space->workers_lock, shared);
    vlhgc_card_list_drop(remset, r, state);
    spin_unlock(&remset->space->workers_lock, shared);
}

/* Under the list's lock. Tells whether it has added an entry. */
static bool add_entry(struct remset *remset, region_id r, card_id card, bool shared) {
    struct space *space = remset->space;
    struct card_list *list = &remset->lists[r];
    struct card_buffer *buffer = &remset->buffers[list->first_buffer];
    if (!(flags_of(&space->geometry, r) & TRACKED) ||
        (buffer->block.count && buffer->cards[buffer->block.count - 1] == card))
        return false;
    /* A card that is scanned again and again is cleared and added each time. That upkeep counts
     * against a list's limit, unless the list is to be kept at any cost. */
    bool at_any_cost = list->limit >= vlhgc_longest_list(space->options);
    if ((at_any_cost ? list->count : list->added) >= list->limit) {
        drop_beside_others(remset, r, at_any_cost ? VLHGC_LIST_OVERFLOWED : VLHGC_LIST_STABLE,
                           shared);
        return false;
    }
    if (!list->first_buffer || buffer->block.count == BUFFER_CARDS) {
        uint32_t fresh = vlhgc_blocks_take(&remset->pool);
        if (!fresh) {
            drop_beside_others(remset, r, VLHGC_LIST_OVERFLOWED, shared);
            return false;
        }
        buffer = &remset->buffers[fresh];
        store_half(&buffer->block.next, list->first_buffer);
        buffer->block.count = 0;
        list->first_buffer = fresh;
    }
    buffer->cards[buffer->block.count++] = card;
    list->count++;
    list->added++;
    region_changed(space, r);
    bit_claim(remset->points_into[region_of_card(&space->geometry, card)].bits, r % SUMMARY_BITS,
              shared);
    if (UNLIKELY(remset->details))
        vlhgc_report_detail(remset->details, DETAIL_REMEMBER, card, r, NO_DETAIL);
    return true;
}

void vlhgc_card_list_add(struct remset *remset, region_id r, card_id card) {
    remset->counts.cards_added += add_entry(remset, r, card, false);
}

/* A lock is kept while the entries are for one list. */
void vlhgc_card_batch_flush(struct remset *remset, struct card_batch *batch, bool shared) {
    uint64_t added = 0;
    for (size_t i = 0; i < batch->count;) {
        region_id r = batch->entries[i] >> 32;
        spin_lock(&remset->lists[r].lock, shared);
        for (; i < batch->count && batch->entries[i] >> 32 == r; i++)
            added += add_entry(remset, r, (card_id)batch->entries[i], shared);
        spin_unlock(&remset->lists[r].lock, shared);
    }
    if (added)
        fetch_and_add(&remset->counts.cards_added, added);
    batch->count = batch->last = 0;
}

size_t vlhgc_card_list_flush(struct remset *remset, region_id r) {
    size_t count = 0;
    EACH_BUFFER (remset, r, buffer) {
        __builtin_prefetch(&remset->buffers[buffer->block.next]);
        for (uint32_t i = 0; i < buffer->block.count; i++) {
            if (!vlhgc_cards_include(remset, buffer->cards[i]))
                continue;
            count++;
            if (UNLIKELY(remset->details))
                vlhgc_report_detail(remset->details, DETAIL_SCAN_CARD, buffer->cards[i], r,
                                    NO_DETAIL);
        }
    }
    vlhgc_card_list_empty(remset, r);
    return count;
}

/* ---- The clearing pass ---- */

static void clear_buffer(struct remset *remset, region_id r, struct card_buffer *buffer) {
    const struct geometry *g = &remset->space->geometry;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < buffer->block.count; i++) {
        card_id card = buffer->cards[i];
        if (!card_is_compressed(remset, card) && flags_of(g, region_of_card(g, card)) & OLD)
            buffer->cards[kept++] = card;
        else if (UNLIKELY(remset->details))
            vlhgc_report_detail(remset->details, DETAIL_FORGET, card, r, NO_DETAIL);
    }
    remset->counts.clear_from_region_references_cards_processed += buffer->block.count;
    remset->counts.clear_from_region_references_cards_cleared += buffer->block.count - kept;
    remset->lists[r].count -= buffer->block.count - kept;
    buffer->block.count = kept;
}

static void clear_list(struct remset *remset, region_id r) {
    for (uint32_t *link = &remset->lists[r].first_buffer; *link;) {
        struct card_buffer *buffer = &remset->buffers[*link];
        clear_buffer(remset, r, buffer);
        if (buffer->block.count)
            link = &buffer->block.next;
        else
            free_buffer(remset, link);
    }
    region_changed(remset->space, r);
}

static void add_summary(struct list_summary *summary, const struct list_summary *more) {
    for (size_t i = 0; i < SUMMARY_BITS / 64; i++)
        summary->bits[i] |= more->bits[i];
}

void vlhgc_card_lists_take_summary(struct remset *remset, region_id r,
                                   struct list_summary *summary) {
    for (region_id each = r; each <= r + region_at(remset->space, r)->leaves; each++) {
        add_summary(summary, &remset->points_into[each]);
        remset->points_into[each] = (struct list_summary){0};
    }
}

void vlhgc_card_lists_clear(struct remset *remset, const struct collection_set *set) {
    struct list_summary summary = {0};
    EACH_IN_SET (set, member)
        vlhgc_card_lists_take_summary(remset, member->region, &summary);
    for (size_t i = 0; i < remset->card_region_count; i++)
        add_summary(&summary, &remset->points_into[remset->card_regions[i]]);
    uint64_t budget = MAX_CLEARING_CARDS;
    EACH_BIT (summary.bits, SUMMARY_BITS, bit) {
        for (region_id r = bit; r < remset->space->region_count; r += SUMMARY_BITS) {
            uint64_t count = remset->lists[r].count;
            if (!count || count > budget)
                continue;
            budget -= count;
            clear_list(remset, r);
        }
    }
}
