/* Opening and writing the logs' files. */
#include "gc/report/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/system.h"

static void warn(const char *path, int error) {
    fprintf(stderr, "vlhgc: warning: cannot write the log %s: %s\n", path,
            error == EWOULDBLOCK ? "another log is being written to it" : strerror(error));
}

static void expand_path(char *path, const char *pattern) {
    for (const char *mark; (mark = strstr(pattern, "%p")); pattern = mark + 2)
        path += sprintf(path, "%.*s%d", (int)(mark - pattern), pattern, vlhgc_system_process_id());
    memcpy(path, pattern, strlen(pattern) + 1);
}

struct output *vlhgc_output_open(const char *pattern) {
    if (!*pattern)
        return NULL;
    enum { MOST_GROWTH = 5 }; /* the two bytes of %p become up to ten digits */
    struct output *out = malloc(sizeof *out + strlen(pattern) * MOST_GROWTH + 1);
    if (!out) {
        warn(pattern, ENOMEM);
        return NULL;
    }
    expand_path(out->path, pattern);
    out->top = out->buffer;
    out->fd = vlhgc_system_open_log(out->path);
    if (out->fd >= 0)
        return out;
    warn(out->path, errno);
    vlhgc_output_close(out);
    return NULL;
}

void vlhgc_output_flush(struct output *out) {
    if (!out)
        return;
    const char *end = out->top;
    out->top = out->buffer;
    if (out->fd < 0 || end == out->buffer)
        return;
    int program_errno = errno;
    int error = vlhgc_system_write_log(out->fd, out->buffer, (size_t)(end - out->buffer));
    if (error) {
        warn(out->path, error);
        vlhgc_system_close_log(out->fd);
        out->fd = -1;
    }
    errno = program_errno;
}

void vlhgc_output_close(struct output *out) {
    if (out && out->fd >= 0)
        vlhgc_system_close_log(out->fd);
    free(out);
}
