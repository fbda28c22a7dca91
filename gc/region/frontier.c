#include "gc/region/frontier.h"

#include "gc/region/objects.h"
#include "gc/region/pages.h"
#include "lib/memory.h"

/* A heap of less starts no thread, and the helper keeps so far ahead of the need. */
#define LEAST_PREPARED_BYTES (6 * MIB)
/* A larger heap grows in larger bursts, so there it keeps this part of the heap ahead. */
enum { LEAD_DIVISOR = 8 };
/* Pages that are prepared and never used count as resident. */
#define MOST_PREPARED_BYTES (32 * MIB)
/* With less outside eden, the tables' page faults fit in any pause. */
#define SMALL_HEAP_BYTES (32 * MIB)

static uint64_t frontier_offset(const struct space *space) {
    return round_up(space->region_count * space->region_bytes, HUGE_PAGE_BYTES);
}

void vlhgc_frontier_init(struct space *space) {
    vlhgc_pool_init(&space->frontier.pool);
}

static void populate(void *data, unsigned helper) {
    struct space *space = data;
    struct frontier *frontier = &space->frontier;
    (void)helper;
    for (; frontier->ready + HUGE_PAGE_BYTES <= load_word(&frontier->wanted);
         frontier->ready += HUGE_PAGE_BYTES)
        vlhgc_memory_populate(space->geometry.start + frontier->ready, HUGE_PAGE_BYTES);
}

bool vlhgc_frontier_ask(struct space *space, size_t regions, uint64_t end) {
    struct frontier *frontier = &space->frontier;
    uint64_t bytes = excess(regions, space->regions_committed) * space->region_bytes;
    if (!bytes || space->regions_committed < space->region_count ||
        space->region_count * space->region_bytes < LEAST_PREPARED_BYTES)
        return false;
    end = min_of(end, frontier_offset(space) + MOST_PREPARED_BYTES);
    uint64_t lead = max_of(LEAST_PREPARED_BYTES, frontier_offset(space) / LEAD_DIVISOR);
    uint64_t wanted = min_of(end, frontier_offset(space) + bytes + lead);
    if (wanted < max_of(frontier->wanted, frontier_offset(space)) + HUGE_PAGE_BYTES)
        return false;
    /* To commit more would mean waiting for the helper's page. So that is done before it starts,
     * for all that it may come to need. */
    bool busy = vlhgc_pool_is_busy(&frontier->pool);
    if (!busy && !vlhgc_pages_commit(space, end))
        return false;
    store_word(&frontier->wanted, min_of(wanted, space->memory.committed));
    return !busy;
}

void vlhgc_frontier_start(struct space *space) {
    struct frontier *frontier = &space->frontier;
    vlhgc_pool_withdraw(&frontier->pool);
    frontier->ready = max_of(frontier->ready, frontier_offset(space));
    vlhgc_pool_offer(&frontier->pool, populate, space, 1);
}

size_t vlhgc_frontier_workers_left(struct space *space) {
    return space->options->workers - vlhgc_pool_is_busy(&space->frontier.pool);
}

static void populate_part(const struct space *space, void *table, size_t divisor, region_id r) {
    size_t bytes = space->region_bytes / divisor;
    vlhgc_memory_populate((char *)table + r * bytes, bytes);
}

/* The table's owner may be at work on another thread, and commits what it needs by itself. */
static void commit_and_populate_part(const struct space *space, struct side_table *table,
                                     region_id r) {
    size_t bytes = round_up((r + 1) * space->region_bytes / table->divisor, COMMIT_STEP_BYTES);
    if (bytes > table->committed && !vlhgc_memory_commit(table->start, bytes))
        return;
    table->committed = max_of(table->committed, bytes);
    populate_part(space, table->start, table->divisor, r);
}

void vlhgc_frontier_prepare_tables(struct space *space, region_id r) {
    struct region *region = &space->regions[r];
    if (region->tables_ready || !has_objects(region) || region->large ||
        (space->regions_in_use - space->eden_regions) * space->region_bytes <= SMALL_HEAP_BYTES)
        return;
    populate_part(space, space->live, BITMAP_DIVISOR, r);
    populate_part(space, space->marked, BITMAP_DIVISOR, r);
    for (size_t i = 0; i < space->side_table_count; i++)
        if (!space->side_tables[i].parallel)
            commit_and_populate_part(space, &space->side_tables[i], r);
    region->tables_ready = true;
}

void vlhgc_frontier_prepare_more_tables(struct space *space) {
    enum { REGIONS_PER_CALL = 8 };
    for (size_t i = 0; i < min_of(REGIONS_PER_CALL, space->region_count); i++)
        vlhgc_frontier_prepare_tables(space, space->frontier.next_tables++ % space->region_count);
}

void vlhgc_frontier_retreat(struct space *space) {
    struct frontier *frontier = &space->frontier;
    size_t used = space->region_count * space->region_bytes;
    store_word(&frontier->wanted, 0);
    vlhgc_pool_withdraw(&frontier->pool);
    if (frontier->ready > used)
        vlhgc_memory_release(space->geometry.start + used, frontier->ready - used);
    frontier->ready = 0;
}

void vlhgc_frontier_dismiss(struct space *space) {
    vlhgc_pool_dismiss(&space->frontier.pool);
}
