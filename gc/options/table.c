/* Every option. docs/options.md says more about each. */
#include "gc/options/table.h"

#include "gc/options/options.h"

#define FIELD(name) #name, offsetof(struct options, name)
#define POLICIES "rate_of_return", "projected_survival", "nursery_only"

_Static_assert(MAX_WORKERS == 64 && MAX_CONTEXTS == 16 && MAX_AGE == 24, "as spelled below");

/* clang-format off */
const struct option_entry vlhgc_option_table[] = {
    {FIELD(heap_limit), OPTION_SIZE, FIXED, "auto", {"64K", "256G"},
     "The most memory that regions may hold, the copy reserve included."},
    {FIELD(region_size), OPTION_POWER_OF_TWO, FIXED, "auto", {"4K", "1G"},
     "The size of a region."},
    {FIELD(workers), OPTION_COUNT, FIXED, "auto", {"1", "64"},
     "Threads that collect. With 1, no thread is started."},
    {"pause_target", offsetof(struct options, pause_target_ns), OPTION_TIME, ADJUSTABLE, "10ms",
     {"10us", "60s"}, "The pause that eden, budgets and mark increments are sized for."},
    {FIELD(conservative), OPTION_SWITCH, FIXED, "off", {0},
     "Also scan C stacks and registers, and pin what they point into."},
    {FIELD(contexts), OPTION_COUNT, FIXED, "4", {"1", "16"},
     "Allocation contexts that mutators may choose from."},
    {FIELD(huge_pages), OPTION_SWITCH, FIXED, "on", {0},
     "Ask for huge pages once the heap is large."},

    {FIELD(stress), OPTION_COUNT, ADJUSTABLE, "0", {"0", "1000000000000"},
     "Collect at every Nth allocation, and make stale pointers fault. 0 is off."},
    {FIELD(stress_seed), OPTION_COUNT, ADJUSTABLE, "0", {"0", "1000000000000"},
     "Make the intervals of stress random, with this seed. 0 keeps them even."},
    {FIELD(verify), OPTION_SWITCH, FIXED, "off", {0},
     "Check the whole heap around every cycle; report a fault and abort."},
    {FIELD(deterministic), OPTION_SWITCH, FIXED, "off", {0},
     "Let no decision depend on time or on threads."},

    {FIELD(summary), OPTION_SWITCH, FIXED, "off", {0},
     "Print an account of the collector's work on standard error at the end."},
    {FIELD(log), OPTION_PATH, FIXED, "", {0},
     "Write the event log. %p stands for the process id."},
    {FIELD(log_level), OPTION_CHOICE, FIXED, "cycles", {"cycles", "objects"},
     "What the event log records. `objects` is for tiny heaps."},
    {FIELD(gclog), OPTION_PATH, FIXED, "", {0},
     "Write a HotSpot-style log for GCViewer. %p stands for the process id."},

    {FIELD(policy), OPTION_CHOICE, ADJUSTABLE, "rate_of_return", {POLICIES},
     "What chooses the regions of a partial collection."},
    {FIELD(dynamic_selection), OPTION_SWITCH, ADJUSTABLE, "on", {0},
     "Let the policy add regions to the nursery."},
    {FIELD(return_budget), OPTION_COUNT, ADJUSTABLE, "auto", {"0", "1000000"},
     "Regions that each cycle may add for their rate of return."},
    {FIELD(return_share), OPTION_SHARE, ADJUSTABLE, "auto", {"0", "1"},
     "The same as a share of the nursery. With auto, the budget is what pays."},
    {FIELD(sample_budget), OPTION_COUNT, ADJUSTABLE, "auto", {"0", "1000000"},
     "Regions that each cycle may add as core samples."},
    {FIELD(sample_share), OPTION_SHARE, ADJUSTABLE, "0.03", {"0", "1"},
     "The share of the work for samples, or of the nursery if sample_budget is 0."},
    {FIELD(max_age), OPTION_COUNT, FIXED, "24", {"2", "24"},
     "The age at which regions stop ageing."},
    {FIELD(nursery_age), OPTION_COUNT, ADJUSTABLE, "auto", {"0", "23"},
     "Regions up to this age are in every partial collection."},

    {FIELD(eden_size), OPTION_SIZE, ADJUSTABLE, "auto", {"4K", "256G"},
     "Memory to allocate between partial collections."},
    {FIELD(in_place), OPTION_SWITCH, ADJUSTABLE, "on", {0},
     "Mark in place, instead of copying, what is expected to survive."},
    {FIELD(pretenure), OPTION_SWITCH, ADJUSTABLE, "on", {0},
     "Allocate in the holes of old regions while most new objects survive."},
    {FIELD(copy_limit), OPTION_SIZE, ADJUSTABLE, "auto", {"0", "256G"},
     "Abort a copy-forward after so many bytes, as if space had run out."},
    {FIELD(mark_step), OPTION_SIZE, ADJUSTABLE, "auto", {"1", "256G"},
     "Bytes of objects that one increment of the global mark covers."},
    {FIELD(card_lists), OPTION_CHOICE, FIXED, "selective", {"selective", "all"},
     "Keep only the card lists that are worth their upkeep, or all of them."},
    {FIELD(card_list_limit), OPTION_COUNT, ADJUSTABLE, "auto", {"0", "1000000000"},
     "Entries that one card list may hold before it overflows."},
    {0},
};
/* clang-format on */

const char *vlhgc_policy_name(uint64_t policy) {
    static const char *const names[] = {POLICIES};
    return names[policy];
}
