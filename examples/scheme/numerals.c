/* Numbers as text. */
#include "numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";

/* A long double holds any fixnum exactly. */
struct numeral {
    long double number;
    bool exact;
};

static int digit_value(char c) {
    return c >= '0' && c <= '9'                 ? c - '0'
           : (c | 32) >= 'a' && (c | 32) <= 'z' ? (c | 32) - 'a' + 10
                                                : 99;
}

/* Returns how many digits it stepped over. */
static size_t scan_digits(const char **text, int radix, long double *number) {
    const char *start = *text;
    for (; digit_value(**text) < radix; ++*text)
        if (*number < 0x1p16000L)
            *number = *number * radix + digit_value(**text);
    return (size_t)(*text - start);
}

/* A double has too few digits for a fixnum that is written as #e1234567890123456789.0 is. */
static long double decimal_value(const char *text, bool wants_exact) {
    long double precise = wants_exact ? strtold(text, NULL) : NAN;
    return precise <= 0x1p62L && precise == floorl(precise) ? precise : strtod(text, NULL);
}

static bool scan_unsigned(const char *text, int radix, bool wants_exact, struct numeral *numeral) {
    const char *start = text;
    long double other = 0;
    size_t whole = scan_digits(&text, radix, &numeral->number), fraction = 0;
    if (whole && *text == '/') {
        text++;
        if (!scan_digits(&text, radix, &other) || other == 0)
            return false;
        numeral->number /= other;
        return !*text;
    }
    numeral->exact = !*text;
    if (*text == '.') {
        text++;
        fraction = scan_digits(&text, radix, &numeral->number);
        numeral->number /= powl(radix, (long double)fraction);
    }
    if (radix == 10 && (*text | 32) == 'e') {
        text += 1 + (text[1] == '+' || text[1] == '-');
        if (!scan_digits(&text, radix, &other))
            return false;
    }
    if (radix == 10 && (!numeral->exact || numeral->number > 0x1p63L))
        numeral->number = decimal_value(start, wants_exact);
    return whole + fraction && !*text;
}

static bool scan(const char *text, int radix, struct numeral *numeral) {
    char exactness = 0, base = 0;
    for (; text[0] == '#' && text[1]; text += 2) {
        char letter = (char)(text[1] | 32);
        char *seen = letter == 'e' || letter == 'i' ? &exactness : &base;
        if (*seen || !strchr("eibodx", letter))
            return false;
        *seen = letter;
    }
    if (base)
        radix = base == 'b' ? 2 : base == 'o' ? 8 : base == 'd' ? 10 : 16;
    *numeral = (struct numeral){0, true};
    bool has_sign = *text == '+' || *text == '-';
    if (has_sign && (!strcasecmp(text + 1, "inf.0") || !strcasecmp(text + 1, "nan.0")))
        *numeral = (struct numeral){(text[1] | 32) == 'i' ? INFINITY : NAN, false};
    else if ((digit_value(text[has_sign]) >= radix && text[has_sign] != '.') ||
             !scan_unsigned(text + has_sign, radix, exactness == 'e', numeral))
        return false;
    if (*text == '-' && !isnan(numeral->number))
        numeral->number = -numeral->number;
    if (exactness)
        numeral->exact = exactness == 'e';
    return true;
}

bool is_numeral(const char *text) {
    struct numeral numeral;
    return scan(text, 10, &numeral);
}

value parse_number(const char *text, int radix) {
    struct numeral numeral;
    if (!scan(text, radix, &numeral))
        return FALSE;
    long double x = numeral.number;
    bool fits = numeral.exact && x >= FIXNUM_MIN && x <= FIXNUM_MAX && x == (int64_t)x;
    return fits ? fixnum((int64_t)x) : make_flonum((double)x);
}

static void format_integer(struct buffer *out, int64_t n, int radix) {
    char text[64], *start = text + sizeof text;
    for (int64_t rest = llabs(n); rest || start == text + sizeof text; rest /= radix)
        *--start = digits[rest % radix];
    if (n < 0)
        *--start = '-';
    buffer_add(out, start, (size_t)(text + sizeof text - start));
}

/* With the fewest digits that read back as the same number. */
static void format_decimal(struct buffer *out, double x) {
    char text[32];
    for (int precision = isnormal(x) ? 14 : 0; precision <= 16; precision++) {
        snprintf(text, sizeof text, "%.*e", precision, x);
        if (strtod(text, NULL) == x)
            break;
    }
    char *end = strchr(text, 'e'), *first = text;
    int exponent = (int)strtol(end + 1, NULL, 10);
    if (text[1] == '.')
        *++first = text[0];
    while (end > first + 1 && end[-1] == '0')
        end--;
    int count = (int)(end - first);
    bool scientific = exponent < -3 || exponent >= 21;
    int point = scientific ? 0 : exponent; /* the place of the digit before the point */
    for (int i = point < 0 ? point : 0; i < count || i <= point + 1; i++) {
        buffer_add_char(out, i >= 0 && i < count ? (uint32_t)first[i] : '0');
        if (i == point)
            buffer_add_char(out, '.');
    }
    if (scientific) {
        buffer_add_char(out, 'e');
        format_integer(out, exponent, 10);
    }
}

static void format_whole(struct buffer *out, double whole, int radix) {
    if (whole >= radix)
        format_whole(out, floor(whole / radix), radix);
    buffer_add_char(out, (uint32_t)digits[(int)fmod(whole, radix)]);
}

/* Exact if the radix is a power of two. */
static void format_positional(struct buffer *out, double x, int radix) {
    double whole, fraction = modf(x, &whole), error = x * 0x1p-54;
    format_whole(out, whole, radix);
    buffer_add_char(out, '.');
    do {
        fraction = modf(fraction * radix, &whole);
        error *= radix;
        buffer_add_char(out, (uint32_t)digits[(int)whole]);
    } while (fraction > error);
}

void format_number(struct buffer *out, value number, int radix) {
    if (is_fixnum(number)) {
        format_integer(out, fixnum_of(number), radix);
        return;
    }
    double x = flonum_of(number);
    if (!isfinite(x)) {
        buffer_add_text(out, isnan(x) ? "+nan.0" : x > 0 ? "+inf.0" : "-inf.0");
        return;
    }
    buffer_add_text(out, signbit(x) ? "-" : "");
    if (radix == 10)
        format_decimal(out, fabs(x));
    else
        format_positional(out, fabs(x), radix);
}
