/* The paths that name a program's open streams. They mean the same on every system. */
#ifndef VLHGC_LIB_SYSTEM_STREAMS_H
#define VLHGC_LIB_SYSTEM_STREAMS_H

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static inline int number_after(const char *prefix, const char *path) {
    enum { MOST_DIGITS = 9 };
    if (strncmp(path, prefix, strlen(prefix)) != 0)
        return -1;
    const char *number = path + strlen(prefix);
    size_t digits = strspn(number, "0123456789");
    return digits && digits <= MOST_DIGITS && !number[digits] ? (int)strtol(number, NULL, 10) : -1;
}

/* The descriptor that a path stands for; or -1. */
static inline int stream_named(const char *path) {
    if (strcmp(path, "/dev/stdout") == 0)
        return 1;
    if (strcmp(path, "/dev/stderr") == 0)
        return 2;
    int fd = number_after("/dev/fd/", path);
    return fd >= 0 ? fd : number_after("/proc/self/fd/", path);
}

/* The standard stream that writes to the file at `path`, whatever its name is; or -1. It needs
 * files to have numbers, which stat does not give on Windows. */
static inline int stream_writing_to(const char *path) {
    struct stat file, stream;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return -1;
    for (int fd = 1; fd <= 2; fd++)
        if (fstat(fd, &stream) == 0 && stream.st_dev == file.st_dev && stream.st_ino == file.st_ino)
            return fd;
    return -1;
}

#endif
