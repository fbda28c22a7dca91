/* Opening and writing the logs' files. */
#include "gc/report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void warn(const char *path, int error) {
    fprintf(stderr, "vlhgc: warning: cannot write the log %s: %s\n", path,
            error == EWOULDBLOCK ? "another log is being written to it" : strerror(error));
}

static void expand_path(char *path, const char *pattern) {
    for (const char *mark; (mark = strstr(pattern, "%p")); pattern = mark + 2)
        path += sprintf(path, "%.*s%d", (int)(mark - pattern), pattern, (int)getpid());
    memcpy(path, pattern, strlen(pattern) + 1);
}

/* Locks a regular file before emptying it, so that two heaps that were given one path do not mix
 * their lines. A file system without locks is no reason to refuse. */
static bool claim(int fd) {
    struct stat file;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return false;
    return ftruncate(fd, 0) == 0;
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
    out->fd = open(out->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (out->fd >= 0 && claim(out->fd))
        return out;
    warn(out->path, errno);
    vlhgc_output_close(out);
    return NULL;
}

/* Returns 0 or an errno value. */
static int write_all(int fd, const char *text, const char *end) {
    while (text < end) {
        ssize_t bytes = write(fd, text, (size_t)(end - text));
        if (bytes >= 0)
            text += bytes;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

/* A closed pipe and a limit on file size each raise a signal that would end the program. Both are
 * blocked for the write, and the one that it raised is taken back. */
void vlhgc_output_flush(struct output *out) {
    if (!out)
        return;
    const char *end = out->top;
    out->top = out->buffer;
    if (out->fd < 0 || end == out->buffer)
        return;
    int program_errno = errno;
    sigset_t fatal, program_mask;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &program_mask);
    int error = write_all(out->fd, out->buffer, end);
    if (error) {
        warn(out->path, error);
        close(out->fd);
        out->fd = -1;
    }
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0, 0});
    pthread_sigmask(SIG_SETMASK, &program_mask, NULL);
    errno = program_errno;
}

void vlhgc_output_close(struct output *out) {
    if (out && out->fd >= 0)
        close(out->fd);
    free(out);
}
