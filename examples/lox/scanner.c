#include "scanner.h"

#include <stdbool.h>
#include <string.h>

/* In the order of their tokens. */
static const char keywords[][8] = {"and",   "else",   "false", "nil",  "or",  "super",
                                   "this",  "true",   "class", "for",  "fun", "if",
                                   "print", "return", "var",   "while"};

static char peek(const struct scanner *s, size_t ahead) {
    return (size_t)(s->end - s->next) > ahead ? s->next[ahead] : '\0';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
}

static void skip_while(struct scanner *s, bool (*wanted)(char)) {
    while (wanted(peek(s, 0)))
        s->next++;
}

static void skip_to(struct scanner *s, char stop) {
    for (; s->next < s->end && *s->next != stop; s->next++)
        s->line += *s->next == '\n';
}

static void skip_space(struct scanner *s) {
    for (;;) {
        char c = peek(s, 0);
        if (c == '/' && peek(s, 1) == '/') {
            skip_to(s, '\n');
        } else if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
            s->line += c == '\n';
            s->next++;
        } else {
            return;
        }
    }
}

static int scan_number(struct scanner *s) {
    skip_while(s, is_digit);
    if (peek(s, 0) == '.' && is_digit(peek(s, 1))) {
        s->next++;
        skip_while(s, is_digit);
    }
    return TOKEN_NUMBER;
}

static int scan_word(struct scanner *s) {
    const char *start = s->next;
    skip_while(s, is_word_character);
    size_t length = (size_t)(s->next - start);
    char word[sizeof *keywords] = {0};
    if (length >= sizeof word)
        return TOKEN_NAME;
    memcpy(word, start, length);
    for (int kind = TOKEN_AND; kind <= TOKEN_WHILE; kind++)
        if (memcmp(word, keywords[kind - TOKEN_AND], sizeof word) == 0)
            return kind;
    return TOKEN_NAME;
}

static int scan_kind(struct scanner *s) {
    if (s->next == s->end)
        return TOKEN_END;
    char c = *s->next;
    if (is_digit(c))
        return scan_number(s);
    if (is_word_character(c))
        return scan_word(s);

    s->next++;
    if (c == '"') {
        skip_to(s, '"');
        if (s->next == s->end)
            return TOKEN_OPEN_STRING;
        s->next++;
        return TOKEN_STRING;
    }
    if (!c || !strchr("(){},.;+-*/=!<>", c))
        return TOKEN_BAD_CHARACTER;
    static const char before_equals[] = "=!<>"; /* in the order of their tokens */
    const char *first = peek(s, 0) == '=' ? strchr(before_equals, c) : NULL;
    if (!first)
        return c;
    s->next++;
    return TOKEN_EQUAL + (int)(first - before_equals);
}

struct token scan(struct scanner *scanner) {
    skip_space(scanner);
    const char *start = scanner->next;
    int kind = scan_kind(scanner);
    return (struct token){kind, scanner->line, start, (size_t)(scanner->next - start)};
}
