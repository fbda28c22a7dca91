/* Programs compile <vlhgc/inline.h> into themselves. These are the offsets and encodings that
 * programs already built rely on, spelled as numbers: a change that fails here breaks them. */
#include "tests/support/support.h"

#include <vlhgc/runtime.h>
#include <vlhgc/stats.h>
#include <vlhgc/threads.h>

#define assert_field(type, field, offset, bytes)                 \
    do {                                                         \
        ck_assert_uint_eq(offsetof(type, field), offset);        \
        ck_assert_uint_eq(sizeof(((type *)NULL)->field), bytes); \
    } while (0)

START_TEST(fields_stay_where_they_are) {
    assert_field(struct vlhgc_mutator, top_, 0, 8);
    assert_field(struct vlhgc_mutator, limit_, 8, 8);
    assert_field(struct vlhgc_mutator, frames_, 16, 8);
    assert_field(struct vlhgc_mutator, heap_start_, 24, 8);
    assert_field(struct vlhgc_mutator, heap_bytes_, 32, 8);
    assert_field(struct vlhgc_mutator, value_mask_, 40, 8);
    assert_field(struct vlhgc_mutator, value_start_, 48, 8);
    assert_field(struct vlhgc_mutator, regions_, 56, 8);
    assert_field(struct vlhgc_mutator, cards_, 64, 8);
    assert_field(struct vlhgc_mutator, region_shift_, 72, 1);
    assert_field(struct vlhgc_mutator, stop_, 73, 1);

    assert_field(struct vlhgc_frame_, previous, 0, 8);
    assert_field(struct vlhgc_frame_, newest, 8, 8);
    assert_field(struct vlhgc_frame_, slots, 16, 8);
    assert_field(struct vlhgc_frame_, count, 24, 8);
    assert_field(struct vlhgc_frame_, name, 32, 8);
    ck_assert_uint_eq(sizeof(struct vlhgc_frame_), 40);

    assert_field(vlhgc_type, code_, 0, 8);
    assert_field(vlhgc_type, fixed_bytes_, 8, 4);
    assert_field(vlhgc_type, element_bytes_, 12, 4);
    ck_assert_uint_eq(sizeof(vlhgc_type), 16);
    ck_assert_uint_eq(sizeof(vlhgc_error), 512);

    assert_field(vlhgc_field, offset, 0, 8);
    assert_field(vlhgc_field, kind, 8, 4);
    assert_field(vlhgc_field, name, 16, 8);
    ck_assert_uint_eq(sizeof(vlhgc_field), 24);
}
END_TEST

#define assert_offset(type, field, offset) ck_assert_uint_eq(offsetof(type, field), offset)

/* abidiff says nothing at all about a struct of growing.abignore once it has grown. */
START_TEST(structs_that_grow_keep_their_released_fields) {
    assert_offset(vlhgc_global_stats, size, 0);
    assert_offset(vlhgc_global_stats, gc_count, 8);
    assert_offset(vlhgc_global_stats, increment_count, 16);
    assert_offset(vlhgc_global_stats, previous_pgc_per_gmp_count, 24);
    assert_offset(vlhgc_global_stats, pgc_count_since_gmp_end, 32);
    assert_offset(vlhgc_global_stats, representative_pgc_per_gmp_count, 40);
    assert_offset(vlhgc_global_stats, gmp_time_us, 48);
    assert_offset(vlhgc_global_stats, avg_pgc_time_us, 56);
    assert_offset(vlhgc_global_stats, avg_pgc_interval_us, 64);
    assert_offset(vlhgc_global_stats, reserved_size_bytes, 72);
    assert_offset(vlhgc_global_stats, free_tenure_bytes, 80);
    assert_offset(vlhgc_global_stats, eden_region_change, 88);
    assert_offset(vlhgc_global_stats, ready_to_resize_at_global_end, 96);
    assert_offset(vlhgc_global_stats, partial_count, 104);
    assert_offset(vlhgc_global_stats, mark_increment_count, 112);
    assert_offset(vlhgc_global_stats, global_count, 120);
    assert_offset(vlhgc_global_stats, completed_mark_count, 128);
    assert_offset(vlhgc_global_stats, allocated_bytes, 136);
    assert_offset(vlhgc_global_stats, total_pause_us, 144);
    assert_offset(vlhgc_global_stats, used_bytes, 152);
    assert_offset(vlhgc_global_stats, committed_bytes, 160);
    assert_offset(vlhgc_global_stats, capacity_bytes, 168);
    assert_offset(vlhgc_global_stats, limit_bytes, 176);
    assert_offset(vlhgc_global_stats, eden_bytes, 184);
    assert_offset(vlhgc_global_stats, outside_bytes, 192);
    assert_offset(vlhgc_global_stats, pretenured_bytes, 200);

    assert_offset(vlhgc_cycle, size, 0);
    assert_offset(vlhgc_cycle, kind, 8);
    assert_offset(vlhgc_cycle, cause, 12);
    assert_offset(vlhgc_cycle, compacted, 16);
    assert_offset(vlhgc_cycle, swept, 17);
    assert_offset(vlhgc_cycle, start_ns, 24);
    assert_offset(vlhgc_cycle, pause_ns, 32);
    assert_offset(vlhgc_cycle, phase_ns, 40);
    assert_offset(vlhgc_cycle, used_before_bytes, 48);
    assert_offset(vlhgc_cycle, region_bytes, 56);
    assert_offset(vlhgc_cycle, max_age, 64);
    assert_offset(vlhgc_cycle, copy_forward, 72);
    assert_offset(vlhgc_cycle, remembered_set, 80);
    assert_offset(vlhgc_cycle, global, 88);
    assert_offset(vlhgc_cycle, mark, 96);
    assert_offset(vlhgc_cycle, snapshot, 104);
    assert_offset(vlhgc_cycle, selection, 112);
    assert_offset(vlhgc_cycle, policy_faults, 120);
    assert_offset(vlhgc_cycle, collection_set, 128);
    assert_offset(vlhgc_cycle, collection_set_count, 136);
    assert_offset(vlhgc_cycle, transfers, 144);
    assert_offset(vlhgc_cycle, transfer_count, 152);
    assert_offset(vlhgc_cycle, groups, 160);
    assert_offset(vlhgc_cycle, group_count, 168);
    assert_offset(vlhgc_cycle, regions, 176);
    assert_offset(vlhgc_cycle, region_count, 184);
    assert_offset(vlhgc_cycle, stop_ns, 192);

    assert_offset(vlhgc_type_spec, name, 0);
    assert_offset(vlhgc_type_spec, fixed_bytes, 8);
    assert_offset(vlhgc_type_spec, fields, 16);
    assert_offset(vlhgc_type_spec, field_count, 24);
    assert_offset(vlhgc_type_spec, tail, 32);
    assert_offset(vlhgc_type_spec, tail_kind, 40);
    assert_offset(vlhgc_type_spec, immovable, 44);
    assert_offset(vlhgc_type_spec, concurrent, 45);
    assert_offset(vlhgc_type_spec, alignment, 48);
    assert_offset(vlhgc_type_spec, trace, 56);
    assert_offset(vlhgc_type_spec, trace_range, 64);
    assert_offset(vlhgc_type_spec, destructor, 72);
    assert_offset(vlhgc_type_spec, data, 80);
}
END_TEST

START_TEST(headers_keep_their_encoding) {
    ck_assert_uint_eq(vlhgc_plain_header_(0, 0), 0x0000000400000000);
    ck_assert_uint_eq(vlhgc_plain_header_(2, 5), 0x0000000c00000008);
    ck_assert_uint_eq(vlhgc_typed_header_(16, 0), 0x0000000400100022);
    ck_assert_uint_eq(vlhgc_typed_header_(0xabcd, 21), 0x00000008abcd000e);
    ck_assert_uint_eq(vlhgc_header_bytes_(0x00000009abcd000e), 32);
    ck_assert_uint_eq(vlhgc_header_type_(0x00000009abcd000e), 0xabcd);
    ck_assert_uint_eq(vlhgc_header_payload_(0x00000009abcd000e), 21);
    ck_assert_uint_eq(vlhgc_header_type_(0x0000000c00100008), 0);
}
END_TEST

START_TEST(constants_keep_their_values) {
    ck_assert_uint_eq(VLHGC_CARD_SHIFT_, 7);
    ck_assert_uint_eq(VLHGC_WANTED_, 1);
    ck_assert_uint_eq(VLHGC_FIRST_TYPE_ID, 16);
    ck_assert_uint_eq(VLHGC_MAX_OBJECT_BYTES, 0x1fffffff0);
    ck_assert_uint_eq(VLHGC_NO_TAIL, 0);
    ck_assert_uint_eq(VLHGC_REFERENCE_TAIL, UINT64_MAX);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("layout");
    TCase *tests = test_case(suite, "layout");
    tcase_add_test(tests, fields_stay_where_they_are);
    tcase_add_test(tests, structs_that_grow_keep_their_released_fields);
    tcase_add_test(tests, headers_keep_their_encoding);
    tcase_add_test(tests, constants_keep_their_values);
    return suite;
}
