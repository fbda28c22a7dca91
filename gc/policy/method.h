/* How a partial collection treats its set: whether it copies, marks in place or compacts, and which
 * survivors it keeps together. */
#ifndef VLHGC_POLICY_METHOD_H
#define VLHGC_POLICY_METHOD_H

#include "gc/policy/outlook.h"

struct method {
    bool eden_in_place;
    bool compacting;         /* there is no room to copy into */
    uint64_t old_room_bytes; /* for the survivors of old regions */
};

/* `room_bytes` is in free regions and holes. */
struct method vlhgc_decide_method(const struct outlook *outlook, uint64_t eden_bytes,
                                  uint64_t room_bytes, bool packing);

/* Whether a region that is expected to have so many bytes alive is better marked in place. */
bool vlhgc_stays_in_place(const struct options *options, uint64_t live_bytes);

/* In a compaction, regions with fewer live bytes than this slide. */
enum thoroughness { PARTIAL_COMPACTION, GLOBAL_COMPACTION, LAST_RESORT };
uint64_t vlhgc_slides_below(const struct options *options, enum thoroughness thoroughness);

/* Whether objects of one kind should be copied to regions of their own. Among the old objects that
 * referred into the last set, that kind led all the others together by `lead`. */
bool vlhgc_is_worth_packing(size_t object_bytes, uint64_t lead, uint64_t survivors);

#endif
