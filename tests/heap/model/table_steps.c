/* The model's steps for what is kept beside objects: hashes, tables and finalizers. */
#include "tests/heap/model/mirror.h"

#include <stdlib.h>

void declare_gone(struct model *model, struct node *node) {
    EXPECT(model, node, !node->address && node->reach != SURELY, "a live object was declared dead");
    EXPECT(model, node, !node->finalizable, "an object was declared dead before its finalizer ran");
    node->gone = true;
    node->interned = node->tracked = false;
}

static void recover(struct actor *actor, struct node *node, void *address) {
    compare(actor->model, NULL, (uintptr_t)address, (struct cell){node, 0});
}

void step_hash(struct actor *actor) {
    struct node *node = pick(actor, may_be_held_weakly);
    if (!node || (!node->hash && !one_in(actor, 3)))
        return;
    uint64_t hash = vlhgc_identity_hash(actor->m, as_object(actor, node));
    EXPECT(actor->model, node, !node->hash || hash == node->hash, "an identity hash changed");
    node->hash = hash;
    succeeded(actor->model, hash != 0);
}

/* ---- The intern table ---- */

bool has_id(const void *address, const void *wanted) {
    return *(const uint64_t *)address == *(const uint64_t *)wanted;
}

/* Neighbours collide. */
static uint64_t content_hash(uint64_t id) {
    return scramble(id / 64);
}

static void find_interned(struct actor *actor, struct node *node) {
    struct model *model = actor->model;
    void *address =
        vlhgc_intern_find(actor->m, model->intern_table, content_hash(node->id), &node->id);
    if (!address) {
        declare_gone(model, node);
        return;
    }
    recover(actor, node, address);
    if (one_in(actor, 2))
        place(actor, reference_to(actor, node));
}

void step_intern(struct actor *actor) {
    struct model *model = actor->model;
    for (int tries = 0; tries < 8 && model->nodes.count; tries++) {
        struct node *node = model->nodes.items[below(actor, model->nodes.count)];
        if (node->interned)
            find_interned(actor, node);
    }
    struct node *node = pick(actor, shows_id);
    if (!node)
        return;
    void *address = vlhgc_intern_add(actor->m, model->intern_table, content_hash(node->id),
                                     &node->id, as_object(actor, node));
    if (succeeded(model, address)) {
        recover(actor, node, address);
        node->interned = true;
    }
}

/* ---- The side table ---- */

static void free_note(struct note *note) {
    if (note->node)
        note->node->note = NULL;
    note->model->note_count--;
    free(note);
}

void release_note(void *data) {
    struct note *note = data;
    struct model *model = note->model;
    pthread_mutex_lock(&model->lock);
    EXPECT(model, NULL, model->ending || this_actor->finalizing,
           "side data was released outside vlhgc_run_finalizers");
    if (note->node && !model->ending)
        declare_gone(model, note->node);
    free_note(note);
    pthread_mutex_unlock(&model->lock);
}

void step_note(struct actor *actor) {
    struct model *model = actor->model;
    struct node *node = pick(actor, may_be_held_weakly);
    if (!node)
        return;
    void *object = as_object(actor, node);
    EXPECT(model, node, vlhgc_side_table_get(actor->m, model->side_table, object) == node->note,
           "an object has the wrong side data");
    if (!one_in(actor, 3))
        return;
    struct note *note = node->note && one_in(actor, 2) ? NULL : zeroed(1, sizeof *note);
    if (!succeeded(model, vlhgc_side_table_set(actor->m, model->side_table, object, note))) {
        free(note);
        return;
    }
    if (node->note)
        free_note(node->note);
    if (note) {
        *note = (struct note){model, node};
        node->note = note;
        model->note_count++;
    }
}

/* ---- Tracked objects ---- */

void step_track(struct actor *actor) {
    struct node *node = pick(actor, shows_id);
    if (node && one_in(actor, 3)) {
        vlhgc_untrack(actor->m, as_object(actor, node));
        node->tracked = false;
    } else if (node && succeeded(actor->model, vlhgc_track(actor->m, as_object(actor, node)))) {
        node->tracked = true;
    }
}

static bool list_address(void *address, void *list) {
    list_add(list, address);
    return true;
}

static int by_id(const void *left, const void *right) {
    uint64_t a = **(const uint64_t *const *)left, b = **(const uint64_t *const *)right;
    return (a > b) - (a < b);
}

void step_list_tracked(struct actor *actor) {
    struct model *model = actor->model;
    struct list listed = {0};
    vlhgc_each_tracked(actor->m, list_address, &listed);
    if (listed.count)
        qsort(listed.items, listed.count, sizeof *listed.items, by_id);
    size_t next = 0;
    for (size_t i = 0; i < model->nodes.count; i++) {
        struct node *node = model->nodes.items[i];
        if (node->tracked && next < listed.count && has_id(listed.items[next], &node->id))
            recover(actor, node, listed.items[next++]);
        else if (node->tracked)
            declare_gone(model, node);
    }
    EXPECT(model, NULL, next == listed.count, "a dead or untracked object is listed as tracked");
    free(listed.items);
}

/* ---- Finalizers ---- */

static void finalize(vlhgc_mutator *m, void *address, void *data) {
    struct actor *actor = this_actor;
    struct model *model = actor->model;
    struct node *node = data;
    acquire_model(actor);
    EXPECT(model, node, m == actor->m && actor->finalizing,
           "a finalizer ran outside vlhgc_run_finalizers");
    EXPECT(model, node, node->finalizer_may_run, "a finalizer ran twice, or for a live object");
    node->finalizable = node->finalizer_may_run = false;
    model->tally.finalizers++;
    recover(actor, node, address);
    if (actor->steps_left && one_in(actor, 4))
        place(actor, reference_to(actor, node));
    if (actor->steps_left && one_in(actor, 2))
        step_allocate(actor);
    release_model(actor);
}

void step_set_finalizer(struct actor *actor) {
    struct node *node = pick(actor, may_be_held_weakly);
    if (!node || node->finalizer_may_run)
        return;
    bool wanted = !node->finalizable || one_in(actor, 2);
    if (succeeded(actor->model, vlhgc_set_finalizer(actor->m, as_object(actor, node),
                                                    wanted ? finalize : NULL, node)))
        node->finalizable = wanted;
}

void step_run_finalizers(struct actor *actor) {
    size_t most = actor->steps_left && one_in(actor, 2) ? below(actor, 8) : SIZE_MAX;
    actor->finalizing = true;
    release_model(actor);
    size_t count = most == SIZE_MAX ? vlhgc_run_finalizers(actor->m)
                                    : vlhgc_run_some_finalizers(actor->m, most);
    acquire_model(actor);
    EXPECT(actor->model, NULL, count <= most, "more finalizers ran than were allowed");
    actor->finalizing = false;
}
