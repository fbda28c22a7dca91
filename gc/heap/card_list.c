#include "gc/heap/card_list.h"

#include <string.h>

#include "gc/heap/cards.h"
#include "gc/heap/space.h"
#include "gc/report/report.h"
#include "lib/memory.h"

/* Scanning more than this would take most of a pause. */
enum { MOST_CARDS = 1 << 16 };

/* Stale entries do no harm, so the clearing pass leaves those that it has no time for. */
enum { MAX_CLEARING_CARDS = 1 << 16 };

uint64_t vlhgc_card_list_full_limit(const vlhgc_heap *heap) {
    if (heap->options.card_list_limit != OPTION_AUTO)
        return heap->options.card_list_limit;
    return min_of(heap->region_bytes / WORD_BYTES, MOST_CARDS);
}

uint64_t vlhgc_card_list_cheap_limit(const vlhgc_heap *heap) {
    uint64_t full = vlhgc_card_list_full_limit(heap);
    if (heap->options.card_lists == CARD_LISTS_ALL)
        return full;
    return min_of(full, max_of(heap->region_bytes / KIB, 4 * (uint64_t)BUFFER_CARDS));
}

static uint32_t take_buffer(vlhgc_heap *heap) {
    if (heap->buffers_in_use >= heap->buffer_budget)
        return 0;
    heap->buffers_in_use++;
    uint32_t buffer = heap->free_buffer;
    if (!buffer)
        return (uint32_t)++heap->buffers_made;
    heap->free_buffer = heap->buffers[buffer].next;
    return buffer;
}

static void free_buffers(vlhgc_heap *heap, uint32_t buffer) {
    while (buffer) {
        uint32_t next = heap->buffers[buffer].next;
        heap->buffers[buffer].next = heap->free_buffer;
        heap->free_buffer = buffer;
        heap->buffers_in_use--;
        buffer = next;
    }
}

void vlhgc_card_list_empty(vlhgc_heap *heap, size_t region) {
    free_buffers(heap, heap->regions[region].first_buffer);
    heap->regions[region].first_buffer = 0;
    heap->stats[region].cards = 0;
}

void vlhgc_card_list_drop(vlhgc_heap *heap, size_t region, vlhgc_list_state state) {
    vlhgc_card_list_empty(heap, region);
    heap->stats[region].list_state = (uint8_t)state;
    vlhgc_space_set_flags(
        heap, region, load_byte(&heap->geometry.flags[region]) & ~(unsigned)(TRACKED | REBUILDING));
    if (state == VLHGC_LIST_OVERFLOWED)
        heap->list_work.lists_overflowed++;
    else
        heap->list_work.lists_made_stable++;
}

void vlhgc_card_list_empty_all(vlhgc_heap *heap) {
    for (size_t r = 0; r < heap->region_count; r++) {
        heap->regions[r].first_buffer = 0;
        heap->stats[r].cards = 0;
        memset(heap->regions[r].points_into, 0, sizeof heap->regions[r].points_into);
    }
    vlhgc_memory_discard(heap->buffers, (heap->buffers_made + 1) * sizeof *heap->buffers);
    heap->buffers_made = heap->buffers_in_use = heap->free_buffer = 0;
}

void vlhgc_card_list_add(vlhgc_heap *heap, size_t region, uint32_t card) {
    struct region *owner = &heap->regions[region];
    vlhgc_region_stats *stats = &heap->stats[region];
    struct card_buffer *buffer = &heap->buffers[owner->first_buffer];
    if (!takes_cards(stats) || (buffer->count && buffer->cards[buffer->count - 1] == card))
        return;
    if (stats->cards >= owner->card_limit) {
        bool full = owner->card_limit >= vlhgc_card_list_full_limit(heap);
        vlhgc_card_list_drop(heap, region, full ? VLHGC_LIST_OVERFLOWED : VLHGC_LIST_STABLE);
        return;
    }
    if (!owner->first_buffer || buffer->count == BUFFER_CARDS) {
        uint32_t fresh = take_buffer(heap);
        if (!fresh) {
            vlhgc_card_list_drop(heap, region, VLHGC_LIST_OVERFLOWED);
            return;
        }
        buffer = &heap->buffers[fresh];
        buffer->next = owner->first_buffer;
        buffer->count = 0;
        owner->first_buffer = fresh;
    }
    buffer->cards[buffer->count++] = card;
    stats->cards++;
    heap->list_work.cards_added++;
    bit_set(heap->regions[region_of_card(&heap->geometry, card)].points_into,
            region % SUMMARY_BITS);
    if (UNLIKELY(logs_objects(heap)))
        vlhgc_report_detail(heap->report, DETAIL_REMEMBER, card, region, NO_DETAIL);
}

size_t vlhgc_card_list_flush(vlhgc_heap *heap, size_t region) {
    size_t count = 0;
    EACH_BUFFER (heap, region, buffer) {
        __builtin_prefetch(&heap->buffers[buffer->next]);
        for (uint32_t i = 0; i < buffer->count; i++) {
            if (!vlhgc_cards_include(heap, buffer->cards[i]))
                continue;
            count++;
            if (UNLIKELY(logs_objects(heap)))
                vlhgc_report_detail(heap->report, DETAIL_SCAN_CARD, buffer->cards[i], region,
                                    NO_DETAIL);
        }
    }
    vlhgc_card_list_empty(heap, region);
    return count;
}

static void clear_buffer(vlhgc_heap *heap, size_t region, struct card_buffer *buffer) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < buffer->count; i++) {
        uint32_t card = buffer->cards[i];
        if (!card_is_compressed(heap, card) &&
            heap->geometry.flags[region_of_card(&heap->geometry, card)] & OLD)
            buffer->cards[kept++] = card;
        else if (UNLIKELY(logs_objects(heap)))
            vlhgc_report_detail(heap->report, DETAIL_FORGET, card, region, NO_DETAIL);
    }
    heap->list_work.clear_from_region_references_cards_processed += buffer->count;
    heap->list_work.clear_from_region_references_cards_cleared += buffer->count - kept;
    heap->stats[region].cards -= buffer->count - kept;
    buffer->count = kept;
}

static void clear_list(vlhgc_heap *heap, size_t region) {
    for (uint32_t *link = &heap->regions[region].first_buffer; *link;) {
        uint32_t number = *link;
        struct card_buffer *buffer = &heap->buffers[number];
        clear_buffer(heap, region, buffer);
        if (buffer->count) {
            link = &buffer->next;
            continue;
        }
        *link = buffer->next;
        buffer->next = 0;
        free_buffers(heap, number);
    }
}

void vlhgc_card_list_clear_from_set(vlhgc_heap *heap) {
    uint64_t targets[SUMMARY_BITS / 64] = {0}, budget = MAX_CLEARING_CARDS;
    EACH_IN_SET (heap, member) {
        for (size_t r = member->region;
             !member->eden && r <= member->region + heap->stats[member->region].leaves; r++) {
            for (size_t i = 0; i < SUMMARY_BITS / 64; i++)
                targets[i] |= heap->regions[r].points_into[i];
            memset(heap->regions[r].points_into, 0, sizeof targets);
        }
    }
    for (size_t bit = 0; (bit = bits_find(targets, bit, SUMMARY_BITS, true)) < SUMMARY_BITS;
         bit++) {
        for (size_t r = bit; r < heap->region_count; r += SUMMARY_BITS) {
            if (heap->stats[r].cards > budget)
                continue;
            budget -= heap->stats[r].cards;
            clear_list(heap, r);
        }
    }
}
