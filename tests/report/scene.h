/* A report that is told of made-up cycles, so that every figure that it writes is known. */
#ifndef VLHGC_TESTS_REPORT_SCENE_H
#define VLHGC_TESTS_REPORT_SCENE_H

#include "gc/report/report.h"
#include "tests/support/support.h"

enum { SCENE_REGIONS = 6, SCENE_GROUPS = 4, MIB = 1 << 20 };

struct scene {
    struct options options;
    struct report *report;
    vlhgc_cycle cycle;
    uint64_t phase_ns[VLHGC_PHASE_COUNT];
    vlhgc_copy_forward_stats work;
    vlhgc_remembered_set_stats lists;
    vlhgc_global_stats global;
    vlhgc_mark_stats mark;
    vlhgc_collected set[SCENE_REGIONS];
    vlhgc_group_stats groups[SCENE_GROUPS];
    vlhgc_region_stats regions[SCENE_REGIONS];
};

extern struct scene scene;

/* Enters the test's folder, and sends standard error to the file "errors" there. The heap has
 * 64 regions of 1 MiB unless `options` says otherwise. */
void scene_open(const char *options);

/* Reports scene.cycle as the next pause. */
void scene_end_pause(vlhgc_cycle_kind kind, uint64_t start_us, uint64_t pause_us);

/* Closes the report, and reads a file. The text lasts until the next call. */
const char *scene_result(const char *file);

int occurrences(const char *text, const char *part);

void add_event_tests(Suite *suite);
void add_file_tests(Suite *suite);
void add_gclog_tests(Suite *suite);
void add_summary_tests(Suite *suite);

#endif
