/* Tells each cycle in G1's words. Those readers match whole phrases, so the wording is fixed.
 * Only integers are formatted, as a locale would change the point of a double. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "gc/report/writers.h"

enum { KIB = 1 << 10, MIB = 1 << 20, MAX_LINE_BYTES = 512 };

#define GC "GC(%" PRIu64 ") "
#define THOUSANDTHS "%" PRIu64 ".%03" PRIu64
#define SPLIT(thousandths) (thousandths) / 1000, (thousandths) % 1000

static const char *const cause_names[] = {"Eden Full", "Mark Due", "Heap Full", "Outside Memory",
                                          "System",    "Idle",     "Stress",    "Dirty Cards"};

__attribute__((format(printf, 4, 5))) static void line(struct gclog *log, uint64_t time_ns,
                                                       const char *tags, const char *format, ...) {
    char *text = output_room(log->out, MAX_LINE_BYTES);
    text += sprintf(text, "[" THOUSANDTHS "s][info][%s] ", SPLIT(time_ns / 1000000), tags);
    va_list arguments;
    va_start(arguments, format);
    log->out->top = put_text(text + vsprintf(text, format, arguments), "\n");
    va_end(arguments);
}

void vlhgc_gclog_start(struct gclog *log, uint64_t region_bytes) {
    bool whole_mib = region_bytes >= MIB;
    line(log, 0, "gc,init", "Version: libvlhgc %s", vlhgc_version());
    line(log, 0, "gc,init", "Heap Region Size: %" PRIu64 "%s",
         region_bytes / (whole_mib ? MIB : KIB), whole_mib ? "M" : "K");
}

static struct spaces count_regions(const vlhgc_region_stats *regions, size_t count) {
    struct spaces spaces = {0};
    for (const vlhgc_region_stats *region = regions; region < regions + count; region++) {
        if (region->kind == VLHGC_REGION_SMALL)
            ++*(region->eden ? &spaces.eden : &spaces.old);
        else if (region->kind != VLHGC_REGION_FREE)
            spaces.humongous++;
    }
    return spaces;
}

void vlhgc_gclog_pause(struct gclog *log, const vlhgc_region_stats *regions, size_t count) {
    log->before = count_regions(regions, count);
}

static const char *pause_name(const struct gclog *log, const vlhgc_cycle *cycle) {
    if (cycle->kind == VLHGC_GLOBAL)
        return "Full";
    if (cycle->kind == VLHGC_MARK_INCREMENT && cycle->mark->started)
        return "Initial Mark";
    if (cycle->kind == VLHGC_MARK_INCREMENT)
        return log->marking ? "Remark" : "Cleanup";
    for (size_t i = 0; i < cycle->collection_set_count; i++)
        if (cycle->collection_set[i].reason != VLHGC_NURSERY)
            return "Mixed";
    return "Young";
}

static void write_region_counts(struct gclog *log, const vlhgc_cycle *cycle, uint64_t number) {
    struct spaces before = log->before, after = count_regions(cycle->regions, cycle->region_count);
    uint64_t end_ns = cycle->start_ns + cycle->pause_ns;
    line(log, end_ns, "gc,heap", GC "Eden regions: %zu->%zu(%" PRIu64 ")", number, before.eden,
         after.eden, cycle->global->eden_bytes / cycle->region_bytes);
    line(log, end_ns, "gc,heap", GC "Old regions: %zu->%zu", number, before.old, after.old);
    line(log, end_ns, "gc,heap", GC "Humongous regions: %zu->%zu", number, before.humongous,
         after.humongous);
}

static void write_pause(struct gclog *log, const vlhgc_cycle *cycle, uint64_t number) {
    const char *name = pause_name(log, cycle), *cause = cause_names[cycle->cause];
    uint64_t end_ns = cycle->start_ns + cycle->pause_ns;
    line(log, cycle->start_ns, "gc,start", GC "Pause %s (%s)", number, name, cause);
    if (cycle->copy_forward->aborted)
        line(log, end_ns, "gc", GC "To-space exhausted", number);
    /* Readers take regions below 1M to have the size 0. */
    if (cycle->kind != VLHGC_MARK_INCREMENT && cycle->region_bytes >= MIB)
        write_region_counts(log, cycle, number);
    line(log, end_ns, "gc",
         GC "Pause %s (%s) %" PRIu64 "K->%" PRIu64 "K(%" PRIu64 "K) " THOUSANDTHS "ms", number,
         name, cause, cycle->used_before_bytes / KIB, cycle->global->used_bytes / KIB,
         cycle->global->capacity_bytes / KIB, SPLIT((cycle->pause_ns + 999) / 1000));
}

static void end_mark(struct gclog *log, uint64_t time_ns) {
    enum { LEAST_US = 10 }; /* a shorter cycle would be read as the start of another */
    if (!log->marking)
        return;
    uint64_t span_us = (time_ns - log->mark_start_ns) / 1000;
    line(log, time_ns, "gc", GC "Concurrent Mark Cycle " THOUSANDTHS "ms", log->mark_number,
         SPLIT(span_us < LEAST_US ? LEAST_US : span_us));
    log->marking = false;
}

void vlhgc_gclog_cycle(struct gclog *log, const vlhgc_cycle *cycle) {
    uint64_t number = cycle->global->gc_count - 1; /* HotSpot counts from 0 */
    if (cycle->kind == VLHGC_GLOBAL) {
        end_mark(log, cycle->start_ns);
    } else if (cycle->mark->started) {
        log->marking = true;
        log->mark_number = number;
        log->mark_start_ns = cycle->start_ns;
        line(log, cycle->start_ns, "gc", GC "Concurrent Mark Cycle", number);
    }
    write_pause(log, cycle, number);
    if (cycle->mark->finished)
        end_mark(log, cycle->start_ns + cycle->pause_ns);
}
