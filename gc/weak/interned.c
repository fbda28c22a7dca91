#include "gc/weak/interned.h"

#include <limits.h>

#include "gc/weak/verdict.h"
#include "lib/memory.h"

enum {
    OFFSET_BITS = 36, /* in words: enough for the largest heap */
    TAG_BITS = 64 - OFFSET_BITS,
    DIGEST_BITS = 32,
    BUCKET_PLACES = 8, /* their signs fill a word */
    LEAST_CAPACITY = 16,
    /* A new array has at least half the places of the former, and a quarter of those to spare. So
     * anything above 8 empties the former before the new one is crowded. */
    CARRIED_PER_ADDITION = 32,
    CARRIED_PER_TRIM = 1 << 16, /* some hundred microseconds */
    RELEASED_PLACES = 1 << 18,  /* as long, and a huge page */
    SHRINK_DIVISOR = 16
};

/* The sign of a member is the last of these, with the low bits of its digest. */
enum { EMPTY, TOMBSTONE, MEMBER = 0x80 };

/* ---- Entries ---- */

static bool is_wide(uint64_t hash) {
    return hash > UINT32_MAX;
}

/* Each step can be undone, so two hashes share a digest only if one of them is wide. */
static uint32_t digest_of(uint64_t hash) {
    const uint32_t golden_ratio = 0x9e3779b9;
    uint32_t x = (uint32_t)(is_wide(hash) ? mix_bits(hash) : hash);
    x = (x ^ x >> 16) * golden_ratio;
    x = (x ^ x >> 15) * golden_ratio;
    return x ^ x >> 16;
}

/* The sign has the bits of the digest that the tag lacks. */
static inline struct intern_entry entry_without_member(uint64_t hash) {
    uint32_t digest = digest_of(hash);
    uint64_t tag = digest >> (DIGEST_BITS - TAG_BITS);
    return (struct intern_entry){tag << OFFSET_BITS, (uint8_t)(digest | MEMBER)};
}

static struct intern_entry entry_for(const struct notes *notes, uint64_t hash, const word *object) {
    struct intern_entry entry = entry_without_member(hash);
    entry.link |= offset_of(&notes->space->geometry, object) / WORD_BYTES;
    return entry;
}

static uint64_t tag_in(uint64_t link) {
    return link >> OFFSET_BITS;
}

static word *member_in(const struct notes *notes, uint64_t link) {
    return (word *)notes->space->geometry.start + link % ((uint64_t)1 << OFFSET_BITS);
}

/* ---- The signs of one bucket, read as a word ---- */

/* A set of a bucket's places: the top bit of a byte for each. */
typedef uint64_t place_set;

#define IN_EVERY_BYTE(byte) (UINT64_MAX / UINT8_MAX * (byte))

/* Where the two differ, adding to the low seven bits carries into the top one, or that is set. */
static inline place_set places_with(uint64_t signs, uint8_t sign) {
    const uint64_t low_bits = IN_EVERY_BYTE(MEMBER - 1);
    uint64_t differences = signs ^ IN_EVERY_BYTE(sign);
    return ~(((differences & low_bits) + low_bits) | differences | low_bits);
}

static inline place_set places_without_member(uint64_t signs) {
    return ~signs & IN_EVERY_BYTE(MEMBER);
}

/* A bucket that has been full never gets an empty place again. So no entry has passed this one. */
static inline bool ends_searches(uint64_t signs) {
    return places_with(signs, EMPTY);
}

static inline size_t first_of(place_set places) {
    return lowest_bit(places) / CHAR_BIT;
}

static inline place_set without_first(place_set places) {
    return places & (places - 1);
}

/* ---- One array. A bucket is known by its first place, and is gone once it is carried. ---- */

/* Homes rise with the tags, so carrying entries over goes through both arrays in order. */
static size_t home_in(const struct intern_array *array, struct intern_entry entry) {
    return (tag_in(entry.link) * array->capacity >> TAG_BITS) / BUCKET_PLACES * BUCKET_PLACES;
}

static size_t bucket_after(const struct intern_array *array, size_t bucket) {
    return bucket + BUCKET_PLACES < array->capacity ? bucket + BUCKET_PLACES : array->carried;
}

/* The buckets that a search goes through, unless one of them ends it. */
#define EACH_BUCKET(array, entry, bucket)                                               \
    for (size_t bucket = max_of(home_in(array, entry), (array)->carried),               \
                bucket##_left = ((array)->capacity - (array)->carried) / BUCKET_PLACES; \
         bucket##_left-- > 0; (bucket) = bucket_after(array, bucket))

/* The first is the low byte. In a pause, other workers may be changing some of them. */
static inline uint64_t signs_of(const struct intern_array *array, size_t bucket) {
    return load_word(&array->links[array->capacity + bucket / BUCKET_PLACES]);
}

/* GCC takes a function that only prefetches for one without effect, and drops its calls. */
ALWAYS_INLINE void prefetch_home(const struct intern_array *array, struct intern_entry entry) {
    if (!array->capacity)
        return;
    __builtin_prefetch(&array->signs[home_in(array, entry)], 1);
    __builtin_prefetch(&array->links[home_in(array, entry)], 1);
}

/* False if every place has a member. */
static bool insert(struct intern_array *array, struct intern_entry entry) {
    EACH_BUCKET(array, entry, bucket) {
        place_set vacant = places_without_member(signs_of(array, bucket));
        if (!vacant)
            continue;
        size_t place = bucket + first_of(vacant);
        array->filled += array->signs[place] == EMPTY;
        array->signs[place] = entry.sign;
        array->links[place] = entry.link;
        return true;
    }
    return false;
}

/* False if it is not there. Other workers may be changing other entries. */
ALWAYS_INLINE bool locate(const struct intern_array *array, struct intern_entry entry,
                          size_t *place) {
    EACH_BUCKET(array, entry, bucket) {
        uint64_t signs = signs_of(array, bucket);
        for (place_set fits = places_with(signs, entry.sign); fits; fits = without_first(fits)) {
            *place = bucket + first_of(fits);
            if (load_word(&array->links[*place]) == entry.link)
                return true;
        }
        if (ends_searches(signs))
            break;
    }
    return false;
}

/* Tells whether the place is empty now. */
static bool vacate(const struct intern_array *array, size_t place) {
    bool emptied = ends_searches(signs_of(array, place - place % BUCKET_PLACES));
    store_byte(&array->signs[place], emptied ? EMPTY : TOMBSTONE);
    return emptied;
}

/* Gives the array that has the entry; or NULL. */
static const struct intern_array *locate_in_table(const vlhgc_intern_table *table,
                                                  struct intern_entry entry, size_t *place) {
    if (table->former.capacity && locate(&table->former, entry, place))
        return &table->former;
    return locate(&table->current, entry, place) ? &table->current : NULL;
}

/* The signs follow the links, in one block. */
static size_t words_for(size_t capacity) {
    return capacity + capacity / WORD_BYTES;
}

static void free_array(struct notes *notes, struct intern_array *array) {
    vlhgc_store_free_array(&notes->store, array->links, words_for(array->capacity));
    *array = (struct intern_array){0};
}

/* ---- From one array to the next ---- */

/* `places` are whole buckets, or all. */
static void carry_over(struct notes *notes, vlhgc_intern_table *table, size_t places) {
    struct intern_array *former = &table->former;
    if (!former->capacity)
        return;
    for (; places && former->carried < former->capacity; places--) {
        size_t place = former->carried++;
        if (former->signs[place] & MEMBER)
            insert(&table->current,
                   (struct intern_entry){former->links[place], former->signs[place]});
        if (former->carried % RELEASED_PLACES == 0)
            vlhgc_memory_release(&former->links[former->carried - RELEASED_PLACES],
                                 RELEASED_PLACES * sizeof *former->links);
    }
    if (former->carried == former->capacity)
        free_array(notes, former);
}

/* The members will fill at most half of the new array. Without memory, nothing changes. */
static void start_new_array(struct notes *notes, vlhgc_intern_table *table, size_t least_capacity) {
    size_t capacity = max_of(least_capacity, LEAST_CAPACITY);
    while (capacity < 2 * table->count)
        capacity *= 2;
    uint64_t *links = vlhgc_store_new_array(&notes->store, words_for(capacity));
    if (!links)
        return;
    size_t bytes = words_for(capacity) * WORD_BYTES;
    if (notes->space->options->huge_pages && bytes > HUGE_PAGE_BYTES)
        vlhgc_memory_advise_huge(links, bytes, true); /* all will be used */
    table->former = table->current;
    table->current = (struct intern_array){
        .links = links, .signs = (uint8_t *)(links + capacity), .capacity = capacity};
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

static void insert_in_table(vlhgc_intern_table *table, struct intern_entry entry) {
    bool is_ahead = home_in(&table->former, entry) >= table->former.carried;
    if (!is_ahead || !insert(&table->former, entry))
        insert(&table->current, entry);
}

/* ---- The program's side, with the table's lock ---- */

/* For a member with the digest of this hash. */
static bool has_hash(struct notes *notes, const vlhgc_intern_table *table, word *member,
                     uint64_t hash) {
    if (!is_wide(hash) && !table->has_wide_hashes)
        return true;
    OPEN_SHELF(shelf, &notes->shelves, member, NULL);
    return vlhgc_shelf_has(&shelf, (struct note){member, NOTE_INTERNED, table->table.number, hash});
}

ALWAYS_INLINE word *search_array(struct notes *notes, const vlhgc_intern_table *table,
                                 const struct intern_array *array, uint64_t hash,
                                 const void *wanted) {
    struct intern_entry entry = entry_without_member(hash);
    prefetch_home(array, entry); /* for a member that is found there, or is about to be added */
    EACH_BUCKET(array, entry, bucket) {
        uint64_t signs = signs_of(array, bucket);
        for (place_set fits = places_with(signs, entry.sign); fits; fits = without_first(fits)) {
            uint64_t link = array->links[bucket + first_of(fits)];
            word *member = member_in(notes, link);
            if (tag_in(link) == tag_in(entry.link) && !is_dead(notes, member) &&
                has_hash(notes, table, member, hash) && table->equal(member, wanted))
                return member;
        }
        if (ends_searches(signs))
            break;
    }
    return NULL;
}

static word *search(struct notes *notes, vlhgc_intern_table *table, uint64_t hash,
                    const void *wanted) {
    word *member = search_array(notes, table, &table->current, hash, wanted);
    if (member || !table->former.capacity)
        return member;
    return search_array(notes, table, &table->former, hash, wanted);
}

static bool add(struct notes *notes, struct note_taker *taker, vlhgc_intern_table *table,
                uint64_t hash, word *object) {
    if (!make_room(notes, table))
        return false;
    OPEN_SHELF(shelf, &notes->shelves, object, &taker->supply);
    if (!shelf_add(&shelf, (struct note){object, NOTE_INTERNED, table->table.number, hash}))
        return false;
    insert_in_table(table, entry_for(notes, hash, object));
    table->has_wide_hashes |= is_wide(hash);
    table->most_count = max_of(table->most_count, ++table->count);
    return true;
}

word *vlhgc_intern_search(struct notes *notes, vlhgc_intern_table *table, uint64_t hash,
                          const void *wanted) {
    spin_lock(&table->lock, true);
    word *member = search(notes, table, hash, wanted);
    spin_unlock(&table->lock, true);
    return member;
}

word *vlhgc_intern_ensure(struct notes *notes, struct note_taker *taker, vlhgc_intern_table *table,
                          uint64_t hash, const void *wanted, word *object) {
    spin_lock(&table->lock, true);
    word *member = search(notes, table, hash, wanted);
    if (!member && add(notes, taker, table, hash, object))
        member = object;
    spin_unlock(&table->lock, true);
    return member;
}

void vlhgc_intern_destroy(struct notes *notes, vlhgc_intern_table *table) {
    free_array(notes, &table->current);
    free_array(notes, &table->former);
}

/* ---- In a pause ---- */

static vlhgc_intern_table *table_of(const struct notes *notes, const struct note *note) {
    return (vlhgc_intern_table *)notes->tables[note->owner];
}

void vlhgc_intern_change(const struct notes *notes, struct intern_changes *changes,
                         const struct note *note, const word *address) {
    vlhgc_intern_table *table = table_of(notes, note);
    struct intern_entry from = entry_for(notes, note->value, note->object);
    uint64_t to = address ? entry_for(notes, note->value, address).link : 0;
    prefetch_home(&table->current, from);
    prefetch_home(&table->former, from);
    changes->each[changes->count++] = (struct intern_change){table, from, to};
    if (changes->count == INTERN_BATCH)
        vlhgc_intern_apply(changes);
}

/* Deaths are counted for a run of changes to one table at once, as workers share the counts. */
void vlhgc_intern_apply(struct intern_changes *changes) {
    uint64_t deaths = 0, emptied = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const struct intern_change *change = &changes->each[i];
        size_t place = 0;
        const struct intern_array *array = locate_in_table(change->table, change->from, &place);
        if (change->new_link)
            store_word(&array->links[place], change->new_link);
        else if (vacate(array, place))
            emptied += array == &change->table->current; /* only that one can get crowded */
        deaths += !change->new_link;
        if (deaths && (i + 1 == changes->count || change[1].table != change->table)) {
            fetch_and_add(&change->table->count, -deaths);
            fetch_and_add(&change->table->current.filled, -emptied);
            deaths = emptied = 0;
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
    struct intern_entry entry = entry_for(notes, note->value, note->object);
    size_t place;
    return locate_in_table(table_of(notes, note), entry, &place);
}
