/* Turns text into data. */
#include "numbers.h"
#include "port.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* What read_item may find besides a datum. */
#define CLOSER ((value)0x607)
#define DOT ((value)0x707)
#define COMMENT ((value)0x807)

struct reader {
    struct stream *stream;
    int depth, first_line;
    value labelled; /* a vector with a box for each datum label; `label_numbers` has their places */
    bool has_cycles;
};

static struct buffer token;
static struct table label_numbers;

static const struct {
    const char *name;
    uint32_t code;
} char_names[] = {{"alarm", 7},    {"backspace", 8}, {"delete", 127},  {"escape", 27},
                  {"newline", 10}, {"null", 0},      {"return", 13},   {"space", 32},
                  {"tab", 9},      {"nul", 0},       {"linefeed", 10}, {"page", 12}};

enum { STANDARD_CHAR_NAMES = 9 };

const char *char_name(uint32_t code) {
    for (size_t i = 0; i < STANDARD_CHAR_NAMES; i++)
        if (char_names[i].code == code)
            return char_names[i].name;
    return NULL;
}

static bool is_space(int code) {
    return code == ' ' || (code >= '\t' && code <= '\r');
}

bool is_delimiter(int code) {
    return code == EOF || is_space(code) || (code > 0 && code < 128 && strchr("()[]\";|", code));
}

static noreturn void refuse_at(const struct reader *r, int line, const char *problem,
                               const char *text) {
    const char *path = r->stream->path;
    fail_as(READ_ERROR, UNBOUND, "%.300s%s%d: %s%.60s", path ? path : "line ", path ? ":" : "",
            line, problem, text);
}

static noreturn void refuse(const struct reader *r, const char *problem, const char *text) {
    refuse_at(r, r->stream->line, problem, text);
}

static int peek(const struct reader *r) {
    return stream_peek(r->stream);
}

static bool accept(const struct reader *r, int code) {
    return peek(r) == code && stream_read(r->stream) == code;
}

/* Every kind of line ending reads as a newline. */
static int next(const struct reader *r) {
    int code = stream_read(r->stream);
    if (code == '\r' && !accept(r, '\n'))
        r->stream->line++;
    return code == '\r' ? '\n' : code;
}

static void add_to_token(const struct reader *r, int code) {
    buffer_add_char(&token, (uint32_t)code);
    if (token.length > MAX_TOKEN_BYTES)
        refuse(r, "a string, symbol or number is longer than 16 MiB", "");
}

static const char *read_token(const struct reader *r, int first, bool fold_case) {
    buffer_clear(&token);
    for (int code = first;; code = next(r)) {
        if (!code && token.length)
            refuse(r, "a zero byte is not source text", "");
        add_to_token(r, fold_case ? (int)fold_char((uint32_t)code) : code);
        if (is_delimiter(peek(r)))
            return token.data;
    }
}

static int hex_digit(int code) {
    if (code >= '0' && code <= '9')
        return code - '0';
    return (code | 32) >= 'a' && (code | 32) <= 'f' ? (code | 32) - 'a' + 10 : -1;
}

/* What follows a backslash; EOF for a line that goes on. */
static int read_escape(const struct reader *r) {
    static const char letters[] = "abtnr\"\\|", meanings[] = "\a\b\t\n\r\"\\|";
    int code = next(r);
    const char *letter = code > 0 && code < 128 ? strchr(letters, code) : NULL;
    if (letter)
        return meanings[letter - letters];
    if (code == 'x' || code == 'X') {
        int digits = 0;
        for (code = 0; hex_digit(peek(r)) >= 0 && code <= 0x10ffff; digits++)
            code = 16 * code + hex_digit(next(r));
        if (!digits || !accept(r, ';') || !is_scalar_value(code))
            refuse(r, "\\x needs a character's code in hexadecimal, and a semicolon", "");
        return code;
    }
    while (code == ' ' || code == '\t')
        code = next(r);
    if (code != '\n')
        refuse(r, "unknown escape after a backslash", "");
    while (peek(r) == ' ' || peek(r) == '\t')
        next(r);
    return EOF;
}

static void read_quoted(const struct reader *r, int quote) {
    int line = r->stream->line;
    buffer_clear(&token);
    for (int code; (code = next(r)) != quote;) {
        if (code == EOF)
            refuse_at(r, line, "nothing closes this ", quote == '"' ? "string" : "symbol");
        if (code != '\\' || (code = read_escape(r)) != EOF)
            add_to_token(r, code);
    }
}

static value read_character(const struct reader *r) {
    int first = next(r);
    if (first == EOF)
        refuse(r, "the text ends after #\\", "");
    if (is_delimiter(first) || is_delimiter(peek(r)))
        return character((uint32_t)first);
    const char *name = read_token(r, first, false);
    for (size_t i = 0; i < COUNT(char_names); i++)
        if (!strcasecmp(name, char_names[i].name))
            return character(char_names[i].code);
    char *end = NULL;
    long code = first == 'x' && hex_digit(name[1]) >= 0 ? strtol(name + 1, &end, 16) : -1;
    if (!is_scalar_value(code) || *end)
        refuse(r, "unknown character #\\", name);
    return character((uint32_t)code);
}

static void skip_line(const struct reader *r) {
    for (int code = 0; code != '\n' && code != EOF;)
        code = next(r);
}

static void skip_block_comment(const struct reader *r) {
    int line = r->stream->line;
    for (size_t depth = 1; depth;) {
        int code = next(r);
        if (code == EOF)
            refuse_at(r, line, "nothing closes this #|", "");
        depth += code == '#' && accept(r, '|');
        depth -= code == '|' && accept(r, '#');
    }
}

static value read_item(struct reader *r);

static value as_datum(const struct reader *r, value item) {
    if (item == CLOSER || item == DOT || item == END_OF_FILE)
        refuse(r, "unexpected ",
               item == DOT      ? "dot"
               : item == CLOSER ? "closing parenthesis"
                                : "end");
    return item;
}

static value read_required(struct reader *r) {
    return as_datum(r, read_item(r));
}

static value read_list(struct reader *r, bool may_be_dotted) {
    int line = r->stream->line;
    value first = NIL, last = NIL;
    VLHGC_ROOTS(rt.m, &first, &last);
    for (value item; (item = read_item(r)) != CLOSER;) {
        if (item == END_OF_FILE)
            refuse_at(r, line, "nothing closes this parenthesis", "");
        bool is_tail = item == DOT && may_be_dotted && first != NIL;
        item = is_tail ? read_required(r) : cons(as_datum(r, item), NIL);
        if (first == NIL)
            first = item;
        else
            vlhgc_store(rt.m, &CDR(last), item);
        last = item;
        if (is_tail && read_item(r) != CLOSER)
            refuse(r, "a list must end one datum after its dot", "");
        if (is_tail)
            break;
    }
    return first;
}

static value read_bytevector(struct reader *r) {
    value list = read_list(r, false);
    VLHGC_ROOTS(rt.m, &list);
    value result = make_sequence(BYTEVECTOR, checked_length(list));
    for (uint8_t *byte = AS(bytevector, result)->bytes; list != NIL; list = CDR(list)) {
        if (CAR(list) & ~fixnum(UINT8_MAX))
            refuse(r, "a bytevector holds only integers from 0 to 255", "");
        *byte++ = (uint8_t)fixnum_of(CAR(list));
    }
    return result;
}

static value add_label(struct reader *r, size_t index) {
    if (!r->labelled || index == AS(vector, r->labelled)->length) {
        value grown = make_sequence(VECTOR, 2 * index + 4);
        if (index)
            memcpy(AS(vector, grown)->items, AS(vector, r->labelled)->items, index * sizeof(value));
        r->labelled = grown;
    }
    value box = object(allocate(BOX, 0));
    AS(box, box)->content = box;
    vlhgc_store(rt.m, &AS(vector, r->labelled)->items[index], box);
    return box;
}

/* Until its datum is complete, a label's box holds itself and stands in for it. */
static value read_label(struct reader *r) {
    value number = 0;
    while (peek(r) >= '0' && peek(r) <= '9' && number < INT32_MAX)
        number = 10 * number + (value)(next(r) - '0');
    value *place = table_at(&label_numbers, number + 1);
    if (*place && accept(r, '#')) {
        value datum = AS(box, AS(vector, r->labelled)->items[*place - 1])->content;
        r->has_cycles |= is(BOX, datum);
        return datum;
    }
    if (!accept(r, '='))
        refuse(r, "bad or undefined datum label", "");
    *place = *place ? *place : label_numbers.count;
    value box = add_label(r, *place - 1);
    VLHGC_ROOTS(rt.m, &box);
    value datum = read_required(r);
    if (datum == box)
        refuse(r, "a datum label stands only for itself", "");
    vlhgc_store(rt.m, &AS(box, box)->content, datum);
    return datum;
}

/* Replaces each box that stands in for a datum. */
static void close_cycles(value *root) {
    static struct buffer slots;
    static struct table seen;
    buffer_clear(&slots);
    table_clear(&seen);
    for (value *slot = root, *child; slot || buffer_pop(&slots, &slot, sizeof slot); slot = NULL) {
        while (is(BOX, *slot))
            vlhgc_store(rt.m, slot, AS(box, *slot)->content);
        if ((!is_pair(*slot) && !is(VECTOR, *slot)) || (*table_at(&seen, *slot))++)
            continue;
        size_t count = is_pair(*slot) ? 2 : AS(vector, *slot)->length;
        for (child = is_pair(*slot) ? &CAR(*slot) : AS(vector, *slot)->items; count--; child++)
            buffer_add(&slots, &child, sizeof child);
    }
}

static value read_directive(const struct reader *r) {
    if (peek(r) == '/' || peek(r) == ' ') {
        skip_line(r);
        return COMMENT;
    }
    const char *word = read_token(r, '!', true);
    if (!strcmp(word, "!fold-case") || !strcmp(word, "!no-fold-case"))
        r->stream->fold_case = word[1] == 'f';
    else if (strcmp(word, "!r7rs") != 0)
        refuse(r, "unknown directive #", word);
    return COMMENT;
}

static value read_hash(struct reader *r) {
    if (accept(r, '('))
        return list_to_vector(VECTOR, read_list(r, false));
    if (accept(r, '\\'))
        return read_character(r);
    if (accept(r, '!'))
        return read_directive(r);
    if (accept(r, '|'))
        return skip_block_comment(r), COMMENT;
    if (accept(r, ';'))
        return read_required(r), COMMENT;
    if (peek(r) >= '0' && peek(r) <= '9')
        return read_label(r);
    const char *word = read_token(r, '#', true);
    if (!strcmp(word, "#t") || !strcmp(word, "#true"))
        return TRUE;
    if (!strcmp(word, "#f") || !strcmp(word, "#false"))
        return FALSE;
    if (!strcmp(word, "#u8") && accept(r, '('))
        return read_bytevector(r);
    value number = parse_number(word, 10);
    if (number == FALSE)
        refuse(r, "unknown syntax ", word);
    return number;
}

static value read_abbreviation(struct reader *r, const char *word) {
    value list = cons(read_required(r), NIL);
    VLHGC_ROOTS(rt.m, &list);
    value symbol = intern(word, strlen(word));
    return cons(symbol, list);
}

static value read_after(struct reader *r, int first) {
    switch (first) {
    case EOF:
        return END_OF_FILE;
    case '(':
    case '[':
        return read_list(r, true);
    case ')':
    case ']':
        return CLOSER;
    case ';':
        return skip_line(r), COMMENT;
    case '#':
        return read_hash(r);
    case '\'':
        return read_abbreviation(r, "quote");
    case '`':
        return read_abbreviation(r, "quasiquote");
    case ',':
        return read_abbreviation(r, accept(r, '@') ? "unquote-splicing" : "unquote");
    case '"':
        return read_quoted(r, first), make_string(token.data, token.length);
    case '|':
        return read_quoted(r, first), intern(token.data, token.length);
    case 0:
        refuse(r, "a zero byte is not source text", "");
    default:
        if (!strcmp(read_token(r, first, r->stream->fold_case), "."))
            return DOT;
        value number = parse_number(token.data, 10);
        return number != FALSE ? number : intern(token.data, token.length);
    }
}

static value read_item(struct reader *r) {
    value item = COMMENT;
    if (r->depth++ > MAX_DATUM_NESTING)
        refuse(r, "data is nested more than 5000 deep", "");
    while (item == COMMENT) {
        int first = next(r);
        if (r->depth == 1)
            r->first_line = r->stream->line;
        if (!is_space(first))
            item = read_after(r, first);
    }
    r->depth--;
    return item;
}

value read_datum(struct stream *stream, int *line) {
    struct reader r = {.stream = stream};
    VLHGC_ROOTS(rt.m, &r.labelled);
    table_clear(&label_numbers);
    value datum = read_item(&r);
    if (r.has_cycles)
        close_cycles(&datum);
    if (line)
        *line = r.first_line;
    return datum == END_OF_FILE ? datum : as_datum(&r, datum);
}
