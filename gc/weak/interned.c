#include "gc/weak/interned.h"

#include "gc/weak/verdict.h"
#include "lib/memory.h"

enum {
    OFFSET_BITS = 36, /* in words: enough for the largest heap */
    TAG_BITS = 64 - OFFSET_BITS,
    LEAST_CAPACITY = 16,
    /* A new array has at least half the places of the former, and a quarter of those to spare. So
     * anything above 8 empties the former before the new one is crowded. */
    CARRIED_PER_ADDITION = 32,
    CARRIED_PER_TRIM = 1 << 16, /* some hundred microseconds */
    RELEASED_PLACES = 1 << 18,  /* as long, and a huge page */
    SHRINK_DIVISOR = 16
};

/* No object has the offset 0. */
#define EMPTY ((uint64_t)0)
#define TOMBSTONE ((uint64_t)1 << OFFSET_BITS)

/* ---- Entries ---- */

static uint64_t tag_in(uint64_t entry) {
    return entry >> OFFSET_BITS;
}

static uint64_t entry_for(const struct notes *notes, uint64_t hash, const word *object) {
    return tag_in(mix_bits(hash)) << OFFSET_BITS |
           offset_of(&notes->space->geometry, object) / WORD_BYTES;
}

static word *member_in(const struct notes *notes, uint64_t entry) {
    return (word *)notes->space->geometry.start + entry % TOMBSTONE;
}

static bool is_member(uint64_t entry) {
    return entry != EMPTY && entry != TOMBSTONE;
}

/* ---- One array. Its places before `carried` count as gone. ---- */

/* Homes rise with the tags, so carrying entries over goes through both arrays in order. */
static size_t home_in(const struct intern_array *array, uint64_t entry) {
    return tag_in(entry) * array->capacity >> TAG_BITS;
}

static size_t place_after(const struct intern_array *array, size_t place) {
    return place + 1 < array->capacity ? place + 1 : array->carried;
}

/* The places that a search goes through, unless it meets an empty one. */
#define EACH_PLACE(array, entry, place)                                  \
    for (size_t place = max_of(home_in(array, entry), (array)->carried), \
                place##_left = (array)->capacity - (array)->carried;     \
         place##_left-- > 0; (place) = place_after(array, place))

/* False if every place has a member. */
static bool insert(struct intern_array *array, uint64_t entry) {
    EACH_PLACE (array, entry, place) {
        if (is_member(array->entries[place]))
            continue;
        array->filled += array->entries[place] == EMPTY;
        array->entries[place] = entry;
        return true;
    }
    return false;
}

/* NULL if it is not there. Other workers may be changing other entries. */
static uint64_t *locate(const struct intern_array *array, uint64_t entry) {
    EACH_PLACE (array, entry, place) {
        uint64_t found = load_word(&array->entries[place]);
        if (found == entry)
            return &array->entries[place];
        if (found == EMPTY)
            break;
    }
    return NULL;
}

static uint64_t *locate_in_table(const vlhgc_intern_table *table, uint64_t entry) {
    uint64_t *place = locate(&table->former, entry);
    return place ? place : locate(&table->current, entry);
}

/* ---- From one array to the next ---- */

static void carry_over(struct notes *notes, vlhgc_intern_table *table, size_t places) {
    struct intern_array *former = &table->former;
    if (!former->capacity)
        return;
    for (; places && former->carried < former->capacity; places--) {
        uint64_t *place = &former->entries[former->carried++];
        if (is_member(*place)) {
            insert(&table->current, *place);
            *place = TOMBSTONE;
        }
        if (former->carried % RELEASED_PLACES == 0)
            vlhgc_memory_release(place + 1 - RELEASED_PLACES, RELEASED_PLACES * sizeof *place);
    }
    if (former->carried < former->capacity)
        return;
    vlhgc_store_free_array(&notes->store, former->entries, former->capacity);
    *former = (struct intern_array){0};
}

/* The members will fill at most half of the new array. Without memory, nothing changes. */
static void start_new_array(struct notes *notes, vlhgc_intern_table *table, size_t least_capacity) {
    size_t capacity = max_of(least_capacity, LEAST_CAPACITY);
    while (capacity < 2 * table->count)
        capacity *= 2;
    uint64_t *entries = vlhgc_store_new_array(&notes->store, capacity);
    if (!entries)
        return;
    if (notes->space->options->huge_pages && capacity * sizeof *entries > HUGE_PAGE_BYTES)
        vlhgc_memory_advise_huge(entries, capacity * sizeof *entries, true); /* all will be used */
    table->former = table->current;
    table->current = (struct intern_array){.entries = entries, .capacity = capacity};
}

static bool is_crowded(const struct intern_array *array) {
    return 4 * (array->filled + 1) > 3 * array->capacity;
}

/* Tells whether there is room for one more. */
static bool make_room(struct notes *notes, vlhgc_intern_table *table) {
    if (is_crowded(&table->current) && !table->former.capacity)
        start_new_array(notes, table, table->current.capacity / 2);
    carry_over(notes, table, CARRIED_PER_ADDITION);
    return table->current.filled + 1 < table->current.capacity;
}

static void insert_in_table(vlhgc_intern_table *table, uint64_t entry) {
    bool is_ahead = home_in(&table->former, entry) >= table->former.carried;
    if (!is_ahead || !insert(&table->former, entry))
        insert(&table->current, entry);
}

/* ---- The program's side, with the table's lock ---- */

static bool has_hash(struct notes *notes, const vlhgc_intern_table *table, word *member,
                     uint64_t hash) {
    OPEN_SHELF(shelf, &notes->shelves, member, NULL);
    return vlhgc_shelf_has(&shelf, (struct note){member, NOTE_INTERNED, table->table.number, hash});
}

static word *search_array(struct notes *notes, const vlhgc_intern_table *table,
                          const struct intern_array *array, uint64_t hash, const void *wanted) {
    uint64_t mixed = mix_bits(hash);
    EACH_PLACE (array, mixed, place) {
        uint64_t entry = array->entries[place];
        if (entry == EMPTY)
            break;
        if (tag_in(entry) != tag_in(mixed) || entry == TOMBSTONE)
            continue;
        word *member = member_in(notes, entry);
        if (!is_dead(notes, member) && has_hash(notes, table, member, hash) &&
            table->equal(member, wanted))
            return member;
    }
    return NULL;
}

static word *search(struct notes *notes, const vlhgc_intern_table *table, uint64_t hash,
                    const void *wanted) {
    word *member = search_array(notes, table, &table->current, hash, wanted);
    return member ? member : search_array(notes, table, &table->former, hash, wanted);
}

static bool add(struct notes *notes, struct note_taker *taker, vlhgc_intern_table *table,
                uint64_t hash, word *object) {
    if (!make_room(notes, table))
        return false;
    OPEN_SHELF(shelf, &notes->shelves, object, &taker->supply);
    if (!shelf_add(&shelf, (struct note){object, NOTE_INTERNED, table->table.number, hash}))
        return false;
    insert_in_table(table, entry_for(notes, hash, object));
    table->most_count = max_of(table->most_count, ++table->count);
    return true;
}

word *vlhgc_intern_search(struct notes *notes, vlhgc_intern_table *table, uint64_t hash,
                          const void *wanted) {
    pthread_mutex_lock(&table->table.lock);
    word *member = search(notes, table, hash, wanted);
    pthread_mutex_unlock(&table->table.lock);
    return member;
}

word *vlhgc_intern_ensure(struct notes *notes, struct note_taker *taker, vlhgc_intern_table *table,
                          uint64_t hash, const void *wanted, word *object) {
    pthread_mutex_lock(&table->table.lock);
    word *member = search(notes, table, hash, wanted);
    if (!member && add(notes, taker, table, hash, object))
        member = object;
    pthread_mutex_unlock(&table->table.lock);
    return member;
}

void vlhgc_intern_destroy(struct notes *notes, vlhgc_intern_table *table) {
    vlhgc_store_free_array(&notes->store, table->current.entries, table->current.capacity);
    vlhgc_store_free_array(&notes->store, table->former.entries, table->former.capacity);
}

/* ---- In a pause ---- */

static vlhgc_intern_table *table_of(const struct notes *notes, const struct note *note) {
    return (vlhgc_intern_table *)notes->tables[note->owner];
}

void vlhgc_intern_change(const struct notes *notes, struct intern_changes *changes,
                         const struct note *note, const word *address) {
    vlhgc_intern_table *table = table_of(notes, note);
    uint64_t from = entry_for(notes, note->value, note->object);
    uint64_t to = address ? entry_for(notes, note->value, address) : TOMBSTONE;
    __builtin_prefetch(&table->current.entries[home_in(&table->current, from)], 1);
    if (table->former.capacity)
        __builtin_prefetch(&table->former.entries[home_in(&table->former, from)], 1);
    changes->each[changes->count++] = (struct intern_change){table, from, to};
    if (changes->count == INTERN_BATCH)
        vlhgc_intern_apply(changes);
}

/* Deaths are counted for a run of changes to one table at once, as workers share the count. */
void vlhgc_intern_apply(struct intern_changes *changes) {
    uint64_t deaths = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const struct intern_change *change = &changes->each[i];
        store_word(locate_in_table(change->table, change->from), change->to);
        deaths += change->to == TOMBSTONE;
        if (deaths && (i + 1 == changes->count || change[1].table != change->table)) {
            fetch_and_add(&change->table->count, -deaths);
            deaths = 0;
        }
    }
    changes->count = 0;
}

/* Each trim has a share of work for all the tables together. */
void vlhgc_intern_tables_trim(struct notes *notes, bool thoroughly) {
    size_t places = thoroughly ? SIZE_MAX : CARRIED_PER_TRIM;
    for (size_t number = 0; number < notes->table_end; number++) {
        if (!notes->tables[number] || notes->tables[number]->kind != NOTE_INTERNED)
            continue;
        vlhgc_intern_table *table = (vlhgc_intern_table *)notes->tables[number];
        size_t left = table->former.capacity - table->former.carried;
        carry_over(notes, table, places);
        places = excess(places, left);
        size_t capacity = table->current.capacity;
        size_t needed = thoroughly ? table->count : table->most_count;
        if (!table->former.capacity && capacity > LEAST_CAPACITY &&
            needed < capacity / SHRINK_DIVISOR)
            start_new_array(notes, table, thoroughly ? 0 : capacity / 2);
        if (thoroughly)
            carry_over(notes, table, SIZE_MAX);
        table->most_count = table->count;
    }
}

bool vlhgc_intern_has_entry(const struct notes *notes, const struct note *note) {
    return locate_in_table(table_of(notes, note), entry_for(notes, note->value, note->object));
}
