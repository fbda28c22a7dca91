/* Creating, configuring and freeing a heap. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gc/api/api.h"
#include "gc/cycle/collector.h"
#include "gc/heap/eden.h"
#include "gc/heap/frontier.h"
#include "gc/heap/space.h"
#include "gc/report/report.h"
#include "lib/system.h"

enum { MOST_DEFAULT_WORKERS = 8 };

const char *vlhgc_version(void) {
    return PACKAGE_VERSION;
}

static bool fail(vlhgc_error *error, const char *message) {
    (void)snprintf(error->message, sizeof error->message, "%s", message);
    return false;
}

static bool read_options(struct options *options, const char *text, vlhgc_error *error) {
    vlhgc_error cause;
    vlhgc_options_init(options);
    if (!vlhgc_options_parse(options, text, false, error))
        return false;
    if (!vlhgc_options_parse(options, secure_getenv("VLHGC_OPTIONS"), false, &cause)) {
        (void)snprintf(error->message, sizeof error->message, "VLHGC_OPTIONS: %.490s",
                       cause.message);
        return false;
    }
    if (options->deterministic)
        options->workers = 1;
    else if (options->workers == OPTION_AUTO)
        options->workers = min_of(vlhgc_system_cpus(""), MOST_DEFAULT_WORKERS);
    return true;
}

static bool set_up(vlhgc_heap *heap, const char *options, vlhgc_error *error) {
    if (!read_options(&heap->options, options, error) || !vlhgc_space_reserve(heap, error))
        return false;
    if (!(heap->collector = calloc(1, sizeof *heap->collector)) ||
        !(heap->due = vlhgc_queue_new(heap)) || !vlhgc_types_init(heap) ||
        !vlhgc_tracer_init(heap) || !(heap->report = vlhgc_report_open(&heap->options)))
        return fail(error, "out of memory for the heap's own data");
    heap->group_count = heap->options.max_age + 1;
    vlhgc_survival_init(heap->groups, heap->group_count);
    vlhgc_eden_close(heap);
    vlhgc_pause_init(heap);
    vlhgc_sizing_init(heap);
    vlhgc_types_report(heap);
    return true;
}

vlhgc_heap *vlhgc_heap_new(const char *options, vlhgc_error *error) {
    vlhgc_error ignored;
    error = error ? error : &ignored;
    vlhgc_heap *heap = calloc(1, sizeof *heap);
    if (!heap || pthread_key_create(&heap->mutator_key, vlhgc_mutator_exits) != 0) {
        fail(error, heap ? "too many heaps: no thread-specific key is left"
                         : "out of memory for the heap's own data");
        free(heap);
        return NULL;
    }
    list_init(&heap->tables);
    list_init(&heap->roots);
    list_init(&heap->stacks);
    list_init(&heap->mutators);
    vlhgc_world_init(heap);
    vlhgc_pool_init(&heap->pool);
    vlhgc_pool_init(&heap->frontier_pool);
    if (set_up(heap, options, error))
        return heap;
    vlhgc_heap_free(heap);
    return NULL;
}

void vlhgc_heap_free(vlhgc_heap *heap) {
    if (!heap)
        return;
    if (heap->collector)
        vlhgc_mark_suspend(heap);
    vlhgc_pool_destroy(&heap->pool);
    vlhgc_frontier_retreat(heap);
    vlhgc_pool_destroy(&heap->frontier_pool);
    vlhgc_mutator_disown_frames(heap);
    pthread_key_delete(heap->mutator_key);
    vlhgc_report_close(heap->report);
    vlhgc_notes_destroy(heap);
    EACH_LINKED (struct mutator, mutator, &heap->mutators)
        vlhgc_mutator_free(mutator);
    EACH_LINKED (vlhgc_stack, stack, &heap->stacks)
        free(stack);
    EACH_LINKED (vlhgc_root, root, &heap->roots)
        free(root);
    vlhgc_types_destroy(heap);
    vlhgc_tracer_destroy(heap);
    if (heap->mapping)
        vlhgc_space_unreserve(heap);
    free(heap->collector);
    free(heap);
}

/* Threads read the fixed options without the lock, so only what has changed is written. */
bool vlhgc_configure(vlhgc_heap *heap, const char *options, vlhgc_error *error) {
    NO_CANCELLATION();
    LOCKED_HEAP(held, heap);
    struct options changed;
    memcpy(&changed, &heap->options, sizeof changed);
    if (!vlhgc_options_parse(&changed, options, true, error))
        return false;
    vlhgc_mark_suspend(heap);
    for (size_t i = 0; i < offsetof(struct options, log); i++)
        if (((char *)&heap->options)[i] != ((char *)&changed)[i])
            ((char *)&heap->options)[i] = ((char *)&changed)[i];
    vlhgc_sizing_apply(heap);
    if (!heap->stopping)
        vlhgc_mark_resume(heap);
    return true;
}
