/* The state of one heap.
 *
 * The heap is one range of address space, cut into regions of equal size. Everything that the
 * collector knows about it lives in side tables, indexed by a word's, card's or region's offset.
 * An object is named by the address of its first field; its header is the word before. */
#ifndef VLHGC_HEAP_HEAP_H
#define VLHGC_HEAP_HEAP_H

#include <vlhgc/policy.h>
#include <vlhgc/threads.h>
#include <vlhgc/weak.h>

#include "gc/options/options.h"
#include "gc/policy/survival.h"
#include "lib/basics.h"
#include "lib/bits.h"
#include "lib/list.h"
#include "lib/pool.h"

typedef uint64_t word;

enum {
    WORD_BYTES = 8,
    CARD_SHIFT = VLHGC_CARD_SHIFT_,
    CARD_BYTES = 1 << CARD_SHIFT,
    MAX_GROUPS = MAX_CONTEXTS * (MAX_AGE + 1),
    SUMMARY_BITS = 1024
};
#define NO_REGION SIZE_MAX

/* What the barrier and the tracers ask about a region, packed into one byte. Leaves carry the
 * flags of their spine. */
enum region_flag {
    WANTED = VLHGC_WANTED_, /* storing a reference to it into an OLD region dirties a card */
    OLD = 2,                /* holds objects, and is not eden */
    TRACKED = 4,            /* its card list takes entries */
    IN_SET = 8,             /* being collected */
    IN_PLACE = 16,          /* in the set, but its objects are not copied out */
    SLIDING = 32,           /* being compacted */
    REBUILDING = 64         /* the global mark adds to its card list */
};

/* All that it takes to classify a slot's word. Hot loops work on a copy. */
struct geometry {
    char *start;
    size_t bytes;
    word value_mask, value_start; /* see offset_named */
    unsigned reference_tags;
    unsigned region_shift;
    uint8_t *flags; /* by region */
};

/* A gap between live objects that can take survivors. It is written into the gap itself. */
struct chunk {
    struct chunk *next;
    size_t bytes;
};

/* What a region has beyond its public statistics. */
struct region {
    char *top;            /* eden: the end of its objects */
    struct chunk *chunks; /* old: its free chunks */
    size_t chunk_bytes, largest_chunk_bytes;
    size_t marked_bytes; /* by the global mark */
    size_t kept_bytes;   /* marked in place by this collection */
    word last_found;     /* where a search for a covering object last ended; only a hint */

    uint32_t first_buffer; /* of its card list; 0 for none */
    uint64_t card_limit;   /* past this many entries the list is dropped */
    /* The regions whose card lists may name cards of this one, by index modulo SUMMARY_BITS. */
    uint64_t points_into[SUMMARY_BITS / 64];

    struct note **notes, *only_bucket; /* a hash table; one without an array has one bucket */
    size_t note_count, bucket_count;
    size_t weak_count;            /* references and ephemerons, and finalizers not yet due */
    size_t held_count, pin_count; /* notes that keep their object alive, and the pins among them */

    uint16_t swept_group; /* its group when the global mark ended */
    bool blank;           /* its memory read as zero when it was taken */
    bool unswept;         /* the global mark has ended, and its chunks are not yet found */
    bool stale_marks;     /* its part of `marked` awaits clearing */
    bool tables_ready;    /* its parts of the tables have their pages; see frontier.h */
    bool predates_mark;   /* the global mark decides what is alive in it */
    bool may_be_grey;     /* objects of it may be on the mark stack */
    bool hard_to_rebuild; /* the last mark that tried to rebuild its list gave up */
    bool packed;          /* it takes survivors of the rewired kind */
    bool padded;          /* with gaps between them, so that it is never full */
    bool claimed;         /* one lane of one worker is copying into it */
    uint8_t aborted;      /* a survivor could not be copied out */
    uint8_t reason;       /* why it is `collected`: a vlhgc_reason */
};

/* The regions that one collection takes, in address order. */
struct collection_set {
    vlhgc_collected *members;
    size_t count;
};

/* The running state of a majority vote. */
struct vote {
    word leader;
    size_t lead;
};

struct marker {
    size_t depth;            /* of the mark stack */
    size_t deferred;         /* objects that wait for a pause, at the stack's other end */
    uint64_t objects, bytes; /* scanned so far */
};

struct vlhgc_heap {
    struct geometry geometry;
    struct options options;
    bool limit_is_default;

    /* space.h */
    void *mapping;
    size_t mapping_bytes;
    size_t region_bytes;
    size_t region_limit;                      /* how many may be in use */
    size_t region_count;                      /* no region from here on has been used */
    size_t regions_in_use, regions_committed; /* committed: in use, or free with their memory */
    size_t stress_cursor;
    uint64_t *in_use, *spare; /* a bit for each region; spare is free and committed */
    vlhgc_region_stats *stats;
    struct region *regions;
    /* A bit for each word, set at the headers of objects. In an OLD region, `live` is the only way
     * to tell an object from a dead one, whose slots are stale. Eden has no bits between pauses.
     * The global mark fills `marked`, and then the two swap. */
    uint64_t *live, *marked;
    word *work_stack, *mark_stack; /* each has room for every object, so tracing cannot fail */
    size_t stack_capacity;

    /* frontier.h */
    struct pool frontier_pool;
    uint64_t frontier_wanted, frontier_ready; /* offsets; the helper has the second to itself */
    size_t tables_cursor;

    /* eden.h */
    size_t eden_regions;
    size_t open_eden[MAX_CONTEXTS]; /* a region that a mutator left half used, or NO_REGION */
    uint64_t allocated_bytes;

    /* cards.h */
    uint8_t *cards, *dirty_blocks, *dirty_regions;
    const uint8_t *clean_cards; /* stays zero: makes every store take the slow path */
    uint32_t *compressed_cards;
    uint32_t *card_regions; /* those with bits in the compressed table */
    size_t card_region_count;

    /* card_list.h */
    struct card_buffer *buffers;
    size_t buffer_capacity, buffer_budget, buffers_made, buffers_in_use;
    uint32_t free_buffer;
    vlhgc_remembered_set_stats list_work; /* since the last cycle */

    /* object.h */
    struct type *types;
    unsigned type_count;

    /* notes.h */
    struct link tables;
    struct vlhgc_queue *due; /* finalizers and releases */
    uint64_t hashes_made, outside_bytes;
    unsigned note_walks;     /* their callbacks may add notes, so no table may be rehashed */
    unsigned soft_age_limit; /* younger soft references hold their objects */

    /* roots.h */
    struct link roots, stacks, mutators;
    bool ever_attached;

    /* verify.h */
    bool warned_of_address;

    /* Guards all of this. A pause holds it throughout; the concurrent mark runs without it, and
     * only between pauses. It is recursive, for the sake of callbacks. */
    pthread_mutex_t lock;
    pthread_cond_t stopped, resumed;
    size_t running_mutators;
    const struct mutator *stopping; /* the one that is stopping the world, or NULL */
    pthread_key_t mutator_key;
    struct pool pool;

    /* What a collection works on and finds. */
    struct collection_set set;
    vlhgc_choice *choices; /* room for a policy's answer */
    vlhgc_transfer *transfers;
    size_t transfer_count, transfer_capacity;
    struct tally *tallies; /* by worker and region */
    vlhgc_copy_forward_stats work;
    uint64_t packed_bytes; /* of those copied, in the lanes for rewired objects */
    struct vote rewired;   /* on the headers of objects outside the set that referred into it */
    vlhgc_group_stats groups[MAX_GROUPS];
    size_t group_count; /* in the contexts used so far */
    vlhgc_mark_stats mark;
    struct marker marker;
    struct {
        vlhgc_reclaim_stats before, after;
    } mark_reclaim[MAX_GROUPS]; /* kept from a mark's end until its sweep is done */

    /* The folders above keep their own state. */
    struct tracer *tracer;
    struct waiting *waiting; /* not NULL while ephemerons wait for objects to be reached */
    struct collector *collector;
    struct report *report;
};

/* What one worker found alive in one region. */
struct tally {
    size_t copied_bytes, kept_bytes;
};

/* Prints "vlhgc: " and the message, and aborts. */
__attribute__((noreturn, format(printf, 1, 2))) void vlhgc_fault(const char *format, ...);

#define ASSERT(condition)        \
    (LIKELY(condition) ? (void)0 \
                       : vlhgc_fault("%s:%d: not true: %s", __FILE__, __LINE__, #condition))

/* The offset in the heap that a slot's word names, unless that is g->bytes or more. */
static inline size_t offset_named(const struct geometry *g, word value) {
    return (value & g->value_mask) - g->value_start;
}

static inline bool has_reference_tag(const struct geometry *g, word value) {
    return g->reference_tags >> (value & 7) & 1;
}

/* The object that a slot's word refers to, or NULL. */
static inline word *referent(const struct geometry *g, word value) {
    size_t offset = offset_named(g, value);
    return offset < g->bytes && has_reference_tag(g, value) ? (word *)(g->start + offset) : NULL;
}

static inline size_t offset_of(const struct geometry *g, const void *address) {
    return (uintptr_t)address - (uintptr_t)g->start;
}

static inline size_t region_of(const struct geometry *g, const void *address) {
    return offset_of(g, address) >> g->region_shift;
}

static inline unsigned flags_at(const struct geometry *g, const void *address) {
    return load_byte(&g->flags[region_of(g, address)]);
}

static inline char *region_start(const vlhgc_heap *heap, size_t region) {
    return heap->geometry.start + region * heap->region_bytes;
}

static inline unsigned age_of(const vlhgc_heap *heap, unsigned group) {
    return group % ((unsigned)heap->options.max_age + 1);
}

static inline unsigned group_for(const vlhgc_heap *heap, unsigned context, unsigned age) {
    return context * ((unsigned)heap->options.max_age + 1) + age;
}

static inline unsigned oldest_group_beside(const vlhgc_heap *heap, unsigned group) {
    return group - age_of(heap, group) + (unsigned)heap->options.max_age;
}

static inline bool is_marking(const vlhgc_heap *heap) {
    return heap->mark.phase == VLHGC_MARKING;
}

static inline bool logs_objects(const vlhgc_heap *heap) {
    return heap->options.log_level == LOG_OBJECTS;
}

/* Every region that holds objects, leaves aside. */
#define EACH_REGION(heap, r)                          \
    for (size_t r = 0; r < (heap)->region_count; r++) \
        if (holds_objects(&(heap)->stats[r]))

#define EACH_IN_SET(heap, member)                       \
    for (vlhgc_collected *member = (heap)->set.members; \
         member < (heap)->set.members + (heap)->set.count; member++)

#endif
