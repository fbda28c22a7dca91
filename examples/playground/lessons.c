/* All the lessons in one program, so that the page holds the collector once for them. The build
 * renames each one's `main`, and the first argument says which to run. */
#include <stdio.h>
#include <string.h>

int ageing_main(void), barrier_main(void), abort_main(void), overflow_main(void);
int marking_main(void), contest_main(void);
int choosing_main(int argc, char **argv), mistakes_main(int argc, char **argv);

static const struct {
    const char *name;
    int (*plain)(void);
    int (*with_arguments)(int argc, char **argv);
} lessons[] = {
    {"ageing", .plain = ageing_main},
    {"barrier", .plain = barrier_main},
    {"choosing", .with_arguments = choosing_main},
    {"abort", .plain = abort_main},
    {"overflow", .plain = overflow_main},
    {"marking", .plain = marking_main},
    {"mistakes", .with_arguments = mistakes_main},
    {"contest", .plain = contest_main},
};

int main(int argc, char **argv) {
    for (size_t i = 0; argc > 1 && i < sizeof lessons / sizeof *lessons; i++)
        if (strcmp(argv[1], lessons[i].name) == 0)
            return lessons[i].plain ? lessons[i].plain()
                                    : lessons[i].with_arguments(argc - 1, argv + 1);
    fputs("There is no such lesson.\n", stderr);
    return 2;
}
