/* Creating, configuring and freeing a heap. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gc/api/api.h"
#include "gc/api/attachment.h"
#include "gc/api/modules.h"
#include "gc/mark/helper.h"
#include "lib/system.h"

enum { MOST_DEFAULT_WORKERS = 8 };

const char *vlhgc_version(void) {
    return PACKAGE_VERSION;
}

static bool fail(vlhgc_error *error, const char *message) {
    (void)snprintf(error->message, sizeof error->message, "%s", message);
    return false;
}

static bool refuse(vlhgc_error *error, const char *option, const char *lack) {
    (void)snprintf(error->message, sizeof error->message, "option %s cannot be had on %s, %s",
                   option, vlhgc_system.name, lack);
    return false;
}

static bool fits_system(const struct options *options, vlhgc_error *error) {
    if (options->workers > 1 && !vlhgc_system.has_threads)
        return refuse(error, "workers above 1", "which has no threads");
    if (options->conservative && !vlhgc_system.has_readable_stacks)
        return refuse(error, "conservative=on", "where a thread's stack cannot be read");
    return true;
}

static bool read_options(struct options *options, const char *text, vlhgc_error *error) {
    vlhgc_error cause;
    vlhgc_options_init(options);
    if (!vlhgc_options_parse(options, text, false, error))
        return false;
    if (!vlhgc_options_parse(options, vlhgc_system_trusted_variable("VLHGC_OPTIONS"), false,
                             &cause)) {
        (void)snprintf(error->message, sizeof error->message, "VLHGC_OPTIONS: %.490s",
                       cause.message);
        return false;
    }
    if (options->deterministic)
        options->workers = 1;
    else if (options->workers == OPTION_AUTO)
        options->workers = min_of(vlhgc_system_cpus(""), MOST_DEFAULT_WORKERS);
    return fits_system(options, error);
}

static bool set_up(vlhgc_heap *heap, const char *options, vlhgc_error *error) {
    const char *no_memory = "out of memory for the heap's own data";
    heap->collector = vlhgc_collector_new();
    if (!heap->collector)
        return fail(error, no_memory);
    if (!read_options(&heap->options, options, error) ||
        !vlhgc_heap_reserve(heap, vlhgc_collector_lay_out, error))
        return false;
    if (!vlhgc_heap_assemble(heap))
        return fail(error, no_memory);
    vlhgc_collector_init(heap);
    vlhgc_heap_report_types(heap);
    return vlhgc_modules_hold(heap, (uintptr_t)set_up) || fail(error, no_memory);
}

vlhgc_heap *vlhgc_heap_new(const char *options, vlhgc_error *error) {
    vlhgc_error ignored;
    error = error ? error : &ignored;
    vlhgc_heap *heap = calloc(1, sizeof *heap);
    if (!heap || !vlhgc_attachments_init()) {
        fail(error, heap ? "the process has no thread-specific key left"
                         : "out of memory for the heap's own data");
        free(heap);
        return NULL;
    }
    if (set_up(heap, options, error))
        return heap;
    vlhgc_heap_free(heap);
    return NULL;
}

void vlhgc_heap_free(vlhgc_heap *heap) {
    if (!heap)
        return;
    vlhgc_mutator_disown_frames(heap);
    if (heap->mapping) {
        vlhgc_mark_helper_suspend(&heap->mark);
        EACH_LINKED (struct mutator, mutator, &heap->world.mutators)
            vlhgc_mutator_free(mutator);
        vlhgc_heap_destroy(heap);
    }
    vlhgc_modules_let_go(heap->modules);
    free(heap->collector);
    free(heap);
}

bool vlhgc_configure(vlhgc_heap *heap, const char *options, vlhgc_error *error) {
    NO_CANCELLATION();
    LOCKED_HEAP(held, heap);
    struct options changed;
    memcpy(&changed, &heap->options, sizeof changed);
    if (!vlhgc_options_parse(&changed, options, true, error))
        return false;
    vlhgc_collector_configure(heap, &changed);
    struct mutator *own = vlhgc_attachment_find(heap);
    if (own && changed.stress) /* the others notice within a kilobyte */
        allocator_interrupt(&own->allocator);
    return true;
}
