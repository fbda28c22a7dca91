/* The table that drives the parser, its errors and `help`. */
#ifndef VLHGC_OPTIONS_TABLE_H
#define VLHGC_OPTIONS_TABLE_H

#include <stdbool.h>
#include <stddef.h>

enum option_kind {
    OPTION_COUNT,
    OPTION_SIZE,
    OPTION_POWER_OF_TWO, /* a size */
    OPTION_TIME,
    OPTION_SHARE,
    OPTION_SWITCH,
    OPTION_CHOICE,
    OPTION_PATH
};

enum option_life { FIXED, ADJUSTABLE };

/* Values are spelled as a user would, so that what `help` prints is what the parser applies.
 * An option accepts `auto` if that is its default. */
struct option_entry {
    const char *name;
    size_t offset; /* in struct options */
    enum option_kind kind;
    enum option_life life;
    const char *initial;
    const char *accepts[4]; /* the least and the most; or the choices, in the order of their enum */
    const char *meaning;
};

/* Ends with an entry that has no name. */
extern const struct option_entry vlhgc_option_table[];

#endif
