/* What the program asks to be kept beside an object, each kind in a note of its own.
 *
 * The caller is a running mutator, so no pause can come between. It needs the heap's lock only
 * where that is said. A result of false, or 0, means that there was no memory. */
#ifndef VLHGC_WEAK_RECORDS_H
#define VLHGC_WEAK_RECORDS_H

#include "gc/weak/tables.h"

/* With the heap's lock. Pins are counted. The second is false for an object that has none. */
bool vlhgc_record_pin(struct notes *notes, struct note_taker *taker, word *object);
bool vlhgc_record_unpin(struct notes *notes, struct note_taker *taker, word *object);

/* Gives an object a NOTE_HELD, or takes it away. */
bool vlhgc_record_hold(struct notes *notes, struct note_taker *taker, word *object, bool held);

/* The object's serial number, which it gets at the first call. No two have the same. */
uint64_t vlhgc_record_serial(struct notes *notes, struct note_taker *taker, word *object);

/* The value of a note; 0 if there is none. */
uint64_t vlhgc_record_read(struct notes *notes, word *object, enum note_kind kind, uint32_t owner);

/* Adds or replaces a note; or with a value of 0, takes it away. */
bool vlhgc_record_write(struct notes *notes, struct note_taker *taker, struct note note);

/* 0 and NULL take these away too. */
bool vlhgc_record_outside_bytes(struct notes *notes, struct note_taker *taker, word *object,
                                uint64_t bytes);
bool vlhgc_record_finalizer(struct notes *notes, struct note_taker *taker, word *object,
                            vlhgc_finalizer_fn *finalizer, void *data);

/* For an ephemeron that is about to get a key. */
static inline bool record_ephemeron(struct notes *notes, struct note_taker *taker,
                                    word *ephemeron) {
    return vlhgc_record_write(notes, taker, (struct note){ephemeron, NOTE_EPHEMERON, 0, true});
}

/* For a new reference; `queue` may be NULL. */
bool vlhgc_record_reference(struct notes *notes, struct note_taker *taker, word *reference,
                            vlhgc_queue *queue);

/* Clears a reference. It joins its queue only if the program has not asked for that itself. */
void vlhgc_record_clear_reference(struct notes *notes, struct note_taker *taker, word *reference,
                                  bool joins_queue);

/* The next cleared reference of a queue; NULL if it is empty. */
word *vlhgc_record_take_queued(struct notes *notes, struct note_taker *taker, vlhgc_queue *queue);

/* With the heap's lock. The callback may take notes of other kinds. */
void vlhgc_record_each_tracked(struct notes *notes, vlhgc_object_fn *visit, void *data);

#endif
