/* vlhgc-soak: runs the model over random plans for a given time. */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/clock.h"
#include "tests/heap/model/model.h"

enum { BAD_USAGE = 2, HANG_SECONDS = 300, PROGRESS_SECONDS = 60, NS_PER_SECOND = 1000000000 };

static const char usage[] =
    "Usage: vlhgc-soak [--seconds N] [--seed N]\n"
    "       vlhgc-soak --replay SEED\n"
    "Compares random programs with a model of their heaps, over random options, region sizes,\n"
    "threads and policies. It stops at the first failure, and prints the line that replays it.\n"
    "\n"
    "  --seconds N    how long to go on; 60 by default\n"
    "  --seed N       the first seed, which the next ones count up from; fresh by default\n"
    "  --replay SEED  run one seed in this process, as a debugger needs it\n"
    "\n"
    "$VLHGC_OPTIONS applies on top of each plan.\n";

struct totals {
    uint64_t seeds, cycles[VLHGC_GLOBAL + 1], shared, aborts, marks, objects;
};

static void run_seed(uint64_t seed, struct totals *totals) {
    struct plan plan = plan_from_seed(seed);
    struct tally tally = model_run(&plan);
    totals->seeds++;
    for (int kind = 0; kind <= VLHGC_GLOBAL; kind++)
        totals->cycles[kind] += tally.cycles[kind];
    totals->shared += tally.shared_cycles;
    totals->aborts += tally.aborts;
    totals->marks += tally.finished_marks;
    totals->objects += tally.compared_objects;
}

static void print_totals(const struct totals *totals) {
    const uint64_t *cycles = totals->cycles;
    printf("%" PRIu64 " seeds, %" PRIu64 " cycles (%" PRIu64 " partial, %" PRIu64
           " of them aborted; %" PRIu64 " increments of %" PRIu64 " marks; %" PRIu64
           " global; %" PRIu64 " with several workers), %" PRIu64 " objects compared\n",
           totals->seeds,
           cycles[VLHGC_PARTIAL] + cycles[VLHGC_MARK_INCREMENT] + cycles[VLHGC_GLOBAL],
           cycles[VLHGC_PARTIAL], totals->aborts, cycles[VLHGC_MARK_INCREMENT], totals->marks,
           cycles[VLHGC_GLOBAL], totals->shared, totals->objects);
    fflush(stdout);
}

/* In a process of its own, so that a crash or a hang is a failure like any other. */
static bool seed_passes(uint64_t seed, struct totals *shared_totals) {
    pid_t child = fork();
    if (child == 0) {
        alarm(HANG_SECONDS);
        run_seed(seed, shared_totals);
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        perror("vlhgc-soak");
        exit(EXIT_FAILURE);
    }
    if (WIFSIGNALED(status))
        printf("seed %" PRIu64 ": %s\n", seed, strsignal(WTERMSIG(status)));
    return status == 0;
}

static int soak(const char *program, uint64_t seed, uint64_t seconds) {
    struct totals *totals =
        mmap(NULL, sizeof *totals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (totals == MAP_FAILED) {
        perror("vlhgc-soak");
        return EXIT_FAILURE;
    }
    printf("first seed %" PRIu64 "\n", seed);
    fflush(stdout);
    uint64_t start_ns = clock_ns(), elapsed = 0, next_progress = PROGRESS_SECONDS;
    do {
        if (elapsed >= next_progress) {
            print_totals(totals);
            next_progress = elapsed + PROGRESS_SECONDS;
        }
        if (!seed_passes(seed, totals)) {
            print_totals(totals);
            printf("FAILED. Replay it with: %s --replay %" PRIu64 "\n", program, seed);
            return EXIT_FAILURE;
        }
        seed++;
        elapsed = (clock_ns() - start_ns) / NS_PER_SECOND;
    } while (elapsed < seconds);
    print_totals(totals);
    return EXIT_SUCCESS;
}

static int replay(uint64_t seed) {
    struct plan plan = plan_from_seed(seed);
    plan_print(&plan, stderr);
    struct totals totals = {0};
    run_seed(seed, &totals);
    print_totals(&totals);
    return EXIT_SUCCESS;
}

static uint64_t number(const char *text) {
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (errno || *end || *text < '0' || *text > '9') {
        fprintf(stderr, "vlhgc-soak: \"%s\" is not a whole number of 64 bits\n", text);
        exit(BAD_USAGE);
    }
    return value;
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"seconds", required_argument, NULL, 't'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"replay", required_argument, NULL, 'r'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    uint64_t seconds = 60, seed = clock_ns();
    bool replaying = false;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 't') {
            seconds = number(optarg);
        } else if (option == 's' || option == 'r') {
            seed = number(optarg);
            replaying = option == 'r';
        } else {
            fputs(usage, option == 'h' ? stdout : stderr);
            return option == 'h' ? EXIT_SUCCESS : BAD_USAGE;
        }
    }
    if (optind < argc) {
        fputs(usage, stderr);
        return BAD_USAGE;
    }
    return replaying ? replay(seed) : soak(argv[0], seed, seconds);
}
