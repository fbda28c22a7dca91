#include "gc/heap/cards.h"

#include <string.h>

#include "gc/heap/object.h"

/* During a pause, `dirty_regions` tells which regions have bits in the compressed table. */

static uint32_t compress_block(uint8_t *cards) {
    const uint64_t gather_low_bits = 0x0102040810204080; /* of eight bytes, into the top one */
    uint64_t eights[BLOCK_CARDS / 8];
    uint32_t bits = 0;
    memcpy(eights, cards, BLOCK_CARDS);
    memset(cards, 0, BLOCK_CARDS);
    for (unsigned i = 0; i < BLOCK_CARDS / 8; i++)
        bits |= (uint32_t)(eights[i] * gather_low_bits >> 56) << 8 * i;
    return bits;
}

static size_t compress_region(vlhgc_heap *heap, size_t region) {
    size_t count = 0, first = region * blocks_per_region(heap),
           end = first + blocks_per_region(heap);
    for (size_t base = first; base < end; base += 8) {
        uint64_t dirty = 0;
        if (end - base >= 8)
            memcpy(&dirty, heap->dirty_blocks + base, 8);
        else
            memcpy(&dirty, heap->dirty_blocks + base, end - base);
        for (; dirty; dirty &= dirty - 1) {
            size_t block = base + lowest_bit(dirty) / 8;
            heap->dirty_blocks[block] = 0;
            heap->compressed_cards[block] = compress_block(heap->cards + block * BLOCK_CARDS);
            count += count_bits(heap->compressed_cards[block]);
        }
    }
    return count;
}

static void fill_region(vlhgc_heap *heap, size_t region, size_t count, int byte) {
    memset(heap->compressed_cards + region * blocks_per_region(heap), byte,
           count * blocks_per_region(heap) * sizeof(uint32_t));
}

static void fill_set(vlhgc_heap *heap, int byte) {
    EACH_IN_SET (heap, member)
        if (!member->eden)
            fill_region(heap, member->region, 1 + (size_t)heap->stats[member->region].leaves, byte);
}

void vlhgc_cards_fill(vlhgc_heap *heap, size_t region, bool dirty) {
    size_t cards = heap->region_bytes / CARD_BYTES;
    memset(heap->cards + region * cards, dirty, (1 + (size_t)heap->stats[region].leaves) * cards);
}

size_t vlhgc_cards_compress(vlhgc_heap *heap) {
    size_t count = 0;
    EACH_IN_SET (heap, member)
        if (member->eden)
            vlhgc_cards_fill(heap, member->region, false);
    for (size_t r = 0; r < heap->region_count; r++) {
        if (!heap->dirty_regions[r])
            continue;
        size_t dirty = compress_region(heap, r);
        if (heap->geometry.flags[r] & IN_SET)
            heap->dirty_regions[r] = 0;
        else
            count += dirty;
    }
    fill_set(heap, 0xff);
    return count;
}

bool vlhgc_cards_include(vlhgc_heap *heap, uint32_t card) {
    size_t region = region_of_card(&heap->geometry, card);
    if ((heap->geometry.flags[region] & (OLD | IN_SET)) != OLD || card_is_compressed(heap, card))
        return false;
    heap->compressed_cards[card / BLOCK_CARDS] |= (uint32_t)1 << card % BLOCK_CARDS;
    heap->dirty_regions[region] = 1;
    return true;
}

void vlhgc_cards_exclude_set(vlhgc_heap *heap) {
    fill_set(heap, 0);
    for (size_t r = 0; r < heap->region_count; r++)
        if (heap->dirty_regions[r])
            heap->card_regions[heap->card_region_count++] = (uint32_t)r;
}

void vlhgc_cards_reset(vlhgc_heap *heap) {
    for (size_t i = 0; i < heap->card_region_count; i++) {
        fill_region(heap, heap->card_regions[i], 1, 0);
        heap->dirty_regions[heap->card_regions[i]] = 0;
    }
    heap->card_region_count = 0;
}

static void visit_between(const vlhgc_heap *heap, word *object, word *low, word *high,
                          vlhgc_visitor *visitor) {
    struct slots slots = slots_of(heap->types, object, object[-1]);
    visitor->holder = object;
    for (size_t i = 0; i < slots.listed_count; i++)
        if (object + slots.listed[i] >= low && object + slots.listed[i] < high)
            visitor->visit(visitor, object + slots.listed[i]);
    for (word *slot = slots.run < low ? low : slots.run; slot < slots.run_end && slot < high;
         slot++)
        visitor->visit(visitor, slot);
}

void vlhgc_cards_visit(vlhgc_heap *heap, vlhgc_visitor *visitor) {
    const word *last_traced = NULL;
    for (size_t i = 0; i < heap->card_region_count; i++) {
        struct card_cursor cursor = cards_of_region(heap, heap->card_regions[i]);
        for (uint32_t card; next_card(heap, &cursor, &card);) {
            word *low = card_start(&heap->geometry, card);
            for (word *object = first_on_card(heap, low); object;
                 object = next_on_card(heap, low, object)) {
                if (!type_of(heap, object)->trace) {
                    visit_between(heap, object, low, low + CARD_WORDS, visitor);
                } else if (object != last_traced) {
                    vlhgc_object_visit(heap, object, visitor);
                    last_traced = object;
                }
            }
        }
    }
}
