/* The model: a seeded random program that keeps a mirror of its object graph in malloc memory.
 *
 * At the end of every cycle it compares the heap with the mirror, word by word. The first
 * difference is printed with the plan, and aborts. A seed fixes the program but not the timing of
 * threads, so only a plan with one thread and `deterministic=on` is sure to repeat. */
#ifndef VLHGC_TESTS_MODEL_H
#define VLHGC_TESTS_MODEL_H

#include <stdio.h>
#include <vlhgc/policy.h>

enum { MODEL_MAX_THREADS = 4 };

/* The multiples of this seed have large plans. */
enum { LARGE_PLAN_INTERVAL = 31 };

enum encoding {
    PLAIN_ADDRESSES,
    ODD_TAGS,      /* a plain address is a number */
    SOME_TAGS,     /* 0, 2 and 3: no single mask tells them from the others */
    NAN_BOXES,     /* with spare tag bits at the top */
    OFFSET_FLOATS, /* a reference is a word whose top 16 bits are clear */
    ENCODING_COUNT
};

enum chooser {
    CHOOSE_BY_OPTIONS,
    CHOOSE_AT_RANDOM, /* any eligible regions, which puts every card list to use */
    CHOOSE_WRONGLY,
    CHOOSER_COUNT
};

struct plan {
    uint64_t seed;
    size_t region_bytes, regions;
    char options[400];     /* all but the two sizes above */
    unsigned live_percent; /* of the heap, which the program tries to keep alive */
    unsigned threads, steps;
    enum encoding encoding;
    enum chooser chooser;
    bool conservative; /* local variables are not declared as roots */
    bool hoards_pins;  /* so many that every region may have one */
    bool pretenures;   /* most of the time, whatever its objects' fate */
    bool asks_globals; /* it requests global collections too */
    bool reconfigures; /* it changes the adjustable options as it goes */
    bool memory_fails; /* the library's own allocations may fail, so any clean refusal is right */
    bool forks;        /* after its steps, and the child takes as many again */
    bool is_runtime;   /* it uses the slots, objects, roots and sections of <vlhgc/runtime.h> */
    bool interior;     /* and interior pointers among them */
    size_t fan_slots;  /* of a few objects that give a tracer more at once than its stack holds */
    void (*prepare)(vlhgc_heap *heap); /* runs before the first step, unless it is NULL */
};

/* Ways to allocate and to reuse memory. */
enum path {
    SHARED_REGION, /* an object follows another thread's in one region */
    REOPENED,      /* it lies in a hole of a pinned region that is eden again */
    REOPENED_IN_A_MARK,
    LENT, /* it lies in a hole of a region that stays old */
    LENT_IN_A_MARK,
    ALLOCATED_IN_RETURNED_PAGES, /* its region had given pages back to the system */
    SLID_INTO_RETURNED_PAGES,    /* a compaction has filled such a region */
    COPIED_INTO_RETURNED_PAGES,  /* survivors have gone there */
    COLLECTED_INHERITED,         /* the child of a fork has collected a region of its parent's */
    COPIER_OVERFLOWED,           /* its stack had no room for a survivor */
    MARK_OVERFLOWED,             /* nor had the mark's, for a grey object */
    LEFT_UNREAD,                 /* a new array was too long for the pause */
    LEFT_UNREAD_IN_A_MARK,
    RAN_WHILE_REVIVING, /* a thread has allocated in this stage of a mark's end */
    RAN_WHILE_CLEARING,
    RAN_WHILE_BURYING,
    RAN_WHILE_BLACKENING,
    RAN_WHILE_DESTROYING,
    ROOT_SLEPT, /* through a cycle */
    PATH_COUNT
};

/* What a run came across, so that a test can tell that it reached the paths it is meant for. */
struct tally {
    uint64_t cycles[VLHGC_GLOBAL + 1], reasons[VLHGC_WHOLE_HEAP + 1];
    uint64_t freed_regions[VLHGC_GLOBAL + 1]; /* by the reclaim statistics */
    uint64_t shared_cycles, aborts, compacting_partials, finished_marks, overflows, policy_faults;
    uint64_t compared_objects, refusals, cleared_entries, finalizers, fans;
    uint64_t cleared_slots, destructors, sections;
    uint64_t paths[PATH_COUNT];
    unsigned barred_paths; /* a bit for each that the system has no means for */
    uint64_t digest;       /* of what each cycle chose and found */
    vlhgc_error error;     /* why there was no heap, if there was none */
};

struct plan plan_from_seed(uint64_t seed);
void plan_print(const struct plan *plan, FILE *file);

struct tally model_run(const struct plan *plan);

#endif
