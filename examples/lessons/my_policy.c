/* Lesson 8: your policy. As it stands it takes the nursery, and all else that it may. */
#include "contest.h"

void my_policy(const vlhgc_snapshot *snapshot, vlhgc_selection *selection, void *data) {
    vlhgc_policy_nursery_only(snapshot, selection, data);
    for (size_t i = 0; i < snapshot->region_count; i++) {
        unsigned age = snapshot->regions[i].group % (snapshot->max_age + 1);
        if (vlhgc_eligible(snapshot, i) && age > snapshot->nursery_age)
            vlhgc_choose(selection, i, VLHGC_PROJECTED_SURVIVAL);
    }
}
