/* Ports. The heap object points to a stream outside the heap, which its finalizer closes. */
#ifndef SCHEME_PORT_H
#define SCHEME_PORT_H

#include "buffer.h"
#include "runtime.h"

#include <stdio.h>

enum { INPUT = 1, OUTPUT = 2, TEXTUAL = 4, BINARY = 8, OPEN = 16, IN_MEMORY = 32 };

struct stream {
    unsigned flags;
    FILE *file;
    char *path;
    struct buffer memory;        /* the contents, or what has been read ahead from `file` */
    size_t position;             /* in `memory` */
    bool has_started, has_ended; /* for a file that is read */
    bool has_peeked, fold_case;
    int peeked, line;
    struct stream *next, **link;
};

/* ---- stream.c: each function that returns a port Moves ---- */

void open_standard_ports(void);
value open_file_port(const char *path, unsigned flags);

/* An input port gets a copy of `data`, which lies outside the heap. */
value open_memory_port(unsigned flags, const void *data, size_t bytes);

/* Both are false if written data was lost. The second says so on standard error. */
bool close_stream(struct stream *stream);
bool close_all_streams(void);

/* The next character, or byte of a binary stream, or EOF. */
int stream_peek(struct stream *stream);
int stream_read(struct stream *stream);
bool stream_is_ready(const struct stream *stream);
void port_write(value port, const void *data, size_t bytes);
noreturn void fail_on_file(const char *action, const char *path);

/* ---- reader.c ---- */

/* The next datum, or END_OF_FILE. `line`, unless NULL, gets the line where it starts. Moves. */
value read_datum(struct stream *stream, int *line);

/* The name of a character, such as "space", or NULL. */
const char *char_name(uint32_t code);
bool is_delimiter(int code);

/* ---- text.c ---- */

uint32_t fold_char(uint32_t code);

/* A string argument as a C string, which lasts until the next utf8_of. */
const char *checked_text(value string);

#endif
