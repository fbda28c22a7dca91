/* vlhgc-scheme: an R7RS interpreter on libvlhgc. See docs/scheme.md. */
#include "../common/program.h"
#include "program.h"
#include "syntax.h"
#include "vm.h"

#include <stdio.h>
#include <string.h>

static const char usage[] =
    "Usage: vlhgc-scheme [FILE [ARGUMENT...]]\n"
    "Runs an R7RS Scheme program, or without FILE evaluates what standard input holds.\n"
    "\n"
    "  --help     show this text\n"
    "  --version  show the version\n"
    "\n"
    "$VLHGC_OPTIONS sets up the heap; VLHGC_OPTIONS=help lists its options.\n"
    "Exit status: 64 for bad usage, 66 if FILE cannot be opened, 70 after an uncaught error.\n";

static noreturn void run(const char *path) {
    jmp_buf on_error;
    vlhgc_root_mark roots = vlhgc_mark_roots(rt.m);
    rt.on_error = &on_error;
    if (setjmp(on_error)) {
        vlhgc_unwind_roots(rt.m, roots);
        value raised = rt.statics[RAISED];
        report(raised);
        finish(is(CONDITION, raised) && AS(condition, raised)->kind == FILE_ERROR ? EXIT_NO_INPUT
                                                                                  : EXIT_ERROR);
    }
    builtins_open();
    stack_open();
    if (path)
        read_program(path);
    vm_run(path ? "%run-program" : "%repl");
    finish(0);
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : NULL;
    start_program();
    if (path && (!strcmp(path, "--help") || !strcmp(path, "--version"))) {
        if (!strcmp(path, "--help"))
            fputs(usage, stdout);
        else
            print_version("vlhgc-scheme");
        return output_is_complete("vlhgc-scheme") ? 0 : EXIT_ERROR;
    }
    if (path && path[0] == '-') {
        fprintf(stderr, "vlhgc-scheme: unknown option %s\n%s", path, usage);
        return EXIT_USAGE;
    }
    vlhgc_error error;
    if (!heap_open(NULL, &error)) {
        fprintf(stderr, "vlhgc-scheme: %s\n", error.message);
        return EXIT_USAGE;
    }
    command_line = argv + (path != NULL);
    run(path);
}
