/* Turns data into text. Nothing here Moves, or uses the C stack for nesting. */
#ifndef SCHEME_PRINTER_H
#define SCHEME_PRINTER_H

#include "buffer.h"

enum style { DISPLAY, WRITE, WRITE_SHARED };

/* Stops, with "...", once `out` is longer than `limit`. */
void print(struct buffer *out, value v, enum style style, size_t limit);

bool is_circular(value v);

#endif
