/* Runs a program as a user would, with its three streams in files. */
#include "tests/support/support.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127 };

const char *test_program(const char *name) {
    static char path[PATH_MAX];
    const char *folder = getenv("VLHGC_PROGRAMS");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : BUILD_DIR, name);
    return path;
}

struct test_run test_run(const char *options, const char *input, const char *const *argv) {
    char in[PATH_MAX], out[PATH_MAX], err[PATH_MAX];
    snprintf(in, sizeof in, "%s/.stdin", test_folder());
    snprintf(out, sizeof out, "%s/.stdout", test_folder());
    snprintf(err, sizeof err, "%s/.stderr", test_folder());
    FILE *file = fopen(in, "w");
    ck_assert(file && fputs(input ? input : "", file) != EOF && fclose(file) == 0);

    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        if (options)
            setenv("VLHGC_OPTIONS", options, 1);
        if (freopen(in, "r", stdin) && freopen(out, "w", stdout) && freopen(err, "w", stderr))
            execvp(argv[0], (char *const *)argv);
        perror(argv[0]);
        fflush(stderr);
        _exit(CANNOT_RUN);
    }
    int status = 0;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    return (struct test_run){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = test_read(out),
        .err = test_read(err),
    };
}

void test_run_free(struct test_run *run) {
    free(run->out);
    free(run->err);
}
