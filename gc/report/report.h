/* Everything that a heap writes down: the event log, the HotSpot-style log and the summary.
 *
 * It reads only the public statistics. The caller holds the heap's lock. A file that cannot be
 * written gives one warning on standard error and is closed. */
#ifndef VLHGC_REPORT_REPORT_H
#define VLHGC_REPORT_REPORT_H

#include <vlhgc/policy.h>

#include "gc/options/options.h"

struct report;

/* Opens what the options ask for, whose `auto` sizes and workers are settled, and writes the
 * first lines. NULL without memory. `options` outlives the report. */
struct report *vlhgc_report_open(const struct options *options);
void vlhgc_report_close(struct report *report);

/* The start of a pause, with the regions as the program left them; then its end. */
void vlhgc_report_pause(struct report *report, const vlhgc_region_stats *regions, size_t count);
void vlhgc_report_cycle(struct report *report, const vlhgc_cycle *cycle);

void vlhgc_report_type(struct report *report, unsigned id, const char *name);

/* Whether the program's own policy has taken the place of the one in the options. */
void vlhgc_report_custom_policy(struct report *report, bool custom);

/* Before fork, and after it in the child, whose new log must be told the types again. */
void vlhgc_report_flush(struct report *report);
void vlhgc_report_forked(struct report *report);

/* The events of `log_level=objects`. Objects and slots are offsets from the start of the heap, and
 * an object's is that of its first field. Events in a pause come before that pause's cycle. */
enum detail {
    DETAIL_ALLOCATE,  /* object, bytes, type id */
    DETAIL_STORE,     /* slot, target object, card: 0 not needed, 1 dirtied, 2 already dirty */
    DETAIL_SCAN_CARD, /* card, region whose list named it or NO_DETAIL if it was dirty */
    DETAIL_REMEMBER,  /* card, region whose list gains it */
    DETAIL_FORGET,    /* card, region whose list loses it in the clearing pass */
    DETAIL_MOVE,      /* object, new object */
    DETAIL_KEEP,      /* object: it survived in place */
    DETAIL_UPDATE,    /* slot outside the set, old target, new target */
    DETAIL_DIE,       /* object */
    DETAIL_REFER      /* survivor, one of its slots, the target, all as the trace left them */
};
#define NO_DETAIL UINT64_MAX

void vlhgc_report_detail(struct report *report, enum detail event, uint64_t a, uint64_t b,
                         uint64_t c);

#endif
