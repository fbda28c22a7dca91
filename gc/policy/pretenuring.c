#include "gc/policy/pretenuring.h"

#include "gc/policy/ages.h"
#include "gc/policy/sizing.h"

/* In the work of tracing a byte: what it costs to adopt one, and to have it lie in a cold hole
 * rather than in an eden that stays in the cache. */
#define PRETENURING_WORK 0.5
/* Each hole costs a miss in the cache and a call, and some object may not fit it. */
#define WORK_PER_HOLE 500.0

/* Either way, each byte that stays in old space brings the next mark nearer. */
bool vlhgc_pretenuring_pays(const struct outlook *outlook, double survival, double holes_per_byte) {
    const struct history *history = &outlook->history;
    double mark_work = marked_per_old_byte(outlook);
    double lasting = lasting_share(history) * (history->nursery_age ? history->second_survival : 1);
    return PRETENURING_WORK + WORK_PER_HOLE * holes_per_byte + mark_work <
           survival * (1 + lasting * mark_work);
}

/* Garbage is scattered where freeing it would mean copying more than this part of its size. */
void vlhgc_garbage_add(struct garbage *garbage, uint64_t used_bytes, uint64_t live_bytes) {
    enum { SCATTERED_DIVISOR = 8 };
    uint64_t bytes = used_bytes - live_bytes;
    garbage->bytes += bytes;
    garbage->scattered_bytes += live_bytes > bytes / SCATTERED_DIVISOR ? bytes : 0;
}

/* These options ask for every object to be collected in some particular way. */
static bool is_allowed(const struct options *options) {
    return options->pretenure && options->in_place && !options->stress &&
           options->copy_limit == OPTION_AUTO && options->card_lists != CARD_LISTS_ALL;
}

/* A shorter streak may be one phase of a program, which builds something and will drop it whole. */
static uint64_t least_streak_bytes(const struct outlook *outlook) {
    return outlook->sizes.capacity_bytes / 2;
}

bool vlhgc_is_pretenuring(const struct outlook *outlook, unsigned context) {
    const struct tenure *tenure = &outlook->history.tenures[context];
    return is_allowed(outlook->options) && tenure->scattered &&
           tenure->streak_bytes >= least_streak_bytes(outlook);
}

enum {
    /* If the program has changed, at most this part of its streak is pretenured in vain. */
    CREDIT_DIVISOR = 2,
    /* With so much credit for each of their bytes, samples add a few per cent to the work. */
    MOST_CREDIT_PER_SAMPLED_BYTE = 32,
    /* A sample may be unlucky, so one against only halves the streak. Three in a row end any. */
    LONGEST_STREAK = 4
};

/* Beside a loan, eden has only the objects that fit no hole, and is no fair sample. Nor is one that
 * was collected early, before its objects had time to die. */
struct tenure vlhgc_next_tenure(const struct outlook *outlook, unsigned context,
                                struct context_facts facts, bool packing) {
    struct tenure tenure = outlook->history.tenures[context];
    uint64_t longest = LONGEST_STREAK * least_streak_bytes(outlook);
    uint64_t streak = min_of(tenure.streak_bytes + facts.lent_bytes + facts.eden_bytes, longest);
    double survival = ratio(facts.survived_bytes, facts.eden_bytes);
    if (facts.lent_bytes) {
        tenure.streak_bytes = tenure.credit_bytes ? streak : tenure.streak_bytes;
        tenure.credit_bytes = excess(tenure.credit_bytes, facts.lent_bytes);
    } else if (facts.eden_bytes && !packing &&
               vlhgc_pretenuring_pays(outlook, survival, facts.holes_per_byte)) {
        tenure.streak_bytes = streak;
        tenure.credit_bytes =
            min_of(streak / CREDIT_DIVISOR, MOST_CREDIT_PER_SAMPLED_BYTE * facts.eden_bytes);
    } else if (facts.eden_bytes) {
        tenure.streak_bytes /= 2;
        tenure.credit_bytes = 0;
    }
    return tenure;
}

/* Lending holds up the mark's helper, so it is done for a whole loan at once, with some to spare.
 * Holes that are too small for the program may call for more, but not without end. A thread that
 * may not collect goes on past its loan, and is lent more in step with what it has filled. */
uint64_t vlhgc_bytes_to_lend(const struct outlook *outlook, unsigned context, uint64_t open_bytes,
                             uint64_t filled_bytes, bool eden_can_grow) {
    enum { MOST_LOANS = 4 };
    const double margin = 1.25;
    uint64_t loan_bytes = outlook->sizes.loan_bytes;
    bool samples = eden_can_grow && !outlook->history.tenures[context].credit_bytes;
    if (!vlhgc_is_pretenuring(outlook, context) || samples ||
        open_bytes >= MOST_LOANS * max_of(loan_bytes, filled_bytes))
        return 0;
    return scaled(loan_bytes, margin);
}

/* Some are kept for samples, and for what fits no hole. */
bool vlhgc_may_lend_free_region(const struct outlook *outlook, uint64_t held_bytes) {
    const struct sizes *sizes = &outlook->sizes;
    return held_bytes + outlook->options->region_size + sizes->young_floor_bytes <=
           sizes->capacity_bytes;
}

/* A wide object may send the rest of a chain back, hole by hole. So chains are short, though long
 * enough for the heap's lock not to matter. */
size_t vlhgc_lent_buffer_bytes(const struct options *options, uint64_t recent_bytes) {
    return min_of(vlhgc_buffer_bytes(options, recent_bytes), 32 * KIB);
}
