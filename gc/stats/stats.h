/* The public statistics of <vlhgc/stats.h>: a copy of the collector's state, in the reference's
 * terms, for the policy, the logs and the program. Nothing below this folder knows of them, except
 * for the counters that a trace is handed.
 *
 * A heap may have very many regions, so only those that have changed are copied, and each group's
 * totals are kept by taking the old record out and putting the new one in. The world is stopped in
 * all these calls, except in the first three. */
#ifndef VLHGC_STATS_STATS_H
#define VLHGC_STATS_STATS_H

#include <vlhgc/policy.h>

#include "gc/mark/mark.h"

/* The sums over the records of one group's regions. */
struct group_totals {
    uint64_t regions, leaves, overflowed_regions, overflowed_leaves;
    uint64_t used_bytes, projected_bytes, deviation_bytes;
};

struct stats {
    struct space *space;
    struct remset *remset;
    const struct mark *marker;
    const struct outlook *outlook;

    /* The pause now running, or else the last one. `cycle` points into the rest. */
    vlhgc_cycle cycle;
    vlhgc_copy_forward_stats copy_forward;
    vlhgc_remembered_set_stats remembered_set;
    vlhgc_global_stats global;
    vlhgc_mark_stats mark;
    vlhgc_collected *collected;
    vlhgc_region_stats *regions;
    vlhgc_group_stats groups[MAX_GROUPS];
    size_t group_count; /* in the contexts used so far */

    uint64_t phase_ns[VLHGC_PHASE_COUNT];
    vlhgc_phase phase;
    uint64_t epoch_ns, phase_start_ns;

    struct group_totals totals[MAX_GROUPS];
    uint64_t collected_at_bytes;             /* by the space's `allocated_bytes` */
    uint64_t counted_objects, counted_bytes; /* of the mark, in earlier cycles */
    struct {
        vlhgc_reclaim_stats before, after;
    } mark_reclaim[MAX_GROUPS]; /* kept from a mark's end until its sweep is done */
};

/* ---- stats.c: cycles ---- */

void vlhgc_stats_lay_out(struct stats *stats, struct layout *layout, struct space *space);
void vlhgc_stats_init(struct stats *stats, struct remset *remset, const struct mark *marker,
                      const struct outlook *outlook);
void vlhgc_stats_use_context(struct stats *stats, unsigned context);

/* Brings the sizes in `global` up to date. It needs only the heap's lock. */
void vlhgc_stats_refresh(struct stats *stats);

void vlhgc_stats_begin_cycle(struct stats *stats, vlhgc_cycle_kind kind, vlhgc_cause cause,
                             uint64_t start_ns, uint64_t stop_ns);
void vlhgc_stats_phase(struct stats *stats, vlhgc_phase phase);

/* What the policy was asked and answered, and how many of its choices were wrong. */
void vlhgc_stats_selection(struct stats *stats, const vlhgc_snapshot *snapshot,
                           const vlhgc_selection *selection, uint64_t faults);

void vlhgc_stats_eden_resized(struct stats *stats, int64_t region_change);

/* The global mark expects to read so many bytes. */
void vlhgc_stats_mark_started(struct stats *stats, uint64_t expected_bytes);

/* Counts what the mark has read since the last call, beside the program too. */
void vlhgc_stats_mark_progressed(struct stats *stats);

void vlhgc_stats_end_cycle(struct stats *stats);

/* ---- regions.c ---- */

/* Copies the regions that have changed. */
void vlhgc_stats_publish(struct stats *stats);

/* The same after every region has aged. Each one's projection falls by its new group's rate. */
void vlhgc_stats_tick(struct stats *stats);

/* ---- groups.c ---- */

/* The set has been formed, and then it has been swept. */
void vlhgc_stats_before_collection(struct stats *stats, const struct collection_set *set);
void vlhgc_stats_after_collection(struct stats *stats, const struct collection_set *set,
                                  const vlhgc_transfer *transfers, size_t transfer_count,
                                  bool compacted);

/* Between the two steps of a mark's end; and at the end of its sweep. */
void vlhgc_stats_mark_finished(struct stats *stats);
void vlhgc_stats_sweep_ended(struct stats *stats);

/* ---- For this folder alone ---- */

/* Takes a region's record out of its group's totals, so that it can be changed, and puts it back.
 */
vlhgc_region_stats *vlhgc_stats_open_record(struct stats *stats, region_id r);
void vlhgc_stats_close_record(struct stats *stats, const vlhgc_region_stats *record);

/* Fills in what each group has at the end of a cycle. */
void vlhgc_stats_sum_up_groups(struct stats *stats);

#endif
