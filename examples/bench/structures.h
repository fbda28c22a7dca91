/* Workloads made of everyday data structures, which show whether speed on the yardstick is
 * general, and one that shows whether pauses grow with the heap. */
#ifndef BENCH_STRUCTURES_H
#define BENCH_STRUCTURES_H

#include "harness.h"

static inline uint64_t scramble(uint64_t key) {
    key *= 0x9e3779b97f4a7c15;
    return (key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 32;
}

static inline object *boxed(uint64_t value) {
    object *box = make(0, 1);
    words_of(box, 0)[0] = value;
    return box;
}

static inline uint64_t unboxed(object *box) {
    return words_of(box, 0)[0];
}

/* The garbage that handling one request leaves: a list of boxes. Returns the last value. */
static uint64_t scratch_work(uint64_t value, int boxes) {
    object **list = push(NULL);
    for (int i = 0; i < boxes; i++)
        prepend_boxed(list, value + i);
    pop(1);
    return unboxed(ref(*list, 0));
}

/* ---- queue: first in, first out, so that the oldest objects are the ones that die ---- */

enum { MESSAGE_NEXT, MESSAGE_BODY, MESSAGE_REFS };

static object *new_message(uint64_t number) {
    size_t length = 2 + next_random() % 8;
    object **body = push(make(0, length));
    for (size_t i = 0; i < length; i++)
        words_of(*body, 0)[i] = number + i;
    object *message = make(MESSAGE_REFS, 1);
    init(message, MESSAGE_BODY, *body);
    words_of(message, MESSAGE_REFS)[0] = length;
    pop(1);
    return message;
}

static uint64_t queue(long scale) {
    uint64_t sum = 0, backlog = scale * 500000;
    object **head = push(new_message(0)), **tail = push(*head);
    for (uint64_t i = 1; i < 16 * backlog; i++) {
        object *message = new_message(i);
        store(*tail, MESSAGE_NEXT, message);
        *tail = message;
        if (i < backlog)
            continue;
        if (i % 256 == 0)
            tick();
        object *oldest = *head;
        *head = ref(oldest, MESSAGE_NEXT);
        store(oldest, MESSAGE_NEXT, NULL);
        uint64_t length = words_of(oldest, MESSAGE_REFS)[0];
        sum += scratch_work(words_of(ref(oldest, MESSAGE_BODY), 0)[length - 1], 3);
    }
    return sum;
}

/* ---- vectors: arrays of boxes that double until they are read and dropped ---- */

enum { VECTOR_LENGTH, VECTOR_CAPACITY, VECTOR_GOAL, VECTOR_WORDS };

static object *new_vector(void) {
    object *vector = make(1, VECTOR_WORDS);
    uint64_t *size = words_of(vector, 1), least = (uint64_t)1 << next_random() % 17;
    size[VECTOR_LENGTH] = size[VECTOR_CAPACITY] = 0;
    size[VECTOR_GOAL] = least + next_random() % least;
    return vector;
}

static void vector_append(object **vector, uint64_t value) {
    uint64_t length = words_of(*vector, 1)[VECTOR_LENGTH]++;
    if (length == words_of(*vector, 1)[VECTOR_CAPACITY]) {
        uint64_t capacity = words_of(*vector, 1)[VECTOR_CAPACITY] = length ? 2 * length : 4;
        object *items = make(capacity, 0), *old = ref(*vector, 0);
        for (uint64_t i = 0; i < length; i++)
            init(items, i, ref(old, i));
        store(*vector, 0, items);
    }
    object *box = boxed(value);
    store(ref(*vector, 0), length, box);
}

static uint64_t vectors(long scale) {
    enum { COUNT = 32, BURST = 32 };
    uint64_t sum = 0;
    object **all = push(make(COUNT, 0)), **vector = push(NULL);
    for (long burst = 0; burst < scale * 1250000; burst++) {
        size_t which = next_random() % COUNT;
        if (!(*vector = ref(*all, which))) {
            *vector = new_vector();
            store(*all, which, *vector);
        }
        for (int i = 0; i < BURST; i++)
            vector_append(vector, burst + i);
        const uint64_t *size = words_of(*vector, 1);
        if (size[VECTOR_LENGTH] < size[VECTOR_GOAL])
            continue;
        for (uint64_t i = 0; i < size[VECTOR_LENGTH]; i++)
            sum += unboxed(ref(ref(*vector, 0), i));
        store(*all, which, NULL);
    }
    return sum;
}

/* ---- immutable: a persistent treap, of which each update copies a path ---- */

enum { TREAP_KEY, TREAP_VALUE, TREAP_WORDS };

static inline uint64_t treap_key(object *node) {
    return words_of(node, 2)[TREAP_KEY];
}

/* A node with the given children; `near` is the one on `side`. */
static object *treap_node(uint64_t key, uint64_t value, int side, object *near, object *far) {
    object **kept_near = push(near), **kept_far = push(far);
    object *node = make(2, TREAP_WORDS);
    init(node, side, *kept_near);
    init(node, !side, *kept_far);
    words_of(node, 2)[TREAP_KEY] = key;
    words_of(node, 2)[TREAP_VALUE] = value;
    pop(2);
    return node;
}

static object *treap_copy(object *node, int side, object *near, object *far) {
    return treap_node(treap_key(node), words_of(node, 2)[TREAP_VALUE], side, near, far);
}

static object *treap_with(object *tree, uint64_t key, uint64_t value) {
    if (!tree)
        return treap_node(key, value, 0, NULL, NULL);
    if (key == treap_key(tree))
        return treap_node(key, value, 0, ref(tree, 0), ref(tree, 1));
    int side = key > treap_key(tree);
    object **top = push(tree), **child = push(treap_with(ref(tree, side), key, value));
    if (scramble(treap_key(*child)) > scramble(treap_key(*top))) {
        object *lowered = treap_copy(*top, side, ref(*child, !side), ref(*top, !side));
        tree = treap_copy(*child, side, ref(*child, side), lowered);
    } else {
        tree = treap_copy(*top, side, *child, ref(*top, !side));
    }
    pop(2);
    return tree;
}

static uint64_t treap_find(object *tree, uint64_t key) {
    while (tree && key != treap_key(tree))
        tree = ref(tree, key > treap_key(tree));
    return tree ? words_of(tree, 2)[TREAP_VALUE] : 0;
}

static uint64_t immutable(long scale) {
    enum { VERSIONS = 64, UPDATES_PER_VERSION = 1024 };
    uint64_t sum = 0, keys = scale * 200000;
    object **history = push(make(VERSIONS, 0)), **tree = push(NULL);
    for (uint64_t i = 0; i < 6 * keys; i++) {
        if (i % 32 == 0)
            tick();
        *tree = treap_with(*tree, next_random() % keys, i);
        if (i % UPDATES_PER_VERSION == 0)
            store(*history, i / UPDATES_PER_VERSION % VERSIONS, *tree);
        if (i % 8 == 0)
            sum += treap_find(ref(*history, i / 8 % VERSIONS), next_random() % keys);
    }
    return sum;
}

/* ---- tables: chained hash tables that rehash; one is large and lasts, and the rest are small ----
 */

enum { TABLE_COUNT, TABLE_BUCKETS, TABLE_WORDS };
enum { ENTRY_NEXT, ENTRY_VALUE, ENTRY_REFS };

static inline uint64_t entry_key(object *entry) {
    return words_of(entry, ENTRY_REFS)[0];
}

static inline size_t bucket_of(object *table, uint64_t key) {
    return scramble(key) & (words_of(table, 1)[TABLE_BUCKETS] - 1);
}

static void table_link(object *table, object *entry) {
    size_t bucket = bucket_of(table, entry_key(entry));
    store(entry, ENTRY_NEXT, ref(ref(table, 0), bucket));
    store(ref(table, 0), bucket, entry);
}

static void table_grow(object **table) {
    uint64_t old_count = words_of(*table, 1)[TABLE_BUCKETS], count = old_count ? 2 * old_count : 4;
    object *buckets = make(count, 0), *old = ref(*table, 0);
    store(*table, 0, buckets);
    words_of(*table, 1)[TABLE_BUCKETS] = count;
    for (uint64_t i = 0; i < old_count; i++)
        for (object *entry = ref(old, i), *next; entry; entry = next) {
            next = ref(entry, ENTRY_NEXT);
            table_link(*table, entry);
        }
}

/* Like a root of push(), it lasts until its pop(). */
static object **push_table(void) {
    object **table = push(make(1, TABLE_WORDS));
    words_of(*table, 1)[TABLE_COUNT] = words_of(*table, 1)[TABLE_BUCKETS] = 0;
    table_grow(table);
    return table;
}

/* Removes the key and returns its value; or, if it is absent, adds it and returns 0. */
static uint64_t table_toggle(object **table, uint64_t key, uint64_t value) {
    object *holder = ref(*table, 0);
    size_t slot = bucket_of(*table, key);
    for (object *entry; (entry = ref(holder, slot)); holder = entry, slot = ENTRY_NEXT)
        if (entry_key(entry) == key) {
            store(holder, slot, ref(entry, ENTRY_NEXT));
            words_of(*table, 1)[TABLE_COUNT]--;
            return unboxed(ref(entry, ENTRY_VALUE));
        }
    if (words_of(*table, 1)[TABLE_COUNT]++ == words_of(*table, 1)[TABLE_BUCKETS])
        table_grow(table);
    object **box = push(boxed(value));
    object *entry = make(ENTRY_REFS, 1);
    init(entry, ENTRY_VALUE, *box);
    words_of(entry, ENTRY_REFS)[0] = key;
    table_link(*table, entry);
    pop(1);
    return 0;
}

static uint64_t tables(long scale) {
    uint64_t sum = 0, keys = scale * 1000000;
    object **sessions = push_table();
    for (uint64_t request = 0; request < keys / 2; request++) {
        for (int i = 0; i < 8; i++)
            sum += table_toggle(sessions, next_random() % keys, request);
        object **fields = push_table();
        for (uint64_t i = next_random() % 48; i > 0; i--)
            sum += table_toggle(fields, next_random() % 128, i);
        pop(1);
    }
    return sum;
}

/* ---- strings: objects of every size and without references, cut and joined ---- */

static inline uint64_t string_length(object *string) {
    return words_of(string, 0)[0];
}

static inline unsigned char *string_bytes(object *string) {
    return (unsigned char *)(words_of(string, 0) + 1);
}

static object *new_string(uint64_t length) {
    object *string = make(0, 1 + (length + 7) / 8);
    words_of(string, 0)[0] = length;
    return string;
}

static object *random_word(void) {
    uint64_t bits = next_random(), length = 1 + bits % 12;
    object *word = new_string(length);
    for (uint64_t i = 0; i < length; i++)
        string_bytes(word)[i] = 'a' + (bits >> (4 + 2 * i)) % 16;
    return word;
}

/* The first `keep` bytes of `front`, and then `back`. */
static object *join_strings(object *front, uint64_t keep, object *back) {
    object **first = push(front), **second = push(back);
    object *joined = new_string(keep + string_length(back));
    memcpy(string_bytes(joined), string_bytes(*first), keep);
    memcpy(string_bytes(joined) + keep, string_bytes(*second), string_length(*second));
    pop(2);
    return joined;
}

/* An editor: a line is cut somewhere, and typed on word by word. One line in 256 is long. */
static uint64_t strings(long scale) {
    uint64_t sum = 0, lines = scale * 200000;
    object **text = push(make(lines, 0)), **line = push(NULL);
    for (uint64_t edit = 0; edit < 6 * lines; edit++) {
        if (edit % 16 == 0)
            tick();
        uint64_t at = edit < lines ? edit : next_random() % lines;
        uint64_t goal = 1 + next_random() % (at % 256 ? 200 : 2000);
        *line = edit < lines ? new_string(0) : ref(*text, at);
        uint64_t keep = next_random() % (string_length(*line) + 1);
        do {
            object *word = random_word();
            *line = join_strings(*line, keep, word);
            keep = string_length(*line);
        } while (keep < goal);
        store(*text, at, *line);
        sum += keep * string_bytes(*line)[keep / 2];
    }
    return sum;
}

/* ---- popular: every instance points to one of a few classes, which are redefined at times ---- */

enum { INSTANCE_CLASS, INSTANCE_FIELD, INSTANCE_REFS };

static uint64_t popular(long scale) {
    enum { CLASSES = 8, PAGE = 1000, REQUESTS_PER_CLASS = 100000 };
    uint64_t sum = 0, size = scale * 1000000;
    object **classes = push(make(CLASSES, 0)), **pages = push(make(size / PAGE, 0));
    for (uint64_t i = 0; i < 9 * size; i++) {
        if (i >= size && i % 256 == 0)
            tick();
        if (i < CLASSES || i % REQUESTS_PER_CLASS == 0) {
            object *redefined = boxed(i);
            store(*classes, (i + i / REQUESTS_PER_CLASS) % CLASSES, redefined);
        }
        if (i < size && i % PAGE == 0) {
            object *page = make(PAGE, 0);
            store(*pages, i / PAGE, page);
        }
        uint64_t at = i < size ? i : next_random() % size;
        if (i < size || i % 4 == 0) {
            object *instance = make(INSTANCE_REFS, 1);
            init(instance, INSTANCE_CLASS, ref(*classes, i / 4 % CLASSES));
            words_of(instance, INSTANCE_REFS)[0] = i;
            store(ref(*pages, at / PAGE), at % PAGE, instance);
            continue;
        }
        object *instance = ref(ref(*pages, at / PAGE), at % PAGE);
        store(instance, INSTANCE_FIELD, ref(*classes, i % CLASSES));
        uint64_t value = words_of(instance, INSTANCE_REFS)[0];
        sum += scratch_work(value + unboxed(ref(instance, INSTANCE_CLASS)), 4);
    }
    return sum;
}

/* ---- quiet: 200 MiB of old data for each step of the scale, and always the same young work ----
 */

static uint64_t quiet(long scale) {
    enum { TREES = 800, DEPTH = 12, RING = 1000, ROUNDS = 750000, BOXES = 100 };
    uint64_t sum = 0;
    object **forest = push(make(scale * TREES, 0));
    for (long i = 0; i < scale * TREES; i++) {
        object *tree = bottom_up(DEPTH, 1);
        store(*forest, i, tree);
    }
    /* About 3 GB of garbage lets the collector settle, and as much again is watched. */
    object **ring = push(make(RING, 0)), **list = push(NULL);
    for (long round = 0; round < 2 * ROUNDS; round++) {
        if (round >= ROUNDS && round % 16 == 0)
            tick();
        *list = NULL;
        for (int i = 0; i < BOXES; i++)
            prepend_boxed(list, round + i);
        if (round % 64 == 0)
            store(*ring, round / 64 % RING, *list);
        sum += unboxed(ref(*list, 0));
    }
    for (long i = 0; i < scale * TREES; i++)
        sum += count_nodes(ref(*forest, i));
    return sum;
}

#endif
