/* Notes: what the collector keeps about single objects, beside them.
 *
 * Pins, hashes, finalizers and table entries are all notes, and every reference and ephemeron has
 * one. They lie on shelves, by the address of their object. So the program finds or adds one
 * without the heap's lock, and a collection meets only those of its set.
 *
 *     kinds.h, store.h, shelves.h    the notes themselves
 *     tables.h, queue.h, interned.h  the things that notes can belong to
 *     records.h, due.h               what the program does with them
 *     fates.h                        what becomes of one note when objects die or move
 *     references.h, ephemerons.h     how a collection goes through them
 *     verdict.h, revival.h           how the global mark does, a little at a time
 *     holders.h, destructors.h       weak slots and destructors, which need a bit and no note
 *
 * The invariant: between pauses, each note lies on the shelf of its object's present address. A
 * collection must therefore find room for the notes of all that it moves. It reserves that room
 * beforehand, and a region for which it cannot is collected in place. */
#ifndef VLHGC_WEAK_NOTES_H
#define VLHGC_WEAK_NOTES_H

#include "gc/remset/remset.h"
#include "gc/roots/roots.h"
#include "gc/weak/shelves.h"

/* The data of dead objects waits on several piles, so that workers do not queue for one. */
enum { RELEASE_PILES = 8 };

/* Few runtimes have more functions for finalizers than this. */
enum { NUMBERED_FUNCTIONS = 256 };

/* verdict.h */
enum mark_stage {
    STAGE_NO_MARK,
    STAGE_REACHING,
    STAGE_REVIVING,
    STAGE_CLEARING,
    STAGE_BURYING,
    STAGE_BLACKENING,
    STAGE_DESTROYING,
    STAGE_SETTLED
};

struct verdict {
    enum mark_stage stage;
    size_t next_shelf;   /* of the pass, or of the unshaded region, that is under way */
    size_t unshaded_end; /* of that region */
    struct region_verdict {
        bool condemned;       /* it has white objects, whose fate is being settled */
        uint8_t unshaded;     /* it may have a note that holds a white object */
        size_t revived_bytes; /* in the objects that have a bit in `revived` */
    } * regions;
    uint8_t any_unshaded;
    uint8_t any_awaited; /* ephemerons.h */

    /* revival.h */
    uint64_t *revived;     /* a bitmap like the mark's */
    struct pile unscanned; /* of revived objects, as items (object/work.h) */
};

/* holders.h */
struct holders {
    struct roots *roots;
    struct remset *remset;
    struct object_set survivors; /* of the collection that is running */
    uint64_t *card_regions;      /* a bit for each region that has one on a card of it */
    uint8_t any_met, any_entry;  /* by that collection */
    struct object_set marked;    /* that the global mark has seen naming a white object */
};

struct notes {
    struct space *space;
    struct store store;
    struct shelves shelves;
    uint64_t serials_given, outside_bytes; /* atomic */

    /* For a running thread, this guards the next two groups. It comes before any shelf's lock. */
    pthread_mutex_t lock;

    /* tables.h */
    struct table **tables; /* by their numbers */
    size_t table_end, first_free_table;

    /* due.h */
    struct pile releases[RELEASE_PILES];
    size_t first_due_shelf;   /* none below it has a due note */
    region_id due_region_end; /* nor has any region from this one on */
    uint8_t any_due;          /* also read without the lock */

    uint64_t functions[NUMBERED_FUNCTIONS]; /* by their numbers; atomic, and needs no lock */

    /* references.h */
    unsigned soft_age_limit; /* younger soft references hold their objects */
    uint32_t *included;      /* the regions whose notes are about to be judged */
    size_t included_count;
    uint64_t next_included, settled_count; /* atomic */

    /* ephemerons.h */
    struct shelves awaited;
    struct waiting *waiting; /* not NULL while ephemerons wait for a collection to reach objects */

    struct verdict verdict;
    struct holders holders;
    struct object_set destructible; /* destructors.h */
};

/* What one of the program's threads needs to take notes. */
struct note_taker {
    struct supply supply;
    uint64_t last_serial, serial_end; /* serial numbers that it has to itself */
};

void vlhgc_notes_lay_out(struct notes *notes, struct layout *layout, struct space *space);
void vlhgc_notes_init(struct notes *notes, struct roots *roots, struct remset *remset);

/* Frees every note and table. */
void vlhgc_notes_destroy(struct notes *notes);

#define NEW_NOTE_TAKER ((struct note_taker){.supply.use = FOR_PROGRAM})

/* When its thread ends. */
void vlhgc_note_taker_leave(struct notes *notes, struct note_taker *taker);

/* What objects are declared to own. It needs no lock. */
static inline uint64_t declared_outside_bytes(const struct notes *notes) {
    uint64_t bytes = load_word(&notes->outside_bytes);
    return bytes > INT64_MAX ? 0 : bytes; /* the program has taken off more than it added */
}

/* For the heap as a whole; the amount may stand for a negative one. Returns the sum before. */
static inline uint64_t add_outside_bytes(struct notes *notes, uint64_t bytes) {
    return fetch_and_add(&notes->outside_bytes, bytes);
}

/* The memory that notes, queues and intern tables take. It needs no lock. */
static inline uint64_t note_bytes(const struct notes *notes) {
    return store_used_bytes(&notes->store);
}

/* How many the program has added so far, give or take a few hundred for each thread. */
static inline uint64_t notes_added(const struct notes *notes) {
    return load_word(&notes->store.notes_added);
}

/* The program is refused notes that would take more than this. */
void vlhgc_notes_set_ceiling(struct notes *notes, uint64_t bytes);

/* ---- In a pause ---- */

/* Shows the notes of a region that keep their objects alive, and so are roots. */
typedef void held_fn(const struct note *note, void *data);
void vlhgc_notes_each_held(struct notes *notes, region_id r, held_fn *visit, void *data);

bool vlhgc_notes_is_pinned(struct notes *notes, word *object);

/* Reserves room for a region's notes, for its objects to be copied anywhere; or to slide. False
 * without memory: then they must stay. */
bool vlhgc_notes_reserve_for_copying(struct notes *notes, region_id r);
bool vlhgc_notes_reserve_for_sliding(struct notes *notes, region_id r);

/* Moves the notes of a region whose objects slide. Regions must come in address order. */
void vlhgc_notes_slide(struct notes *notes, region_id r, new_address_fn *new_address,
                       const void *data);

/* When all has moved. */
void vlhgc_notes_end_moves(struct notes *notes);

/* Gives back some of the memory that notes have stopped needing; with `thoroughly`, all. */
void vlhgc_notes_trim(struct notes *notes, bool thoroughly);

/* For `verify`. Every object of the region must have its `live` bit. */
void vlhgc_notes_check(struct notes *notes, region_id r);

#endif
