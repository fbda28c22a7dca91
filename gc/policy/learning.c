#include "gc/policy/learning.h"

#include <math.h>

#include "gc/policy/sizing.h"

/* The weight of a new sample in a running average. What is noisy is followed slowly, and what it is
 * costly to underrate, quickly. */
#define SLOWLY 0.3
#define STEADILY 0.4
#define QUICKLY 0.7

/* With less work than this, the clock says little about its cost. */
#define LEAST_TIMED_WORK (MIB / 2)

/* Until cycles tell better, the program is taken to be an ordinary one on an ordinary machine. */
void vlhgc_outlook_init(struct outlook *outlook, const struct options *options) {
    *outlook = (struct outlook){
        .options = options,
        .history = {.costs = vlhgc_cost_prior(),
                    .ns_per_work = 0.3,
                    .ns_per_eden_byte = 0.3, /* a program starts by building what it keeps */
                    .first_marking_factor = 2.5,
                    .marking_factor = 2.5,
                    .allocation_rate = 1,
                    .eden_survival = 0.3,
                    .usual_survival = 0.3,
                    .nursery_age = 1,
                    .nursery_grew = true,
                    .ns_per_marked_byte = 0.4,
                    /* As in the reference, so that there is something to divide by. */
                    .partials_before_mark = 1,
                    .partials_since_mark = 1,
                    .wanted_eden_bytes = FIRST_EDEN_BYTES,
                    .generosity = 1,
                    .ready_to_resize = true}};
    for (size_t group = 0; group < MAX_GROUPS; group++)
        outlook->history.survival_curve[group] = 1;
}

/* ---- Partial collections ---- */

/* The first sample replaces the guess. */
static double weight_of_time(const struct history *history) {
    return history->partial_count ? STEADILY : 1;
}

/* The price of a destructor is up to the program. If the rest shared the blame for slow ones, the
 * fixed part would seem to grow with them, and would let eden grow. The time of a few notes says
 * little, though, as their phase takes some in any case. */
static void fit_after_roots(struct outlook *outlook, const struct partial_facts *facts,
                            double weight) {
    enum { LEAST_TIMED_NOTES = 4096 };
    struct history *history = &outlook->history;
    struct timing rest = {facts->after_roots, (double)facts->after_roots_ns};
    struct amounts notes = {{[COST_NOTES] = rest.amounts.of[COST_NOTES]}};
    if (facts->notes_ns && notes.of[COST_NOTES] >= LEAST_TIMED_NOTES) {
        vlhgc_cost_fit(&history->costs, &notes, (double)facts->notes_ns, weight);
        rest.amounts.of[COST_NOTES] = 0;
        rest.ns = (double)excess(facts->after_roots_ns, facts->notes_ns);
    }
    vlhgc_cost_fit(&history->costs, &rest.amounts, rest.ns, weight);
    vlhgc_cost_compare(&history->costs, &history->compared, &rest,
                       (double)target_ns(outlook->options));
}

/* The priors may be far off on this machine, so the first pauses are believed in full. */
static void fit_prices(struct outlook *outlook, const struct partial_facts *facts) {
    struct history *history = &outlook->history;
    enum { FIRST_PAUSES = 2 };
    const double usual_weight =
        0.5; /* follows a change within a few pauses, and halves the noise */
    double weight = history->partial_count < FIRST_PAUSES ? 1 : usual_weight;
    vlhgc_cost_fit(&history->costs, &facts->until_roots_end, (double)facts->until_roots_end_ns,
                   weight);
    fit_after_roots(outlook, facts, weight);
}

static void follow_cost(double *average, double sample) {
    blend(average, sample, *average == 0 ? 1 : sample > *average ? QUICKLY : SLOWLY);
}

/* A greater factor than the bound is a change in the program, and says nothing of the next mark. */
static void learn_marking_factor(struct history *history, const struct partial_facts *facts,
                                 double ns_per_eden_byte) {
    const double least_factor = 1, most_first_factor = 5;
    if (history->ns_per_eden_byte == 0)
        history->ns_per_eden_byte = ns_per_eden_byte;
    double factor = fmax(ns_per_eden_byte / history->ns_per_eden_byte, least_factor);
    follow_cost(&history->marking_factor, factor);
    if (!facts->before.marking)
        follow_cost(&history->first_marking_factor, fmin(factor, most_first_factor));
}

static struct amounts all_amounts(const struct partial_facts *facts) {
    struct amounts all;
    for (unsigned part = 0; part < COST_PARTS; part++)
        all.of[part] = facts->until_roots_end.of[part] + facts->after_roots.of[part];
    return all;
}

static void learn_costs(struct outlook *outlook, const struct partial_facts *facts) {
    struct history *history = &outlook->history;
    struct amounts all = all_amounts(facts);
    if (!outlook->options->deterministic)
        fit_prices(outlook, facts);
    history->fixed_ns = vlhgc_cost_ns(&history->costs, &all, 0, FIXED_PARTS);
    history->callback_ns = vlhgc_cost_ns(&history->costs, &all, COST_CALLBACK_SLOTS, FIXED_PARTS);
    double ns = vlhgc_cost_ns(&history->costs, &all, FIXED_PARTS, COST_MARKING);
    history->note_share = vlhgc_cost_ns(&history->costs, &all, COST_NOTES, COST_NOTES + 1) /
                          fmax(history->fixed_ns + ns, 1);
    if (facts->work > LEAST_TIMED_WORK)
        blend(&history->ns_per_work, ns / (double)facts->work, history->partial_count ? SLOWLY : 1);
}

static void learn_eden_cost(struct outlook *outlook, const struct partial_facts *facts,
                            uint64_t allocated) {
    struct history *history = &outlook->history;
    struct amounts all = all_amounts(facts);
    /* A second age that has failed its trial will not be in the next pauses. */
    if (history->nursery_grew && facts->second.used_bytes && !vlhgc_second_age_pays(history))
        return;
    /* Old regions have budgets of their own, so eden is charged only for the nursery. */
    double young_share = facts->work ? ratio(facts->young_work, facts->work) : 1;
    double per_byte = young_share / (double)max_of(allocated, LEAST_EDEN_BYTES);
    if (outlook->census.marking)
        learn_marking_factor(history, facts,
                             per_byte *
                                 vlhgc_cost_ns(&history->costs, &all, FIXED_PARTS, COST_PARTS));
    else
        follow_cost(&history->ns_per_eden_byte,
                    per_byte * vlhgc_cost_ns(&history->costs, &all, FIXED_PARTS, COST_MARKING));
}

static void learn_young_survival(struct outlook *outlook, const struct partial_facts *facts) {
    struct history *history = &outlook->history;
    if (facts->eden.used_bytes < outlook->sizes.eden_bytes / 4 && !facts->full_of_notes)
        return;
    history->eden_survival = survival_of(facts->eden);
    blend(&history->usual_survival, history->eden_survival, SLOWLY);
    /* What was known before a trial is out of date. */
    if (facts->second.used_bytes)
        blend(&history->second_survival, survival_of(facts->second),
              history->nursery_grew ? 1 : QUICKLY);
}

static double growth_of(uint64_t after, uint64_t before, uint64_t allocated) {
    return ((double)after - (double)before) / (double)max_of(allocated, 1);
}

/* Promotion is followed closely, as it can change at any moment. What is recovered from old regions
 * comes in bursts, after each tick, and so is kept apart. */
static void learn_growth(struct outlook *outlook, const struct partial_facts *facts,
                         uint64_t allocated) {
    const struct census *now = &outlook->census, *before = &facts->before;
    struct history *history = &outlook->history;
    double weight = weight_of_time(history);
    uint64_t pause_ns = facts->until_roots_end_ns + facts->after_roots_ns;
    blend(&history->allocation_rate, ratio(allocated, facts->interval_ns + pause_ns), weight);
    blend(&history->partial_ns_per_byte[now->marking], ratio(pause_ns, allocated), SLOWLY);
    blend(&history->lent_share, ratio(facts->lent_bytes, allocated), weight);
    blend(&history->old_growth,
          growth_of(now->old_bytes + facts->recovered_bytes, before->old_bytes, allocated), weight);
    blend(&history->held_growth,
          growth_of(now->held_bytes + facts->recovered_bytes, before->held_bytes, allocated),
          weight);
    blend(&history->outside_growth,
          ratio(excess(now->outside_bytes, before->outside_bytes), allocated), weight);
    blend(&history->note_growth, growth_of(now->note_bytes, before->note_bytes, allocated), weight);
}

/* Promotion joins the sums a tick at a time, as that is how it comes back. */
static void learn_tick(struct outlook *outlook) {
    const double kept = 0.85; /* so that one tick's luck matters little */
    struct history *history = &outlook->history;
    history->tick_span_bytes = outlook->census.clock_bytes - history->tick_at_bytes;
    history->ticks_until_stale = excess(history->ticks_until_stale, 1);
    history->tick_at_bytes = outlook->census.clock_bytes;
    /* The rest counts toward the next tick, so that ages do not depend on eden's size. */
    uint64_t tick_bytes = vlhgc_tick_bytes(outlook);
    uint64_t rest = min_of(excess(history->promoted_bytes, tick_bytes), tick_bytes);
    history->recent_promoted_bytes =
        kept * history->recent_promoted_bytes + (double)(history->promoted_bytes - rest);
    history->recent_recovered_bytes *= kept;
    history->promoted_bytes = rest;
}

static void learn_ages(struct outlook *outlook, const struct partial_facts *facts) {
    struct history *history = &outlook->history;
    if (facts->ageing.tick)
        learn_tick(outlook);
    history->just_ticked = facts->ageing.tick;
    history->recent_recovered_bytes += (double)facts->recovered_bytes;
    history->promoted_bytes += facts->promoted_bytes + facts->lent_bytes;
    history->nursery_bytes = facts->nursery_bytes;
    bool unmeasured =
        !facts->ageing.collected_age || (history->nursery_grew && !facts->second.used_bytes);
    history->nursery_grew = facts->ageing.nursery_age && unmeasured && facts->nursery_bytes;
    history->partials_since_second_age =
        facts->ageing.nursery_age ? 0 : history->partials_since_second_age + 1;
    history->nursery_age = facts->ageing.nursery_age;
}

/* Core samples may cost `sample_share` of all the other work. One that has paid its way is free.
 * What is saved up is enough for a region of every age, and no more. */
static void settle_sample_credit(struct outlook *outlook, const struct partial_facts *facts) {
    const struct options *options = outlook->options;
    double credit = outlook->history.sample_credit + fmin(vlhgc_gain(outlook, facts->samples), 0) +
                    options->sample_share * (double)facts->young_work;
    outlook->history.sample_credit =
        fmin(credit, (double)(options->max_age * options->region_size));
}

/* Losses are written off at this share of the other work. So a program that keeps belying its own
 * past costs no more than that. */
#define FORGIVEN_SHARE 0.01

static void settle_losses(struct history *history, double gain, uint64_t other_work) {
    history->losses = fmax(history->losses - gain - FORGIVEN_SHARE * (double)other_work, 0);
}

/* A collection that came long before eden was full says little about the next. One that cards have
 * forced does tell their price. It tells of eden too, unless the program only stored. */
static void learn_from_eden(struct outlook *outlook, const struct partial_facts *facts,
                            uint64_t allocated) {
    struct history *history = &outlook->history;
    uint64_t pause_ns = facts->until_roots_end_ns + facts->after_roots_ns;
    blend(&history->pause_ns, (double)pause_ns, weight_of_time(history));
    blend(&history->interval_ns, (double)facts->interval_ns + 1, weight_of_time(history));
    learn_young_survival(outlook, facts);
    bool eden_filled = allocated >= outlook->sizes.eden_bytes / 4 || facts->full_of_notes;
    if (eden_filled || facts->forced_by_cards)
        learn_costs(outlook, facts);
    if (eden_filled || (facts->forced_by_cards && allocated >= LEAST_EDEN_BYTES)) {
        learn_growth(outlook, facts, allocated);
        learn_eden_cost(outlook, facts, excess(allocated, facts->lent_bytes));
        history->wanted_eden_bytes = vlhgc_decide_wanted_eden(outlook);
    }
}

/* What was allocated in lent holes says nothing of eden, which must be ready to come back. */
static void learn_from_loan(struct outlook *outlook, const struct partial_facts *facts,
                            uint64_t allocated) {
    if (allocated < outlook->sizes.loan_bytes / 4)
        return;
    learn_costs(outlook, facts);
    learn_growth(outlook, facts, allocated);
}

/* A context that has had only a little of eden learns from that only if eden was full. */
static void learn_tenures(struct outlook *outlook, const struct partial_facts *facts,
                          uint64_t allocated) {
    for (unsigned context = 0; context < outlook->options->contexts; context++)
        if (facts->contexts[context].lent_bytes || allocated >= outlook->sizes.eden_bytes / 2)
            outlook->history.tenures[context] =
                vlhgc_next_tenure(outlook, context, facts->contexts[context], facts->packing);
}

void vlhgc_learn_from_partial(struct outlook *outlook, const struct partial_facts *facts) {
    enum { PEAK_HALF_LIFE = 8 }; /* in capacities allocated: longer than most phases of a program */
    struct history *history = &outlook->history;
    uint64_t allocated = outlook->census.clock_bytes - facts->before.clock_bytes;
    if (facts->lent_bytes > facts->eden.used_bytes)
        learn_from_loan(outlook, facts, allocated);
    else
        learn_from_eden(outlook, facts, allocated);
    learn_tenures(outlook, facts, allocated);
    learn_ages(outlook, facts);
    settle_sample_credit(outlook, facts);
    settle_losses(history, vlhgc_gain(outlook, facts->others), facts->young_work);
    double kept = exp2(-ratio(allocated, PEAK_HALF_LIFE * outlook->sizes.capacity_bytes));
    history->peak_live_bytes = scaled(history->peak_live_bytes, kept);
    history->large_request_bytes = scaled(history->large_request_bytes, kept);
    history->partial_count++;
    history->partials_since_mark++;
    if (history->ready_to_resize)
        history->generosity = vlhgc_decide_generosity(outlook);
    history->ready_to_resize = false;
}

void vlhgc_learn_large_request(struct history *history, uint64_t bytes) {
    history->large_request_bytes = max_of(history->large_request_bytes, bytes);
}

/* ---- Marks ---- */

static bool has_changed(const struct census *then, const struct census *now) {
    enum { NOISE_DIVISOR = 16 };
    uint64_t before = then->old_bytes + then->outside_bytes;
    uint64_t after = now->old_bytes + now->outside_bytes;
    return max_of(before, after) - min_of(before, after) > before / NOISE_DIVISOR;
}

void vlhgc_learn_live_data(struct outlook *outlook, const struct mark_facts *facts) {
    struct history *history = &outlook->history;
    if (has_changed(&history->at_mark_end, &outlook->census))
        history->changed_at_ns = outlook->census.time_ns;
    history->at_mark_end = outlook->census;
    /* Without a limit to stop it, garbage that is counted as alive would inflate the heap. With
     * one, half of what was not judged is taken to be alive. */
    uint64_t doubtful = facts->unjudged_bytes / (outlook->options->limit_is_default ? 1 : 2);
    history->live_bytes = excess(outlook->census.old_bytes, doubtful);
    history->live_note_bytes =
        scaled(outlook->census.note_bytes, ratio(history->live_bytes, outlook->census.old_bytes));
    history->outside_live_bytes =
        excess(outlook->census.outside_bytes, facts->unjudged_outside_bytes);
    if (history->live_bytes > history->peak_live_bytes || facts->forget_peak)
        history->peak_live_bytes = history->live_bytes;
    /* If even the youngest old data was dead, a second age is worth another try. */
    if (!history->nursery_age && facts->youngest.used_bytes)
        history->second_survival = survival_of(facts->youngest);
    /* The mark has taken what the passes would have freed next. Without this they would seem idle,
     * and the next mark would start at once. */
    history->recent_recovered_bytes = fmax(
        history->recent_recovered_bytes, facts->recoverable_share * history->recent_promoted_bytes);
    for (size_t context = 0; context < MAX_CONTEXTS; context++) {
        const struct garbage *garbage = &facts->garbage[context];
        if (garbage->bytes)
            history->tenures[context].scattered = garbage->scattered_bytes > garbage->bytes / 2;
    }
    history->held_growth = 0; /* survivors go to the new holes first */
    history->marking_factor = history->first_marking_factor;
    history->ready_to_resize = true;
    history->shortage_after_mark = vlhgc_decide_sizes(outlook).shortage_bytes;
}

void vlhgc_learn_from_mark(struct outlook *outlook, uint64_t bytes, uint64_t tracing_ns) {
    struct history *history = &outlook->history;
    if (!outlook->options->deterministic && bytes > LEAST_TIMED_WORK)
        blend(&history->ns_per_marked_byte, ratio(tracing_ns, bytes), STEADILY);
    settle_losses(history, 0, bytes);
    history->ticks_until_stale = outlook->options->max_age;
    history->partials_before_mark = history->partials_since_mark;
    history->partials_since_mark = 0;
}

void vlhgc_learn_mark_cost(struct history *history, uint64_t ns) {
    history->mark_ns = ns;
}
