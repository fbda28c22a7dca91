/* Numbers as text. */
#include "numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";

__extension__ typedef unsigned __int128 wide;

/* The number `digits` * radix^`scale`. A double has too few digits for a fixnum. */
struct magnitude {
    wide digits;
    int64_t scale;
    bool is_rounded; /* further digits that were not zero had no room */
};

struct numeral {
    struct magnitude magnitude;
    double nearest; /* to the magnitude */
    int radix;
    bool negative, exact;
};

static int digit_value(char c) {
    return c >= '0' && c <= '9'                 ? c - '0'
           : (c | 32) >= 'a' && (c | 32) <= 'z' ? (c | 32) - 'a' + 10
                                                : 99;
}

/* Returns how many digits it stepped over. */
static size_t scan_digits(const char **text, int radix, struct magnitude *number) {
    const char *start = *text;
    for (; digit_value(**text) < radix; ++*text) {
        if (number->digits < (wide)1 << 120) {
            number->digits = number->digits * (unsigned)radix + (unsigned)digit_value(**text);
        } else {
            number->scale++;
            number->is_rounded |= **text != '0';
        }
    }
    return (size_t)(*text - start);
}

/* The last bit stands for the digits that were dropped, so that it rounds the right way. */
static double to_double(struct magnitude number, int radix) {
    return (double)(number.digits | number.is_rounded) * pow(radix, (double)number.scale);
}

static bool scan_denominator(const char *text, struct numeral *numeral) {
    struct magnitude *above = &numeral->magnitude, below = {0};
    if (!scan_digits(&text, numeral->radix, &below) || !below.digits)
        return false;
    above->scale -= below.scale;
    numeral->nearest =
        (double)above->digits / (double)below.digits * pow(numeral->radix, (double)above->scale);
    above->is_rounded |= below.is_rounded || above->digits % below.digits;
    above->digits /= below.digits;
    return !*text;
}

static bool scan_exponent(const char **text, struct magnitude *number) {
    bool negative = **text == '-';
    *text += negative || **text == '+';
    struct magnitude exponent = {0};
    if (!scan_digits(text, 10, &exponent))
        return false;
    int64_t power = exponent.digits < INT32_MAX ? (int64_t)exponent.digits : INT32_MAX;
    number->scale += negative ? -power : power;
    return true;
}

static bool scan_unsigned(const char *text, struct numeral *numeral) {
    const char *start = text;
    struct magnitude *number = &numeral->magnitude;
    int radix = numeral->radix;
    size_t whole = scan_digits(&text, radix, number), fraction = 0;
    if (whole && *text == '/')
        return scan_denominator(text + 1, numeral);
    numeral->exact = !*text;
    if (*text == '.') {
        text++;
        fraction = scan_digits(&text, radix, number);
        number->scale -= (int64_t)fraction;
    }
    if (radix == 10 && (*text | 32) == 'e') {
        text++;
        if (!scan_exponent(&text, number))
            return false;
    }
    bool is_plain = !number->scale && !number->is_rounded;
    numeral->nearest = radix == 10 && !is_plain ? strtod(start, NULL) : to_double(*number, radix);
    return whole + fraction && !*text;
}

/* False if the magnitude is no whole number, or is larger than any fixnum's. */
static bool to_integer(struct magnitude number, int radix, int64_t *result) {
    const wide most = (wide)FIXNUM_MAX + 1;
    for (; number.digits && number.scale < 0 && number.digits % (unsigned)radix == 0;
         number.scale++)
        number.digits /= (unsigned)radix;
    for (; number.digits && number.scale > 0 && number.digits <= most; number.scale--)
        number.digits *= (unsigned)radix;
    *result = (int64_t)number.digits;
    return !number.is_rounded && (!number.digits || (!number.scale && number.digits <= most));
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
    *numeral = (struct numeral){.radix = radix, .negative = *text == '-', .exact = true};
    bool has_sign = *text == '+' || *text == '-';
    if (has_sign && (!strcasecmp(text + 1, "inf.0") || !strcasecmp(text + 1, "nan.0"))) {
        numeral->nearest = (text[1] | 32) == 'i' ? INFINITY : NAN;
        numeral->magnitude.is_rounded = true;
    } else if ((digit_value(text[has_sign]) >= radix && text[has_sign] != '.') ||
               !scan_unsigned(text + has_sign, numeral)) {
        return false;
    }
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
    int64_t n;
    if (numeral.exact && to_integer(numeral.magnitude, numeral.radix, &n) &&
        (numeral.negative || n <= FIXNUM_MAX))
        return fixnum(numeral.negative ? -n : n);
    double x = numeral.nearest;
    return make_flonum(numeral.negative && !isnan(x) ? -x : x);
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
