#include "gc/policy/cost.h"

#include <math.h>

/* A pause that is further off than this was probably interrupted by the system. */
#define MOST_ERROR 4.0
/* No price falls below this part of its prior: with no share of the blame it could not rise again.
 */
#define LEAST_PRICE 0.125

/* Rounded from profiles of vlhgc-bench on one core of a 2 GHz server. */
struct cost_model vlhgc_cost_prior(void) {
    return (struct cost_model){{[COST_PAUSE] = 20000,
                                [COST_HEAP_REGIONS] = 3,
                                [COST_ROOT_SLOTS] = 3,
                                [COST_STACKS] = 30,
                                [COST_CALLBACK_SLOTS] = 3,
                                [COST_SET_BYTES] = 0.004,
                                [COST_BYTES] = 0.1,
                                [COST_OBJECTS] = 6,
                                [COST_CARDS] = 30,
                                [COST_NOTES] = 20,
                                [COST_MARKING] = 1}};
}

double vlhgc_cost_ns(const struct cost_model *model, const struct amounts *amounts,
                     enum cost_part first, enum cost_part end) {
    double ns = 0;
    for (unsigned part = first; part < end; part++)
        ns += model->ns[part] * amounts->of[part];
    return ns;
}

/* Each part takes the blame in proportion to its share of the prediction. Prices change by factors,
 * so they stay positive, and a part that was absent keeps its price. */
void vlhgc_cost_fit(struct cost_model *model, const struct amounts *amounts, double ns,
                    double weight) {
    const struct cost_model prior = vlhgc_cost_prior();
    double predicted = vlhgc_cost_ns(model, amounts, 0, COST_PARTS);
    if (predicted <= 0)
        return;
    double error = fmin(fmax(ns / predicted, 1 / MOST_ERROR), MOST_ERROR);
    for (unsigned part = 0; part < COST_PARTS; part++) {
        double share = model->ns[part] * amounts->of[part] / predicted;
        model->ns[part] =
            fmax(model->ns[part] * pow(error, weight * share), LEAST_PRICE * prior.ns[part]);
    }
}
