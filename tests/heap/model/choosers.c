/* The model's own policies. */
#include "tests/heap/model/mirror.h"

void choose_at_random(const vlhgc_snapshot *snapshot, vlhgc_selection *selection, void *data) {
    uint64_t *random = &((struct model *)data)->policy_random;
    size_t odds = (size_t)1 << random_below(random, 2) * random_below(random, 6);
    for (size_t region = 0; region < snapshot->region_count; region++)
        if (vlhgc_eligible(snapshot, region) &&
            (snapshot->regions[region].eden || random_below(random, odds) == 0))
            vlhgc_choose(selection, region, VLHGC_NURSERY);
}

/* It leaves out eden, and names regions twice, of every kind, and past the end. */
void choose_wrongly(const vlhgc_snapshot *snapshot, vlhgc_selection *selection, void *data) {
    uint64_t *random = &((struct model *)data)->policy_random;
    for (size_t left = random_below(random, snapshot->region_count + 1); left > 0; left--) {
        size_t region = random_below(random, 50) ? random_below(random, snapshot->region_count + 2)
                                                 : UINT32_MAX;
        vlhgc_choose(selection, region, (vlhgc_reason)random_below(random, VLHGC_WHOLE_HEAP + 3));
    }
    if (random_below(random, 10) == 0) {
        while (selection->choice_count < selection->choice_capacity)
            vlhgc_choose(selection, 0, VLHGC_NURSERY);
        selection->choice_count = SIZE_MAX;
    }
}
