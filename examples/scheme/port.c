/* The primitives of input and output. */
#include "port.h"
#include "printer.h"

#include <string.h>
#include <unistd.h>

static struct buffer text;

/* The port at args[index], or else the current one. It must have all of `flags`, and be open. */
static value port_at(const value *args, int count, int index, unsigned flags) {
    value port = index < count ? args[index] : rt.statics[flags & INPUT ? INPUT_PORT : OUTPUT_PORT];
    unsigned missing = (flags | OPEN) & ~AS(port, checked(PORT, port))->stream->flags;
    if (missing)
        expected(missing & INPUT     ? "an input port"
                 : missing & OUTPUT  ? "an output port"
                 : missing & TEXTUAL ? "a textual port"
                 : missing & BINARY  ? "a binary port"
                                     : "an open port",
                 port);
    return port;
}

static struct stream *input_at(const value *args, int count, int index, unsigned kind) {
    return AS(port, port_at(args, count, index, INPUT | kind))->stream;
}

static unsigned variant(void) {
    return (unsigned)rt.primitive->variant;
}

PRIMITIVE(port_has) {
    return boolean(is(PORT, args[0]) && !(variant() & ~AS(port, args[0])->stream->flags));
}

PRIMITIVE(open_file) {
    return open_file_port(checked_text(args[0]), variant());
}

PRIMITIVE(open_memory) {
    buffer_clear(&text);
    if (count && variant() & BINARY) {
        const struct bytevector *source = AS(bytevector, checked(BYTEVECTOR, args[0]));
        buffer_add(&text, source->bytes, source->length);
    } else if (count) {
        const struct buffer *source =
            utf8_of(args[0], 0, AS(string, checked(STRING, args[0]))->length);
        buffer_add(&text, source->data, source->length);
    }
    return open_memory_port(variant(), text.data, text.length);
}

static value sequence_of(const struct buffer *buffer, unsigned kind) {
    if (kind == TEXTUAL)
        return make_string(buffer->data, buffer->length);
    value result = make_sequence(BYTEVECTOR, buffer->length);
    memcpy(AS(bytevector, result)->bytes, buffer->data, buffer->length);
    return result;
}

PRIMITIVE(get_output) {
    const struct stream *stream = AS(port, checked(PORT, args[0]))->stream;
    if ((OUTPUT | IN_MEMORY | variant()) & ~stream->flags)
        expected(variant() == TEXTUAL ? "an output string port" : "an output bytevector port",
                 args[0]);
    return sequence_of(&stream->memory, variant());
}

PRIMITIVE(close_port) {
    struct stream *stream = AS(port, checked(PORT, args[0]))->stream;
    if (variant() & ~stream->flags)
        expected(variant() == INPUT ? "an input port" : "an output port", args[0]);
    if (!close_stream(stream))
        fail_on_file("write", stream->path);
    return UNSPECIFIED;
}

static value element(int code) {
    return code == EOF           ? END_OF_FILE
           : variant() == BINARY ? fixnum(code)
                                 : character((uint32_t)code);
}

PRIMITIVE(read_one) {
    return element(stream_read(input_at(args, count, 0, variant())));
}

PRIMITIVE(peek_one) {
    return element(stream_peek(input_at(args, count, 0, variant())));
}

PRIMITIVE(is_ready) {
    return boolean(stream_is_ready(input_at(args, count, 0, variant())));
}

PRIMITIVE(read_many) {
    struct stream *stream = input_at(args, count, 1, variant());
    size_t wanted = checked_index(args[0], 0, FIXNUM_MAX);
    buffer_clear(&text);
    for (size_t i = 0; i < wanted && stream_peek(stream) != EOF; i++)
        if (variant() == TEXTUAL)
            buffer_add_char(&text, (uint32_t)stream_read(stream));
        else
            buffer_add(&text, &(uint8_t){(uint8_t)stream_read(stream)}, 1);
    return wanted && !text.length ? END_OF_FILE : sequence_of(&text, variant());
}

PRIMITIVE(read_line) {
    struct stream *stream = input_at(args, count, 0, TEXTUAL);
    int code = stream_read(stream);
    if (code == EOF)
        return END_OF_FILE;
    for (buffer_clear(&text); code != EOF && code != '\n' && code != '\r';
         code = stream_read(stream))
        buffer_add_char(&text, (uint32_t)code);
    if (code == '\r' && stream_peek(stream) == '\n')
        stream_read(stream);
    return sequence_of(&text, TEXTUAL);
}

PRIMITIVE(read_any) {
    return read_datum(input_at(args, count, 0, TEXTUAL), NULL);
}

static value write_text(const value *args, int count, int index, const struct buffer *buffer) {
    port_write(port_at(args, count, index, OUTPUT | TEXTUAL), buffer->data, buffer->length);
    return UNSPECIFIED;
}

PRIMITIVE(write_any) {
    buffer_clear(&text);
    print(&text, args[0], (enum style)variant(), SIZE_MAX);
    return write_text(args, count, 1, &text);
}

PRIMITIVE(write_char) {
    buffer_clear(&text);
    buffer_add_char(&text, checked_char(args[0]));
    return write_text(args, count, 1, &text);
}

PRIMITIVE(newline) {
    return write_text(args, count, 0, &(struct buffer){.data = "\n", .length = 1});
}

PRIMITIVE(write_string) {
    struct range range = checked_range(checked(STRING, args[0]), args, count, 2);
    return write_text(args, count, 1, utf8_of(args[0], range.start, range.end));
}

PRIMITIVE(write_byte) {
    uint8_t byte = (uint8_t)checked_index(args[0], 0, UINT8_MAX);
    port_write(port_at(args, count, 1, OUTPUT | BINARY), &byte, 1);
    return UNSPECIFIED;
}

PRIMITIVE(write_bytes) {
    struct range range = checked_range(checked(BYTEVECTOR, args[0]), args, count, 2);
    port_write(port_at(args, count, 1, OUTPUT | BINARY),
               AS(bytevector, args[0])->bytes + range.start, range.end - range.start);
    return UNSPECIFIED;
}

PRIMITIVE(flush) {
    const struct stream *stream = AS(port, port_at(args, count, 0, OUTPUT))->stream;
    if (stream->file && fflush(stream->file))
        fail_on_file("write", stream->path);
    return UNSPECIFIED;
}

PRIMITIVE(file_exists) {
    return boolean(!access(checked_text(args[0]), F_OK));
}

PRIMITIVE(delete_file) {
    const char *path = checked_text(args[0]);
    if (unlink(path))
        fail_on_file("delete", path);
    return UNSPECIFIED;
}

const struct primitive port_primitives[] = {
    {"input-port?", port_has, 1, 1, INPUT},
    {"output-port?", port_has, 1, 1, OUTPUT},
    {"textual-port?", port_has, 1, 1, TEXTUAL},
    {"binary-port?", port_has, 1, 1, BINARY},
    {"input-port-open?", port_has, 1, 1, INPUT | OPEN},
    {"output-port-open?", port_has, 1, 1, OUTPUT | OPEN},
    {"open-input-file", open_file, 1, 1, INPUT | TEXTUAL},
    {"open-output-file", open_file, 1, 1, OUTPUT | TEXTUAL},
    {"open-binary-input-file", open_file, 1, 1, INPUT | BINARY},
    {"open-binary-output-file", open_file, 1, 1, OUTPUT | BINARY},
    {"open-input-string", open_memory, 1, 1, INPUT | TEXTUAL},
    {"open-output-string", open_memory, 0, 0, OUTPUT | TEXTUAL},
    {"open-input-bytevector", open_memory, 1, 1, INPUT | BINARY},
    {"open-output-bytevector", open_memory, 0, 0, OUTPUT | BINARY},
    {"get-output-string", get_output, 1, 1, TEXTUAL},
    {"get-output-bytevector", get_output, 1, 1, BINARY},
    {"close-port", close_port, 1, 1, 0},
    {"close-input-port", close_port, 1, 1, INPUT},
    {"close-output-port", close_port, 1, 1, OUTPUT},
    {"read-char", read_one, 0, 1, TEXTUAL},
    {"read-u8", read_one, 0, 1, BINARY},
    {"peek-char", peek_one, 0, 1, TEXTUAL},
    {"peek-u8", peek_one, 0, 1, BINARY},
    {"char-ready?", is_ready, 0, 1, TEXTUAL},
    {"u8-ready?", is_ready, 0, 1, BINARY},
    {"read-string", read_many, 1, 2, TEXTUAL},
    {"read-bytevector", read_many, 1, 2, BINARY},
    {"read-line", read_line, 0, 1, 0},
    {"read", read_any, 0, 1, 0},
    {"display", write_any, 1, 2, DISPLAY},
    {"write", write_any, 1, 2, WRITE},
    {"write-shared", write_any, 1, 2, WRITE_SHARED},
    {"write-simple", write_any, 1, 2, WRITE},
    {"write-char", write_char, 1, 2, 0},
    {"newline", newline, 0, 1, 0},
    {"write-string", write_string, 1, 4, 0},
    {"write-u8", write_byte, 1, 2, 0},
    {"write-bytevector", write_bytes, 1, 4, 0},
    {"flush-output-port", flush, 0, 1, 0},
    {"file-exists?", file_exists, 1, 1, 0},
    {"delete-file", delete_file, 1, 1, 0},
    {0},
};
