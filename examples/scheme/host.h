/* What the interpreter needs of a system beyond standard C. */
#ifndef SCHEME_HOST_H
#define SCHEME_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum char_class { ALPHABETIC, WHITESPACE, UPPER_CASE, LOWER_CASE };

/* Unicode's tables, for characters beyond ASCII. Each raises an error if there are none. */
uint32_t host_change_case(uint32_t code, bool to_upper);
bool host_is_of_class(uint32_t code, enum char_class class);

/* Whether a read would return at once. */
bool host_is_ready(FILE *file);

bool host_write(FILE *file, const void *data, size_t bytes);

bool host_is_absolute(const char *path);

char **host_environment(void);

/* The feature identifiers of R7RS that describe the system. It ends with NULL. */
extern const char *const host_features[];

#endif
