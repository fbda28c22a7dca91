/* A log can hold gigabytes and only a few values are wanted of each line, so no tree is built. */
#include "json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each check_ function advances `at` over what it accepts, and stops at the first fault. */
struct checker {
    const char *at;
    bool too_deep;
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *skip_space(const char *text) {
    while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n')
        text++;
    return text;
}

static bool take(struct checker *checker, char c) {
    bool found = *checker->at == c;
    checker->at += found;
    return found;
}

static bool take_token(struct checker *checker, char c) {
    checker->at = skip_space(checker->at);
    return take(checker, c);
}

static bool check_word(struct checker *checker, const char *word) {
    while (*word && take(checker, *word))
        word++;
    return !*word;
}

static bool check_digits(struct checker *checker) {
    const char *first = checker->at;
    while (is_digit(*checker->at))
        checker->at++;
    return checker->at > first;
}

static bool check_number(struct checker *checker) {
    take(checker, '-');
    if (!take(checker, '0') && !check_digits(checker))
        return false;
    if (take(checker, '.') && !check_digits(checker))
        return false;
    if (!take(checker, 'e') && !take(checker, 'E'))
        return true;
    if (!take(checker, '+'))
        take(checker, '-');
    return check_digits(checker);
}

static bool check_escape(struct checker *checker) {
    if (!take(checker, 'u'))
        return *checker->at && strchr("\"\\/bfnrt", *checker->at) && take(checker, *checker->at);
    for (int i = 0; i < 4; i++, checker->at++)
        if (!isxdigit((unsigned char)*checker->at))
            return false;
    return true;
}

static bool check_string(struct checker *checker) {
    if (!take_token(checker, '"'))
        return false;
    for (;;) {
        const char *at = checker->at;
        while ((unsigned char)*at >= ' ' && *at != '"' && *at != '\\')
            at++;
        checker->at = at;
        if (!take(checker, '\\'))
            return take(checker, '"');
        if (!check_escape(checker))
            return false;
    }
}

static bool check_value(struct checker *checker, int depth);

static bool check_items(struct checker *checker, int depth, char closing) {
    checker->too_deep = depth > JSON_MAX_DEPTH;
    if (checker->too_deep)
        return false;
    checker->at++;
    if (take_token(checker, closing))
        return true;
    do {
        if (closing == '}' && !(check_string(checker) && take_token(checker, ':')))
            return false;
        if (!check_value(checker, depth))
            return false;
    } while (take_token(checker, ','));
    return take(checker, closing);
}

static bool check_value(struct checker *checker, int depth) {
    checker->at = skip_space(checker->at);
    switch (*checker->at) {
    case '{':
        return check_items(checker, depth + 1, '}');
    case '[':
        return check_items(checker, depth + 1, ']');
    case '"':
        return check_string(checker);
    case 't':
        return check_word(checker, "true");
    case 'f':
        return check_word(checker, "false");
    case 'n':
        return check_word(checker, "null");
    default:
        return check_number(checker);
    }
}

enum json_verdict json_check(const char *text, size_t bytes) {
    struct checker checker = {text, false};
    if (check_value(&checker, 0))
        return skip_space(checker.at) == text + bytes ? JSON_VALID : JSON_INVALID;
    if (checker.too_deep)
        return JSON_TOO_DEEP;
    return checker.at == text + bytes ? JSON_UNFINISHED : JSON_INVALID;
}

const char *json_end(const char *value) {
    struct checker checker = {value, false};
    return value && check_value(&checker, 0) ? checker.at : NULL;
}

const char *json_first(const char *value) {
    if (!value || (*value != '[' && *value != '{'))
        return NULL;
    const char *item = skip_space(value + 1);
    return *item == ']' || *item == '}' ? NULL : item;
}

const char *json_next(const char *item) {
    const char *end = json_end(item);
    if (!end)
        return NULL;
    end = skip_space(end);
    return *end == ',' || *end == ':' ? skip_space(end + 1) : NULL;
}

void json_members(const char *object, const char *const *names, const char **values) {
    for (size_t i = 0; names[i]; i++)
        values[i] = NULL;
    if (!object || *object != '{')
        return;
    for (const char *key = json_first(object), *value; key; key = json_next(value)) {
        value = json_next(key);
        for (size_t i = 0; names[i]; i++)
            if (json_is_string(key, names[i]))
                values[i] = value;
    }
}

bool json_is_string(const char *value, const char *text) {
    if (!value || *value++ != '"')
        return false;
    for (; *text; text++, value++)
        if (*text != *value)
            return false;
    return *value == '"';
}

bool json_is_number(const char *value) {
    return value && (is_digit(*value) || *value == '-');
}

bool json_index(const char *value, size_t limit, size_t *index) {
    if (!value || !is_digit(*value))
        return false;
    char *end;
    *index = strtoull(value, &end, 10);
    return *index < limit && end == json_end(value);
}

void json_write_string(FILE *out, const char *text, size_t bytes) {
    putc('"', out);
    for (size_t i = 0; i < bytes; i++) {
        unsigned char c = (unsigned char)text[i];
        if (c == '"' || c == '\\')
            fprintf(out, "\\%c", c);
        else if (c < ' ' || c == '<')
            fprintf(out, "\\u%04x", c);
        else
            putc(c, out);
    }
    putc('"', out);
}
