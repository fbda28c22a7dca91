/* Numbers, strings and tables of fields as JSON text. */
#include "gc/report/output.h"

#include <stdio.h>

enum { MAX_VALUE_BYTES = 24 }; /* a sign, 20 digits, a point and the comma */

static char *put_digits(char *text, uint64_t value) {
    size_t count = 1;
    for (uint64_t power = 10; count < 20 && value >= power; power *= 10)
        count++;
    for (char *digit = text + count; digit > text; value /= 10)
        *--digit = (char)('0' + value % 10);
    return text + count;
}

static char *put_real(char *text, double value) {
    const uint64_t one = 1000000;
    const double most = 1e12;
    uint64_t millionths = value > 0 ? (uint64_t)((value < most ? value : most) * 1e6 + 0.5) : 0;
    char *point = put_digits(text, millionths / one);
    char *end = put_digits(point, one + millionths % one); /* the leading 1 keeps the zeros */
    *point = '.';
    while (end[-1] == '0' && end > point + 2)
        end--;
    return end;
}

static char *put_field(char *text, const struct json_field *field, const void *value) {
    if (field->type == JSON_BOOL)
        return *(const bool *)value ? put_text(text, "true") : put_text(text, "false");
    if (field->type == JSON_DOUBLE)
        return put_real(text, *(const double *)value);
    uint64_t bits = field->type == JSON_U32 ? *(const uint32_t *)value : *(const uint64_t *)value;
    bool negative = field->type == JSON_I64 && bits > INT64_MAX;
    *text = '-';
    return put_digits(text + negative, negative ? -bits : bits);
}

static void end_value(struct output *out, char *end) {
    *end = ',';
    out->top = end + 1;
}

void vlhgc_json_fields(struct output *out, const struct json_field *fields, const void *base) {
    for (const struct json_field *field = fields; field->key; field++) {
        char *text = output_room(out, field->key_bytes + MAX_VALUE_BYTES);
        text = put_bytes(text, field->key, field->key_bytes);
        end_value(out, put_field(text, field, (const char *)base + field->offset));
    }
}

void vlhgc_json_integer(struct output *out, uint64_t value) {
    end_value(out, put_digits(output_room(out, MAX_VALUE_BYTES), value));
}

void vlhgc_json_real(struct output *out, double value) {
    end_value(out, put_real(output_room(out, MAX_VALUE_BYTES), value));
}

/* The length of the character at `text`, or 0 if it is not well-formed UTF-8 (RFC 3629). */
static size_t character_bytes(const unsigned char *text) {
    unsigned lead = text[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    size_t bytes = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    uint32_t code = lead & (0x7FU >> bytes);
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least[bytes] || code > 0x10FFFF || surrogate ? 0 : bytes;
}

void vlhgc_json_string(struct output *out, const char *text) {
    output_text(out, "\"");
    while (*text) {
        size_t bytes = character_bytes((const unsigned char *)text);
        unsigned first = (unsigned char)*text;
        char *room = output_room(out, sizeof "\\ufffd");
        if (!bytes || first < ' ' || first == '"' || first == '\\')
            out->top += sprintf(room, "\\u%04x", bytes ? first : 0xFFFDU);
        else
            out->top = put_bytes(room, text, bytes);
        text += bytes ? bytes : 1;
    }
    output_text(out, "\",");
}
