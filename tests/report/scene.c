#include "tests/report/scene.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct scene scene;

void scene_open(const char *options) {
    ck_assert_int_eq(chdir(test_folder()), 0);
    int errors = open("errors", O_WRONLY | O_CREAT | O_APPEND, 0600);
    ck_assert_int_eq(dup2(errors, STDERR_FILENO), STDERR_FILENO);
    close(errors);

    vlhgc_error error;
    vlhgc_options_init(&scene.options);
    ck_assert(vlhgc_options_parse(&scene.options, "heap_limit=64M region_size=1M workers=2", false,
                                  &error));
    ck_assert_msg(vlhgc_options_parse(&scene.options, options, false, &error), "%s", error.message);
    scene.cycle = (vlhgc_cycle){.phase_ns = scene.phase_ns,
                                .region_bytes = scene.options.region_size,
                                .copy_forward = &scene.work,
                                .remembered_set = &scene.lists,
                                .global = &scene.global,
                                .mark = &scene.mark,
                                .collection_set = scene.set,
                                .groups = scene.groups,
                                .group_count = SCENE_GROUPS,
                                .regions = scene.regions,
                                .region_count = SCENE_REGIONS};
    scene.report = vlhgc_report_open(&scene.options);
    ck_assert_ptr_nonnull(scene.report);
}

void scene_end_pause(vlhgc_cycle_kind kind, uint64_t start_us, uint64_t pause_us) {
    scene.cycle.kind = kind;
    scene.cycle.start_ns = start_us * 1000;
    scene.cycle.pause_ns = pause_us * 1000;
    scene.global.gc_count++;
    vlhgc_report_cycle(scene.report, &scene.cycle);
}

const char *scene_result(const char *file) {
    static char *text;
    vlhgc_report_close(scene.report);
    scene.report = NULL;
    free(text);
    return text = test_read(file);
}

int occurrences(const char *text, const char *part) {
    int count = 0;
    for (size_t bytes = strlen(part); *text; text++)
        count += *text == *part && strncmp(text, part, bytes) == 0;
    return count;
}

Suite *test_suite(void) {
    Suite *suite = suite_create("report");
    add_event_tests(suite);
    add_file_tests(suite);
    add_gclog_tests(suite);
    add_summary_tests(suite);
    return suite;
}
