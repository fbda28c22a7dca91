/* The kinds of slot, in every place and every way to collect. */
#include <stdlib.h>

#include "tests/heap/boxes.h"

static const unsigned kinds[] = {VLHGC_SLOT_VALUE, VLHGC_SLOT_POINTER, VLHGC_SLOT_INTERIOR};

/* A box that is small, that is traced in pieces, and that spans regions. */
static const struct shape {
    size_t slots, region_bytes;
} shapes[] = {{40, 4 * KIB}, {1200, 32 * KIB}, {1200, 4 * KIB}};

/* Boxes lie in a context of their own. So they are copied, or with this policy found on cards. */
enum { BOX_CONTEXT = 1 };

static void choose_all_but_boxes(const vlhgc_snapshot *snapshot, vlhgc_selection *selection,
                                 void *box) {
    size_t spared = vlhgc_region_of(heap, *(void **)box);
    for (size_t region = 0; region < snapshot->region_count; region++)
        if (region != spared && vlhgc_eligible(snapshot, region))
            vlhgc_choose(selection, region, VLHGC_NURSERY);
}

struct scene {
    struct box *box;
    struct box *keeper; /* of strong pointers */
    size_t slots;
};

/* Runs a scenario for each kind and shape, with the box in the set and outside it. */
static void in_every_scene(enum place place, unsigned added, void (*scenario)(struct scene *)) {
    for (int i = 0; i < TEST_COUNT(kinds) * TEST_COUNT(shapes) * 2; i++) {
        unsigned kind = kinds[i % TEST_COUNT(kinds)];
        struct shape shape = shapes[i / TEST_COUNT(kinds) % TEST_COUNT(shapes)];
        use_values((i + i / TEST_COUNT(kinds) + place) % ENCODINGS, kind == VLHGC_SLOT_INTERIOR);
        open_heap("heap_limit=2M,region_size=%zu,verify=on,deterministic=on,in_place=off,"
                  "nursery_age=0,card_lists=all,card_list_limit=100000",
                  shape.region_bytes);
        struct scene scene = {.slots = shape.slots};
        struct box *padding = NULL;
        VLHGC_POINTER_ROOTS(m, &scene.box, &scene.keeper, &padding);
        vlhgc_set_policy(heap, i % 2 ? choose_all_but_boxes : choose_everything, &scene.box);
        vlhgc_use_context(m, BOX_CONTEXT);
        padding = new_box(IN_TAIL, VLHGC_SLOT_POINTER, 2); /* whose death lets the box slide */
        scene.box = new_box(place, kind | added, shape.slots);
        vlhgc_use_context(m, 0);
        scene.keeper = new_box(IN_TAIL, VLHGC_SLOT_POINTER, shape.slots);
        vlhgc_collect(m, VLHGC_GLOBAL);
        padding = NULL;
        scenario(&scene);
        free_box(scene.box);
        close_heap();
    }
}

/* In some order, a compaction comes first, and each other way follows one. */
static const enum way ways[] = {BY_COMPACTING, BY_COPYING,    BY_ABORTING, BY_COPYING,
                                BY_MARKING,    BY_COMPACTING, BY_MARKING};

/* ---- Strong slots ---- */

static void keep_leaves(struct scene *scene) {
    for (size_t i = 0; i < scene->slots; i++)
        box_fill(&scene->box, i, i);
    for (int round = 0; round < TEST_COUNT(ways); round++) {
        for (size_t i = (size_t)round; i < scene->slots; i += 37) {
            new_leaf(0);
            box_fill(&scene->box, i, i);
        }
        collect_by(ways[round]);
        make_garbage(8 * KIB);
        for (size_t i = 0; i < scene->slots; i++)
            expect(id_of(box_get(scene->box, i)) == i);
    }
}

START_TEST(strong_slots_keep_and_follow_their_objects) {
    in_every_scene(_i, 0, keep_leaves);
}
END_TEST

/* ---- Weak slots ---- */

static void lose_leaves(struct scene *scene) {
    for (int round = 0; round < TEST_COUNT(ways); round++) {
        for (size_t i = (size_t)round; i < scene->slots; i += TEST_COUNT(ways)) {
            box_fill(&scene->box, i, i);
            if (i % 3)
                box_set(scene->keeper, i, box_get(scene->box, i));
        }
        for (size_t i = 0; i < scene->slots; i += 5)
            if (ways[round] == BY_MARKING || ways[round] == BY_COMPACTING)
                box_set(scene->keeper, i, NULL);
        collect_by(ways[round]);
        if (ways[round] == BY_MARKING) /* the first has made the survivors of its partials black */
            vlhgc_collect(m, VLHGC_GLOBAL);
        for (size_t i = 0; i < scene->slots; i++) {
            const struct leaf *leaf = box_get(scene->box, i);
            expect(leaf == box_get(scene->keeper, i) && (!leaf || id_of(leaf) == i));
        }
    }
}

START_TEST(weak_slots_follow_the_living_and_lose_the_dead) {
    in_every_scene(_i, VLHGC_SLOT_WEAK, lose_leaves);
}
END_TEST

/* ---- Entries ---- */

/* A chain starts at a kept key. Each of its values is the key of the entry before. The last value
 * is the first key, so the chain dies as a ring. */
enum { CHAIN_SLOTS = 8 };

static void add_chain(struct scene *scene, size_t first) {
    size_t last = first + CHAIN_SLOTS - 2;
    box_fill(&scene->keeper, first, last);
    box_set(scene->box, last, box_get(scene->keeper, first));
    for (size_t key = last; key > first; key -= 2) {
        box_fill(&scene->box, key + 1, key - 2);
        box_set(scene->box, key - 2, box_get(scene->box, key + 1));
    }
    box_set(scene->box, first + 1, box_get(scene->keeper, first));
}

static void check_chain(struct scene *scene, size_t first) {
    bool kept = box_get(scene->keeper, first) != NULL;
    for (size_t key = first; key < first + CHAIN_SLOTS; key += 2) {
        if (kept)
            expect(id_of(box_get(scene->box, key)) == key &&
                   id_of(box_get(scene->box, key + 1)) ==
                       (key > first ? key : first + CHAIN_SLOTS) - 2);
        else
            expect(!box_get(scene->box, key) && !box_get(scene->box, key + 1));
    }
}

static void lose_chains(struct scene *scene) {
    for (int round = 0; round < TEST_COUNT(ways); round++) {
        for (size_t first = 0; first < scene->slots; first += CHAIN_SLOTS) {
            size_t turn = (first / CHAIN_SLOTS + (size_t)round) % 4;
            if (turn < 2)
                add_chain(scene, first);
            if (turn == 0 || (turn == 2 && ways[round] == BY_COMPACTING))
                box_set(scene->keeper, first, NULL);
        }
        collect_by(ways[round]);
        for (size_t first = 0; first < scene->slots; first += CHAIN_SLOTS)
            check_chain(scene, first);
    }
}

START_TEST(an_entry_keeps_its_value_while_its_key_lives) {
    in_every_scene(_i, ENTRIES, lose_chains);
}
END_TEST

/* ---- The mark alone ---- */

enum { STEP_BYTES = 4 * KIB, BALLAST = 600, MOST_STEPS = 24 };

static void open_stepping_heap(int variant) {
    use_values(variant % ENCODINGS, true);
    open_heap("heap_limit=4M,region_size=4K,verify=on,deterministic=on,policy=nursery_only,"
              "nursery_age=0,mark_step=%d",
              STEP_BYTES);
}

static void count_call(vlhgc_mutator *mutator, void *address, void *count) {
    (void)mutator, (void)id_of(address);
    ++*(size_t *)count;
}

/* Leaves with finalizers, whose death makes every stage of a mark take a few steps. */
static void add_ballast(struct box **ballast) {
    static size_t calls;
    *ballast = new_box(IN_TAIL, VLHGC_SLOT_POINTER, BALLAST);
    for (size_t i = 0; i < BALLAST; i++) {
        box_fill(ballast, i, i);
        expect(vlhgc_set_finalizer(m, box_get(*ballast, i), count_call, &calls));
    }
}

/* Tells whether the mark is still at work. */
static bool step(int steps) {
    while (steps-- > 0) {
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
        if (seen.mark.finished)
            return false;
    }
    return true;
}

/* After some steps, the program takes one leaf out of a weak slot and keeps it. It copies another
 * into a weak slot that the mark may have passed. Returns whether it was in time. */
static bool race_the_mark_for_weak_slots(enum place place, int steps) {
    enum { TAKEN, COPIED, FINALIZED, KEPT, COPY = 38, SLOTS };
    struct box *box = NULL, *keeper = NULL, *ballast = NULL;
    VLHGC_POINTER_ROOTS(m, &box, &keeper, &ballast);
    size_t calls = 0;
    box = new_box(place, kinds[steps % TEST_COUNT(kinds)] | VLHGC_SLOT_WEAK, SLOTS + 1);
    keeper = new_box(IN_TAIL, VLHGC_SLOT_POINTER, KEPT + 1);
    add_ballast(&ballast);
    for (size_t i = 0; i <= KEPT; i++) {
        box_fill(&keeper, i, i);
        box_set(box, i, box_get(keeper, i));
    }
    expect(vlhgc_set_finalizer(m, box_get(box, FINALIZED), count_call, &calls));
    vlhgc_collect(m, VLHGC_GLOBAL);
    ballast = NULL;
    for (size_t i = 0; i < KEPT; i++)
        box_set(keeper, i, NULL);

    bool marking = step(steps), in_time = box_get(box, TAKEN) != NULL;
    expect(in_time == (box_get(box, FINALIZED) != NULL));
    box_set(keeper, TAKEN, box_get(box, TAKEN));
    box_set(box, COPY, box_get(box, COPIED));
    box_set(box, COPIED, NULL);
    if (marking)
        finish_mark();
    expect(!box_get(box, COPY) && !box_get(box, FINALIZED) && !calls);
    vlhgc_run_finalizers(m);
    make_garbage(64 * KIB);
    expect(calls == 1 && id_of(box_get(box, KEPT)) == KEPT);
    expect(in_time ? id_of(box_get(box, TAKEN)) == TAKEN : !box_get(box, TAKEN));
    free_box(box);
    return in_time;
}

/* The same for the key of an entry, whose value nothing else has. One key is kept for a finalizer.
 */
static bool race_the_mark_for_entries(enum place place, int steps) {
    enum { TAKEN = 0, COPIED = 2, FINALIZED = 4, USED = 6, COPY = 38, SLOTS = 40 };
    struct box *box = NULL, *keeper = NULL, *ballast = NULL;
    VLHGC_POINTER_ROOTS(m, &box, &keeper, &ballast);
    size_t calls = 0;
    box = new_box(place, kinds[steps % TEST_COUNT(kinds)] | ENTRIES, SLOTS);
    keeper = new_box(IN_TAIL, VLHGC_SLOT_POINTER, USED);
    add_ballast(&ballast);
    for (size_t key = 0; key < USED; key += 2) {
        box_fill(&keeper, key, key);
        box_set(box, key, box_get(keeper, key));
        box_fill(&box, key + 1, key + 1);
    }
    expect(vlhgc_set_finalizer(m, box_get(box, FINALIZED), count_call, &calls));
    vlhgc_collect(m, VLHGC_GLOBAL);
    ballast = NULL;
    for (size_t key = 0; key < USED; key += 2)
        box_set(keeper, key, NULL);

    step(steps);
    bool in_time = box_get(box, TAKEN) != NULL;
    box_set(keeper, TAKEN, box_get(box, TAKEN));
    box_set(box, COPY, box_get(box, COPIED));
    box_set(box, COPY + 1, box_get(box, COPIED + 1));
    finish_mark(); /* or only its sweep */
    make_garbage(64 * KIB);
    expect(!box_get(box, COPY) && !box_get(box, COPY + 1) && !box_get(box, COPIED + 1));
    expect(in_time ? id_of(box_get(box, TAKEN + 1)) == TAKEN + 1 : !box_get(box, TAKEN + 1));
    expect(id_of(box_get(box, FINALIZED + 1)) == FINALIZED + 1);
    vlhgc_run_finalizers(m);
    finish_mark();
    expect(calls == 1 && !box_get(box, FINALIZED) && !box_get(box, FINALIZED + 1));
    free_box(box);
    return in_time;
}

/* The program puts a number in place of a dying key, for which the barrier does nothing. */
static bool race_the_mark_for_a_key(enum place place, int steps) {
    enum { NUMBER = 8 };
    struct box *box = NULL, *ballast = NULL;
    struct leaf *key = NULL;
    VLHGC_POINTER_ROOTS(m, &box, &ballast, &key);
    box = new_box(place, kinds[steps % TEST_COUNT(kinds)] | ENTRIES, 2);
    add_ballast(&ballast);
    key = new_leaf(0);
    box_set(box, 0, key);
    box_fill(&box, 1, 1);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ballast = NULL;
    key = NULL;

    step(steps);
    bool in_time = box_get(box, 0) != NULL;
    if (in_time)
        box_set(box, 0, (void *)NUMBER);
    finish_mark();
    make_garbage(64 * KIB);
    expect(in_time ? id_of(box_get(box, 1)) == 1 : !box_get(box, 1));
    free_box(box);
    return in_time;
}

static void race_at_every_step(enum place place, bool (*race)(enum place, int)) {
    int times_in_time = 0;
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        open_stepping_heap(steps / TEST_COUNT(kinds));
        times_in_time += race(place, steps);
        close_heap();
    }
    ck_assert(times_in_time > 1 && times_in_time < MOST_STEPS - 1);
}

START_TEST(a_mark_clears_weak_slots_at_one_moment) {
    race_at_every_step(_i, race_the_mark_for_weak_slots);
}
END_TEST

START_TEST(a_mark_clears_entries_at_one_moment) {
    race_at_every_step(_i, race_the_mark_for_entries);
}
END_TEST

START_TEST(a_value_lives_on_when_its_key_becomes_a_number) {
    race_at_every_step(_i, race_the_mark_for_a_key);
}
END_TEST

/* ---- Finalizers ---- */

static void store_in_root(vlhgc_mutator *mutator, void *address, void *root) {
    (void)mutator;
    *(void **)root = address;
}

/* Only the mark and a compaction find the old dead. */
static void make_old_for(enum way way) {
    if (way == BY_MARKING || way == BY_COMPACTING)
        vlhgc_collect(m, VLHGC_GLOBAL);
}

START_TEST(a_finalizer_finds_weak_slots_cleared_and_entries_whole) {
    open_stepping_heap(_i);
    struct box *weak = NULL, *table = NULL;
    struct leaf *leaf = NULL;
    VLHGC_POINTER_ROOTS(m, &weak, &table, &leaf);
    weak = new_box(IN_FIELDS, VLHGC_SLOT_POINTER | VLHGC_SLOT_WEAK, 2);
    table = new_box(TRACED, VLHGC_SLOT_VALUE | ENTRIES, 2);
    leaf = new_leaf(1);
    box_set(table, 0, leaf);
    box_fill(&table, 1, 2);
    box_set(weak, 0, leaf);
    box_set(weak, 1, box_get(table, 1));
    expect(vlhgc_set_finalizer(m, leaf, store_in_root, &leaf));
    make_old_for(_i);
    leaf = NULL;
    collect_by(_i);
    ck_assert(!box_get(weak, 0) && !box_get(weak, 1));
    ck_assert_uint_eq(vlhgc_run_finalizers(m), 1);
    collect_every_way();
    ck_assert_ptr_eq(box_get(table, 0), leaf);
    ck_assert_uint_eq(id_of(box_get(table, 1)), 2);
}
END_TEST

/* The table is kept only for a finalizer. One key lives, one is dead, and one is the table. */
START_TEST(a_revived_table_has_no_dead_entries) {
    open_stepping_heap(_i);
    struct box *table = NULL;
    struct leaf *living = NULL, *dying = NULL;
    VLHGC_POINTER_ROOTS(m, &table, &living, &dying);
    table = new_box(RANGED, VLHGC_SLOT_POINTER | ENTRIES, 6);
    living = new_leaf(0);
    dying = new_leaf(2);
    box_set(table, 0, living);
    box_set(table, 2, dying);
    box_set(table, 4, table);
    for (size_t i = 1; i < 6; i += 2)
        box_fill(&table, i, i);
    expect(vlhgc_set_finalizer(m, table, store_in_root, &table));
    make_old_for(_i);
    table = NULL;
    dying = NULL;
    collect_by(_i);
    make_garbage(64 * KIB);
    ck_assert_uint_eq(vlhgc_run_finalizers(m), 1);
    ck_assert(box_get(table, 0) == living && box_get(table, 4) == table);
    ck_assert(id_of(box_get(table, 1)) == 1 && id_of(box_get(table, 5)) == 5);
    ck_assert(!box_get(table, 2) && !box_get(table, 3));
}
END_TEST

/* ---- Interior pointers, and ambiguous ones ---- */

START_TEST(an_interior_pointer_may_reach_far_into_a_large_object) {
    enum { BYTES = 20000, SLOTS = 2 };
    open_stepping_heap(_i);
    struct box *box = NULL;
    VLHGC_POINTER_ROOTS(m, &box);
    box = new_box(IN_TAIL, VLHGC_SLOT_INTERIOR, SLOTS);
    vlhgc_collect(m, VLHGC_GLOBAL);
    for (size_t i = 0; i < SLOTS; i++) {
        char *large = vlhgc_new_bytes(m, BYTES);
        memset(large, 'x', BYTES);
        vlhgc_store_pointer(m, &box->inside[i], (uintptr_t)large + BYTES - i);
    }
    collect_by(_i);
    collect_every_way();
    for (size_t i = 0; i < BYTES - 1; i++)
        expect(*((char *)box->inside[0] - 1 - i) == 'x' && *((char *)box->inside[1] - i) == 'x');
    box->inside[0] = box->inside[1] = 0;
    finish_mark();
    ck_assert_uint_lt(heap_stats().used_bytes, BYTES);
}
END_TEST

/* The range starts and ends within a word. Its words point at, into and just past leaves. */
START_TEST(an_ambiguous_range_keeps_objects_in_place) {
    enum { WORDS = 3 * (sizeof(struct leaf) + 1), NUMBERS = 200 };
    static uintptr_t words[1 + WORDS + NUMBERS + 1];
    const struct leaf *leaves[WORDS];
    open_stepping_heap(_i);
    vlhgc_set_policy(heap, choose_everything, NULL);
    vlhgc_root *root = vlhgc_root_ambiguous(heap, "registers", (char *)words + 1, sizeof words - 2);
    vlhgc_touch_root(m, root, NULL);
    for (size_t i = 0; i < WORDS; i++) {
        make_garbage(4 * KIB);
        leaves[i] = new_leaf(i);
        words[1 + i] = word_for(kinds[i % TEST_COUNT(kinds)], leaves[i], i / TEST_COUNT(kinds));
    }
    uint64_t random = test_seed();
    for (int round = 0; round < 2 * WAY_COUNT; round++) {
        collect_by((_i + round) % WAY_COUNT);
        make_garbage(64 * KIB);
        for (size_t i = 0; i < WORDS; i++)
            expect(id_of(leaves[i]) == i);
        for (size_t i = 0; round >= WAY_COUNT && i < NUMBERS; i++)
            words[1 + WORDS + i] = (uintptr_t)leaves[0] - 8 * KIB + test_random(&random) % MIB;
    }
    memset(words, 0, sizeof words);
    words[0] = words[TEST_COUNT(words) - 1] = (uintptr_t)leaves[0];
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(heap_stats().used_bytes, 0);
}
END_TEST

/* ---- Several workers ---- */

START_TEST(workers_share_boxes_of_every_kind) {
    enum { BOXES = 60, SLOTS = 1200 };
    use_values(_i, true);
    open_heap("heap_limit=64M,region_size=32K,workers=4,in_place=off,card_lists=all");
    struct box *boxes = NULL, *box = NULL;
    VLHGC_POINTER_ROOTS(m, &boxes, &box);
    boxes = new_box(IN_TAIL, VLHGC_SLOT_POINTER, BOXES);
    for (size_t b = 0; b < BOXES; b++) {
        unsigned added = b % 2 ? 0 : b % IN_ROOT < TRACED ? VLHGC_SLOT_WEAK : ENTRIES;
        box = new_box(b % IN_ROOT, kinds[b % TEST_COUNT(kinds)] | added, SLOTS);
        box_set(boxes, b, box);
    }
    for (int round = 0; round < TEST_COUNT(ways); round++) {
        vlhgc_set_policy(heap, round % 4 == 3 ? choose_everything : NULL, NULL);
        for (size_t b = 1; b < BOXES; b += 2) { /* and the box before it shares its leaves */
            box = box_get(boxes, b);
            for (size_t i = (size_t)round; i < SLOTS; i += (size_t)round + 1) {
                box_fill(&box, i, b + i);
                box_set(box_get(boxes, b - 1), i, box_get(box, i));
            }
        }
        collect_by(ways[round]);
        for (size_t b = 0; b < BOXES; b++)
            for (size_t i = 0; i < SLOTS; i++)
                expect(id_of(box_get(box_get(boxes, b), i)) == (b | 1) + i);
    }
    vlhgc_verify(m);
}
END_TEST

void add_slot_tests(Suite *suite) {
    TCase *tests = heap_case(suite, "slots");
    tcase_add_loop_test(tests, strong_slots_keep_and_follow_their_objects, 0, PLACES);
    tcase_add_loop_test(tests, weak_slots_follow_the_living_and_lose_the_dead, 0, PLACES);
    tcase_add_loop_test(tests, an_entry_keeps_its_value_while_its_key_lives, TRACED, PLACES);
    tcase_add_loop_test(tests, a_mark_clears_weak_slots_at_one_moment, 0, PLACES);
    tcase_add_loop_test(tests, a_mark_clears_entries_at_one_moment, TRACED, PLACES);
    tcase_add_loop_test(tests, a_value_lives_on_when_its_key_becomes_a_number, TRACED, PLACES);
    tcase_add_loop_test(tests, a_finalizer_finds_weak_slots_cleared_and_entries_whole, 0,
                        WAY_COUNT);
    tcase_add_loop_test(tests, a_revived_table_has_no_dead_entries, 0, WAY_COUNT);
    tcase_add_loop_test(tests, an_interior_pointer_may_reach_far_into_a_large_object, 0, WAY_COUNT);
    tcase_add_loop_test(tests, an_ambiguous_range_keeps_objects_in_place, 0, WAY_COUNT);
    tcase_add_loop_test(tests, workers_share_boxes_of_every_kind, 0, ENCODINGS);
}
