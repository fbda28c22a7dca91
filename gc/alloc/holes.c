#include "gc/alloc/holes.h"

#include "gc/alloc/loans.h"
#include "gc/region/pages.h"
#include "gc/region/sweep.h"
#include "gc/remset/cards.h"

/* Under `stress` a dead object's place is not to be used again soon. */
static bool suits(const struct eden *eden, region_id r, enum reuse reuse) {
    const struct space *space = eden->space;
    const struct region *region = region_at(space, r);
    if (region->state != REGION_OLD || region->mixed || region->large)
        return false;
    if (reuse == LENDING)
        return true;
    return region->list_state == VLHGC_LIST_ACCURATE && !region->inherited &&
           !space->options->stress &&
           vlhgc_pays_to_reopen(vlhgc_prospect_of_emptying(space->options, region->used_bytes,
                                                           region->used_bytes + region->dark_bytes,
                                                           eden->remset->lists[r].count),
                                reuse);
}

static region_id next_to_try(const struct eden *eden, unsigned context, enum reuse reuse) {
    const struct space *space = eden->space;
    return bits_find(space->indexes[reuse == LENDING ? INDEX_IN_USE : INDEX_PINNED],
                     eden->tried[context][reuse], space->region_count, true);
}

bool vlhgc_reuse_may_succeed(const struct eden *eden, unsigned context, enum reuse reuse) {
    return next_to_try(eden, context, reuse) < eden->space->region_count;
}

static void reopen(struct eden *eden, region_id r, unsigned context) {
    struct space *space = eden->space;
    vlhgc_pages_reclaim(space, r);
    vlhgc_sweep(space, r); /* so that every gap can be read */
    vlhgc_region_set_mixed(space, r, true);
    vlhgc_region_admit(space, r, group_for(space->options, context, 0));
    vlhgc_region_become(space, r, REGION_EDEN);
    vlhgc_cards_exempt(eden->remset, r);
    vlhgc_eden_open(eden, r, true);
}

/* The search rests on a region that it has opened, as a stop may close that before it is full. */
bool vlhgc_reuse(struct eden *eden, unsigned context, enum reuse reuse, size_t bytes) {
    struct space *space = eden->space;
    region_id *r = &eden->tried[context][reuse];
    for (; (*r = next_to_try(eden, context, reuse)) < space->region_count; ++*r) {
        if (context_of(space->options, region_at(space, *r)->group) == context &&
            suits(eden, *r, reuse) && vlhgc_holes_may_fit(space, *r, bytes) &&
            vlhgc_holes_fit(space, *r, bytes)) {
            if (reuse == LENDING)
                vlhgc_loan_open(eden, *r, group_for(space->options, context, 1));
            else
                reopen(eden, *r, context);
            return true;
        }
    }
    *r = NO_REGION;
    return false;
}

uint64_t vlhgc_reopenable_bytes(const struct eden *eden) {
    uint64_t bytes = 0;
    EACH_INDEXED (eden->space, INDEX_PINNED, r)
        if (suits(eden, r, DEAR_REOPENING))
            bytes += resident_hole_bytes(eden->space, region_at(eden->space, r));
    return bytes;
}

void vlhgc_reuse_allow_lending(struct eden *eden) {
    const struct space *space = eden->space;
    uint64_t bytes = 0;
    EACH_REGION (space, r)
        bytes += region_at(space, r)->hole_bytes;
    for (size_t context = 0; context < MAX_CONTEXTS; context++)
        eden->tried[context][LENDING] = vlhgc_pays_to_lend(space->options, bytes) ? 0 : NO_REGION;
}
