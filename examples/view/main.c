/* vlhgc-view: turns one or two event logs into a page that needs no other file and no network. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../common/program.h"
#include "log.h"
#include "pack.h"

enum { EXIT_USAGE = 2, MAX_LOGS = 2 };

/* All of the page but its data, which follows it. `assemble` makes this from the folder page/. */
extern const unsigned char view_page[];

static const char usage[] = "Usage: vlhgc-view LOG [LOG2] -o PAGE.html\n";
static const char help[] =
    "Turns an event log of libvlhgc into one page that opens offline.\n"
    "With two logs, the page shows them side by side.\n"
    "\n"
    "  -o, --output=FILE  the page to write\n"
    "      --help         print this text\n"
    "      --version      print the release\n"
    "\n"
    "Any program that uses the library writes a log under VLHGC_OPTIONS=log=PATH.\n"
    "In a tiny heap, add log_level=objects to follow single objects and stores.\n"
    "\n"
    "Exit status: 0 on success, 1 if a file is refused or cannot be used, 2 on a wrong call.\n";

static bool fail(const char *path, const char *reason) {
    fprintf(stderr, "vlhgc-view: %s: %s\n", path, reason);
    return false;
}

/* Windows gives every file the number 0. */
static bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino && first.st_ino != 0;
}

/* `vlhgc-view a.log -o b.log` is an easy slip, and a run may be hard to repeat. */
static bool holds_log(const char *path) {
    char text[32] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    bool found = fgets(text, sizeof text, file) && strstr(text, "{\"event\":\"start\"");
    fclose(file);
    return found;
}

static bool add_log(FILE *page, const char *path, const char *name) {
    FILE *in = fopen(path, "r");
    if (!in)
        return fail(path, strerror(errno));
    struct log_result result = log_convert(in, name, page);
    fclose(in);
    if (result.error) {
        fprintf(stderr, "vlhgc-view: %s: line %zu: %s\n", path, result.line, result.error);
        return false;
    }
    if (result.cut_line)
        fprintf(stderr, "vlhgc-view: %s: line %zu is cut off; the page shows what comes before\n",
                path, result.cut_line);
    if (result.details_left_out)
        fprintf(stderr, "vlhgc-view: %s: the page follows objects for the first %d events only\n",
                path, LOG_MAX_DETAILS);
    return true;
}

static bool save(struct text *page, const char *path) {
    text_flush(page);
    FILE *out = fopen(path, "w");
    if (!out)
        return fail(path, strerror(errno));
    bool written = fwrite(page->data, 1, page->bytes, out) == page->bytes;
    return (fclose(out) == 0 && written) || fail(path, strerror(errno));
}

/* The page is made in memory, so that a refused log leaves an earlier page as it was. */
static bool make_page(char **logs, int count, const char *path) {
    if (holds_log(path) || same_file(logs[0], path) || same_file(logs[count - 1], path))
        return fail(path, "the page would overwrite a log");
    bool need_folders = count > 1 && strcmp(file_name_of(logs[0]), file_name_of(logs[1])) == 0;
    struct text page;
    text_open(&page);
    fputs((const char *)view_page, page.file);
    bool ok = true;
    for (int i = 0; i < count && ok; i++)
        ok = add_log(page.file, logs[i], need_folders ? logs[i] : file_name_of(logs[i]));
    ok = ok && save(&page, path);
    text_free(&page);
    return ok;
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {0}};
    const char *output = NULL;
    start_program();
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        if (option == 'h')
            printf("%s%s", usage, help);
        if (option == 'V')
            print_version("vlhgc-view");
        if (option == 'h' || option == 'V')
            return output_is_complete("vlhgc-view") ? EXIT_SUCCESS : EXIT_FAILURE;
        if (option != 'o') {
            fputs(usage, stderr);
            return EXIT_USAGE;
        }
        output = optarg;
    }
    int count = argc - optind;
    if (count < 1 || count > MAX_LOGS || !output) {
        fprintf(stderr, "vlhgc-view: %s\n%s",
                count < 1 || count > MAX_LOGS ? "give one log or two" : "name the page with -o",
                usage);
        return EXIT_USAGE;
    }
    return make_page(argv + optind, count, output) ? EXIT_SUCCESS : EXIT_FAILURE;
}
