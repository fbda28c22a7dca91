/* The global mark: finds what is alive in the old regions, a little at a time, while the program
 * runs. It is the only way to free old garbage that no partial collection takes, such as a cycle
 * that spans regions. policy/pacing.h decides when it works.
 *
 * An old object has one of three colours:
 *
 *     white  not reached so far: its bit in `marked` is clear
 *     grey   reached, but its slots are yet to be read: it has its bit, and is work to do
 *     black  reached, and its slots have been read
 *
 * To shade an object is to make it grey if it is white. When nothing is grey, the white objects are
 * dead, unless the program has hidden one by storing it in a black object. So the invariant is:
 *
 *     If a black object refers to a white one, the card of that slot is dirty.
 *
 * The barrier keeps it, because every old region is WANTED during a mark. This is called
 * incremental update. The other way, a snapshot at the beginning, needs the value that a store
 * overwrites, and the inline barrier has lost that before it calls the library.
 *
 * The mark never enters eden. Each partial collection does that part for it: it makes its survivors
 * black, and shades what they, the roots and the dirty cards refer to. Straight after one, eden is
 * empty and no card is dirty. If nothing is grey then, and no array is unread (remset/unread.h),
 * the mark is complete. Objects that skip eden join the mark as white ones (alloc/loans.h).
 *
 *               start              a partial collection              nothing is grey
 *     IDLE ------------> TRACING ------------------------> CLOSING -----------------> SWEEPING
 *       ^                        <------------------------                               |
 *       |                            the program runs                                    |
 *       +--------------------------------------------------------------------------------+
 *                                                             every region has been swept
 *
 * Weak references and finalizers add stages to TRACING, so a mark may have to close more than once;
 * weak/verdict.h has those.
 *
 * A global collection cancels it in any state. One thread at a time leads it: the one that has
 * stopped the world, or between pauses a helper. Others may assist with the tracing (helper.h). */
#ifndef VLHGC_MARK_MARK_H
#define VLHGC_MARK_MARK_H

#include "gc/object/work.h"
#include "gc/remset/card_list.h"
#include "gc/roots/roots.h"
#include "gc/weak/verdict.h"

enum mark_state { MARK_IDLE, MARK_TRACING, MARK_CLOSING, MARK_SWEEPING };

/* What the mark knows of one region. */
struct marked_region {
    uint64_t bytes;   /* in black objects, but for what the tracers have yet to add */
    bool judged;      /* no collection has taken it since the start, so the mark decides its fate */
    bool may_be_grey; /* objects of it may be among the work */
    uint16_t first_group; /* at the start */
};

/* One thread's part of the tracing. The first is the leader's. The others hold no work unless their
 * thread is assisting. */
struct tracer {
    struct mark *mark;
    uint64_t *bytes; /* that it has made black, by region */
    bool shared;     /* other tracers may be running */
    uint64_t objects;
    struct supply supply; /* for the notes of waiting ephemerons */
    size_t deferred_count;
    word deferred[PACKET_ITEMS];
    struct card_batch remembered;
    struct work work;
};

/* helper.h */
struct mark_helper {
    struct pool *pool;
    bool offered; /* a job is, to the pool */
    uint8_t interrupt, dismissed;
    unsigned idle_rounds;          /* of the leader */
    uint64_t spent_ns, tracing_ns; /* on this mark; the second leaves out the sweep */
};

struct mark {
    struct space *space;
    struct remset *remset;
    struct notes *notes;
    enum mark_state state;
    struct marked_region *regions;

    /* The grey objects. Most of those with a trace callback may be read only in a pause, and are
     * deferred to a second bag until then. */
    struct tracer *tracers;
    size_t tracer_count; /* that have ever been used */
    uint64_t *tallies[MAX_WORKERS];
    struct blocks packets;
    struct bag grey, deferred;

    /* overflow.c */
    uint64_t *overflowed; /* a bit for each region of which grey objects were left out */
    uint64_t overflowed_regions;
    region_id recovering;    /* the one whose marked objects are being pushed again; or NO_REGION */
    size_t recovered_bit;    /* and how far that has come */
    uint8_t could_not_defer; /* so a helper would only find the same objects again */

    /* ending.h */
    vlhgc_copy_forward_stats *counts; /* of whichever pause is running */
    uint64_t note_work;               /* so far, as the bytes that could be read in its time */

    uint64_t objects, bytes; /* read so far */
    uint8_t ran_dry;         /* its last step left nothing to do */
    uint8_t held_up;         /* its helper found objects that it had to leave for a pause */
    struct mark_helper helper;
};

static inline bool is_marking(const struct mark *mark) {
    return mark->state == MARK_TRACING || mark->state == MARK_CLOSING;
}

/* These four are for the leader. An assistant defers and leaves out only while it is busy, so the
 * grey bag is asked first. */
static inline bool has_left_out(const struct mark *mark) {
    return load_word(&mark->overflowed_regions) || mark->recovering != NO_REGION;
}

static inline bool has_work_at_hand(const struct mark *mark) {
    return has_work(&mark->tracers->work) || !bag_is_finished(&mark->grey);
}

/* Whether there are grey objects that a helper could read; and whether there are any at all. */
static inline bool helper_can_trace(const struct mark *mark) {
    return mark_may_trace(mark->notes) &&
           (has_work_at_hand(mark) || (has_left_out(mark) && !load_byte(&mark->could_not_defer)));
}

static inline bool has_grey(const struct mark *mark) {
    return has_work_at_hand(mark) || !bag_is_finished(&mark->deferred) || has_left_out(mark);
}

/* The group that a judged region was in when the mark saw it. That may have been at any time
 * between the start and the end, so the middle stands for it. */
static inline unsigned judged_group(const struct mark *mark, region_id r) {
    unsigned group = region_at(mark->space, r)->group;
    return (unsigned)min_of(divide_up(mark->regions[r].first_group + group, 2), group);
}

void vlhgc_mark_lay_out(struct mark *mark, struct layout *layout, struct space *space);

/* False without memory. */
bool vlhgc_mark_init(struct mark *mark, struct remset *remset, struct notes *notes,
                     struct pool *pool);
void vlhgc_mark_destroy(struct mark *mark);

/* ---- The arrows of the drawing ---- */

/* Shades what the roots refer to. Eden must be empty. Ambiguous roots can wait, as the partial
 * collection before the end shades them. */
void vlhgc_mark_start(struct mark *mark, struct roots *roots, vlhgc_copy_forward_stats *counts);

/* Each does nothing unless the mark is in the state that its arrow leaves. */
void vlhgc_mark_after_partial(struct mark *mark);
void vlhgc_mark_program_runs(struct mark *mark);

/* After its last stage (ending.h): makes the marked objects the live ones, and frees the regions
 * that have none. */
void vlhgc_mark_finish(struct mark *mark);

void vlhgc_mark_end_sweep(struct mark *mark);
void vlhgc_mark_cancel(struct mark *mark);

/* ---- The work ---- */

/* Reads about so many bytes of grey objects, or goes through some notes, or sweeps a region. Tells
 * whether more can be done. */
bool vlhgc_mark_step(struct mark *mark, uint64_t bytes, bool in_pause);

/* When nothing is grey: makes each region's `bytes` whole. */
void vlhgc_mark_add_up(struct mark *mark);

/* Gives back the memory that many packets have touched, unless some are in use. */
void vlhgc_mark_trim_packets(struct mark *mark);

/* The program has made white objects in this region (alloc/loans.h). */
void vlhgc_mark_expect_white(struct mark *mark, region_id r);

/* ---- For a partial collection during a mark ---- */

/* Before it traces: what survives in the set will be made black by the collection itself. */
void vlhgc_mark_forget_set(struct mark *mark, const struct collection_set *set);

/* It has set the bits of these white objects. Its workers may call this side by side. */
void vlhgc_mark_push(struct mark *mark, const word *objects, size_t count);

/* It has put black objects into a region. */
void vlhgc_mark_count_copies(struct mark *mark, region_id r, size_t bytes);

/* All that has stayed in this member of the set is black. */
void vlhgc_mark_adopt(struct mark *mark, region_id r);

/* ---- For this folder alone ---- */

void vlhgc_mark_use_tracers(struct mark *mark, size_t count);
void vlhgc_mark_shade_roots(struct mark *mark, struct roots *roots);
void vlhgc_mark_shade_slot(struct mark *mark, const word *slot);

/* A step of the leader, which tells whether more can be done; and one of any tracer, which returns
 * the bytes that it has read. */
bool vlhgc_mark_trace(struct mark *mark, uint64_t bytes, bool in_pause);
uint64_t vlhgc_tracer_drain(struct tracer *tracer, uint64_t bytes, bool in_pause);

/* Puts all its work in the bag. */
void vlhgc_tracer_hand_over(struct tracer *tracer);

/* overflow.c: leaves a grey item out; and puts a few of those on the leader's empty stack. */
void vlhgc_mark_overflow(void *data, word item);
void vlhgc_mark_recover(struct mark *mark);

/* Takes a region off the overflowed ones. */
void vlhgc_mark_clear_overflow(struct mark *mark, region_id r);

#endif
