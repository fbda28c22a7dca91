/* What the model does at the end of each cycle, with all threads stopped.
 *
 * It compares all that the roots lead to. Then it works out, in the mirror alone, what the
 * collector was bound to keep and what it was allowed to keep, and forgets the rest. Weak entries
 * that take a call are not read here: that would tell the collector to keep their keys. */
#include "tests/heap/model/mirror.h"

#include <math.h>
#include <stdlib.h>

static void compare_roots(struct model *model, const struct roots *roots) {
    for (size_t i = 0; roots->words + i < roots->top; i++)
        compare(model, NULL, roots->words[i], roots->cells[i]);
}

static void compare_heap(struct model *model) {
    for (size_t i = 0; i < model->visible.count; i++) {
        struct node *node = model->visible.items[i];
        if (!node->pins)
            node->address = NULL;
    }
    model->visible.count = model->compared = 0;
    for (size_t i = 0; i < model->pinned.count; i++)
        list_add(&model->visible, model->pinned.items[i]);
    for (size_t kind = SHARED_ROOT_KINDS; kind-- > 0;) /* first those that nothing may update */
        compare_roots(model, &model->roots[kind]);
    for (size_t i = 0; i < model->plan->threads; i++)
        for (const struct roots *frame = model->actors[i].frame; frame; frame = frame->outer)
            compare_roots(model, frame);
}

/* ---- Reachability ---- */

struct search {
    enum reach reach;
    bool exact; /* the cycle has noticed all that is dead */
    struct list work, holders;
};

static void reach(struct search *search, struct node *node) {
    if (node && node->reach == UNREACHED) {
        node->reach = search->reach;
        list_add(&search->work, node);
    }
}

static void follow_entry(struct search *search, const struct node *holder,
                         const struct entry *entry) {
    struct node *key = entry->key.node;
    bool soft = holder->layout == REFERENCE && holder->strength == VLHGC_SOFT;
    if (search->reach == POSSIBLY && (soft || !search->exact))
        reach(search, key);
    if ((!key || key->reach != UNREACHED) && (search->reach == POSSIBLY || !entry->doubted))
        reach(search, entry->value.node);
}

static void spread(struct search *search) {
    do {
        while (search->work.count) {
            struct node *node = search->work.items[--search->work.count];
            for (size_t i = 0; i < node->slot_count; i++)
                reach(search, node->cells[i].node);
            if (node->entry_count)
                list_add(&search->holders, node);
        }
        for (size_t i = 0; i < search->holders.count; i++) {
            const struct node *holder = search->holders.items[i];
            for (size_t entry = 0; entry < holder->entry_count; entry++)
                follow_entry(search, holder, &holder->entries[entry]);
        }
    } while (search->work.count);
}

static void find_the_sure(struct model *model, struct search *search) {
    search->reach = SURELY;
    for (size_t i = 0; i < model->nodes.count; i++) {
        struct node *node = model->nodes.items[i];
        node->reach = node->address ? SURELY : UNREACHED;
        if (node->address && node->entry_count)
            list_add(&search->holders, node);
    }
    for (size_t i = 0; i < model->plan->threads; i++)
        for (size_t argument = 0; argument < ARGUMENTS; argument++)
            reach(search, model->actors[i].arguments[argument]);
    spread(search);
}

static void find_the_possible(struct model *model, struct search *search) {
    search->reach = POSSIBLY;
    for (size_t i = 0; i < model->nodes.count; i++) {
        struct node *node = model->nodes.items[i];
        if (node->finalizable || (!search->exact && (node->interned || node->tracked)))
            reach(search, node);
    }
    spread(search);
}

/* Notes what the collector may have cleared, and drops what it must have. */
static void judge(struct model *model, struct node *node) {
    EXPECT(model, node, !node->gone || node->reach != SURELY, "a live object was declared dead");
    if (node->reach != SURELY) {
        node->ever_doubted = true;
        node->finalizer_may_run = node->finalizable;
    }
    for (size_t i = node->entry_count; i-- > 0;) {
        struct entry *entry = &node->entries[i];
        if (!entry->key.node || entry->key.node->reach == SURELY)
            continue;
        entry->doubted = true;
        node->may_be_queued = node->has_queue;
        if (entry->key.node->reach == UNREACHED)
            *entry = node->entries[--node->entry_count];
    }
}

static void forget_the_unreached(struct model *model) {
    enum { OVERHEAD_BYTES = 16, ENTRY_BYTES = 128 };
    size_t kept = 0;
    model->live_bytes = model->possible_bytes = model->immovable_count = 0;
    for (size_t i = 0; i < model->nodes.count; i++) {
        struct node *node = model->nodes.items[i];
        if (node->reach == UNREACHED) {
            free_node(node);
            continue;
        }
        size_t bytes = node->bytes + OVERHEAD_BYTES;
        model->live_bytes += node->reach == SURELY ? bytes : 0;
        model->possible_bytes +=
            bytes + (node->layout >= REFERENCE ? ENTRY_BYTES * (node->entry_count + 1) : 0);
        model->immovable_count += node->variety && node->variety->immovable;
        model->nodes.items[kept++] = node;
    }
    model->nodes.count = kept;
}

static void update_mirror(struct model *model, bool exact) {
    struct search search = {.exact = exact};
    find_the_sure(model, &search);
    find_the_possible(model, &search);
    free(search.work.items);
    free(search.holders.items);
    for (size_t i = 0; i < model->nodes.count; i++)
        judge(model, model->nodes.items[i]);
    for (size_t i = 0; i < model->visible.count; i++) {
        struct node *node = model->visible.items[i];
        if (node->weak_count)
            check_weak_row(model, node);
    }
    forget_the_unreached(model);
    EXPECT(model, NULL, !exact || !model->overdue_count,
           "a dead object outlived a global collection without its destructor");
}

/* ---- The cycle's own account ---- */

static bool is_rate(double rate) {
    return isfinite(rate) && rate >= 0 && rate <= 1 + 1e-9;
}

static void check_groups(struct model *model, const vlhgc_cycle *cycle) {
    for (size_t i = 0; i < cycle->group_count; i++) {
        const vlhgc_group_stats *group = &cycle->groups[i];
        EXPECT(model, NULL,
               is_rate(group->historical_survival_rate) && is_rate(group->weighted_survival_rate) &&
                   is_rate(group->projected_instantaneous_survival_rate) &&
                   is_rate(group->projected_instantaneous_survival_rate_per_age_unit),
               "a survival rate is out of range");
    }
}

static bool bytes_add_up(const vlhgc_reclaim_stats *reclaim, uint64_t region_bytes) {
    uint64_t bytes = reclaim->reclaimable_region_count * region_bytes;
    return reclaim->free_bytes <= bytes &&
           reclaim->free_bytes + reclaim->dark_matter_bytes + reclaim->consumed_bytes == bytes;
}

/* The first four are the assertions of the reference's rateOfReturnCalculationAfterSweep. */
static void check_reclaim(struct model *model, const vlhgc_cycle *cycle,
                          const vlhgc_group_stats *group) {
    const vlhgc_reclaim_stats *before = &group->before_sweep, *after = &group->after_sweep;
    EXPECT(model, NULL,
           before->reclaimable_region_count || before->region_count == after->region_count,
           "a group that was not swept has changed");
    EXPECT(model, NULL, before->region_count >= before->reclaimable_region_count,
           "a group had more regions swept than it has");
    EXPECT(model, NULL, before->region_count >= after->region_count, "a group grew in a sweep");
    EXPECT(model, NULL, before->reclaimable_region_count >= after->reclaimable_region_count,
           "a group's swept regions grew in number");
    EXPECT(model, NULL,
           before->region_count - after->region_count ==
               before->reclaimable_region_count - after->reclaimable_region_count,
           "the two counts of regions disagree on how many were freed");
    EXPECT(model, NULL,
           bytes_add_up(before, cycle->region_bytes) && bytes_add_up(after, cycle->region_bytes),
           "the bytes of swept regions do not add up");
    model->tally.freed_regions[cycle->kind] += before->region_count - after->region_count;
}

static void check_sweep(struct model *model, const vlhgc_cycle *cycle) {
    uint64_t in_set = 0;
    for (size_t i = 0; i < cycle->group_count; i++) {
        check_reclaim(model, cycle, &cycle->groups[i]);
        in_set += cycle->groups[i].regions_in_region_collection_set_for_pgc;
    }
    EXPECT(model, NULL, in_set == (cycle->kind == VLHGC_PARTIAL ? cycle->collection_set_count : 0),
           "the groups miscount the set of a partial collection");
}

static void check_regions(struct model *model, const vlhgc_cycle *cycle) {
    size_t used_bytes = 0, visible_bytes = 0;
    for (size_t i = 0; i < cycle->region_count; i++) {
        const vlhgc_region_stats *region = &cycle->regions[i];
        if (region->kind == VLHGC_REGION_FREE || region->kind == VLHGC_REGION_LEAF)
            continue;
        used_bytes += region->used_bytes;
        EXPECT(model, NULL,
               region->used_bytes + region->dark_matter_bytes <=
                   cycle->region_bytes * (1 + region->leaves),
               "a region holds more than its size");
        EXPECT(model, NULL, region->group < cycle->group_count, "a region is in no group");
    }
    for (size_t i = 0; i < model->visible.count; i++)
        visible_bytes += vlhgc_object_bytes(((struct node *)model->visible.items[i])->address);
    EXPECT(model, NULL, visible_bytes <= used_bytes,
           "more is alive than the regions say they hold");
    EXPECT(model, NULL,
           used_bytes <= cycle->global->committed_bytes &&
               cycle->global->committed_bytes <= model->plan->regions * cycle->region_bytes,
           "the heap is past its limit");
}

static void add_to_digest(struct tally *tally, uint64_t number) {
    tally->digest = scramble(tally->digest + number);
}

static void count_cycle(struct model *model, const vlhgc_cycle *cycle) {
    struct tally *tally = &model->tally;
    tally->cycles[cycle->kind]++;
    tally->shared_cycles += cycle->copy_forward->workers > 1;
    tally->aborts += cycle->copy_forward->aborted;
    tally->compacting_partials += cycle->kind == VLHGC_PARTIAL && cycle->compacted;
    tally->finished_marks += cycle->mark->finished;
    tally->overflows += cycle->remembered_set->lists_overflowed;
    tally->policy_faults += cycle->policy_faults;
    add_to_digest(tally, cycle->kind);
    add_to_digest(tally, cycle->copy_forward->copy_bytes);
    add_to_digest(tally, cycle->copy_forward->scan_bytes);
    for (size_t i = 0; i < cycle->collection_set_count; i++) {
        const vlhgc_collected *member = &cycle->collection_set[i];
        EXPECT(model, NULL, member->reason <= VLHGC_WHOLE_HEAP,
               "a region was chosen for no reason");
        tally->reasons[member->reason]++;
        add_to_digest(tally, member->region);
        add_to_digest(tally, member->survived_bytes);
    }
}

void check_cycle(const vlhgc_cycle *cycle, void *data) {
    struct model *model = data;
    count_cycle(model, cycle);
    count_cycle_paths(&model->paths, cycle);
    if (model->plan->pretenures)
        set_pretenuring(&model->paths, scramble(cycle->global->gc_count) % 4);
    compare_heap(model);
    update_mirror(model, cycle->kind == VLHGC_GLOBAL && !model->plan->conservative);
    check_groups(model, cycle);
    check_sweep(model, cycle);
    check_regions(model, cycle);
}
