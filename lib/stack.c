#include "lib/stack.h"

#include <pthread.h>

/* A stack has gaps that AddressSanitizer guards, and its thread may be writing to it. */
#define READS_ANY_STACK __attribute__((noinline, no_sanitize("address", "thread")))

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((weak)) void *__asan_get_current_fake_stack(void);
__attribute__((weak)) void *__asan_addr_is_in_fake_stack(void *fake_stack, void *address,
                                                         void **start, void **end);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

bool vlhgc_stack_locate(struct c_stack *stack) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    void *lowest;
    size_t bytes;
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
    stack->lowest = lowest;
    stack->end = stack->lowest + bytes / sizeof(uintptr_t);
    return true;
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
    stack->fake_frames = __asan_get_current_fake_stack ? __asan_get_current_fake_stack() : NULL;
    return captured;
}

READS_ANY_STACK static uintptr_t peek(const volatile uintptr_t *address) {
    return *address;
}

static void read_words(const struct c_stack *stack, const uintptr_t *from, const uintptr_t *end,
                       void (*show)(uintptr_t, void *), void *data) {
    for (; from < end; from++) {
        uintptr_t word = peek(from);
        void *frame, *frame_end;
        show(word, data);
        if (stack->fake_frames &&
            __asan_addr_is_in_fake_stack(stack->fake_frames, (void *)word, &frame, &frame_end))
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
