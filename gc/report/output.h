/* A buffered file that never harms the program, and JSON without printf, which is slow and follows
 * the locale.
 *
 * Every JSON value is written with a comma after it, and closing a list or an object takes the
 * last comma back. So no caller has to know which item is the first. */
#ifndef VLHGC_REPORT_OUTPUT_H
#define VLHGC_REPORT_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct output {
    int fd;    /* -1 once a write has failed, which gave one warning */
    char *top; /* of the text that waits in the buffer */
    char buffer[128 << 10];
    char path[];
};

/* Opens a log, with the process id for each %p. NULL if `pattern` is empty, and after a
 * warning. The other two accept NULL; closing drops the text that waits. */
struct output *vlhgc_output_open(const char *pattern);
void vlhgc_output_flush(struct output *out);
void vlhgc_output_close(struct output *out);

/* Where to write at most `bytes`, which fit the buffer. The caller then advances `top`. */
static inline char *output_room(struct output *out, size_t bytes) {
    if (bytes > (size_t)(out->buffer + sizeof out->buffer - out->top))
        vlhgc_output_flush(out);
    return out->top;
}

/* Returns the end of the copy. */
static inline char *put_bytes(char *to, const char *from, size_t bytes) {
    return (char *)memcpy(to, from, bytes) + bytes;
}

static inline char *put_text(char *to, const char *text) {
    return put_bytes(to, text, strlen(text));
}

static inline void output_text(struct output *out, const char *text) {
    size_t bytes = strlen(text);
    out->top = put_bytes(output_room(out, bytes), text, bytes);
}

/* One member of a struct. A table of them ends with an entry without a key. */
struct json_field {
    const char *key; /* with its quotes and colon */
    size_t key_bytes, offset;
    enum { JSON_BOOL, JSON_U32, JSON_U64, JSON_I64, JSON_DOUBLE } type;
};

/* Writes members of the struct at `base` into an open object. */
void vlhgc_json_fields(struct output *out, const struct json_field *fields, const void *base);
void vlhgc_json_integer(struct output *out, uint64_t value);
void vlhgc_json_real(struct output *out, double value);       /* to six decimals, from 0 to 1e12 */
void vlhgc_json_string(struct output *out, const char *text); /* what is not UTF-8 becomes U+FFFD */

/* The buffer is flushed only to make room for more text, so the last character is still in it. */
static inline void json_close(struct output *out, const char *ending) {
    out->top -= out->top[-1] == ',';
    output_text(out, ending);
}

#endif
