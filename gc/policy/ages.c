#include "gc/policy/ages.h"

/* A second age copies each of its survivors once more, and saves old space from each of its dead.
 * Both cost about the same for a byte, so it pays while most die. */
#define SECOND_AGE_SURVIVAL 0.5

bool vlhgc_second_age_pays(const struct history *history) {
    return history->second_survival < SECOND_AGE_SURVIVAL;
}

uint64_t vlhgc_tick_bytes(const struct outlook *outlook) {
    return outlook->sizes.capacity_bytes / outlook->options->max_age;
}

/* Nothing but a second age shows whether one pays: a sample of promoted regions is kept alive by
 * the dead ones around it. So it is tried now and then, for this share of what is allocated. */
#define TRIAL_SHARE 0.005

static bool wants_second_age(const struct history *history) {
    double affordable = TRIAL_SHARE * (double)history->partials_since_second_age;
    return vlhgc_second_age_pays(history) ||
           (!history->nursery_age && affordable >= history->eden_survival);
}

/* The nursery can grow only at a tick, when the regions of the age 1 move on. */
struct ageing vlhgc_decide_ageing(const struct outlook *outlook) {
    const struct options *options = outlook->options;
    const struct history *history = &outlook->history;
    struct ageing ageing = {.collected_age = history->nursery_age,
                            .tick = options->stress ||
                                    history->promoted_bytes >= vlhgc_tick_bytes(outlook)};
    if (options->nursery_age != OPTION_AUTO) {
        ageing.nursery_age = (unsigned)min_of(options->nursery_age, options->max_age - 1);
        ageing.collected_age = ageing.nursery_age;
    } else if (options->stress ||
               (wants_second_age(history) && (ageing.collected_age || ageing.tick))) {
        ageing.nursery_age = 1;
    }
    return ageing;
}

unsigned vlhgc_next_group(const struct options *options, unsigned group) {
    return age_of(options, group) < options->max_age ? group + 1 : group;
}
