#include "gc/debug/marks.h"

#include "gc/region/objects.h"

static bool is_settled(const vlhgc_heap *heap) {
    return heap->notes.verdict.stage == STAGE_SETTLED;
}

static const char *name_of(const vlhgc_heap *heap, const word *object) {
    return type_of(heap->types.table, object)->name;
}

/* What a revived object keeps need only be revived. NULL stands for a root. */
static bool is_kept_for(const vlhgc_heap *heap, const word *holder, const word *object) {
    if (!object || !is_white(&heap->space, object))
        return true;
    return holder && is_white(&heap->space, holder) && is_revived(&heap->notes, object);
}

static bool is_black_or_revived(const vlhgc_heap *heap, const word *object) {
    return is_kept_for(heap, object, object);
}

static void check_slot(vlhgc_visitor *visitor, word *slot) {
    const vlhgc_heap *heap = visitor->data;
    const word *object = referent(&heap->space.geometry, *slot);
    if (is_kept_for(heap, visitor->holder, object))
        return;
    vlhgc_fault("the global mark has missed the '%s' at %p, to which the slot at %p of the %s'%s' "
                "refers. That was probably assigned without the barrier: use vlhgc_store, or "
                "vlhgc_touch for a traced object.",
                name_of(heap, object), (const void *)object, (void *)visitor->place,
                visitor->holder ? "" : "root ",
                visitor->holder ? name_of(heap, visitor->holder) : visitor->root_name);
}

/* Until the last stage, a weak slot may name anything. */
static void check_weak(vlhgc_visitor *visitor, word *key_slot, word *value_slot) {
    const vlhgc_heap *heap = visitor->data;
    const word *key = referent(&heap->space.geometry, *key_slot);
    if (!value_slot)
        return;
    if (!key || !is_white(&heap->space, key))
        check_slot(visitor, value_slot);
    ASSERT(!is_black_or_revived(heap, key) ||
           is_black_or_revived(heap, referent(&heap->space.geometry, *value_slot)));
}

static vlhgc_visitor visitor_for(vlhgc_heap *heap, word *holder) {
    return (vlhgc_visitor){.visit = check_slot,
                           .visit_weak = is_settled(heap) ? NULL : check_weak,
                           .data = heap,
                           .holder = holder};
}

static void check_object(vlhgc_heap *heap, word *object) {
    vlhgc_visitor visitor = visitor_for(heap, object);
    const struct type *type = type_of(heap->types.table, object);
    if (!type->irregular || type->visited || is_settled(heap)) {
        vlhgc_object_visit(&heap->space, object, &visitor);
    } else if (type_id(object) == VLHGC_EPHEMERON_TYPE_ID) {
        EACH_PAIR (object, pair)
            check_weak(&visitor, visitor.place = &pair[KEY], &pair[VALUE]);
    }
}

static bool check_note(struct note *note, void *data) {
    const vlhgc_heap *heap = data;
    ASSERT(note->kind == NOTE_FINALIZER ? is_black_or_revived(heap, note->object)
                                        : !is_white(&heap->space, note->object));
    return true;
}

/* The revival has found every white object that has a finalizer. */
static void check_notes(vlhgc_heap *heap, region_id r) {
    note_kinds kinds = HOLDING_KINDS;
    if (heap->notes.verdict.stage == STAGE_REVIVING)
        kinds |= KIND(NOTE_FINALIZER);
    if (is_settled(heap))
        kinds = ALL_KINDS & ~KIND(NOTE_RELEASE);
    vlhgc_shelves_sift_region(&heap->notes.shelves, r,
                              &(struct sieve){.kinds = kinds, .judge = check_note, .data = heap});
    ASSERT(!is_settled(heap) || !heap->notes.awaited.regions[r].chunks);
}

void vlhgc_verify_marks(vlhgc_heap *heap) {
    vlhgc_visitor visitor = visitor_for(heap, NULL);
    vlhgc_roots_visit(&heap->roots, &visitor);
    EACH_REGION (&heap->space, r) {
        size_t black_bytes = 0;
        EACH_OBJECT (&heap->space, r, object) {
            if (!is_white(&heap->space, object))
                black_bytes += object_bytes(object);
            if (is_black_or_revived(heap, object))
                check_object(heap, object);
        }
        ASSERT(black_bytes == heap->mark.regions[r].bytes);
        check_notes(heap, r);
    }
}
