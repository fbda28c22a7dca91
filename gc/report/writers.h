/* The three writers that report.c drives. docs/logs.md describes what they write. */
#ifndef VLHGC_REPORT_WRITERS_H
#define VLHGC_REPORT_WRITERS_H

#include "gc/report/output.h"
#include "gc/report/report.h"

enum { KIND_COUNT = VLHGC_GLOBAL + 1, REASON_COUNT = VLHGC_WHOLE_HEAP + 1 };

struct events {
    struct output *out;
    const struct options *options;
    struct map_row *rows; /* what a reader of the log knows of each region */
    size_t row_count;
    bool custom_policy;
};

void vlhgc_events_start(struct events *log);
void vlhgc_events_end(struct events *log);
void vlhgc_events_type(struct events *log, unsigned id, const char *name);
void vlhgc_events_detail(struct events *log, enum detail event, const uint64_t values[3]);
void vlhgc_events_pause(struct events *log, const vlhgc_region_stats *regions, size_t count);
void vlhgc_events_cycle(struct events *log, const vlhgc_cycle *cycle);

struct gclog {
    struct output *out;
    struct spaces {
        size_t eden, old, humongous;
    } before; /* regions at the start of the pause */
    bool marking;
    uint64_t mark_number, mark_start_ns; /* of the pause that started the mark */
};

void vlhgc_gclog_start(struct gclog *log, uint64_t region_bytes);
void vlhgc_gclog_pause(struct gclog *log, const vlhgc_region_stats *regions, size_t count);
void vlhgc_gclog_cycle(struct gclog *log, const vlhgc_cycle *cycle);

struct summary *vlhgc_summary_new(void); /* for free() to release */
void vlhgc_summary_add(struct summary *summary, const vlhgc_cycle *cycle);
void vlhgc_summary_print(const struct summary *summary, const struct options *options);

#endif
