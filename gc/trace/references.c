/* The order is: ephemerons to a fixed point; soft and weak references; finalizers, whose objects
 * come back to life and may wake more ephemerons; and then phantoms and every table.
 *
 * An ephemeron waits in a hash table under the one object that it lacks, itself or its key, and is
 * looked at again only when that object is reached. So the work is linear in any order. */
#include "gc/trace/references.h"

#include <stdlib.h>

#include "gc/heap/notes.h"

enum { FEW_BUCKETS = 64 };
enum { CLEARED_EARLY = 1 /* the `number` of a reference's note */ };

struct waiting {
    vlhgc_heap *heap;
    const struct liveness *is;
    struct note *ready, *finalizers;
    struct note **buckets, *few_buckets[FEW_BUCKETS];
    size_t bucket_count;
};

static struct note **waiters_for(const struct waiting *waiting, const word *object) {
    return &waiting->buckets[mix_bits(offset_of(&waiting->heap->geometry, object)) &
                             (waiting->bucket_count - 1)];
}

void vlhgc_references_reached(vlhgc_heap *heap, const word *object) {
    for (struct note **place = waiters_for(heap->waiting, object), *note; (note = *place);) {
        if (note->data == object) {
            *place = note->link;
            link_into(&heap->waiting->ready, note);
        } else {
            place = &note->link;
        }
    }
}

/* The object that a slot refers to, if that has not been reached. */
static word *unreached(const struct waiting *waiting, const word *slot) {
    word *object = referent(&waiting->heap->geometry, *slot);
    return object && !waiting->is->find(waiting->heap, object) ? object : NULL;
}

static void examine_ephemeron(struct waiting *waiting, struct note *note) {
    vlhgc_heap *heap = waiting->heap;
    word *ephemeron = waiting->is->find(heap, note->object);
    heap->work.ephemeron_visits++;
    note->data = ephemeron ? unreached(waiting, &ephemeron[KEY]) : note->object;
    if (note->data) {
        link_into(waiters_for(waiting, note->data), note);
        return;
    }
    waiting->is->keep(heap, &ephemeron[KEY], true);
    waiting->is->keep(heap, &ephemeron[VALUE], true);
}

static void reach_fixed_point(struct waiting *waiting) {
    do {
        for (struct note *note; (note = waiting->ready);) {
            waiting->ready = note->link;
            examine_ephemeron(waiting, note);
        }
        waiting->is->drain(waiting->heap);
    } while (waiting->ready);
}

/* Lines up the ephemerons and the finalizers, and counts the former. A soft reference may have
 * been read since the global mark passed it. */
static size_t gather(struct waiting *waiting) {
    vlhgc_heap *heap = waiting->heap;
    size_t ephemerons = 0;
    EACH_IN_SET (heap, member) {
        if (!heap->regions[member->region].weak_count)
            continue;
        EACH_NOTE (&heap->regions[member->region], note) {
            if (note->kind == NOTE_EPHEMERON) {
                link_into(&waiting->ready, note);
                ephemerons++;
            } else if (note->kind == NOTE_FINALIZER) {
                link_into(&waiting->finalizers, note);
            } else if (note->kind == NOTE_REFERENCE) {
                word *reference = waiting->is->find(heap, note->object);
                if (reference && holds_softly(heap, reference))
                    waiting->is->keep(heap, &reference[REFERENT], true);
            }
        }
    }
    return ephemerons;
}

/* What must be settled before dead objects come back for their finalizers. Outside memory is
 * theirs to free, and no collection could hurry that. */
static void forget_the_dead(struct waiting *waiting, struct note *note) {
    vlhgc_heap *heap = waiting->heap;
    word *found = waiting->is->find(heap, note->object), *object = found ? found : note->object;
    if (note->kind == NOTE_REFERENCE && type_id(object) != VLHGC_PHANTOM_TYPE_ID &&
        unreached(waiting, &object[REFERENT])) {
        object[REFERENT] = 0;
        note->number = CLEARED_EARLY;
    } else if (note->kind == NOTE_OUTSIDE && !found) {
        heap->outside_bytes -= note->number;
        note->number = 0;
    }
}

/* All are judged before any is revived, so a ring of them is queued at once. */
static void queue_finalizers(struct waiting *waiting) {
    vlhgc_heap *heap = waiting->heap;
    struct note *first_due = NULL;
    for (struct note *note = waiting->finalizers, *next; note; note = next) {
        next = note->link;
        heap->work.unfinalized_candidates++;
        if (waiting->is->find(heap, note->object))
            continue;
        heap->work.unfinalized_enqueued++;
        vlhgc_note_enqueue(heap, note, NOTE_DUE, heap->due);
        first_due = first_due ? first_due : note;
    }
    if (!first_due)
        return;
    EACH_IN_SET (heap, member)
        EACH_NOTE (&heap->regions[member->region], note)
            forget_the_dead(waiting, note);
    for (struct note *note = first_due; note; note = note->link)
        waiting->is->keep(heap, &(word){encoded(&heap->geometry, note->object)}, false);
    reach_fixed_point(waiting);
}

/* Each of the two tells whether the note is still needed. */
static bool settle_reference(struct waiting *waiting, struct note *note, word *reference) {
    vlhgc_heap *heap = waiting->heap;
    unsigned type = type_id(reference);
    vlhgc_reference_stats *stats = type == VLHGC_SOFT_TYPE_ID ? &heap->work.soft_reference_stats
                                   : type == VLHGC_WEAK_TYPE_ID
                                       ? &heap->work.weak_reference_stats
                                       : &heap->work.phantom_reference_stats;
    stats->candidates++;
    if (note->number != CLEARED_EARLY && !unreached(waiting, &reference[REFERENT])) {
        waiting->is->keep(heap, &reference[REFERENT], true);
        reference[SOFT_AGE] = min_of(reference[SOFT_AGE] + 1, MAX_SOFT_AGE);
        return true;
    }
    reference[REFERENT] = 0;
    stats->cleared++;
    if (!note->owner)
        return false;
    stats->enqueued++;
    vlhgc_note_enqueue(heap, note, NOTE_QUEUED, (vlhgc_queue *)note->owner);
    return true;
}

static bool settle_ephemeron(struct waiting *waiting, word *ephemeron) {
    waiting->heap->work.ephemeron_candidates++;
    if (!unreached(waiting, &ephemeron[KEY]))
        return true;
    ephemeron[KEY] = ephemeron[VALUE] = 0;
    waiting->heap->work.ephemeron_cleared++;
    return false;
}

static word *judge(struct note *note, void *data) {
    struct waiting *waiting = data;
    vlhgc_copy_forward_stats *work = &waiting->heap->work;
    word *object = waiting->is->find(waiting->heap, note->object);
    switch (note->kind) {
    case NOTE_REFERENCE:
        return object && settle_reference(waiting, note, object) ? object : NULL;
    case NOTE_EPHEMERON:
        return object && settle_ephemeron(waiting, object) ? object : NULL;
    case NOTE_INTERNED:
        work->string_constants_candidates++;
        work->string_constants_cleared += !object;
        return object;
    case NOTE_SIDE:
        work->monitor_reference_candidates++;
        work->monitor_reference_cleared += !object;
        return object;
    case NOTE_TRACKED:
        work->ownable_synchronizer_candidates++;
        work->ownable_synchronizer_survived += object != NULL;
        return object;
    default:
        return object;
    }
}

static void bury(vlhgc_heap *heap, struct note *note) {
    if (note->kind == NOTE_SIDE && note->owner->release) {
        note->kind = NOTE_RELEASE;
        queue_append(heap->due, note);
        return;
    }
    if (note->kind == NOTE_OUTSIDE)
        heap->outside_bytes -= note->number;
    if (note->kind == NOTE_INTERNED) {
        vlhgc_intern_table *table = (vlhgc_intern_table *)note->owner;
        struct note **place = intern_bucket(table, note->number);
        while (*place != note)
            place = &(*place)->link;
        *place = note->link;
        table->count--;
    }
    free(note);
}

void vlhgc_references_process(vlhgc_heap *heap, const struct liveness *liveness) {
    struct waiting waiting = {.heap = heap, .is = liveness};
    size_t ephemerons = gather(&waiting);
    if (ephemerons > FEW_BUCKETS) {
        waiting.bucket_count = (size_t)2 << highest_bit(ephemerons);
        waiting.buckets = calloc(waiting.bucket_count, sizeof(struct note *));
    }
    struct note **allocated = waiting.buckets;
    if (!allocated) {
        waiting.buckets = waiting.few_buckets;
        waiting.bucket_count = FEW_BUCKETS;
    }
    heap->waiting = ephemerons ? &waiting : NULL;
    reach_fixed_point(&waiting);
    queue_finalizers(&waiting);
    heap->waiting = NULL;
    free(allocated);

    struct note *moved = NULL, *dropped = NULL;
    EACH_IN_SET (heap, member)
        vlhgc_notes_sift(heap, member->region, judge, &waiting, &moved, &dropped);
    vlhgc_notes_file(heap, moved);
    for (struct note *next; dropped; dropped = next) {
        next = dropped->next;
        bury(heap, dropped);
    }
}
