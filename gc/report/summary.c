/* Adds up the cycles, and prints them for a person. Only integers are formatted, as a locale would
 * change the point of a double. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "gc/report/writers.h"
#include "lib/basics.h"
#include "lib/bits.h"
#include "lib/clock.h"
#include "lib/system.h"

/* Each doubling of a pause is cut into 32 buckets: a percentile is right to about 3%, and memory
 * does not grow with the run. */
enum { BUCKET_BITS = 5 };

struct summary {
    struct pauses {
        uint64_t count, total_ns, longest_ns, buckets[64 << BUCKET_BITS];
    } pauses[KIND_COUNT];
    uint64_t start_ns, regions[REASON_COUNT];
    uint64_t copied_bytes, in_place_bytes, aborts, overflows, most_workers, most_committed_bytes;
    vlhgc_global_stats last;
};

struct summary *vlhgc_summary_new(void) {
    struct summary *summary = calloc(1, sizeof *summary);
    if (summary)
        summary->start_ns = clock_ns();
    return summary;
}

/* A quantity with its unit. Returned by value, it lasts to the end of the caller's statement. */
struct quantity {
    char text[32];
};

/* The position of a pause's top bit, and then the bits that follow it. */
static size_t bucket_of(uint64_t ns) {
    unsigned shift = highest_bit(ns | 1U << BUCKET_BITS) - BUCKET_BITS;
    return ((size_t)shift << BUCKET_BITS) + (ns >> shift);
}

static uint64_t bucket_top_ns(size_t bucket) {
    size_t shift = max_of(bucket >> BUCKET_BITS, 1) - 1;
    return ((bucket - (shift << BUCKET_BITS) + 1) << shift) - 1;
}

/* By nearest rank. There is at least one pause. */
static uint64_t percentile_ns(const struct pauses *pauses, uint64_t percent) {
    uint64_t rank = divide_up(pauses->count * percent, 100);
    size_t bucket = 0;
    for (; pauses->buckets[bucket] < rank; bucket++)
        rank -= pauses->buckets[bucket];
    return min_of(bucket_top_ns(bucket), pauses->longest_ns);
}

void vlhgc_summary_add(struct summary *summary, const vlhgc_cycle *cycle) {
    struct pauses *pauses = &summary->pauses[cycle->kind];
    pauses->count++;
    pauses->total_ns += cycle->pause_ns;
    pauses->longest_ns = max_of(pauses->longest_ns, cycle->pause_ns);
    pauses->buckets[bucket_of(cycle->pause_ns)]++;
    for (size_t i = 0; i < cycle->collection_set_count; i++)
        if (vlhgc_reason_name(cycle->collection_set[i].reason))
            summary->regions[cycle->collection_set[i].reason]++;
    const vlhgc_copy_forward_stats *work = cycle->copy_forward;
    summary->copied_bytes += work->copy_bytes;
    summary->in_place_bytes += cycle->kind == VLHGC_MARK_INCREMENT ? 0 : work->scan_bytes;
    summary->aborts += work->aborted;
    summary->overflows += cycle->remembered_set->lists_overflowed;
    summary->most_workers = max_of(summary->most_workers, work->workers);
    summary->most_committed_bytes =
        max_of(summary->most_committed_bytes, cycle->global->committed_bytes);
    summary->last = *cycle->global;
}

/* With one decimal, in the largest unit that leaves a whole part. `units` ends with NULL. */
static struct quantity in_units(double value, double step, const char *const *units) {
    for (; value >= step && units[1]; units++)
        value /= step;
    uint64_t tenths = (uint64_t)(value * 10 + 0.5);
    struct quantity result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 ".%" PRIu64 "%s", tenths / 10, tenths % 10,
             *units);
    return result;
}

static struct quantity size(uint64_t bytes) {
    return in_units((double)bytes / 1024, 1024, (const char *[]){" KiB", " MiB", " GiB", NULL});
}

static struct quantity duration(uint64_t ns) {
    return in_units((double)ns / 1000, 1000, (const char *[]){" us", " ms", " s", NULL});
}

static struct quantity share(uint64_t part, uint64_t whole) {
    return in_units(100 * ratio(part, whole), 1, (const char *[]){"%", NULL});
}

static void print_pauses(const struct summary *summary) {
    fprintf(stderr, "  %-15s%7s%10s%10s%10s%10s%10s\n", "pauses", "count", "median", "p90", "p99",
            "longest", "total");
    for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
        const struct pauses *pauses = &summary->pauses[kind];
        fprintf(stderr, "  %-15s%7" PRIu64, vlhgc_kind_name(kind), pauses->count);
        if (pauses->count)
            fprintf(stderr, "%10s%10s%10s%10s%10s", duration(percentile_ns(pauses, 50)).text,
                    duration(percentile_ns(pauses, 90)).text,
                    duration(percentile_ns(pauses, 99)).text, duration(pauses->longest_ns).text,
                    duration(pauses->total_ns).text);
        fputc('\n', stderr);
    }
}

static void print_work(const struct summary *summary, const struct options *options) {
    fprintf(stderr, "  allocated      %s up to the last pause\n",
            size(summary->last.allocated_bytes).text);
    if (summary->last.pretenured_bytes)
        fprintf(stderr, "  pretenured     %s of that\n", size(summary->last.pretenured_bytes).text);
    fprintf(stderr, "  survivors      %s copied, %s marked in place\n",
            size(summary->copied_bytes).text, size(summary->in_place_bytes).text);
    fputs("  regions chosen", stderr);
    const char *separator = "";
    for (unsigned reason = 0; reason < REASON_COUNT; reason++) {
        if (!summary->regions[reason] && reason != VLHGC_NURSERY)
            continue;
        fprintf(stderr, "%s %" PRIu64 " %s", separator, summary->regions[reason],
                vlhgc_reason_name(reason));
        separator = ",";
    }
    fprintf(stderr, "\n  workers        at most %" PRIu64 " of %" PRIu64 " in one pause\n",
            summary->most_workers, options->workers);
    fprintf(stderr, "  global marks   %" PRIu64 " completed\n", summary->last.completed_mark_count);
    fprintf(stderr,
            "  out of room    %" PRIu64 " aborted copies, %" PRIu64 " card list overflows\n",
            summary->aborts, summary->overflows);
    fprintf(stderr, "  heap           %s used after the last pause, at most %s committed\n",
            size(summary->last.used_bytes).text, size(summary->most_committed_bytes).text);
    fprintf(stderr, "  limit          %s, in regions of %s\n", size(options->heap_limit).text,
            size(options->region_size).text);
}

void vlhgc_summary_print(const struct summary *summary, const struct options *options) {
    uint64_t elapsed_ns = clock_ns() - summary->start_ns, count = 0, paused_ns = 0;
    for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
        count += summary->pauses[kind].count;
        paused_ns += summary->pauses[kind].total_ns;
    }
    vlhgc_system_lock_stream(stderr, true);
    fprintf(stderr, "vlhgc: %" PRIu64 " pause%s took %s of %s (%s of the time)\n", count,
            count == 1 ? "" : "s", duration(paused_ns).text, duration(elapsed_ns).text,
            share(paused_ns, elapsed_ns).text);
    if (count) {
        print_pauses(summary);
        print_work(summary, options);
    }
    vlhgc_system_lock_stream(stderr, false);
}
