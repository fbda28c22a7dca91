/* Only the newest frames are on the stack. Older ones lie in the heap, in segments that never
 * change, and are copied back a few at a time as calls return. So recursion can go deep, a
 * collection has little stack to scan, and a continuation is no more than a place in a segment. */
#include "vm.h"

#include <string.h>

enum {
    SPILL_WORDS = 16384,
    /* What a return brings back. A short segment was made by call/cc, which may soon come again. */
    LONG_REFILL_WORDS = 512,
    SHORT_REFILL_WORDS = 8
};

struct stack stack;

static value words[SPILL_WORDS + MAX_ARGUMENTS + 16];

/* A return looks at the call before its address to find the caller's frame. */
static const struct instruction below_bottom[] = {{.op = OP_CALL, .a = -1}, {.op = OP_UNDERFLOW}};

/* A register is not cleared when it is reserved, so it may hold what an earlier call left there.
 * To keep that a valid value, whatever a collection does not update is wiped. */
static void wipe_unused(void) {
    value *end = stack.limit + stack.widest_frame + 2;
    if (stack.top < end)
        memset(stack.top, 0, (size_t)(end - stack.top) * sizeof(value));
}

static void visit_stack(void *data, vlhgc_visitor *visitor) {
    (void)data;
    vlhgc_visit(visitor, &stack.segment);
    vlhgc_visit_range(visitor, stack.bottom, (size_t)(stack.top - stack.bottom));
    wipe_unused();
}

void stack_open(void) {
    stack.bottom = words + 1;
    stack.limit = words + SPILL_WORDS;
    stack_reset();
    if (!vlhgc_root_callback(rt.heap, "the Scheme stack", visit_stack, NULL))
        raise_heap_full();
}

void stack_reset(void) {
    words[0] = (value)&below_bottom[1];
    stack.top = stack.bottom;
    stack.segment = FALSE;
    stack.length = 0;
    wipe_unused();
}

void stack_expect_frame(size_t registers) {
    if (registers > stack.widest_frame)
        stack.widest_frame = registers;
}

void stack_spill(value *fp) {
    if (fp == stack.bottom)
        return;
    size_t length = (size_t)(fp - words);
    size_t below = stack.length ? AS(segment, stack.segment)->words_below + stack.length : 0;
    if (below > MAX_RECURSION_WORDS)
        fail(UNBOUND, "recursion is too deep: pending calls hold more than %d MiB",
             MAX_RECURSION_WORDS >> 17);
    struct segment *segment = allocate(SEGMENT, length);
    segment->parent = stack.segment;
    segment->parent_length = stack.length;
    segment->words_below = below;
    memcpy(segment->slots, words, length * sizeof(value));
    stack.segment = object(segment);
    stack.length = length;
    memmove(stack.bottom, fp, (size_t)(stack.top - fp) * sizeof(value));
    stack.top -= fp - stack.bottom;
    words[0] = (value)&below_bottom[1];
}

value *stack_refill(void) {
    if (!stack.length)
        return NULL;
    const struct segment *segment = AS(segment, stack.segment);
    size_t wanted = stack.length > LONG_REFILL_WORDS ? LONG_REFILL_WORDS : SHORT_REFILL_WORDS;
    size_t last = stack.length - 1, first = last;
    /* Both index return addresses. The call before each tells the size of the caller's frame. */
    while (first && last - first < wanted)
        first -= (size_t)((const struct instruction *)segment->slots[first])[-1].a + 1;
    words[0] = (value)&below_bottom[1];
    memcpy(stack.bottom, &segment->slots[first + 1], (last - first) * sizeof(value));
    stack.length = first ? first + 1 : segment->parent_length;
    if (!first)
        stack.segment = segment->parent;
    return stack.bottom + (last - first);
}
