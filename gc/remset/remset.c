#include "gc/remset/remset.h"

#include "gc/region/frontier.h"
#include "gc/region/space.h"
#include "gc/remset/card_list.h"
#include "gc/remset/cards.h"
#include "gc/remset/unread.h"
#include "lib/clock.h"

void vlhgc_remset_lay_out(struct remset *remset, struct layout *layout, struct space *space) {
    const struct options *options = space->options;
    size_t bytes = space->geometry.bytes, regions = reserved_regions(space);
    remset->space = space;
    /* The inline barrier reads these two for any address in the reservation. */
    remset->cards =
        (uint8_t *)vlhgc_layout_place(layout, bytes / CARD_BYTES, IN_STEP | READABLE).start;
    if (options->stress || options->log_level == LOG_OBJECTS)
        remset->clean_cards =
            (uint8_t *)vlhgc_layout_place(layout, bytes / CARD_BYTES, READABLE).start;
    remset->dirty_blocks = place(layout, bytes / BLOCK_BYTES, 1);
    remset->dirty_regions = place(layout, regions, 1);
    remset->compressed_cards = place(layout, bytes / BLOCK_BYTES, sizeof(uint32_t));
    remset->card_regions = place(layout, regions, sizeof(uint32_t));
    remset->lists = place(layout, regions, sizeof *remset->lists);
    remset->points_into = place(layout, regions, sizeof *remset->points_into);
    remset->unread_bytes = place(layout, regions, sizeof *remset->unread_bytes);
    size_t buffers = 1 + vlhgc_card_buffers_for(options, options->heap_limit);
    remset->pool =
        (struct blocks){.memory = vlhgc_layout_place(layout, buffers * sizeof *remset->buffers, 0),
                        .block_bytes = sizeof *remset->buffers};
    remset->buffers = (struct card_buffer *)remset->pool.memory.start;
}

bool vlhgc_remset_init(struct remset *remset, struct report *details) {
    struct space *space = remset->space;
    remset->details = details;
    vlhgc_space_add_side_table(space, (struct side_table){remset->cards, CARD_BYTES, true, 0});
    vlhgc_space_add_side_table(space, (struct side_table){remset->compressed_cards,
                                                          BLOCK_BYTES / sizeof(uint32_t), true, 0});
    vlhgc_space_add_side_table(space,
                               (struct side_table){remset->buffers, PREPARED_DIVISOR, false, 0});
    return extent_holds(&remset->pool.memory, sizeof *remset->buffers); /* the empty one, 0 */
}

static double microseconds_since(uint64_t start_ns) {
    return (double)(clock_ns() - start_ns) / 1e3;
}

void vlhgc_remset_gather(struct remset *remset, const struct collection_set *set,
                         vlhgc_copy_forward_stats *counts) {
    uint64_t start_ns = clock_ns();
    counts->dirty_cards = vlhgc_cards_compress(remset, set);
    EACH_IN_SET (set, member)
        counts->remembered_cards += vlhgc_card_list_flush(remset, member->region);
    vlhgc_cards_list_regions(remset);
    remset->counts.rebuild_compressed_card_table_times_us = microseconds_since(start_ns);
    vlhgc_card_lists_clear(remset, set);
    remset->counts.clear_from_region_references_times_us = microseconds_since(start_ns);
}

void vlhgc_remset_forget_region(struct remset *remset, region_id r) {
    vlhgc_card_list_empty(remset, r);
    vlhgc_card_lists_take_summary(remset, r, &(struct list_summary){0});
    vlhgc_unread_set(remset, r, 0);
}

vlhgc_remembered_set_stats vlhgc_remset_take_counts(struct remset *remset) {
    vlhgc_remembered_set_stats counts = remset->counts;
    counts.card_list_bytes = remset->pool.in_use * sizeof(struct card_buffer);
    remset->counts = (vlhgc_remembered_set_stats){0};
    return counts;
}
