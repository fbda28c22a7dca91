/* The cycles, and what decides them. schedule.c says when each runs; the rest of this folder is
 * called with the heap's lock held and the world stopped, unless it says otherwise. */
#ifndef VLHGC_CYCLE_COLLECTOR_H
#define VLHGC_CYCLE_COLLECTOR_H

#include "gc/heap/roots.h"
#include "gc/policy/survival.h"
#include "gc/trace/tracer.h"

/* The pause now running, or else the last one. `cycle` points into the rest. */
struct pause {
    vlhgc_cycle cycle;
    uint64_t phase_ns[VLHGC_PHASE_COUNT];
    vlhgc_phase phase;
    uint64_t epoch_ns, phase_start_ns;
    vlhgc_global_stats global;
    vlhgc_remembered_set_stats remembered_set;
    bool verified; /* and the program has not run since */
    vlhgc_cycle_fn *callback;
    void *callback_data;
};

/* Regions that a pass of the policy has earned and not yet spent. */
struct credit {
    double regions;
    unsigned back_off; /* it earns half as fast for each collection that found no garbage */
};

struct choosing {
    vlhgc_policy_fn *policy; /* NULL for the one that the options name */
    void *policy_data;
    vlhgc_snapshot snapshot;
    vlhgc_selection selection;
    vlhgc_step steps[2 * MAX_GROUPS];
    struct credit returns, samples;
    unsigned nursery_age;
    double rewired_share;     /* of the bytes copied lately */
    word rewired_header;      /* of the small objects that the program keeps storing into, if any */
    bool old_garbage_is_easy; /* the policy's last old regions were mostly dead */
};

/* What recent cycles have shown, and the sizes that follow. */
struct sizing {
    uint64_t collected_at_bytes, collected_at_ns; /* the last collection, by allocation and clock */
    double pause_ns, interval_ns;                 /* of partial collections, and between them */
    double allocation_rate;                       /* bytes in a nanosecond, pauses included */
    double eden_survival, second_survival;        /* in the last collection that had any */
    double usual_survival;
    double ns_per_eden_byte[2]; /* without and with a mark running */
    double ns_per_survivor_byte;
    uint64_t roots_ns;
    double growth; /* of old data, for each byte allocated */

    uint64_t live_bytes;      /* when the last mark ended */
    uint64_t peak_live_bytes; /* fades, so that the heap does not shrink in every trough */
    uint64_t old_bytes;       /* used or dark, outside eden */
    uint64_t nursery_bytes;   /* of those, in the first age after eden */
    uint64_t chunk_bytes;     /* free in old regions that are to be filled again */
    uint64_t most_cards;      /* in the list of a region that the policy might add */
    uint64_t wanted_eden_bytes;
    size_t eden_regions;
    bool second_age_on_trial; /* the trial's last pause traces the survivors of two edens */
    bool short_after_mark;
    bool short_of_regions; /* eden is cramped by regions that are only partly full */
};

struct pacing {
    uint64_t started_at_bytes, ended_at_bytes; /* by allocation */
    uint64_t allowance_bytes;                  /* of allocation, within which it should end */
    uint64_t old_bytes_at_end, outside_bytes_at_start, outside_bytes_at_end;
    double ns_per_byte;
    uint64_t spent_ns, concurrent_ns, tracing_ns;
    uint64_t counted_objects, counted_bytes; /* in earlier cycles' statistics */
    size_t next_to_sweep, sweep_end;
    bool may_finish; /* a partial collection has fed it, and the program has not run since */
    bool offered;    /* to a helper thread */
    uint8_t interrupt, caught_up;
};

struct collector {
    struct pause pause;
    struct choosing choosing;
    struct sizing sizing;
    struct pacing pacing;
    uint64_t outside_bytes_at_collection;
    uint64_t stress_steps;
    size_t gap_regions[MAX_CONTEXTS]; /* those below this index may have chunks for mutators */
};

/* A card costs as much to trace as so many bytes. */
enum { NS_PER_ROOT = 2, BYTES_PER_CARD = 128 };

/* With `deterministic=on` these stand in for the clock. The rate is that of both tracing and
 * allocation. */
enum { MODEL_NS_PER_PAUSE = 20000, MODEL_BYTES_PER_NS = 4 };

/* Even where it did not pay, survivors stay in the nursery once in so many partial collections. */
enum { SECOND_AGE_INTERVAL = 32 };
#define DENSE_SURVIVAL 0.85 /* above this, copying a region gains too little */

#define YOUNG_SHARE_OF_PAUSE 0.6       /* the rest is for old regions and the mark */
#define LEAST_OUTSIDE_BYTES (16 * MIB) /* that are worth a collection */
#define UNLIMITED UINT64_MAX

/* ---- pause.c ---- */

void vlhgc_pause_init(vlhgc_heap *heap);
void vlhgc_pause_begin(vlhgc_heap *heap, vlhgc_cycle_kind kind, vlhgc_cause cause);
void vlhgc_pause_phase(vlhgc_heap *heap, vlhgc_phase phase);
void vlhgc_pause_end(vlhgc_heap *heap);

/* How long this pause has taken; with `deterministic=on`, as estimated from its work. */
uint64_t vlhgc_pause_cost_ns(const vlhgc_heap *heap);

/* Brings the sizes in the cycle's statistics up to date. The world need not be stopped. */
void vlhgc_pause_refresh(vlhgc_heap *heap);

/* ---- collection.c ---- */

struct survival vlhgc_survival_of(vlhgc_heap *heap, uint64_t allocated_bytes);

/* Closes eden, finds the ambiguous roots and pins their regions. Returns their number. */
size_t vlhgc_collection_begin(vlhgc_heap *heap);

/* Adds a region to the set, above all those in it. */
void vlhgc_collection_add(vlhgc_heap *heap, size_t region, vlhgc_reason reason, bool in_place);

/* Collects the set. In a compaction, regions with fewer than `sparse_bytes` alive slide. */
void vlhgc_collection_run(vlhgc_heap *heap, const struct trace_plan *plan, size_t sparse_bytes);

/* ---- partial.c, global.c ---- */

/* With `drain_all`, it takes every defragmentation target, whatever the pause. */
void vlhgc_partial_collection(vlhgc_heap *heap, vlhgc_cause cause, bool drain_all);

/* As the last resort it clears soft references, and slides even the densest regions. */
void vlhgc_global_collection(vlhgc_heap *heap, vlhgc_cause cause, bool last_resort);

/* ---- collection_set.c ---- */

/* Asks the policy, checks its answer, and forms the set. Fills in the plan. */
void vlhgc_collection_set_choose(vlhgc_heap *heap, struct trace_plan *plan, bool drain_all);

/* Learns from the collection what the policy's budgets are worth. */
void vlhgc_collection_set_learn(vlhgc_heap *heap);

/* ---- defragment.c ---- */

/* Sets dropped card lists to be rebuilt by the mark that is starting. */
void vlhgc_defragment_prepare(vlhgc_heap *heap);

/* Picks the targets when it has ended. */
void vlhgc_defragment_pick_targets(vlhgc_heap *heap);

/* Marks as `collected` the targets that fit the time and room, and large objects worth a look. */
void vlhgc_defragment_choose(vlhgc_heap *heap, uint64_t budget_ns, uint64_t room_bytes);

/* Decides the future of a region that stayed in use through a partial collection. */
void vlhgc_defragment_review(vlhgc_heap *heap, size_t region);

/* ---- gaps.c ---- */

/* After a global collection in a full heap: lets mutators have the chunks, if many. */
void vlhgc_gaps_open(vlhgc_heap *heap);

/* Zeroed room in an old region, if no region is free; or NULL. Needs only the lock. */
char *vlhgc_gaps_allocate(struct mutator *mutator, size_t bytes);

/* ---- global_mark.c ---- */

/* One pause of the mark: it starts one if none runs, and then traces or sweeps within both limits.
 * A start needs an empty eden. */
void vlhgc_mark_increment(vlhgc_heap *heap, vlhgc_cause cause, uint64_t bytes, uint64_t ns);

/* Whether a helper thread does the work between pauses. */
bool vlhgc_mark_is_concurrent(const vlhgc_heap *heap);

/* Stops that helper, and lets it go on. Either may be repeated, and needs only the lock. */
void vlhgc_mark_suspend(vlhgc_heap *heap);
void vlhgc_mark_resume(vlhgc_heap *heap);

/* ---- pacing.c ---- */

/* Whether the mark owes an increment, and that increment. The first needs only the lock. */
bool vlhgc_pacing_is_behind(const vlhgc_heap *heap);
void vlhgc_pacing_catch_up(vlhgc_heap *heap);

/* What the mark does straight after a partial collection, in the rest of the same stop. */
void vlhgc_pacing_follow_partial(vlhgc_heap *heap);

/* One increment of any phase, whether or not it is due. A start needs an empty eden. */
void vlhgc_pacing_advance(vlhgc_heap *heap, vlhgc_cause cause, uint64_t bytes, uint64_t ns);

/* The option `mark_step`, if it is set. */
uint64_t vlhgc_pacing_step_bytes(const vlhgc_heap *heap, uint64_t automatic);

/* ---- sizing.c ---- */

void vlhgc_sizing_init(vlhgc_heap *heap);

/* Settles the capacity and eden, as after a change of options. Needs only the lock. */
void vlhgc_sizing_apply(vlhgc_heap *heap);

void vlhgc_sizing_after_partial(vlhgc_heap *heap);

/* After the end of a mark or a global collection, when all that is left is alive, except perhaps
 * what arrived during the mark. */
void vlhgc_sizing_after_mark(vlhgc_heap *heap, uint64_t unjudged_bytes);

/* What old data may still grow by if it overruns the capacity a little, and cramps eden. */
uint64_t vlhgc_sizing_utmost_room(const vlhgc_heap *heap);

/* The pause target, which the checks of `verify` relax. */
uint64_t vlhgc_sizing_target_ns(const vlhgc_heap *heap);

#endif
