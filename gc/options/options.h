/* The settings of one heap, and their parser. */
#ifndef VLHGC_OPTIONS_OPTIONS_H
#define VLHGC_OPTIONS_OPTIONS_H

#include <vlhgc.h>

enum { POLICY_RATE_OF_RETURN, POLICY_PROJECTED_SURVIVAL, POLICY_NURSERY_ONLY };
enum { LOG_CYCLES, LOG_OBJECTS };
enum { CARD_LISTS_SELECTIVE, CARD_LISTS_ALL };
enum { MAX_WORKERS = 64, MAX_CONTEXTS = 16, MAX_AGE = 24, PATH_BYTES = 4096 };

/* The value `auto`: the collector decides. */
#define OPTION_AUTO UINT64_MAX
#define SHARE_AUTO (-1.0)

/* Sizes are in bytes. Those marked * are adjustable in a running heap. */
struct options {
    uint64_t heap_limit;      /* 64K to 256G, or auto */
    uint64_t region_size;     /* a power of two from 4K to 1G, or auto */
    uint64_t workers;         /* 1 to MAX_WORKERS, or auto */
    uint64_t contexts;        /* 1 to MAX_CONTEXTS; 4 */
    uint64_t pause_target_ns; /* * 10us to 60s; 10ms */
    uint64_t eden_size;       /* * a fixed eden, or auto */
    uint64_t policy;          /* * */
    uint64_t max_age;         /* 2 to MAX_AGE; 24 */
    uint64_t nursery_age;     /* * 0 to MAX_AGE - 1, or auto */
    uint64_t return_budget;   /* * regions in each cycle, or auto */
    uint64_t sample_budget;   /* * the same */
    double return_share;      /* * 0 to 1, or SHARE_AUTO */
    double sample_share;      /* * 0 to 1; 0.03 */
    uint64_t card_lists;      /* whether lists that cost more than they bring are dropped */
    uint64_t card_list_limit; /* * entries in one list before it overflows, or auto */
    uint64_t copy_limit;      /* * abort after copying so much (0: at once); auto: when full */
    uint64_t mark_step;       /* * bytes that one mark increment covers, or auto */
    uint64_t stress;          /* * 0 is off. Threads read it without the lock, */
    uint64_t stress_seed;     /* * and this too */
    uint64_t log_level;
    bool dynamic_selection; /* * on */
    bool in_place;          /* * on: eden that is expected to survive is not copied */
    bool pretenure;         /* * on: what is expected to survive may skip eden */
    bool huge_pages;        /* on */
    bool conservative, verify, deterministic, summary;
    bool limit_is_default;                   /* `heap_limit` was auto before the heap settled it */
    char log[PATH_BYTES], gclog[PATH_BYTES]; /* empty: none; %p is not yet replaced */
};

void vlhgc_options_init(struct options *options);

/* Applies `text`, which may be NULL. `running` refuses what is not adjustable. After a failure,
 * `options` may be partly changed and `error` says why. */
bool vlhgc_options_parse(struct options *options, const char *text, bool running,
                         vlhgc_error *error);

/* Takes over the adjustable options. Threads read the fixed ones without the heap's lock, so only
 * what has changed is written. */
void vlhgc_options_update(struct options *options, const struct options *changed);

const char *vlhgc_policy_name(uint64_t policy);

#endif
