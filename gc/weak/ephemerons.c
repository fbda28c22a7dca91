#include "gc/weak/ephemerons.h"

/* ---- In a collection ----
 *
 * Without memory an ephemeron cannot wait. Then they are all looked at again, the slow way. */

/* The ephemeron is known by its address from before the collection, and the pair by its index. */
static void wait_for(struct waiting *waiting, word *object, const word *ephemeron, size_t index) {
    struct notes *notes = waiting->judging->notes;
    OPEN_SHELF(shelf, &notes->awaited, object, &waiting->judging->supply);
    if (!shelf_add(&shelf, (struct note){object, NOTE_AWAITED, (uint32_t)index, (word)ephemeron}))
        waiting->looked_at_all = false;
    notes->waiting = waiting;
}

static void examine(struct waiting *waiting, word *ephemeron, size_t index) {
    struct judging *judging = waiting->judging;
    word *found = surviving(judging, ephemeron);
    word *pair = pair_at(found ? found : ephemeron, index);
    judging->counts.ephemeron_visits += pair[KEY] != 0;
    if (!unreached_in(judging, &pair[VALUE]))
        return;
    word *lacking = found ? unreached_in(judging, &pair[KEY]) : ephemeron;
    if (!lacking) {
        judging->is->keep(judging->is->tracer, &pair[VALUE], &pair[VALUE]);
        waiting->kept_any = true;
    } else if (!is_dead(judging->notes, lacking)) {
        wait_for(waiting, lacking, ephemeron, index);
    }
}

static bool examine_noted(struct note *note, void *data) {
    struct waiting *waiting = data;
    ASSERT(note->object);
    const word *found = surviving(waiting->judging, note->object);
    size_t count = pairs_in(found ? found : note->object);
    for (size_t index = 0; index < count; index++)
        examine(waiting, note->object, index);
    return true;
}

static void look_at_all(struct waiting *waiting) {
    struct notes *notes = waiting->judging->notes;
    struct sieve sieve = {KIND(NOTE_EPHEMERON), examine_noted, waiting, NULL, true, false};
    waiting->looked_at_all = true;
    for (size_t i = 0; i < notes->included_count; i++)
        vlhgc_shelves_sift_region(&notes->shelves, notes->included[i], &sieve);
}

static struct shelf open_woken(struct waiting *waiting) {
    return pile_open(&waiting->woken, &waiting->judging->notes->store, &waiting->judging->supply);
}

/* False if there is none. */
static bool take_woken(struct waiting *waiting, struct note *note) {
    struct shelf pile = open_woken(waiting);
    bool found = vlhgc_shelf_take(&pile, ALL_KINDS, note);
    shelf_close(&pile);
    return found;
}

static void follow_woken(struct waiting *waiting) {
    const struct liveness *is = waiting->judging->is;
    do {
        for (struct note note; take_woken(waiting, &note);)
            examine(waiting, (word *)note.value, note.owner);
        is->drain(is->tracer);
    } while (waiting->woken.head);
}

void vlhgc_ephemerons_reach(struct waiting *waiting) {
    follow_woken(waiting);
    for (waiting->kept_any = true; waiting->kept_any && !waiting->looked_at_all;) {
        waiting->kept_any = false;
        look_at_all(waiting);
        follow_woken(waiting);
    }
}

struct waking {
    struct waiting *waiting;
    const word *object;
};

static bool wake_ephemeron(struct note *note, void *data) {
    const struct waking *waking = data;
    if (note->object != waking->object)
        return true;
    struct shelf pile = open_woken(waking->waiting);
    if (!shelf_add(&pile, *note))
        waking->waiting->looked_at_all = false;
    shelf_close(&pile);
    return false;
}

void vlhgc_ephemerons_reached(struct notes *notes, word *object) {
    if (!object_may_have_notes(&notes->awaited, object))
        return;
    struct waking waking = {notes->waiting, object};
    OPEN_SHELF(shelf, &notes->awaited, object, &notes->waiting->judging->supply);
    vlhgc_shelf_sift(
        &shelf,
        &(struct sieve){.kinds = KIND(NOTE_AWAITED), .judge = wake_ephemeron, .data = &waking});
}

/* ---- In the global mark ---- */

/* The key is tested again under the shelf's lock, as another thread may have shaded it and looked
 * for notes. Without memory the value is shaded, and the ephemeron's death is noticed late. */
word *vlhgc_pair_meets_mark(struct notes *notes, struct supply *supply, const word *pair) {
    const struct geometry *g = &notes->space->geometry;
    word *value = referent(g, load_word(&pair[VALUE]));
    if (!value || !is_white(notes->space, value) || verdict_is_final(notes))
        return NULL;
    word *key = referent(g, load_word(&pair[KEY]));
    if (!key || !is_white(notes->space, key))
        return value;
    if (is_revived(notes, key) && !is_revived(notes, value))
        return value; /* the revival may have been through the key's notes already */
    if (!load_byte(&notes->verdict.any_awaited))
        store_byte(&notes->verdict.any_awaited, true);
    OPEN_SHELF(shelf, &notes->awaited, key, supply);
    bool waits = is_white(notes->space, key) &&
                 shelf_add(&shelf, (struct note){key, NOTE_AWAITED_BY_MARK, 0, (word)value});
    return waits ? NULL : value;
}

struct shading {
    const struct space *space;
    const word *key;
    void (*shade)(void *tracer, word *object);
    void *tracer;
    bool goes_on_waiting;
};

/* If a partial collection has taken the value's region since, the address is stale. But then only
 * an object that has been adopted there is white (alloc/loans.h), and keeping that does no harm. */
static bool shade_awaiting_value(struct note *note, void *data) {
    struct shading *shading = data;
    if (note->object != shading->key)
        return true;
    if (is_white(shading->space, (word *)note->value))
        shading->shade(shading->tracer, (word *)note->value);
    return shading->goes_on_waiting;
}

static void shade_awaiting_values(struct notes *notes, struct supply *supply,
                                  struct shading shading) {
    OPEN_SHELF(shelf, &notes->awaited, shading.key, supply);
    vlhgc_shelf_sift(&shelf, &(struct sieve){.kinds = KIND(NOTE_AWAITED_BY_MARK),
                                             .judge = shade_awaiting_value,
                                             .data = &shading});
}

void vlhgc_ephemerons_wake(struct notes *notes, struct supply *supply, word *key,
                           void (*shade)(void *tracer, word *object), void *tracer) {
    shade_awaiting_values(notes, supply, (struct shading){notes->space, key, shade, tracer, false});
}

void vlhgc_ephemerons_each_waiting(struct notes *notes, word *key,
                                   void (*visit)(void *data, word *value), void *data) {
    shade_awaiting_values(notes, NULL, (struct shading){notes->space, key, visit, data, true});
}

/* ---- Both ---- */

static bool stop_waiting(struct note *note, void *data) {
    const struct judging *judging = data;
    const struct liveness *is = judging->is;
    if (note->kind == NOTE_AWAITED_BY_MARK && is && is->shade && surviving(judging, note->object) &&
        is_white(judging->notes->space, (word *)note->value))
        is->shade(is->tracer, (word *)note->value);
    return false;
}

size_t vlhgc_ephemerons_stop_waiting(struct judging *judging, size_t first_shelf,
                                     size_t end_shelf) {
    const struct shelves *awaited = &judging->notes->awaited;
    if (!region_may_have(awaited, region_of_shelf(awaited, first_shelf), ALL_KINDS))
        return 0;
    return vlhgc_shelves_sift(
        awaited, first_shelf, end_shelf,
        &(struct sieve){ALL_KINDS, stop_waiting, judging, &judging->supply, false, false});
}
