/* Reads an event log, and turns it into the data of a page. */
#ifndef VIEW_LOG_H
#define VIEW_LOG_H

#include <stdio.h>

enum {
    LOG_MAX_LINE_BYTES = 64 << 20,
    LOG_MAX_REGIONS = 1 << 20,
    LOG_MAX_CYCLES = 1000000,
    LOG_MAX_PACKED_BYTES = 400 << 20, /* a browser holds no string much longer */
    LOG_MAX_DETAILS = 1000000         /* later events of log_level=objects are left out */
};

struct log_result {
    const char *error; /* NULL, or why `line` was refused */
    size_t line;
    size_t cut_line; /* the unfinished last line, or 0 */
    size_t details_left_out;
};

/* Writes one script element of JSON to `out`, unless the log is refused. page/log.js reads it. */
struct log_result log_convert(FILE *in, const char *name, FILE *out);

#endif
