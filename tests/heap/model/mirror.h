/* What the files of the model share.
 *
 * Threads change the heap and the mirror together under one lock, which they never hold across a
 * call that Moves. So the two agree in every pause, and a pause reads both without the lock.
 *
 * A node is visible while its address is known: it was found from the roots in the last cycle, or
 * was allocated or handed back by the library since. The program may use any visible node, just as
 * if it had kept them all in roots until the next cycle began. */
#ifndef VLHGC_TESTS_MIRROR_H
#define VLHGC_TESTS_MIRROR_H

#include <pthread.h>
#include <vlhgc/inspect.h>
#include <vlhgc/runtime.h>

#include "tests/heap/model/model.h"
#include "tests/heap/model/paths.h"

enum layout {
    BUILT_IN,
    RECORD,  /* slots among raw words */
    WIDE,    /* slots far into a long fixed part */
    VECTOR,  /* a tail of slots */
    STRING,  /* a tail of bytes */
    STRIPED, /* traced: every second word is a slot */
    OWNER,   /* traced: its slots lie outside the heap */
    ROW,     /* one of many varieties; see rows.c */
    REFERENCE,
    EPHEMERON,
    WEAK_MAP
};

/* How a row's type makes its slots known; and how they hold their objects. */
enum showing { IN_FIELDS, IN_TAIL, TRACED_WHOLE, RANGED, RANGED_OUTSIDE, SHOWINGS };
enum grip { STRONGLY, WEAKLY, AS_ENTRIES, GRIPS };

struct variety {
    enum showing showing;
    unsigned kind; /* without VLHGC_SLOT_WEAK */
    enum grip grip;
    size_t alignment;
    bool immovable, destructible, concurrent;
    vlhgc_type type;
};

enum { MOST_VARIETIES = SHOWINGS * (VLHGC_SLOT_INTERIOR + 1) * GRIPS };

/* What an object is to be like. */
struct shape {
    enum layout layout;
    size_t length, bytes, slot_count;
    const struct variety *variety; /* of a row */
};

/* A slot's word: the node's address, if there is a node, with `bits` added. */
struct cell {
    struct node *node;
    uintptr_t bits;
};

/* The content of a reference or an ephemeron, one pair of a weak map, or a part of a row. */
struct entry {
    struct cell key, value;
    bool doubted; /* the key was unreachable in some cycle, so the collector may have cleared it */
    size_t index; /* in a row: of its first slot */
};

/* A cycle must keep what is surely reachable, and may keep what possibly is. */
enum reach { UNREACHED, POSSIBLY, SURELY };

struct node {
    uint64_t id;
    enum layout layout;
    char *address; /* NULL unless it is visible */
    size_t bytes, slot_count;
    struct cell *cells;
    uintptr_t *outside; /* the slots of an OWNER */
    uintptr_t decoy;    /* raw data that looks like a reference */

    /* Of a row. Its slots are all in `cells`, or else they are all weak and in `entries`. */
    const struct variety *variety;
    struct deed *deed;
    size_t weak_count;

    enum reach reach;
    bool ever_doubted;
    bool gone; /* the collector has said that it is dead */

    unsigned pins;
    uint64_t hash;
    bool interned, tracked, finalizable, finalizer_may_run;
    struct note *note;

    struct entry *entries; /* a cleared entry is removed */
    size_t entry_count;
    vlhgc_strength strength;
    bool has_queue, may_be_queued;
    const struct actor *user; /* the one thread that may use a weak map */
};

/* A node's data in the side table. It may outlast the node. */
struct note {
    struct model *model;
    struct node *node;
};

struct list {
    void **items;
    size_t count, capacity;
};

enum { ROOT_SLOTS = 12, FRAME_SLOTS = 4, ARGUMENTS = 3, CONTEXTS = 3 };

struct roots {
    uintptr_t words[ROOT_SLOTS];
    struct cell cells[ROOT_SLOTS];
    uintptr_t *top; /* the end of the words in use */
    vlhgc_root *handle;
    unsigned kind;       /* of its slots; or AMBIGUOUS */
    bool untold;         /* it has been written, and the hook is to touch it */
    struct roots *outer; /* of a frame */
};

/* Like an interior pointer, but it names no object's end, which may be taken for the next. */
enum { AMBIGUOUS = VLHGC_SLOT_INTERIOR + 1 };

/* Only a runtime writes the last two. */
enum {
    GLOBAL_ROOTS,
    STACK_ROOTS,
    CALLBACK_ROOTS,
    POINTER_ROOTS,
    AMBIGUOUS_ROOTS,
    SHARED_ROOT_KINDS
};

/* One thread of the program. */
struct actor {
    struct model *model;
    vlhgc_mutator *m;
    uint64_t random;
    unsigned steps_left;
    struct roots *frame;
    struct node *arguments[ARGUMENTS]; /* of the running call, which alone keeps them alive */
    bool finalizing, in_section;
};

struct model {
    const struct plan *plan;
    struct tally tally;
    pthread_mutex_t lock;
    struct actor actors[MODEL_MAX_THREADS];

    vlhgc_heap *heap;
    vlhgc_type types[ROW];
    struct variety varieties[MOST_VARIETIES];
    size_t variety_count;
    vlhgc_queue *queue;
    vlhgc_intern_table *intern_table;
    vlhgc_side_table *side_table;
    struct roots roots[SHARED_ROOT_KINDS];

    struct list nodes; /* by id */
    struct list visible, pinned;
    struct list outside_slots; /* kept to the end: a dead object may still be traced */
    size_t compared;           /* of the visible nodes */
    uint64_t next_id, policy_random;
    size_t live_bytes, possible_bytes, note_count;
    size_t immovable_count;
    size_t undestroyed_count, overdue_count; /* the second of those that the mirror has forgotten */
    struct paths paths;
    bool ending;
};

/* The thread's actor, for finalizers. */
extern _Thread_local struct actor *this_actor;

/* ---- basics.c ---- */

_Noreturn void model_fail(const struct model *model, const struct node *node, const char *problem);

#define EXPECT(model, node, condition, problem) \
    ((condition) ? (void)0 : model_fail(model, node, problem))

/* For a call that fails only without memory. */
bool succeeded(struct model *model, bool success);

/* The mirror's own memory, which tests that make malloc fail leave alone. */
void *resize(void *memory, size_t count, size_t bytes);
void *zeroed(size_t count, size_t bytes);
void list_add(struct list *list, void *item);

uint64_t scramble(uint64_t number);
size_t random_below(uint64_t *state, size_t bound);

static inline size_t below(struct actor *actor, size_t bound) {
    return random_below(&actor->random, bound);
}

static inline bool one_in(struct actor *actor, size_t count) {
    return below(actor, count) == 0;
}

static inline unsigned last_kind(const struct model *model) {
    return model->plan->interior ? VLHGC_SLOT_INTERIOR : VLHGC_SLOT_POINTER;
}

uint64_t cycle_count(const struct model *model);

/* Bracket each call that Moves. */
void release_model(struct actor *actor);
void acquire_model(struct actor *actor);

/* ---- values.c ---- */

bool use_encoding(vlhgc_heap *heap, enum encoding encoding);
uintptr_t word_of(struct cell cell);
struct cell reference_to(struct actor *actor, struct node *node);
struct cell random_immediate(struct actor *actor);

/* Whether numbers may look like references. `verify` would warn of them. */
bool may_mislead(const struct model *model);

/* A reference to a visible node, or now and then an immediate. */
struct cell random_cell(struct actor *actor);

/* Steps pass cells around as values. These turn one into a cell for another kind of slot, and back.
 */
struct cell as_kind(struct actor *actor, struct cell value, unsigned kind);
struct cell as_value(struct actor *actor, struct cell cell, unsigned kind);

/* An `object` parameter: the plain address or an encoded one. */
void *as_object(struct actor *actor, struct node *node);

/* A visible node that `fits`, which may be NULL; NULL if a few tries find none. */
struct node *pick(struct actor *actor, bool (*fits)(const struct node *));

/* ---- objects.c ---- */

bool define_types(struct model *model);
uintptr_t *slot_of(const struct node *node, size_t index);
struct node *add_node(struct model *model, enum layout layout, void *address);
void free_node(struct node *node);

/* A new object of a random layout and size, with empty slots; NULL if the heap is full. Moves. */
struct node *allocate_node(struct actor *actor);

/* The same for one with so many slots, which a trace callback shows or which lie in one run. */
struct node *allocate_fan(struct actor *actor, size_t slots, bool traced);

/* Records and strings start with their id. */
bool shows_id(const struct node *node);

/* Checks a word of the heap against its cell, and then all that it newly makes visible. */
void compare(struct model *model, const struct node *holder, uintptr_t word, struct cell cell);

/* ---- rows.c ---- */

bool define_varieties(struct model *model);
struct shape random_row_shape(struct actor *actor, size_t words);
void begin_row(struct model *model, struct node *node, const struct variety *variety);
void forget_row(const struct node *node);
uintptr_t *slot_of_row(const struct node *node, size_t index);
size_t row_bytes(const struct node *node); /* with its header and padding */
void check_row_address(struct model *model, const struct node *node);

/* ---- cycles.c, choosers.c ---- */

vlhgc_cycle_fn check_cycle;
vlhgc_policy_fn choose_at_random, choose_wrongly;

/* ---- The program's steps: the files that end in _steps.c ---- */

typedef void step_fn(struct actor *actor);

/* Stores a cell in some root or object. */
void place(struct actor *actor, struct cell cell);

/* Writes a word into an object's slot, with one of the barriers that will do there. */
void write_slot(struct actor *actor, struct node *node, size_t index, uintptr_t word);

/* Lets a shared root sleep, and so must follow every write to one. */
void touch_roots(struct actor *actor, struct roots *roots, const uintptr_t *lowest_slot);

/* A frame, or a shared root that is not being left to sleep. */
struct roots *random_roots(struct actor *actor);

struct cell random_key(struct actor *actor);
struct entry *add_entry(struct node *node, struct cell key, struct cell value);

/* Checks that the collector had reason to clear an entry, and removes it. */
void found_cleared(struct model *model, struct node *node, struct entry *entry);

/* Checks the weak slots or entries of a visible row, and removes those that are cleared. */
void check_weak_row(struct model *model, struct node *node);

/* Checks that the heap had reason to refuse so many bytes, and makes room. */
void heap_was_full(struct actor *actor, size_t bytes);

/* Checks a claim of the collector that a node is dead. */
void declare_gone(struct model *model, struct node *node);

/* Whether a weak entry or a table may name the node. The mirror does not know when the queue
 * keeps a reference alive. */
bool may_be_held_weakly(const struct node *node);

step_fn step_allocate, step_store, step_move, step_fill, step_copy, step_cut, step_pin, step_stack,
    step_fan;
step_fn step_new_reference, step_new_ephemeron, step_new_map, step_read_entry, step_change_entry,
    step_use_map, step_drain_queue, step_use_weak_row;
step_fn step_hash, step_intern, step_note, step_track, step_list_tracked, step_set_finalizer,
    step_run_finalizers;
step_fn step_collect, step_wait, step_context, step_reconfigure, step_replace_root, step_walk,
    step_outside_bytes, step_section;

bool add_shared_root(struct model *model, size_t kind);
vlhgc_pause_fn touch_untold_roots;
vlhgc_equal_fn has_id;
vlhgc_release_fn release_note;

#endif
