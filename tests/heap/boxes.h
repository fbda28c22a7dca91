/* Boxes: rows of slots of any kind, in each place where a runtime can keep slots. A test that uses
 * them can be run for every kind, place and encoding. */
#ifndef VLHGC_TESTS_BOXES_H
#define VLHGC_TESTS_BOXES_H

#include <vlhgc/runtime.h>

#include "tests/heap/fixture.h"

/* ---- Values ---- */

enum encoding { PLAIN, LOW_TAGS, NAN_BOXING, ENCODINGS };

/* Has open_heap use an encoding, and perhaps allow interior pointers. */
void use_values(enum encoding encoding, bool interior_pointers);

/* A leaf is an object without slots, so it is the same in every encoding. */
struct leaf {
    uint64_t id, inverse;
};

struct leaf *new_leaf(uint64_t id);

/* The word that names an object in a slot of some kind; and the way back. An interior pointer is
 * `inside` bytes into its object. NULL is 0. */
uintptr_t word_for(unsigned kind, const void *object, size_t inside);
void *object_for(unsigned kind, uintptr_t word, size_t inside);

/* Fails the test unless this is an intact leaf. */
uint64_t id_of(const struct leaf *leaf);

/* ---- Boxes ---- */

enum place {
    IN_FIELDS,
    IN_TAIL,
    TRACED, /* from here on a callback shows them, so they can be entries */
    TRACED_OUTSIDE,
    RANGED,
    RANGED_OUTSIDE,
    CONCURRENT,
    IN_ROOT, /* from here on the box is no object */
    IN_SLEEPING_ROOT,
    PLACES
};

/* Added to a kind: each even slot is a key, and the next is its value. */
enum { ENTRIES = 8 };

struct box {
    uint64_t place, kind, count;
    uintptr_t *outside;
    vlhgc_root *root;
    uintptr_t inside[];
};

/* `count` is even. The caller roots the box as a pointer, wherever it is. */
struct box *new_box(enum place place, unsigned kind, size_t count);

/* Needed only for a box that is a root. */
void free_box(struct box *box);

/* These store with the barrier that the place needs. Interior pointers reach every byte of a leaf,
 * and its end. */
void box_set(struct box *box, size_t index, const void *object);
void *box_get(struct box *box, size_t index);

/* Stores a new leaf. */
void box_fill(struct box **box, size_t index, uint64_t id);

#endif
