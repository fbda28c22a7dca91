/* Intern tables: weak sets, searched by content.
 *
 * A table is an open-addressed array. It knows a member by a digest of 32 bits of its hash. An
 * entry has two parts, which are kept apart:
 *
 *     the sign   a byte: the place is empty, has a tombstone, or has a member whose digest ends so
 *     the link   a word: the top of the digest, called the tag, and the member's offset in the heap
 *
 * A search goes through the signs, which are few enough to stay in the cache, and reads a link only
 * where the sign fits. The member has a note with the whole hash, by which a collection finds the
 * entry when the member moves or dies. A search needs that note only for hashes above 32 bits.
 *
 * Eight places form a bucket, whose signs a search compares all at once. An entry goes to the first
 * bucket from its home on that has room. So a death needs a tombstone only in a bucket that has
 * been full, and a table whose members come and go seldom gets crowded.
 *
 * A crowded array is not rebuilt at once. It becomes the former array, and each later addition
 * carries a few of its entries over to the new one. Until it is empty, a search looks in both:
 *
 *     former   | (carried over) | d . e x f . g |
 *                               ^ `carried`
 *     current  | . a . . b . c . . y . . . . |    (untouched)    |
 *
 * A new entry goes where the others with such a hash are. So the new array gets its pages from the
 * system one after the other, and the former gives its own back in the same way.
 *
 * The invariant: each NOTE_INTERNED has one entry, in one of the two, and each entry has its note.
 */
#ifndef VLHGC_WEAK_INTERNED_H
#define VLHGC_WEAK_INTERNED_H

#include "gc/weak/tables.h"
#include "lib/spin.h"

struct intern_entry {
    uint64_t link;
    uint8_t sign;
};

struct intern_array {
    uint64_t *links;
    uint8_t *signs;
    size_t capacity;
    uint64_t filled; /* counts tombstones too; atomic in a pause */
    size_t carried;  /* no member lies before this place */
};

struct vlhgc_intern_table {
    struct table table;
    vlhgc_equal_fn *equal;
    struct spin_lock lock; /* a mutex would not open until a new entry had reached memory */
    struct intern_array current, former;
    uint64_t count;       /* of members; atomic in a pause */
    size_t most_count;    /* since the last trim */
    bool has_wide_hashes; /* or has had them */
};

/* ---- For the program's threads ---- */

/* The member that has this hash and equals `wanted`; NULL if there is none. */
word *vlhgc_intern_search(struct notes *notes, vlhgc_intern_table *table, uint64_t hash,
                          const void *wanted);

/* The same, but adds `object` if there is none. NULL without memory. */
word *vlhgc_intern_ensure(struct notes *notes, struct note_taker *taker, vlhgc_intern_table *table,
                          uint64_t hash, const void *wanted, word *object);

void vlhgc_intern_destroy(struct notes *notes, vlhgc_intern_table *table);

/* ---- In a pause ---- */

/* Entries lie far apart. So changes are held back in a batch, while their memory arrives. Several
 * workers may apply theirs at once. */
enum { INTERN_BATCH = 32 };
struct intern_changes {
    size_t count;
    struct intern_change {
        vlhgc_intern_table *table;
        struct intern_entry from;
        uint64_t new_link; /* 0 for a death */
    } each[INTERN_BATCH];
};

/* The object of a NOTE_INTERNED has a new address; or with NULL, has died. */
void vlhgc_intern_change(const struct notes *notes, struct intern_changes *changes,
                         const struct note *note, const word *address);
void vlhgc_intern_apply(struct intern_changes *changes);

/* Starts to shrink the tables that have long been nearly empty, and carries some entries over; with
 * `thoroughly`, all. */
void vlhgc_intern_tables_trim(struct notes *notes, bool thoroughly);

bool vlhgc_intern_has_entry(const struct notes *notes, const struct note *note);

#endif
