/* The primitives of characters, strings and symbols. Unicode's tables come from the system. */
#include "host.h"
#include "port.h"

#include <string.h>

enum { SHARP_S = 0xdf, FINAL_SIGMA = 0x3c2, CAPITAL_SIGMA = 0x3a3 };
enum mapping { UPCASE, DOWNCASE, FOLDCASE };

static uint32_t map_char(uint32_t code, enum mapping mapping) {
    if (code < 0x80)
        return code - (mapping == UPCASE ? 'a' : 'A') < 26 ? code ^ 32 : code;
    if (mapping != DOWNCASE)
        code = host_change_case(code, true);
    return mapping == UPCASE ? code : host_change_case(code, false);
}

uint32_t fold_char(uint32_t code) {
    return map_char(code, FOLDCASE);
}

/* -1 for what is no decimal digit. Each script's digits follow its zero. These are the zeros of
 * Unicode 14.0. */
static int digit_of(uint32_t code) {
    static const uint32_t zeros[] = {
        0x30,    0x660,   0x6f0,   0x7c0,   0x966,   0x9e6,   0xa66,   0xae6,   0xb66,   0xbe6,
        0xc66,   0xce6,   0xd66,   0xde6,   0xe50,   0xed0,   0xf20,   0x1040,  0x1090,  0x17e0,
        0x1810,  0x1946,  0x19d0,  0x1a80,  0x1a90,  0x1b50,  0x1bb0,  0x1c40,  0x1c50,  0xa620,
        0xa8d0,  0xa900,  0xa9d0,  0xa9f0,  0xaa50,  0xabf0,  0xff10,  0x104a0, 0x10d30, 0x11066,
        0x110f0, 0x11136, 0x111d0, 0x112f0, 0x11450, 0x114d0, 0x11650, 0x116c0, 0x11730, 0x118e0,
        0x11950, 0x11c50, 0x11d50, 0x11da0, 0x16a60, 0x16ac0, 0x16b50, 0x1d7ce, 0x1d7d8, 0x1d7e2,
        0x1d7ec, 0x1d7f6, 0x1e140, 0x1e2f0, 0x1e950, 0x1fbf0};
    for (size_t i = 0; i < COUNT(zeros) && code >= zeros[i]; i++)
        if (code - zeros[i] < 10)
            return (int)(code - zeros[i]);
    return -1;
}

/* The C library leaves out the spaces at which a line may not break. */
static bool is_wide_space(uint32_t code) {
    return code == 0x85 || code == 0xa0 || code == 0x2007 || code == 0x202f ||
           host_is_of_class(code, WHITESPACE);
}

static bool is_of_class(uint32_t code, enum char_class class) {
    switch (class) {
    case ALPHABETIC:
        return code < 0x80 ? (code | 32) - 'a' < 26
                           : host_is_of_class(code, ALPHABETIC) && digit_of(code) < 0;
    case WHITESPACE:
        return code < 0x80 ? code == ' ' || code - '\t' < 5 : is_wide_space(code);
    case UPPER_CASE:
        return code < 0x80 ? code - 'A' < 26 : host_is_of_class(code, UPPER_CASE);
    default:
        return code < 0x80 ? code - 'a' < 26 : host_is_of_class(code, LOWER_CASE);
    }
}

const char *checked_text(value string) {
    const struct buffer *text = utf8_of(string, 0, AS(string, checked(STRING, string))->length);
    if (strlen(text->data) != text->length)
        expected("a string without a null character", string);
    return text->data;
}

PRIMITIVE(is_character) {
    return boolean(is_char(args[0]));
}

PRIMITIVE(char_to_integer) {
    return fixnum(checked_char(args[0]));
}

PRIMITIVE(integer_to_char) {
    if (!is_fixnum(args[0]) || !is_scalar_value(fixnum_of(args[0])))
        expected("a Unicode scalar value", args[0]);
    return character((uint32_t)fixnum_of(args[0]));
}

PRIMITIVE(char_has_class) {
    return boolean(is_of_class(checked_char(args[0]), (enum char_class)rt.primitive->variant));
}

PRIMITIVE(digit_value) {
    int digit = digit_of(checked_char(args[0]));
    return digit < 0 ? FALSE : fixnum(digit);
}

PRIMITIVE(char_case) {
    return character(map_char(checked_char(args[0]), (enum mapping)rt.primitive->variant));
}

PRIMITIVE(string_case) {
    static struct buffer text;
    enum mapping mapping = (enum mapping)rt.primitive->variant;
    const struct string *string = AS(string, checked(STRING, args[0]));
    buffer_clear(&text);
    for (size_t i = 0; i < string->length; i++) {
        uint32_t code = string->chars[i];
        if (code == SHARP_S && mapping != DOWNCASE)
            buffer_add_text(&text, mapping == UPCASE ? "SS" : "ss");
        else if (code == CAPITAL_SIGMA && mapping == DOWNCASE && i &&
                 is_of_class(string->chars[i - 1], ALPHABETIC) &&
                 (i + 1 == string->length || !is_of_class(string->chars[i + 1], ALPHABETIC)))
            buffer_add_char(&text, FINAL_SIGMA);
        else
            buffer_add_char(&text, map_char(code, mapping));
    }
    return make_string(text.data, text.length);
}

PRIMITIVE(compare_chars) {
    bool holds = true;
    uint32_t previous = checked_char(args[0]);
    for (int i = 1; i < count; i++) {
        uint32_t code = checked_char(args[i]);
        holds &= (ORDER(previous, code) & rt.primitive->variant) != 0;
        previous = code;
    }
    return boolean(holds);
}

PRIMITIVE(compare_strings) {
    bool holds = true;
    for (int i = 1; i < count; i++) {
        const struct string *a = AS(string, checked(STRING, args[i - 1]));
        const struct string *b = AS(string, checked(STRING, args[i]));
        size_t at = 0, shorter = a->length < b->length ? a->length : b->length;
        while (at < shorter && a->chars[at] == b->chars[at])
            at++;
        int order = at < shorter ? ORDER(a->chars[at], b->chars[at]) : ORDER(a->length, b->length);
        holds &= (order & rt.primitive->variant) != 0;
    }
    return boolean(holds);
}

PRIMITIVE(string_to_symbol) {
    const struct buffer *text = utf8_of(args[0], 0, AS(string, checked(STRING, args[0]))->length);
    return intern(text->data, text->length);
}

/* make_string wants its text where a collection cannot move it. */
static value string_of_bytes(const void *bytes, size_t length) {
    static struct buffer text;
    buffer_clear(&text);
    buffer_add(&text, bytes, length);
    return make_string(text.data, text.length);
}

PRIMITIVE(symbol_to_string) {
    const struct symbol *symbol = AS(symbol, checked(SYMBOL, args[0]));
    return string_of_bytes(symbol->text, symbol->bytes);
}

PRIMITIVE(utf8_to_string) {
    struct range range = checked_range(checked(BYTEVECTOR, args[0]), args, count, 1);
    return string_of_bytes(AS(bytevector, args[0])->bytes + range.start, range.end - range.start);
}

PRIMITIVE(string_to_utf8) {
    struct range range = checked_range(checked(STRING, args[0]), args, count, 1);
    const struct buffer *text = utf8_of(args[0], range.start, range.end);
    value result = make_sequence(BYTEVECTOR, text->length);
    memcpy(AS(bytevector, result)->bytes, text->data, text->length);
    return result;
}

const struct primitive text_primitives[] = {
    {"char?", is_character, 1, 1, 0},
    {"char->integer", char_to_integer, 1, 1, 0},
    {"integer->char", integer_to_char, 1, 1, 0},
    {"char-alphabetic?", char_has_class, 1, 1, ALPHABETIC},
    {"char-whitespace?", char_has_class, 1, 1, WHITESPACE},
    {"char-upper-case?", char_has_class, 1, 1, UPPER_CASE},
    {"char-lower-case?", char_has_class, 1, 1, LOWER_CASE},
    {"digit-value", digit_value, 1, 1, 0},
    {"char-upcase", char_case, 1, 1, UPCASE},
    {"char-downcase", char_case, 1, 1, DOWNCASE},
    {"char-foldcase", char_case, 1, 1, FOLDCASE},
    {"string-upcase", string_case, 1, 1, UPCASE},
    {"string-downcase", string_case, 1, 1, DOWNCASE},
    {"string-foldcase", string_case, 1, 1, FOLDCASE},
    {"char=?", compare_chars, 1, MANY, SAME},
    {"char<?", compare_chars, 1, MANY, LESS},
    {"char>?", compare_chars, 1, MANY, MORE},
    {"char<=?", compare_chars, 1, MANY, LESS | SAME},
    {"char>=?", compare_chars, 1, MANY, MORE | SAME},
    {"string=?", compare_strings, 1, MANY, SAME},
    {"string<?", compare_strings, 1, MANY, LESS},
    {"string>?", compare_strings, 1, MANY, MORE},
    {"string<=?", compare_strings, 1, MANY, LESS | SAME},
    {"string>=?", compare_strings, 1, MANY, MORE | SAME},
    {"string->symbol", string_to_symbol, 1, 1, 0},
    {"symbol->string", symbol_to_string, 1, 1, 0},
    {"utf8->string", utf8_to_string, 1, 3, 0},
    {"string->utf8", string_to_utf8, 1, 3, 0},
    {0},
};
