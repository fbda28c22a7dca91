/* A program for memory checkers to look at. Its objects own memory from malloc in every way, and it
 * exits with its heap alive. Its argument may name a real mistake for it to make as well. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vlhgc/weak.h>

enum { OWNERS = 200, OWNED_BYTES = 24, MISLAID_BYTES = 777, GARBAGE_PER_OWNER = 500 };

struct owner {
    struct owner *next;
    void *memory;
};

static vlhgc_heap *heap;
static vlhgc_mutator *m;
static vlhgc_type owner_type;
static vlhgc_side_table *table;
static struct owner *owners;

static void finalize(vlhgc_mutator *mutator, void *address, void *data) {
    (void)mutator, (void)address;
    free(data);
}

/* Most of its frame is never written, and a conservative scan reads it. */
__attribute__((noinline)) static void add_owner(void) {
    struct owner *volatile frame[64];
    struct owner *owner = frame[0] = vlhgc_new(m, owner_type);
    if (!owner)
        abort();
    owner->memory = malloc(OWNED_BYTES);
    vlhgc_store(m, &owner->next, owners);
    owners = frame[0];
    if (!vlhgc_set_finalizer(m, owners, finalize, malloc(OWNED_BYTES)) ||
        !vlhgc_side_table_set(m, table, owners, malloc(OWNED_BYTES)))
        abort();
    for (int i = 0; i < GARBAGE_PER_OWNER; i++)
        vlhgc_new(m, owner_type);
}

/* NOLINTBEGIN(clang-analyzer-*): these are the mistakes */
__attribute__((noinline)) static void make_mistake(const char *name) {
    static void *(*volatile allocate)(size_t) = malloc;
    for (int i = 0; i < OWNERS && strcmp(name, "leak") == 0; i++)
        allocate(MISLAID_BYTES);
    if (strcmp(name, "unwritten") == 0) {
        int *number = allocate(sizeof *number);
        if (*number == 1)
            puts("one");
        free(number);
    }
}
/* NOLINTEND(clang-analyzer-*) */

int main(int argc, char **argv) {
    heap = vlhgc_heap_new("heap_limit=8M,eden_size=256K", NULL);
    if (!heap)
        return EXIT_FAILURE;
    owner_type = VLHGC_TYPE(heap, struct owner, next);
    table = vlhgc_side_table_new(heap, free);
    m = vlhgc_attach(heap);
    if (!table || !m || !vlhgc_root_slots(heap, "owners", &owners, 1))
        return EXIT_FAILURE;
    make_mistake(argc > 1 ? argv[1] : "");
    for (int i = 0; i < OWNERS; i++)
        add_owner();
    vlhgc_collect(m, VLHGC_MARK_INCREMENT);
    vlhgc_collect(m, VLHGC_GLOBAL);
    int count = 0;
    for (const struct owner *owner = owners; owner; owner = owner->next)
        count++;
    printf("%d owners\n", count);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
