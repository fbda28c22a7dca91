/* Arithmetic, and its primitives. */
#include "numbers.h"

#include <math.h>
#include <string.h>

static bool is_number(value v) {
    return is_fixnum(v) || is(FLONUM, v);
}

static bool is_whole(value v) {
    return is_fixnum(v) ||
           (is(FLONUM, v) && isfinite(flonum_of(v)) && flonum_of(v) == floor(flonum_of(v)));
}

static double real_for(const char *who, value v) {
    if (!is_number(v))
        expected_by(who, "a number", v);
    return is_fixnum(v) ? (double)fixnum_of(v) : flonum_of(v);
}

static double real(value v) {
    return real_for(rt.primitive->name, v);
}

static value integer(int64_t n) {
    return n >= FIXNUM_MIN && n <= FIXNUM_MAX ? fixnum(n) : make_flonum((double)n);
}

/* FALSE if the result is no integer of 64 bits. */
static value exact_arithmetic(enum operation operation, int64_t a, int64_t b) {
    int64_t product;
    if (operation <= SUBTRACT)
        return integer(operation == ADD ? a + b : a - b);
    if (operation == MULTIPLY)
        return __builtin_mul_overflow(a, b, &product) ? FALSE : integer(product);
    int64_t remainder = a % b;
    bool rounds_down = operation >= MODULO && remainder && (remainder < 0) != (b < 0);
    if (operation == REMAINDER || operation == MODULO)
        return fixnum(remainder + (rounds_down ? b : 0));
    return operation == DIVIDE && remainder ? FALSE : integer(a / b - rounds_down);
}

static double inexact_arithmetic(enum operation operation, double x, double y) {
    if (operation <= DIVIDE)
        return operation == ADD        ? x + y
               : operation == SUBTRACT ? x - y
               : operation == MULTIPLY ? x * y
                                       : x / y;
    double remainder = fmod(x, y) + 0.0;
    if (operation >= MODULO && remainder != 0 && (remainder < 0) != (y < 0))
        remainder += y;
    return operation == REMAINDER || operation == MODULO ? remainder : round((x - remainder) / y);
}

value arithmetic(enum operation operation, value a, value b) {
    static const char *const names[] = {"+",        "-",         "*",      "/",
                                        "quotient", "remainder", "modulo", "floor-quotient"};
    const char *who = names[operation];
    double x = real_for(who, a), y = real_for(who, b);
    if (operation > DIVIDE && !(is_whole(a) && is_whole(b)))
        expected_by(who, "an integer", is_whole(a) ? b : a);
    if (operation == DIVIDE ? b == fixnum(0) : operation > DIVIDE && y == 0)
        fail(UNBOUND, "%s: division by zero", who);
    value exact =
        is_fixnum(a | b) ? exact_arithmetic(operation, fixnum_of(a), fixnum_of(b)) : FALSE;
    return exact != FALSE ? exact : make_flonum(inexact_arithmetic(operation, x, y));
}

/* Rounding a fixnum to a double keeps the order, but may make two numbers equal. Both are whole
 * then, and small enough for 64 bits. */
enum order compare_numbers(const char *who, value a, value b) {
    double x = real_for(who, a), y = real_for(who, b);
    if (x != y || !(is_fixnum(a) || is_fixnum(b)))
        return ORDER(x, y);
    int64_t i = is_fixnum(a) ? fixnum_of(a) : (int64_t)x,
            j = is_fixnum(b) ? fixnum_of(b) : (int64_t)y;
    return ORDER(i, j);
}

PRIMITIVE(fold) {
    enum operation operation = (enum operation)rt.primitive->variant;
    if (count == 1 && operation == SUBTRACT && is(FLONUM, args[0]))
        return make_flonum(-flonum_of(args[0]));
    if (count == 1 && operation == ADD && is(FLONUM, args[0]))
        return args[0]; /* 0 + -0.0 would lose the sign */
    value result = count > 1 ? args[0] : fixnum(operation >= MULTIPLY);
    for (int i = count > 1; i < count; i++)
        result = arithmetic(operation, result, args[i]);
    return result;
}

PRIMITIVE(compare) {
    bool holds = true;
    for (int i = 1; i < count; i++)
        holds &= (compare_numbers(rt.primitive->name, args[i - 1], args[i]) &
                  (unsigned)rt.primitive->variant) != 0;
    return boolean(holds);
}

PRIMITIVE(extreme) {
    value best = args[0];
    bool exact = true;
    for (int i = 0; i < count; i++) {
        exact &= is_fixnum(args[i]);
        int order = is_fixnum(args[i] | best)
                        ? ORDER((int64_t)args[i], (int64_t)best)
                        : (int)compare_numbers(rt.primitive->name, args[i], best);
        if (order == rt.primitive->variant || isnan(real(args[i])))
            best = args[i];
    }
    return exact || !is_fixnum(best) ? best : make_flonum(real(best));
}

enum property {
    NUMBER,
    RATIONAL,
    INTEGER,
    EXACT_INTEGER,
    EXACT,
    INEXACT,
    FINITE,
    INFINITE,
    IS_NAN
};

PRIMITIVE(has_property) {
    value v = args[0];
    enum property property = (enum property)rt.primitive->variant;
    if (property <= EXACT_INTEGER && !is(FLONUM, v))
        return boolean(is_fixnum(v));
    double x = real(v);
    const bool truths[] = {true,          isfinite(x), is_whole(v), false,   is_fixnum(v),
                           !is_fixnum(v), isfinite(x), isinf(x),    isnan(x)};
    return boolean(truths[property]);
}

PRIMITIVE(has_parity) {
    if (!is_whole(args[0]))
        expected("an integer", args[0]);
    bool odd = is_fixnum(args[0]) ? fixnum_of(args[0]) & 1 : fmod(flonum_of(args[0]), 2) != 0;
    return boolean(odd == rt.primitive->variant);
}

PRIMITIVE(absolute) {
    if (is_fixnum(args[0]))
        return fixnum_of(args[0]) < 0 ? integer(-fixnum_of(args[0])) : args[0];
    return make_flonum(fabs(real(args[0])));
}

PRIMITIVE(exact) {
    double x = real(args[0]);
    if (!isfinite(x))
        expected("a finite number", args[0]);
    bool fits = !is_fixnum(args[0]) && x == floor(x) && x >= -0x1p62 && x < 0x1p62;
    return fits ? fixnum((int64_t)x) : args[0];
}

PRIMITIVE(inexact) {
    return is(FLONUM, args[0]) ? args[0] : make_flonum(real(args[0]));
}

enum function { FLOOR, CEILING, TRUNCATE, ROUND, SQRT, EXP, LOG, SIN, COS, TAN, ASIN, ACOS, ATAN };

PRIMITIVE(apply_function) {
    static double (*const functions[])(double) = {floor, ceil, trunc, rint, sqrt, exp, log,
                                                  sin,   cos,  tan,   asin, acos, atan};
    enum function function = (enum function)rt.primitive->variant;
    double x = real(args[0]);
    if (count > 1)
        return make_flonum(function == LOG ? log(x) / log(real(args[1])) : atan2(x, real(args[1])));
    if (is_fixnum(args[0]) && function <= ROUND)
        return args[0];
    double y = functions[function](x);
    if (is_fixnum(args[0]) && function == SQRT && x >= 0 &&
        llround(y) * llround(y) == fixnum_of(args[0]))
        return fixnum(llround(y));
    return make_flonum(y);
}

/* The root of a whole number that is not negative, or what that root's square leaves over. */
PRIMITIVE(integer_root) {
    __extension__ typedef __int128 wide;
    bool wants_remainder = rt.primitive->variant;
    double x = real(args[0]);
    if (x >= 0x1p124) /* no fixnum holds the root, and no flonum is nearer to it than this */
        return make_flonum(wants_remainder ? 0 : sqrt(x));
    wide n = is_fixnum(args[0]) ? fixnum_of(args[0]) : (wide)x, root = (wide)sqrt(x);
    while (root * root > n)
        root--;
    while ((root + 1) * (root + 1) <= n)
        root++;
    return integer((int64_t)(wants_remainder ? n - root * root : root));
}

PRIMITIVE(power) {
    double approximate = pow(real(args[0]), real(args[1]));
    if (args[1] == fixnum(0) && is_fixnum(args[0]))
        return fixnum(1);
    if (!is_fixnum(args[0] | args[1]) || fabs(approximate) > 0x1.8p62)
        return make_flonum(approximate);
    int64_t base = fixnum_of(args[0]), exponent = fixnum_of(args[1]), result = 1;
    if (base >= -1 && base <= 1)
        return fixnum(exponent & 1 ? base : base * base);
    if (exponent < 0)
        return make_flonum(approximate);
    while (exponent--)
        result *= base;
    return integer(result);
}

static int radix_at(const value *args, int count) {
    return count > 1 ? (int)checked_index(args[1], 2, 36) : 10;
}

PRIMITIVE(number_to_string) {
    static struct buffer text;
    real(args[0]);
    buffer_clear(&text);
    format_number(&text, args[0], radix_at(args, count));
    return make_string(text.data, text.length);
}

PRIMITIVE(string_to_number) {
    const struct buffer *text = utf8_of(args[0], 0, AS(string, checked(STRING, args[0]))->length);
    int radix = radix_at(args, count);
    return strlen(text->data) == text->length ? parse_number(text->data, radix) : FALSE;
}

const struct primitive number_primitives[] = {
    {"+", fold, 0, MANY, ADD},
    {"-", fold, 1, MANY, SUBTRACT},
    {"*", fold, 0, MANY, MULTIPLY},
    {"/", fold, 1, MANY, DIVIDE},
    {"floor-quotient", fold, 2, 2, FLOOR_QUOTIENT},
    {"=", compare, 1, MANY, SAME},
    {"<", compare, 1, MANY, LESS},
    {">", compare, 1, MANY, MORE},
    {"<=", compare, 1, MANY, LESS | SAME},
    {">=", compare, 1, MANY, MORE | SAME},
    {"min", extreme, 1, MANY, LESS},
    {"max", extreme, 1, MANY, MORE},
    {"number?", has_property, 1, 1, NUMBER},
    {"complex?", has_property, 1, 1, NUMBER},
    {"real?", has_property, 1, 1, NUMBER},
    {"rational?", has_property, 1, 1, RATIONAL},
    {"integer?", has_property, 1, 1, INTEGER},
    {"exact-integer?", has_property, 1, 1, EXACT_INTEGER},
    {"exact?", has_property, 1, 1, EXACT},
    {"inexact?", has_property, 1, 1, INEXACT},
    {"finite?", has_property, 1, 1, FINITE},
    {"infinite?", has_property, 1, 1, INFINITE},
    {"nan?", has_property, 1, 1, IS_NAN},
    {"even?", has_parity, 1, 1, 0},
    {"odd?", has_parity, 1, 1, 1},
    {"abs", absolute, 1, 1, 0},
    {"exact", exact, 1, 1, 0},
    {"inexact->exact", exact, 1, 1, 0},
    {"inexact", inexact, 1, 1, 0},
    {"exact->inexact", inexact, 1, 1, 0},
    {"floor", apply_function, 1, 1, FLOOR},
    {"ceiling", apply_function, 1, 1, CEILING},
    {"truncate", apply_function, 1, 1, TRUNCATE},
    {"round", apply_function, 1, 1, ROUND},
    {"sqrt", apply_function, 1, 1, SQRT},
    {"exp", apply_function, 1, 1, EXP},
    {"log", apply_function, 1, 2, LOG},
    {"sin", apply_function, 1, 1, SIN},
    {"cos", apply_function, 1, 1, COS},
    {"tan", apply_function, 1, 1, TAN},
    {"asin", apply_function, 1, 1, ASIN},
    {"acos", apply_function, 1, 1, ACOS},
    {"atan", apply_function, 1, 2, ATAN},
    {"%integer-root", integer_root, 1, 1, false},
    {"%root-remainder", integer_root, 1, 1, true},
    {"expt", power, 2, 2, 0},
    {"number->string", number_to_string, 1, 2, 0},
    {"string->number", string_to_number, 1, 2, 0},
    {0},
};
