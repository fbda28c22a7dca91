/* The model's failures, memory, random numbers and lock. */
#include "tests/heap/model/mirror.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Thread_local struct actor *this_actor;

uint64_t cycle_count(const struct model *model) {
    const uint64_t *cycles = model->tally.cycles;
    return cycles[VLHGC_PARTIAL] + cycles[VLHGC_MARK_INCREMENT] + cycles[VLHGC_GLOBAL];
}

_Noreturn void model_fail(const struct model *model, const struct node *node, const char *problem) {
    fprintf(stderr, "model: %s, in cycle %" PRIu64 "\n", problem, cycle_count(model));
    if (node)
        fprintf(stderr, "model: node %" PRIu64 " at %p has layout %d, %zu bytes and %zu slots\n",
                node->id, (void *)node->address, (int)node->layout, node->bytes, node->slot_count);
    if (node && node->variety)
        fprintf(stderr, "model: it is a row with showing %d, kind %u and grip %d\n",
                (int)node->variety->showing, node->variety->kind, (int)node->variety->grip);
    plan_print(model->plan, stderr);
    abort();
}

bool succeeded(struct model *model, bool success) {
    EXPECT(model, NULL, success || model->plan->memory_fails, "a call failed with memory to spare");
    return success;
}

/* The linker's --wrap does not reach the realloc inside the C library's reallocarray. Other systems
 * than Linux may lack that, and no test wraps their calls. */
void *resize(void *memory, size_t count, size_t bytes) {
#ifdef __linux__
    memory = reallocarray(memory, count ? count : 1, bytes);
#else
    memory = realloc(memory, (count ? count : 1) * bytes);
#endif
    if (!memory) {
        perror("model");
        abort();
    }
    return memory;
}

void *zeroed(size_t count, size_t bytes) {
    return memset(resize(NULL, count, bytes), 0, count * bytes);
}

void list_add(struct list *list, void *item) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 16;
        list->items = resize(list->items, list->capacity, sizeof item);
    }
    list->items[list->count++] = item;
}

uint64_t scramble(uint64_t number) {
    for (int round = 0; round < 3; round++)
        number = (number ^ number >> 29) * 0xd1342543de82ef95 + 1;
    return number ^ number >> 32;
}

size_t random_below(uint64_t *state, size_t bound) {
    return scramble(++*state) % bound;
}

void release_model(struct actor *actor) {
    pthread_mutex_unlock(&actor->model->lock);
}

/* No blocking section is needed, as whoever holds the lock is not waiting for a collection. */
void acquire_model(struct actor *actor) {
    pthread_mutex_lock(&actor->model->lock);
    memset(actor->arguments, 0, sizeof actor->arguments);
}
