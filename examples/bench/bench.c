/* vlhgc-bench: runs one workload on the collector that harness.h was given. */
#include <inttypes.h>
#include <stdbool.h>

#include "../common/program.h"
#include "arguments.h"
#include "lifetimes.h"
#include "structures.h"
#include "survivors.h"
#include "yardstick.h"

enum { MAX_HEAP_MIB = 256 << 10, MAX_SCALE = 1000, EXIT_USAGE = 2 };

static const char usage[] =
    "Usage: vlhgc-bench WORKLOAD HEAP_MIB SCALE\n"
    "Runs a workload, and prints its checksum, wall time and longest stall as a line of JSON.\n"
    "A HEAP_MIB of 0 leaves the limit to the collector. The exit status is 3 if memory runs out.\n"
    "\n"
    "  --list          Describe the workloads, in JSON.\n"
    "  $VLHGC_OPTIONS  Options for the collector; 'help' lists them.\n"
    "  $BENCH_STALLS   A file to write each stall to, in milliseconds.\n"
    "\n"
    "Workloads, with their peak live data (* times SCALE; the others just run longer):\n";

static const struct workload {
    const char *name, *suite;
    uint64_t (*run)(long scale);
    unsigned live_mib; /* at scale 1, with one header word for each object */
    bool live_scales;
    uint64_t checksum; /* at scale 1 */
    const char *about;
} workloads[] = {
    {"trees", "yardstick", trees, 24, false, 135091550, "binary trees, built bottom up"},
    {"gcbench", "yardstick", gcbench, 12, false, 116873575, "trees built in both directions"},
    {"lists", "yardstick", lists, 8, false, 37768979700000, "short-lived lists of boxes"},
    {"cache", "yardstick", cache, 111, true, 8052668146207867, "a huge table, written at random"},
    {"splay", "yardstick", splay, 38, true, 1073995676465257, "old nodes, constantly rewired"},
    {"graph", "yardstick", graph, 45, true, 9656514431330, "random edges between old objects"},
    {"fragment", "yardstick", fragment, 48, false, 321703807460, "sparse survivors of many sizes"},
    {"queue", "structures", queue, 41, true, 28125044999464, "a long first-in, first-out queue"},
    {"vectors", "structures", vectors, 48, false, 23408287416432, "arrays that grow by doubling"},
    {"immutable", "structures", immutable, 30, true, 60988526326, "versions of a persistent tree"},
    {"tables", "structures", tables, 27, true, 325795116098, "hash tables, large and small"},
    {"strings", "structures", strings, 29, true, 15025484034, "strings, cut and joined"},
    {"popular", "structures", popular, 39, true, 28034490181354, "a few objects that all point to"},
    {"leases", "lifetimes", leases, 125, true, 480267864751, "records that expire on time"},
    {"batches", "lifetimes", batches, 96, true, 408269051, "the last eight batches of rows"},
    {"recent", "lifetimes", recent, 69, true, 135576115291, "a cache that evicts its oldest"},
    {"payloads", "lifetimes", payloads, 47, true, 48702751825, "survivors, replaced at random"},
    {"documents", "survivors", documents, 52, true, 78088327744,
     "new versions that share old parts"},
    {"accounts", "survivors", accounts, 47, true, 16839946659286, "a hash map of small records"},
    {"quiet", "pauses", quiet, 204, true, 1125154302800, "young work beside idle old data"},
};
static const struct workload *const workloads_end =
    workloads + sizeof workloads / sizeof *workloads;

static void print_usage(FILE *to) {
    fputs(usage, to);
    for (const struct workload *w = workloads; w < workloads_end; w++)
        fprintf(to, "  %-10s %3u MiB%c  %s\n", w->name, w->live_mib, w->live_scales ? '*' : ' ',
                w->about);
}

static void print_list(void) {
    for (const struct workload *w = workloads; w < workloads_end; w++)
        printf("{\"name\": \"%s\", \"suite\": \"%s\", \"live_mib\": %u, \"live_scales\": %s, "
               "\"checksum\": %" PRIu64 "}\n",
               w->name, w->suite, w->live_mib, w->live_scales ? "true" : "false", w->checksum);
}

static bool write_stalls(const char *path) {
    FILE *file = fopen(path, "w");
    for (size_t i = 0; file && i < stall_count; i++)
        fprintf(file, "%.3f\n", stalls[i]);
    bool written = file && !ferror(file);
    if (file && fclose(file) == 0 && written)
        return true;
    perror(path);
    return false;
}

static int run(const char *name, const char *heap_text, const char *scale_text) {
    const struct workload *w = workloads;
    while (w < workloads_end && strcmp(w->name, name) != 0)
        w++;
    if (w == workloads_end) {
        fprintf(stderr, "vlhgc-bench: there is no workload '%s' (--help lists them)\n", name);
        return EXIT_USAGE;
    }
    long heap_mib, scale;
    if (!read_number("vlhgc-bench: HEAP_MIB", heap_text, 0, MAX_HEAP_MIB, &heap_mib) ||
        !read_number("vlhgc-bench: SCALE", scale_text, 1, MAX_SCALE, &scale))
        return EXIT_USAGE;

    heap_start((size_t)heap_mib << 20);
    double start = now_ms();
    uint64_t checksum = w->run(scale);
    printf("{\"checksum\": %" PRIu64 ", \"wall_ms\": %.1f, \"max_stall_ms\": %.2f}\n", checksum,
           now_ms() - start, max_stall);
    const char *path = getenv("BENCH_STALLS");
    return !path || write_stalls(path) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    start_program();
    int status = EXIT_SUCCESS;
    if (argc == 4) {
        status = run(argv[1], argv[2], argv[3]);
    } else if (argc == 2 && strcmp(argv[1], "--help") == 0) {
        print_usage(stdout);
    } else if (argc == 2 && strcmp(argv[1], "--list") == 0) {
        print_list();
    } else if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        print_version("vlhgc-bench");
    } else {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    return output_is_complete("vlhgc-bench") ? status : EXIT_FAILURE;
}
