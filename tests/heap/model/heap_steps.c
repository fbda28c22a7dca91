/* The model's steps that steer or inspect the heap as a whole. */
#include "tests/heap/model/mirror.h"

#include <sched.h>
#include <stdlib.h>

/* Each cycle costs a comparison of the whole graph, so a large one gets fewer. Fans are there
 * for the sake of the cycles. */
void step_collect(struct actor *actor) {
    enum { CHEAP_NODES = 3000 };
    if (!actor->model->plan->fan_slots &&
        !one_in(actor, 1 + actor->model->nodes.count / CHEAP_NODES))
        return;
    size_t dice = below(actor, 16);
    release_model(actor);
    if (dice < 2 && actor->model->plan->asks_globals)
        vlhgc_collect(actor->m, VLHGC_GLOBAL);
    else if (dice == 2)
        vlhgc_idle(actor->m, below(actor, 300));
    else
        vlhgc_collect(actor->m, dice < 10 ? VLHGC_MARK_INCREMENT : VLHGC_PARTIAL);
    acquire_model(actor);
}

void step_wait(struct actor *actor) {
    release_model(actor);
    if (one_in(actor, 8)) {
        vlhgc_blocking_begin(actor->m);
        if (actor->model->plan->threads > 1)
            sched_yield();
        vlhgc_blocking_end(actor->m);
    } else {
        vlhgc_poll(actor->m);
    }
    acquire_model(actor);
}

void step_context(struct actor *actor) {
    EXPECT(actor->model, NULL, vlhgc_use_context(actor->m, below(actor, CONTEXTS)),
           "a context was refused");
}

void step_reconfigure(struct actor *actor) {
    static const char *const changes[] = {
        "copy_limit=0",          "copy_limit=2K",
        "copy_limit=auto",       "copy_limit=auto",
        "card_list_limit=4",     "card_list_limit=auto",
        "policy=nursery_only",   "policy=projected_survival",
        "policy=rate_of_return", "return_budget=6,sample_budget=3",
        "in_place=off",          "in_place=on",
        "dynamic_selection=off", "dynamic_selection=on",
        "mark_step=2K",          "mark_step=auto",
        "nursery_age=0",         "nursery_age=1",
        "eden_size=64K",         "eden_size=auto",
        "pause_target=20us",     "pause_target=10ms",
    };
    const char *change = changes[below(actor, sizeof changes / sizeof *changes)];
    vlhgc_error error;
    if (actor->model->plan->reconfigures)
        EXPECT(actor->model, NULL, vlhgc_configure(actor->model->heap, change, &error),
               error.message);
}

void step_outside_bytes(struct actor *actor) {
    struct node *node = pick(actor, NULL);
    size_t bytes = one_in(actor, 4) ? 0 : below(actor, (size_t)1 << 20);
    if (node)
        succeeded(actor->model, vlhgc_set_outside_bytes(actor->m, as_object(actor, node), bytes));
}

/* Other threads that want to collect wait meanwhile. */
void step_section(struct actor *actor) {
    struct model *model = actor->model;
    if (!model->plan->is_runtime)
        return;
    uint64_t cycles = cycle_count(model);
    actor->in_section = true;
    vlhgc_no_collect_begin(actor->m);
    for (size_t left = below(actor, 200); left > 0; left--)
        step_allocate(actor);
    vlhgc_no_collect_end(actor->m);
    actor->in_section = false;
    EXPECT(model, NULL, cycle_count(model) == cycles, "a cycle ran in a section without any");
    model->tally.sections++;
}

/* ---- The walk ---- */

struct walk {
    struct model *model;
    struct list expected; /* the addresses of the visible nodes, in order */
    size_t found;
    const char *end;
};

static int by_address(const void *left, const void *right) {
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    return (a > b) - (a < b);
}

/* The other threads are stopped only now, so the first call takes stock. */
static bool walk_object(void *address, void *data) {
    struct walk *walk = data;
    struct list *expected = &walk->expected;
    const struct list *visible = &walk->model->visible;
    if (!walk->end && visible->count) {
        for (size_t i = 0; i < visible->count; i++)
            list_add(expected, ((struct node *)visible->items[i])->address);
        qsort(expected->items, expected->count, sizeof *expected->items, by_address);
    }
    EXPECT(walk->model, NULL, (uintptr_t)walk->end <= (uintptr_t)address,
           "the walk gave objects that overlap or are out of order");
    walk->end = (char *)address + vlhgc_object_bytes(address);
    walk->found += walk->found < expected->count && expected->items[walk->found] == address;
    return true;
}

void step_walk(struct actor *actor) {
    struct walk walk = {.model = actor->model};
    release_model(actor);
    vlhgc_walk(actor->m, walk_object, &walk);
    acquire_model(actor);
    EXPECT(actor->model, NULL, walk.found == walk.expected.count,
           "the walk missed an object, or two objects share an address");
    free(walk.expected.items);
}
