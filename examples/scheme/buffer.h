/* Working memory outside the heap. Running out of it raises the error of a full heap. */
#ifndef SCHEME_BUFFER_H
#define SCHEME_BUFFER_H

#include "value.h"

/* Bytes that grow, with a zero after them. All zero is an empty buffer. */
struct buffer {
    char *data;
    size_t length, capacity;
};

void buffer_add(struct buffer *buffer, const void *data, size_t bytes);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, uint32_t code); /* as UTF-8 */
void buffer_clear(struct buffer *buffer);

/* Moves the last so many bytes to `data`. False if the buffer is empty. */
bool buffer_pop(struct buffer *buffer, void *data, size_t bytes);

/* Part of a string as UTF-8. The result lasts until the next call. */
const struct buffer *utf8_of(value string, size_t start, size_t end);

enum { REPLACEMENT_CHAR = 0xfffd, BYTE_ORDER_MARK = 0xfeff };

/* The character at text[*at], which it steps over. Malformed bytes give REPLACEMENT_CHAR. */
uint32_t decode_utf8(const char *text, size_t bytes, size_t *at);

/* The length of the sequence that this byte starts. */
static inline size_t utf8_bytes(uint8_t first) {
    return first < 0xc2 || first > 0xf4 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}

/* Maps words other than 0 to words. Keyed by references, it holds only while nothing Moves. */
struct table {
    struct entry {
        value key, data;
    } * entries;
    size_t count, capacity;
};

/* The key's data, which starts as 0. The pointer lasts until the next call. */
value *table_at(struct table *table, value key);
void table_clear(struct table *table);

#endif
