/* Splits source text into tokens. */
#ifndef LOX_SCANNER_H
#define LOX_SCANNER_H

#include <stddef.h>
#include <stdint.h>

/* A token of one character is that character. */
enum {
    TOKEN_END = 256,
    TOKEN_BAD_CHARACTER,
    TOKEN_OPEN_STRING,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_AT_MOST,
    TOKEN_AT_LEAST,
    TOKEN_AND,
    TOKEN_ELSE,
    TOKEN_FALSE,
    TOKEN_NIL,
    TOKEN_OR,
    TOKEN_SUPER,
    TOKEN_THIS,
    TOKEN_TRUE,
    /* The keywords from here on start a statement. */
    TOKEN_CLASS,
    TOKEN_FOR,
    TOKEN_FUN,
    TOKEN_IF,
    TOKEN_PRINT,
    TOKEN_RETURN,
    TOKEN_VAR,
    TOKEN_WHILE
};

struct token {
    int kind;
    uint32_t line; /* on which it ends */
    const char *start;
    size_t length;
};

struct scanner {
    const char *next, *end;
    uint32_t line;
};

struct token scan(struct scanner *scanner);

#endif
