#include "lib/stack.h"

#include "lib/checkers.h"
#include "lib/system.h"

enum { CAPTURE_MARGIN_BYTES = 2048 };

/* A stack has gaps that AddressSanitizer guards, and its thread may be writing to it. */
#define READS_ANY_STACK __attribute__((noinline, no_sanitize("address", "thread")))

bool vlhgc_stack_locate(struct c_stack *stack) {
    void *lowest;
    size_t bytes;
    if (!vlhgc_system_find_stack(&lowest, &bytes))
        return false;
    stack->lowest = lowest;
    stack->end = stack->lowest + bytes / sizeof(uintptr_t);
    return true;
}

/* The margin is for the frames of a capture that follows. A system may only report as much of the
 * stack as has been touched, so this frame touches it. */
READS_ANY_STACK static void locate_with_margin(struct c_stack *stack) {
    volatile char margin[2 * CAPTURE_MARGIN_BYTES];
    margin[0] = 0;
    vlhgc_stack_locate(stack);
    (void)margin[0];
}

void vlhgc_stack_follow_growth(struct c_stack *stack) {
    if ((uintptr_t)__builtin_frame_address(0) < (uintptr_t)stack->lowest + CAPTURE_MARGIN_BYTES)
        locate_with_margin(stack);
}

READS_ANY_STACK static bool copy_newest_words(struct c_stack *stack) {
    const uintptr_t *top = __builtin_frame_address(0);
    if (top < stack->lowest || top >= stack->end)
        return false;
    stack->top = top;
    for (size_t i = 0; i < STACK_COPIED_WORDS; i++)
        stack->copied[i] = top + i < stack->end ? ((const volatile uintptr_t *)top)[i] : 0;
    return true;
}

READS_ANY_STACK bool vlhgc_stack_capture(struct c_stack *stack) {
    __builtin_unwind_init(); /* spills every callee-saved register into this frame */
    bool captured = copy_newest_words(stack);
    stack->fake_frames = vlhgc_checkers_fake_stack();
    return captured;
}

READS_ANY_STACK static uintptr_t peek(const volatile uintptr_t *address) {
    return *address;
}

static void read_words(const struct c_stack *stack, const uintptr_t *from, const uintptr_t *end,
                       void (*show)(uintptr_t, void *), void *data) {
    bool is_valgrind = vlhgc_checkers_is_valgrind();
    for (; from < end; from++) {
        uintptr_t word = is_valgrind ? vlhgc_checkers_read_unseen(from) : peek(from);
        void *frame, *frame_end;
        show(word, data);
        if (stack->fake_frames &&
            vlhgc_checkers_fake_frame(stack->fake_frames, word, &frame, &frame_end))
            for (const uintptr_t *local = frame; local < (uintptr_t *)frame_end; local++)
                show(peek(local), data);
    }
}

void vlhgc_stack_read(const struct c_stack *stack, void (*show)(uintptr_t, void *), void *data) {
    if (!stack->top)
        return;
    read_words(stack, stack->copied, stack->copied + STACK_COPIED_WORDS, show, data);
    read_words(stack, stack->top, stack->end, show, data);
}
