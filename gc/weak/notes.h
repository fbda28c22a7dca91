/* Notes: what the collector keeps about single objects, beside them.
 *
 * Pins, hashes, finalizers and table entries are all notes, and every reference and ephemeron has
 * one. A region holds the notes on its own objects, in a hash table by address, so a collection
 * handles only those of its set. A note is allocated when the program asks for it; moving one to
 * another region cannot fail. The caller holds the heap's lock. */
#ifndef VLHGC_WEAK_NOTES_H
#define VLHGC_WEAK_NOTES_H

#include "gc/region/region.h"
#include "lib/list.h"

enum note_kind {
    NOTE_PIN,    /* `number` times */
    NOTE_QUEUED, /* a cleared reference, in the queue `owner` */
    NOTE_DUE,    /* a NOTE_FINALIZER whose object was found dead */
    LAST_HOLDING_NOTE = NOTE_DUE,
    NOTE_REFERENCE, /* with the queue `owner`, or none */
    NOTE_EPHEMERON,
    NOTE_FINALIZER,
    LAST_WEAK_NOTE = NOTE_FINALIZER,
    NOTE_HASH,
    NOTE_OUTSIDE,  /* owns `number` bytes */
    NOTE_INTERNED, /* in the table `owner`, under the hash `number` */
    NOTE_SIDE,     /* `data` in the table `owner` */
    NOTE_TRACKED,
    NOTE_RELEASE /* a NOTE_SIDE whose object has died; it is in no region */
};

struct note {
    struct note *next; /* in its region's bucket */
    struct note *link; /* in a queue, an intern table's bucket, or among waiting ephemerons */
    word *object;
    enum note_kind kind;
    union {
        struct table *owner;
        vlhgc_finalizer_fn *finalizer;
    };
    union {
        uint64_t number;
        void *data;
    };
};

/* What queues, intern tables and side tables share: notes can belong to them. */
struct table {
    struct link link;
    struct note **buckets;     /* of an intern table */
    vlhgc_release_fn *release; /* of a side table */
};

struct vlhgc_queue {
    struct table table;
    struct note *first, *last;
};

struct vlhgc_intern_table {
    struct table table;
    size_t count, bucket_count;
    vlhgc_equal_fn *equal;
};

struct vlhgc_side_table {
    struct table table;
};

/* The notes on one region's objects. A hash table without an array has one bucket. */
struct region_notes {
    struct note **buckets, *only_bucket;
    size_t count, bucket_count;
    size_t weak_count; /* references and ephemerons, and finalizers not yet due */
    size_t held_count; /* those that keep their object alive */
};

struct notes {
    struct space *space;
    struct region_notes *regions;
    struct link tables;
    vlhgc_queue due; /* finalizers and releases */
    uint64_t hashes_made, outside_bytes;
    unsigned walks; /* their callbacks may add notes, so no table may be rehashed */

    /* references.h */
    unsigned soft_age_limit; /* younger soft references hold their objects */
    uint32_t *included;      /* the regions whose notes are about to be judged */
    size_t included_count;
    struct waiting *waiting; /* not NULL while ephemerons wait for objects to be reached */
};

static inline struct note **bucket_at(struct region_notes *region, size_t index) {
    return region->buckets ? &region->buckets[index] : &region->only_bucket;
}

/* The body must not add or remove notes. */
#define EACH_NOTE(region, note)                                                       \
    for (size_t note##_bucket = 0; note##_bucket < max_of((region)->bucket_count, 1); \
         note##_bucket++)                                                             \
        for (struct note *note = *bucket_at(region, note##_bucket); note; note = note->next)

/* Those of region `r` that keep their object alive, and so are roots. */
#define EACH_HOLDING_NOTE(notes, r, note)      \
    if ((notes)->regions[r].held_count)        \
        EACH_NOTE (&(notes)->regions[r], note) \
            if ((note)->kind <= LAST_HOLDING_NOTE)

void vlhgc_notes_lay_out(struct notes *notes, struct layout *layout, struct space *space);
void vlhgc_notes_init(struct notes *notes);

/* `owner` matters only for NOTE_SIDE. */
struct note *vlhgc_note_find(struct notes *notes, word *object, enum note_kind kind,
                             struct table *owner);

/* NULL without memory. */
struct note *vlhgc_note_add(struct notes *notes, word *object, enum note_kind kind,
                            struct table *owner);

/* Finds the note, or else adds it. */
struct note *vlhgc_note_ensure(struct notes *notes, word *object, enum note_kind kind,
                               struct table *owner);

/* `note` may be NULL. */
void vlhgc_note_remove(struct notes *notes, struct note *note);

/* Turns a note into one that holds its object, and queues it. */
void vlhgc_note_enqueue(struct notes *notes, struct note *note, enum note_kind kind,
                        vlhgc_queue *queue);

/* Asks `judge` about each note of a region. It answers with the object's address from now on, or
 * with NULL to take the note out: then the note is chained to `*dropped`. Notes whose objects
 * moved are chained to `*moved`, for vlhgc_notes_file. */
typedef word *note_judge(struct note *note, void *data);
void vlhgc_notes_sift(struct notes *notes, region_id r, note_judge *judge, void *data,
                      struct note **moved, struct note **dropped);

/* Files a chain of notes under their objects' regions. */
void vlhgc_notes_file(struct notes *notes, struct note *chain);

/* Makes a queue or a table of this size, which lasts at most as long as the heap. NULL without
 * memory. */
void *vlhgc_table_new(struct notes *notes, size_t bytes);

/* Frees a table and its notes, releasing their data. Its references lose only their queue. */
void vlhgc_table_free(struct notes *notes, struct table *table);

/* Frees every note and table. */
void vlhgc_notes_destroy(struct notes *notes);

static inline void link_into(struct note **chain, struct note *note) {
    note->link = *chain;
    *chain = note;
}

static inline void queue_append(vlhgc_queue *queue, struct note *note) {
    note->link = NULL;
    *(queue->first ? &queue->last->link : &queue->first) = note;
    queue->last = note;
}

static inline struct note *queue_take(vlhgc_queue *queue) {
    struct note *note = queue->first;
    if (note)
        queue->first = note->link;
    return note;
}

static inline struct note **intern_bucket(const vlhgc_intern_table *table, uint64_t hash) {
    return &table->table.buckets[mix_bits(hash) & (table->bucket_count - 1)];
}

#endif
