/* Puts roots to sleep, and wakes them, when the world stops; roots/sleepers.h tells the story.
 * Whatever lacks memory for that stays awake. */
#include "gc/cycle/collector.h"
#include "gc/cycle/schedule.h"
#include "gc/roots/sleepers.h"
#include "gc/weak/holders.h"
#include "gc/weak/records.h"
#include "gc/weak/verdict.h"

/* ---- Waking ---- */

static void let_go(vlhgc_heap *heap, struct note_taker *taker, struct sleeper *sleeper,
                   size_t kept_proxies) {
    while (sleeper->proxies.count > kept_proxies)
        vlhgc_record_hold(&heap->notes, taker, vlhgc_sleeper_drop_proxy(sleeper), false);
    for (size_t i = 0; i < sleeper->pinned.count; i++)
        vlhgc_record_unpin(&heap->notes, taker, sleeper->pinned.each[i]);
    vlhgc_sleeper_set_pinned(sleeper, 0);
}

void vlhgc_sleep_end(vlhgc_heap *heap, struct sleeper *sleeper) {
    struct note_taker taker = {0};
    if (!sleeper->proxies.count && !sleeper->pinned.count)
        return;
    let_go(heap, &taker, sleeper, 0);
    vlhgc_note_taker_leave(&heap->notes, &taker);
}

/* ---- Falling asleep ---- */

static bool has_proxy_type(vlhgc_heap *heap) {
    static const vlhgc_type_spec spec = {
        .name = "sleeping root", .fixed_bytes = sizeof(struct proxy), .trace = vlhgc_proxy_trace};
    if (heap->types.table[PROXY_TYPE_ID].name)
        return true;
    if (!vlhgc_holders_enable(&heap->notes) ||
        vlhgc_types_set(&heap->types, PROXY_TYPE_ID, &spec) != TYPE_MADE)
        return false;
    vlhgc_report_type(heap->report, PROXY_TYPE_ID, spec.name);
    return true;
}

/* NULL if the heap is full. */
static word *new_proxy(struct mutator *mutator) {
    word header = vlhgc_typed_header_(PROXY_TYPE_ID, sizeof(struct proxy));
    size_t bytes = header_bytes(header);
    char *start = room_in_buffer(&mutator->allocator, bytes);
    if (!start) {
        vlhgc_eden_leave(&mutator->allocator);
        start = vlhgc_find_room(mutator, bytes, true);
    }
    if (!start)
        return NULL;
    vlhgc_eden_claim(&mutator->allocator, start, bytes);
    return begin_object(mutator->heap, start, header);
}

static bool add_proxy(struct mutator *mutator, struct sleeper *sleeper) {
    vlhgc_heap *heap = mutator->heap;
    word *proxy = has_proxy_type(heap) ? new_proxy(mutator) : NULL;
    if (!proxy || !vlhgc_sleeper_add_proxy(sleeper, proxy))
        return false;
    if (vlhgc_record_hold(&heap->notes, &mutator->note_taker, proxy, true))
        return true;
    vlhgc_sleeper_drop_proxy(sleeper);
    return false;
}

/* Tells whether it has all that it should. */
static bool add_proxies(struct mutator *mutator, struct sleeper *sleeper) {
    for (size_t wanted = vlhgc_sleeper_wanted_proxies(sleeper); sleeper->proxies.count < wanted;)
        if (!add_proxy(mutator, sleeper))
            return false;
    return true;
}

/* A stale word may name an object that a mark has found dead. That one stays so. */
static bool pin_ambiguous(struct mutator *mutator, vlhgc_stack *stack) {
    vlhgc_heap *heap = mutator->heap;
    struct sleeper *sleeper = &stack->sleeper;
    bool whole = vlhgc_sleeper_list_ambiguous(&heap->roots, stack);
    size_t count = 0;
    for (size_t i = 0; whole && i < sleeper->pinned.count; i++) {
        word *object = sleeper->pinned.each[i];
        if (!is_dead(&heap->notes, object) &&
            (whole = vlhgc_record_pin(&heap->notes, &mutator->note_taker, object)))
            sleeper->pinned.each[count++] = object;
    }
    vlhgc_sleeper_set_pinned(sleeper, count);
    return whole;
}

/* ---- A stop ---- */

/* All the searching comes before any allocation, which would have eden indexed anew. */
static void review_stacks(struct mutator *mutator) {
    vlhgc_heap *heap = mutator->heap;
    EACH_LINKED (struct mutator, each, &heap->world.mutators)
        sleeper_touch(&each->stack->sleeper, 0);
    EACH_LINKED (vlhgc_stack, stack, &heap->roots.stacks) {
        struct sleeper *sleeper = &stack->sleeper;
        let_go(heap, &mutator->note_taker, sleeper, 0);
        if (sleeper->may_sleep && sleeper->touched_from == UNTOUCHED &&
            !pin_ambiguous(mutator, stack))
            sleeper_touch(sleeper, 0);
    }
    EACH_LINKED (vlhgc_stack, stack, &heap->roots.stacks)
        if (stack->sleeper.may_sleep)
            vlhgc_sleeper_settle(&heap->roots, &stack->sleeper,
                                 add_proxies(mutator, &stack->sleeper));
}

void vlhgc_sleep_review(struct mutator *mutator) {
    vlhgc_heap *heap = mutator->heap;
    if (!heap->roots.any_may_sleep)
        return;
    review_stacks(mutator);
    EACH_LINKED (vlhgc_root, root, &heap->roots.registered) {
        struct sleeper *sleeper = &root->sleeper;
        if (!sleeper->may_sleep)
            continue;
        let_go(heap, &mutator->note_taker, sleeper, vlhgc_sleeper_valid_proxies(sleeper));
        vlhgc_sleeper_settle(&heap->roots, sleeper, add_proxies(mutator, sleeper));
    }
    vlhgc_eden_leave(&mutator->allocator);
}
