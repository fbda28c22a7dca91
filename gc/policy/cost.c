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

/* Callbacks that take less of the pause target than this cannot mislead by much. */
#define LEAST_CALLBACK_SHARE 0.1
/* Amounts within this factor count as the same. */
#define LIKENESS 1.2

static bool are_alike(double a, double b) {
    return fmax(a, b) <= LIKENESS * fmin(a, b);
}

/* The amount of marking is itself a time, so it is taken at today's prices. */
static double growing_ns(const struct cost_model *model, const struct timing *timing) {
    double ns = vlhgc_cost_ns(model, &timing->amounts, FIXED_PARTS, COST_MARKING);
    return timing->amounts.of[COST_MARKING] > 0 ? ns * (1 + model->ns[COST_MARKING]) : ns;
}

/* A global mark makes callbacks slower too, so both pauses must have one or neither. */
static bool have_same_callbacks(const struct amounts *a, const struct amounts *b) {
    return are_alike(a->of[COST_CALLBACK_SLOTS], b->of[COST_CALLBACK_SLOTS]) &&
           (a->of[COST_MARKING] > 0) == (b->of[COST_MARKING] > 0);
}

/* Multiplies the prices of the growing parts, and puts the rest of a pause down to its callbacks.
 */
static void divide_anew(struct cost_model *model, const struct timing *timing, double factor) {
    const struct cost_model prior = vlhgc_cost_prior();
    const struct amounts *amounts = &timing->amounts;
    for (unsigned part = FIXED_PARTS; part < COST_MARKING; part++)
        if (amounts->of[part] > 0)
            model->ns[part] = fmax(model->ns[part] * factor, LEAST_PRICE * prior.ns[part]);
    double rest_ns = timing->ns - growing_ns(model, timing) -
                     vlhgc_cost_ns(model, amounts, 0, COST_CALLBACK_SLOTS);
    model->ns[COST_CALLBACK_SLOTS] = fmax(rest_ns / amounts->of[COST_CALLBACK_SLOTS],
                                          LEAST_PRICE * prior.ns[COST_CALLBACK_SLOTS]);
}

void vlhgc_cost_compare(struct cost_model *model, struct timing *earlier, const struct timing *now,
                        double target_ns) {
    double slots = now->amounts.of[COST_CALLBACK_SLOTS];
    double callbacks_ns = slots * model->ns[COST_CALLBACK_SLOTS];
    double usual_ns = slots * vlhgc_cost_prior().ns[COST_CALLBACK_SLOTS];
    double now_ns = growing_ns(model, now), earlier_ns = growing_ns(model, earlier);
    if (fmax(callbacks_ns, usual_ns) <= LEAST_CALLBACK_SHARE * target_ns ||
        !have_same_callbacks(&earlier->amounts, &now->amounts)) {
        *earlier = *now;
    } else if (!are_alike(now_ns, earlier_ns)) {
        /* The growing parts cannot have taken more than the whole pause. Short of that a rise is
         * believed in full, as the price of being wrong is only a few small edens. */
        double error = fmin((now->ns - earlier->ns) / (now_ns - earlier_ns), now->ns / now_ns);
        divide_anew(model, now, fmax(error, 1 / MOST_ERROR));
        *earlier = *now;
    } else if (now_ns > LIKENESS * fmax(callbacks_ns, target_ns)) {
        /* Eden should have shrunk, and cannot. Only a larger one will give a difference. */
        divide_anew(model, now, 1 / MOST_ERROR);
    }
}
