/* Lets a policy in JavaScript decide for the heaps of any program. The linker's --wrap puts the two
 * functions at the end between the program and the library, so the program needs no change. */
#include <vlhgc/policy.h>

/* bridge.js provides these. JavaScript takes a double as a plain number. */
bool page_has_policy(void);
void page_add_group(double survival_rate);
void page_add_region(double index, unsigned group, bool eligible, bool eden, bool large,
                     double used_bytes, double projected_live_bytes, double cards);
/* Runs the policy on what has been added, and returns the number of its choices. */
unsigned page_decide(double region_bytes, unsigned nursery_age, unsigned max_age);
uint32_t page_choice(unsigned number);

static void describe(const vlhgc_snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->group_count; i++)
        page_add_group(snapshot->groups[i].historical_survival_rate);
    for (size_t i = 0; i < snapshot->region_count; i++) {
        const vlhgc_region_stats *region = &snapshot->regions[i];
        if (region->kind == VLHGC_REGION_SMALL || region->kind == VLHGC_REGION_SPINE)
            page_add_region((double)i, region->group, vlhgc_eligible(snapshot, i), region->eden,
                            region->kind == VLHGC_REGION_SPINE, (double)region->used_bytes,
                            (double)region->projected_live_bytes, (double)region->cards);
    }
}

static bool is_in_nursery(const vlhgc_snapshot *snapshot, size_t index) {
    if (index >= snapshot->region_count)
        return false;
    const vlhgc_region_stats *region = &snapshot->regions[index];
    return region->eden || region->group % (snapshot->max_age + 1) <= snapshot->nursery_age;
}

/* The choices go to the collector as they are. It checks them, as it does any policy's. */
static void ask_page(const vlhgc_snapshot *snapshot, vlhgc_selection *selection, void *unused) {
    (void)unused;
    describe(snapshot);
    unsigned count =
        page_decide((double)snapshot->region_bytes, snapshot->nursery_age, snapshot->max_age);
    for (unsigned i = 0; i < count; i++) {
        uint32_t region = page_choice(i);
        vlhgc_choose(selection, region,
                     is_in_nursery(snapshot, region) ? VLHGC_NURSERY : VLHGC_PROJECTED_SURVIVAL);
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names */
vlhgc_heap *__real_vlhgc_heap_new(const char *options, vlhgc_error *error);
void __real_vlhgc_set_policy(vlhgc_heap *heap, vlhgc_policy_fn *policy, void *data);

vlhgc_heap *__wrap_vlhgc_heap_new(const char *options, vlhgc_error *error) {
    vlhgc_heap *heap = __real_vlhgc_heap_new(options, error);
    if (heap && page_has_policy())
        __real_vlhgc_set_policy(heap, ask_page, NULL);
    return heap;
}

/* The contest sets NULL for a built-in policy. The page's takes the place of the student's. */
void __wrap_vlhgc_set_policy(vlhgc_heap *heap, vlhgc_policy_fn *policy, void *data) {
    __real_vlhgc_set_policy(heap, policy && page_has_policy() ? ask_page : policy, data);
}
/* NOLINTEND(bugprone-reserved-identifier) */
