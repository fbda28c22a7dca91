#include "gc/heap/heap.h"

#include "gc/region/space.h"
#include "gc/weak/destructors.h"
#include "lib/memory.h"

/* An object may be the only owner of memory from malloc. */
static void show_to_leak_checker(vlhgc_heap *heap, bool shown) {
    vlhgc_memory_holds_pointers(heap->space.geometry.start, heap->space.geometry.bytes, shown);
}

bool vlhgc_heap_assemble(vlhgc_heap *heap) {
    heap->report = vlhgc_report_open(&heap->options);
    vlhgc_pool_init(&heap->pool);
    vlhgc_space_init(&heap->space, heap->types.table);
    show_to_leak_checker(heap, true);
    bool has_roots = vlhgc_roots_init(&heap->roots);
    vlhgc_eden_init(&heap->eden, &heap->space, &heap->remset);
    vlhgc_notes_init(&heap->notes, &heap->roots, &heap->remset);
    vlhgc_world_init(&heap->world, &heap->options, &heap->roots);
    struct report *details = heap->options.log_level == LOG_OBJECTS ? heap->report : NULL;
    return has_roots && vlhgc_remset_init(&heap->remset, details) &&
           vlhgc_mark_init(&heap->mark, &heap->remset, &heap->notes, &heap->pool) &&
           vlhgc_types_init(&heap->types) &&
           vlhgc_copy_init(&heap->copier, &heap->mark, &heap->pool) && heap->report;
}

/* No mutator is left, and the mark's helper has stopped. */
void vlhgc_heap_destroy(vlhgc_heap *heap) {
    vlhgc_pool_destroy(&heap->pool);
    vlhgc_destructors_run_all(&heap->notes);
    vlhgc_report_close(heap->report);
    vlhgc_notes_destroy(&heap->notes);
    vlhgc_world_destroy(&heap->world);
    vlhgc_roots_destroy(&heap->roots);
    vlhgc_copy_destroy(&heap->copier);
    vlhgc_mark_destroy(&heap->mark);
    vlhgc_types_destroy(&heap->types);
    show_to_leak_checker(heap, false);
    vlhgc_space_destroy(&heap->space);
    vlhgc_memory_unmap(heap->mapping, heap->mapping_bytes);
}

void vlhgc_heap_report_types(vlhgc_heap *heap) {
    for (unsigned id = 0; id < heap->types.count; id++)
        if (heap->types.table[id].name)
            vlhgc_report_type(heap->report, id, heap->types.table[id].name);
}
