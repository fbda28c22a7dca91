/* The collection set: the regions that one collection takes. The cycle forms it. The copy-forward
 * and the compaction fill in their results: the outcome, and what was alive. */
#ifndef VLHGC_REGION_SET_H
#define VLHGC_REGION_SET_H

#include "gc/region/region.h"

struct member {
    region_id region;
    vlhgc_reason reason;
    vlhgc_outcome outcome;
    /* The region as the collection found it. */
    unsigned group, examined_age;
    bool eden, target, pinned;
    bool has_bits; /* in either bitmap */
    size_t used_bytes, cards;
    /* What was alive in it. */
    size_t copied_bytes, kept_bytes;
    unsigned next_group; /* of those that slide */
};

struct collection_set {
    struct member *members; /* in address order */
    size_t count;
};

/* For a region that is in the set. */
static inline struct member *member_for(const struct collection_set *set, region_id r) {
    struct member *low = set->members, *high = low + set->count - 1;
    while (low < high) {
        struct member *middle = low + (high - low) / 2;
        if (middle->region < r)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define EACH_IN_SET(set, member_)                                                               \
    for (struct member * (member_) = (set)->members; (member_) < (set)->members + (set)->count; \
         (member_)++)

#endif
