/* Hands each event to the writers that are on, and decides when their text reaches the files.
 *
 * The logs must be whole at exit even if the heap is never freed. The hook that sees to that runs
 * without the heap's lock while other threads may be collecting, hence the mutex. */
#include "gc/report/report.h"

#include <pthread.h>
#include <stdlib.h>

#include "gc/report/writers.h"
#include "lib/exit.h"
#include "lib/system.h"

/* A crash loses only cycles that ended within this time of the last write. */
enum { FLUSH_INTERVAL_NS = 10 * 1000 * 1000 };

struct report {
    const struct options *options;
    bool active;   /* any of the three is asked for */
    bool finished; /* no hook is left to flush what is written now */
    pthread_mutex_t mutex;
    struct exit_hook at_exit;
    int pid;
    uint64_t next_flush_ns;
    struct events log;
    struct gclog gclog;
    struct summary *summary;
};

static void flush_files(struct report *report) {
    vlhgc_output_flush(report->log.out);
    vlhgc_output_flush(report->gclog.out);
}

static void open_files(struct report *report, const char *log_path, const char *gclog_path) {
    report->pid = vlhgc_system_process_id();
    report->log = (struct events){.out = vlhgc_output_open(log_path),
                                  .options = report->options,
                                  .custom_policy = report->log.custom_policy};
    if (report->log.out)
        vlhgc_events_start(&report->log);
    report->gclog = (struct gclog){.out = vlhgc_output_open(gclog_path)};
    if (report->gclog.out)
        vlhgc_gclog_start(&report->gclog, report->options->region_size);
    flush_files(report);
}

static void close_files(struct report *report) {
    vlhgc_output_close(report->log.out);
    vlhgc_output_close(report->gclog.out);
    free(report->log.rows);
}

static bool works(const struct output *out) {
    return out && out->fd >= 0;
}

static bool enter(struct report *report) {
    if (report->active)
        pthread_mutex_lock(&report->mutex);
    return report->active;
}

static void leave(struct report *report) {
    if (report->finished)
        flush_files(report);
    pthread_mutex_unlock(&report->mutex);
}

/* Runs once: at exit, or when the heap is freed. */
static void finish(void *data) {
    struct report *report = data;
    if (report->pid != vlhgc_system_process_id())
        return; /* a child that the heap was not told of: the text is its parent's */
    enter(report);
    if (report->summary)
        vlhgc_summary_print(report->summary, report->options);
    if (works(report->log.out))
        vlhgc_events_end(&report->log);
    report->finished = true;
    leave(report);
}

struct report *vlhgc_report_open(const struct options *options) {
    struct report *report = malloc(sizeof *report);
    if (!report)
        return NULL;
    *report = (struct report){.options = options,
                              .active = *options->log || *options->gclog || options->summary,
                              .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .summary = options->summary ? vlhgc_summary_new() : NULL};
    if ((options->summary && !report->summary) ||
        (report->active && !vlhgc_exit_hook_add(&report->at_exit, finish, report))) {
        free(report->summary);
        free(report);
        return NULL;
    }
    open_files(report, options->log, options->gclog);
    return report;
}

void vlhgc_report_close(struct report *report) {
    if (!report)
        return;
    if (report->active)
        vlhgc_exit_hook_run(&report->at_exit);
    close_files(report);
    pthread_mutex_destroy(&report->mutex);
    free(report->summary);
    free(report);
}

void vlhgc_report_pause(struct report *report, const vlhgc_region_stats *regions, size_t count) {
    if (!enter(report))
        return;
    if (works(report->log.out))
        vlhgc_events_pause(&report->log, regions, count);
    if (works(report->gclog.out))
        vlhgc_gclog_pause(&report->gclog, regions, count);
    leave(report);
}

void vlhgc_report_cycle(struct report *report, const vlhgc_cycle *cycle) {
    if (!enter(report))
        return;
    if (works(report->log.out))
        vlhgc_events_cycle(&report->log, cycle);
    if (works(report->gclog.out))
        vlhgc_gclog_cycle(&report->gclog, cycle);
    if (report->summary)
        vlhgc_summary_add(report->summary, cycle);
    uint64_t end_ns = cycle->start_ns + cycle->pause_ns;
    bool crash_expected = report->options->verify || report->options->stress;
    if (end_ns >= report->next_flush_ns || crash_expected) {
        flush_files(report);
        report->next_flush_ns = end_ns + FLUSH_INTERVAL_NS;
    }
    leave(report);
}

void vlhgc_report_type(struct report *report, unsigned id, const char *name) {
    if (!enter(report))
        return;
    if (works(report->log.out))
        vlhgc_events_type(&report->log, id, name);
    leave(report);
}

void vlhgc_report_detail(struct report *report, enum detail event, uint64_t a, uint64_t b,
                         uint64_t c) {
    if (!enter(report))
        return;
    if (works(report->log.out) && report->options->log_level == LOG_OBJECTS)
        vlhgc_events_detail(&report->log, event, (const uint64_t[]){a, b, c});
    leave(report);
}

void vlhgc_report_custom_policy(struct report *report, bool custom) {
    report->log.custom_policy = custom;
}

void vlhgc_report_flush(struct report *report) {
    if (!enter(report))
        return;
    flush_files(report);
    leave(report);
}

/* A child has files of its own only where the path holds %p. */
static const char *child_path(const char *pattern) {
    return strstr(pattern, "%p") ? pattern : "";
}

void vlhgc_report_forked(struct report *report) {
    close_files(report);
    open_files(report, child_path(report->options->log), child_path(report->options->gclog));
}
