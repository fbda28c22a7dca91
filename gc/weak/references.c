/* The order is: ephemerons to a fixed point; soft and weak references; finalizers, whose objects
 * come back to life and may wake more ephemerons; and then phantoms and every table.
 *
 * An ephemeron waits in a hash table under the one object that it lacks, itself or its key, and is
 * looked at again only when that object is reached. So the work is linear in any order. */
#include "gc/weak/references.h"

#include <stdlib.h>

enum { FEW_BUCKETS = 64 };
enum { CLEARED_EARLY = 1 /* the `number` of a reference's note */ };

struct waiting {
    struct notes *notes;
    const struct geometry *g;
    vlhgc_copy_forward_stats *counts;
    const struct liveness *is;
    struct note *ready, *finalizers;
    struct note **buckets, *few_buckets[FEW_BUCKETS];
    size_t bucket_count;
};

#define EACH_INCLUDED(notes, region)                                                             \
    for (size_t region##_index = 0; region##_index < (notes)->included_count; region##_index++)  \
        for (struct region_notes *region = &(notes)->regions[(notes)->included[region##_index]]; \
             region; region = NULL)

static word *find(const struct waiting *waiting, word *object) {
    return waiting->is->find(waiting->is->tracer, object);
}

static void keep(const struct waiting *waiting, word *slot, bool in_heap) {
    waiting->is->keep(waiting->is->tracer, slot, in_heap);
}

static struct note **waiters_for(const struct waiting *waiting, const word *object) {
    return &waiting->buckets[mix_bits(offset_of(waiting->g, object)) & (waiting->bucket_count - 1)];
}

void vlhgc_references_reached(struct notes *notes, const word *object) {
    for (struct note **link = waiters_for(notes->waiting, object), *note; (note = *link);) {
        if (note->data == object) {
            *link = note->link;
            link_into(&notes->waiting->ready, note);
        } else {
            link = &note->link;
        }
    }
}

/* The object that a slot refers to, if that has not been reached. */
static word *unreached(const struct waiting *waiting, const word *slot) {
    word *object = referent(waiting->g, *slot);
    return object && !find(waiting, object) ? object : NULL;
}

static void examine_ephemeron(struct waiting *waiting, struct note *note) {
    word *ephemeron = find(waiting, note->object);
    waiting->counts->ephemeron_visits++;
    note->data = ephemeron ? unreached(waiting, &ephemeron[KEY]) : note->object;
    if (note->data) {
        link_into(waiters_for(waiting, note->data), note);
        return;
    }
    keep(waiting, &ephemeron[KEY], true);
    keep(waiting, &ephemeron[VALUE], true);
}

static void reach_fixed_point(struct waiting *waiting) {
    do {
        for (struct note *note; (note = waiting->ready);) {
            waiting->ready = note->link;
            examine_ephemeron(waiting, note);
        }
        waiting->is->drain(waiting->is->tracer);
    } while (waiting->ready);
}

/* Lines up the ephemerons and the finalizers, and counts the former. A soft reference may have
 * been read since the global mark passed it. */
static size_t gather(struct waiting *waiting) {
    size_t ephemerons = 0;
    EACH_INCLUDED (waiting->notes, region) {
        if (!region->weak_count)
            continue;
        EACH_NOTE (region, note) {
            if (note->kind == NOTE_EPHEMERON) {
                link_into(&waiting->ready, note);
                ephemerons++;
            } else if (note->kind == NOTE_FINALIZER) {
                link_into(&waiting->finalizers, note);
            } else if (note->kind == NOTE_REFERENCE) {
                word *reference = find(waiting, note->object);
                if (reference && holds_softly(waiting->notes, reference))
                    keep(waiting, &reference[REFERENT], true);
            }
        }
    }
    return ephemerons;
}

/* What must be settled before dead objects come back for their finalizers. Outside memory is
 * theirs to free, and no collection could hurry that. */
static void forget_the_dead(struct waiting *waiting, struct note *note) {
    word *found = find(waiting, note->object), *object = found ? found : note->object;
    if (note->kind == NOTE_REFERENCE && type_id(object) != VLHGC_PHANTOM_TYPE_ID &&
        unreached(waiting, &object[REFERENT])) {
        object[REFERENT] = 0;
        note->number = CLEARED_EARLY;
    } else if (note->kind == NOTE_OUTSIDE && !found) {
        waiting->notes->outside_bytes -= note->number;
        note->number = 0;
    }
}

/* All are judged before any is revived, so a ring of them is queued at once. */
static void queue_finalizers(struct waiting *waiting) {
    struct note *first_due = NULL;
    for (struct note *note = waiting->finalizers, *next; note; note = next) {
        next = note->link;
        waiting->counts->unfinalized_candidates++;
        if (find(waiting, note->object))
            continue;
        waiting->counts->unfinalized_enqueued++;
        vlhgc_note_enqueue(waiting->notes, note, NOTE_DUE, &waiting->notes->due);
        first_due = first_due ? first_due : note;
    }
    if (!first_due)
        return;
    EACH_INCLUDED (waiting->notes, region)
        EACH_NOTE (region, note)
            forget_the_dead(waiting, note);
    for (struct note *note = first_due; note; note = note->link)
        keep(waiting, &(word){encoded(waiting->g, note->object)}, false);
    reach_fixed_point(waiting);
}

/* Each of the two tells whether the note is still needed. */
static bool settle_reference(struct waiting *waiting, struct note *note, word *reference) {
    unsigned type = type_id(reference);
    vlhgc_reference_stats *stats =
        type == VLHGC_SOFT_TYPE_ID   ? &waiting->counts->soft_reference_stats
        : type == VLHGC_WEAK_TYPE_ID ? &waiting->counts->weak_reference_stats
                                     : &waiting->counts->phantom_reference_stats;
    stats->candidates++;
    if (note->number != CLEARED_EARLY && !unreached(waiting, &reference[REFERENT])) {
        keep(waiting, &reference[REFERENT], true);
        reference[SOFT_AGE] = min_of(reference[SOFT_AGE] + 1, MAX_SOFT_AGE);
        return true;
    }
    reference[REFERENT] = 0;
    stats->cleared++;
    if (!note->owner)
        return false;
    stats->enqueued++;
    vlhgc_note_enqueue(waiting->notes, note, NOTE_QUEUED, (vlhgc_queue *)note->owner);
    return true;
}

static bool settle_ephemeron(struct waiting *waiting, word *ephemeron) {
    waiting->counts->ephemeron_candidates++;
    if (!unreached(waiting, &ephemeron[KEY]))
        return true;
    ephemeron[KEY] = ephemeron[VALUE] = 0;
    waiting->counts->ephemeron_cleared++;
    return false;
}

static word *judge(struct note *note, void *data) {
    struct waiting *waiting = data;
    vlhgc_copy_forward_stats *work = waiting->counts;
    word *object = find(waiting, note->object);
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

static void bury(struct notes *notes, struct note *note) {
    if (note->kind == NOTE_SIDE && note->owner->release) {
        note->kind = NOTE_RELEASE;
        queue_append(&notes->due, note);
        return;
    }
    if (note->kind == NOTE_OUTSIDE)
        notes->outside_bytes -= note->number;
    if (note->kind == NOTE_INTERNED) {
        vlhgc_intern_table *table = (vlhgc_intern_table *)note->owner;
        struct note **link = intern_bucket(table, note->number);
        while (*link != note)
            link = &(*link)->link;
        *link = note->link;
        table->count--;
    }
    free(note);
}

void vlhgc_references_set_soft_age_limit(struct notes *notes, unsigned limit) {
    notes->soft_age_limit = limit;
}

void vlhgc_references_include(struct notes *notes, region_id r, bool any_dead) {
    if (notes->regions[r].weak_count || (any_dead && notes->regions[r].count))
        notes->included[notes->included_count++] = (uint32_t)r;
}

/* Tells each note its object's new address, or drops it. Returns the number of notes. */
static size_t judge_all(struct waiting *waiting) {
    struct notes *notes = waiting->notes;
    struct note *moved = NULL, *dropped = NULL;
    size_t count = 0;
    for (size_t i = 0; i < notes->included_count; i++) {
        count += notes->regions[notes->included[i]].count;
        vlhgc_notes_sift(notes, notes->included[i], judge, waiting, &moved, &dropped);
    }
    notes->included_count = 0;
    vlhgc_notes_file(notes, moved);
    for (struct note *next; dropped; dropped = next) {
        next = dropped->next;
        bury(notes, dropped);
    }
    return count;
}

size_t vlhgc_references_process(struct notes *notes, const struct liveness *liveness,
                                vlhgc_copy_forward_stats *counts) {
    struct waiting waiting = {
        .notes = notes, .g = &notes->space->geometry, .counts = counts, .is = liveness};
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
    notes->waiting = ephemerons ? &waiting : NULL;
    reach_fixed_point(&waiting);
    queue_finalizers(&waiting);
    notes->waiting = NULL;
    free(allocated);
    return judge_all(&waiting);
}
