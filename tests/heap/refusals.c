#include "tests/heap/refusals.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

const char *system_root;

static enum request refused_kind = NO_REQUEST;
static uint64_t requests, first_refused, refused_count;

void start_refusing(enum request kind, uint64_t granted, uint64_t refused) {
    requests = 0;
    first_refused = granted;
    refused_count = refused;
    refused_kind = kind;
}

bool stop_refusing(void) {
    refused_kind = NO_REQUEST;
    return requests > first_refused;
}

static bool refuses(enum request kind) {
    if (kind == NO_REQUEST || kind != refused_kind)
        return false;
    uint64_t number = __atomic_fetch_add(&requests, 1, __ATOMIC_RELAXED);
    if (number < first_refused || number - first_refused >= refused_count)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define WRAP(kind, refusal, type, name, parameters, arguments)    \
    type __real_##name parameters;                                \
    type __wrap_##name parameters {                               \
        return refuses(kind) ? refusal : __real_##name arguments; \
    }

/* clang-format off */
WRAP(MEMORY, NULL, void *, malloc, (size_t bytes), (bytes))
WRAP(MEMORY, NULL, void *, calloc, (size_t count, size_t bytes), (count, bytes))
WRAP(MEMORY, NULL, void *, realloc, (void *memory, size_t bytes), (memory, bytes))
WRAP(MEMORY, NULL, void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))
WRAP(MEMORY, NULL, char *, strdup, (const char *text), (text))
WRAP(MEMORY, ENOMEM, int, pthread_getattr_np, (pthread_t thread, pthread_attr_t *attributes),
     (thread, attributes))
WRAP(value ? MEMORY : NO_REQUEST, ENOMEM, int, pthread_setspecific, (pthread_key_t key, const void *value), (key, value))
WRAP(MEMORY, EAGAIN, int, pthread_key_create, (pthread_key_t *key, void (*destroy)(void *)),
     (key, destroy))
WRAP(MAPPING, MAP_FAILED, void *, mmap,
     (void *start, size_t bytes, int access, int flags, int file, off_t offset),
     (start, bytes, access, flags, file, offset))
WRAP(MAPPING, -1, int, madvise, (void *start, size_t bytes, int advice), (start, bytes, advice))
WRAP(MAPPING, -1, int, mprotect, (void *start, size_t bytes, int access), (start, bytes, access))
WRAP(THREAD, EAGAIN, int, pthread_create,
     (pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data),
     (thread, attributes, run, data))
/* clang-format on */

uint64_t __real_vlhgc_system_memory_bytes(const char *root);
uint64_t __wrap_vlhgc_system_memory_bytes(const char *root) {
    return __real_vlhgc_system_memory_bytes(system_root ? system_root : root);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
