#include "gc/policy/emptying.h"

/* A whole region can be eden, and stay in place if it survives. Holes can only be filled by
 * copying. So each byte that is freed saves a byte of work. */
bool vlhgc_pays_to_empty(struct prospect prospect) {
    return prospect.freed_bytes > work_for(prospect);
}

/* The old objects are traced again for each filling of the holes. It is cheap while that is no more
 * than the survivors of an ordinary eden cost. */
bool vlhgc_pays_to_reopen(struct prospect prospect, enum reuse reuse) {
    const double cheap_work_per_byte = 0.125;
    return work_for(prospect) <
           prospect.freed_bytes * (reuse == CHEAP_REOPENING ? cheap_work_per_byte : 1);
}

/* With less than this part of the heap in holes, global collections would follow each other. */
bool vlhgc_pays_to_lend(const struct options *options, uint64_t hole_bytes) {
    enum { LEAST_HOLES_DIVISOR = 8 };
    return hole_bytes >= options->heap_limit / LEAST_HOLES_DIVISOR;
}

static size_t density_of(const struct options *options, uint64_t live_bytes) {
    return live_bytes * DENSITY_STEPS / options->region_size;
}

void vlhgc_densities_add(struct densities *densities, const struct options *options,
                         uint64_t live_bytes) {
    densities->freed_bytes[density_of(options, live_bytes)] += options->region_size - live_bytes;
}

struct rationing vlhgc_ration(const struct densities *densities, uint64_t shortage_bytes) {
    enum { MOST_STEPS = DENSITY_STEPS * 7 / 8 }; /* beyond, seven bytes are copied to free one */
    struct rationing rationing = {0};
    for (size_t step = 0; step < MOST_STEPS; step++) {
        rationing.wanted.freed_bytes[step] = min_of(densities->freed_bytes[step], shortage_bytes);
        shortage_bytes -= rationing.wanted.freed_bytes[step];
    }
    return rationing;
}

bool vlhgc_ration_take(struct rationing *rationing, const struct options *options,
                       uint64_t live_bytes) {
    uint64_t *wanted = &rationing->wanted.freed_bytes[density_of(options, live_bytes)];
    bool taken = *wanted > 0;
    *wanted = excess(*wanted, options->region_size - live_bytes);
    return taken;
}

/* Nothing is known of such an object but its age. The longer it has lasted, the longer it is likely
 * to: if lifetimes have no typical length, it is still alive with the odds of its age then to its
 * age now. Clearing and sweeping its first region's bitmap counts as cards. */
struct prospect vlhgc_prospect_of_large(const struct options *options, uint64_t span_bytes,
                                        uint64_t cards, uint64_t age_bytes, uint64_t unseen_bytes) {
    enum { BYTES_PER_BITMAP_BYTE = 64 };
    uint64_t bitmap_cards = divide_up(options->region_size / BYTES_PER_BITMAP_BYTE, CARD_BYTES);
    const double least_odds = 0.125; /* so the looks at one that lasts grow ever rarer */
    double dead_odds = ratio(unseen_bytes, age_bytes + unseen_bytes);
    if (dead_odds < least_odds)
        dead_odds = 0;
    return (struct prospect){.cards = (double)(cards + bitmap_cards),
                             .freed_bytes = dead_odds * (double)span_bytes};
}
