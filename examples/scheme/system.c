/* The primitives of time, the process and the collector. */
#include "../common/program.h"
#include "host.h"
#include "port.h"
#include "program.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <vlhgc/weak.h>

char **command_line;

void finish(int status) {
    /* The program, or the loop that reads it, may have gone on after a write that failed. */
    bool complete = close_all_streams() && (status || output_is_complete("vlhgc-scheme"));
    heap_close();
    exit(complete || status ? status : EXIT_ERROR);
}

PRIMITIVE(end_process) {
    value v = count ? args[0] : TRUE;
    finish(is_fixnum(v) ? (int)(fixnum_of(v) & 0xff) : v == FALSE);
}

PRIMITIVE(strings) {
    char **texts = rt.primitive->variant ? host_environment() : command_line, **end = texts;
    value list = NIL;
    VLHGC_ROOTS(rt.m, &list);
    while (*end)
        end++;
    while (end-- != texts) {
        value string = make_string(*end, strlen(*end));
        list = cons(string, list);
    }
    return list;
}

PRIMITIVE(environment_variable) {
    const char *text = getenv(checked_text(args[0]));
    return text ? make_string(text, strlen(text)) : FALSE;
}

PRIMITIVE(read_clock) {
    struct timespec now;
    clock_gettime(rt.primitive->variant, &now);
    return rt.primitive->variant == CLOCK_REALTIME
               ? make_flonum((double)now.tv_sec + (double)now.tv_nsec / 1e9)
               : fixnum((int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000);
}

PRIMITIVE(is_interactive) {
    return boolean(isatty(STDIN_FILENO));
}

PRIMITIVE(collect_garbage) {
    vlhgc_collect(rt.m, VLHGC_GLOBAL);
    vlhgc_run_finalizers(rt.m);
    return UNSPECIFIED;
}

PRIMITIVE(reserve) {
    keep_reserve();
    return UNSPECIFIED;
}

const struct primitive system_primitives[] = {
    {"emergency-exit", end_process, 0, 1, 0},
    {"command-line", strings, 0, 0, false},
    {"%environment", strings, 0, 0, true},
    {"get-environment-variable", environment_variable, 1, 1, 0},
    {"current-second", read_clock, 0, 0, CLOCK_REALTIME},
    {"current-jiffy", read_clock, 0, 0, CLOCK_MONOTONIC},
    {"%interactive?", is_interactive, 0, 0, 0},
    {"collect-garbage", collect_garbage, 0, 0, 0},
    {"%keep-reserve", reserve, 0, 0, 0},
    {0},
};
