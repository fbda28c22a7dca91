/* The slow path of allocation. Mostly it only zeroes the next piece of the thread's buffer
 * (alloc/eden.h). */
#include "gc/api/allocate.h"

static char *ask_scheduler(struct mutator *mutator, size_t bytes) {
    ENTERED_HEAP(held, mutator);
    vlhgc_catch_up(mutator);
    return vlhgc_schedule_allocation(mutator, bytes);
}

static bool must_check_in(const struct mutator *mutator) {
    return mutator->must_check_in ||
           (load_byte(&mutator->fast.stop_) && !mutator->no_collect_depth);
}

/* With a seed, each allocation has the same chance, and a thread's outcomes repeat in every run. */
static bool is_stressed_now(struct mutator *mutator) {
    const struct options *options = &mutator->heap->options;
    uint64_t interval = load_word(&options->stress);
    if (LIKELY(!interval))
        return false;
    uint64_t seed = load_word(&options->stress_seed), count = ++mutator->allocations;
    return (seed ? mix_bits(mix_bits(seed) + count) : count) % interval == 0;
}

char *vlhgc_room_for(struct mutator *mutator, size_t bytes) {
    if (is_stressed_now(mutator)) {
        mutator->postponed_stress = true;
        check_in_soon(mutator);
    }
    char *start = must_check_in(mutator) ? NULL : room_in_buffer(&mutator->allocator, bytes);
    if (start)
        return start;
    mutator->must_check_in = false;
    return mutator->no_collect_depth ? vlhgc_room_without_pause(mutator, bytes)
                                     : ask_scheduler(mutator, bytes);
}

static void *refuse_type(const vlhgc_heap *heap) {
    if (heap->options.verify)
        vlhgc_fault("an allocation was given an invalid type, which vlhgc_type_error explains; or "
                    "vlhgc_new_array was given one without a tail.");
    return NULL;
}

void *vlhgc_allocate_slowly_(vlhgc_mutator *m, uint64_t header) {
    struct mutator *mutator = mutator_of(m);
    if (UNLIKELY(header & VLHGC_SPECIAL_))
        return header == UINT64_MAX ? refuse_type(mutator->heap)
                                    : vlhgc_allocate_special(mutator, header & ~VLHGC_SPECIAL_);
    char *start = vlhgc_room_for(mutator, header_bytes(header));
    if (!start)
        return NULL;
    vlhgc_eden_claim(&mutator->allocator, start, header_bytes(header));
    return begin_object(mutator->heap, start, header);
}
