#include "gc/policy/ages.h"

/* A second age copies each of its survivors once more, and saves old space from each of its dead.
 * Both cost about the same for a byte, so it pays while most die. */
#define SECOND_AGE_SURVIVAL 0.5

uint64_t vlhgc_tick_bytes(const struct outlook *outlook) {
    return outlook->sizes.capacity_bytes / outlook->options->max_age;
}

struct ageing vlhgc_decide_ageing(const struct outlook *outlook) {
    const struct options *options = outlook->options;
    const struct history *history = &outlook->history;
    struct ageing ageing = {.collected_age = history->nursery_age};
    if (options->nursery_age != OPTION_AUTO) {
        ageing.nursery_age = (unsigned)min_of(options->nursery_age, options->max_age - 1);
        ageing.collected_age = ageing.nursery_age;
    } else if (options->stress || history->second_survival < SECOND_AGE_SURVIVAL) {
        ageing.nursery_age = 1;
    }
    /* Before the nursery grows by an age, the regions of that age must move on. */
    ageing.tick = options->stress || ageing.nursery_age > ageing.collected_age ||
                  history->promoted_bytes >= vlhgc_tick_bytes(outlook);
    return ageing;
}

unsigned vlhgc_next_group(const struct options *options, struct ageing ageing, unsigned group) {
    unsigned age = age_of(options, group);
    bool advances = ageing.tick || age <= ageing.collected_age;
    return advances && age < options->max_age ? group + 1 : group;
}
