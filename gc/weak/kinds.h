/* The kinds of note, and what the value of each means. */
#ifndef VLHGC_WEAK_KINDS_H
#define VLHGC_WEAK_KINDS_H

#include <stdint.h>

enum note_kind {
    /* These keep their object alive. */
    NOTE_PIN,    /* how often */
    NOTE_HELD,   /* by the library, which lets it move: a proxy (roots/sleepers.h) */
    NOTE_QUEUED, /* a cleared reference: its number in the queue that owns the note */
    NOTE_DUE,    /* a NOTE_FINALIZER whose object was found dead */

    /* These call for a decision when an object dies. */
    NOTE_REFERENCE, /* its queue, or NULL */
    NOTE_EPHEMERON, /* every one that has a key has this note */
    NOTE_FINALIZER, /* its data; the owner is the number of its function (due.h) */

    /* These follow their object, and go with it. */
    NOTE_FUNCTION, /* of a finalizer whose function has no number */
    NOTE_SERIAL,   /* the number that its identity hash is made from */
    NOTE_OUTSIDE,  /* the bytes that the object owns */
    NOTE_INTERNED, /* its hash in the table that owns the note */
    NOTE_SIDE,     /* its data in the table that owns the note */
    NOTE_TRACKED,

    /* A NOTE_SIDE whose object has died. It is about no object, on whichever shelf it lies. */
    NOTE_RELEASE,

    /* These have shelves of their own; see ephemerons.h. */
    NOTE_AWAITED,         /* by this ephemeron, in a collection; the owner is a pair's index */
    NOTE_AWAITED_BY_MARK, /* for this object to be shaded */

    NOTE_ITEM /* on the pile of revival.h */
};

/* A set of kinds. */
typedef uint32_t note_kinds;

#define KIND(kind) ((note_kinds)1 << (kind))
#define ALL_KINDS UINT32_MAX
#define HOLDING_KINDS (KIND(NOTE_PIN) | KIND(NOTE_HELD) | KIND(NOTE_QUEUED) | KIND(NOTE_DUE))
#define NAMING_KINDS (KIND(NOTE_REFERENCE) | KIND(NOTE_EPHEMERON)) /* their objects name others */
#define DUE_KINDS (KIND(NOTE_DUE) | KIND(NOTE_RELEASE))

#endif
