/* What the installed programs share: how each starts and ends, and what some C libraries lack. */
#ifndef EXAMPLES_COMMON_PROGRAM_H
#define EXAMPLES_COMMON_PROGRAM_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The statuses of BSD's sysexits.h. */
enum { STATUS_USAGE = 64, STATUS_BAD_DATA = 65, STATUS_NO_INPUT = 66, STATUS_IO_ERROR = 74 };

#ifdef _WIN32
#include <io.h>
#define NULL_DEVICE "NUL"
#define FOLDER_SEPARATORS "/\\:"
#define getc_unlocked getc
#define putc_unlocked putc
#else
#define NULL_DEVICE "/dev/null"
#define FOLDER_SEPARATORS "/"
#endif

/* A standard stream that is closed would lend its number to the next file that is opened, and its
 * text with it. So each gets a descriptor on which it fails just the same. */
static inline void plug_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        int copy = dup(fd);
        if (copy >= 0)
            close(copy);
        else if (errno == EBADF)
            (void)open(NULL_DEVICE, fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

/* On every system, files and streams then hold the same bytes. */
static inline void start_program(void) {
    plug_closed_streams();
#ifdef _WIN32
    _fmode = _O_BINARY;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (!isatty(fd))
            _setmode(fd, _O_BINARY);
#endif
}

/* Whether all of the standard output has been written. If not, it says so. */
static inline bool output_is_complete(const char *program) {
    errno = 0;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    fprintf(stderr, "%s: cannot write the output%s%s\n", program, errno ? ": " : "",
            errno ? strerror(errno) : "");
    return false;
}

static inline void print_version(const char *program) {
    printf("%s %s\n", program, PACKAGE_VERSION);
}

/* What follows the folders of a path. */
static inline const char *file_name_of(const char *path) {
    const char *name = strchr(path, '\0');
    while (name > path && !strchr(FOLDER_SEPARATORS, name[-1]))
        name--;
    return name;
}

/* So many bytes and a zero, which the caller frees; or NULL. */
static inline char *copy_of_text(const char *text, size_t bytes) {
    char *copy = calloc(bytes + 1, 1);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

#endif
