/* A set of objects that costs nothing until a heap needs it: a bit for each, like `live`, and a
 * flag for each region that may have any. Whoever moves or frees a member must see to its bit. */
#ifndef VLHGC_REGION_OBJECT_SET_H
#define VLHGC_REGION_OBJECT_SET_H

#include "gc/region/objects.h"

struct object_set {
    uint64_t *bits; /* NULL until it is enabled */
    uint64_t *regions;
    uint64_t region_end; /* none from here on has had a member; atomic */
    struct extent memory;
};

void vlhgc_object_set_lay_out(struct object_set *set, struct layout *layout, struct space *space);

/* With the heap's lock; it may be repeated. False without memory. */
bool vlhgc_object_set_enable(struct object_set *set, struct space *space);

/* Any thread may add, at any time. */
static inline void object_set_add(struct object_set *set, const struct geometry *g,
                                  const word *object) {
    bit_claim(set->bits, bit_of(g, object), true);
    region_id r = region_of(g, object);
    if (bit_claim(set->regions, r, true))
        for (uint64_t end; (end = load_word(&set->region_end)) <= r;)
            compare_and_swap(&set->region_end, end, r + 1);
}

static inline bool object_set_may_have(const struct object_set *set, region_id r) {
    return bit_test(set->regions, r);
}

/* In a pause, on one thread. */
static inline void object_set_remove(struct object_set *set, const struct geometry *g,
                                     const word *object) {
    bit_clear(set->bits, bit_of(g, object));
}

/* Takes out the members of one region; and all. */
void vlhgc_object_set_clear(struct object_set *set, const struct space *space, region_id r);
void vlhgc_object_set_empty(struct object_set *set, const struct space *space);

/* For a compaction, which takes regions in address order: moves the bits of one. */
typedef word *new_address_fn(const void *data, word *object);
void vlhgc_object_set_slide(struct object_set *set, const struct space *space, region_id r,
                            new_address_fn *new_address, const void *data);

#define EACH_SET_REGION(set, r) EACH_BIT ((set)->regions, (set)->region_end, r)

#define EACH_MEMBER(set, space, object)    \
    EACH_SET_REGION (set, object##_region) \
        EACH_OBJECT_IN (space, (set)->bits, object##_region, object)

#endif
