#include "gc/alloc/eden.h"

#include <string.h>

#include "gc/policy/pretenuring.h"
#include "gc/policy/sizing.h"
#include "gc/region/space.h"
#include "gc/remset/barrier.h"

enum {
    PIECE_BYTES = 1024,   /* too short for a large object, so the inline path cannot make one */
    PREFETCH_BYTES = 2048 /* later pieces are on their way to the cache meanwhile */
};

#define STRANDED_WEIGHT 0.03 /* of one region in the average, as single ones vary widely */

void vlhgc_eden_init(struct eden *eden, struct space *space, struct remset *remset) {
    *eden = (struct eden){.space = space, .remset = remset};
    vlhgc_eden_close(eden);
    for (size_t context = 0; context < MAX_CONTEXTS; context++)
        eden->tried[context][LENDING] = NO_REGION;
}

void vlhgc_eden_join(struct allocator *allocator, struct eden *eden, vlhgc_mutator *fast) {
    *allocator = (struct allocator){.eden = eden, .fast = fast, .region = NO_REGION};
}

void vlhgc_eden_use_context(struct allocator *allocator, unsigned context) {
    if (context != allocator->context)
        vlhgc_eden_leave(allocator);
    allocator->context = context;
}

/* ---- Regions ---- */

static size_t room_in(const struct space *space, region_id r) {
    return r == NO_REGION ? 0 : region_at(space, r)->hole_bytes;
}

void vlhgc_eden_open(struct eden *eden, region_id r, bool even_if_smaller) {
    const struct space *space = eden->space;
    region_id *open = eden->open[context_of(space->options, region_at(space, r)->group)];
    region_id *fullest = open;
    for (region_id *each = open; each < open + OPEN_REGIONS; each++) {
        if (*each == r)
            return;
        if (room_in(space, *each) < room_in(space, *fullest))
            fullest = each;
    }
    if (even_if_smaller || room_in(space, r) > room_in(space, *fullest))
        *fullest = r;
}

bool vlhgc_eden_grow(struct eden *eden, unsigned context) {
    struct space *space = eden->space;
    region_id r = vlhgc_space_take(space, REGION_EDEN, group_for(space->options, context, 0));
    if (r == NO_REGION)
        return false;
    vlhgc_cards_exempt(eden->remset, r);
    vlhgc_eden_open(eden, r, true);
    return true;
}

char *vlhgc_eden_room_for_large(struct allocator *allocator, size_t bytes) {
    struct space *space = allocator->eden->space;
    region_id spine =
        vlhgc_space_take_large(space, group_for(space->options, allocator->context, 0), bytes);
    if (spine == NO_REGION)
        return NULL;
    vlhgc_cards_exempt(allocator->eden->remset, spine);
    return region_start(space, spine);
}

void vlhgc_eden_close(struct eden *eden) {
    for (size_t context = 0; context < MAX_CONTEXTS; context++) {
        for (size_t i = 0; i < OPEN_REGIONS; i++)
            eden->open[context][i] = NO_REGION;
        eden->tried[context][CHEAP_REOPENING] = eden->tried[context][DEAR_REOPENING] = 0;
    }
}

void vlhgc_eden_forget_loans(struct eden *eden) {
    for (size_t context = 0; context < MAX_CONTEXTS; context++)
        eden->loans[context].filled_bytes = 0;
    eden->lent_bytes = 0;
}

/* ---- Buffers ---- */

static void enter_next_hole(struct allocator *allocator) {
    struct hole *hole = allocator->holes;
    allocator->holes = hole->next;
    allocator->fast->top_ = allocator->fast->limit_ = allocator->start = (char *)hole;
    allocator->end = allocator->start + hole->bytes;
    prefetch_later_hole(hole, PREFETCHED_HOLE_BYTES);
    memset(hole, 0, sizeof *hole); /* the region may be blank */
}

/* Whether the chain has a hole for a wide object, at the price of no more than its own size. */
static bool is_near(const struct allocator *allocator, size_t bytes) {
    size_t passed_bytes = room_in_hole(allocator);
    for (const struct hole *hole = allocator->holes; hole && passed_bytes <= bytes;
         hole = hole->next) {
        if (hole->bytes >= bytes)
            return true;
        passed_bytes += hole->bytes;
    }
    return false;
}

/* The holes that are passed are lost until the next sweep. */
void vlhgc_eden_follow_chain(struct allocator *allocator, size_t bytes) {
    if (bytes > WIDE_BYTES && !is_near(allocator, bytes))
        return;
    while (room_in_hole(allocator) < bytes && allocator->holes) {
        allocator->filled_bytes += (size_t)(allocator->fast->top_ - allocator->start);
        abandon(allocator->fast->top_, room_in_hole(allocator));
        enter_next_hole(allocator);
    }
}

static bool take_buffer(struct allocator *allocator, region_id r, size_t bytes, size_t wanted) {
    struct space *space = allocator->eden->space;
    ASSERT(allocator->region == NO_REGION);
    if (!(allocator->holes = vlhgc_holes_take(space, r, bytes, wanted)))
        return false;
    allocator->region = r;
    allocator->blank = region_at(space, r)->blank;
    enter_next_hole(allocator);
    return true;
}

char *vlhgc_eden_refill_from_loan(struct allocator *allocator, size_t bytes) {
    struct space *space = allocator->eden->space;
    if (!allocator->eden->loans[allocator->context].open_bytes)
        return NULL;
    size_t wanted = vlhgc_lent_buffer_bytes(space->options, allocator->recent_bytes);
    EACH_INDEXED (space, INDEX_LENT, r)
        if (context_of(space->options, region_at(space, r)->group) == allocator->context &&
            take_buffer(allocator, r, bytes, wanted))
            return allocator->start;
    return NULL;
}

/* The fuller region is tried first, so that it gets used up. Beside a loan, eden is only for what
 * fits none of its holes. */
char *vlhgc_eden_refill(struct allocator *allocator, size_t bytes) {
    struct space *space = allocator->eden->space;
    const region_id *open = allocator->eden->open[allocator->context];
    bool beside_loan = allocator->eden->loans[allocator->context].open_bytes && bytes > WIDE_BYTES;
    size_t wanted = vlhgc_buffer_bytes(space->options, beside_loan ? 0 : allocator->recent_bytes);
    size_t first = room_in(space, open[1]) < room_in(space, open[0]);
    for (size_t i = 0; i < OPEN_REGIONS; i++) {
        region_id r = open[(first + i) % OPEN_REGIONS];
        if (r != NO_REGION && take_buffer(allocator, r, bytes, wanted))
            return allocator->start;
    }
    region_id fullest = open[first] == NO_REGION ? open[!first] : open[first];
    if (fullest != NO_REGION)
        blend(&allocator->eden->stranded_share, ratio(room_in(space, fullest), space->region_bytes),
              STRANDED_WEIGHT);
    return NULL;
}

void vlhgc_eden_leave(struct allocator *allocator) {
    struct space *space = allocator->eden->space;
    region_id r = allocator->region;
    if (r == NO_REGION)
        return;
    size_t bytes = allocator->filled_bytes + (size_t)(allocator->fast->top_ - allocator->start);
    vlhgc_region_allocated(space, r, bytes);
    for (struct hole *hole; (hole = allocator->holes);) {
        allocator->holes = hole->next;
        vlhgc_holes_put_back(space, r, (char *)hole, hole->bytes);
    }
    vlhgc_holes_put_back(space, r, allocator->fast->top_, room_in_hole(allocator));
    if (region_at(space, r)->state == REGION_EDEN) {
        vlhgc_eden_open(allocator->eden, r, false);
    } else {
        allocator->eden->loans[allocator->context].filled_bytes += bytes;
        allocator->eden->lent_bytes += bytes;
    }
    allocator->recent_bytes += bytes;
    allocator->region = NO_REGION;
    allocator->filled_bytes = 0;
    allocator->fast->top_ = allocator->fast->limit_ = allocator->start = allocator->end = NULL;
}

void vlhgc_eden_restart(struct allocator *allocator) {
    ASSERT(allocator->region == NO_REGION);
    allocator->recent_bytes = vlhgc_faded_allocation(allocator->recent_bytes);
}

/* ---- Zeroing ---- */

static void zero_large(const struct space *space, char *start, size_t bytes) {
    for (size_t done = 0; done < bytes; done += space->region_bytes)
        if (!region_at(space, region_of(&space->geometry, start + done))->blank)
            memset(start + done, 0, min_of(bytes - done, space->region_bytes));
}

/* GCC takes a function that only prefetches for one without effect, and drops the calls of it. So
 * these two must be inlined. */
ALWAYS_INLINE void prefetch_range(const char *start, size_t bytes) {
    for (size_t done = 0; done < bytes; done += CACHE_LINE_BYTES)
        __builtin_prefetch(start + done, 1);
}

/* Near the end of a hole, that lies in the next one. */
ALWAYS_INLINE void prefetch_later_piece(const struct allocator *allocator) {
    const char *limit = allocator->fast->limit_;
    const struct hole *next = allocator->holes;
    size_t rest = (size_t)(allocator->end - limit);
    if (!next || rest >= PREFETCH_BYTES + PIECE_BYTES) {
        prefetch_range(limit + PREFETCH_BYTES, PIECE_BYTES);
        return;
    }
    prefetch_range(limit + PREFETCH_BYTES, excess(rest, PREFETCH_BYTES));
    size_t end = min_of(PREFETCH_BYTES + PIECE_BYTES - rest, next->bytes);
    size_t from = excess(end, PIECE_BYTES);
    prefetch_range((const char *)next + from, end - from);
}

/* Where every allocation is to be counted or logged, the inline path gets no piece. */
static void take_with_next_piece(struct allocator *allocator, size_t bytes) {
    vlhgc_mutator *fast = allocator->fast;
    fast->top_ += bytes;
    const struct eden *eden = allocator->eden;
    bool counted = checks_every_store(eden->remset) || load_word(&eden->space->options->stress);
    size_t piece = counted ? 0 : PIECE_BYTES;
    char *limit = fast->top_ + min_of(piece, room_in_hole(allocator));
    if (limit > fast->limit_ && !allocator->blank)
        memset(fast->limit_, 0, (size_t)(limit - fast->limit_));
    fast->limit_ = limit;
    if (piece)
        prefetch_later_piece(allocator);
}

void vlhgc_eden_claim(struct allocator *allocator, char *start, size_t bytes) {
    if (is_large(allocator->eden->space, bytes))
        zero_large(allocator->eden->space, start, bytes);
    else
        take_with_next_piece(allocator, bytes);
}

char *vlhgc_eden_claim_aligned(struct allocator *allocator, char *start, size_t bytes,
                               size_t alignment) {
    struct space *space = allocator->eden->space;
    size_t gap = gap_bytes(start, alignment);
    if (start == allocator->fast->top_ && piece_has_room(allocator, gap + bytes))
        allocator->fast->top_ += gap + bytes;
    else
        vlhgc_eden_claim(allocator, start, gap + bytes);
    abandon(start, gap);
    if (is_large(space, room_for_aligned(bytes, alignment)))
        vlhgc_space_set_lead(space, region_of(&space->geometry, start), gap);
    else
        allocator->filled_bytes -= gap;
    return start + gap;
}
