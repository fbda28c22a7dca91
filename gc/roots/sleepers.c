#include "gc/roots/sleepers.h"

#include <stdlib.h>

static vlhgc_root *root_of(struct sleeper *sleeper) {
    return (vlhgc_root *)((char *)sleeper - offsetof(vlhgc_root, sleeper));
}

static vlhgc_stack *stack_of(struct sleeper *sleeper) {
    return (vlhgc_stack *)((char *)sleeper - offsetof(vlhgc_stack, sleeper));
}

static bool append(struct objects *objects, word *object) {
    if (objects->count == objects->capacity) {
        size_t capacity = 2 * objects->capacity + 1;
        word **each = realloc(objects->each, capacity * sizeof *each);
        if (!each)
            return false;
        *objects = (struct objects){each, objects->count, capacity};
    }
    objects->each[objects->count++] = object;
    return true;
}

void vlhgc_sleeper_free(struct sleeper *sleeper) {
    free(sleeper->proxies.each);
    free(sleeper->pinned.each);
}

/* ---- Proxies ---- */

static void visit_segment(struct sleeper *sleeper, size_t segment, vlhgc_visitor *visitor) {
    if (sleeper->is_stack) {
        vlhgc_frames_visit(stack_of(sleeper), visitor);
        return;
    }
    const vlhgc_root *root = root_of(sleeper);
    size_t first = segment * SEGMENT_SLOTS;
    visitor->root_name = root->name;
    if (root->visit)
        root->visit(root->data, visitor);
    else if (first < slot_count(root))
        vlhgc_visit_range(visitor, root->first_slot + first,
                          min_of(slot_count(root) - first, SEGMENT_SLOTS));
}

/* It runs after every move, and so can tell its owner where it is. */
void vlhgc_proxy_trace(void *object, vlhgc_visitor *visitor) {
    const struct proxy *proxy = object;
    if (!proxy->owner)
        return;
    proxy->owner->proxies.each[proxy->segment] = object;
    visit_segment(proxy->owner, proxy->segment, visitor);
}

/* The segment that has the lowest touch is awake. So is the last, unless nothing was touched. */
size_t vlhgc_sleeper_wanted_proxies(struct sleeper *sleeper) {
    bool touched = sleeper->touched_from != UNTOUCHED;
    if (sleeper->is_stack)
        return !touched && stack_of(sleeper)->frames;
    if (root_of(sleeper)->visit)
        return !touched;
    size_t slots = slot_count(root_of(sleeper));
    return touched ? min_of(sleeper->touched_from, slots) / SEGMENT_SLOTS
                   : divide_up(slots, SEGMENT_SLOTS);
}

size_t vlhgc_sleeper_valid_proxies(const struct sleeper *sleeper) {
    return min_of(sleeper->proxies.count, sleeper->touched_from / SEGMENT_SLOTS);
}

bool vlhgc_sleeper_add_proxy(struct sleeper *sleeper, word *object) {
    if (!append(&sleeper->proxies, object))
        return false;
    *(struct proxy *)object = (struct proxy){sleeper, sleeper->proxies.count - 1};
    return true;
}

word *vlhgc_sleeper_drop_proxy(struct sleeper *sleeper) {
    word *object = sleeper->proxies.each[--sleeper->proxies.count];
    ((struct proxy *)object)->owner = NULL;
    return object;
}

static void visit_proxies(struct roots *roots, struct sleeper *sleeper, vlhgc_visitor *visitor) {
    for (size_t segment = 0; segment < sleeper->proxies.count; segment++)
        vlhgc_object_visit(roots->space, sleeper->proxies.each[segment], visitor);
}

void vlhgc_sleepers_visit(struct roots *roots, vlhgc_visitor *visitor) {
    EACH_LINKED (vlhgc_root, root, &roots->registered)
        visit_proxies(roots, &root->sleeper, visitor);
    EACH_LINKED (vlhgc_root, root, &roots->sleeping_roots)
        visit_proxies(roots, &root->sleeper, visitor);
    EACH_LINKED (vlhgc_stack, stack, &roots->sleeping_stacks)
        visit_proxies(roots, &stack->sleeper, visitor);
}

/* ---- Pins ---- */

struct listing {
    struct objects *objects;
    bool whole;
};

static void list_object(void *data, word *object) {
    struct listing *listing = data;
    const struct objects *objects = listing->objects;
    if (!objects->count || objects->each[objects->count - 1] != object)
        listing->whole &= append(listing->objects, object);
}

bool vlhgc_sleeper_list_ambiguous(struct roots *roots, vlhgc_stack *stack) {
    struct listing listing = {&stack->sleeper.pinned, true};
    vlhgc_stack_search(roots->space, stack, list_object, &listing);
    return listing.whole;
}

void vlhgc_sleeper_set_pinned(struct sleeper *sleeper, size_t count) {
    sleeper->pinned.count = count;
}

/* ---- Waking and falling asleep ---- */

static void set_asleep(struct roots *roots, struct sleeper *sleeper, bool asleep) {
    if (sleeper->asleep == asleep)
        return;
    store_byte(&sleeper->asleep, asleep);
    struct link *link = sleeper->is_stack ? &stack_of(sleeper)->link : &root_of(sleeper)->link;
    list_remove(link);
    if (sleeper->is_stack) {
        list_append(asleep ? &roots->sleeping_stacks : &roots->stacks, link);
        roots->stack_count += asleep ? (size_t)-1 : 1;
    } else {
        list_append(asleep ? &roots->sleeping_roots : &roots->registered, link);
    }
}

void vlhgc_sleeper_rouse(struct roots *roots, struct sleeper *sleeper) {
    roots->any_may_sleep = true;
    store_byte(&sleeper->may_sleep, true);
    set_asleep(roots, sleeper, false);
}

void vlhgc_sleeper_settle(struct roots *roots, struct sleeper *sleeper, bool ready) {
    set_asleep(roots, sleeper, ready && sleeper->touched_from == UNTOUCHED);
    sleeper->touched_from = UNTOUCHED;
}
