/* The ages of regions: that they tell how long ago their objects were allocated. */
#include "tests/heap/fixture.h"

enum { MAX_AGE = 24 };

static unsigned age_of(const void *object) {
    return region_holding(object).group % (MAX_AGE + 1);
}

/* So many bytes survive, and die as soon as they have left the nursery of `nursery_age=0`. */
static void promote(size_t bytes) {
    struct node *list = new_list(bytes / NODE_BYTES);
    VLHGC_ROOTS(m, &list);
    vlhgc_collect(m, VLHGC_PARTIAL);
}

START_TEST(old_data_ages_with_promotion_and_not_with_collections) {
    enum { HEAP_BYTES = 6 * MIB, TICK_BYTES = HEAP_BYTES / MAX_AGE, PARTS = 4 };
    open_heap(
        "heap_limit=%d,region_size=4K,deterministic=on,nursery_age=0,sample_share=0,max_age=%d",
        HEAP_BYTES, MAX_AGE);
    vlhgc_use_context(m, 1); /* so that no later survivor shares its region */
    struct node *watched = new_node(1);
    VLHGC_ROOTS(m, &watched);
    vlhgc_use_context(m, 0);
    make_garbage(8 * HEAP_BYTES);
    ck_assert_uint_gt(heap_stats().partial_count, 8);
    ck_assert_uint_eq(age_of(watched), 1);
    for (unsigned tick = 1; tick < MAX_AGE + 2; tick++) {
        for (int part = 0; part < PARTS; part++)
            promote(TICK_BYTES / PARTS);
        vlhgc_collect(m, VLHGC_PARTIAL);
        ck_assert_uint_eq(age_of(watched), min_of(1 + tick, MAX_AGE));
    }
}
END_TEST

/* ---- Where survivors land ---- */

static struct { uint64_t bytes, into_older_bytes, into_younger_bytes; } copied;

/* A survivor gains one age. */
static void check_transfers(const vlhgc_cycle *cycle, void *data) {
    (void)data;
    for (size_t i = 0; i < cycle->transfer_count; i++) {
        vlhgc_transfer transfer = cycle->transfers[i];
        unsigned group = cycle->regions[transfer.to_region].group;
        copied.bytes += transfer.bytes;
        copied.into_older_bytes += group > transfer.from_group + 1 ? transfer.bytes : 0;
        copied.into_younger_bytes += group < transfer.from_group ? transfer.bytes : 0;
        expect(transfer.from_group || group == 1);
    }
}

START_TEST(no_survivor_lands_in_an_older_group) {
    enum { SLOTS = 3 * MIB / CHURN_BYTES };
    open_heap("heap_limit=8M,deterministic=on,nursery_age=%d", _i);
    seen.also = check_transfers;
    struct node **table = new_array(SLOTS);
    VLHGC_ROOTS(m, &table);
    churn(&table, SLOTS, 64 * MIB);
    ck_assert_uint_gt(heap_stats().completed_mark_count, 1); /* so there were holes */
    ck_assert_uint_gt(copied.bytes, 8 * MIB);
    ck_assert_uint_eq(copied.into_older_bytes, 0);
    ck_assert_uint_lt(copied.into_younger_bytes, copied.bytes / 20);
}
END_TEST

START_TEST(a_refilled_region_takes_the_age_of_the_newcomers) {
    enum { LISTS = 256, LENGTH = 32 };
    open_heap("heap_limit=16M,region_size=16K,deterministic=on,verify=on,nursery_age=0,max_age=%d",
              MAX_AGE);
    struct node **table = new_array(LISTS), *newcomer = NULL;
    VLHGC_ROOTS(m, &table, &newcomer);
    for (size_t i = 0; i < LISTS; i++)
        vlhgc_store(m, &table[i], new_list(LENGTH));
    vlhgc_collect(m, VLHGC_GLOBAL);
    for (size_t i = 0; i < LISTS; i += 4)
        vlhgc_store(m, &table[i], NULL);
    finish_mark();

    newcomer = new_node(1);
    vlhgc_collect(m, VLHGC_PARTIAL);
    size_t neighbours = 0;
    for (size_t i = 0; i < LISTS; i++) {
        if (!table[i])
            continue;
        bool shares = vlhgc_region_of(heap, table[i]) == vlhgc_region_of(heap, newcomer);
        ck_assert_uint_eq(age_of(table[i]), shares ? 1 : MAX_AGE);
        neighbours += shares;
    }
    ck_assert_uint_gt(neighbours, 0);
}
END_TEST

/* ---- Lifetimes ---- */

/* The age at which data dies that lives while a quarter of the heap's size is promoted. */
static unsigned age_at_death(const char *eden_size) {
    enum { SLOTS = 2 * MIB / KIB, LENGTH = KIB / NODE_BYTES, LIFETIMES = 4 };
    close_heap();
    open_heap("heap_limit=8M,region_size=4K,deterministic=on,eden_size=%s,max_age=%d", eden_size,
              MAX_AGE);
    struct node **ring = new_array(SLOTS);
    VLHGC_ROOTS(m, &ring);
    unsigned ages = 0;
    for (size_t step = 0; step < (1 + LIFETIMES) * SLOTS; step++) {
        ages += step < SLOTS ? 0 : age_of(ring[step % SLOTS]);
        vlhgc_store(m, &ring[step % SLOTS], new_list(LENGTH));
    }
    return ages / (LIFETIMES * SLOTS);
}

/* The tiny eden is collected 128 times in a lifetime. */
START_TEST(ages_span_a_lifetime_however_small_eden_is) {
    unsigned usual = age_at_death("256K"), tiny = age_at_death("16K");
    ck_assert_uint_ge(tiny, MAX_AGE / 8);
    ck_assert_uint_le(tiny, MAX_AGE / 2);
    ck_assert(tiny <= usual + 2 && usual <= tiny + 2);
}
END_TEST

void add_age_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "ages");
    tcase_add_test(tests, old_data_ages_with_promotion_and_not_with_collections);
    tcase_add_loop_test(tests, no_survivor_lands_in_an_older_group, 0, 2);
    tcase_add_test(tests, a_refilled_region_takes_the_age_of_the_newcomers);
    tcase_add_test(tests, ages_span_a_lifetime_however_small_eden_is);
}
