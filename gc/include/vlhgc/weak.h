/* References that do not keep an object alive, and data kept beside objects.
 *
 * The conventions of <vlhgc.h> hold. Functions that Move keep their own arguments safe. A
 * reference, an ephemeron and a weak map are heap objects: they are returned as plain addresses,
 * and must be encoded and rooted like any other. Queues and tables are not; they last until they
 * are freed, alone or with the heap. A partial collection judges only the entries in its own set,
 * so something dead may be noticed late, but a global collection notices all of it. An object
 * outside the heap cannot be interned, tracked or given side data: the call fails. */
#ifndef VLHGC_WEAK_H
#define VLHGC_WEAK_H

#include <vlhgc.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The type ids of the objects made here. */
enum {
    VLHGC_SOFT_TYPE_ID = 1,
    VLHGC_WEAK_TYPE_ID,
    VLHGC_PHANTOM_TYPE_ID,
    VLHGC_EPHEMERON_TYPE_ID,
    VLHGC_WEAK_MAP_TYPE_ID
};

/* ---- References ---- */

typedef enum vlhgc_strength {
    VLHGC_SOFT,   /* cleared when it has long gone unread, and before the heap is declared full */
    VLHGC_WEAK,   /* cleared when the object is unreachable, before it is finalized */
    VLHGC_PHANTOM /* cleared when the object is gone for good; never gives it back */
} vlhgc_strength;

/* Receives references as they are cleared, and keeps them alive until they are taken. */
typedef struct vlhgc_queue vlhgc_queue;
VLHGC_API vlhgc_queue *vlhgc_queue_new(vlhgc_heap *heap);
VLHGC_API void vlhgc_queue_free(vlhgc_heap *heap, vlhgc_queue *queue);

/* The oldest reference in the queue, or NULL. */
VLHGC_API void *vlhgc_queue_take(vlhgc_mutator *m, vlhgc_queue *queue);

/* A reference to `value`; NULL without memory. `queue` may be NULL. Moves. */
VLHGC_API void *vlhgc_reference_new(vlhgc_mutator *m, vlhgc_strength strength, void *value,
                                    vlhgc_queue *queue);

/* The value, or NULL if the reference is cleared or is a phantom. */
VLHGC_API void *vlhgc_reference_get(vlhgc_mutator *m, void *object);

/* Clears a reference without queueing it. */
VLHGC_API void vlhgc_reference_clear(vlhgc_mutator *m, void *object);

/* ---- Ephemerons: the value lives only while the key does, and then both read NULL ---- */

/* NULL without memory. Moves. */
VLHGC_API void *vlhgc_ephemeron_new(vlhgc_mutator *m, void *key, void *value);
VLHGC_API void *vlhgc_ephemeron_key(vlhgc_mutator *m, void *object);
VLHGC_API void *vlhgc_ephemeron_value(vlhgc_mutator *m, void *object);

/* Does nothing once the key has died. */
VLHGC_API void vlhgc_ephemeron_set(vlhgc_mutator *m, void *object, void *value);

/* ---- Weak maps: tables of ephemerons, by the key's word. Lock one that threads share. ---- */

/* NULL without memory. Moves. */
VLHGC_API void *vlhgc_weak_map_new(vlhgc_mutator *m);

/* False without memory, or if the key is NULL. Moves. */
VLHGC_API bool vlhgc_weak_map_put(vlhgc_mutator *m, void *object, void *key, void *value);

/* Whether the key is present. If so, and `value` is not NULL, stores its value there. */
VLHGC_API bool vlhgc_weak_map_get(vlhgc_mutator *m, void *object, void *key, void **value);

/* Whether the key was present. */
VLHGC_API bool vlhgc_weak_map_remove(vlhgc_mutator *m, void *object, void *key);

/* Counts the entries whose keys have not been found dead, in linear time. */
VLHGC_API size_t vlhgc_weak_map_count(vlhgc_mutator *m, void *object);

/* ---- Finalizers ---- */

/* Gets the object's plain address, which is not rooted. It may allocate, and may store the object
 * to revive it. It must return, not jump out. */
typedef void vlhgc_finalizer_fn(vlhgc_mutator *m, void *address, void *data);

/* Asks for one call after the object becomes unreachable, in place of any earlier request; NULL
 * withdraws it. What the object refers to is intact at that time. False without memory. */
VLHGC_API bool vlhgc_set_finalizer(vlhgc_mutator *m, void *object, vlhgc_finalizer_fn *finalizer,
                                   void *data);

/* Runs the finalizers and side-table releases that are due, and counts them. They run only here
 * and in the next two calls. Inside a finalizer, none of the three runs any. Moves, if a finalizer
 * does. */
VLHGC_API size_t vlhgc_run_finalizers(vlhgc_mutator *m);

/* The same, but it runs no more than `most`, and polls before each, so that other threads need not
 * wait to collect. Outside a finalizer, a smaller count means that none is left. Moves. */
VLHGC_API size_t vlhgc_run_some_finalizers(vlhgc_mutator *m, size_t most);

/* For the end of a program: makes the finalizer of every object due, dead or alive, and then is
 * vlhgc_run_finalizers. Those that the finalizers ask for are left to another call. Moves. */
VLHGC_API size_t vlhgc_run_all_finalizers(vlhgc_mutator *m);

/* ---- Identity ---- */

/* A well-mixed number that is the object's alone, for life. It is 0 only without memory. */
VLHGC_API uint64_t vlhgc_identity_hash(vlhgc_mutator *m, void *object);

/* ---- Intern tables: weak sets, searched by content ---- */

typedef struct vlhgc_intern_table vlhgc_intern_table;

/* Whether the object at a plain address has the content `wanted`. Of the library it may call
 * only vlhgc_type_id_of and vlhgc_length. */
typedef bool vlhgc_equal_fn(const void *address, const void *wanted);

VLHGC_API vlhgc_intern_table *vlhgc_intern_table_new(vlhgc_heap *heap, vlhgc_equal_fn *equal);
VLHGC_API void vlhgc_intern_table_free(vlhgc_heap *heap, vlhgc_intern_table *table);

/* The plain address of the member with this hash and content, or NULL. */
VLHGC_API void *vlhgc_intern_find(vlhgc_mutator *m, vlhgc_intern_table *table, uint64_t hash,
                                  const void *wanted);

/* The same, but adds `object` if there is no such member. NULL without memory. */
VLHGC_API void *vlhgc_intern_add(vlhgc_mutator *m, vlhgc_intern_table *table, uint64_t hash,
                                 const void *wanted, void *object);

/* ---- Side tables: native data for an object, such as its lock ---- */

typedef struct vlhgc_side_table vlhgc_side_table;
typedef void vlhgc_release_fn(void *data);

/* `release`, unless NULL, gets the data of each dead object, from vlhgc_run_finalizers. It gets
 * all remaining data when the table or the heap is freed, and must not call the library. */
VLHGC_API vlhgc_side_table *vlhgc_side_table_new(vlhgc_heap *heap, vlhgc_release_fn *release);
VLHGC_API void vlhgc_side_table_free(vlhgc_heap *heap, vlhgc_side_table *table);

/* Replaces the object's data without releasing it; NULL removes it. False without memory. */
VLHGC_API bool vlhgc_side_table_set(vlhgc_mutator *m, vlhgc_side_table *table, void *object,
                                    void *data);
VLHGC_API void *vlhgc_side_table_get(vlhgc_mutator *m, vlhgc_side_table *table, void *object);

/* ---- Tracked objects: a weak list that can be enumerated ---- */

/* Gets a plain address, and returns whether to go on. It must not call anything that Moves, nor
 * change the tables of this header. */
typedef bool vlhgc_object_fn(void *address, void *data);

/* False without memory. Tracking an object again changes nothing. */
VLHGC_API bool vlhgc_track(vlhgc_mutator *m, void *object);
VLHGC_API void vlhgc_untrack(vlhgc_mutator *m, void *object);

/* Visits the tracked objects that have not been found dead, in no particular order. */
VLHGC_API void vlhgc_each_tracked(vlhgc_mutator *m, vlhgc_object_fn *visit, void *data);

#ifdef __cplusplus
}
#endif
#endif
