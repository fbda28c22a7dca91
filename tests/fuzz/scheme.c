/* The Scheme reader. Any text is read or refused, and what is read is written so that it reads
 * back as equal data.
 *
 * Sources: examples/scheme/[a-z]*.c build/fuzz/examples/scheme/builtin_source.c
 * Seeds: tests/scheme/standard/[a-z]*.scm tests/scheme/own/[a-z]*.scm
 */
#include "examples/scheme/port.h"
#include "examples/scheme/printer.h"

#include <stdlib.h>

static struct stream stream_of(const void *data, size_t size) {
    return (struct stream){.line = 1, .memory = {.data = (char *)data, .length = size}};
}

static bool must_succeed;

static void check_round_trip(value datum) {
    static struct buffer text;
    VLHGC_ROOTS(rt.m, &datum);
    buffer_clear(&text);
    print(&text, datum, WRITE_SHARED, SIZE_MAX);
    struct stream stream = stream_of(text.data, text.length);
    /* Abbreviations and labels can make the text deeper, but not short text too deep. */
    must_succeed = text.length < MAX_DATUM_NESTING;
    value again = read_datum(&stream, NULL);
    must_succeed = false;
    if (!is_equal(datum, again))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static jmp_buf on_error;
    vlhgc_error error;
    if (!rt.heap && (!heap_open("heap_limit=64M,workers=1", &error) || atexit(heap_close)))
        abort();
    struct stream stream = stream_of(data, size);
    vlhgc_root_mark roots = vlhgc_mark_roots(rt.m);
    rt.on_error = &on_error;
    if (setjmp(on_error)) {
        vlhgc_unwind_roots(rt.m, roots);
        value raised = rt.statics[RAISED];
        if (must_succeed || !is(CONDITION, raised) || AS(condition, raised)->kind != READ_ERROR)
            abort();
        return 0;
    }
    for (value datum; (datum = read_datum(&stream, NULL)) != END_OF_FILE;)
        check_round_trip(datum);
    return 0;
}
