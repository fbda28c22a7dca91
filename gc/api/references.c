/* References, their queues, ephemerons and finalizers. weak/references.c decides their fate. */
#include "gc/api/api.h"

static word *new_built_in(vlhgc_mutator *m, unsigned type, size_t words) {
    return vlhgc_allocate_(m, vlhgc_typed_header_(type, words * WORD_BYTES));
}

vlhgc_queue *vlhgc_queue_new(vlhgc_heap *heap) {
    LOCKED_HEAP(held, heap);
    return vlhgc_table_new(&heap->notes, sizeof(vlhgc_queue));
}

void vlhgc_queue_free(vlhgc_heap *heap, vlhgc_queue *queue) {
    LOCKED_HEAP(held, heap);
    if (queue)
        vlhgc_table_free(&heap->notes, &queue->table);
}

void *vlhgc_queue_take(vlhgc_mutator *m, vlhgc_queue *queue) {
    LOCKED_HEAP(heap, heap_of(m));
    return vlhgc_record_take_queued(&heap->notes, queue);
}

void *vlhgc_reference_new(vlhgc_mutator *m, vlhgc_strength strength, void *value,
                          vlhgc_queue *queue) {
    VLHGC_ROOTS(m, &value);
    word *reference = (unsigned)strength > VLHGC_PHANTOM
                          ? NULL
                          : new_built_in(m, VLHGC_SOFT_TYPE_ID + strength, REFERENCE_WORDS);
    LOCKED_HEAP(heap, heap_of(m));
    if (!reference ||
        !vlhgc_note_add(&heap->notes, reference, NOTE_REFERENCE, queue ? &queue->table : NULL))
        return NULL;
    reference[REFERENT] = (word)value;
    return reference;
}

void *vlhgc_reference_get(vlhgc_mutator *m, void *object) {
    word *reference = plain_address(object);
    (void)m;
    if (type_id(reference) == VLHGC_SOFT_TYPE_ID)
        store_word(&reference[SOFT_AGE], 0);
    return type_id(reference) == VLHGC_PHANTOM_TYPE_ID ? NULL
                                                       : (void *)load_word(&reference[REFERENT]);
}

void vlhgc_reference_clear(vlhgc_mutator *m, void *object) {
    LOCKED_HEAP(heap, heap_of(m));
    word *reference = object_in(heap, object);
    store_word(&reference[REFERENT], 0);
    vlhgc_note_remove(&heap->notes, vlhgc_note_find(&heap->notes, reference, NOTE_REFERENCE, NULL));
}

/* ---- Ephemerons ---- */

void *vlhgc_ephemeron_new(vlhgc_mutator *m, void *key, void *value) {
    VLHGC_ROOTS(m, &key, &value);
    word *ephemeron = new_built_in(m, VLHGC_EPHEMERON_TYPE_ID, EPHEMERON_WORDS);
    if (!ephemeron || !key)
        return ephemeron;
    LOCKED_HEAP(heap, heap_of(m));
    if (!vlhgc_note_add(&heap->notes, ephemeron, NOTE_EPHEMERON, NULL))
        return NULL;
    ephemeron[KEY] = (word)key;
    ephemeron[VALUE] = (word)value;
    return ephemeron;
}

void *vlhgc_ephemeron_key(vlhgc_mutator *m, void *object) {
    (void)m;
    return (void *)load_word(&plain_address(object)[KEY]);
}

void *vlhgc_ephemeron_value(vlhgc_mutator *m, void *object) {
    (void)m;
    return (void *)load_word(&plain_address(object)[VALUE]);
}

void vlhgc_ephemeron_set(vlhgc_mutator *m, void *object, void *value) {
    if (vlhgc_ephemeron_key(m, object))
        vlhgc_store_(m, &plain_address(object)[VALUE], (word)value);
}

/* ---- Finalizers ---- */

bool vlhgc_set_finalizer(vlhgc_mutator *m, void *object, vlhgc_finalizer_fn *finalizer,
                         void *data) {
    LOCKED_HEAP(heap, heap_of(m));
    word *address = object_in(heap, object);
    return !address || vlhgc_record_finalizer(&heap->notes, address, finalizer, data);
}

static bool take_due(vlhgc_heap *heap, struct due_call *call) {
    LOCKED_HEAP(held, heap);
    return vlhgc_record_take_due(&heap->notes, call);
}

size_t vlhgc_run_finalizers(vlhgc_mutator *m) {
    struct mutator *mutator = mutator_of(m);
    size_t count = 0;
    if (mutator->finalizing)
        return 0;
    mutator->finalizing = true;
    for (struct due_call call; take_due(mutator->heap, &call);) {
        if (call.finalizer)
            call.finalizer(m, call.object, call.data);
        else if (call.release)
            call.release(call.data);
        count += call.finalizer || call.release;
    }
    mutator->finalizing = false;
    return count;
}
