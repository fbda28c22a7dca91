/* References, their queues, ephemerons and finalizers. weak/fates.h decides what becomes of them.
 *
 * A mark that is ending leaves entries that name condemned objects; weak/verdict.h has the rules
 * for reading those. */
#include "gc/api/api.h"
#include "gc/mark/ending.h"
#include "gc/weak/due.h"
#include "gc/weak/queue.h"

static word *referent_of(const vlhgc_mutator *m, word value) {
    return referent(&heap_of(m)->space.geometry, value);
}

/* The program may have got hold of a revived object, through a finalizer or a table. If it wants to
 * hear of its death, that must not be the one that the mark is about to announce. */
static void acquit(vlhgc_mutator *m, word *object) {
    if (LIKELY(!object || !is_condemned(notes_of(m), object)))
        return;
    LOCKED_HEAP(heap, heap_of(m));
    vlhgc_mark_acquit(&heap->mark, object);
}

/* ---- Queues ---- */

vlhgc_queue *vlhgc_queue_new(vlhgc_heap *heap) {
    LOCKED_HEAP(held, heap);
    return vlhgc_table_new(&heap->notes, NOTE_QUEUED, sizeof(vlhgc_queue));
}

void vlhgc_queue_free(vlhgc_heap *heap, vlhgc_queue *queue) {
    LOCKED_HEAP(held, heap);
    if (queue)
        vlhgc_table_free(&heap->notes, &queue->table);
}

void *vlhgc_queue_take(vlhgc_mutator *m, vlhgc_queue *queue) {
    return vlhgc_record_take_queued(notes_of(m), taker_of(m), queue);
}

/* ---- References ---- */

void *vlhgc_reference_new(vlhgc_mutator *m, vlhgc_strength strength, void *value,
                          vlhgc_queue *queue) {
    if ((unsigned)strength > VLHGC_PHANTOM)
        return NULL;
    VLHGC_ROOTS(m, &value);
    word *reference = new_built_in(m, VLHGC_SOFT_TYPE_ID + strength, REFERENCE_WORDS);
    if (!reference || !value)
        return reference;
    if (!vlhgc_record_reference(notes_of(m), taker_of(m), reference, queue))
        return NULL;
    acquit(m, referent_of(m, (word)value));
    reference[REFERENT] = (word)value;
    return reference;
}

/* The acquire is for the release in vlhgc_record_clear_reference. */
void *vlhgc_reference_get(vlhgc_mutator *m, void *object) {
    word *reference = plain_address(object);
    if (type_id(reference) == VLHGC_PHANTOM_TYPE_ID)
        return NULL;
    word value = load_acquire(&reference[REFERENT]);
    const word *target = referent_of(m, value);
    if (UNLIKELY(target && is_lost_to_references(notes_of(m), target))) {
        vlhgc_record_clear_reference(notes_of(m), taker_of(m), reference, true);
        return NULL;
    }
    if (type_id(reference) == VLHGC_SOFT_TYPE_ID && load_word(&reference[SOFT_AGE])) {
        store_word(&reference[SOFT_AGE], 0);
        if (target)
            tell_mark_of_hold(notes_of(m), reference, target);
    }
    return (void *)value;
}

void vlhgc_reference_clear(vlhgc_mutator *m, void *object) {
    vlhgc_record_clear_reference(notes_of(m), taker_of(m), object_in(heap_of(m), object), false);
}

/* ---- Ephemerons ---- */

static word *pair_of(void *object) {
    return pair_at(plain_address(object), 0);
}

void *vlhgc_ephemeron_new(vlhgc_mutator *m, void *key, void *value) {
    VLHGC_ROOTS(m, &key, &value);
    word *ephemeron = new_built_in(m, VLHGC_EPHEMERON_TYPE_ID, FIRST_PAIR + PAIR_WORDS);
    if (!ephemeron || !key)
        return ephemeron;
    if (!record_ephemeron(notes_of(m), taker_of(m), ephemeron))
        return NULL;
    pair_of(ephemeron)[KEY] = (word)key;
    pair_of(ephemeron)[VALUE] = (word)value;
    return ephemeron;
}

void *vlhgc_ephemeron_key(vlhgc_mutator *m, void *object) {
    return (void *)living_key(notes_of(m), pair_of(object));
}

void *vlhgc_ephemeron_value(vlhgc_mutator *m, void *object) {
    return vlhgc_ephemeron_key(m, object) ? (void *)load_word(&pair_of(object)[VALUE]) : NULL;
}

void vlhgc_ephemeron_set(vlhgc_mutator *m, void *object, void *value) {
    if (vlhgc_ephemeron_key(m, object))
        vlhgc_store_(m, &pair_of(object)[VALUE], (word)value);
}

/* ---- Finalizers ---- */

bool vlhgc_set_finalizer(vlhgc_mutator *m, void *object, vlhgc_finalizer_fn *finalizer,
                         void *data) {
    word *address = object_in(heap_of(m), object);
    if (finalizer)
        acquit(m, address);
    return !address || vlhgc_record_finalizer(notes_of(m), taker_of(m), address, finalizer, data);
}

/* False if none is due. */
static bool run_one(vlhgc_mutator *m) {
    struct due_call call;
    if (!vlhgc_due_take(notes_of(m), taker_of(m), &call))
        return false;
    if (call.finalizer)
        call.finalizer(m, call.object, call.data);
    else
        call.release(call.data);
    return true;
}

static size_t run_due(vlhgc_mutator *m, size_t most, bool polls) {
    struct mutator *mutator = mutator_of(m);
    size_t count = 0;
    if (mutator->finalizing)
        return 0;
    mutator->finalizing = true;
    for (; count < most; count++) {
        if (polls)
            vlhgc_poll(m);
        if (!run_one(m))
            break;
    }
    mutator->finalizing = false;
    return count;
}

size_t vlhgc_run_finalizers(vlhgc_mutator *m) {
    return run_due(m, SIZE_MAX, false);
}

size_t vlhgc_run_some_finalizers(vlhgc_mutator *m, size_t most) {
    return run_due(m, most, true);
}

static void make_all_due(struct mutator *mutator) {
    ENTERED_HEAP(heap, mutator);
    vlhgc_stop(mutator);
    vlhgc_due_all(&heap->notes);
    vlhgc_resume(heap);
}

size_t vlhgc_run_all_finalizers(vlhgc_mutator *m) {
    make_all_due(mutator_of(m));
    return vlhgc_run_finalizers(m);
}
