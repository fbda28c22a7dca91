/* A stream whose text ends up in memory. After a flush, `*data` holds the `*bytes` that stand
 * before the stream's position, and the caller frees it once the stream is closed. */
#ifndef EXAMPLES_COMMON_MEMORY_FILE_H
#define EXAMPLES_COMMON_MEMORY_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
/* Windows has no such stream. Its nearest is a file that stays in the cache (T), and is deleted
 * when it is closed (D). */
#include <process.h>

static inline FILE *memory_file_open(char **data, size_t *bytes) {
    char prefix[32];
    snprintf(prefix, sizeof prefix, "vlhgc-%d-", _getpid());
    char *path = _tempnam(NULL, prefix);
    FILE *file = path ? fopen(path, "w+bTD") : NULL;
    free(path);
    *data = NULL;
    *bytes = 0;
    return file;
}

static inline bool memory_file_flush(FILE *file, char **data, size_t *bytes) {
    long end = ftell(file);
    char *larger = end < 0 || ferror(file) ? NULL : realloc(*data, (size_t)end + 1);
    if (!larger)
        return false;
    larger[end] = '\0';
    *data = larger;
    *bytes = (size_t)end;
    return fseek(file, 0, SEEK_SET) == 0 && fread(larger, 1, *bytes, file) == *bytes &&
           fseek(file, end, SEEK_SET) == 0;
}
#else
static inline FILE *memory_file_open(char **data, size_t *bytes) {
    return open_memstream(data, bytes);
}

static inline bool memory_file_flush(FILE *file, char **data, size_t *bytes) {
    (void)data, (void)bytes;
    return fflush(file) == 0 && !ferror(file);
}
#endif

#endif
