#include "buffer.h"
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

void buffer_add(struct buffer *buffer, const void *data, size_t bytes) {
    if (buffer->length + bytes >= buffer->capacity) {
        size_t capacity = 2 * (buffer->length + bytes) + 32;
        char *grown = realloc(buffer->data, capacity);
        if (!grown)
            raise_heap_full();
        buffer->data = grown;
        buffer->capacity = capacity;
    }
    if (bytes)
        memcpy(buffer->data + buffer->length, data, bytes);
    buffer->length += bytes;
    buffer->data[buffer->length] = 0;
}

void buffer_add_text(struct buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, uint32_t code) {
    if (code < 0x80 && buffer->length + 1 < buffer->capacity) {
        buffer->data[buffer->length++] = (char)code;
        buffer->data[buffer->length] = 0;
        return;
    }
    size_t count = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    uint8_t bytes[4];
    for (size_t i = count - 1; i > 0; i--, code >>= 6)
        bytes[i] = 0x80 | (code & 0x3f);
    bytes[0] = (uint8_t)(count == 1 ? code : 0xff00U >> count | code);
    buffer_add(buffer, bytes, count);
}

void buffer_clear(struct buffer *buffer) {
    buffer->length = 0;
    buffer_add(buffer, "", 0);
}

bool buffer_pop(struct buffer *buffer, void *data, size_t bytes) {
    if (!buffer->length)
        return false;
    buffer->length -= bytes;
    memcpy(data, buffer->data + buffer->length, bytes);
    return true;
}

const struct buffer *utf8_of(value string, size_t start, size_t end) {
    static struct buffer text;
    buffer_clear(&text);
    for (size_t i = start; i < end; i++)
        buffer_add_char(&text, AS(string, string)->chars[i]);
    return &text;
}

uint32_t decode_utf8(const char *text, size_t bytes, size_t *at) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t first = (uint8_t)text[(*at)++];
    size_t count = utf8_bytes(first);
    if (count == 1)
        return first < 0x80 ? first : REPLACEMENT_CHAR;
    uint32_t code = first & 0x7fU >> count;
    for (size_t i = 1; i < count; i++) {
        if (*at == bytes || (text[*at] & 0xc0) != 0x80)
            return REPLACEMENT_CHAR;
        code = code << 6 | (text[(*at)++] & 0x3f);
    }
    return code >= least[count] && is_scalar_value(code) ? code : REPLACEMENT_CHAR;
}

static struct entry *probe(const struct table *table, value key) {
    size_t i = key * 0x9e3779b97f4a7c15 >> 32;
    for (;; i++) {
        struct entry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->key || entry->key == key)
            return entry;
    }
}

value *table_at(struct table *table, value key) {
    if (2 * table->count >= table->capacity) {
        struct table grown = {NULL, table->count, table->capacity ? 4 * table->capacity : 32};
        if (!(grown.entries = calloc(grown.capacity, sizeof(struct entry))))
            raise_heap_full();
        for (size_t i = 0; i < table->capacity; i++)
            if (table->entries[i].key)
                *probe(&grown, table->entries[i].key) = table->entries[i];
        free(table->entries);
        *table = grown;
    }
    struct entry *entry = probe(table, key);
    table->count += !entry->key;
    entry->key = key;
    return &entry->data;
}

void table_clear(struct table *table) {
    free(table->entries);
    *table = (struct table){0};
}
