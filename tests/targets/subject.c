/* What the tests of a target have it do, beside running the interpreters. Check is not built for
 * the targets, so this program only acts, and a test on the host judges what it prints. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <vlhgc/threads.h>
#if __has_include(<sys/resource.h>)
#include <sys/resource.h>
#endif

#include "lib/system.h"
#include "tests/heap/model/model.h"

struct cell {
    struct cell *next;
    uint64_t number;
};

static vlhgc_heap *heap;
static vlhgc_mutator *m;
static vlhgc_type cell_type;

static void give_up(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(EXIT_FAILURE);
}

static void open_heap(void) {
    vlhgc_error error;
    heap = vlhgc_heap_new("heap_limit=16M", &error);
    if (!heap)
        give_up(error.message);
    cell_type = VLHGC_TYPE(heap, struct cell, next);
    m = vlhgc_attach(heap);
}

static struct cell *new_cell(uint64_t number) {
    struct cell *cell = vlhgc_new(m, cell_type);
    if (!cell)
        give_up("the heap is full");
    cell->number = number;
    return cell;
}

/* ---- The model ---- */

static unsigned fit_to_system(struct plan *plan) {
    unsigned barred_paths = 0;
    if (!vlhgc_system.has_threads) {
        size_t length = strlen(plan->options);
        snprintf(plan->options + length, sizeof plan->options - length, ",workers=1");
        plan->threads = 1;
        barred_paths |= 1U << SHARED_REGION;
    }
    if (!vlhgc_system.has_fork) {
        plan->forks = false;
        barred_paths |= 1U << COLLECTED_INHERITED;
    }
    plan->conservative = plan->conservative && vlhgc_system.has_readable_stacks;
    return barred_paths;
}

/* The file has a plan, and gets a tally. Both are laid out alike on all targets. */
static void run_model(const char *path) {
    struct plan plan;
    FILE *file = fopen(path, "rb");
    if (!file || fread(&plan, sizeof plan, 1, file) != 1 || fgetc(file) != EOF || fclose(file) != 0)
        give_up("cannot read the plan");
    unsigned barred_paths = fit_to_system(&plan);
    struct tally tally = model_run(&plan);
    tally.barred_paths = barred_paths;
    file = fopen(path, "wb");
    if (!file || fwrite(&tally, sizeof tally, 1, file) != 1 || fclose(file) != 0)
        give_up("cannot write the tally");
}

/* ---- A stack that grows ---- */

enum { FRAME_BYTES = 1000, FRAMES = 1500, FRAMES_PER_COLLECTION = 37, FIRST_STACK_BYTES = 1 << 18 };

/* Each frame has the only reference to its cell. The rest of it is never written. */
__attribute__((noinline)) static uint64_t descend(uint64_t depth) {
    struct cell *volatile frame[FRAME_BYTES / sizeof(struct cell *)];
    frame[0] = new_cell(depth);
    if (depth % FRAMES_PER_COLLECTION == 0)
        vlhgc_collect(m, VLHGC_PARTIAL);
    uint64_t below = depth < FRAMES ? descend(depth + 1) : 0;
    return below + frame[0]->number;
}

static void grow_the_stack(void) {
#ifdef RLIMIT_STACK
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    setrlimit(RLIMIT_STACK, &(struct rlimit){FIRST_STACK_BYTES, limit.rlim_max});
    open_heap();
    setrlimit(RLIMIT_STACK, &limit);
#else
    open_heap();
#endif
    printf("%" PRIu64 "\n", descend(1));
    vlhgc_heap_free(heap);
}

/* ---- Shorter errands ---- */

/* It never frees the heap, so the end of a log is written at exit. */
static void print_around_a_collection(void) {
    open_heap();
    puts("before");
    fflush(stdout);
    vlhgc_collect(m, VLHGC_GLOBAL);
    puts("after");
    fflush(stdout);
}

static void read_a_stale_object(void) {
    open_heap();
    const volatile struct cell *unrooted = new_cell(1);
    new_cell(2);
    puts("before");
    fflush(stdout);
    const volatile struct cell *next = unrooted->next;
    printf("it read %" PRIu64 "\n", next ? next->number : 0);
}

static void prepare_a_fork(void) {
    open_heap();
    vlhgc_fork_prepare(m);
    vlhgc_fork_parent(m);
}

static void print_traits(void) {
    printf("%s%s%s\n", vlhgc_system.has_threads ? " threads" : "",
           vlhgc_system.has_fork ? " fork" : "", vlhgc_system.has_readable_stacks ? " stacks" : "");
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } errands[] = {{"stack", grow_the_stack},
                   {"print", print_around_a_collection},
                   {"stale", read_a_stale_object},
                   {"fork", prepare_a_fork},
                   {"traits", print_traits}};
    if (argc == 3 && strcmp(argv[1], "model") == 0) {
        run_model(argv[2]);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; argc == 2 && i < sizeof errands / sizeof *errands; i++) {
        if (strcmp(argv[1], errands[i].name) == 0) {
            errands[i].run();
            return EXIT_SUCCESS;
        }
    }
    give_up("Usage: target-subject model FILE | stack | print | stale | fork | traits");
}
