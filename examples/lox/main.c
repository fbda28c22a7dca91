/* vlhgc-lox: runs a file, or what is typed at it. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "../common/program.h"
#include "scanner.h"
#include "vm.h"

enum { MAX_SOURCE_MIB = 64, MAX_SOURCE_BYTES = MAX_SOURCE_MIB << 20 };

static const char usage[] =
    "Usage: vlhgc-lox [FILE]\n"
    "Runs a program in Lox, the language of Crafting Interpreters, on a libvlhgc heap.\n"
    "With no FILE, runs each statement as it is typed.\n"
    "\n"
    "  --help     print this text\n"
    "  --version  print the version\n"
    "\n"
    "VLHGC_OPTIONS sets the heap's options; VLHGC_OPTIONS=help lists them.\n"
    "Exit status: 64 bad usage or options, 65 compile error, 70 run-time error, 74 I/O error.\n";

struct source {
    FILE *file;
    char *text;
    size_t length, capacity;
    bool has_started, after_return;
};

/* CRLF and CR read as LF, so even a string of several lines is the same however it was saved. */
static int read_byte(struct source *source) {
    int byte = getc_unlocked(source->file);
    if (byte == '\n' && source->after_return)
        byte = getc_unlocked(source->file);
    source->after_return = byte == '\r';
    return source->after_return ? '\n' : byte;
}

/* Appends the next line, without a byte-order mark. Returns an exit status. */
static int read_line(struct source *source) {
    for (int byte = 0; byte != '\n' && (byte = read_byte(source)) != EOF;) {
        if (source->length == MAX_SOURCE_BYTES) {
            fprintf(stderr, "Can't compile more than %d MiB at once.\n", MAX_SOURCE_MIB);
            return LOX_COMPILE_ERROR;
        }
        if (source->length == source->capacity) {
            char *larger = realloc(source->text, source->capacity = 2 * source->capacity + BUFSIZ);
            if (!larger) {
                fputs("Out of memory.\n", stderr);
                return LOX_RUNTIME_ERROR;
            }
            source->text = larger;
        }
        source->text[source->length++] = (char)byte;
        if (!source->has_started && source->length == 3 && !memcmp(source->text, "\xEF\xBB\xBF", 3))
            source->length = 0;
    }
    source->has_started = true;
    return ferror(source->file) ? STATUS_IO_ERROR : LOX_OK;
}

static int run_source(struct vm *vm, const struct source *source) {
    return source->length ? (int)lox_run(vm, source->text, source->length) : LOX_OK;
}

static int run_file(struct vm *vm, const char *path) {
    struct source source = {.file = fopen(path, "r")};
    if (!source.file) {
        fprintf(stderr, "Could not open file \"%s\": %s.\n", path, strerror(errno));
        return STATUS_IO_ERROR;
    }
    int status = LOX_OK;
    while (status == LOX_OK && !feof(source.file))
        status = read_line(&source);
    if (status == STATUS_IO_ERROR)
        fprintf(stderr, "Could not read file \"%s\": %s.\n", path, strerror(errno));
    fclose(source.file);
    if (status == LOX_OK)
        status = run_source(vm, &source);
    free(source.text);
    return status;
}

/* How far an entry of the REPL has been scanned, and what is open there. */
struct entry_state {
    size_t scanned;
    long brackets;
    bool in_string;
};

static bool is_unfinished(const struct source *source, struct entry_state *state) {
    struct scanner scanner = {source->text + state->scanned, source->text + source->length, 1};
    state->scanned = source->length;
    if (state->in_string) {
        const char *quote = memchr(scanner.next, '"', (size_t)(scanner.end - scanner.next));
        if (!quote)
            return true;
        scanner.next = quote + 1;
        state->in_string = false;
    }
    for (int kind; (kind = scan(&scanner).kind) != TOKEN_END;) {
        state->brackets += (kind == '(' || kind == '{') - (kind == ')' || kind == '}');
        state->in_string = kind == TOKEN_OPEN_STRING;
    }
    return state->in_string || state->brackets > 0;
}

static int read_entry(struct source *source, bool prompt) {
    struct entry_state state = {0};
    source->length = 0;
    int status;
    do {
        if (prompt)
            fputs(source->length ? ". " : "> ", stdout);
        fflush(stdout);
        status = read_line(source);
    } while (status == LOX_OK && !feof(source->file) && is_unfinished(source, &state));
    return status;
}

static int run_repl(struct vm *vm) {
    struct source source = {.file = stdin};
    bool prompt = isatty(STDIN_FILENO);
    int status = LOX_OK;
    while (!feof(stdin) && (status = read_entry(&source, prompt)) == LOX_OK)
        run_source(vm, &source);
    if (status == STATUS_IO_ERROR)
        perror("Could not read the input");
    if (prompt)
        putchar('\n');
    free(source.text);
    return status;
}

static int run(int argc, char **argv) {
    const char *argument = argc == 2 ? argv[1] : "";
    if (strcmp(argument, "--help") == 0) {
        fputs(usage, stdout);
        return LOX_OK;
    }
    if (strcmp(argument, "--version") == 0) {
        print_version("vlhgc-lox");
        return LOX_OK;
    }
    if (argc > 2 || argument[0] == '-') {
        fputs(usage, stderr);
        return STATUS_USAGE;
    }
    vlhgc_error error;
    struct vm *vm = lox_new(NULL, &error);
    if (!vm) {
        fprintf(stderr, "vlhgc-lox: %s\n", error.message);
        return STATUS_USAGE;
    }
    int status = argc == 2 ? run_file(vm, argument) : run_repl(vm);
    fflush(stdout); /* before the heap's summary */
    lox_free(vm);
    return status;
}

int main(int argc, char **argv) {
    start_program();
    int status = run(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fputs("Could not write the output.\n", stderr);
    return status ? status : STATUS_IO_ERROR;
}
