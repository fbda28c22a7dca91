/* Fixnums and flonums. An exact result that no fixnum can hold becomes a flonum. */
#ifndef SCHEME_NUMBERS_H
#define SCHEME_NUMBERS_H

#include "buffer.h"
#include "runtime.h"

/* ---- numbers.c ---- */

enum operation { ADD, SUBTRACT, MULTIPLY, DIVIDE, QUOTIENT, REMAINDER, MODULO, FLOOR_QUOTIENT };

value arithmetic(enum operation operation, value a, value b); /* Moves */
enum order compare_numbers(const char *who, value a, value b);

/* ---- numerals.c ---- */

/* The number that the text spells, or FALSE. Moves. */
value parse_number(const char *text, int radix);
bool is_numeral(const char *text);
void format_number(struct buffer *out, value number, int radix);

#endif
