/* Opens, reads, writes and closes what lies behind ports. */
#include "host.h"
#include "port.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vlhgc/weak.h>

/* Less than this is not worth telling the collector about. */
enum { NOTABLE_BYTES = 1024 };

enum { READ_AHEAD_BYTES = 4096 };

static struct stream *streams;
static bool lost_data;

void fail_on_file(const char *action, const char *path) {
    const char *reason = strerror(errno);
    fail_as(FILE_ERROR, UNBOUND, "cannot %s %.300s: %s", action, path, reason);
}

bool close_stream(struct stream *stream) {
    FILE *file = stream->file;
    stream->flags &= ~(unsigned)OPEN;
    stream->file = NULL;
    if (file) { /* a closed port may lie about for long before it is finalized */
        free(stream->memory.data);
        stream->memory = (struct buffer){0};
    }
    if (!file || file == stdin)
        return true;
    bool flushed = !(stream->flags & OUTPUT) || fflush(file) == 0; /* not every fclose tells */
    return (file == stdout || file == stderr || fclose(file) == 0) && flushed;
}

static void discard(struct stream *stream) {
    if (!close_stream(stream)) {
        fprintf(stderr, "vlhgc-scheme: cannot write %s: %s\n", stream->path, strerror(errno));
        lost_data = true;
    }
    if ((*stream->link = stream->next))
        stream->next->link = stream->link;
    free(stream->memory.data);
    free(stream->path);
    free(stream);
}

bool close_all_streams(void) {
    for (struct stream *stream = streams, *next; stream; stream = next) {
        next = stream->next;
        discard(stream);
    }
    return !lost_data;
}

static void finalize_port(vlhgc_mutator *m, void *address, void *stream) {
    (void)m, (void)address;
    discard(stream);
}

/* Finalizers run here, so that ports are never opened faster than dead ones are closed. */
static value new_port(unsigned flags, const char *path) {
    vlhgc_run_finalizers(rt.m);
    struct port *port = allocate(PORT, 0);
    struct stream *stream = port->stream = calloc(1, sizeof *stream);
    if (!stream || !vlhgc_set_finalizer(rt.m, port, finalize_port, stream)) {
        free(stream);
        raise_heap_full();
    }
    *stream = (struct stream){.flags = flags | OPEN, .line = 1, .next = streams, .link = &streams};
    if (streams)
        streams->link = &stream->next;
    streams = stream;
    if (path && !(stream->path = strdup(path)))
        raise_heap_full();
    return object(port);
}

static void open_standard_port(int slot, unsigned direction, FILE *file, const char *name) {
    rt.statics[slot] = new_port(direction | TEXTUAL, name);
    AS(port, rt.statics[slot])->stream->file = file;
    add_static(rt.statics[slot]);
}

void open_standard_ports(void) {
    open_standard_port(INPUT_PORT, INPUT, stdin, "standard input");
    open_standard_port(OUTPUT_PORT, OUTPUT, stdout, "standard output");
    open_standard_port(ERROR_PORT, OUTPUT, stderr, "standard error");
}

value open_file_port(const char *path, unsigned flags) {
    value port = new_port(flags, path);
    VLHGC_ROOTS(rt.m, &port);
    struct stream *stream = AS(port, port)->stream;
    const char *mode = flags & INPUT ? "r" : "w";
    if (!(stream->file = fopen(path, mode)) && (errno == EMFILE || errno == ENFILE)) {
        vlhgc_collect(rt.m, VLHGC_GLOBAL);
        vlhgc_run_finalizers(rt.m);
        stream->file = fopen(path, mode);
    }
    if (!stream->file)
        fail_on_file("open", path);
    return port;
}

static void add_to_memory(value port, const void *data, size_t bytes) {
    struct buffer *memory = &AS(port, port)->stream->memory;
    size_t capacity = memory->capacity;
    buffer_add(memory, data, bytes);
    if (memory->capacity != capacity && memory->capacity > NOTABLE_BYTES)
        vlhgc_set_outside_bytes(rt.m, AS(port, port), memory->capacity);
}

value open_memory_port(unsigned flags, const void *data, size_t bytes) {
    value port = new_port(flags | IN_MEMORY, NULL);
    add_to_memory(port, data, bytes);
    return port;
}

void port_write(value port, const void *data, size_t bytes) {
    const struct stream *stream = AS(port, port)->stream;
    if (!stream->file)
        add_to_memory(port, data, bytes);
    else if (!host_write(stream->file, data, bytes))
        fail_on_file("write", stream->path);
}

/* Files are read past stdio, which cannot say whether its buffer holds anything. */
static void read_ahead(struct stream *stream) {
    if (stream->file == stdin && isatty(STDOUT_FILENO))
        fflush(stdout); /* a prompt shows before its answer is awaited */
    char bytes[READ_AHEAD_BYTES];
    ssize_t count;
    do
        count = read(fileno(stream->file), bytes, sizeof bytes);
    while (count < 0 && errno == EINTR);
    if (count < 0) {
        close_stream(stream);
        fail_on_file("read", stream->path);
    }
    stream->has_ended = !count;
    stream->position = 0;
    buffer_clear(&stream->memory);
    buffer_add(&stream->memory, bytes, (size_t)count);
}

static bool must_read_ahead(const struct stream *stream) {
    return stream->file && !stream->has_ended && stream->position == stream->memory.length;
}

static int next_byte(struct stream *stream) {
    if (must_read_ahead(stream))
        read_ahead(stream);
    return stream->position < stream->memory.length
               ? (uint8_t)stream->memory.data[stream->position++]
               : EOF;
}

static int next_char(struct stream *stream) {
    bool starts_file = stream->file && !stream->has_started;
    stream->has_started = true;
    int byte = next_byte(stream);
    if (byte < 0x80 || stream->flags & BINARY)
        return byte;
    char text[4] = {(char)byte};
    size_t count = 1, at = 0;
    while (count < utf8_bytes((uint8_t)text[0]) && (byte = next_byte(stream)) != EOF) {
        if ((byte & 0xc0) != 0x80) {
            stream->position--;
            break;
        }
        text[count++] = (char)byte;
    }
    uint32_t code = decode_utf8(text, count, &at);
    return code == BYTE_ORDER_MARK && starts_file ? next_char(stream) : (int)code;
}

int stream_peek(struct stream *stream) {
    if (!stream->has_peeked)
        stream->peeked = next_char(stream);
    stream->has_peeked = true;
    return stream->peeked;
}

int stream_read(struct stream *stream) {
    int code = stream_peek(stream);
    stream->has_peeked = false;
    stream->line += code == '\n' && stream->line < INT32_MAX;
    return code;
}

bool stream_is_ready(const struct stream *stream) {
    return stream->has_peeked || !must_read_ahead(stream) || host_is_ready(stream->file);
}
