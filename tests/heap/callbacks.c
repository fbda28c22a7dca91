/* What callbacks may do: temporaries, repeated slots, pointers into the object itself, ranges, and
 * work beside the program. Also the barrier without a store. */
#include <sched.h>
#include <stdlib.h>

#include "tests/heap/boxes.h"

/* ---- Roots that are temporaries, or are shown twice ---- */

enum { ROOTS = 300 };
static uintptr_t roots[ROOTS];

static void show_through_temporaries(void *data, vlhgc_visitor *visitor) {
    (void)data;
    for (size_t i = 0; i < ROOTS; i++) {
        uintptr_t boxed = word_for(VLHGC_SLOT_VALUE, (void *)roots[i], 0);
        vlhgc_visit(visitor, &boxed);
        roots[i] = (uintptr_t)object_for(VLHGC_SLOT_VALUE, boxed, 0);
    }
}

static void show_twice(void *kind, vlhgc_visitor *visitor) {
    for (size_t i = 0; i < 2 * ROOTS; i++)
        vlhgc_visit_as(visitor, &roots[i / 2], *(const unsigned *)kind);
}

/* The leaves lie side by side. When some die, the others slide to where rooted ones have been. */
static void thin_out_roots(unsigned kind, enum way first, vlhgc_root *sleeping) {
    enum { INSIDE = 5 };
    uint64_t random = test_seed();
    for (int round = 0; round < 2 * WAY_COUNT; round++) {
        for (size_t i = 0; i < ROOTS; i++)
            if (!roots[i])
                roots[i] = word_for(kind, new_leaf(i), INSIDE);
        if (sleeping)
            vlhgc_touch_root(m, sleeping, NULL);
        vlhgc_collect(m, VLHGC_GLOBAL);
        for (int dying = 0; dying < 1 << round; dying++)
            roots[test_random(&random) % ROOTS] = 0;
        collect_by((first + round) % WAY_COUNT);
        make_garbage(8 * KIB);
        for (size_t i = 0; i < ROOTS; i++)
            expect(!roots[i] || id_of(object_for(kind, roots[i], INSIDE)) == i);
    }
}

/* Without `verify`, whose own visits would repair what a collection has left undone. */
static void open_moving_heap(enum encoding encoding, bool interior_pointers) {
    use_values(encoding, interior_pointers);
    open_heap("heap_limit=4M,region_size=4K,deterministic=on,in_place=off,card_lists=all");
    vlhgc_set_policy(heap, choose_everything, NULL);
}

START_TEST(a_root_may_be_shown_through_a_temporary) {
    open_moving_heap(NAN_BOXING, false);
    vlhgc_root_callback(heap, "temporaries", show_through_temporaries, NULL);
    thin_out_roots(VLHGC_SLOT_POINTER, _i, NULL);
}
END_TEST

START_TEST(a_root_that_a_callback_repeats_moves_once) {
    unsigned kind = _i / WAY_COUNT;
    open_moving_heap(_i % ENCODINGS, kind == VLHGC_SLOT_INTERIOR);
    vlhgc_root_callback(heap, "twice", show_twice, &kind);
    vlhgc_root_callback(heap, "again", show_twice, &kind);
    thin_out_roots(kind, _i % WAY_COUNT, NULL);
}
END_TEST

START_TEST(a_slot_of_overlapping_roots_moves_once) {
    static uintptr_t *top = roots + ROOTS;
    open_moving_heap(_i % ENCODINGS, false);
    vlhgc_root_slots(heap, "first part", roots, 2 * ROOTS / 3);
    vlhgc_root_stack(heap, "last part", roots + ROOTS / 3, &top);
    VLHGC_ROOTS(m, &roots[1], &roots[ROOTS / 2], &roots[1]);
    thin_out_roots(VLHGC_SLOT_VALUE, _i, vlhgc_root_slots(heap, "all", roots, ROOTS));
}
END_TEST

static void trace_roots(void *object, vlhgc_visitor *visitor) {
    (void)object;
    vlhgc_visit_range(visitor, roots, ROOTS);
}

/* As with the stack of the fiber that is running. The object has no barrier, and needs none. */
START_TEST(a_slot_of_an_object_and_of_a_root_moves_once) {
    open_moving_heap(_i % ENCODINGS, false);
    void *owner = vlhgc_new(m, vlhgc_type_traced(heap, "fiber", 8, 0, trace_roots));
    VLHGC_POINTER_ROOTS(m, &owner);
    vlhgc_root_slots(heap, "running", roots, ROOTS);
    thin_out_roots(VLHGC_SLOT_VALUE, _i, NULL);
}
END_TEST

/* ---- Pointers into the object itself ---- */

struct cell {
    struct cell *next;
    uint64_t *where, value;
};

static void trace_cell(void *object, vlhgc_visitor *visitor) {
    struct cell *cell = object;
    cell->where = &cell->value;
    uintptr_t boxed = word_for(VLHGC_SLOT_VALUE, cell->next, 0);
    vlhgc_visit(visitor, &boxed);
    cell->next = object_for(VLHGC_SLOT_VALUE, boxed, 0);
}

START_TEST(a_pointer_into_the_object_itself_follows_every_move) {
    static const vlhgc_field fields[] = {VLHGC_FIELD(struct cell, next, VLHGC_SLOT_POINTER),
                                         VLHGC_FIELD(struct cell, where, VLHGC_SLOT_INTERIOR)};
    bool declared = _i / WAY_COUNT;
    open_moving_heap(NAN_BOXING, declared);
    vlhgc_type_spec spec = {.name = "cell",
                            .fixed_bytes = sizeof(struct cell),
                            .fields = fields,
                            .field_count = declared ? TEST_COUNT(fields) : 0,
                            .trace = declared ? NULL : trace_cell};
    vlhgc_type type = vlhgc_type_from(heap, &spec, sizeof spec);
    struct cell *list = NULL;
    VLHGC_POINTER_ROOTS(m, &list);
    uint64_t length = 1024;
    for (uint64_t i = length; i-- > 0;) {
        struct cell *cell = vlhgc_new(m, type);
        *cell = (struct cell){list, &cell->value, i};
        list = cell;
    }
    for (uint64_t stride = 2; stride <= 1 << WAY_COUNT; stride *= 2) {
        for (struct cell *cell = list; cell; cell = cell->next)
            vlhgc_store_pointer(m, &cell->next, cell->next->next);
        collect_by((_i + __builtin_ctzll(stride)) % WAY_COUNT);
        uint64_t expected = 0;
        for (const struct cell *cell = list; cell; cell = cell->next, expected += stride)
            expect(cell->where == &cell->value && cell->value == expected);
        ck_assert_uint_eq(expected, length);
    }
}
END_TEST

/* ---- Pointers into another object ---- */

struct reader {
    struct leaf *text;
    char *cursor; /* in the text */
    uint64_t tracers;
    char padding[];
};

/* Two workers at once would each find one of the fields updated, and the other not. */
static void trace_reader(void *object, vlhgc_visitor *visitor) {
    struct reader *reader = object;
    expect(__atomic_fetch_add(&reader->tracers, 1, __ATOMIC_RELAXED) == 0);
    uintptr_t distance = (uintptr_t)reader->cursor - (uintptr_t)reader->text;
    vlhgc_visit(visitor, &reader->text);
    for (int i = 0; i < 20; i++)
        sched_yield();
    reader->cursor = (char *)((uintptr_t)reader->text + distance);
    __atomic_fetch_sub(&reader->tracers, 1, __ATOMIC_RELAXED);
}

/* Its dirty cards lie in many regions, which workers claim side by side. */
START_TEST(workers_take_turns_at_the_callback_of_one_object) {
    enum { BYTES = MIB, CURSOR = 5, ROUNDS = 10 };
    open_heap("heap_limit=16M,region_size=4K,workers=4,in_place=off,policy=nursery_only");
    vlhgc_type type = vlhgc_type_traced(heap, "reader", sizeof(struct reader), 1, trace_reader);
    struct reader *reader = vlhgc_new_array(m, type, BYTES);
    VLHGC_ROOTS(m, &reader);
    vlhgc_collect(m, VLHGC_GLOBAL);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        vlhgc_store(m, &reader->text, new_leaf(round));
        reader->cursor = (char *)reader->text + CURSOR;
        vlhgc_barrier_range(m, reader->padding, BYTES);
        vlhgc_collect(m, VLHGC_PARTIAL);
        ck_assert_uint_eq(id_of(reader->text), round);
        ck_assert_ptr_eq(reader->cursor, (char *)reader->text + CURSOR);
    }
}
END_TEST

/* ---- Ranges ---- */

struct tagged {
    struct leaf *leaf; /* or a number, with the tag 0 */
    uint64_t tag;
};

struct vector {
    struct leaf *name;
    struct tagged items[];
};

static uint64_t elements_traced, heads_traced, calls_beside_program;
static bool in_pause;
static pthread_t program_thread;

static void trace_name(void *object, vlhgc_visitor *visitor) {
    __atomic_fetch_add(&heads_traced, 1, __ATOMIC_RELAXED);
    vlhgc_visit(visitor, &((struct vector *)object)->name);
}

static void trace_items(void *object, size_t first, size_t end, vlhgc_visitor *visitor) {
    struct vector *vector = object;
    __atomic_fetch_add(&elements_traced, end - first, __ATOMIC_RELAXED);
    if (!__atomic_load_n(&in_pause, __ATOMIC_RELAXED) &&
        !pthread_equal(pthread_self(), program_thread))
        __atomic_fetch_add(&calls_beside_program, 1, __ATOMIC_RELAXED);
    for (size_t i = first; i < end; i++)
        if (__atomic_load_n(&vector->items[i].tag, __ATOMIC_RELAXED))
            vlhgc_visit(visitor, &vector->items[i].leaf);
}

static struct vector *new_vector(size_t length, bool concurrent) {
    vlhgc_type_spec spec = {.name = "vector",
                            .fixed_bytes = sizeof(struct vector),
                            .tail = sizeof(struct tagged),
                            .trace = trace_name,
                            .trace_range = trace_items,
                            .concurrent = concurrent};
    struct vector *vector = vlhgc_new_array(m, vlhgc_type_from(heap, &spec, sizeof spec), length);
    expect(vector);
    return vector;
}

static void set_item(struct tagged *item, const void *word, uint64_t tag) {
    __atomic_store_n(&item->leaf, (struct leaf *)word, __ATOMIC_RELAXED);
    __atomic_store_n(&item->tag, tag, __ATOMIC_RELAXED);
    vlhgc_barrier_range(m, item, sizeof *item);
}

START_TEST(a_store_has_only_the_elements_near_it_traced) {
    enum { LENGTH = 200000, STRIDE = 199, MOST_NEAR = 128 / sizeof(struct tagged) + 1 };
    open_heap("heap_limit=64M,deterministic=on,policy=nursery_only,nursery_age=0");
    struct vector *vector = new_vector(LENGTH, false);
    VLHGC_ROOTS(m, &vector);
    vlhgc_collect(m, VLHGC_GLOBAL);
    for (size_t stores = 1; stores <= 1000; stores *= 10) {
        for (size_t i = 1; i <= stores; i++) {
            vlhgc_store(m, &vector->items[i * STRIDE].leaf, new_leaf(i));
            vector->items[i * STRIDE].tag = 1;
        }
        elements_traced = heads_traced = 0;
        collect_by(_i);
        ck_assert(elements_traced >= stores && elements_traced <= stores * MOST_NEAR);
        ck_assert_uint_eq(heads_traced, 0);
    }
    vlhgc_store(m, &vector->name, new_leaf(0));
    collect_every_way();
    ck_assert_uint_eq(id_of(vector->name), 0);
    for (size_t i = 1; i <= 1000; i++)
        expect(id_of(vector->items[i * STRIDE].leaf) == i);
}
END_TEST

/* Each element straddles several cards, and only its last word is a slot. */
struct wide {
    uint64_t raw[40];
    struct leaf *leaf;
};

static void trace_wide(void *object, size_t first, size_t end, vlhgc_visitor *visitor) {
    for (size_t i = first; i < end; i++)
        vlhgc_visit(visitor, &((struct wide *)object)[i].leaf);
}

START_TEST(an_element_may_be_wider_than_a_card) {
    enum { LENGTH = 50 };
    open_heap("heap_limit=4M,region_size=%s,verify=on,nursery_age=0", _i % 2 ? "4K" : "64K");
    vlhgc_type_spec spec = {.name = "wide", .tail = sizeof(struct wide), .trace_range = trace_wide};
    make_garbage(KIB);
    struct wide *array = vlhgc_new_array(m, vlhgc_type_from(heap, &spec, sizeof spec), LENGTH);
    VLHGC_ROOTS(m, &array);
    for (size_t i = 0; i < LENGTH; i++) {
        vlhgc_store(m, &array[i].leaf, new_leaf(i));
        vlhgc_barrier_range(m, &array[i / 2], (i % 3) * sizeof *array);
        collect_by((_i / 2 + i) % WAY_COUNT);
    }
    for (size_t i = 0; i < LENGTH; i++)
        expect(id_of(array[i].leaf) == i);
}
END_TEST

static bool through_copies;

static void trace_wide_either_way(void *object, size_t first, size_t end, vlhgc_visitor *visitor) {
    for (struct wide *each = (struct wide *)object + first; first < end; first++, each++) {
        struct leaf *copy = each->leaf;
        vlhgc_visit(visitor, through_copies ? &copy : &each->leaf);
        if (through_copies)
            each->leaf = copy;
    }
}

/* The slot is remembered by its own card, and its copy by the card on which the element starts. */
START_TEST(a_slot_may_be_shown_now_in_place_and_now_as_a_copy) {
    enum { LENGTH = 50 };
    open_heap("heap_limit=4M,region_size=4K,verify=on,nursery_age=0,card_lists=all,workers=1");
    vlhgc_type_spec spec = {
        .name = "wide", .tail = sizeof(struct wide), .trace_range = trace_wide_either_way};
    struct wide *array = vlhgc_new_array(m, vlhgc_type_from(heap, &spec, sizeof spec), LENGTH);
    VLHGC_ROOTS(m, &array);
    through_copies = _i;
    for (size_t i = 0; i < LENGTH; i++)
        vlhgc_store(m, &array[i].leaf, new_leaf(i));
    vlhgc_collect(m, VLHGC_PARTIAL);
    through_copies = !_i;
    vlhgc_set_policy(heap, choose_everything, NULL);
    vlhgc_collect(m, VLHGC_PARTIAL);
    for (size_t i = 0; i < LENGTH; i++)
        expect(id_of(array[i].leaf) == i);
}
END_TEST

/* Rows of slots that are shown many at a time: all by `trace`, or some by `trace_range`. They are
 * the object's own elements, or lie in memory for which those stand. */
enum { ROW_SLOTS = 300 };

struct row {
    uintptr_t *outside;
    uintptr_t inside[];
};

static uintptr_t *slots_of_row(struct row *row) {
    return row->outside ? row->outside : row->inside;
}

static void trace_part_of_row(void *row, size_t first, size_t end, vlhgc_visitor *visitor) {
    vlhgc_visit_range(visitor, slots_of_row(row) + first, end - first);
}

static void trace_row(void *row, vlhgc_visitor *visitor) {
    trace_part_of_row(row, 0, ROW_SLOTS, visitor);
}

START_TEST(a_touch_has_every_element_traced_again) {
    static uintptr_t outside[ROW_SLOTS];
    open_heap("heap_limit=4M,region_size=%s,verify=on,nursery_age=0", _i % 2 ? "4K" : "64K");
    vlhgc_type_spec spec = {.name = "row",
                            .fixed_bytes = sizeof(struct row),
                            .tail = 4 * sizeof(uintptr_t),
                            .trace_range = trace_part_of_row};
    struct row *row = vlhgc_new_array(m, vlhgc_type_from(heap, &spec, sizeof spec), ROW_SLOTS);
    VLHGC_ROOTS(m, &row);
    row->outside = outside;
    vlhgc_collect(m, VLHGC_GLOBAL);
    for (size_t i = 0; i < ROW_SLOTS; i++) {
        outside[i] = (uintptr_t)new_leaf(i);
        vlhgc_touch(m, row);
    }
    collect_by(_i / 2);
    for (size_t i = 0; i < ROW_SLOTS; i++)
        expect(id_of((struct leaf *)outside[i]) == i);
}
END_TEST

/* Every third slot stays a number. The garbage before the row makes it slide. */
START_TEST(slots_that_are_shown_together_are_kept_and_remembered) {
    static uintptr_t outside[ROW_SLOTS];
    bool ranged = _i & 1, is_outside = _i & 2;
    use_values(_i % ENCODINGS, false);
    open_heap("heap_limit=4M,region_size=8K,verify=on,card_lists=all,nursery_age=0");
    vlhgc_type_spec spec = {.name = "row",
                            .fixed_bytes = sizeof(struct row),
                            .tail = sizeof(uintptr_t),
                            .trace = ranged ? NULL : trace_row,
                            .trace_range = ranged ? trace_part_of_row : NULL};
    make_garbage(KIB + NODE_BYTES);
    struct row *row = vlhgc_new_array(m, vlhgc_type_from(heap, &spec, sizeof spec), ROW_SLOTS);
    VLHGC_POINTER_ROOTS(m, &row);
    row->outside = is_outside ? outside : NULL;
    for (size_t round = 0; round < 2 * WAY_COUNT; round++) {
        for (size_t i = 0; i < ROW_SLOTS; i += 1 + round) {
            uintptr_t word = i % 3 ? word_for(VLHGC_SLOT_VALUE, new_leaf(i), 0) : i;
            slots_of_row(row)[i] = word;
            vlhgc_barrier_range(m, &row->inside[i], sizeof word);
        }
        collect_by((_i / 4 + round) % WAY_COUNT);
        for (size_t i = 0; i < ROW_SLOTS; i++) {
            uintptr_t word = slots_of_row(row)[i];
            expect((i % 3 ? id_of(object_for(VLHGC_SLOT_VALUE, word, 0)) : word) == i);
        }
    }
}
END_TEST

/* ---- Beside the program ---- */

static void note_pause(vlhgc_mutator *mutator, void *data) {
    (void)mutator, (void)data;
    __atomic_store_n(&in_pause, true, __ATOMIC_RELAXED);
}

/* The program swaps leaves and numbers about. The numbers look like references, but name no object.
 * Marks go on until a helper has had its turn. */
START_TEST(only_a_concurrent_callback_runs_beside_the_program) {
    enum { LENGTH = 40000, SWAPS = 2000, MARKS = 3 };
    bool concurrent = _i;
    open_heap("heap_limit=64M,workers=2,policy=nursery_only,nursery_age=0,mark_step=16K");
    program_thread = pthread_self();
    vlhgc_before_pause(heap, note_pause, NULL);
    struct vector *vector = new_vector(LENGTH, concurrent);
    VLHGC_ROOTS(m, &vector);
    note_pause(m, NULL);
    for (size_t i = 0; i < LENGTH; i++) {
        const struct leaf *leaf = new_leaf(i);
        set_item(&vector->items[i], i % 2 ? (const void *)leaf : &leaf->inverse, i % 2);
    }
    vlhgc_collect(m, VLHGC_GLOBAL);
    uint64_t random = test_seed();
    while (heap_stats().completed_mark_count < MARKS ||
           (concurrent && !__atomic_load_n(&calls_beside_program, __ATOMIC_RELAXED))) {
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
        __atomic_store_n(&in_pause, false, __ATOMIC_RELAXED);
        for (int i = 0; i < SWAPS; i++) {
            struct tagged *a = &vector->items[test_random(&random) % LENGTH], was = *a;
            struct tagged *b = &vector->items[test_random(&random) % LENGTH];
            set_item(a, b->leaf, b->tag);
            set_item(b, was.leaf, was.tag);
        }
    }
    ck_assert(concurrent || !calls_beside_program);
    vlhgc_verify(m);
    make_garbage(4 * MIB);
    uint64_t sum = 0;
    for (size_t i = 0; i < LENGTH; i++)
        sum += vector->items[i].tag ? id_of(vector->items[i].leaf) : 0;
    ck_assert_uint_eq(sum, (uint64_t)LENGTH * LENGTH / 4);
}
END_TEST

/* ---- Compare-and-swap ---- */

enum { PUSHES = 50000, HEAD = 100 };
static struct node **table;

static void *push_nodes(void *data) {
    (void)data;
    m = vlhgc_attach(heap);
    for (int i = 0; i < PUSHES; i++) {
        struct node *node = new_node(1), **head = &table[HEAD];
        node->next = __atomic_load_n(head, __ATOMIC_ACQUIRE);
        while (!__atomic_compare_exchange_n(head, &node->next, node, false, __ATOMIC_ACQ_REL,
                                            __ATOMIC_ACQUIRE))
            continue;
        vlhgc_barrier(m, head);
    }
    vlhgc_detach(m);
    return NULL;
}

START_TEST(a_barrier_after_a_swap_loses_no_push) {
    open_heap("heap_limit=64M,eden_size=256K,nursery_age=0,%s", _i ? "stress=10000" : "");
    vlhgc_root_slots(heap, "table", &table, 1);
    table = new_array(2 * HEAD);
    vlhgc_collect(m, VLHGC_GLOBAL);
    pthread_t other = start_thread(push_nodes, NULL);
    push_nodes(NULL);
    join_thread(other);
    ck_assert_uint_gt(seen.cycles, 5);
    size_t count = 0;
    for (const struct node *node = table[HEAD]; node; node = node->next)
        count += node->id;
    ck_assert_uint_eq(count, 2 * PUSHES);
}
END_TEST

START_TEST(slots_of_any_kind_can_be_copied_in_bulk) {
    enum { SLOTS = 100 };
    unsigned kind = _i / ENCODINGS;
    use_values(_i % ENCODINGS, kind == VLHGC_SLOT_INTERIOR);
    open_heap("heap_limit=4M,verify=on,nursery_age=0");
    struct box *old = NULL, *young = NULL;
    VLHGC_POINTER_ROOTS(m, &old, &young);
    old = new_box(IN_TAIL, kind, SLOTS);
    vlhgc_collect(m, VLHGC_GLOBAL);
    young = new_box(IN_TAIL, kind, SLOTS);
    for (size_t i = 0; i < SLOTS; i++)
        box_fill(&young, i, i);
    vlhgc_copy_slots(m, old->inside, young->inside, SLOTS);
    young = NULL;
    collect_every_way();
    for (size_t i = 0; i < SLOTS; i++)
        expect(id_of(box_get(old, i)) == i);
}
END_TEST

void add_callback_tests(Suite *suite) {
    enum { KINDS = VLHGC_SLOT_INTERIOR + 1 };
    TCase *tests = heap_case(suite, "callbacks");
    tcase_add_loop_test(tests, a_root_may_be_shown_through_a_temporary, 0, WAY_COUNT);
    tcase_add_loop_test(tests, a_root_that_a_callback_repeats_moves_once, 0, KINDS * WAY_COUNT);
    tcase_add_loop_test(tests, a_slot_of_overlapping_roots_moves_once, 0, WAY_COUNT);
    tcase_add_loop_test(tests, a_slot_of_an_object_and_of_a_root_moves_once, 0, WAY_COUNT);
    tcase_add_loop_test(tests, a_pointer_into_the_object_itself_follows_every_move, 0,
                        2 * WAY_COUNT);
    tcase_add_test(tests, workers_take_turns_at_the_callback_of_one_object);
    tcase_add_loop_test(tests, a_store_has_only_the_elements_near_it_traced, 0, BY_MARKING);
    tcase_add_loop_test(tests, an_element_may_be_wider_than_a_card, 0, 2 * WAY_COUNT);
    tcase_add_loop_test(tests, a_slot_may_be_shown_now_in_place_and_now_as_a_copy, 0, 2);
    tcase_add_loop_test(tests, a_touch_has_every_element_traced_again, 0, 2 * WAY_COUNT);
    tcase_add_loop_test(tests, slots_that_are_shown_together_are_kept_and_remembered, 0,
                        4 * WAY_COUNT);
    tcase_add_loop_test(tests, only_a_concurrent_callback_runs_beside_the_program, 0, 2);
    tcase_add_loop_test(tests, a_barrier_after_a_swap_loses_no_push, 0, 2);
    tcase_add_loop_test(tests, slots_of_any_kind_can_be_copied_in_bulk, 0, KINDS * ENCODINGS);
}
