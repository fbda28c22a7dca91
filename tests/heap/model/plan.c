/* Random plans for the model. */
#include "tests/heap/model/mirror.h"

#include <inttypes.h>
#include <string.h>

/* Adds one of the `settings`, or with the remaining odds leaves the default. */
static void maybe_add(struct plan *plan, uint64_t *random, size_t odds,
                      const char *const *settings) {
    size_t count = 0, length = strlen(plan->options);
    while (settings[count])
        count++;
    if (random_below(random, odds) == 0)
        snprintf(plan->options + length, sizeof plan->options - length, "%s%s", length ? "," : "",
                 settings[random_below(random, count)]);
}

#define ONE_IN(odds, ...) maybe_add(plan, random, odds, (const char *const[]){__VA_ARGS__, NULL})

static void add_options(struct plan *plan, uint64_t *random) {
    ONE_IN(1, "workers=1", "workers=2", "workers=4", "deterministic=on");
    ONE_IN(3, "verify=on");
    ONE_IN(2, "policy=projected_survival", "policy=nursery_only", "policy=rate_of_return");
    ONE_IN(3, "return_budget=4,sample_budget=2", "return_share=1,sample_share=0.5");
    ONE_IN(2, "max_age=2", "max_age=3", "max_age=6");
    ONE_IN(3, "nursery_age=0", "nursery_age=1");
    ONE_IN(3, "eden_size=16K", "eden_size=64K");
    ONE_IN(3, "card_list_limit=2", "card_list_limit=8", "card_list_limit=32");
    ONE_IN(3, "card_lists=all");
    ONE_IN(4, "copy_limit=0", "copy_limit=1K", "copy_limit=8K");
    ONE_IN(2, "mark_step=1K", "mark_step=16K");
    ONE_IN(3, "in_place=off");
    ONE_IN(4, "pause_target=10us", "pause_target=200us");
    ONE_IN(12, "dynamic_selection=off");
    ONE_IN(20, "log=/dev/null,gclog=/dev/null", "log=/dev/null,log_level=objects");
    ONE_IN(12, "stress=13", "stress=200");
}

/* Workers help only with a collection of many thousands of objects. */
static void enlarge(struct plan *plan, uint64_t *random) {
    plan->regions = ((size_t)6 + random_below(random, 10)) * 1024 * 1024 / plan->region_bytes;
    plan->steps = 300000;
    plan->live_percent = 100;
    plan->chooser = CHOOSE_AT_RANDOM;
    ONE_IN(1, "workers=2", "workers=4");
    ONE_IN(4, "verify=on");
    ONE_IN(2, "in_place=off", "copy_limit=1M");
    ONE_IN(2, "mark_step=16K");
    ONE_IN(1, "card_lists=all");
}

struct plan plan_from_seed(uint64_t seed) {
    uint64_t random = scramble(seed);
    struct plan plan = {.seed = seed};
    plan.region_bytes = (size_t)4096 << (random_below(&random, 2) * random_below(&random, 5));
    plan.regions = 16 + random_below(&random, (size_t)1024 * 1024 / plan.region_bytes);
    plan.live_percent = 5 + random_below(&random, 110);
    plan.threads = random_below(&random, 3) ? 1 : 2 + random_below(&random, MODEL_MAX_THREADS - 1);
    plan.steps = 10000 + random_below(&random, 60000);
    plan.encoding = (enum encoding)random_below(&random, ENCODING_COUNT);
    plan.chooser = (enum chooser)(random_below(&random, 2) * random_below(&random, CHOOSER_COUNT));
    plan.conservative = random_below(&random, 8) == 0;
    plan.asks_globals = random_below(&random, 2);
    plan.reconfigures = random_below(&random, 3) == 0;
    plan.is_runtime = random_below(&random, 2);
    plan.interior = plan.is_runtime && random_below(&random, 2);
    if (seed % LARGE_PLAN_INTERVAL == 0) {
        enlarge(&plan, &random);
        return plan;
    }
    plan.hoards_pins = random_below(&random, 4) == 0;
    add_options(&plan, &random);
    plan.pretenures = random_below(&random, 2);
    /* ThreadSanitizer cannot start threads in the child of a fork. */
    plan.forks =
        plan.threads == 1 && strstr(plan.options, "deterministic") && random_below(&random, 2) == 0;
    if (strstr(plan.options, "stress"))
        plan.steps /= 4;
    return plan;
}

void plan_print(const struct plan *plan, FILE *file) {
    fprintf(file,
            "model: seed %" PRIu64 ", %zu regions of %zu bytes, %u%% live, %u threads, %u steps, "
            "encoding %d, chooser %d%s%s%s%s%s%s%s%s%s, %s\n",
            plan->seed, plan->regions, plan->region_bytes, plan->live_percent, plan->threads,
            plan->steps, (int)plan->encoding, (int)plan->chooser,
            plan->conservative ? ", conservative" : "", plan->asks_globals ? ", globals" : "",
            plan->reconfigures ? ", reconfigures" : "", plan->hoards_pins ? ", pins" : "",
            plan->pretenures ? ", pretenures" : "", plan->forks ? ", forks" : "",
            plan->fan_slots ? ", fans" : "", plan->is_runtime ? ", runtime" : "",
            plan->interior ? ", interior" : "", plan->options);
}
