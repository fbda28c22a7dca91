#include "gc/alloc/eden.h"

#include <string.h>

#include "gc/region/space.h"
#include "gc/remset/barrier.h"

enum {
    PIECE_BYTES = 1024,      /* too short for a large object, so the inline path cannot make one */
    PREFETCH_BYTES = 2048,   /* later pieces are on their way to the cache meanwhile */
    WORTH_USING_DIVISOR = 16 /* nobody goes on with a smaller part of a region */
};

void vlhgc_eden_init(struct eden *eden, struct space *space, struct remset *remset) {
    *eden = (struct eden){.space = space, .remset = remset};
    vlhgc_eden_close(eden);
}

void vlhgc_eden_join(struct allocator *allocator, struct eden *eden, vlhgc_mutator *fast) {
    *allocator = (struct allocator){.eden = eden, .fast = fast, .region = NO_REGION};
}

void vlhgc_eden_use_context(struct allocator *allocator, unsigned context) {
    if (context != allocator->context)
        vlhgc_eden_leave(allocator);
    allocator->context = context;
}

/* ---- Leaving a region ---- */

static size_t room_in(const struct space *space, region_id r) {
    return r == NO_REGION ? 0 : space->region_bytes - region_at(space, r)->used_bytes;
}

void vlhgc_eden_account(struct allocator *allocator) {
    struct space *space = allocator->eden->space;
    region_id r = allocator->region;
    if (r != NO_REGION)
        vlhgc_region_allocated(space, r, (size_t)(allocator->fast->top_ - region_top(space, r)));
}

void vlhgc_eden_leave(struct allocator *allocator) {
    const struct space *space = allocator->eden->space;
    region_id *half_used = &allocator->eden->half_used[allocator->context];
    vlhgc_eden_account(allocator);
    if (room_in(space, allocator->region) >
        max_of(room_in(space, *half_used), space->region_bytes / WORTH_USING_DIVISOR))
        *half_used = allocator->region;
    allocator->region = NO_REGION;
    allocator->fast->top_ = allocator->fast->limit_ = allocator->end = NULL;
}

void vlhgc_eden_close(struct eden *eden) {
    for (size_t context = 0; context < MAX_CONTEXTS; context++)
        eden->half_used[context] = NO_REGION;
}

/* ---- Finding room ---- */

static unsigned youngest_group(const struct allocator *allocator) {
    return group_for(allocator->eden->space->options, allocator->context, 0);
}

static char *take_large(struct allocator *allocator, size_t bytes) {
    struct space *space = allocator->eden->space;
    region_id spine = vlhgc_space_take_large(space, youngest_group(allocator), bytes);
    if (spine == NO_REGION)
        return NULL;
    vlhgc_cards_exempt(allocator->eden->remset, spine);
    vlhgc_region_allocated(space, spine, bytes);
    return region_start(space, spine);
}

static bool enter_region(struct allocator *allocator, size_t bytes, bool may_grow) {
    struct eden *eden = allocator->eden;
    region_id r = eden->half_used[allocator->context];
    if (room_in(eden->space, r) >= bytes) {
        eden->half_used[allocator->context] = NO_REGION;
    } else {
        r = may_grow ? vlhgc_space_take(eden->space, REGION_EDEN, youngest_group(allocator))
                     : NO_REGION;
        if (r == NO_REGION)
            return false;
        vlhgc_cards_exempt(eden->remset, r);
    }
    allocator->region = r;
    allocator->fast->top_ = allocator->fast->limit_ = region_top(eden->space, r);
    allocator->end = region_start(eden->space, r + 1);
    return true;
}

char *vlhgc_eden_find_room(struct allocator *allocator, size_t bytes, bool may_grow) {
    if (is_large(allocator->eden->space, bytes))
        return may_grow ? take_large(allocator, bytes) : NULL;
    if (fits_in_region(allocator, bytes))
        return allocator->fast->top_;
    vlhgc_eden_leave(allocator);
    return enter_region(allocator, bytes, may_grow) ? allocator->fast->top_
                                                    : vlhgc_eden_allocate_in_hole(allocator, bytes);
}

/* ---- Zeroing ---- */

static void zero_large(const struct space *space, char *start, size_t bytes) {
    for (size_t done = 0; done < bytes; done += space->region_bytes)
        if (!region_at(space, region_of(&space->geometry, start + done))->blank)
            memset(start + done, 0, min_of(bytes - done, space->region_bytes));
}

/* Where every store is checked, so is every allocation: the inline path gets no piece. */
static void take_with_next_piece(struct allocator *allocator, size_t bytes) {
    vlhgc_mutator *fast = allocator->fast;
    fast->top_ += bytes;
    size_t piece = checks_every_store(allocator->eden->remset) ? 0 : PIECE_BYTES;
    char *limit = fast->top_ + min_of(piece, (size_t)(allocator->end - fast->top_));
    if (limit > fast->limit_ && !region_at(allocator->eden->space, allocator->region)->blank)
        memset(fast->limit_, 0, (size_t)(limit - fast->limit_));
    fast->limit_ = limit;
    for (size_t ahead = 0; ahead < piece; ahead += CACHE_LINE_BYTES)
        __builtin_prefetch(limit + PREFETCH_BYTES + ahead, 1);
}

void vlhgc_eden_claim(struct allocator *allocator, char *start, size_t bytes) {
    if (is_large(allocator->eden->space, bytes))
        zero_large(allocator->eden->space, start, bytes);
    else if (allocator->region != NO_REGION) /* or else it lies in a hole */
        take_with_next_piece(allocator, bytes);
}
