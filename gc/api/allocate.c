/* The slow path of allocation.
 *
 * A mutator zeroes its region in small pieces just before it uses them, while later pieces are on
 * their way to the cache. It takes the heap's lock only for the next region. */
#include <string.h>

#include "gc/api/api.h"
#include "gc/cycle/schedule.h"
#include "gc/heap/eden.h"
#include "gc/report/report.h"

enum { PIECE_BYTES = 1024, PREFETCH_BYTES = 2048 };

static char *find_room(struct mutator *mutator, size_t bytes) {
    ENTERED_HEAP(heap, mutator);
    mutator->must_check_in = false;
    mutator->card_quota = vlhgc_schedule_card_quota(heap);
    return vlhgc_schedule_allocation(mutator, bytes);
}

static void zero_large(const vlhgc_heap *heap, char *start, size_t bytes) {
    for (size_t done = 0; done < bytes; done += heap->region_bytes)
        if (!heap->regions[region_of(&heap->geometry, start + done)].blank)
            memset(start + done, 0, min_of(bytes - done, heap->region_bytes));
}

/* A piece is too short for a large object, so the inline path cannot make one. */
static void take_from_region(struct mutator *mutator, size_t bytes) {
    const vlhgc_heap *heap = mutator->heap;
    vlhgc_mutator *m = &mutator->fast;
    m->top_ += bytes;
    size_t piece = is_watched(heap) ? 0 : PIECE_BYTES;
    char *limit = m->top_ + min_of(piece, (size_t)(mutator->region_end - m->top_));
    if (limit > m->limit_ && !heap->regions[mutator->region].blank)
        memset(m->limit_, 0, (size_t)(limit - m->limit_));
    m->limit_ = limit;
    for (size_t ahead = 0; ahead < piece; ahead += CACHE_LINE_BYTES)
        __builtin_prefetch(limit + PREFETCH_BYTES + ahead, 1);
}

static void *refuse_type(const vlhgc_heap *heap) {
    if (heap->options.verify)
        vlhgc_fault("an allocation was given an invalid type, which vlhgc_type_error explains; or "
                    "vlhgc_new_array was given one without a tail.");
    return NULL;
}

void *vlhgc_allocate_slowly_(vlhgc_mutator *m, uint64_t header) {
    struct mutator *mutator = mutator_of(m);
    vlhgc_heap *heap = mutator->heap;
    size_t bytes = header_bytes(header);
    if (bytes >
        VLHGC_MAX_OBJECT_BYTES + WORD_BYTES) /* the inline paths refuse real sizes like it */
        return refuse_type(heap);
    if (heap->options.stress && ++mutator->allocations % heap->options.stress == 0) {
        ENTERED_HEAP(held, mutator);
        vlhgc_schedule_stress(mutator);
    }
    char *start = m->top_;
    if (is_large(heap, bytes) || bytes > (size_t)(mutator->region_end - start) ||
        mutator->must_check_in || load_byte(&m->stop_))
        start = find_room(mutator, bytes);
    if (!start)
        return NULL;
    if (is_large(heap, bytes))
        zero_large(heap, start, bytes);
    else if (mutator->region != NO_REGION) /* or else it lies in a gap */
        take_from_region(mutator, bytes);
    word *object = (word *)start + 1;
    object[-1] = header;
    if (logs_objects(heap))
        vlhgc_report_detail(heap->report, DETAIL_ALLOCATE, offset_of(&heap->geometry, object),
                            bytes, type_id(object));
    return object;
}
