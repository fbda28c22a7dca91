/* The cycles. This folder holds no algorithm and decides little: it asks policy/ what to do, and
 * calls the other folders in order.
 *
 *     schedule.c      which cycle runs when
 *     partial.c       a partial collection, from start to end
 *     selection.c     its collection set
 *     collection.c    the steps that it shares with a global collection (global.c)
 *     global_mark.c   the increments of the global mark
 *     defragment.c    which card lists a mark rebuilds, and which regions are emptied afterwards
 *     steering.c      the outlook that all decisions go by
 *     reading.c       when huge new arrays are read
 *     room.c          where an allocation finds room
 *     memory.c        what goes back to the system, and when; idle.c uses idle time
 *     sleep.c         roots that fall asleep and wake
 *     pause.c         what every pause does around its work
 *
 * All of it is called with the heap's lock held and the world stopped, unless it says otherwise. */
#ifndef VLHGC_CYCLE_COLLECTOR_H
#define VLHGC_CYCLE_COLLECTOR_H

#include "gc/heap/heap.h"
#include "gc/policy/budgets.h"
#include "gc/policy/learning.h"
#include "gc/policy/method.h"
#include "gc/policy/pacing.h"
#include "gc/remset/unread.h"

struct pause {
    vlhgc_cause cause; /* of the pause now running, or else the last one */
    uint64_t start_ns; /* of its work */
    uint64_t stop_ns;  /* the wait for the threads, until a pause has reported it */
    bool verified;     /* and the program has not run since */
    vlhgc_cycle_fn *callback;
    void *callback_data;
    vlhgc_pause_fn *hook;
    void *hook_data;
};

struct selector {
    vlhgc_policy_fn *policy; /* NULL for the one that the options name */
    void *policy_data;
    struct candidates candidates[MAX_GROUPS];
    vlhgc_snapshot snapshot;
    vlhgc_selection selection;
    vlhgc_choice *choices; /* room for the policy's answer */
    vlhgc_step steps[2 * MAX_GROUPS];
    uint64_t *chosen; /* a bit for each region, while the set is being formed */
    uint8_t *reasons; /* of those regions */
};

struct steering {
    struct outlook outlook;
    /* The end of the last collection or mark. */
    struct census then;
    uint64_t then_ns, then_allocated_bytes, then_notes_added;
};

/* The global mark now running, or else the last one. */
struct pacer {
    uint64_t started_at_bytes, outside_bytes_at_start, pretenured_bytes_at_start;
    uint64_t allowance_bytes, expected_bytes;
    uint64_t spent_ns, tracing_ns; /* in pauses */
};

struct reader {
    uint64_t last_at_bytes; /* when allocation last paid for reading */
    bool held_up_mark;      /* an unread array kept the last partial collection from closing it */
};

/* What idle time has been used for. */
struct idler {
    uint64_t offered_ns;
    enum { KEEPING_EDEN, EMPTYING_EDEN, GIVING_BACK } stage;
    bool has_given_back;
    uint64_t given_back_ns, given_back_at_bytes; /* when that was last completed */
};

struct collector {
    struct pause pause;
    struct selector selector;
    struct steering steering;
    struct pacer pacer;
    struct reader reader;
    struct idler idler;
    struct collection_set set;
    struct copy_plan plan;
    size_t *target_live_bytes; /* by region: what is expected to be alive in a target */
    word packed_header;        /* for the plan of the next partial collection */
    uint64_t stress_steps;
    bool overdrawn; /* an allocation that may not pause has found eden, or the heap, full */
};

static inline struct outlook *outlook_of(const vlhgc_heap *heap) {
    return &heap->collector->steering.outlook;
}

/* Whether no collection may take a region just now, as not all references to it are known
 * (remset/unread.h), or some are dead ones (weak/verdict.h). */
static inline bool must_wait(const vlhgc_heap *heap, region_id r) {
    return region_is_condemned(&heap->notes, r) ||
           (any_is_unread(&heap->remset) && region_at(&heap->space, r)->state != REGION_EDEN);
}

/* ---- pause.c ---- */

void vlhgc_pause_begin(vlhgc_heap *heap, vlhgc_cycle_kind kind, vlhgc_cause cause);
void vlhgc_pause_end(vlhgc_heap *heap);

/* How long the work of this pause has taken so far, by the clock. */
uint64_t vlhgc_pause_ns(const vlhgc_heap *heap);

/* ---- sleep.c ---- */

/* At the start of a stop. It may allocate. */
void vlhgc_sleep_review(struct mutator *mutator);

/* ---- reading.c ---- */

/* The program asks for so many bytes. It needs only the lock. */
void vlhgc_read_for_allocation(vlhgc_heap *heap, size_t bytes);

/* Reads a piece, or all that is unread. Tells whether eden is a huge array that is left unread. */
bool vlhgc_read_before_partial(vlhgc_heap *heap, bool all);

/* ---- room.c ---- */

/* Finds room for an object without collecting; or NULL. It adds to eden only with `may_grow`. The
 * mutator must have no buffer, and the world need not be stopped. */
char *vlhgc_find_room(struct mutator *mutator, size_t bytes, bool may_grow);

/* The same straight after a partial collection, with whatever further cycles it takes. */
char *vlhgc_make_room(struct mutator *mutator, size_t bytes);

/* Has the system provide the pages that the next pause may need. In a pause it does nothing. */
void vlhgc_prepare_memory(vlhgc_heap *heap);

/* ---- partial.c, global.c ---- */

/* With `drain_all`, it reads every array and takes every target, whatever the pause. Returns how
 * long it took; with `deterministic=on`, by the cost model. */
uint64_t vlhgc_partial_collection(vlhgc_heap *heap, vlhgc_cause cause, bool drain_all);

/* As the last resort it clears soft references, and slides even the densest regions. */
void vlhgc_global_collection(vlhgc_heap *heap, vlhgc_cause cause, bool last_resort);

/* ---- selection.c ---- */

/* Asks the policy, checks its answer, adds the targets that are due, and forms the set. */
void vlhgc_select(vlhgc_heap *heap, struct ageing ageing, struct method method, struct slack slack);

/* While it does: puts a region in the set, unless it is there already, or must wait. */
bool vlhgc_selection_add(vlhgc_heap *heap, region_id r, vlhgc_reason reason);

/* ---- collection.c: the steps, in order ---- */

/* Closes eden, finds the ambiguous roots, and pins their regions. Returns the words read. */
size_t vlhgc_collection_begin(vlhgc_heap *heap);

/* Adds a region to the set, above all those in it. */
void vlhgc_collection_add(vlhgc_heap *heap, region_id r, vlhgc_reason reason, bool in_place);

/* Settles where the survivors of each group in the set go. */
typedef struct destination destination_fn(const vlhgc_heap *heap, struct ageing ageing,
                                          unsigned from_group);
void vlhgc_collection_route(vlhgc_heap *heap, destination_fn *destination_of, struct ageing ageing);

/* Gathers the cards, and then copies or marks all that is alive in the set. Returns the time that
 * the roots took. */
uint64_t vlhgc_collection_trace(vlhgc_heap *heap);

void vlhgc_collection_compact(vlhgc_heap *heap, enum thoroughness thoroughness);

/* Frees the members that are empty, and makes the others and the survivors' regions old. */
void vlhgc_collection_sweep(vlhgc_heap *heap);

/* ---- global_mark.c ---- */

/* One pause of the mark: it starts one if none runs, and then traces or sweeps within both limits.
 * A start needs an empty eden. */
void vlhgc_mark_increment(vlhgc_heap *heap, vlhgc_cause cause, uint64_t bytes, uint64_t ns);

/* The increment that allocation has made due, if any. It needs only the lock. */
struct increment vlhgc_mark_increment_owed(const vlhgc_heap *heap);

/* What the mark does straight after a partial collection of this length, in the same stop. */
void vlhgc_mark_follow_partial(vlhgc_heap *heap, uint64_t spent_ns);

/* ---- defragment.c ---- */

/* Sets dropped card lists to be rebuilt by the mark that is starting. */
void vlhgc_defragment_prepare(vlhgc_heap *heap);

/* Picks the targets when it has ended. Of the regions that it has not judged, this share is
 * presumed to be alive. */
void vlhgc_defragment_pick_targets(vlhgc_heap *heap, double unjudged_survival);

/* Adds to the set that is being formed the targets and the large objects that fit the slack. */
void vlhgc_defragment_choose(vlhgc_heap *heap, struct slack slack);

/* Decides the future of the members that have stayed in use. */
void vlhgc_defragment_review(vlhgc_heap *heap);

void vlhgc_defragment_give_up(vlhgc_heap *heap);

/* ---- memory.c ---- */

/* Returns the pages that are not about to be used, as far as a pause can afford. */
void vlhgc_give_back_after_partial(vlhgc_heap *heap);

/* Comes back within the limit, which a compaction may pass on paper: it charges its regions whole.
 */
void vlhgc_give_back_excess(vlhgc_heap *heap);

/* Each returns the free pages of old regions: those that nothing is likely to fill; and any, until
 * so many bytes are free under the limit. */
void vlhgc_give_back_stranded(vlhgc_heap *heap);
void vlhgc_give_back_pages(vlhgc_heap *heap, uint64_t wanted_free_bytes);

/* Gives back all that holds no object, but for so many spare bytes. It stops after about `work`
 * bytes, and tells whether it is done. The world need not be stopped, only the mark's helper. */
bool vlhgc_give_back_all(vlhgc_heap *heap, uint64_t spare_bytes, uint64_t work);

/* ---- steering.c ---- */

void vlhgc_steering_init(vlhgc_heap *heap);

/* All that has been allocated, in the heap and outside it; and each of those since the last
 * collection. They need only the lock. */
uint64_t vlhgc_steering_clock(const vlhgc_heap *heap);
uint64_t vlhgc_steering_new_heap_bytes(const vlhgc_heap *heap);
uint64_t vlhgc_steering_new_outside_bytes(const vlhgc_heap *heap);

/* The time since the heap was made. With `deterministic=on`, only the idle time that was offered.
 */
uint64_t vlhgc_steering_time_ns(const vlhgc_heap *heap);

/* Takes the census, and decides the sizes. The mark's helper must be suspended, but the world need
 * not be stopped. */
void vlhgc_steering_resize(vlhgc_heap *heap);

/* The same straight after a collection, when the threads also get a new quota of cards. */
void vlhgc_steering_restart(vlhgc_heap *heap);

/* The program asks for a large object. It needs only the lock. */
void vlhgc_steering_large_request(vlhgc_heap *heap, uint64_t bytes);

/* A mark has found the owners of so much outside memory dead. That is not to hide new allocation.
 */
void vlhgc_steering_outside_freed(vlhgc_heap *heap, uint64_t bytes);

/* Whether the program has added so many notes that a partial collection is due. */
bool vlhgc_steering_notes_fill_eden(const vlhgc_heap *heap);

/* Takes the census, before a trace can free any outside memory. */
void vlhgc_steering_before_trace(vlhgc_heap *heap);

/* Completes the facts from the set and the counts, and learns from them. Returns the length of the
 * pause, as vlhgc_partial_collection does. */
uint64_t vlhgc_steering_after_partial(vlhgc_heap *heap, struct ageing ageing,
                                      size_t ambiguous_words, uint64_t roots_ns);

/* After the end of a mark or a global collection, which have measured the live data. */
void vlhgc_steering_after_measuring(vlhgc_heap *heap, struct mark_facts facts);

#endif
