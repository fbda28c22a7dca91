/* What the collector measures. The event log holds the same fields under the same names.
 *
 * The library owns these structs. Later releases may add fields at the end of those that have a
 * `size`, give a meaning to `reserved_` fields, and add values to enums. */
#ifndef VLHGC_STATS_H
#define VLHGC_STATS_H

#include <vlhgc.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Regions ---- */

typedef enum vlhgc_region_kind {
    VLHGC_REGION_FREE,
    VLHGC_REGION_SMALL, /* holds objects of up to half a region */
    VLHGC_REGION_SPINE, /* starts a large object, and speaks for its leaves */
    VLHGC_REGION_LEAF   /* continues one; only `kind` and `spine` mean anything */
} vlhgc_region_kind;

/* A region may be collected only while its card list is accurate. */
typedef enum vlhgc_list_state {
    VLHGC_LIST_ACCURATE,
    VLHGC_LIST_OVERFLOWED, /* dropped: too long, or the pool ran out */
    VLHGC_LIST_STABLE,     /* dropped: not worth its upkeep */
    VLHGC_LIST_REBUILDING  /* being filled again by the global mark */
} vlhgc_list_state;

typedef struct vlhgc_region_stats {
    uint8_t kind;       /* a vlhgc_region_kind */
    uint8_t list_state; /* a vlhgc_list_state */
    bool eden, pinned;
    bool defragment_target;
    bool collected; /* in the set of the collection now running */
    uint16_t group; /* context * (max_age + 1) + age */
    uint32_t spine; /* of a leaf */
    uint32_t leaves;
    uint64_t cards;                         /* entries in its card list */
    uint64_t used_bytes;                    /* in objects not known to be dead */
    uint64_t dark_matter_bytes;             /* in gaps too small to use; the rest is free */
    uint64_t projected_live_bytes;          /* used bytes, decayed by the survival rates */
    uint64_t previous_projected_live_bytes; /* before the last decay */
    int64_t projection_deviation_bytes;     /* used minus projected, at its last sweep */
    uint64_t allocation_age_bytes;          /* allocated since its objects were, on average */
    uint64_t reserved_[1];
} vlhgc_region_stats;

/* ---- Compact groups ---- */

/* A group's regions around one sweep. "Reclaimable" regions are those that it swept. Afterwards,
 * regions that were freed no longer count, and those taken for survivors do not count yet. */
typedef struct vlhgc_reclaim_stats {
    uint64_t region_count, leaf_count; /* region counts include leaves */
    uint64_t reclaimable_region_count, reclaimable_leaf_count;
    uint64_t free_bytes, dark_matter_bytes, consumed_bytes; /* in the reclaimable regions */
    uint64_t overflow_region_count, overflow_leaf_count;    /* without an accurate card list */
} vlhgc_reclaim_stats;

/* Rates persist from cycle to cycle; the rest describes the last one. */
typedef struct vlhgc_group_stats {
    double historical_survival_rate, weighted_survival_rate;
    double projected_instantaneous_survival_rate;
    double projected_instantaneous_survival_rate_per_age_unit;
    double projected_instantaneous_survival_rate_this_pgc_per_age_unit;
    bool stats_have_been_updated_this_cycle;
    uint64_t measured_live_bytes_before_collect_in_collected_set;
    uint64_t projected_live_bytes_before_collect_in_collected_set;
    uint64_t projected_live_bytes_after_previous_pgc_in_collected_set;
    uint64_t projected_live_bytes_after_previous_pgc_in_collected_set_for_eden_fraction;
    uint64_t projected_live_bytes_after_previous_pgc_in_collected_set_for_non_eden_fraction;
    uint64_t measured_live_bytes_before_collect_in_group;
    uint64_t projected_live_bytes_before_collect_in_group;
    uint64_t measured_live_bytes_after_collect_in_group;
    uint64_t measured_live_bytes_after_collect_in_collected_set;
    uint64_t measured_bytes_copied_from_group_during_copy_forward;
    uint64_t measured_bytes_copied_to_group_during_copy_forward;   /* that came from this group */
    uint64_t measured_allocation_age_to_group_during_copy_forward; /* bytes * age; saturates */
    uint64_t average_allocation_age_to_group;
    uint64_t max_allocation_age; /* UINT64_MAX for the oldest group */
    uint64_t projected_live_bytes, live_bytes_absolute_deviation, region_count;
    uint64_t regions_in_region_collection_set_for_pgc;
    vlhgc_reclaim_stats before_sweep, after_sweep; /* if the cycle `swept` */
    uint64_t reserved_[4];
} vlhgc_group_stats;

/* ---- One cycle's work ---- */

typedef struct vlhgc_reference_stats {
    uint64_t candidates, cleared, enqueued;
} vlhgc_reference_stats;

/* Tracing. Marking counts as `scan`, whether in place in a collection or for the global mark. */
typedef struct vlhgc_copy_forward_stats {
    size_t size;
    uint64_t cycle_start_time_us;
    bool aborted; /* space ran out, and the rest was marked in place */
    uint64_t copy_objects, copy_bytes, scan_objects, scan_bytes;
    uint64_t discard_bytes; /* of holes, too small for the next survivor */
    uint64_t root_slots, dirty_cards, remembered_cards, cards_scanned;
    uint64_t eden_evacuate_region_count, non_eden_evacuate_region_count;
    uint64_t non_evacuate_region_count, survivor_region_count;
    uint64_t workers; /* that took part */
    uint64_t unfinalized_candidates, unfinalized_enqueued;
    uint64_t ownable_synchronizer_candidates, ownable_synchronizer_survived; /* tracked objects */
    vlhgc_reference_stats weak_reference_stats, soft_reference_stats, phantom_reference_stats;
    uint64_t ephemeron_candidates, ephemeron_cleared, ephemeron_visits;
    uint64_t string_constants_candidates, string_constants_cleared;   /* intern tables */
    uint64_t monitor_reference_candidates, monitor_reference_cleared; /* side tables */
    uint64_t double_mapped_arraylets_candidates, double_mapped_arraylets_cleared; /* large ones */
} vlhgc_copy_forward_stats;

typedef struct vlhgc_remembered_set_stats {
    size_t size;
    double rebuild_compressed_card_table_times_us;
    double clear_from_region_references_times_us; /* includes the rebuild */
    uint64_t clear_from_region_references_cards_processed;
    uint64_t clear_from_region_references_cards_cleared;
    uint64_t cards_added, lists_overflowed, lists_made_stable, lists_rebuilt;
    uint64_t card_list_bytes; /* that all lists hold now */
} vlhgc_remembered_set_stats;

/* Counts since the heap was created, and the data that sizes it. */
typedef struct vlhgc_global_stats {
    size_t size;
    uint64_t gc_count;        /* pauses of every kind */
    uint64_t increment_count; /* partial collections and mark increments */
    uint64_t previous_pgc_per_gmp_count, pgc_count_since_gmp_end;
    uint64_t representative_pgc_per_gmp_count;
    uint64_t gmp_time_us, avg_pgc_time_us, avg_pgc_interval_us;
    uint64_t reserved_size_bytes; /* eden and the copy reserve */
    uint64_t free_tenure_bytes;   /* what old data may still grow by */
    int64_t eden_region_change;
    bool ready_to_resize_at_global_end;
    uint64_t partial_count, mark_increment_count, global_count, completed_mark_count;
    uint64_t allocated_bytes, total_pause_us;
    uint64_t used_bytes, committed_bytes, capacity_bytes, limit_bytes;
    uint64_t eden_bytes, outside_bytes;
    uint64_t pretenured_bytes; /* of `allocated_bytes`: those that were never in eden */
} vlhgc_global_stats;

typedef enum vlhgc_mark_phase { VLHGC_MARK_IDLE, VLHGC_MARKING, VLHGC_SWEEPING } vlhgc_mark_phase;

/* The global mark now running, or else the last one. */
typedef struct vlhgc_mark_stats {
    size_t size;
    vlhgc_mark_phase phase;           /* after this cycle */
    bool started, finished, swept;    /* what happened to it in this cycle */
    uint64_t marked_bytes;            /* so far */
    uint64_t expected_bytes;          /* the estimate that paces it */
    uint64_t concurrent_us;           /* spent beside the program */
    uint64_t defragment_target_count; /* not yet drained */
} vlhgc_mark_stats;

/* Survivors of one compact group that were copied into one region. */
typedef struct vlhgc_transfer {
    uint32_t from_group, to_region;
    uint64_t bytes;
} vlhgc_transfer;

typedef enum vlhgc_reason {
    VLHGC_NURSERY,
    VLHGC_RATE_OF_RETURN,
    VLHGC_CORE_SAMPLE,
    VLHGC_PROJECTED_SURVIVAL,
    VLHGC_DEFRAGMENT, /* or any other region that the collector adds to the policy's */
    VLHGC_WHOLE_HEAP  /* "global" in the log */
} vlhgc_reason;

typedef enum vlhgc_outcome {
    VLHGC_EVACUATED, /* free now: its survivors, if any, were copied out */
    VLHGC_SWEPT,     /* marked in place, and still in use */
    VLHGC_ABORTED,   /* space ran out before all its survivors were copied */
    VLHGC_COMPACTED  /* its survivors slid together; it may be free now */
} vlhgc_outcome;

/* One member of a collection set. */
typedef struct vlhgc_collected {
    uint32_t region, group;
    vlhgc_reason reason;
    vlhgc_outcome outcome;
    bool eden, pinned;
    uint64_t used_bytes, projected_live_bytes, cards; /* before */
    uint64_t survived_bytes;
    uint64_t reserved_[2];
} vlhgc_collected;

typedef enum vlhgc_cause {
    VLHGC_CAUSE_EDEN_FULL,
    VLHGC_CAUSE_MARK_DUE,
    VLHGC_CAUSE_HEAP_FULL,
    VLHGC_CAUSE_OUTSIDE_MEMORY,
    VLHGC_CAUSE_REQUESTED,
    VLHGC_CAUSE_IDLE,
    VLHGC_CAUSE_STRESS,
    VLHGC_CAUSE_DIRTY_CARDS
} vlhgc_cause;

typedef enum vlhgc_phase {
    VLHGC_PHASE_SELECT,     /* statistics, the policy, ageing */
    VLHGC_PHASE_CARDS,      /* flushing and clearing card lists */
    VLHGC_PHASE_ROOTS,      /* and copying their referents, but nothing further */
    VLHGC_PHASE_TRACE,      /* cards, copying, marking */
    VLHGC_PHASE_REFERENCES, /* everything of <vlhgc/weak.h> */
    VLHGC_PHASE_SWEEP,
    VLHGC_PHASE_COMPACT,
    VLHGC_PHASE_FINISH, /* statistics, learning, sizing */
    VLHGC_PHASE_COUNT
} vlhgc_phase;

/* One pause. */
typedef struct vlhgc_cycle {
    size_t size;
    vlhgc_cycle_kind kind;
    vlhgc_cause cause;
    bool compacted;              /* it marked and compacted its set */
    bool swept;                  /* a sweep ended, and the groups hold its reclaim statistics */
    uint64_t start_ns, pause_ns; /* since the heap was created; without the checks of `verify` */
    const uint64_t *phase_ns;    /* by vlhgc_phase */
    uint64_t used_before_bytes;
    uint64_t region_bytes;
    unsigned max_age;

    const vlhgc_copy_forward_stats *copy_forward;
    const vlhgc_remembered_set_stats *remembered_set;
    const vlhgc_global_stats *global;
    const vlhgc_mark_stats *mark;

    /* What the policy was asked and answered, in <vlhgc/policy.h>; NULL unless the cycle is
     * partial. The snapshot's regions and groups have moved on since. */
    const struct vlhgc_snapshot *snapshot;
    const struct vlhgc_selection *selection;
    uint64_t policy_faults; /* choices that were refused, and eden regions left out */

    const vlhgc_collected *collection_set;
    size_t collection_set_count;
    const vlhgc_transfer *transfers;
    size_t transfer_count;
    const vlhgc_group_stats *groups; /* by group number, for the contexts used so far */
    size_t group_count;
    const vlhgc_region_stats *regions; /* by index, as the cycle left them */
    size_t region_count;

    /* The first part of `pause_ns`, in no phase: the wait for all threads to stop, the hook of
     * vlhgc_before_pause, putting roots to sleep, and adopting pretenured objects. 0 for a pause
     * that follows another without the program running between. */
    uint64_t stop_ns;
} vlhgc_cycle;

/* Runs while the program is stopped. It may call only vlhgc_get_stats and vlhgc_type_name, and
 * must not keep the pointers. */
typedef void vlhgc_cycle_fn(const vlhgc_cycle *cycle, void *data);

/* Asks for a call at the end of each cycle, in place of any earlier request; NULL withdraws it. */
VLHGC_API void vlhgc_on_cycle(vlhgc_heap *heap, vlhgc_cycle_fn *callback, void *data);

/* Calls `callback` now with the last cycle; before the first, it has counted no work. The regions
 * and the sizes in `global` are those of this moment. Moves. */
VLHGC_API void vlhgc_last_cycle(vlhgc_mutator *m, vlhgc_cycle_fn *callback, void *data);

/* Fills in `size` bytes of `stats`: pass sizeof *stats. What threads have allocated in the buffers
 * that they now hold is not counted yet. */
VLHGC_API void vlhgc_get_stats(vlhgc_heap *heap, vlhgc_global_stats *stats, size_t size);

/* The names that the log uses; NULL for a value that has none. Any thread. */
VLHGC_API const char *vlhgc_kind_name(vlhgc_cycle_kind kind);
VLHGC_API const char *vlhgc_reason_name(vlhgc_reason reason);

#ifdef __cplusplus
}
#endif
#endif
