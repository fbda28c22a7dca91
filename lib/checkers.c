#include "lib/checkers.h"

#include <stddef.h>

#include "lib/memory.h"

/* ---- The sanitizers ---- */

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

/* Weak, so that a sanitized program is served by an ordinary build of the library. Other formats
 * than ELF cannot leave a name open in that way. */
#ifdef __ELF__
#define OPTIONAL(result, name, parameters) __attribute__((weak)) result name parameters
#else
#define OPTIONAL(result, name, parameters) static result(*const name) parameters = NULL
#endif

OPTIONAL(void, __asan_poison_memory_region, (const volatile void *start, size_t bytes));
OPTIONAL(void, __asan_unpoison_memory_region, (const volatile void *start, size_t bytes));
OPTIONAL(void *, __asan_get_current_fake_stack, (void));
OPTIONAL(void *, __asan_addr_is_in_fake_stack, (void *stack, void *at, void **start, void **end));
OPTIONAL(void, __lsan_register_root_region, (const void *start, size_t bytes));
OPTIONAL(void, __lsan_unregister_root_region, (const void *start, size_t bytes));

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

void vlhgc_memory_poison(void *start, size_t bytes, bool poisoned) {
    if (__asan_poison_memory_region)
        (poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(start, bytes);
}

void vlhgc_memory_holds_pointers(void *start, size_t bytes, bool holds) {
    if (__lsan_register_root_region)
        (holds ? __lsan_register_root_region : __lsan_unregister_root_region)(start, bytes);
}

void *vlhgc_checkers_fake_stack(void) {
    return __asan_get_current_fake_stack ? __asan_get_current_fake_stack() : NULL;
}

bool vlhgc_checkers_fake_frame(void *fake_stack, uintptr_t address, void **start, void **end) {
    return __asan_addr_is_in_fake_stack &&
           __asan_addr_is_in_fake_stack(fake_stack, (void *)address, start, end);
}

/* ---- Valgrind, whose requests are macros: its header must be there when this is compiled ---- */

#ifdef HAVE_VALGRIND_MEMCHECK_H
#include <valgrind/memcheck.h>

bool vlhgc_checkers_is_valgrind(void) {
    return RUNNING_ON_VALGRIND;
}

uintptr_t vlhgc_checkers_read_unseen(const uintptr_t *address) {
    VALGRIND_DISABLE_ERROR_REPORTING;
    uintptr_t word = *(const volatile uintptr_t *)address;
    VALGRIND_ENABLE_ERROR_REPORTING;
    (void)VALGRIND_MAKE_MEM_DEFINED(&word, sizeof word);
    return word;
}
#else
bool vlhgc_checkers_is_valgrind(void) {
    return false;
}

uintptr_t vlhgc_checkers_read_unseen(const uintptr_t *address) {
    return *address;
}
#endif
