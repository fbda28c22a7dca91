/* The global mark: finds what is alive in the old regions, a little at a time, while the program
 * runs. It is the only way to free old garbage that no partial collection takes, such as a cycle
 * that spans regions. policy/pacing.h decides when it works.
 *
 * An old object has one of three colours:
 *
 *     white  not reached so far: its bit in `marked` is clear
 *     grey   reached, but its slots are yet to be read: it has its bit, and is on the stack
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
 * the mark is complete.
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
 * A global collection cancels it in any state. One thread at a time works on it: the one that has
 * stopped the world, or between pauses a helper (helper.h). */
#ifndef VLHGC_MARK_MARK_H
#define VLHGC_MARK_MARK_H

#include "gc/remset/remset.h"
#include "gc/roots/roots.h"
#include "gc/weak/verdict.h"

enum mark_state { MARK_IDLE, MARK_TRACING, MARK_CLOSING, MARK_SWEEPING };

/* What the mark knows of one region. */
struct marked_region {
    size_t bytes;     /* in black objects */
    bool judged;      /* no collection has taken it since the start, so the mark decides its fate */
    bool may_be_grey; /* objects of it may be on the stack */
    bool overflowed;  /* grey objects of it found no room there (object/items.h) */
    uint16_t first_group; /* at the start */
};

/* helper.h */
struct mark_helper {
    struct pool *pool;
    bool offered;
    uint8_t interrupt;
    uint64_t spent_ns, tracing_ns; /* on this mark; the second leaves out the sweep */
};

struct mark {
    struct space *space;
    struct remset *remset;
    struct notes *notes;
    enum mark_state state;
    struct marked_region *regions;

    /* The grey objects. Those with a trace callback may be read only in a pause, and are deferred
     * to a second stack until then. */
    word *stack, *deferred;
    size_t depth, deferred_count;
    struct extent stack_memory, deferred_memory;

    /* overflow.c */
    size_t overflowed_regions;
    region_id recovering; /* the one whose marked objects are being pushed again; or NO_REGION */
    size_t recovered_bit; /* and how far that has come */
    bool could_not_defer; /* so a helper would only find the same objects again */

    /* ending.h */
    struct supply supply;             /* for the notes of waiting ephemerons */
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

static inline bool has_left_out(const struct mark *mark) {
    return mark->overflowed_regions || mark->recovering != NO_REGION;
}

/* Whether there are grey objects that a helper could read; and whether there are any at all. */
static inline bool helper_can_trace(const struct mark *mark) {
    return mark_may_trace(mark->notes) &&
           (mark->depth || (has_left_out(mark) && !mark->could_not_defer));
}

static inline bool has_grey(const struct mark *mark) {
    return mark->depth || mark->deferred_count || has_left_out(mark);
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

/* Gives back the memory that a deep stack has touched. */
void vlhgc_mark_trim_stack(struct mark *mark);

/* ---- For a partial collection during a mark ---- */

/* Before it traces: what survives in the set will be made black by the collection itself. */
void vlhgc_mark_forget_set(struct mark *mark, const struct collection_set *set);

/* It has set the bits of these white objects. */
void vlhgc_mark_push(struct mark *mark, const word *objects, size_t count);

/* It has put black objects into a region. */
void vlhgc_mark_count_copies(struct mark *mark, region_id r, size_t bytes);

/* All that has stayed in this member of the set is black. */
void vlhgc_mark_adopt(struct mark *mark, region_id r);

/* ---- For this folder alone ---- */

void vlhgc_mark_shade_roots(struct mark *mark, struct roots *roots);
void vlhgc_mark_shade_slot(struct mark *mark, const word *slot);
bool vlhgc_mark_trace(struct mark *mark, uint64_t bytes, bool in_pause);

/* overflow.c: leaves a grey object out; and puts a few of those back on the empty stack. */
void vlhgc_mark_overflow(struct mark *mark, const word *object);
void vlhgc_mark_recover(struct mark *mark);

/* The tracing loop takes a few items off the stack ahead of time, and must be able to put them
 * back. They are about as many misses as a core can wait for at once. */
enum { PREFETCHED_ITEMS = 16 };

static inline bool mark_has_room(struct mark *mark, size_t items) {
    return extent_holds(&mark->stack_memory,
                        (mark->depth + items + PREFETCHED_ITEMS) * sizeof(word));
}

#endif
