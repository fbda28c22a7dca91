/* The parser of option strings. It uses nothing of the C library that depends on the locale. */
#include "gc/options/options.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "gc/options/table.h"
#include "lib/atomic.h"

#define SEPARATORS ", \t\r\n"
enum { MAX_TEXT_BYTES = 16384, MAX_SHOWN_BYTES = 64, RANGE_BYTES = 96 };

/* A piece of the option string. */
struct span {
    const char *start;
    size_t length;
};

/* The arguments for "%.*s". */
#define SHOWN(span) \
    (int)((span).length < MAX_SHOWN_BYTES ? (span).length : MAX_SHOWN_BYTES), (span).start

static struct span span_of(const char *text) {
    return (struct span){text, strlen(text)};
}

static bool equals(struct span span, const char *word) {
    return strlen(word) == span.length && memcmp(span.start, word, span.length) == 0;
}

static int lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Whether `text` starts with the span, in either case. */
static bool begins(const char *text, struct span span) {
    for (size_t i = 0; i < span.length; i++)
        if (text[i] != lower_case(span.start[i]))
            return false;
    return true;
}

static bool spells(struct span span, const char *word) {
    return strlen(word) == span.length && begins(word, span);
}

/* The place of `span`, in either case, among words that end with NULL; or -1. */
static int index_of(struct span span, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (spells(span, words[i]))
            return i;
    return -1;
}

/* ---- Values ---- */

/* What a unit multiplies by, or NAN. */
static double scale_of(enum option_kind kind, struct span unit) {
    if (kind == OPTION_TIME) {
        int power = index_of(unit, (const char *const[]){"ns", "us", "ms", "s", NULL});
        return power < 0 ? NAN : pow(1000, power);
    }
    if (unit.length == 0)
        return 1;
    if (kind != OPTION_SIZE && kind != OPTION_POWER_OF_TWO)
        return NAN;
    if (spells(unit, "b"))
        return 1;
    struct span letter = {unit.start, 1}, rest = {unit.start + 1, unit.length - 1};
    int power = index_of(letter, (const char *const[]){"k", "m", "g", NULL});
    if (power < 0 || index_of(rest, (const char *const[]){"", "b", "i", "ib", NULL}) < 0)
        return NAN;
    return pow(1024, power + 1);
}

/* Digits, perhaps with a point, and a unit; or NAN. Every range lies where doubles are exact. */
static double number_of(enum option_kind kind, struct span text) {
    double digits = 0, divisor = 1;
    bool point = false;
    size_t at = 0;
    for (; at < text.length; at++) {
        char c = text.start[at];
        if (c == '.' && !point && kind != OPTION_COUNT) {
            point = true;
        } else if (c >= '0' && c <= '9') {
            digits = digits * 10 + (c - '0');
            divisor *= point ? 10 : 1;
        } else {
            break;
        }
    }
    double scale = scale_of(kind, (struct span){text.start + at, text.length - at});
    bool part_of_a_byte = point && scale == 1 && kind != OPTION_SHARE;
    return at == (size_t)point || part_of_a_byte ? NAN : digits * scale / divisor;
}

static bool accepts_auto(const struct option_entry *option) {
    return strcmp(option->initial, "auto") == 0;
}

static bool set_number(const struct option_entry *option, void *field, struct span value) {
    if (accepts_auto(option) && spells(value, "auto")) {
        if (option->kind == OPTION_SHARE)
            *(double *)field = SHARE_AUTO;
        else
            *(uint64_t *)field = OPTION_AUTO;
        return true;
    }
    double number = number_of(option->kind, value);
    if (!(number >= number_of(option->kind, span_of(option->accepts[0])) &&
          number <= number_of(option->kind, span_of(option->accepts[1]))))
        return false;
    if (option->kind == OPTION_SHARE) {
        *(double *)field = number;
        return true;
    }
    uint64_t whole = *(uint64_t *)field = (uint64_t)number;
    return option->kind != OPTION_POWER_OF_TWO || (whole & (whole - 1)) == 0;
}

static bool set(struct options *options, const struct option_entry *option, struct span value) {
    static const char *const off_and_on[] = {"off", "on", "false", "true", "no",
                                             "yes", "0",  "1",     NULL};
    void *field = (char *)options + option->offset;
    int index;
    switch (option->kind) {
    case OPTION_SWITCH:
        index = index_of(value, off_and_on);
        *(bool *)field = index % 2 == 1;
        return index >= 0;
    case OPTION_CHOICE:
        index = index_of(value, option->accepts);
        if (index >= 0)
            *(uint64_t *)field = (uint64_t)index;
        return index >= 0;
    case OPTION_PATH:
        return snprintf(field, PATH_BYTES, "%.*s", (int)value.length, value.start) < PATH_BYTES;
    default:
        return set_number(option, field, value);
    }
}

/* ---- Errors and help ---- */

static const char *describe_range(const struct option_entry *option, char range[RANGE_BYTES]) {
    static const char *const nouns[] = {
        [OPTION_COUNT] = "a whole number",
        [OPTION_SIZE] = "a size",
        [OPTION_POWER_OF_TWO] = "a power of two",
        [OPTION_TIME] = "a time (us, ms or s)",
        [OPTION_SHARE] = "a number",
    };
    const char *const *words = option->accepts;
    if (option->kind == OPTION_SWITCH)
        return "on or off";
    if (option->kind == OPTION_PATH)
        snprintf(range, RANGE_BYTES, "a path of up to %d bytes", PATH_BYTES - 1);
    else if (option->kind == OPTION_CHOICE && words[2])
        snprintf(range, RANGE_BYTES, "%s, %s or %s", words[0], words[1], words[2]);
    else if (option->kind == OPTION_CHOICE)
        snprintf(range, RANGE_BYTES, "%s or %s", words[0], words[1]);
    else
        snprintf(range, RANGE_BYTES, "%s from %s to %s%s", nouns[option->kind], words[0], words[1],
                 accepts_auto(option) ? ", or auto" : "");
    return range;
}

static void print_help(void) {
    fputs("libvlhgc's options are name=value pairs, separated by commas or spaces. Sizes take\n"
          "K, M or G. vlhgc_configure can change the adjustable ones in a running heap.\n\n",
          stderr);
    char range[RANGE_BYTES];
    for (const struct option_entry *option = vlhgc_option_table; option->name; option++)
        fprintf(stderr, "  %-18s %s\n  %-18s Takes %s. Default: %s.%s\n", option->name,
                option->meaning, "", describe_range(option, range),
                option->initial[0] ? option->initial : "none",
                option->life == ADJUSTABLE ? " Adjustable." : "");
    fprintf(stderr, "  %-18s Print this list.\n", "help");
}

/* Levenshtein's distance, one row at a time. */
static size_t distance(struct span typed, const char *name) {
    size_t length = typed.length < MAX_SHOWN_BYTES ? typed.length : MAX_SHOWN_BYTES;
    size_t row[MAX_SHOWN_BYTES + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (lower_case(typed.start[i - 1]) != *name);
            size_t skipped = 1 + (row[i] < row[i - 1] ? row[i] : row[i - 1]);
            diagonal = row[i];
            row[i] = replaced < skipped ? replaced : skipped;
        }
    }
    return row[length];
}

static bool contains(const char *name, struct span part) {
    while (*name && !begins(name, part))
        name++;
    return *name;
}

/* The option of this name, or else the nearest. A name that contains the typed one comes first:
 * by edits alone, "heap" is nearer to "log" than to "heap_limit". */
static const struct option_entry *nearest(struct span typed) {
    const struct option_entry *best = vlhgc_option_table;
    size_t least = SIZE_MAX;
    for (const struct option_entry *option = vlhgc_option_table; option->name && least; option++) {
        size_t cost =
            distance(typed, option->name) + (contains(option->name, typed) ? 0 : MAX_SHOWN_BYTES);
        if (cost < least) {
            best = option;
            least = cost;
        }
    }
    return best;
}

__attribute__((format(printf, 2, 3))) static bool fail(vlhgc_error *error, const char *format,
                                                       ...) {
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    for (char *c = error->message; *c; c++) /* it quotes the user, and may reach a terminal */
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    return false;
}

/* ---- The string ---- */

/* Takes the value at `*text`. Quotes let it hold separators. False if they do not enclose it. */
static bool take_value(const char **text, struct span *value) {
    char quote = **text;
    if (quote != '"' && quote != '\'') {
        *value = (struct span){*text, strcspn(*text, SEPARATORS)};
        *text += value->length;
        return true;
    }
    const char *end = strchr(*text + 1, quote);
    if (!end || strcspn(end + 1, SEPARATORS) > 0)
        return false;
    *value = (struct span){*text + 1, (size_t)(end - *text - 1)};
    *text = end + 1;
    return true;
}

/* Whether a path goes on with what looks like another option, as in "a:summary=on". */
static bool runs_into_an_option(struct span path) {
    for (size_t at = 0; at < path.length; at++) {
        if (path.start[at] == ';' && at + 1 == path.length)
            return true;
        if (!strchr(";:&|", path.start[at]))
            continue;
        struct span name = {path.start + at + 1, strcspn(path.start + at + 1, "=" SEPARATORS)};
        if (name.start[name.length] == '=' && spells(name, nearest(name)->name))
            return true;
    }
    return false;
}

/* Nearly any text is a path, so a slip would silently make a file with an odd name. This reads one
 * that has no quotes around it as it was most likely meant, or objects to it. A word that could be
 * a file's name gets only a warning, as programs may rely on that file. */
static bool review_path(const char *option, struct span *path, vlhgc_error *error) {
    static const char *const none[] = {"off", "false", "no", "none", NULL};
    static const char *const no_paths[] = {"on",   "true",   "yes",    "0", "1",
                                           "auto", "stdout", "stderr", "-", NULL};
    if (index_of(*path, none) >= 0)
        path->length = 0;
    if (index_of(*path, no_paths) >= 0)
        (void)fprintf(stderr,
                      "vlhgc: warning: option %s takes a path, such as gc.log or /dev/stdout. It "
                      "will write the file ./%.*s\n",
                      option, SHOWN(*path));
    if (runs_into_an_option(*path))
        return fail(error,
                    "bad value '%.*s' for option %s: options are separated by commas or spaces. "
                    "If that is all one path, put it in quotes",
                    SHOWN(*path), option);
    return true;
}

static bool take_option(struct options *options, const char **text, bool running,
                        vlhgc_error *error) {
    struct span name = {*text, strcspn(*text, "=" SEPARATORS)}, value = {"", 0};
    *text += name.length;
    bool has_value = **text == '=';
    *text += has_value;
    const char *unquoted = *text;
    if (has_value && !take_value(text, &value))
        return fail(error, "option %.*s: a value that starts with a quote must end with it",
                    SHOWN(name));
    if (spells(name, "help")) {
        print_help();
        return true;
    }
    const struct option_entry *option = nearest(name);
    char range[RANGE_BYTES];
    if (!equals(name, option->name))
        return fail(error,
                    "unknown option '%.*s': the nearest is %s, which takes %s ('help' lists all)",
                    SHOWN(name), option->name, describe_range(option, range));
    if (running && option->life != ADJUSTABLE)
        return fail(error, "option %s cannot be changed in a running heap", option->name);
    if (!has_value)
        return fail(error, "option %s needs '=' and a value, with no space: it takes %s",
                    option->name, describe_range(option, range));
    if (option->kind == OPTION_PATH && value.start == unquoted &&
        !review_path(option->name, &value, error))
        return false;
    if (!set(options, option, value))
        return fail(error, "bad value '%.*s' for option %s: it takes %s", SHOWN(value),
                    option->name, describe_range(option, range));
    return true;
}

void vlhgc_options_init(struct options *options) {
    memset(options, 0, sizeof *options);
    for (const struct option_entry *option = vlhgc_option_table; option->name; option++)
        set(options, option, span_of(option->initial));
}

bool vlhgc_options_parse(struct options *options, const char *text, bool running,
                         vlhgc_error *error) {
    if (!text)
        return true;
    if (strnlen(text, MAX_TEXT_BYTES + 1) > MAX_TEXT_BYTES)
        return fail(error, "the options are longer than the limit of %d bytes", MAX_TEXT_BYTES);
    while (*(text += strspn(text, SEPARATORS)))
        if (!take_option(options, &text, running, error))
            return false;
    return true;
}

void vlhgc_options_update(struct options *options, const struct options *changed) {
    store_word(&options->stress, changed->stress);
    store_word(&options->stress_seed, changed->stress_seed);
    for (size_t i = 0; i < offsetof(struct options, log); i++)
        if (((char *)options)[i] != ((const char *)changed)[i])
            ((char *)options)[i] = ((const char *)changed)[i];
}
