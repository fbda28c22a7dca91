/* Lasting roots, and pins. */
#include <stdlib.h>
#include <string.h>

#include "gc/api/api.h"

static vlhgc_root *add_root(vlhgc_heap *heap, const char *name, const vlhgc_root *fields) {
    name = name ? name : "";
    vlhgc_root *root = malloc(sizeof *root + strlen(name) + 1);
    if (!root)
        return NULL;
    *root = *fields;
    memcpy(root->name, name, strlen(name) + 1);
    LOCKED_HEAP(held, heap);
    list_append(&heap->roots, &root->link);
    return root;
}

vlhgc_root *vlhgc_root_slots(vlhgc_heap *heap, const char *name, void *first_slot, size_t count) {
    return add_root(heap, name, &(vlhgc_root){.first_slot = first_slot, .count = count});
}

vlhgc_root *vlhgc_root_stack(vlhgc_heap *heap, const char *name, void *bottom, const void *top) {
    return add_root(heap, name, &(vlhgc_root){.first_slot = bottom, .top = top});
}

vlhgc_root *vlhgc_root_callback(vlhgc_heap *heap, const char *name, vlhgc_roots_fn *visit,
                                void *data) {
    return add_root(heap, name, &(vlhgc_root){.visit = visit, .data = data});
}

void vlhgc_root_remove(vlhgc_heap *heap, vlhgc_root *root) {
    LOCKED_HEAP(held, heap);
    if (root)
        list_remove(&root->link);
    free(root);
}

bool vlhgc_pin(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    struct note *note = address ? vlhgc_note_ensure(heap, address, NOTE_PIN, NULL) : NULL;
    if (note)
        note->number++;
    return note || !address;
}

bool vlhgc_unpin(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    struct note *note = address ? vlhgc_note_find(heap, address, NOTE_PIN, NULL) : NULL;
    if (address && !note && heap->options.verify)
        vlhgc_fault("the '%s' at %p is not pinned: vlhgc_unpin was called once too often.",
                    type_of(heap, address)->name, object);
    if (note && --note->number == 0)
        vlhgc_note_remove(heap, note);
    return note || !address;
}
