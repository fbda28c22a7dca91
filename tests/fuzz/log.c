/* libFuzzer's target for the viewer's reader of event logs.
 *
 * Sources: examples/view/json.c examples/view/log.c examples/view/pack.c
 * Seeds: tests/fuzz/log-seed.jsonl
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "examples/view/json.h"
#include "examples/view/log.h"
#include "examples/view/pack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever the log holds, the page gets one script element, with nothing in it but JSON. */
static bool is_one_element(char *text) {
    char *json = strchr(text, '>') + 1, *end = strchr(json, '<');
    if (strcmp(end, "</script>\n") != 0)
        return false;
    *end = '\0';
    return json_check(json, (size_t)(end - json)) == JSON_VALID;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *in = or_out_of_memory(fmemopen((void *)data, size, "r"));
    struct text page;
    text_open(&page);
    struct log_result result = log_convert(in, "log", page.file);
    text_flush(&page);
    if (result.error ? page.bytes || !result.line : !is_one_element(page.data))
        abort();
    text_free(&page);
    fclose(in);
    return 0;
}
