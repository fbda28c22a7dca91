/* Allocating objects that have an alignment or a destructor, and immovable ones. */
#include "gc/api/allocate.h"
#include "gc/weak/destructors.h"

/* See ALIGNED. */
static word aligned_header(word header) {
    const word one_more_word = (word)1 << VLHGC_SIZE_SHIFT_, its_padding = WORD_BYTES << 2;
    bool odd = header_bytes(header) % MOVABLE_ALIGNMENT;
    return (header | ALIGNED) + (odd ? one_more_word + its_padding : 0);
}

static word *begin_special(struct mutator *mutator, const vlhgc_type_spec *spec, char *room,
                           word header) {
    char *start =
        vlhgc_eden_claim_aligned(&mutator->allocator, room, header_bytes(header), spec->alignment);
    word *object = begin_object(mutator->heap, start, header);
    if (is_destructible(spec))
        add_destructible(&mutator->heap->notes, object, spec->immovable);
    return object;
}

word *vlhgc_allocate_special(struct mutator *mutator, word header) {
    vlhgc_heap *heap = mutator->heap;
    const vlhgc_type_spec *spec = heap->types.table[vlhgc_header_type_(header)].spec;
    if (spec->alignment == MOVABLE_ALIGNMENT && !spec->immovable)
        header = aligned_header(header);
    size_t bytes = room_for_aligned(header_bytes(header), spec->alignment);
    if (header & VLHGC_SPECIAL_) /* the padding has made it too large */
        return NULL;
    char *room = piece_has_room(&mutator->allocator, bytes) ? mutator->fast.top_
                                                            : vlhgc_room_for(mutator, bytes);
    if (!room)
        return NULL;
    if (!spec->immovable && !is_large(&heap->space, bytes))
        return begin_special(mutator, spec, room, header);
    LOCKED_HEAP(held, heap);
    return begin_special(mutator, spec, room, header);
}
