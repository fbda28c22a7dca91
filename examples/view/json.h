/* Checks JSON text, and finds its parts where they lie. Text ends with a NUL. */
#ifndef VIEW_JSON_H
#define VIEW_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { JSON_MAX_DEPTH = 32 };

enum json_verdict { JSON_VALID, JSON_UNFINISHED, JSON_TOO_DEEP, JSON_INVALID };

/* Whether the `bytes` at `text` are one value, by RFC 8259, or could still become one. */
enum json_verdict json_check(const char *text, size_t bytes);

/* The rest take a pointer to the first character of a value in valid text. They accept NULL, and
 * answer NULL or false where the value has no such part. */

const char *json_end(const char *value);

/* The items of a list; in an object, keys and values in turn. */
const char *json_first(const char *value);
const char *json_next(const char *item);

/* Looks up each of `names`, which ends with NULL, in one pass. */
void json_members(const char *object, const char *const *names, const char **values);

bool json_is_string(const char *value, const char *text);
bool json_is_number(const char *value);

/* Reads a whole number below `limit`. */
bool json_index(const char *value, size_t limit, size_t *index);

/* Writes any bytes as a string that is also safe inside an HTML script element. */
void json_write_string(FILE *out, const char *text, size_t bytes);

#endif
