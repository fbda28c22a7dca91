/* Looking inside a heap: what is there, and why.
 *
 * The functions that take a mutator stop the other threads while they work, and so they Move.
 * They collect nothing: run a global collection first to leave out dead objects. Their callbacks
 * may read objects, but must not store, change a root, or call anything that Moves. */
#ifndef VLHGC_INSPECT_H
#define VLHGC_INSPECT_H

#include <vlhgc/weak.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The name of a type id, valid as long as the heap; NULL if there is no such type. */
VLHGC_API const char *vlhgc_type_name(vlhgc_heap *heap, unsigned type_id);

/* The bytes that the object at a plain address takes, with its header and padding. */
VLHGC_API size_t vlhgc_object_bytes(const void *address);

/* The index of the region in which an object starts; SIZE_MAX if it is outside the heap. */
VLHGC_API size_t vlhgc_region_of(const vlhgc_heap *heap, const void *object);

/* Visits every object in address order, those of built-in types such as weak references too. */
VLHGC_API void vlhgc_walk(vlhgc_mutator *m, vlhgc_object_fn *visit, void *data);

/* Reports each type that has objects, most bytes first. False without memory. */
typedef void vlhgc_census_fn(unsigned type_id, const char *name, size_t objects, size_t bytes,
                             void *data);
VLHGC_API bool vlhgc_census(vlhgc_mutator *m, vlhgc_census_fn *report, void *data);

/* One step of a path: `slot`, in `holder`, keeps the object at `address` alive. In the first step
 * `holder` is NULL and `name` names the root; in the others it names the holder's type. `slot` is
 * NULL for a root that is no slot, such as a pin. */
typedef void vlhgc_step_fn(const char *name, void *holder, void *slot, void *address, void *data);

/* Reports a shortest path from a root to the object, and returns its number of steps: 0 if there
 * is none, and -1 without memory. Paths lead through soft references, and through the values of
 * ephemerons whose keys are reachable. */
VLHGC_API ptrdiff_t vlhgc_why_alive(vlhgc_mutator *m, void *object, vlhgc_step_fn *report,
                                    void *data);

/* Runs the checks of `verify=on` now. A fault is reported, and aborts the program. */
VLHGC_API void vlhgc_verify(vlhgc_mutator *m);

/* For the program's own handler of a fault, or a debugger: if the address lies in a region that a
 * collection has vacated, says so in `explanation`, which must not be NULL. It takes no lock, and
 * allocates nothing. */
VLHGC_API bool vlhgc_explain_fault(const vlhgc_heap *heap, const void *address,
                                   vlhgc_error *explanation);

#ifdef __cplusplus
}
#endif
#endif
