/* Roots that sleep. A program with many fibers has many stacks, and most have not run lately.
 *
 * A root that has not been touched between two stops of the world gets a proxy: a small object in
 * the heap, whose trace callback shows the root's slots. From then on the root is left alone. The
 * proxy's card is remembered like any other, so a collection reads those slots only if it takes a
 * region that they point into, and the mark reads them once, in its own time.
 *
 * A long range has a proxy for each segment, so that its deep part can sleep while its top runs:
 *
 *     | segment | segment | segment | awake ...     |
 *         ^         ^         ^       ^ touched     ^ top
 *       proxy     proxy     proxy
 *
 * A touch wakes the segments from its own on: at the next stop their proxies are let go. No proxy
 * can stand for the ambiguous words of a C stack, so what they name is pinned while it sleeps.
 *
 * Here is what concerns the roots; cycle/sleep.c makes the proxies and the pins. */
#ifndef VLHGC_ROOTS_SLEEPERS_H
#define VLHGC_ROOTS_SLEEPERS_H

#include "gc/roots/roots.h"

/* So that a proxy takes a hundredth of what it stands for, and is read in a few microseconds. */
enum { SEGMENT_SLOTS = 512 };

struct proxy {
    struct sleeper *owner; /* NULL once it has been let go */
    size_t segment;
};

vlhgc_trace_fn vlhgc_proxy_trace;

/* For a running mutator. Tells whether the heap's lock is needed, for vlhgc_sleeper_rouse. */
static inline bool sleeper_touch(struct sleeper *sleeper, uint64_t slot) {
    for (uint64_t seen; slot < (seen = load_word(&sleeper->touched_from));)
        compare_and_swap(&sleeper->touched_from, seen, slot);
    return !load_byte(&sleeper->may_sleep) || load_byte(&sleeper->asleep);
}

/* ---- With the heap's lock ---- */

/* Lets it sleep from now on, and puts it among those that are awake. */
void vlhgc_sleeper_rouse(struct roots *roots, struct sleeper *sleeper);

/* How many proxies it should have now; and how many of those that it has may stay. */
size_t vlhgc_sleeper_wanted_proxies(struct sleeper *sleeper);
size_t vlhgc_sleeper_valid_proxies(const struct sleeper *sleeper);

/* Adds a new object as the next proxy. False without memory. */
bool vlhgc_sleeper_add_proxy(struct sleeper *sleeper, word *object);

/* Lets the last one go, and returns it. */
word *vlhgc_sleeper_drop_proxy(struct sleeper *sleeper);

/* Lists in `pinned` what the words of a stack name. False without memory. */
bool vlhgc_sleeper_list_ambiguous(struct roots *roots, vlhgc_stack *stack);

/* The first so many of those are all that is pinned. */
void vlhgc_sleeper_set_pinned(struct sleeper *sleeper, size_t count);

/* Ends a stop. If nothing was touched, and it is `ready` with all its proxies and pins, it sleeps.
 */
void vlhgc_sleeper_settle(struct roots *roots, struct sleeper *sleeper, bool ready);

/* Visits every proxy that has not been let go. */
void vlhgc_sleepers_visit(struct roots *roots, vlhgc_visitor *visitor);

void vlhgc_sleeper_free(struct sleeper *sleeper);

#endif
