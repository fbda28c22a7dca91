/* test-heap: scenarios against the public interface. */
#include "tests/heap/fixture.h"

Suite *test_suite(void) {
    Suite *suite = suite_create("heap");
    add_allocation_tests(suite);
    add_root_tests(suite);
    add_mistake_tests(suite);
    add_debugging_tests(suite);
    add_cycle_tests(suite);
    add_selection_tests(suite);
    add_sizing_tests(suite);
    add_memory_tests(suite);
    add_address_tests(suite);
    add_steering_tests(suite);
    add_pretenuring_tests(suite);
    add_pause_tests(suite);
    add_age_tests(suite);
    add_reference_tests(suite);
    add_table_tests(suite);
    add_ending_tests(suite);
    add_note_tests(suite);
    add_slot_tests(suite);
    add_callback_tests(suite);
    add_special_tests(suite);
    add_section_tests(suite);
    add_sleep_tests(suite);
    add_thread_tests(suite);
    add_worker_tests(suite);
    add_counter_tests(suite);
    add_statistics_tests(suite);
    add_hole_tests(suite);
    add_inspection_tests(suite);
    add_regression_tests(suite);
    return suite;
}
