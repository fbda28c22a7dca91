/* Types with an alignment or a destructor, immovable ones, and specs that are refused. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/heap/boxes.h"

static vlhgc_type type_from(vlhgc_type_spec spec) {
    vlhgc_type type = vlhgc_type_from(heap, &spec, sizeof spec);
    expect(!vlhgc_type_error(type));
    return type;
}

/* ---- Alignment ---- */

struct number {
    struct number *next;
    __extension__ __int128 value;
};

/* Plain objects of odd sizes lie between the numbers, and half of all that is there dies. */
START_TEST(a_struct_keeps_its_alignment_through_every_move) {
    enum { COUNT = 3000 };
    open_heap("heap_limit=16M,region_size=4K,verify=on,in_place=off,card_lists=all,%s",
              _i < WAY_COUNT ? "deterministic=on" : "workers=4");
    vlhgc_set_policy(heap, choose_everything, NULL);
    vlhgc_type type = VLHGC_TYPE(heap, struct number, next);
    struct number **table = (struct number **)new_array(COUNT), *rooted = NULL;
    VLHGC_ROOTS(m, &table, &rooted);
    uint64_t random = test_seed();
    for (int round = 0; round < 2 * WAY_COUNT; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            if (table[i] && test_random(&random) % 2)
                continue;
            vlhgc_store(m, &table[i], i % 2 ? vlhgc_new(m, type) : vlhgc_new_bytes(m, 8 * (i % 5)));
            if (i % 2)
                (rooted = table[i])->value = i;
        }
        collect_by((_i + round) % WAY_COUNT);
        for (size_t i = 1; i < COUNT; i += 2)
            expect((uintptr_t)table[i] % _Alignof(struct number) == 0 && table[i]->value == i);
    }
}
END_TEST

/* Its lengths lie on both sides of what is large, and its slots are stored into when it is old. */
START_TEST(objects_of_any_size_get_any_alignment) {
    enum { REGION_BYTES = 8 * KIB, REGION_WORDS = REGION_BYTES / 8, COUNT = 60 };
    size_t alignment = (size_t)8 << _i;
    open_heap("heap_limit=8M,region_size=%d,verify=on,in_place=off,nursery_age=0", REGION_BYTES);
    vlhgc_type type = type_from((vlhgc_type_spec){
        .name = "aligned", .tail = VLHGC_REFERENCE_TAIL, .alignment = alignment, .immovable = !_i});
    struct node ***table = (struct node ***)new_array(COUNT), **places[COUNT];
    VLHGC_ROOTS(m, &table);
    size_t lengths[COUNT], largest_small = (REGION_BYTES / 2 - alignment) / 8;
    for (size_t i = 0; i < COUNT; i++) {
        size_t near[] = {0, excess(largest_small, COUNT / 8), REGION_WORDS - COUNT / 8,
                         3 * REGION_WORDS - alignment / 8 - COUNT / 8};
        lengths[i] = 1 + near[i % 4] + i / 4;
        make_garbage(i);
        vlhgc_store(m, &table[i], places[i] = vlhgc_new_array(m, type, lengths[i]));
        for (size_t slot = 0; slot < lengths[i]; slot++)
            expect(!table[i][slot]);
    }
    for (int round = 0; round < 2 * WAY_COUNT; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            vlhgc_store(m, &table[i][0], new_list(1));
            vlhgc_store(m, &table[i][lengths[i] - 1], new_list(1));
        }
        collect_by(round % WAY_COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            expect((uintptr_t)table[i] % alignment == 0 &&
                   (alignment == 16 || table[i] == places[i]));
            expect(vlhgc_length(type, table[i]) == lengths[i]);
            check_list(table[i][0], 1);
            check_list(table[i][lengths[i] - 1], 1);
        }
    }
    table = NULL;
    collect_by(_i % 2 ? BY_MARKING : BY_COMPACTING);
    ck_assert_uint_eq(heap_stats().used_bytes, 0);
}
END_TEST

START_TEST(an_aligned_tail_of_bytes_keeps_its_length) {
    open_heap("heap_limit=4M,verify=on");
    vlhgc_type type = type_from((vlhgc_type_spec){.name = "text", .tail = 1, .alignment = 16});
    for (size_t length = 0; length < 40; length++) {
        char *text = vlhgc_new_array(m, type, length);
        VLHGC_ROOTS(m, &text);
        memset(text, 'x', length);
        collect_by(length % WAY_COUNT);
        expect((uintptr_t)text % 16 == 0 && vlhgc_length(type, text) == length);
    }
    ck_assert_ptr_null(vlhgc_new_array(m, type, VLHGC_MAX_OBJECT_BYTES));
}
END_TEST

/* ---- Destructors ---- */

/* It owns its one slot. AddressSanitizer would report a trace that came after the destructor. */
struct file {
    uint64_t id;
    struct node **outside;
    char tail[];
};

enum { FILES = 2000 };
static struct fate {
    bool dropped, wants_finalizer, finalized;
    int destroyed;
} fates[FILES];
static size_t destroyed_count;

static void trace_file(void *object, vlhgc_visitor *visitor) {
    struct file *file = object;
    expect(!fates[file->id].destroyed);
    vlhgc_visit(visitor, file->outside);
}

static void destroy_file(void *address, void *data) {
    struct file *file = address;
    struct fate *fate = &fates[file->id];
    expect(data == fates && vlhgc_type_id_of(file) >= VLHGC_FIRST_TYPE_ID);
    expect(fate->dropped && !fate->destroyed++ && fate->finalized == fate->wants_finalizer);
    destroyed_count++;
    free(file->outside);
}

static void finalize_file(vlhgc_mutator *mutator, void *address, void *data) {
    const struct file *file = address;
    (void)mutator, (void)data;
    expect(!fates[file->id].destroyed && !fates[file->id].finalized);
    check_list(*file->outside, 1);
    fates[file->id].finalized = true;
}

/* Some are immovable, some aligned, some large, and some have finalizers. */
static struct file **new_files(void) {
    vlhgc_type types[3];
    for (int i = 0; i < TEST_COUNT(types); i++)
        types[i] = type_from((vlhgc_type_spec){.name = "file",
                                               .fixed_bytes = sizeof(struct file),
                                               .tail = 1,
                                               .alignment = i == 1 ? 16 : 0,
                                               .immovable = i == 2,
                                               .trace = trace_file,
                                               .destructor = destroy_file,
                                               .data = fates});
    struct file **files = (struct file **)new_array(FILES);
    VLHGC_ROOTS(m, &files);
    for (size_t id = 0; id < FILES; id++) {
        struct file *file =
            vlhgc_new_array(m, types[id % 301 ? id % 2 : 2], id % 97 ? id % 30 : 5 * KIB);
        *file = (struct file){id, calloc(1, sizeof(void *))};
        vlhgc_store(m, &files[id], file);
        struct node *list = new_list(1);
        *files[id]->outside = list;
        vlhgc_touch(m, files[id]);
        if ((fates[id].wants_finalizer = id % 7 == 0))
            expect(vlhgc_set_finalizer(m, files[id], finalize_file, NULL));
    }
    return files;
}

static void drop_files(struct file **files, size_t first, size_t stride) {
    for (size_t id = first; id < FILES; id += stride) {
        files[id] = NULL;
        fates[id].dropped = true;
    }
}

static void check_files(struct file **files) {
    for (size_t id = 0; id < FILES; id++) {
        if (files[id])
            check_list(*files[id]->outside, 1);
        else
            expect(fates[id].destroyed == (fates[id].finalized == fates[id].wants_finalizer));
    }
}

static void close_with_files(struct file **files) {
    vlhgc_run_all_finalizers(m);
    drop_files(files, 0, 1);
    close_heap();
    ck_assert_uint_eq(destroyed_count, FILES);
}

START_TEST(a_destructor_runs_once_and_after_the_finalizer) {
    enum way way = _i % WAY_COUNT;
    open_heap("heap_limit=16M,region_size=4K,eden_size=4M,verify=on,in_place=off,%s",
              _i < WAY_COUNT ? "deterministic=on" : "workers=4");
    struct file **files = new_files();
    VLHGC_ROOTS(m, &files);
    drop_files(files, 0, 3);
    collect_by(way);
    check_files(files);
    vlhgc_run_finalizers(m);
    collect_every_way();
    check_files(files);
    configure("policy=nursery_only,nursery_age=0");
    drop_files(files, 1, 3);
    for (int round = 0; round < 2; round++) {
        vlhgc_run_finalizers(m);
        collect_by(way == BY_COMPACTING ? way : BY_MARKING);
        check_files(files);
    }
    ck_assert_uint_eq(destroyed_count, FILES - FILES / 3);
    close_with_files(files);
}
END_TEST

/* The living files dirty the cards of their dead neighbours at every step. After some steps the
 * mark is cut short, by a global collection or by the end of the heap. */
START_TEST(a_mark_destroys_objects_whose_cards_are_still_scanned) {
    open_heap("heap_limit=16M,region_size=16K,verify=on,deterministic=on,policy=nursery_only,"
              "nursery_age=0,mark_step=16K");
    struct file **files = new_files();
    VLHGC_ROOTS(m, &files);
    vlhgc_collect(m, VLHGC_GLOBAL);
    drop_files(files, 0, 2);
    size_t steps_with_deaths = 0;
    do {
        size_t before = destroyed_count;
        for (size_t id = 1; id < FILES; id += 2)
            vlhgc_touch(m, files[id]);
        vlhgc_collect(m, VLHGC_MARK_INCREMENT);
        steps_with_deaths += destroyed_count > before;
    } while (!seen.mark.finished && (_i == 0 || steps_with_deaths < 2));
    ck_assert_uint_ge(steps_with_deaths, 2);
    if (_i == 1)
        vlhgc_collect(m, VLHGC_GLOBAL);
    if (_i < 2)
        check_files(files);
    close_with_files(files);
}
END_TEST

static void count_death(void *address, void *count) {
    (void)address;
    ++*(size_t *)count;
}

/* They die young, in a heap that would be full many times over if their regions stayed pinned. */
START_TEST(immovable_objects_make_room_when_they_die) {
    enum { COUNT = 100000, KEPT = 50 };
    size_t deaths = 0;
    open_heap("heap_limit=1M,region_size=4K,%s", _i ? "stress=5000,verify=on" : "");
    vlhgc_type type = type_from((vlhgc_type_spec){.name = "foreign",
                                                  .fixed_bytes = 100,
                                                  .alignment = 64,
                                                  .destructor = count_death,
                                                  .data = &deaths});
    uint64_t **kept = (uint64_t **)new_array(KEPT), *places[KEPT] = {0};
    VLHGC_ROOTS(m, &kept);
    for (uint64_t i = 0; i < COUNT; i++) {
        uint64_t *object = vlhgc_new(m, type), slot = i / 101 % KEPT;
        expect(object && (uintptr_t)object % 64 == 0 && !*object);
        *object = slot + 1;
        expect(kept[slot] == places[slot] && (!kept[slot] || *kept[slot] == slot + 1));
        vlhgc_store(m, &kept[slot], places[slot] = object);
    }
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(deaths, COUNT - KEPT);
    close_heap();
    ck_assert_uint_eq(deaths, COUNT);
}
END_TEST

static vlhgc_type shared_types[2];

static void *allocate_special_objects(void *data) {
    (void)data;
    m = vlhgc_attach(heap);
    for (size_t i = 0; i < 10 * FILES; i++)
        expect(vlhgc_new_array(m, shared_types[i % 10 == 0], i % 1000 ? 8 : 40 * KIB));
    vlhgc_detach(m);
    return NULL;
}

START_TEST(threads_allocate_special_objects_side_by_side) {
    size_t deaths = 0;
    open_heap("heap_limit=16M,region_size=64K,eden_size=256K,verify=on");
    for (int i = 0; i < TEST_COUNT(shared_types); i++)
        shared_types[i] = type_from((vlhgc_type_spec){
            .tail = 1, .alignment = 16 << i, .destructor = count_death, .data = &deaths});
    pthread_t other = start_thread(allocate_special_objects, NULL);
    allocate_special_objects(NULL);
    join_thread(other);
    vlhgc_collect(m, VLHGC_GLOBAL);
    ck_assert_uint_eq(deaths, 2 * 10 * FILES);
}
END_TEST

/* ---- Refused specs ---- */

static void trace_nothing(void *object, size_t first, size_t end, vlhgc_visitor *visitor) {
    (void)object, (void)first, (void)end, (void)visitor;
}

START_TEST(a_bad_spec_is_refused_with_its_reason) {
#define ONE_FIELD(offset, kind) \
    .fixed_bytes = 16, .fields = &(vlhgc_field){offset, kind, "f"}, .field_count = 1
    const struct {
        vlhgc_type_spec spec;
        const char *reason;
    } cases[] = {
        {{ONE_FIELD(4, VLHGC_SLOT_POINTER)}, "not aligned"},
        {{ONE_FIELD(16, VLHGC_SLOT_WEAK)}, "outside"},
        {{ONE_FIELD(0, 8)}, "unknown kind"},
        {{ONE_FIELD(0, VLHGC_SLOT_INTERIOR)}, "vlhgc_use_interior_pointers"},
        {{.fixed_bytes = 8,
          .fields = (vlhgc_field[]){{0, VLHGC_SLOT_VALUE, NULL}, {0, VLHGC_SLOT_WEAK, NULL}},
          .field_count = 2},
         "twice"},
        {{.tail = VLHGC_REFERENCE_TAIL, .tail_kind = VLHGC_SLOT_INTERIOR}, "interior"},
        {{.tail = 8, .tail_kind = VLHGC_SLOT_POINTER}, "tail without references"},
        {{.trace_range = trace_nothing}, "no tail"},
        {{.tail = VLHGC_REFERENCE_TAIL, .trace_range = trace_nothing}, "no tail"},
        {{.alignment = 24}, "power of two"},
        {{.alignment = 2 * (size_t)sysconf(_SC_PAGESIZE)}, "page"},
        {{.fixed_bytes = (size_t)1 << 32}, "4 GiB"},
    };
#undef ONE_FIELD
    open_heap("heap_limit=16M,region_size=1M");
    ck_assert(!vlhgc_use_interior_pointers(heap));
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        vlhgc_type type = vlhgc_type_from(heap, &cases[i].spec, sizeof cases[i].spec);
        ck_assert_ptr_nonnull(vlhgc_type_error(type));
        assert_contains(vlhgc_type_error(type), cases[i].reason);
        ck_assert_ptr_null(vlhgc_new(m, type));
    }
    ck_assert_uint_eq(vlhgc_type_id(type_from((vlhgc_type_spec){0})), vlhgc_type_id(node_type) + 1);
}
END_TEST

START_TEST(a_spec_may_be_longer_but_not_shorter) {
    struct {
        vlhgc_type_spec spec;
        uint64_t later;
    } longer = {.spec = {.name = "longer", .fixed_bytes = 8}};
    open_heap("heap_limit=1M");
    for (size_t size = 0; size < sizeof longer.spec; size += sizeof(void *))
        assert_contains(vlhgc_type_error(vlhgc_type_from(heap, &longer.spec, size)), "less than");
    ck_assert_ptr_null(vlhgc_type_error(vlhgc_type_from(heap, &longer.spec, sizeof longer)));
    longer.later = 1;
    assert_contains(vlhgc_type_error(vlhgc_type_from(heap, &longer.spec, sizeof longer)), "later");
}
END_TEST

static unsigned shown_kind;

static void show_a_slot(void) {
    open_heap("heap_limit=1M");
    new_box(IN_ROOT, shown_kind, 2);
    vlhgc_collect(m, VLHGC_PARTIAL);
}

START_TEST(a_kind_that_is_unknown_or_not_allowed_is_a_fault) {
    shown_kind = _i ? VLHGC_SLOT_POINTER | VLHGC_SLOT_INTERIOR : VLHGC_SLOT_INTERIOR;
    struct test_run run = run_in_child(show_a_slot);
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, _i ? "unknown kind 3" : "vlhgc_use_interior_pointers");
    test_run_free(&run);
}
END_TEST

/* Its value would be held strongly, against what the program has asked for. */
START_TEST(an_entry_of_a_weak_kind_is_a_fault) {
    shown_kind = ENTRIES | VLHGC_SLOT_WEAK;
    struct test_run run = run_in_child(show_a_slot);
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, "an entry with VLHGC_SLOT_WEAK");
    test_run_free(&run);
}
END_TEST

void add_special_tests(Suite *suite) {
    enum { ALIGNMENTS = 10 /* from 8 bytes to 4 KiB */ };
    TCase *tests = heap_case(suite, "special");
    tcase_add_loop_test(tests, a_struct_keeps_its_alignment_through_every_move, 0, 2 * WAY_COUNT);
    tcase_add_loop_test(tests, objects_of_any_size_get_any_alignment, 0, ALIGNMENTS);
    tcase_add_test(tests, an_aligned_tail_of_bytes_keeps_its_length);
    tcase_add_loop_test(tests, a_destructor_runs_once_and_after_the_finalizer, 0, 2 * WAY_COUNT);
    tcase_add_loop_test(tests, a_mark_destroys_objects_whose_cards_are_still_scanned, 0, 3);
    tcase_add_loop_test(tests, immovable_objects_make_room_when_they_die, 0, 2);
    tcase_add_test(tests, threads_allocate_special_objects_side_by_side);
    tcase_add_test(tests, a_bad_spec_is_refused_with_its_reason);
    tcase_add_test(tests, a_spec_may_be_longer_but_not_shorter);
    tcase_add_loop_test(tests, a_kind_that_is_unknown_or_not_allowed_is_a_fault, 0, 2);
    tcase_add_test(tests, an_entry_of_a_weak_kind_is_a_fault);
}
