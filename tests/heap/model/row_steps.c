/* The model's steps for the weak slots and the entries of rows.
 *
 * The mirror has an entry for each weak slot, and for each pair with a key, that is not empty. The
 * collector is not told when these are read, so they can be checked after every cycle. */
#include "tests/heap/model/mirror.h"

static bool is_weak_row(const struct node *node) {
    return node->weak_count > 0;
}

static bool has_pairs(const struct node *node) {
    return node->variety->grip == AS_ENTRIES;
}

static struct entry *entry_at(const struct node *node, size_t index) {
    for (size_t i = 0; node->entries && i < node->entry_count; i++)
        if (node->entries[i].index == index)
            return &node->entries[i];
    return NULL;
}

static void check_known(struct model *model, const struct node *node, uintptr_t word,
                        struct cell cell) {
    bool known = !cell.node || cell.node->address;
    EXPECT(model, node, known ? word == word_of(cell) : word && !cell.node->gone,
           "a weak slot or an entry has the wrong word");
}

void check_weak_row(struct model *model, struct node *node) {
    size_t expected_words = 0, words = 0;
    for (size_t i = node->entry_count; i-- > 0;) {
        struct entry *entry = &node->entries[i];
        const uintptr_t *slot = slot_of(node, entry->index);
        if (!slot[0]) {
            found_cleared(model, node, entry);
            model->tally.cleared_slots++;
            continue;
        }
        check_known(model, node, slot[0], entry->key);
        if (has_pairs(node))
            check_known(model, node, slot[1], entry->value);
        if (entry->key.node && entry->key.node->address)
            entry->doubted = false;
        expected_words += has_pairs(node) && slot[1] ? 2 : 1;
    }
    for (size_t i = 0; i < node->weak_count; i++)
        words += *slot_of(node, i) != 0;
    EXPECT(model, node, words == expected_words, "a weak slot or an entry outlived its object");
}

/* The program takes what it finds, however far a mark has come. */
static void read_entry(struct actor *actor, struct node *node, struct entry *entry) {
    const uintptr_t *slot = slot_of(node, entry->index);
    bool takes_value = has_pairs(node) && one_in(actor, 2);
    struct cell found = takes_value ? entry->value : entry->key;
    compare(actor->model, node, slot[takes_value], found);
    if (one_in(actor, 2))
        place(actor, as_value(actor, found, node->variety->kind));
}

static void write_key(struct actor *actor, struct node *node, struct entry *entry,
                      struct cell key) {
    entry->key = as_kind(actor, key, node->variety->kind);
    entry->doubted = false;
    write_slot(actor, node, entry->index, word_of(entry->key));
}

static void fill_entry(struct actor *actor, struct node *node, size_t index) {
    struct entry *entry = entry_at(node, index);
    if (!entry) {
        entry = add_entry(node, (struct cell){NULL, 0}, (struct cell){NULL, 0});
        entry->index = index;
    }
    write_key(actor, node, entry, random_key(actor));
    if (!has_pairs(node))
        return;
    entry->value = as_kind(actor, random_cell(actor), node->variety->kind);
    write_slot(actor, node, index + 1, word_of(entry->value));
}

void step_use_weak_row(struct actor *actor) {
    struct node *node = pick(actor, is_weak_row);
    if (!node)
        return;
    check_weak_row(actor->model, node); /* it may have been out of sight in the last cycle */
    struct entry *entry =
        node->entry_count ? &node->entries[below(actor, node->entry_count)] : NULL;
    size_t dice = below(actor, 8), index = below(actor, node->weak_count);
    if (entry && dice < 2)
        read_entry(actor, node, entry);
    else if (entry && dice == 2) /* the value stays, under a new key or under a number */
        write_key(actor, node, entry,
                  one_in(actor, 2) ? random_key(actor) : (struct cell){NULL, 1});
    else
        fill_entry(actor, node, has_pairs(node) ? index - index % 2 : index);
}
