/* Regions: the unit in which memory is taken, collected and given back.
 *
 * A region holds small objects, or it is the spine of one large object, whose further regions are
 * its leaves. The spine speaks for them. Every region is in one of these states:
 *
 *     FREE ---> EDEN ------+
 *       |        ^         |  chosen     +--> EVACUATING ---------------+     something
 *       |        | pinned  +-------------+                              +---> stayed: OLD
 *       v        |         |             +--> IN_PLACE ---> (SLIDING) --+
 *     SURVIVOR ---> OLD ---+                                            +---> nothing did: FREE
 *                    |
 *                    +---> FREE, if a global mark finds it empty
 *
 * A LEAF follows its spine from FREE and back. A free region that is lent (alloc/loans.h) goes
 * through SURVIVOR to OLD at once, and back to FREE if nothing was put there.
 *
 * Between pauses there are only FREE, EDEN and OLD. Each byte of an old region is one of:
 *
 *     used         in an object that is not known to be dead
 *     hole         in a gap between objects that can be filled again (holes.h)
 *     dark matter  in a gap that is too small for that
 *
 * Other folders read a region through `region_at`, which is const. Only the functions here change
 * one, and they keep the region's flags and its place in the indexes in step with its state. */
#ifndef VLHGC_REGION_REGION_H
#define VLHGC_REGION_REGION_H

#include <vlhgc/stats.h>

#include "gc/policy/ages.h"
#include "gc/region/geometry.h"
#include "lib/spin.h"

enum region_state {
    REGION_FREE,
    REGION_LEAF,
    REGION_EDEN,       /* the program allocates in it */
    REGION_SURVIVOR,   /* this collection took it to copy into */
    REGION_OLD,        /* its objects have been through a collection, or were pretenured */
    REGION_EVACUATING, /* this collection copies its survivors out */
    REGION_IN_PLACE,   /* this collection marks its survivors where they are */
    REGION_SLIDING,    /* and then slides them together */
    REGION_STATES
};

struct region {
    uint8_t state;        /* an enum region_state */
    uint8_t list_state;   /* a vlhgc_list_state; remset/card_list.h tells their story */
    uint16_t group;       /* its compact group: its allocation context and its age */
    bool large;           /* it is a spine */
    bool target;          /* it waits to be emptied, for the sake of its holes */
    uint8_t examined_age; /* at which a trace last saw what is alive in it */
    bool blank;           /* its memory read as zero when it was taken */
    bool mixed;           /* the program allocates in its holes; alloc/holes.h, alloc/loans.h */
    bool inherited;       /* by the child of a fork, which shares its pages until it writes them */
    uint32_t leaves;      /* of a spine */
    uint32_t spine;       /* of a leaf */
    uint32_t lead_bytes; /* of a spine: the gap before its object, which that needs for alignment */
    size_t pins;         /* while it has any, its objects do not move */
    size_t used_bytes, dark_bytes;
    /* By the space's `allocated_bytes`. A free region was last examined when it was vacated. */
    uint64_t taken_at, examined_at;

    /* holes.h */
    struct hole *holes;
    size_t hole_bytes, largest_hole_bytes;
    size_t swept_holes;      /* how many the last sweep found */
    size_t refillable_bytes; /* its share of the space's */

    /* pages.h */
    bool has_free_pages;   /* that could go back to the system */
    size_t returned_bytes; /* that have */

    /* objects.h: of an eden or lent region, whether any of its objects has a `live` bit, and
     * whether all do
     */
    bool has_bits, indexed;

    /* sweep.h */
    bool unswept, stale_marks, was_full;
    uint16_t swept_group;

    bool tables_ready; /* frontier.h */
    word last_found;   /* objects.h: where the last long search ended; only a hint */
};

/* Sets of regions, as bitmaps, so that no pause has to search the whole table for a few. */
enum region_index {
    INDEX_IN_USE,
    INDEX_SPARE, /* free, and still with its memory */
    INDEX_EDEN,
    INDEX_SURVIVOR,
    INDEX_LARGE,
    INDEX_TARGET,
    INDEX_REFILLABLE,
    INDEX_PINNED,     /* it has had a pin since a collection or a mark last found it with none */
    INDEX_LENT,       /* old, and mixed */
    INDEX_FREE_PAGES, /* old, with pages that could go back */
    INDEXES
};

/* A table of another folder that grows with the heap; see frontier.h. */
struct side_table {
    void *start;
    size_t divisor;   /* the heap's bytes for each of its own */
    bool parallel;    /* each region has its own part, which is all zero while the region is free */
    size_t committed; /* of one that is not, at least */
};
enum { MAX_SIDE_TABLES = 12 };

struct frontier {
    struct pool pool;
    uint64_t wanted, ready; /* offsets; the helper has the second to itself */
    region_id next_tables;
};

/* All the regions of a heap. The heap's lock guards it; but between pauses a helper thread may be
 * sweeping or marking old regions without that lock. */
struct space {
    struct geometry geometry;
    const struct options *options;
    const struct type *types;
    struct extent memory; /* of the regions */
    struct tables tables; /* of every folder: those that grow in step with the regions */
    struct region *regions;
    uint64_t *indexes[INDEXES];
    uint8_t *changed; /* by region: its public statistics are out of date */

    /* In an OLD region, `live` has the bit of every object that is not known to be dead. It is the
     * only way to tell one from a dead one, whose slots are stale. New objects get theirs only
     * when a pause asks (objects.h), or in a lent region at the next stop (alloc/loans.h). The
     * global mark fills `marked`, and then the two swap. */
    uint64_t *live, *marked;
    uint64_t *scratch;      /* zero but in regions that slide (compact/plan.h) or are lent */
    bool marking;           /* every old region is WANTED */
    bool interior_pointers; /* slots may point into objects */
    bool aligned_objects;   /* some type is ALIGNED */

    size_t region_bytes;
    uint64_t region_count;                    /* no region from here on has been used */
    size_t regions_in_use, regions_committed; /* committed: in use, or spare */
    size_t eden_regions, target_count;
    uint64_t allocated_bytes;  /* ever: the clock by which objects age */
    uint64_t pretenured_bytes; /* of those, in regions that stayed old */
    uint64_t used_bytes, dark_bytes, refillable_bytes;
    uint64_t charged_bytes; /* lie elsewhere, but count against the limit too */
    region_id stress_cursor;
    bool guarded; /* `stress` has made some free region inaccessible */

    /* Workers that trace side by side hold it to change a region: to take it, to leave it, or to
     * drop its card list. Each is rare. */
    struct spin_lock workers_lock;

    /* pages.h */
    size_t page_bytes;
    uint64_t returned_bytes,
        spare_returned_bytes; /* of the regions in use, and of the spare ones */
    bool refused;             /* the system would not commit another region */
    bool sparse;              /* so huge pages are not asked for */

    region_id next_to_sweep, sweep_end;
    uint64_t swept_dark_bytes[MAX_GROUPS]; /* found by the sweep after the last mark */
    struct hole_count {
        uint64_t holes, bytes;
    } swept_holes[MAX_CONTEXTS]; /* the same, and fading, by those before it */

    struct side_table side_tables[MAX_SIDE_TABLES];
    size_t side_table_count;
    struct frontier frontier;
};

/* ---- Reading ---- */

static inline const struct region *region_at(const struct space *space, region_id r) {
    return &space->regions[r];
}

static inline char *region_start(const struct space *space, region_id r) {
    return space->geometry.start + r * space->region_bytes;
}

/* The end of the objects of a region that has no gaps between them: a spine, or one that slides. */
static inline char *region_top(const struct space *space, region_id r) {
    return region_start(space, r) + space->regions[r].lead_bytes + space->regions[r].used_bytes;
}

static inline word *large_object(const struct space *space, region_id spine) {
    return (word *)(region_start(space, spine) + space->regions[spine].lead_bytes) + 1;
}

/* A region's size, with its leaves. */
static inline size_t span_bytes(const struct space *space, region_id r) {
    return (1 + (size_t)space->regions[r].leaves) * space->region_bytes;
}

static inline bool has_objects(const struct region *region) {
    return region->state > REGION_LEAF;
}

static inline bool takes_cards(const struct region *region) {
    return region->list_state == VLHGC_LIST_ACCURATE || region->list_state == VLHGC_LIST_REBUILDING;
}

/* What counts against the limit. */
static inline uint64_t held_bytes(const struct space *space) {
    return space->regions_in_use * space->region_bytes - space->returned_bytes;
}

static inline uint64_t free_bytes(const struct space *space) {
    return excess(space->options->heap_limit, held_bytes(space) + space->charged_bytes);
}

/* What may be resident. */
static inline uint64_t committed_bytes(const struct space *space) {
    return space->regions_committed * space->region_bytes - space->returned_bytes -
           space->spare_returned_bytes;
}

/* Holes that can be filled without taking more memory. */
static inline size_t resident_hole_bytes(const struct space *space, const struct region *region) {
    size_t bytes = region->unswept ? space->region_bytes - region->used_bytes : region->hole_bytes;
    return excess(bytes, region->returned_bytes);
}

/* The most regions that the tables have room for. */
static inline size_t reserved_regions(const struct space *space) {
    return space->geometry.bytes >> space->geometry.region_shift;
}

/* Every region that holds objects, leaves aside. */
#define EACH_REGION(space, r)                                 \
    for (region_id r = 0; (r) < (space)->region_count; (r)++) \
        if (has_objects(region_at(space, r)))

#define EACH_INDEXED(space, index, r) EACH_BIT ((space)->indexes[index], (space)->region_count, r)

/* ---- Changing ---- */

/* Follows an arrow of the drawing. space.h has those from and to FREE. */
void vlhgc_region_become(struct space *space, region_id r, enum region_state state);

void vlhgc_region_set_list_state(struct space *space, region_id r, vlhgc_list_state state);

/* A region is a target only while it is old and its card list is accurate. */
void vlhgc_region_set_target(struct space *space, region_id r, bool target);

void vlhgc_region_pin(struct space *space, region_id r);
void vlhgc_region_unpin(struct space *space, region_id r);

/* Takes it out of INDEX_PINNED, if it has no pin now. */
void vlhgc_region_review_pins(struct space *space, region_id r);

/* Opens the holes of an old region to the program, or closes them. */
void vlhgc_region_set_mixed(struct space *space, region_id r, bool mixed);

/* Sets whether the old regions are shared with the parent of a fork. */
void vlhgc_regions_set_inherited(struct space *space, bool inherited);

static inline void charge_space(struct space *space, uint64_t bytes) {
    space->charged_bytes = bytes;
}

/* The program has allocated so many bytes in it. */
void vlhgc_region_allocated(struct space *space, region_id r, size_t bytes);

/* A trace has found that it holds so many live bytes. If that is news, its holes are forgotten
 * until a sweep finds them again. */
void vlhgc_region_measured(struct space *space, region_id r, size_t live_bytes);

/* And that trace saw it at this age. */
void vlhgc_region_examined(struct space *space, region_id r, unsigned age);

/* A compaction has slid so many bytes to its start, of which the youngest are of this group. */
void vlhgc_region_compacted(struct space *space, region_id r, size_t bytes, unsigned group);

void vlhgc_region_set_group(struct space *space, region_id r, unsigned group);

/* Objects of this group move in. A region is as old as its youngest objects: those are the ones
 * whose fate is still open, and a higher age would hide them from the policy. */
void vlhgc_region_admit(struct space *space, region_id r, unsigned group);

/* Makes every region one age older, up to the oldest. */
void vlhgc_regions_age(struct space *space);

/* While the global mark runs, it wants to know of every reference stored into an old object. */
void vlhgc_regions_set_marking(struct space *space, bool marking);

/* ---- Keeping the public statistics up to date ---- */

static inline void region_changed(struct space *space, region_id r) {
    if (!load_byte(&space->changed[r])) /* workers would fight over the cache line */
        store_byte(&space->changed[r], true);
}

/* The first changed region from `from` on, which no longer counts as changed; or NO_REGION. */
region_id vlhgc_region_take_changed(struct space *space, region_id from);

/* ---- For this folder alone ---- */

void vlhgc_region_derive(struct space *space, region_id r);
void vlhgc_region_set_bytes(struct space *space, region_id r, size_t used, size_t dark);

#endif
