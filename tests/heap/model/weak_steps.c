/* The model's steps for references, ephemerons and weak maps. */
#include "tests/heap/model/mirror.h"

enum { WEAK_OBJECT_BYTES = 64, MAX_MAP_ENTRIES = 200 };

bool may_be_held_weakly(const struct node *node) {
    return !node->has_queue;
}

static bool is_single_entry(const struct node *node) {
    return node->layout == REFERENCE || node->layout == EPHEMERON;
}

static bool is_own_map(const struct node *node) {
    return node->layout == WEAK_MAP && node->user == this_actor;
}

static void *pointer_of(struct cell cell) {
    return (void *)word_of(cell);
}

/* Often the newest object, as most of those die. Now and then a number, which never does. */
struct cell random_key(struct actor *actor) {
    const struct list *visible = &actor->model->visible;
    struct node *node = visible->count && one_in(actor, 3) ? visible->items[visible->count - 1]
                                                           : pick(actor, may_be_held_weakly);
    if (!node || !may_be_held_weakly(node) || one_in(actor, 20))
        return (struct cell){NULL, 1 + below(actor, 20)};
    return reference_to(actor, node);
}

struct entry *add_entry(struct node *node, struct cell key, struct cell value) {
    node->entries = resize(node->entries, node->entry_count + 1, sizeof *node->entries);
    node->entries[node->entry_count] = (struct entry){.key = key, .value = value};
    return &node->entries[node->entry_count++];
}

static void remove_entry(struct node *node, struct entry *entry) {
    *entry = node->entries[--node->entry_count];
}

void found_cleared(struct model *model, struct node *node, struct entry *entry) {
    EXPECT(model, node, entry->doubted, "an entry with a live key was cleared");
    model->tally.cleared_entries++;
    remove_entry(node, entry);
}

/* Takes over a weak object that the library has just made, or has refused to. */
static struct node *adopt(struct actor *actor, enum layout layout, void *address) {
    acquire_model(actor);
    if (!address) {
        heap_was_full(actor, WEAK_OBJECT_BYTES);
        return NULL;
    }
    struct node *node = add_node(actor->model, layout, address);
    place(actor, reference_to(actor, node));
    return node;
}

void step_new_reference(struct actor *actor) {
    struct model *model = actor->model;
    struct cell key = random_key(actor);
    vlhgc_strength strength = (vlhgc_strength)below(actor, VLHGC_PHANTOM + 1);
    vlhgc_queue *queue = one_in(actor, 2) ? model->queue : NULL;
    void *word = pointer_of(key);
    actor->arguments[0] = key.node;
    release_model(actor);
    struct node *node =
        adopt(actor, REFERENCE, vlhgc_reference_new(actor->m, strength, word, queue));
    if (!node)
        return;
    node->strength = strength;
    node->has_queue = queue != NULL;
    add_entry(node, key, (struct cell){NULL, 0});
    /* The hash tells which reference it is when the queue gives it back. */
    if (queue)
        node->hash = vlhgc_identity_hash(actor->m, node->address);
    succeeded(model, !queue || node->hash);
}

void step_new_ephemeron(struct actor *actor) {
    struct cell key = random_key(actor), value = random_cell(actor);
    void *key_word = pointer_of(key), *value_word = pointer_of(value);
    actor->arguments[0] = key.node;
    actor->arguments[1] = value.node;
    release_model(actor);
    struct node *node =
        adopt(actor, EPHEMERON, vlhgc_ephemeron_new(actor->m, key_word, value_word));
    if (node)
        add_entry(node, key, value);
}

void step_new_map(struct actor *actor) {
    release_model(actor);
    struct node *node = adopt(actor, WEAK_MAP, vlhgc_weak_map_new(actor->m));
    if (node)
        node->user = actor;
}

/* ---- References and ephemerons ---- */

static struct node *reference_with_hash(const struct model *model, uint64_t hash) {
    for (size_t i = 0; hash && i < model->nodes.count; i++) {
        struct node *node = model->nodes.items[i];
        if (node->hash == hash)
            return node;
    }
    return NULL;
}

void step_drain_queue(struct actor *actor) {
    struct model *model = actor->model;
    for (void *address; (address = vlhgc_queue_take(actor->m, model->queue));) {
        EXPECT(model, NULL, !vlhgc_reference_get(actor->m, address),
               "a queued reference is not cleared");
        struct node *node = reference_with_hash(model, vlhgc_identity_hash(actor->m, address));
        if (!node)
            continue; /* only the queue kept it */
        EXPECT(model, node, node->may_be_queued, "a reference was queued twice, or without cause");
        compare(model, NULL, (uintptr_t)address, (struct cell){node, 0});
        node->has_queue = node->may_be_queued = false;
        if (!node->entry_count)
            continue;
        if (node->strength == VLHGC_PHANTOM)
            declare_gone(model, node->entries->key.node);
        found_cleared(model, node, node->entries);
    }
}

static void check_was_queued(struct actor *actor, const struct node *node) {
    if (!node->may_be_queued || node->ever_doubted || actor->model->plan->memory_fails)
        return;
    step_drain_queue(actor);
    EXPECT(actor->model, node, !node->may_be_queued, "a cleared reference was not queued");
}

/* Brings the mirror's entry up to date, and returns it unless it is cleared or a phantom's. */
static struct entry *read_key(struct actor *actor, struct node *node) {
    struct model *model = actor->model;
    void *object = as_object(actor, node);
    void *key = node->layout == EPHEMERON ? vlhgc_ephemeron_key(actor->m, object)
                                          : vlhgc_reference_get(actor->m, object);
    if (node->layout == REFERENCE && node->strength == VLHGC_PHANTOM) {
        EXPECT(model, node, !key, "a phantom reference gave its object back");
        if (!node->entry_count)
            check_was_queued(actor, node);
        return NULL;
    }
    if (!key) {
        if (node->entry_count)
            found_cleared(model, node, node->entries);
        check_was_queued(actor, node);
        return NULL;
    }
    EXPECT(model, node, node->entry_count, "an entry outlived its key");
    compare(model, node, (uintptr_t)key, node->entries->key);
    node->entries->doubted = node->may_be_queued = false;
    return node->entries;
}

void step_read_entry(struct actor *actor) {
    struct node *node = pick(actor, is_single_entry);
    if (!node)
        return;
    const struct entry *entry = read_key(actor, node);
    struct cell found = entry ? entry->key : (struct cell){NULL, 0};
    if (node->layout == EPHEMERON && one_in(actor, 2)) {
        found = entry ? entry->value : found;
        void *value = vlhgc_ephemeron_value(actor->m, as_object(actor, node));
        compare(actor->model, node, (uintptr_t)value, found);
    }
    if (entry && one_in(actor, 2))
        place(actor, found);
}

void step_change_entry(struct actor *actor) {
    struct node *node = pick(actor, is_single_entry);
    if (node && node->layout == EPHEMERON) {
        struct cell value = random_cell(actor);
        vlhgc_ephemeron_set(actor->m, as_object(actor, node), pointer_of(value));
        if (node->entry_count)
            node->entries->value = value;
    } else if (node && !node->may_be_queued && one_in(actor, 4)) {
        vlhgc_reference_clear(actor->m, as_object(actor, node));
        node->entry_count = 0;
    }
}

/* ---- Weak maps ---- */

static struct entry *entry_for(const struct node *map, struct cell key) {
    for (size_t i = 0; i < map->entry_count; i++)
        if (map->entries[i].key.node == key.node && map->entries[i].key.bits == key.bits)
            return &map->entries[i];
    return NULL;
}

static void get(struct actor *actor, struct node *map, struct cell key) {
    struct model *model = actor->model;
    struct entry *entry = entry_for(map, key);
    void *value = NULL;
    if (!vlhgc_weak_map_get(actor->m, as_object(actor, map), pointer_of(key), &value)) {
        if (entry)
            found_cleared(model, map, entry);
        return;
    }
    EXPECT(model, map, entry, "a weak map has a key that it was not given");
    compare(model, map, (uintptr_t)value, entry->value);
    entry->doubted = false;
    if (one_in(actor, 4))
        place(actor, entry->value);
}

/* False if the map is no longer visible, or the heap is full. */
static bool put(struct actor *actor, struct node *map, struct cell key) {
    struct cell value = random_cell(actor);
    struct entry *entry = entry_for(map, key);
    if (entry)
        entry->doubted = true; /* a cycle in the call may see either value */
    void *object = as_object(actor, map), *key_word = pointer_of(key);
    void *value_word = pointer_of(value);
    actor->arguments[0] = map;
    actor->arguments[1] = key.node;
    actor->arguments[2] = value.node;
    release_model(actor);
    bool stored = vlhgc_weak_map_put(actor->m, object, key_word, value_word);
    acquire_model(actor);
    if (!stored)
        heap_was_full(actor, WEAK_OBJECT_BYTES * (map->entry_count + 1));
    else if (!(entry = entry_for(map, key)))
        add_entry(map, key, value);
    else
        *entry = (struct entry){.key = key, .value = value};
    return stored && map->address;
}

static void remove_key(struct actor *actor, struct node *map, struct cell key) {
    get(actor, map, key);
    struct entry *entry = entry_for(map, key);
    bool removed = vlhgc_weak_map_remove(actor->m, as_object(actor, map), pointer_of(key));
    EXPECT(actor->model, map, removed == (entry != NULL), "a weak map removed the wrong key");
    if (entry)
        remove_entry(map, entry);
}

static void check_count(struct actor *actor, struct node *map) {
    size_t count = vlhgc_weak_map_count(actor->m, as_object(actor, map)), sure = 0;
    for (size_t i = 0; i < map->entry_count; i++)
        sure += !map->entries[i].doubted;
    EXPECT(actor->model, map, sure <= count && count <= map->entry_count,
           "a weak map has the wrong count");
}

void step_use_map(struct actor *actor) {
    struct node *map = pick(actor, is_own_map);
    if (!map)
        return;
    check_count(actor, map);
    for (size_t left = below(actor, 24); left > 0; left--) {
        struct cell key = random_key(actor);
        if (map->entry_count && (one_in(actor, 2) || map->entry_count >= MAX_MAP_ENTRIES))
            key = map->entries[below(actor, map->entry_count)].key;
        if (key.node && !key.node->address)
            continue;
        size_t dice = below(actor, 8);
        if (dice == 0)
            remove_key(actor, map, key);
        else if (dice < 4)
            get(actor, map, key);
        else if (!put(actor, map, key))
            return;
    }
}
