/* One heap: its parts, put together.
 *
 * Each part is a struct of its own folder, and only that folder's code writes it. The exceptions
 * are the memory that a trace works in: the objects and the three bitmaps.
 * A folder uses only those that stand before it in this list:
 *
 *     options   what the program asked for
 *     policy    every decision, as arithmetic on numbers
 *     report    the logs
 *     object    headers, types and slots
 *     region    regions, their states and their holes; the sweep
 *     remset    the barrier, cards and card lists
 *     roots     where tracing starts
 *     alloc     eden
 *     weak      what is kept beside objects; weak references and finalizers
 *     mark      the global mark
 *     copy      the copy-forward
 *     compact   the compaction
 *     threads   stopping the world
 *     stats     the public statistics
 *     heap      this struct, and its address space
 *     debug     `verify`, and the log of single objects
 *     cycle     the collections: which runs when, and its steps in order
 *     api       the public functions */
#ifndef VLHGC_HEAP_HEAP_H
#define VLHGC_HEAP_HEAP_H

#include "gc/copy/copy.h"
#include "gc/stats/stats.h"
#include "gc/threads/world.h"

struct vlhgc_heap {
    struct options options;
    struct report *report;
    struct types types;
    struct space space;
    struct remset remset;
    struct roots roots;
    struct eden eden;
    struct notes notes;
    struct mark mark;
    struct copier copier;
    struct world world;
    struct stats stats;
    struct pool pool; /* the helpers of the copy-forward and of the mark, which never overlap */

    void *mapping; /* reserve.c */
    size_t mapping_bytes;
    bool warned_of_address;      /* debug/ */
    struct collector *collector; /* cycle/ */
    struct module *modules;      /* api/ */
};

/* Makes claimed room an object. */
static inline word *begin_object(vlhgc_heap *heap, char *start, word header) {
    word *object = (word *)start + 1;
    object[-1] = header;
    if (UNLIKELY(heap->remset.details))
        vlhgc_report_detail(heap->report, DETAIL_ALLOCATE, offset_of(&heap->space.geometry, object),
                            header_bytes(header), type_id(object));
    return object;
}

/* Places the tables of a folder above this one. */
typedef void lay_out_fn(vlhgc_heap *heap, struct layout *layout);

/* Settles the limit and the region size in the heap's options, and maps every part's tables. */
bool vlhgc_heap_reserve(vlhgc_heap *heap, lay_out_fn *lay_out_more, vlhgc_error *error);

/* Sets up every part but the statistics. False without memory; it must be destroyed even so. */
bool vlhgc_heap_assemble(vlhgc_heap *heap);
void vlhgc_heap_destroy(vlhgc_heap *heap);

/* Tells a new log of every type. */
void vlhgc_heap_report_types(vlhgc_heap *heap);

#endif
