/* The page must open at once however long the run was, so the lines are sorted into four streams:
 *
 *   head      the start line and the types.
 *   overview  a few figures of each cycle, for the timeline.
 *   cycles    the pause and cycle lines, in blocks that the page unpacks when it shows one. The log
 *             holds only the changes of the region map, so each block starts with the whole map.
 *   details   the events of log_level=objects, with a mark where each pause starts and ends. */
#include "log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../common/program.h"
#include "json.h"
#include "pack.h"

enum stream { HEAD, OVERVIEW, CYCLES, DETAILS, STREAM_COUNT };
enum { BLOCK_BYTES = 256 << 10, BLOCK_BYTES_PER_REGION = 256, MAX_ROW_BYTES = 512 };

/* The members of a line that are read here. */
enum {
    EVENT,
    FORMAT,
    REGIONS,
    COLLECTION_SET,
    KIND,
    PAUSE_MS,
    START_MS,
    USED_BEFORE,
    GLOBAL,
    COPY_FORWARD,
    REMEMBERED_SET,
    MARK,
    MEMBER_COUNT
};
static const char *const member_names[MEMBER_COUNT + 1] = {
    "event",  "format",       "regions",        "collection_set",
    "kind",   "pause_ms",     "start_ms",       "used_before_bytes",
    "global", "copy_forward", "remembered_set", "mark"};

struct reader {
    char *line; /* without its ending */
    size_t bytes, line_capacity;
    const char *members[MEMBER_COUNT];
    struct phrases phrases;
    struct packer streams[STREAM_COUNT];
    struct text scratch, block_starts;
    char **rows; /* the last row of each region, or NULL */
    size_t region_count, row_capacity, row_bytes, cycle_count, detail_count;
    bool started, in_pause, ended;
};

static void add_line(struct reader *reader, enum stream stream) {
    reader->line[reader->bytes] = '\n';
    packer_add(&reader->streams[stream], reader->line, reader->bytes + 1);
    reader->line[reader->bytes] = '\0';
}

static void add_scratch(struct reader *reader, enum stream stream) {
    text_flush(&reader->scratch);
    packer_add(&reader->streams[stream], reader->scratch.data, (size_t)ftell(reader->scratch.file));
    rewind(reader->scratch.file);
}

/* ---- The region map ---- */

static bool read_region(struct reader *reader, const char *value, size_t *region) {
    if (!json_index(value, LOG_MAX_REGIONS, region))
        return false;
    if (*region >= reader->row_capacity) {
        size_t old = reader->row_capacity;
        reader->row_capacity = 2 * *region + 1;
        reader->rows =
            or_out_of_memory(realloc(reader->rows, reader->row_capacity * sizeof(char *)));
        memset(reader->rows + old, 0, (reader->row_capacity - old) * sizeof(char *));
    }
    if (*region >= reader->region_count)
        reader->region_count = *region + 1;
    return true;
}

static const char *update_map(struct reader *reader) {
    const char *rows = reader->members[REGIONS];
    if (rows && *rows != '[')
        return "\"regions\" is not a list";
    for (const char *row = json_first(rows); row; row = json_next(row)) {
        size_t region, bytes = (size_t)(json_end(row) - row);
        if (bytes > MAX_ROW_BYTES || !read_region(reader, json_first(row), &region))
            return "a row of \"regions\" is not a short list that starts with a region below "
                   "1048576";
        reader->row_bytes += bytes - (reader->rows[region] ? strlen(reader->rows[region]) : 0);
        free(reader->rows[region]);
        reader->rows[region] = or_out_of_memory(copy_of_text(row, bytes));
    }
    return NULL;
}

/* Blocks grow with the map, so that its copies stay a small part of the page. */
static void end_full_block(struct reader *reader) {
    size_t bytes = reader->streams[CYCLES].block_bytes;
    if (bytes < BLOCK_BYTES + 2 * reader->row_bytes + reader->region_count * BLOCK_BYTES_PER_REGION)
        return;
    packer_end_block(&reader->streams[CYCLES]);
    fprintf(reader->block_starts.file, ",%zu", reader->cycle_count);
    fputs("{\"event\":\"map\",\"regions\":[", reader->scratch.file);
    const char *separator = "";
    for (size_t region = 0; region < reader->region_count; region++) {
        if (reader->rows[region]) {
            fprintf(reader->scratch.file, "%s%s", separator, reader->rows[region]);
            separator = ",";
        }
    }
    fputs("]}\n", reader->scratch.file);
    add_scratch(reader, CYCLES);
}

/* ---- Cycles ---- */

static void copy_value(FILE *out, const char *name, const char *value) {
    if (value)
        fprintf(out, ",\"%s\":%.*s", name, (int)(json_end(value) - value), value);
}

static void copy_members(FILE *out, const char *object, const char *const *names) {
    const char *values[4];
    json_members(object, names, values);
    for (size_t i = 0; names[i]; i++)
        copy_value(out, names[i], values[i]);
}

#define COPY_MEMBERS(out, object, ...) \
    copy_members(out, object, (const char *const[]){__VA_ARGS__, NULL})

/* Counts the set by reason, in the order of REASONS in page/words.js. */
static const char *count_reasons(struct reader *reader, FILE *out) {
    static const char *const reasons[] = {"nursery",    "rate_of_return",     "core_sample",
                                          "defragment", "projected_survival", "global"};
    enum { REASON_COUNT = sizeof reasons / sizeof *reasons };
    size_t counts[REASON_COUNT] = {0};
    const char *set = reader->members[COLLECTION_SET];
    if (!set || *set != '[')
        return "the cycle has no list \"collection_set\"";
    for (const char *member = json_first(set); member; member = json_next(member)) {
        const char *values[2];
        size_t region;
        json_members(member, (const char *const[]){"region", "reason", NULL}, values);
        if (!read_region(reader, values[0], &region))
            return "a member of \"collection_set\" has no \"region\" below 1048576";
        for (size_t i = 0; i < REASON_COUNT; i++)
            counts[i] += json_is_string(values[1], reasons[i]);
    }
    for (size_t i = 0; i < REASON_COUNT; i++)
        fprintf(out, "%s%zu", i ? "," : "{\"chosen\":[", counts[i]);
    putc(']', out);
    return NULL;
}

static const char *add_overview(struct reader *reader) {
    const char *const *members = reader->members;
    FILE *out = reader->scratch.file;
    if (!members[KIND] || *members[KIND] != '"' || !json_is_number(members[PAUSE_MS]))
        return "the cycle lacks its \"kind\" or its \"pause_ms\"";
    if (++reader->cycle_count > LOG_MAX_CYCLES)
        return "the log has more than 1000000 cycles; `head` can cut it short";
    const char *error = count_reasons(reader, out);
    if (error)
        return error;
    for (size_t i = KIND; i <= USED_BEFORE; i++)
        copy_value(out, member_names[i], members[i]);
    COPY_MEMBERS(out, members[GLOBAL], "used_bytes", "committed_bytes", "allocated_bytes",
                 "pretenured_bytes");
    COPY_MEMBERS(out, members[COPY_FORWARD], "aborted", "copy_bytes", "scan_bytes",
                 "cards_scanned");
    COPY_MEMBERS(out, members[REMEMBERED_SET], "lists_overflowed", "lists_made_stable");
    COPY_MEMBERS(out, members[MARK], "phase", "started", "marked_bytes", "expected_bytes");
    fputs("}\n", out);
    add_scratch(reader, OVERVIEW);
    return NULL;
}

static const char *read_pause_or_cycle(struct reader *reader, bool cycle) {
    const char *error = update_map(reader);
    if (!error && cycle)
        error = add_overview(reader);
    if (error)
        return error;
    reader->in_pause = !cycle;
    add_line(reader, CYCLES);
    if (reader->detail_count <= LOG_MAX_DETAILS) {
        fprintf(reader->scratch.file, "{\"event\":\"%s\"}\n", cycle ? "cycle" : "pause");
        add_scratch(reader, DETAILS);
    }
    if (cycle)
        end_full_block(reader);
    return NULL;
}

/* ---- Lines ---- */

static const char *read_start(struct reader *reader) {
    size_t format;
    if (!json_is_string(reader->members[EVENT], "start"))
        return "not an event log: it does not begin with the event \"start\"";
    if (!json_index(reader->members[FORMAT], 2, &format) || format != 1)
        return "the log's \"format\" is not 1, the only one that this release reads";
    reader->started = true;
    add_line(reader, HEAD);
    return NULL;
}

/* Events that a later release may add are left out. */
static const char *read_event(struct reader *reader) {
    static const char *const details[] = {"allocate", "store", "scan_card", "remember", "forget",
                                          "move",     "keep",  "update",    "die",      "refer"};
    json_members(reader->line + strspn(reader->line, " \t\r"), member_names, reader->members);
    const char *event = reader->members[EVENT];
    if (!reader->started)
        return read_start(reader);
    if (!event || *event != '"')
        return "the line has no \"event\"";
    if (json_is_string(event, "start"))
        return "a second log starts here; give each in a file of its own";
    if (json_is_string(event, "cycle") || json_is_string(event, "pause"))
        return read_pause_or_cycle(reader, json_is_string(event, "cycle"));
    if (json_is_string(event, "end"))
        reader->ended = true;
    if (json_is_string(event, "type"))
        add_line(reader, HEAD);
    for (size_t i = 0; i < sizeof details / sizeof *details; i++)
        if (json_is_string(event, details[i]) && ++reader->detail_count <= LOG_MAX_DETAILS)
            add_line(reader, DETAILS);
    return NULL;
}

/* False at the end of the file. Stops one byte past the limit. What editors add is dropped, and so
 * are the zeros with which a file system may fill a file after a crash. */
static bool next_line(struct reader *reader, FILE *in) {
    char *line = reader->line;
    size_t bytes = 0;
    int c = 0;
    while (bytes <= LOG_MAX_LINE_BYTES && (c = getc_unlocked(in)) != EOF && c != '\n') {
        line[bytes++] = (char)c;
        if (bytes == reader->line_capacity)
            reader->line = line = or_out_of_memory(realloc(line, reader->line_capacity *= 2));
    }
    bool found = bytes || c == '\n';
    if (bytes <= LOG_MAX_LINE_BYTES) {
        if (bytes >= 3 && memcmp(line, "\xEF\xBB\xBF", 3) == 0)
            memmove(line, line + 3, bytes -= 3);
        while (bytes && strchr(" \t\r", line[bytes - 1]))
            bytes--;
    }
    line[bytes] = '\0';
    reader->bytes = bytes;
    return found;
}

static size_t packed_bytes(const struct reader *reader) {
    long bytes = ftell(reader->phrases.list.file);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        bytes += ftell(reader->streams[i].packed.file);
    return (size_t)bytes;
}

static const char *read_line(struct reader *reader, struct log_result *result) {
    if (result->cut_line) {
        result->line = result->cut_line;
        return "the line breaks off, and yet more follows";
    }
    if (reader->bytes > LOG_MAX_LINE_BYTES)
        return "the line is longer than 64 MiB";
    enum json_verdict verdict = json_check(reader->line, reader->bytes);
    if (verdict == JSON_TOO_DEEP)
        return "the line nests deeper than 32 levels";
    if (verdict != JSON_VALID && !reader->started)
        return "not an event log: the line is not JSON in UTF-8 (the option log=PATH writes one)";
    if (verdict == JSON_INVALID)
        return "the line is not JSON";
    if (verdict == JSON_UNFINISHED) {
        result->cut_line = result->line;
        return NULL;
    }
    if (packed_bytes(reader) > LOG_MAX_PACKED_BYTES)
        return "the page would be larger than 400 MiB; `head` can cut the log short";
    return read_event(reader);
}

static struct log_result read_lines(struct reader *reader, FILE *in) {
    struct log_result result = {0};
    while (!result.error && next_line(reader, in)) {
        result.line++;
        if (reader->bytes)
            result.error = read_line(reader, &result);
    }
    if (ferror(in))
        return (struct log_result){.error = strerror(errno), .line = result.line + 1};
    if (!result.error && !reader->started)
        return (struct log_result){.error = "not an event log: the file is empty", .line = 1};
    if (reader->detail_count > LOG_MAX_DETAILS)
        result.details_left_out = reader->detail_count - LOG_MAX_DETAILS;
    return result;
}

static void write_list(FILE *out, const char *name, struct text *items) {
    text_flush(items);
    fprintf(out, ",\n\"%s\":[", name);
    fwrite(items->data, 1, items->bytes, out);
    putc(']', out);
}

static void write_data(struct reader *reader, const struct log_result *result, const char *name,
                       FILE *out) {
    static const char *const stream_names[] = {"head", "overview", "cycles", "details"};
    fputs("<script type=\"application/json\" class=\"log\">{\"name\":", out);
    json_write_string(out, name, strlen(name));
    fprintf(out, ",\"regionCount\":%zu,\"cutLine\":%zu,\"detailsLeftOut\":%zu",
            reader->region_count, result->cut_line, result->details_left_out);
    fprintf(out, ",\"detailCount\":%zu,\"inPause\":%s,\"ended\":%s", reader->detail_count,
            reader->in_pause ? "true" : "false", reader->ended ? "true" : "false");
    write_list(out, "blockStarts", &reader->block_starts);
    write_list(out, "phrases", &reader->phrases.list);
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        packer_end_block(&reader->streams[i]);
        write_list(out, stream_names[i], &reader->streams[i].packed);
    }
    fputs("}</script>\n", out);
}

struct log_result log_convert(FILE *in, const char *name, FILE *out) {
    struct reader reader = {.line = or_out_of_memory(malloc(1)), .line_capacity = 1};
    phrases_open(&reader.phrases);
    text_open(&reader.scratch);
    text_open(&reader.block_starts);
    putc('0', reader.block_starts.file);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        packer_open(&reader.streams[i], &reader.phrases);

    struct log_result result = read_lines(&reader, in);
    if (!result.error)
        write_data(&reader, &result, name, out);

    for (size_t i = 0; i < STREAM_COUNT; i++)
        packer_free(&reader.streams[i]);
    text_free(&reader.block_starts);
    text_free(&reader.scratch);
    phrases_free(&reader.phrases);
    for (size_t region = 0; region < reader.region_count; region++)
        free(reader.rows[region]);
    free(reader.rows);
    free(reader.line);
    return result;
}
